#!/usr/bin/python3
"""How often dead code gets a verdict, a tenth more work is found, and what layouts cost.

Each project is copied into a git repository, with a commit for each change, and ckx compares each
commit with the first under default settings. --projects names a JSON list of
    {"name": ..., "folder": ..., "source": the C file with the hot code, "build": ..., "cmd": ...,
     "work": a number, which the command reads from the file `work` and must take time in step with}
Without it, spin.c stands in. --peer names another ckx, to be tried on the same commits.
"""

import argparse
import collections
import json
import os
import pathlib
import shutil
import subprocess
import tempfile
import time

GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.org"]
SKIP = '__asm__(".text\\n.skip {}, 0x90");\n'
UNUSED = "int never_called(int *a, int n) { int s = 0; while (n--) s = s * 31 + a[n]; return s; }\n"
# What goes before the hot code, and the factor on the work.
CHANGES = {
    "16 bytes": (SKIP.format(16), 1),
    "1,120 bytes": (SKIP.format(1120), 1),
    "a function": (UNUSED, 1),
    "more work": (SKIP.format(48), 1.1),
}
SPIN = {
    "name": "spin",
    "folder": pathlib.Path(__file__).parent,
    "source": "spin.c",
    "build": "cc -O2 spin.c -o spin",
    "cmd": "./spin $(cat work)",
    "work": 30_000_000,
}


def commit_changes(project, folder):
    shutil.copytree(project["folder"], folder, ignore=shutil.ignore_patterns(".git"))
    source = folder / project["source"]
    text = source.read_bytes()
    subprocess.run([*GIT, "init", "-q"], cwd=folder, check=True)
    for number, (dead, factor) in enumerate([("", 1), *CHANGES.values()]):
        source.write_bytes(dead.encode() + text)
        (folder / "work").write_text(f"{round(project['work'] * factor)}\n")
        for words in ["add", "-A"], ["commit", "-qm", "step"], ["tag", f"v{number}"]:
            subprocess.run([*GIT, *words], cwd=folder, check=True)


def compare(ckx, project, folder, number, *flags):
    flags = [f"--vary=rev=v0,v{number}", f"--build={project['build']}", *flags]
    started = time.monotonic()
    done = subprocess.run(
        [ckx, "benchmark", *flags, f"--cmd={project['cmd']}", "--no_record", "--out=json"],
        cwd=folder,
        env={**os.environ, "CKX_HOME": str(folder.parent / "home")},
        capture_output=True,
    )
    assert done.returncode == 0, done.stdout
    return {**json.loads(done.stdout)["comparisons"][0], "seconds": time.monotonic() - started}


def try_project(tools, project, folder, counts):
    for number, (change, (_, factor)) in enumerate(CHANGES.items(), 1):
        for tool, ckx in tools.items():
            found = compare(ckx, project, folder, number)
            wanted = ("better", "worse") if factor == 1 else ("worse",)
            counts[tool, factor].append(found["verdict"] in wanted)
            print(
                f"{project['name']}, {change}, {tool}: {found['verdict']}, {found['ratio']:.3f}"
                f" ({found['low']:.3f} to {found['high']:.3f}), {found['n']} rounds",
                flush=True,
            )


def cost(ckx, project, folder, rounds):
    seconds = collections.Counter()
    for flags in (), ("--layouts=1",), ("--layouts=1",), ():
        count = f"--repetitions={rounds}", "--warmup=1"
        seconds[flags] += compare(ckx, project, folder, 1, *count, *flags)["seconds"]
    return seconds[()] / seconds["--layouts=1",]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ckx", default="build/ckx", type=os.path.abspath)
    parser.add_argument("--peer", type=os.path.abspath)
    parser.add_argument("--projects", type=pathlib.Path)
    parser.add_argument("--only", choices=["verdicts", "cost"])
    parser.add_argument("--cost-rounds", type=int, default=20, help="with the most links a round")
    options = parser.parse_args()
    tools = {"ckx": options.ckx, **({"peer": options.peer} if options.peer else {})}
    counts = collections.defaultdict(list)
    for project in json.loads(options.projects.read_text()) if options.projects else [SPIN]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = pathlib.Path(scratch) / "project"
            commit_changes(project, folder)
            if options.only != "cost":
                try_project(tools, project, folder, counts)
            if options.only != "verdicts":
                ratio = cost(options.ckx, project, folder, options.cost_rounds)
                print(f"{project['name']}: {ratio:.2f} of the time with --layouts=1", flush=True)
    for (tool, factor), found in counts.items():
        what = "dead code gets a verdict" if factor == 1 else "more work is found"
        print(f"{tool}: {what} in {sum(found)} of {len(found)}")


if __name__ == "__main__":
    main()
