"""Memory of 16 workers that all have a backlog, and what they keep of it when that is gone.

The table is locked while the records are produced, so every worker fills all that it may.
"""

import re
import time
from pathlib import Path

from tests.bench.measure import Figure
from tests.bench.memory import new_topic, send, servers, spec
from tests.support.producer import Producer

WORKERS = PARTITIONS = 16
RECORDS = 400_000
NOTE = b"x" * 400
IDLE_SECONDS = 3
KEPT = 16  # megabytes, in libraries and the heap
# Upserts go on remembering when they wrote their newest rows, in up to 2 MiB for each worker.
REMEMBERED = {"inserts": 0, "upserts": round(WORKERS * 2**21 / 1e6)}
MODES = {"inserts": {}, "upserts": {"mode": "upsert", "keys": ["id"]}}


def megabytes(process, name):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{name}:\s*(\d+) kB", status)[1]) * 1024 / 1e6


def measure(kspec, kafka, db, mode):
    program = kspec.jit(kspec.spec(spec(sink=MODES[mode], runtime={"workers": WORKERS})))
    producer = Producer(kafka.brokers, None, {"linger.ms": 50})
    with new_topic(kafka, PARTITIONS) as topic:
        process = program.start(env={"TOPIC": topic})
        process.wait_until(lambda: process.stderr.count(f"reading 1 of {PARTITIONS} ") >= WORKERS)
        send(producer, topic, PARTITIONS, NOTE, PARTITIONS)
        process.wait_until(lambda: db.count(topic) == PARTITIONS)
        fresh = megabytes(process, "VmRSS")

        with db.connect() as holder, holder.transaction():
            holder.execute(f"LOCK {topic}")
            send(producer, topic, RECORDS, NOTE, PARTITIONS)
        written = "SELECT sum(next_offset) FROM kspec_offsets WHERE group_id = %s"
        process.wait_until(lambda: db.query(written, [topic]) == [(RECORDS + PARTITIONS,)])
        time.sleep(IDLE_SECONDS)
        peak, idle = megabytes(process, "VmHWM"), megabytes(process, "VmRSS")
        process.stop()

    detail = f"{idle:.0f} MB idle, {fresh:.0f} MB before the backlog"
    yield Figure(f"peak memory, {mode}", peak, "MB", at_most=128)
    most = KEPT + REMEMBERED[mode]
    yield Figure(f"kept when idle, {mode}", idle - fresh, "MB", at_most=most, detail=detail)


def run():
    with servers() as (kspec, kafka, db):
        for mode in MODES:
            yield from measure(kspec, kafka, db, mode)
