"""specs/orders-with-lines, from Avro into two tables with a foreign key.

The bare cost is that of two binary COPYs for each batch, orders and then lines, on one connection
and with the rows ready in memory. kspec's time is that of the whole process, which also deletes
each order's old lines, and upserts.
"""

import contextlib
import datetime
import struct
from decimal import Decimal

import psycopg

from tests.bench.distant import ROUNDS, Bench, against
from tests.bench.measure import Figure, interleave, timed
from tests.support import specs
from tests.support.producer import Producer
from tests.support.registry import Registry

NAME = "orders-with-lines"
ORDERS, LINES_EACH, ORDERS_A_BATCH = 30_000, 5, 10_000
PLACED = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)  # 0 to PostgreSQL
PRICE, PRICE_BYTES = Decimal("3.20"), struct.pack("!6h", 2, 0, 0, 2, 3, 2000)
DDL = """CREATE TABLE orders (id bigint PRIMARY KEY, customer text, placed_at timestamp);
         CREATE TABLE order_lines (id bigint REFERENCES orders, line int, sku text, quantity int,
                                   price numeric(10, 2), PRIMARY KEY (id, line))"""


def order(number):
    lines = [
        {"sku": f"sku-{(number + line) % 997}", "quantity": line + 1, "price": PRICE}
        for line in range(LINES_EACH)
    ]
    return {
        "id": number,
        "customer": f"customer {number % 5000}",
        "placed_at": PLACED,
        "lines": lines,
    }


def copy_data(rows):
    body = b"".join(
        struct.pack("!h", len(row)) + b"".join(struct.pack("!i", len(cell)) + cell for cell in row)
        for row in rows
    )
    return b"PGCOPY\n\xff\r\n\0" + bytes(8) + body + b"\xff\xff"


def batch_of(orders):
    long, integer = struct.Struct("!q").pack, struct.Struct("!i").pack
    parents = ((long(each["id"]), each["customer"].encode(), long(0)) for each in orders)
    children = (
        (long(each["id"]), integer(n), line["sku"].encode(), integer(line["quantity"]), PRICE_BYTES)
        for each in orders
        for n, line in enumerate(each["lines"])
    )
    return {"orders": copy_data(parents), "order_lines": copy_data(children)}


def copy_all(url, batches):
    with psycopg.connect(url) as connection:
        for batch in batches:
            for table, data in batch.items():
                with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
                    copy.write(data)
            connection.commit()


def run():
    orders = [order(number) for number in range(ORDERS)]
    batches = [batch_of(orders[n : n + ORDERS_A_BATCH]) for n in range(0, ORDERS, ORDERS_A_BATCH)]
    with contextlib.ExitStack() as stack:
        bench, registry = Bench(stack), stack.enter_context(Registry())
        bench.kspec.env |= {"DATABASE_URL": bench.db.url, "SCHEMA_REGISTRY_URL": registry.url}
        topic, producer = bench.topic([]), Producer(bench.kafka.brokers, registry)
        serializer = producer.avro(specs.schema(NAME, "orders-value.avsc"))
        producer.produce(topic, orders, serializer, key=lambda each: str(each["id"]))
        spec = bench.kspec.spec(specs.on_topic(NAME, "orders", topic))

        def fill(write):
            bench.reset(DDL)
            seconds = write()
            totals = bench.db.query("SELECT count(*), sum(price) FROM order_lines")
            assert totals == [(ORDERS * LINES_EACH, ORDERS * LINES_EACH * PRICE)]
            return seconds

        contenders = {
            "kspec": lambda: fill(lambda: bench.drain(spec)),
            "copy": lambda: fill(lambda: timed(copy_all, bench.db.url, batches)),
        }
        seconds = interleave(contenders, ROUNDS)
        ratio, detail = seconds["copy"] / seconds["kspec"], against(seconds, "kspec", "copy")
        yield Figure("orders with lines / bare COPYs' rate", ratio, at_least=0.8, detail=detail)
