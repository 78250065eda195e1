"""An imported spec takes over from a connector: its group, and the table that it created."""

import datetime
import json
import re
from decimal import Decimal

from tests.support.avro import record
from tests.support.kspec import SECRET
from tests.support.process import unique

MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 10, "scale": 2}
CUSTOMER = record("Customer", Name="string", email="string")
ORDER = record("Order", customer=CUSTOMER, total=MONEY, placed="long")
AS_CONNECT_CREATES_IT = """
    CREATE SCHEMA sales;
    CREATE TABLE "sales"."Orders" (
        "customer_Name" TEXT NOT NULL, "total" DECIMAL NOT NULL, "placed" TIMESTAMP NOT NULL,
        "id" TEXT NOT NULL, PRIMARY KEY("id"))"""
TRANSFORMS = "org.apache.kafka.connect.transforms"
PLACED = datetime.datetime(2020, 3, 27, 23, 53, 37, 910000)


def order(name, total):
    customer = {"Name": name, "email": "private"}
    return {"customer": customer, "total": Decimal(total), "placed": 1585353217910}


def connector(name, topic, db, registry):
    with db.connect() as connection:
        login = connection.info
        url = f"jdbc:postgresql://{login.host}:{login.port}/{login.dbname}"
        user, password = login.user, login.password
    config = {
        "connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector",
        "topics": topic,
        "connection.url": f"{url}?user={user}&password={password}",
        "key.converter": "org.apache.kafka.connect.storage.StringConverter",
        "value.converter": "io.confluent.connect.avro.AvroConverter",
        "value.converter.schema.registry.url": registry.url,
        "table.name.format": "sales.Orders",
        "insert.mode": "upsert",
        "pk.mode": "record_key",
        "pk.fields": "id",
        "delete.enabled": "true",
        "auto.create": "true",
        "transforms": "flat,private,time",
        "transforms.flat.type": f"{TRANSFORMS}.Flatten$Value",
        "transforms.flat.delimiter": "_",
        "transforms.private.type": f"{TRANSFORMS}.ReplaceField$Value",
        "transforms.private.blacklist": "customer_email",
        "transforms.time.type": f"{TRANSFORMS}.TimestampConverter$Value",
        "transforms.time.field": "placed",
        "transforms.time.target.type": "Timestamp",
    }
    return json.dumps({"name": name, "config": config}), password


def test_cut_over_and_back(kspec, compile_spec, kafka, producer, registry, topic, db):
    name = unique("orders")
    records = [
        ("a", order("not read again", "1.00")),
        ("b", order("Bo", "2.00")),
        ("c", order("Cy", "3.00")),
        ("c", order("Cy", "3.50")),
        ("b", None),
        ("d", order("Di", "4.00")),
    ]
    for key, value in records:
        producer.send(topic, value, producer.avro(ORDER), key=key)
    producer.flush()

    # The connector got as far as the third record.
    db.execute(AS_CONNECT_CREATES_IT)
    for key, total in zip("abc", (1, 2, 3), strict=True):
        db.execute(
            """INSERT INTO sales."Orders" VALUES ('old', %s, %s, %s)""", (total, PLACED, key)
        )
    kafka.commit(f"connect-{name}", {(topic, 0): 3})
    columns = db.columns("sales", "Orders")

    config, password = connector(name, topic, db, registry)
    spec = kspec.write("orders.yaml", kspec("import", kspec.write("orders.json", config)).stdout)
    assert SECRET in config and SECRET not in spec.read_text()

    kspec.env |= {"DATABASE_URL": None, "DATABASE_PASSWORD": password}
    program = compile_spec(spec)
    assert "DATABASE_URL is not set" in program.run("--until-end", expect=1).stderr
    assert db.count("kspec_offsets") == 0

    old_addresses = re.findall(r'Set (\w+): the connector used[\s#]+"(.*)"', spec.read_text())
    kspec.env |= dict(old_addresses)
    kspec("check", spec, "--target", "--deny-warnings")
    program.run("--until-end")

    assert db.columns("sales", "Orders") == columns
    assert db.query('TABLE sales."Orders" ORDER BY id') == [
        ("old", Decimal("1"), PLACED, "a"),
        ("Cy", Decimal("3.50"), PLACED, "c"),
        ("Di", Decimal("4.00"), PLACED, "d"),
    ]
    # From here a connector that is started again goes on.
    assert kafka.committed(f"connect-{name}") == {(topic, 0): len(records)}
