"""Record here, replay elsewhere. A second machine is a second home with other variables."""

import json
import os
import shutil
import signal

import pytest
from driver import wait_until
from replay_support import (
    MAIN,
    add_program,
    means,
    record_costs,
    record_program,
    send,
    statuses,
    tree,
)


def costs(a, b, noise=1):
    return {"COST_a": str(a), "COST_b": str(b), "NOISE": str(noise)}


def test_an_own_program_replays_from_its_archive_alone(ckx, other):
    add_program(ckx, 100)
    ckx("install", "package:answer", "--env.EXTRA=10")
    assert means(record_program(ckx), "sum") == [115, 335]
    assert send(ckx, other).stderr == ""
    before = tree(other.path("sent:experiment:x"))

    result = other.json("replay", "sent:experiment:x", "--trust")
    assert means(result, "sum") == [115, 335]
    assert [c["outcome"] for c in result["conclusions"]] == ["held"]
    assert result["experiment"].startswith("local:experiment:replay-x-")
    assert result["replay_of"]["experiment"] == "sent:experiment:x"
    assert tree(other.path("sent:experiment:x")) == before
    assert not list((other.home / "cache/work").iterdir())
    # The replay is as whole as the original, and as it was made here it needs no consent.
    other("rm", "repo:sent", "--force")
    assert means(other.json("replay", result["experiment"]), "sum") == [115, 335]


@pytest.mark.parametrize(
    "then, now, outcome, status",
    [
        ((1000, 500), costs(3000, 1600), "held", 0),
        ((1000, 1001), costs(3000, 3001), "held", 0),
        ((1000, 500), costs(1000, 800), "weakened", 0),
        ((1000, 2000), costs(1000, 1300), "weakened", 0),
        ((1000, 500), costs(1000, 1001), "vanished", 3),
        ((1000, 500), costs(1000, 1500), "reversed", 3),
        ((1000, 1001), costs(1000, 1500), "appeared", 0),
        ((1000, 500), costs(1000, 1001, noise=600), "unconfirmed", 4),
    ],
)
def test_each_outcome(ckx, then, now, outcome, status):
    (original,) = record_costs(ckx, *then)["comparisons"]
    result = ckx.json("replay", "experiment:x", "--record_uoa=again", env=now, status=status)
    (conclusion,) = result["conclusions"]
    assert conclusion == {
        "outcome": outcome,
        "original": original,
        "replayed": result["comparisons"][0],
    }
    ckx("rm", "experiment:x", "--force")
    assert ckx.json("show", "experiment:again")["conclusions"] == [conclusion]


def test_a_reversal_in_real_seconds(ckx):
    commands = ["--cmd=sleep $FIRST", "--cmd=sleep $SECOND", "--record_uoa=x", "--budget=300"]
    ckx("benchmark", *commands, env={"FIRST": "0", "SECOND": "0.08"})
    printed = ckx("replay", "experiment:x", env={"FIRST": "0.08", "SECOND": "0"}, status=3)
    assert "The finding was reversed." in printed.stdout


def test_differences_and_conclusions_reach_the_terminal_and_reports(ckx):
    record_costs(ckx, 1000, 500, "--env.NOTE=<b>")
    flags = ["--record_uoa=again", "--env.NOTE=new"]
    env = {**costs(1000, 1500), "OMP_NUM_THREADS": "7"}
    result = ckx.json("replay", "experiment:x", *flags, env=env, status=3)
    assert "a finding was reversed" in result["error"]
    assert result["differences"] == [
        {"key": "env.NOTE", "original": "<b>", "replayed": "new"},
        {"key": "env.OMP_NUM_THREADS", "original": os.getenv("OMP_NUM_THREADS"), "replayed": "7"},
    ]
    assert "env.NOTE: <b> → new" in ckx("show", "experiment:again").stdout
    for name in ("r.html", "r.md"):
        ckx("report", "experiment:again", f"--output={name}")
        page = (ckx.cwd / name).read_text()
        assert "In this replay, the finding was reversed: " in page and "THREADS" in page
        assert "ckx replay local:experiment:again" in page
    assert "<b>" not in (ckx.cwd / "r.html").read_text()


def test_claims_are_checked_when_recording_and_replaying(ckx):
    (claim,) = record_costs(ckx, 1000, 40, "--claim=ratio<0.05")["claims"]
    assert (claim["outcome"], claim["ratio"]) == ("held", pytest.approx(0.04, abs=0.002))
    broken = ckx.json("replay", "experiment:x", env=costs(1000, 100), status=3)
    assert [c["outcome"] for c in broken["conclusions"]] == ["held"]
    assert broken["claims"][0]["outcome"] == "broken" and "claim is broken" in broken["error"]
    assert "Broken: the ratio of cost" in ckx("show", broken["experiment"]).stdout
    unclear = ckx.json("replay", "experiment:x", env=costs(1000, 50, noise=20), status=4)
    assert unclear["claims"][0]["outcome"] == "undecided"


