"""Leaders and coordinators move by clean elections, which a program must hardly notice."""

import contextlib
import threading

import pytest

from tests.cluster.brokers import FOLLOWER, GROUPS, LEADER, TRANSACTIONS
from tests.cluster.pipelines import QUIET, Copy, Pipeline, ids_in, warnings
from tests.support.kafka import Kafka
from tests.support.producer import Producer


@contextlib.contextmanager
def load(pipeline):
    done = threading.Event()
    producer = Producer(pipeline.cluster.brokers, properties={**QUIET, "enable.idempotence": True})

    def send():
        while not done.wait(0.05):
            pipeline.send(50, producer=producer)

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()


def wait_for_progress(processes):
    """Until each has written all that has been sent by now, and more."""
    for pipeline, process in processes.items():
        pipeline.wait_for_more_than(len(pipeline.ids), process)


@pytest.mark.parametrize(
    ("end", "strategy"),
    [(Kafka.shut_down, "cooperative-sticky"), (Kafka.stop, "roundrobin")],
    ids=["shutdown", "sigkill"],
)
def test_leaders_and_coordinators_leave_and_return_under_load(cluster, pipelines, end, strategy):
    table, copy = pipelines.new(partitions=4), pipelines.new(Copy, partitions=2)
    letters = cluster.create_lasting_topic()
    moving = [table.topic, copy.topic, copy.output, GROUPS, TRANSACTIONS]
    options = {"errors": {"action": "dead_letter", "topic": letters}, "runtime": {"workers": 2}}
    session = {"session.timeout.ms": 10000, "partition.assignment.strategy": strategy}
    processes = {
        pipeline: pipeline.program(properties=session, **options).start()
        for pipeline in (table, copy)
    }
    with load(table), load(copy):
        wait_for_progress(processes)
        end(cluster.nodes[LEADER])
        cluster.wait_for_leader(FOLLOWER, *moving)
        wait_for_progress(processes)
        cluster.restore(*moving)
        wait_for_progress(processes)

    for pipeline, process in processes.items():
        process.wait_until(pipeline.caught_up)
        process.stop()
        assert pipeline.stored() == pipeline.logged() == pipeline.ids
    copied = ids_in(cluster.consume(copy.output))
    for partition in range(copy.partitions):
        share = [number for number in copied if number % copy.partitions == partition]
        assert share == sorted(share)
    assert not cluster.consume(letters)
    mirrored = sorted(cluster.committed(table.group).items())
    assert [offset for _, offset in mirrored] == table.offsets()


def test_a_clean_election_is_no_truncation(cluster, pipelines):
    """Each stops at a marker whose leader is not its records', and goes on under a third."""
    made = [pipelines.new(kind) for kind in (Pipeline, Copy)]
    topics = [pipeline.topic for pipeline in made]
    latest, live = pipelines.new(), pipelines.new()
    running = live.program().start()
    with contextlib.ExitStack() as transactions:
        for pipeline in (*made, live):
            pipeline.send(5, producer=transactions.enter_context(pipeline.transaction()))
        latest.producer.produce(latest.topic, [b"before its start"])
        latest.program(source={"start": "latest"}).run("--until-end")
        cluster.nodes[LEADER].shut_down()
        cluster.wait_for_leader(FOLLOWER, *topics)
    for pipeline in made:
        pipeline.program().run("--until-end")
    cluster.restore(latest.topic, live.topic, *topics)
    for pipeline in (*made, latest):
        pipeline.send(5)
        assert not warnings(pipeline.program().run("--until-end"))
        assert pipeline.stored() == pipeline.ids
    live.send(5)
    running.wait_until(live.caught_up)
    assert not warnings(running.stop())
    assert live.stored() == live.logged() == live.ids
