"""`kspec verify`, in all that does not depend on the database. See also drivers/test_verify.py."""

import json
import random

import pytest

from tests.e2e.numbered import HASTY
from tests.support.avro import record
from tests.support.postgres import PASSWORD
from tests.support.process import unique, wait_until
from tests.support.producer import Producer
from tests.support.sinks import DEAD_LETTERS, UNCHANGED
from tests.support.source_log import SourceLog, row
from tests.support.verify import counts, named, not_compared, verify

ID_AND_NOTE = {"id": "int64", "note": "string"}
BY_KEY = {"mode": "upsert", "keys": "id", "keys_from": "key"}
UPSERT = {"mode": "upsert", "keys": "id"}
START = 1_700_000_000_000


def spec_of(kspec, topics, fields=ID_AND_NOTE, sink=(), source=(), **sections):
    source = {
        "brokers": "${KAFKA_BROKERS}",
        "topics": topics,
        "group": f"of-{topics if isinstance(topics, str) else topics[0]}",
        "properties": HASTY,
        "key": {"format": "json", "fields": {"id": "int64"}},
        "value": {"format": "json", "fields": fields},
        **dict(source),
    }
    place = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t", "create": True}
    return kspec.spec({"source": source, "sink": place | dict(sink), **sections})


def notes(producer, topic, pairs, **options):
    """Of (id, note), where a note of None is a tombstone."""
    for id_, note in pairs:
        producer.send(topic, note and {"id": id_, "note": note}, key={"id": id_}, **options)
    producer.flush()


def filled(kspec, *arguments, **options):
    spec = spec_of(kspec, *arguments, **options)
    kspec("run", spec, "--until-end")
    return spec


def test_the_report_in_the_tool_and_in_a_binary(kspec, compile_spec, producer, topic, db):
    notes(producer, topic, [(1, "a"), (2, "b"), (3, "c"), (4, "d"), (3, None), (2, "e\x1b")])
    program = compile_spec(spec_of(kspec, topic, sink=BY_KEY))
    program.run("--until-end")
    assert program.run("verify").stdout == 'table "t": 3 rows equal\nequal, after 6 records\n'

    db.execute("UPDATE t SET id = 3 WHERE id = 1; UPDATE t SET note = NULL WHERE id = 2")
    process = program.run("verify", expect=1)
    place = f"topic {topic}, partition 0, offset"
    assert process.stdout.splitlines() == [
        'table "t": 1 row equal, 1 missing, 1 extra, 1 changed',
        f'  changed  id=2: note is null and should be "e\\u001b" ({place} 5)',
        "  extra    id=3",
        f"  missing  id=1 ({place} 0)",
        "different, after 6 records",
    ]
    assert "3 rows differ" in process.stderr
    assert "higher --limit" in program.run("verify", "--limit", 0, expect=1).stdout


def test_a_role_that_only_reads_changes_nothing(kspec, kafka, registry, producer, topic, db):
    old, new = record("Row", id="long"), record("Row", id="long", note="string?")
    producer.produce(topic, [{"id": 1}], producer.avro(old))
    source = {"value": "avro", "key": "string", "registry": "${SCHEMA_REGISTRY_URL}"}
    sink = UPSERT | {"evolve": True}
    spec = filled(kspec, topic, sink=sink, source=source, errors=DEAD_LETTERS)
    producer.produce(topic, [{"id": 2, "note": "later"}], producer.avro(new))
    role = unique("reader").replace("-", "_")
    db.server.execute(
        f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}';"
        f"ALTER ROLE {role} SET default_transaction_read_only = on;"
        f'GRANT CONNECT ON DATABASE "{db.name}" TO {role}'
    )
    db.execute(f"""GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role};
                   ALTER TABLE t ENABLE ROW LEVEL SECURITY;
                   CREATE POLICY some_rows ON t FOR SELECT TO {role} USING (id > 5)""")
    env = {"DATABASE_URL": db.server.url(db.name, role)}
    assert "row security may hide rows" in kspec("verify", spec, env=env, expect=1).stderr

    db.execute("ALTER POLICY some_rows ON t USING (true)")
    before = db.query("TABLE kspec_offsets"), db.columns("t"), kafka.committed(f"of-{topic}")
    assert counts(verify(kspec, spec, env=env)) == {"equal": 1}
    assert before == (
        db.query("TABLE kspec_offsets"),
        db.columns("t"),
        kafka.committed(f"of-{topic}"),
    )


