"""Avro to a binary COPY row, by generated code and by avro-c's generic API.

decode.c does the timing, in CPU time, and checks each contender's bytes against the rows that
Python made from the same values.
"""

import json
import statistics
import struct
import tempfile

from tests.bench.measure import Figure
from tests.support import transactions
from tests.support.kspec import RELEASE, Kspec
from tests.support.process import BUILD, run_tool
from tests.support.registry import Registry

RECORDS = 20_000
ROUNDS = 101
FRAMING_SIZE = 5


def run():
    values = transactions.sample(RECORDS)
    with tempfile.TemporaryDirectory() as folder, Registry() as registry:
        bodies = [message[FRAMING_SIZE:] for message in transactions.serialise(values, registry)]
        with Kspec(folder, {"SCHEMA_REGISTRY_URL": registry.url}, RELEASE) as kspec:
            code, records, rows = (kspec.folder / name for name in ("sink.c", "records", "rows"))
            kspec("build", transactions.SPEC, "--emit", "c", "-o", code)
        records.write_bytes(b"".join(struct.pack("I", len(body)) + body for body in bodies))
        rows.write_bytes(b"".join(map(transactions.copy_row, values)))
        timer = BUILD / "bench" / "decode"
        output = run_tool([timer, code, transactions.SCHEMA, records, rows, ROUNDS])

    rounds = [json.loads(line) for line in output.splitlines()]
    nanos = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}

    def ratio(name, slow, fast, **target):
        detail = f"{nanos[slow]:.0f} against {nanos[fast]:.0f} ns a record"
        return Figure(name, nanos[slow] / nanos[fast], detail=detail, **target)

    return [
        ratio("time of avro-c / built code", "avro-c", "cc", at_least=20),
        ratio("time of JIT code / built code", "tcc", "cc", at_most=1.6),
    ]
