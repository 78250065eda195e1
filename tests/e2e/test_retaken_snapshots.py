"""A connector that is stopped in its initial snapshot, and takes it again."""

import itertools
import re
import time

import pytest

from tests.e2e.test_transactions import read
from tests.support.source_log import SourceLog, row

ROWS = [(table, row(n)) for table in "abc" for n in range(6)]


@pytest.fixture
def send(producer):
    """Each call's records are a second later than the last one's."""
    times = itertools.count(int(time.time() - 60) * 1000, 1000)
    return lambda log, records: log.send(producer, records, timestamp=next(times))


@pytest.mark.parametrize("transactions", [False, True])
@pytest.mark.parametrize("restarts", [False, True])
def test_it_stops_and_says_how_to_go_on(kspec, kafka, db, send, transactions, restarts):
    log = SourceLog(kafka, {"a": 2, "b": 2, "c": 1}, metadata=transactions)
    spec = kspec.spec(log.spec())
    unfinished = log.snapshot(ROWS)
    send(log, unfinished[:6])
    send(log, unfinished[6:9])
    if restarts:
        kspec("run", spec, "--until-end")
    log.commit(("a", "d", row(0)), ("b", "d", row(1)))  # No event tells of these.
    retaken = log.snapshot([(table, each) for table in "abc" for each in log.rows[table].values()])
    send(log, retaken[:5])
    send(log, retaken[5:])
    send(log, log.commit(("c", "u", row(1, amount=5))))

    stopped = kspec("run", spec, "--until-end", expect=1).stderr
    (moment,) = re.findall(r"empty them, and .* `kspec offsets --reset (\d+)`", stopped)
    for table in "abc":
        if db.query(f"SELECT to_regclass('{table}')") != [(None,)]:
            db.execute(f"TRUNCATE {table}")
    kspec("offsets", spec, "--reset", moment)
    kspec("run", spec, "--until-end")
    assert read(db, "abc") == log.state()


def test_an_idle_source_s_is_known_by_its_first_row(kspec, kafka, db, send):
    log = SourceLog(kafka, {"a": 1}, "mysql", metadata=False)
    send(log, log.snapshot(ROWS[:6])[:3])
    send(log, log.snapshot(ROWS[:6]))
    stopped = kspec("run", kspec.spec(log.spec(), "copy"), "--until-end", expect=1)
    assert "had not finished" in stopped.stderr
    assert db.count("a") == 3

    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "log", "create": True}
    kspec("run", kspec.spec(log.spec(deletes="rewrite") | {"sink": sink}, "log"), "--until-end")
    assert db.count("log") == 9


@pytest.mark.parametrize("sign", ["last row", "change"])
def test_one_that_follows_a_whole_one_is_written(kspec, kafka, db, send, sign):
    log = SourceLog(kafka, {"a": 1, "b": 1, "c": 1}, metadata=False)
    send(log, log.snapshot(ROWS))
    change = log.commit(("b", "d", row(1)))
    if sign == "change":
        send(log, change)
    send(log, log.snapshot([("a", row(n, amount=1)) for n in range(6)]))
    kspec("run", kspec.spec(log.spec("ab" if sign == "change" else "ac")), "--until-end")
    assert read(db, "a") == log.state("a")