@pytest.mark.parametrize(
    ("sink", "complaint"),
    [
        ({}, "holds no offsets of group"),
        ({"delivery": "at_least_once"}, "verify needs exactly_once"),
        ({"dialect": "kafka", "topic": "out", "value": "json"}, "the kafka sink has none"),
    ],
)
def test_where_it_cannot_apply(kspec, topic, db, sink, complaint):
    spec = spec_of(kspec, topic, sink=sink)
    if "dialect" in sink:
        spec = kspec.spec(f"{{source: {{brokers: b, topics: a, value: string}}, sink: {sink}}}")
    assert complaint in kspec("verify", spec, expect=1).stderr


def test_a_database_that_is_not_there(kspec, topic, db):
    env = {"DATABASE_URL": f"postgresql:///none?host={kspec.folder}"}
    kspec("verify", spec_of(kspec, topic), env=env, expect=3)


def test_offsets_of_another_table_or_a_table_that_is_gone(kspec, producer, topic, db):
    notes(producer, topic, [(1, None), (1, "a")])
    spec = filled(kspec, topic, sink=BY_KEY)
    other = spec_of(kspec, topic, sink={"table": "other"})
    assert 'belong to table "t"' in kspec("verify", other, expect=1).stderr
    db.execute("DROP TABLE t")
    assert "it does not exist" in kspec("verify", spec, expect=1).stdout
    assert db.value("SELECT to_regclass('t')") is None


@pytest.mark.parametrize("mode", ["upsert", "update"])
def test_a_table_that_is_gone_and_first_had_a_delete(kspec, producer, topic, db, mode):
    db.execute("CREATE TABLE t_eu (id bigint PRIMARY KEY, note text)")
    notes(producer, topic, [(1, None), (2, "b")], headers={"region": "eu"})
    named_by = {"table": "t_${topic}", "route_by": {"name": "$headers.region", "pattern": ".."}}
    spec = filled(kspec, topic, sink=BY_KEY | named_by | {"mode": mode})
    db.execute("DROP TABLE t_eu")
    assert 'table "t_eu": it does not exist' in kspec("verify", spec, expect=1).stdout


def test_a_table_of_children_that_is_gone(kspec, producer, topic, db):
    producer.produce(topic, [{"id": 1, "lines": [5]}])
    lines = {"table": "lines", "for_each": "lines", "extract": {"id": "id", "n": "$item"}}
    routes = [{"continue": True}, lines | {"keys": ["id", "n"], "delete_keys": "id"}]
    spec = filled(kspec, topic, {"id": "int64", "lines": "array<int64>"}, UPSERT, routes=routes)
    db.execute("DROP TABLE lines")
    assert 'table "lines": it does not exist' in kspec("verify", spec, expect=1).stdout


@pytest.mark.apache_kafka("deleting records")
def test_a_table_that_is_gone_with_its_records(kspec, kafka, producer, topic, db):
    notes(producer, topic, [(1, "a")])
    spec = filled(kspec, topic)
    kafka.delete_records(topic, 1)
    db.execute("DROP TABLE t")
    assert verify(kspec, spec, expect=1)["verdict"] == "different"
    assert verify(kspec, spec, "--from", "2020-01-01")["verdict"] == "incomplete"


def test_a_pipeline_that_is_behind(kspec, producer, topic, db):
    notes(producer, topic, [(1, "a")])
    spec = filled(kspec, topic)
    notes(producer, topic, [(2, "b"), (3, "c")])
    assert verify(kspec, spec)["unread"] == 2
    assert kspec("verify", spec).stdout.endswith("; the pipeline has 2 more offsets to read\n")


def test_rows_in_the_table_of_an_empty_topic(kspec, topic, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text)")
    spec = filled(kspec, topic)
    assert verify(kspec, spec)["verdict"] == "equal"
    db.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')")
    assert counts(verify(kspec, spec, expect=1)) == {"extra": 2}


