"""Logging in to Kafka with SASL over TLS, or with a client certificate."""

import json
import shutil

import pytest
import yaml

from tests.support.kafka import SCOPE
from tests.support.kspec import SECRET
from tests.support.process import LOOPBACK, free_port
from tests.support.token_endpoint import CLIENT, TokenEndpoint
from tests.test_import import EXAMPLES

pytestmark = pytest.mark.apache_kafka("TLS and SASL")

URL = "sasl.oauthbearer.token.endpoint.url"


@pytest.fixture
def endpoint(authority):
    with TokenEndpoint(authority) as server:
        yield server


@pytest.fixture
def oauth(numbered, kafka, kspec, endpoint, authority):
    """Makes a spec that logs in with OAUTHBEARER. In `changes`, None removes a property."""
    secret = kspec.write("secret", endpoint.secret)

    def spec(changes=(), **sections):
        login = {
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": kafka.secure_properties["ssl.ca.location"],
            "sasl.mechanism": "OAUTHBEARER",
            "sasl.oauthbearer.method": "oidc",
            URL: endpoint.url,
            "sasl.oauthbearer.client.id": CLIENT,
            "sasl.oauthbearer.client.secret": f"${{file:{secret}}}",
            "sasl.oauthbearer.scope": f"a&b {SCOPE}",
            "sasl.oauthbearer.extensions": "logicalCluster=one, identityPoolId=two",
            "https.ca.location": str(authority.cert),
            **dict(changes),
        }
        present = {name: value for name, value in login.items() if value is not None}
        source = {"brokers": kafka.secure_brokers}
        return numbered.spec(source=source, properties=present, **sections)

    return spec


def test_plain(numbered, kafka):
    def program(**changes):
        login = {**kafka.secure_properties, "sasl.mechanism": "PLAIN", **changes}
        return numbered.program(source={"brokers": kafka.secure_brokers}, properties=login)

    numbered.send(3)
    program(debug="all").run("--until-end", "--log-level=debug")
    assert numbered.stored() == numbered.ids
    refused = program(**{"sasl.password": f"wrong-{SECRET}"}).run(expect=3)
    assert "refused the login" in refused.stderr


def test_oauthbearer_for_reading_and_for_dead_letters(
    numbered, kafka, oauth, endpoint, compile_spec
):
    letters = kafka.create_topic()
    numbered.send_garbage()
    numbered.send(3)
    spec = oauth({"debug": "all"}, errors={"action": "dead_letter", "topic": letters})
    log = compile_spec(spec).run("--until-end", "--log-level=debug").stderr
    assert numbered.stored() == numbered.ids
    assert len(kafka.consume(letters)) == 1
    assert endpoint.tokens
    assert not any(token.split(".")[1] in log for token in endpoint.tokens)


def test_tokens_are_renewed_through_a_rotation_and_an_outage(numbered, kspec, oauth, endpoint):
    endpoint.lifetime = 2
    running = kspec.jit(oauth({"reconnect.backoff.max.ms": 200})).start()
    running.wait_for_log("reading 1 of 1")

    endpoint.secret = f"new-{SECRET}"
    kspec.write("secret", endpoint.secret)
    issued = len(endpoint.tokens)
    running.wait_until(lambda: len(endpoint.tokens) >= issued + 2, "the old token's end")
    numbered.send(2)
    running.wait_until(numbered.caught_up)

    endpoint.failure = 503
    running.wait_for_log(r"\(HTTP 503\); retrying while the last token lasts")
    running.wait_for_log(r"\(HTTP 503\); retrying until it works")
    numbered.send(2)
    endpoint.lifetime, endpoint.failure = 3600, None
    running.wait_until(numbered.caught_up)
    assert running.stop().stderr.count("HTTP 503") == 2
    assert numbered.stored() == numbered.ids


