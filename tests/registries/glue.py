"""`make test-registry`: records from AWS's own serializer, which registers with the stand-in."""

import pytest

from tests.e2e.framed import JSON_ORDER, ORDER, SHOP, SIZED, from_kafka, rows, spec_of
from tests.registries.serializers import Serializers, avro, json_value, protobuf
from tests.support.glue import REGION, Glue

SERIALIZER = "com.amazonaws.services.schemaregistry.serializers.GlueSchemaRegistryKafkaSerializer"
TYPES = {"avro": "AVRO", "protobuf": "PROTOBUF", "json_schema": "JSON"}

# Names whose order is not that of the file, among the messages that Protobuf makes up.
AWKWARD = """
    syntax = "proto2";
    package shop;
    import "google/protobuf/timestamp.proto";
    message Zone {
        map<string, int32> by_name = 1;
        map<int32, Zone> zones_2_x = 2;
        message C { optional int64 c = 1; message D { optional int64 d = 1; } }
        message a { optional int64 a = 1; }
        enum Kind { NONE = 0; }
    }
    message Zone_ { optional google.protobuf.Timestamp at = 1; }
    message ZoneA { optional int64 zone_a = 1; }
"""


@pytest.fixture(scope="module")
def server():
    with Glue() as glue, Serializers("glue", glue.env) as java:
        yield glue, java


@pytest.fixture
def send(server, kspec, producer, topic):
    glue, java = server
    kspec.env.update(glue.env)

    def send_plain_and_compressed(datum):
        config = {"endpoint": glue.url, "region": REGION, "dataFormat": TYPES[datum["format"]]}
        config["schemaAutoRegistrationEnabled"] = "true"
        for compression, byte in (("NONE", 0), ("ZLIB", 5)):
            value, _ = java.serialize(
                SERIALIZER, {**config, "compression": compression}, topic, datum
            )
            assert value[1] == byte
            producer.produce(topic, [value])

    return send_plain_and_compressed


def read(kspec, format_, **value):
    value = {"format": format_, "framing": "glue", **value}
    named = {} if "schema" in value else {"glue": "default-registry"}
    ran = from_kafka(kspec, spec_of(kspec, {**named, "value": value}))
    assert "bad record" not in ran.stderr
    assert rows(ran)[::2] == rows(ran)[1::2]
    return rows(ran)[::2]


def test_avro(kspec, send):
    send(avro(ORDER, {"id": 1}))
    send(avro(SIZED, {"id": 2, "size": 9}))
    assert read(kspec, "avro") == [{"id": 1, "size": 5}, {"id": 2, "size": 9}]


def test_json_schema(kspec, send):
    send(json_value({"id": 1}, schema=JSON_ORDER))
    assert read(kspec, "json_schema") == [{"id": 1}]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (
            SHOP,
            {
                "Order": {"id": 1, "gift_tags": {"to": "Ann"}},
                "Order.Line": {"sku": "tea"},
                "Refund": {"cents": 2},
                "Address": {"town": "Bath"},
            },
        ),
        (
            AWKWARD,
            {
                "Zone.C": {"c": 1},
                "Zone.C.D": {"d": 2},
                "Zone.a": {"a": 3},
                "Zone_": {"at": "2020-03-27T23:53:37Z"},
                "ZoneA": {"zone_a": 4},
            },
        ),
    ],
    ids=["shop", "awkward"],
)
def test_every_protobuf_message(kspec, send, text, values):
    for name, value in values.items():
        send(protobuf({"shop.proto": text}, f"shop.{name}", value))
    assert read(kspec, "protobuf") == list(values.values())
    kspec.write("shop.proto", text)
    assert read(kspec, "protobuf", schema="shop.proto") == list(values.values())
