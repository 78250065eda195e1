"""Change events from Kafka: the replica of specs/, and what depends on partitions and batches."""

import json
from decimal import Decimal

import pytest

from tests.support import specs
from tests.support.source_log import SourceLog

NAME = "debezium-replica"
TENANTS = """
    source:
      brokers: ${KAFKA_BROKERS}
      registry: ${SCHEMA_REGISTRY_URL}
      topics: ${TOPIC}
      group: ${TOPIC}
      value: {format: json, fields: {tenant: int32, id: int32}}
    transforms:
      - debezium: {%s}
      - keep_if: tenant = 1
    sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, keys: id, create: true}
"""
UNAVAILABLE = "__debezium_unavailable_value"


def product(number, **changes):
    return {"id": number, "name": f"p{number}", "description": "long", **changes}


def test_a_replica_follows_its_source(kspec, compile_spec, kafka, producer, db):
    keys = producer.avro(specs.schema(NAME, "shop.public.products-key.avsc"))
    values = producer.avro(specs.schema(NAME, "shop.public.products-value.avsc"))
    log = SourceLog(kafka, {"products": 3})
    changes = [
        ("c", product(9)),
        ("t", None),
        ("c", product(1, price=Decimal("19.90"), attributes='{"a": 1}', tags=["x", None])),
        ("c", product(2)),
        ("u", product(1, name="new", description=UNAVAILABLE, attributes=UNAVAILABLE)),
        ("d", product(2)),
    ]
    for each in log.commit(*(("products", op, row) for op, row in changes)):
        if each.topic == log.boundaries:
            log.send(producer, [each], "avro")
        else:
            key = {"key": each.key and {"id": each.key}, "key_serializer": keys}
            producer.send(each.topic, each.value, values, partition=each.partition, **key)

    text = specs.spec(NAME).read_text().partition("tests:")[0].replace("shop", log.prefix)
    compile_spec(kspec.spec(text)).run("--until-end", "--group", log.prefix)
    assert db.query("SELECT id, name, description, attributes FROM products") == [
        (1, "new", "long", {"a": 1})
    ]


def replica(kspec, topics, options="", sink=""):
    """Of schemaless events, whose keys it cannot read."""
    return kspec.spec(f"""
        source:
          brokers: ${{KAFKA_BROKERS}}
          {topics}
          value: {{format: json, fields: {{id: int32}}}}
        transforms:
          - debezium: {{{options}}}
        sink: {{dialect: postgres, url: "${{DATABASE_URL}}", keys: id, create: true, {sink}}}
        runtime: {{batch: {{records: 2}}}}
    """)


def send(producer, topic, op, number=None, partition=0):
    """Without an op, a tombstone."""
    row = number and {"id": number}
    event = {"op": op, "before": row if op == "d" else None, "after": None if op == "d" else row}
    value = op and json.dumps(event).encode()
    producer.send(topic, value, key=row and json.dumps(row).encode(), partition=partition)
    producer.flush()


def test_a_tombstone_knows_its_delete_across_batches_and_runs(
    kspec, compile_spec, producer, topic, db
):
    program = compile_spec(replica(kspec, "topics: ${TOPIC}", sink="table: t"))
    for op, number in [("c", 1), ("c", 2), ("c", 3), ("d", 1), (None, 1), ("d", 2)]:
        send(producer, topic, op, number)
    program.run("--until-end", "--group", topic)
    send(producer, topic, None, 2)
    program.run("--until-end", "--group", topic)
    assert db.query("TABLE t") == [(3,)]

    send(producer, topic, "c", 4)
    send(producer, topic, None, 3)
    stopped = program.run("--until-end", "--group", topic, expect=1)
    assert "a tombstone with no delete event" in stopped.stderr


def test_a_truncate_is_bad_beside_rows_of_another_partition(
    kspec, compile_spec, kafka, producer, db
):
    topic = kafka.create_topic(partitions=2)
    send(producer, topic, "c", 1, partition=1)
    send(producer, topic, "t")
    send(producer, topic, "c", 2)

    def program(truncates):
        spec = replica(kspec, f"topics: {topic}", f"truncates: {truncates}", "table: t")
        return compile_spec(spec)

    stopped = program("truncate").run("--until-end", "--group", topic, expect=1)
    assert "which rows of partition 1 came before" in stopped.stderr
    program("skip").run("--until-end", "--group", topic)
    assert db.query("TABLE t ORDER BY id") == [(1,), (2,)]


def test_a_truncate_leaves_the_rows_of_another_topic(
    kspec, compile_spec, kafka, producer, topic, db
):
    a, b = f"{topic}-1-a", f"{topic}-1-b"
    for name in a, b:
        kafka.create_topic(name, partitions=1)
    send(producer, a, "c", 1)
    send(producer, b, "c", 2)

    def program(replacement):
        spec = replica(kspec, f"topics_regex: {topic}-.*", "truncates: truncate")
        router = f"  - regex_router: {{regex: '.*-(\\d)-(.)', replacement: {replacement}}}\nsink:"
        return compile_spec(kspec.spec(spec.read_text().replace("sink:", router)))

    program("t$1").run("--until-end", "--group", topic)
    send(producer, a, "t")
    stopped = program("t$1").run("--until-end", "--group", topic, expect=1)
    assert f'table "t1" holds the rows of topic {b} too' in stopped.stderr
    assert db.count("t1") == 2

    program("$2").run("--until-end", "--group", f"{topic}-apart")
    assert (db.query("TABLE a"), db.query("TABLE b")) == ([], [(2,)])


def key_schema(*names):
    return {"type": "record", "name": "Key", "fields": [{"name": n, "type": "int"} for n in names]}


@pytest.mark.parametrize(("framed", "op"), [(False, "u"), (True, "d")])
def test_a_filtered_row_removes_no_other_of_its_id(
    kspec, compile_spec, producer, registry, topic, db, framed, op
):
    serializer = producer.avro(key_schema("tenant", "id"))
    for event_op, tenant in ("c", 1), (op, 2):
        row = {"tenant": tenant, "id": 5}
        event = {"op": event_op, "before" if event_op == "d" else "after": row}
        key = {"key": row, "key_serializer": serializer} if framed else {"key": json.dumps(row)}
        producer.send(topic, json.dumps(event).encode(), **key)
    producer.flush()

    def program(options):
        return compile_spec(kspec.spec(TENANTS % options, "tenants"))

    assert "primary_key" in program("").run("--until-end", expect=1).stderr
    program("primary_key: [tenant, id]").run("--until-end")
    assert db.query("SELECT tenant, id FROM t") == [(1, 5)]


@pytest.mark.parametrize("framed", [False, True])
def test_a_row_leaves_by_a_key_that_is_just_as_wide(kspec, producer, registry, topic, db, framed):
    serializer = producer.avro(key_schema("id"))
    for op, number, tenant in ("c", 5, 1), ("c", 6, 1), ("u", 5, 2):
        key = {"id": number}
        key = {"key": key, "key_serializer": serializer} if framed else {"key": json.dumps(key)}
        event = {"op": op, "after": {"tenant": tenant, "id": number}}
        producer.send(topic, json.dumps(event).encode(), **key)
    producer.flush()
    kspec("run", kspec.spec(TENANTS % ""), "--until-end")
    assert db.query("SELECT id FROM t") == [(6,)]
