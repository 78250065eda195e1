"""Records that Apache Kafka's own serializers wrote, among them Kafka Streams' windowed keys."""

import subprocess
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytest

from tests.support import specs
from tests.support.kafka import JVM, jars

STREAMS = Path(__file__).parents[1] / "support" / "streams"
NOON, HOUR = datetime(2024, 6, 1, 12, tzinfo=UTC), timedelta(hours=1)
SPEC = """
source: {{brokers: "${{KAFKA_BROKERS}}", topics: "${{TOPIC}}", {formats}}}
sink: {{dialect: postgres, url: "${{DATABASE_URL}}", table: t, create: true,
       mode: upsert, keys_from: key, keys: [{keys}]}}
"""


@pytest.fixture(scope="module")
def serialized():
    classes = f"{jars(STREAMS / 'pom.xml')}/*"
    command = ["java", *JVM, "-cp", classes, STREAMS / "Serialize.java"]
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


@pytest.fixture
def produce(serialized, producer, topic):
    def those_of(name):
        for _, key, value in (each for each in serialized if each[0] == name):
            body = None if value == "null" else bytes.fromhex(value)
            producer.send_bytes(topic, body, key=bytes.fromhex(key))
        producer.flush()

    return those_of


def test_hourly_sales(kspec, compile_spec, produce, topic, db):
    produce("hours")
    text = specs.on_topic("hourly-sales", "SALES_BY_HOUR", topic)
    compile_spec(kspec.spec(text.replace("name: hourly-sales", f"name: {topic}"))).run(
        "--until-end"
    )
    columns = "item, window_start, orders, revenue, trading_day"
    assert db.query(f"SELECT {columns} FROM hourly_sales ORDER BY 1, 2") == [
        ("jam", NOON + HOUR, 5, Decimal("22.50"), date(2024, 6, 1)),
        ("tea", NOON, 3, Decimal("9.60"), date(2024, 6, 1)),
        ("tea", NOON + 11 * HOUR, 2, None, date(2024, 6, 2)),
    ]


def run(kspec, formats, keys="id"):
    kspec.jit(kspec.spec(SPEC.format(formats=formats, keys=keys))).run("--until-end")


def test_sessions(kspec, produce, db):
    produce("sessions")
    keys = "id, window_start, window_end"
    run(kspec, "key: {format: int64, window: session}, value: float64", keys)
    assert db.query(f"SELECT {keys}, record_value FROM t ORDER BY id") == [
        (7, NOON, NOON + HOUR, -2.5e300),
        (8, NOON, NOON, 0.1),
    ]


def test_uuid_and_float(kspec, produce, db):
    produce("floats")
    run(kspec, "key: uuid, value: float32")
    assert db.query("SELECT id, record_value FROM t") == [
        (UUID("123e4567-e89b-12d3-a456-426614174000"), 1.5)
    ]


def test_csv(kspec, produce, db):
    produce("lines")
    run(
        kspec,
        "key: int32, value: {format: csv, fields: {a: string, b: string, c: date, d: float64}}",
    )
    assert db.query("SELECT id, a, b, c, d FROM t") == [(1, "", 'a,"b"\r\n c ', None, 1e-7)]
