"""Change events into tables with foreign keys, without Debezium's transaction topic."""

import json
import random

import pytest

from tests.e2e.test_transactions import read, wait_for_state
from tests.support.source_log import SourceLog, row

SCHEMA = """
    CREATE TABLE a (id bigint PRIMARY KEY, parent bigint REFERENCES a, amount bigint);
    CREATE TABLE b (id bigint PRIMARY KEY, parent bigint REFERENCES a, amount bigint);
    CREATE TABLE c (id bigint PRIMARY KEY, parent bigint REFERENCES b ON DELETE CASCADE,
                    amount bigint);
"""
LETTERS = {"errors": {"action": "dead_letter", "table": "rejected"}}


def random_changes(rng, log):
    a, b, c = log.rows.values()
    id_, old = rng.randrange(40), rng.choice(list(b.values()))
    children = [each for each in c.values() if each["parent"] == old["id"]]
    kind = rng.randrange(4)
    if kind == 0 and len(b) > 5:  # PostgreSQL logs a cascade after its cause.
        return [("b", "d", old), *(("c", "d", each) for each in children)]
    if kind == 1 and id_ != old["id"]:
        moves = [("c", "u", {**each, "parent": id_}) for each in children]
        return [("b", "c", row(id_, rng.choice(list(a)))), *moves, ("b", "d", old)]
    if kind == 2:  # One statement may insert a child before its parent.
        new = max(a) + 1
        return [("a", "c", row(new, new + 1)), ("a", "c", row(new + 1)), ("b", "c", row(id_, new))]
    return [("c", "c", row(id_, old["id"], log.commits))]


@pytest.mark.parametrize("connector", ["postgresql", "mysql"])
def test_no_row_is_bad_for_being_early(kspec, kafka, producer, db, connector):
    """The snapshot has children first, the connector repeats itself, and there are two workers."""
    rng = random.Random(connector)
    db.execute(SCHEMA)
    log = SourceLog(kafka, {"a": 3, "b": 2, "c": 2}, connector, metadata=False)
    chain = rng.sample([("a", row(n, n + 1 if n < 1999 else None)) for n in range(2000)], 2000)
    records = log.snapshot([(table, row(n, n)) for table in "cb" for n in range(20)] + chain)
    for _ in range(4):
        changes = [each for _ in range(40) for each in log.commit(*random_changes(rng, log))]
        records += changes + changes[rng.randrange(len(changes)) :]
    log.send(producer, records)
    spec = {**log.spec(), **LETTERS, "runtime": {"workers": 2, "batch": {"records": 60}}}
    assert "source's order" in kspec("run", kspec.spec(spec), "--until-end").stderr
    assert read(db, "abc") == log.state()
    assert not db.count("rejected")


def test_a_snapshot_waits_for_a_parent_that_is_yet_to_be_produced(kspec, kafka, producer, db):
    db.execute(SCHEMA)
    log = SourceLog(kafka, {"a": 1, "b": 1}, metadata=False)
    *children, parent = log.snapshot([("b", row(1)), ("b", row(2, 1)), ("a", row(1))])
    log.send(producer, children)
    process = kspec.start("run", kspec.spec({**log.spec(), **LETTERS}))
    process.wait_for_log("for the parent of a row: .*b_parent_fkey")
    log.send(producer, [parent])
    wait_for_state(process, db, log, "ab")
    assert not db.count("rejected")


def test_as_many_rows_can_wait_as_the_memory_has_room_for(kspec, kafka, producer, db):
    db.execute(SCHEMA)
    log = SourceLog(kafka, {"a": 1}, metadata=False)
    records = log.snapshot([*(("a", row(n, 0)) for n in range(1, 100)), ("a", row(0))])
    for each in records:
        each.value["padding"] = "x" * 60_000
    log.send(producer, records)
    process = kspec.start("run", kspec.spec({**log.spec(), "runtime": {"memory": "32MB"}}, "copy"))
    process.wait_for_log("as many as it can hold; .* raise runtime.memory")
    process.stop()
    kspec("run", kspec.spec(log.spec(), "copy"), "--until-end")
    assert read(db, "a") == log.state()


