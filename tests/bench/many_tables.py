"""The cost of a change event among 5,000 tables, against that among 500.

The program is built for one table, and meets the others as it runs. Cost is kspec's processor time,
since the mock broker's own work grows with the number of topics.
"""

import contextlib
import os
import re
import signal
import tempfile
import time
from pathlib import Path

from tests.bench.measure import Figure
from tests.support import change_events
from tests.support.kspec import RELEASE, Kspec
from tests.support.mock_cluster import MockCluster
from tests.support.postgres import Postgres
from tests.support.producer import Producer

FEW, MANY = 500, 5000
RECORDS_A_TABLE = 20
TIMEOUT = 600
WRITTEN = "SELECT sum(next_offset) FROM kspec_offsets"


class Pipeline:
    def __init__(self, stack):
        enter = stack.enter_context
        self.kafka, self.db = enter(MockCluster()), enter(Postgres()).create_database()
        env = {"KAFKA_BROKERS": self.kafka.brokers, "DATABASE_URL": self.db.url}
        self.kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        self.producer = Producer(self.kafka.brokers, properties={"log_level": 2})
        self.topics, self.sent = [], 0
        self.sink = None

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.sink.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self):
        status = Path(f"/proc/{self.sink.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) * 1024 / 1e6

    def send(self, topics, numbers):
        for topic in topics:
            change_events.send(self.producer, topic, numbers)
        self.producer.flush()
        self.sent += len(topics) * len(numbers)

    def wait(self):
        def is_written():
            stored = self.db.value("SELECT to_regclass('kspec_offsets')")
            return stored and self.db.value(WRITTEN) == self.sent

        self.sink.wait_until(is_written, "the records", TIMEOUT)

    def add_topics(self, count):
        new = [f"table_{number}" for number in range(len(self.topics), count)]
        self.kafka.create_topics(new)
        self.topics += new
        self.send(new, [0])

    def drain(self, numbers):
        """Microseconds for a record of a backlog in every topic."""
        self.sink.signal(signal.SIGSTOP)
        self.send(self.topics, numbers)
        before = self.cpu_seconds()
        self.sink.signal(signal.SIGCONT)
        self.wait()
        return (self.cpu_seconds() - before) * 1e6 / (len(self.topics) * len(numbers))


def measure(count):
    with contextlib.ExitStack() as stack:
        pipeline = Pipeline(stack)
        pipeline.add_topics(1)
        program = pipeline.kspec.build(pipeline.kspec.spec(change_events.spec("table_")))
        pipeline.add_topics(count)
        started = time.perf_counter()
        pipeline.sink = program.start()
        pipeline.wait()
        first = pipeline.cpu_seconds() * 1e3 / count
        print(f"    {count} tables compiled and created in {time.perf_counter() - started:.0f} s")
        later = pipeline.drain(range(1, 1 + RECORDS_A_TABLE))
        compiled = pipeline.sink.stderr.count("compiled a new")
        assert compiled == count - 1, f"{compiled} compilations"
        mappings = Path(f"/proc/{pipeline.sink.pid}/maps").read_text().count("\n")
        print(f"    {pipeline.megabytes():.0f} MB resident, {mappings} mappings", flush=True)
        return first, later


def run():
    (first_few, later_few), (first_many, later_many) = measure(FEW), measure(MANY)
    name = f"{MANY} / {FEW} tables"
    detail = f"{first_many:.1f} against {first_few:.1f} ms"
    yield Figure(f"first record, {name}", first_many / first_few, at_most=2, detail=detail)
    detail = f"{later_many:.1f} against {later_few:.1f} us"
    yield Figure(f"later records, {name}", later_many / later_few, at_most=2, detail=detail)
