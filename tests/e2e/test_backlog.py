"""Large batches: over several connections, and by COPY where the keys of upserts are new.

Column defaults record which backend inserted each row, and with what command.
"""

import json

import pytest

from tests.e2e.numbered import HASTY
from tests.support.pgbouncer import pgbouncer
from tests.support.process import unique

WITNESSES = "pid int DEFAULT pg_backend_pid(), how text DEFAULT left(current_query(), 4)"
TABLE = f"CREATE TABLE t (id bigint PRIMARY KEY, v bigint CHECK (v >= 0), {WITNESSES})"
VALUE = {"format": "json", "fields": {"id": "int64", "v": "int64"}}
INSERT = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t"}
UPSERT = INSERT | {"mode": "upsert", "keys": "id"}
LETTERS = {"action": "dead_letter", "table": "letters"}
BATCH = 1200
OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


class Backlog:
    """Each round of records is one batch, in which even and odd ids have a partition each."""

    def __init__(self, kspec, kafka, producer, db):
        self.kspec, self.producer, self.db = kspec, producer, db
        self.topic = kafka.create_topic(partitions=2)
        self.sent = 0

    def start(self, ddl=TABLE, errors=LETTERS, sink=UPSERT, **runtime):
        self.db.execute(ddl)
        source = {"brokers": "${KAFKA_BROKERS}", "topics": self.topic, "group": unique("group")}
        spec = {
            "source": source | {"properties": HASTY, "value": VALUE},
            "sink": sink,
            "errors": errors,
            "runtime": {"batch": {"records": BATCH, "linger": "60s"}, **runtime},
        }
        self.process = self.kspec.start("run", self.kspec.spec(spec), "--log-level", "debug")
        self.process.wait_for_log("reading 2 of 2")

    def send(self, instead=()):
        """`instead` has other records for some places in the round. Returns the first id."""
        first = self.sent
        for place in range(BATCH):
            record = dict(instead).get(place, {"id": first + place, "v": 1})
            value = json.dumps(record).encode()
            self.producer.send_bytes(self.topic, value, key=b"k", partition=place % 2)
        self.producer.flush()
        self.sent += BATCH
        return first

    def stored(self):
        return self.db.value("SELECT sum(next_offset) FROM kspec_offsets")

    def backends_since(self, first):
        self.process.wait_until(lambda: self.stored() == self.sent)
        return self.db.value(f"SELECT count(DISTINCT pid) FROM t WHERE id >= {first}")

    def round(self, instead=()):
        return self.backends_since(self.send(instead))

    def warm_up(self):
        """A batch does not wait long for the second connection."""
        self.process.wait_until(lambda: self.round() == 2, "a batch on two connections")


@pytest.fixture
def backlog(kspec, kafka, producer, db):
    return Backlog(kspec, kafka, producer, db)


def test_each_connection_commits_its_own_rows_letters_and_offsets(backlog, db):
    backlog.start()
    backlog.warm_up()
    assert backlog.round({4: {"id": "x"}, 7: {"id": -7, "v": -1}, 8: {"id": -8, "v": -1}}) == 2
    assert db.count("t") == backlog.sent - 3
    assert db.value("SELECT count(DISTINCT xmin::text) FROM kspec_offsets") == 2
    together = "SELECT partition, count(*) FROM letters l JOIN kspec_offsets o USING (partition)"
    assert db.query(f"{together} GROUP BY 1 ORDER BY 1") == [(0, 2), (1, 1)]
    assert db.value("SELECT count(DISTINCT xmin::text) FROM letters") == 2
    assert f"{backlog.sent - 3} written, 3 bad" in backlog.process.stop().stderr


def test_a_key_on_two_partitions_keeps_its_batch_whole(backlog, db):
    backlog.start()
    backlog.warm_up()
    assert backlog.round({10: {"id": -1, "v": 1}, 1001: {"id": -1, "v": 2}}) == 1
    assert db.value("SELECT v FROM t WHERE id = -1") == 2
    assert "no more connections" not in backlog.process.stderr


