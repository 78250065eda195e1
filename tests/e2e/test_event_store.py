"""The two event stores of specs/, from Kafka into indexed tables."""

import datetime
import json
from decimal import Decimal

import pytest

from tests.support import specs

ORDERS = 2000
START = datetime.datetime(2020, 3, 27, tzinfo=datetime.UTC)


@pytest.fixture
def store(db):
    db.server.execute("CREATE EXTENSION bloom", db.name)
    return db


def at(order):
    return START + datetime.timedelta(seconds=order)


def plan_of(db, table, condition):
    with db.connect() as connection:
        connection.execute("SET enable_seqscan = off")
        rows = connection.execute(f"EXPLAIN (COSTS OFF) SELECT * FROM {table} WHERE {condition}")
        return "\n".join(line for (line,) in rows)


def indexes_in(db, plan):
    """The definitions of the indexes that a plan scans."""
    known = db.query("SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'")
    return [definition for name, definition in known if f"Index Scan on {name}\n" in plan]


def assert_indexed(db, table, condition, index, partitions):
    scanned = indexes_in(db, plan_of(db, table, condition))
    assert len(scanned) == partitions
    assert all(index in definition for definition in scanned), scanned


def test_avro(kspec, compile_spec, producer, topic, store):
    def send(record, value, key):
        producer.send(topic, value, serializers[record], key=str(key), partition=0)

    serializers = {
        record: producer.avro(
            specs.schema("avro-event-store", f"order-events-shop.{record}.avsc"),
            strategy="topic_record",
        )
        for record in ("OrderPlaced", "OrderPaid", "Heartbeat")
    }
    for order in range(ORDERS):
        lines = [{"sku": "s", "quantity": 2, "price": Decimal("0.10")}]
        placed = {"id": order, "customer": {"id": f"c{order}", "email": None}, "lines": lines}
        paid = {"order": order, "payer": f"c{order}", "amount": Decimal("100.10"), "note": "é"}
        send("OrderPlaced", {"at": at(order), "order": placed}, order)
        send("OrderPaid", {"paid_at": at(order), "payment": paid}, order)
    send("Heartbeat", {"at": START}, 0)
    send("OrderPaid", None, 7)
    send("OrderPaid", {"paid_at": START, "payment": {**paid, "order": 7}}, 7)
    producer.flush()

    spec = kspec.spec(specs.on_topic("avro-event-store", "order-events", topic))
    compile_spec(spec).run("--until-end", "--group", topic)

    assert store.count("order_events") == 2 * ORDERS - 1
    assert store.query("SELECT kind FROM order_events WHERE order_id = 7") == [("paid",)]
    assert store.value(
        "SELECT event::text FROM order_events WHERE order_id = 1 AND kind = 'paid'"
    ) == (
        '{"paid_at": "2020-03-27T00:00:01", '
        '"payment": {"note": "é", "order": 1, "payer": "c1", "amount": 100.10}}'
    )
    store.execute("VACUUM ANALYZE order_events")
    assert_indexed(
        store, "order_events", "order_id = 5::bigint", "brin (order_id int8_bloom_ops)", 1
    )
    assert_indexed(store, "order_events", "customer = 'c5'", "bloom (customer, kind)", 10)
    assert_indexed(store, "order_events", "at > '2020-03-27 00:30'", "brin (at)", 10)


def test_json(kspec, compile_spec, producer, topic, store):
    def paid(order, amount):
        payment = f'{{"ref": "r", "order": {order}, "payer": "c{order}", "amount": {amount}}}'
        return f'{{"type": "PAID", "at": "{at(order).isoformat()}", "payment": {payment}}}'

    events = []
    for order in range(ORDERS):
        placed = {
            "at": at(order).isoformat(),
            "order": {"id": order, "customer": {"id": f"c{order}"}},
        }
        events += [(order, json.dumps(placed)), (order, paid(order, 1))]
    events += [
        (1, paid(1, "123456789012345678901234567890.10")),
        (2, None),
        (3, '{"type": "LOST"}'),
    ]
    for order, event in events:
        producer.send(topic, event, key=str(order), partition=0)
    producer.flush()

    spec = kspec.spec(specs.on_topic("json-event-store", "order-events-json", topic))
    compile_spec(spec).run("--until-end", "--group", topic)

    assert store.count("json_events") == 2 * ORDERS - 2
    assert store.query(
        "SELECT event #>> '{payment,amount}', connect_offset FROM json_events"
        " WHERE order_id = 1 AND kind = 'paid'"
    ) == [("123456789012345678901234567890.10", 2 * ORDERS)]
    assert store.query("SELECT value FROM json_events_rejected") == [(b'{"type": "LOST"}',)]
    store.execute("VACUUM ANALYZE json_events")
    assert_indexed(store, "json_events", "order_id = 5 AND customer = 'c5'", "USING bloom", 1)
    assert_indexed(store, "json_events", "at > '2020-03-27 00:30'", "brin (at)", 4)
