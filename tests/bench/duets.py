#!/usr/bin/python3
"""What duets find while every CPU is busy, and how often an unchanged program passes a gate.

The program is gzip, and more work is more input. Serial rounds on the same load are the peer.
"""

import argparse
import contextlib
import json
import os
import pathlib
import random
import subprocess
import tempfile

# Bursts of work on a few megabytes, so that the load is uneven and evicts the caches.
LOAD = """
import random, zlib
data = random.randbytes(1 << 22)
while True:
    if random.random() < 0.5:
        zlib.compress(data[: random.randrange(1 << 20)])
    else:
        sorted(data[: random.randrange(1 << 19)])
"""


@contextlib.contextmanager
def busy_machine():
    loads = [subprocess.Popen(["/usr/bin/python3", "-c", LOAD]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for load in loads:
            load.kill()
            load.wait()


def write_inputs(folder, size):
    draw = random.Random(0)
    words = [draw.randbytes(draw.randint(1, 4)).hex() for _ in range(5000)]
    text = " ".join(draw.choices(words, k=size // 4))
    for name, factor in ("base", 1), ("same", 1), ("more", 1.02):
        (folder / name).write_text(text[: round(size * factor)])


def benchmark(ckx, folder, candidate, *flags):
    plan = ["--cmd=gzip -c {input}", f"--vary=input=base,{candidate}", *flags]
    done = subprocess.run(
        [ckx, "benchmark", *plan, "--no_record", "--out=json"],
        cwd=folder,
        env={**os.environ, "CKX_HOME": str(folder / "home")},
        capture_output=True,
    )
    return {**json.loads(done.stdout)["comparisons"][0], "status": done.returncode}


def sharpness(ckx, folder, trials, name, *flags):
    more, same = (
        [benchmark(ckx, folder, side, "--repetitions=20", *flags) for _ in range(trials)]
        for side in ("more", "same")
    )
    widths = sorted(one["high"] / one["ratio"] - 1 for one in same if one["ratio"])
    print(
        f"busy, 20 {name} rounds, {trials} trials:"
        f" 2% more is found in {sum(one['verdict'] == 'worse' for one in more)},"
        f" a difference from itself in"
        f" {sum(one['verdict'] in ('better', 'worse') for one in same)},"
        f" refused in {sum(one['status'] != 0 for one in more + same)} of {2 * trials};"
        f" the median half-width is {widths[len(widths) // 2]:.1%}",
        flush=True,
    )


def gates(ckx, folder, trials, label, *flags):
    found = [benchmark(ckx, folder, "same", "--gate=5", *flags) for _ in range(trials)]
    passed = sum(one["status"] == 0 for one in found)
    print(f"{label}, --gate=5: an unchanged program passes in {passed} of {trials}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ckx", default="build/ckx", type=os.path.abspath)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--duet-gates", type=int, default=100)
    parser.add_argument("--serial-gates", type=int, default=15, help="each may take a minute")
    parser.add_argument("--bytes", type=int, default=300_000)
    parser.add_argument("--duets-only", action="store_true", help="no serial rounds, and no gates")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ckx, folder = options.ckx, pathlib.Path(scratch)
        write_inputs(folder, options.bytes)
        with busy_machine():
            sharpness(ckx, folder, options.trials, "duet", "--duet")
            if options.duets_only:
                return
            sharpness(ckx, folder, options.trials, "serial")
            gates(ckx, folder, options.duet_gates, "busy, duet", "--duet")
            gates(ckx, folder, options.serial_gates, "busy, serial")
        gates(ckx, folder, options.serial_gates, "quiet, serial")


if __name__ == "__main__":
    main()
