"""Never stuck, never silent: waits are told, SIGTERM ends them, and batches shrink to pass."""

import contextlib
import re
import shutil
import signal
import socket
import time

import pytest

from tests.e2e.numbered import PATIENT
from tests.e2e.test_handler import EXAMPLE, edit
from tests.e2e.test_metrics import ANY_PORT, Pages
from tests.support.process import LOOPBACK, PATIENCE, unique
from tests.support.producer import Producer

SECONDS_TO_STOP = 10
GIVING_UP = "warn: stopping without waiting any longer for "


@contextlib.contextmanager
def holding(db, statement):
    """Yields the id of a backend that has run it, and stays in its transaction."""
    with db.connect(application_name="holder") as holder:
        holder.execute(statement)
        yield holder.info.backend_pid


def blocked_backends(db):
    return db.value("""SELECT count(*) FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock'""")


def stop_in_time(running):
    running.signal(signal.SIGTERM)
    return running.wait(timeout=SECONDS_TO_STOP).stderr


def test_a_table_lock_is_told_with_its_holder_and_ends_readiness(numbered):
    running = numbered.program(runtime=ANY_PORT).start()
    pages = Pages(running)
    numbered.send()
    pages.wait_for_written(1)
    with holding(numbered.db, "LOCK numbers") as holder:
        numbered.send()
        running.wait_for_log(
            r"info: waiting \d+ s for PostgreSQL at .*: backend \d+ waits for \w+Lock on numbers, "
            rf"behind backend {holder} \(holder, user \w+, idle in transaction for \d+ s\)"
        )
        waits = pages.samples("kspec_wait_seconds", "for")
        assert waits.pop("sink") >= 5
        assert set(waits.values()) == {0}
        running.wait_for_log(rf"warn: waiting \d+ s for PostgreSQL .* behind backend {holder}")
        assert pages.get("/readyz") == (503, "waiting for the sink\n")
    running.wait_for_log("no longer waiting for PostgreSQL")
    pages.wait_for_written(2)
    pages.wait_for_readiness(200)
    assert running.stop().stderr.count("warn:") == 1


@pytest.mark.parametrize("table", ["numbers", "kspec_offsets"])
def test_sigterm_cancels_a_wait_for_a_lock(numbered, table):
    """The second is met at the start. No backend is left in the lock's queue."""
    numbered.send()
    numbered.program().run("--until-end")
    numbered.send()
    with holding(numbered.db, f"LOCK {table} IN ACCESS EXCLUSIVE MODE"):
        running = numbered.program().start()
        running.wait_until(lambda: blocked_backends(numbered.db), "the wait")
        assert GIVING_UP + "PostgreSQL at" in stop_in_time(running)
        assert not blocked_backends(numbered.db)
    numbered.program().run("--until-end")
    assert numbered.stored() == numbered.ids


@pytest.mark.parametrize(("ignored", "left_behind"), [(1, 0), (1000, 1)])
def test_a_failure_is_told_though_another_worker_misses_its_cancellation(
    spread, ignored, left_behind
):
    """The outer handler takes a cancellation that comes while the inner one handles another."""
    spread.db.execute(f"""
        CREATE TABLE numbers (id bigint NOT NULL, note text);
        CREATE FUNCTION doze() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
            FOR i IN 1..{ignored} LOOP
                BEGIN
                    FOR j IN 2..{ignored} LOOP
                        BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN END;
                    END LOOP;
                    PERFORM pg_sleep(600);
                EXCEPTION WHEN query_canceled THEN END;
            END LOOP;
            PERFORM pg_sleep(600); RETURN NULL; END';
        CREATE TRIGGER doze AFTER INSERT ON numbers EXECUTE FUNCTION doze()""")
    asleep = """SELECT count(*) FROM pg_stat_activity
                WHERE datname = current_database() AND wait_event = 'PgSleep'"""
    running = spread.program(runtime={"workers": 2}, properties=PATIENT).start()
    running.wait_until(lambda: running.stderr.count("reading 2 of 4") == 2, "both to read")
    spread.send()
    running.wait_until(lambda: spread.db.value(asleep), "the write")
    spread.producer.send(spread.topic, b"garbage", partition=1)
    spread.producer.flush()
    assert "error: bad record at" in running.wait(expect=1).stderr
    assert spread.db.value(asleep) == left_behind


