"""What tests/drivers/test_writes.py leaves: PostgreSQL's own ways, topics, and each format."""

import json
import random

import pytest

from tests.drivers.adapters import send
from tests.support import sinks
from tests.support.avro import record
from tests.support.sinks import DEAD_LETTERS, StatementLog

UPSERT = {"mode": "upsert", "keys": ["id"]}
PATCH = UPSERT | {"partial": True, "create": True}


def spec_of(kspec, fields, sink, source=(), **sections):
    value = {"format": "json", "fields": fields}
    return kspec.spec(
        {
            "source": {"brokers": "${KAFKA_BROKERS}", "topics": ["t"], "value": value}
            | dict(source),
            "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t"} | sink,
            **sections,
        }
    )


def feed(kspec, spec, values, **options):
    return sinks.feed(kspec, spec, sinks.values(values), **options)


def test_a_wide_table_takes_one_statement_whatever_the_members(kspec, db):
    names, chance = [f"c{n}" for n in range(400)], random.Random(1)
    columns = ", ".join(f"{name} int DEFAULT -1" for name in names)
    db.execute(f"CREATE TABLE t (id int PRIMARY KEY, {columns})")
    db.execute("INSERT INTO t (id, c0) SELECT generate_series(0, 99), -2")
    records = [{"id": n} | dict.fromkeys(chance.sample(names, 100), n) for n in range(200)]
    log = StatementLog(db)
    feed(kspec, spec_of(kspec, dict.fromkeys(["id", *names], "int32"), PATCH), records)
    assert log.count() == 1
    assert db.query("TABLE t ORDER BY id") == [
        (n, row.get("c0", -2 if n < 100 else -1), *(row.get(name, -1) for name in names[1:]))
        for n, row in enumerate(records)
    ]


def test_new_rows_get_defaults_of_every_kind(kspec, db):
    db.execute("""
        CREATE DOMAIN mood AS text DEFAULT 'calm';
        CREATE TABLE t (id int PRIMARY KEY, n serial, tags text[] DEFAULT '{x}', m mood)
    """)
    fields = {"id": "int32", "n": "int32", "tags": "array<string>"}
    values = [{"id": 3}, {"id": 2, "n": 9}, {"id": 1, "tags": ["y"]}, {"id": 3, "tags": None}]
    for more in ({}, {"m": "string"}):
        db.execute("TRUNCATE t RESTART IDENTITY")
        feed(kspec, spec_of(kspec, fields | more, PATCH), values)
        rows = [(1, 2, ["y"], "calm"), (2, 9, ["x"], "calm"), (3, 1, None, "calm")]
        assert db.query("TABLE t ORDER BY id") == rows


def test_what_a_computed_or_nested_column_lacks(kspec, db):
    fields = {"id": "int64", "a": "string", "b": "string", "at.x": "int64", "v": "int64"}
    extract = {"id": "id", "ab": "a || b", "x": "at.x + 1", "z": "COALESCE(z, 'none')", "v": "v"}
    spec = spec_of(
        kspec, fields, PATCH | {"newer_by": "v"}, routes=[{"extract": extract}], errors=DEAD_LETTERS
    )
    whole = {"a": "a", "b": "b", "at": {"x": 1}, "z": "z", "v": 1}
    patches = [{"at": {}, "v": 2}, {"at": None, "z": None, "v": 2}, {"a": "A", "v": 2}, {"z": "Z"}]
    values = [{"id": n} | row for n, patch in enumerate(patches) for row in (whole, patch)]
    feed(kspec, spec, values)
    assert db.query("TABLE t ORDER BY id") == [
        (0, "ab", 2, "z", 2),
        (1, "ab", None, "none", 2),
        (2, "ab", 2, "z", 1),
        (3, "ab", 2, "z", 1),
    ]
    assert sinks.rejected(db) == [5, 7]


@pytest.mark.parametrize("routes", [None, [{"extract": {"id": "id", "a": "a", "b": "b + 0"}}]])
def test_an_avro_version_lacks_the_fields_of_others(kspec, db, producer, topic, routes):
    old, new = record("Row", id="long", a="long"), record("Row", id="long", b="long")
    new["fields"][1]["default"] = 0
    producer.produce(topic, [{"id": 1, "a": 1}], producer.avro(old))
    producer.produce(topic, [{"id": 1, "b": 2}, {"id": 2, "b": 3}], producer.avro(new))
    producer.produce(topic, [{"id": 2, "a": 4}], producer.avro(old))
    source = {"topics": [topic], "registry": "${SCHEMA_REGISTRY_URL}", "value": "avro"}
    kspec("run", spec_of(kspec, {}, PATCH, source, routes=routes), "--until-end")
    assert db.query("SELECT id, a, b FROM t ORDER BY id") == [(1, 1, 2), (2, 4, 3)]


