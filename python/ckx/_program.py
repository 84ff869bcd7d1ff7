"""Finds the ckx program and runs it, never through a shell."""

import json
import os
import pathlib
import shutil
import subprocess
from typing import Any

Result = dict[str, Any]


def find() -> str:
    """$CKX_PROGRAM, else the ckx installed with this module, else the one on PATH."""
    if os.environ.get("CKX_PROGRAM"):
        return os.environ["CKX_PROGRAM"]
    here = pathlib.Path(__file__).resolve().parent
    note = here / "program-path"  # written by `make install`, relative so that a prefix can move
    if note.is_file():
        installed = here / note.read_text().strip()
        if installed.is_file():
            return str(installed)
    return shutil.which("ckx") or "ckx"


def call(*arguments: str) -> Result:
    """The command's JSON object. Every failure is a non-zero `return` with an `error`."""
    command = [find(), arguments[0], "--out=json", *arguments[1:]]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False
        )
    except (OSError, ValueError) as cause:
        return {"return": 1, "error": f"cannot run {command[0]}: {cause}"}
    try:
        result: Result = json.loads(done.stdout)
    except ValueError:
        return {"return": 1, "error": f"ckx ended with status {done.returncode} and no answer"}
    return result
