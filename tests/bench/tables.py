"""Upserts against a statement for each row, and the price of bad records.

kspec's time is that of the whole process, from Kafka to the table. Its rival has its rows ready in
memory, and writes transactions as large as kspec's batches.
"""

import contextlib
import random
import tempfile

import yaml

from tests.bench.measure import DURABLE_POSTGRES, Figure, interleave, run_measured, timed
from tests.bench.stream import checksum
from tests.support import transactions
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import BUILD, run_tool, unique
from tests.support.producer import Producer
from tests.support.registry import Registry

KEYS, RECORDS = 100_000, 500_000
BATCH = 35_000
ROUNDS = 3
COLUMNS = {
    "TXN_TS": "timestamp",
    "ITEM": "text",
    "COST": "float8",
    "CARD_TYPE": "text",
    "CUST_ID": "text",
    "NAME": "text",
    "EMAIL": "text",
    "LOCATION.CITY": "text",
    "LOCATION.PLANET": "text",
}
UPSERT = {"mode": "upsert", "keys": ["CUST_ID"], "tombstones": "skip"}
PRIMARY_KEY = 'PRIMARY KEY ("CUST_ID")'
ONE_ROW = f"""
    INSERT INTO rival VALUES ({", ".join(f"${n + 1}" for n in range(len(COLUMNS)))})
    ON CONFLICT ("CUST_ID") DO UPDATE
    SET {", ".join(f'"{name}" = excluded."{name}"' for name in COLUMNS if name != "CUST_ID")}"""


def distinct_customers():
    numbers = random.Random(1).sample(range(10**9), KEYS)
    pairs = zip(transactions.sample(KEYS), numbers, strict=True)
    return [value | {"CUST_ID": f"C{number:09}"} for value, number in pairs]


class Bench:
    def __init__(self, stack):
        self.stack, enter = stack, stack.enter_context
        self.kafka, self.registry = enter(shared_kafka()), enter(Registry())
        self.db = enter(Postgres(DURABLE_POSTGRES)).create_database()
        env = {
            "KAFKA_BROKERS": self.kafka.brokers,
            "SCHEMA_REGISTRY_URL": self.registry.url,
            "DATABASE_URL": self.db.url,
        }
        self.kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        self.values = distinct_customers()
        self.messages = transactions.serialise(self.values, self.registry)

    def topic(self, picks, copies=1):
        """A topic that holds the sample's records with these numbers."""
        topic = self.kafka.create_topic()
        self.stack.callback(self.kafka.delete_topic, topic)
        messages = [self.messages[pick] for pick in picks]
        transactions.fill(Producer(self.kafka.brokers), topic, messages, len(picks) * copies, 1)
        return topic

    def build(self, topic, sink):
        spec = yaml.safe_load(transactions.SPEC.read_text())
        value = {"format": "avro", "subjects": f"{transactions.TOPIC}-value"}
        spec["source"] |= {"topics": topic, "value": value}
        spec["sink"] |= {"table": "t", **sink}
        spec["errors"] = {"action": "dead_letter", "table": "rejected"}
        spec.pop("tests", None)
        return self.kspec.build(self.kspec.spec(spec)).path

    def empty(self, table, constraints):
        columns = [f'"{name}" {kind}' for name, kind in COLUMNS.items()]
        self.db.execute(f"DROP TABLE IF EXISTS {table}, rejected")
        self.db.execute(f"CREATE TABLE {table} ({', '.join(columns + constraints)})")
        self.db.server.execute("CHECKPOINT")

    def drain(self, binary, constraints):
        self.empty("t", constraints)
        return run_measured(self.kspec, [binary, "--until-end", "--group", unique("bench")])[0]

    def row_by_row(self, rows):
        self.empty("rival", [PRIMARY_KEY])
        command = [BUILD / "bench" / "row_by_row", ONE_ROW, BATCH]
        with rows.open() as stdin:
            return timed(lambda: run_tool(command, stdin=stdin, env=self.kspec.env))


def rates(count, seconds):
    return " against ".join(f"{count / each / 1000:.0f}k" for each in seconds.values()) + " rows/s"


def upserts(bench, name, topic, picks):
    binary, rows = bench.build(topic, UPSERT), bench.kspec.folder / "rows"
    tuples = [transactions.copy_row(value) for value in bench.values]
    rows.write_bytes(b"".join(tuples[pick] for pick in picks))
    contenders = {
        "kspec": lambda: bench.drain(binary, [PRIMARY_KEY]),
        "rival": lambda: bench.row_by_row(rows),
    }
    seconds = interleave(contenders, ROUNDS)
    assert checksum(bench.db, "t") == checksum(bench.db, "rival"), "the two tables differ"
    speed_up = seconds["rival"] / seconds["kspec"]
    return Figure(f"{name} / row by row", speed_up, at_least=2, detail=rates(len(picks), seconds))


def bad_records(bench, name, topic, count, sink, constraints):
    """The same records into a table whose CHECK refuses one in a thousand, and none."""
    binary = bench.build(topic, sink)
    limit = sorted(value["CUST_ID"] for value in bench.values)[KEYS // 1000]

    def drain(least, expected):
        seconds = bench.drain(binary, [*constraints, f"CHECK (\"CUST_ID\" >= '{least}')"])
        assert bench.db.count("rejected") == expected
        return seconds

    contenders = {"bad": lambda: drain(limit, count // 1000), "good": lambda: drain("C", 0)}
    seconds = interleave(contenders, ROUNDS)
    share = seconds["good"] / seconds["bad"]
    return Figure(f"{name}, 0.1% bad / none", share, at_least=0.5, detail=rates(count, seconds))


def run():
    chance = random.Random(1)
    even = [*range(KEYS)] * (RECORDS // KEYS)  # No key comes twice in a batch.
    skewed = chance.choices(range(KEYS), [1 / rank for rank in range(1, KEYS + 1)], k=RECORDS)
    with contextlib.ExitStack() as stack:
        bench = Bench(stack)
        even_topic = bench.topic(even)
        yield upserts(bench, "upserts, Zipf keys", bench.topic(skewed), skewed)
        yield upserts(bench, "upserts, no key repeated", even_topic, even)
        yield bad_records(bench, "upserts", even_topic, RECORDS, UPSERT, [PRIMARY_KEY])
        yield bad_records(bench, "inserts", bench.topic(even, copies=4), 4 * RECORDS, {}, [])
