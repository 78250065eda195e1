"""`debezium: {transactions: TOPIC}`, with made-up events. tests/debezium has real ones."""

import random
import re
import time

import pytest

from tests.e2e.test_metrics import ANY_PORT, Pages
from tests.support.source_log import START, SourceLog, row

SCHEMA = """
    CREATE TABLE accounts (id bigint PRIMARY KEY, parent bigint, amount bigint);
    CREATE TABLE entries (id bigint PRIMARY KEY, parent bigint REFERENCES accounts, amount bigint);
    CREATE TABLE notes (id bigint PRIMARY KEY, parent bigint, amount bigint);
"""
TABLES = ["accounts", "entries", "notes"]


def read(db, tables):
    """In one statement, and so as of one moment."""
    parts = [f"SELECT '{table}', id, parent, amount FROM {table}" for table in tables]
    state = {table: [] for table in tables}
    for table, *cells in db.query(" UNION ALL ".join(parts) + " ORDER BY 1, 2"):
        state[table].append(tuple(cells))
    return state


def wait_for_state(process, db, log, tables):
    def is_equal():
        return all(map(db.count, filter(log.rows.get, tables))) and read(db, tables) == log.state(
            tables
        )

    process.wait_until(is_equal, "the source's state")


def random_changes(rng, log, serial):
    accounts, entries = log.rows["accounts"], log.rows["entries"]
    kind = rng.random()
    if kind < 0.04:
        reload = [("notes", "c", row(n, amount=serial)) for n in range(rng.randrange(5))]
        return [("notes", "t", None), *(reload if log.connector == "postgresql" else [])]
    if kind < 0.1 and len(accounts) > 3:
        gone = rng.choice(list(accounts.values()))
        children = [each for each in entries.values() if each["parent"] == gone["id"]]
        return [*(("entries", "d", each) for each in children), ("accounts", "d", gone)]
    if kind < 0.2:
        id_ = rng.randrange(20)
        return [("accounts", "c", row(id_, amount=serial)), ("entries", "c", row(serial, id_))]
    size = 150 if kind > 0.98 else rng.randrange(1, 3)
    return [
        change
        for id_ in rng.choices(list(accounts), k=size)
        for change in [
            ("accounts", "u", row(id_, amount=serial)),
            ("ignored", "c", row(serial)),
            ("entries", "c", row(serial, id_, serial)),
            ("notes", "c", row(rng.randrange(10), amount=serial)),
        ]
    ]


def cut_short(rng, records):
    """What reaches Kafka from a connector that is killed: some first part of each partition's."""
    limits = {}
    for number, each in enumerate(records):
        if number < limits.setdefault(
            (each.topic, each.partition), rng.randrange(len(records) + 1)
        ):
            yield each


@pytest.mark.parametrize("connector", ["postgresql", "mysql", "binlog", "mariadb"])
def test_every_read_is_a_state_of_the_source(kspec, kafka, producer, db, connector):
    """Whatever is killed. One table is not read, and some transactions are larger than a batch."""
    rng = random.Random(connector)
    db.execute(SCHEMA)
    log = SourceLog(kafka, {"accounts": 2, "entries": 3, "notes": 2, "ignored": 1}, connector)
    spec = {**log.spec(TABLES), "runtime": {"batch": {"records": 100}}}
    spec["source"]["properties"] = {"group.instance.id": "only"}
    program = kspec.jit(kspec.spec(spec))
    log.send(
        producer, log.snapshot([("entries", row(0, 1)), *(("accounts", row(n)) for n in range(5))])
    )
    process = program.start()
    wait_for_state(process, db, log, TABLES)

    states, seen = [log.state(TABLES)], 0

    def has_reached(wanted):
        nonlocal seen
        state = read(db, TABLES)
        assert state in states[seen:], "the source never had this, or not since the last read"
        seen = states.index(state, seen)
        return state == states[wanted]

    for round_ in range(8):
        records = []
        for _ in range(30):
            records += log.commit(*random_changes(rng, log, len(states)))
            states.append(log.state(TABLES))
        # No END counts a binlog's truncate, so nothing tells that a killed connector has lost one.
        may_lose = connector == "postgresql" or not any(
            each.value and each.value.get("op") == "t" for each in records
        )
        log.send(producer, cut_short(rng, records) if may_lose else records)
        has_reached(-1)
        log.send(producer, log.again(records))
        process.wait_until(lambda: has_reached(-30) or seen > len(states) - 30 or has_reached(-1))
        if round_ % 3 == 1:
            process.kill()
            process = program.start()
    process.wait_until(lambda: has_reached(-1), "the last state")
    assert "warn" not in process.stop().stderr


