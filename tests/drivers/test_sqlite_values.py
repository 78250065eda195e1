"""Each way in which SQLite changes a value, and what existing tables do to rows."""

import json
import math
import random
from collections import Counter

import pytest

from tests.drivers.adapters import Sqlite
from tests.e2e.test_source_ddl import CONSTANTS
from tests.support import sinks, source_tables
from tests.support.sinks import DEAD_LETTERS
from tests.support.source_tables import Table, column, decimal, unscaled

UPSERT = {"mode": "upsert", "keys": ["id"], "tombstones": "skip"}
ID_AND_NOTE = {"id": "int64", "note": "string"}
BAD = object()


@pytest.fixture
def target(kspec, request):
    with Sqlite(kspec, request.getfixturevalue) as opened:
        yield opened


def raw(target, query):
    return target.run(query).fetchall()


LONG = "12345678901234567890.123456789012345678"
NUMBER_LIKE = ["007", " 1 ", "1e3", "+.5", "1.", "-0", "\t2\n", "1E+400"]
WORDS = ["", " ", ".", "1e", "0x10", "1 2", "e3", "--1", "Inf", "1e+", "2020-01-01"]
# For a column's type, or None for kspec's own choice, and a field's: what each value becomes.
VALUES = {
    (None, "decimal"): [(LONG, LONG), ("1.50", "1.50"), ("-0.0001", "-0.0001"), ("100", "100")],
    ("NUMERIC", "decimal"): [
        ("0.1", 0.1),
        ("1234567890123.45", 1234567890123.45),
        ("9223372036854775807.00", 2**63 - 1),
        ("9223372036854775808", BAD),
        ("0.1234567890123456", BAD),
        (LONG, BAD),
        ("1e-400", BAD),
    ],
    ("DECIMAL(4,1)", "decimal"): [("123456.78", 123456.78), (LONG, BAD)],
    ("INTEGER", "decimal"): [("2.0", 2), ("2.5", BAD)],
    ("REAL", "decimal"): [("0.1", 0.1), (LONG, BAD)],
    ("REAL", "int64"): [(2**53, 2.0**53), (2**53 + 1, BAD)],
    ("NUMERIC", "int64"): [(-(2**63), -(2**63)), (2**53 + 1, 2**53 + 1)],
    (None, "float64"): [("NaN", BAD), (-0.0, BAD), ("-Infinity", -math.inf), (5e-324, 5e-324)],
    ("", "float64"): [("NaN", BAD), (-0.0, -0.0), (1.0, 1.0)],
    (None, "string"): [("a\0b", BAD), ("007", "007"), ("", ""), ("\ufffe😀", "\ufffe😀")],
    ("STRING", "string"): [*((t, BAD) for t in NUMBER_LIKE), *((t, t) for t in WORDS)],
    ("ANY", "string"): [("007", BAD), ("a", "a")],
    ("", "string"): [("007", "007")],
    ("VARCHAR(2)", "string"): [("longer ", "longer ")],
    ("JSON", "json"): [(1.5, BAD), ({"a": 1}, '{"a":1}')],
    (None, "json"): [(1.5, "1.5"), ("1.5", '"1.5"')],
    (None, "bytes"): [("", b""), ("AP8=", b"\0\xff")],
    (None, "boolean"): [(True, 1), (False, 0)],
    (None, "date"): [("0000-01-01",) * 2, ("+10000-01-01", BAD), ("infinity",) * 2],
    (None, "time"): [("23:59:59.5",) * 2],
    (None, "timestamp"): [
        ("2020-01-01T02:00:00.120+02:00", "2020-01-01 00:00:00.12"),
        ("-0001-01-01T00:00:00Z", BAD),
    ],
    ("NUMERIC", "timestamp"): [("1970-01-01T00:00:01.001Z", 1001)],
    ("NUMERIC", "date"): [("1970-01-02", 86_400_000)],
    ("NUMERIC", "time"): [("00:00:01", 1000)],
}


