#!/usr/bin/python3
"""Shows that time and memory grow linearly with the number of rows.

Imports, shows, exports and reports a log of 100,000 rows and one of 1,000,000, in two shapes: a
few long variants, and a variant for every twenty rows. Each figure is the least of --repeats runs;
time is CPU time, which other work on the machine disturbs least.
"""

import argparse
import os
import pathlib
import random
import subprocess
import sys
import tempfile
from typing import NamedTuple

SIZES = (100_000, 1_000_000)
# Ten times the rows may cost this many times as much: sorting and cache misses add a little.
MOST_GROWTH = 15
MOST_REPORT_BYTES = 5_000_000
ROWS_OF_A_SHORT_VARIANT = 20


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def write_log(path: pathlib.Path, rows: int, variants: int) -> None:
    generator = random.Random(1)
    with path.open("w") as log:
        log.write("backend,workload,epoch,elapsed,loss\n")
        for row in range(rows):
            epoch, variant = divmod(row, variants)
            workload, backend = divmod(variant, 2)
            elapsed = (1 + backend / 10) * generator.lognormvariate(0, 0.05)
            log.write(f"b{backend},w{workload},{epoch},{elapsed:.6f},{1 / (epoch + 1):.6f}\n")


def cost_of(command: list[str], home: pathlib.Path) -> Cost:
    environment = {**os.environ, "CKX_HOME": str(home)}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} exited with {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(ckx: str, rows: int, variants: int, repeats: int) -> tuple[dict[str, Cost], int]:
    """The cost of each command, and the size of the report if this ckx writes one."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        log, report = folder / "log.csv", folder / "report.html"
        commands = {
            "import": [str(log), "--by=backend,workload", "--record_uoa=log"],
            "show": ["experiment:log"],
            "export": ["experiment:log"],
        }
        if subprocess.run([ckx, "help", "report"], capture_output=True).returncode == 0:
            commands["report"] = ["experiment:log", f"--output={report}"]
        write_log(log, rows, variants)
        costs = {}
        for command, arguments in commands.items():
            line = [ckx, command, *arguments, "--quiet"]
            runs = [cost_of(line, folder / f"home{run}") for run in range(repeats)]
            costs[command] = Cost(min(c.seconds for c in runs), min(c.mebibytes for c in runs))
        return costs, report.stat().st_size if report.exists() else 0


def compare_sizes(ckx: str, shape: str, repeats: int) -> bool:
    variants = [4 if shape == "long" else rows // ROWS_OF_A_SHORT_VARIANT for rows in SIZES]
    small, _ = measure(ckx, SIZES[0], variants[0], repeats)
    large, report_bytes = measure(ckx, SIZES[1], variants[1], repeats)
    print(f"{SIZES[0]:,} rows in {variants[0]:,} variants, then {SIZES[1]:,} in {variants[1]:,}")
    met = report_bytes < MOST_REPORT_BYTES
    for command, before in small.items():
        after = large[command]
        time, memory = after.seconds / before.seconds, after.mebibytes / before.mebibytes
        met = met and max(time, memory) <= MOST_GROWTH
        print(
            f"  {command:7}{before.seconds:6.2f} to {after.seconds:5.2f} s ({time:4.1f}x)"
            f"{before.mebibytes:7.0f} to {after.mebibytes:4.0f} MiB ({memory:4.1f}x)"
        )
    if report_bytes:
        print(f"  the larger report is {report_bytes / 1e6:.2f} MB")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default=os.environ.get("CKX_TEST_BUILD", "build"))
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--shape", choices=("long", "many"), action="append")
    options = parser.parse_args()
    ckx = str(pathlib.Path(options.build).resolve() / "ckx")
    met = [compare_sizes(ckx, s, options.repeats) for s in options.shape or ("long", "many")]
    print("Met." if all(met) else f"Missed: growth over {MOST_GROWTH}x, or a report over 5 MB.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
