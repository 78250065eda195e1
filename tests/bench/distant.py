"""What the benchmarks of constraints and triggers share: JSON topics, and a database 2 ms away."""

import json
import tempfile

from tests.bench.measure import DURABLE_POSTGRES, timed
from tests.support.delay import DistantDatabase
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.producer import Producer

MILLISECONDS = 2
ROUNDS = 3


class Bench:
    def __init__(self, stack):
        self.stack, enter = stack, stack.enter_context
        self.kafka = enter(shared_kafka())
        self.db = enter(Postgres(DURABLE_POSTGRES)).create_database()
        self.url = enter(DistantDatabase(self.db, MILLISECONDS)).url
        env = {"KAFKA_BROKERS": self.kafka.brokers, "DATABASE_URL": self.url}
        self.kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))

    def topic(self, values, partitions=1):
        """The values go to the partitions in turn."""
        topic = self.kafka.create_topic(partitions=partitions)
        self.stack.callback(self.kafka.delete_topic, topic)
        producer = Producer(self.kafka.brokers)
        for number, value in enumerate(values):
            producer.send(topic, json.dumps(value).encode(), partition=number % partitions)
        producer.flush()
        return topic

    def spec(self, topic, fields, sink, **sections):
        value = {"format": "json", "fields": fields}
        return self.kspec.spec(
            {
                "source": {"brokers": "${KAFKA_BROKERS}", "topics": topic, "value": value},
                "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", **sink},
                "errors": {"action": "dead_letter", "table": "rejected"},
                **sections,
            }
        )

    def reset(self, ddl):
        self.db.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {ddl}")
        self.db.server.execute("CHECKPOINT")

    def drain(self, spec):
        """The seconds of the whole process."""
        flags = "--until-end", "--group", unique("bench")
        return timed(lambda: self.kspec("run", spec, *flags, timeout=600))


def against(seconds, name, twin):
    return f"{seconds[name]:.2f} against {seconds[twin]:.2f} s"
