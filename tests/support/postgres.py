"""A throwaway PostgreSQL server, with SCRAM logins and TLS, and databases in it."""

import hashlib
import hmac
import os
import shutil
import signal
import tempfile
from base64 import b64encode
from pathlib import Path
from urllib.parse import urlencode

import psycopg
from psycopg import sql

from tests.support.process import LOOPBACK, Daemon, free_port, run_tool, tethered, unique
from tests.support.tls import Authority

USER = "kspec"  # An ordinary role that owns each test's database.
SUPERUSER = "postgres"
PASSWORD = "pg-s3cret"
DDL_LOCK = 0x6B737063, 1  # The advisory lock under which kspec creates and evolves tables.
NOT_DURABLE = {"fsync": "off", "full_page_writes": "off"}


def program(name):
    """The path of a program of the newest PostgreSQL installed, which Debian keeps off PATH."""
    if folder := os.environ.get("KSPEC_TEST_POSTGRES"):
        return Path(folder) / name
    found = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    newest = max(found, key=lambda path: float(path.parts[-3]), default=None)
    if not (path := newest or shutil.which(name)):
        raise RuntimeError(f"PostgreSQL's {name} is not installed; `make test` installs it")
    return path


def scram_verifier(password, rounds):
    """A password's stored form. Every login repeats its rounds."""
    salt = os.urandom(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds)
    client, server = (hmac.digest(salted, key, "sha256") for key in (b"Client Key", b"Server Key"))
    parts = salt, hashlib.sha256(client).digest(), server
    return "SCRAM-SHA-256${}:{}${}:{}".format(rounds, *(b64encode(part).decode() for part in parts))


class Postgres:
    """A context manager. `settings` are lines of postgresql.conf."""

    def __init__(self, settings=NOT_DURABLE, scram_rounds=4096):
        self._verifier = scram_verifier(PASSWORD, scram_rounds)
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="kspec-postgres-"))
        self.authority = Authority(self.folder)
        self._account = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._daemon = None
        identity = self.authority.issue("server")
        self._settings = {
            "port": self.port,
            "listen_addresses": LOOPBACK,
            "unix_socket_directories": "",
            "timezone": "UTC",
            "ssl": "on",
            "ssl_cert_file": identity.cert,
            "ssl_key_file": identity.key,
            "ssl_ca_file": self.authority.cert,
            **settings,
        }

    def __enter__(self):
        try:
            self._initdb()
            self.start()
            self.execute(f"CREATE ROLE {USER} LOGIN PASSWORD '{self._verifier}'")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def _initdb(self):
        (self.folder / "password").write_text(self._verifier)
        if self._account:
            for path in (self.folder, *self.folder.iterdir()):
                shutil.chown(path, self._account)
        options = ["--no-sync", "--no-locale", "--encoding=UTF8", "--auth=scram-sha-256"]
        command = [program("initdb"), *options, "--pwfile=password", "-U", SUPERUSER, "data"]
        run_tool(tethered(command, user=self._account), cwd=self.folder)

    def start(self):
        """Starts the server, on the same port each time, unless it is running."""
        if self._daemon and self._daemon.running:
            return
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        self._daemon = Daemon(
            [program("postgres"), "-D", "data", *options],
            self.folder / "log",
            user=self._account,
            death_signal="QUIT",
        )
        conninfo = self.url().encode()
        self._daemon.wait_ready(
            lambda: psycopg.pq.PGconn.ping(conninfo) == psycopg.pq.Ping.OK, "PostgreSQL"
        )

    def stop(self):
        """A fast shutdown, as in a restart for maintenance."""
        self._daemon.stop(signal.SIGINT)

    def crash(self):
        """An immediate shutdown: the next start recovers from the write-ahead log."""
        if self._daemon:
            self._daemon.stop(signal.SIGQUIT)

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def url(self, database="postgres", user=SUPERUSER, password=PASSWORD, **parameters):
        query = urlencode({"sslmode": "disable", **parameters})
        return f"postgresql://{user}:{password}@{LOOPBACK}:{self.port}/{database}?{query}"

    def execute(self, statement, database="postgres"):
        """Runs a statement as the superuser."""
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def create_database(self):
        name = unique("test")
        self.execute(f"CREATE DATABASE {name} OWNER {USER}")
        return Database(self, name)


class Database:
    """One database, seen by its owner. Its connection is reopened after a restart."""

    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.url = server.url(name, USER)
        self.tls_url = server.url(
            name,
            USER,
            sslmode="verify-full",
            sslrootcert=server.authority.cert,
            channel_binding="require",
        )
        self._connection = None

    def connect(self, **options):
        """A connection of the caller's own, for holding locks or transactions open."""
        return psycopg.connect(self.url, **options)

    def _connected(self):
        if self._connection:
            try:
                self._connection.execute("")
                return self._connection
            except psycopg.OperationalError:
                self._connection.close()
        self._connection = self.connect(autocommit=True, prepare_threshold=None)
        return self._connection

    def execute(self, statement, parameters=None):
        return self._connected().execute(statement, parameters)

    def query(self, statement, parameters=None):
        """Rows as tuples of Python values."""
        return self.execute(statement, parameters).fetchall()

    def value(self, statement, parameters=None):
        [(only,)] = self.query(statement, parameters)
        return only

    def text(self, statement):
        """Rows as tuples of the text that PostgreSQL prints, with None for NULL."""
        result = self.execute(statement).pgresult
        cells = (
            (result.get_value(row, column) for column in range(result.nfields))
            for row in range(result.ntuples)
        )
        return [tuple(None if cell is None else cell.decode() for cell in row) for row in cells]

    def count(self, table):
        """The number of rows: 0 while the table does not exist."""
        try:
            return self.value(sql.SQL("SELECT count(*) FROM {}").format(sql.Identifier(table)))
        except psycopg.errors.UndefinedTable:
            return 0

    def columns(self, *table):
        """(name, type) pairs of a table, given as a name or as a schema and a name."""
        return self.query(
            """SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
               WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum""",
            [sql.Identifier(*table).as_string()],
        )

    def drop(self):
        if self._connection:
            self._connection.close()
        self.server.start()
        self.server.execute(f"DROP DATABASE {self.name} WITH (FORCE)")
