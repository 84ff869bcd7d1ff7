"""--fit and --scaling, on commands that report chosen numbers."""

import math

import numpy as np
import pytest
from scipy import stats

LEVELS = [1, 4, 16]
# A value for each level and round; the last round is slow throughout.
VALUES = {1: [3.1, 2.9, 3.3, 3.9], 4: [9.4, 8.8, 9.1, 11.5], 16: [33.0, 31.9, 34.2, 40.8]}
REPORT = """#!/bin/sh
echo x >> "$CKX_VARIANT_DIR/runs"
value=$(sed -n "$(wc -l < "$CKX_VARIANT_DIR/runs")p" "values-$1")
[ "$value" != fail ] || exit 1
echo "{\\"execution_time\\": $value}" > "$CKX_TIMER_FILE"
"""


def measure(ckx, values, *options, status=0):
    ckx.write("report", REPORT, executable=True)
    for level, column in values.items():
        ckx.write(f"values-{level}", "".join(f"{value}\n" for value in column))
    levels = ",".join(map(str, values))
    rounds = len(next(iter(values.values())))
    arguments = ["--cmd=./report {n}", f"--vary=n={levels}", f"--repetitions={rounds}", *options]
    return ckx.json("benchmark", *arguments, status=status)


def ends(estimate):
    return [estimate["low"], estimate["value"], estimate["high"]]


def t_interval(values):
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return np.mean(values) + np.array([-half, 0, half])


def test_a_line_is_fitted_round_by_round(ckx):
    (fit,) = measure(ckx, VALUES, "--fit=n")["fits"]
    slopes, intercepts = np.polyfit(LEVELS, list(VALUES.values()), 1)
    means = np.mean(list(VALUES.values()), axis=1)

    assert (fit["metric"], fit["factor"], fit["paired"]) == ("execution_time", "n", True)
    assert ends(fit["slope"]) == pytest.approx(t_interval(slopes))
    assert ends(fit["intercept"]) == pytest.approx(t_interval(intercepts))
    assert fit["r_squared"] == pytest.approx(stats.linregress(LEVELS, means).rvalue ** 2)
    assert fit["trend"] == "rises"


def test_unequal_rounds_give_welchs_interval(ckx):
    low, high = [9.4, 8.8, 9.1, 11.5], [3.1, 2.9, 3.3]
    result = measure(ckx, {1: low, 2: [*high, "fail"]}, "--fit=n", status=1)
    assert "fits" not in result
    (fit,) = ckx.json("show", result["experiment"], "--where=status=ok")["fits"]

    assert not fit["paired"] and fit["trend"] == "falls"
    # Welch's test is on the edge of 5% at either end of the interval.
    for end in ("low", "high"):
        shifted = np.array(high) - fit["slope"][end]
        assert stats.ttest_ind(shifted, low, equal_var=False).pvalue == pytest.approx(0.05)


@pytest.mark.parametrize(
    "values", [{1: [5, 6, 4], 9: [6, 4, 5.5]}, {1: [0.1] * 3, 3: [0.1] * 3, 7: [0.1] * 3}]
)
def test_noise_is_no_trend(ckx, values):
    assert measure(ckx, values, "--fit=n")["fits"][0]["trend"] == "none shown"


def test_one_round_gives_no_interval(ckx):
    (fit,) = measure(ckx, {1: [3], 3: [7]}, "--fit=n")["fits"]
    assert ends(fit["slope"]) == [None, 2, None]
    assert fit["intercept"]["value"] == 1


def test_exponents_are_between_neighbours_in_any_order(ckx):
    cubic = {n: [(100 + n**3) * noise for noise in (1, 1.1, 0.95)] for n in (100, 1, 10)}
    steps = measure(ckx, cubic, "--scaling=n")["exponents"]

    assert [(step["from"], step["to"]) for step in steps] == [(1, 10), (10, 100)]
    expected = [math.log10(1100 / 101), math.log10(1000100 / 1100)]
    for step, exponent in zip(steps, expected):
        assert ends(step["exponent"]) == pytest.approx([exponent] * 3)


def test_a_record_can_be_asked_later(ckx):
    result = measure(ckx, {n: VALUES[n] for n in (4, 16)})
    assert "fits" not in result and "exponents" not in result

    (step,) = ckx.json("show", result["experiment"], "--scaling=n")["exponents"]
    ratio = result["comparisons"][0]
    expected = [math.log(ratio[key], 4) for key in ("low", "ratio", "high")]
    assert ends(step["exponent"]) == pytest.approx(expected)
    text = ckx("show", result["experiment"], "--fit=n", "--scaling=n").stdout
    assert "execution_time against n, as a line" in text and "4 to 16" in text
    assert 'no factor "m"' in ckx.error("show", result["experiment"], "--fit=m", status=2)


def plan_with(ckx, fit):
    plan = {
        "cmd": "echo reads: $(({per} * {n} + 1000000))",
        "vary": {"per": [0, 1], "n": [1, 3, 7]},
        "extract": {"reads": "reads: ([0-9]+)"},
        "repetitions": 2,
        "fit": [fit],
    }
    ckx.add("experiment:bounded", {"plan": plan})
    return "experiment:bounded"


@pytest.mark.parametrize(
    "bounds, suspects",
    [({"max": 0}, ["1"]), ({"min": 1}, ["0"]), ({"min": 1, "when": {"per": 1}}, [])],
)
def test_a_slope_out_of_bounds_is_a_warning(ckx, bounds, suspects):
    fit = {"against": "n", "metric": "reads", "message": "Too many.", **bounds}
    result = ckx.json("run", plan_with(ckx, fit))
    warnings = [warning for warning in result["warnings"] if warning["kind"] == "unexpected_trend"]

    assert [fit["within"]["per"] for fit in result["fits"] if not fit["as_expected"]] == suspects
    assert [warning["variants"][0] for warning in warnings] == [f"per={s}, n=1" for s in suspects]
    assert all(warning["remedy"] == "Too many." for warning in warnings)


@pytest.mark.parametrize(
    "fit, message",
    [
        ({"metric": "reads"}, 'needs "against"'),
        ({"against": "n", "most": 1}, "most"),
        ({"against": "n", "when": {"per": 5}}, 'no level "5"'),
        (7, "object"),
    ],
)
def test_a_bad_fit_in_a_plan_is_named(ckx, fit, message):
    error = ckx.error("run", plan_with(ckx, fit))
    assert "meta.json" in error and message in error


@pytest.mark.parametrize(
    "options, message",
    [
        (["--vary=n=1,many", "--fit=n"], 'must be numbers, but one is "many"'),
        (["--vary=n=0,1", "--scaling=n"], "above zero"),
        (["--vary=n=1,2", "--fit=size"], 'no factor "size"'),
    ],
)
def test_a_bad_factor_is_refused_before_any_run(ckx, options, message):
    assert message in ckx.error("benchmark", "--cmd=touch ran-{n}", *options, status=2)
    assert not list(ckx.cwd.iterdir())
