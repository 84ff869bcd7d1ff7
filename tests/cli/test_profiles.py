"""What is concluded from profiles whose stacks are made up, and so known."""

import json
import math
import random
import statistics

import pytest
from profile_support import write_profiles
from scipy import stats


def noisy(seed, baseline, candidate, noise=0.5):
    generator = random.Random(seed)
    return lambda side, _: {
        stack: ms + generator.uniform(-noise, noise)
        for stack, ms in (baseline, candidate)[side].items()
    }


def compared(ckx, baseline, candidate, **options):
    cid = write_profiles(ckx, noisy(1, baseline, candidate), **options)
    (comparison,) = ckx.json("show", cid)["comparisons"]
    shown = {f["name"]: f for f in comparison["functions"] if f["shown"]}
    return shown, " ".join(ckx("show", cid).stdout.split())


def test_intervals_are_students_with_the_error_rate_shared_among_the_functions(ckx):
    generator = random.Random(2)
    means = [
        {"main;a": 300, "main;b": 200, "main": 100},
        {"main;a": 300, "main;b": 260, "main": 100},
    ]
    runs = [
        [{s: generator.gauss(ms, 12) for s, ms in side.items()} for _ in range(12)]
        for side in means
    ]
    cid = write_profiles(ckx, lambda side, number: runs[side][number], rounds=12)
    functions = ckx.json("show", cid)["comparisons"][0]["functions"]
    assert [f["name"] for f in functions if f["shown"]] == ["b"] == [functions[0]["name"]]
    differences = [(after["main;b"] - before["main;b"]) / 1000 for before, after in zip(*runs)]
    # Three functions, and the time that was not sampled.
    half = stats.t.ppf(1 - 0.05 / 4 / 2, 11) * statistics.stdev(differences) / math.sqrt(12)
    middle = statistics.mean(differences)
    assert [functions[0][key] for key in ("low", "difference", "high")] == pytest.approx(
        [middle - half, middle, middle + half], abs=1e-5
    )


def test_a_few_samples_that_agree_by_chance_show_nothing(ckx):
    cid = write_profiles(ckx, lambda side, _: {"main": 50, "main;rare": 1 + side}, rounds=3)
    assert not any(f["shown"] for f in ckx.json("show", cid)["comparisons"][0]["functions"])


@pytest.mark.parametrize(
    ("baseline", "candidate"),
    [
        ({"main;g": 20, "main;g;f": 80}, {"main;g": 100}),
        ({"main;g": 20, "main;g;f": 80}, {"main;g": 35, "main;g;f_[i]": 65}),
        ({"main;g": 20, "main;g;f": 30, "main;g;f;e": 50}, {"main;g": 100}),
        ({"main;g": 20, "main;g;f": 80, "main;f": 50}, {"main;g": 100, "main;f": 50}),
        ({"main;g": 20, "main;g;old": 80}, {"main;g": 20, "main;g;new": 80}),
    ],
    ids=["inlined", "with debugging information", "two deep", "at one call of two", "renamed"],
)
def test_time_that_only_moved_is_no_change(ckx, baseline, candidate):
    shown, text = compared(ckx, baseline, candidate)
    assert shown == {}
    assert "No function is shown to differ." in text


def test_a_new_function_is_named_and_so_is_one_below_an_inlined_one(ckx):
    shown, text = compared(
        ckx,
        {"main;g": 20, "main;g;f": 40, "main;g;f;k": 30, "main": 10},
        {"main;g": 60, "main;g;k": 60, "main": 10, "main;check": 50},
    )
    assert {name: round(f["difference"] * 1000) for name, f in shown.items()} == {
        "check": 50,
        "k": 30,
    }
    assert "are in `check`, called from `main`; and " in text
    assert "in `k`, called from `g`." in text


def test_gains_and_losses_are_not_given_as_shares(ckx):
    _, text = compared(ckx, {"main;a": 100, "main;b": 100}, {"main;a": 180, "main;b": 50})
    assert "Of the" not in text
    assert "more in `a`" in text
    assert "less in `b`" in text


