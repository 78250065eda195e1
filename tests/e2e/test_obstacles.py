"""Tables in which a write would miss its row or hit others. `check --target`, the lock and the
start all refuse them, and the way out that they name leads to the right rows."""

import re

import pytest

from tests.support.postgres import USER
from tests.support.sinks import DEAD_LETTERS, UNCHANGED, feed, rejected, values, write_spec

FIELDS = {"id": "long", "note": "string?"}
STORED = "INSERT INTO t (id, note) VALUES (1, 'old'), (2, 'old');"
KEYED = f"CREATE TABLE t (id bigint PRIMARY KEY, note text); {STORED}"
LOOSE = f"CREATE TABLE t (id bigint, note text); {STORED}"
SECURED = "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;"
READ_AND_ADD = f"""{SECURED}
    CREATE POLICY r ON t FOR SELECT USING (true); CREATE POLICY a ON t FOR INSERT WITH CHECK (true);
"""
SOME = f"{SECURED} CREATE POLICY few ON t USING (id > 2);"
LOG = "CREATE TABLE log (id bigint);"
RECORDS = [
    {"key": {"id": 1}, "value": {"id": 1, "note": "new"}},
    {"key": {"id": 2}, "value": None},
    {"key": {"id": 3}, "value": {"id": 3, "note": "new"}},
]

UPSERT = {"mode": "upsert", "keys": "id", "tombstones": "skip"}
UPDATE = UPSERT | {"mode": "update"}
IGNORE = UPSERT | {"mode": "insert_ignore"}
DELETE = UPSERT | {"tombstones": "delete"}
RESULTS = [
    (UPSERT, [(1, "new"), (2, "old"), (3, "new")]),
    (UPDATE, [(1, "new"), (2, "old")]),
    (IGNORE, [(1, "old"), (2, "old"), (3, "new")]),
    (DELETE, [(1, "new"), (3, "new")]),
]


def spec_for(kspec, sink, **sections):
    return write_spec(kspec, FIELDS, sink=sink, key=["id"], **sections)


def stored(db):
    db.execute("ALTER TABLE t DISABLE ROW LEVEL SECURITY")
    return db.query("SELECT id, note FROM t ORDER BY id, note")


def assert_written(kspec, db, sink):
    spec = spec_for(kspec, sink)
    kspec("check", "--target", spec)
    feed(kspec, spec, RECORDS)
    assert (sink, stored(db)) in RESULTS


def refusal(kspec, spec):
    """The start needs no record to refuse it, and says what `check` says."""
    said = kspec("check", "--target", spec, expect=1).stderr
    why = re.search(r"error\[K\d+\]: (.*)", said)[1]
    assert why in feed(kspec, spec, [], expect=1).stderr
    return said


@pytest.mark.parametrize(
    ("ddl", "sink", "complaint"),
    [
        (KEYED + READ_AND_ADD, UPDATE, "error[K0472]: .* lets the role UPDATE"),
        (KEYED + READ_AND_ADD, UPSERT, "lets the role UPDATE"),
        (LOOSE + READ_AND_ADD, UPSERT, "lets the role UPDATE"),
        (
            KEYED + READ_AND_ADD + "CREATE POLICY w ON t FOR UPDATE USING (true)",
            DELETE,
            "lets the role DELETE",
        ),
        (KEYED + SECURED + "CREATE POLICY p ON t TO pg_monitor USING (true)", IGNORE, "INSERT"),
        (KEYED + SOME, UPDATE, "can hide"),
        (KEYED + SOME, DELETE, "can hide"),
        (LOOSE + SOME, IGNORE, "can hide"),
        (
            KEYED + SECURED + "CREATE POLICY p ON t USING (true);"
            "CREATE POLICY few ON t AS RESTRICTIVE FOR DELETE USING (id > 2)",
            DELETE,
            'policy "few"',
        ),
        (KEYED + "CREATE RULE r AS ON DELETE TO t DO INSTEAD NOTHING", DELETE, "error[K0473]"),
        (KEYED + "CREATE RULE r AS ON UPDATE TO t DO INSTEAD NOTHING", UPDATE, "into nothing"),
        (KEYED + "CREATE RULE r AS ON INSERT TO t DO INSTEAD NOTHING", IGNORE, "into nothing"),
        (KEYED + "CREATE RULE r AS ON UPDATE TO t DO ALSO NOTIFY t", UPSERT, "ON CONFLICT"),
        (
            LOOSE + LOG + "CREATE RULE r AS ON INSERT TO t DO ALSO INSERT INTO log VALUES (NEW.id)",
            UPSERT,
            "would miss",
        ),
    ],
)
def test_policies_and_rules_in_the_way(kspec, db, ddl, sink, complaint):
    db.execute(ddl)
    said = refusal(kspec, spec_for(kspec, sink))
    assert re.search(complaint.replace("[", r"\["), said)
    remedy = re.search(r"help: .*((?:CREATE|ALTER|DROP) (?:POLICY|RULE) .*;)", said)[1]
    db.execute(remedy.replace("<role>", USER).replace("<other roles>", "pg_monitor"))
    assert_written(kspec, db, sink)


