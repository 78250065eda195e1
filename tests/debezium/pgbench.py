"""A real Debezium follows pgbench's workload, while it and kspec are killed, and DDL is applied.

A reader of the copy has to find the balances equal at every read, and in the end every cell.
"""

import contextlib
import json
import os
import random
import re
import threading
import time

import pytest

from tests.debezium.replicate import converter
from tests.support import connect, mysql, postgres
from tests.support.kafka import JVM, jars
from tests.support.process import LOOPBACK, ROOT, run_tool, unique, wait_until
from tests.support.registry import Registry

SEED = int(os.environ.get("KSPEC_TEST_SEED", "1"))
ACCOUNTS, TELLERS, RATE = 2000, 10, 100
CATCH_UP = 90

# pgbench's own tables and transaction, with fewer accounts.
TABLES = """
    CREATE TABLE pgbench_branches (bid integer PRIMARY KEY, bbalance integer);
    CREATE TABLE pgbench_tellers (tid integer PRIMARY KEY, bid integer, tbalance integer,
        FOREIGN KEY (bid) REFERENCES pgbench_branches (bid));
    CREATE TABLE pgbench_accounts (aid integer PRIMARY KEY, bid integer, abalance integer,
        sponsor integer, FOREIGN KEY (bid) REFERENCES pgbench_branches (bid),
        FOREIGN KEY (sponsor) REFERENCES pgbench_accounts (aid));
    CREATE TABLE pgbench_history (tid integer, bid integer, aid integer, delta integer,
        FOREIGN KEY (tid) REFERENCES pgbench_tellers (tid),
        FOREIGN KEY (bid) REFERENCES pgbench_branches (bid),
        FOREIGN KEY (aid) REFERENCES pgbench_accounts (aid));
    CREATE TABLE rates (id integer PRIMARY KEY, rate integer);
    CREATE TABLE cities (id integer PRIMARY KEY, code integer UNIQUE);
    CREATE TABLE offices (id integer PRIMARY KEY, city integer,
        FOREIGN KEY (city) REFERENCES cities (id) ON UPDATE CASCADE ON DELETE CASCADE);
    CREATE TABLE desks (id integer PRIMARY KEY, office integer,
        FOREIGN KEY (office) REFERENCES offices (id) ON DELETE CASCADE);
"""
ROWS = f"""
    INSERT INTO pgbench_branches VALUES (1, 0);
    INSERT INTO pgbench_tellers VALUES {",".join(f"({n + 1}, 1, 0)" for n in range(TELLERS))};
    INSERT INTO pgbench_accounts
        VALUES {",".join(f"({n + 1}, 1, 0, NULL)" for n in range(ACCOUNTS))};
    UPDATE pgbench_accounts SET sponsor = aid + 1 WHERE aid < {ACCOUNTS};
    INSERT INTO rates VALUES (1, 1), (2, 2), (3, 3);
    INSERT INTO cities VALUES (1, 1), (2, 2), (3, 3);
    INSERT INTO offices VALUES (1, 1), (2, 2), (3, 3);
    INSERT INTO desks VALUES (1, 1), (2, 2), (3, 3);
    CREATE TABLE signals (id varchar(64) PRIMARY KEY, type varchar(32), data varchar(2048));
"""
TRANSFER = """
    BEGIN;
    UPDATE pgbench_accounts SET abalance = abalance + :delta WHERE aid = :aid;
    UPDATE pgbench_tellers SET tbalance = tbalance + :delta WHERE tid = :tid;
    UPDATE pgbench_branches SET bbalance = bbalance + :delta WHERE bid = 1;
    INSERT INTO pgbench_history VALUES (:tid, 1, :aid, :delta);
    COMMIT;
"""
RANGES = {"aid": (1, ACCOUNTS), "tid": (1, TELLERS), "delta": (-5000, 5000)}
BALANCES = """
    SELECT (SELECT coalesce(sum(abalance), 0) FROM pgbench_accounts),
           (SELECT coalesce(sum(tbalance), 0) FROM pgbench_tellers),
           (SELECT coalesce(sum(bbalance), 0) FROM pgbench_branches),
           (SELECT coalesce(sum(delta), 0) FROM pgbench_history)
"""
COPIED = [
    "pgbench_branches",
    "pgbench_tellers",
    "pgbench_accounts",
    "pgbench_history",
    "rates",
    "cities",
    "offices",
    "desks",
    "late",
]


