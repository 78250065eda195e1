"""Input past each limit of docs/reference/limits.md is refused, with memory and CPU capped."""

import functools
import json

import fastavro
import pytest

from tests.support.kspec import RELEASE
from tests.support.sized import (
    KAFKA_AVRO,
    KAFKA_JSON,
    Load,
    array,
    computed,
    doubling_avro,
    doubling_json,
    items,
    long,
    names,
    record,
    varint,
    wide_avro,
    wide_json,
    wide_proto,
)

MIB = 1 << 20
CAPS = ["prlimit", f"--data={1024 * MIB}", "--cpu=10", f"--stack={8 * MIB}", "--core=0"]
LONG_NAME = "n" * 100_000
IDLE_HANDLER = """
    #include "spec.h"
    enum kspec_verdict kspec_open(struct kspec_sink *s) { return KSPEC_ACCEPT; }
    enum kspec_verdict kspec_write(struct kspec_sink *s, const struct kspec_record *r) { return 0; }
    enum kspec_verdict kspec_flush(struct kspec_sink *s) { return KSPEC_ACCEPT; }
    void kspec_close(struct kspec_sink *s) {}
"""


def capped(kspec, *arguments, expect=1):
    """The release build, since ASan cannot start under a cap on memory."""
    return kspec.spawn([*CAPS, RELEASE, *arguments]).wait(expect)


