#!/usr/bin/python3
"""The time of a short ckx command, as a ratio to that of an empty C program."""

import functools
import json
import os
import pathlib
import shlex
import subprocess
import sys
import tempfile

from costs import argument_parser, print_ratio, shuffled_rounds


def mean_seconds(command: list[str], folder: pathlib.Path) -> float:
    result = folder / "result.json"
    subprocess.run(
        ["hyperfine", "-N", "--warmup=5", "--runs=150", f"--export-json={result}"]
        + [shlex.join(command)],
        env={**os.environ, "CKX_HOME": str(folder / "home")},
        check=True,
        capture_output=True,
    )
    return float(json.loads(result.read_text())["results"][0]["mean"])


def main() -> int:
    ckx = str(argument_parser(__doc__).parse_args().build / "ckx")
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "empty.c").write_text("int main(void) { return 0; }\n")
        subprocess.run(["cc", "-O2", "empty.c", "-o", "empty"], cwd=folder, check=True)
        commands = {
            "empty": [str(folder / "empty")],
            "version": [ckx, "version"],
            "load": [ckx, "load", "program:caffe"],
        }
        trials = {name: functools.partial(mean_seconds, c, folder) for name, c in commands.items()}
        seconds = shuffled_rounds(trials, 15)
    return not all([print_ratio(seconds, name, "empty", 2) for name in ("version", "load")])


if __name__ == "__main__":
    sys.exit(main())