def test_a_claim_can_name_its_variants(ckx):
    claim = {"candidate": {"k": "a"}, "baseline": {"k": "b"}, "min": 3, "says": "a is slow"}
    (judged,) = record_costs(ckx, 1000, 500, f"--claims={json.dumps([claim])}", status=3)["claims"]
    assert (judged["candidate"], judged["outcome"]) == ("k=a", "broken")
    assert judged["ratio"] == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize(
    "flag, cause",
    [
        ("--claim=fast", "write 'ratio<0.5'"),
        ("--claim=ratio<0", "above 0"),
        ('--claims=[{"max": 1, "candidate": {"n": "9"}}]', 'no level "9"'),
        ('--claims=[{"candidate": {"n": "1"}}]', 'needs a "min" or a "max"'),
        ("--include=*.none", "matches no file"),
    ],
)
def test_slips_are_named_before_any_run(ckx, flag, cause):
    assert cause in ckx.error("benchmark", "--cmd=touch {n}", "--vary=n=1,2", flag, status=2)
    assert not list(ckx.cwd.iterdir())


def test_outputs_that_are_all_wrong_alike_are_failed_runs(ckx):
    flags = ["--cmd=echo $PI", "--cmd=printf '%s\\n' $PI", "--tolerance=0.01", "--repetitions=2"]
    ckx("benchmark", *flags, "--metric=peak_rss", "--record_uoa=x", env={"PI": "3.14"})
    close = ckx.json("replay", "experiment:x", "--repetitions=1", env={"PI": "3.141"}, status=4)
    assert statuses(close) == ["ok", "ok"]
    wrong = ckx.json("replay", "experiment:x", env={"PI": "4"}, status=1)
    assert statuses(wrong) == ["wrong_output"] * 2
    assert 'has "4" where the original run had "3.14"' in wrong["error"]
    ckx("replay", "experiment:x", "--same_output=no", "--repetitions=1", env={"PI": "4"}, status=4)


def test_seeds_are_those_of_the_original(ckx):
    flags = ["--cmd=echo {seed}", "--extract=seed=(\\d+)", "--repetitions=3", "--record_uoa=x"]
    ckx("benchmark", *flags)
    ckx("replay", "experiment:x", "--record_uoa=again")
    then, now = ([row["seed"] for row in ckx.rows(f"experiment:{x}")] for x in ("x", "again"))
    assert then == now and len(set(now)) == 3


