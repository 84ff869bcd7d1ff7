#!/usr/bin/python3
"""How often two recordings of one command differ, and how often they would if one were slower.

Each recording is set against the next, and against the seventeenth after it.
"""

import argparse
import json
import multiprocessing
import os
import pathlib
import random
import statistics
import subprocess
import tempfile
import time


def work_in_bursts():
    while True:
        end = time.monotonic() + random.expovariate(1)
        while time.monotonic() < end:
            pass
        time.sleep(random.expovariate(1 / 0.7))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ckx", default="./ckx", type=os.path.abspath)
    parser.add_argument("--recordings", default=100, type=int)
    parser.add_argument("--busy", default=0, type=int, help="processes that work in bursts")
    args = parser.parse_args()
    for _ in range(args.busy):
        multiprocessing.Process(target=work_in_bursts, daemon=True).start()

    with tempfile.TemporaryDirectory() as folder:

        def ckx(*arguments):
            env = {**os.environ, "CKX_HOME": f"{folder}/home"}
            command = [args.ckx, *arguments, "--out=json"]
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
            return json.loads(done.stdout)

        pathlib.Path(folder, "data").write_text("".join(f"{n + 1}\n" for n in range(300000)))
        for i in range(args.recordings):
            ckx("benchmark", "--cmd=gzip -1 -c data", "--repetitions=20", f"--record_uoa=r{i}")
        pairs = [
            ckx("compare", f"r{i}", f"r{i + gap}")["comparisons"][0]
            for gap in (1, 17)
            for i in range(args.recordings - gap)
        ]
    false = statistics.mean(pair["verdict"] in ("better", "worse") for pair in pairs)
    print(f"{len(pairs)} pairs: {false:.0%} differ")
    for factor in (2, 1.5):
        found = sum((pair["low"] * factor > 1) + (pair["high"] / factor < 1) for pair in pairs)
        print(f"{factor}x on either side: {found / (2 * len(pairs)):.0%} found")


if __name__ == "__main__":
    main()
