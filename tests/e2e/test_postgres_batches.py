"""How a batch becomes statements: few of them, and with bad records singled out."""

import random

import pytest

from tests.e2e.test_metrics import ANY_PORT, Pages
from tests.support.kspec import RELEASE
from tests.support.sinks import (
    DEAD_LETTERS,
    UNCHANGED,
    StatementLog,
    feed,
    rejected,
    values,
    write_spec,
)

FIELDS = {"id": "long", "note": "string?"}
UPSERT = {"mode": "upsert", "keys": ["id"], "tombstones": "delete"}
ONE_BATCH = {"batch": {"records": 20000, "linger": "30s"}}


def row(key, note=None, topic="t"):
    return {"topic": topic, "key": {"id": key}, "value": {"id": key, "note": note}}


def tombstone(key, topic="t"):
    return {"topic": topic, "key": {"id": key}, "value": None}


def upsert(kspec, lines, sink=None, expect=0, **options):
    options = {"errors": DEAD_LETTERS, "runtime": ONE_BATCH, **options}
    spec = write_spec(kspec, FIELDS, sink=UPSERT | (sink or {}), key=["id"], **options)
    return feed(kspec, spec, lines, expect=expect)


def insert(kspec, rows, expect=0, errors=DEAD_LETTERS):
    spec = write_spec(kspec, FIELDS, errors=errors, runtime=ONE_BATCH)
    return feed(kspec, spec, values(rows), expect=expect)


@pytest.mark.parametrize("note_type", ["text", "mood", "inet"])
@pytest.mark.parametrize("constraint", ["PRIMARY KEY", ""])
def test_hot_keys_deletes_and_tables_interleave_in_few_statements(kspec, db, note_type, constraint):
    db.execute("CREATE TYPE mood AS ENUM ('10.0.0.1')")
    for name in "tu":
        db.execute(f"CREATE TABLE {name} (id bigint {constraint}, note {note_type})")
    chance = random.Random(1)
    places = [(chance.choice([1, 1, chance.randrange(99)]), topic) for topic in "tu" * 1000]
    lines = [
        tombstone(key, topic) if chance.random() < 0.2 else row(key, "10.0.0.1", topic)
        for key, topic in places
    ]
    log = StatementLog(db)
    upsert(kspec, lines, topics="tu")
    assert 4 <= log.count() <= 2 * 5
    last = dict(zip(places, lines, strict=True))
    kept = sorted(place for place, line in last.items() if line["value"])
    assert db.query("SELECT id, 't' FROM t UNION ALL SELECT id, 'u' FROM u ORDER BY 1, 2") == kept


def test_an_upsert_without_a_constraint_is_one_statement(kspec, db):
    db.execute("CREATE TABLE t (id bigint, note text); INSERT INTO t VALUES (7, 'old')")
    log = StatementLog(db)
    upsert(kspec, [row(key, "new") for key in range(3000)])
    assert log.count() == 1
    assert db.query("TABLE t ORDER BY id") == [(key, "new") for key in range(3000)]


def test_updates_of_missing_keys_are_unmatched(kspec, compile_spec, db, producer, topic):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text); INSERT INTO t VALUES (1, 'old')")
    value = {"format": "json", "fields": {"id": "int64", "note": "string"}}
    source = {"brokers": "${KAFKA_BROKERS}", "topics": topic, "value": value}
    sink = {"table": "t", "mode": "update", "keys": "id"}
    for key in (2, 2, 1):
        producer.send(topic, b'{"id": %d, "note": "new"}' % key)
    producer.flush()
    spec = write_spec(kspec, FIELDS, sink=sink, source=source, runtime=ANY_PORT)
    running = compile_spec(spec).start()
    pages = Pages(running)
    pages.wait_for_written(1)
    running.wait_until(lambda: pages.samples("kspec_records_total", "outcome")["unmatched"] == 2)
    assert "3 records: 1 written, 2 unmatched" in running.stop().stderr
    assert db.query("TABLE t") == [(1, "new")]


def test_a_long_upsert_loses_no_row_between_its_parts(kspec, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text)")
    upsert(kspec, [row(key, str(key)) for key in range(-1000, 1001)])
    assert db.query("TABLE t ORDER BY id") == [(key, str(key)) for key in range(-1000, 1001)]


def test_a_check_keeps_every_write_but_not_their_order_among_keys(kspec, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text CHECK (note <> 'bad'))")
    log = StatementLog(db)
    upsert(kspec, [row(key, note) for key in range(500) for note in "abc"])
    assert log.count() == 3
    assert db.query("SELECT note, count(*) FROM t GROUP BY 1") == [("c", 500)]


