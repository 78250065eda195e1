"""What foreign keys, unique constraints and triggers cost a batch: statements, failures, locks."""

import json

import pytest

from tests.support.delay import DistantDatabase
from tests.support.sinks import DEAD_LETTERS, StatementLog, feed, rejected, write_spec

FIELDS = {"id": "long", "up": "long?", "note": "string?"}
UPSERT = {"mode": "upsert", "keys": ["id"]}
ONE_BATCH = {"batch": {"records": 20000, "linger": "30s"}}
COLUMNS = "id bigint PRIMARY KEY, up bigint, note text"
FAMILY = (
    f"CREATE TABLE t ({COLUMNS}); CREATE TABLE child ({COLUMNS}, FOREIGN KEY (up) REFERENCES t)"
)
STAMP = "BEGIN NEW.at = now(); RETURN NEW; END"
MODES = pytest.mark.parametrize("sink", [{}, UPSERT], ids=["insert", "upsert"])


def line(topic, key, up=None, note=None):
    return {"topic": topic, "value": {"id": key, "up": up, "note": note}}


def families(count):
    for key in range(count):
        yield line("t", key)
        yield from (line("child", 20 * key + number, key) for number in range(20))


def spec_of(kspec, sink=None, **options):
    options = {"errors": DEAD_LETTERS, "runtime": ONE_BATCH, "topics": ["t", "child"], **options}
    return write_spec(kspec, FIELDS, sink=sink, **options)


def write(kspec, lines, sink=None, expect=0, **options):
    return feed(kspec, spec_of(kspec, sink, **options), lines, expect=expect)


def add_trigger(db, body, when="BEFORE UPDATE", condition=""):
    db.execute(f"""
        ALTER TABLE t ADD at timestamptz;
        CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$;
        CREATE TRIGGER touch {when} ON t FOR EACH ROW {condition} EXECUTE FUNCTION touch()""")


class Failures:
    """Counts the errors in the server's log, from now on."""

    def __init__(self, db):
        self._server, self._start = db.server, len(db.server.log)

    def count(self, text=""):
        return self._server.log[self._start :].count(f"ERROR:  {text}")


@MODES
def test_parents_and_children_take_a_statement_each(kspec, db, sink):
    db.execute(FAMILY)
    log = StatementLog(db)
    write(kspec, families(40), sink)
    assert (log.count(), db.count("t"), db.count("child")) == (2, 40, 800)


@pytest.mark.parametrize("has_trigger", [False, True])
def test_round_trips_do_not_grow_with_the_families(kspec, db, has_trigger):
    db.execute(FAMILY)
    if has_trigger:
        add_trigger(db, "BEGIN RETURN NULL; END", "AFTER INSERT")
    trips = []
    for count in (20, 20, 200):  # The first creates the table of dead letters.
        db.execute("TRUNCATE t, child")
        with DistantDatabase(db, 20) as far:
            feed(kspec, spec_of(kspec), families(count), env={"DATABASE_URL": far.url})
            trips.append(far.round_trips)
    assert trips[2] <= trips[1] + 20


@MODES
def test_a_child_before_its_parent_is_refused_unless_that_is_stored(kspec, db, sink):
    db.execute(f"{FAMILY}; INSERT INTO t VALUES (100)")
    early = [line("child", -1, 3), line("child", -2, 100)]
    write(kspec, [*early, *families(5), *([line("t", 100)] if sink else [])], sink)
    assert rejected(db) == [0]
    assert db.count("child") == 101


