"""The servers that all contenders share, and the topics and the table of one run."""

import contextlib
import functools
import tempfile
import time
from pathlib import Path

import confluent_kafka
from confluent_kafka import ConsumerGroupState

from tests.bench.measure import DURABLE_POSTGRES
from tests.support.delay import DistantDatabase
from tests.support.kafka import jars, shared_kafka
from tests.support.postgres import PASSWORD, USER, Postgres
from tests.support.process import LOOPBACK, PATIENCE, run_tool, unique
from tests.support.registry import Registry

HERE = Path(__file__).parent
PARTITIONS = 4
TABLE, PARENTS = "landed", "landed_orders"


class Rig(contextlib.ExitStack):
    """A context manager."""

    login = USER, PASSWORD

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            enter = stack.enter_context
            self.folder = Path(enter(tempfile.TemporaryDirectory(prefix="kspec-peer-")))
            self.kafka, self.registry = enter(shared_kafka()), enter(Registry())
            self.db = self.open_database(enter)
            self._proxies = {}
            self._timestamp = int(time.time() * 1000)
            self.push(stack.pop_all())
        return self

    def open_database(self, enter):
        server = enter(Postgres({**DURABLE_POSTGRES, "track_commit_timestamp": "on"}))
        db = server.create_database()
        server.execute("CREATE EXTENSION bloom", db.name)
        return db

    def jdbc_url(self, workload, settings):
        address = f"{LOOPBACK}:{self.database_port(workload)}/{self.db.name}"
        return f"jdbc:postgresql://{address}?sslmode=disable{settings.driver}"

    def checkpoint(self):
        self.db.server.execute("CHECKPOINT")

    @functools.cached_property
    def classpath(self):
        """The peer's jars, fetched on first use, and the transforms that are ours."""
        fetched, classes = f"{jars(HERE / 'pom.xml')}/*", self.folder / "classes"
        run_tool(["javac", "-proc:none", "-cp", fetched, "-d", classes, *HERE.glob("*.java")])
        return f"{fetched}:{classes}"

    def database_port(self, workload):
        """Where the sinks connect. The trials' own queries are never delayed."""
        delay = workload.milliseconds
        if delay and delay not in self._proxies:
            self._proxies[delay] = self.enter_context(DistantDatabase(self.db, delay))
        return self._proxies[delay].port if delay else self.db.server.port

    def producer(self, properties):
        return confluent_kafka.Producer({"bootstrap.servers": self.kafka.brokers, **properties})

    def register(self, topic, workload):
        for part, schema in workload.schemas.items():
            self.registry.register(f"{topic}-{part}", schema)

    def create_table(self, workload):
        self.db.execute(f"DROP TABLE IF EXISTS {TABLE}, {PARENTS}; {workload.ddl}")

    @contextlib.contextmanager
    def stage(self, workload):
        """Makes the workload's table anew, and gives an empty topic."""
        self.create_table(workload)
        topic = self.kafka.create_topic(None, PARTITIONS, {"file.delete.delay.ms": "0"})
        self.register(topic, workload)
        try:
            yield topic
        finally:
            self.kafka.delete_topic(topic)

    def fill(self, topic, messages):
        """Produces (partition, key, value) triples, with the same timestamp in every run."""
        producer = self.producer({"linger.ms": 100, "enable.idempotence": True})
        for partition, key, value in messages:
            while True:
                try:
                    producer.produce(topic, value, key, partition, timestamp=self._timestamp)
                    break
                except BufferError:
                    producer.poll(0.01)
        assert producer.flush(PATIENCE) == 0, "the broker did not take every record"

    def hold_back(self, topic):
        """Hides what is produced next behind an open transaction; returns what lifts that."""
        gate = self.producer({"transactional.id": unique("gate"), "retry.backoff.ms": 10})
        gate.list_topics(topic, PATIENCE)
        gate.init_transactions(PATIENCE)
        gate.begin_transaction()
        for partition in range(PARTITIONS):
            gate.produce(topic, b"", partition=partition)
        gate.flush(PATIENCE)
        return lambda: gate.abort_transaction(PATIENCE)

    def has_settled(self, group, consumers):
        found = self.kafka.admin.describe_consumer_groups([group])[group].result(PATIENCE)
        busy = [member for member in found.members if member.assignment.topic_partitions]
        return found.state == ConsumerGroupState.STABLE and len(busy) == consumers

    def last_commit(self):
        """When the newest row of the table was committed, in seconds since 1970."""
        newest = "max(pg_xact_commit_timestamp(xmin))"
        return self.db.value(f"SELECT extract(epoch FROM {newest})::float8 FROM {TABLE}")

    def digest(self, topic):
        """Of every value in the table but the topic's name, which is new in each run."""
        row = f"hashtextextended(replace(t::text, '{topic}', ''), 0)"
        return self.db.query(f"SELECT count(*), sum({row}) FROM {TABLE} t")[0]
