#!/usr/bin/python3
"""ckx's total time on 2,000 recorded runs of /bin/true, as a ratio to `hyperfine -N`'s."""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
import time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ckx", default="build/ckx")
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    commands = {
        "ckx": [options.ckx, "benchmark", "--cmd=/bin/true", f"--repetitions={options.runs}"],
        "hyperfine": ["hyperfine", "-N", f"--runs={options.runs}", "/bin/true"],
    }
    seconds = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as home:
        for _ in range(options.rounds):
            for name in random.sample(list(commands), 2):
                start = time.perf_counter()
                environment = {**os.environ, "CKX_HOME": home}
                subprocess.run(commands[name], env=environment, check=True, capture_output=True)
                seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        print(f"{name:10} median {statistics.median(times):.3f} s")
    ratios = sorted(ours / theirs for ours, theirs in zip(*seconds.values()))
    spread = f"{ratios[0]:.3f} to {ratios[-1]:.3f}"
    print(f"ratio      median {statistics.median(ratios):.3f} ({spread}); target 1.05")


if __name__ == "__main__":
    main()
