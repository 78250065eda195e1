"""`kspec verify` against loading the same table, both with one built binary.

Each time is that of the whole process. The records all differ, as verifying sorts their rows.
"""

import contextlib
import os
import tempfile

from tests.bench.measure import DURABLE_POSTGRES, Figure, interleave, run_measured
from tests.bench.stream import Backlog
from tests.support import transactions
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.registry import Registry

DISTINCT_RECORDS = 10_000
BACKLOG = int(os.environ.get("KSPEC_BENCH_ROWS", "2000000"))
ROUNDS = int(os.environ.get("KSPEC_BENCH_ROUNDS", "5"))


def compare(kspec, db, backlog, binary):
    group, peaks = None, []

    def load():
        nonlocal group
        group = unique("bench")
        db.execute(f"DROP TABLE IF EXISTS {backlog.table}")
        db.server.execute("CHECKPOINT")
        return run_measured(kspec, [binary, "--until-end", "--group", group])[0]

    def verify():
        seconds, megabytes = run_measured(kspec, [binary, "verify", "--group", group])
        peaks.append(megabytes)
        return seconds

    seconds = interleave({"load": load, "verify": verify}, ROUNDS)
    report = kspec.spawn([binary, "verify", "--group", group]).wait().stdout
    assert f": {BACKLOG} rows equal\nequal," in report, report
    rates = (f"{BACKLOG / seconds[each] / 1000:.0f}k" for each in ("verify", "load"))
    detail = f"{' against '.join(rates)} rows/s"
    share = seconds["load"] / seconds["verify"]
    yield Figure("verify / loading the table", share, at_least=0.5, detail=detail)
    yield Figure("peak memory, verify", max(peaks), "MB", at_most=64)


def run():
    values = transactions.sample(DISTINCT_RECORDS)
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, registry = enter(shared_kafka()), enter(Registry())
        db = enter(Postgres(DURABLE_POSTGRES)).create_database()
        env = {
            "KAFKA_BROKERS": kafka.brokers,
            "SCHEMA_REGISTRY_URL": registry.url,
            "DATABASE_URL": db.url,
        }
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        backlog = enter(contextlib.closing(Backlog(kspec, kafka, registry, values, BACKLOG)))
        text = transactions.SPEC.read_text().replace(transactions.TOPIC, backlog.topic)
        spec = kspec.spec(text.replace("create: true", "create: true\n  coordinates: true"))
        yield from compare(kspec, db, backlog, kspec.build(spec).path)
