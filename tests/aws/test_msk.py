"""What AWS_MSK_IAM does before any broker has accepted it. on_msk.py has the rest."""

import os

import pytest

pytestmark = pytest.mark.apache_kafka("TLS and SASL")


@pytest.fixture
def run(kspec, kafka, topic):
    def run_with(expect, brokers=kafka.secure_brokers, env=None, **changes):
        login = {**kafka.secure_properties, "sasl.mechanism": "AWS_MSK_IAM", **changes}
        source = {"brokers": brokers, "topics": topic, "value": "string", "properties": login}
        sink = {"dialect": "kafka", "topic": "copy", "value": "string"}
        spec = kspec.spec({"source": source, "sink": sink})
        return kspec.jit(spec).run("--until-end", "--dry-run", expect=expect, env=env).stderr

    return run_with


@pytest.mark.usefixtures("aws", "kafka")
def test_a_refusal_says_whose_token_it_was(run):
    assert "the token was for eu-west-1, with AWS credentials from the instance" in run(3)


@pytest.mark.usefixtures("kafka")
def test_missing_credentials_are_named(run):
    assert "no AWS credentials" in run(3, env={"AWS_REGION": "eu-west-1"})


def test_other_logins_ask_nothing_of_aws(aws, kafka, run):
    run(0, **{"sasl.mechanism": "PLAIN"})
    run(0, kafka.brokers, **{"security.protocol": "PLAINTEXT"})
    assert not aws.requests


@pytest.mark.parametrize(
    ("mechanism", "words"),
    [("GSSAPI", "lacks GSSAPI"), ("", "without sasl.mechanism"), ("plain", "help: write PLAIN\n")],
)
def test_check_refuses_a_mechanism_that_the_binary_lacks(kspec, mechanism, words):
    login = {"security.protocol": "SASL_SSL", "sasl.mechanism": "${MECHANISM:-}"}
    source = {"brokers": "${B}", "topics": "t", "value": "string"}
    sink = {"dialect": "kafka", "topic": "copy", "value": "string", "properties": login}
    spec = kspec.spec({"source": source, "sink": sink})
    if os.environ.get("SYSTEM_LIBS") and mechanism != "plain":  # that build has Kerberos
        kspec("check", spec, env={"MECHANISM": mechanism})
    else:
        assert words in kspec("check", spec, expect=1, env={"MECHANISM": mechanism}).stderr
    kspec("check", spec, env={"MECHANISM": "AWS_MSK_IAM"})
