"""Values from plain JSON into the columns of PostGIS, pgvector and hstore, and into money."""

import json

import pytest

from tests.support.postgres import Postgres
from tests.support.process import run_tool

POINT = {"type": "Point", "coordinates": [10.75, 59.91]}
GEOJSON = "struct<type string, coordinates array<float64>>"

# The column's type, the field's, a value, and what the column then equals.
STORED = [
    ("geometry", "string", "SRID=3857;LINESTRING(0 0,1 1.5)", "SRID=3857;LINESTRING(0 0,1 1.5)"),
    ("geometry(Point,4326)", GEOJSON, POINT, "SRID=4326;POINT(10.75 59.91)"),
    ("geometry(Point,4326)", "json", POINT, "SRID=4326;POINT(10.75 59.91)"),
    ("geography", "string", "POINT(10.75 59.91)", "POINT(10.75 59.91)"),
    ("vector(3)", "array<float64>", [0.1, 299324420, 0.10000000149011612], "[0.1,2.9932442e8,0.1]"),
    ("vector(2)", "array<float32>", [0.1, -1e-7], "[0.1,-1e-7]"),
    ("vector(2)", "string", "[1, 2.5]", "[1,2.5]"),
    ("halfvec(2)", "array<float32>", [0.099975586, 65504], "[0.1,65504]"),
    ("sparsevec", "string", "{16777217:0.1}/16777219", "{16777217:0.1}/16777219"),
    ("hstore", "map<string>", {'a"\\': "\n", "b": None}, '"a\\"\\\\"=>"\n", b=>NULL'),
    ("hstore", "json", {"n": 1.5, "t": True}, "n=>1.5, t=>true"),
]

# The same, but with the cause of the refusal.
REFUSED = [
    ("geometry(Point,4326)", "string", "SRID=3857;POINT(1 2)", "does not match column SRID"),
    ("geometry(Point,4326)", "string", "LINESTRING(0 0,1 1)", "does not match column type"),
    ("geometry", "string", "POINT(1", "invalid geometry"),
    ("vector(3)", "array<float64>", [1, 2], "expected 3 dimensions"),
    ("vector(1)", "array<float64>", [0.123456789012], "would be rounded as a float32"),
    ("vector(1)", "array<float64>", [None], "null"),
    ("vector(1)", "string", "[1e-60]", "1e-60"),
    ("halfvec(1)", "array<float32>", [0.1], "would be rounded to half precision"),
    ("halfvec(1)", "array<float32>", [65536], "out of range"),
    ("sparsevec", "string", "{1:0.123456789012}/3", "would be rounded as a float32"),
    ("hstore", "json", {"a": {}}, "cannot hold an object"),
]


def load(kspec, db, column, field, value, expect=0):
    """Writes the value between two NULLs, so that it is part of a batch."""
    db.execute(f"CREATE TABLE t (id integer PRIMARY KEY, v {column})")
    fields = {"id": "int32", "v": field}
    source = {"brokers": "unused", "topics": "t", "value": {"format": "json", "fields": fields}}
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}"}
    spec = kspec.spec({"source": source, "sink": sink, "errors": {"action": "skip"}})
    lines = [json.dumps({"value": {"id": id, "v": v}}) for id, v in enumerate([None, value, None])]
    return kspec("run", spec, "--input", "-", stdin="\n".join(lines), expect=expect).stderr


@pytest.mark.parametrize(("column", "field", "value", "text"), STORED)
def test_a_value_arrives(kspec, db, column, field, value, text):
    load(kspec, db, column, field, value)
    [(meant,)] = db.query(f"SELECT CAST(%s AS {column})::text", [text])
    assert db.query("SELECT v::text FROM t ORDER BY id") == [(None,), (meant,), (None,)]


@pytest.mark.parametrize(("column", "field", "value", "cause"), REFUSED)
def test_a_value_that_does_not_fit_is_a_bad_record(kspec, db, column, field, value, cause):
    assert cause in load(kspec, db, column, field, value)
    assert db.query("SELECT id FROM t ORDER BY id") == [(0,), (2,)]


@pytest.mark.parametrize("locale", ["de_DE", "ja_JP"])
def test_money_is_refused_where_the_server_would_misread_it(kspec, monkeypatch, locale):
    server = Postgres({"lc_monetary": f"{locale}.UTF-8"})
    run_tool(["localedef", "-i", locale, "-f", "UTF-8", server.folder / f"{locale}.UTF-8"])
    monkeypatch.setenv("LOCPATH", str(server.folder))
    with server:
        db = server.create_database()
        kspec.env["DATABASE_URL"] = db.url
        assert db.value("SELECT '1.25'::money::numeric") != 1.25
        assert "lc_monetary" in load(kspec, db, "money", "decimal", 1.25, expect=1)
        assert db.count("t") == 0
