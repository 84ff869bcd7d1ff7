"""Searching flags, with a program whose noise is seeded."""

import collections
import json
import re
import signal

import pytest
from driver import wait_until

IDLE = "--search=-a -b -c -d{1..4}"
QUICK = ["--samples=8", "--sample_repetitions=1", "--max_rounds=20"]


def search(ckx, pretend, *flags, **options):
    return ckx.json("benchmark", *pretend, "--seed=1", *flags, **options)


def drawn(result):
    return [sample["flags"] for sample in result["search"]["samples"]]


@pytest.mark.unsanitized
def test_luck_is_a_gain_for_at_most_2_of_20_seeds(ckx, pretend):
    gains = flattered = 0
    for seed in range(20):
        result = search(ckx, pretend, IDLE, *QUICK, f"--seed={seed}")
        assert result["search"]["measured"] == 8
        assert len(result["comparisons"]) == 1
        gains += result["search"]["outcome"] == "gain"
        flattered += min(sample["value"] for sample in result["search"]["samples"]) < 0.98
    assert gains <= 2
    # The true time is 1, so taking the best sample at its word would have been wrong.
    assert flattered >= 15


@pytest.mark.parametrize(
    "space, found, ratio",
    [
        ("-planted", [["-planted"]], 0.8),
        ("-left -right", [["-left", "-right"]], 0.7),
        ("-either1 -either2", [["-either1"], ["-either2"]], 0.75),
    ],
)
@pytest.mark.parametrize("seed", [1, 2])
def test_flags_that_matter_are_found_and_isolated(ckx, pretend, space, found, ratio, seed):
    flags = [IDLE, "--search=-e -f -g", f"--search={space}", "--samples=16", f"--seed={seed}"]
    result = search(ckx, pretend, *flags, "--sample_repetitions=2")
    assert result["search"]["outcome"] == "gain"
    assert result["search"]["flags"] in found
    assert len(result["search"]["winner"]) > len(result["search"]["flags"])
    assert result["search"]["confirmations"] == result["comparisons"]
    assert result["comparisons"][0]["low"] < ratio < result["comparisons"][0]["high"]


def test_noise_that_could_hide_a_gain_is_never_no_gain(ckx, pretend):
    flags = [IDLE, "--samples=8", "--sample_repetitions=1", "--repetitions=60", "--margin=5"]
    result = search(ckx, pretend, *flags)
    assert result["comparisons"][0]["verdict"] == "equivalent"
    assert result["search"]["outcome"] == "inconclusive"
    # A run's noise is 4%, and 1 - exp(-2 * sqrt(2) * 0.04) is 10.7%.
    assert result["search"]["resolution"] == pytest.approx(10.7, rel=0.2)
    text = " ".join(ckx("show", result["experiment"]).stdout.split())
    assert "Could not tell" in text and "--sample_repetitions" in text and "No gain" not in text
    assert "whether another has a gain, but the winner has none" in text

    result = search(ckx, pretend, *flags, "--margin=15")
    assert result["search"]["outcome"] == "no_gain"
    assert "No gain confirmed" in ckx("show", result["experiment"]).stdout


def test_an_open_confirmation_is_never_no_gain(ckx, pretend):
    result = search(ckx, pretend, "--vary=flags=-a,-b", "--confirm", "--repetitions=3")
    assert result["comparisons"][0]["verdict"] == result["search"]["outcome"] == "inconclusive"


def test_more_can_be_better(ckx, pretend):
    result = search(ckx, pretend, IDLE, "--search=-planted", *QUICK, "--metric=speedup")
    assert result["search"]["flags"] == ["-planted"]
    assert result["comparisons"][0]["low"] < 1.25 < result["comparisons"][0]["high"]


def test_the_seed_decides_the_samples(ckx, pretend):
    first, again, other = (search(ckx, pretend, IDLE, *QUICK, f"--seed={s}") for s in (5, 5, 6))
    assert drawn(first) == drawn(again) != drawn(other)
    assert first["comparisons"] == again["comparisons"]


