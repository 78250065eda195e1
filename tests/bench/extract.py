"""Four fields of a JSON record to a binary COPY row, by generated code, jansson and simdjson.

simdjson's on-demand API checks only the values that are asked for; kspec checks them all.
"""

import json
import struct
import tempfile

from tests.bench.contest import Contest, emit_c
from tests.support import binary_copy, transactions
from tests.support.kspec import RELEASE, Kspec

RECORDS = 10_000
ROUNDS = 51
SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      topics: transactions
      value:
        format: json
        fields: {TXN_TS: int64, COST: float64, CUST_ID: string, LOCATION.CITY: string}
    transforms: flatten
    sink: {dialect: postgres, url: "${DATABASE_URL}"}
"""


def body(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def row(value):
    city = value["LOCATION"] and value["LOCATION"]["CITY"].encode()
    numbers = struct.pack("!q", value["TXN_TS"]), struct.pack("!d", value["COST"])
    return binary_copy.row([*numbers, value["CUST_ID"].encode(), city])


def run():
    values = transactions.sample(RECORDS)
    with tempfile.TemporaryDirectory() as folder, Kspec(folder, tool=RELEASE) as kspec:
        code = emit_c(kspec, kspec.spec(SPEC))
        times = Contest(
            kspec.folder, "extract", [code], map(body, values), map(row, values), ROUNDS
        )
    return [
        times.ratio("time of jansson / built code", "jansson", "cc", at_least=20),
        times.ratio("time of built code / simdjson", "cc", "simdjson", at_most=1.0),
        times.ratio("time of JIT code / built code", "tcc", "cc", at_most=1.6),
    ]
