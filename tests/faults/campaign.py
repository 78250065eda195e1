"""Which faults there are, and dealing them to a run."""

import time
from collections import Counter
from dataclasses import dataclass

from tests.faults import of_copies, of_database, of_kafka, of_mariadb
from tests.faults.run import MODES

TABLES, MARIADB = ("insert", "upsert"), ("mariadb",)
ATTEMPTS = 5  # Of one fault, before it is clear that the harness cannot make it happen.
HASTE = 0.3  # The share of faults that come before the copies have caught up with the last.

# Each kind's function, modes, and share of the faults. The slow ones have small shares.
KINDS = {
    "sigkill": (of_copies.sigkill, MODES, 3),
    "sigstop": (of_copies.sigstop, MODES, 2),
    "sigstop-before-write": (of_copies.sigstop_before_a_write, TABLES + MARIADB, 1),
    "sigstop-mid-write": (of_copies.sigstop_in_mid_write, TABLES, 1),
    "rebalance": (of_copies.rebalance, MODES, 3),
    "broker-crash": (of_kafka.broker_crash, MODES, 0.5),
    "broker-restart": (of_kafka.broker_restart, MODES, 0.5),
    "broker-long-silence": (of_kafka.long_broker_silence, MODES, 0.5),
    "registry-outage": (of_kafka.registry_outage, MODES, 1),
    "recreated-topic": (of_kafka.recreated_topic, MODES, 1),
    "hanging-transaction": (of_kafka.hanging_transaction, MODES, 0.5),
    "postgres-crash": (of_database.crash, TABLES, 2),
    "postgres-failover": (of_database.failover, TABLES, 1),
    "postgres-long-shutdown": (of_database.long_shutdown, TABLES, 0.5),
    "postgres-long-silence": (of_database.long_silence, TABLES, 0.5),
    "cut-before-commit": (of_database.cut_before_commit, TABLES, 1),
    "cut-after-commit": (of_database.cut_after_commit, TABLES, 1),
    "cut-commit-in-flight": (of_database.cut_with_commit_in_flight, TABLES, 1),
    "full-disk": (of_database.full_disk, TABLES, 1),
    "alter-table": (of_database.alter_table, TABLES, 2),
    "race-to-create": (of_database.race_to_create, TABLES, 1),
    "table-lock": (of_database.table_lock, TABLES, 0.5),
    "sigterm-behind-lock": (of_database.sigterm_behind_a_lock, TABLES, 0.5),
    "statement-timeout": (of_database.statement_timeout, TABLES, 1),
    "mariadb-crash": (of_mariadb.crash, MARIADB, 2),
    "mariadb-long-shutdown": (of_mariadb.long_shutdown, MARIADB, 0.5),
    "mariadb-long-silence": (of_database.long_silence, MARIADB, 0.5),
    "mariadb-read-only": (of_mariadb.read_only, MARIADB, 1),
    "mariadb-kill": (of_mariadb.kill_sessions, MARIADB, 1),
    "mariadb-cut-before": (of_mariadb.cut_before_commit, MARIADB, 1),
    "mariadb-cut-after": (of_mariadb.cut_after_commit, MARIADB, 1),
    "mariadb-cut-in-flight": (of_mariadb.cut_with_commit_in_flight, MARIADB, 1),
    "mariadb-sigstop-in-write": (of_mariadb.sigstop_in_mid_write, MARIADB, 0.5),
    "mariadb-alter-table": (of_mariadb.alter_table, MARIADB, 2),
    "mariadb-table-lock": (of_mariadb.table_lock, MARIADB, 0.5),
}


@dataclass
class Outcome:
    records: int
    faults: Counter  # By kind; only those that were seen to take effect.
    differences: dict

    def describe_differences(self):
        found = self.differences.items()
        return "; ".join(f"{len(items)} {what}, as {items[0]}" for what, items in found)


def deal(run, count, kinds):
    """Every kind that the mode has, as far as `count` goes, and the rest by their shares."""
    shares = {kind: KINDS[kind][2] for kind in kinds if run.mode in KINDS[kind][1]}
    hand = run.chance.sample(list(shares), min(count, len(shares)))
    hand += run.chance.choices(list(shares), list(shares.values()), k=count - len(hand))
    run.chance.shuffle(hand)
    return hand


def _inject(run, kind, report):
    for _ in range(ATTEMPTS):
        start = time.monotonic()
        run.wait(run.fleet.all_started, "every copy to start")
        took_effect = KINDS[kind][0](run)
        if run.chance.random() > HASTE or not took_effect:
            run.catch_up()
        seconds = time.monotonic() - start
        report(f"{kind}, {seconds:.1f} s{'' if took_effect else ': no effect seen; not counted'}")
        if took_effect:
            return
    raise AssertionError(f"{kind} showed no effect in {ATTEMPTS} attempts")


def play(run, hand, records, report=print):
    """Injects the faults of `hand`, spread over at least so many records."""
    run.start()
    for done, kind in enumerate(hand):
        run.large.send(max(records * (done + 1) // len(hand) - run.total, 0))
        _inject(run, kind, report)
    differences = run.finish()
    return Outcome(run.total, Counter(hand), differences)
