"""An example of each row in the table of differences in docs/reference/transforms.md."""

from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

from tests.conformance.agreements import AT, converter
from tests.conformance.model import (
    DATE,
    FAILS,
    FLOAT64,
    INT8,
    INT32,
    INT64,
    STRING,
    TIMESTAMP,
    TOMBSTONE,
    Record,
    Step,
    Written,
    decimal,
    envelope,
    holding,
    optional,
    schema,
    struct,
)


@dataclass(frozen=True)
class Difference:
    row: str  # The table's first column.
    chain: list
    record: Record
    connect: object
    kspec: object


def x(value):
    return Written({"x": value})


def given(of, value):
    return Record(holding(of, value))


def step(kind, **config):
    return [Step(kind, {name.replace("_", "."): text for name, text in config.items()})]


def cast(row, of, value, to, connect, kspec=FAILS):
    return Difference(row, step("Cast$Value", spec=f"x:{to}"), given(of, value), connect, kspec)


def parse(row, layout, text, connect, kspec=FAILS):
    chain = converter("Timestamp", format=layout)
    return Difference(row, chain, given(STRING, text), connect, kspec)


def mask(row, of, value, connect, kspec):
    return Difference(row, step("MaskField$Value", fields="x"), given(of, value), connect, kspec)


def tombstone(row, chain, connect, kspec):
    return Difference(row, chain, Record(None), connect, kspec)


NULL = "A null in a field that has a default"
PAYLOAD = "A `connect_json` payload that does not fit its schema"
ZERO = "-0.0 in a `connect_json` payload"
UNKNOWN = "A field that no version has"
GONE = "A tombstone in `hoist_field`, `mask_field`, `value_to_key` or `header_from`"
LOSS = "`cast` of a number that does not fit"
TRUTH = "`cast` to boolean of anything but 0, 1, true and false"
MIDNIGHT = "`cast` to string of a timestamp at midnight, or before 2 January 1970"
MAP = "`flatten` of a map"
COMPOUND = "`mask_field` of an array, map or struct"
NO_UNIT = "A Unix time before April 1970 or after 9999, with no unit stated"
FINE = "A Unix time finer than milliseconds"
LENIENT = "Text that does not fit its date pattern"
FRACTION = "`S` for other than three digits"
DOUBTFUL = "Parsing by `YYYY`, `DD` with a month, `hh` without `a`, or weeks"
CENTURY = "A two-digit year"
JULIAN = "A date before 15 October 1582, as text"
ZONE = "A zone name other than UTC, GMT, CET, CEST or those of the contiguous US"
CLASSES = "`&&` in a regular expression's class"
LITERAL = "An `insert_header` literal that looks like a number"

TEXTS = schema("map", keys=STRING, values=STRING)
SECONDS = "yyyy-MM-dd HH:mm:ss"

# Java's window moves with the clock, and passes kspec's as 2030 begins.
if datetime.now(UTC).year < 2030:
    EDGE = ("49-12-31", "1949-12-31", "2049-12-31")
else:
    EDGE = ("50-01-01", "2050-01-01", "1950-01-01")

