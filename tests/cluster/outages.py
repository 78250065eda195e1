"""One broker is down, and with it the partitions that have no other replica."""

import socket

import pytest

from tests.cluster.brokers import FOLLOWER, LEADER, NOBODY
from tests.cluster.pipelines import Copy, Pipeline, warnings
from tests.e2e.numbered import SCHEMA
from tests.e2e.test_metrics import ANY_PORT, Pages
from tests.e2e.test_offsets import shown
from tests.support.process import LOOPBACK


class Fragile(Pipeline):
    """Its first partition goes with its leader."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.topic = self.cluster.place(f"{self.topic}-fragile", [[LEADER], [FOLLOWER]])


def test_a_program_starts_just_after_a_broker_has_died(cluster, pipelines):
    """For some seconds the others still name it, as a broker, a leader and a coordinator."""
    made = [pipelines.new(kind, partitions=2) for kind in (Pipeline, Pipeline, Copy)]
    for pipeline in made:
        pipeline.send(10)
    aliased = {"KAFKA_BROKERS": cluster.every_broker.replace(LOOPBACK, "localhost")}
    cluster.nodes[LEADER].stop()
    processes = [
        pipeline.program().start("--until-end", env=env)
        for pipeline, env in zip(made, ({}, aliased, {}), strict=True)
    ]
    for pipeline, process in zip(made, processes, strict=True):
        process.wait()
        assert pipeline.stored() == pipeline.logged() == pipeline.ids


@pytest.mark.parametrize("absent", ["refuses", "is silent"])
def test_commands_work_without_a_bootstrap_broker(cluster, pipelines, absent):
    cluster.nodes[LEADER].shut_down()
    pipeline = pipelines.new(partitions=2)
    pipeline.send(10)
    with socket.create_server((LOOPBACK, 0)) as silent:
        first = cluster.nodes[LEADER].brokers
        if absent == "is silent":
            first = f"{LOOPBACK}:{silent.getsockname()[1]}"
        pipeline.kspec.env["KAFKA_BROKERS"] = f"{first},{cluster.nodes[FOLLOWER].brokers}"
        for _ in range(3):  # The client picks one at random.
            assert shown(pipeline.offsets_command("--reset", "earliest")) == [("0", "5", "5")] * 2
        assert not warnings(pipeline.program().run("--until-end"))
        assert shown(pipeline.offsets_command()) == [("5", "5", "0")] * 2
    assert pipeline.stored() == pipeline.logged() == pipeline.ids


def test_a_partition_without_a_leader_is_waited_for(cluster, pipelines):
    cluster.restore()
    early, late, bounded = made = [pipelines.new(Fragile, partitions=2) for _ in range(3)]
    for pipeline in made:
        pipeline.send(10)
    properties = {"topic.metadata.refresh.interval.ms": 300}
    processes = {early: early.program(properties=properties, runtime=ANY_PORT).start()}
    pages = Pages(processes[early])
    processes[early].wait_until(early.caught_up)

    cluster.nodes[LEADER].shut_down()
    cluster.wait_for_leader(NOBODY, *(pipeline.topic for pipeline in made))
    processes[late] = late.program().start()
    processes[bounded] = bounded.program().start("--until-end")
    for process in processes.values():
        process.wait_for_log(r"(?i)warn: .*partition 0.*leader")
    pages.wait_for_readiness(503)
    refused = bounded.kspec("offsets", bounded.spec(), "--reset", "latest", expect=3)
    assert "partition 0" in refused.stderr

    early.ids.append(-1)
    early.producer.produce(early.topic, [{"id": -1}], early.producer.avro(SCHEMA), partition=1)
    processes[early].wait_until(early.caught_up, "a record of the other partition")
    assert processes[bounded].returncode is None

    cluster.start(LEADER)
    processes[bounded].wait()
    pages.wait_for_readiness(200)
    for pipeline in (early, late):
        pipeline.send(10)
        processes[pipeline].wait_until(pipeline.caught_up)
        processes[pipeline].stop()
    for pipeline, process in processes.items():
        # The group's coordinator may leave with that broker, which is an outage of its own.
        said = [line for line in warnings(process) if "coordinator" not in line.lower()]
        assert len(said) == 1, process
        assert pipeline.stored() == pipeline.logged() == sorted(pipeline.ids)
