"""The Kafka sink, while the broker or its topic goes away."""

import signal

import pytest

from tests.e2e.numbered import HASTY
from tests.support.kafka import Kafka
from tests.support.kspec import SCRIBBLE
from tests.support.process import unique
from tests.support.producer import Producer


def copier(kspec, kafka, topic, output, group, sink=(), **rest):
    properties = {**HASTY, "reconnect.backoff.max.ms": 200}
    source = {"brokers": kafka.brokers, "topics": topic, "group": group, "value": "string"}
    sink = {"dialect": "kafka", "topic": output, "value": "string", **dict(sink)}
    return kspec.spec({"source": {**source, "properties": properties}, "sink": sink, **rest})


def test_a_broker_crash_in_mid_stream_is_waited_out(kspec):
    sent = [b"%d" % number for number in range(6000)]
    with Kafka() as kafka:
        topic, output, letters = (kafka.create_topic() for _ in range(3))
        Producer(kafka.brokers, properties={"log_level": 0}).produce(topic, sent)
        group = unique("group")
        options = {
            "sink": {"properties": {"transaction.timeout.ms": 2000}},
            "errors": {"action": "dead_letter", "topic": letters},
            "runtime": {"batch": {"records": 50}},
        }
        running = kspec.start("run", copier(kspec, kafka, topic, output, group, **options))
        running.wait_until(lambda: kafka.end_offset(output) > 100, "some batches")
        running.signal(signal.SIGSTOP)
        assert kafka.end_offset(output) < len(sent), "the crash comes too late to test anything"
        kafka.stop()
        running.signal(signal.SIGCONT)
        running.wait_for_log("Kafka.*retrying")

        kafka.start()
        running.wait_for_log("writing again")
        running.wait_until(lambda: kafka.committed(group) == {(topic, 0): len(sent)})
        running.stop()
        assert [message.value() for message in kafka.consume_settled(output)] == sent
        assert not kafka.consume(letters)


@pytest.mark.apache_kafka("topic ids")
def test_an_output_topic_may_be_recreated(kspec, kafka, producer, topic):
    """librdkafka before 2.10 then uses freed memory, where the sanitisers do not see it."""
    output = kafka.create_topic()
    sink = {"properties": {"topic.metadata.refresh.interval.ms": 10}}
    running = kspec.build(copier(kspec, kafka, topic, output, topic, sink)).start(env=SCRIBBLE)
    for value in (b"a", b"b", b"c", b"d"):
        running.signal(signal.SIGSTOP)
        kafka.delete_topic(output)
        kafka.create_topic(output)
        running.signal(signal.SIGCONT)
        producer.produce(topic, [value])
        running.wait_until(lambda: kafka.consume_settled(output))
        assert [message.value() for message in kafka.consume_settled(output)] == [value]
    running.stop()
