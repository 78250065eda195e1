"""Avro to a binary COPY row, through five structural transforms and through none.

The record is flat, so that both specs write the same bytes, under other column names. Avro is the
quickest format, and so the one in which a transform's cost would show most.
"""

import io
import json
import struct
import tempfile

import fastavro

from tests.bench.contest import Contest, emit_c
from tests.support import binary_copy, transactions
from tests.support.kspec import RELEASE, Kspec

RECORDS = 20_000
ROUNDS = 201
TEXTS = ["ITEM", "CARD_TYPE", "CUST_ID", "NAME", "EMAIL"]
TYPES = {"TXN_TS": "long", "COST": "double"} | dict.fromkeys(TEXTS, "string")
SCHEMA = {
    "type": "record",
    "name": "Transaction",
    "fields": [{"name": name, "type": ["null", kind]} for name, kind in TYPES.items()],
}
CHAIN = [
    {"replace_field": {"renames": {"NAME": "CUSTOMER"}}},
    {"hoist_field": {"field": "txn"}},
    {"hoist_field": {"field": "event"}},
    {"extract_field": {"field": "event"}},
    "flatten",
]


def spec(**sections):
    value = {"format": "avro", "schema": "value.avsc"}
    source = {"brokers": "${KAFKA_BROKERS}", "topics": "transactions", "value": value}
    return {"source": source, **sections, "sink": {"dialect": "postgres", "url": "${DATABASE_URL}"}}


def body(value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, SCHEMA, value)
    return out.getvalue()


def row(value):
    numbers = struct.pack("!q", value["TXN_TS"]), struct.pack("!d", value["COST"])
    return binary_copy.row([*numbers, *(value[name] and value[name].encode() for name in TEXTS)])


def run():
    values = transactions.sample(RECORDS)
    with tempfile.TemporaryDirectory() as folder, Kspec(folder, tool=RELEASE) as kspec:
        kspec.write("value.avsc", json.dumps(SCHEMA))
        codes = [emit_c(kspec, kspec.spec(each)) for each in (spec(), spec(transforms=CHAIN))]
        times = Contest(kspec.folder, "chain", codes, map(body, values), map(row, values), ROUNDS)
    return [
        times.ratio("time with five / with none, built", "chain cc", "plain cc", at_most=1.05),
        times.ratio("time with five / with none, JIT", "chain tcc", "plain tcc", at_most=1.05),
    ]
