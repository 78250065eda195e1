"""Debezium captures tables, kspec copies them, and the copies have to be equal."""

import json
import re

import pytest

from tests.debezium import columns
from tests.support import connect
from tests.support.kafka import JVM, jars
from tests.support.postgres import PASSWORD, SUPERUSER
from tests.support.process import LOOPBACK, ROOT, unique, wait_until
from tests.support.registry import Registry, route

JSON = "org.apache.kafka.connect.json.JsonConverter"
LAST = 999_999  # The id of each table's last change.
TYPES = (
    "CREATE TYPE mood AS ENUM ('glad', 'so so'); CREATE DOMAIN positive AS int CHECK (VALUE > 0)"
)
LARGE = {
    "toast": columns.LARGE,
    "toast_full": {**columns.LARGE, **columns.LARGE_WITHOUT_PLACEHOLDER},
    "toast_hidden": columns.LARGE_WITHOUT_PLACEHOLDER,
}

# A format, the connector's settings, and the values that only those settings carry unchanged.
CONNECTORS = {
    "defaults": ("connect_json", {}, {"time": ["24:00"]}),
    "structured": (
        "avro",
        {"time.precision.mode": "structured", "tombstones.on.delete": "false"},
        {"interval": ["1 year 2 mons -3 days 04:05:06.789"], "timetz": ["24:00-01:30"]},
    ),
    "strings": (
        "avro",
        {
            "time.precision.mode": "isostring",
            "interval.handling.mode": "string",
            "hstore.handling.mode": "map",
        },
        {"interval": ["1 year 2 mons -3 days 04:05:06.789"]},
    ),
}


@route("POST", f"{connect.APICURIO_API}/groups/*/artifacts")
def register_artifact(store, request, _group):
    subject = request.headers["x-registry-artifactid"]
    version = store.register(subject, {"schema": json.dumps(request.body)})
    return {"id": subject, "globalId": version.id, "contentId": version.id}


def column_of(type_):
    """A name that Avro takes."""
    return "a_" + re.sub(r"\W+", "_", type_.replace("[]", "_array")).strip("_").lower()


def declarations(types):
    return ", ".join(f"{column_of(name)} {name}" for name in types)


class Source:
    """A database that Debezium follows. Its first rows arrive as a snapshot."""

    def __init__(self, db, more_values):
        self.db = db
        self.prefix = unique("source")
        self.samples = {
            table: {name: values + more_values.get(name, []) for name, values in types.items()}
            for table, types in {
                "plain": columns.PLAIN,
                "times": columns.TIMES,
                "extended": columns.EXTENDED,
            }.items()
        }
        key = "id integer PRIMARY KEY"
        self.tables = {
            **{table: f"{key}, {declarations(types)}" for table, types in self.samples.items()},
            **{table: f"{key}, note text, {declarations(types)}" for table, types in LARGE.items()},
            "stock": "id integer, place text, amount integer NOT NULL, PRIMARY KEY (id, place)",
        }
        db.execute(TYPES)
        for table, definition in self.tables.items():
            db.execute(f"CREATE TABLE {table} ({definition})")
        db.execute("ALTER TABLE toast_full REPLICA IDENTITY FULL")
        self._fill(0)

    def _fill(self, first):
        for table, types in self.samples.items():
            for row in range(max(map(len, types.values())) + 1):
                cells = [values[row] if row < len(values) else None for values in types.values()]
                marks = ", %s" * len(cells)
                self.db.execute(f"INSERT INTO {table} VALUES ({first + row}{marks})", cells)
        for table, types in LARGE.items():
            large = ", ".join(types.values())
            self.db.execute(
                f"INSERT INTO {table} SELECT id, 'first', large.*"
                f" FROM generate_series({first}, {first + 2}) AS id,"
                f" (SELECT {large} {columns.WORDS}) AS large"
            )
        self.db.execute(
            f"INSERT INTO stock SELECT n, 'a', n FROM generate_series({first}, {first + 9}) AS n"
        )

    def change(self):
        self._fill(100)
        self.db.execute("""
            UPDATE plain SET id = id + 200 WHERE id = 100;
            DELETE FROM plain WHERE id = 1;
            UPDATE toast SET note = 'large values unchanged' WHERE id IN (0, 100);
            UPDATE toast SET a_text = 'short', a_jsonb = NULL WHERE id = 1;
            UPDATE toast_full SET note = 'large values unchanged' WHERE id = 0;
            UPDATE toast_full SET id = 200 WHERE id = 100;
            DELETE FROM toast_full WHERE id = 1;
            UPDATE toast_hidden SET note = 'large values unchanged' WHERE id = 0;
            TRUNCATE stock;
            INSERT INTO stock SELECT n, 'b', n FROM generate_series(1, 9) AS n;
            UPDATE stock SET place = 'c' WHERE id < 4;
            UPDATE stock SET amount = amount + 1 WHERE id % 2 = 0;
            DELETE FROM stock WHERE id IN (2, 5);
            INSERT INTO stock VALUES (5, 'b', 50);
        """)
        for table in self.tables:
            rest = ", 'z', 0" if table == "stock" else ""
            self.db.execute(f"INSERT INTO {table} VALUES ({LAST}{rest})")

    def topic(self, table):
        return f"{self.prefix}.public.{table}"

    def connector(self):
        return {
            "name": self.prefix,
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "plugin.name": "pgoutput",
            "slot.name": self.prefix,
            "topic.prefix": self.prefix,
            "database.hostname": LOOPBACK,
            "database.port": self.db.server.port,
            "database.user": SUPERUSER,
            "database.password": PASSWORD,
            "database.dbname": self.db.name,
            "table.include.list": ",".join(f"public.{table}" for table in self.tables),
            "skipped.operations": "none",
        }


