"""What Slurm decides for a task: its CPUs, its cluster, and how it ends."""

import contextlib
import json
import pathlib
import shlex
import subprocess

import pytest
from driver import wait_until
from target_support import gated_command, rounds_by, starts

SLURM = "--target=slurm"
ONCE = ("--repetitions=1", "--record_uoa=e")


@pytest.fixture(autouse=True)
def cluster(ckx, slurm):
    ckx.env.update(slurm.env)
    yield
    slurm.drain()


def shims(ckx, **scripts):
    """An environment in which each script comes before the command of that name."""
    for name, script in scripts.items():
        path = shlex.quote(ckx.env["PATH"])
        ckx.write(f"bin/{name}", f'#!/bin/bash\nPATH={path}\n{script}\nexec {name} "$@"\n', True)
    return {"PATH": f"{ckx.cwd}/bin:{ckx.env['PATH']}"}


@pytest.mark.parametrize(
    "flags, cpus, announced",
    [
        ([], 2, True),
        (["--sbatch=--exclude=n1"], 2, True),
        (["--exclusive"], 2, False),
        (["--sbatch=--cpus-per-task=1"], 1, False),
        (["--sbatch=--mincpus=1"], 1, False),
        (["--exclusive=no"], 1, False),
    ],
)
def test_a_task_has_a_whole_node_unless_told_otherwise(ckx, flags, cpus, announced):
    command = ("--cmd=echo got $SLURM_JOB_CPUS_PER_NODE", "--extract=got=got ([0-9]+)")
    done = ckx("benchmark", *command, *ONCE, SLURM, *flags)
    assert [row["got"] for row in ckx.rows("experiment:e")] == [cpus]
    (header,) = ckx.path("experiment:e").glob("recordings/*/recording.json")
    assert json.loads(header.read_text())["allocated_cpus"] == cpus
    assert ("a whole node" in done.stderr) == announced


def begin(ckx, tmp_path):
    """Returns once the fourth of six runs waits, on n2."""
    flags = ("--vary=n=a,b", "--repetitions=3", "--record_uoa=e", "--out=json")
    process = ckx.start("benchmark", f"--cmd={gated_command(tmp_path)}", *flags, f"{SLURM}:second")
    wait_until(lambda: len(starts(tmp_path)) == 4)
    return process


def check_stopped_and_resumes(ckx, tmp_path, process, reason):
    error = json.loads(process.communicate()[0])["error"]
    assert process.returncode == 1
    assert f"task 0: {reason}\n" in error and "ckx resume" in error
    (part,) = ckx.json("status", "experiment:e")["parts"]
    assert (part["state"], part["runs"], part["reason"]) == ("stopped", 3, reason)
    forgotten = ckx.json("status", "experiment:e", env=shims(ckx, squeue="exit"))["parts"][0]

    (tmp_path / "open").touch()
    ckx("resume", "experiment:e")
    assert rounds_by(ckx.rows("experiment:e"), "n") == {"a": [0, 1, 2], "b": [0, 1, 2]}
    return forgotten["reason"]


def test_a_preempted_task_says_so_and_resumes(ckx, slurm, tmp_path):
    process = begin(ckx, tmp_path)
    slurm("sbatch", "--partition=urgent", "--output=/dev/null", "--wrap=true")
    later = check_stopped_and_resumes(ckx, tmp_path, process, "it was preempted")
    assert later == "it was preempted"


@pytest.mark.parametrize("silent", [False, True])
def test_a_task_whose_node_failed_says_so_and_resumes(ckx, slurm, tmp_path, silent):
    process = begin(ckx, tmp_path)
    if silent:  # as a node that loses power is
        (log,) = ckx.home.glob("dispatches/*/logs/0+0")
        log.unlink()
        log.touch()
    slurm("scontrol", "update", "nodename=n2", "state=down", "reason=test")
    with contextlib.suppress(subprocess.CalledProcessError):  # it may be back by itself
        slurm("scontrol", "update", "nodename=n2", "state=resume")
    later = check_stopped_and_resumes(ckx, tmp_path, process, "its node failed")
    assert ("Slurm no longer knows why" if silent else "its node failed") in later


def test_the_last_of_a_tasks_ends_is_the_one_reported(ckx, slurm, tmp_path):
    process = begin(ckx, tmp_path)
    slurm("sbatch", "--partition=urgent", "--output=/dev/null", "--wrap=true")
    process.communicate()
    ckx("resume", "--detach")
    wait_until(lambda: len(starts(tmp_path)) == 5)
    assert ckx.json("cancel", "experiment:e")["parts"][0]["reason"] == "it was cancelled"


def task_is_stopped(pid):
    """Slurm first asks a job to stop, and forces it a moment later."""
    name, rest = pathlib.Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)
    state, parent = rest.split()[:2]
    return state == "T" if name.endswith("(ckx") else task_is_stopped(parent)


def test_a_run_that_was_suspended_is_made_again(ckx, slurm, tmp_path):
    process = begin(ckx, tmp_path)
    job = slurm("squeue", "-h", "-o", "%i").strip()
    slurm("scontrol", "suspend", job)
    wait_until(lambda: task_is_stopped(starts(tmp_path)[3][1]))
    slurm("scontrol", "resume", job)
    wait_until(lambda: len(starts(tmp_path)) == 5)
    (tmp_path / "open").touch()
    assert json.loads(process.communicate()[0])["return"] == 0
    assert rounds_by(ckx.rows("experiment:e"), "n") == {"a": [0, 1, 2], "b": [0, 1, 2]}
    assert len(starts(tmp_path)) == 6 + 1


# Without slurmdbd there is no --clusters. Here the real cluster is "far", and any other is empty.
ON_FAR = """
words=() cluster=${SLURM_CLUSTERS:-}
[[ $0 != *sbatch ]] || cluster=${SBATCH_CLUSTERS:-$cluster}
unset SLURM_CLUSTERS SBATCH_CLUSTERS
for word; do [[ $word == --clusters=* ]] && cluster=${word#*=} || words+=("$word"); done
set -- "${words[@]}"
case ${0##*/}:$cluster in
sbatch:*far) echo "A site's banner"; echo "$(sbatch "$@");far"; exit ;;
*:far | scontrol:) ;;
squeue:) exit ;;
*) echo "wrong cluster: $cluster" >&2; exit 1 ;;
esac
"""


@pytest.mark.parametrize(
    "flags, variables",
    [
        (["--sbatch=--clusters=far"], {}),
        (["--sbatch=--clusters=near,far"], {}),
        ([], {"SBATCH_CLUSTERS": "far"}),
    ],
)
def test_tasks_are_followed_to_the_cluster_that_took_them(ckx, slurm, flags, variables):
    env = shims(ckx, **dict.fromkeys(["sbatch", "squeue", "scancel", "scontrol"], ON_FAR))
    held = ("--cmd=true", *ONCE, SLURM, "--sbatch=--hold", "--detach")
    ckx("benchmark", *held, *flags, env=env | variables)

    env["SLURM_CLUSTERS"] = "near"  # in a later shell
    assert ckx.json("status", "experiment:e", env=env)["parts"][0]["state"] == "waiting"
    ckx("resume", "--detach", env=env)
    assert ckx.json("cancel", "experiment:e", env=env)["cancelled"] == 1
    assert not slurm("squeue", "-h")
    ckx("resume", "--detach", env=env)
    slurm("scontrol", "release", slurm("squeue", "-h", "-r", "-o", "%i").strip())
    assert len(ckx.rows(ckx.json("resume", env=env)["experiment"])) == 1
