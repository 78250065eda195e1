"""What both sides are given, and the form in which their results are compared."""

import json
from dataclasses import dataclass, field

# Outcomes, besides a Written.
FAILS = "fails"
DROPPED = "dropped"
TOMBSTONE = "tombstone"

LOGICAL = "org.apache.kafka.connect.data."


def schema(kind, **attributes):
    return {"type": kind, **attributes}


BOOLEAN, STRING, BYTES = schema("boolean"), schema("string"), schema("bytes")
INT8, INT16, INT32, INT64 = (schema(f"int{bits}") for bits in (8, 16, 32, 64))
FLOAT32, FLOAT64 = schema("float"), schema("double")
DATE = schema("int32", name=LOGICAL + "Date")
TIME = schema("int32", name=LOGICAL + "Time")
TIMESTAMP = schema("int64", name=LOGICAL + "Timestamp")


def decimal(scale):
    return schema("bytes", name=LOGICAL + "Decimal", parameters={"scale": str(scale)})


def optional(of, **attributes):
    return {**of, "optional": True, **attributes}


def struct(**fields):
    return schema("struct", fields=[{**of, "field": name} for name, of in fields.items()])


def envelope(of, payload):
    return json.dumps({"schema": of, "payload": payload})


def holding(of, payload):
    """A value with the one field x."""
    return envelope(struct(x=of), {"x": payload})


@dataclass(frozen=True)
class Record:
    value: str | None
    key: str | None = None
    topic: str = "shop.orders"
    partition: int = 3
    offset: int = 42
    timestamp: int | None = 1585353217910
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class When:
    type: str
    config: dict = field(default_factory=dict)
    negate: bool = False


@dataclass(frozen=True)
class Step:
    """A transform as a Connect config spells it."""

    type: str
    config: dict = field(default_factory=dict)
    when: When | None = None


@dataclass(frozen=True)
class Written:
    row: dict
    topic: str = Record.topic
    key: object = None
    headers: dict = field(default_factory=dict)