def test_values_that_a_type_respells(kspec, producer, topic, db):
    columns = {
        "address": ("inet", "10.0.0.1/32"),
        "span": ("interval", "PT90M"),
        "ids": ("int4range", "[1,5]"),
        "code": ("char(5)", "ab"),
        "mood": ("mood", "calm"),
        "doc": ("jsonb", '{"b": 1.0, "a": 1, "a": "\\u0041"}'),
        "text": ("json", '{"b": 1.0,  "a": 1}'),
    }
    listed = ", ".join(f"{name} {type_}" for name, (type_, _) in columns.items())
    db.execute(f"""CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN price AS numeric(9,3);
                   CREATE TABLE t (id bigint PRIMARY KEY, {listed}, cost price, hosts inet[])""")
    value = {name: text for name, (_, text) in columns.items()}
    value |= {"cost": 1.5, "hosts": ["::0001", None]}
    producer.produce(topic, [value | {"id": 1}, {"id": 2, "address": "no"}, value | {"id": 3}])
    fields = dict.fromkeys(columns, "string")
    fields |= {"id": "int64", "cost": "decimal", "hosts": "array<string>"}
    spec = filled(kspec, topic, fields, errors=DEAD_LETTERS)
    assert counts(verify(kspec, spec)) == {"equal": 2}

    db.execute("""UPDATE t SET address = '10.0.0.1/24', span = '91 min', doc = doc || '{"b": 1.01}',
                  hosts = '[0:1]={::1,NULL}', text = '{"b": 1.0, "a": 1}' WHERE id = 3""")
    [changed] = verify(kspec, spec, expect=1)["tables"][0]["rows"]
    assert changed["columns"].keys() == {"address", "span", "doc", "hosts", "text"}
    assert changed["columns"]["doc"]["expected"] == {"a": "A", "b": 1}


def test_columns_that_it_cannot_judge(kspec, producer, topic, db):
    db.execute("""CREATE TABLE t (id bigint PRIMARY KEY, note text DEFAULT 'none', seen timestamp,
                                  serial serial)""")
    producer.produce(topic, [{"id": 1}, {"id": 2, "note": "b"}])
    transforms = [{"sql": "SELECT id, note, now() AS seen FROM t"}]
    spec = filled(kspec, topic, sink=UPSERT | {"partial": True}, transforms=transforms)
    report = verify(kspec, spec)
    assert not_compared(report) == {"note": "default", "seen": "clock", "serial": "unfilled"}

    db.execute("UPDATE t SET note = 'edited'")
    assert named(verify(kspec, spec, expect=1)) == [("changed", 2)]
    assert not_compared(verify(kspec, spec, "--ignore", "t.NOTE"))["note"] == "ignored"
    assert 'a column "nota"' in kspec("verify", spec, "--ignore", "nota", expect=1).stderr
    assert "has to be compared" in kspec("verify", spec, "--ignore", "id", expect=1).stderr


def test_a_filter_on_the_clock(kspec, producer, topic, db):
    producer.produce(
        topic, [{"id": 1, "at": "2020-01-01T00:00Z"}, {"id": 2, "at": "2999-01-01T00:00Z"}]
    )
    fields = {"id": "int64", "at": "timestamp"}
    spec = filled(kspec, topic, fields, transforms=[{"keep_if": "at > now()"}])
    db.execute("INSERT INTO t VALUES (1, '2020-01-01')")  # As a run in 2019 would have.
    report = verify(kspec, spec)
    assert (report["verdict"], counts(report)) == ("incomplete", {"equal": 1, "clock": 1})


@pytest.mark.parametrize("form", ["text", "json"])
def test_hidden_fields_stay_hidden(kspec, producer, topic, db, form):
    """Even where the table has them from before the spec hid them."""
    notes(producer, topic, [(1, "ann@example.com"), (2, "bo@example.com")])
    filled(kspec, topic, sink=UPSERT)
    db.execute("INSERT INTO t VALUES (3, 'cy@example.com')")
    for sink in (UPSERT, {}):
        spec = spec_of(kspec, topic, sink=sink, transforms=[{"mask_field": {"fields": ["note"]}}])
        process = kspec("verify", spec, "--format", form, "--log-level", "debug", expect=1)
        assert "example.com" not in process.stdout + process.stderr
        assert ("id=3" if form == "text" else '"id":3') in process.stdout


@pytest.mark.apache_kafka("deleting records")
def test_expired_records(kspec, kafka, producer, topic, db):
    values = [{"id": 1, "a": 1}, {"id": 2, "a": 1}, {"id": 3, "a": 1}, {"id": 2, "b": 2}]
    producer.produce(topic, [*values, {"id": 3, "b": 2}, {"id": 4, "a": 1}, {"id": 5, "a": 1}])
    spec = filled(
        kspec, topic, dict.fromkeys(["id", "a", "b"], "int64"), UPSERT | {"partial": True}
    )
    kafka.delete_records(topic, 3)
    report = verify(kspec, spec)
    assert (report["verdict"], counts(report)) == ("incomplete", {"equal": 2, "expired": 3})

    db.execute("UPDATE t SET b = 9 WHERE id = 3; DELETE FROM t WHERE id = 5")
    assert named(verify(kspec, spec, expect=1)) == [("changed", 3), ("missing", 5)]


