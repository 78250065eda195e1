"""Each help about a type or a name is applied as it is printed, and the rows are checked."""

import json
import re

import pytest
import yaml

from tests.support.avro import record

INSTANT, NOON = {"type": "long", "logicalType": "timestamp-micros"}, "2024-06-01T12:00:00.25Z"
UUID = "123e4567-e89b-12d3-a456-426614174000"

# Field: its Avro type and value; a column that does not take it, and what the first help stores.
MISMATCHES = {
    "digits": ("string", "12", "smallint", "12"),
    "amount": ("string", "1.50", "numeric", "1.50"),
    "ratio": ("string", "0.1", "real", "0.1"),
    "word": ("string", "true", "boolean", "true"),
    "raw": ("string", "abcd", "bytea", r"\x61626364"),
    "whole": ("double", 3.0, "integer", "3"),
    "bit": ("int", 1, "boolean", "true"),
    "flag": ("boolean", True, "integer", "1"),
    "blob": ("bytes", "YWJjZA==", "text", "abcd"),
    "id": ("bytes", "Ej5FZ+ibEtOkVkJmFBdAAA==", "uuid", UUID),
    "days": ("int", 19875, "date", "2024-06-01"),
    "seconds": ("int", 1717243200, "timestamp", "2024-06-01 12:00:00"),
    "millis": ("long", 1717243200250, "timestamptz", "2024-06-01 12:00:00.25+00"),
    "midnight": ("long", 1717200000000, "date", "2024-06-01"),
    "clock": ("int", 45296000, "time", "12:34:56"),
    "day_of": (INSTANT, NOON, "date", "2024-06-01"),
    "time_of": (INSTANT, NOON, "time", "12:00:00.25"),
    "count": (INSTANT, NOON, "bigint", "1717243200250000"),
    "day_count": ({"type": "int", "logicalType": "date"}, "2024-06-01", "integer", "19875"),
    "list": ({"type": "array", "items": "string"}, ["1", "2"], "integer[]", "{1,2}"),
    "either": (["string", "bytes"], "abcd", "bytea", r"\x61626364"),
    "branch": (["long", "string"], 7, "bigint", "7"),
}
ERROR = re.compile(r'error\[K0450\]: column "(\w+)".*?\nhelp: (.*?)(?=\n\S|\Z)', re.DOTALL)


class Pipeline:
    def __init__(self, kspec, db, compiler):
        self.kspec, self.db, self.compiler = kspec, db, compiler
        self.source = {"brokers": "${KAFKA_BROKERS}", "topics": "t"}
        self.sink = {"dialect": "postgres", "url": "${DATABASE_URL}"}
        self.transforms, self.more = [], {}

    def reads(self, part, **fields):
        file = self.kspec.write(f"{part}.avsc", json.dumps(record(**fields)))
        self.source[part] = {"format": "avro", "schema": str(file)}

    def spec(self):
        parts = {"source": self.source, "transforms": self.transforms, "sink": self.sink}
        return self.kspec.spec({name: part for name, part in parts.items() if part} | self.more)

    def check(self, expect=1):
        return self.kspec("check", "--target", self.spec(), expect=expect).stderr

    def run(self, value, **more):
        input_ = self.kspec.write("input.jsonl", json.dumps({"value": value, **more}))
        self.kspec("run", self.spec(), "--input", input_, "--compiler", self.compiler)

    def row(self, table="t"):
        names = [name for name, _ in self.db.columns("public", table)]
        texts = ", ".join(f'"{name}"::text' for name in names)
        [row] = self.db.query(f'SELECT {texts} FROM "{table}"')
        return dict(zip(names, row, strict=True))


@pytest.fixture(params=["tcc", "cc"])
def pipeline(request, kspec, db):
    return Pipeline(kspec, db, request.param)


def first_snippet(help_):
    return yaml.safe_load(re.search("`(.*?)`", help_)[1])


