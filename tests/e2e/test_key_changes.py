"""Changes of a primary key, into tables whose foreign keys cascade."""

import json

import pytest

from tests.e2e.test_transactions import read, wait_for_state
from tests.support.source_log import SourceLog, row

CASCADE = "ON UPDATE CASCADE ON DELETE CASCADE"
REFUSAL = 'would set off ON DELETE in table "b"'


def family(action=CASCADE):
    table = "CREATE TABLE {} (id bigint PRIMARY KEY, parent bigint, amount bigint{})"
    key = ", CONSTRAINT {}_key FOREIGN KEY (parent) REFERENCES {} (id) {}"
    return [
        table.format("a", ""),
        table.format("b", key.format("b", "a", action)),
        table.format("c", key.format("c", "b", CASCADE)),
    ]


def fill(log):
    children = [(table, "c", row(n, n)) for table in "bc" for n in (1, 2)]
    return log.commit(*(("a", "c", row(n, amount=n)) for n in (1, 2)), *children)


def change_key(log, table, old, new, *cascade):
    """The delete and its tombstone name the new key, and the insert names the old one."""
    records = log.commit((table, "d", old), (table, "c", {**old, "id": new}), *cascade)
    delete, tombstone, insert = [each for each in records if each.topic != log.boundaries][:3]
    delete.headers = tombstone.headers = {"__debezium.newkey": json.dumps({"id": new})}
    insert.headers = {"__debezium.oldkey": json.dumps({"id": old["id"]})}
    if not log.metadata:
        insert.value["source"] = delete.value["source"]
    return records


def spec_of(log, tables=None, records=1000):
    spec = {**log.spec(tables), "runtime": {"batch": {"records": records}}}
    spec["source"]["properties"] = {"group.instance.id": "only"}
    return spec


@pytest.mark.parametrize(
    ("connector", "transactions", "records"),
    [
        ("postgresql", True, 1),
        ("postgresql", False, 1000),
        ("mysql", True, 1000),
        ("mysql", False, 1),
    ],
)
def test_it_is_the_update_that_the_source_ran(
    kspec, kafka, producer, db, connector, transactions, records
):
    db.execute(";".join([*family(), "ALTER TABLE a ADD UNIQUE (amount)"]))
    log = SourceLog(kafka, {"a": 3, "b": 1, "c": 1}, connector, metadata=transactions)
    changes = fill(log)
    # An ordinary delete cascades, and the key of a table without children changes as it comes.
    gone = [("a", "d", row(2)), ("b", "d", row(2, 2)), ("c", "d", row(2, 2))]
    changes += log.commit(*gone[: 3 if connector == "postgresql" else 1])
    changes += change_key(log, "c", row(1, 1), 3)
    for old in range(1, 9):
        moves = [("b", "u", row(1, old + 1))] if connector == "postgresql" else []
        changes += change_key(log, "a", row(old, amount=1), old + 1, *moves)
    log.send(producer, changes)
    kspec("run", kspec.spec(spec_of(log, records=records)), "--until-end")
    assert read(db, "abc") == {"a": [(9, None, 1)], "b": [(1, 9, 0)], "c": [(3, 1, 0)]}


@pytest.mark.parametrize(
    ("action", "transactions"),
    [
        ("ON DELETE CASCADE", False),
        ("ON DELETE CASCADE", True),
        ("ON DELETE CASCADE DEFERRABLE", True),
        ("", False),
    ],
)
def test_postgresql_s_events_move_the_children(kspec, kafka, producer, db, action, transactions):
    db.execute(";".join(family(action)))
    log = SourceLog(kafka, {"a": 2, "b": 1, "c": 1}, metadata=transactions)
    changes = fill(log) + change_key(log, "a", row(1), 9, ("b", "u", row(1, 9)))
    log.send(producer, changes + log.commit(("c", "c", row(3, 1))))
    kspec("run", kspec.spec(spec_of(log)), "--until-end")
    assert read(db, "abc") == log.state()


def test_a_key_without_mysql_s_action_stops_it(kspec, kafka, producer, db):
    db.execute(";".join(family("ON DELETE CASCADE")))
    log = SourceLog(kafka, {"a": 2, "b": 1, "c": 1}, "mysql")
    log.send(producer, fill(log))
    spec = kspec.spec(spec_of(log))
    kspec("run", spec, "--until-end")
    log.send(producer, change_key(log, "a", row(1, amount=1), 9))
    stopped = kspec("run", spec, "--until-end", expect=1).stderr
    assert REFUSAL in stopped
    assert "the source's ON UPDATE action" in stopped
    assert (db.count("b"), db.count("c")) == (2, 2)

    db.execute(
        f"ALTER TABLE b DROP CONSTRAINT b_key, ADD FOREIGN KEY (parent) REFERENCES a {CASCADE}"
    )
    kspec("run", spec, "--until-end")
    assert db.query("SELECT parent FROM b ORDER BY id") == [(9,), (2,)]
    assert db.query("SELECT id FROM a ORDER BY id") == [(2,), (9,)]


@pytest.mark.parametrize("partitions", [1, 2])
def test_a_later_child_that_the_spec_does_not_write(kspec, kafka, producer, db, partitions):
    """Nothing merges partitions then, so it takes a single one to pair the two events."""
    parent, *descendants = family()
    db.execute(parent)
    log = SourceLog(kafka, {"a": partitions}, metadata=False)
    log.send(producer, log.commit(("a", "c", row(1))) + change_key(log, "a", row(1), 2))
    process = kspec.start("run", kspec.spec(log.spec()))
    wait_for_state(process, db, log, "a")
    db.execute(";".join([*descendants, "INSERT INTO b VALUES (1, 2, 0)"]))
    log.send(producer, change_key(log, "a", row(2), 3))
    if partitions == 1:
        wait_for_state(process, db, log, "a")
    else:
        assert REFUSAL in process.wait(expect=1).stderr
    assert db.query("SELECT parent FROM b") == [(3 if partitions == 1 else 2,)]
