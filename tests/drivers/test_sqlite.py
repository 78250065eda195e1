"""SQLite's file: finding it, sharing it, and what can go wrong with it."""

import json
import os
import random
import resource

import pytest
import yaml

from tests.drivers.adapters import Sqlite, send
from tests.e2e.test_transactions import SCHEMA, TABLES, random_changes, read
from tests.support.process import unique
from tests.support.sinks import DEAD_LETTERS
from tests.support.source_log import SourceLog, row

ID = {"id": "int64"}
ID_AND_NOTE = {"id": "int64", "note": "string"}
# Root may write to anything, unless it gives this up.
NO_OVERRIDE = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)


@pytest.fixture
def target(kspec, request):
    with Sqlite(kspec, request.getfixturevalue) as opened:
        yield opened


def test_only_a_write_creates_or_changes_the_file(kspec, target):
    spec = target.spec(ID_AND_NOTE, errors=DEAD_LETTERS)

    def look():
        kspec("check", spec, "--target")
        kspec("lock", spec, "--target")
        kspec("check", spec, "--offline")
        target.feed(spec, [])
        return kspec("plan", spec, "--target").stdout

    assert 'INSERT OR FAIL INTO "t" ("id", "note") VALUES (?, ?)' in look()
    assert not list(kspec.folder.glob("test.db*"))
    target.execute("CREATE TABLE other (id)")
    before = target.path.read_bytes()
    look()
    assert target.path.read_bytes() == before
    target.feed(spec, [{"id": 1}])
    assert target.query("PRAGMA journal_mode") == [("wal",)]
    look()


def test_the_planned_ddl_makes_tables_that_fit(kspec, target, producer, topic):
    indexing = {"distribute": ["id", "note"], "cluster": ["note"], "zonemap": ["id", "note"]}
    sink = {"indexing": indexing, "mode": "upsert", "keys": ["id", "note"]}
    spec = target.spec(ID_AND_NOTE, topic, sink, errors=DEAD_LETTERS)
    with target.connect() as session:
        session.executescript(kspec("plan", spec, "--sql").stdout)
    assert target.rows("name", "pragma_index_list('t')") == [
        ("t(id)",),
        ("t(id, note)",),
        ("t(note)",),
    ]
    kspec("check", spec, "--target")
    send(producer, topic, [{"id": 1, "note": "a"}] * 2)
    assert "created" not in kspec("run", spec, "--until-end").stderr
    assert target.ids() == [1]


@pytest.mark.parametrize(
    ("url", "code", "words"),
    [
        ("nowhere/test.db", 3, "No such file or directory"),
        (".", 3, "it is a folder"),
        ("/dev/null", 3, "it is a device"),
        ("notes.txt", 1, "file is not a database"),
        (":memory:", 1, "plain path"),
        ("sqlite:///test.db", 1, "plain path"),
        ("postgresql://me:s3cret@db/shop", 1, "needs that server's sink.dialect"),
        ("host=db password=s3cret", 1, "plain path"),
        ("~/test.db", 1, "${HOME}"),
    ],
)
def test_a_wrong_path_is_told_and_nothing_is_made(kspec, target, url, code, words):
    notes = kspec.write("notes.txt", "no database\n" * 100)
    spec, env = target.spec(ID), {"DATABASE_URL": url}
    assert words in target.feed(spec, [{"id": 1}], env=env, expect=code).stderr
    assert words in kspec("check", spec, "--target", env=env, expect=code).stderr
    assert notes.read_text() == "no database\n" * 100
    made = {path.suffix for path in kspec.folder.iterdir()} - {".in", ".out", ".err", ".yaml"}
    assert made == {".txt"}


def test_a_missing_file_is_made_only_with_create_and_beside_the_spec(kspec, target):
    options = {"cwd": "/", "env": {"DATABASE_URL": "test.db"}}
    missing = target.feed(target.spec(ID, sink={"create": False}), [{"id": 1}], expect=3, **options)
    assert f"{target.path}: there is no such file" in missing.stderr
    made = target.feed(target.spec(ID), [{"id": 1}], **options)
    assert f"created the file {target.path}" in made.stderr
    assert target.ids() == [1]


@pytest.mark.parametrize(
    ("ddl", "words"),
    [
        ("CREATE VIEW t AS SELECT 1 AS id", "is a view"),
        ("CREATE VIRTUAL TABLE t USING fts5(id)", "is a virtual table"),
        ("CREATE TABLE T (id)", 'for its table "T"'),
        ("PRAGMA encoding = 'UTF-16'; CREATE TABLE t (id)", "UTF-16"),
    ],
)
def test_what_is_no_table_to_write_to(target, ddl, words):
    with target.connect() as session:
        session.executescript(ddl)
    assert words in target.feed(target.spec(ID), [{"id": 1}], expect=1).stderr


