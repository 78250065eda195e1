"""Debezium's events, where they need more than the model test has."""

import json

import pytest

from tests.drivers.adapters import Capability
from tests.support.sinks import DEAD_LETTERS


def test_a_delete_obeys_newer_by(target):
    row = "struct<id int64>"
    fields = {"op": "string", "before": row, "after": row, "source": "struct<lsn int64>"}
    transforms = [{"debezium": {"add_fields": ["lsn"]}}]
    sink = {"mode": "upsert", "keys": ["id"], "newer_by": "__lsn"}
    events = [
        {"op": op, image: {"id": key}, "source": {"lsn": lsn}}
        for key, deleted_at in enumerate([4, 5, None])
        for op, image, lsn in [("c", "after", 5), ("d", "before", deleted_at)]
    ]
    target.feed(target.spec(fields, sink=sink, transforms=transforms), events)
    assert target.rows("id, __lsn") == [(0, 5)]


def test_debezium_truncates_and_keeps_unchanged_values(target):
    row = "struct<id int64, name string, note string>"
    fields = {"op": "string", "before": row, "after": row, "source": "struct<table string>"}
    path = target.spec(
        fields,
        sink={"mode": "upsert", "keys": ["id"]},
        transforms=[{"debezium": {"truncates": "truncate"}}],
        errors=DEAD_LETTERS,
    )
    unchanged = "__debezium_unavailable_value"
    events = [
        {"op": "c", "after": {"id": 9, "name": "gone", "note": "x"}},
        {"op": "t"},
        {"op": "c", "after": {"id": 1, "name": "old", "note": "long"}},
        {"op": "u", "after": {"id": 1, "name": "new", "note": unchanged}},
        {"op": "u", "after": {"id": 2, "name": "lost", "note": unchanged}},
    ]
    target.feed(path, events)
    assert target.rows("id, name, note") == [(1, "new", "long")]
    [(error,)] = target.rows("error", "rejected")
    assert target.rejected() == [4]
    assert "REPLICA IDENTITY FULL" in error


@pytest.mark.parametrize("deletes", ["delete", "rewrite"])
def test_debezium_rows_leave_and_enter_a_filter(target, deletes):
    path = target.spec(
        {"id": "int64", "n": "int64", "ratios": "array<float64>"},
        sink={"keys": ["id"], "mode": "upsert"},
        transforms=[{"debezium": {"deletes": deletes}}, {"keep_if": "n > 0"}],
        errors=DEAD_LETTERS,
    )
    rows = [("c", 1, 5), ("c", 2, 6), ("u", 1, 0), ("u", 2, 7), ("u", 3, 8), ("c", 4, 9)]
    events = [{"op": op, "after": {"id": id_, "n": n}} for op, id_, n in rows]
    target.feed(path, [*events, {"op": "d", "before": {"id": 4, "n": 0}}])
    if deletes == "delete":
        assert target.rows("id, n") == [(2, 7)]
    else:
        assert target.rows("id, n, __deleted") == [
            (1, 5, "true"),
            (2, 7, "false"),
            (4, 9, "true"),
        ]
    [(error,)] = target.rows("error", "rejected")
    assert target.rejected() == [4]
    assert '"ratios"' in error


@pytest.mark.needs(Capability.CONSTRAINTS)
def test_a_change_of_key_does_not_cascade_as_a_delete(target, kspec):
    """Key 1 is updated, 2 deleted, 3 held by a key without ON UPDATE, and 4 loses its insert."""
    child = "CREATE TABLE {} (id int PRIMARY KEY, n int, FOREIGN KEY (n) REFERENCES t (id) {})"
    target.execute(f"""CREATE TABLE t (id int PRIMARY KEY);
        {child.format("child", "ON UPDATE CASCADE ON DELETE CASCADE")};
        {child.format("other", "ON DELETE SET NULL")};
        INSERT INTO t VALUES (1), (2), (3), (4);
        INSERT INTO child VALUES (1, 1), (2, 2); INSERT INTO other VALUES (3, 3)""")
    row = "struct<id int64>"
    path = target.spec(
        {"op": "string", "before": row, "after": row},
        sink={"mode": "upsert", "keys": ["id"]},
        transforms=[{"debezium": {}}],
        errors=DEAD_LETTERS,
    )

    def change(old, new):
        return [
            {"value": {"op": "d", "before": {"id": old}}, "headers": {"__debezium.newkey": "?"}},
            {"value": {"op": "c", "after": {"id": new}}, "headers": {"__debezium.oldkey": "?"}},
        ]

    delete = {"value": {"op": "d", "before": {"id": 2}}}
    records = [*change(1, 9), delete, *change(3, 7), change(4, 5)[0]]
    kspec("run", path, "--input", kspec.write("in.jsonl", "\n".join(map(json.dumps, records))))
    held = [3, 4] if target.dialect == "oracle" else [3]  # It cannot tell which have children.
    assert target.rows("id", "t") == [(n,) for n in [*held, 7, 9]]
    assert (target.rows("id, n", "child"), target.rows("id, n", "other")) == ([(1, 9)], [(3, 3)])
    errors = target.rows("error", "rejected")
    assert ["would set off ON DELETE" in error for (error,) in errors] == [True] * len(held)
