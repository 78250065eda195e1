"""The cost of a change event among 5,000 tables, against that among 500.

The events come through a pipe, so librdkafka's work for each topic is not in the figures. Cost is
kspec's processor time.
"""

import contextlib
import json
import os
import re
import tempfile
from pathlib import Path

from tests.bench.measure import Figure
from tests.support import change_events
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres

FEW, MANY = 500, 5000
BACKLOG = 100_000
RECORDS_A_TURN = 20  # Of one topic, as a fetch would bring them.
TIMEOUT = 600


class Pipeline:
    def __init__(self, stack):
        enter = stack.enter_context
        self.db = enter(Postgres()).create_database()
        env = {"DATABASE_URL": self.db.url}
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        fifo = kspec.folder / "events"
        os.mkfifo(fifo)
        self.pipe = enter(os.fdopen(os.open(fifo, os.O_RDWR), "w"))
        self.sink = kspec.start("run", kspec.spec(change_events.spec("table_")), "--input", fifo)

    def status(self, name):
        return Path(f"/proc/{self.sink.pid}/{name}").read_text()

    def cpu_seconds(self):
        fields = self.status("stat").rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def seconds_each(self, events):
        """Has the events written. Each is a topic and the id of a row."""
        before = self.cpu_seconds()
        for topic, number in events:
            print(json.dumps(change_events.record(topic, number)), file=self.pipe)
        self.pipe.flush()
        last, number = events[-1]
        exists, row = f"SELECT to_regclass('{last}')", f"SELECT FROM {last} WHERE id = {number}"
        self.sink.wait_until(lambda: self.db.value(exists) and self.db.query(row), timeout=TIMEOUT)
        return (self.cpu_seconds() - before) / len(events)


def measure(count):
    topics = [f"table_{number}" for number in range(count)]
    backlog = [
        (topic, first + number)
        for first in range(1, BACKLOG // count, RECORDS_A_TURN)
        for topic in topics
        for number in range(RECORDS_A_TURN)
    ]
    with contextlib.ExitStack() as stack:
        pipeline = Pipeline(stack)
        first = pipeline.seconds_each([(topic, 0) for topic in topics])
        later = pipeline.seconds_each(backlog)
        assert pipeline.sink.stderr.count("compiled a new") == count
        megabytes = int(re.search(r"VmRSS:\s+(\d+)", pipeline.status("status"))[1]) * 1024 / 1e6
        mappings = pipeline.status("maps").count("\n")
        print(f"    {count} tables: {megabytes:.0f} MB resident, {mappings} mappings", flush=True)
        return first * 1e3, later * 1e6


def run():
    (first_few, later_few), (first_many, later_many) = measure(FEW), measure(MANY)
    name = f"{MANY} / {FEW} tables"
    detail = f"{first_many:.1f} against {first_few:.1f} ms"
    yield Figure(f"first record, {name}", first_many / first_few, at_most=1.5, detail=detail)
    detail = f"{later_many:.1f} against {later_few:.1f} us"
    yield Figure(f"later records, {name}", later_many / later_few, at_most=1.5, detail=detail)
