"""Which schema reads a record, and what the other versions mean for its row."""

import json
import struct

import pytest

from tests.support.avro import record
from tests.support.registry import Registry

AB, BA = record(a="long", b="long"), record(b="long", a="long")
OLD = record("Order", id="long")
CURRENCY = {"name": "currency", "type": "string", "default": "EUR"}
UPSERT = {"mode": "upsert", "keys": "id"}


def extended(schema, *fields):
    return {**schema, "fields": [*schema["fields"], *fields]}


def framed(schema_id, body):
    return struct.pack("!bi", 0, schema_id) + body


def make_spec(kspec, source=None, sink=None, **more):
    source = {
        "brokers": "${KAFKA_BROKERS}",
        "registry": "${SCHEMA_REGISTRY_URL:-}",
        "group": "${TOPIC}",
        "value": "avro",
        **(source or {}),
    }
    if "topics_regex" not in source:
        source["topics"] = "${TOPIC}"
    postgres = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t", "create": True}
    return kspec.spec({"source": source, "sink": {**postgres, **(sink or {})}, **more})


def with_file(kspec, schema=AB, **options):
    kspec.write("row.avsc", json.dumps(schema))
    return make_spec(kspec, {"value": {"format": "avro", "schema": "row.avsc", **options}})


def test_beside_a_schema_file_ids_are_looked_up(kspec, compile_spec, producer, topic, db):
    for schema in (AB, BA):
        producer.produce(topic, [{"a": 1, "b": 2}], producer.avro(schema))
    compile_spec(with_file(kspec)).run("--until-end")
    assert db.query("SELECT a, b FROM t") == [(1, 2)] * 2


def test_a_named_message_does_not_read_the_files_other_messages(kspec):
    def run(**options):
        value = {"format": "protobuf", "schema": "a.proto", "message": "B", **options}
        spec = make_spec(kspec, {"value": value}, errors={"action": "skip"})
        bodies = [b"\x02\x02\x08\x01", b"\x00\x08\x02"]
        stdin = "".join(json.dumps({"value_hex": framed(7, body).hex()}) + "\n" for body in bodies)
        process = kspec("run", spec, "--input", "-", "--dry-run", stdin=stdin)
        return [json.loads(line)["row"] for line in process.stdout.splitlines()], process.stderr

    kspec.env["TOPIC"] = "t"
    kspec.write("a.proto", 'syntax = "proto3"; message A {int64 a = 1;} message B {int64 b = 1;}')
    rows, log = run()
    assert rows == [{"b": 1}]
    assert "`ids: [7/1, 7]`" in log
    assert run(ids=["7/1", 7])[0] == [{"b": 1}, {"b": 2}]


def test_an_id_that_the_registry_lacks_can_be_listed(kspec, producer, topic, db):
    producer.produce(topic, [framed(9, b"\x02\x04")])
    assert (
        "add it to source.value.ids"
        in kspec.jit(with_file(kspec)).run("--until-end", expect=1).stderr
    )
    kspec.jit(with_file(kspec, ids=[9])).run("--until-end")
    assert db.query("SELECT a, b FROM t") == [(1, 2)]


def test_without_a_registry_the_first_id_outlasts_a_restart(
    kspec, compile_spec, producer, topic, db
):
    kspec.env["SCHEMA_REGISTRY_URL"] = ""
    program = compile_spec(with_file(kspec))
    producer.produce(topic, [framed(1, b"\x02\x04")])
    program.run("--until-end")
    producer.produce(topic, [framed(2, b"\x06\x08")])
    assert "`ids: [1, 2]`" in program.run("--until-end", expect=1).stderr
    assert db.query("SELECT a, b FROM t") == [(1, 2)]
    kspec.jit(with_file(kspec, ids=[1, 2])).run("--until-end")
    assert db.query("SELECT a, b FROM t ORDER BY a") == [(1, 2), (3, 4)]


