"""What the benchmarks share: figures with targets, and fair timing on a noisy machine."""

import statistics
import time
from dataclasses import dataclass

from tests.support.process import tethered, unique

# A server as it is run in earnest, less the background work that would land on one contender.
DURABLE_POSTGRES = {"shared_buffers": "1GB", "max_wal_size": "8GB", "autovacuum": "off"}
DURABLE_MYSQL = {
    "innodb_buffer_pool_size": "1G",
    "loose_innodb_log_file_size": "1G",  # MariaDB's name
    "loose_innodb_redo_log_capacity": "1G",
}


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def missed(self):
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)

    def __str__(self):
        bounds = {"at least": self.at_least, "at most": self.at_most}.items()
        target = ", ".join(f"{how} {bound:g}" for how, bound in bounds if bound is not None)
        verdict = "MISSED" if self.missed else "met" if target else ""
        value = f"{self.value:8.2f} {self.unit:<3}"
        return f"  {self.name:<42}{value} {target:<14} {verdict:<7}{self.detail}".rstrip()


def interleave(contenders, rounds):
    """Calls the functions in turn, so that noise falls on all alike; returns each one's median."""
    results = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            results[name].append(contender())
    spreads = (f"{name} {min(each):.3g} to {max(each):.3g}" for name, each in results.items())
    print(f"    seconds over {rounds} runs:", ", ".join(spreads), flush=True)
    return {name: statistics.median(values) for name, values in results.items()}


def timed(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def run_measured(kspec, command, env=None):
    """Runs a command to its end; returns its seconds and its peak resident megabytes."""
    # A child of Python's would inherit Python's peak, so GNU time stands in between.
    report = kspec.folder / unique("time")
    measured = ["time", "--format=%e %M", f"--output={report}", *tethered(command)]
    kspec.spawn(measured, env).wait(timeout=600)
    seconds, kibibytes = report.read_text().split()
    return float(seconds), int(kibibytes) * 1024 / 1e6
