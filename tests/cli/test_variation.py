"""Variation that neighbouring rows do not show: of a run's level, of the machine, and rare runs."""

import json

import numpy as np
import pytest
from scipy import signal, stats
from verdict_support import (
    logs,
    only,
    recording_variance,
    unpaired_interval,
    wandering_variance,
)

NOISE = np.random.default_rng(2).normal(0, 0.03, (6, 100))


def ends(result):
    return [result["low"], result["high"]]


def numbered(values):
    return [f"{step},{value}" for step, value in enumerate(values)]


def test_epochs_that_wander_widen_the_means_and_the_ratio(ckx):
    a, b = 2 + signal.lfilter([1], [1, -0.95], NOISE[2:4])
    assert stats.ttest_ind(a, b).pvalue < 0.01
    result = logs(ckx, "epoch,time", numbered(a), numbered(b))
    assert only(result)["verdict"] == "inconclusive"
    assert ends(only(result)) == pytest.approx(unpaired_interval(a, b, wandering_variance))
    assert ends(result["variants"][0]["metrics"]["time"]) == pytest.approx(
        stats.t.interval(0.95, 99, a.mean(), wandering_variance(a) ** 0.5)
    )
    assert only(logs(ckx, "epoch,time", numbered(a), numbered(2 * b)))["verdict"] == "worse"


@pytest.mark.parametrize("taking_turns", [False, True])
def test_the_runs_of_a_log_are_its_units(ckx, taking_turns):
    runs = np.array([2, 2.2, 1.9, 2.1, 2.3, 2.15])[:, None] + NOISE[:, :20]
    places = [(run, epoch) for run in range(3) for epoch in range(20)]
    if taking_turns:
        places.sort(key=lambda place: place[1])
    sides = (
        [f"{epoch},{run * taking_turns},{side[run, epoch]}" for run, epoch in places]
        for side in (runs[:3], runs[3:])
    )
    result = logs(ckx, "epoch,seed,time", *sides)
    a, b = runs[:3].mean(1), runs[3:].mean(1)
    assert ends(only(result)) == pytest.approx(unpaired_interval(a, b, lambda x: stats.sem(x) ** 2))
    assert ends(result["variants"][0]["metrics"]["time"]) == pytest.approx(
        stats.t.interval(0.95, 2, a.mean(), stats.sem(a))
    )


@pytest.mark.parametrize(
    "metric, variance, verdict",
    [
        ("time", recording_variance, "inconclusive"),
        ("rps", recording_variance, "inconclusive"),
        ("loss", lambda x: stats.sem(x) ** 2, "worse"),
        ("memory_bytes", lambda x: stats.sem(x) ** 2, "worse"),
    ],
)
def test_only_what_follows_the_machine_allows_for_its_moments(ckx, metric, variance, verdict):
    a, b = 1 + NOISE[0, :20], 1.05 + NOISE[1, :20]
    comparison = only(logs(ckx, metric, map(str, a), map(str, b), f"--metric={metric}"))
    assert ends(comparison) == pytest.approx(unpaired_interval(a, b, variance))
    assert comparison["verdict"] == verdict and "rerun" not in comparison


def test_the_spread_between_pooled_recordings_counts(ckx):
    levels = {"old": np.array([1, 1.2, 0.9]), "new": np.array([1.1, 1.3, 1.15])}
    for name, times in levels.items():
        for time in times:
            plan = ["--cmd=printenv HIDDEN", "--extract=execution_time=t=(.*)", "--repetitions=20"]
            ckx("benchmark", *plan, f"--record_uoa={name}", env={"HIDDEN": f"t={time}"})
    comparison = only(ckx.json("compare", "old", "new"))
    assert (comparison["n"], comparison["verdict"]) == (60, "inconclusive")
    assert ends(comparison) == pytest.approx(
        unpaired_interval(*levels.values(), lambda x: stats.sem(x) ** 2)
    )
    assert "more_rounds" not in comparison


