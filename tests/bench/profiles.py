#!/usr/bin/python3
"""Whether --trace=cpu finds a planted slowdown, blames no other, agrees with perf, and is cheap.

PROJECT is a JSON file of
    {"folder": ..., "source": a C, C++ or Python file in it, "build": ... (optional), "cmd": ...,
     "function": its name in a profile, "after": the text in it after which the slowdown goes,
     "every": how many times that place is passed between two bursts of 0.2 ms}
The folder is copied into a git repository, whose commits ckx compares under default settings.
"""

import argparse
import collections
import json
import math
import os
import pathlib
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile

from costs import argument_parser

GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.org"]
PLANTED_SHARE, MOST_OVERHEAD = 0.03, 0.03
# Both leave the file `spent` once they have used up their time.
C_HEAD = "#include <stdio.h>\n#include <time.h>\n"
C_BURST = """
{{ static long calls_; static double spent_; static volatile double total_ = {total:.6f} + 1e-9;
  if (++calls_ % {every} == 0 && spent_ < total_) {{
    struct timespec t_; double now_, last_ = 0, end_ = spent_ + 2e-4;
    while (spent_ < end_ && spent_ < total_) {{
      for (volatile int i_ = 0; i_ < 10000; i_++) continue;
      clock_gettime(CLOCK_MONOTONIC, &t_); now_ = t_.tv_sec + t_.tv_nsec / 1e9;
      spent_ += now_ - last_ < 5e-4 ? now_ - last_ : 0; last_ = now_;
    }}
    if (spent_ >= total_) fclose(fopen("{mark}", "w"));
  }} }}
"""
PYTHON_HEAD = "import time as time_\nplanted_ = [0, 0]\n"
PYTHON_BURST = """
planted_[0] += 1
if planted_[0] % {every} == 0 and planted_[1] < {total:.6f} + 1e-9:
    began_ = time_.perf_counter()
    while time_.perf_counter() - began_ < 2e-4:
        for _ in range(1000): pass
    planted_[1] += time_.perf_counter() - began_
    if planted_[1] >= {total:.6f}: open("{mark}", "w").close()
"""


