#!/usr/bin/python3
"""How often a flag search reports a gain that is not there, and isolates one that is.

The builds are real, and so are their times. Exits 1 if over a tenth of the searches among equally
fast builds report a gain, or if under nine tenths of the others find just the planted flag.
"""

import argparse
import json
import os
import pathlib
import subprocess
import sys
import tempfile

SALTS = " ".join(f"-DSALT_{number}" for number in range(6))


class Trials:
    def __init__(self, ckx, home, metric):
        self.ckx, self.home, self.metric = ckx, home, metric
        self.call(
            "add", "program:salted", f"--source={pathlib.Path(__file__).with_name('salted.c')}"
        )

    def call(self, *arguments):
        done = subprocess.run(
            [self.ckx, *arguments, "--out=json"],
            env={**os.environ, "CKX_HOME": self.home},
            capture_output=True,
        )
        assert done.returncode == 0, done.stdout
        return json.loads(done.stdout)

    def search(self, space, seed):
        flags = [f"--search={space}", "--samples=20", f"--seed={seed}"]
        flags += ["--extract=cpu_seconds=([0-9.]+)", f"--metric={self.metric}"]
        result = self.call("benchmark", "program:salted", *flags)
        assert result["search"]["measured"] == 20, "the builds should all differ"
        return result


def best_over_baseline(result):
    points = result["pareto"]["points"]
    baseline = next(point["value"] for point in points if point["baseline"])
    return min(point["value"] for point in points) / baseline


def equal_builds(trials, seeds):
    results = [trials.search(SALTS, seed) for seed in seeds]
    gains = sum(result["search"]["outcome"] == "gain" for result in results)
    flattered = sum(best_over_baseline(result) < 0.98 for result in results)
    print(
        f"equally fast builds: a gain is reported for {gains} of {len(seeds)} seeds;"
        f" the best sample looked over 2% faster for {flattered}",
        flush=True,
    )
    return gains <= len(seeds) / 10


def planted_flag(trials, seeds):
    searches = [trials.search(f"{SALTS} -DPLANTED", seed)["search"] for seed in seeds]
    found = [s for s in searches if s["outcome"] == "gain" and "-DPLANTED" in s["flags"]]
    isolated = sum(search["flags"] == ["-DPLANTED"] for search in found)
    ratios = sorted(search["confirmations"][0]["ratio"] for search in searches)
    print(
        f"a planted flag (median ratio {ratios[len(ratios) // 2]:.2f}): confirmed for"
        f" {len(found)} of {len(seeds)} seeds, and alone for {isolated}"
    )
    return isolated >= 0.9 * len(seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ckx", default="build/ckx")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--planted-seeds", type=int, default=10)
    parser.add_argument("--metric", default="wall_time", choices=["wall_time", "cpu_seconds"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        trials = Trials(options.ckx, home, options.metric)
        met = [
            equal_builds(trials, range(options.seeds)),
            planted_flag(trials, range(options.planted_seeds)),
        ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
