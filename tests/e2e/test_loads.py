"""Far from the database, a backlog of inserts shares one COPY and one commit among many batches."""

import signal

import pytest

from tests.support.avro import record
from tests.support.delay import DistantDatabase
from tests.support.process import BUILD, run_tool
from tests.support.sinks import DEAD_LETTERS

RECORDS = 60_000
LATE = RECORDS - 10_000
ALWAYS_FULL = {"batch": {"bytes": "256KiB"}}  # Some 2,000 records, however slow the machine.
STORED = "SELECT count(*), count(DISTINCT id) FROM t"
HELD = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'transactionid' AND datname = %s"


@pytest.fixture
def flood(kafka, registry, topic):
    schema_id = registry.register(f"{topic}-value", record("Row", id="long", note="string"))
    command = [BUILD / "tests" / "flood", kafka.brokers, topic, 1, schema_id, RECORDS]
    return lambda: run_tool(command)


@pytest.fixture
def start(kspec, flood, topic, db):
    flood()
    db.execute("CREATE TABLE t (id bigint, note text)")
    source = {"brokers": "${KAFKA_BROKERS}", "registry": "${SCHEMA_REGISTRY_URL}", "topics": topic}
    source["value"] = "avro"
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t"}
    with DistantDatabase(db, 10) as far:

        def start(*flags, **sections):
            spec = kspec.spec({"source": source, "sink": sink, "runtime": ALWAYS_FULL, **sections})
            return kspec.start("run", spec, *flags, env={"DATABASE_URL": far.url})

        yield start


def offset(db):
    return db.value("SELECT next_offset FROM kspec_offsets")


@pytest.mark.parametrize("action", ["dead_letter", "stop"])
def test_a_refused_row_is_found_by_reading_the_load_again(start, db, action):
    db.execute(f"ALTER TABLE t ADD CHECK (id <> {LATE})")
    stops = action == "stop"
    log = start("--until-end", errors={"action": action} if stops else DEAD_LETTERS)
    log = log.wait(expect=int(stops)).stderr
    written = LATE if stops else RECORDS - 1
    assert db.query(STORED) == [(written, written)]
    assert offset(db) == (LATE if stops else RECORDS)
    assert f": {written} written" in log
    assert stops or db.query('SELECT "offset" FROM rejected') == [(LATE,)]


@pytest.mark.parametrize("ending", ["commit", "SIGTERM", "lost connection"])
def test_rows_and_offsets_commit_together(start, db, ending):
    db.execute(f"CREATE UNIQUE INDEX ON t (id) WHERE id = {LATE}")
    with db.connect() as gate:
        gate.execute(f"INSERT INTO t VALUES ({LATE})")
        sink = start()
        [(backend,)] = sink.wait_until(lambda: db.query(HELD, [db.name]), "the late row")
        assert db.count("t") == offset(db)
        if ending == "SIGTERM":
            sink.signal(signal.SIGTERM)
        elif ending == "lost connection":
            db.execute("SELECT pg_terminate_backend(%s)", [backend])
        gate.rollback()
    if ending != "SIGTERM":
        sink.wait_until(lambda: offset(db) == RECORDS)
        sink.signal(signal.SIGTERM)
    log = sink.wait().stderr
    assert f": {offset(db)} written" in log
    if ending == "commit":
        assert db.value("SELECT count(*) FROM t GROUP BY xmin ORDER BY 1 DESC LIMIT 1") > 5000
    assert db.query(STORED) == [(offset(db), offset(db))]


def test_bad_records_with_a_backlog_between_them_are_not_in_a_row(
    start, flood, producer, topic, db
):
    sink = start(errors={"action": "skip", "max_consecutive": 2})

    def send_bad_record(after):
        sink.wait_until(lambda: db.count("kspec_offsets") and offset(db) == after)
        producer.send_bytes(topic, b"?")
        producer.flush()
        sink.wait_until(lambda: offset(db) == after + 1)

    send_bad_record(RECORDS)
    sink.signal(signal.SIGSTOP)
    flood()
    sink.signal(signal.SIGCONT)
    send_bad_record(2 * RECORDS + 1)
    assert f": {2 * RECORDS} written, 2 bad" in sink.stop().stderr
