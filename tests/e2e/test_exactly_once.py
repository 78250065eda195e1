"""Nothing lost and nothing twice, whatever happens to the program or the services around it."""

import signal

import pytest

from tests.e2e.numbered import PATIENT, SCHEMA
from tests.support.process import PATIENCE, unique
from tests.support.producer import Producer

SMALL_BATCHES = {"batch": {"records": 20}}


@pytest.mark.parametrize("strategy", ["roundrobin", "cooperative-sticky"])
def test_copies_come_and_go(spread, strategy):
    spread.slow_down(0.01)
    program = spread.program(
        properties={"partition.assignment.strategy": strategy}, runtime=SMALL_BATCHES
    )
    first = program.start()
    first.wait_for_log("reading 4 of 4")
    spread.send(2000)
    second = program.start()
    second.wait_for_log("reading 2 of 4")
    spread.send(400)
    program.run("--until-end")
    assert spread.stored() == spread.ids

    first.stop()
    spread.send(100)
    second.wait_until(spread.caught_up)
    second.stop()
    assert spread.stored() == spread.ids


def test_until_end_waits_for_the_copy_that_has_the_partition(numbered):
    numbered.slow_down(0.1)
    numbered.send(400)
    program = numbered.program(runtime=SMALL_BATCHES)
    for copy in [program.start("--until-end") for _ in range(2)]:
        copy.wait()
        assert numbered.stored() == numbered.ids


def test_a_copy_frozen_in_mid_write_is_fenced(numbered):
    numbered.slow_down(0)
    program = numbered.program()
    frozen = program.start()
    with numbered.held_writes():
        numbered.send(50)
        frozen.wait_until(numbered.is_held)
        frozen.signal(signal.SIGSTOP)

    numbered.send(50)
    program.run("--until-end")
    assert numbered.stored() == numbered.ids

    frozen.signal(signal.SIGCONT)
    numbered.send(50)
    frozen.wait_until(numbered.caught_up)
    frozen.stop()
    assert numbered.stored() == numbered.ids


def test_a_write_that_waits_for_a_frozen_copy_gives_way(numbered, kafka, db):
    """Otherwise it would hold up the very rebalance that ends that copy's transaction."""
    waiting = """SELECT application_name FROM pg_stat_activity
                 WHERE datname = current_database() AND wait_event = %s"""
    db.execute("""
        CREATE TABLE numbers (id bigint PRIMARY KEY, note text);
        CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
        CREATE TRIGGER gate AFTER INSERT ON numbers EXECUTE FUNCTION pass()""")
    topic, serializer = kafka.create_topic(partitions=2), numbered.producer.avro(SCHEMA)
    numbered.producer.produce(topic, [{"id": 0}], serializer)
    program = numbered.program(
        source={"topics": topic}, sink={"mode": "upsert", "keys": ["id"], "newer_by": "note"}
    )
    copies = {name: program.start(env={"PGAPPNAME": name}) for name in ("one", "other")}
    for copy in copies.values():
        copy.wait_for_log("reading 1 of 2")
    copy.wait_until(numbered.stored)

    with db.connect() as gate:
        gate.execute("SELECT pg_advisory_xact_lock(1)")
        numbered.producer.produce(topic, [{"id": 1}, {"id": 2}], serializer, partition=0)
        [(name,)] = copy.wait_until(lambda: db.query(waiting, ["advisory"]))
        numbered.producer.produce(topic, [{"id": 1}], serializer, partition=1)
        copy.wait_until(lambda: db.query(waiting, ["transactionid"]))
        copies.pop(name).signal(signal.SIGSTOP)
    [survivor] = copies.values()
    survivor.wait_until(lambda: numbered.stored() == [0, 1, 2])
    assert "holds up a rebalance" in survivor.stop().stderr


@pytest.mark.apache_kafka("transactions")
def test_offsets_pass_markers_and_aborted_records(numbered, kafka, registry):
    writer = Producer(kafka.brokers, registry, {"transactional.id": unique("writer")})
    writer.kafka.init_transactions(PATIENCE)
    writer.kafka.begin_transaction()
    committed = numbered.send(3, producer=writer)
    writer.kafka.commit_transaction(PATIENCE)
    writer.kafka.begin_transaction()
    numbered.send(2, producer=writer)
    writer.kafka.abort_transaction(PATIENCE)

    running = numbered.program().start()
    running.wait_until(lambda: numbered.stored() and numbered.offsets() == [7])
    running.stop()
    assert numbered.stored() == committed
    assert numbered.db.value("SELECT leader_epoch FROM kspec_offsets") == 0
    numbered.db.execute("TRUNCATE numbers")
    numbered.program().run("--until-end", "--group", unique("again"))
    assert numbered.stored() == committed


