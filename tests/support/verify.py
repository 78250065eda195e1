"""Runs `kspec verify`, and sums its report up."""

import json

COUNTS = ("equal", "missing", "extra", "changed")


def verify(kspec, spec, *flags, expect=0, **options):
    """The JSON report."""
    process = kspec("verify", spec, "--format", "json", *flags, expect=expect, **options)
    assert process.stdout, process
    return json.loads(process.stdout)


def counts(report, table=None):
    """Those of one table that are not zero, with the rows that were not judged by their reason."""
    [found] = [each for each in report["tables"] if table in (None, each["table"])]
    numbers = {name: found[name] for name in COUNTS if found[name]}
    return numbers | {each["reason"]: each["rows"] for each in found["not_judged"]}


def named(report):
    """Each row that is named, as its difference and the values of its key."""
    rows = (row for table in report["tables"] for row in table["rows"])
    return sorted((row["difference"], *row["key"].values()) for row in rows)


def not_compared(report):
    columns = (each for table in report["tables"] for each in table["not_compared"])
    return {each["column"]: each["reason"] for each in columns}
