"""Whole source transactions, and rows that come before their parents."""

import pytest

from tests.drivers.adapters import Capability
from tests.support.source_log import SourceLog, row


def replica(kspec, target, log):
    spec = {**log.spec(), "runtime": {"batch": {"records": 5}}}
    spec["sink"]["dialect"] = target.dialect
    del spec["source"]["registry"]
    return kspec.spec(spec)


def ids(target, table):
    return [int(number) for (number,) in target.rows("id", table)]


def test_a_transaction_of_several_batches_is_all_or_nothing(kspec, target, kafka, producer):
    log = SourceLog(kafka, {"t": 2})
    spec = replica(kspec, target, log)
    log.send(producer, log.commit(("t", "c", row(0))))
    records = log.commit(("t", "t", None), *(("t", "c", row(n)) for n in range(1, 30)))
    records[-2].value["after"]["amount"] = "no number"
    log.send(producer, records)
    assert "bad record" in kspec("run", spec, "--until-end", expect=1).stderr
    assert ids(target, "t") == [0]

    kspec("offsets", spec, "--reset", "latest")
    log.send(producer, log.commit(("t", "t", None), *(("t", "c", row(n)) for n in range(1, 30))))
    kspec("run", spec, "--until-end")
    assert ids(target, "t") == list(range(1, 30))


@pytest.mark.needs(Capability.CONSTRAINTS)
def test_a_snapshot_may_bring_children_first(kspec, target, kafka, producer):
    target.execute(
        "CREATE TABLE t (id bigint PRIMARY KEY, parent bigint, amount bigint,"
        " FOREIGN KEY (parent) REFERENCES t (id))"
    )
    log = SourceLog(kafka, {"t": 2})
    log.send(producer, log.snapshot([("t", row(n, n + 1 if n < 19 else None)) for n in range(20)]))
    log.send(producer, log.commit(("t", "d", row(1)), ("t", "d", row(0))))
    kspec("run", replica(kspec, target, log), "--until-end")
    assert ids(target, "t") == list(range(2, 20))
