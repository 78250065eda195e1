"""A member with a group.instance.id, which the group gives its old partitions at a restart."""

import pytest

from tests.support.process import unique

ASKS = "asking for a rebalance"
TABLE = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t"}


@pytest.fixture
def start(kspec, db):
    db.execute("CREATE TABLE t (id bigint)")
    group = unique("group")

    def start(topics, member="only", strategy="roundrobin"):
        properties = {
            "group.instance.id": member,
            "partition.assignment.strategy": strategy,
            "session.timeout.ms": 120_000,
            "heartbeat.interval.ms": 100,
        }
        source = {"brokers": "${KAFKA_BROKERS}", "topics": topics, "group": group}
        source |= {"properties": properties, "value": {"format": "json", "fields": {"id": "int64"}}}
        return kspec.start("run", kspec.spec({"source": source, "sink": TABLE}))

    return start


@pytest.mark.parametrize("strategy", ["roundrobin", "cooperative-sticky"])
def test_it_reads_the_topics_that_its_spec_has_now(start, kafka, producer, db, strategy):
    topics = [kafka.create_topic(), kafka.create_topic()]
    for number, topic in enumerate(topics):
        producer.produce(topic, [b'{"id": %d}' % number])

    def run_until(rows, topics):
        running = start(topics, strategy=strategy)
        running.wait_until(lambda: db.count("t") == rows)
        return running.stop().stderr

    assert ASKS not in run_until(1, topics[:1])
    assert ASKS in run_until(2, topics)

    topics[0] = kafka.create_topic()
    producer.produce(topics[0], [b'{"id": 2}'])
    assert "warn" not in run_until(3, topics)
    assert db.query("SELECT id FROM t ORDER BY id") == [(0,), (1,), (2,)]


def test_a_restart_with_the_same_topics_leaves_the_others_alone(start, kafka):
    topics = [kafka.create_topic(partitions=2)]
    other = start(topics, "other")
    other.wait_for_log("reading 2 of 2")
    for _ in range(2):
        running = start(topics)
        running.wait_for_log("reading 1 of 2")
        assert ASKS not in running.stop().stderr
    assert other.stop().stderr.count("reading 1 of 2") == 1


def test_its_offsets_can_be_reset_while_the_group_still_counts_it(numbered):
    spec = numbered.spec(properties={"group.instance.id": "only", "session.timeout.ms": 120_000})
    numbered.send(5)
    numbered.kspec("run", spec, "--until-end")
    numbered.kspec("offsets", spec, "--reset", "earliest")
    assert numbered.offsets() == [0]
