"""Commands that report scripted times, so that SciPy can say what the answer must be."""

import json

import numpy as np
import pytest
from scipy import stats
from verdict_support import recording_variance, unpaired_interval

NEXT_TIME = """
echo >>"$CKX_VARIANT_DIR/count"
sed -n "$(wc -l <"$CKX_VARIANT_DIR/count")p" "$1" >"$CKX_TIMER_FILE"
"""
NOISE = np.random.default_rng(1).lognormal(0, 0.1, (4, 161))


def measure(ckx, times, *arguments, status=0, count=True):
    """`times` maps each level of the factor v to what its runs report, in order."""
    ckx.write("next", NEXT_TIME)
    for level, values in times.items():
        timers = [v if isinstance(v, dict) else {"execution_time": float(v)} for v in values]
        ckx.write(level, "".join(json.dumps(timer) + "\n" for timer in timers))
    rule = [f"--repetitions={len(values)}"] if count else []
    plan = ["--cmd=sh next {v}", "--vary=v=" + ",".join(times), *rule]
    return ckx.json("benchmark", *plan, *arguments, status=status)


def ends(result):
    return [result["low"], result["high"]]


def paired_interval(a, b, confidence):
    differences = b / b.mean() - a / a.mean()
    half = stats.t.ppf((1 + confidence) / 2, len(a) - 1) * stats.sem(differences)
    return b.mean() / a.mean() * np.exp([-half, half])


def test_means_and_paired_ratios_match_scipy(ckx):
    a, b, c = NOISE[0, :12], NOISE[1, :12] * 1.5, NOISE[2, :12] * 0.5
    result = measure(ckx, {"a": a, "b": b, "c": c})
    metric = result["variants"][1]["metrics"]["execution_time"]
    assert [metric[key] for key in ("n", "mean", "sd", "min", "median")] == pytest.approx(
        [12, b.mean(), b.std(ddof=1), b.min(), np.median(b)]
    )
    assert ends(metric) == pytest.approx(stats.t.interval(0.95, 11, b.mean(), stats.sem(b)))
    for comparison, other, verdict in zip(result["comparisons"], (b, c), ("worse", "better")):
        assert comparison["baseline"] == "v=a" and comparison["paired"]
        assert (comparison["confidence"], comparison["verdict"]) == (0.975, verdict)
        assert ends(comparison) == pytest.approx(paired_interval(a, other, 0.975))


def test_bca_matches_scipy(ckx):
    a, b = NOISE[0, :30] ** 8, NOISE[1, :30] ** 8
    result = measure(ckx, {"a": a, "b": b}, "--interval=bca")
    options = {"method": "BCa", "n_resamples": 100000, "random_state": 1}
    mean = stats.bootstrap((a,), np.mean, **options).confidence_interval
    ratio = stats.bootstrap(
        (a, b), lambda x, y, axis: y.mean(axis) / x.mean(axis), paired=True, **options
    ).confidence_interval
    assert ends(result["variants"][0]["metrics"]["execution_time"]) == pytest.approx(mean, rel=0.01)
    assert ends(result["comparisons"][0]) == pytest.approx(ratio, rel=0.015)


def test_between_entries_is_unpaired_and_lists_what_else_differed(ckx):
    a, b = NOISE[0, :8], NOISE[1, :13] ** 2 * 2
    measure(ckx, {"x": a, "y": a}, "--record_uoa=old")
    measure(ckx, {"x": b}, "--record_uoa=new", "--env.MODE=fast")
    result = ckx.json("compare", "experiment:old", "experiment:new", "--gate=5", status=3)
    (comparison,) = result["comparisons"]
    assert not comparison["paired"] and result["missing"] == ["old, v=y"]
    assert {"key": "env.MODE", "baseline": None, "candidate": "fast"} in comparison["differences"]

    assert ends(comparison) == pytest.approx(unpaired_interval(a, b, recording_variance))