@pytest.mark.apache_kafka("looking offsets up by time")
def test_a_pipeline_that_began_at_latest(kspec, producer, topic, db):
    notes(producer, topic, [(1, "before")], timestamp=START)
    spec = filled(kspec, topic, source={"start": "latest"})
    notes(producer, topic, [(2, "after")])
    kspec("run", spec, "--until-end")
    assert "--from TIME" in kspec("verify", spec, expect=1).stderr
    assert counts(verify(kspec, spec, "--from", START + 1)) == {"equal": 1, "expired": 0}


@pytest.mark.apache_kafka("transactions and topics' settings")
def test_compaction_excuses_only_keys_with_later_records(kspec, kafka, producer, db):
    """An aborted record leaves the same gap as one that compaction has removed."""
    topic = kafka.create_topic(config={"cleanup.policy": "compact"})
    aborter = Producer(kafka.brokers, properties={"transactional.id": unique("gap")})
    aborter.kafka.init_transactions()
    aborter.kafka.begin_transaction()
    notes(aborter, topic, [(1, "compacted")])
    aborter.kafka.abort_transaction()
    notes(producer, topic, [(2, "kept")])
    spec = spec_of(kspec, topic, sink=BY_KEY)
    wait_until(lambda: kspec("run", spec, "--until-end") and db.count("t"), "the transaction's end")
    db.execute("INSERT INTO t (id, note) VALUES (1, 'compacted')")
    assert counts(verify(kspec, spec, expect=1)) == {"equal": 1, "extra": 1}
    notes(producer, topic, [(1, "later")])
    assert counts(verify(kspec, spec)) == {"equal": 1, "compacted": 1}


def test_the_latest_record_of_any_partition_or_topic_wins(kspec, kafka, producer, db):
    topics = [kafka.create_topic(partitions=2), kafka.create_topic()]
    places = [(topics[0], 0), (topics[0], 1), (topics[1], 0)]
    chance = random.Random(4)
    for time in range(90):
        topic, partition = chance.choice(places)
        pair = chance.randrange(10), chance.choice([None, *[f"at {time}"] * 4])
        notes(producer, topic, [pair], partition=partition, timestamp=START + time)
    for number, (topic, partition) in enumerate(places):
        notes(producer, topic, [(10, f"tie {number}")], partition=partition, timestamp=START + 99)
        notes(
            producer,
            topic,
            [(11, f"{number}")],
            partition=partition,
            timestamp=START + 103 - number,
        )
    spec = filled(kspec, topics, sink=BY_KEY)
    db.execute("DELETE FROM t WHERE id = 10; INSERT INTO t (id, note) VALUES (10, 'tie 1')")
    found = counts(verify(kspec, spec))
    assert found.keys() <= {"equal", "order"}
    assert found["equal"] >= db.count("t") - 1

    db.execute("UPDATE t SET note = CASE id WHEN 10 THEN 'no tie' ELSE '2' END WHERE id >= 10")
    assert named(verify(kspec, spec, expect=1)) == [("changed", 10), ("changed", 11)]


def test_updates_of_rows_that_others_insert(kspec, producer, topic, db):
    db.execute("""CREATE TABLE t (id bigint PRIMARY KEY, note text, own int);
                  INSERT INTO t SELECT id, 'old', id FROM generate_series(1, 3) AS id""")
    notes(producer, topic, [(1, "new"), (2, "new"), (4, "unmatched")])
    spec = filled(kspec, topic, sink=BY_KEY | {"mode": "update"})
    assert counts(verify(kspec, spec)) == {"equal": 2, "only_updated": 1}
    db.execute("UPDATE t SET note = 'old' WHERE id = 2")
    assert named(verify(kspec, spec, expect=1)) == [("changed", 2)]


