"""No value changes on its way into MySQL or MariaDB: it arrives as it is, or its record is bad."""

import base64
import json
import re
from decimal import Decimal

import pytest

from tests.drivers.adapters import MySql
from tests.support.mysql import CARELESS
from tests.support.sinks import DEAD_LETTERS

UPSERT = {"mode": "upsert", "keys": ["id"], "tombstones": "skip"}
ID_AND_NOTE = {"id": "string", "note": "string"}
AWKWARD = "'\\\"\0\n\x1a; -- ? é€😀 "
ARRAY = 40  # Rows, which MariaDB gets as an array of parameters.


class WithDefaults(MySql):
    has_exact_text = False


@pytest.fixture(params=["strict", "careless"])
def target(request, kspec, mysql):
    """The second time, on a server whose defaults change whatever they can."""
    settings = CARELESS if request.param == "careless" else {}
    before = {name: mysql.execute(f"SELECT @@global.{name}")[0][0] for name in settings}
    mysql.configure(settings)
    with WithDefaults(kspec, request.getfixturevalue) as opened:
        yield opened
    mysql.configure(before)


def b64(data):
    return base64.b64encode(data).decode()


# A column, its field, the values that it takes with their text as stored, and those that are bad.
# A value that is its own text stands alone.
COLUMNS = [
    ("tinyint", "int64", [-128, 127], [128, -129]),
    ("tinyint(1)", "boolean", [(True, 1), (False, 0)], []),
    ("boolean", "json", [(True, 1), 7], [1.5, "1"]),
    ("mediumint unsigned", "int64", [0, 2**24 - 1], [-1, 2**24]),
    ("int", "decimal(5,1)", [("2.0", 2)], ["1.5"]),
    ("bigint", "int64", [-(2**63), 2**63 - 1], []),
    ("bigint unsigned", "decimal(21,0)", [str(2**64 - 1), "0"], [str(2**64), "-1"]),
    ("bit(3)", "int32", [7], [8, -1]),
    ("year", "int32", [1901, 2155], [0, 69, 1900]),
    (
        "decimal(5,2)",
        "decimal(9,3)",
        [("-999.990", "-999.99"), ("0.000", "0.00")],
        ["1.005", "1000"],
    ),
    ("decimal(5,2) unsigned", "decimal(5,2)", ["1.50"], ["-1.50"]),
    ("decimal(65,30)", "decimal(65,30)", ["9" * 35 + "." + "1" * 30], []),
    ("float", "int64", [16777216], [16777217]),
    ("float", "float32", [(0.1, 0.10000000149011612)], []),
    ("double", "float64", [0.1, 5e-324, 1.7976931348623157e308, 96415.09852795355], ["NaN"]),
    ("double(6,2)", "float64", [1234.5], [1.005, 10000.0]),
    ("char(3)", "string", ["", " é"], ["a ", "abcd"]),
    ("varchar(3)", "string", ["a  ", "😀😀😀"], ["abc ", "abcd"]),
    ("varchar(9) CHARACTER SET latin1", "string", ["é€"], ["ő"]),
    ("varchar(9) CHARACTER SET utf8mb3", "string", ["ő"], ["😀"]),
    ("tinytext", "string", [AWKWARD, "x" * 255], ["x" * 255 + " ", "é" * 128]),
    ("tinytext CHARACTER SET latin1", "string", ["é" * 255], ["é" * 255 + " "]),
    ("enum('a','it''s','\\\\','1')", "string", ["it's", "\\", "1"], ["2", "A", "a ", ""]),
    ("set('a','b','ab')", "string", ["", "ab", "a,ab"], ["b,a", "a,a", "A", "3", "a,"]),
    ("binary(2)", "bytes", [(b64(b"\0'"), "0027")], [b64(b"a"), b64(b"abc")]),
    ("varbinary(300)", "bytes", [(b64(bytes(range(256))), bytes(range(256)).hex().upper())], []),
    ("date", "date", ["0001-01-01", "1582-10-10", "9999-12-31"], ["0000-12-31", "+10000-01-01"]),
    ("time", "time", ["00:00:00", "24:00:00"], ["12:00:00.5"]),
    ("time(6)", "time", ["23:59:59.999999"], []),
    ("datetime", "timestamp", ["1969-12-31 23:59:59"], ["2020-12-31 23:59:59.5"]),
    ("datetime(3)", "timestamp", ["9999-12-31 23:59:59.999"], ["2020-01-01 00:00:00.0001"]),
    (
        "timestamp(6) NULL",
        "timestamp",
        [("2020-06-01T12:00:00.000001+02:00", "2020-06-01 10:00:00.000001")],
        ["1970-01-01T00:00:00Z", "2200-01-01T00:00:00Z"],
    ),
]


