"""A wait for a lock is told, and SIGTERM ends it."""

import pytest

from tests.drivers.adapters import Capability
from tests.drivers.test_letters import ID_AND_NOTE, UPSERT
from tests.e2e.test_waits import GIVING_UP, stop_in_time


@pytest.mark.needs(Capability.CONSTRAINTS, Capability.OWN_SERVER)
def test_sigterm_ends_a_wait_for_a_row(kspec, target):
    target.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text)")
    program = kspec.jit(target.spec(ID_AND_NOTE, sink=UPSERT))
    with target.rival("INSERT INTO t VALUES (1, 'rival')"):
        running = program.start("--input", "-", stdin='{"value": {"id": 1, "note": "ours"}}')
        running.wait_until(target.is_waiting, "a lock wait")
        assert GIVING_UP in stop_in_time(running)
    assert target.rows("id, note") == [(1, "rival")]