def test_between_entries_the_compiler_and_flags_are_listed(ckx):
    for name, flag in [("gcc", "-O1"), ("clang", "-O2")]:
        arguments = [f"--deps.compiler={name}", f"--flags={flag}", f"--record_uoa={name}"]
        ckx("benchmark", "program:sample", *arguments, "--env.SIZE=10", "--repetitions=2")
    (comparison,) = ckx.json("compare", "gcc", "clang")["comparisons"]
    assert {"compiler", "flags"} <= {difference["key"] for difference in comparison["differences"]}


@pytest.mark.parametrize(
    "ratio, noise, verdict, gate, status",
    [
        (1.01, 0.01, "equivalent", "passed", 0),
        (1.04, 0.01, "worse", "passed", 0),
        (1.06, 1, "inconclusive", "undecided", 4),
        (1.06, 0.01, "worse", "tripped", 3),
        (0.5, 1, "better", "passed", 0),
    ],
)
def test_verdicts_and_the_gate(ckx, ratio, noise, verdict, gate, status):
    times = {"a": NOISE[0, :6] ** noise, "b": NOISE[1, :6] ** noise * ratio}
    result = measure(ckx, times, "--gate=5", status=status)
    (comparison,) = result["comparisons"]
    assert (comparison["verdict"], result["gate"]["outcome"]) == (verdict, gate)
    assert (comparison.get("more_rounds", 0) > 0) == (gate == "undecided")
    assert f"Gate {gate}" in ckx("show", result["experiment"]).stdout


def test_a_direction_turns_verdict_and_gate_round(ckx):
    times = {"a": [{"score": 10}] * 2, "b": [{"score": 8}] * 2}
    result = measure(ckx, times, "--metric=score", "--gate=5", "--lower_is_better=score")
    assert result["comparisons"][0]["verdict"] == "better"
    turned = ckx.json(
        "compare", result["experiment"], "--higher_is_better=score", "--gate=5", status=3
    )
    assert turned["comparisons"][0]["verdict"] == "worse"
    assert "did you mean score?" in ckx.error("compare", result["experiment"], "--metric=scor")


def test_one_run_gives_no_interval(ckx):
    result = measure(ckx, {"a": [1], "b": [2]})
    assert result["variants"][0]["metrics"]["execution_time"]["sd"] is None
    comparison = result["comparisons"][0]
    assert (comparison["ratio"], comparison["low"], comparison["verdict"]) == (
        2,
        None,
        "inconclusive",
    )


@pytest.mark.parametrize("ratio, gate", [(2, None), (1.09, None), (1.09, 5)])
def test_adaptive_rounds_stop_at_the_first_look_that_decides(ckx, ratio, gate):
    a, b = NOISE[0] ** 0.5, NOISE[1] ** 0.5 * ratio
    threshold = 1 + (gate or 0) / 100
    looks = (10, 20, 40, 80, 160)
    expected = next(
        n for n in looks if paired_interval(a[1 : n + 1], b[1 : n + 1], 0.99)[0] > threshold
    )
    arguments = [f"--gate={gate}"] if gate else []
    result = measure(ckx, {"a": a, "b": b}, *arguments, count=False, status=3 if gate else 0)
    assert (result["comparisons"][0]["n"], result["comparisons"][0]["confidence"]) == (
        expected,
        0.99,
    )
    assert ckx.json("compare", result["experiment"])["comparisons"] == result["comparisons"]


def test_several_factors_are_compared_within_each_other(ckx):
    arguments = ["--cmd=expr {a} \\* {b}", "--vary=a=1,3", "--vary=b=2,10", "--repetitions=2"]
    result = ckx.json("benchmark", *arguments, "--extract=m=(.+)", "--metric=m")

    def ratios(found):
        return [(c["within"], c["ratio"]) for c in found["comparisons"]]

    assert ratios(result) == [({"b": "2"}, 3), ({"b": "10"}, 3)]
    by_b = ckx.json("compare", result["experiment"], "--by=b", "--baseline=10")
    assert ratios(by_b) == [({"a": "1"}, 0.2), ({"a": "3"}, 0.2)]