@pytest.mark.parametrize(
    ("ddl", "sink"),
    [
        (KEYED + "ALTER TABLE t ENABLE ROW LEVEL SECURITY", DELETE),  # Not for its owner.
        (KEYED + SECURED + "CREATE POLICY few ON t USING (id < 9)", UPSERT),
        (KEYED + "CREATE RULE r AS ON DELETE TO t DO INSTEAD NOTHING", UPSERT),
        (LOOSE + "CREATE RULE r AS ON UPDATE TO t DO ALSO NOTIFY t", DELETE),
        (KEYED + "CREATE RULE r AS ON UPDATE TO t DO ALSO NOTIFY t", UPDATE),
        (KEYED + "CREATE UNIQUE INDEX ON t (id, note)", UPSERT),
        (LOOSE + "ALTER TABLE t ADD n serial, ADD PRIMARY KEY (id, n)", UPSERT),
        (LOOSE + "ALTER TABLE t ADD PRIMARY KEY (id) DEFERRABLE, ADD UNIQUE (id, note)", UPSERT),
    ],
)
def test_what_is_in_no_statements_way(kspec, db, ddl, sink):
    db.execute(ddl)
    assert_written(kspec, db, sink)


def test_the_lock_keeps_an_obstacle(kspec, db):
    db.execute(KEYED + "CREATE RULE r AS ON DELETE TO t DO INSTEAD NOTHING")
    kspec("lock", "--target", spec := spec_for(kspec, UPSERT))
    kspec("check", "--offline", spec)
    spec.write_text(spec.read_text().replace("skip", "delete"))
    assert 'rule "r"' in kspec("check", "--offline", spec, expect=1).stderr


def test_a_policy_that_narrows_under_a_running_program(kspec, compile_spec, db, producer, topic):
    db.execute(KEYED + SECURED + "CREATE POLICY p ON t USING (true)")
    value = {"format": "json", "fields": {"id": "int64", "note": "string"}}
    source = {"brokers": "${KAFKA_BROKERS}", "topics": topic, "value": value}
    spec = write_spec(kspec, FIELDS, sink=UPDATE | {"table": "t"}, source=source)
    running = compile_spec(spec).start()
    producer.send(topic, b'{"id": 1, "note": "new"}')
    producer.flush()
    running.wait_until(lambda: db.value("SELECT note FROM t WHERE id = 1") == "new")
    db.execute("ALTER POLICY p ON t USING (id = 1)")
    producer.send(topic, b'{"id": 2, "note": "new"}')
    producer.flush()
    assert "can hide" in running.wait(expect=1).stderr
    assert db.value("SELECT next_offset FROM kspec_offsets") == 1


@pytest.mark.parametrize("deferrable", ["", "DEFERRABLE"])
def test_keys_that_are_part_of_a_unique_key(kspec, db, deferrable):
    db.execute(f"""
        CREATE TABLE t (id bigint, note text, tenant text DEFAULT 'a');
        ALTER TABLE t ADD PRIMARY KEY (id, tenant) {deferrable};
        INSERT INTO t VALUES (1, 'old', 'a'), (1, 'old', 'b')""")
    said = refusal(kspec, spec_for(kspec, UPSERT))
    assert "error[K0470]" in said
    assert "help: set `keys: [id, tenant]`, and fill tenant with `insert_field`" in said
    filled = [{"insert_field": {"static_field": "tenant", "static_value": "b"}}]
    feed(kspec, spec_for(kspec, UPSERT | {"keys": ["id", "tenant"]}, transforms=filled), RECORDS)
    assert db.query("TABLE t ORDER BY id, tenant") == [
        (1, "old", "a"),
        (1, "new", "b"),
        (3, "new", "b"),
    ]


@pytest.mark.parametrize("more", ["", "ALTER TABLE t ADD n serial PRIMARY KEY"])
def test_insert_ignore_with_nothing_to_clash_in(kspec, db, more):
    db.execute(LOOSE + more)
    said = refusal(kspec, spec_for(kspec, {"mode": "insert_ignore"}))
    assert "error[K0471]" in said
    assert "help: add `keys: [id]`" in said
    assert_written(kspec, db, IGNORE)


def test_a_foreign_partition(kspec, db):
    db.server.execute(
        f"""CREATE FOREIGN DATA WRAPPER idle; CREATE SERVER far FOREIGN DATA WRAPPER idle;
            GRANT USAGE ON FOREIGN SERVER far TO {USER}""",
        db.name,
    )
    db.execute(f"""
        CREATE TABLE t (id bigint, note text) PARTITION BY RANGE (id);
        CREATE TABLE near PARTITION OF t FOR VALUES FROM (0) TO (9); {STORED}
        CREATE FOREIGN TABLE far PARTITION OF t DEFAULT SERVER far""")
    spec = spec_for(kspec, UPSERT)
    for process in kspec("check", "--target", spec, expect=1), feed(kspec, spec, [], expect=1):
        assert 'partition "far" of table "t" is a foreign table' in process.stderr
    db.execute("ALTER TABLE t DETACH PARTITION far")
    assert_written(kspec, db, UPSERT)


def test_an_unchanged_value_in_a_row_that_the_role_may_not_update(kspec, db):
    db.execute(f"""
        {KEYED} ALTER TABLE t ADD n bigint; {READ_AND_ADD}
        CREATE POLICY d ON t FOR DELETE USING (true);
        CREATE POLICY few ON t FOR UPDATE USING (id = 1)""")
    sink = {"mode": "upsert", "keys": "id"}
    spec = write_spec(kspec, FIELDS | {"n": "long"}, sink=sink, debezium=True, errors=DEAD_LETTERS)
    rows = [{"id": key, "note": UNCHANGED, "n": 7} for key in (1, 2)]
    feed(kspec, spec, values({"before": None, "after": row, "op": "u"} for row in rows))
    assert rejected(db) == [1]
    assert db.query("TABLE t ORDER BY id") == [(1, "old", 7), (2, "old", None)]
