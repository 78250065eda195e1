"""Where a pipeline starts, when it refuses to guess, and moving it by hand."""

import json

import pytest
from confluent_kafka.admin import NewPartitions

from tests.support.process import LOOPBACK, PATIENCE, free_port, unique, wait_until

DAY = 24 * 60 * 60 * 1000
NEW_YEAR = 4102444800000  # 2100-01-01: too young for the broker's retention to delete.
RESET = "kspec offsets --reset"


def offsets(numbered, spec, *flags, **options):
    return numbered.kspec("offsets", spec, *flags, **options)


def shown(process):
    """(offset, end, lag) of each partition."""
    return [tuple(line.split()[2:]) for line in process.stdout.splitlines()[1:]]


def send_days(numbered, kafka, days):
    """Two records on each day from NEW_YEAR on."""
    numbered.topic = kafka.create_topic(
        numbered.topic + "-days", config={"message.timestamp.after.max.ms": 2**62}
    )
    for day in range(days):
        numbered.send(2, timestamp=NEW_YEAR + day * DAY)


def test_a_connect_group_is_taken_over(numbered, kafka):
    numbered.send(10)
    kafka.commit(numbered.group, {(numbered.topic, 0): 6})
    numbered.program().run("--until-end")
    assert numbered.stored() == [6, 7, 8, 9]


@pytest.mark.apache_kafka("commits from outside a group that has had members")
def test_a_group_that_another_consumer_moved_on_stops_it(numbered, kafka, kspec):
    spec = numbered.spec()
    numbered.send(3)
    kspec("run", spec, "--until-end")
    numbered.send(5)
    kafka.commit(numbered.group, {(numbered.topic, 0): 6})
    message = kspec("run", spec, expect=1).stderr
    assert "another consumer" in message and RESET in message

    offsets(numbered, spec, "--reset", "group")
    kspec("run", spec, "--until-end")
    assert numbered.stored() == [0, 1, 2, 6, 7]


@pytest.mark.apache_kafka("adding partitions")
@pytest.mark.parametrize("delivery", ["exactly_once", "at_least_once"])
def test_a_partition_added_meanwhile_is_read_whole(numbered, kafka, delivery):
    program = numbered.program(source={"start": "latest"}, sink={"delivery": delivery})
    numbered.send(2)
    program.run("--until-end")
    topic, numbered.partitions = numbered.topic, 2
    kafka.admin.create_partitions([NewPartitions(topic, 2)])[topic].result(PATIENCE)
    client = numbered.producer.kafka
    wait_until(lambda: len(client.list_topics(topic, PATIENCE).topics[topic].partitions) == 2)
    numbered.send(2)
    program.run("--until-end")
    assert numbered.stored() == [2, 3]


def test_a_lost_database_stops_it(numbered, db, kspec):
    spec = numbered.spec()
    numbered.send(3)
    kspec("run", spec, "--until-end")
    db.execute("DROP TABLE numbers, kspec_offsets")
    message = kspec("run", spec, expect=1).stderr
    assert "holds no offset" in message and RESET in message

    offsets(numbered, spec, "--reset", "earliest")
    kspec("run", spec, "--until-end")
    assert numbered.stored() == numbered.ids


def test_a_recreated_topic_or_another_cluster_stops_it(numbered, kafka, db, kspec):
    spec = numbered.spec()
    numbered.send(3)
    kspec("run", spec, "--until-end")
    kafka.delete_topic(numbered.topic)
    kafka.create_topic(numbered.topic)
    numbered.send(5)
    assert "created again" in kspec("run", spec, expect=1).stderr

    offsets(numbered, spec, "--reset", "earliest")
    kspec("run", spec, "--until-end")
    assert numbered.stored() == numbered.ids

    db.execute("UPDATE kspec_offsets SET cluster_id = 'elsewhere'")
    assert "cluster elsewhere" in kspec("run", spec, "--until-end", expect=1).stderr


def test_an_offset_outside_the_log_stops_it(numbered, kafka, db):
    program = numbered.program()
    numbered.send(2)
    program.run("--until-end")
    numbered.send(8)
    kafka.delete_records(numbered.topic, before=5)
    assert "offset 2 is outside the log" in program.run(expect=1).stderr

    db.execute("UPDATE kspec_offsets SET next_offset = 99")
    for flags in ([], ["--until-end"]):
        assert "offset 99 is outside the log" in program.run(*flags, expect=1).stderr
    assert numbered.stored() == [0, 1]


@pytest.mark.apache_kafka("leader epochs")
def test_an_offset_of_a_leader_that_the_log_has_lost_stops_it(numbered, db):
    """As after an unclean election, once the new log has grown past the offset."""
    program = numbered.program()
    numbered.send(2)
    program.run("--until-end")
    numbered.send(8)
    db.execute("UPDATE kspec_offsets SET leader_epoch = leader_epoch + 5")
    assert "is outside the log" in program.run("--until-end", expect=1).stderr
    assert numbered.stored() == [0, 1]


