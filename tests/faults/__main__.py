"""Runs the modes side by side, each with servers of its own, and prints what they met."""

import argparse
import functools
import shutil
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor

from tests.faults import unfenced
from tests.faults.campaign import KINDS, deal, play
from tests.faults.run import MODES, Run
from tests.faults.servers import Broker
from tests.support.kafka import PROTOCOL
from tests.support.kspec import RELEASE, Kspec
from tests.support.process import BUILD, exit_on_sigterm


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="chooses the faults and their order")
    parser.add_argument("--records", type=int, default=1_000_000, help="at least, for each mode")
    parser.add_argument("--faults", type=int, default=70, help="for each mode")
    parser.add_argument("--mode", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=list(KINDS), metavar="KIND")
    parser.add_argument("--no-unfenced", action="store_true", help="leave out the unfenced build")
    parser.add_argument("--debug", action="store_true", help="have the copies log everything")
    parser.epilog = f"The kinds: {', '.join(KINDS)}."
    options = parser.parse_args()
    for mode in options.mode:
        if not any(mode in KINDS[kind][1] for kind in options.kind):
            parser.error(f"the mode {mode} has none of these kinds of fault")
    return options


def try_tool(tool, name, choose, records, **setup):
    """The copies' logs stay in build/faults/NAME."""
    folder = BUILD / "faults" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)

    def report(line):
        print(f"{time.strftime('%T')} {name}: {line}", flush=True)

    with Kspec(folder, tool=tool) as kspec, Run(kspec=kspec, **setup) as run:
        assignor = run.strategy if PROTOCOL == "classic" else "the broker"
        report(f"partitions are assigned by {assignor}, and batches hold {run.batch_size}")
        return play(run, choose(run), records, report)


def try_mode(options, broken_tool, mode):
    """Returns the outcomes of kspec and of the unfenced build; None for one that did not finish."""
    exit_on_sigterm()
    real = broken = None
    try:
        with Broker() as kafka:
            common = {"mode": mode, "seed": options.seed, "kafka": kafka, "debug": options.debug}
            choose = functools.partial(deal, count=options.faults, kinds=options.kind)
            real = try_tool(RELEASE, mode, choose=choose, records=options.records, **common)
            if broken_tool:
                name, zombies = f"{mode}-unfenced", unfenced.ZOMBIES[mode]
                broken = try_tool(broken_tool, name, choose=lambda _: zombies, records=0, **common)
    except Exception:
        print(f"{mode} failed; its logs are in build/faults\n{traceback.format_exc()}", flush=True)
    return real, broken


def print_counts(outcomes):
    def line(name, counts):
        print(f"{name:24}", *(f"{count or '-':>9}" for count in [*counts, sum(counts)]))

    print(f"\n{'':24}", *(f"{mode:>9}" for mode in [*outcomes, "all"]))
    for kind in KINDS:
        line(kind, [outcome.faults[kind] for outcome in outcomes.values()])
    line("faults", [outcome.faults.total() for outcome in outcomes.values()])
    line("records", [outcome.records for outcome in outcomes.values()])
    print()


def judge(outcome):
    if not outcome:
        return False, "did not finish"
    if outcome.differences:
        return False, outcome.describe_differences()
    return True, "nothing lost, nothing twice, and no dead letter but the garbage that was sent"


def judge_unfenced(outcome):
    if not outcome:
        return False, "did not finish"
    if not any(verdict.endswith("twice") for verdict in outcome.differences):
        return False, "was not caught writing twice"
    return True, f"caught: {outcome.describe_differences()}"


def main():
    options, start = parse_arguments(), time.monotonic()
    broken_tool = None if options.no_unfenced else unfenced.build()
    exit_on_sigterm()
    with ProcessPoolExecutor(len(options.mode)) as pool:
        pairs = list(pool.map(functools.partial(try_mode, options, broken_tool), options.mode))
    results = dict(zip(options.mode, pairs, strict=True))

    print_counts({mode: real for mode, (real, _) in results.items() if real})
    verdicts = {mode: judge(real) for mode, (real, _) in results.items()}
    if broken_tool:
        verdicts |= {
            f"{mode}-unfenced": judge_unfenced(each) for mode, (_, each) in results.items()
        }
    for name, (passed, text) in verdicts.items():
        print(f"{'ok' if passed else 'FAILED':7}{name}: {text}")
    print(f"seed {options.seed}, {time.monotonic() - start:.0f} s")
    return 0 if all(passed for passed, _ in verdicts.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
