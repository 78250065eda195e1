"""kspec takes Kafka's record batches apart itself, and has to find what Confluent's client does."""

import random

import pytest

from tests.support.producer import Producer

CONTEXT = "__connect.errors."
RECORDS = 300


def some_bytes(chance):
    return chance.choice([None, b"", chance.randbytes(3), chance.randbytes(200)])


def send_batches(kafka, topic, chance):
    """Of 100 records each, none of which is JSON."""
    for codec in "none", "lz4", "none":
        producer = Producer(kafka.brokers, None, {"compression.type": codec, "linger.ms": 60_000})
        producer.kafka.list_topics(topic)
        for _ in range(RECORDS // 3):
            headers = [(chance.choice(["a", "é", ""]), some_bytes(chance)) for _ in range(3)]
            producer.send_bytes(
                topic,
                b"garbage" * chance.choice([1, 40]),
                key=some_bytes(chance),
                headers=headers[: chance.randrange(4)],
                timestamp=1_600_000_000_000 + chance.randrange(-(10**10), 10**10),
            )
        producer.flush()


def parts(message, offset, timestamp):
    headers = [each for each in message.headers() or [] if not each[0].startswith(CONTEXT)]
    return offset, timestamp, message.key(), message.value(), headers


def parts_in(letter):
    context = dict(letter.headers())
    return parts(letter, int(context[f"{CONTEXT}offset"]), int(context[f"{CONTEXT}timestamp"]))


@pytest.mark.apache_kafka("topic settings")
@pytest.mark.parametrize("clock", ["CreateTime", "LogAppendTime"])
def test_every_part_of_a_record_is_read_from_anywhere_in_its_batch(numbered, kafka, clock):
    numbered.topic = kafka.create_topic(config={"message.timestamp.type": clock})
    send_batches(kafka, numbered.topic, random.Random(1))
    letters = kafka.create_topic()
    source = {"value": {"format": "json", "fields": {"id": "int64"}}}
    program = numbered.program(source=source, errors={"action": "dead_letter", "topic": letters})
    program.run("--limit", "130")
    program.run("--until-end")

    records = kafka.consume(numbered.topic)
    expected = [parts(each, each.offset(), each.timestamp()[1]) for each in records]
    assert [parts_in(each) for each in kafka.consume(letters)] == expected
    assert len(expected) == RECORDS
