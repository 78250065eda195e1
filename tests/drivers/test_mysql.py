"""What only the MySQL driver does: its logins, errors, grants and DDL, and Connect's tables."""

import json
import re
import signal
import socket

import pytest
import yaml
from pymysql.constants import CLIENT

from tests.aws.rds import MySqlFront
from tests.drivers.adapters import MySql, send
from tests.e2e.test_static import confined
from tests.support.kspec import SECRET
from tests.support.mysql import PASSWORD, USER
from tests.support.process import LOOPBACK, PATIENCE, free_port, unique, wait_until
from tests.support.sinks import DEAD_LETTERS

ID = {"id": "int64"}
ID_AND_NOTE = {"id": "int64", "note": "string"}
UPSERT = {"mode": "upsert", "keys": ["id"], "tombstones": "skip"}
ONE = [{"id": 1}]


@pytest.fixture
def target(request, kspec):
    with MySql(kspec, request.getfixturevalue) as opened:
        yield opened


@pytest.fixture
def account(target):
    """A new one without any right, as which the specs log in."""
    name = unique("account")
    target.own.execute(f"CREATE USER {name} IDENTIFIED BY '{PASSWORD}'")
    target.kspec.env["DATABASE_URL"] = target.own.server.url(target.own.name, name)
    return name


def with_url(target, **parameters):
    parameters = {name.replace("_", "-"): value for name, value in parameters.items()}
    return {"DATABASE_URL": target.own.server.url(target.own.name, **parameters)}


def test_a_static_binary_logs_in_from_an_empty_root(kspec, target, account, producer, topic):
    """A new account is in no cache, so caching_sha2_password needs the whole exchange."""
    server = target.own.server
    target.own.execute(f"GRANT ALL ON {target.own.name}.* TO {account}")
    binary = kspec.build(target.spec(ID, topic))
    assert "libmariadb v3." in binary.run("--version").stdout
    assert b"PGSSLMODE" not in binary.path.read_bytes()
    program = confined(binary, {"ca.pem": server.authority.cert.read_bytes()})
    for number, tls in enumerate([{"ssl-mode": "disabled"}, {"ssl-ca": "/ca.pem"}]):
        target.own.execute("FLUSH PRIVILEGES")
        env = {"DATABASE_URL": server.url(target.own.name, account, **tls)}
        send(producer, topic, [number])
        program.run("--until-end", env=env)
    assert target.ids() == [0, 1]


def test_tls_is_verified_where_the_url_asks(target, authority):
    server, spec = target.own.server, target.spec(ID)
    ours = server.authority.cert
    target.feed(spec, ONE, env=with_url(target, ssl_mode="VERIFY_IDENTITY", ssl_ca=ours))
    target.feed(spec, ONE, env=with_url(target, ssl_ca="system") | {"SSL_CERT_FILE": ours})
    target.feed(spec, ONE, env=with_url(target, ssl_mode="required"))
    target.feed(spec, ONE, env=with_url(target, socket=server.socket))
    for parameters in ({"ssl_ca": authority.cert}, {"ssl_mode": "verify_identity"}):
        refused = target.feed(spec, ONE, env=with_url(target, **parameters), expect=3)
        assert "certificate is refused" in refused.stderr

    def by_another_name(mode):  # For the same loopback address.
        url = with_url(target, ssl_mode=mode, ssl_ca=ours)["DATABASE_URL"]
        return {"DATABASE_URL": url.replace(LOOPBACK, "127.1")}

    target.feed(spec, ONE, env=by_another_name("verify_ca"))
    refused = target.feed(spec, ONE, env=by_another_name("verify_identity"), expect=3)
    assert "it is for another host" in refused.stderr
    assert target.count() == 5


def test_an_account_that_needs_a_client_certificate(target, account):
    server, spec = target.own.server, target.spec(ID)
    target.own.execute(f"GRANT ALL ON {target.own.name}.* TO {account}")
    target.own.execute(f"ALTER USER {account} REQUIRE X509")
    assert "Access denied" in target.feed(spec, ONE, expect=3).stderr
    client = server.authority.issue(account)
    url = server.url(target.own.name, account, **{"ssl-cert": client.cert, "ssl-key": client.key})
    target.feed(spec, ONE, env={"DATABASE_URL": url})
    assert target.count() == 1


