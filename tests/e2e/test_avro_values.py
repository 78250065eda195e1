"""Awkward Avro values, from Confluent's serializer through Kafka into tables that kspec creates."""

import math
import re
from decimal import Decimal

import pytest
from confluent_kafka.serialization import MessageField, SerializationContext

from tests.support.avro import record

SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      registry: ${SCHEMA_REGISTRY_URL}
      topics: ${TOPIC}
      value: avro
    sink:
      dialect: postgres
      url: ${DATABASE_URL}
      table: t
      create: true
"""
CONVERTING = """\
      columns: {zoned: timestamptz}
    transforms:
      - timestamp_converter: {field: converted, target_type: timestamp}
      - timestamp_converter: {field: zoned, target_type: timestamp}
      - cast: {with_offset: timestamp}
"""
SKIPPING = "    errors: {action: skip}\n"


def logical(base, name):
    return {"type": base, "logicalType": name}


def decimal(precision, scale):
    return {**logical("bytes", "decimal"), "precision": precision, "scale": scale}


def array(items):
    return {"type": "array", "items": items}


TIMESTAMP, INSTANT = "timestamp without time zone", "timestamp with time zone"
DOUBLE = "double precision"
MILLIS, MICROS = logical("long", "timestamp-millis"), logical("long", "timestamp-micros")
DATE = logical("int", "date")
TEXT = ["null", "string"]
LONGS = array(["null", "long"])
HUGE = "123456789012345678901234567890"

# Field: its Avro type and value; the column's type, and what PostgreSQL prints.
VALUES = {
    "converted": ("long", 1585353217910, TIMESTAMP, "2020-03-27 23:53:37.91"),
    "zoned": ("long", 1585353217910, INSTANT, "2020-03-27 23:53:37.91+00"),
    "with_offset": (
        "string",
        "2020-03-27T23:53:37.910123+02:00",
        TIMESTAMP,
        "2020-03-27 21:53:37.910123",
    ),
    "before_1970": (MILLIS, -1, INSTANT, "1969-12-31 23:59:59.999+00"),
    "micros": (MICROS, 1585353217910123, INSTANT, "2020-03-27 23:53:37.910123+00"),
    "before_1582": (DATE, -171664, "date", "1500-01-01"),
    "first_day": (DATE, -719162, "date", "0001-01-01"),
    "cents": (decimal(9, 2), bytes.fromhex("2711"), "numeric", "100.01"),
    "negative_cents": (decimal(9, 2), bytes.fromhex("D8EE"), "numeric", "-100.02"),
    "one_byte": (decimal(9, 0), bytes.fromhex("64"), "numeric", "100"),
    "sign_bit": (decimal(9, 0), bytes.fromhex("80"), "numeric", "-128"),
    "sign_byte": (decimal(9, 0), bytes.fromhex("0080"), "numeric", "128"),
    "past_int64": (decimal(38, 0), bytes.fromhex("008000000000000000"), "numeric", str(2**63)),
    "past_double": ("long", 9007199254740993, "bigint", "9007199254740993"),
    "huge": (decimal(30, 0), Decimal(HUGE), "numeric", HUGE),
    "last_zero": (decimal(5, 2), Decimal("100.10"), "numeric", "100.10"),
    "digits_in_json": (
        record("Digits", a="long", b=decimal(30, 0), c=decimal(5, 2)),
        {"a": 9007199254740993, "b": Decimal(HUGE), "c": Decimal("100.10")},
        "jsonb",
        f'{{"a": 9007199254740993, "b": {HUGE}, "c": 100.10}}',
    ),
    "nan": ("double", math.nan, DOUBLE, "NaN"),
    "infinity": ("double", math.inf, DOUBLE, "Infinity"),
    "negative_zero": ("double", -0.0, DOUBLE, "-0"),
    "floats_in_json": (
        record("Floats", a="double", b="double"),
        {"a": math.nan, "b": math.inf},
        "jsonb",
        '{"a": "NaN", "b": "Infinity"}',
    ),
    "empty": (TEXT, "", "text", ""),
    "null": (TEXT, None, "text", None),
    "copy_null": (TEXT, "\\N", "text", "\\N"),
    "sql_null": (TEXT, "NULL", "text", "NULL"),
    "defaulted": ([{"type": "int", "connect.default": 5}, "null"], None, "integer", None),
    "union_string": (["string", "long"], "7", "jsonb", '"7"'),
    "union_long": (["string", "long"], 7, "jsonb", "7"),
    "recursive": (
        record("Node", n="int", next=["null", "Node"]),
        {"n": 1, "next": {"n": 2, "next": None}},
        "jsonb",
        '{"n": 1, "next": {"n": 2, "next": null}}',
    ),
    "map": (
        {"type": "map", "values": TEXT},
        {"a": "x", "b": None},
        "jsonb",
        '{"a": "x", "b": null}',
    ),
    "records": (array(record("Line", sku=TEXT)), [{"sku": "x"}], "jsonb", '[{"sku": "x"}]'),
    "longs": (LONGS, [1, None, 3], "bigint[]", "{1,NULL,3}"),
    "no_longs": (LONGS, [], "bigint[]", "{}"),
}


def serialise_as(producer, schema_id, stand_in, value):
    """For what the serializer refuses: writes a schema with the same encoding, under another id."""
    message = producer.avro(stand_in)(value, SerializationContext("stand-in", MessageField.VALUE))
    return b"\0" + schema_id.to_bytes(4, "big") + message[5:]


def offsets_named(log):
    return [int(offset) for offset in re.findall(r"offset (\d+)", log)]


def test_values_arrive_unchanged_in_either_framing(kspec, compile_spec, producer, topic, db):
    schema = record(**{name: each[0] for name, each in VALUES.items()})
    schema["fields"][list(VALUES).index("defaulted")]["default"] = 5
    value = {name: each[1] for name, each in VALUES.items()}
    for framing in ("prefix", "header"):
        producer.produce(topic, [value], producer.avro(schema, framing=framing))

    zones = {"TZ": "America/Los_Angeles", "PGTZ": "Asia/Kolkata"}
    compile_spec(kspec.spec(SPEC + CONVERTING)).run("--until-end", env=zones)

    assert db.columns("t") == [(name, each[2]) for name, each in VALUES.items()]
    expected = {name: each[3] for name, each in VALUES.items()}
    assert [dict(zip(VALUES, row, strict=True)) for row in db.text("TABLE t")] == [expected] * 2


def test_oracle_number_has_a_scale_beyond_its_precision(
    kspec, compile_spec, producer, registry, topic, db
):
    schema_id = registry.register(f"{topic}-value", record(amount=decimal(64, 127)))
    value = {"amount": (10007 * 10**125).to_bytes(54, "big")}
    producer.produce(topic, [serialise_as(producer, schema_id, record(amount="bytes"), value)])

    compile_spec(kspec.spec(SPEC)).run("--until-end")

    assert db.query("TABLE t") == [(Decimal("100.07"),)]


def test_text_that_postgres_cannot_hold_is_a_bad_record(
    kspec, compile_spec, producer, registry, topic, db
):
    def schema(text):
        return record(plain=text, nested=record("Nested", inner=text))

    schema_id = registry.register(f"{topic}-value", schema("string"))
    bad = [b"a\0b", b"caf\xe9", "\ud800".encode(errors="surrogatepass")]
    pairs = [*((text, b"ok") for text in bad), *((b"ok", text) for text in bad), (b"a", b"b")]
    values = ({"plain": plain, "nested": {"inner": inner}} for plain, inner in pairs)
    producer.produce(topic, [serialise_as(producer, schema_id, schema("bytes"), v) for v in values])

    log = compile_spec(kspec.spec(SPEC + SKIPPING)).run("--until-end", "--log-level", "warn").stderr

    assert db.query("TABLE t") == [("a", {"inner": "b"})]
    assert offsets_named(log) == list(range(6))
    for line, field in zip(log.splitlines(), ["plain"] * 3 + ["nested"] * 3, strict=True):
        assert topic in line and "partition 0" in line and field in line


def test_an_id_that_the_registry_lacks_is_a_bad_record(kspec, compile_spec, producer, topic, db):
    serializer = producer.avro(record(n="int"))
    producer.produce(topic, [{"n": 1}], serializer)
    producer.produce(topic, [serialise_as(producer, 987654, record(n="int"), {"n": 2})])
    producer.produce(topic, [{"n": 3}], serializer)

    log = compile_spec(kspec.spec(SPEC + SKIPPING)).run("--until-end", "--log-level", "warn").stderr

    assert db.query("TABLE t ORDER BY 1") == [(1,), (3,)]
    assert offsets_named(log) == [1]
    assert "987654" in log


@pytest.mark.parametrize("status", [500, 429, None], ids=["500", "429", "no-answer"])
def test_a_failing_registry_is_an_outage(kspec, producer, registry, topic, db, status):
    producer.produce(topic, [{"n": 1}], producer.avro(record(n="int")))
    sink = kspec.start("run", kspec.spec(SPEC + SKIPPING), "--log-level", "warn")
    sink.wait_until(lambda: db.count("t") == 1, "the first row")
    newer = record(n={"type": "int", "connect.type": "int16"})
    message = producer.avro(newer)({"n": 2}, SerializationContext(topic, MessageField.VALUE))

    if status:
        registry.fail(status)
    else:
        registry.stop()
    producer.produce(topic, [message])
    sink.wait_for_log("registry")
    if status:
        registry.recover()
    else:
        registry.start()

    sink.wait_until(lambda: db.count("t") == 2, "the row that waited for the registry")
    sink.stop()
    assert db.query("TABLE t ORDER BY 1") == [(1,), (2,)]
