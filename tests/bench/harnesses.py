#!/usr/bin/python3
"""Whether one command finds a 20% slowdown in one case of ten, and blames no other.

Each harness gets a git repository with two commits, which ckx compares with --gate=5 and default
rounds. The harnesses must be installed; Criterion is Debian's. The exit status is 1 if any missed.
"""

import argparse
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent))
from harness_support import HARNESSES, SLOW_CASE, work

GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.org"]


def commit(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Change"]):
        subprocess.run([*GIT, *words], cwd=folder, check=True, capture_output=True)


def trial(ckx, name, options, top):
    harness, project = HARNESSES[name](True), top / "project"
    project.mkdir()
    commit(project, {**harness.files, "work": work(1)})
    commit(project, {"work": work(1.2)})
    started = time.monotonic()
    question = ["--vary=rev=HEAD~,HEAD", "--gate=5", "--out=json"]
    done = subprocess.run(
        [ckx, "benchmark", *question, *harness.options, *options],
        cwd=project,
        env={**os.environ, "CKX_HOME": str(top / "home")},
        stdout=subprocess.PIPE,
        text=True,
    )
    result = json.loads(done.stdout)
    cases = result.get("comparisons", [])
    planted = [one for one in cases if f"case{SLOW_CASE}" in one.get("case", "") and one["low"]]
    if not planted:
        print(f"{name}: no result: {result.get('error')}")
        return False
    (slow,) = planted
    blamed = [one["case"] for one in cases if one["verdict"] in ("better", "worse") and one != slow]
    print(
        f"{name}: {slow['verdict']}, {slow['ratio']:.3f} ({slow['low']:.3f} to {slow['high']:.3f});"
        f" of {len(cases)} cases, also blamed {blamed or 'none'}; gate {result['gate']['outcome']};"
        f" {slow['n']} rounds in {time.monotonic() - started:.0f} s",
        flush=True,
    )
    return slow["verdict"] == "worse" and not blamed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ckx", type=os.path.abspath)
    parser.add_argument("--harness", action="append", choices=HARNESSES, help="by default, all")
    arguments, for_ckx = parser.parse_known_args()
    found = []
    for name in arguments.harness or HARNESSES:
        with tempfile.TemporaryDirectory() as top:
            found.append(trial(arguments.ckx, name, for_ckx, pathlib.Path(top)))
    return int(not all(found))


if __name__ == "__main__":
    sys.exit(main())