def test_required_tls_is_not_done_without(target):
    """The server's own greeting, less its offer of TLS."""
    with socket.create_connection((LOOPBACK, target.own.server.port)) as real:
        greeting = bytearray(real.recv(1024))
    capabilities = greeting.index(0, 5) + 14
    greeting[capabilities + 1] &= ~(CLIENT.SSL >> 8)
    with socket.create_server((LOOPBACK, 0)) as server:
        server.settimeout(PATIENCE)
        place = f"{LOOPBACK}:{server.getsockname()[1]}"
        env = {"DATABASE_URL": f"mysql://{USER}:{PASSWORD}@{place}/shop?ssl-mode=required"}
        running = target.kspec.start("check", target.spec(ID), "--target", env=env)
        with server.accept()[0] as client:
            client.sendall(greeting)
            assert client.recv(1024) == b""
        assert "SSL is required" in running.wait(expect=3).stderr


@pytest.mark.parametrize("asks_in", ["greeting", "switch"])
def test_a_plain_url_never_sends_the_password_in_clear(target, asks_in):
    """The server's own greeting without TLS, and then a request for mysql_clear_password."""
    with socket.create_connection((LOOPBACK, target.own.server.port)) as real:
        greeting = bytearray(MySqlFront.read(real)[1])
    greeting[greeting.index(0) + 15] &= ~(CLIENT.SSL >> 8)
    if asks_in == "greeting":
        greeting[greeting.rindex(0, 0, -1) + 1 :] = b"mysql_clear_password\0"
    with socket.create_server((LOOPBACK, 0)) as server:
        server.settimeout(PATIENCE)
        place = f"{LOOPBACK}:{server.getsockname()[1]}"
        env = {"DATABASE_URL": f"mysql://{USER}:{SECRET}@{place}/shop"}
        running = target.kspec.start("check", target.spec(ID), "--target", env=env)
        with server.accept()[0] as client:
            client.settimeout(PATIENCE)
            MySqlFront.send(client, 0, greeting)
            if sent := client.recv(4096):
                MySqlFront.send(client, 2, b"\xfemysql_clear_password\0")
                sent += client.recv(4096)
        assert SECRET.encode() not in sent
        assert "asks for the password in clear" in running.wait(expect=3).stderr


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("postgresql://db/shop", "mysql://HOST:PORT/DATABASE"),
        ("mysql://db", "names no database"),
        ("mysql://db:http/shop", "port"),
        ("mysql://me:my/s3cret@db/shop", "bare @, / or ?"),
        ("mysql://me:my@s3cret@db/shop", "bare @, / or ?"),
        ("mysql://me:%s3cret@db/shop", "%25"),
        ("mysql://db/shop?sslmode=verify-full", "only the parameters ssl-mode"),
        ("mysql://db/shop?ssl-mode=verify-full", "none of disabled"),
        ("mysql://db/shop?ssl-mode=required&ssl-ca=ca.pem", "would not use"),
        ("mysql://db/shop?ssl-mode=verify_ca", "any server with a public certificate"),
    ],
)
def test_a_mistaken_url_is_not_tried(kspec, url, words):
    spec = MySql(kspec, None).spec(ID)
    line = '{"value": {"id": 1}}'
    stderr = kspec(
        "run", spec, "--input", "-", stdin=line, env={"DATABASE_URL": url}, expect=1
    ).stderr
    assert words in stderr


def test_the_next_host_is_tried_and_a_password_may_be_escaped(target, account):
    target.own.execute(f"GRANT ALL ON {target.own.name}.* TO {account}")
    target.own.execute(f"ALTER USER {account} IDENTIFIED BY 's3cret@/%'")
    hosts = f"{LOOPBACK}:{free_port()},{LOOPBACK}:{target.own.server.port}"
    url = f"mariadb://{account}:s3cret%40%2F%25@{hosts}/{target.own.name}"
    target.feed(target.spec(ID), ONE, env={"DATABASE_URL": url})
    assert target.ids() == [1]


