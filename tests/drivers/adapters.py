"""A SQL database, as the suite sees it. A new driver needs a subclass of Target, and a line in
TARGETS. Every test then runs on it, unless it needs a capability that the class says it lacks.

Tests write standard SQL with PostgreSQL's names for types. Keywords and functions are in capitals,
so that an adapter can tell names and types from them, and spell those its own way.
"""

import contextlib
import enum
import json
import os
import re
import sqlite3
import types
from datetime import datetime
from typing import ClassVar

import psycopg
import pymysql
import pyodbc

from tests.e2e.numbered import HASTY
from tests.support import mysql, sinks
from tests.support.odbc import real_string, stand_in_string
from tests.support.postgres import DDL_LOCK
from tests.support.process import PATIENCE, unique


class Capability(enum.Enum):
    CONSTRAINTS = "enforced constraints"
    TRIGGERS = "triggers"
    EMPTY_TEXT = "empty text"
    DROP_NOT_NULL = "dropping NOT NULL"
    POSTGRES_DDL = "PostgreSQL's DDL"
    POSTGRES_TYPES = "PostgreSQL's own kinds of types and tables"
    OWN_SERVER = "a server of the test's own"


class Target:
    """A context manager. Specs find it at ${DATABASE_URL}."""

    dialect: str
    lacks: ClassVar[dict] = {}  # Capabilities, each with the reason.
    spellings: ClassVar[dict] = {}  # Of types, and of the names in kspec's own tables.
    error: type  # What `run` raises.
    model_records = 400

    def __init__(self, kspec, fixture):
        """`fixture` gives pytest's fixture of that name."""
        self.kspec, self.fixture, self.group = kspec, fixture, unique("group")

    @property
    def db(self):
        """A PostgreSQL database, for the model and for the adapters that want one."""
        return self.fixture("db")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def run(self, statement):
        """Runs a statement as it is, and returns the cursor."""
        raise NotImplementedError

    def rejected(self):
        """The offsets of the dead letters, in the order that they were written."""
        raise NotImplementedError

    # With OWN_SERVER only.

    def rival(self, *statements):
        """A context manager: another session's transaction, which commits at the end."""
        raise NotImplementedError

    def is_waiting(self):
        """Does a session wait for a lock?"""
        raise NotImplementedError

    def end_sessions(self):
        """Ends all but the test's own."""
        raise NotImplementedError

    def retype(self, column, to):
        """Of table t."""
        self.execute(f"ALTER TABLE t ALTER {column} TYPE {to}")

    def holding_creation(self, statement):
        """A context manager, in which the statement's table is not there yet, and others wait."""
        return self.rival(statement)

    # The rest is the same for all.

    def spell(self, word):
        return self.spellings.get(word, word)

    def translate(self, statement):
        words = r"""'[^']*'|"[^"]*"|\b[a-z_]\w*(?:\[])?"""
        return re.sub(words, lambda word: self.spell(word[0]), statement)

    def execute(self, statements):
        self.run(self.translate(statements))

    def query(self, statement):
        return [tuple(row) for row in self.run(self.translate(statement)).fetchall()]

    def rows(self, columns, table="t"):
        return self.query(f"SELECT {columns} FROM {table} ORDER BY {columns}")

    def ids(self):
        return [int(number) for (number,) in self.rows("id")] if self.count() else []

    def count(self, table="t"):
        """0 while the table does not exist."""
        try:
            return int(self.query(f"SELECT COUNT(*) FROM {table}")[0][0])
        except self.error:
            return 0

    def position(self):
        """The stored offset and owner's epoch of the only partition."""
        columns = "next_offset, owner_epoch"
        [only] = self.query(f"SELECT {columns} FROM kspec_offsets WHERE group_id = '{self.group}'")
        return only

    def moving(self, change):
        """The statement that makes a change to the stored offsets."""
        return f"UPDATE kspec_offsets SET {change} WHERE group_id = '{self.group}'"

    def spec(self, fields, topic="t", sink=(), source=(), **sections):
        """From JSON values with those fields into table t, which it may create."""
        source = {
            "brokers": "${KAFKA_BROKERS}",
            "topics": [topic],
            "group": self.group,
            "properties": HASTY,
            "key": "string",
            "value": {"format": "json", "fields": fields},
            **dict(source),
        }
        place = {"dialect": self.dialect, "url": "${DATABASE_URL}", "table": "t", "create": True}
        return self.kspec.spec({"source": source, "sink": place | dict(sink), **sections})

    def feed(self, spec, values, **options):
        return sinks.feed(self.kspec, spec, sinks.values(values), **options)


