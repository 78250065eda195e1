"""Orders with lines, and lines with taxes, against a model that applies the records one by one.

The tables have foreign keys where the database enforces them. Some records are bad in ways that
kspec finds, and some in ways that only the server does.
"""

import random
from dataclasses import dataclass

import pytest

from tests.drivers.adapters import Capability, Postgres
from tests.drivers.test_model import SEEDS
from tests.support import sinks

ORDERS, SKUS = 25, 12
FIELDS = {
    "id": "int64",
    "note": "string",
    "lines": "array<struct<uid int64, sku int64, n int64, taxes array<int64>>>",
}


@dataclass
class Shape:
    line_keys: tuple = ("id", "line")
    has_taxes: bool = True
    has_products: bool = False
    on_delete: str = ""
    surrogate: bool = False
    has_foreign_keys: bool = True


SHAPES = {
    "three levels": Shape(),
    "cascades": Shape(on_delete="ON DELETE CASCADE"),
    "products": Shape(has_products=True),
    "by sku": Shape(line_keys=("id", "sku"), has_taxes=False, has_products=True),
    "lines that move": Shape(line_keys=("uid",), has_taxes=False),
    "a surrogate key": Shape(surrogate=True),
    "no foreign keys": Shape(has_foreign_keys=False),
}


def create_tables(target, shape, enforces):
    def refers(columns, table, action=shape.on_delete):
        clause = f", FOREIGN KEY ({columns}) REFERENCES {table} ({columns}) {action}"
        return clause if enforces and shape.has_foreign_keys else ""

    keys = ", ".join(shape.line_keys)
    own = (
        f"made serial PRIMARY KEY, UNIQUE ({keys})" if shape.surrogate else f"PRIMARY KEY ({keys})"
    )
    check = ", CHECK (n <> 13)" if enforces else ""
    product = refers("sku", "products", "") if shape.has_products else ""
    target.execute("CREATE TABLE products (sku bigint PRIMARY KEY)")
    for sku in range(SKUS):
        target.execute(f"INSERT INTO products VALUES ({sku})")
    target.execute("CREATE TABLE orders (id bigint PRIMARY KEY, note text)")
    target.execute(f"""CREATE TABLE items (id bigint, line bigint, uid bigint, sku bigint, n bigint,
                       {own}{check}{refers("id", "orders")}{product})""")
    if shape.has_taxes:
        target.execute(f"""CREATE TABLE taxes (id bigint, line bigint, tax bigint, rate bigint,
                           PRIMARY KEY (id, line, tax){refers("id, line", "items")})""")


def routes_of(shape):
    line = {"id": "id", "line": "$index"} | {n: f"$item.{n}" for n in ("uid", "sku", "n")}
    tax = {"id": "id", "line": "$index1", "tax": "$index", "rate": "$item"}
    child = {"when": "$item1.n <> 0", "delete_keys": "id", "continue": True}
    routes = [
        {"table": "orders", "extract": {"id": "id", "note": "note"}, "continue": True},
        {"table": "items", "for_each": "lines", "extract": line, "keys": list(shape.line_keys)},
        {"table": "taxes", "for_each": "lines[].taxes", "extract": tax},
    ]
    routes[1] |= child
    routes[2] |= child | {"keys": ["id", "line", "tax"]}
    return routes[: 2 + shape.has_taxes]


def random_line(rng):
    return {
        "uid": rng.randrange(8 * ORDERS),
        "sku": SKUS if rng.random() < 0.02 else rng.randrange(SKUS),
        "n": rng.choices([rng.randrange(1, 9), 0, 13, "many"], [90, 8, 1, 1])[0],
        "taxes": rng.choice([None, [], [5], [5, 20], [None, 7, 7]]),
    }


def random_record(rng, number):
    order = rng.randrange(ORDERS)
    if rng.random() < 0.15:
        return {"key": str(order), "value": None}
    lines = None if rng.random() < 0.05 else [random_line(rng) for _ in range(rng.randrange(5))]
    return {"key": str(order), "value": {"id": order, "note": f"v{number}", "lines": lines}}


class Model:
    def __init__(self, shape, enforces):
        self.shape, self.enforces = shape, enforces
        self.orders, self.items, self.taxes = {}, {}, {}

    def key_of(self, row):
        return tuple(row[name] for name in self.shape.line_keys)

    def is_refused(self, row):
        lacks_product = self.shape.has_products and row["sku"] == SKUS
        return row["n"] == "many" or (self.enforces and (row["n"] == 13 or lacks_product))

    def apply(self, order, value):
        """Returns whether the record is good."""
        lines = enumerate((value and value["lines"]) or [])
        rows = [{"id": order, "line": index, **line} for index, line in lines if line["n"] != 0]
        if any(map(self.is_refused, rows)) or len(set(map(self.key_of, rows))) < len(rows):
            return False
        self.orders.pop(order, None)
        if value:
            self.orders[order] = value["note"]
        self.items = {key: row for key, row in self.items.items() if row["id"] != order}
        self.items |= {self.key_of(row): row for row in rows}
        self.taxes[order] = [
            (order, row["line"], index, rate)
            for row in rows
            for index, rate in enumerate(row["taxes"] or [])
        ]
        return True


def spec_for(target, shape, **sections):
    sink = {"mode": "upsert", "keys": "id", "tombstones": "delete", "create": False}
    return target.spec(
        FIELDS, sink=sink, routes=routes_of(shape), errors=sinks.DEAD_LETTERS, **sections
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SHAPES)
def test_batches_equal_their_records_one_by_one(target, name, seed):
    shape, rng = SHAPES[name], random.Random(f"{name} {seed}")
    enforces = Capability.CONSTRAINTS not in target.lacks
    if target.dialect != "postgres" and name in ("cascades", "a surrogate key", "no foreign keys"):
        pytest.skip("the other shapes show all that differs between drivers")
    create_tables(target, shape, enforces)
    records = [random_record(rng, number) for number in range(target.model_records // 2)]
    model = Model(shape, enforces)
    bad = [n for n, each in enumerate(records) if not model.apply(int(each["key"]), each["value"])]

    sinks.feed(target.kspec, spec_for(target, shape, runtime={"batch": {"records": 40}}), records)

    assert target.rejected() == bad
    assert dict(target.rows("id, note", "orders")) == model.orders
    columns = "id", "line", "uid", "sku", "n"
    items = [tuple(row[column] for column in columns) for row in model.items.values()]
    assert target.rows(", ".join(columns), "items") == sorted(items)
    if shape.surrogate:
        assert target.query(f"SELECT {', '.join(columns)} FROM items ORDER BY made") == items
    if shape.has_taxes:
        taxes = sorted(row for rows in model.taxes.values() for row in rows)
        assert target.rows("id, line, tax, rate", "taxes") == taxes


@pytest.mark.parametrize("target", [Postgres], ids=["postgres"], indirect=True)
@pytest.mark.parametrize("name", SHAPES)
def test_statements_do_not_grow_with_the_records(target, name):
    shape = SHAPES[name]
    create_tables(target, shape, enforces=True)
    lines = [
        [{"uid": 2 * n + i, "sku": i, "n": 1, "taxes": [5]} for i in (0, 1)] for n in range(300)
    ]
    records = [
        {"key": str(n), "value": {"id": n, "lines": lines[n]} if n % 3 else None}
        for n in range(300)
    ]
    spec = spec_for(target, shape)
    sinks.feed(target.kspec, spec, records[1:2])
    log = sinks.StatementLog(target.db)
    sinks.feed(target.kspec, spec, records)
    assert target.count("items") == 400
    assert log.count() <= 20
