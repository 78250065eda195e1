"""A parent's children, where other tables refer to them or the server refuses one."""

import re

import pytest

from tests.drivers.adapters import Capability
from tests.support.sinks import DEAD_LETTERS


@pytest.mark.needs(Capability.CONSTRAINTS)
def test_only_tables_that_are_refilled_may_cascade(target):
    refers = "FOREIGN KEY (id, line) REFERENCES items (id, line) ON DELETE"
    target.execute(f"""CREATE TABLE items (id bigint, line bigint, PRIMARY KEY (id, line));
        CREATE TABLE taxes (id bigint, line bigint, tax bigint, PRIMARY KEY (id, line, tax),
                            {refers} CASCADE);
        CREATE TABLE rates (id bigint, line bigint, tax bigint, PRIMARY KEY (id, line, tax))""")
    item = {"id": "id", "line": "$index1"}
    tax = {"for_each": "lines[].taxes", "extract": item | {"tax": "$item"}}
    routes = [
        {"table": "items", "for_each": "lines", "extract": item, "continue": True},
        {"table": "rates", **tax, "continue": True},  # deeper, but it refers to nothing
        {"table": "taxes", **tax},
    ]

    def feed(taxes, delete_keys="id", **options):
        spec = target.spec(
            {"id": "int64", "lines": "array<struct<taxes array<int64>>>"},
            sink={"mode": "upsert", "create": False},
            routes=[r | {"keys": list(r["extract"]), "delete_keys": delete_keys} for r in routes],
        )
        return target.feed(spec, [{"id": 1, "lines": [{"taxes": taxes}]}], **options)

    feed([5])
    assert target.rows("id, tax", "taxes") == [(1, 5)]

    routes[2]["when"] = "id > 1"
    assert 'the rows of table "taxes"' in feed([7], expect=1).stderr
    del routes[2]["when"]

    for action in ("CASCADE", "SET NULL"):
        target.execute(f"""CREATE TABLE parcels (id bigint, line bigint, {refers} {action});
                           INSERT INTO parcels VALUES (1, 0)""")
        assert 'the rows of table "parcels"' in feed([7], expect=1).stderr
        assert target.rows("id, line", "parcels") == [(1, 0)]
        assert target.rows("id, tax", "taxes") == [(1, 5)]
        if action == "CASCADE":
            target.execute("DROP TABLE parcels")

    feed([7], delete_keys=[])
    assert target.rows("id, line", "parcels") == [(1, 0)]
    assert target.rows("id, tax", "taxes") == [(1, 5), (1, 7)]


@pytest.mark.needs(Capability.CONSTRAINTS)
@pytest.mark.parametrize("mode", ["insert", "upsert"])
def test_a_refusal_names_the_item(target, mode):
    target.execute("""CREATE TABLE products (sku bigint PRIMARY KEY);
        INSERT INTO products VALUES (1);
        CREATE TABLE orders (id bigint PRIMARY KEY, CHECK (id <> 5));
        CREATE TABLE items (id bigint, line bigint, sku bigint, PRIMARY KEY (id, line),
                            FOREIGN KEY (sku) REFERENCES products (sku));
        CREATE TABLE taxes (id bigint, line bigint, tax bigint, PRIMARY KEY (id, line, tax),
                            CHECK (tax <> 13))""")
    item = {"id": "id", "line": "$index1"}
    child = {"when": "$item1.sku <> 0", "continue": True}
    routes = [
        {"table": "orders", "extract": {"id": "id"}, "continue": True},
        {"table": "items", "for_each": "lines", "extract": item | {"sku": "$item.sku"}, **child},
        {
            "table": "taxes",
            "for_each": "lines[].taxes",
            "extract": item | {"tax": "$item"},
            **child,
        },
    ]
    if mode == "upsert":
        routes[0]["keys"] = "id"
        routes[1] |= {"keys": ["id", "line"], "delete_keys": "id"}
        routes[2] |= {"keys": ["id", "line", "tax"], "delete_keys": "id"}
    good, passed_over = {"sku": 1, "taxes": [5, 7]}, {"sku": 0}
    bad = {
        2: ("field lines[3]: ", [good, passed_over, good, {"sku": 9}, good]),
        5: (None, [good]),
        7: ("field lines[2].taxes[1]: ", [passed_over, good, {"sku": 1, "taxes": [5, 13, 7]}]),
        8: ("field lines[0]: ", [{"sku": 9}, {"sku": 8}]),
        19: ("field lines[40]: ", [good] * 40 + [{"sku": 9}]),
    }
    orders = [{"id": n, "lines": bad[n][1] if n in bad else [good]} for n in range(20)]
    fields = {"id": "int64", "lines": "array<struct<sku int64, taxes array<int64>>>"}
    sink = {"mode": mode, "create": False}
    target.feed(target.spec(fields, sink=sink, routes=routes, errors=DEAD_LETTERS), orders)

    assert target.rejected() == list(bad)
    named = [re.match(r"field \S+ ", error) for (error,) in target.rows("error", "rejected")]
    assert {each and each[0] for each in named} == {name for name, _ in bad.values()}
    assert [target.count(table) for table in ("orders", "items", "taxes")] == [15, 15, 30]