def test_waiting_blames_no_function(ckx):
    shown, text = compared(ckx, {"main;a": 50}, {"main;a": 58}, waits=(0, 100))
    assert set(shown) == {"a"}
    assert "are spent waiting" in text
    assert "`a`" not in text


def test_waiting_in_step_with_the_work_may_be_for_a_cpu(ckx):
    _, text = compared(ckx, {"main;a": 50}, {"main;a": 100}, waits=(100, 200))
    assert "waiting" not in text
    assert "are in `a`" in text


def test_a_side_that_was_sampled_less_is_not_faster_in_its_functions(ckx):
    shown, _ = compared(
        ckx, {"main;a": 60, "main;b": 40}, {"main;a": 30, "main;b": 20}, unsampled=(0, 50)
    )
    assert shown == {}


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (lambda text: text.removesuffix("# end\n"), "it is cut short"),
        (lambda text: text.replace("000\n", "ms\n"), "line 2 does not end in a number"),
        (lambda text: text.replace("main;", "main;;"), "line 2 has a frame with no name"),
        (lambda text: text.replace("profile 1", "profile 2"), "line 1 is not"),
    ],
)
def test_a_damaged_profile_is_named_and_explains_nothing(ckx, edit, why):
    cid = write_profiles(ckx, lambda side, _: {"main;a": 50 + 50 * side}, rounds=2)
    path = next(ckx.path(cid).glob("*.traces/1/stacks.txt"))
    path.write_text(edit(path.read_text()))
    (comparison,) = ckx.json("show", cid)["comparisons"]
    assert "functions" not in comparison
    assert f"{path}: {why}" in comparison["profile"]["error"]
    assert why in ckx.error("trace", cid, "--folded=out.txt")
    assert not (ckx.cwd / "out.txt").exists()


def test_exports_have_the_mean_of_each_variant_and_replace_no_other_file(ckx):
    cid = write_profiles(
        ckx, lambda side, n: {"main;f_[i]": 10 + 2 * n, "main": 5 + side}, rounds=2
    )
    ckx("trace", cid, "--folded=out.txt")
    assert (ckx.cwd / "out.txt").read_text().splitlines() == [
        "side=0;main 5000",
        "side=0;main;f 11000",
        "side=1;main 6000",
        "side=1;main;f 11000",
    ]
    assert "--overwrite" in ckx.error("trace", cid, "--speedscope=out.txt")
    for _ in range(2):
        ckx("trace", cid, "--speedscope=out.json")
    exported = json.loads((ckx.cwd / "out.json").read_text())
    assert exported["shared"]["frames"] == [{"name": "main"}, {"name": "f"}]
    assert [(p["name"], p["samples"], p["weights"]) for p in exported["profiles"]] == [
        ("side=0", [[0], [0, 1]], [5000, 11000]),
        ("side=1", [[0], [0, 1]], [6000, 11000]),
    ]


@pytest.mark.parametrize(
    ("baseline", "candidate", "changed"),
    [
        (
            {"main": 5, "main;sum": 40, "main;eval": 10},
            {"main": 45, "main;eval_[i]": 30},
            "eval",
        ),
        ({"start;[s1]": 50, "start": 1}, {"start;[s2]": 70, "start": 1}, "[s2]"),
        (
            {"start;base (p.py)": 50, "start;hot (p.py)": 10},
            {"start;base (q.py)": 50, "start;hot (q.py)": 30},
            "hot (q.py)",
        ),
    ],
    ids=["beside inlining", "two stripped programs", "two scripts"],
)
def test_a_change_is_found_where_names_differ(ckx, baseline, candidate, changed):
    shown, _ = compared(ckx, baseline, candidate)
    assert {name: round(f["difference"], 2) for name, f in shown.items()} == {changed: 0.02}
