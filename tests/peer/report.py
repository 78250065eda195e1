"""From a workload's runs, as {contender: {measure: [value, ...]}}, to figures with targets."""

from statistics import median

from tests.bench.measure import Figure

MEGABYTES = 64

# How each measure prints: its name, unit and divisor.
MEASURES = {
    "rate": ("records a second", "k", 1000),
    "cpu": ("CPU a record", "µs", 1),
    "memory": ("peak memory", "MB", 1),
    "start": ("start to first row", "ms", 1),
    "p50": ("median latency", "ms", 1),
    "p99": ("p99 latency", "ms", 1),
}

# How many times kspec's figure the peer's has to be, under whichever settings make it least.
SAVINGS = {"cpu": 15, "memory": 10, "start": 20, "p99": 1}


def figures(runs, speedup):
    for measure, (name, unit, divisor) in MEASURES.items():
        values = {who: found[measure] for who, found in runs.items() if measure in found}
        for who, each in values.items():
            limit = MEGABYTES if (who, measure) == ("kspec", "memory") else None
            spread = f"{min(each) / divisor:.2f} to {max(each) / divisor:.2f}"
            yield Figure(f"{name}, {who}", median(each) / divisor, unit, None, limit, spread)
        peers = {who: median(each) for who, each in values.items() if who != "kspec"}
        if peers and "kspec" in values:
            yield from _ratios(measure, median(values["kspec"]), peers, speedup)


def _ratios(measure, ours, peers, speedup):
    name = MEASURES[measure][0]
    if measure == "rate":
        for who, theirs in peers.items():
            at_least = speedup if who == "tuned" else None
            yield Figure(f"{name}, kspec / {who}", ours / theirs, at_least=at_least)
    elif measure in SAVINGS:
        who = min(peers, key=peers.get)
        yield Figure(f"{name}, {who} / kspec", peers[who] / ours, at_least=SAVINGS[measure])
