"""Topic to topic, read back with Confluent's deserializers at read_committed."""

import datetime
import json
import os
import random
import signal
import time
from decimal import Decimal

import pytest
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

from tests.e2e.numbered import HASTY, PATIENT
from tests.support import specs
from tests.support.process import PATIENCE, unique, wait_until
from tests.support.producer import Producer, registry_client
from tests.support.random_avro import Bodies, Schemas
from tests.support.registry import Registry

SEEDS = range(int(os.environ.get("KSPEC_SEEDS", "4")))
ID = {"name": "id", "type": "long"}
PIZZA = {
    "name": "Margherita",
    "ingredients": [{"name": f"leaf {n}", "sugar": n / 2, "fat": 0.25} for n in range(70)],
    "vegetarian": True,
    "calories": 800,
}


def record(*fields):
    return {"type": "record", "name": "shop.Item", "fields": list(fields)}


def decoded(registry, messages, field=MessageField.VALUE):
    deserializer = AvroDeserializer(registry_client(registry))
    return [
        deserializer(
            each.key() if field == MessageField.KEY else each.value(),
            SerializationContext(each.topic(), field, each.headers()),
        )
        for each in messages
    ]


def registered(registry, subject):
    store = registry.store
    return [json.loads(store.schema(each.id)["schema"]) for each in store.versions(subject)]


@pytest.fixture
def output(kafka):
    return kafka.create_topic()


@pytest.fixture
def copier(kspec, kafka, registry, topic, output):
    """Makes a spec from `topic` to `output`."""

    def make(source=None, sink=None, **rest):
        addresses = {"brokers": kafka.brokers, "registry": registry.url, "properties": PATIENT}
        source = {**addresses, "topics": topic, "value": "avro", **(source or {})}
        sink = {"dialect": "kafka", "topic": output, "value": "avro", **(sink or {})}
        return kspec.spec({"source": source, "sink": sink, **rest})

    return make


@pytest.mark.apache_kafka("transactions")
def test_a_projection_keeps_all_but_the_value(
    kspec, compile_spec, kafka, registry, producer, topic
):
    output = kafka.create_topic(f"{topic}-slim")
    pizza = producer.avro(specs.schema("pizza-projection", "pizzas-value.avsc"), framing="header")
    headers = [("a", b"1"), ("a", b"\xff"), ("none", None), ("empty", b"")]
    producer.send(topic, PIZZA, pizza, key=b"\x00\xfe", headers=headers, timestamp=1234)
    producer.send(topic, {**PIZZA, "ingredients": []}, pizza, key=b"")
    producer.send(topic, None, key="gone", timestamp=5678)
    producer.flush()
    spec = kspec.spec(specs.on_topic("pizza-projection", "pizzas", topic))
    compile_spec(spec).run("--until-end", "--group", topic)

    messages = kafka.consume_settled(output)
    leaves = [{"fieldName": f"leaf {n}", "fieldSugar": n / 2, "fat": 0.25} for n in range(70)]
    slim = {"name": "Margherita", "ingredients": leaves, "cals": 800}
    assert decoded(registry, messages) == [slim, {**slim, "ingredients": []}, None]
    assert [each.key() for each in messages] == [b"\x00\xfe", b"", b"gone"]
    assert messages[0].headers() == headers
    assert [each.timestamp()[1] for each in messages[::2]] == [1234, 5678]
    [schema] = registered(registry, f"{output}-value")
    assert schema["name"] == "com.example.Pizza"
    assert schema["fields"][1]["type"]["items"]["name"] == "com.example.Ingredient"
    wait_until(lambda: kafka.committed(topic) == {(topic, 0): 3}, "the marker of the offsets")


@pytest.mark.apache_kafka("creating topics")
def test_json_to_avro_from_a_frozen_binary(kspec, kafka, registry, producer, topic):
    output, rejected = kafka.create_topic(f"{topic}-avro"), unique("rejected")
    order = {"id": 2**53 + 1, "placed": "2020-03-27T23:53:37.91Z", "total": 19.9, "tags": ["a"]}
    producer.produce(topic, [order, {"total": 1.005}])
    text = specs.on_topic("json-to-avro", "orders", topic).replace("orders-rejected", rejected)
    kspec.build(kspec.spec(text), "--frozen").run("--until-end", "--group", topic)

    placed = datetime.datetime(2020, 3, 27, 23, 53, 37, 910000, datetime.UTC)
    expected = {**order, "placed": placed, "total": Decimal("19.90"), "customer": None}
    assert decoded(registry, kafka.consume_settled(output)) == [expected]
    assert [each.value() for each in kafka.consume_settled(rejected)] == [b'{"total": 1.005}']


