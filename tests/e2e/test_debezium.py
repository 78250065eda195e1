"""The Debezium replica of specs/, from Kafka."""

from decimal import Decimal

from tests.support import specs

NAME = "debezium-replica"
UNAVAILABLE = "__debezium_unavailable_value"


def product(number, **changes):
    return {"id": number, "name": f"p{number}", "description": "long", **changes}


def test_a_replica_follows_its_source(kspec, compile_spec, producer, topic, db):
    keys = producer.avro(specs.schema(NAME, "shop.public.products-key.avsc"))
    values = producer.avro(specs.schema(NAME, "shop.public.products-value.avsc"))
    events = [
        ("c", 10, product(9)),
        ("t", 11, None),
        ("r", 12, product(1, price=Decimal("19.90"), attributes='{"a": 1}', tags=["x", None])),
        ("c", 13, product(2)),
        ("c", 14, product(3)),
        ("u", 15, product(1, name="new", description=UNAVAILABLE, attributes=UNAVAILABLE)),
        ("d", 16, product(2)),
        ("tombstone", 16, product(2)),
        ("d", 17, product(3)),
        ("u", 5, product(1, name="stale")),
    ]
    for op, lsn, row in events:
        event = {"op": op, "source": {"table": "products", "lsn": lsn}}
        event["before" if op == "d" else "after"] = row
        value = None if op == "tombstone" else event
        key = row and {"id": row["id"]}
        producer.send(topic, value, values, key=key, key_serializer=keys, partition=0)
    producer.flush()

    text = specs.on_topic(NAME, "shop.public.products", topic).replace(r"shop\.public\.", "")
    compile_spec(kspec.spec(text)).run("--until-end", "--group", topic)

    assert db.query(f'SELECT id, name, description, attributes, __lsn FROM "{topic}"') == [
        (1, "new", "long", {"a": 1}, 15)
    ]
    assert db.count("products_rejected") == 0
