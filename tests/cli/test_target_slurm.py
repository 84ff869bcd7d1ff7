"""--target=slurm, against a private cluster whose arrays hold at most four tasks."""

import collections
import json
import shlex
import signal
import subprocess

import pytest
from driver import is_running, wait_until
from lock_support import held_up, outcome
from target_support import check_awkward_arguments, gated_command, journal, rounds_by, starts

SLURM = "--target=slurm"
# Node n2 is three times as dear, so any ratio across nodes is wrong.
COST = (
    "--cmd=echo cost $(({n} * $(test $SLURMD_NODENAME = n1 && echo 1 || echo 3)))",
    "--extract=cost=cost ([0-9]+)",
    "--metric=cost",
)


@pytest.fixture(autouse=True)
def cluster(ckx, slurm):
    ckx.env.update(slurm.env)
    yield
    slurm.drain()


def warnings(result):
    return {warning["kind"] for warning in result["warnings"]}


def test_two_thousand_variants_with_one_baseline_are_split_and_gathered_whole(ckx, slurm):
    flags = ("--vary=n=1..2000", "--baseline=1000", "--repetitions=1", "--task_size=201")
    cid = ckx.json("benchmark", *COST, *flags, SLURM, "--detach")["experiment"]
    tasks = slurm("squeue", "-h", "-r", "-t", "all", "-o", "%j %F %K").splitlines()
    (name,) = [path.name for path in (ckx.home / "dispatches").iterdir()]
    arrays = collections.Counter(line.split()[1] for line in tasks if name in line)
    assert sorted(arrays.values()) == [2, 4, 4]

    result = ckx.json("resume", cid)
    assert [v["factors"] for v in result["variants"]] == [{"n": str(n)} for n in range(1, 2001)]
    assert len(result["comparisons"]) == 1999
    for comparison in result["comparisons"]:
        assert comparison["ratio"] == pytest.approx(int(comparison["candidate_level"]) / 1000)
        assert comparison["paired"]
        assert comparison["confidence"] == pytest.approx(1 - 0.05 / 1999, abs=1e-12)
    assert "several_nodes" in warnings(result)
    assert "mixed_nodes" not in warnings(result)
    rows = ckx.rows(cid)
    assert collections.Counter(int(row["n"]) for row in rows) == {
        n: 10 if n == 1000 else 1 for n in range(1, 2001)
    }
    assert {(row["node"], row["cost"] / int(row["n"])) for row in rows} == {("n1", 1), ("n2", 3)}
    assert not list((ckx.home / "dispatches").iterdir())


def test_compared_variants_share_a_node_and_other_comparisons_say_if_they_do_not(ckx):
    flags = ("--vary=n=1,2", "--vary=env.SIZE=1..4", "--gate=5", "--sbatch=--cpus-per-task=1")
    result = ckx.json("benchmark", *COST, *flags, SLURM, status=3)
    assert [(c["ratio"], c["paired"]) for c in result["comparisons"]] == [(2, True)] * 4
    assert [recording["stopped_by"] for recording in result["recordings"]] == ["settled"] * 4
    assert {recording["machine"]["node"] for recording in result["recordings"]} == {"n1", "n2"}
    across = ckx.json("compare", result["experiment"], "--by=env.SIZE")
    assert any(comparison.get("mixed_nodes") for comparison in across["comparisons"])
    for comparison in across["comparisons"]:
        assert not comparison["paired"]
        assert comparison["ratio"] == (None if comparison.get("mixed_nodes") else 1)
        assert ("different nodes" in comparison.get("reason", "")) == (not comparison["ratio"])


def test_a_task_stops_by_the_correction_for_all_candidates(ckx):
    # 13% dearer, give or take 10: ten rounds settle one such candidate, but not one of eight.
    script = (
        'echo >> "$CKX_VARIANT_DIR/runs"; runs=$(wc -l < "$CKX_VARIANT_DIR/runs"); '
        "echo cost $(({n} == 0 ? 100 : 103 + runs % 2 * 20))"
    )

    def rounds(*flags):
        result = ckx.json("benchmark", f"--cmd={script}", *COST[1:], *flags)
        return [(c["n"], c["verdict"]) for c in result["comparisons"]]

    assert rounds("--vary=n=0,1") == [(10, "worse")]
    assert rounds("--vary=n=0..8", SLURM, "--task_size=2") == [(20, "worse")] * 8


