#!/usr/bin/python3
"""program:gemv at 10,000 x 10,000 beside this machine's memory bandwidth, all on one thread.

Each round measures the bandwidth and runs every method once, in alternating order. A row gives the
median rate, and the median and range of the rounds' shares of the bandwidth. The exit status is 1
if a result is wrong or our kernel misses its target.
"""

from __future__ import annotations

import argparse
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
SIZE = 10_000
PASSES = 16
TARGETS = {"opencl": 0.85}  # at least this share of the bandwidth


def product_rate(ckx: pathlib.Path, method: str, environment: dict[str, str]) -> float:
    options = [f"--env.CK_GEMV_SIZE={SIZE}", f"--env.CK_GEMV_ITERATIONS={PASSES}"]
    options += [] if method == "openblas" else ["--device=cpu"]
    command = [str(ckx), "benchmark", "program:gemv", f"--cmd_key={method}", *options]
    command += ["--repetitions=1", "--no_record", "--quiet", "--out=json"]
    result = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE).stdout)
    if result["return"]:
        sys.exit(result["error"])
    return float(result["variants"][0]["metrics"]["bytes_per_second"]["mean"])


def memory_rate(reader: pathlib.Path, environment: dict[str, str]) -> float:
    command = [str(reader), str(4 * SIZE * SIZE), str(PASSES)]
    return float(subprocess.check_output(command, env=environment))


def report(name: str, rates: list[float], limits: list[float]) -> bool:
    shares = [rate / limit for rate, limit in zip(rates, limits)]
    share, target = statistics.median(shares), TARGETS.get(name)
    met = target is None or share >= target
    verdict = f"{target} {'met' if met else 'MISSED'}" if target else "-"
    print(
        f"{name:9} {statistics.median(rates) / 1e9:6.1f} {share:6.2f} "
        f"{min(shares):5.2f}-{max(shares):.2f}  {verdict}"
    )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ckx", type=pathlib.Path, default=HERE.parents[1] / "build" / "ckx")
    parser.add_argument("--methods", nargs="+", default=["opencl", "openblas"])
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    # The reader gets the program's own variables, and so the same huge pages.
    meta = json.loads((HERE.parents[1] / "programs/gemv/.cm/meta.json").read_text())
    rates: dict[str, list[float]] = {name: [] for name in ["memory", *args.methods]}

    with tempfile.TemporaryDirectory() as folder:
        reader = pathlib.Path(folder, "reader")
        environment = {**os.environ, **meta["run_vars"], "CKX_HOME": folder}
        compiler = [os.environ.get("CC", "cc"), "-O3", "-march=native"]
        subprocess.run([*compiler, str(HERE / "gemv_bandwidth.c"), "-o", str(reader)], check=True)
        for index in range(args.rounds):
            for name in reversed(rates) if index % 2 else rates:
                rates[name].append(
                    memory_rate(reader, environment)
                    if name == "memory"
                    else product_rate(args.ckx, name, environment)
                )
    print("method      GB/s  share      range  target")
    met = [report(name, values, rates["memory"]) for name, values in rates.items()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
