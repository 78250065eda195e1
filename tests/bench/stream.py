"""Kafka to table with a built binary, against a bare binary COPY of the same rows.

kspec's time is that of the whole process: starting, joining the group, creating the table and
committing offsets. The bare COPY is one statement whose bytes are ready in memory. By default
kspec takes more connections as a backlog lasts, so it also runs held to one, as the COPY is.
"""

import contextlib
import tempfile

from tests.bench.measure import DURABLE_POSTGRES, Figure, interleave, run_measured, timed
from tests.support import binary_copy, transactions
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.producer import Producer
from tests.support.registry import Registry

DISTINCT_RECORDS = 10_000
SMALL_BACKLOG, LARGE_BACKLOG = 500_000, 2_000_000
PARTITIONS = 4
ROUNDS = 9
BARE_TABLE = """CREATE TABLE bare (
    ts timestamp, item text, cost float8, card text, id text, name text, email text, city text,
    planet text)"""


class Backlog:
    """A topic full of transactions, and the binary that drains it."""

    def __init__(self, kspec, kafka, registry, values, count):
        self.kspec, self.kafka, self.count = kspec, kafka, count
        self.topic = kafka.create_topic(partitions=PARTITIONS)
        self.table = f'"{self.topic}-01"'
        messages = transactions.serialise(values, registry, self.topic)
        transactions.fill(Producer(kafka.brokers), self.topic, messages, count, PARTITIONS)
        self.binary = self.build()
        self.peak_megabytes = 0

    def build(self, addition=""):
        text = transactions.SPEC.read_text().replace(transactions.TOPIC, self.topic)
        return self.kspec.build(self.kspec.spec(text + addition)).path

    def drain(self, db, binary=None):
        empty(db, self.table)
        command = [binary or self.binary, "--until-end", "--group", unique("bench")]
        seconds, megabytes = run_measured(self.kspec, command)
        self.peak_megabytes = max(self.peak_megabytes, megabytes)
        return seconds

    def close(self):
        self.kafka.delete_topic(self.topic)


def empty(db, table):
    db.execute(f"DROP TABLE IF EXISTS {table}")
    db.server.execute("CHECKPOINT")


def bare_copy(db, block, repeats):
    def load():
        with db.connect() as connection:
            connection.execute(BARE_TABLE)
            with connection.cursor().copy("COPY bare FROM STDIN (FORMAT binary)") as copy:
                for part in (binary_copy.HEADER, *[block] * repeats, binary_copy.TRAILER):
                    copy.write(part)

    empty(db, "bare")
    return timed(load)


def checksum(db, table):
    return db.query(f"SELECT count(*), sum(hashtextextended(t::text, 0)) FROM {table} t")


def compare(db, small, large, values):
    block = b"".join(map(transactions.copy_row, values))
    on_one = large.build("runtime: {connections: 1}\n")
    contenders = {
        "on one connection": lambda: large.drain(db, on_one),
        "kspec": lambda: large.drain(db),
        "bare": lambda: bare_copy(db, block, large.count // len(values)),
    }
    small.drain(db)
    seconds = interleave(contenders, ROUNDS)
    assert checksum(db, large.table) == checksum(db, "bare"), "the two tables differ"

    def against_bare(title, name, **target):
        rates = (f"{large.count / seconds[each] / 1000:.0f}k" for each in (name, "bare"))
        detail = f"{' against '.join(rates)} rows/s"
        return Figure(title, seconds["bare"] / seconds[name], detail=detail, **target)

    return [
        against_bare("Kafka to table / bare COPY", "kspec", at_least=0.95),
        against_bare("the same, on one connection", "on one connection"),
    ] + [
        Figure(f"peak memory, {each.count:,} behind", each.peak_megabytes, "MB", at_most=64)
        for each in (small, large)
    ]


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
        small, large = (
            enter(contextlib.closing(Backlog(kspec, kafka, registry, values, count)))
            for count in (SMALL_BACKLOG, LARGE_BACKLOG)
        )
        return compare(db, small, large, values)
