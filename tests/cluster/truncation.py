"""An unclean election takes records back that have been written, and new ones get their offsets.

Each situation takes a pipeline up to the election. It returns how the program goes on after it.
"""

import signal

import pytest

from tests.cluster.brokers import FOLLOWER, LEADER, NOBODY
from tests.cluster.pipelines import Copy, Pipeline
from tests.e2e.numbered import HASTY

KEPT, LOST = 10, 10
GROWTH = {"shorter": 3, "grown": 30}


def read_to_the_end(pipeline, **changes):
    program = pipeline.program(**changes)
    program.run("--until-end")
    return lambda: program.start("--until-end")


def stopped(pipeline):
    pipeline.send(LOST)
    return read_to_the_end(pipeline)


def stopped_after_a_marker(pipeline):
    with pipeline.transaction() as producer:
        pipeline.send(LOST, producer=producer)
    return read_to_the_end(pipeline)


def stopped_with_more_to_come(pipeline):
    """The run's end is a marker, and it learns so from a record beyond that."""
    resume = stopped(pipeline)
    with pipeline.transaction() as producer:
        pipeline.send(1, producer=producer)
    with pipeline.held_at_its_claim(resume) as process:
        pipeline.send(1)
    process.wait()
    return resume


def started_at_latest(pipeline):
    pipeline.send(LOST)
    return read_to_the_end(pipeline, source={"start": "latest"})


def moved_by_hand(pipeline):
    pipeline.send(LOST)
    pipeline.offsets_command("--set", f"{pipeline.topic}:0={KEPT + LOST - 1}")
    return lambda: pipeline.program().start()


def catch_up(pipeline, *flags, **changes):
    pipeline.send(LOST)
    running = pipeline.program(**changes).start(*flags)
    running.wait_until(pipeline.caught_up)
    return running


def running(pipeline):
    process = catch_up(pipeline)
    return lambda: process


def frozen(pipeline, **changes):
    """It sees the new log only when that has grown."""
    process = catch_up(pipeline, **changes)
    process.signal(signal.SIGSTOP)
    return lambda: process.signal(signal.SIGCONT) or process


def frozen_past_its_session(pipeline):
    return frozen(pipeline, properties=HASTY)


def in_an_outage(pipeline):
    """librdkafka finds the truncation while nothing takes its news."""
    properties = {"debug": "metadata,topic", "topic.metadata.refresh.interval.ms": 1000}
    process = catch_up(pipeline, "--log-level", "debug", properties=properties)
    server, name = pipeline.db.server, pipeline.db.name
    server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    server.execute(
        f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
    )
    process.wait_for_log("retrying until it works")

    def resume():
        process.wait_for_log("log truncation detected")
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        return process

    return resume


SITUATIONS = {
    Pipeline: [
        stopped,
        stopped_after_a_marker,
        stopped_with_more_to_come,
        started_at_latest,
        moved_by_hand,
        running,
        frozen,
        frozen_past_its_session,
        in_an_outage,
    ],
    Copy: [stopped, stopped_after_a_marker, frozen],
}
# The first two see the log before it can grow. To the others, a shorter one is as to `stopped`.
ONLY = dict.fromkeys([running, in_an_outage], ["shorter"]) | dict.fromkeys(
    [stopped_after_a_marker, stopped_with_more_to_come, started_at_latest, moved_by_hand], ["grown"]
)
CASES = {
    f"{kind.__name__}-{situation.__name__}-{growth}".lower(): (kind, situation, GROWTH[growth])
    for kind, situations in SITUATIONS.items()
    for situation in situations
    for growth in GROWTH
    if growth in ONLY.get(situation, GROWTH)
}


def before_the_loss(pipeline):
    resume = read_to_the_end(pipeline)
    pipeline.send(LOST)
    return resume


def bound_for_the_lost_end(pipeline):
    """It has taken its end from the old log, and read nothing that the new one lacks."""
    resume = before_the_loss(pipeline)
    with pipeline.held_at_its_claim(resume) as process:
        process.signal(signal.SIGSTOP)
    return lambda: process.signal(signal.SIGCONT) or process


@pytest.fixture(scope="module")
def elected(cluster, pipelines):
    """For each case, its pipeline and how that goes on."""
    plans = {name: case[:2] for name, case in CASES.items()}
    plans |= {each: (Pipeline, each) for each in (before_the_loss, bound_for_the_lost_end)}
    made = {name: pipelines.new(kind) for name, (kind, _) in plans.items()}
    topics = [pipeline.topic for pipeline in made.values()]
    for pipeline in made.values():
        pipeline.kspec.env["KAFKA_BROKERS"] = cluster.brokers  # A dead one can cost a second.
        pipeline.send(KEPT)
    cluster.nodes[FOLLOWER].shut_down()
    cases = {name: (made[name], plan(made[name])) for name, (_, plan) in plans.items()}
    cluster.nodes[LEADER].stop()
    cluster.wait_for_leader(NOBODY, *topics)
    cluster.start(FOLLOWER)
    cluster.elect_uncleanly(*topics)
    return cases


@pytest.mark.parametrize("case", CASES)
def test_it_stops_until_it_is_told_where_to_go_on(elected, case):
    pipeline, resume = elected[case]
    assert pipeline.logged() == list(range(KEPT))
    new = pipeline.send(CASES[case][2])
    process = resume().wait(expect=1)
    assert "is outside the log" in process.stderr
    written = pipeline.stored()
    assert not set(written) & set(new)

    pipeline.offsets_command("--set", f"{pipeline.topic}:0={KEPT}")
    pipeline.program().run("--until-end")
    assert pipeline.stored() == written + new
    assert pipeline.logged() == [*range(KEPT), *new]


def test_a_loss_of_unread_records_stops_nothing(elected):
    pipeline, resume = elected[before_the_loss]
    new = pipeline.send(GROWTH["grown"])
    resume().wait()
    assert pipeline.stored() == pipeline.logged() == [*range(KEPT), *new]


def test_a_run_does_not_wait_for_an_end_that_is_gone(elected):
    pipeline, resume = elected[bound_for_the_lost_end]
    assert "is outside the log" in resume().wait(expect=1).stderr
    assert pipeline.stored() == pipeline.logged() == list(range(KEPT))
