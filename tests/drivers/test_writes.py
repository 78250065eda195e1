"""`delete_when`, `partial`, `soft_delete` and `route_by` on every driver."""

import random
import re
from pathlib import Path

import pytest
import yaml

from tests.drivers.adapters import Capability, MySql, Sqlite
from tests.support import sinks
from tests.support.sinks import DEAD_LETTERS

GUIDE = Path(__file__).parents[2] / "docs/guides/writes.md"
UPSERT = {"mode": "upsert", "keys": ["id"]}


def canal(kind, data, old=None):
    def texts(rows):
        return rows and [{name: str(value) for name, value in row.items()} for row in rows]

    return {"type": kind, "isDdl": not data, "data": texts(data), "old": texts(old)}


# Each inserts 1, 2 and 3, updates 1, moves 2 to 4, and deletes 3.
ENVELOPES = {
    "Maxwell": [
        {"type": "bootstrap-start", "data": {}},
        {"type": "bootstrap-insert", "data": {"id": 1, "total": 10}},
        {"type": "bootstrap-complete", "data": {}},
        *({"type": "insert", "data": {"id": n, "total": 10 * n}} for n in (2, 3)),
        {"type": "update", "data": {"id": 1, "total": 11}, "old": {"total": 10}},
        {"type": "update", "data": {"id": 4, "total": 20}, "old": {"id": 2}},
        {"type": "delete", "data": {"id": 3, "total": 30}},
    ],
    "Canal": [
        canal("CREATE", None),
        canal("INSERT", [{"id": n, "total": 10 * n} for n in (1, 2, 3)]),
        canal(
            "UPDATE", [{"id": 1, "total": 11}, {"id": 4, "total": 20}], [{"total": 10}, {"id": 2}]
        ),
        canal("DELETE", [{"id": 3, "total": 30}]),
    ],
    "GoldenGate": [
        *({"op_type": "I", "after": {"ID": n, "TOTAL": 10 * n}} for n in (1, 2, 3)),
        {"op_type": "U", "before": {}, "after": {"ID": 1, "TOTAL": 11}},
        {"op_type": "U", "before": {"ID": 1}, "after": {"ID": 1, "OTHER": "x"}},
        {"op_type": "U", "before": {"ID": 2, "TOTAL": 20}, "after": {"ID": 4, "TOTAL": 20}},
        {"op_type": "D", "before": {"ID": 3, "TOTAL": 30}},
    ],
    "A `__deleted` flag": [
        *({"id": n, "total": 10 * n, "__deleted": "false"} for n in (1, 2, 3)),
        {"id": 1, "total": 11},
        {"id": 2, "__deleted": "true"},
        {"id": 4, "total": 20},
        {"id": 3, "total": 30, "__deleted": True},
    ],
}


@pytest.mark.parametrize("heading", ENVELOPES)
def test_the_manuals_envelopes(target, heading):
    section = GUIDE.read_text().partition(f"### {heading}\n")[2]
    given = yaml.safe_load(re.search(r"```yaml\n(.*?)```", section, re.DOTALL)[1])
    target.feed(target.spec({}, **given), ENVELOPES[heading])
    assert target.rows("id, total") == [(1, 11), (4, 20)]


def patched(records, mode, soft, stored):
    """The rows that result, and the offsets of the bad records. `c0` is required, and `c1` is 7."""
    bad = []
    for offset, record in enumerate(records):
        key, members = record["id"], {n: v for n, v in record.items() if n.startswith("c")}
        if record.get("op") and not soft:
            stored.pop(key, None)
        elif record.get("op") and key in stored:
            stored[key]["gone"] = 1
        elif not record.get("op") and (key in stored or mode == "upsert"):
            row = stored.get(key, {"c1": 7}) | members | {"gone": 0}
            if row.get("c0") is None:
                bad.append(offset)
            else:
                stored[key] = row
    return stored, bad