@pytest.mark.parametrize(
    ("changes", "code", "cause"),
    [
        ({"sasl.oauthbearer.client.secret": f"wrong-{SECRET}"}, 3, "HTTP 401, invalid_client"),
        ({"sasl.oauthbearer.scope": "other"}, 3, "refused the login: "),
        ({"https.ca.location": None}, 3, "not trusted; https.ca.location"),
        ({URL: f"https://{LOOPBACK}:{free_port()}"}, 3, "token endpoint cannot be reached"),
        ({URL: None}, 1, f"OAUTHBEARER needs the property {URL}"),
        ({"sasl.oauthbearer.extensions": "no good=1"}, 1, "a character that SASL does not allow"),
    ],
    ids=["secret", "scope", "authority", "down", "no-url", "extensions"],
)
def test_what_keeps_a_token_from_working_is_named(kspec, oauth, changes, code, cause):
    assert cause in kspec.jit(oauth(changes)).run(expect=code).stderr


def test_an_imported_oauthbearer_login_works(kspec, numbered, kafka, endpoint, authority):
    package = "org.apache.kafka.common.security.oauthbearer"
    consumer = {
        "security.protocol": "SASL_SSL",
        "ssl.truststore.location": "kafka.jks",
        "sasl.mechanism": "OAUTHBEARER",
        "sasl.login.callback.handler.class": f"{package}.OAuthBearerLoginCallbackHandler",
        URL: endpoint.url,
        "sasl.jaas.config": f'{package}.OAuthBearerLoginModule required clientId="{CLIENT}"'
        f' clientSecret="{SECRET}" scope="{SCOPE}" ssl.truststore.location="login.jks";',
    }
    config = json.loads((EXAMPLES / "orders.json").read_text())["config"]
    config |= {f"consumer.override.{name}": value for name, value in consumer.items()}
    imported = kspec("import", kspec.write("c.json", json.dumps({"name": "c", **config}))).stdout
    properties = yaml.safe_load(imported)["source"]["properties"]

    kspec.env.update(KAFKA_TOKEN_URL=endpoint.url, KAFKA_CLIENT_SECRET=endpoint.secret)
    kspec.env.update(KAFKA_CA_FILE=kafka.folder / "ca.pem", KAFKA_TOKEN_CA_FILE=authority.cert)
    numbered.send(1)
    numbered.program(source={"brokers": kafka.secure_brokers}, properties=properties).run(
        "--until-end"
    )
    assert numbered.stored() == numbered.ids


@pytest.fixture
def mutual(numbered, kafka, kspec):
    """Makes a spec that shows a certificate, with the broker's own files beside it."""
    for name in ("ca.pem", "client.pem", "client.key"):
        shutil.copy(kafka.folder / name, kspec.folder)

    def spec(cert="client.pem", key="client.key", **sections):
        files = {"ca": "ca.pem", "certificate": cert, "key": key}
        login = {f"ssl.{name}.location": str(path) for name, path in files.items() if path}
        source = {"brokers": kafka.addresses["mutual"]}
        return numbered.spec(
            source=source, properties={"security.protocol": "SSL", **login}, **sections
        )

    return spec


def test_a_client_certificate_beside_the_spec_or_where_the_binary_runs(
    numbered, kafka, kspec, mutual
):
    letters = kafka.create_topic()
    spec = mutual(errors={"action": "dead_letter", "topic": letters})
    numbered.send_garbage()
    numbered.send(2)
    kspec.jit(spec).run("--until-end", cwd="/")
    assert (numbered.stored(), len(kafka.consume(letters))) == (numbered.ids, 1)

    numbered.send(2)
    binary = kspec.build(spec, cwd="/")
    assert "ssl.ca.location" in binary.run(cwd="/", expect=1).stderr
    binary.run("--until-end")
    assert numbered.stored() == numbered.ids


@pytest.mark.parametrize(
    ("strange", "code", "cause"),
    [
        ([], 3, "refused the login: it needs a client certificate"),
        (["cert", "key"], 3, "refused the login: it needs a client certificate"),
        (["key"], 1, "ssl.key.location"),
    ],
    ids=["none", "untrusted", "wrong-key"],
)
def test_what_keeps_a_certificate_from_working_is_named(
    kspec, mutual, authority, strange, code, cause
):
    stranger = authority.issue("stranger")
    files = {name: getattr(stranger, name) for name in strange} or {"cert": None, "key": None}
    assert cause in kspec.jit(mutual(**files)).run(expect=code).stderr
