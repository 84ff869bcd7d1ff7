#!/usr/bin/python3
"""How well `ckx history` finds steps, and how its cost grows.

`simulated` has histories of 200 commits. `rtt` scores ckx and asv on the labelled round-trip times
of github.com/WenqinSHAO/rtt, and needs a Python that has asv. `scale` reads 1,000 and 10,000
recordings.
"""

import argparse
import math
import os
import pathlib
import random
import statistics
import sys
import tempfile

from costs import cost_of, least

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from driver import Ckx
from history_support import wandering, write_nights

COMMITS, NOISE, STEP, NEAR = 200, 0.02, 1.06, 4
# The correlation of neighbouring nights, and the part of the variance that has it.
NOISES = [(0, 0), (0.5, 1), (0.7, 1), (0.8, 1), (0.9, 1), (0.95, 1), (0.9, 0.5)]
# As in the set's own evaluation.
RTT_WINDOW = 2


def steps_in(ckx, values):
    """The steps of a log of these values, by their index."""
    rows = "".join(f"{i},{value}\n" for i, value in enumerate(values) if value is not None)
    ckx.write("log.csv", "step,time\n" + rows)
    ckx("import", "log.csv", "--record_uoa=log")
    steps = ckx.json("history", "log")["steps"]
    ckx("rm", "experiment:log", "--force")
    return steps


def simulate(generator, memory, part):
    slow = wandering(COMMITS + 100, generator.random(), memory, NOISE * math.sqrt(part))[100:]
    values = [x + generator.gauss(0, NOISE * math.sqrt(1 - part)) for x in slow]
    for index in generator.sample(range(COMMITS), 4):
        values[index] *= generator.uniform(1.05, 1.5)
    return values


def simulated(ckx, args):
    generator = random.Random(1)
    print(f"memory  part  false alarms  found within {NEAR}  interval holds")
    for memory, part in NOISES:
        alarms, hits = 0, []
        for _ in range(args.trials):
            alarms += bool(steps_in(ckx, simulate(generator, memory, part)))
            at, values = generator.randint(20, COMMITS - 20), simulate(generator, memory, part)
            steps = steps_in(ckx, values[:at] + [STEP * x for x in values[at:]])
            hits += [step for step in steps if abs(step["after"] - at) <= NEAR][:1]
        holds = statistics.mean(step["low"] <= STEP <= step["high"] for step in hits)
        rates = f"{alarms / args.trials:12.1%}  {len(hits) / args.trials:14.1%}  {holds:14.1%}"
        print(f"{memory:6}  {part:4}  {rates}", flush=True)


def f1(labelled, found):
    """Each label is matched once, in order, which on a line is the largest matching."""
    left, matched = sorted(labelled), 0
    for place in sorted(found):
        left = [label for label in left if label >= place - RTT_WINDOW]
        if left and left[0] <= place + RTT_WINDOW:
            matched += 1
            left.pop(0)
    return 2 * matched / (len(labelled) + len(found)) if labelled or found else 1


def rtt(ckx, args):
    from asv.step_detect import detect_steps

    scores = []
    for path in sorted((args.rtt / "dataset/real_trace_labelled").glob("*.csv")):
        rows = [line.split(";") for line in path.read_text().splitlines()[1:]]
        times = [float(row[1].replace(",", ".")) for row in rows]
        # A probe that was lost has a negative code, and neither tool is given it.
        values = [time if time > 0 else None for time in times]
        labelled = [i for i, row in enumerate(rows) if row[2] == "1"]
        ours = [step["after"] for step in steps_in(ckx, values)]
        theirs = [level[0] for level in detect_steps(values)[1:]]
        scores.append((f1(labelled, ours), f1(labelled, theirs)))
    ours, theirs = map(statistics.mean, zip(*scores))
    print(f"Mean F1 of {len(scores)} traces: ckx {ours:.3f}, asv {theirs:.3f}")


def scale(ckx, args):
    costs = []
    for count in 1_000, 10_000:
        times = [x * (1 + i // 250 % 2 / 10) for i, x in enumerate(wandering(count, 1))]
        write_nights(ckx, times, name=f"n{count}")
        command = [args.ckx, "history", f"n{count}"]
        costs.append(least([cost_of(command, ckx.home) for _ in range(3)]))
        print(f"{count:6} recordings: {costs[-1]}")
    print(f"Ten times as many take {costs[1].seconds / costs[0].seconds:.1f} times as long")


def main():
    parts = {part.__name__: part for part in (simulated, rtt, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--ckx", default="./ckx", type=os.path.abspath)
    parser.add_argument("--trials", default=1000, type=int)
    parser.add_argument("--rtt", default="rtt", type=pathlib.Path, help="a clone of that set")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[args.part](Ckx(args.ckx, pathlib.Path(folder)), args)


if __name__ == "__main__":
    main()
