"""Changes of a primary key, into tables whose foreign keys cascade."""

import json

import pytest

from tests.e2e.test_early_rows import LETTERS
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
    rows = [(table, "c", row(n, None if table == "a" else n)) for table in "abc" for n in (1, 2)]
    return log.commit(*rows)


def change_key(log, producer, table, old, new, *cascade):
    """The delete and its tombstone name the new key, and the insert names the old one."""
    for each in log.commit((table, "d", old), (table, "c", {**old, "id": new}), *cascade):
        headers = {}
        if each.topic == log.topic(table):
            name, other = ("newkey", new) if each.key == old["id"] else ("oldkey", old["id"])
            headers[f"__debezium.{name}"] = json.dumps({"id": other})
        key = each.key and {"id": each.key}
        producer.send(each.topic, each.value, key=key, partition=each.partition, headers=headers)
    producer.flush()


@pytest.mark.parametrize("transactions", [False, True])
@pytest.mark.parametrize("connector", ["postgresql", "mysql"])
def test_no_descendant_is_lost(kspec, kafka, producer, db, connector, transactions):
    db.execute(";".join(family()))
    log = SourceLog(kafka, {"a": 2, "b": 1, "c": 1}, connector, metadata=transactions)
    log.send(producer, fill(log))
    # An ordinary delete cascades, and the key of a table without children may change.
    gone = [("a", "d", row(2)), ("b", "d", row(2, 2)), ("c", "d", row(2, 2))]
    log.send(producer, log.commit(*gone[: 3 if connector == "postgresql" else 1]))
    change_key(log, producer, "c", row(1, 1), 3)
    moves = [("b", "u", row(1, 9))] if connector == "postgresql" else []
    change_key(log, producer, "a", row(1), 9, *moves)

    spec = log.spec()
    spec["source"]["properties"] = {"group.instance.id": "only"}
    stopped = kspec("run", kspec.spec(spec, log.prefix), "--until-end", expect=1).stderr
    assert REFUSAL in stopped
    assert read(db, "abc") == {"a": [(1, None, 0)], "b": [(1, 1, 0)], "c": [(3, 1, 0)]}

    if connector == "postgresql":
        assert "DEFERRABLE INITIALLY DEFERRED, without an action" in stopped
        db.execute("""ALTER TABLE b DROP CONSTRAINT b_key,
                      ADD FOREIGN KEY (parent) REFERENCES a DEFERRABLE INITIALLY DEFERRED""")
    else:
        assert 'UPDATE the key in table "a" yourself' in stopped
        db.execute("UPDATE a SET id = 9 WHERE id = 1")
        spec |= LETTERS
        if transactions:
            spec["transforms"][0]["debezium"]["torn_transactions"] = "accept"
    kspec("run", kspec.spec(spec, log.prefix), "--until-end")
    assert read(db, "abc") == {"a": [(9, None, 0)], "b": [(1, 9, 0)], "c": [(3, 1, 0)]}


def test_a_later_key_of_a_table_that_the_spec_does_not_write(kspec, kafka, producer, db):
    """One that is deferred lets a source change the parent's key without ON UPDATE."""
    parent, *descendants = family("ON DELETE CASCADE DEFERRABLE")
    db.execute(parent)
    log = SourceLog(kafka, {"a": 1}, metadata=False)
    log.send(producer, log.commit(("a", "c", row(1))))
    change_key(log, producer, "a", row(1), 2)
    process = kspec.start("run", kspec.spec(log.spec()))
    wait_for_state(process, db, log, "a")
    db.execute(";".join([*descendants, "INSERT INTO b VALUES (1, 2, 0)"]))
    change_key(log, producer, "a", row(2), 3)
    assert REFUSAL in process.wait(expect=1).stderr
    assert db.count("b") == 1
