"""`continue` and `for_each`. drivers/test_model_items.py has the model, and remedies/ the slips."""

import json
import time

import pytest

from tests.e2e.numbered import HASTY, PATIENT
from tests.e2e.test_metrics import ANY_PORT, Pages
from tests.support import sinks
from tests.support.avro import record
from tests.support.process import unique

POSTGRES = {"dialect": "postgres", "url": "${DATABASE_URL}"}
UPSERTS = POSTGRES | {"mode": "upsert", "keys": "id", "tombstones": "delete"}
FIELDS = {"id": "int64", "n": "int64", "lines": "array<struct<sku string, taxes array<int32>>>"}
PARENT = {"table": "orders", "extract": {"id": "id", "n": "n"}, "continue": True}
CHILD = {
    "table": "lines",
    "for_each": "lines",
    "extract": {"id": "id", "line": "$index", "sku": "$item.sku"},
    "keys": ["id", "line"],
    "delete_keys": "id",
}
DDL = """CREATE TABLE orders (id bigint PRIMARY KEY, n bigint);
         CREATE TABLE lines (id bigint REFERENCES orders, line int, sku text CHECK (sku <> 'bad'),
                             PRIMARY KEY (id, line))"""
LINES = {"type": "array", "items": record("Line", sku="string")}


def spec_of(kspec, routes, value=None, sink=POSTGRES, source=(), **sections):
    value = value or {"format": "json", "fields": FIELDS}
    usual = {"brokers": "${KAFKA_BROKERS}", "topics": "t", "key": "string", "value": value}
    return kspec.spec({"source": usual | dict(source), "routes": routes, "sink": sink, **sections})


def order(number, *skus, n=0):
    value = {"id": number, "n": n, "lines": [{"sku": sku} for sku in skus]}
    return {"key": str(number), "value": value}


def dry_run(kspec, spec, lines):
    """Each row as its op, table and values; and the log."""
    text = "".join(json.dumps({"topic": "t", **line}) + "\n" for line in lines)
    process = kspec("run", spec, "--input", "-", "--dry-run", stdin=text)
    rows = map(json.loads, process.stdout.splitlines())
    return [(row["op"], row["table"], *row["row"].values()) for row in rows], process.stderr


SCHEMAS = {
    "avro": json.dumps(
        record(
            "Order",
            id="long",
            prices={"type": "map", "values": "int"},
            lines={
                "type": "array",
                "items": record("Line", sku="string", taxes={"type": "array", "items": "int"}),
            },
        )
    ),
    "protobuf": """syntax = "proto3";
        message Order { int64 id = 1; map<string, int32> prices = 2; repeated Line lines = 3; }
        message Line { string sku = 1; repeated int32 taxes = 2; }""",
}


@pytest.mark.parametrize("compiler", ["tcc", "cc"])
@pytest.mark.parametrize("name", ["avro", "protobuf", "json"])
def test_arrays_and_maps_of_each_format(kspec, name, compiler):
    value = {"format": "json", "fields": FIELDS | {"prices": "map<int32>"}}
    if name in SCHEMAS:
        value = {"format": name, "schema": kspec.write("schema", SCHEMAS[name]).name}
    tax = {"sku": "$item1.sku", "a": "$index1", "b": "$index", "tax": "$item"}
    routes = [
        {"table": "taxes", "for_each": "lines[].taxes", "extract": tax | {"first": "lines[0].sku"}},
        {"table": "prices", "for_each": "prices", "when": "$item.value > 0 AND id = 7"},
    ]
    routes[0]["continue"] = True
    lines = [{"sku": "a", "taxes": []}, {"sku": "b", "taxes": [5, 9]}, {"sku": "c", "taxes": [1]}]
    given = {"topic": "t", "value": {"id": 7, "prices": {"x": 0, "y": 2}, "lines": lines}}
    flags = "--input", "-", "--dry-run", "--compiler", compiler
    process = kspec("run", spec_of(kspec, routes, value), *flags, stdin=json.dumps(given))
    assert [list(json.loads(line)["row"].values()) for line in process.stdout.splitlines()] == [
        ["y", 2],
        ["b", 1, 0, 5, "a"],
        ["b", 1, 1, 9, "a"],
        ["c", 2, 0, 1, "a"],
    ]


