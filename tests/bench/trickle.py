"""200 records a second: the server's CPU, against a commit for each record, and the delay."""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from tests.bench.measure import DURABLE_POSTGRES, Figure, interleave
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.producer import Producer

RATE, RECORDS = 200, 500
ROUNDS = 3
LOOK_SECONDS = 0.001
CONNECTS_P99 = 78  # Milliseconds, as `make bench-peer` found at 5,000 records a second.


def server_seconds(db):
    """The CPU time of every process of the server's, but for the one that watches the table."""
    others = db.query("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
    return (
        sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for (pid,) in others) / 1e9
    )


class Trickle:
    """A running pipeline, with a topic and a table of its own."""

    def __init__(self, kspec, kafka, db, batch):
        self.db, self.topic = db, kafka.create_topic(unique("trickle"))
        self._p99s = []
        self._producer = Producer(
            kafka.brokers, None, {"linger.ms": 0, "socket.nagle.disable": True}
        )
        value = {"format": "json", "fields": {"id": "int64", "note": "string"}}
        spec = {
            "source": {"brokers": kafka.brokers, "topics": self.topic, "value": value},
            "sink": {"dialect": "postgres", "url": "${DATABASE_URL}"},
            "runtime": {"batch": batch},
        }
        db.execute(f"CREATE TABLE {self.topic} (id bigint PRIMARY KEY, note text)")
        self.running = kspec.start("run", kspec.spec(spec), env={"DATABASE_URL": db.url})
        self._send(0)
        self.running.wait_until(lambda: db.count(self.topic), "the first row")

    def _send(self, number):
        self._producer.send(self.topic, {"id": number, "note": f"note {number}"})

    def _stored(self):
        return self.db.value(f"SELECT max(id) + 1 FROM {self.topic}")

    def measure(self):
        """Returns the server's seconds, and notes how long the records took."""
        first, sent, delays = self._stored(), [], []
        before, started = server_seconds(self.db), time.perf_counter()
        while len(delays) < RECORDS:
            assert self.running.returncode is None, self.running
            while len(sent) < min(RECORDS, (time.perf_counter() - started) * RATE):
                sent.append(time.perf_counter())
                self._send(first + len(sent) - 1)
            stored = self._stored() - first
            delays += [time.perf_counter() - moment for moment in sent[len(delays) : stored]]
            time.sleep(LOOK_SECONDS)
        self._p99s.append(statistics.quantiles(delays, n=100)[98] * 1000)
        return server_seconds(self.db) - before

    @property
    def p99(self):
        """The median round's, in milliseconds."""
        return statistics.median(self._p99s)


def run():
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, db = enter(shared_kafka()), enter(Postgres(DURABLE_POSTGRES)).create_database()
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), tool=RELEASE))
        paced, eager = (Trickle(kspec, kafka, db, batch) for batch in ({}, {"linger": "0ms"}))
        seconds = interleave({"default": paced.measure, "no linger": eager.measure}, ROUNDS)
    shares = " against ".join(f"{each * RATE / RECORDS:.1%}" for each in seconds.values())
    return [
        Figure(
            "200 records/s, server CPU / no linger",
            seconds["default"] / seconds["no linger"],
            at_most=0.2,
            detail=f"{shares} of a core",
        ),
        Figure(
            "200 records/s, p99 to a visible row",
            paced.p99,
            "ms",
            at_most=CONNECTS_P99,
            detail=f"{eager.p99:.0f} ms with no linger",
        ),
    ]
