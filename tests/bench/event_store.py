"""The Avro event store, against a bare COPY of the same jsonb rows into the same table."""

import contextlib
import datetime
import tempfile
from decimal import Decimal

from confluent_kafka.serialization import MessageField, SerializationContext

from tests.bench.measure import DURABLE_POSTGRES, Figure, interleave, run_measured, timed
from tests.bench.stream import checksum
from tests.support import specs
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.producer import Producer
from tests.support.registry import Registry

NAME, TABLE = "avro-event-store", "order_events"
DISTINCT_ORDERS, EVENTS = 5_000, 200_000
ROUNDS = 5
IN_TOPIC_ORDER = f"""
    SELECT * FROM {TABLE}
    ORDER BY row_number() OVER (PARTITION BY order_id, kind), order_id, kind = 'paid'"""


def events(order):
    at = datetime.datetime(2020, 3, 27, tzinfo=datetime.UTC) + datetime.timedelta(seconds=order)
    customer = {"id": f"customer-{order % 977}", "email": f"c{order}@example.com"}
    lines = [{"sku": f"sku-{order % 89}", "quantity": 2, "price": Decimal("19.90")}] * 2
    payment = {"order": order, "payer": customer["id"], "amount": Decimal("79.60"), "note": None}
    yield "OrderPlaced", {"at": at, "order": {"id": order, "customer": customer, "lines": lines}}
    yield "OrderPaid", {"paid_at": at, "payment": payment}


def fill(producer, registry, topic):
    def serializer(record):
        schema = specs.schema(NAME, f"order-events-shop.{record}.avsc")
        registry.register(f"{topic}-shop.{record}", schema)
        return producer.avro(schema, strategy="topic_record")

    serializers = {name: serializer(name) for name in ("OrderPlaced", "OrderPaid", "Heartbeat")}
    context = SerializationContext(topic, MessageField.VALUE, [])
    messages = [
        serializers[record](value, context)
        for order in range(DISTINCT_ORDERS)
        for record, value in events(order)
    ]
    for number in range(EVENTS):
        producer.send_bytes(topic, messages[number % len(messages)], partition=0)
    producer.flush()


def compare(kspec, binary, db):
    def empty():
        db.execute(f"TRUNCATE {TABLE}")
        db.server.execute("CHECKPOINT")

    def drain():
        return run_measured(kspec, [binary, "--until-end", "--group", unique("bench")])[0]

    def load():
        statement = f"COPY {TABLE} FROM STDIN (FORMAT binary)"
        with db.connect() as connection, connection.cursor().copy(statement) as copy:
            copy.write(rows)

    drain()
    expected = checksum(db, TABLE)
    statement = f"COPY ({IN_TOPIC_ORDER}) TO STDOUT (FORMAT binary)"
    with db.connect() as connection, connection.cursor().copy(statement) as copy:
        rows = b"".join(copy)

    contenders = {"bare": lambda: empty() or timed(load), "kspec": lambda: empty() or drain()}
    seconds = interleave(contenders, ROUNDS)
    assert checksum(db, TABLE) == expected, "the table differs between runs"
    assert expected[0][0] == EVENTS, "events are missing"
    detail = " against ".join(f"{EVENTS / seconds[name] / 1000:.0f}k" for name in ("kspec", "bare"))
    share = seconds["bare"] / seconds["kspec"]
    return [Figure("event store / bare COPY", share, at_least=0.8, detail=f"{detail} rows/s")]


def run():
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, registry = enter(shared_kafka()), enter(Registry())
        db = enter(Postgres(DURABLE_POSTGRES)).create_database()
        db.server.execute("CREATE EXTENSION bloom", db.name)
        topic = kafka.create_topic(partitions=1)
        stack.callback(kafka.delete_topic, topic)
        fill(Producer(kafka.brokers, registry), registry, topic)
        env = {
            "KAFKA_BROKERS": kafka.brokers,
            "SCHEMA_REGISTRY_URL": registry.url,
            "DATABASE_URL": db.url,
        }
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        spec = kspec.spec(specs.on_topic(NAME, "order-events", topic))
        return compare(kspec, kspec.build(spec).path, db)
