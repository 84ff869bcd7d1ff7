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


def sample_of(every, size, seed):
    """Each point draws a lot of its own, so one that comes or goes changes no other's luck. A slow
    run syncs its journal more often, and so only the first of those syncs takes part."""
    steady = [point for point in every if point.name != "datasync" or point.nth == 1]
    return sorted(steady, key=lambda point: random.Random(f"{seed} {point}").random())[:size]


def sweep(world, scenario, calls, sample=None, seed=0):
    """Returns the number of kills and of full disks that were tried, and what went wrong."""
    tried, failures, chosen, borne = collections.Counter(), [], points(calls), set()
    if sample is not None:
        chosen = sample_of(chosen, sample, seed)
    for point in chosen:
        try:
            struck = attempt(world, scenario, point, borne)
        except AssertionError as error:
            struck = True
            failures.append(str(error))
        tried[point.fault in KILLS] += struck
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
