"""IAM's logins to PostgreSQL and MySQL."""

import time

import pytest
from confluent_kafka import Producer

from tests.aws.rds import MySqlFront, PostgresFront
from tests.support.aws import ROLE
from tests.support.process import LOOPBACK, free_port

WORDS = {
    "postgres": {"plain": "sslmode=prefer", "unverified": "sslmode=require"},
    "mysql": {"plain": "ssl-mode=preferred", "unverified": "ssl-mode=required"},
}


@pytest.fixture(params=[(PostgresFront, "db"), (MySqlFront, "mysql_db")], ids=["postgres", "mysql"])
def front(request, aws):
    kind, database = request.param
    with kind(aws, request.getfixturevalue(database)) as server:
        yield server


def test_each_host_gets_its_own_token_and_throttling_passes(front, insert):
    front.throttled = 1
    insert(url=front.url(hosts=f"{LOOPBACK}:{free_port()},"))
    assert (front.db.count("t"), front.keys[0].principal) == (1, "instance")


def test_a_token_goes_only_over_tls_and_by_default_to_a_verified_server(front, insert):
    words = WORDS[front.dialect]
    assert "only over TLS" in insert(1, url=front.url(words["plain"])).stderr
    assert f"add {front.ca_parameter}=global-bundle.pem" in insert(3, url=front.url("")).stderr
    front.offers_tls = False
    insert(3, url=front.url(words["unverified"]))
    assert not front.tokens
    front.offers_tls = True
    insert(url=front.url(words["unverified"]))
    insert(url=front.url(""), env={"SSL_CERT_FILE": front.ca})
    assert front.db.count("t") == 2


def test_a_refusal_says_whose_token_it_was(front, insert):
    log = insert(3, aws={"region": "us-east-2"}).stderr
    assert "the token was for us-east-2, with AWS credentials from the instance metadata" in log


def test_a_running_program_logs_in_again_through_an_outage_of_sts(kspec, aws, front, kafka, topic):
    def send_and_end_sessions():
        if front.dialect == "mysql":
            front.db.end_sessions()
        else:
            front.db.execute("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                                WHERE datname = current_database() AND pid <> pg_backend_pid()""")
        producer.produce(topic, b'{"id": 1}')
        producer.flush()

    producer = Producer({"bootstrap.servers": kafka.brokers})
    aws.lifetime = 2
    source = {"brokers": "${KAFKA_BROKERS}", "topics": topic}
    source["value"] = {"format": "json", "fields": {"id": "int64"}}
    sink = {"dialect": front.dialect, "url": front.url(), "table": "t", "create": True}
    sink |= {"login": "aws_iam", "aws": {"role_arn": f"{ROLE}sink"}}
    kspec.env.update(aws.issue("alice").variables)
    running = kspec.jit(kspec.spec({"source": source, "sink": sink})).start()
    running.wait_for_log("reading 1 of 1")

    aws.failure = (400, "Throttling")
    running.wait_until(lambda: time.time() > front.keys[-1].expires)
    send_and_end_sessions()
    running.wait_until(lambda: aws.requests.count("AssumeRole") > len(aws.keys) + 3, "two rounds")
    aws.failure = None
    running.wait_until(lambda: front.db.count("t"))
    assert front.keys[-1] != front.keys[0]

    aws.failure = (403, "AccessDenied")
    running.wait_until(lambda: time.time() > front.keys[-1].expires)
    send_and_end_sessions()
    assert f"refused AssumeRole for {ROLE}sink" in running.wait(3).stderr
