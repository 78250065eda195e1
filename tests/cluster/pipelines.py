"""Pipelines of numbered records on the cluster, each with a topic and a database of its own."""

import contextlib
import io
import re

import fastavro

from tests.e2e.numbered import SCHEMA, Numbered
from tests.support.kspec import Kspec
from tests.support.process import PATIENCE, unique
from tests.support.producer import Producer
from tests.support.registry import Registry

QUICK = {"reconnect.backoff.max.ms": 200}
QUIET = {**QUICK, "log_level": 0}
# No rebalance comes to help, nor does a busy machine cause one.
PATIENT = {**QUICK, "session.timeout.ms": 120000, "heartbeat.interval.ms": 200}
FRAMING = 5  # bytes before a record's Avro


def ids_in(messages):
    bodies = (io.BytesIO(message.value()[FRAMING:]) for message in messages)
    return [fastavro.schemaless_reader(body, SCHEMA)["id"] for body in bodies]


def warnings(process):
    return re.findall(r"warn: (.*)", process.stderr)


class Pipeline(Numbered):
    def __init__(self, kspec, cluster, registry, producer, db, partitions):
        super().__init__(kspec, cluster, registry, producer, db, partitions)
        self.cluster = cluster

    def spec(self, *, properties=(), **rest):
        return super().spec(properties={**PATIENT, **dict(properties)}, **rest)

    def offsets_command(self, *flags, **changes):
        return self.kspec("offsets", self.spec(**changes), *flags)

    @contextlib.contextmanager
    def transaction(self):
        """Gives a producer, and ends once the marker is in the log."""
        properties = {**QUIET, "transactional.id": unique("writer")}
        producer = Producer(self.cluster.brokers, properties=properties)
        producer.kafka.init_transactions(PATIENCE)
        producer.kafka.begin_transaction()
        yield producer
        producer.kafka.commit_transaction(PATIENCE)
        self.cluster.consume_settled(self.topic)

    @contextlib.contextmanager
    def held_at_its_claim(self, start):
        """Gives a process that has fixed its ends, and cannot read yet."""
        with self.db.connect() as holder:
            holder.execute("SELECT FROM kspec_offsets FOR UPDATE")
            process = start()
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            process.wait_until(lambda: self.db.value(waiting), "the claim")
            yield process

    def count(self):
        return self.db.count("numbers")

    def caught_up(self):
        return self.count() >= len(self.ids)

    def wait_for_more_than(self, count, process):
        process.wait_until(lambda: self.count() > count, f"more than {count} records")

    def logged(self):
        """The ids that the topic holds now."""
        return sorted(ids_in(self.cluster.consume_settled(self.topic)))


class Copy(Pipeline):
    """The same records, bound for another topic."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.output = self.cluster.create_lasting_topic()

    def spec(self, *, properties=(), **rest):
        source = {
            "brokers": "${KAFKA_BROKERS}",
            "registry": "${SCHEMA_REGISTRY_URL}",
            "topics": self.topic,
            "group": self.group,
            "value": "avro",
            "properties": self.cluster.member_properties(
                self.group, {**PATIENT, **dict(properties)}
            ),
        }
        sink = {"dialect": "kafka", "topic": self.output, "value": "avro"}
        return self.kspec.spec({"source": source, "sink": sink, **rest})

    def stored(self):
        return sorted(ids_in(self.cluster.consume_settled(self.output)))

    def count(self):
        return len(self.cluster.consume(self.output))


class Pipelines(contextlib.ExitStack):
    def __init__(self, cluster, postgres, folders):
        super().__init__()
        self.cluster, self.postgres, self._folders = cluster, postgres, folders
        self._registry = self.enter_context(Registry())
        self._producer = Producer(cluster.brokers, self._registry, QUIET)

    def new(self, kind=Pipeline, partitions=1):
        db = self.postgres.create_database()
        env = {
            "KAFKA_BROKERS": self.cluster.every_broker,
            "SCHEMA_REGISTRY_URL": self._registry.url,
            "DATABASE_URL": db.url,
        }
        kspec = self.enter_context(Kspec(self._folders.mktemp("pipeline"), env))
        return kind(kspec, self.cluster, self._registry, self._producer, db, partitions)
