"""Reaching PostgreSQL, and what is said when that fails."""

import socketserver
import struct
import threading

import pytest

from tests.support.postgres import PASSWORD, USER
from tests.support.process import LOOPBACK, free_port
from tests.support.sinks import feed, values, write_spec

FIELDS = {"id": "long", "note": "string"}
ROW = {"id": 1, "note": "größer"}


def run(kspec, url, expect=0, env=None, **sink):
    spec = write_spec(kspec, FIELDS, sink={"create": True, **sink})
    return feed(kspec, spec, values([ROW]), expect=expect, env={"DATABASE_URL": url, **(env or {})})


def test_user_password_and_encoding_override_the_conninfo(kspec, db):
    place = f"host=127.0.0.1 port={db.server.port} dbname={db.name}"
    secret = kspec.write("password", PASSWORD + "\n")
    conninfo = f"{place} user=nobody password=wrong client_encoding=LATIN1"
    run(kspec, conninfo, user=USER, password=f"${{file:{secret}}}")
    assert db.query("TABLE t") == [(1, "größer")]


@pytest.mark.parametrize(
    ("login", "cause"),
    [
        ({"password": f"not-{PASSWORD}"}, "password authentication failed"),
        ({"password": ""}, "no password supplied"),
        ({"database": "missing"}, 'database "missing" does not exist'),
    ],
)
def test_a_refused_login_is_named_and_not_retried(kspec, db, login, cause):
    login = {"database": db.name, "user": USER, **login}
    process = run(kspec, db.server.url(**login), expect=3)
    assert f"127.0.0.1:{db.server.port}, database {login['database']}" in process.stderr
    assert process.stderr.count(cause) == 1
    assert "LOCATION" not in process.stderr


