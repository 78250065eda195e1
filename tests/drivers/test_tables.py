"""Tables that kspec creates and evolves, and tables that change under it."""

import pytest

from tests.drivers.adapters import Capability, send

ID = {"id": "int64"}
ID_AND_NOTE = {"id": "int64", "note": "string"}


def test_evolving_and_checking_against_the_catalogue(kspec, target):
    target.feed(target.spec(ID), [{"id": 1}])
    lacking = kspec("check", target.spec(ID_AND_NOTE), "--target", expect=1)
    assert 'has no column "note"' in lacking.stderr
    mistyped = kspec("check", target.spec({"id": "date"}), "--target", expect=1)
    assert "but its field is date" in mistyped.stderr
    fields = {**ID_AND_NOTE, "n": "int32"}
    target.feed(target.spec(fields, sink={"evolve": True}), [{"id": 2, "note": "b", "n": 3}])
    assert target.rows("id, note, n") == [(1, None, None), (2, "b", 3)]


def test_evolving_drops_not_null_or_says_that_it_cannot(target):
    target.execute("CREATE TABLE t (id bigint, note text NOT NULL)")
    spec = target.spec(ID_AND_NOTE, sink={"evolve": True})
    if Capability.DROP_NOT_NULL in target.lacks:
        assert "cannot drop" in target.feed(spec, [{"id": 1}], expect=1).stderr
    else:
        target.feed(spec, [{"id": 1}])
        assert target.rows("id, note") == [(1, None)]


@pytest.mark.needs(Capability.OWN_SERVER)
def test_the_loser_of_a_race_to_create_writes_to_the_winners_table(kspec, target):
    program, line = kspec.jit(target.spec(ID)), '{"value": {"id": 1}}'
    assert 'created table "t"' in program.run("--input", "-", stdin=line).stderr
    target.execute("DROP TABLE t")
    with target.holding_creation("CREATE TABLE t (id bigint)"):
        loser = program.start("--input", "-", stdin=line)
        loser.wait_until(target.is_waiting, "a lock wait")
    assert "created table" not in loser.wait().stderr
    assert target.ids() == [1]


@pytest.mark.needs(Capability.OWN_SERVER)
def test_a_lost_connection_and_a_narrowed_column(kspec, target, producer, topic):
    target.execute("CREATE TABLE t (id bigint, note VARCHAR(9))")
    running = kspec.start("run", target.spec(ID_AND_NOTE, topic, errors="skip"))
    send(producer, topic, range(5))
    running.wait_until(lambda: target.count() == 5)
    target.end_sessions()
    send(producer, topic, range(5, 10))
    running.wait_until(lambda: target.count() == 10)

    target.retype("note", "VARCHAR(2)")
    send(producer, topic, [{"id": 11, "note": "ab  "}, 10])  # A server would cut those spaces.
    running.wait_until(lambda: target.count() > 10)
    assert "skipped a bad record" in running.stop().stderr
    assert target.ids() == list(range(11))
