"""`make test-registry`: Apicurio's own API on the real one, with its own serializers."""

import pytest

from tests.e2e import on_apicurio
from tests.e2e import test_apicurio as on_stand_in
from tests.e2e.framed import JSON_ORDER, ORDER, SHOP, SIZED, from_kafka, rows, spec_of
from tests.registries.serializers import Serializers, avro, json_value, protobuf
from tests.support.avro import record

apicurio, name = on_apicurio.apicurio, on_stand_in.name

test_every_live_version = on_stand_in.test_check_and_lock_see_every_live_version
test_groups_and_references = on_stand_in.test_groups_and_references
test_record_strategies = on_stand_in.test_record_strategies_find_artifacts_in_their_namespace
test_ids_of_other_artifacts = on_stand_in.test_ids_of_other_artifacts
test_the_wrong_api = on_stand_in.test_a_url_of_the_wrong_api_says_what_to_change

REFUND = record("shop.Refund", cents="long")
JSON_REFUND = {"type": "object", "properties": {"cents": {"type": "integer"}}}

SERIALIZERS = {
    "avro": "avro.AvroKafkaSerializer",
    "protobuf": "protobuf.ProtobufKafkaSerializer",
    "json_schema": "jsonschema.JsonSchemaKafkaSerializer",
}

# The serializers' options, and the type of id that they then put in front.
FRAMINGS_OF_2 = {
    "headers": ({}, "auto"),
    "content-header": ({"use-id": "contentId"}, "auto"),
    "long": ({"headers.enabled": "false"}, "global"),
    "short": ({"headers.enabled": "false", "as-confluent": "true"}, "global"),
}
FRAMINGS_OF_3 = {
    "short": ({}, "content"),
    "indexes": ({"serde.send-indexes": "true"}, "content"),
    "headers": ({"headers.enabled": "true"}, "auto"),
}


@pytest.fixture(scope="module")
def version_2():
    with Serializers("apicurio2") as java:
        yield java


@pytest.fixture(scope="module")
def version_3():
    with Serializers("apicurio3") as java:
        yield java


class Topic:
    def __init__(self, kspec, apicurio, java, producer, topic, options, id_type):
        self._kspec, self._java, self._producer, self._topic = kspec, java, producer, topic
        self._apicurio = apicurio
        self._options = {"url": apicurio.own_url, "auto-register": "true", **options}
        self._registry = {"url": apicurio.own_url, "id_type": id_type}

    def _serialize(self, datum, options, is_key=False):
        config = {f"apicurio.registry.{k}": v for k, v in {**self._options, **options}.items()}
        serializer = f"io.apicurio.registry.serde.{SERIALIZERS[datum['format']]}"
        return self._java.serialize(serializer, config, self._topic, datum, is_key)

    def send(self, datum, key=None, **options):
        value, headers = self._serialize(datum, options)
        key, more = self._serialize(key, options, is_key=True) if key else (None, [])
        self._producer.produce(self._topic, [value], key=lambda _: key, headers=headers + more)

    def references(self):
        path = f"/groups/default/artifacts/{self._topic}-value/versions/1/references"
        return [each["name"] for each in self._apicurio.own_request("GET", path)]

    def read(self, format_, keyed=False, **value):
        part = {"format": format_, "framing": "apicurio"}
        source = {"value": {**part, **value}, **({"key": part} if keyed else {})}
        source |= {} if "schema" in value else {"registry": self._registry}
        sink = {"keys_from": "key", "mode": "upsert"} if keyed else {}
        return rows(from_kafka(self._kspec, spec_of(self._kspec, source, sink)))


@pytest.fixture(params=FRAMINGS_OF_2)
def framed(request, kspec, apicurio, version_2, producer, topic):
    return Topic(kspec, apicurio, version_2, producer, topic, *FRAMINGS_OF_2[request.param])


def test_avro_with_keys_and_versions(framed):
    key = record("shop.Key", k="long")
    framed.send(avro(ORDER, {"id": 1}), avro(key, {"k": 3}))
    framed.send(avro(SIZED, {"id": 2, "size": 9}), avro(key, {"k": 4}))
    expected = [{"k": 3, "id": 1, "size": 5}, {"k": 4, "id": 2, "size": 9}]
    assert framed.read("avro", keyed=True) == expected


def test_avro_that_the_serializer_splits_into_references(framed):
    money = record("shop.Money", cents="long")
    state = {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}
    line = record("shop.Line", price=money, state=state)
    order = record("shop.Bill", line=line, total="shop.Money", state="shop.State")
    value = {
        "line": {"price": {"cents": 1}, "state": "NEW"},
        "total": {"cents": 2},
        "state": "PAID",
    }
    framed.send(avro(order, value), **{"dereference-schema": "false"})
    assert framed.read("avro") == [value]
    assert "shop.Money" in framed.references()


def test_protobuf(kspec, framed):
    files = {
        "shop.proto": SHOP.replace("message Order {", 'import "money.proto"; message Order {')
        + "message Paid { Money sum = 1; }",
        "money.proto": 'syntax = "proto3"; package shop; message Money { int64 cents = 1; }',
    }
    values = {
        "Order": {"id": 1, "gift_tags": {"to": "Ann"}},
        "Address": {"town": "Bath"},
        "Paid": {"sum": {"cents": 3}},
    }
    for message, value in values.items():
        datum = protobuf(files, f"shop.{message}", value)
        framed.send(datum, **{"serde.validation-enabled": "false"})
    assert framed.read("protobuf") == list(values.values())
    for file, text in files.items():
        kspec.write(file, text)
    assert framed.read("protobuf", schema="shop.proto") == list(values.values())


def test_json_schema(apicurio, framed, topic):
    apicurio.add(f"{topic}-value", JSON_ORDER, "JSON")
    framed.send(json_value({"id": 1}), **{"auto-register": "false", "find-latest": "true"})
    assert framed.read("json_schema") == [{"id": 1}]


@pytest.mark.parametrize("framing", FRAMINGS_OF_3)
@pytest.mark.parametrize("format_", SERIALIZERS)
def test_version_3s_serializers(kspec, apicurio, version_3, producer, topic, framing, format_):
    """They cannot register with a server this old, so they are given a version that is there."""
    schema, type_, datum = {
        "avro": (REFUND, "AVRO", avro(REFUND, {"cents": 2})),
        "protobuf": (SHOP, "PROTOBUF", protobuf({"a.proto": SHOP}, "shop.Refund", {"cents": 2})),
        "json_schema": (JSON_REFUND, "JSON", json_value({"cents": 2})),
    }[format_]
    apicurio.add(f"{topic}-value", schema, type_)
    framed = Topic(kspec, apicurio, version_3, producer, topic, *FRAMINGS_OF_3[framing])
    given = {"auto-register": "false", "artifact.group-id": "default", "artifact.version": "1"}
    framed.send(datum, **given, **{"serde.validation-enabled": "false"})
    assert framed.read(format_) == [{"cents": 2}]