def test_mistakes_in_the_spec(kspec, target):
    sink = {"user": "me", "schema": "shop"}
    assert kspec("check", target.spec(ID, sink=sink), expect=1).stderr.count("remove it") == 2
    twins = target.spec({"id": "int64", "ID": "int64"})
    assert "for the same column" in kspec("check", twins, expect=1).stderr
    for text in ("INT); DROP TABLE t; --", "TEXT NOT NULL", "", "DECIMAL(1,2,3)"):
        spec = target.spec(ID, sink={"columns": {"id": text}})
        kspec("check", spec, expect=1)
    sink = {"columns": {"id": "decimal text(10, 2)", "note": "any"}}
    for _ in range(2):
        fed = target.feed(target.spec(ID_AND_NOTE, sink=sink), [{"id": 1, "note": "007"}])
        assert "warn" not in fed.stderr
    assert target.rows("id, note") == [("1", "007")] * 2


@pytest.mark.parametrize("part", ["file", "folder"])
def test_what_may_not_be_written_is_told(kspec, target, part):
    target.path = kspec.env["DATABASE_URL"] = kspec.write("data/test.db", "")
    target.execute("CREATE TABLE t (id INT)")
    locked, spec = target.path if part == "file" else target.path.parent, target.spec(ID)

    def run(*arguments, expect):
        command = [*NO_OVERRIDE, kspec.tool, *arguments, spec]
        return kspec.spawn(command, stdin='{"value": {"id": 1}}').wait(expect).stderr

    locked.chmod(0o555)
    assert "cannot write to" in run("check", "--target", expect=1)
    assert part in run("run", "--input", "-", expect=3)
    locked.chmod(0o755)
    run("run", "--input", "-", expect=0)
    assert target.ids() == [1]


def test_a_reader_neither_waits_nor_is_waited_for(target):
    spec = target.spec(ID)
    target.feed(spec, [{"id": 0}])
    with target.connect() as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM t").fetchall() == [(1,)]
        target.feed(spec, [{"id": number} for number in range(1, 1000)])
        assert reader.execute("SELECT count(*) FROM t").fetchall() == [(1,)]
    assert target.count() == 1000


def test_the_log_starts_over_during_a_backlog(kspec, target, producer, topic):
    producer.produce(topic, [{"id": n, "note": "x" * 200_000} for n in range(400)])
    running = kspec.start("run", target.spec(ID_AND_NOTE, topic))
    running.wait_until(lambda: target.count() == 400)
    assert target.path.with_name("test.db-wal").stat().st_size < 60e6
    running.stop()
    assert target.path.stat().st_size > 80e6
    assert target.query("PRAGMA INTEGRITY_CHECK") == [("ok",)]


def test_a_file_that_is_locked_outright_is_waited_for(kspec, target, producer, topic):
    target.execute("CREATE TABLE t (id INT)")
    send(producer, topic, [1])
    with target.connect() as rival:
        rival.execute("BEGIN EXCLUSIVE")
        running = kspec.start("run", target.spec(ID, topic), "--until-end")
        running.wait_for_log("(?s)is busy.*is busy")
    running.wait()
    assert target.ids() == [1]


def test_a_disk_that_takes_no_more_is_an_outage(kspec, target, producer, topic):
    """A limit on the size of its files stands for that."""
    spec = target.spec(ID_AND_NOTE, topic, errors="skip")
    running = kspec.spawn(["env", "--ignore-signal=XFSZ", kspec.tool, "run", spec])
    send(producer, topic, [0])
    running.wait_until(target.count)
    resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))
    send(producer, topic, [{"id": number, "note": "x" * 300_000} for number in (1, 2)])
    running.wait_for_log("disk.*retrying until it works")
    resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    running.wait_until(lambda: target.count() == 3)
    assert "bad record" not in running.stop().stderr
    assert (target.ids(), target.position()[0]) == ([0, 1, 2], 3)


def test_nothing_is_written_to_a_deleted_file(kspec, target, producer, topic):
    running = kspec.start("run", target.spec(ID, topic))
    send(producer, topic, [0])
    running.wait_until(target.count)
    for path in kspec.folder.glob("test.db*"):
        path.unlink()
    send(producer, topic, [1])
    running.wait_for_log("has been deleted or replaced")
    running.wait_until(lambda: 1 in target.ids() or running.returncode, "its answer")
    assert running.returncode or target.ids() == [0, 1], "it went on without the earlier rows"


def test_workers_and_pipelines_share_a_new_file(kspec, target, kafka, producer):
    topic, total = kafka.create_topic(partitions=4), 2000
    send(producer, topic, range(total), partitions=4)
    runtime = {"workers": 2, "batch": {"records": 50}}
    specs = [
        target.spec(ID, topic, {"table": table}, {"group": unique("group")}, runtime=runtime)
        for table in ("t", "u")
    ]
    for running in [kspec.start("run", spec, "--until-end") for spec in specs]:
        assert "locked" not in running.wait().stderr
    assert target.rows("id", "t") == target.rows("id", "u") == [(n,) for n in range(total)]


def replica_of(kspec, log, records, *tables):
    spec = {**log.spec(*tables), "runtime": {"batch": {"records": records}}}
    spec["sink"]["dialect"] = "sqlite"
    return kspec.spec(spec)


