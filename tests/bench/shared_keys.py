"""Four workers against one, upserting the same keys under an updated_at trigger, 2 ms away.

With now() the trigger is a stamp, and rows are sorted. With clock_timestamp() it could tell their
order, so they keep it, and the workers have to take turns.
"""

import contextlib
import random

from tests.bench.distant import ROUNDS, Bench, against
from tests.bench.measure import Figure, interleave

KEYS, RECORDS = 20_000, 100_000
FIELDS = {"id": "int64", "note": "string"}
SINK = {"table": "t", "mode": "upsert", "keys": "id"}
DDL = """
    CREATE TABLE t (id bigint PRIMARY KEY, note text, updated_at timestamptz);
    CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.updated_at = {clock}; RETURN NEW; END';
    CREATE TRIGGER touch BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION touch()"""


def run():
    keys = random.Random(1).choices(range(KEYS), k=RECORDS)
    with contextlib.ExitStack() as stack:
        bench = Bench(stack)
        topic = bench.topic(({"id": key, "note": "a note"} for key in keys), partitions=4)

        def drain(clock, workers):
            bench.reset(DDL.format(clock=clock))
            seconds = bench.drain(bench.spec(topic, FIELDS, SINK, runtime={"workers": workers}))
            assert bench.db.count("t") == len(set(keys))
            return seconds

        for clock in ("now()", "clock_timestamp()"):
            contenders = {"four": lambda c=clock: drain(c, 4), "one": lambda c=clock: drain(c, 1)}
            seconds = interleave(contenders, ROUNDS)
            ratio, detail = seconds["four"] / seconds["one"], against(seconds, "four", "one")
            yield Figure(f"4 workers / 1, {clock}", ratio, at_most=1.3, detail=detail)
        yield Figure("deadlocks", bench.db.server.log.count("deadlock detected"), "", at_most=0)
