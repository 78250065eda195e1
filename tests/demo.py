"""`make demo`: builds specs/enriched-transactions and streams records through it."""

import contextlib
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from tests.support import transactions
from tests.support.kspec import RELEASE
from tests.support.mock_cluster import MockCluster
from tests.support.postgres import Postgres, program
from tests.support.process import ROOT, exit_on_sigterm, tethered
from tests.support.producer import Producer
from tests.support.registry import Registry

RECORDS = 500_000
DISTINCT_RECORDS = 10_000
PARTITIONS = 20  # The in-process cluster keeps 5 MB of each, and these hold about 3.
SPEC = transactions.SPEC.relative_to(ROOT)
SAMPLE = f"""SELECT DISTINCT "TXN_TS", "ITEM", "COST", "NAME", "LOCATION.CITY"
FROM "{transactions.TABLE}" ORDER BY 1 LIMIT 5"""


def heading(text):
    print(f"\n\033[1m{text}\033[0m" if sys.stdout.isatty() else f"\n== {text}", flush=True)


def run(command, env, shown=None):
    """Runs a command on the demo's own terminal, and returns the seconds that it took."""
    if shown:
        print(f"$ {shown}", flush=True)
    started = time.perf_counter()
    done = subprocess.run(tethered(command), env={**os.environ, **env}, cwd=ROOT, check=False)
    if done.returncode != 0:
        sys.exit(f"demo: {Path(command[0]).name} exited with code {done.returncode}")
    return time.perf_counter() - started


def demonstrate(db, cluster, registry, binary):
    env = {
        "KAFKA_BROKERS": cluster.brokers,
        "SCHEMA_REGISTRY_URL": registry.url,
        "DATABASE_URL": db.url,
    }

    heading(f"Producing {RECORDS:,} Avro records to {transactions.TOPIC}")
    topic = cluster.create_topic(transactions.TOPIC, PARTITIONS)
    messages = transactions.serialise(transactions.sample(DISTINCT_RECORDS), registry)
    transactions.fill(Producer(cluster.brokers), topic, messages, RECORDS, PARTITIONS)

    heading(f"The spec, {SPEC}")
    print(textwrap.indent(transactions.SPEC.read_text(), "  "), end="")

    heading("Compiling it")
    run([RELEASE, "plan", SPEC], env, f"kspec plan {SPEC}")
    print()
    seconds = run([RELEASE, "build", SPEC, "-o", binary], env, f"kspec build {SPEC}")
    print(f"A static binary of {binary.stat().st_size / 1e6:.1f} MB, in {seconds:.1f} s")

    heading("Running it")
    seconds = run([binary, "--until-end"], env, f"./{binary.name} --until-end")

    heading(f'The table, "{transactions.TABLE}"')
    run([program("psql"), "--no-psqlrc", "--pset=pager=off", "-c", SAMPLE, db.url], {})
    if (rows := db.count(transactions.TABLE)) != RECORDS:
        sys.exit(f"demo: the table has {rows:,} rows, not {RECORDS:,}")
    print(f"{rows:,} rows in {seconds:.2f} s, start-up included: {rows / seconds:,.0f} a second.")


def main():
    exit_on_sigterm()
    heading("Starting a throwaway PostgreSQL, Kafka cluster and schema registry")
    with (
        contextlib.suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="kspec-demo-") as folder,
        Postgres() as postgres,
        MockCluster() as cluster,
        Registry() as registry,
    ):
        db = postgres.create_database()
        demonstrate(db, cluster, registry, Path(folder) / transactions.FOLDER.name)
    print("The servers are stopped and their files removed.")


if __name__ == "__main__":
    main()
