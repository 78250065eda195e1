"""Avro from topic to topic, decoded and encoded anew, against a bare librdkafka copy loop."""

import contextlib
import os
import tempfile

from tests.bench.measure import Figure, interleave, run_measured
from tests.support import transactions
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.process import BUILD, unique
from tests.support.producer import Producer
from tests.support.registry import Registry

RECORDS = 2_000_000
ROUNDS = int(os.environ.get("KSPEC_ROUNDS", "5"))
DELIVERIES = ("exactly_once", "at_least_once")


def compare(kspec, kafka, registry, topic):
    def measured(command):
        output = kafka.create_topic()
        seconds, _ = run_measured(kspec, command(output), {"OUTPUT": output})
        assert kafka.end_offset(output) >= RECORDS  # A transaction's marker takes an offset too.
        kafka.delete_topic(output)
        return seconds

    def sink(delivery):
        source = {"brokers": kafka.brokers, "registry": registry.url, "topics": topic}
        spec = {
            "source": {**source, "value": "avro"},
            "sink": {
                "dialect": "kafka",
                "topic": "${OUTPUT}",
                "value": "avro",
                "delivery": delivery,
            },
        }
        binary = kspec.build(kspec.spec(spec)).path
        return lambda: measured(lambda _: [binary, "--until-end", "--group", unique("bench")])

    def bare(output):
        return [BUILD / "bench" / "copy_loop", kafka.brokers, topic, output, str(RECORDS)]

    contenders = {delivery: sink(delivery) for delivery in DELIVERIES}
    seconds = interleave({**contenders, "bare": lambda: measured(bare)}, ROUNDS)
    rates = {name: RECORDS / each / 1000 for name, each in seconds.items()}
    return [
        Figure(
            f"Topic to topic, {delivery} / copy loop",
            rates[delivery] / rates["bare"],
            at_least=0.8,
            detail=f"{rates[delivery]:.0f}k against {rates['bare']:.0f}k records/s",
        )
        for delivery in DELIVERIES
    ]


def run():
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, registry = enter(shared_kafka()), enter(Registry())
        topic = kafka.create_topic()
        stack.callback(kafka.delete_topic, topic)
        messages = transactions.serialise(transactions.sample(1000), registry, topic)
        transactions.fill(Producer(kafka.brokers), topic, messages, RECORDS, 1)
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), tool=RELEASE))
        return compare(kspec, kafka, registry, topic)
