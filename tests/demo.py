"""`make demo`: builds specs/enriched-transactions and streams records through it.

`python -m tests.demo N` streams N of them.
"""

import math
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

DEFAULT_RECORDS = 500_000
DISTINCT_RECORDS = 10_000
RECORDS_A_PARTITION = 25_000  # About 3 MB, where the in-process cluster keeps 5.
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


def demonstrate(db, cluster, registry, binary, records):
    env = {
        "KAFKA_BROKERS": cluster.brokers,
        "SCHEMA_REGISTRY_URL": registry.url,
        "DATABASE_URL": db.url,
    }

    heading(f"Producing {records:,} Avro records to {transactions.TOPIC}")
    partitions = math.ceil(records / RECORDS_A_PARTITION)
    topic = cluster.create_topic(transactions.TOPIC, partitions)
    messages = transactions.serialise(transactions.sample(DISTINCT_RECORDS), registry)
    transactions.fill(Producer(cluster.brokers), topic, messages, records, partitions)

    heading(f"The spec, {SPEC}")
    print(textwrap.indent(transactions.SPEC.read_text().split("\ntests:")[0], "  "))

    heading("Compiling it")
    run([RELEASE, "plan", SPEC], env, f"kspec plan {SPEC}")
    print()
    seconds = run([RELEASE, "build", SPEC, "-o", binary], env, f"kspec build {SPEC}")
    print(f"A static binary of {binary.stat().st_size / 1e6:.1f} MB, in {seconds:.1f} s")

    heading("Running it")
    seconds = run([binary, "--until-end"], env, f"./{binary.name} --until-end")

    heading(f'The table, "{transactions.TABLE}"')
    run([program("psql"), "--no-psqlrc", "--pset=pager=off", "-c", SAMPLE, db.url], {})
    if (rows := db.count(transactions.TABLE)) != records:
        sys.exit(f"demo: the table has {rows:,} rows, not {records:,}")
    print(f"{rows:,} rows in {seconds:.2f} s, start-up included: {rows / seconds:,.0f} a second.")


def main(records=DEFAULT_RECORDS):
    exit_on_sigterm()
    heading("Starting a throwaway PostgreSQL, Kafka cluster and schema registry")
    with (
        tempfile.TemporaryDirectory(prefix="kspec-demo-") as folder,
        Postgres() as postgres,
        MockCluster() as cluster,
        Registry() as registry,
    ):
        db = postgres.create_database()
        demonstrate(db, cluster, registry, Path(folder) / transactions.FOLDER.name, records)
    print("The servers are stopped and their files removed.")


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("demo: interrupted")
