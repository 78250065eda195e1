"""Offsets live with the rows: nothing is lost and nothing is written twice."""

import random

import pytest

from tests.drivers.adapters import Capability, send

ID = {"id": "int64"}


def test_sigkill_again_and_again(kspec, target, kafka, producer):
    topic, total = kafka.create_topic(partitions=4), 4000
    send(producer, topic, range(total), partitions=4)
    runtime = {"workers": 2, "batch": {"records": "${BATCH:-2}"}}
    program = kspec.build(target.spec(ID, topic, runtime=runtime))
    chance = random.Random(1)
    for _ in range(3):
        goal = target.count() + chance.randrange(1, 100)
        running = program.start()
        running.wait_until(lambda goal=goal: target.count() >= goal)
        running.kill()
    assert target.count() < total, "the kills came too late to test anything"
    program.run("--until-end", env={"BATCH": 500})
    assert target.ids() == list(range(total))


@pytest.mark.needs(Capability.OWN_SERVER)
def test_nothing_is_committed_once_the_stored_position_is_anothers(kspec, target, producer, topic):
    send(producer, topic, [0])
    running = kspec.start("run", target.spec(ID, topic, source={"properties": {}}))
    running.wait_until(target.count)
    with target.rival(target.moving("owner_epoch = owner_epoch + 1")):
        send(producer, topic, [1])
        running.wait_until(target.is_waiting, "a lock wait")
    running.wait_until(lambda: target.position() == (2, 3), "a new claim")

    with target.rival(target.moving("next_offset = 3")):
        send(producer, topic, [2])
        running.wait_until(target.is_waiting, "a lock wait")
    running.wait_until(lambda: target.position() == (3, 4), "a new claim")
    send(producer, topic, [3])
    running.wait_until(lambda: 3 in target.ids())
    running.stop()
    assert target.ids() == [0, 1, 3]


@pytest.mark.needs(Capability.OWN_SERVER)
def test_a_new_owner_waits_for_a_commit_in_flight(kspec, target, producer, topic):
    program = kspec.jit(target.spec(ID, topic))
    send(producer, topic, [0])
    program.run("--until-end")
    send(producer, topic, [1, 2])
    with target.rival(target.moving("next_offset = 2"), "INSERT INTO t VALUES (1)"):
        running = program.start("--until-end")
        running.wait_until(target.is_waiting, "a lock wait")
    running.wait()
    assert (target.ids(), target.position()) == ([0, 1, 2], (3, 2))


def test_stored_offsets_decide_unless_their_format_is_newer(kspec, target, producer, topic):
    program = kspec.jit(target.spec(ID, topic))
    send(producer, topic, range(10))
    program.run("--until-end")
    target.execute(f"DELETE FROM t WHERE id >= 4; {target.moving('next_offset = 4')}")
    program.run("--until-end")
    assert target.ids() == list(range(10))

    target.execute(target.moving("format_version = 1000"))
    assert "format 1000" in program.run("--until-end", expect=1).stderr
    assert target.position() == (10, 2)


@pytest.mark.needs(Capability.OWN_SERVER)
def test_offsets_that_are_refused_blame_no_record(kspec, target, producer, topic):
    program = kspec.jit(target.spec(ID, topic, errors="skip"))
    program.run("offsets", "--reset", "earliest")
    target.execute("ALTER TABLE kspec_offsets ADD CHECK (next_offset = 0)")
    send(producer, topic, range(3))
    stderr = program.run("--until-end", expect=1).stderr
    assert "kspec_offsets" in stderr.lower()
    assert "bad record" not in stderr
