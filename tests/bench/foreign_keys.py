"""One topic into parent and child tables with a foreign key, 2 ms away.

The server's own cost is that of two COPYs for each batch, parents and then children, with the rows
ready in memory. kspec's time is that of the whole process.
"""

import contextlib

import psycopg

from tests.bench.distant import ROUNDS, Bench, against
from tests.bench.measure import Figure, interleave, timed

PARENTS, CHILDREN_EACH = 8000, 20
PARENTS_A_BATCH = 1600
FIELDS = {"kind": "string", "id": "int64", "up": "int64", "note": "string"}
ROUTES = [
    {"when": "kind = 'parent'", "table": "parent", "extract": {"id": "id", "note": "note"}},
    {"table": "child", "extract": {"id": "id", "up": "up", "note": "note"}},
]
DDL = """CREATE TABLE parent (id bigint PRIMARY KEY, note text);
         CREATE TABLE child (id bigint PRIMARY KEY, up bigint REFERENCES parent, note text)"""


def families(first, end):
    for up in range(first, end):
        yield {"kind": "parent", "id": up, "note": f"order {up}"}
        for number in range(up * CHILDREN_EACH, (up + 1) * CHILDREN_EACH):
            yield {"kind": "child", "id": number, "up": up, "note": f"line {number}"}


def copy_text(values, kind):
    rows = (list(value.values())[1:] for value in values if value["kind"] == kind)
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def copy_all(url, batches):
    with psycopg.connect(url) as connection:
        for batch in batches:
            for table, text in batch.items():
                with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                    copy.write(text)
            connection.commit()


def run():
    groups = [list(families(n, n + PARENTS_A_BATCH)) for n in range(0, PARENTS, PARENTS_A_BATCH)]
    batches = [{kind: copy_text(each, kind) for kind in ("parent", "child")} for each in groups]
    with contextlib.ExitStack() as stack:
        bench = Bench(stack)
        topic = bench.topic(families(0, PARENTS))

        def fill(write):
            bench.reset(DDL)
            seconds = write()
            assert bench.db.count("child") == PARENTS * CHILDREN_EACH
            return seconds

        inserts = bench.spec(topic, FIELDS, {}, routes=ROUTES)
        contenders = {
            "kspec": lambda: fill(lambda: bench.drain(inserts)),
            "server": lambda: fill(lambda: timed(copy_all, bench.url, batches)),
        }
        seconds = interleave(contenders, ROUNDS)
        ratio, detail = seconds["kspec"] / seconds["server"], against(seconds, "kspec", "server")
        yield Figure("parents and children / server's cost", ratio, at_most=1.5, detail=detail)