DIFFERENCES = [
    Difference(NULL, step("Flatten$Value"), given(optional(INT32, default=5), None), x(5), x(None)),
    Difference(PAYLOAD, [], given(INT8, 300), x(44), FAILS),
    Difference(PAYLOAD, [], given(INT32, "12"), x(0), FAILS),
    Difference(PAYLOAD, [], given(INT32, 1.5), x(1), FAILS),
    cast(ZERO, FLOAT64, -0.0, "string", x("0.0"), x("-0.0")),
    Difference(UNKNOWN, step("MaskField$Value", fields="y"), given(INT32, 1), x(1), FAILS),
    Difference(UNKNOWN, step("ReplaceField$Value", exclude="y"), given(INT32, 1), x(1), FAILS),
    tombstone(GONE, step("MaskField$Value", fields="x"), FAILS, TOMBSTONE),
    tombstone(GONE, step("ValueToKey", fields="x"), FAILS, TOMBSTONE),
    tombstone(
        GONE,
        step("HeaderFrom$Value", fields="x", headers="first", operation="copy"),
        FAILS,
        TOMBSTONE,
    ),
    Difference(
        GONE,
        step("HoistField$Value", field="x"),
        Record(envelope(optional(STRING), None)),
        x(None),
        TOMBSTONE,
    ),
    cast(LOSS, INT64, 300, "int8", x(44)),
    cast(LOSS, FLOAT64, 1.9, "int32", x(1)),
    cast(LOSS, FLOAT64, 1e20, "int64", x(2**63 - 1)),
    cast(LOSS, INT64, 2**53 + 1, "float64", x(2**53)),
    cast(LOSS, FLOAT64, 0.123456789, "float32", x(Decimal("0.12345679"))),
    cast(LOSS, decimal(2), 1.25, "int32", x(1)),
    cast(TRUTH, INT32, 2, "boolean", x(True)),
    cast(TRUTH, FLOAT64, 0.5, "boolean", x(False)),
    cast(TRUTH, STRING, "maybe", "boolean", x(False)),
    cast(
        MIDNIGHT, TIMESTAMP, 1585267200000, "string", x("2020-03-27"), x("2020-03-27T00:00:00.000Z")
    ),
    cast(MIDNIGHT, TIMESTAMP, -1, "string", x("23:59:59.999Z"), x("1969-12-31T23:59:59.999Z")),
    Difference(MAP, step("Flatten$Value"), given(TEXTS, {"a": "b"}), FAILS, x({"a": "b"})),
    mask(COMPOUND, schema("array", items=STRING), ["a"], x([]), x(None)),
    mask(COMPOUND, TEXTS, {"a": "b"}, x({}), x(None)),
    mask(COMPOUND, struct(a=INT32), {"a": 1}, FAILS, x(None)),
    Difference(
        NO_UNIT,
        converter("Timestamp"),
        given(INT64, AT // 1000),
        x("1970-01-19T08:22:33.217"),
        FAILS,
    ),
    Difference(
        FINE,
        converter("Timestamp", unix_precision="microseconds"),
        given(INT64, AT * 1000 + 123),
        x("2020-03-27T23:53:37.91"),
        x("2020-03-27T23:53:37.910123"),
    ),
    Difference(
        FINE,
        converter("Timestamp", unix_precision="nanoseconds"),
        given(INT64, AT * 1000000 + 1),
        x("2020-03-27T23:53:37.91"),
        FAILS,
    ),
    parse(LENIENT, "yyyy-MM-dd", "2021-02-30", x("2021-03-02T00:00:00")),
    parse(LENIENT, SECONDS, "2020-03-27 23:53:37+02:00", x("2020-03-27T23:53:37")),
    parse(LENIENT, "EEE yyyy-MM-dd", "Mon 2020-03-27", x("2020-03-27T00:00:00")),
    parse(
        FRACTION,
        f"{SECONDS}.SSSSSS",
        "2020-03-27 23:00:00.910123",
        x("2020-03-27T23:15:10.123"),
        x("2020-03-27T23:00:00.910123"),
    ),
    parse(FRACTION, "ss.S", "00.5", x("1970-01-01T00:00:00.005"), x("1970-01-01T00:00:00.5")),
    Difference(
        FRACTION,
        converter("string", format="ss.SSSSSS"),
        given(TIMESTAMP, AT),
        x("37.000910"),
        x("37.910000"),
    ),
    parse(DOUBTFUL, "YYYY-MM-dd", "2020-03-27", x("2019-12-29T00:00:00")),
    parse(DOUBTFUL, "yyyy-MM-DD", "2020-03-27", x("2020-01-27T00:00:00")),
    parse(DOUBTFUL, "hh:mm", "12:30", x("1970-01-01T00:30:00")),
    parse(DOUBTFUL, "YYYY-ww", "2020-10", x("2020-03-01T00:00:00")),
    parse(CENTURY, "yy-MM-dd", EDGE[0], x(f"{EDGE[1]}T00:00:00"), x(f"{EDGE[2]}T00:00:00")),
    Difference(
        JULIAN,
        converter("string", format="yyyy-MM-dd"),
        given(DATE, -171664),
        x("1499-12-23"),
        x("1500-01-01"),
    ),
    parse(ZONE, "HH:mm z", "12:00 JST", x("1970-01-01T03:00:00")),
    Difference(
        CLASSES,
        step("RegexRouter", regex="[a-z&&[^x]]+.*", replacement="b"),
        given(INT32, 1),
        Written({"x": 1}, "b"),
        FAILS,
    ),
    Difference(
        LITERAL,
        step("InsertHeader", header="first", value_literal="007"),
        Record(envelope(struct(x=INT32), {"x": 1})),
        Written({"x": 1}, headers={"first": "7"}),
        Written({"x": 1}, headers={"first": "007"}),
    ),
]