def test_a_read_only_server_is_an_outage(kspec, target, producer, topic):
    running = kspec.start("run", target.spec(ID, topic, errors="skip"))
    send(producer, topic, [0])
    running.wait_until(target.count)
    target.own.server.configure({"read_only": 1})
    try:
        send(producer, topic, [1])
        running.wait_for_log("read-only")
    finally:
        target.own.server.configure({"read_only": 0})
    running.wait_until(lambda: target.ids() == [0, 1])
    assert "bad record" not in running.stop().stderr


def test_a_deadlock_loses_no_row(kspec, target, producer, topic):
    target.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text); CREATE TABLE weight (n int)")
    send(producer, topic, [1, 2])
    with target.own.connect(autocommit=False) as rival, rival.cursor() as cursor:
        cursor.execute("INSERT INTO weight VALUES (0)" + ", (0)" * 100)  # The lighter one loses.
        cursor.execute("INSERT INTO t VALUES (2, 'rival')")
        running = kspec.start("run", target.spec(ID, topic, sink=UPSERT), "--until-end")
        running.wait_until(target.is_waiting, "a lock wait")
        cursor.execute("INSERT INTO t VALUES (1, 'rival')")
        rival.rollback()
    assert "error 1213" in running.wait().stderr
    assert target.rows("id, note") == [(1, None), (2, None)]


def test_a_copy_that_is_kept_waiting_gives_way_and_takes_its_turn(kspec, target):
    target.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text); INSERT t VALUES (1, '')")
    program = kspec.jit(target.spec(ID_AND_NOTE, sink=UPSERT | {"mode": "update"}))

    def start(note):
        return program.start("--input", "-", stdin=json.dumps({"value": {"id": 1, "note": note}}))

    with target.rival("UPDATE t SET note = 'rival'"):
        first = start("first")
        first.wait_until(target.is_waiting, "a lock wait")
        second = start("second")
        second.wait_until(lambda: target.own.sessions("state = 'User lock'"), "its turn")
    first.wait()
    second.wait()
    assert target.rows("note") == [("second",)]


def test_a_stop_ends_the_session_that_waits(kspec, target, producer, topic):
    target.execute("CREATE TABLE t (id bigint PRIMARY KEY)")
    with target.rival("INSERT INTO t VALUES (1)"):
        send(producer, topic, [1])
        running = kspec.start("run", target.spec(ID, topic))
        running.wait_until(target.is_waiting, "a lock wait")
        running.signal(signal.SIGTERM)
        running.wait(expect=None)
        wait_until(lambda: not target.own.sessions())


def test_a_row_that_no_packet_holds_is_a_bad_record(target):
    server, mebibyte = target.own.server, 1 << 20
    [(usual,)] = server.execute("SELECT @@max_allowed_packet")
    sizes = [1, mebibyte - 500, mebibyte, 600_000, 600_000]
    records = [{"id": number, "note": "x" * size} for number, size in enumerate(sizes)]
    server.configure({"max_allowed_packet": mebibyte})
    try:
        stderr = target.feed(target.spec(ID_AND_NOTE, errors=DEAD_LETTERS), records).stderr
    finally:
        server.configure({"max_allowed_packet": usual})
    assert (target.ids(), target.rejected()) == ([0, 1, 3, 4], [2])
    assert "max_allowed_packet" in stderr
    assert "retrying" not in stderr


def test_triggers_see_each_record_in_order_and_may_refuse_it(kspec, target, producer, topic):
    target.execute("""CREATE TABLE t (id bigint PRIMARY KEY, v bigint);
                      CREATE TABLE audit (n serial PRIMARY KEY, v bigint)""")
    sink, fields = UPSERT | {"newer_by": "v"}, {"id": "int64", "v": "int64"}
    running = kspec.start("run", target.spec(fields, topic, sink=sink, errors=DEAD_LETTERS))
    send(producer, topic, [{"id": 1, "v": 1}, {"id": 2, "v": 1}])
    running.wait_until(lambda: target.count() == 2)
    target.own.execute("""CREATE TRIGGER audit BEFORE UPDATE ON t FOR EACH ROW BEGIN
        IF NEW.v = 7 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'seven'; END IF;
        INSERT INTO audit (v) VALUES (NEW.v); END""")
    changes = [(2, 5), (1, 4), (2, 3), (1, 7), (2, 6), (3, 0)]
    send(producer, topic, [{"id": key, "v": version} for key, version in changes])
    running.wait_until(lambda: target.count() == 3)
    running.stop()
    assert target.query("SELECT v FROM audit ORDER BY n") == [(5,), (4,), (6,)]
    assert target.rejected() == [5]


