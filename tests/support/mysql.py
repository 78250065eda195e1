"""A throwaway MariaDB or MySQL server, with TLS, and databases in it.

MariaDB is Debian's. MySQL comes from conda-forge, through micromamba, when it is first asked for.
"""

import contextlib
import fcntl
import os
import shutil
import signal
import tempfile
from pathlib import Path
from urllib.parse import urlencode

import pymysql
from pymysql.constants import CLIENT, ER

from tests.support.process import CACHE, LOOPBACK, Daemon, free_port, run_tool, unique
from tests.support.tls import Authority

MARIADB = "mariadb"
FLAVOURS = (MARIADB, "mysql-8.4", "mysql-9")
USER = "kspec"  # An ordinary account, with every right in each test's database.
SUPERUSER = "admin"
PASSWORD = "my-s3cret"

NOT_DURABLE = {"innodb_flush_log_at_trx_commit": 0, "innodb_doublewrite": 0, "sync_binlog": 0}
ROW_BINLOG = {"log_bin": "binlog", "binlog_format": "ROW", "binlog_row_image": "FULL"}

# Global variables, for a server that changes whatever values it can.
CARELESS = {
    "sql_mode": "",
    "character_set_server": "latin1",
    "collation_server": "latin1_swedish_ci",
    "time_zone": "+05:30",
    "default_storage_engine": "MyISAM",
    "explicit_defaults_for_timestamp": 0,
}


def chosen_flavour():
    return os.environ.get("KSPEC_TEST_MYSQL", MARIADB)


def server_program(flavour):
    if flavour == MARIADB:
        if not (path := shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")):
            raise RuntimeError("MariaDB is not installed; `make test` installs it")
        return path
    prefix = CACHE / flavour
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{flavour}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin/mysqld").exists():
            if not shutil.which("micromamba"):
                raise RuntimeError("MySQL comes from conda-forge: put micromamba on the PATH")
            package = flavour.replace("mysql-", "mysql-server=")
            run_tool(["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", package])
    return prefix / "bin/mysqld"


class MySql:
    """A context manager. `flavour` is one of FLAVOURS, and `settings` are the server's options."""

    def __init__(self, flavour=None, settings=NOT_DURABLE, binlog=False):
        self.flavour = flavour or chosen_flavour()
        self.is_mariadb = self.flavour == MARIADB
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="kspec-mysql-"))
        self.socket = self.folder / "socket"
        self.authority = Authority(self.folder)
        self._daemon = None
        identity = self.authority.issue("server")
        self._settings = {
            "port": self.port,
            "bind_address": LOOPBACK,
            "socket": self.socket,
            "init_file": self.folder / "accounts.sql",
            "skip_name_resolve": 1,
            "server_id": 1,
            "performance_schema": 0,
            "ssl_cert": identity.cert,
            "ssl_key": identity.key,
            "ssl_ca": self.authority.cert,
            **({"character_set_server": "utf8mb4"} if self.is_mariadb else {"mysqlx": 0}),
            **(ROW_BINLOG if binlog else {"skip_log_bin": None}),
            **settings,
        }

    def __enter__(self):
        try:
            self._initialise()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def _options(self):
        as_root = ["--user=root"] if os.geteuid() == 0 else []
        # A server that starts deletes the temporary tables that it finds, even another's.
        folders = [f"--datadir={self.folder / 'data'}", f"--tmpdir={self.folder}"]
        return ["--no-defaults", *folders, *as_root]

    def _initialise(self):
        (self.folder / "accounts.sql").write_text(
            f"CREATE USER IF NOT EXISTS {SUPERUSER} IDENTIFIED BY '{PASSWORD}';\n"
            f"CREATE USER IF NOT EXISTS {USER} IDENTIFIED BY '{PASSWORD}';\n"
            f"GRANT ALL ON *.* TO {SUPERUSER} WITH GRANT OPTION;\n"
        )
        if self.is_mariadb:
            run_tool(["mariadb-install-db", *self._options(), "--skip-test-db", "--force"])
        else:
            run_tool([server_program(self.flavour), *self._options(), "--initialize-insecure"])

    def start(self):
        """Starts the server, on the same port each time, unless it is running."""
        if self._daemon and self._daemon.running:
            return
        settings = [
            f"--{name}" if value is None else f"--{name}={value}"
            for name, value in self._settings.items()
        ]
        command = [server_program(self.flavour), *self._options(), *settings]
        self._daemon = Daemon(command, self.folder / "log")
        self._daemon.wait_ready(self._answers, self.flavour)

    def _answers(self):
        with contextlib.suppress(pymysql.OperationalError), self.connect():
            return True
        return False

    def stop(self):
        """A clean shutdown, as in a restart for maintenance."""
        self._daemon.stop(signal.SIGTERM)

    def crash(self):
        """The next start recovers from the redo log."""
        if self._daemon:
            self._daemon.stop(signal.SIGKILL)

    @property
    def pid(self):
        return self._daemon.process.pid

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def url(self, database, user=USER, password=PASSWORD, **parameters):
        query = f"?{urlencode(parameters)}" if parameters else ""
        return f"mysql://{user}:{password}@{LOOPBACK}:{self.port}/{database}{query}"

    def connect(self, database=None, user=SUPERUSER, **options):
        """A session in UTC and strict mode, whatever the server's defaults."""
        return pymysql.connect(
            host=LOOPBACK,
            port=self.port,
            user=user,
            password=PASSWORD,
            database=database,
            ssl_disabled=True,
            client_flag=CLIENT.MULTI_STATEMENTS,
            init_command="SET time_zone = '+00:00', default_storage_engine = InnoDB,"
            " sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO'",
            **{"autocommit": True, **options},
        )

    def execute(self, statements, parameters=None):
        """Runs statements as the superuser, and returns the first one's rows."""
        with self.connect() as connection:
            return run(connection, statements, parameters)

    def configure(self, settings):
        """Changes global variables, in their order, for the sessions that come later."""
        for name, value in settings.items():
            self.execute(f"SET GLOBAL {name} = %s", [value])

    def create_database(self):
        name = unique("test")
        self.execute(f"CREATE DATABASE {name}; GRANT ALL ON {name}.* TO {USER}")
        return Database(self, name)