@pytest.fixture
def helps(pipeline, db):
    pipeline.reads("value", **{name: each[0] for name, each in MISMATCHES.items()})
    columns = ", ".join(f'"{name}" {each[2]}' for name, each in MISMATCHES.items())
    db.execute(f"CREATE TABLE t ({columns})")
    found = dict(ERROR.findall(pipeline.check()))
    assert found.keys() == MISMATCHES.keys()
    return found


VALUE = {name: each[1] for name, each in MISMATCHES.items()}


def test_converting_the_field(pipeline, helps):
    pipeline.transforms = [first_snippet(help_) for help_ in helps.values()]
    pipeline.run(VALUE)
    assert pipeline.row() == {name: each[3] for name, each in MISMATCHES.items()}


def test_changing_the_column(pipeline, helps, db):
    for name, help_ in helps.items():
        fitting = re.search("change the column's type to (.*)", help_)[1]
        db.execute(f'ALTER TABLE t ALTER "{name}" TYPE {fitting} USING NULL')
    pipeline.run(VALUE)
    assert pipeline.row() == {name: str(value) for name, value in VALUE.items()} | {
        "whole": "3",
        "flag": "true",
        "blob": r"\x61626364",
        "id": "\\x" + UUID.replace("-", ""),
        **dict.fromkeys(["day_of", "time_of", "count"], "2024-06-01 12:00:00.25+00"),
        "list": "{1,2}",
        "either": '"abcd"',
    }


def test_excluding_the_field(pipeline, helps):
    assert all("exclude the field with `replace_field`" in help_ for help_ in helps.values())
    pipeline.transforms = [{"replace_field": {"exclude": list(helps)}}]
    pipeline.transforms += [{"sql": "SELECT 5 AS digits"}]
    pipeline.run(VALUE)
    assert pipeline.row() == dict.fromkeys(helps) | {"digits": "5"}


@pytest.mark.parametrize(
    ("key", "value", "column", "expected"),
    [
        ({"id": "int"}, {"id": 19875}, "date", "2024-06-01"),
        ({"id": "double"}, {"id": 7.0}, "bigint", "7"),
        ({"id": "bytes"}, {"id": "YWJjZA=="}, "text", "abcd"),
        ("int64", 1717243200000, "timestamp", "2024-06-01 12:00:00"),
        ("int32", 1, "boolean", "true"),
    ],
)
def test_converting_the_key(pipeline, db, key, value, column, expected):
    db.execute(f"CREATE TABLE t (id {column} PRIMARY KEY, name text)")
    pipeline.reads("value", name="string")
    if isinstance(key, dict):
        pipeline.reads("key", **key)
    else:
        pipeline.source["key"] = key
    pipeline.sink |= {"mode": "upsert", "keys": "id", "keys_from": "key", "tombstones": "delete"}
    [(_, help_)] = ERROR.findall(pipeline.check())

    pipeline.transforms = [first_snippet(help_)]
    pipeline.run({"name": "tea"}, key=value)
    assert pipeline.row() == {"id": expected, "name": "tea"}
    pipeline.run(None, key=value)
    assert db.count("t") == 0


def test_saying_what_a_key_is(pipeline, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, name text)")
    pipeline.reads("value", name="string")
    pipeline.source["key"] = "bytes"
    pipeline.sink |= {"mode": "upsert", "keys": "id", "keys_from": "key", "tombstones": "delete"}
    [(_, help_)] = ERROR.findall(pipeline.check())

    pipeline.source |= first_snippet(help_)
    pipeline.run({"name": "tea"}, key="7")
    assert pipeline.row() == {"id": "7", "name": "tea"}


def test_declaring_an_array_and_spelling_an_interval(pipeline, db):
    db.execute("CREATE TABLE t (tags integer[], wait interval)")
    pipeline.source["value"] = {"format": "json", "fields": {"tags": "json", "wait": "int32"}}
    helps = dict(ERROR.findall(pipeline.check()))
    assert "declare it as an array" in helps["tags"]
    assert "a string that PostgreSQL reads as interval" in helps["wait"]

    pipeline.source["value"]["fields"]["tags"] = "array<int32>"
    pipeline.transforms = [{"sql": "SELECT tags, concat(wait, ' seconds') AS wait"}]
    pipeline.run({"tags": [1], "wait": 90})
    assert pipeline.row() == {"tags": "{1}", "wait": "00:01:30"}


