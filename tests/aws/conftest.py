import pytest

from tests.aws.rds import PostgresFront
from tests.support.aws import Aws


@pytest.fixture
def aws(kspec):
    with Aws() as server:
        kspec.env.update(server.variables)
        yield server


@pytest.fixture
def front(aws, db):
    with PostgresFront(aws, db) as server:
        yield server


@pytest.fixture
def insert(kspec, front):
    """Writes one row through `front`, with no Kafka. Its arguments are the sink's options."""

    def run(expect=0, env=None, **sink):
        value = {"format": "json", "fields": {"id": "int64"}}
        usual = {"dialect": front.dialect, "url": front.url(), "login": "aws_iam", "create": True}
        spec = kspec.spec(
            {"source": {"brokers": "${B}", "topics": "t", "value": value}, "sink": usual | sink}
        )
        records = kspec.write("input.jsonl", '{"value": {"id": 1}}')
        return kspec("run", spec, "--input", records, "--log-level=debug", expect=expect, env=env)

    return run
