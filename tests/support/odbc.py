"""Connection strings for ODBC: to a real server if the environment names one, or a stand-in."""

import os

from tests.support.postgres import PASSWORD, USER
from tests.support.process import BUILD, LOOPBACK

STAND_IN = BUILD / "tests" / "odbc_stand_in"


def stand_in_string(db, dialect):
    """Has PostgreSQL play the dialect's part; see odbc_stand_in.c.

    Protocol 7.4-0 keeps its driver from hiding a failed statement behind a savepoint."""
    return (
        f"Driver={STAND_IN};StandIn={dialect.title()};Server={LOOPBACK};Port={db.server.port};"
        f"Database={db.name};Protocol=7.4-0;CommLog=0;UID={USER};PWD={PASSWORD}"
    )


def real_string(dialect):
    return os.environ.get(f"KSPEC_TEST_{dialect.upper()}")
