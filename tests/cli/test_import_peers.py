"""The JSON of hyperfine and Google Benchmark."""

import json

import pytest


@pytest.fixture
def peer(ckx, data):
    def load(*names):
        findings = ckx.json("import", *(data / "peers" / f"{name}.json" for name in names))
        assert ckx.json("show", findings["experiment"]) == findings
        assert not any(comparison["paired"] for comparison in findings["comparisons"])
        return findings

    return load


def original(data, name):
    return json.loads((data / "peers" / f"{name}.json").read_text())


def time_of(variant):
    return variant["metrics"]["execution_time"]


@pytest.mark.parametrize("name", ["1.15-gzip-levels", "1.20-gzip-levels", "1.20-memory"])
def test_hyperfine_summaries_equal_its_own(data, peer, name):
    results = original(data, f"hyperfine-{name}")["results"]
    findings = peer(f"hyperfine-{name}")
    assert len(findings["comparisons"]) == len(results) - 1
    for variant, result in zip(findings["variants"], results, strict=True):
        assert variant["name"] == result["command"]
        assert variant["factors"] == result.get("parameters", {"cmd": result["command"]})
        assert time_of(variant)["n"] == len(result["times"])
        for ours, theirs in (("mean", "mean"), ("sd", "stddev"), ("median", "median")):
            assert time_of(variant)[ours] == pytest.approx(result[theirs])
        # Its memory figure is a running maximum, and its CPU times are means.
        assert set(variant["metrics"]) == {"execution_time", "wall_time"}


@pytest.mark.parametrize("version", ["1.15", "1.20"])
def test_hyperfine_failures_enter_no_mean(peer, version):
    findings = peer(f"hyperfine-{version}-failures")
    assert [(v["status"], v.get("reason"), time_of(v)["n"]) for v in findings["variants"]] == [
        ("ok", None, 3),
        ("failed", "exit status 1", 0),
        ("failed", "exit status 137", 0),
    ]
    assert [(c["verdict"], c["ratio"]) for c in findings["comparisons"]] == [("failed", None)] * 2


def test_hyperfine_one_run(data, peer):
    (result,) = original(data, "hyperfine-1.20-one-run")["results"]
    (variant,) = peer("hyperfine-1.20-one-run")["variants"]
    assert variant["name"] == result["command"]
    assert [time_of(variant)[key] for key in ("mean", "sd", "low")] == [result["mean"], None, None]


def test_hyperfine_commands_crossed_with_parameters(ckx):
    results = [
        {"command": f"{tool} -{n}", "times": [n, n], "parameters": {"n": str(n)}}
        for n in (1, 5, 9)
        for tool in ("gzip", "xz")
    ]
    results[-1]["exit_codes"] = [0, None]
    findings = ckx.json("import", ckx.write("any.name", json.dumps({"results": results})))
    assert findings["variants"][3]["factors"] == {"n": "5", "cmd": "xz -{n}"}
    assert findings["variants"][5]["runs"]["failed"] == 1
    assert [c["within"] for c in findings["comparisons"]] == [{"n": "1"}, {"n": "5"}, {"n": "9"}]


def test_hyperfine_keeps_equal_commands_apart(ckx):
    results = [{"command": "a", "times": [1, 2]}, {"command": "a", "times": [3, 3]}]
    findings = ckx.json("import", ckx.write("aa.json", json.dumps({"results": results})))
    assert [comparison["ratio"] for comparison in findings["comparisons"]] == [2]


