"""Rows that the database refuses, their dead letters, and replay."""

import json

import pytest

from tests.drivers.adapters import Capability, send
from tests.support.sinks import DEAD_LETTERS

ID_AND_NOTE = {"id": "int64", "note": "string"}
NOTE_REQUIRED = "CREATE TABLE t (id bigint, note VARCHAR(20) NOT NULL)"
UPSERT = {"mode": "upsert", "keys": ["id"], "tombstones": "skip"}


def test_bad_rows_are_found_kept_and_replayed(kspec, target, producer, topic):
    target.execute(NOTE_REQUIRED)
    bad, long = [0, 1, 700, 1001, 1199], "x" * 40_000
    values = [
        {"id": n, "padding": long} if n in bad else {"id": n, "note": "ok"} for n in range(1200)
    ]
    headers = [("trace", b"\0\xff"), ("none", None), ("empty", b"")]
    send(producer, topic, values, key=b"", headers=headers)

    assert (
        "offset 0:" in kspec("run", target.spec(ID_AND_NOTE, topic), "--until-end", expect=1).stderr
    )
    assert target.count() == 0

    kspec("run", target.spec(ID_AND_NOTE, topic, errors=DEAD_LETTERS), "--until-end")
    assert target.ids() == [number for number in range(1200) if number not in bad]
    assert target.rejected() == bad

    target.execute("DELETE FROM t")
    facts = "length(padding) || ' ' || length($key) || ' ' || to_base64($headers.trace)"
    mended = [{"sql": f"SELECT id, {facts} AS note FROM t"}]
    fields = {**ID_AND_NOTE, "padding": "string"}
    kspec("replay", target.spec(fields, topic, transforms=mended, errors=DEAD_LETTERS))
    assert target.rows("id, note") == [(number, "40000 0 AP8=") for number in bad]
    assert target.count("rejected") == 0


def test_letters_of_coordinates_are_replayed_from_kafka(kspec, target, producer, topic):
    target.execute(NOTE_REQUIRED)
    send(producer, topic, [{"id": 1, "spare": "kept in Kafka"}])
    errors = {**DEAD_LETTERS, "keep": "coordinates"}
    kspec("run", target.spec(ID_AND_NOTE, topic, errors=errors), "--until-end")
    assert target.rows("value, format_version", "rejected") == [(None, 2)]

    mended = [{"sql": "SELECT id, spare AS note FROM t"}]
    fields = {**ID_AND_NOTE, "spare": "string"}
    kspec("replay", target.spec(fields, topic, transforms=mended, errors=errors))
    assert target.rows("id, note") == [(1, "kept in Kafka")]


def test_unmatched_updates_are_counted_once_among_bad_records(target):
    target.execute(f"{NOTE_REQUIRED}; INSERT INTO t VALUES (300, 'old')")
    records = [{"id": number, "note": "new"} for number in range(600)] + [{"id": 300}]
    spec = target.spec(ID_AND_NOTE, sink=UPSERT | {"mode": "update"}, errors="skip")
    assert "1 written, 599 unmatched, 1 bad" in target.feed(spec, records).stderr
    assert target.rows("id, note") == [(300, "new")]


@pytest.mark.needs(Capability.CONSTRAINTS)
def test_a_later_record_makes_no_room_for_an_earlier_one(target):
    target.execute("""CREATE TABLE t (id bigint PRIMARY KEY, email text UNIQUE, v bigint);
                      INSERT INTO t VALUES (2, 'a', 0)""")
    fields = {"id": "int64", "email": "string", "v": "int64"}
    runtime = {"batch": {"linger": "60s"}}
    spec = target.spec(
        fields, sink=UPSERT | {"newer_by": "v"}, errors=DEAD_LETTERS, runtime=runtime
    )
    target.feed(spec, [{"id": 1, "email": "a", "v": 1}, {"id": 2, "email": "b", "v": 1}])
    assert (target.rows("id, email, v"), target.rejected()) == ([(2, "b", 1)], [0])


@pytest.mark.needs(Capability.CONSTRAINTS, Capability.OWN_SERVER)
def test_an_upsert_that_races_for_a_new_key_is_no_bad_record(kspec, target):
    target.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text)")
    program = kspec.jit(target.spec(ID_AND_NOTE, sink=UPSERT))
    with target.rival("INSERT INTO t VALUES (1, 'rival')"):
        running = program.start("--input", "-", stdin='{"value": {"id": 1, "note": "ours"}}')
        running.wait_until(target.is_waiting, "a lock wait")
    running.wait()
    assert target.rows("id, note") == [(1, "ours")]


def test_a_refusal_quotes_no_hidden_value(target):
    target.execute("CREATE TABLE t (id bigint CHECK (id > 0), note VARCHAR(20))")
    cut = [{"sql": "SELECT id, left(note, 6) AS note FROM t"}]
    spec = target.spec(ID_AND_NOTE, transforms=cut, errors="skip")
    log = target.feed(spec, [{"id": 0, "note": "marker and more"}]).stderr
    assert "1 bad" in log
    assert "marker" not in log


def test_letters_are_listed_and_discarded(kspec, target):
    target.execute(NOTE_REQUIRED)
    spec = target.spec(ID_AND_NOTE, errors=DEAD_LETTERS)
    values = [{"id": 0, "padding": "x" * 40_000}, {"id": "é"}, {"id": 2}, {"id": 3}]
    target.feed(spec, values)

    listed = json.loads(kspec("letters", spec, "--format", "json").stdout)
    assert [letter["value"] for letter in listed["letters"]] == values
    causes = [(each["count"], each["stage"]) for each in listed["causes"]]
    assert causes == [(3, "write"), (1, "value")]
    assert listed["causes"][1]["cause"] == "field id: expected an integer, but found a string"

    kspec("letters", spec, "--stage", "write", "--discard", 2, expect=1)
    assert target.rejected() == [0, 1, 2, 3]
    kspec("letters", spec, "--offset", 0, "--offset", 3, "--discard", 2)
    assert target.rejected() == [1, 2]