def test_what_is_missing_is_named_first_and_the_rest_go_on(ckx, other, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("one", "two"):
        (tools / name).symlink_to(shutil.which("true"))
        rules = {"soft_file": {"linux": name}}
        ckx.add(f"soft:{name}", {"tags": ["tool", name], "customize": rules})
    run_cmds = {"default": {"run_time": {"run_cmd_main": f"touch {tmp_path}/ran"}}}
    meta = {"no_compile": "yes", "run_deps": {"tool": {"tags": "tool"}}, "run_cmds": run_cmds}
    ckx.add("program:p", meta)
    env = {"PATH": f"{tools}:{os.environ['PATH']}"}
    flags = ["--repetitions=1", "--record_uoa=x"]
    ckx("benchmark", "program:p", "--vary=deps.tool=one,two", *flags, env=env)
    ckx("benchmark", "--cmd=one", "--cmd=two", "--cmd=echo | two", *flags, env=env)
    send(ckx, other, trust=True)
    (tmp_path / "ran").unlink()
    (tools / "two").unlink()

    assert "--recording=2" in other.error("replay", "experiment:x", status=2)
    assert 'needs "tool"' in other.error("replay", "experiment:x", "--recording=1", status=16)
    assert not (tmp_path / "ran").exists()
    assert other.json("search", "local:experiment:*")["lst"] == []
    some = other("replay", "experiment:x", "--recording=1", "--out=json", env=env, status=4)
    assert some.stderr.startswith("ckx: warning: deps.tool=two cannot run here")
    assert statuses(json.loads(some.stdout)) == ["ok", "unavailable"]
    commands = other.json("replay", "experiment:x", "--recording=2", env=env, status=4)
    assert statuses(commands) == ["ok", "unavailable", "unavailable"]
    assert {c["outcome"] for c in commands["conclusions"]} == {"unconfirmed"}


def test_one_point(ckx):
    record_costs(ckx, 1000, 500, "--baseline=a", "--gate=1", "--claim=ratio<0.6")
    (point,) = {row["point"] for row in ckx.rows("experiment:x") if row["k"] == "b"}
    result = ckx.json(
        "replay", "experiment:x", f"--point={point}", env=costs(1, 700, noise=0), status=4
    )
    assert [v["name"] for v in result["variants"]] == ["k=b"] and means(result, "cost") == [700]
    assert result["conclusions"] == [] and result["claims"][0]["outcome"] == "untested"
    assert "no point" in ckx.error("replay", "experiment:x", f"--point={'0' * 16}", status=16)
    assert "never changes" in ckx.error("replay", "experiment:x", "--record_uoa=x", status=2)


def test_imported_figures_and_bare_plans_are_refused(ckx):
    ckx.write("t.csv", "tool,time\na,1\nb,2\n")
    ckx("import", "t.csv", "--record_uoa=csv")
    assert "imported from a file" in ckx.error("replay", "experiment:csv")
    assert "ckx run experiment:gemv" in ckx.error("replay", "experiment:gemv")


def test_a_record_of_the_first_release_replays(ckx, source):
    ckx("add", "repo:old", f"--path={source}/tests/fixtures/format-1", "--trust")
    result = ckx.json("replay", "old:experiment:v1", status=1)
    assert statuses(result) == ["ok", "ok", "failed"]
    assert result["conclusions"][0]["outcome"] == "held"
    assert {"key": "host", "original": "example", "replayed": os.uname()[1]} in result[
        "differences"
    ]


def test_an_interrupted_replay_resumes(ckx, other, tmp_path):
    ckx.write("wait.sh", '#!/bin/sh\n[ -z "$HOLD" ] || { touch "$HOLD"; sleep 60; }\n', True)
    flags = ["--include=wait.sh", "--repetitions=2", "--record_uoa=x"]
    ckx("benchmark", "--cmd=./wait.sh {n}", "--vary=n=1,2", "--metric=peak_rss", *flags)
    send(ckx, other, trust=True)
    held = tmp_path / "held"
    process = other.start("replay", "experiment:x", "--repetitions=1", env={"HOLD": str(held)})
    wait_until(held.exists)
    process.send_signal(signal.SIGINT)
    process.communicate()
    result = other.json("resume", status=4)
    assert statuses(result) == ["ok", "ok"] and len(result["conclusions"]) == 1


def test_a_point_that_ck_recorded_replays_with_the_program_that_is_here(ckx):
    files = {}
    for uid, scale, seconds in (("a" * 16, 1, 2.0), ("b" * 16, 3, 1.0)):
        choices = {"data_uoa": "mine", "cmd_key": "default", "dataset_uoa": "in", "energy": "yes"}
        runs = [
            {"run": {"execution_time": seconds + i / 100, "run_success": "yes"}} for i in (0, 1)
        ]
        point = {"choices": {**choices, "flags": f"-DSCALE={scale}"}, "characteristics_list": runs}
        files[f"ckp-{uid}.0001.json"] = json.dumps(point)
    ckx.add("experiment:x", {}, files)
    assert "program:mine not found" in ckx.error("replay", "experiment:x", status=16)
    folder = add_program(ckx, 100)
    timer = 'fprintf(fopen(getenv("CKX_TIMER_FILE"), "w"), "{\\"execution_time\\": %d}", SCALE);'
    (folder / "main.c").write_text(
        "#include <stdlib.h>\n" + MAIN.replace("printf(", timer + "printf(")
    )
    assert "-DSCALE=3" in ckx.error("replay", "experiment:x")

    printed = ckx("replay", "experiment:x", "--trust", "--out=json", status=3)
    assert "leaves them out: energy" in printed.stderr
    result = json.loads(printed.stdout)
    assert means(result, "execution_time") == [1, 3]
    assert [c["outcome"] for c in result["conclusions"]] == ["reversed"]
    one = ckx.json("replay", "experiment:x", f"--point={'b' * 16}", "--trust")
    assert means(one, "execution_time") == [3]


def test_a_search_replays_its_confirmation(ckx):
    record_costs(ckx, 1000, 500, "--confirm")
    result = ckx.json("replay", "experiment:x", env=costs(1000, 2000), status=3)
    assert [c["outcome"] for c in result["conclusions"]] == ["reversed"]


def test_a_record_of_several_targets_replays_one_of_them_on_several(ckx):
    targets = [f"--target=local,as={name},env.COST_b={b}" for name, b in (("p", 500), ("q", 2000))]
    record_costs(ckx, 1000, 0, *targets)
    assert "--from=TARGET" in ckx.error("replay", "experiment:x", status=2)
    ckx("report", "experiment:x", "--output=r.md")
    assert "ckx replay local:experiment:x --from=q" in (ckx.cwd / "r.md").read_text()
    here = ckx.json("replay", "experiment:x", "--from=q", env=costs(1000, 0))
    assert [v["name"] for v in here["variants"]] == ["k=a", "k=b"]
    assert [c["outcome"] for c in here["conclusions"]] == ["held"]
    both = ckx.json("replay", "experiment:x", "--from=q", *targets, env=costs(1000, 0), status=3)
    outcomes = {c["replayed"]["within"]["target"]: c["outcome"] for c in both["conclusions"]}
    assert outcomes == {"p": "reversed", "q": "held"}