def test_a_database_crash_is_waited_out_within_the_group(spread, postgres):
    spread.slow_down(0.02)
    spread.send(600)
    running = spread.program(
        properties={"max.poll.interval.ms": 1500}, runtime=SMALL_BATCHES
    ).start("--log-level=debug")
    running.wait_until(spread.stored)
    before = len(running.stderr)
    postgres.crash()
    spread.send(4)  # It may have written all the others by now.
    # Six waits take at least three seconds: twice the time that the group allows for silence.
    running.wait_until(lambda: running.stderr.count("PostgreSQL") >= 7)
    postgres.start()
    running.wait_until(spread.caught_up)
    log = running.stop().stderr

    assert spread.stored() == spread.ids
    assert log.count("warn:") == 1
    assert "reading 4 of 4" not in log[before:]
    assert "writing again" in log


def test_a_registry_outage_makes_no_bad_record(numbered, registry):
    running = numbered.program(errors={"action": "skip"}).start()
    running.wait_for_log("reading 1 of 1")
    registry.fail(503, path="/schemas/ids")
    numbered.send(5)
    running.wait_for_log("503.*retrying")
    registry.recover()
    running.wait_until(numbered.caught_up)
    running.stop()
    assert numbered.stored() == numbered.ids


def test_a_broker_outage_is_waited_out(kspec, mock_kafka, registry, db):
    topic = mock_kafka.create_topic()
    producer = Producer(mock_kafka.brokers, registry, {"log_level": 0})
    serializer = producer.avro(SCHEMA)
    producer.produce(topic, [{"id": 0}], serializer)
    spec = kspec.spec(f"""
        source:
          brokers: ${{KAFKA_BROKERS}}
          registry: ${{SCHEMA_REGISTRY_URL}}
          topics: {topic}
          value: avro
          properties: {{reconnect.backoff.max.ms: 200}}
        sink: {{dialect: postgres, url: "${{DATABASE_URL}}", table: numbers, create: true}}
    """)
    running = kspec.start("run", spec)
    running.wait_until(lambda: db.count("numbers") == 1)
    mock_kafka.stop()
    running.wait_for_log("Kafka.*retrying")
    mock_kafka.start()
    producer.produce(topic, [{"id": 1}], serializer)
    running.wait_until(lambda: db.count("numbers") >= 2)

    mock_kafka.stop()
    running.stop()
    assert db.query("SELECT id FROM numbers ORDER BY id") == [(0,), (1,)]


def test_a_database_that_falls_behind_an_idle_pipeline_is_filled_again(numbered, db):
    """As in a failover behind a pooler, which breaks no connection."""
    numbered.send(10)
    running = numbered.program(properties={"topic.metadata.refresh.interval.ms": 200}).start()
    running.wait_until(numbered.caught_up)
    db.execute("DELETE FROM numbers WHERE id >= 4; UPDATE kspec_offsets SET next_offset = 4")
    running.wait_until(numbered.caught_up)
    running.stop()
    assert numbered.stored() == numbered.ids


def test_until_end_goes_back_to_an_end_that_the_database_has_lost(spread, db):
    one_at_a_time = {"batch": {"records": 1}}
    program = spread.program(properties={"max.partition.fetch.bytes": 1}, runtime=one_at_a_time)
    for _ in range(40):
        spread.send()
    program.run("--until-end")
    spread.send()  # To partition 0, so that the others are at their ends.

    writer = """SELECT pid FROM pg_locks WHERE relation = 'numbers'::regclass
                AND mode = 'RowExclusiveLock' AND NOT granted"""
    with db.connect() as crash, crash.transaction():
        crash.execute("LOCK numbers")
        running = program.start("--until-end")
        ((pid,),) = running.wait_until(lambda: db.query(writer))
        crash.execute("DELETE FROM numbers WHERE id % 4 = 1")
        crash.execute("UPDATE kspec_offsets SET next_offset = 0 WHERE partition = 1")
        running.signal(signal.SIGSTOP)  # So that it comes back to a database that has lost them.
        crash.execute("SELECT pg_terminate_backend(%s)", [pid])
    running.signal(signal.SIGCONT)
    running.wait()
    assert spread.stored() == spread.ids


def test_at_least_once_loses_nothing_to_a_kill(numbered):
    numbered.slow_down(0.02)
    numbered.send(600)
    program = numbered.program(sink={"delivery": "at_least_once"}, runtime=SMALL_BATCHES)
    running = program.start()
    running.wait_until(numbered.stored)
    running.kill()
    program.run("--until-end")
    assert set(numbered.stored()) == set(numbered.ids)


def test_at_least_once_keeps_its_offsets_in_the_group(spread, kafka, db):
    program = spread.program(sink={"delivery": "at_least_once"}, properties=PATIENT)
    for _ in range(2):
        spread.send(40)
        program.run("--until-end")
    assert spread.stored() == spread.ids
    assert db.value("SELECT to_regclass('kspec_offsets')") is None
    assert sum(kafka.committed(spread.group).values()) == 80

    spread.send(4)
    spread.program(properties=PATIENT).run("--until-end")
    assert spread.stored() == spread.ids