@pytest.mark.parametrize(
    ("refused", "advice", "mended", "expected"),
    [
        (
            "CAST(n AS timestamp)",
            "from_epoch_millis()",
            "from_epoch_millis(n)",
            "2024-06-01 12:00:00",
        ),
        ("CAST(at AS int64)", "epoch_millis()", "epoch_millis(at)", "1717243200250"),
        ("CAST(s AS int64)", "one of its fields", "CAST(s.a AS int64)", "7"),
        ("CAST(s AS int64)", "to json or string", "CAST(s AS json)", '{"a": "7"}'),
        ("CAST(n AS uuid)", "cast to string", "CAST(n AS string)", "1717243200000"),
    ],
)
def test_a_cast_that_does_not_exist(pipeline, refused, advice, mended, expected):
    pipeline.reads("value", n="long", at=INSTANT, s=record("S", a="string"))
    pipeline.sink["create"] = True
    pipeline.transforms = [{"sql": f"SELECT {refused} AS x"}]
    assert re.search(rf"error\[K0250\].*help: .*{re.escape(advice)}", pipeline.check(), re.DOTALL)

    pipeline.transforms = [{"sql": f"SELECT {mended} AS x"}]
    pipeline.run({"n": 1717243200000, "at": NOON, "s": {"a": "7"}})
    assert pipeline.row() == {"x": expected}


def test_warnings_about_names_and_types(pipeline, db):
    long = "x" * 70
    db.execute(f"CREATE TABLE t (n integer, {long[:63]} text, short text)")
    pipeline.reads("value", n="int", **{long: "string"})
    pipeline.sink["columns"] = {"n": "bigint"}
    stderr = pipeline.check(expect=0)
    assert "warning[K0402]" in stderr
    assert "warning[K0414]" in stderr

    pipeline.transforms = [{"replace_field": {"renames": {long: "short"}}}]
    db.execute("ALTER TABLE t ALTER n TYPE bigint")
    assert "warning" not in pipeline.check(expect=0)
    pipeline.run({"n": 1, long: "a"})
    assert pipeline.row() == {"n": "1", long[:63]: None, "short": "a"}


def test_a_type_that_cannot_be_checked(pipeline, db):
    db.execute("CREATE TYPE prices AS (list numeric(10,2)[]); CREATE TABLE t (m prices)")
    pipeline.reads("value", m="string")
    assert "error[K0424]" in pipeline.check()

    db.execute("ALTER TABLE t ALTER m TYPE text")
    pipeline.run({"m": "({1.239})"})
    assert pipeline.row() == {"m": "({1.239})"}


@pytest.mark.parametrize("pipeline", ["tcc"], indirect=True)
def test_a_lock_knows_a_composite_type(kspec, pipeline, db):
    db.execute("CREATE TYPE price AS (amount numeric(10,2)); CREATE TABLE t (m price)")
    pipeline.reads("value", m="string")
    rounded = {"given": {"value": {"m": "(1.239)"}}, "expect": {"error": "would be rounded"}}
    pipeline.more["tests"] = [rounded]
    spec = pipeline.spec()
    kspec("lock", "--target", spec)
    kspec("test", "--offline", spec)


def test_a_name_that_starts_with_a_schema(pipeline, db):
    db.execute("CREATE SCHEMA sales")
    pipeline.reads("value", n="int")
    pipeline.sink |= {"table": "sales.orders", "create": True}
    stderr = pipeline.check()
    assert "error[K0422]" in stderr
    schema, table, quoted = map(yaml.safe_load, re.findall("`(.*?)`", stderr))

    pipeline.sink |= quoted
    pipeline.run({"n": 1})
    pipeline.sink |= schema | table
    pipeline.run({"n": 2})
    assert db.query('TABLE public."sales.orders"') == [(1,)]
    assert db.query("TABLE sales.orders") == [(2,)]