@pytest.mark.parametrize("deferrable", ["", "DEFERRABLE"])
def test_an_orphan_is_bad_once_the_source_has_gone_on(kspec, kafka, producer, db, deferrable):
    db.execute(SCHEMA.replace("REFERENCES a,", f"REFERENCES a {deferrable},"))
    log = SourceLog(kafka, {"a": 1, "b": 1}, metadata=False)
    log.send(producer, log.commit(("b", "c", row(1, 7)), ("b", "c", row(2, 1)), ("a", "c", row(1))))
    process = kspec.start("run", kspec.spec({**log.spec(), **LETTERS}))
    process.wait_until(
        lambda: log.send(producer, log.commit(("a", "u", row(1)))) or db.count("rejected")
    )
    assert db.query("SELECT id FROM b") == [(2,)]
    assert "b_parent_fkey" in db.value("SELECT error FROM rejected")


def test_a_foreign_key_that_is_added_later_is_noticed(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"a": 1, "b": 1}, metadata=False)
    log.send(producer, log.commit(("a", "c", row(1)), ("b", "c", row(1, 1))))
    process = kspec.start("run", kspec.spec(log.spec()))
    wait_for_state(process, db, log, "ab")
    db.execute("ALTER TABLE b ADD FOREIGN KEY (parent) REFERENCES a")
    parent, child = log.commit(("a", "c", row(2)), ("b", "c", row(2, 2)))
    log.send(producer, [child])
    process.wait_for_log("source's order")
    log.send(producer, [parent])
    wait_for_state(process, db, log, "ab")


def test_statements_of_a_compressed_transaction_are_no_repeats(kspec, kafka, producer, db):
    """They share a position in the binlog, and each numbers its rows from 0."""
    log = SourceLog(kafka, {"a": 1, "b": 1}, "mysql", metadata=False)
    columns = "id bigint PRIMARY KEY, amount bigint, parent bigint"
    db.execute(f"CREATE TABLE a ({columns}); CREATE TABLE b ({columns} REFERENCES a)")
    events = log.commit(*(("a", "c", row(number)) for number in range(3)))
    for event, place in zip(events, [0, 1, 0], strict=True):
        event.value["source"] |= {"pos": events[0].value["source"]["pos"], "row": place}
    log.send(producer, events)
    assert "source's order" in kspec("run", kspec.spec(log.spec()), "--until-end").stderr
    assert db.count("a") == 3


CIRCLE = "ALTER TABLE a ADD CONSTRAINT k FOREIGN KEY (amount) REFERENCES c"
CASCADE = "ALTER TABLE c ADD CONSTRAINT k FOREIGN KEY (amount) REFERENCES a"
FLAT = {"type": "record", "name": "Value", "fields": [{"name": "id", "type": "long"}]}


@pytest.mark.parametrize("doubt", ["parent", "delivery", "flattened", "cascade", "circle"])
def test_check_says_where_it_cannot_promise_that(kspec, kafka, registry, db, doubt):
    db.execute(SCHEMA)
    log = SourceLog(kafka, dict.fromkeys("abc", 1), metadata=False)
    spec, mending = log.spec(), None
    if doubt == "parent":
        spec, advice = log.spec("bc"), 'add the topic of table "a"'
    elif doubt == "delivery":
        spec["sink"]["delivery"], advice = "at_least_once", "remove `delivery`"
    elif doubt == "flattened":
        spec["source"]["value"] = {"format": "avro", "schema": "flat.avsc"}
        kspec.write("flat.avsc", json.dumps(FLAT))
        advice = "send whole events"
    elif doubt == "cascade":
        db.execute(f"{CASCADE} ON DELETE CASCADE")
        spec = log.spec(replica_identity="full")
        del spec["sink"]["keys"]
        advice, mending = (
            "without an action",
            f"ALTER TABLE c DROP CONSTRAINT k, DROP CONSTRAINT c_parent_fkey; {CASCADE} DEFERRABLE",
        )
    else:
        db.execute(CIRCLE)
        advice, mending = (
            "one key of the circle DEFERRABLE",
            "ALTER TABLE a ALTER CONSTRAINT k DEFERRABLE",
        )
    warned = kspec("check", "--target", kspec.spec(spec)).stderr
    assert "warning[K0480]" in warned
    assert advice in warned
    if mending:
        db.execute(mending)
    kspec("check", "--target", "--deny-warnings", kspec.spec(spec if mending else log.spec()))


