#!/usr/bin/python3
"""Memory and time for a large Chrome trace, beside Python's json module adding up its durations.

The peer needs about five times the file's size in memory. The exit status is 1 if any command of
ckx's takes 200 MB, with its helpers counted, or if a total is wrong.
"""

import argparse
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time

ARGS = ', "args": {"External id": 367, "Sequence number": 49, "Input Dims": [[64, 3, 224, 224]]}'
PEER = """import collections, json, sys
totals = collections.Counter()
for event in json.load(open(sys.argv[1]))["traceEvents"]:
    totals[event["name"]] += event["dur"]
"""


def write_trace(path, size, args):
    """Pairs of operators, the inner first, on one thread after another. Returns how many."""
    line = '{"ph": "X", "cat": "cpu_op", "name": "%s%d", "pid": 1, "tid": %d, "ts": %d.5, "dur": %d'
    line += args + "}"
    pairs = 0
    with path.open("w") as out:
        out.write('{"traceEvents": [\n')
        for thread in range(4):
            start = 1695835585827782
            while out.tell() < size * (thread + 1) / 4:
                for name in range(100):
                    out.write(",\n" * bool(pairs))
                    out.write(line % ("aten::inner", name, thread, start + 1, 3) + ",\n")
                    out.write(line % ("aten::outer", name, thread, start, 8))
                    start += 10
                    pairs += 1
        out.write("]}")
    return pairs


def resident(pid):
    """Of a process and all under it, in bytes."""
    try:
        proc = pathlib.Path(f"/proc/{pid}")
        own = int((proc / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        children = (proc / f"task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return own + sum(map(resident, children))


def measure(words, folder):
    """Seconds, CPU seconds, peak bytes and the output."""
    started, peak = time.monotonic(), 0
    with tempfile.TemporaryFile() as out:
        env = {**os.environ, "CKX_HOME": str(folder / "home")}
        process = subprocess.Popen(words, cwd=folder, env=env, stdout=out)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, resident(process.pid))
            time.sleep(0.02)
        _, process.returncode, usage = ended
        assert process.returncode == 0, words
        out.seek(0)
        cpu = usage.ru_utime + usage.ru_stime
        return time.monotonic() - started, cpu, max(peak, usage.ru_maxrss * 1024), out.read()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ckx", type=os.path.abspath)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--no-args", action="store_true", help="twice as many events, each shorter")
    options = parser.parse_args()
    run = '--cmd=ln trace.json "$CKX_TRACE_DIR"'
    once = ["--repetitions=1", "--warmup=0", "--record_uoa=t", "--quiet"]
    commands = {
        "trace FILE": ["trace", "trace.json", "--out=json"],
        "import": ["import", "trace.json"],
        "benchmark": ["benchmark", run, "--trace=chrome", *once],
        "trace ENTRY": ["trace", "experiment:t", "--out=json"],
        "trace --timeline": ["trace", "experiment:t", "--timeline=timeline.json"],
        "report": ["report", "experiment:t", "--output=report.html"],
        "zip": ["zip", "experiment:t"],
    }
    good = True
    with tempfile.TemporaryDirectory() as top:
        folder = pathlib.Path(top)
        size = options.megabytes * 1e6
        pairs = write_trace(folder / "trace.json", size, "" if options.no_args else ARGS)
        seconds, peer, peak, _ = measure([sys.executable, "-c", PEER, "trace.json"], folder)
        print(f"{options.megabytes} MB, {2 * pairs} events")
        print(f"{'Python':17}{peak / 1e6:6.0f} MB {seconds:6.1f} s", flush=True)
        for name, words in commands.items():
            seconds, cpu, peak, out = measure([options.ckx, *words], folder)
            ratio = f"{cpu / peer:.2f} of Python's CPU time"
            print(f"{name:17}{peak / 1e6:6.0f} MB {seconds:6.1f} s, {ratio}", flush=True)
            good &= peak < 200e6
            if "--out=json" in words:
                totals = json.loads(out)["variants"][0]["operators"]
                good &= totals["aten::outer7"]["self_ns"] == pairs / 100 * (8 - 3) * 1000
        kept = sum(path.stat().st_size for path in folder.glob("home/**/*.ckxevents"))
        print(f"The record keeps {kept / 1e6:.0f} MB of events.")
    return int(not good)


if __name__ == "__main__":
    sys.exit(main())
