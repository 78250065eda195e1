"""Protobuf from Confluent's serializer, through Kafka, into PostgreSQL."""

import datetime
import decimal

import pytest

from tests.support.protobuf import protobuf_serializer

FILES = {
    "shop/order.proto": """
        syntax = "proto3";
        package shop;
        import "google/protobuf/timestamp.proto";
        import "shop/money.proto";

        message Ping { int32 id = 1; }
        message Order {
          message Refund { int64 id = 1; string reason = 2; }
          int64 id = 1;
          uint64 serial = 2;
          Money total = 3;
          google.protobuf.Timestamp at = 4;
          repeated string tags = 5;
          oneof payer { string email = 6; int32 account = 7; }
        }
    """,
    "shop/money.proto": """
        syntax = "proto3";
        package shop;
        enum Currency { EUR = 0; GBP = 1; }
        message Money { sint64 cents = 1; Currency currency = 2; }
    """,
}


def make_spec(kspec, **value):
    source = {"brokers": "${KAFKA_BROKERS}", "registry": "${SCHEMA_REGISTRY_URL}"}
    return kspec.spec(
        {
            "source": {**source, "topics": "${TOPIC}", "value": {"format": "protobuf", **value}},
            "transforms": ["flatten"],
            "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t", "create": True},
        }
    )


def test_orders_arrive_in_both_framings(kspec, compile_spec, registry, producer, topic, db):
    order = {
        "id": 1,
        "serial": str(2**64 - 1),
        "total": {"cents": -250, "currency": "GBP"},
        "at": "2020-03-27T23:53:37.910123Z",
        "tags": ["a", ""],
        "account": 0,
    }
    for value, framing in [(order, "prefix"), ({"id": 2}, "header")]:
        serializer = protobuf_serializer(registry, FILES, "shop.Order", framing=framing)
        producer.produce(topic, [value], serializer)
    compile_spec(make_spec(kspec, message="Order")).run("--until-end")

    at = datetime.datetime(2020, 3, 27, 23, 53, 37, 910123, datetime.UTC)
    assert db.query("SELECT * FROM t ORDER BY id") == [
        (1, decimal.Decimal(2**64 - 1), -250, "GBP", at, ["a", ""], None, 0),
        (2, 0, None, None, None, [], None, None),
    ]


def test_the_subject_selects_the_message(kspec, registry, producer, topic, db):
    serializer = protobuf_serializer(registry, FILES, "shop.Order.Refund", strategy="topic_record")
    producer.produce(topic, [{"id": 1, "reason": "late"}], serializer)
    frozen = kspec.build(make_spec(kspec, strategy="topic_record"), "--frozen")
    frozen.run("--until-end")
    assert db.query("TABLE t") == [(1, "late")]


@pytest.mark.parametrize("framing", ["prefix", "header"])
def test_each_record_says_which_message_it_is(kspec, registry, producer, topic, framing):
    values = [("Ping", {"id": 1}), ("Order.Refund", {"reason": "late"}), ("Ping", {"id": 3})]
    for name, value in values:
        serializer = protobuf_serializer(registry, FILES, f"shop.{name}", framing=framing)
        producer.produce(topic, [value], serializer)
    rows = kspec("run", make_spec(kspec), "--dry-run", "--until-end").stdout.splitlines()
    assert ["late" in row for row in rows] == [False, True, False]
