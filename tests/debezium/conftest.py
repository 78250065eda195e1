"""The PostgreSQL of these tests is conda-forge's, since Debian 12 has no pgvector."""

import os
import tempfile
from pathlib import Path

import pytest

from tests.support.postgres import NOT_DURABLE, Postgres
from tests.support.process import run_tool

PACKAGES = ["postgresql", "postgis", "pgvector"]
EXTENSIONS = ["citext", "hstore", "ltree", "postgis", "vector"]


@pytest.fixture(scope="session")
def installation():
    """Unless KSPEC_TEST_POSTGRES names one. It lies where the server's account can read it."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        if "KSPEC_TEST_POSTGRES" not in os.environ:
            Path(folder).chmod(0o755)
            prefix = Path(folder) / "postgres"
            run_tool(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *PACKAGES])
            patch.setenv("KSPEC_TEST_POSTGRES", str(prefix / "bin"))
        yield


@pytest.fixture(scope="session")
def postgres(installation):
    with Postgres({**NOT_DURABLE, "wal_level": "logical"}) as server:
        for extension in EXTENSIONS:
            server.execute(f"CREATE EXTENSION {extension}", "template1")
        yield server