@pytest.mark.parametrize(("key", "backends", "kept"), [("PRIMARY KEY", 1, [1]), ("", 2, [1, 2])])
def test_inserts_are_shared_unless_they_clash(backlog, db, key, backends, kept):
    backlog.start(TABLE.replace("PRIMARY KEY", key), sink=INSERT)
    backlog.warm_up()
    assert backlog.round({10: {"id": -1, "v": 1}, 1001: {"id": -1, "v": 2}}) == backends
    assert db.value("SELECT array_agg(v ORDER BY v) FROM t WHERE id = -1") == kept


@pytest.mark.parametrize(
    ("ddl", "runtime"),
    [
        (TABLE, {"connections": 1}),
        (f"{TABLE}; ALTER TABLE t ADD n serial", {}),
        (f"{TABLE}; ALTER TABLE t ADD other int UNIQUE", {}),
        (
            f"{TABLE}; CREATE TRIGGER x BEFORE UPDATE ON t FOR EACH ROW"
            " EXECUTE FUNCTION suppress_redundant_updates_trigger()",
            {},
        ),
    ],
    ids=["option", "sequence", "unique", "trigger"],
)
def test_one_connection_is_all_that_some_pipelines_open(backlog, db, ddl, runtime):
    backlog.start(ddl, **runtime)
    assert [backlog.round(), backlog.round()] == [1, 1]
    assert db.value(f"SELECT count(*) {OTHERS} AND backend_type = 'client backend'") == 1


def test_a_refused_record_stops_the_run_with_the_offsets_of_what_is_stored(backlog, db):
    backlog.start(errors={"action": "stop"})
    backlog.warm_up()
    backlog.send({601: {"id": -1, "v": -1}})
    assert "bad record at" in backlog.process.wait(expect=1).stderr
    odd = db.value("SELECT next_offset FROM kspec_offsets WHERE partition = 1")
    assert odd == (backlog.sent - BATCH + 600) // 2
    assert db.count("t") == backlog.stored()


@pytest.mark.parametrize("place", [0, 1])
def test_a_connection_that_waits_does_not_keep_the_others_locks_held(backlog, db, place):
    """The other session needs a row of the share that is done, before it lets the other go on."""
    backlog.start()
    backlog.warm_up()
    first = backlog.sent
    with db.connect() as other:
        other.execute(f"INSERT INTO t (id, v) VALUES ({first + place}, 0)")
        backlog.send()
        backlog.process.wait_for_log("kept the others waiting")
        other.execute(f"INSERT INTO t (id, v) VALUES ({first + BATCH - 1 - place}, 0)")
        other.rollback()
    assert backlog.backends_since(first) == 1
    assert db.query("SELECT v, count(*) FROM t GROUP BY v") == [(1, backlog.sent)]


