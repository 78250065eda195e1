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
    """The one that KSPEC_TEST_POSTGRES names, or a new one that the server's account can read."""
    if prefix := os.environ.get("KSPEC_TEST_POSTGRES"):
        yield Path(prefix)
        return
    with tempfile.TemporaryDirectory(prefix="kspec-conda-") as folder:
        Path(folder).chmod(0o755)
        prefix = Path(folder) / "postgres"
        run_tool(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *PACKAGES])
        yield prefix


@pytest.fixture(scope="session")
def postgres(installation):
    with Postgres({**NOT_DURABLE, "wal_level": "logical"}, installation) as server:
        for extension in EXTENSIONS:
            server.execute(f"CREATE EXTENSION {extension}", "template1")
        yield server
