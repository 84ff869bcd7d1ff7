"""A ratio needs every run of both sides, measured in the same way."""

import json
import random
import sys

import pytest
from verdict_support import DECIDED, logs, only, printing, withheld

STEADY = ["10", "10.1", "9.9", "10", "10.1", "9.9"]
EVERY_THIRD = 'echo >>"$CKX_VARIANT_DIR/n"; [ $(($(wc -l <"$CKX_VARIANT_DIR/n") % 3)) != 0 ]'


def journal_of(ckx, cid):
    (path,) = ckx.path(cid).glob("recordings/*/journal.jsonl")
    return path, [json.loads(line) for line in path.read_text().splitlines()]


def save(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize(("ending", "status"), [("exit 1", 1), ("exit 77", 0), ("exit 0", 0)])
def test_a_run_that_crashes_is_skipped_or_says_nothing_leaves_no_ratio(ckx, ending, status):
    commands = ["--cmd=echo t 8", f"--cmd={EVERY_THIRD} || {ending}; echo t 2"]
    flags = ["--extract=t_ms=t (\\d+)", "--metric=t_ms", "--repetitions=6", "--record_uoa=e"]
    result = ckx.json("benchmark", *commands, *flags, status=status)
    assert "--where=status=ok" in withheld(result)
    assert result["variants"][1]["unranked"]
    ckx("show", "experiment:e", "--gate=5", status=1)

    survivors = only(ckx.json("show", "experiment:e", "--where=status=ok", "--gate=5"))
    assert (survivors["ratio"], survivors["verdict"]) == (0.25, "better")
    assert survivors["runs_left_out"] > 0
    assert "survivors" in ckx("show", "experiment:e", "--where=status=ok").stdout
    ckx("report", "experiment:e", "--where=status=ok", "--output=r.md")
    assert "survivors" in (ckx.cwd / "r.md").read_text()


@pytest.mark.parametrize("cell", ["timeout", "skipped", "NaN", "inf", "#DIV/0!", "NA", "", "-"])
def test_a_row_without_its_value_is_a_lost_run(ckx, cell):
    old, new = ([f"{t},64" for t in times] for times in (STEADY, ["5", cell, "5.1", "4.9"]))
    assert withheld(logs(ckx, "time,mem_mb", old, new, "--record_uoa=e"))
    assert withheld(ckx.json("show", "experiment:e"))
    assert only(logs(ckx, "time,mem_mb", old, new, "--where=status=ok"))["verdict"] == "better"


def test_a_crash_between_rows_is_a_failed_run(ckx):
    rows = [f"{i},{t}" for i, t in enumerate(STEADY)]
    result = logs(ckx, "run,time", rows, ["0,5", "Segmentation fault (core dumped)", "2,5.1"])
    assert "failed in 1 of 3" in withheld(result)
    ckx.write("c.csv", "side,time\na,1\na,1.1\nb,0.5\nKilled\nb,0.6\n")
    assert "line 5" in ckx.error("import", "c.csv", "--by=side")
    ckx.write("c.csv", "side,time\na,1\na,1.1\nb,0.5\nb\nb,0.51\n")
    assert "1 of 3" in withheld(ckx.json("import", "c.csv", "--by=side"))


def test_cells_that_a_sparse_log_leaves_empty_are_not_lost(ckx):
    def rows(time):
        return [f"{i},{time + i % 2 / 10},{0.5 if i % 4 == 0 else ''}" for i in range(1, 11)]

    result = logs(ckx, "epoch,time,val_loss", rows(4), rows(2), "--metric=time,val_loss")
    assert [c["verdict"] for c in result["comparisons"]] == ["better", "inconclusive"]
    kinds = [row for t in STEADY for row in (f"{t},", ",3")]
    assert only(logs(ckx, "read_s,write_s", kinds, kinds))["ratio"] == 1


def test_a_loss_that_falls_silent_or_is_not_finite_has_no_final_value(ckx):
    sound = [f"{i},1,{1 / i}" for i in range(1, 9)]
    for cell in ("", "nan"):
        broken = [f"{i},1,{0.01 if i < 6 else cell}" for i in range(1, 9)]
        assert withheld(logs(ckx, "epoch,time,loss", sound, broken, "--metric=loss"))


def test_a_run_that_falls_silent_is_lost_though_another_follows(ckx):
    def rows(silent):
        return [
            f"{i},{'' if (run, i > 3) == (silent, True) else 1},9"
            for run in (0, 1, 2)
            for i in range(8)
        ]

    assert "end of a run" in withheld(
        logs(ckx, "epoch,loss,lr", rows(None), rows(1), "--metric=loss")
    )


def test_an_older_records_bare_numbers_are_not_mixed_with_converted_ones(ckx):
    flags = ["--extract=rps=([0-9.]+)", "--metric=rps", "--repetitions=2"]
    ckx("benchmark", "--cmd=echo 40k", *flags, "--record_uoa=old")
    ckx("benchmark", "--cmd=echo 4k", *flags, "--record_uoa=new")
    path, lines = journal_of(ckx, "experiment:old")
    for line in lines:
        line["metrics"]["rps"] = 40
        del line["converted"]
    save(path, lines)
    header = json.loads(path.with_name("recording.json").read_text())
    del header["cpus"]
    path.with_name("recording.json").write_text(json.dumps(header))

    assert "record it again" in withheld(ckx.json("compare", "experiment:old", "experiment:new"))
    save(path, lines[:1])
    path.with_name("outcome.json").unlink()
    assert "without their units" in ckx.error("resume", "experiment:old")


def test_clocks_must_be_the_same(ckx):
    report = "echo '{\"execution_time\": 1e-5}' >$CKX_TIMER_FILE"
    result = ckx.json("benchmark", "--cmd=true", f"--cmd={report}", "--repetitions=3")
    assert "--metric=wall_time" in withheld(result)
    assert only(ckx.json("show", result["experiment"], "--metric=wall_time"))["ratio"]
    sometimes = f"--cmd={EVERY_THIRD} || exit 0; {report}"
    assert "only some" in withheld(
        ckx.json("benchmark", sometimes, f"--cmd={report}", "--repetitions=3")
    )


def test_clocks_must_be_the_same_between_entries_and_tools(ckx):
    ckx("benchmark", "--cmd=echo 1", "--repetitions=2", "--record_uoa=whole")
    ckx(
        "benchmark",
        "--cmd=echo 1",
        "--extract=execution_time=(1)",
        "--repetitions=2",
        "--record_uoa=own",
    )
    assert "timed whole" in withheld(ckx.json("compare", "whole", "own"))


def test_work_left_running_leaves_no_ratio(ckx):
    commands = ["--cmd=sleep 0.02", "--cmd=setsid sleep 600 &", "--repetitions=2"]
    result = ckx.json("benchmark", *commands)
    assert "--leftovers=ignore" in withheld(result)
    assert only(ckx.json("show", result["experiment"], "--leftovers=ignore"))["ratio"]
    replay = ckx.start("replay", result["experiment"], "--leftovers=ignore", "--out=json")
    assert only(json.loads(replay.communicate()[0]))["ratio"]  # two runs may show no finding
    assert only(ckx.json("benchmark", *commands, "--leftovers=ignore"))["ratio"]


def test_work_that_ends_just_after_the_command_is_timed(ckx):
    result = ckx.json("benchmark", "--cmd=sleep 0.02 &", "--repetitions=5")
    _, lines = journal_of(ckx, result["experiment"])
    assert all(line.get("strays") or line["metrics"]["wall_time"] >= 0.02 for line in lines)
    assert not all(line.get("strays") for line in lines)


def suite(**cases):
    rows = [{"name": name, "real_time": 0, "time_unit": "ms", **row} for name, row in cases.items()]
    return json.dumps({"context": {}, "benchmarks": rows})


@pytest.mark.parametrize("second", [{"y": {"skipped": True}}, {}])
def test_a_case_that_one_side_did_not_run_has_no_ratio(ckx, second):
    x = {"real_time": 3}
    for order in (1, -1):
        texts = [suite(x=x, y={"real_time": 40}), suite(x=x, **second)][::order]
        result = printing(ckx, *texts)
        ratios = {one["case"]: one["ratio"] for one in result["comparisons"]}
        assert ratios == ({"x": 1, "y": None} if second else {"x": 1})
        assert result["suites"][0]["geometric_mean"] == 1
    assert only(printing(ckx, *texts, "--metric=x.real_time"))["verdict"] == "equivalent"


def test_a_case_with_only_aggregates_counts(ckx):
    def text(time):
        mean = {"run_name": "y", "run_type": "aggregate", "aggregate_name": "mean"}
        return suite(x={"real_time": 1}, y_mean={**mean, "real_time": time})

    comparisons = printing(ckx, text(1), text(7))["comparisons"]
    assert {one["case"]: one["ratio"] for one in comparisons} == pytest.approx({"x": 1, "y": 7})


def test_an_unfinished_recording_passes_no_gate(ckx):
    printing(ckx, "1", "1", "--extract=execution_time=(1)", "--record_uoa=e")
    journal_of(ckx, "experiment:e")[0].with_name("outcome.json").unlink()
    assert "resume" in withheld(ckx.json("show", "experiment:e", "--gate=5", status=1))
    ckx("show", "experiment:e", "--gate=5", "--where=status=ok")


def test_a_different_mix_of_a_setting_is_no_difference(ckx):
    def rows(*counts):
        return [f"{t},{8 / t + i / 100}" for t, n in zip((1, 8), counts) for i in range(n)]

    assert "--by" in withheld(logs(ckx, "threads,time", rows(20, 2), rows(2, 20)))
    assert only(logs(ckx, "threads,time", rows(4, 4), rows(4, 4)))["ratio"] == 1
    named = (
        [row.replace("1,", "slow,", 1).replace("8,", "quick,", 1) for row in rows(*n)]
        for n in ((20, 2), (2, 20))
    )
    assert "mixes of kernel" in withheld(logs(ckx, "kernel,time", *named))


def test_what_may_be_a_date_gives_no_ratio(ckx):
    rows = ["1.25", "45413", "1.75", "1.35"]
    assert "date" in logs(ckx, "time", STEADY, rows, status=1)["error"]
    assert only(logs(ckx, "time", STEADY, rows, "--metric=time"))["ratio"]


def test_one_slow_run_shows_no_difference(ckx):
    cold = ["2000", *STEADY, *STEADY[:3]]
    assert only(logs(ckx, "time", cold, STEADY * 2))["verdict"] == "inconclusive"
    assert only(logs(ckx, "time", STEADY * 2, cold))["verdict"] == "inconclusive"


def test_a_drift_as_large_as_the_difference_hides_it(ckx):
    def rows(start):
        return [f"{start + i / 10}" for i in range(40)]

    assert only(logs(ckx, "time", rows(10), rows(12)))["verdict"] == "inconclusive"
    assert only(logs(ckx, "time", rows(10), rows(40)))["verdict"] == "worse"


def holder(megabytes, workers, shared=False):
    """Workers that each touch so much memory, or share their parent's, all at one time."""
    return f"""
import os, time
held = b"x" * ({megabytes} << 20) if {shared} else None
ready, tell = os.pipe()
release, go = os.pipe()
for _ in range({workers}):
    if not os.fork():
        held = held or b"x" * ({megabytes} << 20)
        os.write(tell, b".")
        os.read(release, 1)
        os._exit(0)
for _ in range({workers}):
    os.read(ready, 1)
time.sleep(0.7)
os.write(go, b"." * {workers})
for _ in range({workers}):
    os.wait()
"""


@pytest.mark.parametrize(("flags", "sampling"), [([], "light"), (["--metric=peak_rss"], "close")])
def test_peak_memory_is_the_whole_trees_with_shared_pages_once(ckx, flags, sampling):
    ckx.write("own.py", holder(40, 3))
    ckx.write("shared.py", holder(40, 3, shared=True))
    command = f"--cmd={sys.executable} {{script}}.py"
    result = ckx.json("benchmark", command, "--vary=script=own,shared", "--repetitions=1", *flags)
    own, shared = (v["metrics"]["peak_rss"]["mean"] / 2**20 for v in result["variants"])
    assert 120 < own < 145 and 40 < shared < 65
    assert result["recordings"][0]["memory_sampling"] == sampling


def test_a_trees_memory_is_not_set_against_a_largest_process(ckx):
    for name, command in (("old", "true | true"), ("tree", "true | true"), ("single", "true")):
        ckx(
            "benchmark",
            f"--cmd={command}",
            "--metric=peak_rss",
            "--repetitions=2",
            f"--record_uoa={name}",
        )
    path, lines = journal_of(ckx, "experiment:old")
    assert all([line.pop("memory_samples") >= 0 for line in lines])
    assert not any("memory_samples" in line for line in journal_of(ckx, "experiment:single")[1])
    save(path, lines)
    header = json.loads(path.with_name("recording.json").read_text())
    del header["memory_sampling"]
    path.with_name("recording.json").write_text(json.dumps(header))
    assert "largest" in withheld(ckx.json("compare", "old", "tree"))
    assert only(ckx.json("compare", "old", "single"))["ratio"]


def spoil(lines, draw):
    """Spoils some runs of one variant in one way, and returns that variant."""
    variant = draw.randrange(3)
    own = [line for line in lines if line["variant"] == variant]
    way = draw.choice(
        [
            "failed",
            "timeout",
            "unavailable",
            "wrong_output",
            "absent",
            "null",
            "huge",
            "strays",
            "gone",
            "clock",
        ]
    )
    for line in draw.sample(own, draw.randint(1, len(own) - (way in ("gone", "clock")))):
        if way == "absent":
            del line["metrics"]["execution_time"]
        elif way in ("null", "huge"):
            line["metrics"]["execution_time"] = None if way == "null" else float("inf")
        elif way == "strays":
            line["strays"] = 1
        elif way == "gone":
            lines.remove(line)
        elif way == "clock":
            line["metrics"]["wall_time"] = line["metrics"]["execution_time"]
        else:
            line["status"] = way
    return f"v={variant}"


@pytest.mark.parametrize("seed", range(4))
def test_no_command_decides_anything_on_incomplete_evidence(ckx, seed):
    draw = random.Random(seed)
    plan = ["--cmd=echo {v}", "--vary=v=0,1,2", "--extract=execution_time=(.)", "--repetitions=6"]
    ckx("benchmark", *plan, "--claim=ratio<100", "--record_uoa=e", status=4)
    path, whole = journal_of(ckx, "experiment:e")
    for _ in range(10):
        means = [draw.choice([0.5, 1, 1, 2]) for _ in range(3)]
        lines = json.loads(json.dumps(whole))
        for line in lines:
            line["metrics"]["execution_time"] = means[line["variant"]] * draw.uniform(0.999, 1.001)
        save(path, lines)
        assert {
            c["verdict"] for c in ckx.json("show", "experiment:e", "--gate=900")["comparisons"]
        } <= DECIDED

        spoilt = spoil(lines, draw)
        save(path, lines)
        baseline = f"--baseline={draw.randrange(3)}"
        for command in (["show"], ["compare", baseline], ["report", "--output=r.md", baseline]):
            result = ckx.json(*command, "experiment:e", "--gate=900", status=1)
            assert result["gate"]["outcome"] == "failed"
            for judged in result["comparisons"] + result["claims"]:
                involved = spoilt in (judged["baseline"], judged["candidate"])
                assert (judged["ratio"] is None) == involved
                assert (
                    judged.get("verdict", judged.get("outcome")) in ("failed", "untested")
                ) == involved
        assert result["headline"].get("best") != spoilt


@pytest.mark.parametrize("seed", range(2))
def test_no_import_decides_anything_on_incomplete_evidence(ckx, seed):
    draw = random.Random(seed)
    for _ in range(15):
        sides = [
            [f"{draw.uniform(0.99, 1.01) * mean},1.{i}" for i in range(5)]
            for mean in (1, draw.choice([0.5, 1]))
        ]
        lost = draw.choice(["", "NA", "nan", "-inf", "OOM", "FAILED", "timeout", "skipped", "null"])
        draw.choice(sides)[draw.randrange(5)] = f"{lost},1"
        assert withheld(logs(ckx, "time,other_s", *sides, "--gate=900", "--no_record", status=1))