@pytest.mark.parametrize("format_", ["avro", "protobuf"])
def test_a_transaction_waits_for_its_last_event(kspec, kafka, registry, producer, db, format_):
    """The tables are created in its middle, and its topics are found by a regex."""
    log = SourceLog(kafka, {"a": 1, "b": 2})
    first = log.commit(("a", "c", row(1)), ("b", "c", row(1)))
    before = log.state()
    second = log.commit(("a", "d", row(1)), ("b", "c", row(2)), ("b", "u", row(1, amount=5)))
    last = second.pop(-2)
    log.send(producer, first + second, format_, registry)
    spec = log.spec(format_=format_)
    del spec["source"]["topics"]
    spec["source"]["topics_regex"] = f"{log.prefix}.*"
    process = kspec.start("run", kspec.spec(spec))
    process.wait_until(lambda: db.count("b"))
    assert read(db, ["a", "b"]) == before
    log.send(producer, [last], format_, registry)
    wait_for_state(process, db, log, ["a", "b"])


def test_a_transaction_larger_than_a_batch_is_one_commit(kspec, compile_spec, kafka, producer, db):
    """Tables have to be created late in it."""
    log = SourceLog(kafka, {"a": 2, "b": 1, "c": 1})
    changes = [("a", "c", row(n)) for n in range(500)]
    changes += [("b", "c", row(1)), ("a", "d", row(2)), ("c", "c", row(1))]
    records = log.commit(*changes)
    for number in range(300):  # Kafka has these at hand when the feed goes back.
        records += log.commit(("a", "u", row(1, amount=number)), ("b", "u", row(1)))
    log.send(producer, records)
    spec = kspec.spec({**log.spec(), "runtime": {"batch": {"records": 40}}})
    assert "1104 records: 1103 written" in compile_spec(spec).run("--until-end").stderr
    assert read(db, "abc") == log.state()


def test_an_event_that_never_comes_is_named(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"a": 1, "b": 1})
    records = log.commit(("a", "c", row(1)), ("b", "c", row(1)), ("b", "c", row(2)))
    log.send(producer, records[:2] + records[3:])
    waits = kspec.start("run", kspec.spec({**log.spec(), "runtime": ANY_PORT}))
    spec = log.spec(torn_transactions="accept")
    spec["transforms"][1]["regex_router"]["replacement"] = "torn_$1"
    tears = kspec.start("run", kspec.spec(spec))
    waits.wait_for_log(
        r"for event 1 of 2 of table public.b in transaction \d+:\d+: .* gone on without it"
    )
    pages = Pages(waits)
    assert pages.samples("kspec_wait_seconds", "for")["records"] >= 5
    assert pages.samples("kspec_source_delay_seconds") == pytest.approx(
        time.time() - START / 1000, abs=600
    )
    tears.wait_for_log("is torn: event 1 of table public.b never came")
    tears.wait_until(lambda: db.count("torn_b") == 1)
    assert not db.count("a")