def test_a_message_of_several_events(kspec):
    value = {"format": "json", "fields": {"id": "int64"}}
    spec = spec_of(kspec, [{"for_each": "$value"}], value, errors="skip")
    texts = [
        '[{"id": 1}, {"id": 2}]',
        '{"id": 3}\r\n\n{"id": 4}\n',
        '{"id": 5}',
        "[]",
        '{"id": 6}\n{"id": "x"}',
        '{"id": 7}\n{"id"',
        '[{"id": 8}, {"other": 1}]',
        '[{"id": 9}, null]',
    ]
    rows, log = dry_run(kspec, spec, [{"value_hex": text.encode().hex()} for text in texts])
    assert [row[2] for row in rows] == [1, 2, 3, 4, 5]
    assert "offset 4: field $value[1].id: " in log
    assert "offset 5: field $value: its item 1 is not valid JSON" in log
    assert "offset 6: field $value[1]: it has none of the fields" in log
    assert "offset 7: field $value[1]: it is null" in log


def test_undeclared_json_and_the_payload(kspec):
    routes = [{"for_each": "a[].b", "extract": {"x": "$item.x", "y": "$item1.y"}}]
    sink = POSTGRES | {"payload": True, "keys_from": "kafka"}
    spec = spec_of(kspec, routes, "json", sink, errors="skip")
    values = [{"a": [{"y": 1, "b": [{"x": 2}]}, {"b": None}, {}]}, {"a": [{"b": []}, {"b": {}}]}]
    rows, log = dry_run(kspec, spec, sinks.values(values))
    assert rows == [("insert", "t", "t", 0, 0, 0, 0, "2", "1", {"x": 2})]
    assert "field a[1].b: it is an object, and `for_each` needs an array" in log


def test_bad_items_are_named_and_rows_are_limited(kspec):
    routes = [{"for_each": "lines[].taxes", "extract": {"tax": "$item"}, "table": "t"}]
    values = [
        {"lines": [{"taxes": [1]}, {"taxes": [1, 2, "x"]}]},
        {"lines": [{"taxes": [0] * 100_001}]},
        {"lines": [{"taxes": [3]}]},
    ]
    rows, log = dry_run(kspec, spec_of(kspec, routes, errors="skip"), sinks.values(values))
    assert rows == [("insert", "t", 3)]
    assert "field lines[1].taxes[2]: " in log
    assert "the record makes more than 100000 rows" in log


def test_the_records_key_names_the_parent(kspec):
    child = CHILD | {"extract": {"sku": "$item.sku"}, "keys": ["id", "sku"]}
    spec = spec_of(kspec, [child], sink=UPSERTS | {"keys_from": "key"}, errors="skip")
    lines = [order(1, "a"), order(2, "a", "b", "a"), {"key": "1", "value": None}]
    rows, log = dry_run(kspec, spec, lines)
    cleared = "delete", "lines", "1"
    assert rows == [cleared, ("insert", "lines", "1", "a"), cleared]
    assert "field lines[2]: an earlier item has the same keys (id, sku)" in log


def test_the_records_key_does_not_replace_an_items_field(kspec):
    child = CHILD | {"extract": {"id": "$item.sku", "n": "$index"}, "keys": ["id", "n"]}
    child["delete_keys"] = ["id"]
    spec = spec_of(kspec, [child], sink=UPSERTS | {"keys_from": "key"}, errors="skip")
    rows, log = dry_run(kspec, spec, [order(1, "a")])
    assert rows == [] and 'differs from field "id"' in log


def test_a_parent_that_leaves_takes_its_children(kspec, db):
    db.execute(DDL)
    routes = [{"when": "n = 1", "drop": True}, PARENT, CHILD]
    spec = spec_of(kspec, routes, sink=UPSERTS, source={"compacted": True})
    sinks.feed(kspec, spec, [order(1, "a"), order(2, "b"), order(1, "a", n=1)])
    assert db.query("SELECT id, sku FROM orders LEFT JOIN lines USING (id)") == [(2, "b")]


