#!/usr/bin/python3
"""The OpenCL tracer's cost for each call against the floor, and its memory as traces grow.

The floor is a tracer that only reads the clock twice and appends 32 bytes to a buffered file.
Times are CPU time of the whole process on PoCL: medians over shuffled rounds, a new process each.
For clSetKernelArg, which costs next to nothing itself, the ratio is of the time that each tracer
adds. For a launch the floor's addition is lost in the driver's noise, so it is of whole times.
Exits with 1 if a target is missed.
"""

import json
import os
import pathlib
import random
import shutil
import statistics
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
ROUNDS = 11
COUNTS = {"argument": 500_000, "launch": 10_000}
CALLS = {"argument": "clSetKernelArg", "launch": "clEnqueueNDRangeKernel"}
COST_LIMIT = 1.3
GROWTH_LIMIT_KB = 1024
FLOOR_OF = {"layer": "floor layer", "preload": "floor preload", "both": "floor preload"}


class Bench:
    def __init__(self, folder: pathlib.Path) -> None:
        self.folder = folder
        self.output = folder / "output"
        programs = HERE.parent / "opencl" / "programs"
        shared = ["-shared", "-fPIC"]
        glib = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0", "libcjson"])
        tracer = self.build("tracer.so", *shared, *(SOURCE / "src/probe/opencl/tracer").glob("*.c"))
        layer = self.build("layer.so", *shared, HERE / "tracer_floor.c")
        preload = self.build("preload.so", *shared, "-DPRELOAD", HERE / "tracer_floor.c")
        self.program = self.build("calls", HERE / "tracer_calls.c", "-lOpenCL")
        reader_sources = [programs / "read_trace.c", SOURCE / "build/libckx.a", "-lm"]
        self.reader = self.build("reader", *reader_sources, *glib.decode().split())
        self.tracers: dict[str, dict[str, str]] = {
            "none": {},
            "floor layer": {"OPENCL_LAYERS": layer},
            "floor preload": {"LD_PRELOAD": preload},
            "layer": {"OPENCL_LAYERS": tracer},
            "preload": {"LD_PRELOAD": tracer},
            "both": {"OPENCL_LAYERS": tracer, "LD_PRELOAD": tracer},
        }

    def build(self, name: str, *arguments: object) -> str:
        output = str(self.folder / name)
        flags = ["-O2", "-D_GNU_SOURCE", f"-I{SOURCE / 'src'}", "-o", output]
        subprocess.run(["cc", *flags, *map(str, arguments)], check=True)
        return output

    def run(self, tracer: str, work: str, count: int) -> tuple[float, int]:
        """Nanoseconds a call, and peak memory in kB."""
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir()
        env = {
            **os.environ,
            **self.tracers[tracer],
            "OCL_ICD_VENDORS": "pocl.icd",
            "POCL_CACHE_DIR": str(self.folder / "pocl"),
            "CKX_TRACE_DIR": str(self.output),
            "FLOOR_FILE": str(self.output / "floor"),
        }
        each, peak = subprocess.check_output([self.program, work, str(count)], env=env).split()
        written = sum(file.stat().st_size for file in self.output.iterdir())
        if tracer != "none" and written < 16 * count:
            sys.exit(f"{tracer} did not record the calls")
        return float(each), int(peak)

    def read_back(self, work: str, count: int) -> int:
        """Checks the last trace's count, and returns the reader's peak memory in kB."""
        command = ["/usr/bin/time", "-f", "%M", self.reader, "totals", str(self.output)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        counts = {
            row.get("call"): row.get("count") for row in map(json.loads, done.stdout.splitlines())
        }
        if counts[CALLS[work]] != count + 1:
            sys.exit(f"the trace has {counts[CALLS[work]]} calls, not {count + 1}")
        return int(done.stderr)


def report(text: str, met: bool) -> bool:
    print(f"{text}  {'ok' if met else 'MISSED'}")
    return met


def measure_cost(bench: Bench, work: str) -> bool:
    samples: dict[str, list[float]] = {name: [] for name in bench.tracers}
    chance = random.Random(1)
    for _ in range(ROUNDS):
        for name in chance.sample(list(samples), len(samples)):
            samples[name].append(bench.run(name, work, COUNTS[work])[0])
    ns = {name: statistics.median(values) for name, values in samples.items()}
    base = ns["none"] if work == "argument" else 0.0

    print(f"{CALLS[work]}, ns a call (untraced {ns['none']:.0f}); at most {COST_LIMIT}x the floor")
    met = True
    for mode, floor in FLOOR_OF.items():
        ratio = (ns[mode] - base) / (ns[floor] - base)
        line = f"  {mode:8} {ns[mode]:6.0f}  floor {ns[floor]:6.0f}  {ratio:.2f}x"
        met &= report(line, ratio <= COST_LIMIT)
    return met


def measure_memory(bench: Bench, work: str) -> bool:
    peaks: dict[str, list[int]] = {"traced program": [], "reader": []}
    for count in (10**5, 10**6):
        peaks["traced program"].append(bench.run("both", work, count)[1])
        peaks["reader"].append(bench.read_back(work, count))

    print(f"{CALLS[work]}, peak kB at 10^5 and 10^6 calls; at most {GROWTH_LIMIT_KB} more")
    met = True
    for name, (few, many) in peaks.items():
        met &= report(f"  {name:15} {few:7} {many:7}", many - few <= GROWTH_LIMIT_KB)
    return met


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(pathlib.Path(folder))
        bench.run("none", "launch", 1)  # fills PoCL's cache
        met = [measure(bench, work) for measure in (measure_cost, measure_memory) for work in CALLS]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