def test_bad_builds_are_counted_and_fail_nothing(ckx, pretend):
    ckx.write(
        "cc",
        '#!/bin/sh\ncase "$*" in *-broken*) echo "no good"; exit 1;; esac\n'
        'for flag; do [ "$flag" = -idle ] || echo "$flag"; done\n',
        executable=True,
    )
    build = '--build=./cc {flags*} > "$CKX_VARIANT_DIR/flags"'
    space = "--search=-broken -idle -crash -wrong -planted"
    found = search(ckx, pretend, build, space, "--sample_repetitions=1")["search"]

    expected, seen = collections.Counter(), {()}
    for sample in found["samples"]:
        code = tuple(flag for flag in sample["flags"] if flag != "-idle")
        fate = (
            "build_failed" if "-broken" in code
            else "identical" if code in seen
            else "failed" if "-crash" in code
            else "wrong_output" if "-wrong" in code
            else None
        )  # fmt: skip
        seen.add(code)
        assert sample.get("discarded") == fate
        assert ("reason" in sample) == (sample["value"] is None) == (fate is not None)
        expected[fate] += 1
    assert len(found["samples"]) == 2**5 - 1
    assert found["sampling_stopped_by"] == "space"
    assert found["measured"] == expected.pop(None) == 1
    assert found["discarded"] == expected
    assert found["flags"] == ["-planted"]


def test_a_hang_is_discarded_and_nothing_left_is_no_gain(ckx, pretend):
    flags = ["--search=-hang", "--sample_repetitions=1", "--timeout=2"]
    result = search(ckx, pretend, *flags)
    assert result["search"]["discarded"] == {"timeout": 1}
    assert result["search"]["outcome"] == "no_candidate"
    assert "No gain" in ckx("show", result["experiment"]).stdout


def test_a_budget_of_time_ends_the_sampling(ckx, pretend):
    result = search(ckx, pretend, IDLE, "--search_budget=0.001", *QUICK[1:])
    assert len(drawn(result)) == 4
    assert result["search"]["sampling_stopped_by"] == "budget"


def test_the_record_tells_the_same_story_and_pools_nothing(ckx, pretend):
    flags = [IDLE, "--search=-planted", *QUICK, "--repetitions=7", "--record_uoa=s"]
    result = search(ckx, pretend, *flags)
    assert ckx.json("show", "experiment:s") == result
    assert [variant["runs"]["ok"] for variant in result["variants"]] == [7, 7]

    rows = ckx.rows("experiment:s")
    stages = {stage["recording"]: stage["kind"] for stage in result["search"]["stages"]}
    assert {row["recording"]: row["stage"] for row in rows} == stages
    assert list(stages.values())[:4] == ["baseline", "sample", "final", "ablate"]
    times = collections.defaultdict(list)
    for row in rows:
        times[row["stage"], row["flags"]].append(row["execution_time"])
    ratio = sum(times["confirm", "-planted"]) / sum(times["confirm", "baseline"])
    assert result["comparisons"][0]["ratio"] == pytest.approx(ratio)
    assert not set(times["confirm", "baseline"]) & set(times["final", "baseline"])

    text = ckx("show", "experiment:s").stdout
    assert text.count("×") == 1 and "Gain confirmed: adding -planted" in text
    report = ckx.json("report", "experiment:s", "--output=s.md")
    assert report["headline"]["text"].startswith("Gain confirmed: adding -planted")
    for which in (2, "all"):
        warnings = ckx.json("show", "experiment:s", f"--recording={which}")["warnings"]
        assert "selection" in [warning["kind"] for warning in warnings]
    for flag in ("--baseline=-planted", "--where=flags=baseline"):
        assert "search" not in ckx.json("show", "experiment:s", flag)
    ckx("benchmark", *pretend, "--flags=-a", "--repetitions=2", "--record_uoa=s")
    later = ckx.json("show", "experiment:s")
    assert "search" not in later and [v["runs"]["ok"] for v in later["variants"]] == [7, 7, 2]


@pytest.mark.parametrize(
    "how, step, count",
    [(signal.SIGKILL, "build", 6), (signal.SIGINT, "prepare", 8), (signal.SIGKILL, "prepare", 60)],
)
def test_an_interrupted_search_resumes_to_the_same_end(ckx, pretend, how, step, count):
    flags = [*pretend, "--seed=1", IDLE, "--search=-planted", *QUICK]
    whole = ckx.json("benchmark", *flags)
    stall = f"echo >> count; if [ $(wc -l < count) = {count} ]; then touch stalled; sleep 60; fi"
    hook = f"{pretend[1]}; {stall}" if step == "build" else f"--prepare={stall}"
    process = ckx.start("benchmark", *flags, hook, "--record_uoa=cut")
    wait_until((ckx.cwd / "stalled").exists)
    assert "another ckx" in ckx.error("resume", "experiment:cut")
    process.send_signal(how)
    process.communicate()

    cut = ckx.json("show", "experiment:cut")
    assert cut["search"]["outcome"] == "unfinished" and not cut["comparisons"]
    assert (
        "No result yet"
        in ckx.json("report", "experiment:cut", "--output=r.html")["headline"]["text"]
    )
    assert "before its confirmation" in ckx.error("replay", "experiment:cut")
    before = ckx.rows("experiment:cut")
    resumed = ckx.json("resume")
    assert resumed["search"]["samples"] == whole["search"]["samples"]
    assert resumed["comparisons"] == whole["comparisons"]
    after = ckx.rows("experiment:cut")
    assert len(after) == len(ckx.rows(whole["experiment"]))
    assert before and all(row in after for row in before)
    assert "nothing to resume" in ckx.error("resume", "experiment:cut")