def test_insert_ignore_keeps_the_first(kspec, producer, topic, db):
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text)")
    notes(producer, topic, [(1, "first"), (1, "second")])
    spec = filled(kspec, topic, sink={"mode": "insert_ignore"})
    assert counts(verify(kspec, spec)) == {"equal": 1}
    db.execute("UPDATE t SET note = 'second'")
    assert named(verify(kspec, spec, expect=1)) == [("changed", 1)]


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("keys", [["id", "sku"], ["sku"]], ids=["own", "moving"])
def test_replaced_children(kspec, producer, topic, db, keys, soft):
    chance = random.Random(7)
    for number in range(400):
        id_, skus = chance.randrange(4), chance.sample(range(40), chance.randrange(5))
        value = {"id": id_, "lines": [{"sku": sku, "n": number} for sku in skus]}
        producer.send(topic, None if chance.random() < 0.2 else value, key={"id": id_})
    producer.produce(topic, [{"id": 9, "lines": [{"sku": 99, "n": 0}]}], key=lambda _: {"id": 9})
    lines = {"id": "id", "sku": "$item.sku", "n": "$item.n"}
    routes = [
        {"table": "orders", "extract": {"id": "id"}, "continue": True},
        {
            "table": "lines",
            "for_each": "lines",
            "extract": lines,
            "keys": keys,
            "delete_keys": "id",
        },
    ]
    sink = UPSERT | {"tombstones": "delete"} | ({"soft_delete": "gone"} if soft else {})
    fields = {"id": "int64", "lines": "array<struct<sku int64, n int64>>"}
    spec = filled(kspec, topic, fields, sink, routes=routes)
    report = verify(kspec, spec)
    for table in ("orders", "lines"):
        assert counts(report, table) == {"equal": db.count(table)}

    db.execute("UPDATE lines SET sku = 98 WHERE sku = 99")
    assert counts(verify(kspec, spec, expect=1), "lines") == {
        "equal": db.count("lines") - 1,
        "missing": 1,
        "extra": 1,
    }


def test_a_cascade_excuses_only_the_children_of_deleted_parents(kspec, kafka, producer, db):
    db.execute("""CREATE TABLE parents (id bigint PRIMARY KEY, parent bigint);
                  CREATE TABLE children (id bigint PRIMARY KEY,
                                         parent bigint REFERENCES parents ON DELETE CASCADE)""")
    topic = kafka.create_topic()
    values = [{"id": 1}, {"id": 2}, {"id": 11, "parent": 1}, {"id": 12, "parent": 2}]
    producer.produce(topic, [*values, {"id": 1, "gone": True}])
    routes = [{"when": "id < 10", "table": "parents"}, {"table": "children"}]
    sink = UPSERT | {"delete_when": "gone = true"}
    spec = filled(kspec, topic, {"id": "int64", "parent": "int64"}, sink, routes=routes)
    assert counts(verify(kspec, spec), "children") == {"equal": 1, "cascade": 1}
    db.execute("DELETE FROM children")
    assert named(verify(kspec, spec, expect=1)) == [("missing", 12)]


def test_another_pipeline_fills_the_table_too(kspec, kafka, producer, topic, db):
    other = kafka.create_topic()
    notes(producer, topic, [(1, "ours")])
    notes(producer, other, [(2, "theirs")])
    spec, _ = filled(kspec, topic), filled(kspec, other)
    assert counts(verify(kspec, spec)) == {"equal": 1, "other_topics": 1}


def test_letters_in_a_topic_before_and_after_their_replay(kspec, producer, topic, db):
    db.execute("CREATE TABLE t (id bigint, note text CONSTRAINT short CHECK (length(note) < 3))")
    notes(producer, topic, [(1, "a"), (2, "too long")])
    spec = filled(kspec, topic, errors={"action": "dead_letter", "topic": unique("letters")})
    assert counts(verify(kspec, spec)) == {"equal": 1}
    db.execute("ALTER TABLE t DROP CONSTRAINT short")
    kspec("replay", spec)
    report = verify(kspec, spec)
    assert (counts(report), report["dead_letters"]) == ({"equal": 2}, 0)
    db.execute("DELETE FROM t WHERE id = 2")
    assert counts(verify(kspec, spec, expect=1)) == {"equal": 1, "missing": 1}


