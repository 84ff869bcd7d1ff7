"""Metrics and checks taken from what a run prints."""

import json
import sys

import pytest


def one_run(ckx, command, *arguments, status=0):
    result = ckx.json("benchmark", f"--cmd={command}", *arguments, "--repetitions=1", status=status)
    return result["variants"][0]


@pytest.mark.parametrize(
    "command",
    [
        "echo Execution time: 2.504 s",
        "echo Execution time: 2.504 s >&2",
        "echo time: 1 >&2; printf 'time: 9\\r\\ntime: 2.504.\\r\\n'",
    ],
)
def test_extract_takes_the_last_match(ckx, command):
    assert one_run(ckx, command, "--extract=t=time: ([0-9.]+)")["metrics"]["t"]["mean"] == 2.504


def test_extract_keeps_all_matches_as_a_series(ckx):
    variant = one_run(ckx, "seq 3", "--extract=n=^(\\d+)$", "--record_uoa=e")
    assert variant["series"] == {"n": [1, 2, 3]}
    assert [(r["step"], r["value"]) for r in ckx.rows("e", "--series")] == [(0, 1), (1, 2), (2, 3)]


def test_a_metric_that_never_appears_is_an_error_but_the_times_stay(ckx):
    variant = one_run(ckx, "echo 1", "--extract=t=time: (.*)", status=1)
    assert variant["status"] == "ok" and "t" not in variant["metrics"]
    assert "not a number" in one_run(ckx, "echo 1,5", "--extract=t=(.+)", status=1)["reason"]


def test_a_fast_wrong_answer_is_disqualified(ckx):
    commands = ["--cmd=echo 42", "--cmd=echo 41", "--cmd=expr 6 + 36"]
    result = ckx.json("benchmark", *commands, "--same_output", "--repetitions=4", status=1)
    assert [variant["status"] for variant in result["variants"]] == ["ok", "wrong_output", "ok"]
    assert [c["ratio"] is None for c in result["comparisons"]] == [True, False]
    rows = ckx.rows(result["experiment"])
    assert [row["status"] for row in rows] == ["ok"] * 4 + ["wrong_output"] * 4 + ["ok"] * 4


@pytest.mark.parametrize(
    "other, status",
    [("x=1000.5 1e-9", 0), ("x=1002 0", 1), ("y=1000 0", 1), ("x=1000", 1), ("x=nan 0", 1)],
)
def test_numbers_may_differ_within_the_tolerance(ckx, other, status):
    arguments = ["--cmd=echo {v}", f"--vary=v=x=1000 0,{other}", "--tolerance=1e-3"]
    ckx("benchmark", *arguments, "--repetitions=1", status=status)


def test_outputs_are_compared_within_the_other_factors_and_the_round(ckx):
    commands = ["--cmd=echo {n} {seed}", "--cmd=printf '%s %s\\n' {n} {seed}"]
    result = ckx.json("benchmark", *commands, "--vary=n=1,2", "--same_output", "--repetitions=3")
    assert {variant["status"] for variant in result["variants"]} == {"ok"}


def test_checks_fail_runs_out_of_bounds(ckx):
    checks = [{"metric": "m", "max": 5, "when": {"v": [5, 6]}, "message": "too many"}]
    arguments = ["--cmd=echo {v}", "--vary=v=5..7", "--extract=m=(\\d)", "--repetitions=1"]
    result = ckx.json("benchmark", *arguments, f"--checks={json.dumps(checks)}", status=1)
    assert [variant["status"] for variant in result["variants"]] == ["ok", "failed", "ok"]
    assert "too many: m is 6, over 5" in result["error"]
    unknown = '--checks=[{"metric": "m", "min": 0}]'
    assert "did not give" in one_run(ckx, "true", unknown, status=1)["reason"]


def test_google_benchmark_output_gives_its_metrics(ckx, data):
    path = data / "peers/gbench-1.7.1-repetitions.json"
    result = ckx.json("benchmark", f"--cmd=cat {path}", "--repetitions=1", status=1)
    assert sorted(case["status"] for case in result["variants"]) == ["failed", "ok", "ok"]

    document = json.loads(path.read_text())
    document["benchmarks"] = [r for r in document["benchmarks"] if not r.get("error_occurred")]
    ckx.write("good.json", "loading {data}\n" + json.dumps(document, indent=1))
    metrics = one_run(ckx, "cat good.json", "--metric=wall_time")["metrics"]
    means = [row for row in document["benchmarks"] if row.get("aggregate_name") == "mean"]
    assert len(means) == 2
    for row in means:
        assert metrics[row["run_name"] + ".real_time"]["mean"] == pytest.approx(
            row["real_time"] / 1e6
        )


def test_two_python_scripts_compared_on_time_and_accuracy(ckx):
    for name, top in [("a.py", 0.8), ("b.py", 0.9)]:
        ckx.write(name, f"for e in (1, 2): print('epoch', e, 'accuracy', {top} * e / 2)")
    commands = [f"--cmd={sys.executable} {name}" for name in ("a.py", "b.py")]
    result = ckx.json(
        "benchmark", *commands, "--extract=accuracy=accuracy (\\S+)", "--repetitions=3"
    )
    time, accuracy = result["comparisons"]
    assert time["metric"] == "execution_time" and time["ratio"] > 0
    assert accuracy["verdict"] == "better" and accuracy["ratio"] == pytest.approx(0.9 / 0.8)


def test_the_interpreter_behind_a_script_is_recorded(ckx):
    ckx.write("tool", f"#!/usr/bin/env {sys.executable}\nimport pytest\n", executable=True)
    used = one_run(ckx, "./tool")["software"]
    assert any("python" in item["name"] for item in used if item["role"] == "program")
    assert any(pytest.__version__ in item["version"] for item in used if "pytest" in item["name"])


@pytest.mark.parametrize("flag", ["--same_output", "--tolerance=0.1"])
@pytest.mark.parametrize("command, warnings", [("echo {v} >&2", 1), (": {v}; echo 1", 0)])
def test_comparing_empty_outputs_is_warned_of_once(ckx, flag, command, warnings):
    factors = ["--vary=v=a,b", "--vary=env.A=1,2"]
    said = ckx("benchmark", f"--cmd={command}", *factors, flag, "--repetitions=2").stderr
    assert said.count("prints nothing on stdout") == warnings
