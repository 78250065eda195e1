"""What the tests of Apicurio's and Glue's framings share."""

import json

from tests.support.avro import record

ORDER = record("shop.Order", id="long")
SIZED = {**ORDER, "fields": [*ORDER["fields"], {"name": "size", "type": "int", "default": 5}]}
JSON_ORDER = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}

# Sorted by name, as Glue counts them: Address, Order, Order.GiftTagsEntry, Order.Line, Refund.
SHOP = """
    syntax = "proto3";
    package shop;
    message Order {
        int64 id = 1;
        map<string, string> gift_tags = 2;
        message Line { string sku = 1; }
    }
    message Refund { int64 cents = 1; }
    message Address { string town = 1; }
"""


def spec_of(kspec, source, sink=None, **more):
    return kspec.spec(
        {
            "source": {"brokers": "${KAFKA_BROKERS}", "topics": "${TOPIC:-orders}", **source},
            "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t", **(sink or {})},
            "errors": {"action": "skip"},
            **more,
        }
    )


def rows(process):
    """Without the columns that only another version has."""
    written = [json.loads(line)["row"] for line in process.stdout.splitlines()]
    return [{name: value for name, value in row.items() if value is not None} for row in written]


def from_input(kspec, spec, *values, **options):
    lines = "".join(json.dumps({"value_hex": value.hex()}) + "\n" for value in values)
    return kspec("run", spec, "--input", "-", "--dry-run", stdin=lines, **options)


def from_kafka(kspec, spec):
    return kspec("run", spec, "--until-end", "--dry-run")
