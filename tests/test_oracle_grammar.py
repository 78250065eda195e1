"""Oracle's expected SQL, read by a parser that kspec's authors did not write."""

import re
from pathlib import Path

import pytest
import sqlglot
from sqlglot import exp

PLANS = sorted((Path(__file__).parent / "cases" / "oracle").glob("*/expected.plan"))
DML = re.compile(r"^  (?:then )?((?:INSERT|UPDATE|DELETE|MERGE) .*)$", re.MULTILINE)
# sqlglot takes what follows the columns, and a zone map, for an opaque command.
DDL = re.compile(r"^CREATE TABLE .*?^\)", re.MULTILINE | re.DOTALL)
UNDERSTOOD = (exp.Create, exp.Insert, exp.Update, exp.Delete, exp.Merge)


def is_understood(statement):
    try:
        return isinstance(sqlglot.parse_one(statement, read="oracle"), UNDERSTOOD)
    except sqlglot.ParseError:
        return False


@pytest.mark.parametrize("plan", PLANS, ids=lambda path: path.parent.name)
@pytest.mark.parametrize("pattern", [DML, DDL], ids=["dml", "ddl"])
def test_statements_parse(plan, pattern):
    statements = pattern.findall(plan.read_text())
    assert statements
    for statement in statements:
        assert is_understood(statement), statement
        assert not is_understood(f"{statement} (("), "the parser takes anything"