@pytest.mark.apache_kafka("transactions")
def test_the_first_id_is_kept_with_a_groups_offsets_too(kspec, kafka, producer, topic):
    kspec.write("row.avsc", json.dumps(AB))
    value = {"format": "avro", "schema": "row.avsc"}
    source = {"brokers": kafka.brokers, "topics": topic, "value": value}
    sink = {"dialect": "kafka", "topic": kafka.create_topic(), "value": "json"}
    program = kspec.jit(kspec.spec({"source": source, "sink": sink}))
    producer.produce(topic, [framed(1, b"\x02\x04")])
    program.run("--until-end")
    producer.produce(topic, [framed(2, b"\x06\x08")])
    assert "`ids: [1, 2]`" in program.run("--until-end", expect=1).stderr


def test_a_new_file_takes_a_new_id_and_not_the_old_one(kspec, producer, topic, db):
    kspec.env["SCHEMA_REGISTRY_URL"] = ""
    producer.produce(topic, [framed(1, b"\x02\x04")])
    kspec.jit(with_file(kspec)).run("--until-end")
    producer.produce(topic, [framed(1, b"\x02\x04")])
    assert "file has changed" in kspec.jit(with_file(kspec, BA)).run("--until-end", expect=1).stderr
    kspec.jit(with_file(kspec)).run("--until-end")
    producer.produce(topic, [framed(2, b"\x04\x02")])
    kspec.jit(with_file(kspec, BA)).run("--until-end")
    assert db.query("SELECT a, b FROM t") == [(1, 2)] * 3


def test_a_replay_knows_the_first_id(kspec, producer, topic, db):
    def program(**options):
        value = {"format": "avro", "schema": "row.avsc", **options}
        errors = {"action": "dead_letter", "table": "rejected"}
        return make_spec(kspec, {"value": value}, errors=errors)

    kspec.env["SCHEMA_REGISTRY_URL"] = ""
    kspec.write("row.avsc", json.dumps(AB))
    producer.produce(topic, [framed(1, b"\x02\x04"), framed(2, b"\x06\x08")])
    kspec("run", program(), "--until-end")
    kspec("replay", program(), expect=None)
    assert db.query("TABLE t") == [(1, 2)]
    kspec("replay", program(ids=[1, 2]))
    assert db.query("TABLE t ORDER BY a") == [(1, 2), (3, 4)]


@pytest.mark.parametrize("sink", [{}, UPSERT], ids=["insert", "upsert"])
def test_an_old_record_takes_a_later_default(kspec, compile_spec, producer, topic, db, sink):
    note = {"name": "note", "type": ["string", "null"], "default": "none"}
    old, new = producer.avro(OLD), producer.avro(extended(OLD, CURRENCY, note))
    producer.produce(topic, [{"id": 1}], old)
    producer.produce(topic, [{"id": n, "currency": "USD", "note": None} for n in (2, 3)], new)
    producer.produce(topic, [{"id": 3}], old)
    compile_spec(make_spec(kspec, sink=sink)).run("--until-end")
    replaced = [] if sink else [(3, "USD", None)]
    expected = [(1, "EUR", "none"), (2, "USD", None), (3, "EUR", "none"), *replaced]
    assert db.query("TABLE t ORDER BY id, currency") == expected


