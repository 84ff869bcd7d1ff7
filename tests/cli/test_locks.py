"""What a command finds when it gets a lock that it has waited for."""

import fcntl
import os
import shutil
import subprocess

import pytest
from lock_support import held_up, outcome


@pytest.mark.parametrize("to", ["dataset:b", "other:dataset:b"])
def test_mv_of_an_entry_that_has_just_gone_is_not_found(ckx, to):
    ckx("add", "repo:other")
    folder = ckx.add("dataset:a", {})
    with held_up(ckx, ckx.path("repo:local"), ["mv", "dataset:a", to]) as (mover,):
        shutil.rmtree(folder)
    assert outcome(mover) == (16, "ckx: local:dataset:a has just been moved or removed\n")
    assert not list(ckx.home.glob("repos/*/dataset/.cm/alias-a-b"))


def test_a_look_at_a_recording_does_not_turn_resume_away(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=2", "--record_uoa=e")
    (recording,) = ckx.path("experiment:e").glob("recordings/*")
    (recording / "outcome.json").unlink()
    look = os.open(recording, os.O_RDONLY)
    fcntl.flock(look, fcntl.LOCK_SH)
    resumer = ckx.start("resume", "experiment:e")
    with pytest.raises(subprocess.TimeoutExpired):
        resumer.wait(0.3)
    os.close(look)
    assert outcome(resumer)[0] == 0 and (recording / "outcome.json").exists()


def test_a_request_to_a_helper_may_be_longer_than_one_argument(ckx):
    cid = "dataset:" + "n" * 200
    ckx("add", cid)
    assert ckx.json("zip", *[cid] * 700, "--archive_name=a.zip")["entries"] == [f"local:{cid}"]
