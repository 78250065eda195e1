"""Avro to a binary COPY row, by generated code and by avro-c's generic API.

decode.c does the timing, in CPU time, and checks each contender's bytes against the rows that
Python made from the same values.
"""

import tempfile

from tests.bench.contest import Contest, emit_c
from tests.support import transactions
from tests.support.kspec import RELEASE, Kspec
from tests.support.registry import Registry

RECORDS = 20_000
ROUNDS = 101
FRAMING_SIZE = 5


def run():
    values = transactions.sample(RECORDS)
    with tempfile.TemporaryDirectory() as folder, Registry() as registry:
        bodies = [message[FRAMING_SIZE:] for message in transactions.serialise(values, registry)]
        with Kspec(folder, {"SCHEMA_REGISTRY_URL": registry.url}, RELEASE) as kspec:
            arguments = [emit_c(kspec, transactions.SPEC), transactions.SCHEMA]
        rows = map(transactions.copy_row, values)
        times = Contest(kspec.folder, "decode", arguments, bodies, rows, ROUNDS)
    return [
        times.ratio("time of avro-c / built code", "avro-c", "cc", at_least=25),
        times.ratio("time of avro-c / JIT code", "avro-c", "tcc", at_least=18),
        times.ratio("time of JIT code / built code", "tcc", "cc", at_most=1.6),
    ]
