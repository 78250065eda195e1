"""Starting with 300 tables, 20 ms away: round trips to the database until all partitions are read.

The count is that of all connections together, logins included, for a pipeline that has run before.
"""

import contextlib
import re
import tempfile
import time

from tests.bench.measure import Figure
from tests.support.delay import DistantDatabase
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.many_tables import ManyTables
from tests.support.postgres import Postgres
from tests.support.producer import Producer
from tests.support.registry import Registry

TABLES = 300
MILLISECONDS = 20


def start(kspec, spec, workers, db, milliseconds):
    """Returns the round trips and the seconds."""

    def has_shared_out():
        shares = re.findall(r"reading (\d+) of", sink.stderr)[-workers:]
        return shares == [str(TABLES // workers)] * workers

    with DistantDatabase(db, milliseconds) as far:
        started = time.perf_counter()
        sink = kspec.start("run", spec, env={"DATABASE_URL": far.url})
        sink.wait_until(has_shared_out, "the assignment")
        result = far.round_trips, time.perf_counter() - started
        sink.stop()
        return result


def run():
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, registry = enter(shared_kafka()), enter(Registry())
        db = enter(Postgres()).create_database()
        env = {"KAFKA_BROKERS": kafka.brokers, "SCHEMA_REGISTRY_URL": registry.url}
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        many = ManyTables(kafka, Producer(kafka.brokers, registry), db, TABLES)
        stack.callback(kafka.delete_topics, many.topics)
        many.send(1)
        name = many.topics[0]
        kspec("run", kspec.spec(many.spec(1), name), "--until-end", env={"DATABASE_URL": db.url})
        assert many.rows() == TABLES
        for workers, label in ((1, "one worker"), (4, "four workers")):
            spec = kspec.spec(many.spec(workers), name)
            _, near = start(kspec, spec, workers, db, 0)
            trips, far = start(kspec, spec, workers, db, MILLISECONDS)
            detail = f"{far:.1f} s, against {near:.1f} s on loopback"
            yield Figure(f"round trips, {label}", trips, "", at_most=49, detail=detail)
