"""What differs under `group.protocol: consumer`, where members do not hear of every rebalance."""

import signal

import pytest

from tests.e2e.test_transactions import wait_for_state
from tests.support.source_log import SourceLog, row

pytestmark = pytest.mark.apache_kafka("the consumer protocol")
CONSUMER = {"group.protocol": "consumer"}


def test_a_group_changes_protocol_in_a_rolling_deploy(spread):
    old = spread.program().start()
    old.wait_for_log("reading 4 of 4")
    spread.send(400)
    new = spread.program(properties=CONSUMER).start()
    new.wait_for_log("reading 2 of 4")
    spread.send(400)
    old.stop()
    spread.send(400)
    new.wait_until(spread.caught_up)
    new.stop()
    assert spread.stored() == spread.ids
    assert sum(spread.kafka.committed(spread.group).values()) == len(spread.ids)

    spread.kspec("offsets", spread.spec(properties=CONSUMER), "--reset", "earliest")
    assert set(spread.kafka.committed(spread.group).values()) == {0}


def test_a_member_without_partitions_has_joined_all_the_same(numbered):
    program = numbered.program(properties={**CONSUMER, "session.timeout.ms": 60_000})
    first = program.start()
    first.wait_for_log("reading 1 of 1")
    program.start().wait_for_log("reading 0 of 1")


def test_a_frozen_copy_is_fenced(numbered):
    numbered.slow_down(0)
    program = numbered.program(properties=CONSUMER)
    frozen = program.start()
    with numbered.held_writes():
        numbered.send(50)
        frozen.wait_until(numbered.is_held)
        frozen.signal(signal.SIGSTOP)
    program.run("--until-end")
    frozen.signal(signal.SIGCONT)
    numbered.send(50)
    frozen.wait_until(numbered.caught_up)
    frozen.stop()
    assert numbered.stored() == numbered.ids


def test_a_static_member_waits_for_the_holder_of_its_id(numbered):
    properties = {**CONSUMER, "group.instance.id": "only", "session.timeout.ms": 60_000}
    program = numbered.program(properties=properties)
    holder = program.start()
    holder.wait_for_log("reading 1 of 1")
    successor = program.start()
    successor.wait_for_log("still has a member with this group.instance.id")
    holder.stop()
    numbered.send(10)
    successor.wait_until(numbered.caught_up)
    assert successor.stop().stderr.count("warn:") == 1
    assert numbered.stored() == numbered.ids


def test_every_member_hears_that_one_has_to_read_all(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"a": 2, "b": 2}, metadata=False)
    log.send(producer, log.commit(("a", "c", row(1)), ("b", "c", row(1, 1))))
    spec = {**log.spec(), "runtime": {"workers": 3}}
    spec["source"]["properties"] = CONSUMER
    process = kspec.start("run", kspec.spec(spec))
    wait_for_state(process, db, log, "ab")

    db.execute("ALTER TABLE b ADD FOREIGN KEY (parent) REFERENCES a")
    parent, child = log.commit(("a", "c", row(2)), ("b", "c", row(2, 2)))
    log.send(producer, [child])
    process.wait_for_log("source's order")
    log.send(producer, [parent])
    wait_for_state(process, db, log, "ab")
    process.wait_until(lambda: process.stderr.count("source's order") == 3, "all three workers")