@pytest.mark.parametrize(("sql_type", "field"), VALUES)
def test_a_value_is_stored_as_it_is_or_refused(target, sql_type, field):
    cases = VALUES[sql_type, field]
    if sql_type is not None:
        target.execute(f"CREATE TABLE t (id INTEGER, v {sql_type})")
    spec = target.spec({"id": "int64", "v": field}, errors=DEAD_LETTERS)
    target.feed(spec, [{"id": number, "v": given} for number, (given, _) in enumerate(cases)])
    stored = {number: repr(value) for number, value in raw(target, "SELECT id, +v FROM t")}
    assert stored == {n: repr(value) for n, (_, value) in enumerate(cases) if value is not BAD}
    assert len(target.rejected()) == len(cases) - len(stored)


def test_decimals_are_keys_and_versions_by_their_value(target):
    fields = {"id": "decimal", "v": "decimal", "note": "string"}
    spec = target.spec(fields, sink=UPSERT | {"newer_by": "v"})
    rows = [("1.0", "9", "old"), ("1.00", "10", "new"), ("1", "9.5", "late")]
    target.feed(spec, [dict(zip(fields, row, strict=True)) for row in rows])
    assert target.rows("id, v, note") == [("1", "10", "new")]


def test_timestamps_sort_as_text(target):
    spec = target.spec({"id": "int64", "at": "timestamp"}, sink=UPSERT | {"newer_by": "at"})
    seconds = ["00", "00.09", "00.5", "00.49"]
    target.feed(spec, [{"id": 1, "at": f"2020-01-01T00:00:{each}Z"} for each in seconds])
    query = "SELECT '' || at, at > DATETIME('2020-01-01'), UNIXEPOCH(at) FROM t"
    assert raw(target, query) == [("2020-01-01 00:00:00.5", 1, 1577836800)]


def test_text_is_not_mixed_into_a_datetime_of_numbers(target):
    target.execute("CREATE TABLE t (at DATETIME); INSERT INTO t VALUES (1000)")
    refused = target.feed(target.spec({"at": "timestamp"}), [{"at": 0}], expect=1)
    assert "DATETIME OF INTEGERS" in refused.stderr
    convert = [{"timestamp_converter": {"field": "at", "target_type": "unix"}}]
    target.feed(
        target.spec({"at": "timestamp"}, transforms=convert), [{"at": "1970-01-01T00:00:02Z"}]
    )
    assert target.rows("at") == [(1000,), (2000,)]


@pytest.mark.parametrize("options", ["", "STRICT", "WITHOUT ROWID", "STRICT, WITHOUT ROWID"])
def test_a_null_key_gets_no_number(target, options):
    target.execute(f"CREATE TABLE t (id INTEGER PRIMARY KEY, note TEXT) {options}")
    ids = [*range(300), None, 7, *range(300, 600)]
    target.feed(target.spec(ID_AND_NOTE, errors=DEAD_LETTERS), [{"id": each} for each in ids])
    assert (target.ids(), target.rejected()) == (list(range(600)), [300, 301])


def test_a_rowid_that_no_record_fills_counts_them_in_order(target):
    target.execute("CREATE TABLE t (n INTEGER PRIMARY KEY AUTOINCREMENT, id INT UNIQUE, note TEXT)")
    ids = random.Random(1).sample(range(400), 400)
    target.feed(target.spec(ID_AND_NOTE, sink=UPSERT), [{"id": each} for each in ids])
    assert target.rows("n, id") == list(enumerate(ids, 1))


