"""Inserts into one partition of 1,100, against a plain table. Small batches show commits."""

import contextlib
import tempfile

from tests.bench.measure import DURABLE_POSTGRES, Figure, interleave, run_measured
from tests.support.avro import record
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import BUILD, run_tool, unique
from tests.support.registry import Registry

PARTITIONS = 1100
RECORDS = 600_000
WIDTH = 10 * RECORDS  # Of a partition's range. All rows go to the last.
SIZES = {"batches of 100": (100, 50_000), "full batches": (40_000, RECORDS)}  # A batch, and a run.
ROUNDS = 3
ROW = record("Row", id="long", note="string")


def create_tables(db):
    db.execute("CREATE TABLE plain (id bigint PRIMARY KEY, note text)")
    db.execute("CREATE TABLE parted (LIKE plain INCLUDING ALL) PARTITION BY RANGE (id)")
    for age in range(PARTITIONS):
        bounds = f"FROM ({-age * WIDTH}) TO ({(1 - age) * WIDTH})"
        db.execute(f"CREATE TABLE parted_{age} PARTITION OF parted FOR VALUES {bounds}")


def run():
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, registry = enter(shared_kafka()), enter(Registry())
        db = enter(Postgres(DURABLE_POSTGRES)).create_database()
        create_tables(db)
        topic = kafka.create_topic()
        stack.callback(kafka.delete_topic, topic)
        schema_id = registry.register(f"{topic}-value", ROW)
        run_tool([BUILD / "tests" / "flood", kafka.brokers, topic, 1, schema_id, RECORDS])
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), {"URL": db.url}, RELEASE))
        source = {"brokers": kafka.brokers, "registry": registry.url, "topics": topic}

        def contender(table, written, batch, count):
            spec = {
                "source": {**source, "value": "avro"},
                "sink": {"dialect": "postgres", "url": "${URL}", "table": table},
                "runtime": {"batch": {"records": batch}},
            }
            command = [RELEASE, "run", kspec.spec(spec), "--limit", count, "--group"]

            def drain():
                db.execute(f"TRUNCATE {written}")
                seconds, _ = run_measured(kspec, [*command, unique("bench")])
                assert db.count(written) == count
                return seconds

            return drain

        for name, size in SIZES.items():
            plain, parted = (
                contender("plain", "plain", *size),
                contender("parted", "parted_0", *size),
            )
            seconds = interleave({"plain": plain, "parted": parted}, ROUNDS)
            detail = f"{seconds['parted']:.2f} against {seconds['plain']:.2f} s"
            ratio = seconds["parted"] / seconds["plain"]
            yield Figure(f"partitioned / plain, {name}", ratio, at_most=1.3, detail=detail)