@pytest.mark.parametrize("records", [3, 1000])
def test_a_bad_record_stops_it_unless_torn_ones_are_accepted(kspec, kafka, producer, db, records):
    db.execute(
        "CREATE TABLE a (id bigint PRIMARY KEY, parent bigint, amount bigint CHECK (amount >= 0))"
    )
    log = SourceLog(kafka, {"a": 1})
    log.send(producer, log.commit(("a", "c", row(1))))
    log.send(producer, log.commit(*(("a", "c", row(n, amount=7 - n)) for n in range(2, 9))))
    more = {
        "errors": {"action": "dead_letter", "table": "rejected"},
        "runtime": {"batch": {"records": records}},
    }
    stopped = kspec("run", kspec.spec({**log.spec(), **more}, "replica"), "--until-end", expect=1)
    assert "a bad record stops the program all the same" in stopped.stderr
    assert re.search(r"bad record at .* offset 7: .*a_amount_check", stopped.stderr)
    assert db.query("SELECT id FROM a") == [(1,)]

    spec = kspec.spec({**log.spec(torn_transactions="accept"), **more}, "replica")
    kspec("run", spec, "--until-end")
    assert (db.count("a"), db.count("rejected")) == (7, 1)


@pytest.mark.parametrize("torn", ["stop", "accept"])
def test_a_record_is_not_bad_for_a_table_that_has_been_widened(kspec, kafka, producer, db, torn):
    """Even in the middle of an open transaction."""
    db.execute(SCHEMA + "ALTER TABLE notes ALTER amount TYPE smallint")
    log = SourceLog(kafka, {"accounts": 1, "notes": 1})
    log.send(producer, log.commit(("accounts", "c", row(0)), ("notes", "c", row(0))))
    spec = {**log.spec(torn_transactions=torn), "runtime": {"batch": {"records": 3}}}
    spec["errors"] = {"action": "dead_letter", "table": "rejected"}
    process = kspec.start("run", kspec.spec(spec))
    wait_for_state(process, db, log, log.rows)
    db.execute("ALTER TABLE notes ALTER amount TYPE integer")
    for amount in (2**20, 2**40):
        filler = [("accounts", "c", row(n, amount=amount)) for n in range(10)]
        log.send(producer, log.commit(*filler, ("notes", "c", row(1, amount=amount)), *filler))
        if amount == 2**20:
            wait_for_state(process, db, log, log.rows)
    if torn == "stop":
        assert "bad record" in process.wait(expect=1).stderr
    else:
        process.wait_until(lambda: db.count("rejected") == 1, "the dead letter")


def test_deferrable_constraints_are_deferred(kspec, kafka, producer, db):
    db.execute("""
        CREATE TABLE a (id bigint PRIMARY KEY, parent bigint NOT NULL,
                        amount bigint UNIQUE DEFERRABLE);
        CREATE TABLE b (id bigint PRIMARY KEY, parent bigint REFERENCES a DEFERRABLE,
                        amount bigint);
        ALTER TABLE a ADD FOREIGN KEY (parent) REFERENCES b DEFERRABLE;
    """)
    log = SourceLog(kafka, {"a": 1, "b": 1})
    records = log.snapshot([(table, row(n, n, n)) for table in "ab" for n in range(20)])
    records += log.commit(("a", "c", row(20, 20, 20)), ("b", "c", row(20, 20)))
    records += log.commit(("a", "u", row(1, 1, 2)), ("a", "u", row(2, 2, 1)))
    log.send(producer, records)
    spec = kspec.spec({**log.spec(), "runtime": {"batch": {"records": 7}}})
    kspec("run", spec, "--until-end")
    assert read(db, ["a", "b"]) == log.state()

    log.send(producer, log.commit(("a", "c", row(30, 30, 30))))
    assert "a_parent_fkey" in kspec("run", spec, "--until-end", expect=1).stderr


def test_a_second_copy_stands_by(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"a": 4})
    spec = log.spec()
    spec["source"]["properties"] = {"partition.assignment.strategy": "cooperative-sticky"}
    program = kspec.jit(kspec.spec(spec))
    first = program.start()
    first.wait_for_log("reading 5 of 5 partitions")
    second = program.start()
    second.wait_until(
        lambda: "standing by" in first.stderr + second.stderr and "reading" in second.stderr
    )
    for number, survivor in enumerate([first, second]):
        log.send(producer, log.commit(*(("a", "c", row(n, amount=number)) for n in range(9))))
        wait_for_state(survivor, db, log, ["a"])
        assert set(re.findall(r"reading (\d) of", survivor.stop().stderr)) <= {"0", "5"}