def aliases(levels):
    lines = [f"- &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, levels)]
    return "tests:\n- &a0 [x]\n" + "".join(lines)


def chain_of_names():
    """Neither record is too deep where it is written."""

    def arrays(of):
        return functools.reduce(lambda inner, _: array(inner), range(150), of)

    return record("Top", a=record("A", next=arrays("int")), b=record("B", next=arrays("A")))


def doubling_proto(levels):
    level = "message M{0} {{ optional M{1} a = 1; optional M{1} b = 2; }}"
    return "".join(level.format(n, n + 1) for n in range(levels)) + f"message M{levels} {{}}"


def proto_within(levels, body=b""):
    """Each message is field 1 of the one around it."""
    for _ in range(levels):
        body = b"\x0a" + varint(len(body)) + body
    return body


def of_strings(*queries):
    return Load("json", wide_json(1), b'{"f0": "ab"}', sql=list(queries))


def long_symbols():
    enum = {"type": "enum", "name": "E", "symbols": [LONG_NAME]}
    return Load("avro", record("Top", all=array(enum)), items(100_000, b"\0"))


def long_defaults():
    inner = f'message Inner {{ optional string a = 1 [default = "{"n" * 1000}"]; }}'
    schema = f"message M {{ repeated Inner all = 1; }} {inner}"
    return Load("protobuf", schema, b"\x0a\x00" * 500_000, sink=KAFKA_AVRO)


def recursive(levels, width):
    schema = record("Top", next=["null", "Top"], wide=wide_avro(width))
    return Load("avro", schema, long(1) * levels + bytes(1 + width * (levels + 1)))


SPECS = {
    "size": (lambda: Load("string", more_yaml="#" * MIB), "larger than 1 MiB"),
    "nesting": (lambda: Load("string", more_yaml="tests: " + "[" * 100_000), "64 levels"),
    "aliases": (lambda: Load("string", more_yaml=aliases(30)), "16 MiB"),
    "transforms": (lambda: of_strings(*["SELECT f0"] * 20_000), "500 transforms"),
    "doubled struct": (lambda: of_strings(*["SELECT $value AS a, $value AS b"] * 40), "in all"),
    "steps": (lambda: of_strings(*["SELECT f0" + "||'a'" * 190 + " AS f0"] * 400), "5000 steps"),
    "expression": (lambda: computed("f0" + " " * 140_000, ""), "128 KiB"),
    "parentheses": (lambda: computed("(" * 50_000 + "f0" + ")" * 50_000, ""), "200"),
    "operators": (lambda: computed("f0" + "||f0" * 30_000, ""), "200"),
}

SCHEMAS = {
    "file": (lambda: Load("avro", " " * 17 * MIB), "too large"),
    "Avro text": (lambda: Load("avro", '"int"' + " " * 8 * MIB), "8 MiB"),
    "Protobuf text": (lambda: Load("protobuf", " " * 9 * MIB), "8 MiB"),
    "JSON text": (lambda: Load("json_schema", "{}" + " " * 8 * MIB), "8 MiB"),
    "Avro nesting": (
        lambda: Load("avro", '{"type": "array", "items": ' * 500 + '"int"' + "}" * 500),
        "200 deep",
    ),
    "Protobuf nesting": (lambda: Load("protobuf", "message M {" * 100_000), "100 deep"),
    "JSON nesting": (lambda: Load("json_schema", '{"items": ' * 500 + "{}" + "}" * 500), "deeply"),
    "Connect nesting": (
        lambda: Load("connect_json", '{"type": "array", "items": ' * 500 + "{}" + "}" * 500),
        "deeply",
    ),
    "chain of names": (lambda: Load("avro", chain_of_names()), "200 levels"),
    "fields": (
        lambda: Load("avro", record("Top", w=wide_avro(999), **dict.fromkeys(names(100), "Wide"))),
        "100000 fields",
    ),
    "doubling Avro": (lambda: Load("avro", doubling_avro(60)), "in all"),
    "doubling Protobuf": (lambda: Load("protobuf", doubling_proto(60)), "in all"),
    "doubling JSON": (lambda: Load("json_schema", doubling_json(60), sink=KAFKA_AVRO), "in all"),
    "paths": (lambda: Load("avro", doubling_avro(12, stem=LONG_NAME)), "32 MiB"),
    "records": (
        lambda: Load("avro", record("Top", **{name: record(name) for name in names(10_000)})),
        "10000 record types",
    ),
    "union": (lambda: Load("avro", [record(name) for name in names(2001)]), "2000 types"),
    "namespace": (lambda: Load("avro", {**wide_avro(9), "namespace": LONG_NAME}), "1024 bytes"),
    "package": (lambda: Load("protobuf", f"package {LONG_NAME}; message M {{}}"), "1024 bytes"),
    "default": (
        lambda: Load("protobuf", f'message M {{optional string a = 1 [default = "{LONG_NAME}"];}}'),
        "1024 bytes",
    ),
    "URI": (lambda: Load("json_schema", {"$id": LONG_NAME, **wide_json(1)}), "1024 bytes"),
    "allOf": (
        lambda: Load("json_schema", {"allOf": [{"properties": {n: {}}} for n in names(30_000)]}),
        "too many ways",
    ),
}

RECORDS = {
    "JSON nesting": (lambda: Load("json", wide_json(1), b'{"a":' * 100_000), "too deeply"),
    "Avro nesting": (lambda: recursive(100_000, 0), "1000 levels"),
    "wide nesting": (lambda: recursive(900, 500), "too deeply"),
    "Protobuf nesting": (
        lambda: Load("protobuf", "message M { optional M a = 1; }", proto_within(2000)),
        "1000 levels",
    ),
    "Protobuf groups": (lambda: Load("protobuf", wide_proto(1), b"\x13" * 100_000), "too deeply"),
    "empty items": (
        lambda: Load("avro", record("Top", all=array("null")), long(1 << 60)),
        "take no bytes",
    ),
    "empty records": (
        lambda: Load("avro", record("Top", all=array(doubling_avro(10, "null"))), items(100_000)),
        "256 MiB",
    ),
    "long symbols": (long_symbols, "256 MiB"),
    "long defaults": (long_defaults, "256 MiB"),
    "exponent": (lambda: computed("f0::decimal", "1e999999999999999999999"), "16383 places"),
    "digits": (lambda: computed("f0::decimal", "7" * MIB), "digits"),
    "backtracking": (lambda: computed("matches(f0, '(a+)+')", "a" * 50 + "b"), "too many steps"),
    "backtracking everywhere": (
        lambda: computed("regexp_like(f0, '(a+)+[0-9]')", ("a" * 19 + "b") * 10_000),
        "too many steps",
    ),
    "rescanning": (
        lambda: computed("regexp_like(f0, '[a-z]+[0-9]')", "a" * MIB),
        "too many steps",
    ),
    "regex memory": (lambda: computed("matches(f0, '(a|b)*')", "a" * MIB), "heap limit"),
    "LIKE": (
        lambda: computed("f0 LIKE f1", "a" * 500_000, "%" + "a" * 250_000 + "b%"),
        "too many steps",
    ),
    "trim": (lambda: computed("trim(f0, f1)", "a" * MIB, "b" * MIB + "a"), "1024 bytes"),
    "repeat": (lambda: computed("repeat(f0, 1000000000000)", "ab"), "64 MiB"),
    "doubled string": (lambda: of_strings(*["SELECT f0 || f0 AS f0"] * 60), "64 MiB"),
    "doubled constant": (
        lambda: of_strings("SELECT 'ab' AS f0", *["SELECT f0 || f0 AS f0"] * 60),
        "64 MiB",
    ),
}


def each(table):
    return pytest.mark.parametrize(("load", "cause"), table.values(), ids=list(table))


def first_error(process):
    return next(line for line in process.stderr.splitlines() if "error" in line)


@each(SPECS)
def test_spec(kspec, load, cause):
    assert cause in first_error(capped(kspec, *load().arguments(kspec))).split("]: ")[1]


@each(SCHEMAS)
def test_schema(kspec, load, cause):
    assert cause in first_error(capped(kspec, *load().arguments(kspec))).split("]: ")[1]


@each(RECORDS)
def test_record(kspec, load, cause):
    error = first_error(capped(kspec, *load().arguments(kspec)))
    assert cause in error.split("bad record")[1]


@pytest.mark.parametrize(
    ("sink", "field", "item"),
    [(KAFKA_AVRO, record("Empty"), b""), ({"dialect": "c", "handler": "handler.c"}, "int", b"\0")],
    ids=["Avro", "C"],
)
def test_a_row_that_would_print_as_gigabytes(kspec, sink, field, item):
    kspec.write("handler.c", IDLE_HANDLER)
    schema = record("Top", all=array(record("Item", **{LONG_NAME: field})))
    refused = capped(kspec, *Load("avro", schema, items(100_000, item), sink=sink).arguments(kspec))
    assert "as JSON it takes more than 256 MiB" in first_error(refused)
    assert refused.stdout == ""


def test_record_size(kspec):
    arguments = Load("avro", '"bytes"').arguments(kspec)
    with (kspec.folder / "input.jsonl").open("wb") as container:
        fastavro.writer(
            container, "bytes", [bytes(64 * MIB + 1)], "deflate", codec_compression_level=1
        )
    assert "it is larger than 64 MiB" in first_error(capped(kspec, *arguments))


def test_a_json_schema_that_is_passed_on_whole_is_not_written_out(kspec):
    load = Load("json_schema", doubling_json(60), b'{"a": {"b": {}}}')
    done = capped(kspec, *load.arguments(kspec), expect=0)
    assert json.loads(done.stdout)["row"] == {"a": {"b": {}}, "b": None}


def test_the_largest_union_compiles(kspec):
    schema = record("Top", one=[record(name, n="int") for name in names(2000)])
    load = Load("avro", schema, long(1999) + long(7), sink=KAFKA_JSON)
    done = capped(kspec, *load.arguments(kspec), expect=0)
    assert json.loads(done.stdout)["row"]["value"] == {"one": {"n": 7}}


def check_registered(kspec, value, expect):
    source = {"brokers": "${KAFKA_BROKERS}", "registry": "${SCHEMA_REGISTRY_URL}", "topics": "t"}
    spec = kspec.spec({"source": {**source, "value": value}, "sink": Load("").sink})
    return capped(kspec, "check", spec, expect=expect)


def test_versions_of_types_that_all_hold_each_other_are_compared_once(kspec, registry):
    """There are 13! paths through them."""
    fields = "".join(f"optional M{n} f{n} = {n + 1};" for n in range(1, 14))
    types = "".join(f"message M{n} {{{fields}}}" for n in range(1, 14))
    for more in "", "optional int32 b = 2;":
        registry.register("t-value", f"message M0 {{optional M1 a = 1; {more}}}{types}", "PROTOBUF")
    check_registered(kspec, "protobuf", expect=0)


def test_references_that_double_are_read_once_each(kspec, registry):
    below = []
    for level in range(40):
        imports = "".join(f'import "{name}";' for name, _, _ in below)
        subjects = [f"{side}{level}" for side in "ab"]
        for subject in subjects:
            registry.register(subject, f"{imports} message {subject} {{}}", "PROTOBUF", below)
        below = [(f"{subject}.proto", subject, 1) for subject in subjects]
    registry.register("t-value", "message M { optional int32 a = 1; }", "PROTOBUF", below)
    check_registered(kspec, "protobuf", expect=0)


def test_a_chain_of_references(kspec, registry):
    below = []
    for subject in [*names(60), "t-value"]:
        registry.register(subject, record(subject.replace("-", "_"), n="int"), references=below)
        below = [(subject, subject, 1)]
    assert "50 levels" in check_registered(kspec, "avro", expect=1).stderr
