"""Faults of Kafka and of the registry. Each returns whether it was seen to take effect."""

import contextlib
import re

from tests.support.kafka import PROTOCOL

REPLACED = "error: .*(created again|has no topic|outside the log)"


def _restart(run, stop):
    heard = run.fleet.listen()
    run.surge()
    stop()
    noticed = run.sees(lambda: heard("Kafka.*retrying"))
    run.kafka.start()
    return noticed


def broker_crash(run):
    return _restart(run, run.kafka.stop)


def broker_restart(run):
    return _restart(run, run.kafka.shut_down)


def long_broker_silence(run):
    """Classic members lose their sessions, and are given partitions anew. Under the consumer
    protocol only the broker ends a session, and it may hear the next heartbeat first."""
    heard = run.fleet.listen()
    run.surge()
    with run.kafka.frozen():
        run.outlast_poll_interval()
    return PROTOCOL == "consumer" or run.sees(lambda: heard(r"reading \d+ of"))


def registry_outage(run):
    """It begins just before the first record of a new schema."""
    status, heard = run.chance.choice([None, 429, 500, 503]), run.fleet.listen()
    run.surge()
    if status:
        run.registry.fail(status)
    else:
        run.registry.stop()
    run.versions.register_next()
    noticed = run.sees(lambda: heard("registry.*retrying"))
    if status:
        run.registry.recover()
    else:
        run.registry.start()
    return noticed


def _replace_small_topic(run):
    """The new one soon reaches past the old offset, where a careless reader would go on."""
    old = run.small
    with contextlib.ExitStack() as unawares:
        if run.chance.random() < 0.5:
            for copy in run.fleet.copies:
                unawares.enter_context(copy.frozen())
        run.kafka.delete_topic(old.topic)
        run.open_small(old.topic)
        run.small.send(old.total + 1)
        run.small.flush()
    run.small.start()


def _move_stored_offset(run):
    """No copy starts until an operator has said where to go on."""
    env = {"DATABASE_URL": run.db.url}
    assert "created again" in run.program.run(env=env, expect=1).stderr
    run.program.run("offsets", "--set", f"{run.small.topic}:0=0", env=env)


def recreated_topic(run):
    """Every copy has to stop, and say why. A group's offsets go with their topic."""
    run.victim()
    run.close_small()
    run.surge()
    _replace_small_topic(run)
    stopped = list(run.fleet.copies)
    for copy in stopped:
        assert re.search(REPLACED, copy.process.wait(expect=1).stderr), copy.process
        run.fleet.remove(copy)
    if run.db:
        _move_stored_offset(run)
    for _ in stopped:
        run.fleet.add()
    return True


def hanging_transaction(run):
    """The records behind it are held back, and a copy has to say so."""
    heard, topic = run.fleet.listen(), run.small.topic
    with run.small.open_transaction():
        run.small.send(1)
        return run.sees(lambda: heard(rf"waiting .* its transaction in topic {topic},"))
