"""Protobuf to a binary COPY row, by generated code and by protobuf-c.

Google's library writes the bodies. Each contender checks UTF-8 and writes the same rows.
"""

import tempfile
from pathlib import Path

from tests.bench.contest import Contest, emit_c
from tests.support import transactions
from tests.support.kspec import RELEASE, Kspec
from tests.support.protobuf import message_class

RECORDS = 20_000
ROUNDS = 101
SCHEMA = Path(__file__).with_name("transaction.proto")
SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      topics: transactions
      value: {format: protobuf, schema: transaction.proto}
    transforms:
      - flatten
      - timestamp_converter: {field: TXN_TS, target_type: timestamp}
    sink: {dialect: postgres, url: "${DATABASE_URL}"}
"""


def run():
    values = transactions.sample(RECORDS)
    message = message_class({SCHEMA.name: SCHEMA.read_text()}, "Transaction")
    bodies = [message(**value).SerializeToString() for value in values]
    with tempfile.TemporaryDirectory() as folder, Kspec(folder, tool=RELEASE) as kspec:
        kspec.write(SCHEMA.name, SCHEMA.read_text())
        code = emit_c(kspec, kspec.spec(SPEC))
        rows = map(transactions.copy_row, values)
        times = Contest(kspec.folder, "unpack", [code], bodies, rows, ROUNDS)
    return [
        times.ratio("time of protobuf-c / built code", "protobuf-c", "cc", at_least=3),
        times.ratio("time of JIT code / built code", "tcc", "cc", at_most=1.6),
    ]