@pytest.mark.parametrize("action", ["REPLACE", "IGNORE", "ROLLBACK", "FAIL"])
@pytest.mark.parametrize("trigger", ["", "CREATE TRIGGER a AFTER INSERT ON t BEGIN SELECT 1; END"])
def test_the_tables_conflict_clause_hides_nothing(target, action, trigger):
    target.execute(f"""CREATE TABLE t (id INT PRIMARY KEY ON CONFLICT {action},
        note TEXT NOT NULL ON CONFLICT {action} DEFAULT 'x'); {trigger}""")
    records = [{"id": 1, "note": "a"}, {"id": 1, "note": "b"}, {"id": 2}, {"id": 3, "note": "c"}]
    target.feed(target.spec(ID_AND_NOTE, errors=DEAD_LETTERS), records)
    assert (target.rows("id, note"), target.rejected()) == ([(1, "a"), (3, "c")], [1, 2])


@pytest.mark.parametrize(
    "refusal",
    ["RAISE(ABORT, 'no')", "RAISE(FAIL, 'no')", "RAISE(ROLLBACK, 'no')", "JSON('x' || NEW.id)"],
)
def test_triggers_see_each_row_once_and_may_refuse_it(target, refusal):
    target.execute(f"""
        CREATE TABLE t (id INT, note TEXT); CREATE TABLE seen (id INT);
        CREATE TABLE latest (one INT PRIMARY KEY, id INT);
        CREATE TRIGGER a AFTER INSERT ON t BEGIN
            INSERT INTO seen VALUES (NEW.id);
            INSERT OR REPLACE INTO latest VALUES (1, NEW.id);
            SELECT CASE WHEN NEW.id % 3 = 0 THEN {refusal} END;
        END""")
    target.feed(target.spec(ID_AND_NOTE, errors=DEAD_LETTERS), [{"id": n} for n in range(7)])
    assert target.query("SELECT id FROM seen") == target.rows("id") == [(1,), (2,), (4,), (5,)]
    assert (target.rows("id", "latest"), target.rejected()) == ([(5,)], [0, 3, 6])


@pytest.mark.parametrize(
    ("columns", "rows", "rejected"),
    [
        ("id TEXT COLLATE NOCASE PRIMARY KEY, note TEXT", [("B", "5")], []),
        ("id TEXT COLLATE NOCASE, note TEXT", [("B", "5")], []),
        ("id TEXT, note TEXT, UNIQUE (id COLLATE NOCASE)", [("B", "3"), ("a", "0")], [1, 4, 5]),
    ],
)
def test_keys_are_equal_as_their_column_says(kspec, target, columns, rows, rejected):
    target.execute(f"CREATE TABLE t ({columns})")
    sink = {"dialect": "sqlite", "mode": "upsert", "keys": ["id"], "tombstones": "delete"}
    fields = {"id": "string", "note": "string"}
    spec = sinks.write_spec(kspec, fields, sink=sink, key=["id"], errors=DEAD_LETTERS)
    lines = [{"key": {"id": k}, "value": {"id": k, "note": str(n)}} for n, k in enumerate("aAABbb")]
    lines[2]["value"] = None
    sinks.feed(kspec, spec, lines)
    assert (sorted(target.rows("id, note")), target.rejected()) == (rows, rejected)


def test_long_statements_equal_their_rows_one_by_one(target):
    target.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v INT, note TEXT CHECK (note <> '7'))")
    chance, model = random.Random(1), {}
    rows = [
        (chance.randrange(50), chance.randrange(99), chance.randrange(700)) for _ in range(4000)
    ]
    for id_, v, note in rows:
        if note != 7 and v >= model.get(id_, (0, 0))[1]:
            model[id_] = id_, v, str(note)
    spec = target.spec(
        {**ID_AND_NOTE, "v": "int64"}, sink=UPSERT | {"newer_by": "v"}, errors=DEAD_LETTERS
    )
    target.feed(spec, [{"id": id_, "v": v, "note": str(note)} for id_, v, note in rows])
    assert target.rows("id, v, note") == sorted(model.values())
    assert target.rejected() == [number for number, row in enumerate(rows) if row[2] == 7] != []


# Replicas.

ID = column("id", "int32", optional=False)