def test_a_source_that_changes_under_a_search_is_pointed_out_once(ckx, pretend):
    build = '--build=echo {flags*} $(ls) > "$CKX_VARIANT_DIR/flags"'
    done = ckx("benchmark", *pretend, build, "--prepare=touch new", "--search=-a", *QUICK)
    assert done.stderr.count("the baseline now builds to other code") == 1


def test_a_sweep_confirms_its_winner_in_fresh_rounds(ckx, pretend):
    flags = ["--vary=flags=-a,-b,-planted,-c", "--confirm", "--repetitions=6", "--record_uoa=s"]
    result = search(ckx, pretend, *flags)
    (comparison,) = result["comparisons"]
    assert (comparison["baseline_level"], comparison["candidate_level"]) == ("-a", "-planted")
    assert comparison["confidence"] == 0.95 and comparison["n"] == 6
    assert result["search"]["outcome"] == "gain"
    rows = ckx.rows("experiment:s")
    assert collections.Counter(row["stage"] for row in rows) == {"sweep": 24, "confirm": 12}
    assert len({row["execution_time"] for row in rows}) == 36
    assert len(ckx.json("show", "experiment:s", "--recording=1")["comparisons"]) == 3
    assert ckx.json("replay", "experiment:s")["comparisons"] == [comparison]


def test_each_group_of_a_sweep_has_its_winner(ckx, pretend):
    build = '--build=echo {x} {flags*} > "$CKX_VARIANT_DIR/flags"'
    flags = ["--vary=x=-left,-either", "--vary=flags=-right,-base,-planted", "--by=flags"]
    result = search(ckx, pretend, build, *flags, "--baseline=-base", "--confirm", "--repetitions=6")
    pairs = {
        c["within"]["x"]: (c["baseline_level"], c["candidate_level"]) for c in result["comparisons"]
    }
    assert pairs == {"-left": ("-base", "-right"), "-either": ("-base", "-planted")}


def test_a_failure_in_a_sweep_is_still_a_failed_run(ckx, pretend):
    for levels, outcome in [("-a,-crash,-planted", "gain"), ("-a,-crash", "no_candidate")]:
        flags = [f"--vary=flags={levels}", "--confirm", "--repetitions=5"]
        result = search(ckx, pretend, *flags, status=1)
        assert "flags=-crash" in result["error"] and result["search"]["outcome"] == outcome


def test_a_baseline_that_cannot_judge_outputs_stops_the_search(ckx):
    flags = ["--cmd=echo {flags*} $$", "--search=-a", "--repetitions=2"]
    result = ckx.json("benchmark", *flags, status=1)
    assert "--same_output=no" in result["error"] and result["search"]["outcome"] == "bad_baseline"
    assert "baseline went wrong" in ckx("show", result["experiment"]).stdout
    ckx.error("resume", status=16)
    assert ckx.json("benchmark", *flags, "--same_output=no")["search"]["measured"] == 1


@pytest.mark.parametrize(
    "flags, status, words",
    [
        (["--search=-O{2,3"], 1, "one pair of braces"),
        (["--search=-n={9..1}"], 1, "must go upwards"),
        (["--search='-a"], 1, "unclosed quote"),
        (["--search= "], 1, "no flags"),
        (["--search=gc"], 16, "clang fast-math gcc native"),
        (["--samples=5"], 2, "belongs to a search"),
        ([IDLE, "--samples=10001"], 2, "from 1 to 10000"),
        ([IDLE, "--vary=env.X=1,2"], 2, "env.X"),
        ([IDLE, "--gate=5"], 2, "gate"),
        ([IDLE, "--confirm=no"], 2, "always confirmed"),
        ([IDLE, "--target=local,as=a", "--target=local,as=b"], 2, "--search and --confirm"),
        ([IDLE, "--no_record"], 2, "--no_record"),
        ([IDLE, "--build=echo {flags*} > flags"], 2, "CKX_VARIANT_DIR"),
        ([IDLE, "--build=false {flags*}"], 1, "--build failed"),
        ([IDLE, "--build=true"], 2, "no command uses {flags}"),
        (["--confirm"], 2, "needs variants"),
    ],
)
def test_a_search_that_cannot_work_is_refused_and_leaves_nothing(
    ckx, pretend, flags, status, words
):
    assert words in ckx.error("benchmark", *pretend, *flags, status=status)
    assert ckx.json("ls", "local:experiment:*")["lst"] == []


