"""What holds for the tool as a whole."""

import pytest


def spec_for(table, expected):
    return {
        "source": {"brokers": "${KAFKA_BROKERS}", "topics": "t", "value": "string"},
        "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", "table": table},
        "tests": {"given": {"value": "a"}, "expect": {"table": expected}},
    }


def test_one_specs_tests_leave_no_variable_for_the_next(kspec):
    unset = kspec.spec(spec_for("${TABLE}", "TABLE"))
    defaulted = kspec.spec(spec_for("${TABLE:-orders}", "orders"))
    assert "2 passed" in kspec("test", unset, defaulted).stdout


@pytest.mark.parametrize(
    "command", ["plan --sql s.yaml", "check --format json s.yaml", "schema", "manual"]
)
def test_output_that_cannot_be_written_is_a_failure(kspec, command):
    kspec.spec(spec_for("t", "t"), "s")
    process = kspec.spawn(["sh", "-c", f'"$0" {command} >/dev/full', kspec.tool]).wait(expect=1)
    assert "cannot write to standard output" in process.stderr