@pytest.fixture
def apply(kspec, target):
    del target  # It sets the URL.

    def run(*lines, expect=0):
        path = kspec.write("events.jsonl", "\n".join(lines))
        made = kspec.spec(source_tables.spec(["t"], dialect="sqlite"))
        return kspec("run", made, "--input", path, expect=expect).stderr

    return run


@pytest.mark.parametrize("options", ["", "STRICT", "WITHOUT ROWID"])
def test_columns_are_loosened_and_widened_in_place(apply, target, options):
    with target.connect() as reader:
        reader.executescript(f"""
            CREATE TABLE t ( -- a comment, with NOT NULL
                id integer PRIMARY KEY,[n]int CONSTRAINT c NOT /* , */ NULL ON CONFLICT IGNORE,
                nn int NOT NULL DEFAULT 1, 's''' text DEFAULT 'NOT NULL'
                CHECK ("s'" IS NOT NULL OR id > 1) not null COLLATE nocase) {options};
            CREATE INDEX by_n ON t (n);
            CREATE TABLE updates (id);
            CREATE TRIGGER a AFTER UPDATE ON t BEGIN INSERT INTO updates VALUES (NEW.id); END;
            INSERT INTO t VALUES (1, 9223372036854775807, 1, 'a')""")
        table = Table("t", ID, decimal("n", 30, 2), column("s'", "string"))
        apply(table.insert(id=2), table.insert(id=3, n=unscaled("1.50")))
        assert reader.execute("SELECT * FROM t").fetchall() == [
            (1, "9223372036854775807", 1, "a"),
            (2, None, 1, None),
            (3, "1.50", 1, None),
        ]
        columns = reader.execute("SELECT type, \"notnull\" FROM pragma_table_info('t') WHERE cid")
        assert columns.fetchall() == [("TEXT", 0), ("INT", 1), ("TEXT", 0)]
        assert reader.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert target.count("updates") == 0


def test_a_rowid_is_never_widened(apply, target):
    target.execute("CREATE TABLE t (id INTEGER PRIMARY KEY); INSERT INTO t VALUES (1)")
    table = Table("t", decimal("id", 30, 0) | {"optional": False})
    apply(table.insert(id=unscaled("2")))
    assert "bad record" in apply(table.insert(id=unscaled("9" * 20)), expect=1)
    assert target.rows("id") == [(1,), (2,)]


def test_constant_defaults_fill_the_rows_that_exist(apply, target):
    old = Table("t", ID)
    apply(old.insert(id=1))
    assert "warning" not in apply(old.plus(*(field for field, _ in CONSTANTS)).insert(id=2, b=1))
    texts = ", ".join(f"'' || {field['field']}" for field, _ in CONSTANTS)
    spelled = {"true": "1", "2020-01-01 00:00:00+00": "2020-01-01 00:00:00"}
    assert raw(target, f"SELECT {texts} FROM t WHERE id = 1") == [
        tuple(spelled.get(text, text) for _, text in CONSTANTS)
    ]


def test_rows_without_a_key_are_found_by_all_their_values(apply, target):
    target.execute("CREATE TABLE t (f REAL, s TEXT COLLATE NOCASE, rowid JSON TEXT)")
    fields = column("f", "double"), column("s", "string"), column("rowid", "string", "data.Json")
    table, chance = Table("t", *fields, key=()), random.Random(1)
    values = {
        "f": [None, 0.1],
        "s": [None, "e", "E"],
        "rowid": [None, "null", json.dumps({"a": 1})],
    }
    rows, lines = [], []
    for _ in range(200):
        op = chance.choice("ccud") if rows else "c"
        before = None if op == "c" else rows.pop(chance.randrange(len(rows)))
        after = None if op == "d" else {name: chance.choice(each) for name, each in values.items()}
        rows += [after] if after else []
        lines.append(table.line(op, before, after))
    apply(*lines)
    assert "bad record" in apply(table.line("d", {"f": 2, "s": None, "rowid": None}), expect=1)
    assert Counter(raw(target, "SELECT * FROM t")) == Counter(tuple(r.values()) for r in rows)
