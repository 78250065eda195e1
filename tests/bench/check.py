"""`kspec check --offline` of a folder of specs."""

import itertools
import shutil
import tempfile

from tests.bench.measure import Figure, interleave, timed
from tests.support import specs
from tests.support.kspec import RELEASE, Kspec

SPECS, ROUNDS = 100, 5


def run():
    with tempfile.TemporaryDirectory() as folder, Kspec(folder, tool=RELEASE) as kspec:
        for number, name in zip(range(SPECS), itertools.cycle(specs.names()), strict=False):
            spec = (
                shutil.copytree(specs.SPECS / name, kspec.folder / f"{name}-{number}") / "spec.yaml"
            )
            spec.write_text(spec.read_text().replace(f"name: {name}", f"name: {name}-{number}", 1))

        def check():
            assert kspec("check", "--offline", folder).stdout.count(": ok") == SPECS

        seconds = interleave({"check": lambda: timed(check)}, ROUNDS)["check"]
    return [Figure(f"check --offline of {SPECS} specs", seconds, "s", at_most=1)]
