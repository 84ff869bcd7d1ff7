"""What a command costs, for the benchmarks of scale."""

import argparse
import os
import pathlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

# Ten times the work may cost this many times as much: sorting and cache misses add a little.
MOST_GROWTH = 15


class Cost(NamedTuple):
    seconds: float  # of CPU, which other work on the machine disturbs least
    wall: float
    mebibytes: float


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--build",
        type=lambda name: pathlib.Path(name).resolve(),
        default=os.environ.get("CKX_TEST_BUILD", "build"),
    )
    return parser


def cost_of(command: list[object], home: pathlib.Path) -> Cost:
    """GNU time starts it, since a child's peak memory is at least its parent's."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["/usr/bin/time", "--format=%M", f"--output={peak.name}", *words],
            env={**os.environ, "CKX_HOME": str(home)},
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{' '.join(words)} exited with {process.returncode}")
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024)


def least(costs: list[Cost]) -> Cost:
    return Cost(*map(min, zip(*costs)))


def shuffled_rounds(trials: dict[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name in random.sample(list(trials), len(trials)):
            seconds[name].append(trials[name]())
    return seconds


def print_ratio(seconds: dict[str, list[float]], ours: str, peer: str, most: float) -> bool:
    ratios = sorted(a / b for a, b in zip(seconds[ours], seconds[peer]))
    ratio = statistics.median(ratios)
    a, b = (statistics.median(seconds[name]) * 1000 for name in (ours, peer))
    print(
        f"{ours} {a:.2f} ms / {peer} {b:.2f} ms = {ratio:.3f} ({ratios[0]:.3f} to "
        f"{ratios[-1]:.3f}); at most {most:g}: {'met' if ratio <= most else 'MISSED'}"
    )
    return ratio <= most


def print_growth(small: dict[str, Cost], large: dict[str, Cost]) -> bool:
    met = True
    for name, before in small.items():
        after = large[name]
        time, memory = after.seconds / before.seconds, after.mebibytes / before.mebibytes
        linear = max(time, memory) <= MOST_GROWTH
        met = met and linear
        print(
            f"  {name:10}{before.seconds:7.3f} to {after.seconds:6.3f} s ({time:4.1f}x)"
            f"{before.mebibytes:7.0f} to {after.mebibytes:4.0f} MiB ({memory:4.1f}x)"
            f"{'' if linear else '  MISSED'}"
        )
    return met
