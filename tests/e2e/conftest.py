import pytest

from tests.e2e.numbered import Numbered


@pytest.fixture
def numbered(kspec, kafka, registry, producer, db):
    """Numbered records in one partition."""
    return Numbered(kspec, kafka, registry, producer, db, partitions=1)


@pytest.fixture
def spread(kspec, kafka, registry, producer, db):
    """Numbered records in four."""
    return Numbered(kspec, kafka, registry, producer, db, partitions=4)
