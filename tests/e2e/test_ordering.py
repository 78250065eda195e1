"""Upserts of one row from several partitions. cases/partitions has what needs no broker."""

import json
import time

import pytest

from tests.e2e.numbered import HASTY
from tests.support.process import unique

BY_TIME = {"coordinates": True, "newer_by": "connect_timestamp", "evolve": True}


class Rows:
    """Records {id, v} whose timestamps grow with v, bound for the table `t`."""

    def __init__(self, kspec, kafka, producer, db):
        self.kspec, self.producer, self.db = kspec, producer, db
        self.topic, self.group = kafka.create_topic(partitions=3), unique("group")
        self.epoch = int(time.time() * 1000)

    def spec(self, workers=1, **sink):
        source = {
            "brokers": "${KAFKA_BROKERS}",
            "topics": self.topic,
            "group": self.group,
            "properties": HASTY,
            "value": {"format": "json", "fields": {"id": "int64", "v": "int64"}},
        }
        usual = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t", "create": True}
        sink = usual | {"mode": "upsert", "keys": "id"} | sink
        return self.kspec.spec({"source": source, "sink": sink, "runtime": {"workers": workers}})

    def send(self, partition, ids, v, key=None):
        for number in ids:
            value = b'{"id": %d, "v": %d}' % (number, v)
            self.producer.send_bytes(
                self.topic, value, key=key, partition=partition, timestamp=self.epoch + v
            )
        self.producer.flush()

    def versions(self):
        """How many rows have each."""
        query = "SELECT v, count(*) FROM t GROUP BY v"
        return dict(self.db.query(query)) if self.db.count("t") else {}

    def start_two_members(self, program):
        members = [program.start(), program.start()]
        for member in members:
            member.wait_for_log("reading [12] of 3")
        return members


@pytest.fixture
def rows(kspec, kafka, producer, db):
    return Rows(kspec, kafka, producer, db)


def test_a_backlog_ends_with_each_rows_latest_record(rows, compile_spec):
    for v in range(6):
        for partition in range(3):
            rows.send(partition, range((partition + v) % 3, 300, 3), v)
    process = compile_spec(rows.spec()).run("--until-end")
    assert rows.versions() == {5: 300}
    assert " superseded" in process.stderr


def test_several_members_stop_at_a_record_without_a_key(rows, kspec, compile_spec):
    members = rows.start_two_members(compile_spec(rows.spec()))
    for partition in range(3):
        rows.send(partition, [partition], 1, key=b"any")
    members[0].wait_until(lambda: rows.versions() == {1: 3})

    for partition in range(3):
        rows.send(partition, range(3), 4 - partition)
    for member in members:
        log = member.wait(expect=1).stderr
        assert "it has no key" in log and "set sink.newer_by" in log
    assert rows.versions() == {1: 3}

    kspec("run", rows.spec(workers=2, **BY_TIME), "--until-end")
    assert rows.versions() == {4: 3}


def test_rows_named_by_their_coordinates_need_no_key(rows, kspec):
    members = rows.start_two_members(kspec.jit(rows.spec(keys=["t", "p", "o"], keys_from="kafka")))
    for partition in range(3):
        rows.send(partition, [1], 1)
    members[0].wait_until(lambda: rows.versions() == {1: 3})
    for member in members:
        member.stop()


def test_a_member_that_sees_a_row_out_of_order_stops(rows, kspec):
    """The key is another field. One of the two members has two of the partitions."""
    members = rows.start_two_members(kspec.jit(rows.spec()))
    rows.send(0, [1], 3, key=b"a")
    rows.send(1, [2], 3, key=b"b")
    rows.send(2, [3], 3, key=b"c")
    members[0].wait_until(lambda: rows.versions() == {3: 3})
    for partition in range(3):
        rows.send(partition, {1, 2, 3} - {partition + 1}, 1, key=b"d")
    [member] = [each for each in members if "reading 2 of 3" in each.stderr]
    assert "several members of the group read in no common order" in member.wait(expect=1).stderr


@pytest.mark.apache_kafka("looking offsets up by time")
def test_what_was_written_before_a_restart_is_not_overwritten_unseen(rows, kspec, compile_spec):
    program = compile_spec(rows.spec())
    rows.send(0, [1, 2], 10)
    program.run("--until-end")

    # Later records are safe, in whichever order they are read.
    rows.send(1, [1, 3], 12)
    rows.send(2, [1, 4], 11)
    program.run("--until-end")
    assert rows.versions() == {10: 1, 11: 1, 12: 2}

    process = program.start()
    rows.send(0, [5], 20)
    process.wait_until(lambda: 20 in rows.versions())
    rows.send(1, [5, 2], 5)
    assert "too far apart to tell which is the latest" in process.wait(expect=1).stderr
    assert rows.versions() == {10: 1, 11: 1, 12: 2, 20: 1}
    assert "too far apart" in program.run("--until-end", expect=1).stderr
    assert rows.versions() == {10: 1, 11: 1, 12: 2, 20: 1}


@pytest.mark.apache_kafka("looking offsets up by time")
def test_forgetting_rows_matters_only_once_they_scatter(rows, kspec):
    many = 90_000  # More than a worker remembers of keyed records.
    program = kspec.jit(rows.spec())
    process = program.start()
    rows.send(0, range(many), 10, key=b"a")
    rows.send(0, [many], 11, key=b"a")
    process.wait_until(lambda: 11 in rows.versions())
    rows.send(1, [-1], 1, key=b"b")
    process.wait_until(lambda: 1 in rows.versions())

    rows.send(1, [many, 0], 2, key=b"b")
    assert "too far apart to tell which is the latest" in process.wait(expect=1).stderr
    assert "too far apart" in program.run("--until-end", expect=1).stderr
    assert rows.versions() == {1: 1, 10: many, 11: 1}


@pytest.mark.parametrize(("v", "is_in_order"), [(20, True), (1, False)])
def test_a_sample_shows_that_keys_have_moved(kspec, db, v, is_in_order):
    """Of a large topic whose key names the row, as after partitions were added."""
    many, moved = range(6000), range(4000, 6000)
    source = {"brokers": "unused", "topics": "t", "key": "int64"}
    source["value"] = {"format": "json", "fields": {"v": "int64"}}
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "create": True, "mode": "upsert"}
    spec = kspec.spec({"source": source, "sink": sink | {"keys": "id", "keys_from": "key"}})
    lines = [
        json.dumps({"key": key, "value": {"v": at}, "partition": partition, "timestamp": at})
        for partition, keys, at in [(0, many, 10), (1, moved, v)]
        for key in keys
    ]
    records = kspec.write("in.jsonl", "\n".join(lines))
    process = kspec("run", spec, "--input", records, expect=0 if is_in_order else 1)
    if is_in_order:
        assert db.query("SELECT v, count(*) FROM t GROUP BY v ORDER BY v") == [
            (10, 4000),
            (20, 2000),
        ]
    else:
        assert "set sink.newer_by" in process.stderr