class Postgres(Target):
    dialect = "postgres"
    error = psycopg.errors.UndefinedTable

    def __enter__(self):
        self.kspec.env["DATABASE_URL"] = self.db.url
        return self

    def run(self, statement):
        return self.db.execute(statement)

    def rejected(self):
        return sinks.rejected(self.db)

    @contextlib.contextmanager
    def rival(self, *statements):
        with self.db.connect() as session:
            for statement in statements:
                if statement.startswith("CREATE"):
                    session.execute("SELECT pg_advisory_xact_lock(%s::int, %s::int)", DDL_LOCK)
                session.execute(self.translate(statement))
            yield

    def is_waiting(self):
        return self.db.query("""SELECT 1 FROM pg_stat_activity
                                WHERE wait_event_type = 'Lock' AND datname = current_database()""")

    def end_sessions(self):
        self.db.execute("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                           WHERE datname = current_database() AND usename = user
                             AND pid <> pg_backend_pid()""")


OWN_NAMES = (
    "kspec_offsets",
    "group_id",
    "next_offset",
    "owner_epoch",
    "format_version",
    "value",
    "error",
)
ODBC_SPELLINGS = {
    "bigint": "NUMERIC(19)",
    "int": "NUMERIC(10)",
    "text": "VARCHAR(500)",
    "timestamptz": "TIMESTAMP",
    **{name: f'"{name.upper()}"' for name in OWN_NAMES},
}
NOT_POSTGRES = {Capability.POSTGRES_TYPES: "it is another database"}


class StandIn(Postgres):
    """PostgreSQL in the part of a database behind ODBC; see tests/support/odbc_stand_in.c."""

    model_records = 150  # Its driver takes a round trip for each row.

    def __enter__(self):
        self.kspec.env["DATABASE_URL"] = stand_in_string(self.db, self.dialect)
        return self

    def rejected(self):
        query = 'SELECT "OFFSET" FROM rejected WHERE "PIECE" = 0 ORDER BY "ID"'
        return [int(offset) for (offset,) in self.query(query)] if self.count("rejected") else []


class Oracle(StandIn):
    dialect = "oracle"
    lacks = NOT_POSTGRES | {Capability.EMPTY_TEXT: "it stores that as NULL"}
    spellings = ODBC_SPELLINGS | {"float8[]": "BYTEA"}
    document = "BLOB"


class Netezza(StandIn):
    dialect = "netezza"
    lacks = NOT_POSTGRES | {
        Capability.CONSTRAINTS: "it enforces only NOT NULL",
        Capability.TRIGGERS: "it has none",
        Capability.DROP_NOT_NULL: "its ALTER TABLE cannot",
    }
    spellings = ODBC_SPELLINGS | {"float8[]": "JSONB"}
    document = "JSONB"


def on_real_server(stand_in):
    """The same adapter for the scratch schema that KSPEC_TEST_<DIALECT> leads to."""

    class Real(stand_in):
        error = pyodbc.Error
        spellings = stand_in.spellings | {"float8[]": stand_in.document}
        lacks = stand_in.lacks | {
            Capability.POSTGRES_DDL: "it is the real server",
            Capability.OWN_SERVER: "the real one is shared",
        }

        def __enter__(self):
            variables = re.compile("ODBC|NLS_|ORACLE_|TNS_|NZ_|LD_LIBRARY_PATH")
            self.kspec.env |= {k: text for k, text in os.environ.items() if variables.match(k)}
            self.kspec.env["DATABASE_URL"] = real_string(self.dialect)
            self._connection = pyodbc.connect(real_string(self.dialect), autocommit=True)
            self._tables = ['"t"', '"rejected"']
            return self

        def __exit__(self, *_):
            for table in reversed(self._tables):
                with contextlib.suppress(pyodbc.Error):  # The test never made it.
                    self.run(f"DROP TABLE {table}")
            self._connection.close()

        def run(self, statement):
            return self._connection.execute(statement)

        def spell(self, word):
            return word if word[0] in "'\"" else self.spellings.get(word, f'"{word}"')

        def execute(self, statements):
            for statement in filter(str.strip, self.translate(statements).split(";")):
                self._tables += re.findall(r'CREATE TABLE ("\w+")', statement)
                self.run(statement)

    return Real


class MySql(Target):
    """MariaDB, or the server that KSPEC_TEST_MYSQL names."""

    dialect = "mysql"
    error = pymysql.ProgrammingError
    lacks = NOT_POSTGRES | {Capability.POSTGRES_DDL: "it has its own"}
    spellings: ClassVar[dict] = {
        "int": "BIGINT",  # A foreign key joins only equal types.
        "integer": "BIGINT",
        "text": "VARCHAR(500)",
        "timestamptz": "DATETIME(6)",
        "float8[]": "LONGTEXT",
        "serial": "INT AUTO_INCREMENT",
        **{name: name.upper() for name in OWN_NAMES},
    }

    has_exact_text = True  # As PostgreSQL has; otherwise the server's defaults apply.

    def __enter__(self):
        self.own = self.fixture("mysql_db")
        self.kspec.env["DATABASE_URL"] = self.own.url
        if self.has_exact_text:
            exact = "utf8mb4_nopad_bin" if self.own.server.is_mariadb else "utf8mb4_0900_bin"
            self.own.execute(f"ALTER DATABASE {self.own.name} COLLATE {exact}")
        return self

    def translate(self, statement):
        statement = re.sub(r"REFERENCES \w+\b(?! \()", r"\g<0> (id)", statement)
        statement = re.sub(r"(DEFERRABLE )?INITIALLY DEFERRED", "", statement)
        return super().translate(statement)

    def run(self, statement):
        rows = self.own.query(statement.strip().rstrip(";"))
        return types.SimpleNamespace(fetchall=lambda: rows)

    def rejected(self):
        query = "SELECT `OFFSET` FROM rejected WHERE PIECE = 0 ORDER BY ID"
        return [offset for (offset,) in self.query(query)] if self.count("rejected") else []

    @contextlib.contextmanager
    def rival(self, *statements):
        with self.own.connect(autocommit=False) as session:
            for statement in statements:
                mysql.run(session, self.translate(statement))
            yield
            session.commit()

    @contextlib.contextmanager
    def holding_creation(self, statement):
        with self.own.connect() as session:
            mysql.run(session, "SELECT GET_LOCK(CONCAT('kspec ', DATABASE()), 0)")
            yield
            mysql.run(session, statement)

    def is_waiting(self):
        is_busy = self.own.sessions("command <> 'Sleep'")
        return (is_busy and self.own.lock_waits()) or self.own.sessions("state LIKE '% lock'")

    def end_sessions(self):
        self.own.end_sessions()

    def retype(self, column, to):
        self.execute(f"ALTER TABLE t MODIFY {column} {to}")


sqlite3.register_converter("TIMESTAMPTZ", lambda text: datetime.fromisoformat(text.decode()))


class Sqlite(Target):
    """A file in the test's folder, which is not there until something writes to it."""

    dialect = "sqlite"
    error = sqlite3.OperationalError
    lacks = NOT_POSTGRES | {Capability.POSTGRES_DDL: "it has its own"}
    spellings: ClassVar[dict] = {"float8[]": "JSON TEXT", "int": "INTEGER"}

    def __enter__(self):
        self.path = self.kspec.folder / "test.db"
        self.kspec.env["DATABASE_URL"] = self.path
        self._runs, self._waits, spawn = [], 0, self.kspec.spawn

        def spawn_talkative(command, *arguments, **options):
            """Only its log shows that a program waits for the file."""
            if "run" not in command[1:2]:
                return spawn(command, *arguments, **options)
            self._runs.append(spawn([*command, "--log-level", "debug"], *arguments, **options))
            return self._runs[-1]

        self.kspec.spawn = spawn_talkative
        return self

    def connect(self):
        options = {"isolation_level": None, "detect_types": sqlite3.PARSE_DECLTYPES}
        return contextlib.closing(sqlite3.connect(self.path, PATIENCE, **options))

    def translate(self, statement):
        statement = re.sub(r"(UNIQUE \(\w+\)) DEFERRABLE( INITIALLY DEFERRED)?", r"\1", statement)
        statement = re.sub(r"(DEFERRABLE )?INITIALLY", "DEFERRABLE INITIALLY", statement)
        statement = re.sub(r"(\w+) ADD CHECK", r"\1 ADD spare CONSTRAINT \1_check CHECK", statement)
        statement = re.sub(r"ALTER TABLE (\w+) ADD (FOREIGN KEY [^;]*)", self._add_key, statement)
        return super().translate(statement)

    @staticmethod
    def _add_key(match):
        return f"""PRAGMA writable_schema = ON; UPDATE sqlite_schema
                   SET sql = SUBSTR(sql, 1, LENGTH(sql) - 1) || ', {match[2]})'
                   WHERE name = '{match[1]}'; PRAGMA writable_schema = RESET"""

    def run(self, statement):
        with self.connect() as session:
            rows = session.execute(statement).fetchall()
        return types.SimpleNamespace(fetchall=lambda: rows)

    def execute(self, statements):
        with self.connect() as session:
            session.executescript(f"BEGIN IMMEDIATE; {self.translate(statements)}; COMMIT")

    def count(self, table="t"):
        return super().count(table) if self.path.exists() else 0

    def rejected(self):
        query = 'SELECT "OFFSET" FROM rejected WHERE PIECE = 0 ORDER BY ID'
        return [offset for (offset,) in self.query(query)] if self.count("rejected") else []

    def _count_waits(self):
        return sum(each.stderr.count(" is busy") for each in self._runs)

    @contextlib.contextmanager
    def rival(self, *statements):
        with self.connect() as session:
            session.execute("BEGIN IMMEDIATE")
            for statement in statements:
                session.execute(self.translate(statement))
            self._waits = self._count_waits()
            yield
            session.execute("COMMIT")

    def is_waiting(self):
        return self._count_waits() > self._waits

    def end_sessions(self):
        """A file has none."""

    def retype(self, column, to):
        """Only a CHECK limits a length."""
        [length] = re.findall(r"\d+", to)
        self.execute(f"ALTER TABLE t ADD CHECK (LENGTH({column}) <= {length})")


TARGETS = [
    Postgres,
    MySql,
    Sqlite,
    *(on_real_server(each) if real_string(each.dialect) else each for each in (Oracle, Netezza)),
]


def send(producer, topic, values, partitions=1, **options):
    """Deals JSON values over the partitions. A number stands for a value with that id."""
    for index, value in enumerate(values):
        text = json.dumps(value if isinstance(value, dict) else {"id": value})
        producer.send(topic, text.encode(), partition=index % partitions, **options)
    producer.flush()