def test_parts_account_for_the_difference(ckx):
    def timer(read, solve):
        return [{"execution_time": read + solve, "parts": {"read": read, "solve": solve}}] * 2

    result = measure(ckx, {"a": timer(5, 1), "b": timer(6, 4)})
    parts = result["comparisons"][0]["parts"]
    assert [(part["name"], part["share"]) for part in parts] == [("solve", 0.75), ("read", 0.25)]
    assert "solve +3.00 s (75%)" in ckx("show", result["experiment"]).stdout


def warnings(result):
    assert all(warning["remedy"] for warning in result["warnings"])
    return {warning["kind"] for warning in result["warnings"]} - {"loaded_machine"}


@pytest.mark.parametrize(
    "times, expected",
    [
        (NOISE[0, :12], set()),
        ([3, *NOISE[0, :5]], {"slow_first_run"}),
        (NOISE[0, :20] ** 0.2 * np.linspace(1, 1.3, 20), {"drift"}),
    ],
)
def test_warnings_about_the_times(ckx, times, expected):
    assert warnings(measure(ckx, {"a": times})) == expected


@pytest.mark.parametrize(
    "times, direction, ratio",
    [(range(12, 0, -1), "down", 2 / 11), (range(1, 13), "up", 11 / 2)],
)
def test_a_steep_drift_is_told_as_a_ratio_of_its_ends(ckx, times, direction, ratio):
    found = measure(ckx, {"a": list(times)})["warnings"]
    assert [warning["text"] for warning in found if warning["kind"] == "drift"] == [
        f"Times drifted {direction}: the last quarter of the runs took {ratio:.3g} times as long "
        "as the first."
    ]


def test_warnings_about_short_runs_and_load(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=e")
    (folder,) = ckx.path("experiment:e").glob("recordings/*")
    line = json.loads((folder / "journal.jsonl").read_text())
    for seconds, load, expected in [(0.001, 1000, {"too_short", "loaded_machine"}), (1, 0, set())]:
        line["metrics"].update(wall_time=seconds, execution_time=seconds)
        (folder / "journal.jsonl").write_text(json.dumps(line) + "\n")
        (folder / "outcome.json").write_text(json.dumps({"other_cpu_load": load}))
        assert {w["kind"] for w in ckx.json("show", "experiment:e")["warnings"]} == expected


def test_a_gate_with_no_ratio_is_a_failure(ckx):
    times = {"a": [{"errors": 0}] * 2, "b": [{"errors": 5}, {"errors": 0}]}
    result = measure(ckx, times, "--metric=errors", "--gate=5", status=1)
    assert (result["comparisons"][0]["verdict"], result["gate"]["outcome"]) == ("failed", "failed")


def test_a_later_direction_leaves_the_others_alone(ckx):
    result = measure(ckx, {"a": [{"q": 1, "r": 1}]}, "--higher_is_better=q,r")
    info = ckx.json("show", result["experiment"], "--lower_is_better=r")["metric_info"]
    assert (info["q"]["higher_is_better"], info["r"]["higher_is_better"]) == (True, False)


@pytest.mark.parametrize("operator, interacts", [("+", True), ("'*'", False)])
def test_a_plans_questions_are_answered(ckx, operator, interacts):
    plan = {
        "cmd": f"expr {{a}} {operator} {{b}}",
        "vary": {"a": [1, 3], "b": [1, 7]},
        "extract": {"m": "(.+)"},
        "metric": "m",
        "lower_is_better": "m",
        "repetitions": 2,
        "questions": [
            {"ask": "?", "interaction": ["a", "b"]},
            {"ask": "?", "of_best": "m", "when": {"b": 7}},
        ],
    }
    result = ckx.json("benchmark", "@@@" + json.dumps(plan))
    interaction, best = (answer["answer"] for answer in result["answers"])
    assert ("1.25 with b=7 and 2 with b=1" in interaction) == interacts
    assert best.startswith("8 (" if interacts else "7 (") and best.endswith("a=1, b=7.")
