"""Four workers against one, upserting the same keys under an updated_at trigger, 2 ms away.

With now() the trigger is a stamp, and rows are sorted. With clock_timestamp() it could tell their
order, so they keep it, and the workers have to take turns.

Each pipeline has formed its group and is idle while its backlog is produced, in an open Kafka
transaction. The clock runs from the end of that to the commit of the last row.
"""

import contextlib
import json
import random
import time

import confluent_kafka

from tests.bench.distant import ROUNDS, Bench, against
from tests.bench.measure import Figure, interleave
from tests.support.process import unique

KEYS, RECORDS, PARTITIONS = 12_000, 60_000, 4
FIELDS = {"id": "int64", "version": "int64", "note": "string"}
DDL = """
    CREATE TABLE {table} (id bigint PRIMARY KEY, version bigint, note text, updated_at timestamptz);
    CREATE FUNCTION {table}() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.updated_at = {clock}; RETURN NEW; END';
    CREATE TRIGGER touch BEFORE UPDATE ON {table} FOR EACH ROW EXECUTE FUNCTION {table}()"""


class Pipeline:
    def __init__(self, bench, clock, workers):
        self.db, self.table = bench.db, unique("t")
        self.topic = bench.topic([], PARTITIONS)
        self.db.execute(DDL.format(table=self.table, clock=clock))
        sink = {"table": self.table, "mode": "upsert", "keys": "id", "newer_by": "version"}
        runtime = {"workers": workers}
        self.process = bench.kspec.start(
            "run", bench.spec(self.topic, FIELDS, sink, runtime=runtime)
        )
        settings = {"bootstrap.servers": bench.kafka.brokers, "transactional.id": self.topic}
        self.producer = confluent_kafka.Producer(settings)
        self.producer.init_transactions()
        self.end = 0  # The sum of the partitions' offsets.
        share = f"reading {PARTITIONS // workers} of {PARTITIONS} partitions"
        self.process.wait_until(lambda: self.process.stderr.count(share) >= workers)

    def position(self):
        query = "SELECT sum(next_offset) FROM kspec_offsets WHERE topic = %s"
        return self.db.value(query, [self.topic])

    def drain(self, values, expected):
        self.db.execute(f"TRUNCATE {self.table}")
        self.producer.begin_transaction()
        for number, value in enumerate(values):
            self.producer.produce(self.topic, value, partition=number % PARTITIONS)
        self.producer.flush()
        self.end += len(values)
        started = time.perf_counter()
        self.producer.commit_transaction()
        while self.position() < self.end:
            assert self.process.returncode is None, self.process
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        self.end += PARTITIONS  # The transaction's markers.
        stored = f"SELECT id, version FROM {self.table}"
        self.process.wait_until(lambda: dict(self.db.query(stored)) == expected)
        return seconds


def run():
    keys = random.Random(1).choices(range(KEYS), k=RECORDS)
    latest = {key: version for version, key in enumerate(keys)}
    values = [json.dumps({"id": key, "version": n, "note": "a note"}) for n, key in enumerate(keys)]
    with contextlib.ExitStack() as stack:
        bench = Bench(stack)
        for clock in ("now()", "clock_timestamp()"):
            pipelines = {"four": Pipeline(bench, clock, 4), "one": Pipeline(bench, clock, 1)}
            contenders = {
                name: lambda each=each: each.drain(values, latest)
                for name, each in pipelines.items()
            }
            seconds = interleave(contenders, ROUNDS)
            for each in pipelines.values():
                each.process.stop()
            ratio, detail = seconds["four"] / seconds["one"], against(seconds, "four", "one")
            yield Figure(f"4 workers / 1, {clock}", ratio, at_most=1.3, detail=detail)
        yield Figure("deadlocks", bench.db.server.log.count("deadlock detected"), "", at_most=0)