def test_a_silent_registry_is_told_and_left_behind(kspec, producer, topic, db, kafka):
    kspec.write(
        "row.avsc", '{"type": "record", "name": "R", "fields": [{"name": "n", "type": "int"}]}'
    )
    producer.produce(topic, [b"\0\0\0\0\7\2"])
    with socket.create_server((LOOPBACK, 0)) as mute:
        source = {
            "brokers": kafka.brokers,
            "topics": topic,
            "registry": f"http://{LOOPBACK}:{mute.getsockname()[1]}",
            "value": {"format": "avro", "schema": "row.avsc"},
        }
        sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "create": True}
        running = kspec.start("run", kspec.spec({"source": source, "sink": sink}))
        running.wait_for_log(r"waiting \d+ s for the schema registry at \S+ to answer /schemas/")
        assert GIVING_UP + "the schema registry" in stop_in_time(running)


def test_a_handler_that_never_returns_is_told_and_left_behind(kspec):
    shutil.copytree(EXAMPLE, kspec.folder, dirs_exist_ok=True)
    edit(kspec.folder / "orders.c", "bool durable", "sleep(3600);\n    bool durable")
    running = kspec.start("run", "orders.yaml", "--input", "orders.jsonl", env={"TOTALS": "totals"})
    running.wait_for_log(r"waiting \d+ s for the c sink to write a batch")
    assert GIVING_UP + "the c sink" in stop_in_time(running)


@pytest.mark.parametrize(
    ("session", "complaint"),
    [(120_000, "a partition's leader does not answer"), (1500, "the coordinator of group g")],
)
def test_a_silent_broker_is_told(kspec, mock_kafka, session, complaint):
    """No connection breaks, and an idle consumer has nothing that could fail."""
    properties = {"session.timeout.ms": session, "heartbeat.interval.ms": 100}
    source = {"brokers": mock_kafka.brokers, "topics": mock_kafka.create_topic(), "value": "string"}
    sink = {"dialect": "kafka", "topic": mock_kafka.create_topic(), "value": "string"}
    sink["delivery"] = "at_least_once"
    spec = kspec.spec({"source": {**source, "group": "g", "properties": properties}, "sink": sink})
    running = kspec.start("run", spec)
    running.wait_for_log("reading 1 of 1")
    running.wait_until(lambda: mock_kafka.committed("g"), "the start to be recorded")
    mock_kafka.fall_silent()
    running.wait_for_log(rf"waiting \d+ s for .*{complaint}")
    stop_in_time(running)


@pytest.mark.apache_kafka("transactions")
def test_an_open_transaction_shows_in_the_lag_the_log_and_offsets(numbered, kafka, registry):
    running = numbered.program(runtime=ANY_PORT).start()
    pages = Pages(running)
    numbered.send(2)
    writer = Producer(kafka.brokers, registry, {"transactional.id": unique("writer")})
    writer.kafka.init_transactions(PATIENCE)
    writer.kafka.begin_transaction()
    numbered.send(1, producer=writer)
    numbered.send(4)

    place = f"topic {numbered.topic}, partition 0"
    running.wait_for_log(rf"waiting \d+ s for a producer to end its transaction in {place}.* 2")
    pages.wait_for_lag({"0": 5})
    assert pages.samples("kspec_wait_seconds", "for")["records"] >= 5
    assert pages.get("/readyz")[0] == 200
    shown = numbered.program().run("offsets")
    assert shown.stdout.split()[-3:] == ["2", "7", "5"]
    assert f"{place}: an open transaction holds back the offsets from 2" in shown.stderr

    writer.kafka.commit_transaction(PATIENCE)
    pages.wait_for_lag({"0": 0})
    running.wait_until(lambda: not pages.samples("kspec_wait_seconds", "for")["records"])
    assert numbered.stored() == numbered.ids
    assert "open transaction" not in numbered.program().run("offsets").stderr


