#!/usr/bin/python3
"""What observing adds to a first round and to a warm-up, against a ckx whose observer is broken."""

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


def first_runs(ckx: pathlib.Path, command: str, variants: int, warmup: bool) -> float:
    """The median of as many first runs as there are variants."""
    env = {**os.environ, "CKX_HOME": str(ckx.parent / "home")}

    def call(*words: str) -> dict:
        done = subprocess.run(
            [ckx, *words, "--out=json"], env=env, cwd=ckx.parent, check=True, capture_output=True
        )
        return json.loads(done.stdout)

    plan = [f"--cmd={command}", f"--vary=env.N=1..{variants}", f"--warmup={warmup:d}"]
    found = call("benchmark", *plan, "--repetitions=1")
    unseen = found.get("software_unseen")
    if bool(unseen) != (ckx.parent.name == "plain"):
        sys.exit(f"{ckx.parent.name}, {command}: {unseen or 'it was observed'}")
    rows = call("export", found["experiment"])["rows"]
    return statistics.median(row["wall_time"] for row in rows if bool(row["warmup"]) == warmup)


def compare(
    pair: list[pathlib.Path], command: str, variants: int, rounds: int, warmup: bool
) -> bool:
    seconds: dict[pathlib.Path, list[float]] = {ckx: [] for ckx in pair}
    for _ in range(rounds):
        for ckx in random.sample(pair, 2):
            seconds[ckx].append(first_runs(ckx, command, variants, warmup))
    plain = statistics.median(seconds[pair[0]])
    added = [after - before for before, after in zip(*seconds.values())]
    middle = statistics.median(added)
    low, _, high = statistics.quantiles(added)
    met = warmup or middle <= max(ALLOWED_SECONDS, ALLOWED_FRACTION * plain)
    print(
        f"  {'warm-up' if warmup else 'timed':8}{plain * 1000:9.2f} ms {middle * 1000:+.2f} ms "
        f"(quartiles {low * 1000:+.2f} to {high * 1000:+.2f}), {1 + middle / plain:.3f} times"
        f"{'' if met else '  MISSED'}"
    )
    return met


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--python", help="one that has PyTorch")
    options = parser.parse_args()
    cases = [("/bin/true", 100), (f"gcc -O2 -c {SOURCE} -o /dev/null", 6)]
    if options.python:
        cases.append((f"{options.python} -c 'import torch'", 2))
    met = True
    with tempfile.TemporaryDirectory() as name:
        pair = [
            copy_of(options.build, pathlib.Path(name, kind), kind == "observing")
            for kind in ("plain", "observing")
        ]
        for command, variants in cases:
            print(command)
            for warmup in (False, True):
                rounds = max(options.rounds // 3, 3) if warmup else options.rounds
                met &= compare(pair, command, variants, rounds, warmup)
    return not met


if __name__ == "__main__":
    sys.exit(main())
