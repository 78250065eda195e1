"""A short run of each mode, on the tests' shared broker and without root."""

import pytest

from tests.faults import unfenced
from tests.faults.campaign import play
from tests.faults.run import Run

HANDS = {
    "insert": ["sigstop-before-write", "cut-after-commit", "race-to-create", "alter-table"],
    "upsert": ["postgres-crash", "cut-commit-in-flight", "postgres-failover", "registry-outage"],
    "kafka": ["sigkill", "rebalance"],
}


@pytest.mark.apache_kafka("transactions and group descriptions")
@pytest.mark.parametrize("mode", HANDS)
def test_nothing_is_lost_or_repeated(kspec, kafka, mode):
    with Run(mode, 1, kspec, kafka, strategy="roundrobin", batch_size=500) as run:
        outcome = play(run, HANDS[mode], records=20_000)
    assert not outcome.differences, outcome.describe_differences()


def test_the_unfenced_build_still_differs():
    """The long run needs these patches to apply."""
    assert unfenced.patched().keys() == {name for name, _, _ in unfenced.PATCHES}
