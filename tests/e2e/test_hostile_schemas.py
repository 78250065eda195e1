"""Whatever a registered schema says stays text, in generated C and in SQL."""

import json

import pytest

from tests.support.sized import long, record

pytestmark = pytest.mark.parametrize("compiler", ["tcc", "cc"])

# Each would stop the compiler, or make a table, if it got out of a string, comment or name.
TEXTS = [
    'a"; }\n#error out\n"',
    "b */\n#error out\n/*",
    "c??/",
    "d *??/\n/\n#error out\n",
    "e *\\\n/\n#error out\n",
    "f\\",
    "g\r#error out\r",
    'h" int); CREATE TABLE intruder (); --',
    "i'); CREATE TABLE intruder (); --",
    "j\\'; CREATE TABLE intruder (); --",
    "k$$; CREATE TABLE intruder (); $$",
    "l %s%n $1 ${HOME} /* @streams */",
]
ALL = "".join(TEXTS)
WITH_NUL = f"\0{ALL}"


def run(kspec, compiler, format_, value, expect=0):
    """Upserts the record twice, into a table that is created or added to."""
    source = {"brokers": "${KAFKA_BROKERS}", "registry": "${SCHEMA_REGISTRY_URL}", "topics": "t"}
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "create": True, "evolve": True}
    upsert = {"mode": "upsert", "keys": "id"}
    spec = kspec.spec({"source": {**source, "value": format_}, "sink": {**sink, **upsert}})
    line = json.dumps(value) + "\n"
    return kspec("run", spec, "--compiler", compiler, "--input", "-", stdin=line * 2, expect=expect)


def framed(schema_id, body):
    return {"value_hex": (b"\0" + schema_id.to_bytes(4, "big") + body).hex()}


def stored(db):
    tables = (
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^kspec_'"
    )
    assert db.query(tables) == [("t",)]
    [row] = db.query("TABLE t")
    return dict(zip((name for name, _ in db.columns("t")), row, strict=True))


def test_avro(kspec, compiler, registry, db):
    loud = {"doc": WITH_NUL, "connect.name": ALL, "connect.parameters": {ALL: WITH_NUL}}
    enum = {"type": "enum", "name": f"E{ALL}", "symbols": TEXTS}
    decimal = {"type": "bytes", "logicalType": "decimal", "precision": ALL, "scale": WITH_NUL}
    inner = record(f"R{ALL}", **{ALL: "int", "again": ["null", f"R{ALL}"]})
    schema = record(
        ALL,
        id={"type": "int", "logicalType": WITH_NUL, **loud},
        **dict.fromkeys(TEXTS, enum["name"]) | {TEXTS[0]: enum},
        decimal=decimal,
        inner=inner,
    )
    for field in schema["fields"]:
        field.update(doc=WITH_NUL, default=WITH_NUL, aliases=TEXTS)
    symbols = b"".join(map(long, range(len(TEXTS))))
    body = long(1) + symbols + long(1) + b"x" + long(2) + long(0)

    run(kspec, compiler, "avro", framed(registry.register("t-value", schema | loud), body))
    inner = {ALL: 2, "again": None}
    assert stored(db) == {
        "id": 1,
        **{text: text for text in TEXTS},
        "decimal": b"x",
        "inner": inner,
    }


def test_json_schema_into_a_table_that_evolves(kspec, compiler, registry, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY)")
    loud = dict.fromkeys(["title", "description", "default", "format", "connect.type"], WITH_NUL)
    strings = dict.fromkeys(TEXTS, {"type": "string", "enum": TEXTS, **loud})
    schema = {"title": ALL, "properties": {"id": {"type": "integer"}, **strings}}
    value = {"id": 1, **{text: text for text in TEXTS}}

    schema_id = registry.register("t-value", schema, "JSON")
    run(kspec, compiler, "json_schema", framed(schema_id, json.dumps(value).encode()))
    assert stored(db) == value


def test_protobuf(kspec, compiler, registry, db):
    def quoted(text):
        return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'

    schema = f"""// {TEXTS[2]}
        message M {{
            optional int32 id = 1 [json_name = {quoted(ALL)}];
            optional string text = 2 [default = {quoted(ALL)}];
            optional bytes raw = 3 [default = {quoted(WITH_NUL)}];
        }}"""
    schema_id = registry.register("t-value", schema, "PROTOBUF")
    run(kspec, compiler, "protobuf", framed(schema_id, b"\0\x08\x01"))
    assert stored(db) == {"id": 1, "text": ALL, "raw": WITH_NUL.encode()}


NAMES_WITH_NUL = [
    ("avro", "AVRO", record("R", id="int", **{"id\0x": "int"})),
    ("avro", "AVRO", record("R", id={"type": "enum", "name": "E", "symbols": ["a\0b"]})),
    ("json_schema", "JSON", {"properties": {"id": {}, "id\0x": {}}}),
]


@pytest.mark.parametrize(("format_", "kind", "schema"), NAMES_WITH_NUL)
def test_a_name_is_not_cut_at_a_nul(kspec, compiler, registry, db, format_, kind, schema):
    schema_id = registry.register("t-value", schema, kind)
    assert "K0100" in run(kspec, compiler, format_, framed(schema_id, b""), expect=1).stderr