def test_what_a_filter_makes_of_records_without_its_field(kspec, db):
    sink = PATCH | {"delete_when": "has(gone)"}
    filtered = {"transforms": [{"keep_if": "n > 0"}], "errors": DEAD_LETTERS}
    values = [{"id": 1, "n": 1}, {"id": 2, "n": 1}, {"id": 1, "gone": 1}, {"id": 2}]
    feed(kspec, spec_of(kspec, {"id": "int64", "n": "int64"}, sink, **filtered), values)
    assert db.query("TABLE t") == [(2, 1)]
    assert sinks.rejected(db) == [3]


@pytest.mark.parametrize("soft", [False, True])
def test_children_follow_their_parents_patches_and_deletes(kspec, db, soft):
    db.execute("""
        CREATE TABLE t (id bigint PRIMARY KEY, gone boolean);
        CREATE TABLE lines (id bigint REFERENCES t, n bigint, gone boolean, PRIMARY KEY (id, n))
    """)
    lines = {"table": "lines", "for_each": "ns", "extract": {"id": "id", "n": "$item"}}
    routes = [
        {"extract": {"id": "id"}, "continue": True},
        lines | {"keys": ["id", "n"], "delete_keys": "id"},
    ]
    sink = PATCH | {"delete_when": "has(op)"} | ({"soft_delete": "gone"} if soft else {})
    values = [{"id": n, "ns": [1, 2]} for n in (1, 2, 3)]
    values += [{"id": 1}, {"id": 2, "ns": [2]}, {"id": 3, "op": "d"}]
    feed(kspec, spec_of(kspec, {"id": "int64", "ns": "array<int64>"}, sink, routes=routes), values)
    live = db.query("SELECT id, n FROM lines WHERE gone IS NOT TRUE ORDER BY 1, 2")
    assert live == [(1, 1), (1, 2), (2, 2)]
    assert (db.count("t"), db.count("lines")) == ((3, 5) if soft else (2, 3))


def test_a_delete_that_no_route_can_judge_is_bad(kspec, db):
    routes = [{"when": "n > 0"}, {"drop": True}]
    sink = UPSERT | {"delete_when": "has(op)", "create": True}
    spec = spec_of(kspec, {"id": "int64", "n": "int64"}, sink, routes=routes, errors=DEAD_LETTERS)
    feed(kspec, spec, [{"id": 1, "n": 1}, {"id": 2}, {"id": 1, "op": "d"}])
    assert sinks.rejected(db) == [2]


def test_null_keys_match_where_the_table_says_so(kspec, db):
    if int(db.value("SHOW server_version_num")) < 150000:
        pytest.skip("NULLS NOT DISTINCT came with PostgreSQL 15")
    db.execute("CREATE TABLE t (a int, b text, n int, UNIQUE NULLS NOT DISTINCT (a, b))")
    fields = {"a": "int32", "b": "string", "n": "int32"}
    sink = {"mode": "upsert", "keys": ["a", "b"], "delete_when": "n = 0"}
    values = [{"a": a, "b": None, "n": n} for n in (1, 2) for a in (1, 2, None)]
    feed(kspec, spec_of(kspec, fields, sink), values)
    feed(kspec, spec_of(kspec, fields, sink), [{"a": 1, "n": 3}, {"a": 2, "n": 0}])
    feed(kspec, spec_of(kspec, fields, sink | {"mode": "update"}), [{"n": 4}])
    assert db.query("TABLE t ORDER BY a") == [(1, None, 3), (None, None, 4)]

    db.execute("CREATE UNIQUE INDEX ON t (b, a)")
    assert "is NULL" in feed(kspec, spec_of(kspec, fields, sink), values, expect=1).stderr


VIEWS = [
    "CREATE VIEW t AS SELECT k AS id, note, n, n + 1 AS next FROM base",
    """
    CREATE VIEW t AS SELECT DISTINCT k AS id, note, n FROM base;
    CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        DELETE FROM base WHERE k = OLD.id;
        IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
        INSERT INTO base VALUES (NEW.id, NEW.note, coalesce(NEW.n, 7));
        RETURN NEW;
    END $$;
    CREATE TRIGGER pass INSTEAD OF INSERT OR UPDATE OR DELETE ON t
        FOR EACH ROW EXECUTE FUNCTION pass()
    """,
]


