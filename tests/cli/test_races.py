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


def test_a_kill_between_a_rounds_last_run_and_its_judging(ckx):
    def traced(name, *options):
        subprocess.run(
            ["strace", "-o", "calls", "-s999", "-e", "trace=write", *options, ckx.program]
            + ["benchmark", "--cmd=echo a", "--cmd=echo b", "--same_output", "--repetitions=1"]
            + [f"--record_uoa={name}", "--quiet"],
            cwd=ckx.cwd,
            env={**ckx.env, "ASAN_OPTIONS": "detect_leaks=0"},
            capture_output=True,
        )
        return [line for line in (ckx.cwd / "calls").read_text().splitlines() if "write(" in line]

    traced("first")
    (verdict,) = (n for n, line in enumerate(traced("second"), 1) if "amends" in line)
    assert "amends" in traced("killed", "-e", f"inject=write:signal=KILL:when={verdict}")[-1]
    assert [row["status"] for row in ckx.rows("killed")] == ["ok", "ok"]
    ckx("resume", "experiment:killed", status=1)
    assert [row["status"] for row in ckx.rows("killed")] == ["ok", "wrong_output"]


def test_a_resume_does_not_judge_a_round_by_the_next_ones_outputs(ckx):
    """The third run, the first of the second round, is cut short with half of its output."""
    cut = "echo >>tally; echo half; [ $(wc -l <tally) != 3 ] || { touch cut; sleep 900; }; echo {n}"
    plan = [f"--cmd={cut} >/dev/null; echo rest", "--vary=n=1,2", "--same_output"]
    process = ckx.start("benchmark", *plan, "--repetitions=2", "--record_uoa=e")
    wait_until((ckx.cwd / "cut").exists)
    process.terminate()
    process.wait()
    ckx("resume", "experiment:e")
    assert [row["status"] for row in ckx.rows("e")] == ["ok"] * 4