@pytest.mark.needs(Capability.CONSTRAINTS)
@pytest.mark.parametrize(("mode", "soft"), [("upsert", False), ("upsert", True), ("update", False)])
def test_random_patches_match_applying_them_singly(target, mode, soft):
    names, chance = [f"c{n}" for n in range(10)], random.Random(mode + str(soft))
    others = ", ".join(f"{name} bigint" for name in names[2:])
    target.execute(
        f"CREATE TABLE t (id bigint PRIMARY KEY, c0 bigint NOT NULL, c1 bigint DEFAULT 7, {others})"
    )
    for key in range(15):
        target.execute(f"INSERT INTO t (id, c0) VALUES ({key}, 0)")
    records = []
    for number in range(200):
        present = [name for name in names if chance.random() < (0.8 if name == "c0" else 0.4)]
        members = {name: None if chance.random() < 0.05 else number for name in present}
        deletes = {"op": "d"} if chance.random() < 0.1 else {}
        records.append({"id": chance.randrange(30), **members, **deletes})

    sink = UPSERT | {"mode": mode, "partial": True, "delete_when": "op = 'd'"}
    if soft:
        sink["soft_delete"] = "gone"
        target.execute(
            f"ALTER TABLE t ADD gone {'numeric(1)' if target.dialect == 'oracle' else 'boolean'}"
        )
    fields = dict.fromkeys(["id", *names], "int64")
    target.feed(target.spec(fields, sink=sink, errors=DEAD_LETTERS), records)

    stored, bad = patched(records, mode, soft, {key: {"c0": 0, "c1": 7} for key in range(15)})
    assert target.rows(", ".join(["id", *names])) == [
        (key, *map(row.get, names)) for key, row in sorted(stored.items())
    ]
    if soft:
        marked = [key for key, gone in target.rows("id, gone") if gone and int(gone)]
        assert marked == sorted(key for key, row in stored.items() if row.get("gone"))
    assert target.rejected() == bad


@pytest.mark.parametrize("target", [MySql, Sqlite], ids=["mysql", "sqlite"], indirect=True)
def test_a_wide_table_takes_more_sets_of_members_than_statements_are_kept(target):
    names, chance = [f"c{n}" for n in range(300)], random.Random(1)
    target.execute(f"CREATE TABLE t (id int PRIMARY KEY, {' int, '.join(names)} int)")
    records = [{"id": n % 100} | dict.fromkeys(chance.sample(names, 150), n) for n in range(200)]
    fields = dict.fromkeys(["id", *names], "int64")
    target.feed(target.spec(fields, sink=UPSERT | {"partial": True}), records)
    assert target.rows(", ".join(fields)) == [
        tuple(map((records[n] | records[n + 100]).get, fields)) for n in range(100)
    ]


def test_a_tombstone_marks_its_row_until_a_newer_record(kspec, target):
    sink = UPSERT | {"keys_from": "key", "coordinates": True, "newer_by": "connect_timestamp"}
    sink["soft_delete"] = {"column": "gone", "type": "timestamp"}
    spec = target.spec({"n": "int64"}, sink=sink, source={"key": "int64"})
    events = [(1, 1, 10), (2, 2, 10), (3, 3, 10), (1, None, 20), (2, None, 20), (3, None, 5)]
    events += [(9, None, 20), (1, 4, 15), (2, 5, 25)]
    lines = [
        {"key": key, "value": n and {"n": n}, "timestamp": 1700000000000 + 1000 * time}
        for key, n, time in events
    ]
    sinks.feed(kspec, spec, lines)
    assert target.rows("id, n") == [(1, 1), (2, 5), (3, 3)]
    assert target.query("SELECT id FROM t WHERE gone = connect_timestamp") == [(1,)]
    assert target.query("SELECT id FROM t WHERE gone IS NOT NULL") == [(1,)]


@pytest.mark.parametrize("names", [{"one_of": ["a", "b"]}, {"pattern": "[^c]*"}])
def test_a_field_names_the_table(target, names):
    sink = UPSERT | {"table": "t${topic}", "route_by": {"name": "kind", **names}}
    sink["delete_when"] = "has(op)"
    kinds = ["a", "b", "c", None, 'a"; DROP TABLE ta; --', "x" * 1069, "a\0"]
    records = [{"id": n, "kind": kind} for n, kind in enumerate(kinds)]
    records += [{"id": 0, "kind": "b"}, {"id": 1, "kind": "b", "op": 1}]
    target.feed(target.spec({"id": "int64"}, sink=sink, errors=DEAD_LETTERS), records)
    assert (target.rows("id", "ta"), target.rows("id", "tb")) == ([(0,)], [(0,)])
    assert target.rejected() == [2, 3, 4, 5, 6]
