#!/usr/bin/env python3
"""Kills every writing command at each file-system call, and fills the disk at each write."""

import argparse
import collections
import concurrent.futures
import os
import pathlib
import random
import sys
import tempfile
import time

sys.path.insert(1, str(pathlib.Path(__file__).resolve().parent.parent))

from scenarios import SCENARIOS
from trials import KILLS, attempt, points
from world import HERE, World, build_injector, has_two_disks

FAILURES_SHOWN = 3


def sweep(world, scenario, calls, sample=None, seed=0):
    """Returns the number of kills and of full disks that were tried, and what went wrong."""
    tried, failures, chosen, borne = collections.Counter(), [], points(calls), set()
    if sample is not None:
        chosen = random.Random(seed).sample(chosen, min(sample, len(chosen)))
    for fault, number in chosen:
        try:
            struck = attempt(world, scenario, fault, number, borne)
        except AssertionError as error:
            struck = True
            failures.append(str(error))
        tried[fault in KILLS] += struck
    return tried[True], tried[False], failures


def sweep_named(options, injector, name):
    with World(options.build.resolve(), injector) as world:
        calls = SCENARIOS[name].rehearse(world)
        return sweep(world, SCENARIOS[name], calls, options.sample, f"{options.seed} {name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help="by default, all of them")
    parser.add_argument("--build", type=pathlib.Path, default=HERE.parent.parent / "build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--sample", type=int, help="try only this many points of each")
    parser.add_argument("--seed", type=int, default=0, help="chooses the sample")
    options = parser.parse_args()
    names = options.names or [
        name for name, each in SCENARIOS.items() if has_two_disks() or not each.needs_two_disks
    ]
    for name in set(names) - set(SCENARIOS):
        parser.error(f"there is no scenario {name!r}; there are: {', '.join(SCENARIOS)}")

    started, totals = time.monotonic(), [0, 0, 0]
    row = "{:<30}{:>12}{:>18}{:>10}".format
    print(row("scenario", "kill points", "full-disk points", "failures"))
    with tempfile.TemporaryDirectory() as folder:
        injector = build_injector(folder)
        with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
            named = {pool.submit(sweep_named, options, injector, name): name for name in names}
            for result in concurrent.futures.as_completed(named):
                name, (kills, full_disks, failures) = named[result], result.result()
                counts = kills, full_disks, len(failures)
                totals = [total + count for total, count in zip(totals, counts)]
                print(row(name, *counts), *failures[:FAILURES_SHOWN], sep="\n    ", flush=True)
    print(row(f"{len(names)} scenarios", *totals))
    print(f"{time.monotonic() - started:.0f} s")
    return 1 if totals[2] else 0


if __name__ == "__main__":
    sys.exit(main())
