#!/usr/bin/python3
"""How costs grow from 10,000 repetitions of /bin/true to 100,000, and so the cost of one run."""

import pathlib
import sys
import tempfile

from costs import Cost, argument_parser, cost_of, least, print_growth

SIZES = (10_000, 100_000)
MOST_RISE_PER_RUN = 1.2


def measure(ckx: pathlib.Path, repetitions: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        home = pathlib.Path(name)
        commands = {
            "benchmark": ["--cmd=/bin/true", f"--repetitions={repetitions}", "--record_uoa=many"],
            "show": ["experiment:many"],
            "export": ["experiment:many"],
            "report": ["experiment:many", f"--output={home}/report.html"],
            "check": ["experiment:many"],
        }
        costs = {}
        for command, arguments in commands.items():
            # Reading takes milliseconds, which one sample cannot tell well.
            repeats = 1 if command == "benchmark" else 3
            line = [ckx, command, *arguments, "--quiet"]
            costs[command] = least([cost_of(line, home) for _ in range(repeats)])
        return costs


def main() -> int:
    ckx = argument_parser(__doc__).parse_args().build / "ckx"
    small, large = (measure(ckx, size) for size in SIZES)
    print(f"{SIZES[0]:,} repetitions, then {SIZES[1]:,}")
    met = print_growth(small, large)
    before, after = small["benchmark"].wall / SIZES[0], large["benchmark"].wall / SIZES[1]
    print(f"A run costs {before * 1000:.3f} ms, then {after * 1000:.3f} ms ({after / before:.2f}x)")
    return not (met and after / before <= MOST_RISE_PER_RUN)


if __name__ == "__main__":
    sys.exit(main())
