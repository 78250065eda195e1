"""Peak memory on records that compress a thousandfold, under every codec.

Each topic is a backlog that one fetch could hold whole, and that is far larger than the budget.
"""

import contextlib
import json
import tempfile

from tests.bench.measure import Figure, run_measured
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.postgres import Postgres
from tests.support.process import unique
from tests.support.producer import Producer

NOTE = b"x" * 20_000
RECORDS = {"zstd": 25_000, "gzip": 8_000, "lz4": 8_000, "snappy": 8_000}
PARTITIONS = 4


def spec(**sections):
    """Of JSON records with an id and a note. The topic, group and table are all ${TOPIC}."""
    return {
        "source": {
            "brokers": "${KAFKA_BROKERS}",
            "topics": "${TOPIC}",
            "group": "${TOPIC}",
            "value": {"format": "json", "fields": {"id": "int64", "note": "string"}},
        },
        "sink": {
            "dialect": "postgres",
            "url": "${DATABASE_URL}",
            "table": "${TOPIC}",
            "create": True,
            **sections.pop("sink", {}),
        },
        **sections,
    }


@contextlib.contextmanager
def servers():
    with shared_kafka() as kafka, Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
        db = postgres.create_database()
        with Kspec(
            folder, {"KAFKA_BROKERS": kafka.brokers, "DATABASE_URL": db.url}, RELEASE
        ) as kspec:
            yield kspec, kafka, db


@contextlib.contextmanager
def new_topic(kafka, partitions):
    topic = kafka.create_topic(unique("memory").replace("-", "_"), partitions)
    try:
        yield topic
    finally:
        kafka.delete_topic(topic)


def send(producer, topic, count, note, partitions):
    for number in range(count):
        value = b'{"id":%d,"note":"%s"}' % (number, note)
        producer.send_bytes(topic, value, key=b"%d" % number, partition=number % partitions)
    producer.flush()


def fill_compressed(kafka, topic, codec):
    """Returns by how much the records shrank."""
    reports = []
    properties = {
        "compression.type": codec,
        "linger.ms": 1000,
        "statistics.interval.ms": 100,
        "stats_cb": reports.append,
    }
    producer = Producer(kafka.brokers, None, properties)
    send(producer, topic, RECORDS[codec], NOTE, PARTITIONS)
    while not reports or json.loads(reports[-1])["txmsgs"] < RECORDS[codec]:
        producer.kafka.poll(0.1)
    report = json.loads(reports[-1])
    return report["txmsg_bytes"] / report["tx_bytes"]


def run():
    with servers() as (kspec, kafka, db):
        binary = kspec.build(kspec.spec(spec())).path
        for codec, count in RECORDS.items():
            with new_topic(kafka, PARTITIONS) as topic:
                ratio = fill_compressed(kafka, topic, codec)
                _, peak = run_measured(kspec, [binary, "--until-end"], {"TOPIC": topic})
                assert db.count(topic) == count
            detail = f"{count * len(NOTE) / 1e6:.0f} MB at {ratio:,.0f}:1"
            yield Figure(f"peak memory, {codec}", peak, "MB", at_most=96, detail=detail)