class Bench:
    def __init__(self, ckx: pathlib.Path, project: dict, top: pathlib.Path):
        self.project, self.folder, self.top, self.ckx = project, top / "project", top, ckx
        shutil.copytree(project["folder"], self.folder, ignore=shutil.ignore_patterns(".git"))
        self.text = (self.folder / project["source"]).read_text()
        refuse = pathlib.Path(__file__).parent.parent / "refuse_perf.c"
        subprocess.run(["cc", refuse, "-o", top / "refuse"], check=True)
        self.samplers = {"perf": [], "timer": [top / "refuse"]}
        self.run([*GIT, "init", "-q"])

    def run(self, words: list) -> str:
        env = {**os.environ, "CKX_HOME": str(self.top / "home")}
        done = subprocess.run(words, cwd=self.folder, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{words}\n{done.stdout}{done.stderr}")
        return done.stdout

    def call(self, before: list, *words: str) -> dict:
        return json.loads(self.run([*before, self.ckx, *words, "--out=json"]))

    def commit(self, tag: str, seconds: float) -> None:
        after, python = self.project["after"], self.project["source"].endswith(".py")
        head, burst = (PYTHON_HEAD, PYTHON_BURST) if python else (C_HEAD, C_BURST)
        burst = burst.format(total=seconds, every=self.project["every"], mark=self.top / "spent")
        indent = re.search(r"\n( *)", self.text.split(after, 1)[1])[1]
        planted = self.text.replace(after, after + burst.replace("\n", "\n" + indent), 1)
        (self.folder / self.project["source"]).write_text(head + planted)
        (self.folder / "tag").write_text(tag)
        for words in ["add", self.project["source"], "tag"], ["commit", "-qm", tag], ["tag", tag]:
            self.run([*GIT, *words])

    def build(self) -> None:
        self.run(["sh", "-c", self.project.get("build", "true")])

    def seconds(self, before: list, *flags: str) -> float:
        flags = (f"--cmd={self.project['cmd']}", "--repetitions=3", "--no_record", *flags)
        return self.call(before, "benchmark", *flags)["variants"][0]["metrics"]["wall_time"][
            "median"
        ]

    def compare(self, sampler: str, tag: str, *flags: str) -> dict:
        flags += (f"--build={self.project['build']}",) if "build" in self.project else ()
        flags += (f"--cmd={self.project['cmd']}", f"--vary=rev=before,{tag}", "--trace=cpu")
        return self.call(self.samplers[sampler], "benchmark", *flags, "--no_record")["comparisons"][
            0
        ]


def find_planted(bench: Bench, sampler: str, truth: float, options: argparse.Namespace) -> bool:
    found = 0
    for _ in range(options.planted):
        comparison = bench.compare(sampler, "slower", *options.flag)
        first = comparison["functions"][0]
        named = first["name"] == bench.project["function"] and first["shown"]
        found += named and first["low"] <= truth <= first["high"]
        print(
            f"  {comparison['verdict']}, {comparison['n']} rounds: {first['name']}"
            f" {first['low'] * 1e3:.1f} to {first['high'] * 1e3:.1f} ms",
            flush=True,
        )
    print(
        f"{sampler}: first, shown and holding {truth * 1e3:.1f} ms in {found} of {options.planted}"
    )
    return found >= 0.9 * options.planted


def blame_nothing(bench: Bench, sampler: str, trials: int) -> bool:
    comparisons = (bench.compare(sampler, "same", "--repetitions=8") for _ in range(trials))
    blamed = sum(any(f["shown"] for f in found["functions"]) for found in comparisons)
    print(f"{sampler}: against itself, a function is blamed in {blamed} of {trials}", flush=True)
    return blamed <= 0.05 * trials + 2 * math.sqrt(0.05 * trials)


def perf_counts(bench: Bench, words: list[str]) -> collections.Counter:
    data = bench.top / "perf.data"
    bench.run(["perf", "record", "-e", "cpu-clock", "-F", "997", "-o", data, *words])
    names = bench.run(["perf", "script", "-i", data, "-F", "ip,sym"]).splitlines()
    return collections.Counter(line.split()[1].partition(".")[0] for line in names)


def our_counts(bench: Bench, sampler: str) -> collections.Counter:
    """As perf's: by the function that the code lies in, with what was inlined there."""
    flags = [f"--cmd={bench.project['cmd']}", "--trace=cpu", "--repetitions=1"]
    found = bench.call(bench.samplers[sampler], "benchmark", *flags)
    metrics, counts = found["variants"][0]["metrics"], collections.Counter()
    period = metrics["cpu.sampled_time"]["mean"] / metrics["cpu.samples"]["mean"]
    (path,) = pathlib.Path(bench.call([], "find", found["experiment"])["path"]).glob(
        "*/*/stacks.txt"
    )
    for line in path.read_text().splitlines()[1:-1]:
        stack, _, microseconds = line.rpartition(" ")
        name = [name for name in stack.split(";") if not name.endswith("_[i]")][-1]
        counts[name] += int(microseconds) / 1e6 / period
    return counts


def agree_with_perf(bench: Bench, rounds: int) -> bool:
    counts = collections.defaultdict(collections.Counter)
    for _ in range(rounds):
        counts["perf record"] += perf_counts(bench, ["sh", "-c", bench.project["cmd"]])
        for sampler in bench.samplers:
            counts[sampler] += our_counts(bench, sampler)
    theirs, worst = counts.pop("perf record"), 0.0
    for name, count in theirs.most_common(5):
        share = count / theirs.total()
        print(f"{name}: perf record {share:.1%}", end="")
        for sampler, ours in counts.items():
            error = math.sqrt(share * (1 - share) * (1 / theirs.total() + 1 / ours.total()))
            apart = (ours[name] / ours.total() - share) / error
            worst = max(worst, abs(apart))
            print(f", {sampler} {ours[name] / ours.total():.1%} ({apart:+.1f} errors)", end="")
        print()
    return worst < 3


def measure_overhead(bench: Bench, rounds: int) -> bool:
    record = ["perf", "record", "-e", "cpu-clock", "-F", "1000", "-o", bench.top / "perf.data"]
    ways = {name: (before, "--trace=cpu") for name, before in bench.samplers.items()}
    ways |= {"perf record -g": ([*record, "-g"],), "plain": ([],)}
    ways["perf record --call-graph dwarf"] = ([*record, "--call-graph", "dwarf,16384"],)
    times = [
        {way: bench.seconds(*ways[way]) for way in random.sample(list(ways), len(ways))}
        for _ in range(rounds)
    ]
    added = {
        way: [each[way] / each["plain"] - 1 for each in times] for way in ways if way != "plain"
    }
    for way, fractions in added.items():
        low, middle, high = statistics.quantiles(fractions)
        print(f"{way} adds {middle:.1%} (quartiles {low:.1%} to {high:.1%})")
    return all(statistics.median(added[sampler]) <= MOST_OVERHEAD for sampler in bench.samplers)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("project", type=pathlib.Path)
    parser.add_argument("--planted", type=int, default=10, help="trials with each sampler")
    parser.add_argument("--same", type=int, default=40, help="likewise, of 8 rounds each")
    parser.add_argument("--rounds", type=int, default=15, help="beside perf; 0 leaves that out")
    parser.add_argument("--flag", action="append", default=[], help="for the planted trials")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as top:
        bench = Bench(
            options.build / "ckx", json.loads(options.project.read_text()), pathlib.Path(top)
        )
        bench.run([*GIT, "add", "-A"])
        bench.commit("before", 0)
        bench.commit("same", 0)
        bench.build()
        truth = PLANTED_SHARE * bench.seconds([])
        met = (
            [agree_with_perf(bench, options.rounds), measure_overhead(bench, options.rounds)]
            if options.rounds
            else []
        )
        bench.commit("slower", truth)
        bench.build()
        (bench.top / "spent").unlink()
        bench.run(["sh", "-c", bench.project["cmd"]])
        if not (bench.top / "spent").exists():
            sys.exit("the bursts are too few to use up the planted time; lower `every`")
        for sampler in bench.samplers:
            met += [
                find_planted(bench, sampler, truth, options),
                blame_nothing(bench, sampler, options.same),
            ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