def run(connection, statements, parameters=None):
    """The first statement's rows, as tuples of Python values."""
    with connection.cursor() as cursor:
        cursor.execute(statements, parameters)
        return list(cursor.fetchall())


class Database:
    """One database, seen by the superuser. Its connection is reopened after a restart."""

    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.url = server.url(name, **{"ssl-mode": "disabled"})
        self.tls_url = server.url(
            name, **{"ssl-mode": "verify_identity", "ssl-ca": server.authority.cert}
        )
        self._connection = None

    def connect(self, **options):
        """A connection of the caller's own, for holding locks or transactions open."""
        return self.server.connect(self.name, **options)

    def query(self, statements, parameters=None):
        try:
            self._connection.ping(reconnect=False)
        except (AttributeError, pymysql.Error):
            self._connection = self.connect()
        return run(self._connection, statements, parameters)

    execute = query

    def value(self, statement, parameters=None):
        [(only,)] = self.query(statement, parameters)
        return only

    def count(self, table):
        """The number of rows: 0 while the table does not exist."""
        try:
            return self.value(f"SELECT count(*) FROM `{table}`")
        except pymysql.ProgrammingError as error:
            if error.args[0] != ER.NO_SUCH_TABLE:
                raise
            return 0

    def columns(self, table):
        """(name, type) pairs."""
        return [row[:2] for row in self.query(f"SHOW COLUMNS FROM `{table}`")]

    def sessions(self, condition="TRUE"):
        """The ids of the ordinary account's sessions in this database."""
        query = f"""SELECT id FROM information_schema.processlist
                    WHERE user = '{USER}' AND db = '{self.name}' AND ({condition})"""
        return [number for (number,) in self.query(query)]

    def lock_waits(self):
        """How many of the server's sessions wait for a row."""
        return int(self.query("SHOW STATUS LIKE 'Innodb_row_lock_current_waits'")[0][1])

    def end_sessions(self):
        for number in self.sessions():
            with contextlib.suppress(pymysql.OperationalError):  # It has just ended.
                self.execute(f"KILL {number}")

    def drop(self):
        self.server.start()
        self.end_sessions()
        self.execute(f"DROP DATABASE {self.name}")
        self._connection.close()
