"""Fixtures. Servers start when a test first asks for them; see README.md."""

import pytest

from tests.support.kafka import shared_kafka
from tests.support.kspec import Kspec
from tests.support.mock_cluster import MockCluster
from tests.support.mysql import MySql
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.producer import Producer
from tests.support.registry import Registry
from tests.support.tls import Authority

# The variable that a spec sees when its test uses the fixture.
VARIABLES = {
    "kafka": ("KAFKA_BROKERS", lambda kafka: kafka.brokers),
    "mock_kafka": ("KAFKA_BROKERS", lambda cluster: cluster.brokers),
    "registry": ("SCHEMA_REGISTRY_URL", lambda registry: registry.url),
    "db": ("DATABASE_URL", lambda db: db.url),
    "mysql_db": ("DATABASE_URL", lambda db: db.url),
    "topic": ("TOPIC", str),
}


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the cases' expected files")
    parser.addoption(
        "--mock-kafka",
        action="store_true",
        help="run the tests that use Kafka on librdkafka's in-process cluster, and no others",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--mock-kafka"):
        kept, dropped = [], []
        for item in items:
            fits = "kafka" in item.fixturenames and not item.get_closest_marker("apache_kafka")
            (kept if fits else dropped).append(item)
        config.hook.pytest_deselected(items=dropped)
        items[:] = kept


@pytest.fixture(scope="session")
def postgres():
    with Postgres(scram_rounds=1) as server:
        yield server


@pytest.fixture
def db(postgres):
    database = postgres.create_database()
    yield database
    database.drop()


@pytest.fixture(scope="session")
def mysql():
    """MariaDB, or the server that KSPEC_TEST_MYSQL names."""
    with MySql() as server:
        yield server


@pytest.fixture
def mysql_db(mysql):
    database = mysql.create_database()
    yield database
    database.drop()


@pytest.fixture(scope="session")
def kafka(pytestconfig):
    """Apache Kafka, shared by all tests: use unique names, and do not stop it."""
    with MockCluster() if pytestconfig.getoption("--mock-kafka") else shared_kafka() as cluster:
        yield cluster


@pytest.fixture
def mock_kafka():
    """An in-process cluster of the test's own, which it may stop and start."""
    with MockCluster() as cluster:
        yield cluster


@pytest.fixture
def topic(kafka):
    """A new topic with one partition."""
    return kafka.create_topic(unique("topic"))


@pytest.fixture
def registry():
    """An empty registry. Its ids start high, so that none passes for a version number."""
    with Registry(first_id=101) as server:
        yield server


@pytest.fixture
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def producer(kafka, registry):
    return Producer(kafka.brokers, registry)


@pytest.fixture
def kspec(request, tmp_path):
    env = {
        variable: value(request.getfixturevalue(fixture))
        for fixture, (variable, value) in VARIABLES.items()
        if fixture in request.fixturenames
    }
    with Kspec(tmp_path, env) as runner:
        yield runner


@pytest.fixture(params=["jit", "build"])
def compile_spec(request, kspec):
    """Turns a spec into a Program, running the test once for each way to do so."""
    return getattr(kspec, request.param)
