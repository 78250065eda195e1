"""`make soak`: resident memory over a long backlog into PostgreSQL, which goes down half way.

The first third of the records sets the level. It fails if memory then rises above that by more than
the allowance, in the outage or after it, or if the table did not get each record once.
"""

import argparse
import contextlib
import re
import statistics
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import BUILD, LOOPBACK, PATIENCE, exit_on_sigterm, run_tool
from tests.support.registry import Registry

PARTITIONS = 4
ALLOWANCE = 1.15
ROWS_KEPT = 2_000_000
FIELDS = [{"name": "id", "type": "long"}, {"name": "note", "type": "string"}]
SCHEMA = {"type": "record", "name": "Numbered", "fields": FIELDS}


class Soak:
    def __init__(self, running, db):
        self.running, self.db = running, db
        self.port = running.wait_for_log(r"/readyz on \S+, port (\d+)")[1]
        self.written = self.rows = self.sum_of_ids = 0

    def sample(self):
        """Resident megabytes. It scrapes the metrics too, as a monitor would."""
        time.sleep(0.05)
        assert self.running.returncode is None, self.running
        url = f"http://{LOOPBACK}:{self.port}/metrics"
        with urllib.request.urlopen(url, timeout=PATIENCE) as page:
            self.written = int(re.search(rb'outcome="written"\} (\d+)', page.read())[1])
        status = Path(f"/proc/{self.running.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) * 1024 / 1e6

    def empty_table(self):
        with self.db.connect() as connection:
            connection.execute("LOCK numbers")
            query = "SELECT count(*), coalesce(sum(id), 0) FROM numbers"
            rows, total = connection.execute(query).fetchone()
            connection.execute("TRUNCATE numbers")
        self.rows += rows
        self.sum_of_ids += total

    def has_each_once(self, records):
        self.empty_table()
        return (self.rows, self.sum_of_ids) == (records, records * (records - 1) // 2)

    def stream(self, until):
        samples, moved = [], time.monotonic()
        while not samples or self.written < until:
            before = self.written
            samples.append(self.sample())
            moved = time.monotonic() if self.written > before else moved
            assert time.monotonic() - moved < PATIENCE, f"it has stalled\n{self.running}"
            if self.written - self.rows >= ROWS_KEPT:
                self.empty_table()
        return samples

    def outage(self, seconds):
        self.db.server.stop()
        samples, end = [], time.monotonic() + seconds
        while not samples or time.monotonic() < end:
            samples.append(self.sample())
        self.db.server.start()
        return samples


def start(stack, records):
    enter = stack.enter_context
    kafka, registry, postgres = enter(shared_kafka()), enter(Registry()), enter(Postgres())
    kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), tool=RELEASE))
    db, topic = postgres.create_database(), kafka.create_topic(partitions=PARTITIONS)
    stack.callback(kafka.delete_topic, topic)
    schema_id = registry.register(f"{topic}-value", SCHEMA)
    run_tool([BUILD / "tests" / "flood", kafka.brokers, topic, PARTITIONS, schema_id, records])

    source = {"brokers": kafka.brokers, "registry": registry.url, "topics": topic, "value": "avro"}
    sink = {"dialect": "postgres", "url": "${URL}", "table": "numbers", "create": True}
    spec = kspec.spec({"source": source, "sink": sink, "runtime": {"metrics": f"{LOOPBACK}:0"}})
    return Soak(kspec.build(spec).start(env={"URL": db.url}), db)


def report(name, samples, written, limit=float("inf")):
    """Returns whether the samples stay within the limit."""
    flat = max(samples) <= limit
    print(
        f"  {name:<18}{written:>12,} written   median {statistics.median(samples):6.1f} MB"
        f"   peak {max(samples):6.1f} MB{'' if flat else '   NOT FLAT'}",
        flush=True,
    )
    return flat


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--records", type=int, default=50_000_000)
    parser.add_argument("--outage", type=float, default=30, metavar="SECONDS")
    options = parser.parse_args()
    records = options.records

    with contextlib.ExitStack() as stack:
        soak = start(stack, records)
        level = soak.stream(records // 3)
        report("first third", level, soak.written)
        limit = max(level) * ALLOWANCE
        flat = report("to half way", soak.stream(records // 2), soak.written, limit)
        flat &= report("database down", soak.outage(options.outage), soak.written, limit)
        if soak.written == records:
            sys.exit("No backlog was left for the outage: give more --records.")
        flat &= report("to three quarters", soak.stream(records * 3 // 4), soak.written, limit)
        flat &= report("last quarter", soak.stream(records), soak.written, limit)
        soak.running.stop()
        if not soak.has_each_once(records):
            sys.exit(f"The table got {soak.rows:,} rows, and not each of {records:,} records once.")
    if not flat:
        sys.exit(f"Memory rose above {limit:.1f} MB.")
    print(f"Memory stayed below {limit:.1f} MB, and the rows' count and sum of ids are right.")


if __name__ == "__main__":
    exit_on_sigterm()
    main()