def test_a_search_needs_an_entry_to_itself(ckx, pretend):
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=old")
    assert "has results" in ckx.error("benchmark", *pretend, IDLE, "--record_uoa=old", status=2)
    assert len(ckx.rows("experiment:old")) == 1


def previewed(ckx, *flags):
    outline = ckx.json("benchmark", "--cmd=cc {flags*}", "--dry_run", "--seed=3", *flags)
    return [variant["argv"][1:] for variant in outline["variants"]]


def test_patterns_give_switches_choices_and_numbers(ckx):
    baseline, *samples = previewed(
        ckx, "--flags=-g", "--search=-f{,no-}x -n={2..8..x2}", "--search='-mllvm -y=$z'"
    )
    expected = {
        ("-g", *switch, *number, *pair)
        for switch in [(), ("-fx",), ("-fno-x",)]
        for number in [(), ("-n=2",), ("-n=4",), ("-n=8",)]
        for pair in [(), ("-mllvm", "-y=$z")]
    }
    assert baseline == ["-g"] and len(set(map(tuple, samples))) == 20
    assert set(map(tuple, samples)) < expected
    assert previewed(ckx, "--search=-a") == [[], ["-a"]]


def test_a_saved_plan_and_a_named_space(ckx, pretend):
    ckx.add("compiler:mine", {"search": ["-planted", ["-a -b"]]})
    ckx("benchmark", *pretend, "--search=mine", *QUICK, "--save_plan=p")
    assert ckx.json("run", "experiment:p", "--seed=1")["search"]["flags"] == ["-planted"]
    ckx.add("compiler:loop", {"search": ["loop"]})
    assert "names itself" in ckx.error("benchmark", *pretend, "--search=loop")


def test_a_ck_description_is_a_space_once_it_is_trusted(ckx, pretend):
    flags = {
        "##z": {"choice": ["-O2", "-O3"], "sort": 1},
        "##b": {"choice": ["-fb", ""], "can_omit": "yes", "sort": 2},
        "##a": {
            "explore_prefix": "--param a=",
            "explore_start": 0,
            "explore_stop": 8,
            "explore_step": 4,
            "can_omit": "yes",
            "sort": 3,
        },
        "##unknown": {
            "explore_prefix": "-u=",
            "explore_start": 0,
            "explore_stop": 0,
            "explore_step": 1,
        },
    }
    ckx.write(
        "theirs/.ckr.json", json.dumps({"data_uoa": "theirs", "data_uid": "0123456789abcdef"})
    )
    ckx.write("theirs/.cm/alias-a-compiler", "36ebc331048475bb\n")
    ckx.write("theirs/compiler/cc-1-auto/.cm/meta.json", "{}")
    ckx.write(
        "theirs/compiler/cc-1-auto/.cm/desc.json", json.dumps({"all_compiler_flags_desc": flags})
    )
    ckx("add", "repo:theirs", "--path=theirs")
    samples = [" ".join(words) + " " for words in previewed(ckx, "--search=cc-1-auto")[1:]]
    assert len(samples) == 20
    assert all(re.fullmatch(r"(-O[23] )?(-fb )?(--param a=[048] )?", sample) for sample in samples)
    assert "--trust" in ckx.error("benchmark", *pretend, "--search=cc-1-auto")
    assert search(ckx, pretend, "--search=cc-1-auto", *QUICK, "--trust")["search"]["measured"] == 8


def test_a_search_says_how_much_output_it_can_check(ckx, pretend):
    flags = ["--search=-a", "--sample_repetitions=1", "--repetitions=2"]
    said = ckx("benchmark", *pretend, *flags).stderr
    assert "matches in 3 bytes of stdout" in said and "prints nothing" not in said
    assert ckx("benchmark", "--cmd=true {flags*}", *flags).stderr.count("prints nothing") == 1
