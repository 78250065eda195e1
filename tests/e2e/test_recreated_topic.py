"""A source topic is deleted and created again, while its offsets are the group's."""

import signal

import pytest
from confluent_kafka import Consumer, TopicPartition

from tests.e2e.numbered import HASTY
from tests.support.process import PATIENCE, wait_until
from tests.support.producer import Producer

pytestmark = pytest.mark.apache_kafka("topic ids")


def recreate(numbered, kafka, registry):
    """With more records than the old one had, so that its offset is a valid one in the new."""
    kafka.delete_topic(numbered.topic)
    kafka.create_topic(numbered.topic)
    numbered.send(5, producer=Producer(kafka.brokers, registry))


@pytest.mark.parametrize("loses_its_partition", [False, True])
def test_it_stops_and_leaves_no_offset_behind(numbered, kafka, registry, loses_its_partition):
    def members():
        groups = kafka.admin.describe_consumer_groups([numbered.group])
        return groups[numbered.group].result(PATIENCE).members

    session = {"session.timeout.ms": 1000 if loses_its_partition else 30_000}
    program = numbered.program(sink={"delivery": "at_least_once"}, properties=session)
    running = program.start()
    numbered.send(2)
    running.wait_until(numbered.caught_up)
    running.signal(signal.SIGSTOP)
    recreate(numbered, kafka, registry)
    if loses_its_partition:
        wait_until(lambda: not members())
    running.signal(signal.SIGCONT)
    assert "created again" in running.wait(expect=1).stderr
    assert numbered.stored() == [0, 1]

    program.run("--until-end")
    assert numbered.stored() == numbered.ids


def test_a_transaction_that_ends_late_passes_no_record(kspec, kafka, topic):
    output = kafka.create_topic()
    source = {"brokers": kafka.brokers, "topics": topic, "group": topic, "value": "string"}
    sink = {"dialect": "kafka", "topic": output, "value": "string"}
    program = kspec.jit(kspec.spec({"source": {**source, "properties": HASTY}, "sink": sink}))
    Producer(kafka.brokers).produce(topic, [b"a", b"b"])
    program.run("--until-end")

    group = Consumer({"bootstrap.servers": kafka.brokers, "group.id": topic})
    [late] = group.committed([TopicPartition(topic, 0)], PATIENCE)
    kafka.delete_topic(topic)
    kafka.create_topic(topic)
    Producer(kafka.brokers).produce(topic, [b"c", b"d", b"e"])
    wait_until(lambda: not kafka.committed(topic), "the brokers to drop the offset")
    group.commit(offsets=[late], asynchronous=False)
    group.close()

    program.run("--until-end")
    assert b"".join(message.value() for message in kafka.consume_settled(output)) == b"abcde"