@pytest.mark.apache_kafka("looking offsets up by time")
def test_offsets_are_shown_and_moved(numbered, kafka, kspec):
    send_days(numbered, kafka, 4)
    spec = numbered.spec()
    assert shown(offsets(numbered, spec)) == [("-", "8", "8")]
    assert shown(offsets(numbered, spec, "--reset", "latest")) == [("8", "8", "0")]
    assert shown(offsets(numbered, spec, "--reset", "2100-01-02")) == [("2", "8", "6")]
    assert shown(offsets(numbered, spec, "--reset", "2100-02-01 00:00Z")) == [("8", "8", "0")]
    assert shown(offsets(numbered, spec, "--set", f"{numbered.topic}:0=5")) == [("5", "8", "3")]

    outside = offsets(numbered, spec, "--set", f"{numbered.topic}:0=9", expect=1)
    assert "outside the log" in outside.stderr
    unknown = offsets(numbered, spec, "--set", f"{numbered.topic}:1=0", expect=1)
    assert "no partition 1" in unknown.stderr

    kspec("run", spec, "--until-end")
    assert numbered.stored() == [5, 6, 7]


def test_a_running_pipeline_follows_a_move(numbered, kspec):
    program = kspec.build(numbered.spec(properties={"topic.metadata.refresh.interval.ms": 200}))
    numbered.send(3)
    running = program.start()
    running.wait_until(numbered.caught_up)
    program.run("offsets", "--set", f"{numbered.topic}:0=1")
    running.wait_until(lambda: len(numbered.stored()) == 5)
    running.stop()
    assert numbered.stored() == [0, 1, 1, 2, 2]


@pytest.mark.apache_kafka("commits from outside a group that has had members")
def test_group_offsets_move_only_when_the_group_is_empty(numbered, kspec):
    spec = numbered.spec(sink={"delivery": "at_least_once"})
    numbered.send(3)
    running = kspec.start("run", spec)
    running.wait_until(numbered.caught_up)
    assert "stop them first" in offsets(numbered, spec, "--reset=earliest", expect=1).stderr
    running.stop()
    assert shown(offsets(numbered, spec, "--reset=earliest")) == [("0", "3", "3")]


@pytest.mark.apache_kafka("looking offsets up by time")
def test_a_backfill_writes_its_period_once_beside_the_pipeline(numbered, kafka):
    send_days(numbered, kafka, 4)
    program = numbered.program(source={"start": "latest"})
    program.run("--until-end")
    period = ["--group", unique("backfill"), "--from", "2100-01-02", "--to", NEW_YEAR + 3 * DAY]
    for _ in range(2):
        program.run(*period)
        assert numbered.stored() == [2, 3, 4, 5]
    assert numbered.offsets() == [8]


@pytest.mark.apache_kafka("looking offsets up by time")
def test_a_backfill_into_an_upsert_needs_newer_by_or_force(numbered):
    numbered.send(2)
    upsert = {"mode": "upsert", "keys": ["id"], "tombstones": "skip"}
    backfill = ["--group", unique("backfill"), "--from", "2001-01-01"]
    assert "--force" in numbered.program(sink=upsert).run(*backfill, expect=1).stderr
    assert numbered.stored() == []
    numbered.program(sink=upsert).run(*backfill, "--force")
    assert numbered.stored() == [0, 1]

    numbered.send(1)
    numbered.program(sink={**upsert, "newer_by": "note"}).run(*backfill)
    assert numbered.stored() == [0, 1, 2]


def test_offsets_as_json(numbered, kspec):
    def as_json(*flags):
        return json.loads(offsets(numbered, spec, "--format", "json", *flags).stdout)

    def standing(offset, end, lag):
        partition = {"topic": numbered.topic, "partition": 0, "offset": offset, "end": end}
        return {"group": numbered.group, "lag": lag, "partitions": [partition | {"lag": lag}]}

    spec = numbered.spec()
    assert as_json() == standing(None, 0, 0)
    numbered.send(5)
    kspec("run", spec, "--limit", 3)
    assert as_json() == standing(3, 5, 2)
    lost = kspec.spawn(["sh", "-c", '"$0" offsets "$1" >/dev/full', kspec.tool, spec])
    assert "cannot write to standard output: No space" in lost.wait(expect=1).stderr
    assert as_json("--set", f"{numbered.topic}:0=1") == standing(1, 5, 4)

    nowhere = {"KAFKA_BROKERS": f"{LOOPBACK}:{free_port()}"}
    assert not offsets(numbered, spec, "--format", "json", env=nowhere, expect=3).stdout