def test_a_trigger_that_the_account_may_not_see_misses_no_record(target, account):
    target.own.execute(f"""CREATE TABLE t (id bigint PRIMARY KEY, note text);
        CREATE TABLE audit (n serial, note text);
        CREATE TRIGGER audit AFTER UPDATE ON t FOR EACH ROW INSERT audit (note) VALUES (NEW.note);
        GRANT SELECT, INSERT, UPDATE ON t TO {account}""")
    records = [{"id": 2 - number % 2, "note": str(number)} for number in range(40)]
    target.feed(target.spec(ID_AND_NOTE, sink=UPSERT), records)
    assert target.query("SELECT note FROM audit ORDER BY n") == [(str(n),) for n in range(2, 40)]


def test_a_key_that_comes_and_goes_takes_few_statements(target):
    def deletes():
        return int(target.own.query("SHOW GLOBAL STATUS LIKE 'Handler_delete'")[0][1])

    sink = {"mode": "upsert", "keys": ["id"], "delete_when": "note = 'gone'"}
    spec = target.spec(ID_AND_NOTE, sink=sink, runtime={"batch": {"linger": "60s"}})
    target.feed(spec, [{"id": 1}])
    before = deletes()
    target.feed(spec, [{"id": 1, "note": "gone" if n % 2 else str(n)} for n in range(201)])
    assert target.rows("id, note") == [(1, "200")]
    assert deletes() - before == 1


def test_names_stay_names(target):
    name = "a`b ?'\\ @\"é"
    spec = target.spec(
        ID | {name: "string"},
        sink=UPSERT | {"table": name},
        errors=DEAD_LETTERS | {"table": f"{name}2"},
    )
    target.feed(spec, [{"id": 1, name: "x"}, {"id": "bad"}])
    quoted = name.replace("`", "``")
    assert target.own.query(f"SELECT `{quoted}` FROM `{quoted}`") == [("x",)]
    assert target.own.count(f"{quoted}2") == 1


def test_the_grants_that_check_asks_for_are_enough(kspec, target, account):
    target.execute("CREATE TABLE t (id bigint PRIMARY KEY, note text)")
    role = unique("role")
    target.own.execute(f"""CREATE ROLE {role}; GRANT {role} TO {account};
        GRANT SELECT, INSERT (id) ON t TO {role};
        SET DEFAULT ROLE {role} {"FOR" if target.own.server.is_mariadb else "TO"} {account}""")
    spec = target.spec(ID_AND_NOTE, sink=UPSERT, errors=DEAD_LETTERS)
    grants = re.findall(r"GRANT (.*) TO <role>", kspec("check", spec, "--target", expect=1).stderr)
    on_t = [grant.split(" ON ")[0] for grant in grants if grant.endswith("`t`")]
    assert on_t == ["INSERT (`note`), UPDATE"]
    for grant in grants:
        target.own.execute(f"GRANT {grant} TO {account}")
    kspec("check", spec, "--target")
    target.feed(spec, [{"id": 1, "note": "a"}, {"id": "bad"}, {"id": 1, "note": "b"}])
    assert (target.rows("id, note"), target.rejected()) == ([(1, "b")], [1])


