"""The spec's `errors`, and replaying dead letters."""

import pytest

from tests.support.process import unique

GUARDED = """CREATE TABLE numbers (id bigint NOT NULL, note text,
                                   CONSTRAINT polite CHECK (note <> 'rude'))"""
MEND = "ALTER TABLE numbers DROP CONSTRAINT polite"
TO_TABLE = {"action": "dead_letter", "table": "rejected"}


def send_mixed(numbered):
    """Offsets 2 and 4 are bad: PostgreSQL refuses id 2, and the other is not Avro."""
    numbered.db.execute(GUARDED)
    numbered.send(2)
    numbered.send(1, note="rude")
    numbered.send(1)
    numbered.send_garbage(key=b"k", headers={"trace": b"\xff"}, timestamp=1700000000000)
    numbered.send(1)


@pytest.mark.parametrize("note, cause", [("nul\0", "field note"), ("rude", "polite")])
def test_stop_commits_what_came_before(numbered, db, note, cause):
    db.execute(GUARDED)
    numbered.send(3)
    numbered.send(1, note=note)
    numbered.send(3)
    for _ in range(2):
        message = numbered.program().run(expect=1).stderr.splitlines()[-1]
        assert f"topic {numbered.topic}, partition 0, offset 3" in message
        assert cause in message
        assert (numbered.stored(), numbered.offsets()) == ([0, 1, 2], [3])


def test_skip_warns_once_for_each(numbered):
    send_mixed(numbered)
    log = numbered.program(errors={"action": "skip"}).run("--until-end").stderr
    warnings = [line for line in log.splitlines() if "warn:" in line]
    assert ["offset 2" in warnings[0], "offset 4" in warnings[1], len(warnings)] == [True, True, 2]
    assert "6 records: 4 written, 2 bad" in log
    assert (numbered.stored(), numbered.offsets()) == ([0, 1, 3, 4], [6])


def test_dead_letters_in_a_table_are_replayed_and_deleted(numbered, db, kspec):
    send_mixed(numbered)
    spec = numbered.spec(errors=TO_TABLE)
    kspec("run", spec, "--until-end")
    letters = 'SELECT topic, partition, "offset", stage FROM rejected ORDER BY "offset"'
    assert db.query(letters) == [(numbered.topic, 0, 2, "write"), (numbered.topic, 0, 4, "value")]
    assert db.query('SELECT key, value FROM rejected WHERE "offset" = 4') == [(b"k", b"garbage")]

    db.execute(MEND)
    assert '"id":2' in kspec("replay", spec, "--dry-run").stdout.replace(" ", "")
    assert db.count("rejected") == 2
    for _ in range(2):
        assert "still a bad record" in kspec("replay", spec).stderr
        assert numbered.stored() == numbered.ids
        assert db.query(letters) == [(numbered.topic, 0, 4, "value")]
    assert numbered.offsets() == [6]


@pytest.mark.apache_kafka("creating topics")
def test_dead_letters_in_a_topic_have_connects_headers_and_are_replayed_once(numbered, kafka, db):
    send_mixed(numbered)
    letters = unique("letters")
    spec = numbered.spec(errors={"action": "dead_letter", "topic": letters})
    program = numbered.kspec.build(spec)
    program.run("--until-end")

    refused, garbage = kafka.consume(letters)
    assert refused.value() == kafka.consume(numbered.topic)[2].value()
    assert dict(refused.headers())["__connect.errors.stage"] == b"TASK_PUT"
    assert (garbage.key(), garbage.value()) == (b"k", b"garbage")
    assert dict(garbage.headers())["__connect.errors.timestamp"] == b"1700000000000"
    assert garbage.headers()[:4] == [
        ("trace", b"\xff"),
        ("__connect.errors.topic", numbered.topic.encode()),
        ("__connect.errors.partition", b"0"),
        ("__connect.errors.offset", b"4"),
    ]

    db.execute(MEND)
    other = numbered.spec(errors={"action": "dead_letter", "topic": letters})
    assert "0 records" in numbered.kspec("replay", other, "--group", unique("other")).stderr
    for _ in range(2):
        assert f"{numbered.topic}, partition 0, offset 4" in program.run("replay").stderr
        assert numbered.stored() == numbered.ids
    assert kafka.consume(letters)[-1].headers() == garbage.headers()


@pytest.mark.apache_kafka("topic settings")
def test_a_dead_letter_that_the_broker_refuses_is_not_dropped(numbered, kafka):
    letters = kafka.create_topic(config={"max.message.bytes": 100})
    numbered.send_garbage()
    program = numbered.program(errors={"action": "dead_letter", "topic": letters})
    assert "cannot write a dead letter" in program.run(expect=1).stderr
    assert numbered.offsets() == [0]


def test_max_consecutive_counts_across_batches_and_commits_none_of_the_last(numbered, db):
    numbered.send_garbage(3)
    numbered.send(1)
    numbered.send_garbage(4)
    program = numbered.program(
        errors={**TO_TABLE, "max_consecutive": 4}, runtime={"batch": {"records": 1}}
    )
    assert "4 bad records in a row" in program.run(expect=1).stderr
    assert (numbered.offsets(), db.count("rejected")) == ([7], 6)


def test_a_replayed_tombstone_needs_force(numbered, db, kspec):
    db.execute("""CREATE TABLE numbers (id bigint PRIMARY KEY, note text);
                  INSERT INTO numbers VALUES (7, 'kept');
                  CREATE TABLE children (parent bigint REFERENCES numbers);
                  INSERT INTO children VALUES (7)""")
    numbered.producer.send(numbered.topic, None, key=(7).to_bytes(8, "big"))
    numbered.producer.flush()
    upsert = {"mode": "upsert", "keys": ["id"], "tombstones": "delete", "newer_by": "note"}
    spec = numbered.spec(source={"key": "int64"}, sink=upsert, errors=TO_TABLE)
    kspec("run", spec, "--until-end")
    db.execute("DROP TABLE children")

    assert "--force" in kspec("replay", spec, expect=1).stderr
    assert (numbered.stored(), db.count("rejected")) == ([7], 1)
    kspec("replay", spec, "--force")
    assert (numbered.stored(), db.count("rejected")) == ([], 0)
