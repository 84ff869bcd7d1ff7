"""Exit status 0 means shown, and no sentence says more than was checked."""

import json

import pytest
from verdict_support import logs, only, printing

TWO = ["--extract=a_ms=a (\\d+)", "--extract=b_ms=b (\\d+)", "--metric=a_ms,b_ms"]


@pytest.mark.parametrize(
    ("gates", "status", "covered"),
    [
        (["5"], 3, {"a_ms": 5, "b_ms": 5}),
        (["a_ms=5"], 0, {"a_ms": 5}),
        (["5", "b_ms=60%"], 0, {"a_ms": 5, "b_ms": 60}),
        (["60", "b_ms=40"], 3, {"a_ms": 60, "b_ms": 40}),
    ],
)
def test_a_gate_covers_every_metric_or_the_one_named(ckx, gates, status, covered):
    flags = [f"--gate={gate}" for gate in gates]
    result = printing(ckx, "a 10 b 10", "a 10 b 15", *TWO, *flags, status=status)
    assert result["gate"]["metrics"] == covered
    said = " ".join(ckx("show", result["experiment"]).stdout.split()).partition("Gate ")[2]
    assert ("b_ms" in said) == ("b_ms" in covered)


def test_a_gate_brings_its_metric_into_the_comparison(ckx):
    result = printing(ckx, "a 10 b 10", "a 10 b 15", *TWO[:2], "--metric=a_ms", "--record_uoa=e")
    assert only(result)["metric"] == "a_ms"
    ckx("show", "experiment:e", "--gate=b_ms=5", status=3)
    assert "did you mean" in ckx.error("show", "experiment:e", "--gate=b_m=5")
    assert "METRIC=PERCENT" in ckx.error("show", "experiment:e", "--gate=b_ms", status=2)


def test_a_count_that_stays_at_zero_passes(ckx):
    printing(ckx, "0", "0", "--extract=errors=(0)", "--metric=errors", "--gate=5")


def test_tripping_outranks_not_knowing(ckx):
    old, new = ["1,1", "1,1.01", "1,0.99"], ["2,0.5", "2,3", "2,1"]
    logs(ckx, "a_ms,b_ms", old, new, "--gate=b_ms=5", "--record_uoa=e", status=4)
    ckx("report", "experiment:e", "--gate=b_ms=5", "--output=r.md", status=4)
    ckx("compare", "experiment:e", "--gate=b_ms=5", "--gate=a_ms=5", status=3)


def test_a_gate_does_not_pass_over_a_variant_that_has_gone(ckx):
    for name, levels in (("old", "1,2"), ("new", "1")):
        plan = ["--cmd=echo {n}", f"--vary=n={levels}", "--extract=execution_time=(.)"]
        ckx("benchmark", *plan, "--repetitions=2", f"--record_uoa={name}")
    assert "counterpart" in ckx.error("compare", "old", "new", "--gate=5", status=4)
    ckx("compare", "old", "new", "--gate=5", "--where=n=1")


def test_a_claim_that_cannot_be_told_is_not_shown(ckx):
    ckx("benchmark", "--cmd=true", "--cmd=exit 77", "--claim=ratio<9", "--repetitions=2", status=4)
    ckx("benchmark", "--cmd=true", "--cmd=:", "--claim=ratio<9", "--repetitions=1", status=4)


def test_outputs_are_said_to_be_checked_only_if_they_were(ckx):
    for name, text in (("some", "7"), ("none", "")):
        flags = ["--vary=v=a,b", "--same_output", "--repetitions=1", f"--record_uoa={name}"]
        ckx("benchmark", f"--cmd=printf '{text}' # {{v}}", *flags)
        result = ckx.json("replay", f"experiment:{name}", status=4)
        assert result["replay_of"]["outputs_checked"] == bool(text)


def test_parts_that_offset_each_other_have_no_shares(ckx):
    for name, parts in (("a", {"x": 4, "y": 4}), ("b", {"x": 8, "y": 1})):
        ckx.write(name, json.dumps({"execution_time": sum(parts.values()), "parts": parts}))
    arguments = ["benchmark", '--cmd=cp {v} "$CKX_TIMER_FILE"', "--vary=v=a,b", "--repetitions=2"]
    assert "x +4.00 s, y -3.00 s." in ckx(*arguments).stdout


def test_an_interval_that_reaches_below_zero_is_called_too_noisy(ckx):
    logs(ckx, "time", ["1", "1.1", "0.9"], ["0.1", "0.2", "3"], "--record_uoa=e")
    ckx("report", "experiment:e", "--output=r.md")
    for said in (ckx("show", "experiment:e").stdout, (ckx.cwd / "r.md").read_text()):
        assert said.count(" too noisy ") == 1


def test_a_report_has_the_fits_exponents_and_reasons_of_show(ckx):
    plan = [
        "--cmd=expr {n} \\* {n} \\* 3 % 192",
        "--vary=n=1,2,4,8",
        "--extract=y=(.+)",
        "--metric=y",
    ]
    ckx("benchmark", *plan, "--repetitions=2", "--record_uoa=e", status=1)
    ckx("report", "experiment:e", "--fit=n", "--scaling=n", "--output=r.md")
    report = (ckx.cwd / "r.md").read_text()
    assert "as a line" in report and "15.4" in report
    assert "as a power" in report and "2 to 4" in report
    assert "No ratio: n=8 failed" in report


@pytest.mark.parametrize("saved", [False, True])
def test_a_plan_that_gives_a_setting_two_values_is_refused(ckx, saved):
    def run(value, status):
        plan = {"cmd": "true", "env.N": value, "env": {"N": 1}, "repetitions": 1}
        if not saved:
            return ckx("benchmark", "@@@" + json.dumps(plan), status=status)
        ckx.add(f"experiment:p{value}", {"plan": plan})
        return ckx("run", f"experiment:p{value}", status=status)

    run("1", 0)
    assert '"env.N" is given twice' in run("2", 2).stderr


def test_a_claim_whose_bound_cannot_be_read_has_not_held(ckx):
    flags = "--cmd=echo t={n}", "--vary=n=1,2", "--extract=execution_time=t=(.)", "--repetitions=3"
    ckx("benchmark", *flags, "--claim=ratio<0.5", "--record_uoa=e", status=3)
    (path,) = ckx.home.glob("repos/local/experiment/e/recordings/*/recording.json")
    header = json.loads(path.read_text())
    header["plan"]["claims"][0]["max"] = "0.5"
    path.write_text(json.dumps(header))
    assert [claim["outcome"] for claim in ckx.json("show", "e")["claims"]] == ["untested"]
