"""Runs the timers that contest.h is part of."""

import json
import statistics
import struct

from tests.bench.measure import Figure
from tests.support.process import BUILD, run_tool


class Contest:
    """Gives `timer` its arguments, then the bodies and the rows that they should become."""

    def __init__(self, folder, timer, arguments, bodies, rows, rounds):
        records, expected = folder / "records", folder / "rows"
        records.write_bytes(b"".join(struct.pack("I", len(body)) + body for body in bodies))
        expected.write_bytes(b"".join(rows))
        output = run_tool([BUILD / "bench" / timer, *arguments, records, expected, rounds])
        self._rounds = [json.loads(line) for line in output.splitlines()]

    def ratio(self, name, slow, fast, **target):
        """The median of each round's ratio: a round's contenders meet much the same noise."""
        value = statistics.median(each[slow] / each[fast] for each in self._rounds)
        nanos = [statistics.median(each[who] for each in self._rounds) for who in (slow, fast)]
        detail = f"{nanos[0]:.0f} against {nanos[1]:.0f} ns a record"
        return Figure(name, value, detail=detail, **target)


def emit_c(kspec, spec):
    code = kspec.folder / f"{spec.stem}.c"
    kspec("build", spec, "--emit", "c", "-o", code)
    return code
