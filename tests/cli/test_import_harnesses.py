"""Importing the results of other people's harnesses."""

import gzip
import json
import statistics

import harness_samples as samples
import pytest
from harness_samples import SAMPLES


def imported(ckx, text, *flags):
    """The rows of each case, by its name."""
    (ckx.cwd / "in").write_bytes(text if isinstance(text, bytes) else text.encode())
    found = ckx.json("import", "in", "--record_uoa=e", *flags)
    rows = ckx.rows("experiment:e")
    return {v["name"]: [r for r in rows if r["point"] == v["point"]] for v in found["variants"]}


def check(cases, expected):
    assert set(cases) == set(expected)
    for name, figures in expected.items():
        by_metric = figures if isinstance(figures, dict) else {"execution_time": figures}
        for metric, values in by_metric.items():
            read = [row[metric] if row["status"] != "failed" else None for row in cases[name]]
            assert read == pytest.approx(values, rel=1e-9, abs=0), (name, metric)


def is_wanted(variant, wanted, by_metric):
    given = wanted.get("params", {})
    levels = given if isinstance(given, list) else given.values()
    if not {str(level) for level in levels} <= set(variant["factors"].values()):
        return False
    if isinstance(given, list):
        return variant["name"] == f"{wanted['case']}({', '.join(given)})"
    same = all(variant["factors"].get(key, str(given[key])) == str(given[key]) for key in given)
    named = wanted["case"] in (variant["name"], variant["factors"].get("benchmark"))
    return same and (named or by_metric)


def test_real_files_give_their_expected_values(ckx, data):
    entries = json.loads((data / "harnesses/expected.json").read_text())
    assert entries
    for entry in entries:
        wanted = entry["check"]
        # These two name a metric where the others name a case.
        by_metric = entry["format"] in ("perf-stat", "nvidia-smi")
        found = ckx.json("import", data / "harnesses" / entry["file"], "--no_record")
        assert len(found["variants"]) == entry["cases"], entry["file"]
        (variant,) = [v for v in found["variants"] if is_wanted(v, wanted, by_metric)]
        main = "throughput" if wanted["unit"] == "1/s" else "execution_time"
        metric = wanted["case"].lower().replace("-", "_") if by_metric else main
        summary, info = variant["metrics"][metric], found["metric_info"][metric]
        assert summary["n"] == wanted["n"], entry["file"]
        assert summary["mean"] == pytest.approx(wanted["mean"], rel=1e-9, abs=0), entry["file"]
        assert info["unit"] == wanted["unit"], entry["file"]
        assert info["higher_is_better"] is wanted["higher_is_better"], entry["file"]
        if "latency_mean_s" in entry:
            assert variant["metrics"]["latency"]["mean"] == pytest.approx(entry["latency_mean_s"])


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_read_as_windows_saves_it(ckx, name):
    text, expected = SAMPLES[name]
    check(imported(ckx, "\ufeff" + text.replace("\n", "\r\n")), expected)


def test_a_gzipped_file_is_read_unless_it_is_cut_short(ckx):
    text, expected = SAMPLES["pyperf json"]
    packed = gzip.compress(text.encode())
    check(imported(ckx, packed), expected)
    (ckx.cwd / "cut.gz").write_bytes(packed[:-4])
    assert "cut.gz: it is compressed, and is damaged or cut short" in ckx.error("import", "cut.gz")


def until(name, words):
    text = SAMPLES[name][0]
    return text[: text.rindex(words)]


BAD = [
    (until("go", "allocs/op"), "line 8: BenchmarkSum/size=10-4: a value has no unit"),
    (until("go", "s/op\nPASS"), "line 23: example.com/b.BenchmarkSame-4: a value has no unit"),
    (samples.GO.replace("80.00", "8O"), 'line 8: BenchmarkSum/size=10-4: "8O" is not a number'),
    (until("pytest table", "test_sort[big]"), "line 5: the table has no closing rule"),
    (until("pytest json", '"rounds"'), "the JSON from line 31"),
    (until("criterion", "1.1000 ns]"), "line 9: the time is not three numbers with units"),
    (SAMPLES["criterion csv"][0] + "g,,8,900.0,cycles,1", "line 3: g/8: the last line may"),
    (SAMPLES["criterion csv"][0] + "Total,,8,90.0,,3\n", "line 3: Total/8: the row has no unit"),
    (json.dumps(samples.LLAMA) + '\n{"model_type": "m', "the JSON from line 2"),
    ('{"iters": [1], "times": [1, 2]}', "it has 2 totals but 1 counts of iterations"),
    ('{"iters": [0], "times": [1]}', "its execution_time is missing, negative or not a number"),
    ('{"fio version": "3", "jobs": [{"jobname": "j", "read": {"iops": "5"}}]}', "not a number"),
    ('["Trial", {"times": [1], "gctimes": [0], "allocs": "2"}]', "allocs is text"),
    (until("catch2 xml", "</Group>"), "the XML ends before its root is closed"),
    (samples.CATCH2_XML.replace("</Section>", ""), "line 8: T/S/throws: it is not well-formed XML"),
    (until("catch2 console", "468 ns"), "wrapped 20: its mean is missing"),
    (until("jmh csv", '"s/op"'), "line 4: it has 7 cells, but the header has 8"),
    (samples.JMH_CSV.replace("ms/op", "furlongs"), '"furlongs" is neither a time'),
    (until("julia printed", '"join"'), "a group shows fewer members than it has"),
    (SAMPLES["asv"][0].replace('"2"', '"2", "3"'), "m.time_a has 2 results for 3 combinations"),
    (until("llama markdown", "± 0.13"), "line 5: it has 6 cells, but the header has 7"),
    (until("wrk", "0.00\nTransfer"), "line 24: http://localhost:80/: the test has no whole line"),
    (until("perf stat", "0.10%"), "line 7: it is no whole count"),
    (samples.NVIDIA_SMI.replace("00 W", "00 mW"), 'line 2: T4/index=0: "30.00 mW" is no value'),
]


