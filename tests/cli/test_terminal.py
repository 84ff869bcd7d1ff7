"""Output on a terminal, a narrow one and a pipe, and paths with spaces and accents."""

import fcntl
import os
import pty
import signal
import struct
import subprocess
import termios

import pytest
from driver import Ckx

SWEEP = ["benchmark", "--cmd=true {size} {kind}", "--vary=size=1,2", "--vary=kind=a,b"]


def on_terminal(ckx, *arguments, columns=80, **env):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    process = ckx.start(*arguments, stdout=theirs, stderr=theirs, env={"TERM": "xterm", **env})
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 65536):
            shown += chunk
    except OSError:
        pass  # Linux ends a terminal's output so.
    os.close(ours)
    assert process.wait() == 0, shown
    return shown.decode()


def test_escapes_go_only_to_a_terminal_that_wants_them(ckx):
    slow = ["benchmark", "--cmd=sleep 0.2", "--repetitions=3"]
    assert "\033" in on_terminal(ckx, *slow, NO_COLOR="")
    assert "\033" not in on_terminal(ckx, *slow, NO_COLOR="1")
    assert "\033" not in on_terminal(ckx, *slow, TERM="dumb")
    piped = ckx(*slow, env={"TERM": "xterm"})
    assert not {"\033", "\r"} & set(piped.stdout + piped.stderr)


@pytest.mark.parametrize("columns", [36, 50])
def test_a_narrow_terminal_loses_nothing(ckx, columns):
    ckx(*SWEEP, "--repetitions=3", "--record_uoa=e")
    for command in (["show", "experiment:e"], ["help"], ["help", "compare"]):
        narrow = on_terminal(ckx, *command, columns=columns)
        # Examples stay whole, to be copied.
        lines = [line for line in narrow.splitlines() if not line.startswith("  ckx ")]
        assert max(map(len, lines)) <= columns, narrow
        assert narrow.split() == ckx(*command).stdout.split()


def test_a_reader_that_leaves_early_ends_ckx_quietly(ckx):
    ckx(*SWEEP, "--repetitions=2", "--record_uoa=e")
    reading, writing = os.pipe()
    os.close(reading)
    process = ckx.start("export", "experiment:e", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert process.communicate()[1] == ""
    assert process.returncode == -signal.SIGPIPE


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_paths_may_have_spaces_and_accents(build, tmp_path, locale):
    here, there = (Ckx(build / "ckx", tmp_path / name) for name in ("Zoë's 作業", "là bas"))
    here.env["LC_ALL"] = there.env["LC_ALL"] = locale
    here.write("mes sources/été 1.c", "int main(void) { return 0; }\n")
    here("add", "program:p", "--source=mes sources/été 1.c")
    here("benchmark", "program:p", "--repetitions=2", "--record_uoa=e")
    here("report", "experiment:e", "--output=résumé 1.html")
    assert (here.cwd / "résumé 1.html").exists()
    here("zip", "experiment:e", f"--archive_name={there.cwd}/à moi.zip")
    there("add", "repo:r", "--zip=à moi.zip")
    assert [v["status"] for v in there.json("replay", "experiment:e", "--trust")["variants"]] == [
        "ok"
    ]