def test_defaults_of_every_type_at_every_depth(kspec, compile_spec, registry, producer, topic, db):
    def order(*more):
        line = extended(record("Line", sku="string"), *more)
        buyer = extended(record("Buyer", name="string"), *more)
        lines = {"type": "array", "items": line}
        return record("Order", id="long", buyer=["null", buyer], lines=lines)

    cents = {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}
    later = [
        {"name": "tags", "type": {"type": "array", "items": "string"}, "default": ["a", "b"]},
        {"name": "day", "type": {"type": "int", "logicalType": "date"}, "default": 1},
        {"name": "fee", "type": cents, "default": "\u0000\u00ff"},
        {"name": "at", "type": record("Point", x="int"), "default": {"x": 4}},
        {"name": "unfit", "type": "int", "default": "x"},
    ]
    values = [{"id": 1, "buyer": {"name": "Ann"}, "lines": [{"sku": "x"}]}]
    producer.produce(
        topic, [*values, {"id": 2, "buyer": None, "lines": []}], producer.avro(order())
    )
    registry.register(f"{topic}-value", extended(order(CURRENCY), *later))
    compile_spec(make_spec(kspec)).run("--until-end")
    defaults = {"tags": ["a", "b"], "day": "1970-01-02", "fee": 2.55, "at": {"x": 4}, "unfit": None}
    buyer, line = {"name": "Ann", "currency": "EUR"}, {"sku": "x", "currency": "EUR"}
    assert db.query("SELECT to_jsonb(t) FROM t ORDER BY id") == [
        ({"id": 1, "buyer": buyer, "lines": [line], **defaults},),
        ({"id": 2, "buyer": None, "lines": [], **defaults},),
    ]


def test_a_binary_learns_a_default_before_any_record_has_the_field(
    kspec, registry, producer, topic, db
):
    producer.produce(topic, [{"id": 1}], producer.avro(OLD))
    program = kspec.build(make_spec(kspec, sink={**UPSERT, "evolve": True}))
    producer.produce(topic, [{"id": 1, "currency": "USD"}], producer.avro(extended(OLD, CURRENCY)))
    program.run("--until-end")
    producer.produce(topic, [{"id": 1}], producer.avro(OLD))
    program.run("--until-end")
    assert db.query("TABLE t") == [(1, "EUR")]


def test_a_version_compiled_on_sight_takes_defaults_if_it_is_older(
    kspec, compile_spec, registry, producer, topic, db
):
    subject = f"{topic}-value"
    old = registry.register(subject, OLD)
    registry.register(subject, extended(OLD, CURRENCY))
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, currency text, size int)")
    spec = make_spec(kspec, {"value": {"format": "avro", "min_version": 2}}, UPSERT)
    running = compile_spec(spec).start()
    producer.produce(topic, [framed(old, b"\x02"), framed(old, b"\x04")])
    running.wait_until(lambda: db.count("t") == 2)
    newer = registry.register(subject, record("Order", id="long", size="int"))
    producer.produce(topic, [framed(newer, b"\x04\x0a"), framed(newer, b"\x06\x0a")])
    running.wait_until(lambda: db.count("t") == 3)
    running.stop()
    assert db.query("TABLE t ORDER BY id") == [(1, "EUR", None), (2, None, 5), (3, None, 5)]


def test_debeziums_stand_ins_are_no_defaults(kspec, compile_spec, registry, producer, topic, db):
    def field(name, kind, default, **attributes):
        return {"name": name, "type": {"type": kind, **attributes}, "default": default}

    row = record("db.public.t.Value", id="long")
    later = [
        field("serial", "int", 0),
        field("at", "string", "1970-01-01T00:00:00.000000Z"),
        field("ref", "string", "00000000-0000-0000-0000-000000000000"),
        field("made", "long", 0, **{"connect.name": "io.debezium.time.MicroTimestamp"}),
        field("count", "int", 1),
    ]
    producer.produce(topic, [{"id": 1}], producer.avro(row))
    registry.register(f"{topic}-value", extended(row, *later))
    compile_spec(make_spec(kspec)).run("--until-end")
    assert db.query("SELECT serial, at, ref, made, count FROM t") == [(None, None, None, None, 1)]


def test_a_renamed_field_takes_no_default(kspec, registry, producer, topic, db):
    producer.produce(
        topic, [{"id": 1, "unit": "USD"}], producer.avro(record(id="long", unit="string"))
    )
    renamed = extended(record(id="long"), {**CURRENCY, "aliases": ["unit"]})
    registry.register(f"{topic}-value", renamed)
    transforms = [{"replace_field": {"renames": {"currency": "unit"}}}]
    kspec.jit(make_spec(kspec, transforms=transforms)).run("--until-end")
    assert db.query("TABLE t") == [(1, "USD")]


