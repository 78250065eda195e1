"""A registry's OAuth tokens, and Confluent Cloud's headers."""

import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient

from tests.e2e.framed import ORDER, SIZED, spec_of
from tests.support.registry import Registry
from tests.support.schema_store import RegistryError
from tests.support.token_endpoint import CLIENT, TokenEndpoint

CLUSTER, POOL = "lsrc-123", "pool-abc"


class Cloud(Registry):
    """Takes the endpoint's tokens but the first `revoked`, and only with both headers."""

    def __init__(self, endpoint):
        super().__init__()
        self.endpoint, self.revoked = endpoint, 0

    def _check_login(self, request):
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        given = map(request.headers.get, ("target-sr-cluster", "confluent-identity-pool-id"))
        if token not in self.endpoint.tokens[self.revoked :] or tuple(given) != (CLUSTER, POOL):
            raise RegistryError(401, "Unauthorized")


@pytest.fixture
def endpoint(kspec, authority):
    with TokenEndpoint(authority) as server:
        kspec.write("secret", server.secret)
        yield server


@pytest.fixture
def cloud(endpoint):
    with Cloud(endpoint) as server:
        yield server


@pytest.fixture
def login(cloud, endpoint, authority):
    client = {"client_id": CLIENT, "client_secret": "${file:secret}", "scope": "schemas"}
    oauth = {"url": endpoint.url, **client, "ca": str(authority.cert)}
    return {"url": cloud.url, "oauth": oauth, "cluster": CLUSTER, "pool": POOL}


def check(kspec, registry, **options):
    return kspec("check", spec_of(kspec, {"registry": registry, "value": "avro"}), **options)


def test_one_token_serves_every_request(kspec, cloud, endpoint, login):
    for topic in "abc":
        cloud.register(f"{topic}-value", ORDER)
    kspec("check", spec_of(kspec, {"registry": login, "value": "avro", "topics": list("abc")}))
    assert len(endpoint.tokens) == 1

    # The headers are those of Confluent's own client, and go with a given token too.
    bearer = {"token": endpoint.tokens[0], "logical.cluster": CLUSTER, "identity.pool.id": POOL}
    conf = {f"bearer.auth.{name}": value for name, value in bearer.items()}
    conf |= {"url": cloud.url, "bearer.auth.credentials.source": "STATIC_TOKEN"}
    assert len(SchemaRegistryClient(conf).get_subjects()) == 3
    del login["oauth"]
    check(kspec, {**login, "token": "${TOKEN}"}, env={"TOKEN": endpoint.tokens[0], "TOPIC": "a"})


def test_failures_name_their_step(kspec, cloud, endpoint, login):
    cloud.register("orders-value", ORDER)
    log = check(kspec, {**login, "pool": "pool-other"}, expect=3).stderr
    assert "refused a new token (HTTP 401): check source.registry.cluster, pool" in log
    assert not any(token in log for token in endpoint.tokens)

    untrusting = {**login, "oauth": {**login["oauth"], "ca": ""}}
    assert "source.registry.oauth.ca names" in check(kspec, untrusting, expect=3).stderr
    two_lines = check(kspec, {**login, "pool": "${POOL}"}, env={"POOL": "a\r\nb: c"}, expect=1)
    assert "source.registry.pool has several lines" in two_lines.stderr
    endpoint.secret = "another"
    log = check(kspec, login, expect=3).stderr
    assert "(HTTP 401, invalid_client): check source.registry.oauth.client_id" in log


def test_a_running_program_renews_its_token(kspec, cloud, endpoint, login, producer, topic):
    def send(schema, body):
        id_ = cloud.register(f"{topic}-value", schema)
        producer.produce(topic, [b"\0" + id_.to_bytes(4, "big") + body])

    send(ORDER, b"\2")
    running = kspec.start("run", spec_of(kspec, {"registry": login, "value": "avro"}), "--dry-run")
    running.wait_until(lambda: running.stdout.count("\n") == 1)

    cloud.revoked, endpoint.failure = len(endpoint.tokens), 429
    endpoint.secret = "rotated-s3cret"
    kspec.write("secret", endpoint.secret)
    send(SIZED, b"\4\2")
    running.wait_for_log(r"token endpoint is unavailable \(HTTP 429\)")
    endpoint.failure = None
    running.wait_until(lambda: running.stdout.count("\n") == 2)
    running.stop()


def test_a_sink_registers_with_a_token(kspec, cloud, login, kafka, producer, topic):
    producer.produce(topic, [{"id": 1}])
    output = kafka.create_topic()
    value = {"format": "json", "fields": {"id": "int64"}}
    source = {"brokers": kafka.brokers, "topics": topic, "value": value}
    sink = {"dialect": "kafka", "topic": output, "value": "avro", "registry": login}
    kspec("run", kspec.spec({"source": source, "sink": sink}), "--until-end")
    assert len(cloud.store.versions(f"{output}-value", False)) == 1