def test_a_hot_row_with_an_unchanged_value_takes_one_update(kspec, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text NOT NULL, n bigint)")
    db.execute("INSERT INTO t VALUES (1, 'long', 0)")
    spec = write_spec(
        kspec,
        FIELDS | {"n": "long"},
        sink={"mode": "upsert", "keys": ["id"]},
        debezium=True,
        runtime=ONE_BATCH,
    )
    images = [{"id": 1, "note": UNCHANGED, "n": n} for n in range(100)]
    log = StatementLog(db)
    feed(kspec, spec, values({"before": None, "after": image, "op": "u"} for image in images))
    assert log.count() == 1
    assert db.query("TABLE t") == [(1, "long", 99)]


def test_a_sequence_numbers_the_rows_in_record_order(kspec, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text, arrival serial)")
    upsert(kspec, [row(3), row(1), row(3), row(2)])
    assert db.query("SELECT id, arrival FROM t ORDER BY id") == [(1, 2), (2, 4), (3, 1)]


@pytest.mark.parametrize(("more", "statements"), [("n serial UNIQUE", 1), ("UNIQUE (note)", 50)])
def test_plan_says_when_updates_go_a_row_at_a_time(kspec, db, more, statements):
    db.execute(f"CREATE TABLE t (id bigint PRIMARY KEY, note text, {more})")
    spec = write_spec(kspec, FIELDS, sink={"mode": "update", "keys": ["id"]}, runtime=ONE_BATCH)
    assert ("a row at a time" in kspec("plan", spec, "--target").stdout) == (statements > 1)
    log = StatementLog(db)
    feed(kspec, spec, values({"id": key, "note": None} for key in range(50)))
    assert log.count() == statements


def test_an_overwritten_value_that_is_too_big_for_its_index_is_still_refused(kspec, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text); CREATE INDEX ON t (note)")
    upsert(kspec, [row(1, random.Random(1).randbytes(4000).hex()), row(1, "short")])
    assert rejected(db) == [0]
    assert db.query("TABLE t") == [(1, "short")]


def test_one_bad_record_in_ten_thousand_costs_a_few_statements(kspec, db):
    db.execute("CREATE TABLE t (id bigint CHECK (id <> 6543), note text)")
    log = StatementLog(db)
    insert(kspec, ({"id": key, "note": "x"} for key in range(10000)))
    assert db.count("t") == 9999
    assert rejected(db) == [6543]
    assert log.count() <= 10
    assert "t_id_check" in db.value("SELECT error FROM rejected")


def test_after_one_refusal_by_a_check_the_others_are_not_searched_for(kspec, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text, CHECK (id % 200 <> 100))")
    log = StatementLog(db)
    upsert(kspec, [row(key) for key in range(4000)])
    assert log.count() <= 20 + 15
    assert db.count("t") == 3980


def test_a_check_that_looks_at_other_rows_judges_each_in_its_turn(kspec, db):
    db.execute("""
        CREATE TABLE t (id bigint, note text);
        CREATE FUNCTION stored(parent text) RETURNS bool LANGUAGE sql
            AS 'SELECT parent IS NULL OR EXISTS (SELECT FROM t WHERE id::text = parent)';
        ALTER TABLE t ADD CHECK (stored(note))""")
    parents = {0: "99", 90: "50"}
    insert(kspec, [{"id": key, "note": parents.get(key)} for key in range(100)])
    assert rejected(db) == [0]


@pytest.mark.parametrize("check", ["id % 10 <> 3", "id % 10 <> 3 AND 1 / (id - 77) < 9"])
def test_other_refusals_are_found_among_those_of_a_check(kspec, db, check):
    db.execute(f"CREATE TABLE t (id bigint CHECK ({check}), note text UNIQUE)")
    insert(kspec, [{"id": key, "note": str(min(key, 95))} for key in range(100)])
    bad = {*range(3, 100, 10), *range(96, 100), *([77] if "77" in check else [])}
    assert db.query("SELECT id FROM t ORDER BY id") == [(k,) for k in range(100) if k not in bad]
    assert db.count("rejected") == len(bad)


def test_a_child_before_its_parent_is_refused_although_copy_would_take_it(kspec, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text UNIQUE)")
    db.execute("ALTER TABLE t ADD up bigint GENERATED ALWAYS AS (note::bigint) STORED REFERENCES t")
    insert(kspec, [{"id": key, "note": "50" if key == 3 else None} for key in range(99)])
    assert rejected(db) == [3]


def test_a_bad_record_stops_the_program_after_those_before_it(kspec, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text)")
    rows = [{"id": key, "note": None} for key in [*range(50), 7, 51]]
    process = insert(kspec, rows, expect=1, errors={"action": "stop"})
    assert db.count("t") == 50
    assert "offset 50" in process.stderr
    assert "Key (id)=(7) already exists" in process.stderr


