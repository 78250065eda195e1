"""Runs kspec and Kafka Connect side by side, and fails if a figure misses its target."""

import argparse
import dataclasses
import json
import os
import sys
from pathlib import Path

from tests.peer import mariadb, report, trials, tuning
from tests.peer.contenders import Built, Peer
from tests.peer.rig import Rig
from tests.peer.workloads import NARROW, WATCHED, WORKLOADS, backlog
from tests.support.kspec import RELEASE
from tests.support.process import BUILD, exit_on_sigterm

CONTENDERS = ["kspec", "tuned", "default"]
RIGS = {Rig: [*WORKLOADS, "latency", "start"], mariadb.MariaDbRig: list(mariadb.WORKLOADS)}
PARTS = [part for parts in RIGS.values() for part in parts]
RACES = WORKLOADS | mariadb.WORKLOADS
LATENCY_SECONDS = 4
START_RECORDS = 100


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.peer", description=__doc__)
    add = parser.add_argument
    add("--workloads", nargs="+", choices=PARTS, default=PARTS)
    add("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    add("--runs", type=int, default=5, help="timed runs of each contender (default: 5)")
    add("--size", type=float, default=1, help="multiplies the backlogs (default: 1)")
    add("--kspec", type=Path, default=RELEASE, help="the kspec that builds the binaries")
    add("--output", type=Path, default=BUILD / "peer.json", help="default: build/peer.json")
    add("--search", action="store_true", help="tries the settings next to the tuned peer's")
    return parser.parse_args()


class Contest:
    """Runs of one trial on one workload, which must all leave the same table."""

    def __init__(self, rig, trial, workload):
        self._rig, self._trial, self._workload = rig, trial, workload
        self._first = {}

    def run(self, name, contender, messages):
        figures, digest = self._trial(self._rig, contender, self._workload, messages)
        author, expected = self._first.setdefault(len(messages), (name, digest))
        if digest != expected:
            raise RuntimeError(f"the tables differ: {name} left {digest}, and {author} {expected}")
        return figures

    def warm_up(self, name, contender, messages, at_least=1):
        for _ in range(at_least + contender.prepare(self._workload)):
            self.run(name, contender, messages)

    def take_turns(self, entries, rounds):
        """`entries` are {name: (contender, messages)}; returns {name: {measure: [value, ...]}}."""
        runs = {name: {} for name in entries}
        for _ in range(rounds):
            for name, entry in entries.items():
                for measure, value in self.run(name, *entry).items():
                    runs[name].setdefault(measure, []).append(value)
        return runs


def race(rig, contenders, workload, rounds):
    messages = workload.messages(rig.registry)
    prefix = backlog(messages, workload.default_count)
    slow = ("default", "tuned") if workload.foreign_key else ("default",)
    entries = {
        name: (contender, prefix if name in slow else messages)
        for name, contender in contenders.items()
        if prefix or name != "default"
    }
    contest = Contest(rig, trials.drain, workload)
    for name, (contender, own) in entries.items():
        # With the prefix, kspec makes the table that the default peer's has to equal.
        chosen = prefix if name == "kspec" and prefix else own
        contest.warm_up(name, contender, backlog(chosen, NARROW.count))
    counts = {name: len(own) for name, (_, own) in entries.items()}
    return {"title": workload.title, "records": counts, "runs": contest.take_turns(entries, rounds)}


def latency(rig, contenders, rounds):
    messages = WATCHED.serialise(rig.registry, LATENCY_SECONDS * trials.RECORDS_A_SECOND)
    contest = Contest(rig, trials.latency, WATCHED)
    for name, contender in contenders.items():
        contest.warm_up(name, contender, messages, at_least=0)
    entries = {name: (contender, messages) for name, contender in contenders.items()}
    runs = contest.take_turns(entries, rounds)
    return {"title": f"Latency at {trials.RECORDS_A_SECOND:,} records a second", "runs": runs}


def start(rig, contenders, rounds):
    """Without the default peer, whose search of every jar for plugins only makes it later."""
    messages = NARROW.serialise(rig.registry, START_RECORDS)
    entries = {name: (each, messages) for name, each in contenders.items() if name != "default"}
    for contender, _ in entries.values():
        contender.prepare(NARROW)
    runs = Contest(rig, trials.start, NARROW).take_turns(entries, rounds)
    return {"title": "From start to first row", "runs": runs}


def search(rig, contenders, workers, workload):
    """Prints the rate of each variation once it is warm, or why it does not count."""
    messages = workload.messages(rig.registry)
    contest = Contest(rig, trials.drain, workload)
    entries = {name: contenders[name] for name in ("kspec", "tuned")}
    for name, settings in tuning.variations(workload).items():
        entries[name] = Peer(rig, workers, lambda _, chosen=settings: chosen)
    print(workload.title)
    for name, contender in entries.items():
        try:
            contest.warm_up(name, contender, messages)
            outcome = f"{contest.run(name, contender, messages)['rate']:9,.0f} records a second"
        except RuntimeError as error:
            outcome = error
        print(f"  {name:<14}{outcome}", flush=True)


def measure(rig, contenders, name, options):
    """Runs one part and prints it; returns what the results keep of it."""
    workload = RACES.get(name)
    if workload:
        part = race(rig, contenders, workload.scaled(options.size), options.runs)
    else:
        part = {"latency": latency, "start": start}[name](rig, contenders, options.runs)
    figures = list(report.figures(part["runs"], workload and workload.speedup))
    counts = ", ".join(f"{who} {count:,}" for who, count in part.get("records", {}).items())
    print(part["title"] + (counts and f" (records: {counts})"), *figures, sep="\n", flush=True)
    kept = [{**dataclasses.asdict(figure), "missed": figure.missed} for figure in figures]
    return {**part, "figures": kept}


def run_parts(rig, names, options, results):
    workers = {}
    everyone = {
        "kspec": Built(rig, options.kspec),
        "tuned": Peer(rig, workers, tuning.tuned),
        "default": Peer(rig, workers, tuning.default),
    }
    contenders = {name: everyone[name] for name in options.contenders}
    for name in names:
        if not options.search:
            results["parts"][name] = measure(rig, contenders, name, options)
            options.output.write_text(json.dumps(results, indent=1) + "\n")
        elif name in RACES and RACES[name].default_count:
            search(rig, everyone, workers, RACES[name].scaled(options.size))


def main():
    options = parse_arguments()
    exit_on_sigterm()
    results = {"cores": len(os.sched_getaffinity(0)), "runs": options.runs, "parts": {}}
    for kind, parts in RIGS.items():
        if names := [name for name in options.workloads if name in parts]:
            with kind() as rig:
                run_parts(rig, names, options, results)
    sys.exit(any(each["missed"] for part in results["parts"].values() for each in part["figures"]))


if __name__ == "__main__":
    main()
