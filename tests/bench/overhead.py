#!/usr/bin/python3
"""ckx's total time on 2,000 recorded runs of /bin/true, as a ratio to `hyperfine -N`'s."""

import functools
import os
import subprocess
import sys
import tempfile
import time

from costs import argument_parser, print_ratio, shuffled_rounds


def total_seconds(command: list[str], home: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, env={**os.environ, "CKX_HOME": home}, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=45)
    options = parser.parse_args()
    ckx = str(options.build / "ckx")
    commands = {
        "ckx": [ckx, "benchmark", "--cmd=/bin/true", f"--repetitions={options.runs}"],
        "hyperfine": ["hyperfine", "-N", f"--runs={options.runs}", "/bin/true"],
    }
    with tempfile.TemporaryDirectory() as home:
        trials = {name: functools.partial(total_seconds, c, home) for name, c in commands.items()}
        seconds = shuffled_rounds(trials, options.rounds)
    return not print_ratio(seconds, "ckx", "hyperfine", 1.05)


if __name__ == "__main__":
    sys.exit(main())
