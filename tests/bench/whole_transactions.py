"""Whole source transactions, against the same change events as they come.

Each transaction has pgbench's four changes. The second backlog is one transaction.
"""

import contextlib
import os
import random
import tempfile

from tests.bench.measure import DURABLE_POSTGRES, Figure, interleave, run_measured
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.producer import Producer
from tests.support.source_log import SourceLog, row

TRANSACTIONS = int(os.environ.get("BENCH_TRANSACTIONS", "150000"))
ROUNDS = 3
PARTITIONS = {"accounts": 3, "tellers": 1, "branches": 1, "history": 3}


def transfer(rng, number):
    return [
        ("accounts", "u", row(rng.randrange(100_000), 1, number)),
        ("tellers", "u", row(rng.randrange(10), 1, number)),
        ("branches", "u", row(1, None, number)),
        ("history", "c", row(number, 1, number)),
    ]


class Contest:
    def __init__(self, stack):
        enter = stack.enter_context
        self.kafka = enter(shared_kafka())
        self.server = enter(Postgres(DURABLE_POSTGRES))
        env = {"KAFKA_BROKERS": self.kafka.brokers}
        self.kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        self.producer = Producer(self.kafka.brokers, properties={"linger.ms": 50})
        self.megabytes = {}

    def fill(self, size):
        """With transactions of that many transfers."""
        rng, log, records = random.Random(1), SourceLog(self.kafka, PARTITIONS), []
        for first in range(0, TRANSACTIONS, size):
            records += log.commit(*(each for n in range(size) for each in transfer(rng, first + n)))
            if len(records) > 20_000 or first + size >= TRANSACTIONS:
                log.send(self.producer, records)
                records = []
        return log

    def contender(self, name, log, whole):
        spec = log.spec()
        del spec["source"]["registry"]
        if not whole:
            del spec["transforms"][0]["debezium"]["transactions"]
        binary = self.kspec.build(self.kspec.spec(spec)).path

        def seconds():
            db = self.server.create_database()
            command = [binary, "--until-end", "--group", unique("group")]
            taken, megabytes = run_measured(self.kspec, command, {"DATABASE_URL": db.url})
            assert db.count("history") == TRANSACTIONS
            self.megabytes[name] = max(megabytes, self.megabytes.get(name, 0))
            db.drop()
            return taken

        return seconds


def run():
    with contextlib.ExitStack() as stack:
        contest = Contest(stack)
        small, huge = contest.fill(1), contest.fill(TRANSACTIONS)
        entrants = {"plain": (small, False), "whole": (small, True), "one": (huge, True)}
        seconds = interleave(
            {name: contest.contender(name, *how) for name, how in entrants.items()}, ROUNDS
        )
    rates = {name: f"{4 * TRANSACTIONS / each:,.0f}" for name, each in seconds.items()}
    megabytes = contest.megabytes
    for name, label in [("whole", "whole transactions"), ("one", "one transaction")]:
        detail = f"{rates[name]} against {rates['plain']} events/s"
        yield Figure(
            f"{label} / none", seconds["plain"] / seconds[name], at_least=0.7, detail=detail
        )
        detail = f"{megabytes[name]:.0f} against {megabytes['plain']:.0f} MB"
        yield Figure(
            f"memory, {label} / none",
            megabytes[name] / megabytes["plain"],
            at_most=1.1,
            detail=detail,
        )
