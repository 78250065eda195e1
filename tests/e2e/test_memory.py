"""runtime.memory, as far as it shows in the sizes of batches. `make bench` measures the rest."""

import json

import pytest

from tests.e2e.numbered import SCHEMA

MEGABYTE = 10**6


def largest_batch(numbered, **runtime):
    """In megabytes of notes, for a backlog of 12 that is at hand all at once."""
    notes = "".join(f'{{"value": {{"id": {n}, "note": "{"x" * 100_000}"}}}}\n' for n in range(120))
    source = {"registry": None, "value": {"format": "avro", "schema": "value.avsc"}}
    numbered.kspec.write("value.avsc", json.dumps(SCHEMA))
    batch = {"linger": "1h", **runtime.pop("batch", {})}
    program = numbered.program(source=source, runtime={"batch": batch, **runtime})
    program.run("--input", numbered.kspec.write("input.jsonl", notes))
    query = "SELECT sum(length(note)) FROM numbers GROUP BY xmin::text ORDER BY 1 DESC"
    return numbered.db.query(query)[0][0] / MEGABYTE


@pytest.mark.parametrize(
    ("runtime", "least", "most"),
    [
        ({}, 7, 9),
        ({"memory": "32MB"}, 0.5, 1.2),
        ({"memory": "32MB", "batch": {"bytes": "512MiB"}}, 0.5, 1.2),
        ({"batch": {"bytes": "512MiB"}}, 12, 12),
    ],
    ids=["default", "small budget", "budget over batch", "batch over default budget"],
)
def test_batches_keep_to_what_the_spec_writes_out(numbered, runtime, least, most):
    """A note counts twice: in its record, and in its row."""
    assert least <= largest_batch(numbered, **runtime) <= most


def test_a_budget_from_a_variable_has_to_hold_the_workers(numbered):
    numbered.send(3)
    program = numbered.program(runtime={"workers": 3, "memory": "${MEMORY}"})
    refused = program.run("--until-end", env={"MEMORY": "32MB"}, expect=1)
    assert "runtime.memory is too small for 3 workers; raise it to 35MB" in refused.stderr
    program.run("--until-end", env={"MEMORY": "35MB"})
    assert numbered.stored() == numbered.ids