class PostgresSource:
    format = "avro"
    pause = "pg_sleep(60) IS NULL"
    widening = "ALTER TABLE pgbench_tellers ALTER tbalance TYPE bigint"

    def __init__(self, stack, _folder):
        server = stack.enter_context(
            postgres.Postgres({**postgres.NOT_DURABLE, "wal_level": "logical"})
        )
        self.db = server.create_database()
        self.qualifier = "public"
        self.connector = {
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "plugin.name": "pgoutput",
            "database.port": server.port,
            "database.user": postgres.SUPERUSER,
            "database.password": postgres.PASSWORD,
            "database.dbname": self.db.name,
        }

    def transfer(self, folder, _rng):
        script = folder / "transfer.sql"
        variables = (
            f"\\set {name} random({low}, {high})\n" for name, (low, high) in RANGES.items()
        )
        script.write_text("".join(variables) + TRANSFER)
        options = ["--no-vacuum", "--client=3", "--time=1", f"--rate={RATE}", f"--file={script}"]
        run_tool([postgres.program("pgbench"), *options, self.db.url])


class MariaDbSource:
    format = "connect_json"
    pause = "SLEEP(60)"
    widening = "ALTER TABLE pgbench_tellers MODIFY tbalance bigint"

    def __init__(self, stack, folder):
        server = stack.enter_context(mysql.MySql(mysql.MARIADB, binlog=True))
        self.db = server.create_database()
        self.qualifier = self.db.name
        self.connector = {
            "connector.class": "io.debezium.connector.mariadb.MariaDbConnector",
            "database.port": server.port,
            "database.user": mysql.SUPERUSER,
            "database.password": mysql.PASSWORD,
            "database.server.id": 7,
            "database.include.list": self.db.name,
            "include.schema.changes": "false",
            "schema.history.internal": "io.debezium.storage.file.history.FileSchemaHistory",
            "schema.history.internal.file.filename": folder / "history",
        }

    def transfer(self, _folder, rng):
        with self.db.connect() as connection:
            for _ in range(RATE):
                script = TRANSFER
                for name, limits in RANGES.items():
                    script = script.replace(f":{name}", str(rng.randint(*limits)))
                mysql.run(connection, script)
                time.sleep(1 / RATE)


class Connect:
    """A worker that goes on from its offsets, which it saves seldom enough to repeat events."""

    def __init__(self, source, prefix, folder, kafka, registry):
        connector = {
            **source.connector,
            **converter("key", source.format, registry),
            **converter("value", source.format, registry),
            "name": prefix,
            "topic.prefix": prefix,
            "database.hostname": LOOPBACK,
            "provide.transaction.metadata": "true",
            "skipped.operations": "none",
            "signal.data.collection": f"{source.qualifier}.signals",
            "topic.creation.default.partitions": 3,
            "topic.creation.default.replication.factor": 1,
            "topic.creation.groups": "ordered",
            "topic.creation.ordered.include": f"{prefix}.transaction",
            "topic.creation.ordered.partitions": 1,
        }
        settings = {
            "plugin.discovery": "service_load",
            "offset.storage.file.filename": folder / "offsets",
            "offset.flush.interval.ms": 4000,
        }
        classpath = f"{jars(ROOT / 'tests/debezium/pom.xml')}/*"
        self._kafka, self._tables = kafka, f"{prefix}.{source.qualifier}."
        self._arguments = folder, kafka.brokers, classpath, JVM, settings, connector
        self.worker = connect.Worker(*self._arguments)

    def wait_for_topic(self):
        def has_topic():
            self.worker.check()
            return any(
                name.startswith(self._tables) for name in self._kafka.admin.list_topics().topics
            )

        wait_until(has_topic, "the snapshot", CATCH_UP)

    def restart(self, without=()):
        self.worker.close()
        for name in without:
            del self._arguments[-1][name]
        self.worker = connect.Worker(*self._arguments)


@contextlib.contextmanager
def repeating(action):
    """Calls it again and again, in a thread whose failure is the test's."""
    done, failures = threading.Event(), []

    def loop():
        try:
            while not done.is_set():
                action()
        except Exception as failure:
            failures.append(failure)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    if failures:
        raise failures[0]


def changes(source):
    """What happens to the source besides transfers."""
    tables = json.dumps({"data-collections": [f"{source.qualifier}.pgbench_accounts"]})
    return [
        "ALTER TABLE pgbench_accounts ADD note varchar(10) DEFAULT 'old'",
        "TRUNCATE rates; INSERT INTO rates VALUES (3, 30), (4, 40), (5, 50)",
        f"{source.widening}; UPDATE cities SET id = id + 10; DELETE FROM cities WHERE id = 13",
        f"INSERT INTO signals VALUES ('1', 'execute-snapshot', '{tables}')",
        "CREATE TABLE late (id integer PRIMARY KEY); INSERT INTO late VALUES (1), (2)",
        "UPDATE pgbench_accounts SET note = 'new' WHERE aid > 500",
    ]


def rows(database, table):
    return sorted(database.query(f"SELECT * FROM {table}"), key=str)