def test_a_key_and_a_kafka_sink_take_defaults_too(kspec, registry, kafka, producer, topic):
    out, key = kafka.create_topic(), record("Key", id="long")
    producer.produce(
        topic, [{"id": 1}], producer.avro(OLD), key=dict, key_serializer=producer.avro(key)
    )
    registry.register(f"{topic}-key", extended(key, CURRENCY))
    registry.register(f"{topic}-value", extended(OLD, CURRENCY))
    source = {"brokers": kafka.brokers, "registry": registry.url, "topics": topic}
    spec = kspec.spec(
        {
            "source": {**source, "key": "avro", "value": "avro"},
            "sink": {"dialect": "kafka", "topic": out, "key": "json", "value": "avro"},
        }
    )
    row = json.loads(kspec.jit(spec).run("--dry-run", "--until-end").stdout)["row"]
    assert row["key"] == row["value"] == {"id": 1, "currency": "EUR"}


def test_a_kafka_sink_drops_no_column_when_its_schema_changes(kspec, registry, kafka, topic):
    for schema in (OLD, extended(OLD, CURRENCY), extended(OLD, {**CURRENCY, "default": "USD"})):
        registry.register(f"{topic}-value", schema)
    source = {"brokers": kafka.brokers, "registry": registry.url, "topics": topic, "value": "avro"}
    sink = {"dialect": "kafka", "topic": kafka.create_topic(), "value": "avro"}
    kspec("check", "--deny-warnings", kspec.spec({"source": source, "sink": sink}))


def test_a_dropped_column_is_filled_again_by_renaming_its_field_back(kspec, producer, topic, db):
    for value in ({"id": 1, "size": 5}, {"id": 2, "width": 6}):
        producer.produce(topic, [value], producer.avro(record(**dict.fromkeys(value, "long"))))
    assert "warning[K0405]" in kspec("check", make_spec(kspec, sink=UPSERT)).stderr
    transforms = [{"replace_field": {"renames": {"width": "size"}}}]
    log = kspec.jit(make_spec(kspec, sink=UPSERT, transforms=transforms)).run("--until-end").stderr
    assert db.query("TABLE t ORDER BY id") == [(1, 5), (2, 6)]
    assert "K0405" not in log


def json_schema(*names):
    return {"type": "object", "properties": {name: {"type": "integer"} for name in names}}


@pytest.mark.parametrize("kind", ["avro", "json_schema"])
def test_an_upsert_clears_a_column_that_its_version_lacks(
    kspec, compile_spec, producer, topic, db, kind
):
    for value in ({"id": 1, "size": 5}, {"id": 1}):
        schema = record(**dict.fromkeys(value, "long")) if kind == "avro" else json_schema(*value)
        producer.produce(topic, [value], getattr(producer, kind)(schema))
    log = compile_spec(make_spec(kspec, {"value": kind}, UPSERT)).run("--until-end").stderr
    assert db.query("TABLE t") == [(1, None)], log


def test_a_column_that_cannot_be_cleared_is_an_error(kspec, producer, topic, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, size bigint NOT NULL DEFAULT 0)")
    for value in ({"id": 1, "size": 5}, {"id": 1}):
        producer.produce(topic, [value], producer.avro(record(**dict.fromkeys(value, "long"))))
    assert (
        "error[K0113]" in kspec("check", make_spec(kspec, sink=UPSERT), "--target", expect=1).stderr
    )
    excluded = [{"replace_field": {"exclude": ["size"]}}]
    kspec.jit(make_spec(kspec, sink=UPSERT, transforms=excluded)).run("--until-end")
    assert db.query("TABLE t") == [(1, 0)]


def enveloped(**payload):
    fields = [{"field": name, "type": "int64", "optional": False} for name in payload]
    return {"schema": {"type": "struct", "fields": fields}, "payload": payload}


