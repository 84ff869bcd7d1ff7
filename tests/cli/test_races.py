"""What another process can do between two system calls, made to happen every time."""

import os
import signal
import subprocess

import pytest
from driver import wait_until


def stopped_after_mkdir(ckx, *arguments):
    """strace, and the id of the ckx that it has stopped."""
    log = ckx.write("calls", "")
    process = subprocess.Popen(
        ["strace", "-fo", log, "-e", "trace=/^mkdir"]
        + ["-e", "inject=/^mkdir:signal=STOP:when=1", ckx.program, *arguments],
        env={**ckx.env, "ASAN_OPTIONS": "detect_leaks=0"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    wait_until(lambda: "stopped by SIGSTOP" in log.read_text())
    return process, int(log.read_text().split()[0])


def leave_a_folder(draft):
    draft.mkdir()
    (draft / "stale").touch()


@pytest.mark.parametrize("reuse", [lambda draft: None, lambda draft: draft.touch(), leave_a_folder])
def test_a_new_draft_that_is_cleared_away_and_its_name_reused(ckx, reuse):
    module = ckx.add("dataset:first", {}).parent
    process, pid = stopped_after_mkdir(ckx, "add", "dataset:second")
    try:
        (draft,) = module.glob(".cm/.draft-*")
        draft.rmdir()
        reuse(draft)
    finally:
        os.kill(pid, signal.SIGCONT)
    assert (process.stderr.read(), process.wait()) == ("", 0)
    assert os.listdir(module / "second") == [".cm"]