def replica_spec(source, prefix):
    return {
        "source": {
            "brokers": "${KAFKA_BROKERS}",
            "registry": "${SCHEMA_REGISTRY_URL}",
            "topics_regex": rf"{prefix}\.{source.qualifier}\.(?!signals).*",
            "key": source.format,
            "value": source.format,
            "properties": {"group.instance.id": "replica"},
        },
        "transforms": [
            {"debezium": {"transactions": f"{prefix}.transaction", "truncates": "truncate"}},
            {"regex_router": {"regex": r".*\.(.*)", "replacement": "$1"}},
        ],
        "sink": {
            "dialect": "postgres",
            "url": "${DATABASE_URL}",
            "keys_from": "key",
            "create": True,
            "evolve": "widen",
        },
        "runtime": {"batch": {"records": 1000}},
    }


@pytest.fixture(scope="module", name="postgres")
def target_server():
    with postgres.Postgres() as server:
        yield server


@pytest.fixture
def registry():
    with Registry() as server:
        yield server


@pytest.fixture
def stack():
    with contextlib.ExitStack() as entered:
        yield entered


@pytest.mark.parametrize("kind", [PostgresSource, MariaDbSource])
def test_a_reader_finds_the_balances_equal(kspec, kafka, registry, db, stack, tmp_path, kind):
    rng, prefix = random.Random(SEED), unique("bank")
    source = kind(stack, tmp_path)
    source.db.execute(TABLES + ROWS)
    db.execute(TABLES)
    debezium = Connect(source, prefix, tmp_path, kafka, registry)
    stack.callback(lambda: debezium.worker.close())
    program = kspec.jit(kspec.spec(replica_spec(source, prefix)))

    def wait_for(condition, what):
        running.wait_until(lambda: debezium.worker.check() or condition(), what, CATCH_UP)

    def wait_for_progress():
        count = db.count("pgbench_history")
        wait_for(lambda: db.count("pgbench_history") > count, "another transfer")

    reader, balances = stack.enter_context(db.connect(autocommit=True)), set()

    def read():
        (sums,) = reader.execute(BALANCES, prepare=False).fetchall()
        assert len(set(sums)) == 1, f"a reader saw the balances {sums}"
        balances.add(sums[0])
        time.sleep(0.01)

    debezium.wait_for_topic()
    copies = [running := program.start()]
    with repeating(read):
        with repeating(lambda: source.transfer(tmp_path, random.Random(rng.random()))):
            restarts = rng.sample(range(1, 6), 2)
            for step, change in enumerate(changes(source)):
                wait_for_progress()
                source.db.execute(change)
                time.sleep(rng.uniform(0, 2))
                if step in restarts:
                    debezium.restart()
                running.kill()
                copies.append(running := program.start())
            wait_for_progress()
        source.db.execute("INSERT INTO late VALUES (3)")
        wait_for(lambda: db.count("late") == 3, "the last change")
    running.stop()

    for table in COPIED:
        assert rows(db, table) == rows(source.db, table), table
    assert len(balances) > len(copies), "the reader saw too few states to prove anything"
    ends = [message.value() for message in kafka.consume(f"{prefix}.transaction")]
    repeats = len(ends) - len(set(ends))
    assert repeats, "the connector repeated nothing"
    print(f"{db.count('pgbench_history')} transfers, {len(balances)} states, {repeats} repeats")


@pytest.mark.parametrize("kind", [PostgresSource, MariaDbSource])
def test_a_snapshot_that_is_taken_again(kspec, kafka, registry, db, stack, tmp_path, kind):
    """The first waits at table `rates`, which comes after pgbench's."""
    source, prefix = kind(stack, tmp_path), unique("bank")
    source.db.execute(TABLES + ROWS + "INSERT INTO pgbench_history VALUES (1, 1, 1, 0)")
    db.execute(TABLES)
    option, table = "snapshot.select.statement.overrides", f"{source.qualifier}.rates"
    pause = {option: table, f"{option}.{table}": f"SELECT * FROM {table} WHERE {source.pause}"}
    source.connector |= pause
    debezium = Connect(source, prefix, tmp_path, kafka, registry)
    stack.callback(lambda: debezium.worker.close())
    spec = replica_spec(source, prefix)
    spec["source"]["properties"] = {"topic.metadata.refresh.interval.ms": 1000}
    spec = kspec.spec(spec)

    def wait_for(condition, what):
        running.wait_until(lambda: debezium.worker.check() or condition(), what, CATCH_UP)

    debezium.wait_for_topic()
    running = kspec.start("run", spec)
    wait_for(lambda: db.count("cities") == 3, "the first rows")
    source.db.execute("DELETE FROM cities WHERE id = 1")
    debezium.restart(without=pause)
    stopped = running.wait(expect=1, timeout=CATCH_UP).stderr
    (moment,) = re.findall(r"had not finished.* --reset (\d+)", stopped)

    copied = COPIED[:-1]
    db.execute(f"TRUNCATE {', '.join(copied)}")
    kspec("offsets", spec, "--reset", moment)
    running = kspec.start("run", spec)
    wait_for(lambda: all(rows(db, each) == rows(source.db, each) for each in copied), "equal rows")
