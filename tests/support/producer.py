"""Produces records with Confluent's serializers, so that no test trusts an encoder of kspec's."""

import json

import confluent_kafka
from confluent_kafka import schema_registry
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from tests.support.process import PATIENCE

FRAMINGS = {
    "prefix": schema_registry.prefix_schema_id_serializer,
    "header": schema_registry.header_schema_id_serializer,
}
STRATEGIES = {
    "topic": schema_registry.topic_subject_name_strategy,
    "record": schema_registry.record_subject_name_strategy,
    "topic_record": schema_registry.topic_record_subject_name_strategy,
}


def registry_conf(registry):
    """What Confluent's client needs to log in to a test registry."""
    conf = {"url": registry.url}
    if registry.basic:
        conf["basic.auth.user.info"] = ":".join(registry.basic)
    elif registry.token:
        conf["bearer.auth.credentials.source"] = "STATIC_TOKEN"
        conf["bearer.auth.token"] = registry.token
        conf["bearer.auth.logical.cluster"] = conf["bearer.auth.identity.pool.id"] = "test"
    if registry.authority:
        identity = registry.authority.issue("producer")
        conf["ssl.ca.location"] = str(registry.authority.cert)
        conf["ssl.certificate.location"] = str(identity.cert)
        conf["ssl.key.location"] = str(identity.key)
    return conf


def registry_client(registry):
    return SchemaRegistryClient(registry_conf(registry))


def serializer_conf(framing="prefix", strategy="topic"):
    return {
        "schema.id.serializer": FRAMINGS[framing],
        "subject.name.strategy": STRATEGIES[strategy],
    }


def _schema(schema, kind, references):
    text = schema if isinstance(schema, str) else json.dumps(schema)
    return Schema(text, kind, [SchemaReference(*each) for each in references])


def avro_serializer(client, schema, references=(), **options):
    parsed = _schema(schema, "AVRO", references)
    return AvroSerializer(client, parsed, conf=serializer_conf(**options))


def _plain(value, _context):
    """Without a serializer: bytes as they are, text as UTF-8, and anything else as JSON."""
    return value if value is None or isinstance(value, bytes | str) else json.dumps(value)


class Producer:
    """`properties` go to librdkafka; `self.kafka` is the producer itself, for transactions."""

    def __init__(self, brokers, registry=None, properties=None):
        self.client = registry and registry_client(registry)
        defaults = {"bootstrap.servers": brokers, "log_level": 3, "max.in.flight": 1}
        self.kafka = confluent_kafka.Producer({**defaults, **(properties or {})})
        self._failures = []

    def avro(self, schema, references=(), **options):
        """A serializer, for `send`. `options` are those of `serializer_conf`."""
        return avro_serializer(self.client, schema, references, **options)

    def json_schema(self, schema, references=(), **options):
        parsed = _schema(schema, "JSON", references)
        return JSONSerializer(parsed, self.client, conf=serializer_conf(**options))

    def send(
        self, topic, value, serializer=_plain, *, key=None, key_serializer=_plain, **placement
    ):
        """Queues a record (None is a tombstone). `placement`: headers, partition, timestamp."""
        headers = placement.pop("headers", [])
        headers = list(headers.items() if isinstance(headers, dict) else headers)
        key = key_serializer(key, SerializationContext(topic, MessageField.KEY, headers))
        value = serializer(value, SerializationContext(topic, MessageField.VALUE, headers))
        self.send_bytes(topic, value, key=key, headers=headers, **placement)

    def send_bytes(self, topic, value, **options):
        while True:
            try:
                self.kafka.produce(topic, value, on_delivery=self._delivered, **options)
                return
            except BufferError:
                self.kafka.poll(0.05)

    def produce(self, topic, values, serializer=_plain, *, key=lambda _value: None, **options):
        """Sends the values and waits for the broker. `key` is a function of the value."""
        for value in values:
            self.send(topic, value, serializer, key=key(value), **options)
        self.flush()

    def flush(self):
        assert self.kafka.flush(PATIENCE) == 0, "the broker did not take every record"
        assert not self._failures, self._failures[0]

    def _delivered(self, error, _message):
        if error:
            self._failures.append(error)
