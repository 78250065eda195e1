"""What a release has stored opens in every later one. tests/formats is never rewritten."""

import json
import re
import shutil
from datetime import datetime
from pathlib import Path

import pytest
import yaml
from confluent_kafka import Consumer, TopicCollection, TopicPartition

from tests.support.odbc import stand_in_string
from tests.support.postgres import PASSWORD
from tests.support.process import PATIENCE, ROOT, unique

V1, V2 = ROOT / "tests/formats/v1", ROOT / "tests/formats/v2"
NO_SERVICES = dict.fromkeys(["KAFKA_BROKERS", "SCHEMA_REGISTRY_URL", "DATABASE_URL", "TOPIC"])
NEWER = 1000
AT_LEAST_ONCE = {"delivery": "at_least_once"}

needs_identities = pytest.mark.apache_kafka("the ids of a cluster and a topic")


@pytest.fixture
def spec(kspec):
    shutil.copy(V1 / "spec.lock", kspec.folder)
    return shutil.copy(V1 / "spec.yaml", kspec.folder)


@pytest.fixture
def restored(kspec, kafka, registry, db):
    """The dump, renamed to a new topic and group. It still has the identities of the old."""
    topic, group = kafka.create_topic(partitions=2), unique("group")
    kspec.env.update(TOPIC=topic, GROUP=group)
    db.execute((V1 / "database.sql").read_text())
    for table in ("kspec_offsets", "orders_rejected"):
        db.execute(f"UPDATE {table} SET topic = %s, group_id = %s", [topic, group])

    [[order]] = json.loads((V1 / "spec.lock").read_text())["subjects"].values()
    registry.register("money", "".join(order["references"][0]["text"]))
    id_ = registry.register(
        f"{topic}-value", "".join(order["text"]), "AVRO", [("Money", "money", 1)]
    )
    assert id_ == 102, "the dead letters name this id"
    return topic


def identities(kafka, topic):
    """As Kafka's own tools print them, and as format 1 has them."""
    described = kafka.admin.describe_topics(TopicCollection([topic]))[topic].result(PATIENCE)
    topic_id = str(described.topic_id).replace("+", "-").replace("/", "_")
    return [kafka.admin.list_topics(topic, PATIENCE).cluster_id, topic_id]


def test_a_lock_gives_its_schemas_and_tables(kspec, spec):
    assert "and the tables" in kspec("check", "--offline", spec, env=NO_SERVICES).stdout
    assert "1 passed" in kspec("test", "--offline", spec, env=NO_SERVICES).stdout


def check_resumes(kspec, spec, db, ids, spell):
    """The stored offsets count once they have these ids. `spell` gives a name in their table."""
    offsets = spell("kspec_offsets")
    assert "offsets --reset" in kspec("run", spec, "--until-end", expect=1).stderr

    db.execute(f"UPDATE {offsets} SET {spell('cluster_id')} = %s, {spell('topic_id')} = %s", ids)
    kspec("run", spec, "--until-end")
    assert db.value("SELECT array_agg(id ORDER BY id) FROM orders") == [1, 13, 14, 21, 22, 23, 24]
    columns = ", ".join(map(spell, ["next_offset", "format_version"]))
    assert db.query(f"SELECT {columns} FROM {offsets}") == [(5, 2), (5, 2)]

    moved = kspec.spec(re.sub(r"table: orders\b", "table: moved", Path(spec).read_text()))
    assert 'belong to table "orders"' in kspec("run", moved, "--until-end", expect=1).stderr


@needs_identities
def test_offsets_are_upgraded_with_the_documented_grants(
    kspec, spec, restored, kafka, producer, db
):
    for partition, first in enumerate((10, 20)):
        for id_ in range(first, first + 5):
            body = b"\0\0\0\0\x66" + bytes([2 * id_, 2]) + b"\x08glad"
            producer.send(restored, body, partition=partition)
    producer.flush()
    role = unique("writer")
    db.server.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
    db.execute(f"""GRANT INSERT ON orders, orders_rejected TO {role};
                   GRANT SELECT, INSERT, UPDATE ON kspec_offsets TO {role}""")
    kspec.env["DATABASE_URL"] = db.server.url(db.name, role)
    check_resumes(kspec, spec, db, identities(kafka, restored), spell=str)


def test_dead_letters_are_replayed_as_the_records_that_they_were(kspec, spec, restored, db):
    db.execute("ALTER TABLE orders DROP CONSTRAINT positive")
    kspec("replay", spec, expect=None)
    assert db.query(
        "SELECT id, cents, sender, sent, trace, part, place FROM orders WHERE id > 1 ORDER BY id"
    ) == [
        (2, -5, "bö", datetime.fromisoformat("2026-12-25 12:00:00.123"), "é-1", 0, 1),
        (3, 0, None, datetime.fromisoformat("2026-12-25 12:00:00.124"), None, 1, 0),
    ]
    assert db.query("SELECT value FROM orders_rejected") == [(b"garbage",)]


