"""kspec gives Connect's rows, keys, headers, topics and columns, but for the documented table."""

import re
from dataclasses import replace

import pytest

from tests.conformance.agreements import GROUPS, chains, predicates, refused, routers
from tests.conformance.compiled import Compiled
from tests.conformance.connect import Connect
from tests.conformance.differences import DIFFERENCES
from tests.conformance.model import FAILS, Written
from tests.support.process import ROOT

AGREEMENTS = [
    pytest.param(group, chain, record, id=f"{group.__name__}-{chain[0].type}-{number}")
    for group in GROUPS
    for number, (chain, record) in enumerate(group())
]


@pytest.fixture(scope="session")
def connect():
    with Connect() as reference:
        yield reference


def in_order(outcome):
    """Makes the order of columns count, and true differ from 1."""
    if not isinstance(outcome, Written):
        return outcome
    row = [(name, value, isinstance(value, bool)) for name, value in outcome.row.items()]
    return replace(outcome, row=row)


@pytest.mark.parametrize(("group", "chain", "record"), AGREEMENTS)
def test_agreement(connect, kspec, group, chain, record):
    expected, columns = connect.run(chain, record)
    assert (expected == FAILS) == (group is refused), "the example is not what it was meant to be"
    compiled = Compiled(kspec, chain, record)
    assert in_order(compiled.outcome()) == in_order(expected)
    if columns and group is not predicates:  # There, a table has to suit both outcomes.
        assert compiled.columns() == columns
    if group in (routers, predicates, chains):
        unfolded = Compiled(kspec, chain, record, topic_is_variable=True)
        assert in_order(unfolded.outcome()) == in_order(expected)


@pytest.mark.parametrize("case", DIFFERENCES, ids=lambda case: case.row)
def test_difference(connect, kspec, case):
    assert case.connect != case.kspec
    assert connect.run(case.chain, case.record)[0] == case.connect
    assert Compiled(kspec, case.chain, case.record).outcome() == case.kspec


def test_the_manual_lists_exactly_these_differences():
    page = (ROOT / "docs/reference/transforms.md").read_text()
    section = page.partition("## Differences from Kafka Connect")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (.*?) \|", section, re.MULTILINE)[1:]
    assert set(rows) == {case.row for case in DIFFERENCES}
