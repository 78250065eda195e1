"""What the database itself has to ensure while a sink runs: offsets, fencing, changing tables."""

import signal

import pytest

from tests.support.avro import record
from tests.support.postgres import PASSWORD, USER
from tests.support.process import unique
from tests.support.sinks import DEAD_LETTERS

ROW = record("Row", id="long")
POSITION = "SELECT next_offset, owner_epoch FROM kspec_offsets"
WAITING = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = %s"


class Pipeline:
    """One partition of numbered records, into table t."""

    def __init__(self, kspec, producer, topic, db):
        self.kspec, self.producer, self.topic, self.db = kspec, producer, topic, db
        source = {
            "brokers": "${KAFKA_BROKERS}",
            "registry": "${SCHEMA_REGISTRY_URL}",
            "topics": "${TOPIC}",
            "value": "avro",
            "properties": {"session.timeout.ms": 6000},
        }
        sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t"}
        self.spec = kspec.spec({"source": source, "sink": sink, "errors": DEAD_LETTERS})
        db.execute("CREATE TABLE t (id bigint)")

    def produce(self, *ids, **options):
        rows = [{"id": number} for number in ids]
        self.producer.produce(self.topic, rows, self.producer.avro(ROW), **options)

    def drain(self, **options):
        return self.kspec("run", self.spec, "--until-end", **options)

    def start(self, *ids):
        """A sink that has written these records, and waits for more."""
        self.produce(*ids)
        process = self.kspec.start("run", self.spec)
        self.wait_for(process, len(ids))
        return process

    def wait_for(self, process, count):
        process.wait_until(lambda: self.db.count("t") >= count, f"{count} rows")

    def wait_for_lock(self, process):
        return process.wait_until(lambda: self.db.query(WAITING, [self.db.name]), "a lock wait")

    def ids(self):
        return [number for (number,) in self.db.query("SELECT id FROM t ORDER BY 1")]


@pytest.fixture
def topic(kafka):
    return kafka.create_topic(config={"message.timestamp.after.max.ms": str(2**63 - 1)})


@pytest.fixture
def pipeline(kspec, producer, topic, db, kafka, registry):
    return Pipeline(kspec, producer, topic, db)


def test_a_new_owner_ends_the_transaction_of_a_frozen_one(pipeline, db):
    frozen = pipeline.start(0)
    with db.connect() as gate:
        gate.execute("LOCK TABLE t IN SHARE MODE")
        pipeline.produce(*range(1, 100))
        [(backend,)] = pipeline.wait_for_lock(frozen)
        frozen.signal(signal.SIGSTOP)
    assert f"ended backend {backend}" in pipeline.drain().stderr
    frozen.signal(signal.SIGCONT)
    pipeline.produce(100)
    pipeline.wait_for(frozen, 101)
    frozen.stop()
    assert pipeline.ids() == list(range(101))


def test_a_retyped_column_is_not_written_with_the_old_types_bytes(pipeline, db):
    process = pipeline.start(1)
    with db.connect() as owner:
        owner.execute("ALTER TABLE t ALTER id TYPE float8")
        pipeline.produce(*range(100, 150))
        pipeline.wait_for_lock(process)
    pipeline.wait_for(process, 51)
    process.stop()
    assert pipeline.ids() == [1, *range(100, 150)]


def test_a_table_that_is_swapped_for_another_is_followed(pipeline, db):
    process = pipeline.start(1)
    db.execute("ALTER TABLE t RENAME TO old; CREATE TABLE t (id numeric)")
    pipeline.produce(*range(50))
    pipeline.wait_for(process, 50)
    db.execute("ALTER TABLE t SET UNLOGGED")
    pipeline.produce(50)
    assert "unlogged" in process.wait(expect=1).stderr
    assert pipeline.ids() == list(range(50))


def test_a_read_only_database_is_an_outage(pipeline, db):
    process = pipeline.start(0)
    others = f"usename = '{USER}' AND starts_with(application_name, 'kspec-')"
    db.server.execute(f"ALTER DATABASE {db.name} SET default_transaction_read_only = on")
    db.server.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
    pipeline.produce(1)
    process.wait_until(lambda: "in a read-only transaction" in db.server.log)
    db.server.execute(f"ALTER DATABASE {db.name} RESET default_transaction_read_only")
    pipeline.wait_for(process, 2)
    process.stop()
    assert (pipeline.ids(), db.count("rejected")) == ([0, 1], 0)


def test_a_role_needs_no_right_to_create_tables_that_are_there(pipeline, kspec, db):
    pipeline.produce(1, -1)
    role = unique("writer")
    db.server.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
    env = {"DATABASE_URL": db.server.url(db.name, role)}
    assert "kspec plan --sql" in pipeline.drain(env=env, expect=1).stderr

    db.execute("DROP TABLE t")
    db.execute(kspec("plan", pipeline.spec, "--sql").stdout)
    db.execute(f"""
        ALTER TABLE t ADD CHECK (id > 0);
        GRANT INSERT ON t, rejected TO {role};
        GRANT SELECT, INSERT, UPDATE ON kspec_offsets TO {role}""")
    pipeline.drain(env=env)
    assert (pipeline.ids(), db.count("rejected")) == ([1], 1)


def test_a_dead_letter_keeps_its_record_and_leaves_when_replayed(pipeline, kspec, db):
    db.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 5)")
    headers = [("a", b"text"), ("a", b"\xff\0"), ("none", None), ("", b"")]
    pipeline.produce(1, 5, 9, headers=headers, timestamp=1585353217910, key=lambda _: b"\0k")
    pipeline.produce(7, timestamp=2**62)
    pipeline.drain()
    letters = 'SELECT "offset", timestamp::text, key, substr(value, 6) FROM rejected ORDER BY id'
    assert db.query(letters) == [
        (1, "2020-03-27 23:53:37.91+00", b"\0k", b"\x0a"),
        (2, "2020-03-27 23:53:37.91+00", b"\0k", b"\x12"),
        (3, "infinity", None, b"\x0e"),
    ]
    assert db.value("SELECT headers FROM rejected ORDER BY id LIMIT 1") == [
        {"name": "a", "value": "text"},
        {"name": "a", "value_hex": "ff00"},
        {"name": "none", "value": None},
        {"name": "", "value": ""},
    ]

    db.execute("ALTER TABLE t DROP CONSTRAINT small, ADD CHECK (id < 9)")
    kspec("replay", pipeline.spec, expect=None)
    assert pipeline.ids() == [1, 5, 7]
    assert db.query('SELECT "offset" FROM rejected') == [(2,)]
    assert db.query(POSITION) == [(4, 1)]