def test_outputs_are_checked_in_every_piece_and_a_second_sitting_stays_apart(ckx):
    flags = ("--vary=n=1..5", "--same_output", "--repetitions=2", "--task_size=3", "--record_uoa=e")
    result = ckx.json("benchmark", "--cmd=echo $(({n} == 5))", *flags, SLURM, status=1)
    assert [variant["status"] for variant in result["variants"]] == ["ok"] * 4 + ["wrong_output"]
    assert len(result["recordings"]) == 2
    ckx(
        "benchmark", "--cmd=echo $(({n} == 5))", "--vary=n=1,2", "--record_uoa=e", "--repetitions=1"
    )
    assert ckx.json("show", "experiment:e", "--recording=1")["variants"] == result["variants"]
    together = ckx.json("show", "experiment:e")["variants"]
    assert [variant["factors"]["recording"] for variant in together] == ["1"] * 5 + ["2"] * 2


def test_a_divided_record_replays_whole_and_is_held_to_its_outputs(ckx):
    command = "--cmd=echo cost {n} >&2; echo same $(({n} > 3 ? ${SLIP:-0} : 0))"
    flags = ("--vary=n=1..5", "--extract=cost=cost (.)", "--metric=cost", "--same_output")
    ckx("benchmark", command, *flags, "--repetitions=2", "--task_size=3", "--record_uoa=e", SLURM)
    assert "same 0\n" in [path.read_text() for path in ckx.path("experiment:e").glob("sources/*")]
    for where in ([], [SLURM, "--task_size=2"]):
        conclusions = ckx.json("replay", "experiment:e", *where)["conclusions"]
        assert [(one["replayed"]["ratio"], one["outcome"]) for one in conclusions] == [
            (n, "held") for n in range(2, 6)
        ]
    (last,) = {row["point"] for row in ckx.rows("experiment:e") if int(row["n"]) == 5}
    slipped = ckx.json("replay", "experiment:e", f"--point={last}", "--env.SLIP=1", status=1)
    assert "the original run had" in slipped["error"]


def test_arguments_arrive_as_typed(ckx):
    ckx.env["CKX_HOME"] = str(ckx.home / "50%a $x 'q'")
    check_awkward_arguments(ckx, SLURM)


def test_a_cancelled_task_resumes_on_its_node(ckx, slurm, tmp_path):
    flags = ("--vary=n=a,b", "--repetitions=4", "--record_uoa=e", "--time=7", "--account=lab")
    slurm("scontrol", "update", "nodename=n1", "state=drain", "reason=test")
    try:
        command = f"--cmd={gated_command(tmp_path)}"
        process = ckx.start("benchmark", command, *flags, "--exclusive", SLURM, "--out=json")
        wait_until(lambda: len(starts(tmp_path)) == 4)
    finally:
        slurm("scontrol", "update", "nodename=n1", "state=resume")
    assert slurm("squeue", "-h", "-o", "%a %l %C").split() == ["lab", "7:00", "2"]
    wait_until(lambda: list(ckx.home.glob("dispatches/*/experiment")))
    process.send_signal(signal.SIGINT)
    assert "The tasks go on" in json.loads(process.communicate()[0])["error"]
    (part,) = ckx.json("status", "experiment:e")["parts"]
    assert (part["state"], part["node"], part["runs"]) == ("running", "n2", 3)
    assert "`ckx cancel` ends them" in ckx.error("rm", "experiment:e", "--force")

    assert ckx.json("cancel", "experiment:e")["cancelled"] == 1
    assert not slurm("squeue", "-h")
    assert "stopped on n2, 3 runs; it was cancelled" in ckx("status", "experiment:e").stdout
    before = journal(ckx.path("experiment:e"))
    assert [line["status"] for line in before] == ["ok"] * 3

    (tmp_path / "open").touch()
    ckx.json("resume")
    rows = ckx.rows("experiment:e")
    assert rounds_by(rows, "n") == {"a": [0, 1, 2, 3], "b": [0, 1, 2, 3]}
    assert {row["node"] for row in rows} == {"n2"}
    assert journal(ckx.path("experiment:e"))[:3] == before
    assert len(starts(tmp_path)) == 8 + 1


def test_a_task_that_is_killed_leaves_the_others_whole(ckx, slurm, tmp_path):
    command = f"--cmd=test $SIZE = small || {{ {gated_command(tmp_path)}; }}"
    flags = ("--vary=n=a,b", "--vary=env.SIZE=small,large", "--repetitions=3", "--record_uoa=e")
    process = ckx.start("benchmark", command, *flags, "--target=slurm:second", "--out=json")
    wait_until(lambda: len(starts(tmp_path)) == 4)
    (job,) = {line.split()[0] for line in slurm("squeue", "-h", "-o", "%F").splitlines()}
    slurm("scancel", "--signal=KILL", "--full", f"{job}_1")
    result = json.loads(process.communicate()[0])
    assert process.returncode == 1
    assert result["error"].startswith("slurm:second, task 1: ")
    assert [recording["complete"] for recording in result["recordings"]] == [True, False]

    (tmp_path / "open").touch()
    assert ckx.json("resume", "experiment:e", "--detach")["detached"]
    wait_until(lambda: not slurm("squeue", "-h"))
    rows = ckx.rows("experiment:e")
    assert rounds_by(rows, "n") == {"a": [0, 1, 2] * 2, "b": [0, 1, 2] * 2}
    assert {row["node"] for row in rows} == {"n2"}
    ckx("rm", "experiment:e", "--force")
    assert not list((ckx.home / "dispatches").iterdir())