def test_a_server_that_is_not_there_is_named(kspec):
    port = free_port()
    process = run(kspec, f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{port}/shop", expect=3)
    assert f"127.0.0.1:{port}, database shop" in process.stderr


@pytest.mark.parametrize(
    ("url", "remedy"),
    [
        (f"jdbc:postgresql://127.0.0.1/shop?password={PASSWORD}", "JDBC"),
        (f"postgresql://me:a@{PASSWORD}@127.0.0.1/shop", "%40"),
        (f"postgresql://me:a/{PASSWORD}@127.0.0.1/shop", "%2F"),
        (f"postgresql://me:%{PASSWORD}@127.0.0.1/shop", "escapes"),
        (f"mysql://me:{PASSWORD}@127.0.0.1/shop", "postgresql://"),
        (f"postgresql://me:{PASSWORD}@127.0.0.1/shop?sslmode=always", "sslmode"),
        (f"postgresql://me:{PASSWORD}@127.0.0.1/shop?connect_timeout=10s", "whole number"),
        (f"postgresql://me:{PASSWORD}@127.0.0.1:port/shop", "whole number"),
    ],
)
def test_a_malformed_url_is_explained_without_its_password(kspec, url, remedy):
    stderr = run(kspec, url, expect=1).stderr
    assert "sink.url" in stderr
    assert remedy in stderr


class WantsTls(socketserver.BaseRequestHandler):
    """Refuses a login without TLS. It offers TLS if it `cuts`, and then hangs up."""

    def handle(self):
        request = self.request.recv(1024)
        if request == struct.pack("!IHH", 8, 1234, 5679):
            self.request.sendall(b"S" if self.server.cuts else b"N")
            request = self.request.recv(4096)
            if self.server.cuts:
                return
        if request:
            fields = b"SFATAL\0VFATAL\0C28000\0Mno pg_hba.conf entry, no encryption\0\0"
            self.request.sendall(b"E" + struct.pack("!I", 4 + len(fields)) + fields)
            self.server.refusals += 1


def test_a_handshake_that_is_cut_off_is_no_refused_login(kspec, db, producer, topic):
    url = kspec.write("url", db.url)
    sink = {"url": f"${{file:{url}}}", "table": "t", "create": True}
    source = {"brokers": "${KAFKA_BROKERS}", "topics": [topic]}
    source["value"] = {"format": "json", "fields": {"id": "int64"}}
    running = kspec.start(
        "run", kspec.spec({"source": source, "sink": {"dialect": "postgres", **sink}})
    )
    producer.send(topic, b'{"id": 1}')
    producer.flush()
    running.wait_until(lambda: db.count("t") == 1)

    with socketserver.TCPServer((LOOPBACK, 0), WantsTls) as server:
        server.cuts, server.refusals = True, 0
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            url.write_text(f"postgresql://{USER}@{LOOPBACK}:{server.server_address[1]}/shop")
            db.execute("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                          WHERE datname = current_database() AND usename = user
                            AND pid <> pg_backend_pid()""")
            producer.send(topic, b'{"id": 2}')
            producer.flush()
            running.wait_until(lambda: server.refusals > 1)
            server.cuts = False
            assert "no encryption" in running.wait(expect=3).stderr
        finally:
            server.shutdown()


def test_of_several_hosts_the_one_that_takes_writes_is_chosen(kspec, db):
    db.execute(f"ALTER DATABASE {db.name} SET default_transaction_read_only = on")
    place = f"127.0.0.1:{db.server.port}"
    process = run(kspec, db.url.replace(place, f"{place},{place}"), expect=3)
    assert "session is read-only" in process.stderr


def test_notices_are_not_printed(kspec, db):
    db.execute("""
        CREATE TABLE t (id bigint, note text);
        CREATE FUNCTION chat() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE WARNING ''chatter''; RETURN NEW; END';
        CREATE TRIGGER chat BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION chat()""")
    assert "chatter" not in run(kspec, db.url).stderr
    assert db.count("t") == 1


@pytest.mark.parametrize(
    ("ddl", "complaint"),
    [
        ("CREATE UNLOGGED TABLE t (id bigint, note text)", '"t" is unlogged'),
        (
            """CREATE TABLE t (id bigint, note text) PARTITION BY LIST (id);
               CREATE UNLOGGED TABLE t_rest PARTITION OF t DEFAULT""",
            '"t_rest" is unlogged',
        ),
        (
            "CREATE UNLOGGED TABLE u (id bigint, note text); CREATE VIEW t AS TABLE u",
            'over table "u", which is unlogged',
        ),
        ("CREATE MATERIALIZED VIEW t AS SELECT 1 AS id WHERE false", "is a materialized view"),
    ],
)
def test_only_logged_tables_are_written(kspec, db, ddl, complaint):
    db.execute(ddl)
    assert complaint in run(kspec, db.url, expect=1).stderr
    assert db.count("t") == 0


def test_a_table_is_found_on_the_search_path_but_not_among_the_catalogues(kspec, db):
    db.execute(f"CREATE SCHEMA {USER}; CREATE TABLE public.t (id bigint, note text)")
    run(kspec, db.url)
    run(kspec, db.url, table="pg_class")
    assert db.query(f"TABLE public.t UNION ALL TABLE {USER}.pg_class") == [(1, "größer")] * 2


def test_names_stay_text_whatever_backslashes_mean_to_the_server(kspec, db):
    db.execute(f"ALTER DATABASE {db.name} SET standard_conforming_strings = off")
    name = "a\\'b\"c%s;--"
    db.execute('CREATE SCHEMA "a\\\'b""c%s;--"')
    run(kspec, db.url, table=name, schema=name)
    assert db.columns(name, name) == [("id", "bigint"), ("note", "text")]


def test_two_copies_create_one_table(kspec, db):
    spec = write_spec(kspec, FIELDS, sink={"create": True})
    line = '{"topic": "t", "value": {"id": 1, "note": "a"}}\n'
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with db.connect() as gate:
        gate.execute("SELECT pg_advisory_xact_lock(x'6b737063'::int, 1)")
        copies = [kspec.start("run", spec, "--input", "-", stdin=line) for _ in range(2)]
        copies[0].wait_until(lambda: db.value(waiting) == 2)
    for copy in copies:
        copy.wait()
    assert db.count("t") == 2