@pytest.mark.parametrize("kind", ["connect_json", "topic_record"])
def test_a_new_topic_that_starts_with_a_tombstone_gets_its_own_columns(
    kspec, compile_spec, kafka, producer, topic, db, kind
):
    def send(to, **value):
        if kind == "connect_json":
            producer.produce(to, [enveloped(**value)], key=lambda _: "1")
        else:
            serializer = producer.avro(record(**dict.fromkeys(value, "long")), strategy=kind)
            producer.produce(to, [value], serializer, key=lambda _: "1")

    source = {
        "topics_regex": f"{topic}.*",
        "key": "string",
        "value": kind if kind == "connect_json" else {"format": "avro", "strategy": kind},
        "properties": {"topic.metadata.refresh.interval.ms": 200},
    }
    send(topic, id=1, first=2)
    spec = make_spec(kspec, source, {**UPSERT, "table": "${topic}", "tombstones": "delete"})
    running = compile_spec(spec).start()
    running.wait_until(lambda: db.count(topic))
    new = kafka.create_topic(f"{topic}.new")
    producer.produce(new, [None], key=lambda _: "1")
    send(new, id=1, second=3)
    running.wait_until(lambda: db.count(new))
    running.stop()
    assert db.query(f'SELECT to_jsonb(t) FROM "{new}" t') == [({"id": 1, "second": 3},)]


def test_a_frozen_binary_borrows_code_only_where_all_topics_are_alike(
    kspec, kafka, producer, topic, db
):
    def build():
        source = {"topics_regex": f"{topic}.*", "key": "string", "value": "connect_json"}
        sink = {**UPSERT, "table": "${topic}", "tombstones": "delete"}
        return kspec.build(make_spec(kspec, source, sink), "--frozen")

    def add_topic(suffix, *values):
        producer.produce(kafka.create_topic(topic + suffix), values, key=lambda _: "1")

    producer.produce(topic, [enveloped(id=1, first=2)], key=lambda _: "1")
    program = build()
    add_topic(".alike", None, enveloped(id=1, first=3))
    program.run("--until-end")
    assert db.query(f'TABLE "{topic}.alike"') == [(1, 3)]

    add_topic(".other", enveloped(id=1, second=4))
    program = build()
    add_topic(".new", None, enveloped(id=1, second=5))
    assert "frozen; rebuild it" in program.run("--until-end", expect=1).stderr
    build().run("--until-end")
    assert db.query(f'TABLE "{topic}.new"') == [(1, 5)]


def test_a_key_does_not_take_its_schema_id_to_another_registry(
    kspec, compile_spec, registry, kafka, producer, topic
):
    def spec(source=None, **sink):
        kafka_sink = {"dialect": "kafka", "topic": out, "value": "avro", "registry": other.url}
        written = {"brokers": "${KAFKA_BROKERS}", "registry": "${SCHEMA_REGISTRY_URL}"}
        written |= {"topics": topic, "value": "avro", **(source or {})}
        return kspec.spec({"source": written, "sink": {**kafka_sink, **sink}})

    def keys(program):
        lines = program.run("--dry-run", "--until-end").stdout.splitlines()
        return [json.loads(line)["row"] for line in lines]

    out = kafka.create_topic()
    key = record("Key", id="long")
    producer.produce(
        topic, [{"id": 1}], producer.avro(OLD), key=dict, key_serializer=producer.avro(key)
    )
    with Registry() as other:
        for unsafe in (spec, lambda: spec(key="bytes"), lambda: spec({"key": "avro"}, key="bytes")):
            assert "error[K0112]" in kspec("check", unsafe(), expect=1).stderr
        assert (
            "seems to have a schema id" in compile_spec(spec()).run("--until-end", expect=1).stderr
        )
        assert keys(compile_spec(spec({"key": "avro"}, key="avro")))[0]["key"] == {"id": 1}
        copied = keys(kspec.jit(spec({"key": "bytes"}, key="bytes")))
        assert copied[0]["key_hex"] == framed(registry.register(f"{topic}-key", key), b"\x02").hex()