def test_change_events_replace_delete_and_truncate(kspec, db):
    db.execute(DDL)
    fields = {"id": "long", "n": "long", "lines": LINES}
    spec = sinks.write_spec(
        kspec, fields, key=["id"], debezium=True, sink={"keys": "id"}, routes=[PARENT, CHILD]
    )

    def event(op, number, *skus):
        image = "before" if op == "d" else "after"
        value = {"before": None, "after": None, "op": op, image: order(number, *skus)["value"]}
        return {"key": {"id": number}, "value": value}

    truncate = {"value": {"before": None, "after": None, "op": "t"}}
    events = [event("c", 9, "z"), truncate, event("c", 1, "a", "b"), event("c", 2, "c")]
    events += [event("c", 3, "d"), event("u", 1, "e"), event("d", 2)]
    sinks.feed(kspec, spec, [*events, {"key": {"id": 3}, "value": None}])
    assert db.query("SELECT id, sku FROM orders LEFT JOIN lines USING (id)") == [(1, "e")]


def test_a_history_keeps_what_a_tombstone_deletes(kspec, db):
    history = PARENT | {"table": "history", "mode": "insert", "keys": [], "tombstones": "skip"}
    spec = spec_of(kspec, [history, PARENT], sink=UPSERTS | {"create": True})
    lines = [order(1), order(1, n=1), order(2), {"key": "2", "value": None}]
    sinks.feed(kspec, spec, lines)
    assert (db.count("history"), db.query("TABLE orders")) == (3, [(1, 1)])


def test_a_record_is_unmatched_once(kspec, db):
    db.execute(f"{DDL}; INSERT INTO orders VALUES (1, 0)")
    value = {"format": "json", "fields": {"id": "int64", "n": "int64"}}
    sink = POSTGRES | {"mode": "update", "keys": "id", "table": "orders"}
    values = [[{"id": number, "n": 5} for number in ids] for ids in ([2, 3, 2], [1], [3])]
    spec = spec_of(kspec, [{"for_each": "$value"}], value, sink)
    assert sinks.unmatched(sinks.feed(kspec, spec, sinks.values(values))) == 2


def test_anothers_cascade_is_not_set_off(kspec, db):
    db.execute(f"""{DDL}; INSERT INTO orders VALUES (1); INSERT INTO lines VALUES (1, 0, 'a');
                   CREATE TABLE parcels (id bigint, line int,
                       FOREIGN KEY (id, line) REFERENCES lines ON DELETE CASCADE);
                   INSERT INTO parcels VALUES (1, 0)""")
    spec = spec_of(kspec, [PARENT, CHILD], sink=UPSERTS)
    assert "no ON DELETE action" in sinks.feed(kspec, spec, [order(1, "a")], expect=1).stderr
    kept = CHILD | {"delete_keys": [], "tombstones": "skip"}
    sinks.feed(kspec, spec_of(kspec, [PARENT, kept], sink=UPSERTS), [order(1, "b")])
    assert (db.count("parcels"), db.query("SELECT sku FROM lines")) == (1, [("b",)])


def from_kafka(topic):
    return {"topics": topic, "group": unique("group"), "properties": HASTY}


def test_one_dead_letter_is_replayed_whole(kspec, db, producer, topic):
    db.execute(DDL)
    for each in order(1, "a"), order(2, "b", "bad", "c"), order(3, "d", "e"):
        producer.send(topic, each["value"], key=each["key"])
    producer.flush()
    sections = {"source": from_kafka(topic), "errors": sinks.DEAD_LETTERS, "runtime": ANY_PORT}
    spec = spec_of(kspec, [PARENT, CHILD], sink=UPSERTS, **sections)
    running = kspec.start("run", spec)
    pages = Pages(running)
    running.wait_until(lambda: pages.samples("kspec_records_total", "outcome")["written"] == 2)
    running.wait_until(lambda: pages.samples("kspec_written_rows_total") == 7)
    running.stop()
    assert (sinks.rejected(db), db.count("orders"), db.count("lines")) == ([1], 2, 3)

    db.execute("ALTER TABLE lines DROP CONSTRAINT lines_sku_check")
    kspec("replay", spec, "--force")
    assert (sinks.rejected(db), db.count("orders"), db.count("lines")) == ([], 3, 6)


def test_an_older_record_of_another_partition_brings_no_items(kspec, db, kafka, producer):
    db.execute(DDL)
    topic, now = kafka.create_topic(partitions=2), int(time.time() * 1000)
    for number in range(20):
        for age, skus in enumerate([["new"], ["old"] * 3]):
            value, place = order(number, *skus)["value"], (number + age) % 2
            producer.send(topic, value, key=str(number), partition=place, timestamp=now - age)
    producer.flush()
    spec = spec_of(kspec, [PARENT, CHILD], sink=UPSERTS, source=from_kafka(topic))
    assert " superseded" in kspec("run", spec, "--until-end").stderr
    assert db.query("SELECT sku, count(*) FROM lines GROUP BY sku") == [("new", 20)]


