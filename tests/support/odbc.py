"""The database behind the ODBC tests: a real one if the environment names it, else PostgreSQL."""

import os
import re

import pyodbc

from tests.support.postgres import PASSWORD, USER
from tests.support.process import BUILD, LOOPBACK, unique

STAND_IN = BUILD / "tests" / "odbc_stand_in"
DRIVER_VARIABLES = re.compile("ODBC|NLS_|ORACLE_|TNS_|NZ_|LD_LIBRARY_PATH")


def postgres_string(db, driver="PostgreSQL Unicode"):
    """Protocol 7.4-0 keeps the driver from hiding a failed statement behind a savepoint."""
    return (
        f"Driver={driver};Server={LOOPBACK};Port={db.server.port};Database={db.name};"
        f"Protocol=7.4-0;CommLog=0;UID={USER};PWD={PASSWORD}"
    )


def stand_in_string(db, dialect):
    """Has PostgreSQL play the dialect's part; see odbc_stand_in.c."""
    return f"{postgres_string(db, STAND_IN)};StandIn={dialect.title()}"


def real_string(dialect):
    return os.environ.get(f"KSPEC_TEST_{dialect.upper()}")


class OdbcDatabase:
    """A real server is shared, so each test has names of its own. In a statement, {table} and
    {letters} stand for them."""

    def __init__(self, dialect, db=None):
        """Without `db`, it is the real server."""
        self.dialect = dialect
        self.names = {"table": unique("rows"), "letters": unique("letters")}
        self.group = unique("group")
        self.env = {name: text for name, text in os.environ.items() if DRIVER_VARIABLES.match(name)}
        self.env["ODBC_URL"] = stand_in_string(db, dialect) if db else real_string(dialect)
        direct = postgres_string(db) if db else real_string(dialect)
        self._connection = pyodbc.connect(direct, autocommit=True)

    def execute(self, statement, *parameters):
        quoted = {key: f'"{name}"' for key, name in self.names.items()}
        return self._connection.execute(statement.format(**quoted), *parameters)

    def query(self, statement, *parameters):
        return [tuple(row) for row in self.execute(statement, *parameters)]

    def rows(self, *columns, table="{table}"):
        names = ", ".join(f'"{column}"' for column in columns)
        return sorted(self.query(f"SELECT {names} FROM {table}"), key=lambda row: row[0])

    def count(self):
        """0 while the table does not exist."""
        try:
            return int(self.query("SELECT count(*) FROM {table}")[0][0])
        except pyodbc.Error:
            return 0

    def close(self):
        for key in self.names:
            try:
                self.execute(f"DROP TABLE {{{key}}}")
            except pyodbc.Error:
                continue  # The test never made it.
        self._connection.close()
