"""kspec takes Kafka's record batches apart itself, and has to find what Confluent's client does."""

import random

import pytest

from tests.support.producer import Producer

CONTEXT = "__connect.errors."
CODECS = ["gzip", "snappy", "lz4", "zstd"]
RECORDS = 600
JSON = {"value": {"format": "json", "fields": {"id": "int64", "note": "string"}}}


def some_bytes(chance):
    return chance.choice([None, b"", chance.randbytes(3), chance.randbytes(200)])


def send_batches(kafka, topic, chance):
    """Of 100 records each, none of which is JSON."""
    for codec in "none", *CODECS, "none":
        producer = Producer(kafka.brokers, None, {"compression.type": codec, "linger.ms": 60_000})
        producer.kafka.list_topics(topic)
        for _ in range(100):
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
    program.run("--limit", "30")
    program.run("--limit", "100")
    program.run("--until-end")

    records = kafka.consume(numbered.topic)
    expected = [parts(each, each.offset(), each.timestamp()[1]) for each in records]
    assert [parts_in(each) for each in kafka.consume(letters)] == expected
    assert len(expected) == RECORDS


def send_one_batch(brokers, topic, codec, notes):
    most = 10**9
    properties = {"linger.ms": 60_000, "batch.size": most, "message.max.bytes": most}
    producer = Producer(brokers, None, {"compression.type": codec, **properties})
    producer.kafka.list_topics(topic)
    for number, note in enumerate(notes):
        producer.send_bytes(
            topic, b'{"id": %d, "note": "%s"}' % (number, note.encode()), partition=0
        )
    producer.flush()


@pytest.mark.apache_kafka("topic settings")
@pytest.mark.parametrize("compressor", ["producer", "broker"])
def test_records_are_whole_across_the_pieces_of_a_compressed_batch(numbered, kafka, compressor):
    """The producer is librdkafka and the broker is Java, and they frame each codec differently."""
    chance = random.Random(1)
    sizes = [chance.choice([0, 50, 3000]) for _ in range(300)] + [400_000, 1]
    notes = [chance.randbytes(size // 2).hex() for size in sizes]
    topics = []
    for codec in CODECS:
        by_broker = compressor == "broker"
        topics.append(kafka.create_topic(config={"compression.type": codec} if by_broker else {}))
        send_one_batch(kafka.brokers, topics[-1], "none" if by_broker else codec, notes)

    numbered.program(source={**JSON, "topics": topics}).run("--until-end")
    stored = numbered.db.query("SELECT id, note FROM numbers ORDER BY id")
    assert stored == [row for row in enumerate(notes) for _ in CODECS]


def read_huge_batch(numbered, brokers, codec, megabytes):
    send_one_batch(brokers, numbered.topic, codec, ["x" * 10**6] * megabytes)
    lengths = [{"sql": "SELECT id, octet_length(note) AS size"}]
    numbered.program(source={**JSON, "brokers": brokers}, transforms=lengths).run("--until-end")
    stored = numbered.db.query("SELECT id, size FROM numbers ORDER BY id")
    assert stored == [(number, 10**6) for number in range(megabytes)]


def test_a_batch_that_decompresses_to_143_megabytes_is_read(numbered, kafka):
    read_huge_batch(numbered, kafka.brokers, "zstd", 143)


def test_a_batch_that_is_over_100_megabytes_on_the_wire_is_read(numbered, mock_kafka):
    """The tests' Apache Kafka has too small a heap for it."""
    mock_kafka.create_topic(numbered.topic)
    read_huge_batch(numbered, mock_kafka.brokers, "none", 105)
