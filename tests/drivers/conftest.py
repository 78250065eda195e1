import pytest

from tests.drivers.adapters import TARGETS


@pytest.fixture(params=TARGETS, ids=lambda adapter: adapter.dialect)
def target(request, kspec):
    """Each database in turn. One that lacks what the test `needs` is skipped, with the reason."""
    adapter = request.param
    for mark in request.node.iter_markers("needs"):
        for capability in mark.args:
            if reason := adapter.lacks.get(capability):
                pytest.skip(f"{adapter.dialect} lacks {capability.value}: {reason}")
    with adapter(kspec, request.getfixturevalue) as opened:
        yield opened
