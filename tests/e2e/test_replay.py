"""What dead letters hold, and what a replay or a backfill may do with old records."""

import json
import time

import pytest
from confluent_kafka.admin import ConfigResource

from tests.e2e.numbered import SCHEMA, Numbered
from tests.e2e.test_bad_records import GUARDED, MEND, TO_TABLE
from tests.support.process import PATIENCE, unique

MONTH = 30 * 24 * 3600 * 1000
DELETING = {"keys": ["id"], "keys_from": "key", "tombstones": "delete"}


def to_topic(name, **more):
    return {"action": "dead_letter", "topic": name, **more}


@pytest.mark.apache_kafka("topic settings")
def test_a_letter_of_an_old_record_is_stamped_now_and_kept(numbered, compile_spec, kafka, db):
    started = int(time.time() * 1000)
    db.execute(GUARDED + "; ALTER TABLE numbers ADD at bigint")
    numbered.send(1, note="rude", timestamp=started - MONTH)
    letters = unique("letters")
    stamp = [{"sql": "SELECT *, epoch_millis($timestamp) AS at FROM t"}]
    program = compile_spec(numbered.spec(errors=to_topic(letters), transforms=stamp))
    program.run("--until-end")

    (letter,) = kafka.consume(letters)
    assert letter.timestamp()[1] >= started
    assert int(dict(letter.headers())["__connect.errors.timestamp"]) == started - MONTH
    (answer,) = kafka.admin.describe_configs([ConfigResource("topic", letters)]).values()
    settings = answer.result(PATIENCE)
    assert (settings["retention.ms"].value, settings["retention.bytes"].value) == ("-1", "-1")

    db.execute(MEND)
    program.run("replay")
    assert db.query("SELECT id, at FROM numbers") == [(0, started - MONTH)]


@pytest.mark.apache_kafka("topic settings")
def test_a_compacted_topic_takes_no_letters(numbered, kafka):
    letters = kafka.create_topic(config={"cleanup.policy": "compact"})
    numbered.send_garbage(2, key=b"same")
    assert "is compacted" in numbered.program(errors=to_topic(letters)).run(expect=1).stderr
    other = unique("letters")
    numbered.program(errors=to_topic(other)).run("--until-end")
    assert len(kafka.consume(other)) == 2


@pytest.mark.apache_kafka("creating topics")
def test_a_letter_that_is_in_the_topic_twice_is_replayed_once(numbered, kafka, producer, db):
    db.execute(GUARDED)
    numbered.send(2, note="rude")
    letters = unique("letters")
    program = numbered.program(errors=to_topic(letters))
    program.run("--until-end")
    for letter in kafka.consume(letters):
        producer.send_bytes(letters, letter.value(), headers=letter.headers())
    producer.flush()

    db.execute(MEND)
    program.run("replay")
    assert numbered.stored() == [0, 1]


@pytest.mark.apache_kafka("deleting records")
@pytest.mark.parametrize("place", ["table", "topic"])
def test_letters_of_coordinates_are_replayed_from_kafka(
    kspec, compile_spec, kafka, registry, producer, db, place
):
    numbered = Numbered(kspec, kafka, registry, producer, db, partitions=3)
    db.execute(GUARDED)
    for _ in range(3):
        numbered.send(3, note="rude")
        numbered.send(3)
    letters = unique("letters")
    errors = {"action": "dead_letter", place: letters, "keep": "coordinates"}
    program = compile_spec(numbered.spec(errors=errors))
    program.run("--until-end")

    def contents():
        if place == "table":
            return db.query(f'SELECT key, value FROM "{letters}"')
        return [(letter.key(), letter.value()) for letter in kafka.consume(letters)]

    assert contents() == [(None, None)] * 9

    db.execute(MEND)
    kafka.delete_records(numbered.topic, 1)  # takes id 0
    for _ in range(2):
        assert "offset 0: the letter holds only its coordinates" in program.run("replay").stderr
        assert numbered.stored() == numbered.ids[1:]
    assert len(contents()) == (1 if place == "table" else 11)