def test_no_gate_passes_while_tasks_are_missing(ckx, slurm):
    flags = ("--vary=n=1,1", "--vary=env.SIZE=1,2", "--repetitions=2", "--record_uoa=e")
    ckx("benchmark", *COST, *flags, SLURM, "--sbatch=--hold", "--detach")
    assert "no results yet" in ckx.error("show", "experiment:e")
    parts = ckx.json("status", "experiment:e")["parts"]
    assert [part["state"] for part in parts] == ["waiting"] * 2
    first, _ = sorted(slurm("squeue", "-h", "-r", "-o", "%i").split())
    slurm("scontrol", "release", first)
    wait_until(lambda: len(slurm("squeue", "-h", "-r").splitlines()) == 1)
    assert "Only 1 of the plan's 2" in ckx("show", "experiment:e").stdout
    assert "not come home" in ckx.error("compare", "experiment:e", "--gate=5")
    assert ckx.json("resume", "--detach")["detached"]
    assert len(slurm("squeue", "-h", "-r").splitlines()) == 1


def test_mistakes_are_found_before_anything_is_queued(ckx, slurm):
    for flags, status, message in [
        (["--target=slurm:nowhere"], 1, "nvalid partition"),
        ([SLURM, "--time=soon"], 1, "--time"),
        ([SLURM, "--vary=n=1,2"], 2, "no command uses {n}"),
        ([SLURM, "--target=slurm:nowhere", "--sbatch=--hold"], 1, "nvalid partition"),
    ]:
        assert message in ckx.error("benchmark", "--cmd=true", *flags, status=status)
    assert "login node" in ckx.error("benchmark", "--cmd=true", SLURM, env={"PATH": "/nowhere"})
    assert not slurm("squeue", "-h")
    assert not ckx.json("search", "local:experiment:*")["lst"]
    assert not list((ckx.home / "dispatches").iterdir())


def test_a_task_that_cannot_begin_says_why(ckx):
    targets = (SLURM, "--target=slurm,as=bare,ckx=/nowhere/ckx")
    error = ckx.error("benchmark", "--cmd=no-such-command", *targets)
    assert "slurm, task 0: command not found: no-such-command" in error
    assert "/nowhere/ckx: not found" in error


def test_runs_come_home_to_an_entry_that_a_pull_gave_another_uid(ckx, slurm, tmp_path):
    subprocess.run(["git", "init", "--quiet", "--bare", tmp_path / "team.git"], check=True)
    other = {"env": {"CKX_HOME": str(tmp_path / "other home")}}
    into = ("--record_repo=team", "--record_uoa=e")
    for who in ({}, other):
        ckx("add", "repo:team", f"--url={tmp_path}/team.git", **who)
    ckx("benchmark", "--cmd=true", "--repetitions=1", *into, **other)
    ckx("commit", "repo:team", **other)
    ckx("push", "repo:team", **other)

    ckx("benchmark", *COST, "--vary=n=1,2", "--repetitions=2", *into, SLURM, "--detach")
    wait_until(lambda: not slurm("squeue", "-h"))
    ckx("pull", "repo:team")
    ckx("commit", "repo:team")
    ckx("push", "repo:team")
    ckx("pull", "repo:team", **other)
    assert len(ckx.json("export", "experiment:e", **other)["rows"]) == 1 + 4
    assert ckx.json("resume", "experiment:e")["comparisons"][0]["ratio"] == 2


def test_an_archive_has_the_finished_runs_and_its_copy_takes_none_away(ckx, slurm):
    flags = ("--vary=n=1,2", "--repetitions=2", "--record_uoa=e", "--sbatch=--hold", "--detach")
    ckx("benchmark", *COST, *flags, SLURM)
    assert "have yet to make" in ckx("zip", "experiment:e", "--archive_name=early.zip").stderr
    ckx("add", "repo:early", "--zip=early.zip")
    slurm("scontrol", "release", slurm("squeue", "-h", "-r", "-o", "%i").strip())
    wait_until(lambda: not slurm("squeue", "-h"))

    assert "no results" in ckx.error("show", "early:experiment:e")
    assert not ckx("zip", "local:experiment:e", "--archive_name=late.zip").stderr
    ckx("add", "repo:late", "--zip=late.zip")
    assert len(ckx.rows("late:experiment:e")) == len(ckx.rows("local:experiment:e")) == 4