def record_under_load(ckx, name, wall, cpu, busy):
    """A recording whose runs all took these times, while other work had that part of the CPUs."""
    result = ckx.json("benchmark", "--cmd=true", "--repetitions=5", f"--record_uoa={name}")
    (folder,) = (ckx.path(f"experiment:{name}") / "recordings").iterdir()
    times = {"execution_time": wall, "wall_time": wall, "user_time": cpu, "system_time": 0}
    runs = map(json.loads, (folder / "journal.jsonl").read_text().splitlines())
    lines = [json.dumps({**run, "metrics": times}) + "\n" for run in runs]
    (folder / "journal.jsonl").write_text("".join(lines))
    cpus = result["recordings"][0]["machine"]["cpu"]["num_proc"]
    outcome = {"stopped_by": "count", "other_cpu_load": busy * cpus}
    (folder / "outcome.json").write_text(json.dumps(outcome))


@pytest.mark.parametrize(
    "cpu, busy, interval",
    [(0.99, 0.75, [0.99, 2]), (0.99, 0, [2, 2]), (2, 0.75, [2, 2]), (0.01, 0.75, [1.97, 2])],
)
def test_waiting_for_a_cpu_is_no_difference(ckx, cpu, busy, interval):
    record_under_load(ckx, "quiet", 1, 1, 0)
    record_under_load(ckx, "then", 2, cpu, busy)
    assert ends(only(ckx.json("compare", "quiet", "then"))) == pytest.approx(interval)


def steady(ckx, *flags, slow_round=None, status=0):
    """Every run reports 0.1 s, but for one of the candidate's."""
    ckx.write(
        "job",
        'echo >>"$CKX_VARIANT_DIR/count"\n'
        'round=$(($(wc -l <"$CKX_VARIANT_DIR/count") - 1))\n'
        f"[ $1$round = b{slow_round} ] && echo t=2 || echo t=0.1\n",
    )
    plan = ["--cmd=sh job {side}", "--vary=side=a,b", "--extract=execution_time=t=(.*)"]
    return ckx.json("benchmark", *plan, *flags, status=status)


@pytest.mark.parametrize(
    "flags, rounds, one_in, stopped_by",
    [
        ([], 60, 20, "settled"),
        (["--gate=5"], 60, 20, "settled"),
        (["--max_rounds=30"], 30, 10, "max_rounds"),
        (["--budget=0.001"], 3, 1, "budget"),
        (["--repetitions=10"], 10, 3, "count"),
    ],
)
def test_no_change_waits_for_rare_runs_and_says_how_rare(ckx, flags, rounds, one_in, stopped_by):
    result = steady(ckx, *flags)
    comparison = only(result)
    assert (comparison["verdict"], comparison["n"]) == ("equivalent", rounds)
    assert comparison["could_miss_one_in"] == one_in
    assert result["recordings"][0]["stopped_by"] == stopped_by
    which = f"a slow run that is rarer than 1 in {one_in}" if one_in > 1 else "even a frequent"
    said = " ".join(ckx("show", result["experiment"]).stdout.split())
    assert said.count(f"{rounds} rounds could have missed {which}") == 1


@pytest.mark.parametrize(
    "flag, status", [("--margin=2", 0), ("--gate=5", 4), ("--claim=ratio<1.05", 4)]
)
def test_one_late_slow_run_leaves_the_question_open(ckx, flag, status):
    comparison = only(steady(ckx, flag, "--max_rounds=160", slow_round=55, status=status))
    assert (comparison["verdict"], comparison["n"]) == ("inconclusive", 160)
    assert "could_miss_one_in" not in comparison


def test_what_the_build_fixes_does_not_wait(ckx):
    plan = ["--cmd=echo 4096", "--cmd=echo 4100", "--extract=binary_size=(.+)"]
    comparison = only(ckx.json("benchmark", *plan, "--metric=binary_size", "--gate=5"))
    assert (comparison["verdict"], comparison["n"]) == ("equivalent", 10)
    assert "could_miss_one_in" not in comparison


def test_an_undecided_gate_goes_on_unless_the_rounds_are_limited(ckx):
    """The candidate is 5% slower on average, by turns 30% more and less than that."""
    ckx.write("turn", "0")
    by_turns = "k=$(cat turn); echo $((1 - k)) > turn; echo $((75 + 60 * k))"
    command = f"--cmd=if [ {{n}} = 1 ]; then echo 100; else {by_turns}; fi"
    flags = [command, "--vary=n=1,2", "--extract=execution_time=(.+)", "--gate=5", "--budget=600"]
    for limit, rounds in ([], 640), (["--max_rounds=160"], 160):
        assert ckx.json("benchmark", *flags, *limit, status=4)["comparisons"][0]["n"] == rounds