def limit_statements(db, too_slow):
    """A statement times out if `too_slow` holds of its rows, `added`, on any machine."""
    db.execute(f"""
        CREATE TABLE numbers (id bigint NOT NULL, note text);
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM pg_sleep(60) FROM added HAVING {too_slow}; RETURN NULL; END';
        CREATE TRIGGER dawdle AFTER INSERT ON numbers REFERENCING NEW TABLE AS added
            EXECUTE FUNCTION dawdle();
        ALTER DATABASE {db.name} SET statement_timeout = '500ms'""")


def test_batches_shrink_until_they_pass_and_grow_back(numbered, kafka, registry):
    """The topic has one compressed batch, which is entered in the middle after each failure."""
    limit_statements(numbered.db, "count(*) > 300")
    packing = {"compression.type": "lz4", "linger.ms": 60_000}
    numbered.send(1200, producer=Producer(kafka.brokers, registry, packing))
    running = numbered.program(runtime={"batch": {"records": 1000}}).start()
    running.wait_until(numbered.caught_up)
    assert re.search(r"a batch of \d+ records failed after .* holds at most", running.stderr)

    numbered.db.execute("SET statement_timeout = 0; DROP TRIGGER dawdle ON numbers")
    while "back at their full size" not in running.stderr:
        assert len(numbered.ids) < 100_000, running
        numbered.send(2000, producer=Producer(kafka.brokers, registry, packing))
        running.wait_until(numbered.caught_up)
    running.stop()
    assert numbered.stored() == numbered.ids


def test_the_batches_of_an_input_shrink_too(numbered):
    limit_statements(numbered.db, "count(*) > 30")
    lines = "".join(f'{{"value": {{"id": {number}}}}}\n' for number in range(50))
    numbered.program().run("--input", "-", stdin=lines)
    assert numbered.stored() == list(range(50))


def test_a_record_that_times_out_alone_is_named_and_is_no_bad_record(numbered):
    limit_statements(numbered.db, "bool_or(id = 2)")
    numbered.send(4)
    running = numbered.program(errors="skip").start()
    running.wait_for_log(
        rf"warn: the record at topic {numbered.topic}, .* offset 2 fails even alone"
    )
    assert numbered.stored() == [0, 1]
    numbered.db.execute("SET statement_timeout = 0; DROP TRIGGER dawdle ON numbers")
    running.wait_until(numbered.caught_up)
    assert running.stop().stderr.count("fails even alone") == 1
    assert numbered.stored() == numbered.ids


def commits(db):
    return db.value("SELECT count(DISTINCT xmin::text) FROM numbers")


def test_a_trickle_shares_its_commits(numbered):
    """Commits of small batches begin at least 40 ms apart, however slow the machine is."""
    running = numbered.program().start()
    numbered.send()
    running.wait_until(numbered.caught_up)
    started = time.monotonic()
    eager = Producer(numbered.kspec.env["KAFKA_BROKERS"], None, {"linger.ms": 0})
    for _ in range(30):
        numbered.send(producer=eager)
    running.wait_until(numbered.caught_up)
    assert commits(numbered.db) <= 2 + (time.monotonic() - started) / 0.04


def test_a_linger_that_is_written_out_is_kept(numbered):
    """Not even the audit, which comes with each refresh, ends it."""
    runtime = {"batch": {"records": 5, "linger": "1h"}}
    refresh = {"topic.metadata.refresh.interval.ms": 50}
    running = numbered.program(runtime=runtime, properties=refresh).start()
    running.wait_for_log("reading 1 of 1")
    for _ in range(7):
        numbered.send()
        time.sleep(0.1)
    running.wait_until(lambda: numbered.db.count("numbers") >= 5)
    assert (numbered.stored(), commits(numbered.db)) == (numbered.ids[:5], 1)
    running.stop()
    numbered.program(runtime=runtime).run("--until-end")
    assert numbered.stored() == numbered.ids