def test_whole_transactions_with_repeats_and_a_truncate(kspec, kafka, producer, db):
    log = SourceLog(kafka, {"t": 3, "u": 1})
    log.send(producer, log.snapshot([("t", row(n)) for n in range(9)]))
    first = log.commit(*(("t", "c", row(n)) for n in range(10, 20)), ("u", "c", row(1)))
    inserts = [("t", "c", row(n)) for n in range(20, 40)]
    second = log.commit(
        *inserts[:10], ("t", "t", None), *inserts[10:], ("u", "u", row(1, amount=5))
    )
    third = log.commit(("t", "d", row(30)))
    log.send(producer, first + second + third + log.again(first) + log.commit(("u", "c", row(2))))
    spec = log.spec()
    del spec["source"]["registry"]
    spec = kspec.spec(spec)
    kspec("run", spec, "--until-end")
    report = verify(kspec, spec)
    assert (counts(report, "t"), counts(report, "u")) == ({"equal": 9}, {"equal": 2})
    db.execute("INSERT INTO t VALUES (25, NULL, 0)")
    assert named(verify(kspec, spec, expect=1)) == [("extra", 25)]


def change(op, before=None, after=None):
    return {"op": op, "before": before, "after": after}


def test_change_events_with_unchanged_values(kspec, producer, topic, db):
    events = [change("c", after={"id": 1, "note": "large", "n": 1})]
    events.append(change("u", after={"id": 1, "note": UNCHANGED, "n": 2}))
    producer.produce(topic, events, key=lambda _: {"id": 1})
    fields = ID_AND_NOTE | {"n": "int64"}
    spec = filled(kspec, topic, fields, {"keys": "id"}, transforms=["debezium"])
    assert counts(verify(kspec, spec)) == {"equal": 1}
    db.execute("UPDATE t SET note = %s", [UNCHANGED])
    assert named(verify(kspec, spec, expect=1)) == [("changed", 1)]


def test_a_changed_key_takes_values_and_children_along(kspec, kafka, producer, db):
    """As from MySQL, whose log has nothing of what a cascade does."""
    db.execute("""CREATE TABLE t (id bigint PRIMARY KEY, note text,
                                  parent bigint REFERENCES t ON UPDATE CASCADE)""")
    topic = kafka.create_topic()
    for event, id_, header in [
        (change("c", after={"id": 1, "note": "large"}), 1, None),
        (change("c", after={"id": 2, "parent": 1}), 2, None),
        (change("d", {"id": 1}), 1, "newkey"),
        (change("c", after={"id": 3, "note": UNCHANGED}), 3, "oldkey"),
    ]:
        headers = {f"__debezium.{header}": "{}"} if header else {}
        producer.send(topic, event, key={"id": id_}, headers=headers)
    producer.flush()
    fields = ID_AND_NOTE | {"parent": "int64"}
    spec = filled(kspec, topic, fields, {"keys": "id"}, transforms=["debezium"])
    assert db.query("TABLE t ORDER BY id") == [(2, None, 3), (3, "large", None)]
    found = counts(verify(kspec, spec))
    assert found.keys() <= {"cascade", "key_change"}
    assert sum(found.values()) == 2


def test_change_events_of_a_table_without_a_key(kspec, producer, topic, db):
    a, b = {"id": 1, "note": None}, {"id": 1, "note": "b"}
    producer.produce(topic, [*[change("c", after=a)] * 4, change("u", a, b), change("d", a)])
    spec = filled(kspec, topic, transforms=[{"debezium": {"replica_identity": "full"}}])
    assert counts(verify(kspec, spec)) == {"equal": 3}
    db.execute("INSERT INTO t VALUES (1, NULL)")
    assert counts(verify(kspec, spec, expect=1)) == {"equal": 3, "extra": 1}


def test_more_than_fits_in_memory(kspec, producer, topic, db):
    """With enough runs to be merged twice, and one key that has more writes than are held."""
    for number in range(12_000):
        value = json.dumps({"id": number * (number % 2), "note": f"{number:300}"})
        producer.send_bytes(topic, value.encode())
    producer.flush()
    filled(kspec, topic, sink=UPSERT)
    spec = spec_of(kspec, topic, sink=UPSERT, runtime={"batch": {"bytes": "64KiB"}})
    db.execute("DELETE FROM t WHERE id = 777")
    report = verify(kspec, spec, expect=1)
    assert (counts(report), named(report)) == ({"equal": 6000, "missing": 1}, [("missing", 777)])

    process = kspec("verify", spec, env={"TMPDIR": kspec.folder / "none"}, expect=1)
    assert "set TMPDIR" in process.stderr
    assert not process.stdout
    assert "set TMPDIR" not in kspec("verify", spec, env={"TMPDIR": kspec.folder}, expect=1).stderr
