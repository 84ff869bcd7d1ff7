"""Programs whose functions take known times, and profiles with made-up stacks."""

import json
import subprocess

# A long step is a wait for a CPU, and does not count. Reading the thread's own clock would let the
# scheduler switch between its ticks, which the timer's samples depend on.
SPIN = r"""
#include <stdlib.h>
#include <time.h>
#define APART __attribute__((noinline))
#define SPIN(ms) do { \
    struct timespec t; \
    double now, last = 0, spent = 0; \
    do { \
        for (volatile int i = 0; i < 20000; i++) continue; \
        clock_gettime(CLOCK_MONOTONIC, &t); \
        now = t.tv_sec * 1e3 + t.tv_nsec / 1e6; \
        spent += now - last < 0.5 ? now - last : 0.01; \
        last = now; \
    } while (spent < (ms)); \
} while (0)
"""
READER = r"""
APART void parse_number(int ms) { SPIN(ms); }
APART void read_row(int ms) { SPIN(20); parse_number(ms); SPIN(10); }
int main(int argc, char **argv) { read_row(atoi(argv[1])); SPIN(10); }
"""


def compile_spinner(ckx, name, source, *flags):
    program = name.partition(".")[0]
    ckx.write(name, SPIN + source)
    compiler = "c++" if name.endswith(".cpp") else "cc"
    subprocess.run(
        [compiler, "-O2", "-pthread", name, "-o", program, *flags], cwd=ckx.cwd, check=True
    )


def rewrite_runs(ckx, cid, change):
    (recording,) = (ckx.path(cid) / "recordings").iterdir()
    runs = list(map(json.loads, (recording / "journal.jsonl").read_text().splitlines()))
    # Rounds are shuffled anew each time, and seeded figures must not depend on that.
    for run in sorted(runs, key=lambda run: (run["round"], run["variant"])):
        change(run)
    (recording / "journal.jsonl").write_text("".join(json.dumps(run) + "\n" for run in runs))
    # Its checksums and its word on the machine's load were those of the real runs.
    (recording / "outcome.json").write_text('{"stopped_by": "repetitions"}')


def write_profiles(ckx, stacks_of, rounds=10, name="made", unsampled=(0, 0), waits=(0, 0)):
    """A record of side=0 and side=1, whose runs have stacks_of(side, round): {stack: ms}."""
    flags = ["--vary=side=0,1", "--trace=cpu", f"--repetitions={rounds}", f"--record_uoa={name}"]
    ckx("benchmark", "--cmd=true {side}", *flags)
    entry = ckx.path(f"experiment:{name}")
    points = {int(row["side"]): row["point"] for row in ckx.rows(f"experiment:{name}")}

    def change(run):
        side, stacks = run["variant"], stacks_of(run["variant"], run["round"])
        lines = [f"{stack} {round(ms * 1000)}\n" for stack, ms in stacks.items()]
        (entry / f"ckp-{points[side]}.traces" / str(run["round"]) / "stacks.txt").write_text(
            "# ckx profile 1, sampled by perf\n" + "".join(lines) + "# end\n"
        )
        sampled = sum(stacks.values()) / 1000
        cpu = sampled + unsampled[side] / 1000
        wall = cpu + waits[side] / 1000
        run["metrics"].update(execution_time=wall, wall_time=wall, user_time=cpu, system_time=0)
        run["metrics"].update({"cpu.sampled_time": sampled, "cpu.samples": round(sampled * 1000)})

    rewrite_runs(ckx, f"experiment:{name}", change)
    return f"experiment:{name}"