def test_a_running_pipeline_takes_up_transactions_and_then_a_table(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"a": 2, "b": 2})

    def run(spec):
        for n in range(5):
            amount = log.commits
            log.send(
                producer,
                log.commit(*((table, "c", row(n + amount % 3, amount=amount)) for table in "ab")),
            )
        return kspec("run", kspec.spec(spec, log.prefix), "--until-end").stderr

    plain = log.spec(["a"])
    del plain["transforms"][0]["debezium"]["transactions"]
    run(plain)
    assert "5 records: 5 written" in run(log.spec(["a"]))
    assert "20 records: 20 written" in run(log.spec())
    assert read(db, ["a", "b"]) == log.state()

    kspec("offsets", kspec.spec(log.spec(), log.prefix), "--reset", "earliest")
    assert "40 records: 40 written" in run(log.spec())


def test_a_source_whose_log_begins_again_is_no_repeat(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"a": 1})
    log.commits = 500
    log.send(producer, log.commit(("a", "c", row(1))))
    log.commits = 0
    records = log.commit(("a", "c", row(2))) + log.commit(("a", "c", row(3)))
    for each in records:
        each.value.get("source", each.value)["ts_ms"] += 60_000
    log.send(producer, records)
    kspec("run", kspec.spec(log.spec()), "--until-end")
    assert read(db, ["a"]) == log.state()


def test_an_incremental_snapshot_fills_in_between_transactions(kspec, kafka, producer, db):
    """A child is changed before its parent has been read."""
    db.execute(SCHEMA)
    log = SourceLog(kafka, {"accounts": 2, "entries": 1})
    log.send(producer, log.snapshot([("accounts", row(1))], incremental=True))
    process = kspec.start("run", kspec.spec(log.spec()))
    process.wait_until(lambda: db.count("accounts"))
    log.send(producer, log.commit(("entries", "c", row(1, 2)), ("accounts", "u", row(1, amount=1))))
    log.send(producer, log.commit(("entries", "c", row(2, 1))))
    log.send(producer, log.snapshot([("accounts", row(2))], incremental=True))
    wait_for_state(process, db, log, ["accounts", "entries"])


@pytest.mark.parametrize(
    ("slip", "remedy"),
    [
        ("partitions", "has 2 partitions, and so does not keep the order"),
        ("metadata", "provide.transaction.metadata=true"),
        ("flattened", "take ExtractNewRecordState out"),
        ("topic", "set debezium.transactions to the connector's"),
    ],
)
def test_a_slip_in_the_setup_stops_it(kspec, kafka, producer, db, slip, remedy):
    log = SourceLog(kafka, {"a": 1, "b": 1}, metadata=False)
    if slip == "partitions":
        kafka.create_topic(log.boundaries, 2)
    (record,) = log.commit(("b" if slip == "topic" else "a", "c", row(1)))
    record.value = row(1) if slip == "flattened" else record.value
    log.send(producer, [record])
    spec = log.spec(["a"], transactions=log.topic("b") if slip == "topic" else log.boundaries)
    assert remedy in kspec("run", kspec.spec(spec), expect=1).stderr
    assert not db.count("a")


def test_a_parent_is_truncated_before_its_children_and_reloaded(kspec, kafka, producer, db):
    """A reader that began before keeps its view."""
    db.execute(SCHEMA)
    log = SourceLog(kafka, dict.fromkeys(TABLES, 2))
    spec = kspec.spec(log.spec())

    def load(ids):
        return [(table, "c", row(n, n)) for table in TABLES for n in ids]

    log.send(producer, log.commit(*load(range(9))))
    kspec("run", spec, "--until-end")
    with db.connect() as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT")
        log.send(producer, log.commit(*((table, "t", None) for table in TABLES), *load([3, 20])))
        kspec("run", spec, "--until-end")
        assert len(reader.execute("TABLE notes").fetchall()) == 9
    assert read(db, TABLES) == log.state()