@pytest.mark.parametrize("seed", SEEDS)
def test_any_avro_reads_back_the_same(kspec, copier, kafka, registry, topic, output, seed):
    chance = random.Random(seed)
    schemas = Schemas(chance)
    schema = schemas.record(24)
    prefix = b"\0" + registry.register(f"{topic}-value", schema).to_bytes(4, "big")
    bodies = [prefix + Bodies(chance, schemas.named).make(schema) for _ in range(40)]
    Producer(kafka.brokers).produce(topic, bodies)
    kspec("run", copier(sink={"delivery": "at_least_once"}), "--until-end")

    def comparable(value):
        """A field that can only be null is left out, and NaN is not equal to itself."""
        if isinstance(value, dict):
            return {key: comparable(item) for key, item in value.items() if item is not None}
        if isinstance(value, list):
            return [comparable(item) for item in value]
        return repr(value)

    before, after = (decoded(registry, kafka.consume_settled(name)) for name in (topic, output))
    assert comparable(after) == comparable(before)


def test_avro_to_json_with_keys_where_java_puts_them(kspec, copier, kafka, producer, topic):
    # Hashes from the test of Kafka's own Utils.murmur2.
    hashes = {"21": -973932308, "foobar": -790332482, "abc": 479470107}
    hashes["a-little-bit-long-string"] = -985981536
    output = kafka.create_topic(partitions=7)
    serializer = producer.avro(record({"name": "id", "type": "string"}))
    producer.produce(topic, [{"id": key} for key in hashes], serializer)
    transforms = [{"value_to_key": "id"}, {"extract_field": {"field": "id"}, "part": "key"}]
    sink = {"topic": output, "key": "string", "value": "json"}
    kspec("run", copier(sink=sink, transforms=transforms), "--until-end")

    found = {
        m.key().decode(): (m.partition(), json.loads(m.value()))
        for m in kafka.consume_settled(output)
    }
    assert found == {key: ((h & 0x7FFFFFFF) % 7, {"id": key}) for key, h in hashes.items()}


def test_another_registry_gives_its_own_ids(kspec, copier, kafka, producer, topic, output):
    serializer = producer.avro(record(ID))
    producer.produce(topic, [{"id": 1}], serializer, key=dict, key_serializer=serializer)
    with Registry(first_id=9000, token="other-s3cret") as other:
        login = {"url": other.url, "token": "${TOKEN}"}
        sink = {"brokers": kafka.brokers, "delivery": "at_least_once", "registry": login}
        spec = copier({"key": "avro"}, {**sink, "key": "avro"})
        assert "sink.registry.user" in kspec("check", spec, env={"TOKEN": "x"}, expect=3).stderr
        kspec("run", spec, "--until-end", env={"TOKEN": other.token})
        messages = kafka.consume_settled(output)
        assert decoded(other, messages) == decoded(other, messages, MessageField.KEY) == [{"id": 1}]


@pytest.mark.apache_kafka("transactions")
def test_a_later_version_keeps_its_default(kspec, copier, kafka, registry, producer, topic, output):
    registry.store.backward.add(f"{output}-value")
    producer.produce(topic, [{"id": 1}], producer.avro(record(ID)))
    process = kspec.start("run", copier())
    process.wait_until(lambda: kafka.consume_settled(output))

    registry.fail(503, times=5, path=f"/subjects/{output}")
    size = {"name": "size", "type": "int", "default": 5}
    producer.produce(topic, [{"id": 2, "size": 9}], producer.avro(record(ID, size)))
    process.wait_until(lambda: len(kafka.consume_settled(output)) > 1)
    process.stop()
    assert decoded(registry, kafka.consume_settled(output)) == [{"id": 1}, {"id": 2, "size": 9}]
    assert registered(registry, f"{output}-value") == [record(ID), record(ID, size)]


def test_what_the_subject_refuses(kspec, copier, kafka, registry, producer, topic, output):
    subject = f"{output}-value"
    producer.produce(topic, [{"id": 1}], producer.avro(record(ID)))
    spec, unregistering = copier(), copier(sink={"register": False})
    kspec("check", spec)
    assert "sink.register is false" in kspec("check", unregistering, expect=1).stderr
    assert "sink.register is false" in kspec("run", unregistering, "--until-end", expect=1).stderr

    registry.register(subject, record({"name": "id", "type": "string"}))
    registry.store.backward.add(subject)
    assert "error[K0462]" in kspec("check", spec, expect=1).stderr
    assert "incompatible" in kspec("run", spec, "--until-end", expect=1).stderr
    assert len(registered(registry, subject)) == 1
    assert not kafka.consume_settled(output)

    registry.store.backward.clear()
    registry.fail(42205, path=f"/subjects/{subject}/versions")
    assert "mode is not READWRITE" in kspec("run", spec, "--until-end", expect=1).stderr
    registry.recover()
    registry.register(subject, record(ID))
    kspec("run", unregistering, "--until-end")
    assert decoded(registry, kafka.consume_settled(output)) == [{"id": 1}]


