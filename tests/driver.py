"""Runs ckx as a user would."""

import csv
import io
import json
import os
import pathlib
import subprocess
import time

import pytest


def skip_unless_ci(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def strict_json(text):
    def refuse(token):
        raise ValueError(f"{token} is not JSON")

    return json.loads(text, parse_constant=refuse)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.01)


def read_until(terminal, words):
    """Output comes through a terminal in pieces. Fails if its other end closes first."""
    shown = b""
    while words.encode() not in shown:
        shown += os.read(terminal, 4096)
    return shown.decode()


def is_running(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Ckx:
    def __init__(self, program, folder):
        self.program = program
        self.home = folder / "ckx home"
        self.cwd = folder / "work"
        self.cwd.mkdir(parents=True)
        self.env = {
            **os.environ,
            "CKX_HOME": str(self.home),
            "POCL_CACHE_DIR": str(folder / "pocl"),
            "G_DEBUG": "fatal-criticals",
            "G_SLICE": "always-malloc",
            # Apart from every exit status that a test expects.
            "ASAN_OPTIONS": "exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
        }
        self.env.pop("COLUMNS", None)

    def start(self, *arguments, env=None, **options):
        defaults = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "cwd": self.cwd,
        }
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            env={**self.env, **(env or {})},
            text=True,
            **{**defaults, **options},
        )

    def __call__(self, *arguments, status=0, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=900)
        assert process.returncode == status, f"{arguments}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, command, *arguments, status=0, **options):
        result = strict_json(
            self(command, "--out=json", *arguments, status=status, **options).stdout
        )
        assert result["return"] == status
        assert ("error" in result) == (status != 0)
        return result

    def error(self, *arguments, status=1, **options):
        return self.json(*arguments, status=status, **options)["error"]

    def rows(self, cid, *arguments):
        return self.json("export", cid, *arguments)["rows"]

    def csv(self, cid, *arguments):
        return list(csv.DictReader(io.StringIO(self("export", cid, *arguments).stdout)))

    def path(self, cid):
        return pathlib.Path(self.json("find", cid)["path"])

    def write(self, name, text, executable=False):
        path = self.cwd / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if executable:
            path.chmod(0o755)
        return path

    def add(self, cid, meta, files=None):
        """Adds an entry with these files, and returns its folder."""
        folder = pathlib.Path(self.json("add", cid, "@@@" + json.dumps({"dict": meta}))["path"])
        for name, text in (files or {}).items():
            (folder / name).write_text(text)
        return folder
