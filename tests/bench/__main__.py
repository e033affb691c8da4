"""Runs every module here that has a `measure(bench)`, once for each history."""

import argparse
import importlib
import pkgutil
from pathlib import Path

import bench
from bench.history import SHAPES, history
from bench.timing import Bench


def main():
    modules = [each.name for each in pkgutil.iter_modules(bench.__path__) if each.name != "__main__"]
    loaded = {name: importlib.import_module(f"bench.{name}") for name in modules}
    suites = {name: module.measure for name, module in loaded.items() if hasattr(module, "measure")}
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("folder", type=Path, help="scratch folder; histories found there are reused")
    parser.add_argument("--history", action="append", choices=SHAPES, help="default: all")
    parser.add_argument("--only", action="append", choices=suites, help="default: all")
    parser.add_argument("--without", action="append", default=[], metavar="PROGRAM", help="skip a baseline")
    parser.add_argument("--beside", metavar="PYTHON", help="an interpreter with another release installed")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name in options.history or SHAPES:
        config = history(options.folder.resolve(), name, options.seed)
        for suite in options.only or suites:
            print(f"\n{suite}, {name}", flush=True)
            given = options.repeats, options.without, options.beside
            with Bench.around(config, SHAPES[name], *given) as scratch:
                suites[suite](scratch)


if __name__ == "__main__":
    main()