def converter(part, format_, registry):
    if format_ == "avro":
        registers = {f"{part}.converter.apicurio.registry.auto-register": "true"}
        return {**connect.avro_converter(part, registry), **registers}
    return {f"{part}.converter": JSON}


@pytest.fixture(scope="module")
def registry():
    with Registry() as server:
        yield server


@pytest.fixture(scope="module")
def worker(tmp_path_factory, kafka):
    classpath = f"{jars(ROOT / 'tests/debezium/pom.xml')}/*"
    settings = {"plugin.discovery": "service_load"}
    worker = connect.Worker(
        tmp_path_factory.mktemp("connect"), kafka.brokers, classpath, JVM, settings
    )
    worker.wait_ready()
    yield worker
    worker.close()


@pytest.fixture(scope="module", params=CONNECTORS)
def source(request, postgres, kafka, registry, worker):
    """One whose changes are all in Kafka."""
    format_, settings, more_values = CONNECTORS[request.param]
    source = Source(postgres.create_database(), more_values)
    source.format = format_
    topics = [kafka.create_topic(source.topic(table)) for table in source.tables]
    connector = {**source.connector(), **settings}
    for part in ("key", "value"):
        connector.update(converter(part, format_, registry))

    def wait_for(condition, what):
        wait_until(lambda: worker.check() or condition(), what)

    worker.add(connector)
    wait_for(lambda: all(map(kafka.end_offset, topics)), "the snapshot")
    source.change()

    # One producer sends all the changes in order, and this is the last.
    source.db.execute(f"INSERT INTO stock VALUES ({LAST}, 'the end', 0)")
    stock = source.topic("stock")
    wait_for(lambda: b"the end" in (kafka.consume(stock)[-1].key() or b""), "the last change")
    worker.remove(connector)
    return source


def replicate(kspec, source, table, identity="any", expect=0, **sink):
    spec = {
        "source": {
            "brokers": "${KAFKA_BROKERS}",
            "registry": "${SCHEMA_REGISTRY_URL}",
            "topics": source.topic(table),
            "group": f"{source.topic(table)}-{kspec.folder.name}",
            "key": source.format,
            "value": source.format,
        },
        "transforms": [{"debezium": {"truncates": "truncate", "replica_identity": identity}}],
        "sink": {
            "dialect": "postgres",
            "url": "${DATABASE_URL}",
            "table": table,
            "mode": "upsert",
            "keys_from": "key",
            **sink,
        },
    }
    return kspec("run", kspec.spec(spec), "--until-end", expect=expect).stderr


def differences(original, copy, table, cast=False):
    """The cells whose text differs, as (row, column, original, copy)."""
    types = dict(original.columns(table))
    cells = ", ".join(f"{name}::{type_}" if cast else name for name, type_ in types.items())
    order = "id, place" if "place" in types else "id"
    rows = [db.text(f"SELECT {cells} FROM {table} ORDER BY {order}") for db in (original, copy)]
    assert [row[0] for row in rows[1]] == [row[0] for row in rows[0]]
    return [
        (pair[0][0], name, *(cell and cell[:60] for cell in cells))
        for pair in zip(*rows, strict=True)
        for name, *cells in zip(types, *pair, strict=True)
        if cells[0] != cells[1]
    ]


def create_like_source(db, source, table):
    db.execute(TYPES)
    db.execute(f"CREATE TABLE {table} ({source.tables[table]})")


@pytest.mark.parametrize("table", ["plain", "times", "extended", "toast", "toast_full", "stock"])
def test_a_table_like_the_source_ends_up_equal(kspec, kafka, registry, source, db, table):
    create_like_source(db, source, table)
    replicate(kspec, source, table, identity="full" if table == "toast_full" else "any")
    assert differences(source.db, db, table) == []


def test_a_created_table_holds_the_same_times(kspec, kafka, registry, source, db):
    replicate(kspec, source, "times", create=True)
    created = dict(db.columns("times"))
    assert (created["a_interval"], created["a_timetz"]) == ("interval", "time with time zone")
    assert differences(source.db, db, "times", cast=True) == []


def test_values_that_debezium_hides_are_not_lost_silently(kspec, kafka, registry, source, db):
    create_like_source(db, source, "toast_hidden")
    refusal = replicate(kspec, source, "toast_hidden", identity="full", expect=1)
    assert "lacks REPLICA IDENTITY FULL" in refusal

    # Each run stops at one more column, whose stored value is then given up.
    stop = re.compile(r'column "(\w+)": the source sends NULL')
    given_up = set()
    while found := stop.search(replicate(kspec, source, "toast_hidden", expect=None)):
        assert found[1] not in given_up
        db.execute(f"UPDATE toast_hidden SET {found[1]} = NULL WHERE id = 0")
        given_up.add(found[1])
    assert given_up
    assert {name for _, name, _, _ in differences(source.db, db, "toast_hidden")} == given_up