def test_an_entry_is_renamed_only_while_no_ckx_waits_for_its_tasks(ckx, slurm):
    flags = ("--vary=n=1,2", "--repetitions=2", "--record_uoa=e", "--sbatch=--hold")
    waiting = ckx.start("benchmark", *COST, *flags, SLURM)
    wait_until(lambda: list(ckx.home.glob("dispatches/*/experiment")))
    assert "another ckx" in ckx.error("mv", "experiment:e", "experiment:f")
    waiting.send_signal(signal.SIGINT)
    waiting.communicate()

    ckx("mv", "experiment:e", "experiment:f")
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=e")
    slurm("scontrol", "release", slurm("squeue", "-h", "-r", "-o", "%i").strip())
    wait_until(lambda: not slurm("squeue", "-h"))
    assert len(ckx.rows("experiment:e")) == 1
    assert ckx.json("replay", "experiment:f")["conclusions"][0]["outcome"] == "held"


HELD = ("benchmark", "--cmd=true", "--repetitions=2", SLURM, "--sbatch=--hold", "--detach")
QUICK = ("benchmark", "--cmd=true", "--repetitions=2", "--target=local,env.X=1")


def test_tasks_whose_ckx_was_killed_before_they_had_an_entry_are_cancelled(ckx, slurm):
    with held_up(ckx, ckx.home / "repos/local", HELD) as (submitter,):
        submitter.kill()
        submitter.communicate()
    assert slurm("squeue", "-h")
    (ckx.home / "dispatches/killed-at-once").mkdir()
    ckx(*QUICK)
    assert not slurm("squeue", "-h") and not list((ckx.home / "dispatches").iterdir())


def test_an_entry_whose_ckx_was_killed_as_it_appeared_is_resumed(ckx, slurm):
    cid = ckx.json(*HELD)["experiment"]
    (dispatch,) = ckx.home.glob("dispatches/*")
    for written_afterwards in "experiment", "name":
        (dispatch / written_afterwards).unlink()
    ckx(*QUICK)
    slurm("scontrol", "release", slurm("squeue", "-h", "-r", "-o", "%i").strip())
    assert ckx.json("resume")["experiment"] == cid and len(ckx.rows(cid)) == 2


def test_runs_do_not_come_home_to_where_an_entry_has_just_been(ckx, slurm):
    ckx(*HELD, "--record_uoa=e")
    slurm("scontrol", "release", slurm("squeue", "-h", "-r", "-o", "%i").strip())
    wait_until(lambda: not slurm("squeue", "-h"))
    entry, commands = ckx.path("experiment:e"), ("show", "resume")
    with held_up(ckx, entry.parents[1], *[[each, "experiment:e"] for each in commands]) as both:
        entry.rename(ckx.cwd / "away")
    assert outcome(both[0])[0] != 0 and outcome(both[1])[0] == 16 and not entry.exists()
    (ckx.cwd / "away").rename(entry)
    assert len(ckx.rows("experiment:e")) == 2


@pytest.mark.parametrize("command", ["status", "cancel"])
def test_work_that_another_ckx_completes_during_a_look_is_finished(ckx, slurm, command):
    for _ in range(2):
        ckx("benchmark", "--cmd=true", "--repetitions=2", SLURM, "--detach", "--record_uoa=e")
    wait_until(lambda: not slurm("squeue", "-h"))
    # Asked about the older work, this squeue first lets the newer be completed.
    script = (
        f'PATH={shlex.quote(ckx.env["PATH"])}\nmkdir once 2>/dev/null && "{ckx.program}" resume >&2'
    )
    shim = ckx.write("bin/squeue", f'#!/bin/sh\n{script}\nexec squeue "$@"\n', executable=True)
    result = ckx.json(command, "experiment:e", env={"PATH": f"{shim.parent}:{ckx.env['PATH']}"})
    assert [(part["state"], part["runs"]) for part in result["parts"]] == [("finished", 2)] * 2
    assert len(list(ckx.home.glob("dispatches/*"))) == 1


def test_sbatch_ends_with_a_killed_ckx(ckx):
    shim = ckx.write("bin/sbatch", "#!/bin/sh\necho $$ >p; mv p pid; exec sleep 60\n", True)
    submitter = ckx.start(*HELD, env={"PATH": f"{shim.parent}:{ckx.env['PATH']}"})
    wait_until((ckx.cwd / "pid").exists)
    submitter.kill()
    submitter.communicate()
    wait_until(lambda: not is_running(int((ckx.cwd / "pid").read_text())))


def test_a_share_appears_only_once_it_is_marked_as_ours(ckx):
    ckx.home.mkdir()
    (ckx.home / "accepted").touch()
    assert "accepted" in ckx.error(*QUICK, "--record_uoa=e")
    assert not list(ckx.path("experiment:e").glob("recordings/*"))
    (ckx.home / "accepted").unlink()
    ckx("resume", "experiment:e")
    assert len(list(ckx.home.glob("accepted/*"))) == 1