@pytest.mark.apache_kafka("transactions")
def test_an_oversized_message_is_a_bad_record(kspec, copier, kafka, producer, topic, output):
    producer.produce(topic, ["a", "b" * 2000, "c"])
    source = {"value": "string", "group": topic, "properties": {"message.max.bytes": 5_000_000}}
    sink = {"value": "string", "properties": {"message.max.bytes": 1000}}
    assert "offset 1: " in kspec("run", copier(source, sink), "--until-end", expect=1).stderr
    assert [each.value() for each in kafka.consume_settled(output)] == [b"a"]
    kspec("run", copier(source, sink, errors="skip"), "--until-end")
    assert [each.value() for each in kafka.consume_settled(output)] == [b"a", b"c"]


@pytest.mark.apache_kafka("the limits of topics")
@pytest.mark.parametrize("delivery", ["exactly_once", "at_least_once"])
@pytest.mark.apache_kafka("topic settings")
def test_what_the_broker_refuses_is_a_bad_record(kspec, copier, kafka, producer, topic, delivery):
    """The good messages are too large as well, while they travel together."""
    limits = {"max.message.bytes": "5000", "message.timestamp.before.max.ms": "86400000"}
    output = kafka.create_topic(config={"cleanup.policy": "compact", **limits})
    keyless, large, old = {3, 50, 51}, {20, *range(100, 200)}, {70, 230}
    bad, rejected = keyless | large | old, unique("rejected")
    two_days_ago = int(time.time() - 2 * 86400) * 1000
    for n in range(250):
        value, key = str(n).ljust(6000 if n in large else 100), None if n in keyless else str(n)
        producer.send(topic, value, key=key, timestamp=two_days_ago if n in old else 0)
    producer.flush()
    source = {"value": "string", "group": topic}
    sink = {"topic": output, "value": "string", "delivery": delivery}

    def numbers(name):
        found = [int(each.value()) for each in kafka.consume_settled(name)]
        return found if delivery == "exactly_once" else sorted(set(found))

    if delivery == "exactly_once":
        stopped = kspec("run", copier(source, sink), "--until-end", expect=1)
        assert f"offset 3: topic {output} refuses the message" in stopped.stderr
        assert numbers(output) == [0, 1, 2]
    errors = {"action": "dead_letter", "topic": rejected}
    process = kspec("run", copier(source, sink, errors=errors), "--until-end")
    assert process.stderr.count("larger than the topic's max.message.bytes") == len(large)
    assert numbers(output) == [n for n in range(250) if n not in bad]
    assert numbers(rejected) == sorted(bad)


def test_topics_that_cannot_be_written(kspec, copier, kafka, producer, topic):
    producer.produce(topic, ["a"])
    spec = copier({"value": "string"}, {"value": "string", "topic": "${OUTPUT}"})
    for name, why in {topic: "again and again", unique("missing"): "has no topic"}.items():
        flags = ["--until-end", "--group", name]
        assert why in kspec("run", spec, *flags, env={"OUTPUT": name}, expect=1).stderr


@pytest.mark.apache_kafka("transactions")
def test_exactly_once_through_kills_a_pause_and_fencing(kspec, copier, kafka, output):
    topic, group = kafka.create_topic(partitions=3), unique("group")
    producer, sent = Producer(kafka.brokers), []
    source = {"topics": topic, "value": "string", "group": group, "properties": HASTY}
    sink = {"value": "string", "properties": {"transaction.timeout.ms": 3000}}
    program = kspec.jit(copier(source, sink, runtime={"batch": {"records": 100}}))

    def progress():
        return sum(max(offset, 0) for offset in kafka.committed(group).values())

    def fill_backlog():
        for number in range(len(sent), progress() + 2000):
            producer.send_bytes(topic, str(number), partition=number % 3)
            sent.append(number)
        producer.flush()

    def in_mid_stream():
        """Returns when it has written a few batches; markers and aborted messages count too."""
        fill_backlog()
        before, process = kafka.end_offset(output), program.start()
        process.wait_until(lambda: kafka.end_offset(output) > before + 300, "some batches")
        return process

    for _ in range(2):
        in_mid_stream().kill()
    zombie = in_mid_stream()
    zombie.signal(signal.SIGSTOP)
    successor = in_mid_stream()
    rival = Producer(kafka.brokers, properties={"transactional.id": f"{group}:{topic}:0"})
    rival.kafka.init_transactions(PATIENCE)
    fill_backlog()
    # The broker's words depend on which request the fence meets.
    successor.wait_for_log("fenced|epoch|invalid state")
    zombie.signal(signal.SIGCONT)
    successor.wait_until(lambda: progress() == len(sent))
    successor.stop()
    zombie.stop()

    numbers = [int(each.value()) for each in kafka.consume_settled(output)]
    assert sorted(numbers) == sent
    for partition in range(3):
        assert [number for number in numbers if number % 3 == partition] == sent[partition::3]