@pytest.mark.apache_kafka("deleting topics")
def test_coordinates_do_not_fetch_a_record_of_a_later_topic(numbered, kafka, db):
    db.execute(GUARDED)
    numbered.send(1, note="rude", timestamp=int(time.time() * 1000) - 1000)
    program = numbered.program(errors={**TO_TABLE, "keep": "coordinates"})
    program.run("--until-end")
    kafka.delete_topic(numbered.topic)
    kafka.create_topic(numbered.topic)
    numbered.send(1)
    assert "Kafka no longer has it" in program.run("replay").stderr
    assert (numbered.stored(), db.count("rejected")) == ([], 1)


def send_then_delete(numbered, **fields):
    key = (7).to_bytes(8, "big")
    serializer = numbered.producer.avro(SCHEMA)
    numbered.producer.send(numbered.topic, {"id": 7, **fields}, serializer, key=key)
    numbered.producer.flush()
    time_of_delete = int(time.time() * 1000) + 1000
    numbered.producer.send(numbered.topic, None, key=key, timestamp=time_of_delete)
    numbered.producer.flush()
    return time_of_delete


@pytest.mark.parametrize("mode", [{"mode": "upsert", "newer_by": "note"}, {"mode": "insert"}])
def test_a_replay_brings_no_deleted_row_back(numbered, compile_spec, db, mode):
    db.execute(GUARDED + "; ALTER TABLE numbers ADD PRIMARY KEY (id)")
    send_then_delete(numbered, note="rude")
    sink = {**DELETING, **mode}
    program = compile_spec(numbered.spec(source={"key": "int64"}, sink=sink, errors=TO_TABLE))
    program.run("--until-end")

    db.execute(MEND)
    assert "pass --force" in program.run("replay", expect=1).stderr
    assert (numbered.stored(), db.count("rejected")) == ([], 1)
    program.run("replay", "--force")
    assert (numbered.stored(), db.count("rejected")) == ([7], 0)


def test_a_replay_does_not_advise_newer_by_where_that_would_not_do(numbered, db):
    db.execute(GUARDED + "; ALTER TABLE numbers ADD PRIMARY KEY (id)")
    send_then_delete(numbered, note="rude")
    sink = {**DELETING, "mode": "upsert"}
    program = numbered.program(source={"key": "int64"}, sink=sink, errors=TO_TABLE)
    program.run("--until-end")
    db.execute(MEND)
    refusal = program.run("replay", expect=1).stderr
    assert "bring back deleted ones; pass --force" in refusal and "newer_by" not in refusal
    program.run("replay", "--force")
    assert numbered.stored() == [7]


@pytest.mark.apache_kafka("looking offsets up by time")
def test_a_backfill_brings_no_deleted_row_back(numbered, compile_spec):
    time_of_delete = send_then_delete(numbered, note="old")
    sink = {**DELETING, "mode": "upsert", "newer_by": "note"}
    program = compile_spec(numbered.spec(source={"key": "int64"}, sink=sink))
    program.run("--until-end")

    backfill = ["--group", unique("backfill"), "--to", time_of_delete]
    assert "pass --force" in program.run(*backfill, expect=1).stderr
    assert numbered.stored() == []
    program.run(*backfill, "--force")
    assert numbered.stored() == [7]


@pytest.mark.apache_kafka("topic settings")
@pytest.mark.parametrize("policy", ["compact", "delete"])
def test_a_backfill_of_a_compacted_topic_needs_force(kspec, kafka, producer, topic, policy):
    copy = kafka.create_topic(config={"cleanup.policy": policy})
    producer.produce(topic, [json.dumps({"id": 1}).encode()], key=lambda _: b"1")
    source = {"brokers": "${KAFKA_BROKERS}", "topics": [topic], "value": "json"}
    sink = {"dialect": "kafka", "topic": copy, "value": "json"}
    program = kspec.jit(kspec.spec({"source": source, "sink": sink}))
    backfill = ["--group", unique("backfill"), "--from", "2001-01-01"]
    if policy == "compact":
        assert "is compacted" in program.run(*backfill, expect=1).stderr
        backfill.append("--force")
    program.run(*backfill)
    assert [message.key() for message in kafka.consume_settled(copy)] == [b"1"]