def test_nothing_is_lost_when_one_connection_commits_and_the_other_does_not(backlog, db):
    backlog.start()
    backlog.warm_up()
    db.execute(
        """CREATE SEQUENCE tries;
        CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('tries') = 1 THEN RAISE 'no' USING ERRCODE = '40001'; END IF;
            RETURN NULL;
        END $$;
        CREATE TRIGGER x AFTER INSERT ON letters EXECUTE FUNCTION fail_once()"""
    )
    first = backlog.send({0: {"id": "x"}, 1: {"id": "y"}})
    backlog.process.wait_until(lambda: backlog.stored() >= first + BATCH // 2)
    backlog.process.wait_for_log("SQLSTATE 40001")
    backlog.process.wait_until(lambda: backlog.send() and backlog.stored() >= first + BATCH)
    backlog.process.stop()
    assert (db.count("t"), db.count("letters")) == (backlog.stored() - 2, 2)


def test_a_server_that_has_no_more_connections_is_no_outage(backlog, db):
    db.execute(f"ALTER DATABASE {db.name} CONNECTION LIMIT 2")
    backlog.start()
    assert backlog.round() == 1
    backlog.process.wait_for_log("no more connections .*too many")
    assert backlog.round() == 1
    assert "warn" not in backlog.process.stop().stderr


def test_the_last_connection_is_left_for_another_copy(backlog, db):
    """The test has one, and the worker another."""
    db.execute(f"ALTER DATABASE {db.name} CONNECTION LIMIT 3")
    backlog.start()
    assert backlog.round() == 1
    backlog.process.wait_for_log("no more connections .*too many")
    others = f"SELECT count(*) {OTHERS} AND backend_type = 'client backend'"
    backlog.process.wait_until(lambda: db.value(others) == 1)


def test_sigterm_cancels_every_connection_that_waits_with_its_dead_letters(backlog, db):
    backlog.start()
    backlog.warm_up()
    db.execute(
        """CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
        CREATE TRIGGER x AFTER INSERT ON letters EXECUTE FUNCTION wait()"""
    )
    first = backlog.sent
    waits = f"SELECT count(*) {OTHERS} AND wait_event = 'advisory'"
    with db.connect() as gate:
        gate.execute("SELECT pg_advisory_xact_lock(1)")
        backlog.send({0: {"id": "x"}, 1: {"id": "y"}})
        backlog.process.wait_until(lambda: db.value(waits) == 2)
        assert f"{first} written" in backlog.process.stop().stderr
        assert not db.value(waits)
    assert (db.count("t"), backlog.stored()) == (first, first)


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_a_pooler_that_has_no_more_connections_holds_nothing_up(backlog, kspec, db, mode):
    """It lets a client log in all the same, and keeps its first statement waiting."""
    with pgbouncer(db, mode, size=1) as url:
        kspec.env["DATABASE_URL"] = url
        backlog.start()
        assert [backlog.round() for _ in range(4)] == [1] * 4
        stopped = backlog.process.stop().stderr
    assert f"{backlog.sent} written" in stopped
    assert "warn" not in stopped


# Enough to repay the round trips of a COPY on a busy machine.
MANY = 30_000


def start_upserts(kspec, instead=()):
    """One batch of the ids from 0 up, with v = 1."""
    source = {"brokers": "${KAFKA_BROKERS}", "topics": "t", "group": "g", "value": VALUE}
    spec = {"source": source, "sink": UPSERT, "errors": LETTERS}
    spec["runtime"] = {"batch": {"records": MANY, "linger": "60s"}}
    values = dict(instead)
    lines = "".join(f'{{"value": {{"id": {n}, "v": {values.get(n, 1)}}}}}\n' for n in range(MANY))
    return kspec.start("run", kspec.spec(spec), "--input", kspec.write("in.jsonl", lines))


def commands(db):
    return dict(db.query("SELECT how, count(*) FROM t WHERE v = 1 GROUP BY how"))


def test_long_runs_of_new_keys_are_copied_in_their_order(kspec, db):
    db.execute(f"{TABLE}; ALTER TABLE t ADD n serial")
    db.execute(
        f"INSERT INTO t VALUES (3, 0, 0, 'old'), (9, 0, 0, 'old'), ({MANY - 2}, 0, 0, 'old')"
    )
    start_upserts(kspec).wait()
    found = commands(db)
    assert (found.pop("old"), found.pop("INSE"), list(found.values())) == (3, 9, [MANY - 12])
    assert db.value("SELECT count(DISTINCT n - id) FROM t WHERE how <> 'old'") == 1


@pytest.mark.parametrize(
    "ddl",
    [
        f"{TABLE}; INSERT INTO t SELECT generate_series(0, {MANY}, 7), 0, 0, 'INSE'",
        f"CREATE TABLE t (id bigint PRIMARY KEY, v bigint, {WITNESSES}) PARTITION BY RANGE (id);"
        " CREATE TABLE rest PARTITION OF t DEFAULT",
    ],
    ids=["scattered", "ranges"],
)
def test_other_upserts_are_not_copied(kspec, db, ddl):
    db.execute(ddl)
    start_upserts(kspec).wait()
    assert commands(db) == {"INSE": MANY}


def test_a_key_that_is_stored_after_the_lookup_is_updated(kspec, db):
    db.execute(TABLE)
    with db.connect() as other:
        other.execute("INSERT INTO t VALUES (20000, 0, 0, 'old')")
        process = start_upserts(kspec)
        waits = f"SELECT count(*) {OTHERS} AND wait_event = 'transactionid' AND query ~ 'COPY'"
        process.wait_until(lambda: db.value(waits))
    process.wait()
    assert commands(db) == {"old": 1, "INSE": MANY - 1}
    assert db.count("letters") == 0


def test_a_new_key_that_is_refused_is_one_bad_record(kspec, db):
    db.execute(TABLE)
    start_upserts(kspec, {20000: -1}).wait()
    assert (db.count("t"), db.count("letters")) == (MANY - 1, 1)
