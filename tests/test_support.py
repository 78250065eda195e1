"""The test servers behave as independent clients expect, so other tests can rely on them."""

import time

import psycopg
import pytest
from confluent_kafka.schema_registry import SchemaRegistryError
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

from tests.support.delay import DistantDatabase
from tests.support.producer import Producer, registry_client
from tests.support.protobuf import protobuf_serializer
from tests.support.registry import Registry

PIPELINE_SYNC = psycopg.pq.ExecStatus.PIPELINE_SYNC
PLACE = {"type": "record", "name": "Place", "fields": [{"name": "city", "type": "string"}]}
PERSON = {"type": "record", "name": "Person", "fields": [{"name": "home", "type": "Place"}]}


def error_code(call, *arguments):
    with pytest.raises(SchemaRegistryError) as raised:
        call(*arguments)
    return raised.value.error_code


@pytest.mark.parametrize("framing", ["prefix", "header"])
@pytest.mark.apache_kafka("TLS and SASL")
def test_confluent_reads_back_what_it_wrote(kafka, registry, topic, framing):
    registry.register("place", PLACE)
    producer = Producer(kafka.secure_brokers, registry, kafka.secure_properties)
    value = {"home": {"city": "Trondheim"}}
    serializer = producer.avro(PERSON, [("Place", "place", 1)], framing=framing)
    producer.produce(topic, [value], serializer)

    [message] = kafka.consume(topic)
    context = SerializationContext(topic, MessageField.VALUE, message.headers())
    assert bool(message.headers()) == (framing == "header")
    assert AvroDeserializer(registry_client(registry))(message.value(), context) == value


def test_protobuf_is_served_as_text_with_references(registry):
    files = {
        "place.proto": 'syntax = "proto3"; message Place { string city = 1; }',
        "person.proto": """syntax = "proto3";
            import "place.proto";
            import "google/protobuf/timestamp.proto";
            message Visit { google.protobuf.Timestamp at = 1; }
            message Person { Place home = 1; }""",
    }
    serializer = protobuf_serializer(registry, files, "Person")
    message = serializer({"home": {"city": "Ry"}}, SerializationContext("t", MessageField.VALUE))

    assert message == bytes.fromhex("00 00000066  02 02  0a04 0a02") + b"Ry"
    schema = registry_client(registry).get_schema(102)
    assert schema.schema_str == files["person.proto"]
    assert [reference.subject for reference in schema.references] == ["place.proto"]


@pytest.mark.parametrize("login", [{"basic": ("ann", "s3cret")}, {"token": "s3cret"}])
def test_registry_logins_deletes_and_error_codes(authority, login):
    with Registry(first_id=7, authority=authority, client_certificates=True, **login) as registry:
        assert registry.register("a/b", PLACE) == registry.register("c", PLACE) == 7
        client = registry_client(registry)
        assert error_code(client.get_versions, "d") == 40401
        assert error_code(client.get_version, "a/b", 2) == 40402
        assert error_code(client.get_schema, 8) == 40403

        client.delete_subject("a/b")
        assert client.get_subjects() == ["c"]
        assert client.get_version("a/b", 1, deleted=True).schema_id == 7

        registry.token, registry.basic = "another", None
        assert error_code(client.get_subjects) == 401


def test_postgres_checks_passwords_and_survives_a_crash(postgres, db):
    with psycopg.connect(db.tls_url) as connection:
        connection.execute("CREATE TABLE t AS SELECT '' AS empty, NULL AS absent")
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(postgres.url(password="wrong"))
    assert db.count("t") == 1
    postgres.crash()
    postgres.start()
    assert db.text("TABLE t") == [("", None)]


def test_the_delaying_proxy_counts_only_waits(db):
    with DistantDatabase(db, 20) as far, psycopg.connect(far.url, autocommit=True) as connection:
        before, started = far.round_trips, time.monotonic()
        for _ in range(3):
            connection.execute("SELECT 1")
        assert time.monotonic() - started >= 0.06
        assert far.round_trips == before + 3

        raw = connection.pgconn
        raw.enter_pipeline_mode()
        for _ in range(10):
            raw.send_query_params(b"SELECT 1", [])
            raw.flush()
        raw.pipeline_sync()
        while not (result := raw.get_result()) or result.status != PIPELINE_SYNC:
            pass
        raw.exit_pipeline_mode()
        assert far.round_trips == before + 4

        ring_and_more = "0123456" * 3_000_000
        assert connection.execute("SELECT %s::text", [ring_and_more]).fetchone()[0] == ring_and_more


def test_a_sanitiser_report_fails_a_test(kspec):
    process = kspec.spawn(["sh", "-c", "echo 'a.c:1:2: runtime error: overflow' >&2"])
    with pytest.raises(AssertionError, match="sanitiser report"):
        process.wait()
    process.check_output = lambda: None
