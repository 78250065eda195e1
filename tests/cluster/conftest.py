import pytest

from tests.cluster.brokers import Replicated
from tests.cluster.pipelines import Pipelines


@pytest.fixture(scope="session")
def cluster():
    with Replicated() as brokers:
        yield brokers


@pytest.fixture(scope="module")
def pipelines(cluster, postgres, tmp_path_factory):
    """A broker takes seconds to start, so the tests of a file share what happens to it."""
    cluster.restore()
    with Pipelines(cluster, postgres, tmp_path_factory) as made:
        yield made
