"""Apache Kafka with three brokers. The first is the controller too, and always stays up."""

import contextlib
import re

from confluent_kafka import ElectionType, TopicPartition
from confluent_kafka.admin import NewTopic, OffsetSpec

from tests.support.kafka import Brokers, Kafka
from tests.support.process import PATIENCE, unique, wait_until

# The leader of a topic's first partition, and its only follower. The second is the other way round.
LEADER, FOLLOWER = 2, 3
STEADY = 1
NOBODY = -1

# Each has one partition, whose leader is the coordinator.
GROUPS, TRANSACTIONS = "__consumer_offsets", "__transaction_state"

EVERY_NODE = """
auto.leader.rebalance.enable=false
replica.fetch.backoff.ms=100
replica.fetch.wait.max.ms=100
"""
BROKER_ONLY = """
process.roles=broker
node.id={number}
controller.quorum.voters=1@{controller}
listeners=PLAINTEXT://{{plain}}
advertised.listeners=PLAINTEXT://{{plain}}
"""


class Replicated(Brokers):
    """A context manager. `nodes` holds each broker by its id, for a test to stop."""

    def __init__(self):
        first = Kafka(EVERY_NODE)
        self.nodes = {STEADY: first}
        for number in (LEADER, FOLLOWER):
            own = BROKER_ONLY.format(number=number, controller=first.controller)
            self.nodes[number] = Kafka(EVERY_NODE + own)
        super().__init__(first.brokers)  # The tests' own clients need not find out who is up.
        self.every_broker = ",".join(node.brokers for node in reversed(self.nodes.values()))

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            undo.push(self)
            self._format_storage()
            self.start(*self.nodes)
            for name in (GROUPS, TRANSACTIONS):
                self.create_lasting_topic(name, {"cleanup.policy": "compact"})
            undo.pop_all()
        return self

    def __exit__(self, *_):
        for node in self.nodes.values():
            node.__exit__()

    def _format_storage(self):
        """A mere broker needs only the cluster's id and its own, which saves a JVM for each."""
        self.nodes[STEADY].format_storage()
        first = (self.nodes[STEADY].folder / "data/meta.properties").read_text()
        cluster = re.search(r"cluster\.id=.*", first)[0]
        for number in (LEADER, FOLLOWER):
            data = self.nodes[number].folder / "data"
            data.mkdir()
            (data / "meta.properties").write_text(f"version=1\n{cluster}\nnode.id={number}\n")

    def place(self, name, replicas, config=None):
        """Creates a topic with these replicas for each partition, and returns its name."""
        request = NewTopic(name, len(replicas), replica_assignment=replicas, config=config or {})
        self.admin.create_topics([request])[name].result(PATIENCE)
        wait_until(lambda: self._serves(name, len(replicas)), f"the leaders of {name}")
        return name

    def _create(self, name, partitions, config):
        orders = [[LEADER, FOLLOWER], [FOLLOWER, LEADER]]
        self.place(name, [orders[number % 2] for number in range(partitions)], config)

    def create_lasting_topic(self, name=None, config=None):
        """Of one partition, which has a leader whatever is stopped."""
        return self.place(name or unique("topic"), [[LEADER, FOLLOWER, STEADY]], config)

    def _wait_for(self, condition, topics, what):
        """Until it holds for each topic's partitions. Brokers learn of a change one by one."""

        def holds():
            known = self.admin.list_topics(timeout=PATIENCE).topics
            return all(
                topic in known and condition(list(known[topic].partitions.values()))
                for topic in topics
            )

        wait_until(holds, f"{topics} {what}")

    def start(self, *numbers):
        """Starts those of them that are down."""
        down = [self.nodes[number] for number in numbers if not self.nodes[number].running]
        for node in down:
            node.launch()
        for node in down:
            node.wait_ready()
        self.admin = self._new_admin()  # The last one is backing off for seconds.

    def wait_for_leader(self, leader, *topics):
        """Of their first partitions."""
        self._wait_for(
            lambda partitions: any(each.id == 0 and each.leader == leader for each in partitions),
            topics,
            f"to be led by {leader}",
        )
        if leader != NOBODY:
            wait_until(lambda: all(map(self._has_an_end, topics)), f"{leader} to take over")

    def _has_an_end(self, topic):
        (end,) = self.admin.list_offsets({TopicPartition(topic, 0): OffsetSpec.latest()}).values()
        return not end.exception(PATIENCE)

    def _elect(self, kind, leader, topics):
        places = [TopicPartition(topic, 0) for topic in topics]
        self.admin.elect_leaders(kind, places).result(PATIENCE)
        self.wait_for_leader(leader, *topics)

    def elect_uncleanly(self, *topics):
        """Makes the follower lead their first partitions, whatever it has missed."""
        self._elect(ElectionType.UNCLEAN, FOLLOWER, topics)

    def restore(self, *topics):
        """Starts every broker, and hands the coordinators and these topics back to their leader."""
        self.start(*self.nodes)
        topics = {GROUPS, TRANSACTIONS, *topics}
        self._wait_for(
            lambda partitions: all(len(each.isrs) == len(each.replicas) for each in partitions),
            topics,
            "to be in sync",
        )
        self._elect(ElectionType.PREFERRED, LEADER, topics)