@pytest.mark.parametrize(
    ("table", "command"),
    [
        ("kspec_offsets", ["run", "--until-end"]),
        ("kspec_offsets", ["offsets", "--reset", "earliest"]),
        ("orders_rejected", ["replay"]),
    ],
)
def test_a_table_in_a_newer_format_is_left_alone(kspec, spec, restored, db, table, command):
    db.execute("ALTER TABLE orders DROP CONSTRAINT positive")
    db.execute(f"UPDATE {table} SET format_version = {NEWER}")
    before = db.text(f"TABLE {table}")
    message = kspec(command[0], spec, *command[1:], expect=1).stderr
    assert f'table "{table}" has a row in format {NEWER}' in message
    assert (db.text(f"TABLE {table}"), db.count("orders")) == (before, 1)


def test_a_lock_in_a_newer_format_is_left_alone(kspec, spec, restored, db):
    lock = kspec.folder / "spec.lock"
    newer = lock.read_text().replace('"kspec_lock": 1', f'"kspec_lock": {NEWER}')
    lock.write_text(newer)
    assert f"the lock has format {NEWER}" in kspec("check", "--offline", spec, expect=1).stderr
    assert "in a newer format" in kspec("lock", spec, expect=1).stderr
    assert lock.read_text() == newer


@pytest.fixture(params=["oracle", "netezza"])
def odbc_spec(request, kspec, kafka, db):
    """Restores the dump of PostgreSQL in that dialect's place, for a new topic and group."""
    topic, group = kafka.create_topic(partitions=2), unique("group")
    kspec.env.update(TOPIC=topic, GROUP=group, ODBC_URL=stand_in_string(db, request.param))
    db.execute((V1 / f"{request.param}.sql").read_text())
    db.execute("ALTER TABLE orders DROP CONSTRAINT first")
    for table in ("KSPEC_OFFSETS", "orders_rejected"):
        db.execute(f'UPDATE "{table}" SET "TOPIC" = %s, "GROUP_ID" = %s', [topic, group])
    return V1 / f"{request.param}.yaml"


