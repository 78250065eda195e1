"""The whole life of MSK's tokens, on a real broker: `make test-msk`."""

import time

import pytest
from confluent_kafka import Producer

from tests.aws.msk import Judge, Msk
from tests.support.aws import ROLE, WEB_TOKEN
from tests.support.process import unique


@pytest.fixture(scope="module")
def judge():
    with Judge() as server:
        yield server


@pytest.fixture(scope="module")
def msk(judge):
    with Msk(judge) as broker:
        yield broker


class Copier:
    """Copies numbers to another topic in transactions, and other records to dead letters."""

    def __init__(self, kspec, msk):
        self.kspec, self.msk, self.sent, self.garbage = kspec, msk, [], 0
        self.source, self.sink, self.letters = (msk.create_topic() for _ in range(3))
        self.producer = Producer({"bootstrap.servers": msk.brokers, "linger.ms": 0})
        self.login = {
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": "AWS_MSK_IAM",
            "ssl.ca.location": str(msk.folder / "ca.pem"),
        }

    def spec(self, source=(), sink=(), properties=()):
        usual = {
            "brokers": self.msk.secure_brokers,
            "topics": self.source,
            "group": unique("group"),
            "value": {"format": "json", "fields": {"id": "int64"}},
            "properties": self.login | dict(properties),
        }
        return self.kspec.spec(
            {
                "source": usual | dict(source),
                "sink": {"dialect": "kafka", "topic": self.sink, "value": "json", **dict(sink)},
                "errors": {"action": "dead_letter", "topic": self.letters},
            }
        )

    def start(self, **changes):
        running = self.kspec.jit(self.spec(**changes)).start()
        self.copy_one(running)
        return running

    def send(self, value=None):
        if not value:
            self.sent.append(value := b'{"id":%d}' % len(self.sent))
        self.producer.produce(self.source, value)
        self.producer.flush()

    def copied(self):
        return [message.value() for message in self.msk.consume(self.sink)]

    def copy_one(self, running):
        self.send(b"garbage")
        self.garbage += 1
        self.send()
        running.wait_until(lambda: len(self.copied()) >= len(self.sent), "the copy")
        assert self.copied() == self.sent
        assert len(self.msk.consume(self.letters)) >= self.garbage


@pytest.fixture
def copier(kspec, msk, judge, aws):
    judge.serve(aws)
    return Copier(kspec, msk)


@pytest.fixture
def web_identity(kspec):
    kspec.env["AWS_WEB_IDENTITY_TOKEN_FILE"] = kspec.write("web", WEB_TOKEN)
    kspec.env["AWS_ROLE_ARN"] = f"{ROLE}sink"


def outlive(running, key):
    running.wait_until(lambda: time.time() > key.expires, "the key's end")


def test_every_client_logs_in_with_one_set_of_credentials(copier, compile_spec, aws, judge):
    copier.send(b"garbage")
    copier.send()
    program = compile_spec(copier.spec(properties={"debug": "all"}))
    aws.keys.clear()
    log = program.run("--until-end", "--log-level=debug").stderr
    assert (copier.copied(), len(copier.msk.consume(copier.letters))) == (copier.sent, 1)
    assert len(aws.keys) == 1
    assert len(judge.accepted) >= 3
    assert not any(token[-60:] in log or token[:200] in log for token in judge.tokens)


@pytest.mark.usefixtures("web_identity")
def test_sessions_are_renewed_without_a_refusal(copier, aws, judge):
    aws.lifetime = 4
    running = copier.start()
    for _ in range(3):
        outlive(running, judge.accepted[-1])
        copier.copy_one(running)
    assert "retrying" not in running.stop().stderr
    assert not judge.refusals
    assert {key.principal for key in judge.accepted} == {"web > sink/kspec"}
    assert len(set(judge.accepted)) >= 4


def test_a_principal_that_changes_costs_only_its_connections(kspec, copier, aws, judge):
    aws.lifetime, aws.renames_sessions = 4, True
    kspec.env["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"] = "/container/task"
    running = copier.start()
    for _ in range(3):
        outlive(running, judge.accepted[-1])
        copier.copy_one(running)
    running.stop()
    assert "Cannot change principals" in (copier.msk.folder / "log").read_text()


@pytest.mark.usefixtures("web_identity")
def test_throttling_by_sts_is_an_outage_and_its_refusal_ends_the_run(copier, aws):
    aws.lifetime = 4
    running = copier.start()
    aws.failure = (400, "Throttling")
    running.wait_for_log(r"Throttling\); retrying while the last AWS credentials last")
    running.wait_for_log(r"Throttling\); retrying until it works")
    aws.failure = None
    copier.copy_one(running)
    aws.failure = (400, "ExpiredTokenException")
    last = running.wait(3).stderr.splitlines()[-1]
    assert "refused AssumeRoleWithWebIdentity" in last
    assert "the token has expired" in last


def test_throttling_by_the_brokers_is_an_outage_and_their_refusal_ends_the_run(
    kspec, copier, aws, judge
):
    aws.lifetime, judge.reason = 4, "Too many connects"
    running = kspec.jit(copier.spec()).start()
    running.wait_until(lambda: len(judge.refusals) >= 2)
    judge.reason = None
    copier.copy_one(running)

    judge.reason = "Too many connects"
    running.wait_for_log("Too many connects.*retrying until it works")
    judge.reason = None
    copier.copy_one(running)

    judge.reason = "Access denied"
    last = running.wait(3).stderr.splitlines()[-1]
    assert "refused the login" in last
    assert "with AWS credentials from the instance metadata service" in last


def test_a_sink_logs_in_as_its_own_role(kspec, copier, aws, judge):
    kspec.env.update(aws.issue("alice").variables)
    sink = {"brokers": copier.msk.secure_brokers, "properties": copier.login}
    sink |= {"delivery": "at_least_once", "aws": {"role_arn": f"{ROLE}writer"}}
    copier.start(source={"aws": {"role_arn": f"{ROLE}reader"}}, sink=sink).stop()
    principals = {key.principal for key in judge.accepted}
    assert principals == {"alice > reader/kspec", "alice > writer/kspec"}


def test_a_wrong_region_is_named(kspec, copier):
    log = kspec.jit(copier.spec(source={"aws": {"region": "us-east-2"}})).run(expect=3).stderr
    assert "Access denied" in log
    assert "the token was for us-east-2" in log