def test_a_lock_and_the_planned_ddl_suit_a_frozen_binary(kspec, target, producer, topic):
    fields = {"id": "string", "note": "string", "n": "decimal(9,2)", "flag": "boolean"}
    indexing = {"distribute": ["id"], "cluster": ["note"], "zonemap": ["n"], "partitions": 3}
    spec = target.spec(fields, topic, sink={"indexing": indexing, "create": False})
    target.own.execute(kspec("plan", spec, "--sql", "--offline").stdout)
    creation = target.own.query("SHOW CREATE TABLE t")[0][1]
    assert re.search(r"KEY `note` \(`note`\(191\)\),\s+KEY `n`.*BY KEY \(`?id`?\)", creation, re.S)
    kspec("lock", spec)
    send(producer, topic, [{"id": "a", "n": 1.5, "flag": True}])
    kspec.build(spec, "--frozen", "--offline").run("--until-end")
    assert target.rows("id, CONCAT(n), flag") == [("a", "1.50", 1)]


def imported(kspec, url, **options):
    config = {
        "name": unique("orders"),
        "connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector",
        "topics": "t",
        "connection.url": url,
        "value.converter": "org.apache.kafka.connect.json.JsonConverter",
        **options,
    }
    return kspec("import", kspec.write("connector.json", json.dumps(config))).stdout


@pytest.mark.parametrize(
    ("jdbc", "url"),
    [
        ("mysql://db/shop?useSSL=false&rewriteBatchedStatements=true", "db/shop?ssl-mode=disabled"),
        ("mysql://db:3307/shop?serverTimezone=UTC&characterEncoding=utf8", "db:3307/shop"),
        ("mysql://db/shop?user=me&password=s3cret&useSSL=true", "db/shop"),
        (
            "mysql://db/shop?requireSSL=true&connectTimeout=1500",
            "connect-timeout=2&ssl-mode=required",
        ),
        ("mysql://db/shop?useSSL=false&sslMode=VERIFY_IDENTITY", "ssl-mode=verify_identity"),
        ("mysql://db/shop?verifyServerCertificate=true", "verify_ca&ssl-ca=${DATABASE_CA_FILE}"),
        ("mysql:replication://a,b:3307/shop", "mysql://a,b:3307/shop"),
        ("mariadb://db/shop?useSsl=true", "ssl-mode=verify_identity"),
        ("mariadb://db/shop?useSsl=true&trustServerCertificate=true", "ssl-mode=required"),
        ("mariadb:sequential://a/shop?sslMode=verify-ca&serverSslCert=/ca", "verify_ca&ssl-ca=/ca"),
    ],
)
def test_jdbc_urls_are_imported(kspec, jdbc, url):
    text = imported(kspec, f"jdbc:{jdbc}")
    assert yaml.safe_load(text)["sink"]["dialect"] == "mysql"
    assert re.search(r'mysql://[^"\s]*', text)[0].endswith(url)
    assert "s3cret" not in text


def test_an_imported_spec_writes_to_the_table_that_connect_made(kspec, target):
    target.own.execute("""CREATE TABLE `t` (`Id` VARCHAR(256) NOT NULL, `paid` TINYINT NULL,
        `total` DECIMAL(65,2) NULL, `at` DATETIME(3) NULL, `note` TEXT NULL,
        `raw` VARBINARY(1024) NULL, PRIMARY KEY(`Id`))""")
    data = "org.apache.kafka.connect.data"
    fields = {
        "Id": ({"type": "string"}, "a"),
        "paid": ({"type": "boolean"}, True),
        "total": (
            {"type": "bytes", "name": f"{data}.Decimal", "parameters": {"scale": "2"}},
            "AJY=",
        ),
        "at": ({"type": "int64", "name": f"{data}.Timestamp"}, 1001),
        "note": ({"type": "string"}, "é"),
        "raw": ({"type": "bytes"}, "/w=="),
    }
    schema = {"type": "struct", "fields": [{"field": k, **v[0]} for k, v in fields.items()]}
    value = {"schema": schema, "payload": {name: each[1] for name, each in fields.items()}}
    options = {"insert.mode": "upsert", "pk.mode": "record_value", "pk.fields": "Id"}
    spec = kspec.spec(imported(kspec, "jdbc:mysql://db/shop", **options))
    target.feed(spec, [value, value])
    assert target.own.query("SELECT Id, paid, CONCAT(total), CONCAT(at), note, raw FROM t") == [
        ("a", 1, "1.50", "1970-01-01 00:00:01.001", "é", b"\xff")
    ]