@needs_identities
def test_odbc_offsets_are_upgraded(kspec, odbc_spec, kafka, producer, db):
    topic = kspec.env["TOPIC"]
    for id_ in (*range(10, 15), *range(20, 25)):
        producer.send(topic, json.dumps({"id": id_}).encode(), partition=id_ // 20)
    producer.flush()
    check_resumes(kspec, odbc_spec, db, identities(kafka, topic), lambda name: f'"{name.upper()}"')


def test_odbc_dead_letters_are_replayed_whole(kspec, odbc_spec, db):
    kspec("replay", odbc_spec, expect=None)
    assert db.query("SELECT * FROM orders WHERE id > 1 ORDER BY id") == [
        (2, 16100, "bö", datetime.fromisoformat("2026-12-25 12:00:00.123"), "é-1", 0, 1),
        (3, 0, None, datetime.fromisoformat("2026-12-25 12:00:00.124"), None, 1, 0),
    ]
    assert db.query('SELECT "VALUE" FROM orders_rejected') == [(b"garbage",)]


def test_odbc_tables_in_a_newer_format_are_left_alone(kspec, odbc_spec, db):
    for table, command in ("orders_rejected", "replay"), ("KSPEC_OFFSETS", "run"):
        db.execute(f'UPDATE "{table}" SET "FORMAT_VERSION" = {NEWER}')
        before = db.text(f'TABLE "{table}"')
        message = kspec(command, odbc_spec, expect=1).stderr
        assert f'table "{table}" has a row in format {NEWER}' in message
        assert (db.text(f'TABLE "{table}"'), db.count("orders")) == (before, 1)


def restore_group(numbered, kafka, folder, delivery, topic_id=None):
    """Gives the group the offset that was committed under that `delivery`."""
    stored = json.loads((folder / "group-offsets.json").read_text())[delivery]
    if topic_id:
        stored["metadata"] = re.sub(r" [\w-]+", f" {topic_id}", stored["metadata"])
    numbered.send(5)
    commit(numbered, kafka, stored)


def commit(numbered, kafka, stored):
    group = Consumer({"bootstrap.servers": kafka.brokers, "group.id": numbered.group})
    group.commit(offsets=[TopicPartition(numbered.topic, 0, **stored)], asynchronous=False)
    group.close()


@needs_identities
@pytest.mark.parametrize("folder", [V1, V2], ids=["v1", "v2"])
def test_a_groups_offset_is_known_for_a_copy_of_a_stored_one(numbered, kafka, folder):
    restore_group(numbered, kafka, folder, "exactly_once", identities(kafka, numbered.topic)[1])
    assert "holds no offset" in numbered.program().run("--until-end", expect=1).stderr


@needs_identities
@pytest.mark.parametrize(("same_topic", "first"), [(True, 3), (False, 0)])
def test_a_groups_offset_counts_for_the_topic_that_it_names(numbered, kafka, same_topic, first):
    topic_id = identities(kafka, numbered.topic)[1] if same_topic else None
    restore_group(numbered, kafka, V1, "at_least_once", topic_id)
    numbered.program(sink=AT_LEAST_ONCE).run("--until-end")
    assert numbered.stored() == numbered.ids[first:]
    moved = numbered.program(sink={**AT_LEAST_ONCE, "table": "moved"})
    assert 'belong to table "numbers"' in moved.run("--until-end", expect=1).stderr


@needs_identities
def test_a_kafka_sinks_offset_is_upgraded(numbered, kafka):
    def program(output):
        spec = yaml.safe_load(numbered.spec().read_text())
        spec["sink"] = {"dialect": "kafka", "topic": output, "value": "json"}
        return numbered.kspec.jit(numbered.kspec.spec(spec))

    restore_group(numbered, kafka, V1, "at_least_once", identities(kafka, numbered.topic)[1])
    output = kafka.create_topic()
    program(output).run("--until-end")
    assert [json.loads(each.value())["id"] for each in kafka.consume_settled(output)] == [3, 4]
    assert output in program(kafka.create_topic()).run("--until-end", expect=1).stderr


@pytest.mark.apache_kafka("commits from outside a group that has had members")
def test_an_upgrade_with_nothing_to_read_notes_the_table(numbered, kafka, db):
    db.execute("CREATE TABLE numbers (id bigint, note text)")
    numbered.send(3)
    commit(numbered, kafka, {"offset": 3, "metadata": "kspec-topic/1 "})
    program = numbered.program(sink=AT_LEAST_ONCE)
    program.run("--until-end")
    db.execute("DROP TABLE numbers")
    numbered.send(1)
    assert "is gone" in program.run("--until-end", expect=1).stderr


def test_a_groups_offset_in_a_newer_format_is_left_alone(numbered, kafka):
    numbered.send(5)
    commit(numbered, kafka, {"offset": 3, "metadata": f"kspec-topic/{NEWER} ?"})
    message = numbered.program(sink=AT_LEAST_ONCE).run("--until-end", expect=1).stderr
    assert f"a note in format {NEWER}" in message
    assert numbered.stored() == []


@needs_identities
def test_a_groups_offset_in_format_2_knows_its_table(numbered, kafka, db):
    restore_group(numbered, kafka, V2, "at_least_once", identities(kafka, numbered.topic)[1])
    program = numbered.program(sink=AT_LEAST_ONCE)
    assert "is gone" in program.run("--until-end", expect=1).stderr
    db.execute("CREATE TABLE numbers (id bigint, note text)")
    program.run("--until-end")
    assert numbered.stored() == [3, 4]


@needs_identities
@pytest.mark.parametrize("dialect", ["postgres", "oracle", "netezza"])
def test_stored_offsets_in_format_2_know_their_tables(kspec, kafka, producer, db, dialect):
    """The dump has a record and a table for each of the year's first three days."""

    def table(day):
        return f'"orders; with a name that is escaped é 2026010{day}"'

    def send(*days):
        for day in days:
            stamp = int(datetime.fromisoformat(f"2026-01-0{day} 12:00Z").timestamp() * 1000)
            producer.send(topic, json.dumps({"id": day}).encode(), timestamp=stamp)
        producer.flush()

    topic = kafka.create_topic(config={"retention.ms": -1})
    kspec.env.update(TOPIC=topic, GROUP=topic, ODBC_URL=stand_in_string(db, dialect))
    dump = (V2 / f"{dialect}.sql").read_text()
    old = re.search(r"'([\w-]{22})', '([\w-]{22});", dump).groups()
    for before, after in zip(
        [*old, "orders-2026", "kspec-orders"],
        [*identities(kafka, topic), topic, topic],
        strict=True,
    ):
        dump = dump.replace(before, after)
    db.execute(dump)

    db.execute(f"DROP TABLE {table(3)}")
    send(1, 1, 1, 4, 3)
    message = kspec("run", V2 / f"{dialect}.yaml", "--until-end", expect=1).stderr
    assert f"table {table(3)}, which this pipeline has filled" in message
    assert [db.value(f"SELECT count(*) FROM {table(day)}") for day in (1, 4)] == [1, 1]
