"""A restarted connector repeats events of a table without a key, in a spec without transactions."""

import copy

import pytest

from tests.support.source_log import SourceLog, row


def keyless(records):
    for each in records:
        each.key = None
    return records


def insert(log, *ids):
    return keyless(log.commit(*(("a", "c", row(n)) for n in ids)))


def spec_of(kspec, log, tables=None):
    made = log.spec(tables, replica_identity="full")
    del made["sink"]["keys"], made["source"]["key"]
    return kspec.spec(made)


def ids(db, table="a"):
    return [n for (n,) in db.query(f"SELECT id FROM {table} ORDER BY id")]


@pytest.mark.parametrize(
    "connector, merges", [("postgresql", False), ("mysql", False), ("postgresql", True)]
)
def test_repeats_are_dropped_across_restarts(kspec, kafka, producer, db, connector, merges):
    log = SourceLog(kafka, {"a": 1, "b": 1}, connector, metadata=False)
    if merges:
        db.execute(
            "CREATE TABLE b (id bigint PRIMARY KEY, parent bigint REFERENCES b, amount bigint)"
        )
    spec = spec_of(kspec, log)
    first = insert(log, 1, 1, 2)
    copied = insert(log, 3) * 3  # Equal rows at one place, as from a COPY.

    log.send(producer, first + copied[:2] + first[1:] + copied[:1])
    kspec("run", spec, "--until-end")
    assert ids(db) == [1, 1, 2, 3, 3]

    last = insert(log, 4, 5)
    log.send(producer, copied[1:] + last + last)
    kspec("run", spec, "--until-end")
    assert ids(db) == [1, 1, 2, 3, 3, 3, 4, 5]
    kspec("verify", spec)


def test_a_truncate_is_repeated_only_with_the_events_around_it(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"a": 1, "b": 1}, metadata=False)
    records = insert(log, 1) + log.commit(("b", "c", row(1)))
    for n in (2, 3):
        records += log.commit(("a", "t", None), ("b", "t", None))
        records += insert(log, n) + log.commit(("b", "c", row(n)))
    log.send(producer, records * 2)
    kspec("run", spec_of(kspec, log, ["a"]), "--until-end")
    kspec("run", kspec.spec(log.spec(["b"]), "keyed"), "--until-end")
    assert ids(db) == ids(db, "b") == [3]


def test_statements_of_a_compressed_transaction_are_no_repeats(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"a": 1}, "mysql", metadata=False)
    (first,) = insert(log, 1)
    second = copy.deepcopy(first)
    second.value["source"]["row"] = 1
    log.send(producer, [first, second] * 2)
    kspec("run", spec_of(kspec, log), "--until-end")
    assert ids(db) == [1] * 4
