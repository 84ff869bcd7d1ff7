#!/usr/bin/python3
"""Shows that time and memory grow linearly with the number of rows.

Imports, shows, exports and reports a log of 100,000 rows and one of 1,000,000, in two shapes: a
few long variants, and a variant for every twenty rows. Each figure is the least of --repeats runs;
time is CPU time, which other work on the machine disturbs least.
"""

import pathlib
import random
import sys
import tempfile

from costs import MOST_GROWTH, Cost, argument_parser, cost_of, least, print_growth

SIZES = (100_000, 1_000_000)
MOST_REPORT_BYTES = 5_000_000
ROWS_OF_A_SHORT_VARIANT = 20


def write_log(path: pathlib.Path, rows: int, variants: int) -> None:
    generator = random.Random(1)
    with path.open("w") as log:
        log.write("backend,workload,epoch,elapsed,loss\n")
        for row in range(rows):
            epoch, variant = divmod(row, variants)
            workload, backend = divmod(variant, 2)
            elapsed = (1 + backend / 10) * generator.lognormvariate(0, 0.05)
            log.write(f"b{backend},w{workload},{epoch},{elapsed:.6f},{1 / (epoch + 1):.6f}\n")


def measure(ckx: str, rows: int, variants: int, repeats: int) -> tuple[dict[str, Cost], int]:
    """The cost of each command, and the size of the report."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        log, report = folder / "log.csv", folder / "report.html"
        commands = {
            "import": [str(log), "--by=backend,workload", "--record_uoa=log"],
            "show": ["experiment:log"],
            "export": ["experiment:log"],
            "report": ["experiment:log", f"--output={report}"],
        }
        write_log(log, rows, variants)
        costs = {}
        for command, arguments in commands.items():
            line = [ckx, command, *arguments, "--quiet"]
            runs = [cost_of(line, folder / f"home{run}") for run in range(repeats)]
            costs[command] = least(runs)
        return costs, report.stat().st_size


def compare_sizes(ckx: str, shape: str, repeats: int) -> bool:
    variants = [4 if shape == "long" else rows // ROWS_OF_A_SHORT_VARIANT for rows in SIZES]
    small, _ = measure(ckx, SIZES[0], variants[0], repeats)
    large, report_bytes = measure(ckx, SIZES[1], variants[1], repeats)
    print(f"{SIZES[0]:,} rows in {variants[0]:,} variants, then {SIZES[1]:,} in {variants[1]:,}")
    met = print_growth(small, large)
    print(f"  the larger report is {report_bytes / 1e6:.2f} MB")
    return met and report_bytes < MOST_REPORT_BYTES


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--shape", choices=("long", "many"), action="append")
    options = parser.parse_args()
    ckx = str(options.build / "ckx")
    met = [compare_sizes(ckx, s, options.repeats) for s in options.shape or ("long", "many")]
    print("Met." if all(met) else f"Missed: growth over {MOST_GROWTH}x, or a report over 5 MB.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
