"""Inserts with Kafka and the database both 20 ms away, against the same over loopback.

The clock runs from the commit of the first row to that of the last, and so leaves out the start.
"""

import contextlib
import tempfile

from tests.bench.measure import DURABLE_POSTGRES, Figure, interleave
from tests.bench.stream import DISTINCT_RECORDS, Backlog, empty
from tests.support import transactions
from tests.support.delay import DistantDatabase, DistantKafka
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.registry import Registry

MILLISECONDS = 20
RECORDS = 1_500_000
ROUNDS = 3


def drain(kspec, backlog, db, brokers, url):
    """Returns the seconds that all rows would take, at the rate of those after the first commit."""
    empty(db, backlog.table)
    command = [backlog.binary, "--until-end", "--group", unique("bench")]
    kspec.spawn(command, {"KAFKA_BROKERS": brokers, "DATABASE_URL": url}).wait(timeout=600)
    commits = db.query(f"""
        SELECT pg_xact_commit_timestamp(xmin), rows
        FROM (SELECT xmin, count(*) AS rows FROM {backlog.table} GROUP BY 1) AS t ORDER BY 1""")
    assert sum(rows for _, rows in commits) == RECORDS
    (first, early_rows), (last, _) = commits[0], commits[-1]
    return (last - first).total_seconds() * RECORDS / (RECORDS - early_rows)


def run():
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, registry = enter(shared_kafka()), enter(Registry())
        db = enter(Postgres({**DURABLE_POSTGRES, "track_commit_timestamp": "on"})).create_database()
        env = {"SCHEMA_REGISTRY_URL": registry.url}
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        values = transactions.sample(DISTINCT_RECORDS)
        backlog = enter(contextlib.closing(Backlog(kspec, kafka, registry, values, RECORDS)))
        far_kafka = enter(DistantKafka(kafka, MILLISECONDS))
        far_db = enter(DistantDatabase(db, MILLISECONDS))
        contenders = {
            "near": lambda: drain(kspec, backlog, db, kafka.brokers, db.url),
            "far": lambda: drain(kspec, backlog, db, far_kafka.brokers, far_db.url),
        }
        seconds = interleave(contenders, ROUNDS)
        detail = " against ".join(
            f"{RECORDS / seconds[each] / 1000:.0f}k" for each in ("far", "near")
        )
        share = seconds["near"] / seconds["far"]
        yield Figure("20 ms away / loopback", share, at_least=0.8, detail=f"{detail} rows/s")
