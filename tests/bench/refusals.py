"""Rows that a foreign key or a unique constraint refuses, 2 ms away, against none refused.

The records are the same each time. What the tables hold beforehand decides how many are refused.
"""

import contextlib

from tests.bench.distant import ROUNDS, Bench, against
from tests.bench.measure import Figure, interleave

RECORDS = 60_000
FIELDS = {"id": "int64", "up": "int64", "email": "string", "note": "string"}
COLUMNS = "id bigint PRIMARY KEY, up bigint, email text, note text"
IS_BAD = "n * 37 % 100 < {percent}"  # Spreads them out.
FOREIGN_KEY = f"""
    CREATE TABLE parent (id bigint PRIMARY KEY);
    INSERT INTO parent SELECT n FROM generate_series(0, 9999) AS n WHERE NOT {IS_BAD};
    CREATE TABLE t ({COLUMNS}, FOREIGN KEY (up) REFERENCES parent); ANALYZE parent"""
UNIQUE = f"""
    CREATE TABLE t ({COLUMNS}, UNIQUE (email));
    INSERT INTO t SELECT -1 - n, 0, CASE WHEN {IS_BAD} THEN 'user' ELSE 'past' END || n, 'a note'
        FROM generate_series(0, {RECORDS - 1}) AS n WHERE {IS_BAD.format(percent=30)}"""
WORKLOADS = {
    "foreign key": (FOREIGN_KEY, {}),
    "unique": (UNIQUE, {"mode": "upsert", "keys": "id"}),
}


def measure(bench, topic, name):
    ddl, sink = WORKLOADS[name]
    spec, db = bench.spec(topic, FIELDS, {"table": "t", **sink}), bench.db
    ids, row_bytes = {}, {}

    def drain(percent):
        bench.reset(ddl.format(percent=percent))
        first = db.value("SELECT txid_current()")
        seconds = bench.drain(spec)
        ids[percent] = max(ids.get(percent, 0), db.value("SELECT txid_current()") - first - 1)
        size = db.value("SELECT pg_relation_size('t')") / db.count("t")
        row_bytes[percent] = max(row_bytes.get(percent, 0), size)
        assert db.count("rejected") == RECORDS * percent // 100
        return seconds

    seconds = interleave({f"{n}%": lambda n=n: drain(n) for n in (0, 1, 30)}, ROUNDS)
    for share, limit in (("1%", 2), ("30%", 5)):
        ratio, detail = seconds[share] / seconds["0%"], against(seconds, share, "0%")
        yield Figure(f"{name}, {share} refused / none", ratio, at_most=limit, detail=detail)
    yield Figure(f"{name}, 1% refused: transaction ids", ids[1], "", at_most=50)
    yield Figure(f"{name}, 1% refused: heap / none", row_bytes[1] / row_bytes[0], at_most=1.1)


def run():
    with contextlib.ExitStack() as stack:
        bench = Bench(stack)
        topic = bench.topic(
            {"id": n, "up": n % 10_000, "email": f"user{n}", "note": "a note"}
            for n in range(RECORDS)
        )
        for name in WORKLOADS:
            yield from measure(bench, topic, name)
