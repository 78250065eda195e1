"""Kafka to MariaDB and MySQL with a built binary, against the fastest bare client.

kspec's time is that of the whole process. The bare client has its rows ready in memory, and tries
each way that changes no value, which LOAD DATA LOCAL does. MySQL needs micromamba.
"""

import contextlib
import os
import tempfile
from datetime import UTC, datetime

from tests.bench.measure import DURABLE_MYSQL, Figure, interleave, run_measured
from tests.support import transactions
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.mysql import MARIADB, PASSWORD, MySql
from tests.support.process import BUILD, run_tool, unique
from tests.support.producer import Producer
from tests.support.registry import Registry

DISTINCT_RECORDS = 10_000  # As bare_mysql.c has it.
BACKLOG = int(os.environ.get("KSPEC_BENCH_ROWS", "1000000"))
ROUNDS = int(os.environ.get("KSPEC_BENCH_ROUNDS", "5"))
SERVERS = os.environ.get("KSPEC_TEST_MYSQL", f"{MARIADB} mysql-9").split()
PARTITIONS = 4


def line_of(value):
    place = value["LOCATION"] or {}
    at = datetime.fromtimestamp(value["TXN_TS"] / 1000, UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    texts = [value[name] for name in ("ITEM", "COST", "CARD_TYPE", "CUST_ID", "NAME", "EMAIL")]
    return "\t".join(str(cell or "") for cell in (at, *texts, *map(place.get, ("CITY", "PLANET"))))


def checksum(db, table):
    columns = ", ".join(f"QUOTE(`{name}`)" for name, _ in db.columns(table))
    return db.query(f"SELECT count(*), sum(CRC32(CONCAT({columns}))) FROM `{table}`")


def compare(kspec, db, binary, table, rows):
    peaks = []

    def drain():
        db.execute(f"DROP TABLE IF EXISTS `{table}`")
        command = [binary, "--until-end", "--group", unique("bench")]
        seconds, megabytes = run_measured(kspec, command, {"DATABASE_URL": db.url})
        peaks.append(megabytes)
        return seconds

    def bare(method):
        db.execute(f"DROP TABLE IF EXISTS bare; CREATE TABLE bare LIKE `{table}`")
        arguments = db.server.port, db.name, method, BACKLOG // DISTINCT_RECORDS
        command = [BUILD / "bench" / "bare_mysql", *arguments]
        return float(run_tool(command, input=rows, env={"MYSQL_PWD": PASSWORD}))

    methods = ["array"] if db.server.is_mariadb else ["text", "prepared"]
    contenders = {"kspec": drain} | {each: lambda each=each: bare(each) for each in methods}
    seconds = interleave(contenders, ROUNDS)
    assert checksum(db, table) == checksum(db, "bare"), "the two tables differ"

    name, best = db.server.flavour, min(methods, key=seconds.get)
    rates = {who: f"{BACKLOG / each / 1000:.0f}k" for who, each in seconds.items()}
    detail = f"{rates['kspec']} against {rates[best]} rows/s ({best})"
    share = seconds[best] / seconds["kspec"]
    yield Figure(f"Kafka to {name} / bare client", share, at_least=0.9, detail=detail)
    yield Figure(f"peak memory, {name}", max(peaks), "MB", at_most=64)


def run():
    values = transactions.sample(DISTINCT_RECORDS)
    rows = "".join(f"{line_of(value)}\n" for value in values)
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, registry = enter(shared_kafka()), enter(Registry())
        env = {"KAFKA_BROKERS": kafka.brokers, "SCHEMA_REGISTRY_URL": registry.url}
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        topic = kafka.create_topic(partitions=PARTITIONS)
        stack.callback(kafka.delete_topic, topic)
        messages = transactions.serialise(values, registry, topic)
        transactions.fill(Producer(kafka.brokers), topic, messages, BACKLOG, PARTITIONS)
        text = transactions.SPEC.read_text().replace(transactions.TOPIC, topic)
        binary = kspec.build(kspec.spec(text.replace("postgres", "mysql"))).path
        for flavour in SERVERS:
            with MySql(flavour, DURABLE_MYSQL) as server:
                yield from compare(kspec, server.create_database(), binary, f"{topic}-01", rows)
