"""Source tables without a key, against a list that takes the same changes."""

import json
import random
import re
from collections import Counter

import pytest

from tests.support.source_tables import Table, column, decimal, spec, unscaled

# A column, its type in the target, and values with their text there.
COLUMNS = [
    (column("n", "int32"), "int", {1: "1", 2: "2"}),
    (
        column("f", "double"),
        "float8",
        {0.1: "0.1", 0.1 + 2**-56: "0.10000000000000002", "NaN": "NaN"},
    ),
    (column("s", "string"), "text", {"": "", "a": "a", "a,": "a,"}),
    (column("c", "string"), "char(3)", {"x": "x"}),
    (decimal("d", 5, 1), "numeric(6,3)", {unscaled("1.5"): "1.500"}),
    (
        column("j", "string", "data.Json"),
        "json",
        {'{"a":1}': '{"a":1}', '{"a": 1}': '{"a": 1}', "null": "null"},
    ),
    (column("x", "string", "data.Xml"), "xml", {"<a/>": "<a/>"}),
    (column("b", "string"), "box", {"(1,1),(0,0)": "(1,1),(0,0)", "(2,2),(1,1)": "(2,2),(1,1)"}),
]
NAMES = [field["field"] for field, _, _ in COLUMNS]
HISTORY = Table("t", *(field for field, _, _ in COLUMNS), key=())
SIMPLE = Table("t", column("n", "int32"), key=())


def apply(kspec, lines, expect=0, made=None, **options):
    path = kspec.write("events.jsonl", "\n".join(lines))
    return kspec("run", kspec.spec(made or spec(["t"], **options)), "--input", path, expect=expect)


def random_changes(seed, count):
    """The events, and the rows that they leave. Rows are drawn from few that differ little."""
    chance = random.Random(seed)

    def value(values):
        return chance.choice([None, *values])

    model = {name: value(values) for name, (_, _, values) in zip(NAMES, COLUMNS, strict=True)}
    pool = [
        {**model, name: v}
        for name, (_, _, values) in zip(NAMES, COLUMNS, strict=True)
        for v in [None, *values]
    ]
    rows, lines = [], []
    for lsn in range(count):
        op = chance.choice("ccuud") if rows else "r"
        before = rows.pop(chance.randrange(len(rows))) if op in "ud" else None
        after = None if op == "d" else chance.choice(pool)
        rows += [after] if after else []
        lines.append(HISTORY.line(op, before, after, lsn))
        if op == "d":
            lines.append(json.dumps({"topic": "t", "value": None}))
    return lines, rows


@pytest.mark.parametrize(
    "seed, more",
    [
        (1, ""),
        (2, "; CREATE INDEX ON t (s)"),
        (
            3,
            " PARTITION BY LIST (n); CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);"
            " CREATE TABLE t2 PARTITION OF t DEFAULT",
        ),
    ],
)
def test_rows_are_found_by_all_their_values(kspec, db, seed, more):
    columns = ", ".join(f"{field['field']} {kind}" for field, kind, _ in COLUMNS)
    db.execute(f"CREATE TABLE t ({columns}, __lsn bigint){more}")
    lines, rows = random_changes(seed, 400)
    made = spec(["t"], debezium={"add_fields": "lsn"}, newer_by="__lsn")
    made["transforms"].append({"keep_if": "n IS DISTINCT FROM 2"})
    made["runtime"] = {"batch": {"records": 150}}
    apply(kspec, lines, made=made)

    expected = Counter(
        tuple(values.get(row[field["field"]]) for field, _, values in COLUMNS)
        for row in rows
        if row["n"] != 2
    )
    assert (
        Counter(db.query(f"SELECT {', '.join(f'{name}::text' for name in NAMES)} FROM t"))
        == expected
    )


def test_without_old_rows_only_inserts_pass(kspec, db):
    apply(kspec, [SIMPLE.insert(n=1)] * 2)
    assert (
        "REPLICA IDENTITY FULL" in apply(kspec, [SIMPLE.line("u", None, {"n": 2})], expect=1).stderr
    )
    assert db.query("TABLE t") == [(1,), (1,)]


def test_an_old_row_that_is_not_there_makes_its_event_bad(kspec, db):
    delete, update = SIMPLE.line("d", {"n": 1}), SIMPLE.line("u", {"n": 1}, {"n": 2})
    made = {**spec(["t"]), "errors": "skip"}
    log = apply(kspec, [SIMPLE.insert(n=1), delete, delete, update, SIMPLE.insert(n=1)], made=made)
    assert re.findall(r"offset (\d).*no row that equals", log.stderr) == ["2", "3"]
    assert db.query("TABLE t") == [(1,)]


def test_a_deleted_row_can_be_marked(kspec, db):
    lines = [
        *[SIMPLE.insert(n=1)] * 3,
        SIMPLE.line("d", {"n": 1}),
        SIMPLE.line("u", {"n": 1}, {"n": 2}),
    ]
    apply(kspec, lines, debezium={"deletes": "rewrite"}, mode="upsert")
    assert db.query("TABLE t ORDER BY 1, 2") == [(1, "false"), (1, "true"), (2, "false")]


def test_rows_from_before_a_computed_default_are_still_found(kspec, db):
    second = SIMPLE.plus(column("a", "int32", default=0))
    third = second.plus(column("b", "int32", default=0), column("c", "int32", default=5))
    lines = [
        SIMPLE.insert(n=1),
        SIMPLE.insert(n=1),
        second.insert(n=1, a=10),
        second.insert(n=1, a=11),
        third.insert(n=1, a=12, b=20, c=5),
        third.line("d", {"n": 1, "a": 12, "b": 20, "c": 5}),
        third.line("d", {"n": 1, "a": 11, "b": 21, "c": 5}),
        third.line("d", {"n": 1, "a": 9, "b": 22, "c": 5}),
    ]
    apply(kspec, lines)
    assert db.query("TABLE t ORDER BY a") == [(1, 10, None, 5), (1, None, None, 5)]


def test_it_shares_a_spec_whose_keys_are_for_other_tables(kspec, db):
    keyed = Table("u", column("id", "int32"))
    lines = [SIMPLE.insert(n=1), keyed.insert(id=1)] * 2 + [SIMPLE.line("u", {"n": 1}, {"n": 2})]
    apply(kspec, lines, made=spec(["t", "u"], keys_from="value", keys="id"))
    assert (db.query("TABLE t ORDER BY n"), db.query("TABLE u")) == ([(1,), (2,)], [(1,)])
