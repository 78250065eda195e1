"""Schemas, tables and topics that change while a pipeline runs."""

import signal

import pytest
from confluent_kafka.admin import NewPartitions

from tests.e2e.numbered import ID, NOTE, SCHEMA, schema
from tests.support.process import PATIENCE
from tests.support.producer import Producer
from tests.support.registry import Registry

WIDER = schema(ID, NOTE, {"name": "size", "type": ["null", "int"], "default": None})
WATCHFUL = {"topic.metadata.refresh.interval.ms": 200}


def send_wider(numbered):
    return numbered.send(1, serializer=numbered.producer.avro(WIDER), size=5)


def test_a_new_version_is_compiled_on_sight_and_evolves_the_table(numbered, compile_spec, db):
    running = compile_spec(numbered.spec(sink={"evolve": True})).start()
    numbered.send(1)
    running.wait_until(numbered.caught_up)
    send_wider(numbered)
    numbered.send(1)
    running.wait_until(numbered.caught_up)
    assert running.stop().stderr.count("compiled a new value schema") == 1
    assert db.query("SELECT id, size FROM numbers ORDER BY id") == [(0, None), (1, 5), (2, None)]


def test_an_incompatible_version_stops_it_as_check_would(numbered, kspec):
    spec = numbered.spec()
    program = kspec.build(spec)
    numbered.send(2)
    program.run("--until-end")
    numbered.send(1)
    send_wider(numbered)

    log = program.run(expect=1).stderr
    checked = kspec("check", spec, "--target", expect=1).stderr.splitlines()[0]
    assert checked[checked.index("error[") :] in log
    assert (numbered.stored(), numbered.offsets()) == ([0, 1, 2], [3])

    numbered.program(sink={"evolve": True}).run("--until-end")
    assert numbered.stored() == numbered.ids


@pytest.mark.parametrize("rejected", [0, 1])
def test_a_column_added_by_hand_makes_room_for_a_new_version(numbered, db, rejected):
    running = numbered.program(errors={"action": "skip", "incompatible_schema": "bad_record"})
    running = running.start()
    numbered.send(1)
    running.wait_until(numbered.caught_up)
    if rejected:
        send_wider(numbered)
        running.wait_for_log("skipped a bad record")
    db.execute("ALTER TABLE numbers ADD size integer")
    [last] = send_wider(numbered)
    running.wait_until(lambda: db.count("numbers") == 2)
    running.stop()
    assert db.query("SELECT id, size FROM numbers ORDER BY id") == [(0, None), (last, 5)]


def test_an_incompatible_version_can_be_a_bad_record_instead(numbered, kspec, db):
    errors = {"action": "dead_letter", "table": "rejected", "incompatible_schema": "bad_record"}
    program = kspec.build(numbered.spec(errors=errors))
    good = numbered.send(1)
    program.run("--until-end")
    for _ in range(2):
        send_wider(numbered)
        good += numbered.send(1)
    program.run("--until-end")
    assert numbered.stored() == good
    assert db.value("SELECT count(*) FROM rejected WHERE error LIKE '%size%'") == 2


def test_a_frozen_binary_asks_for_a_rebuild(numbered, kspec, db):
    program = kspec.build(numbered.spec(sink={"evolve": True}), "--frozen")
    numbered.send(1)
    send_wider(numbered)
    assert "frozen; rebuild it" in program.run(expect=1).stderr
    assert numbered.stored() == [0]

    db.execute("ALTER TABLE numbers ALTER id TYPE integer")
    assert "kspec build --target" in program.run(expect=1).stderr


def test_a_binary_runs_against_a_registry_with_other_ids(numbered, kspec, kafka):
    program = kspec.build(numbered.spec(), "--frozen")
    with Registry(first_id=9000) as other:
        numbered.send(3, serializer=Producer(kafka.brokers, other).avro(SCHEMA))
        program.run("--until-end", env={"SCHEMA_REGISTRY_URL": other.url})
    assert numbered.stored() == numbered.ids


def test_a_mismatch_is_found_before_any_record(numbered, kspec, db):
    program = kspec.build(numbered.spec())
    db.execute("CREATE TABLE numbers (id uuid, note text)")
    message = program.run(expect=1).stderr
    assert "error[" in message and "uuid" in message


@pytest.mark.parametrize("before, after", [("bigint", "numeric"), ("smallint", "bigint")])
def test_a_column_is_retyped_underneath(numbered, db, before, after):
    """The second pair has a value that only the new type holds, so no row shows the change."""
    db.execute(f"CREATE TABLE numbers (id {before} NOT NULL, note text)")
    running = numbered.program().start()
    numbered.send(1)
    running.wait_until(numbered.caught_up)
    db.execute(f"ALTER TABLE numbers ALTER id TYPE {after}")
    numbered.send(1, id=100_000)
    running.wait_until(numbered.caught_up)
    running.stop()
    assert numbered.stored() == [0, 100_000]


@pytest.mark.apache_kafka("adding partitions")
def test_an_added_partition_is_read_from_its_beginning(numbered, kafka):
    running = numbered.program(source={"start": "latest"}, properties=WATCHFUL).start()
    running.wait_for_log("reading 1 of 1")
    running.signal(signal.SIGSTOP)
    topic, client = numbered.topic, numbered.producer.kafka
    kafka.admin.create_partitions([NewPartitions(topic, 2)])[topic].result(PATIENCE)
    running.wait_until(
        lambda: len(client.list_topics(topic, PATIENCE).topics[topic].partitions) == 2
    )
    numbered.partitions = 2
    numbered.send(4)
    running.signal(signal.SIGCONT)
    running.wait_until(numbered.caught_up)
    running.stop()
    assert numbered.offsets() == [2, 2]


def test_a_topic_recreated_underneath_stops_it(numbered, kafka, registry):
    running = numbered.program().start()
    numbered.send(2)
    running.wait_until(numbered.caught_up)
    running.signal(signal.SIGSTOP)
    kafka.delete_topic(numbered.topic)
    kafka.create_topic(numbered.topic)
    numbered.send(5, producer=Producer(kafka.brokers, registry))
    running.signal(signal.SIGCONT)
    assert "created again" in running.wait(expect=1).stderr
    assert numbered.stored() == [0, 1]


def test_topics_regex_takes_new_topics_with_their_own_schemas(numbered, compile_spec, kafka, db):
    first, producer = numbered.topic, numbered.producer
    source = {"topics": None, "topics_regex": rf"{first}(-\w+)?"}
    spec = numbered.spec(source=source, properties=WATCHFUL, sink={"table": "${topic}"})
    running = compile_spec(spec).start()
    numbered.send(2)
    running.wait_until(lambda: db.count(first) == 2)

    other = schema({"name": "word", "type": "string"}, name="Other")
    words, same, unrelated = (
        kafka.create_topic(name) for name in (f"{first}-words", f"{first}-same", f"x{first}")
    )
    producer.produce(words, [None, {"word": "hello"}], producer.avro(other))
    producer.produce(same, [{"id": 9}], producer.avro(SCHEMA))
    producer.produce(unrelated, [b"garbage"])
    running.wait_until(lambda: db.count(words) and db.count(same))
    running.stop()
    assert db.query(f'TABLE "{words}"') == [("hello",)]
    assert db.query(f'TABLE "{same}"') == [(9, None)]