def copy_to_kafka(kspec, topic, routes, sink, value=None, **sections):
    """Returns the log."""
    source = from_kafka(topic) | {"properties": PATIENT}
    sink = {"dialect": "kafka", "value": "json"} | sink
    spec = spec_of(kspec, routes, value, sink, source, errors="skip", **sections)
    return kspec("run", spec, "--until-end").stderr


@pytest.mark.apache_kafka("transactions, and the limits of topics")
@pytest.mark.parametrize("delivery", ["exactly_once", "at_least_once"])
@pytest.mark.parametrize(("limit", "longest"), [("producer's", 941), ("topic's", 907)])
def test_a_records_messages_stand_or_fall_together(
    kspec, kafka, producer, topic, delivery, limit, longest
):
    """Both kinds of delivery draw the line at the same byte, though only one asks the broker."""
    output = kafka.create_topic(config={"max.message.bytes": "1000"} if limit == "topic's" else {})
    fits = "x" * longest
    for each in order(1, "a", fits), order(2, "c", fits + "x", "d"), order(3, "e"):
        producer.send(topic, each["value"], key=each["key"], headers=[("h", b"ab")])
    producer.flush()
    routes = [{"for_each": "lines", "extract": {"id": "id", "sku": "$item.sku"}}]
    sink = {"topic": output, "delivery": delivery}
    if limit == "producer's":
        sink["properties"] = {"message.max.bytes": 1000}
    else:
        sink["properties"] = {"batch.size": 500}
    assert "offset 1: field lines[1]: " in copy_to_kafka(kspec, topic, routes, sink)
    written = [json.loads(each.value())["sku"] for each in kafka.consume_settled(output)]
    assert written == ["a", fits, "e"]


@pytest.mark.apache_kafka("topic settings")
def test_no_topic_gets_a_record_that_a_compacted_one_refuses(kspec, kafka, producer, topic):
    history = kafka.create_topic(f"{topic}-history")
    state = kafka.create_topic(f"{topic}-state", config={"cleanup.policy": "compact"})
    for number, key in enumerate(["a", None, "b"]):
        producer.send(topic, {"id": number}, key=key)
    producer.flush()
    routes = [{"name": "history", "continue": True}, {"name": "state"}]
    sink = {"topic": "${topic}-${route}", "delivery": "at_least_once"}
    assert f"offset 1: topic {state} refuses" in copy_to_kafka(kspec, topic, routes, sink)
    for output in history, state:
        assert [each.key() for each in kafka.consume_settled(output)] == [b"a", b"b"]


@pytest.mark.apache_kafka("transactions")
@pytest.mark.parametrize("delivery", ["exactly_once", "at_least_once"])
def test_a_header_names_the_topic_and_a_flag_makes_a_tombstone(
    kspec, kafka, producer, topic, delivery
):
    outputs = {name: kafka.create_topic(f"{topic}-{name}") for name in ("eu", "us", "other")}
    records = [("eu", 1), ("us", 2), ("other", 3), ("eu", -1), ("us", None)]
    for to, n in records:
        producer.send(topic, n and {"n": n}, key="k", headers=[("to", to.encode())])
    producer.flush()
    sink = {"topic": topic + "-${topic}", "delivery": delivery, "delete_when": "n < 0"}
    sink["route_by"] = {"name": "$headers.to", "one_of": ["eu", "us"]}
    value = {"format": "json", "fields": {"n": "int64"}}
    assert "offset 2: " in copy_to_kafka(kspec, topic, [{}], sink, value)
    assert {
        name: [(each.key(), each.value()) for each in kafka.consume_settled(output)]
        for name, output in outputs.items()
    } == {
        "eu": [(b"k", b'{"n": 1}'), (b"k", None)],
        "us": [(b"k", b'{"n": 2}'), (b"k", None)],
        "other": [],
    }


def test_the_plan_shows_the_routes(kspec):
    plan = kspec("plan", spec_of(kspec, [PARENT, CHILD], sink=UPSERTS)).stdout
    assert "route 2: a row for each item of lines, in place of all with the same id" in plan