@MODES
def test_a_tree_takes_a_statement_for_each_level(kspec, db, sink):
    db.execute(f"CREATE TABLE t ({COLUMNS}, FOREIGN KEY (up) REFERENCES t)")
    log = StatementLog(db)
    write(kspec, [line("t", key, key // 2 or None) for key in range(1, 256)], sink, topics=["t"])
    assert (log.count(), db.count("t")) == (8, 255)


def test_a_role_that_cannot_ask_gets_the_same_verdicts(kspec, db):
    db.execute(FAMILY)
    db.execute("REVOKE SELECT ON child FROM kspec")
    failures = Failures(db)
    write(kspec, [*families(2), line("child", 7, 0), line("child", 99, 5)])
    assert rejected(db) == [42, 43]
    assert failures.count("permission denied") == 0


@MODES
def test_orphans_and_clashes_are_found_without_a_failure(kspec, db, sink):
    db.execute(f"""{FAMILY}; ALTER TABLE child ADD UNIQUE (note);
                   INSERT INTO t VALUES (1); INSERT INTO child VALUES (-1, 1, 'stored')""")
    kinds = [(1, None), (2, None), (1, "stored"), (1, "new")]
    lines = [line("child", key, *kinds[key % 4]) for key in range(400)]
    failures = Failures(db)
    write(kspec, lines, sink)
    assert rejected(db) == [key for key in range(400) if key % 4 and key != 3]
    assert failures.count() == 0


@MODES
@pytest.mark.parametrize("bad", [(2, None), (1, "it's")], ids=["orphan", "clash"])
def test_a_letter_reads_the_same_whether_it_was_asked_for_or_failed(kspec, db, sink, bad):
    db.execute(f"""{FAMILY}; ALTER TABLE child ADD UNIQUE (up, note);
                   INSERT INTO t VALUES (1); INSERT INTO child VALUES (-1, 1, 'it''s')""")
    failures = Failures(db)
    write(kspec, [line("child", 99, *bad), *(line("child", key, 1) for key in range(20))], sink)
    assert failures.count() == 0
    write(kspec, [line("child", 99, *bad)], sink)
    assert failures.count() > 0
    asked, failed = db.query("SELECT stage, error FROM rejected ORDER BY id")
    assert asked == failed


def test_a_letter_that_was_asked_for_quotes_no_value_if_a_field_is_hidden(kspec, db):
    db.execute(FAMILY)
    lines = [line("child", key, 424242, "secret") for key in range(20)]
    failures = Failures(db)
    masked = [{"mask_field": {"fields": ["note"]}}]
    process = write(kspec, lines, transforms=masked, errors=DEAD_LETTERS | {"keep": "bytes"})
    [(error,)] = db.query("SELECT DISTINCT error FROM rejected")
    assert "child_up_fkey" in error
    assert "424242" not in error + process.stderr
    assert failures.count() == 0


def test_an_orphan_stops_the_program_after_the_records_before_it(kspec, db):
    db.execute(FAMILY)
    lines = [*families(2), line("child", 99, 5), line("t", 5)]
    process = write(kspec, lines, expect=1, errors={"action": "stop"})
    assert "Key (up)=(5) is not present" in process.stderr
    assert (db.count("t"), db.count("child")) == (2, 40)


def test_the_first_refusal_after_many_good_rows_is_the_only_failure(kspec, db):
    db.execute(f"{FAMILY}; INSERT INTO t VALUES (1)")
    lines = [line("child", key, 2 if key > 3000 and key % 10 == 0 else 1) for key in range(6000)]
    failures = Failures(db)
    write(kspec, lines, runtime={"batch": {"records": 1000, "linger": "30s"}})
    assert (db.count("rejected"), failures.count()) == (299, 1)


@pytest.mark.parametrize(
    "blindness",
    [
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
        "TRUNCATE t, child; ALTER TABLE child DISABLE TRIGGER ALL",
        "TRUNCATE t, child; ALTER DATABASE {} SET session_replication_role = replica",
    ],
)
def test_no_row_is_refused_that_the_server_would_take(kspec, db, blindness):
    db.execute(f"{FAMILY}; INSERT INTO t VALUES (1)")
    db.server.execute(blindness.format(db.name), db.name)
    write(kspec, [line("child", key, 1) for key in range(40)], topics=["child"])
    assert (db.count("child"), rejected(db)) == (40, [])


def test_a_padded_parent_is_compared_as_its_foreign_key_does(kspec, db):
    db.execute(f"""CREATE TABLE t (code char(3) PRIMARY KEY); INSERT INTO t VALUES ('a');
                   CREATE TABLE child ({COLUMNS}, FOREIGN KEY (note) REFERENCES t)""")
    write(kspec, [line("child", key, note="a ") for key in range(40)], topics=["child"])
    assert (db.count("child"), rejected(db)) == (40, [])


def test_a_value_that_fails_the_question_is_found_by_writing(kspec, db):
    db.execute("""CREATE TYPE mood AS ENUM ('fine', 'sad'); CREATE TABLE t (m mood PRIMARY KEY);
                  INSERT INTO t VALUES ('fine');
                  CREATE TABLE child (id bigint, up bigint, note mood REFERENCES t)""")
    notes = {7: "odd", 30: "sad"}
    lines = [line("child", key, note=notes.get(key, "fine")) for key in range(40)]
    write(kspec, lines, topics=["child"])
    assert (db.count("child"), rejected(db)) == (38, [7, 30])


@pytest.mark.parametrize(
    ("body", "condition", "is_stamp"),
    [
        (STAMP, "", True),
        ('begin -- when\n new."at" := CURRENT_TIMESTAMP;\n return new;\n end;', "", True),
        (STAMP, "WHEN (OLD.* IS DISTINCT FROM NEW.*)", True),
        (STAMP, "WHEN (random() < 2)", False),
        (STAMP.replace("now", "clock_timestamp"), "", False),
        (STAMP.replace("RETURN", "PERFORM 1; RETURN"), "", False),
    ],
)
def test_a_trigger_that_only_stamps_its_row_lets_rows_be_grouped(
    kspec, db, body, condition, is_stamp
):
    db.execute(FAMILY)
    add_trigger(db, body, condition=condition)
    log = StatementLog(db)
    write(kspec, [line("t", key, note=note) for key in range(50) for note in "ab"], UPSERT)
    assert log.count() == (2 if is_stamp else 51)
    assert db.value("SELECT count(at) FROM t WHERE note = 'b'") == 50


def test_moddatetime_is_a_stamp(kspec, db):
    db.server.execute("CREATE EXTENSION moddatetime", db.name)
    db.execute(f"""{FAMILY}; ALTER TABLE t ADD at timestamptz;
        CREATE TRIGGER touch BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION moddatetime(at)""")
    log = StatementLog(db)
    write(kspec, [line("t", key, note=note) for key in range(50) for note in "ab"], UPSERT)
    assert (log.count(), db.value("SELECT count(at) FROM t")) == (2, 50)


def test_two_copies_that_lock_rows_in_opposite_orders_take_turns(kspec, db):
    """Each locks its first row and stops at the gate, so that both then want the other's."""
    db.execute(f"{FAMILY}; INSERT INTO t VALUES (1), (2)")
    add_trigger(
        db, "BEGIN WHILE NOT is_open() LOOP PERFORM pg_sleep(0.01); END LOOP; RETURN NEW; END"
    )
    db.execute("""CREATE TABLE gate ();
        CREATE FUNCTION is_open() RETURNS bool LANGUAGE sql AS 'SELECT count(*) > 0 FROM gate'""")
    spec, failures, copies = spec_of(kspec, UPSERT, errors={}), Failures(db), []
    for note, keys in (("a", (1, 2)), ("b", (2, 1))):
        text = "".join(json.dumps(line("t", key, note=note)) + "\n" for key in keys)
        copies.append(kspec.start("run", spec, "--input", kspec.write(f"{note}.jsonl", text)))
    asleep = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = %s"
    copies[0].wait_until(lambda: db.value(asleep, [db.name]) == 2)
    db.execute("INSERT INTO gate DEFAULT VALUES")
    for copy in copies:
        assert "warn" not in copy.wait().stderr.lower()
    assert db.query("SELECT count(DISTINCT note), count(note) FROM t") == [(1, 2)]
    assert (failures.count(), failures.count("canceling statement due to lock timeout")) == (1, 1)
