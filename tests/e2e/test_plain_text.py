"""Nothing goes in plain text, or to a server that is not verified, unless the spec says so."""

import json

import pytest

from tests.e2e.numbered import SCHEMA
from tests.e2e.test_static import confined
from tests.support.kspec import SECRET
from tests.support.postgres import NOT_DURABLE, PASSWORD, USER, Postgres
from tests.support.process import LOOPBACK
from tests.support.producer import Producer
from tests.support.registry import Registry
from tests.support.sinks import write_spec

IN_CLEAR = "asks for the password in clear, and has not been verified; set sslmode in sink.url"
ROW = json.dumps({"value": {"id": 1}})


@pytest.fixture(scope="module")
def asker():
    """A server that asks for the password in clear, as one with LDAP does."""
    settings = {**NOT_DURABLE, "log_connections": "on", "unix_socket_directories": "/tmp"}
    with Postgres(settings) as server:
        server.stop()
        rules = "local all all password\nhost all all samehost password\n"
        (server.folder / "data/pg_hba.conf").write_text(rules)
        server.start()
        yield server


@pytest.fixture
def asking_db(asker):
    database = asker.create_database()
    yield database
    database.drop()


def url_of(db, query="", host=LOOPBACK):
    query = query.format(ca=db.server.authority.cert)
    return f"postgresql://{USER}:{PASSWORD}@{host}:{db.server.port}/{db.name}?{query}"


def write_row(kspec, url, compiler="tcc", expect=0, **env):
    spec = write_spec(kspec, {"id": "long"}, sink={"create": True})
    arguments = "run", spec, "--input", "-", "--compiler", compiler
    return kspec(*arguments, stdin=ROW, env={"DATABASE_URL": url, **env}, expect=expect)


@pytest.mark.parametrize("compiler", ["tcc", "cc"])
def test_the_password_is_not_sent_in_clear_until_the_server_is_verified(kspec, asking_db, compiler):
    start = len(asking_db.server.log)
    refused = write_row(kspec, url_of(asking_db), compiler, expect=3).stderr
    assert IN_CLEAR in refused
    assert "connection authenticated" not in asking_db.server.log[start:]

    advised = url_of(asking_db, refused.split()[-1])
    write_row(kspec, advised, compiler, SSL_CERT_FILE=asking_db.server.authority.cert)
    assert asking_db.query("TABLE t") == [(1,)]


@pytest.mark.parametrize(
    ("query", "host", "env"),
    [
        ("sslmode=prefer", LOOPBACK, {}),
        ("sslmode=disable", LOOPBACK, {}),
        ("sslrootcert={ca}", LOOPBACK, {}),
        ("require_auth=password", LOOPBACK, {}),
        ("service=chosen", LOOPBACK, {"PGSERVICEFILE": "services"}),
        ("", LOOPBACK, {"PGSSLMODE": "prefer"}),
        ("", "%2Ftmp", {}),
    ],
)
def test_whoever_has_chosen_may_send_it(kspec, asking_db, query, host, env):
    kspec.write("services", "[chosen]\nsslmode=require\n")
    write_row(kspec, url_of(asking_db, query, host), **env)
    assert asking_db.query("TABLE t") == [(1,)]


def test_scram_needs_no_choice_and_a_stricter_one_is_kept(kspec, db):
    write_row(kspec, url_of(db))
    refused = write_row(kspec, url_of(db), expect=3, PGREQUIREAUTH="md5").stderr
    assert 'requirement "md5" failed' in refused
    assert db.count("t") == 1


@pytest.mark.parametrize("root", ["system", "file"])
def test_a_root_certificate_never_falls_back_to_plain_text(kspec, db, authority, root):
    url = url_of(db, f"sslrootcert={authority.cert if root == 'file' else root}")
    refused = write_row(kspec, url, expect=3, SSL_CERT_FILE=authority.cert).stderr
    assert "certificate verify failed" in refused
    assert db.count("t") == 0


def test_a_static_binary_finds_another_systems_authorities(kspec, numbered, db):
    db.execute("""CREATE FUNCTION has_tls() RETURNS boolean LANGUAGE sql
                      AS 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
                  CREATE TABLE numbers (id bigint, note text, tls boolean DEFAULT has_tls())""")
    numbered.send(1)
    bundle = {"etc/pki/tls/certs/ca-bundle.crt": db.server.authority.cert.read_bytes()}
    env = {"HOME": None, "DATABASE_URL": url_of(db, "sslrootcert=system")}
    confined(kspec.build(numbered.spec()), bundle).run("--until-end", env=env)
    assert db.query("SELECT id, tls FROM numbers") == [(0, True)]


@pytest.mark.apache_kafka("TLS and SASL")
def test_a_kafka_login_needs_its_protocol(kspec, compile_spec, numbered, kafka):
    login = {**kafka.secure_properties, "sasl.password": "${KAFKA_PASSWORD}"}
    kspec.env["KAFKA_PASSWORD"] = kafka.secure_properties["sasl.password"]
    del login["security.protocol"]
    source = {"brokers": kafka.secure_brokers}
    refused = kspec("run", numbered.spec(source=source, properties=login), expect=1).stderr
    assert "error[K0030]" in refused

    name, value = refused.split("`")[1].split(": ")
    numbered.send(2)
    compile_spec(numbered.spec(source=source, properties={**login, name: value})).run("--until-end")
    assert numbered.stored() == numbered.ids


def test_a_registry_with_a_certificate_is_never_asked_in_plain_text(
    kspec, compile_spec, numbered, registry, authority
):
    options = {
        "url": "${SCHEMA_REGISTRY_URL}",
        "ca": "${CA:-}",
        "user": "me",
        "password": "${WORD}",
    }
    kspec.env["WORD"] = SECRET
    program = compile_spec(numbered.spec(source={"registry": options}))
    asked = len(registry.requests)
    refused = program.run("--until-end", env={"CA": authority.cert}, expect=1).stderr
    assert "source.registry.ca is for TLS, but source.registry.url has http://" in refused
    assert len(registry.requests) == asked

    with Registry(basic=("me", SECRET), authority=authority) as secure:
        producer = Producer(kspec.env["KAFKA_BROKERS"], secure)
        numbered.send(2, producer=producer, serializer=producer.avro(SCHEMA))
        program.run("--until-end", env={"CA": authority.cert, "SCHEMA_REGISTRY_URL": secure.url})
    assert numbered.stored() == numbered.ids
