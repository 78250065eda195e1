"""The replacing of a parent's children, where other tables refer to them."""

import pytest


def test_only_tables_that_are_refilled_may_cascade(target):
    if target.dialect in ("oracle", "netezza"):
        pytest.skip("its foreign keys are not read")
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