def test_gbench_repetitions_equal_its_aggregates(data, peer):
    rows = original(data, "gbench-1.7.1-repetitions")["benchmarks"]
    aggregates = {row["name"]: row for row in rows}
    *sums, failed = peer("gbench-1.7.1-repetitions")["variants"]
    assert [variant["factors"]["args"] for variant in sums] == ["1024", "16384"]
    for variant in sums:
        mean, deviation = (aggregates[f"{variant['name']}_{kind}"] for kind in ("mean", "stddev"))
        assert time_of(variant)["n"] == 3
        assert time_of(variant)["mean"] == pytest.approx(mean["real_time"] * 1e-6)
        assert time_of(variant)["sd"] == pytest.approx(deviation["real_time"] * 1e-6)
        rate = variant["metrics"]["bytes_per_second"]
        assert rate["mean"] == pytest.approx(mean["bytes_per_second"])
    assert (failed["status"], failed["reason"], failed["metrics"]) == (
        "failed",
        "input missing",
        {},
    )


def test_gbench_counters_that_are_not_finite_are_missing(peer):
    (variant,) = peer("gbench-1.7.1-nonfinite")["variants"]
    assert set(variant["metrics"]) == {"execution_time", "real_time", "cpu_time"}
    assert time_of(variant)["mean"] == pytest.approx(2.1405668698750775e-9)


def test_gbench_before_and_after(peer):
    comparisons = peer("gbench-test1_run1", "gbench-test1_run2")["comparisons"]
    ratios = {c["within"]["benchmark"]: c["ratio"] for c in comparisons}
    known = {
        "BM_SameTimes": 1,
        "BM_2xFaster": 0.5,
        "BM_2xSlower": 2,
        "BM_100xSlower": 100,
        "BM_100xFaster": 0.01,
        "BM_DifferentTimeUnit": 1e-9,
    }
    assert {name: ratios[name] for name in known} == pytest.approx(known, rel=1e-6, abs=0)
    assert len(ratios) == 14
    assert "MyComplexityTest" not in ratios
    assert {(c["low"], c["verdict"]) for c in comparisons} == {(None, "inconclusive")}


def test_gbench_aggregates_are_not_samples(peer):
    findings = peer("gbench-test3_run0", "gbench-test3_run1")
    assert {
        v["name"]: (time_of(v)["n"], time_of(v)["mean"] * 1e9) for v in findings["variants"]
    } == {
        "BM_Two, file=gbench-test3_run0": (2, pytest.approx(8.5)),
        "medium, file=gbench-test3_run0": (2, pytest.approx(8.5)),
        "BM_One, file=gbench-test3_run1": (1, pytest.approx(9)),
        "BM_Two, file=gbench-test3_run1": (1, pytest.approx(7)),
        "short, file=gbench-test3_run1": (1, pytest.approx(800)),
        "medium, file=gbench-test3_run1": (1, pytest.approx(5)),
    }
    assert "BM_One has only aggregates" in findings["warnings"][0]["text"]


def test_gbench_with_aggregates_only(ckx):
    rows = [
        {"run_name": "BM", "run_type": "aggregate", "aggregate_name": kind, "real_time": time}
        for kind, time in (("mean", 5), ("stddev", 1))
    ]
    path = ckx.write("only.json", json.dumps({"context": {}, "benchmarks": rows}))
    findings = ckx.json("import", path)
    assert time_of(findings["variants"][0])["mean"] == pytest.approx(5e-9)
    assert findings["warnings"][0]["kind"] == "aggregates_only"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"results": [{"command": "a", "mean": 1}]}, 'results[0] (a): it has no list of "times"'),
        ({"results": [{"command": "a", "times": ["x"]}]}, "must hold numbers"),
        ({"results": [{"command": "a", "times": [1], "exit_codes": []}]}, '0 "exit_codes"'),
        ({"results": [{"command": "a", "times": [1]}, 7]}, 'results[1] (): it has no "command"'),
        ({"context": {}, "benchmarks": []}, "holds no run"),
        ({"context": {}, "benchmarks": [{"name": "b"}]}, 'benchmarks[0] (b): "real_time"'),
        ({"context": {}, "benchmarks": [{"name": "b", "time_unit": "h"}]}, "time_unit"),
    ],
)
def test_damaged_files_are_refused_with_the_place(ckx, document, cause):
    error = ckx.error("import", ckx.write("bad.json", json.dumps(document)))
    assert "bad.json" in error
    assert cause in error