def test_every_read_of_a_replica_is_a_state_of_its_source(kspec, target, kafka, producer):
    chance = random.Random(1)
    target.execute(SCHEMA)
    log = SourceLog(kafka, {"accounts": 2, "entries": 3, "notes": 2, "ignored": 1})
    records = log.snapshot([("entries", row(0, 1)), *(("accounts", row(n)) for n in range(5))])
    log.send(producer, records)
    running = kspec.start("run", replica_of(kspec, log, 20, TABLES))
    running.wait_until(lambda: read(target, TABLES) == log.state(TABLES), "the snapshot")
    states, records = [log.state(TABLES)], []
    for _ in range(150):
        records += log.commit(*random_changes(chance, log, len(states)))
        states.append(log.state(TABLES))
    log.send(producer, records)

    def has_caught_up():
        state = read(target, TABLES)
        assert state in states
        return state == states[-1]

    running.wait_until(has_caught_up)
    assert " warn" not in running.stop().stderr


def test_a_replica_defers_the_keys_that_are_declared_so(kspec, target, kafka, producer):
    columns = "id INTEGER PRIMARY KEY, parent INT REFERENCES {} INITIALLY DEFERRED, amount INT"
    target.execute(
        f"CREATE TABLE a ({columns.format('b')}); CREATE TABLE b ({columns.format('A')})"
    )
    log = SourceLog(kafka, {"a": 1, "b": 1})
    records = log.snapshot([(table, row(n, n, n)) for table in "ab" for n in range(20)])
    log.send(producer, records + log.commit(("a", "c", row(20, 20)), ("b", "c", row(20, 20))))
    spec = replica_of(kspec, log, 7)
    kspec("run", spec, "--until-end")
    assert read(target, "ab") == log.state()

    log.send(producer, log.commit(("a", "c", row(30, 30))))
    assert "FOREIGN KEY" in kspec("run", spec, "--until-end", expect=1).stderr
    assert target.count("a") == 21


@pytest.mark.parametrize("action", ["", "ON UPDATE CASCADE ON DELETE CASCADE"])
def test_the_help_for_a_doubtful_foreign_key_works(kspec, target, kafka, action):
    spec = SourceLog(kafka, {"a": 1, "b": 1}).spec(replica_identity="full")
    spec["sink"]["dialect"] = "sqlite"
    del spec["source"]["registry"], spec["sink"]["keys"]
    spec = kspec.spec(spec)

    def check(clause):
        table = "CREATE TABLE {} (id INTEGER PRIMARY KEY, parent INT {}, amount INT)".format
        target.execute(table("a", "" if action else "REFERENCES b"))
        target.execute(table("b", f"REFERENCES a {clause}"))
        warnings = kspec("check", "--target", spec).stderr
        target.execute("DROP TABLE a; DROP TABLE b")
        return warnings

    remedy = "DEFERRABLE INITIALLY DEFERRED"
    assert remedy in check(f"{action} DEFERRABLE")
    assert "K0480" not in check(remedy)


def imported(kspec, url, expect=0, **options):
    config = {
        "name": unique("orders"),
        "connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector",
        "topics": "t",
        "connection.url": f"jdbc:sqlite:{url}",
        "value.converter": "org.apache.kafka.connect.json.JsonConverter",
        **options,
    }
    return kspec("import", kspec.write("connector.json", json.dumps(config)), expect=expect).stdout


def test_jdbc_urls_are_imported(kspec):
    for url in ("/data/a.db", "file:///data/a.db?journal_mode=WAL&busy_timeout=9"):
        text = imported(kspec, url, **{"connection.user": "me", "connection.password": "s3cret"})
        assert yaml.safe_load(text)["sink"]["dialect"] == "sqlite"
        assert '"/data/a.db"' in text
        assert "s3cret" not in text
    imported(kspec, ":memory:", expect=1)
    assert "date_class" in imported(kspec, "a.db?date_class=text", expect=1)


def test_an_imported_spec_writes_to_the_table_that_connect_made(kspec, target):
    target.run("""CREATE TABLE `t` (`Id` TEXT NOT NULL, `paid` INTEGER NULL, `total` NUMERIC NULL,
                  `at` NUMERIC NULL, `raw` BLOB NULL, PRIMARY KEY(`Id`))""")
    data = "org.apache.kafka.connect.data"
    decimal = {"type": "bytes", "name": f"{data}.Decimal", "parameters": {"scale": "2"}}
    fields = {
        "Id": ({"type": "string"}, "a"),
        "paid": ({"type": "boolean"}, True),
        "total": (decimal, "AJY="),
        "at": ({"type": "int64", "name": f"{data}.Timestamp"}, 1001),
        "raw": ({"type": "bytes"}, "/w=="),
    }
    schema = {"type": "struct", "fields": [{"field": k, **v[0]} for k, v in fields.items()]}
    value = {"schema": schema, "payload": {name: each[1] for name, each in fields.items()}}
    options = {"insert.mode": "upsert", "pk.mode": "record_value", "pk.fields": "Id"}
    target.feed(kspec.spec(imported(kspec, "test.db", **options)), [value, value])
    assert target.query("SELECT * FROM t") == [("a", 1, 1.5, 1001, b"\xff")]
