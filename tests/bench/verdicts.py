#!/usr/bin/python3
"""How often ckx and hyperfine find a difference that is not there, and ckx one that is.

hyperfine gives no verdict, so its two sets of 20 times go to Welch's t test at 5%. The planted
slowdowns are of the whole process, start-up included, and their real size is measured and shown.
"""

import argparse
import collections
import json
import os
import pathlib
import subprocess
import tempfile

from scipy import stats

STEPS = 600_000


class Trials:
    def __init__(self, ckx, folder):
        self.ckx, self.folder, self.spin = ckx, folder, folder / "spin"
        source = pathlib.Path(__file__).with_name("spin.c")
        subprocess.run(["cc", "-O1", "-static", source, "-o", self.spin], check=True)

    def benchmark(self, steps, *flags):
        commands = [f"--cmd={self.spin} {STEPS}", f"--cmd={self.spin} {steps}"]
        done = subprocess.run(
            [self.ckx, "benchmark", *commands, "--no_record", "--out=json", *flags],
            env={**os.environ, "CKX_HOME": str(self.folder)},
            capture_output=True,
        )
        assert done.returncode in (0, 3, 4), done.stdout
        return {**json.loads(done.stdout)["comparisons"][0], "status": done.returncode}

    def hyperfine_differs(self):
        report, command = self.folder / "hyperfine.json", f"{self.spin} {STEPS}"
        flags = ["-N", "--warmup=3", "--runs=20", f"--export-json={report}"]
        subprocess.run(["hyperfine", *flags, command, command], check=True, capture_output=True)
        a, b = (result["times"] for result in json.loads(report.read_text())["results"])
        return stats.ttest_ind(a, b, equal_var=False).pvalue < 0.05

    def steps_for(self, slowdown):
        gain = self.benchmark(2 * STEPS, "--repetitions=1500")["ratio"] - 1
        return round(STEPS * (1 + slowdown / gain))


def false_differences(trials, count):
    found = collections.Counter()
    for _ in range(count):
        for name, flags in [("ckx, 20 rounds", ["--repetitions=20"]), ("ckx, adaptive", [])]:
            found[name] += trials.benchmark(STEPS, *flags)["verdict"] in ("better", "worse")
        found["hyperfine, 20 a side"] += trials.hyperfine_differs()
    for name, wrong in found.items():
        print(f"a command against itself, {name}: differs in {wrong} of {count} trials", flush=True)


def planted(trials, slowdown, count):
    steps = trials.steps_for(slowdown)
    real = trials.benchmark(steps, "--repetitions=1500")["ratio"] - 1
    found = sum(trials.benchmark(steps)["verdict"] == "worse" for _ in range(count))
    tripped = sum(trials.benchmark(steps, "--gate=5")["status"] == 3 for _ in range(count))
    print(
        f"planted {slowdown:.0%} (measured {real:.1%}), adaptive: found in {found} of {count},"
        f" trips --gate=5 in {tripped} of {count}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ckx", default="build/ckx")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--planted-trials", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(options.ckx, pathlib.Path(folder))
        false_differences(trials, options.trials)
        for slowdown in (0.20, 0.05):
            planted(trials, slowdown, options.planted_trials)


if __name__ == "__main__":
    main()
