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
    target.execute("""CREATE TABLE t (id int PRIMARY KEY);
        CREATE TABLE child (id int PRIMARY KEY, n int,
                            FOREIGN KEY (n) REFERENCES t (id) ON UPDATE CASCADE ON DELETE CASCADE);
        INSERT INTO t VALUES (1), (2); INSERT INTO child VALUES (1, 1), (2, 2)""")
    row = "struct<id int64>"
    path = target.spec(
        {"op": "string", "before": row, "after": row},
        sink={"mode": "upsert", "keys": ["id"]},
        transforms=[{"debezium": {}}],
        errors=DEAD_LETTERS,
    )
    records = [
        {"value": {"op": "d", "before": {"id": 1}}, "headers": {"__debezium.newkey": "9"}},
        {"value": {"op": "d", "before": {"id": 2}}},
    ]
    kspec("run", path, "--input", kspec.write("in.jsonl", "\n".join(map(json.dumps, records))))
    assert target.rows("id, n", "child") == [(1, 1)]
    [(error,)] = target.rows("error", "rejected")
    assert 'ON DELETE in table "child"' in error