def test_a_parent_whose_topic_is_new_is_waited_for(kspec, kafka, producer, db):
    db.execute(SCHEMA)
    log = SourceLog(kafka, {"b": 1, "c": 1}, metadata=False)
    spec = log.spec()
    del spec["source"]["topics"]
    spec["source"]["topics_regex"] = f"{log.prefix}.*"
    log.send(producer, log.commit(("b", "c", row(1))))
    process = kspec.start("run", kspec.spec(spec))
    wait_for_state(process, db, log, "b")
    log.partitions["a"], log.rows["a"] = 1, {}
    kafka.create_topic(log.topic("a"))
    log.send(
        producer,
        log.commit(("a", "c", row(1)), ("b", "c", row(2, 1))) + log.commit(("b", "c", row(3))),
    )
    wait_for_state(process, db, log, "ab")


def test_a_static_member_that_comes_back_to_a_new_topic_reads(kspec, kafka, producer, db):
    db.execute(SCHEMA)
    log = SourceLog(kafka, {"a": 1, "b": 1}, metadata=False)
    for tables in ["a", "ba"]:
        spec = log.spec(tables)
        spec["source"]["properties"] = {"group.instance.id": "only"}
        log.send(producer, log.commit((tables[0], "c", row(1))))
        process = kspec.start("run", kspec.spec(spec, log.prefix))
        wait_for_state(process, db, log, tables)
        process.kill()


def test_a_deferred_constraint_that_fails_is_named(kspec, kafka, producer, db):
    db.execute(SCHEMA.replace("REFERENCES a,", "REFERENCES a DEFERRABLE,"))
    log = SourceLog(kafka, {"a": 1, "b": 1}, metadata=False)
    log.send(producer, log.commit(("b", "c", row(1, 7))))
    kspec.env["MALLOC_PERTURB_"] = "65"  # The cause has to outlast the batch's memory.
    process = kspec.start("run", kspec.spec(log.spec()))
    process.wait_until(
        lambda: log.send(producer, log.commit(("a", "c", row(1)))) or "deferred" in process.stderr
    )
    assert "b_parent_fkey" in process.wait(expect=1).stderr


def test_a_table_that_was_absent_is_looked_for_after_another_owner(kspec, kafka, producer, db):
    """The test is that owner: it takes the partition, and writes the first two of three events."""
    log = SourceLog(kafka, {"a": 1}, metadata=False)
    spec = log.spec()
    spec["source"]["key"] = "connect_json"  # Before the first key, a truncate creates no table.
    process = kspec.start("run", kspec.spec(spec))
    process.wait_for_log("reading 1 of 1")
    with db.connect() as owner:
        owner.execute("UPDATE kspec_offsets SET owner_epoch = owner_epoch + 1, next_offset = 2")
        log.send(producer, log.commit(("a", "t", None)))
        process.wait_until(lambda: db.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        later = log.commit(("a", "c", row(1))) + log.commit(("a", "t", None))
        later[0].key = None
        log.send(producer, later)
        owner.execute("CREATE TABLE a (id bigint PRIMARY KEY, parent bigint, amount bigint)")
        owner.execute("INSERT INTO a VALUES (1, NULL, 0)")
    process.wait_until(lambda: db.value("SELECT next_offset FROM kspec_offsets") == 3)
    assert not db.count("a")