def as_text(name, column):
    if "binary" in column:
        return f"HEX({name})"
    if re.match("float|double", column):
        return f"CAST({name} AS DOUBLE)"
    return f"{name} + 0" if column.startswith("bit") else f"CONVERT({name} USING utf8mb4)"


def test_each_value_arrives_or_is_refused(target):
    good, bad = [], []
    for number, (column, _, takes, refuses) in enumerate(COLUMNS):
        pairs = [each if isinstance(each, tuple) else (each, each) for each in takes]
        good += [(f"c{number}", column, *pair) for pair in pairs]
        bad += [{f"c{number}": value} for value in refuses]
    columns = ", ".join(f"c{number} {column}" for number, (column, *_) in enumerate(COLUMNS))
    target.own.execute(f"CREATE TABLE t (id int PRIMARY KEY, {columns}) CHARACTER SET utf8mb4")
    fields = {"id": "int32"} | {f"c{number}": each[1] for number, each in enumerate(COLUMNS)}
    records = [{"id": number, name: value} for number, (name, _, value, _) in enumerate(good)]
    assert len(records) > ARRAY

    def run(records, size, **sink):
        runtime = {"batch": {"records": size, "linger": "60s"}}
        spec = target.spec(fields, sink=sink, errors=DEAD_LETTERS, runtime=runtime)
        target.feed(spec, records)
        for number, (name, column, _, expected) in enumerate(good):
            stored = target.own.value(f"SELECT {as_text(name, column)} FROM t WHERE id = {number}")
            assert stored == (str(expected) if isinstance(stored, str) else expected), column

    run(records + [{"id": -1, **each} for each in bad], ARRAY // 2)
    assert target.rejected() == list(range(len(good), len(good) + len(bad)))
    target.execute("DELETE FROM t")
    run(records, len(records))
    for size in (ARRAY // 2, len(records)):  # Each value passes through an IF().
        run(records, size, **UPSERT, newer_by="c0")
    assert target.count("rejected") == len(bad)


def test_long_statements_change_no_value(target):
    """MySQL gets these prepared, and converts parameters by other code than it does literals."""
    kinds = [*COLUMNS, ("json", "json", [{"é": [1, "'"]}, "1"], [])]
    names = [f"c{number}" for number in range(len(kinds))]
    named = list(zip(names, kinds, strict=True))
    columns = ", ".join(f"{name} {kind[0]}" for name, kind in named)
    target.own.execute(f"CREATE TABLE t (id int PRIMARY KEY, {columns}) CHARACTER SET utf8mb4")
    fields = {"id": "int32"} | {name: kind[1] for name, kind in named}
    good = [
        {name: each[0] if isinstance(each, tuple) else each}
        for name, kind in named
        for each in kind[2]
    ]
    records = [{"id": number, **each} for number, each in enumerate(good * 5)]
    texts = ", ".join(as_text(name, kind[0]) for name, kind in named)

    def executions():
        return int(target.own.query("SHOW GLOBAL STATUS LIKE 'Com_stmt_execute'")[0][1])

    def run(records, size=1000, **sink):
        runtime = {"batch": {"records": size, "linger": "60s"}}
        target.feed(target.spec(fields, sink=sink, errors=DEAD_LETTERS, runtime=runtime), records)
        return target.own.query(f"SELECT id, {texts} FROM t ORDER BY id")

    as_literals, before = run(records, ARRAY // 2), executions()
    assert len(as_literals) == len(records)
    assert run(records, **UPSERT, newer_by="c0") == as_literals
    assert executions() > before
    # What only the server can refuse.
    doubtful = ["ő", "😀", "-1.50", "2200-01-01T00:00:00Z"]
    for bad in [{name: each} for name, kind in named for each in kind[3] if each in doubtful]:
        target.execute("DELETE FROM t")
        assert run([{"id": -1, **bad}, *records]) == as_literals, bad

    limit = target.own.value("SELECT @@max_prepared_stmt_count")
    if not target.own.server.is_mariadb:
        target.own.server.configure({"max_prepared_stmt_count": 0})
        try:
            assert run(records, **UPSERT) == as_literals
        finally:
            target.own.server.configure({"max_prepared_stmt_count": limit})


def test_each_type_of_key_finds_its_row(target):
    keys = [
        ("bigint unsigned", "decimal(20,0)", str(2**64 - 1), str(2**64 - 2)),
        ("decimal(40,20)", "decimal(40,20)", "1.00000000000000000001", "1.00000000000000000002"),
        ("float", "float32", 0.1, 0.2),
        ("varbinary(9)", "bytes", b64(b"\xff"), b64(b"\xff\0")),
        ("datetime(6)", "timestamp", "2020-01-01T00:00:00.000001Z", "2020-01-01T00:00:00Z"),
        ("time(6)", "time", "00:00:00.000001", "00:00:00"),
    ]
    names = [f"k{number}" for number in range(len(keys))]
    columns = ", ".join(f"{name} {key[0]}" for name, key in zip(names, keys, strict=True))
    target.own.execute(f"CREATE TABLE t ({columns}, PRIMARY KEY ({', '.join(names)}))")
    fields = {name: key[1] for name, key in zip(names, keys, strict=True)}
    row = {name: key[2] for name, key in zip(names, keys, strict=True)}
    neighbours = [row | {name: key[3]} for name, key in zip(names, keys, strict=True)]
    spec = target.spec(fields, sink=UPSERT | {"keys": names}, transforms=[{"debezium": {}}])
    for deletes in (1, ARRAY):
        target.feed(spec, [{"op": "c", "after": each} for each in [row, *neighbours]])
        assert target.count() == len(keys) + 1
        target.feed(spec, [{"op": "d", "before": row}] * deletes)
        assert target.count() == len(keys)


def test_a_created_table_keeps_every_key_and_value_apart(target):
    keys = ["a", "A", "á", "a ", "ß", "ss", "😀", "😁", "x" * 768]
    document = {"n": 0.1234567890123456789, "text": AWKWARD}
    fields = {"id": "string", "at": "timestamp", "more": "struct<n decimal(20,19), text string>"}
    records = [{"id": key, "at": "2200-01-01T00:00:00.000001Z", "more": document} for key in keys]
    target.feed(target.spec(fields, sink=UPSERT), records)
    assert sorted(key for (key,) in target.query("SELECT id FROM t")) == sorted(keys)
    assert target.query("SELECT DISTINCT CONCAT(at), JSON_VALUE(more, '$.text') FROM t") == [
        ("2200-01-01 00:00:00.000001", AWKWARD)
    ]


def test_evolving_keeps_the_rest_of_a_column_and_adds_no_latin_1(target):
    target.own.execute("""CREATE TABLE t (id varchar(9), note varchar(9) COLLATE latin1_bin NOT NULL
                          DEFAULT 'NOT NULL' COMMENT 'it''s, a\nnote') CHARACTER SET latin1""")
    spec = target.spec(ID_AND_NOTE | {"new": "string"}, sink={"evolve": True})
    target.feed(spec, [{"id": "1", "new": "😀"}])
    assert target.rows("note, new") == [(None, "😀")]
    note = target.own.query("SHOW FULL COLUMNS FROM t")[1]
    assert (note[2], note[5], note[8]) == ("latin1_bin", "NOT NULL", "it's, a\nnote")


@pytest.mark.parametrize("collation", ["utf8mb4_general_ci", "utf8mb4_bin"])
def test_a_batch_is_grouped_by_the_tables_collation(target, collation):
    target.own.execute(f"CREATE TABLE t (id varchar(9) PRIMARY KEY, note text) COLLATE {collation}")
    spec = target.spec(ID_AND_NOTE, sink=UPSERT, transforms=[{"debezium": {}}])
    events = [("c", "b ", "1"), ("c", "b", "2"), ("c", "a", "3"), ("d", "a ", ""), ("u", "b ", "4")]
    images = {"c": "after", "u": "after", "d": "before"}
    target.feed(spec, [{"op": op, images[op]: {"id": k, "note": n}} for op, k, n in events])
    assert target.rows("id, note") == [("b ", "4")]


@pytest.mark.parametrize(
    "indexes",
    [
        "PRIMARY KEY (id), UNIQUE (note)",
        "n serial, UNIQUE (note), UNIQUE (id)",
        "PRIMARY KEY (id(1))",
        "PRIMARY KEY (id), UNIQUE (note(1))",
    ],
)
def test_an_upsert_never_changes_the_row_of_another_key(target, indexes):
    target.own.execute(f"CREATE TABLE t (id varchar(9), note varchar(9), {indexes})")
    records = [{"id": "a1", "note": "x"}, {"id": "a2", "note": "x"}, {"id": "a1", "note": "y"}]
    target.feed(target.spec(ID_AND_NOTE, sink=UPSERT, errors=DEAD_LETTERS), records)
    assert (target.rows("id, note"), target.rejected()) == ([("a1", "y")], [1])
    assert re.search("Duplicate entry|with other keys", target.rows("error", "rejected")[0][0])


def test_a_stored_row_needs_no_parent_for_a_default_that_it_does_not_have(target):
    target.own.execute("""CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1);
        CREATE TABLE t (id varchar(9) PRIMARY KEY, note text, up int DEFAULT 0,
                        FOREIGN KEY (up) REFERENCES p (id)); INSERT INTO t VALUES ('a', '', 1)""")
    records = [{"id": "a", "note": "x"}, {"id": "b", "note": "y"}]
    target.feed(target.spec(ID_AND_NOTE, sink=UPSERT, errors=DEAD_LETTERS), records)
    assert (target.rows("id, note, up"), target.rejected()) == ([("a", "x", 1)], [1])


def test_the_server_puts_no_value_of_its_own_for_zero_or_null(target):
    target.own.execute("CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, at timestamp NOT NULL)")
    at = "2020-01-01T00:00:00Z"
    records = [{"id": 0, "at": at}, {"id": None, "at": at}, {"id": 5, "at": None}]
    target.feed(target.spec({"id": "int32", "at": "timestamp"}, errors=DEAD_LETTERS), records)
    assert (target.ids(), target.rejected()) == ([0], [1, 2])


def test_json_keeps_its_numbers_or_is_refused(kspec, target):
    target.own.execute("CREATE TABLE t (id int, doc json)")
    numbers = ["18446744073709551615", "-1.5e3", '"\\"0.12345678901234567890"']
    long = ["96415.09852795355", "0.12345678901234567890", "18446744073709551617"]
    lines = [f'{{"value": {{"id": {i}, "doc": [{n}]}}}}\n' for i, n in enumerate(numbers + long)]
    spec = target.spec({"id": "int32", "doc": "json"}, errors=DEAD_LETTERS)
    kspec("run", spec, "--input", "-", stdin="".join(lines))
    refused = {"mariadb": [], "mysql-8.4": [3, 4, 5], "mysql-9": [4, 5]}[target.own.server.flavour]
    assert target.rejected() == refused
    for number, stored in target.rows("id, doc"):
        assert exactly(stored) == exactly(f"[{(numbers + long)[number]}]")


def exactly(text):
    return json.loads(text, parse_float=Decimal)


@pytest.mark.parametrize("engine", ["MyISAM", "MEMORY"])
def test_a_table_without_transactions_is_refused(target, engine):
    target.own.execute(f"CREATE TABLE t (id varchar(9), note varchar(9)) ENGINE = {engine}")
    spec = target.spec(ID_AND_NOTE)
    remedy = re.search("use (ALTER .*)", target.feed(spec, [{"id": "1"}], expect=1).stderr)
    assert target.count() == 0
    target.own.execute(remedy[1])
    target.feed(spec, [{"id": "1"}])
    assert target.count() == 1