@pytest.mark.parametrize(
    ("note_type", "good", "bad"),
    [
        ("inet", "10.0.0.1", "x"),
        ("mood", "fine", "x"),
        ("short", "a", "x"),
        ("tsquery", "a", "a b"),
    ],
)
def test_a_value_that_its_type_refuses_names_the_column(kspec, db, note_type, good, bad):
    db.execute("CREATE TYPE mood AS ENUM ('fine'); CREATE DOMAIN short AS text CHECK (VALUE < 'b')")
    db.execute(f"CREATE TABLE t (id bigint, note {note_type})")
    insert(kspec, [{"id": key, "note": bad if key == 20 else good} for key in range(40)])
    assert db.count("t") == 39
    assert rejected(db) == [20]
    assert 'column "note"' in db.value("SELECT error FROM rejected")


@pytest.mark.parametrize(
    ("ddl", "complaint"),
    [
        ("CREATE TABLE t (id bigint, note text) PARTITION BY RANGE (id)", "no partition"),
        ("CREATE TABLE t (id bigint, note text, must int NOT NULL DEFAULT nullif(1, 1))", "must"),
        (
            "CREATE TABLE t (id bigint, note text); REVOKE INSERT ON t FROM kspec",
            "permission denied",
        ),
    ],
)
def test_a_fault_of_the_table_makes_no_dead_letter(kspec, db, ddl, complaint):
    db.execute(ddl)
    process = insert(kspec, [{"id": key, "note": None} for key in range(40)], expect=1)
    assert complaint in process.stderr
    assert db.count("rejected") == 0


def test_a_null_in_a_generated_column_is_the_fault_of_the_record(kspec, db):
    size = "size int NOT NULL GENERATED ALWAYS AS (length(note)) STORED"
    db.execute(f"CREATE TABLE t (id bigint, note text, {size})")
    insert(kspec, [{"id": key, "note": None if key == 7 else "a"} for key in range(40)])
    assert (db.count("t"), db.count("rejected")) == (39, 1)


def test_a_dead_letter_that_cannot_be_written_takes_its_batch_with_it(kspec, db):
    db.execute("CREATE TABLE t (id bigint CHECK (id > 0), note text)")
    insert(kspec, [{"id": 1, "note": None}])
    db.execute("ALTER TABLE rejected ADD CONSTRAINT closed CHECK (false)")
    process = insert(kspec, [{"id": 2, "note": None}, {"id": 0, "note": None}], expect=1)
    assert "closed" in process.stderr
    assert db.query("SELECT id FROM t") == [(1,)]


def test_rules_and_row_security_apply_to_inserts(kspec, db):
    db.execute("""
        CREATE TABLE t (id bigint, note text); CREATE TABLE seen (id bigint);
        CREATE RULE seen AS ON INSERT TO t DO ALSO INSERT INTO seen VALUES (NEW.id);
        ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY anyone ON t USING (true)""")
    insert(kspec, [{"id": key, "note": None} for key in range(40)])
    assert (db.count("t"), db.count("seen")) == (40, 40)


def test_what_is_too_large_for_a_statement_is_split_until_one_row_is(kspec, db):
    """As text, each number has 16,001 digits: 1.6 GB for the second row."""
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, numbers numeric[])")
    value = {"format": "json", "fields": {"id": "int64", "numbers": "array<decimal>"}}
    source = {"brokers": "${KAFKA_BROKERS}", "topics": "t", "value": value}
    spec = write_spec(
        kspec, FIELDS, sink={"mode": "upsert", "keys": "id"}, source=source, errors=DEAD_LETTERS
    )
    rows = [{"id": key, "numbers": ["1e16000"] * count} for key, count in enumerate([1, 100_000])]
    kspec.tool = RELEASE
    feed(kspec, spec, values(rows))
    assert db.query("SELECT id, numbers = '{1e16000}' FROM t") == [(0, True)]
    assert rejected(db) == [1]
    assert "its row takes more than 256 MiB" in db.value("SELECT error FROM rejected")


def test_large_dead_letters_go_in_several_statements(kspec, db):
    db.execute("CREATE TABLE t (id bigint, note text)")
    spec = write_spec(
        kspec, FIELDS, errors=DEAD_LETTERS, runtime={"batch": {"bytes": "512MiB", "linger": "30s"}}
    )
    feed(kspec, spec, [{"value_hex": "ff" * size} for size in (17 << 20, 1, 1)])
    assert db.query("SELECT length(value) FROM rejected ORDER BY id") == [(17 << 20,), (1,), (1,)]
    assert db.value("SELECT count(DISTINCT cmin::text) FROM rejected") == 2
