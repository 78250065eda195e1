"""Kafka to SQLite with a built binary, against the fastest bare client.

kspec's time is that of the whole process. The bare client has its rows ready in memory, commits
about as often, and tries statements of several lengths. Neither has to sync the log for a commit
that another follows.
"""

import contextlib
import os
import sqlite3
import tempfile
from datetime import UTC, datetime

from tests.bench.measure import Figure, interleave, run_measured
from tests.support import transactions
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.process import BUILD, run_tool, unique
from tests.support.producer import Producer
from tests.support.registry import Registry

DISTINCT_RECORDS = 10_000  # As bare_sqlite.c has it.
BACKLOG = int(os.environ.get("KSPEC_BENCH_ROWS", "1000000"))
ROUNDS = int(os.environ.get("KSPEC_BENCH_ROUNDS", "3"))
ROWS_PER_STATEMENT = [int(each) for each in os.environ.get("KSPEC_BENCH_LENGTHS", "20 100").split()]
PARTITIONS = 4


def line_of(value):
    place = value["LOCATION"] or {}
    at = datetime.fromtimestamp(value["TXN_TS"] / 1000, UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    texts = [value[name] for name in ("ITEM", "COST", "CARD_TYPE", "CUST_ID", "NAME", "EMAIL")]
    cells = at.rstrip("0").rstrip("."), *texts, *map(place.get, ("CITY", "PLANET"))
    return "\t".join(str(cell or "") for cell in cells)


def query(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as session:
        return session.execute(sql).fetchall()


def summary(path, table):
    """The count of rows, and all those of a sample of the times."""
    sample = f"""SELECT * FROM "{table}" WHERE TXN_TS LIKE '%00.91' ORDER BY 1"""
    return query(path, f'SELECT count(*) FROM "{table}"'), query(path, sample)


def compare(kspec, binary, table, rows):
    ours, theirs, peaks = kspec.folder / "kspec.db", kspec.folder / "bare.db", []

    def drain():
        ours.unlink(missing_ok=True)
        command = [binary, "--until-end", "--group", unique("bench")]
        seconds, megabytes = run_measured(kspec, command, {"DATABASE_URL": ours})
        peaks.append(megabytes)
        return seconds

    def bare(length):
        theirs.unlink(missing_ok=True)
        [(ddl,)] = query(ours, f"SELECT sql FROM sqlite_schema WHERE name = '{table}'")
        query(theirs, ddl.replace(table, "bare"))
        command = [BUILD / "bench" / "bare_sqlite", theirs, length, BACKLOG // DISTINCT_RECORDS]
        return float(run_tool(command, input=rows))

    bares = {f"{n} rows a statement": lambda n=n: bare(n) for n in ROWS_PER_STATEMENT}
    seconds = interleave({"kspec": drain} | bares, ROUNDS)
    assert summary(ours, table) == summary(theirs, "bare"), "the two tables differ"

    best = min(bares, key=seconds.get)
    rates = {who: f"{BACKLOG / each / 1000:.0f}k" for who, each in seconds.items()}
    detail = f"{rates['kspec']} against {rates[best]} rows/s ({best})"
    share = seconds[best] / seconds["kspec"]
    yield Figure("Kafka to SQLite / bare client", share, at_least=0.9, detail=detail)
    yield Figure("peak memory, SQLite", max(peaks), "MB", at_most=64)


def run():
    values = transactions.sample(DISTINCT_RECORDS)
    rows = "".join(f"{line_of(value)}\n" for value in values)
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, registry = enter(shared_kafka()), enter(Registry())
        env = {"KAFKA_BROKERS": kafka.brokers, "SCHEMA_REGISTRY_URL": registry.url}
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        topic = kafka.create_topic(partitions=PARTITIONS)
        stack.callback(kafka.delete_topic, topic)
        messages = transactions.serialise(values, registry, topic)
        transactions.fill(Producer(kafka.brokers), topic, messages, BACKLOG, PARTITIONS)
        text = transactions.SPEC.read_text().replace(transactions.TOPIC, topic)
        binary = kspec.build(kspec.spec(text.replace("postgres", "sqlite"))).path
        yield from compare(kspec, binary, f"{topic}-01", rows)