@pytest.mark.parametrize("view", VIEWS, ids=["updatable", "triggers"])
def test_a_view_is_written_through(kspec, db, view):
    db.execute("CREATE TABLE base (k int PRIMARY KEY, note text NOT NULL, n int DEFAULT 7)")
    db.execute(view)
    fields = {"id": "int32", "note": "string", "n": "int32"}
    feed(kspec, spec_of(kspec, fields, {}), [{"id": n, "note": "a", "n": n} for n in range(20)])
    sink = PATCH | {"delete_when": "has(op)", "evolve": True}
    values = [{"id": 0, "n": 5}, {"id": 30, "note": "b"}, {"id": 31}]
    values += [{"id": n, "op": "d"} for n in range(1, 20)]
    spec = spec_of(kspec, fields, sink, errors=DEAD_LETTERS)
    kspec("check", spec, "--target")
    feed(kspec, spec, values)
    assert db.query("TABLE base ORDER BY k") == [(0, "a", 5), (30, "b", 7)]
    assert sinks.rejected(db) == [2]


def test_a_view_that_takes_no_writes_is_refused(kspec, db):
    db.execute("CREATE VIEW t AS SELECT 1 AS id")
    spec = spec_of(kspec, {"id": "int32"}, {})
    assert "error[K0478]" in kspec("check", spec, "--target", expect=1).stderr
    assert 'view "t" takes no INSERT' in feed(kspec, spec, [{"id": 1}], expect=1).stderr


def test_a_pattern_goes_on_to_new_tables_after_a_restart(kspec, db, producer, topic):
    sink = {"table": "${topic}", "create": True, "route_by": {"name": "to", "pattern": ".*"}}
    spec = spec_of(kspec, {"id": "int64"}, sink, {"topics": [topic]}, errors=DEAD_LETTERS)
    for names in (["a", "kspec_offsets"], ["a", "b", "rejected"]):
        send(producer, topic, [{"id": 1, "to": name} for name in names])
        kspec("run", spec, "--until-end")
    assert (db.count("a"), db.count("b"), sinks.rejected(db)) == (2, 1, [1, 4])
    db.execute("DROP TABLE a")
    send(producer, topic, [{"id": 1, "to": "a"}])
    kspec("run", spec, "--until-end", expect=1)


def test_listed_tables_are_planned_checked_and_locked(kspec, db):
    db.execute('CREATE TABLE t_a (id int); CREATE TABLE "t_b ""c" (other int)')
    route_by = {"name": "$headers.to", "one_of": ["a", 'b "c']}
    spec = spec_of(kspec, {"id": "int32"}, {"table": "t_${topic}", "route_by": route_by})
    assert 'table "t_b "c" has no column "id"' in kspec("check", spec, "--target", expect=1).stderr
    db.execute('ALTER TABLE "t_b ""c" ADD id int')
    kspec("lock", spec, "--target")
    assert "t_a" in next(kspec.folder.glob("*.lock")).read_text()
    sinks.feed(kspec, spec, [{"headers": {"to": 'b "c'}, "value": {"id": 1}}])
    assert db.query('SELECT id FROM "t_b ""c"') == [(1,)]


@pytest.mark.parametrize("names", [{"one_of": ["eu"]}, {"pattern": "e."}])
def test_a_header_names_the_topic_and_a_flag_makes_a_tombstone(kspec, names):
    sink = {"dialect": "kafka", "topic": "out-${topic}", "value": "json"}
    sink |= {"route_by": {"name": "$headers.to", **names}, "delete_when": "gone = true"}
    source = {"brokers": "${KAFKA_BROKERS}", "topics": ["t"], "key": "string", "value": "json"}
    spec = kspec.spec({"source": source, "sink": sink, "errors": "skip"})
    records = [("eu", {"n": 1}), ("us", {"n": 2}), ("eu", {"gone": True}), ("eu", None)]
    lines = [{"topic": "t", "key": "k", "headers": {"to": to}, "value": v} for to, v in records]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    printed = kspec("run", spec, "--input", "-", "--dry-run", stdin=text).stdout.splitlines()
    assert [(row["table"], row["row"].get("value")) for row in map(json.loads, printed)] == [
        ("out-eu", {"n": 1}),
        ("out-eu", None),
        ("out-eu", None),
    ]


def test_a_pattern_takes_the_place_of_a_long_list(kspec, db):
    def spec(**names):
        sink = {"table": "t${topic}", "create": True, "route_by": {"name": "id", **names}}
        return spec_of(kspec, {"id": "int64"}, sink)

    listed = spec(one_of=[str(n) for n in range(257)])
    assert "give it a `pattern`" in kspec("check", listed, expect=1).stderr
    feed(kspec, spec(pattern="[0-9]+"), [{"id": 256}])
    assert db.query("TABLE t256") == [(256,)]
