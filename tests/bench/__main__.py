"""`python -m tests.bench [NAME...]` runs benchmarks, and fails if a figure misses its target."""

import importlib
import pkgutil
import sys

from tests import bench
from tests.support.process import exit_on_sigterm


def benchmarks():
    names = (module.name for module in pkgutil.iter_modules(bench.__path__))
    modules = {name: importlib.import_module(f"tests.bench.{name}") for name in names}
    return {name: module for name, module in modules.items() if hasattr(module, "run")}


def main(names):
    exit_on_sigterm()
    known = benchmarks()
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"no benchmark is called {unknown[0]}; there are: {', '.join(known)}")
    missed = False
    for name in names or known:
        print(f"{name}: {known[name].__doc__.splitlines()[0]}", flush=True)
        for figure in known[name].run():
            print(figure, flush=True)
            missed |= figure.missed
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
