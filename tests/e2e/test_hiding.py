"""Hidden fields where real servers matter: later schemas, dead letters and copied keys."""

import hashlib
import json

import pytest

from tests.support.protobuf import protobuf_serializer

SSN = "123-45-6789"
HASH = hashlib.sha256(SSN.encode()).hexdigest()
ID = {"name": "id", "type": "long"}
SOURCE = {
    "brokers": "${KAFKA_BROKERS}",
    "registry": "${SCHEMA_REGISTRY_URL}",
    "topics": "${TOPIC}",
    "value": "avro",
}
TABLE = {
    "dialect": "postgres",
    "url": "${DATABASE_URL}",
    "table": "t",
    "create": True,
    "evolve": True,
}


def record(name, *fields):
    return {"type": "record", "name": name, "fields": list(fields)}


def text(name, *aliases):
    return {"name": name, "type": "string", "aliases": list(aliases)}


def rows(db):
    return [row for (row,) in db.query("SELECT jsonb_strip_nulls(to_jsonb(t)) FROM t ORDER BY id")]


def test_a_later_version_renames_the_fields(kspec, compile_spec, producer, topic, db):
    def person(ssn, pin, card, home, street):
        address = {**home, "type": record("Home", street)}
        return producer.avro(record("Person", ID, ssn, pin, card, address))

    first = person(text("ssn"), text("pin"), text("card"), text("home"), text("street"))
    producer.produce(
        topic, [{"id": 1, "ssn": SSN, "pin": "1", "card": "4", "home": {"street": "Elm"}}], first
    )
    transforms = [
        {"sql": "SELECT *, sha256(ssn) AS ssn"},
        {"flatten": "_"},
        {"mask_field": {"fields": ["card", "home_street"], "replacement": "x"}},
        {"replace_field": {"exclude": "pin"}},
    ]
    running = compile_spec(
        kspec.spec({"source": SOURCE, "transforms": transforms, "sink": TABLE})
    ).start()
    running.wait_until(lambda: db.count("t") == 1)

    second = person(
        text("tax_id", "ssn"),
        text("code", "pin"),
        text("pan", "card"),
        text("address", "home"),
        text("road", "street"),
    )
    producer.produce(
        topic,
        [{"id": 2, "tax_id": SSN, "code": "1", "pan": "4", "address": {"road": "Elm"}}],
        second,
    )
    running.wait_until(lambda: db.count("t") == 2)
    running.stop()
    assert rows(db) == [
        {"id": 1, "ssn": HASH, "card": "x", "home_street": "x"},
        {"id": 2, "ssn": HASH, "pan": "x", "address_road": "x"},
    ]


@pytest.mark.parametrize("name", ["ssn", "national_id"])
def test_any_name_of_a_field_hides_it_in_every_version(kspec, producer, topic, db, name):
    for number, field in enumerate(
        [text("ssn"), text("tax_id", "ssn"), text("national_id", "tax_id")]
    ):
        serializer = producer.avro(record("Person", ID, field))
        producer.produce(topic, [{"id": number, field["name"]: SSN}], serializer)
    transforms = [{"replace_field": {"exclude": name}}]
    kspec(
        "run",
        kspec.spec({"source": SOURCE, "transforms": transforms, "sink": TABLE}),
        "--until-end",
    )
    assert rows(db) == [{"id": 0}, {"id": 1}, {"id": 2}]


def test_protobuf_renames_a_field_under_its_number(
    kspec, compile_spec, producer, registry, topic, db
):
    for number, name in enumerate(["ssn", "tax_id"], 1):
        files = f'syntax = "proto3"; message Person {{ int64 id = 1; string {name} = 2; }}'
        producer.produce(
            topic, [{"id": number, name: SSN}], protobuf_serializer(registry, files, "Person")
        )
    source = {**SOURCE, "value": "protobuf"}
    transforms = [{"replace_field": {"exclude": "ssn"}}]
    compile_spec(kspec.spec({"source": source, "transforms": transforms, "sink": TABLE})).run(
        "--until-end"
    )
    assert rows(db) == [{"id": 1}, {"id": 2}]


def test_a_version_that_does_not_declare_the_field_may_have_it(kspec, registry, db):
    properties = {"id": {"type": "integer"}}
    for more in ({}, {"ssn": {"type": "string"}}):
        schema = {"type": "object", "properties": properties | more}
        registry.register("t-value", json.dumps(schema), "JSON")
    source = {**SOURCE, "topics": "t", "value": "json_schema"}
    spec = {
        "source": source,
        "transforms": [{"mask_field": "ssn"}],
        "sink": {**TABLE, "payload": True},
    }
    line = {"version": 1, "value": {"id": 1, "ssn": SSN, "more": 2}}
    kspec("run", kspec.spec(spec), "--input", "-", stdin=json.dumps(line))
    assert rows(db) == [{"id": 1, "event": {"id": 1, "more": 2}}]


def test_letters_keep_only_coordinates(kspec, compile_spec, producer, topic, db):
    producer.produce(topic, [{"id": 1, "dob": "12/31/1980", "ssn": SSN}])
    fields = {"id": "int64", "dob": "date", "ssn": "string"}
    spec = {
        "source": {
            "brokers": "${KAFKA_BROKERS}",
            "topics": "${TOPIC}",
            "value": {"format": "json", "fields": fields},
        },
        "transforms": [{"mask_field": ["dob", "ssn"]}],
        "sink": TABLE,
        "errors": {"action": "dead_letter", "table": "dead", "keep": "coordinates"},
    }
    log = compile_spec(kspec.spec(spec)).run("--until-end").stderr
    letter = db.value("SELECT dead::text FROM dead")
    for said in (log, letter):
        assert "field dob: (hidden) is not a date" in said
        assert not [each for each in ("12/31", SSN, SSN.encode().hex()) if each in said]


def test_a_later_key_brings_the_field(kspec, compile_spec, kafka, producer, topic):
    value = producer.avro(record("Person", ID, text("ssn")))

    def produce(key, *fields):
        serializer = producer.avro(record("Key", *fields))
        producer.produce(
            topic, [{"id": 1, "ssn": SSN}], value, key=lambda _: key, key_serializer=serializer
        )

    produce({"id": 1}, ID)
    output = kafka.create_topic()
    spec = {
        "source": {**SOURCE, "key": "avro"},
        "transforms": [{"mask_field": "ssn"}],
        "sink": {"dialect": "kafka", "topic": output, "value": "json"},
    }
    running = compile_spec(kspec.spec(spec)).start()
    running.wait_until(lambda: kafka.end_offset(output))
    produce({"id": 1, "ssn": SSN}, ID, text("ssn"))
    assert "but the message's key would hold it" in running.wait(expect=1).stderr
    assert [json.loads(each.value()) for each in kafka.consume(output)] == [{"id": 1, "ssn": ""}]
