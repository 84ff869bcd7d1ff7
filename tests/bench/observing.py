#!/usr/bin/python3
"""What observing adds to a first round and to a warm-up, against a ckx whose observer is broken."""

import concurrent.futures
import json
import os
import pathlib
import random
import shutil
import statistics
import subprocess
import sys
import tempfile

from costs import argument_parser

ALLOWED_SECONDS, ALLOWED_FRACTION = 0.0003, 0.01
SOURCE = pathlib.Path(__file__).with_name("tracer_floor.c").resolve()


def copy_of(build: pathlib.Path, folder: pathlib.Path, observes: bool) -> pathlib.Path:
    folder.mkdir()
    for part in ("ckx", "ckx-launch", "ckx-observe", "libckx-observe.so"):
        shutil.copy(build / part, folder)
    if not observes:
        (folder / "ckx-observe").write_text("")
    return folder / "ckx"


def first_runs(ckx: pathlib.Path, plan: list[str], metrics: list[str]) -> float:
    """The median of the variants' first runs."""
    env = {**os.environ, "CKX_HOME": str(ckx.parent / "home")}

    def call(*words: str) -> dict:
        done = subprocess.run(
            [ckx, *words, "--out=json"], env=env, cwd=ckx.parent, check=True, capture_output=True
        )
        return json.loads(done.stdout)

    found = call("benchmark", *plan, "--repetitions=1")
    unseen = found.get("software_unseen")
    if bool(unseen) != (ckx.parent.name == "plain"):
        sys.exit(f"{ckx.parent.name}, {plan}: {unseen or 'it was observed'}")
    (journal,) = pathlib.Path(call("find", found["experiment"])["path"]).glob("*/*/journal.jsonl")
    runs = [run for run in map(json.loads, journal.read_text().splitlines()) if "usage" in run]
    return statistics.median(sum(run["metrics"][name] for name in metrics) for run in runs)


def in_turn(pair: list[pathlib.Path], plan: list[str]) -> dict[pathlib.Path, float]:
    plan = [*plan, "--vary=env.N=1..100"]
    return {ckx: first_runs(ckx, plan, ["wall_time"]) for ckx in random.sample(pair, 2)}


def at_once(pair: list[pathlib.Path], plan: list[str]) -> dict[pathlib.Path, float]:
    """A long run's noise is many times the cost. Two that share a CPU have the same noise."""
    plan = [*plan, f"--cpus={max(os.sched_getaffinity(0))}"]
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        started = {
            ckx: pool.submit(first_runs, ckx, plan, ["user_time", "system_time"])
            for ckx in random.sample(pair, 2)
        }
    return {ckx: future.result() for ckx, future in started.items()}


def report(pair: list[pathlib.Path], rounds: list[dict[pathlib.Path, float]], warmup: int) -> bool:
    plain = statistics.median(times[pair[0]] for times in rounds)
    added = [times[pair[1]] - times[pair[0]] for times in rounds]
    medians = [statistics.median(random.choices(added, k=len(added))) for _ in range(2000)]
    low, *_, high = statistics.quantiles(medians, n=40)
    middle, allowed = statistics.median(added), max(ALLOWED_SECONDS, ALLOWED_FRACTION * plain)
    outcome = "met" if high <= allowed else "MISSED" if low > allowed else "cannot tell"
    print(
        f"  {'warm-up' if warmup else 'timed':8}{plain * 1000:9.2f} ms {middle * 1000:+.2f} ms "
        f"({low * 1000:+.2f} to {high * 1000:+.2f}), {1 + middle / plain:.3f} times"
        + ("" if warmup else f"; at most {allowed * 1000:.2f} ms: {outcome}"),
        flush=True,
    )
    return bool(warmup) or outcome == "met"


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--python", help="one that has PyTorch")
    options = parser.parse_args()
    cases = [("/bin/true", in_turn, 21), (f"gcc -O2 -c {SOURCE} -o /dev/null", at_once, 200)]
    if options.python:
        cases.append((f"{options.python} -c 'import torch'", at_once, 21))
    met = True
    with tempfile.TemporaryDirectory() as name:
        pair = [
            copy_of(options.build, pathlib.Path(name, kind), kind == "observing")
            for kind in ("plain", "observing")
        ]
        for command, measure, count in cases:
            print(command)
            for warmup in (0, 1):
                plan = [f"--cmd={command}", f"--warmup={warmup}"]
                rounds = [measure(pair, plan) for _ in range(count // (1 + 2 * warmup))]
                met &= report(pair, rounds, warmup)
    return not met


if __name__ == "__main__":
    sys.exit(main())