def test_bad_input_is_refused_with_its_place_and_cause(ckx):
    for text, message in BAD:
        ckx.write("bad.txt", text)
        error = ckx.error("import", "bad.txt")
        assert error.startswith("bad.txt: ") and message in error, error


def test_logs_that_only_resemble_a_harness_stay_logs(ckx):
    for header, row in [
        ("Benchmark,Mode,time", "BenchmarkA,avgt,{}"),
        ("n,note,event,count,percent,time", "1,,start,5,50.00,{}"),
    ]:
        ckx.write("log.csv", "\n".join([header, row.format(1), row.format(3), ""]))
        (variant,) = ckx.json("import", "log.csv", "--no_record")["variants"]
        assert variant["metrics"]["time"]["mean"] == 2


def go_text(**times):
    return "".join(
        f"Benchmark{name}-4 100 {time * (1 + step / 500)} ns/op\n"
        for name, time in times.items()
        for step in (0, 2, 1, 3, 0, 2)
    )


def test_two_files_are_compared_case_by_case(ckx):
    ckx.write("old.txt", go_text(A=100, B=5000, C=70))
    ckx.write("new.txt", go_text(A=100, B=10000, C=70))
    comparisons = ckx.json("import", "old.txt", "new.txt")["comparisons"]
    assert {c["within"]["benchmark"]: c["ratio"] for c in comparisons} == pytest.approx(
        {"BenchmarkA": 1, "BenchmarkB": 2, "BenchmarkC": 1}
    )
    assert [c["verdict"] == "worse" for c in comparisons] == [False, True, False]


def jmh_text(**by_mode):
    units = {"thrpt": "ops/s", "avgt": "s/op"}
    return json.dumps(
        [
            {"benchmark": m, "mode": m, "primaryMetric": {"scoreUnit": units[m], "rawData": forks}}
            for m, forks in by_mode.items()
        ]
    )


def test_each_case_is_judged_by_its_own_metric_and_direction(ckx):
    low, high = [[10, 10.1, 10.2]], [[20, 20.1, 20.2]]
    ckx.write("old.json", jmh_text(thrpt=low, avgt=low))
    ckx.write("new.json", jmh_text(thrpt=high, avgt=high))
    comparisons = ckx.json("import", "old.json", "new.json")["comparisons"]
    assert {(c["within"]["benchmark"], c["metric"], c["verdict"]) for c in comparisons} == {
        ("thrpt", "throughput", "better"),
        ("avgt", "execution_time", "worse"),
    }


def test_intervals_are_across_processes(ckx):
    levels = [10, 12, 14]
    for name, factor in ("old", 1), ("new", 1.15):
        forks = [[level * factor + step % 3 / 100 for step in range(99)] for level in levels]
        ckx.write(f"{name}.json", jmh_text(avgt=forks))
    ckx.json("import", "old.json", "new.json", "--record_uoa=e")
    found = ckx.json("show", "experiment:e")
    summary = found["variants"][0]["metrics"]["execution_time"]
    assert summary["n"] == 297
    # Student's t for two degrees of freedom.
    half = 4.3027 * statistics.stdev(levels) / 3**0.5
    assert summary["high"] - summary["mean"] == pytest.approx(half, rel=1e-3)
    (comparison,) = found["comparisons"]
    assert comparison["low"] < 1 < comparison["high"]
    assert {row["position"] for row in ckx.rows("experiment:e")} == {1, 2, 3}


def variants_printed(ckx, text):
    ckx.write("out", text)
    return ckx.json("benchmark", "--cmd=cat out", "--repetitions=1", "--no_record")["variants"]


@pytest.mark.parametrize(
    "name", ["go events", "criterion", "pyperf json", "jmh csv", "julia printed", "llama markdown"]
)
def test_a_runs_output_gives_the_same_cases(ckx, name):
    text, expected = SAMPLES[name]
    variants = variants_printed(ckx, text)
    assert len(variants) == len(expected)
    assert all("benchmark" in variant["factors"] for variant in variants)


def test_ordinary_output_is_no_harness(ckx):
    text = """\
Benchmark finished: 100 Iterations at 5 ns/op
BenchmarkRunner 3 12 workers
  0.500000 seconds (3 allocations: 80 bytes)
test adds ... ok
time:   [12:00:01] Trial(3 of 9) with 2 threads and 10 connections
power.draw [W], temperature.gpu
{"commit_hash": "abc", "machine_info": {}, "avg_ts": 1, "results": []}
1,,start,5,100.00,3
<Catch2TestRun name="tests"></Catch2TestRun>
"""
    (variant,) = variants_printed(ckx, text)
    assert variant["factors"] == {}
    assert variant["metrics"]["execution_time"] == variant["metrics"]["wall_time"]
