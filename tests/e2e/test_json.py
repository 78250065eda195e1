"""The JSON formats, from Kafka to PostgreSQL."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest

CUSTOMER = {"title": "Customer", "type": "object", "properties": {"name": {"type": "string"}}}
ORDER = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "title": "Order",
    "type": "object",
    "properties": {
        "id": {"type": "integer"},
        "total": {"type": "number"},
        "customer": {"$ref": "customer.json"},
    },
    "required": ["id"],
}
ID = {"field": "id", "type": "int64"}
NAME = {"field": "name", "type": "string", "optional": True}
AT = {"field": "at", "type": "int64", "name": "org.apache.kafka.connect.data.Timestamp"}


def spec_for(kspec, value, **source):
    source = {"brokers": "${KAFKA_BROKERS}", "topics": "${TOPIC}", "value": value, **source}
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "orders"}
    sink |= {"create": True, "evolve": True}
    return kspec.spec({"source": source, "transforms": "flatten", "sink": sink})


def connect_schema(*fields):
    return {"type": "struct", "name": "Order", "fields": fields}


def test_schemaless_json_is_typed_by_fields(kspec, compile_spec, producer, topic, db):
    producer.produce(topic, ['{"total": 100.10, "id": 9007199254740993}', '{"id": 2}'])
    spec = spec_for(kspec, {"format": "json", "fields": {"id": "int64", "total": "decimal"}})
    compile_spec(spec).run("--until-end")
    rows = db.query("SELECT id, total::text FROM orders ORDER BY id")
    assert rows == [(2, None), (9007199254740993, "100.10")]


def test_json_schema_with_a_reference_and_a_later_version(
    kspec, compile_spec, producer, registry, topic, db
):
    registry.register("customer", CUSTOMER, "JSON")
    references = [("customer.json", "customer", 1)]
    first = {"id": 1, "total": 2.5, "customer": {"name": "Ann"}}
    producer.produce(topic, [first], producer.json_schema(ORDER, references))
    program = compile_spec(spec_for(kspec, "json_schema", registry="${SCHEMA_REGISTRY_URL}"))
    program.run("--until-end")

    at = {"type": "string", "format": "date-time"}
    later = {**ORDER, "properties": {**ORDER["properties"], "at": at}}
    second = {"id": 2, "at": "2020-03-27T23:53:37+02:00"}
    producer.produce(topic, [second], producer.json_schema(later, references))
    program.run("--until-end")
    assert db.query('SELECT id, total, "customer.name", at FROM orders ORDER BY id') == [
        (1, Decimal("2.5"), "Ann", None),
        (2, None, None, datetime(2020, 3, 27, 21, 53, 37, tzinfo=UTC)),
    ]


def test_connect_json_changes_its_schema_in_mid_stream(kspec, compile_spec, producer, topic, db):
    old, new = connect_schema(ID, NAME), connect_schema(ID, NAME, AT)
    producer.produce(topic, [{"schema": old, "payload": {"id": 1, "name": "a"}}])
    sink = compile_spec(spec_for(kspec, "connect_json")).start()
    sink.wait_until(lambda: db.count("orders") == 1)

    envelopes = [
        {"schema": new, "payload": {"id": 2, "name": "b", "at": 1585353217910}},
        {"schema": old, "payload": {"id": 3}},
        {"payload": {"id": 4, "at": 0}, "schema": new},
    ]
    producer.produce(topic, envelopes)
    sink.wait_until(lambda: db.count("orders") == 4)
    sink.stop()
    assert db.query("SELECT id, name, at FROM orders ORDER BY id") == [
        (1, "a", None),
        (2, "b", datetime(2020, 3, 27, 23, 53, 37, 910000)),
        (3, None, None),
        (4, None, datetime(1970, 1, 1)),
    ]


def test_a_frozen_binary_knows_an_envelope_by_its_local_schema(kspec, producer, topic, db):
    schema = connect_schema(ID, NAME)
    kspec.write("order.json", json.dumps(schema, indent=2, sort_keys=True))
    spec = spec_for(kspec, {"format": "connect_json", "schema": "order.json"})
    program = kspec.build(spec, "--frozen", env={"KAFKA_BROKERS": None})
    producer.produce(topic, [{"schema": schema, "payload": {"id": 1, "name": "a"}}])
    program.run("--until-end")
    assert db.query("TABLE orders") == [(1, "a")]


def test_connect_json_keys_are_learnt_after_an_empty_start(
    kspec, compile_spec, producer, topic, db
):
    source = {"brokers": "${KAFKA_BROKERS}", "topics": "${TOPIC}"}
    source |= {"key": "connect_json", "value": "connect_json"}
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "orders", "create": True}
    sink |= {"mode": "upsert", "keys_from": "key", "tombstones": "delete"}
    running = compile_spec(kspec.spec({"source": source, "sink": sink})).start()
    running.wait_for_log("reading 1 of 1 partitions")

    for number, payload in [(1, {"name": "a"}), (2, {"name": "b"}), (1, None), (3, {"name": "c"})]:
        key = {"schema": connect_schema(ID), "payload": {"id": number}}
        producer.send(topic, {"schema": connect_schema(NAME), "payload": payload}, key=key)
    producer.flush()
    running.wait_until(lambda: db.count("orders") and db.query("SELECT FROM orders WHERE id = 3"))
    running.stop()
    assert db.query("SELECT id, name FROM orders ORDER BY id") == [(2, "b"), (3, "c")]


def test_a_declared_member_that_no_record_has_is_reported(kspec):
    spec = kspec.spec("""
        source:
          brokers: ${KAFKA_BROKERS}
          topics: t
          value: {format: json, fields: {id: int64, staus: string}}
        sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
    """)
    stdin = '{"value": {"id": 1, "status": "ok"}}\n' * 1001
    log = kspec("run", spec, "--input", "-", "--dry-run", stdin=stdin).stderr
    assert log.count("reads staus, which no record of topic t has had (1000 so far)") == 1


def test_a_misspelt_mask_is_found_when_a_record_brings_its_schema(kspec, topic):
    def spec_that_masks(field):
        source = {"brokers": "${KAFKA_BROKERS}", "topics": "${TOPIC}", "value": "connect_json"}
        sink = {"dialect": "postgres", "url": "${DATABASE_URL}"}
        return kspec.spec({"source": source, "transforms": [{"mask_field": field}], "sink": sink})

    value = {"schema": connect_schema(ID, NAME), "payload": {"id": 1, "name": "ann"}}
    flags, stdin = ["--input", "-", "--dry-run"], json.dumps({"value": value})
    stopped = kspec("run", spec_that_masks("nome"), *flags, stdin=stdin, expect=1)
    assert 'does not hide "name"' in stopped.stderr and not stopped.stdout
    for mended in ("name", ["name", "nome"]):
        written = kspec("run", spec_that_masks(mended), *flags, stdin=stdin).stdout
        assert json.loads(written)["row"] == {"id": 1, "name": ""}


@pytest.mark.parametrize("hide", ["mask_field", "exclude"])
def test_a_hidden_field_with_the_wrong_path_is_found_too(kspec, topic, hide):
    ssn = connect_schema({"field": "ssn", "type": "string"})
    kin = {"field": "kin", "type": "array", "items": ssn}
    value = {
        "schema": connect_schema(ID, NAME, {"field": "buyer", **connect_schema(kin)}),
        "payload": {"id": 1, "name": "secret", "buyer": {"kin": [{"ssn": "secret"}]}},
    }

    def run(*given, expect=0):
        names = list(given)
        how = {hide: names} if hide == "mask_field" else {"replace_field": {hide: names}}
        source = {"brokers": "${KAFKA_BROKERS}", "topics": "${TOPIC}", "value": "connect_json"}
        sink = {"dialect": "postgres", "url": "${DATABASE_URL}"}
        spec = kspec.spec({"source": source, "transforms": [how], "sink": sink})
        stdin = json.dumps({"value": value})
        return kspec("run", spec, "--input", "-", "--dry-run", stdin=stdin, expect=expect)

    slips = dict.fromkeys(["ssn", "SSN", "buyer.ssn", "Buyer.kin.ssn"], "buyer.kin.ssn")
    for slip, meant in (slips | {"NAME": "name", "after.name": "name"}).items():
        stopped = run(slip, expect=1)
        assert f'write "{meant}"' in stopped.stderr and not stopped.stdout
    written = run("name", "ssn", "buyer.kin.ssn", "seller.phone").stdout
    assert json.loads(written)["row"]["id"] == 1 and "secret" not in written
