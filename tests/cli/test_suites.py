"""A run that reports a suite: each case is compared on its own."""

import json
import math
import random
import re
import shutil

import pytest
from driver import skip_unless_ci
from git_support import Person
from harness_support import HARNESSES, SLOW_CASE, work
from verdict_support import only, printing, withheld

# Prints the next line of the variant's file.
NEXT_LINE = 'echo >>"$CKX_VARIANT_DIR/n"; sed -n "$(wc -l <"$CKX_VARIANT_DIR/n")p" {v}'


def suite(**cases):
    """Google Benchmark's JSON, from each case's milliseconds or its whole row."""
    rows = [
        {"name": name, "real_time": 1, "time_unit": "ms"}
        | (row if isinstance(row, dict) else {"real_time": row})
        for name, row in cases.items()
    ]
    return json.dumps({"context": {}, "benchmarks": rows})


def in_turn(ckx, first, second, *flags, status=0):
    """Compares two commands that print one of these texts in each run."""
    ckx.write("a", "\n".join(first) + "\n")
    ckx.write("b", "\n".join(second) + "\n")
    return ckx.json("benchmark", f"--cmd={NEXT_LINE}", "--vary=v=a,b", *flags, status=status)


def by_case(result, key="ratio"):
    return {one.get("case"): one.get(key) for one in result["comparisons"]}


def noisy(rng, runs, cases, slow=None, luck=0.03, noise=0.03):
    def one_run(shared):
        times = (shared * rng.gauss(1, noise) * (1.2 if i == slow else 1) for i in range(cases))
        return suite(**{f"c{i}": time for i, time in enumerate(times)})

    return [one_run(rng.gauss(1, luck)) for _ in range(runs)]


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", ["go", "pytest-benchmark", "google-benchmark"])
def test_one_command_finds_the_slow_case_of_a_real_harness(build, tmp_path, name):
    if name == "go" and not shutil.which("go"):
        skip_unless_ci("Go is not installed")
    user, harness = Person(build, tmp_path / "user"), HARNESSES[name](False)
    user.git("init", "-b", "main")
    user.commit("Start", {**harness.files, "work": work(1)})
    user.commit("Slow down", {"work": work(1.2)})
    check = ["--vary=rev=HEAD~,HEAD", *harness.options, "--gate=5", "--repetitions=2"]
    result = user.json("benchmark", *check, "--layouts=1", status=3)
    verdicts = sorted(by_case(result, "verdict").values())
    assert verdicts == ["equivalent"] * 9 + ["worse"]
    (slow,) = (one for one in result["comparisons"] if one["verdict"] == "worse")
    assert f"case{SLOW_CASE}" in slow["case"] and slow["ratio"] == pytest.approx(1.2)


def test_ten_rounds_find_a_fifth_more_in_one_case_of_ten(ckx):
    rng = random.Random(1)
    runs = noisy(rng, 11, 10), noisy(rng, 11, 10, slow=7)
    result = in_turn(ckx, *runs, "--gate=13", "--max_rounds=10", "--record_uoa=e", status=3)
    assert {c for c, v in by_case(result, "verdict").items() if v in ("better", "worse")} == {"c7"}
    for one in result["comparisons"]:
        assert (one["paired"], one["n"], one["confidence"]) == (True, 10, pytest.approx(0.995))
        assert one["within"] == {"benchmark": one["case"]}
    assert ckx.json("show", "experiment:e")["comparisons"] == result["comparisons"]

    shown = ckx("show", "experiment:e").stdout
    assert (
        shown.index("1 slower") < shown.index("c7") < shown.index("Geometric") < shown.index("c0")
    )
    ckx("report", "experiment:e", "--output=r.md")
    report = (ckx.cwd / "r.md").read_text()
    assert report.index("1 slower") < report.index("c7") < report.index("Geometric")
    assert only(ckx.json("show", "experiment:e", "--where=benchmark=c7"))["case"] == "c7"
    rows = ckx.rows("experiment:e", "--where=benchmark=c7")
    assert len(rows) == 20 and all(row["wall_time"] != row["execution_time"] for row in rows)


@pytest.mark.unsanitized
def test_the_error_rate_holds_over_200_cases_that_share_their_luck(ckx):
    """One recording is given new figures for each trial."""
    rng, trials, false_alarms, covered = random.Random(2), 60, 0, 0
    in_turn(ckx, noisy(rng, 10, 1), noisy(rng, 10, 1), "--repetitions=10", "--record_uoa=e")
    (path,) = ckx.path("experiment:e").glob("recordings/*/journal.jsonl")
    runs = [json.loads(line) for line in path.read_text().splitlines()]
    for _ in range(trials):
        # Rounds are shuffled anew each time, and the figures must not depend on that.
        for run in sorted(runs, key=lambda run: (run["round"], run["variant"])):
            luck = rng.gauss(1, 0.02)
            run["cases"] = [
                {
                    "name": f"c{i}",
                    "factors": {"benchmark": f"c{i}"},
                    "metrics": {"execution_time": luck * rng.gauss(1, 0.05)},
                }
                for i in range(200)
            ]
        path.write_text("".join(json.dumps(run) + "\n" for run in runs))
        (summary,) = ckx.json("show", "experiment:e")["suites"]
        assert summary["cases"] == 200
        false_alarms += summary["changed"] > 0
        covered += summary["low"] <= 1 <= summary["high"]
    # At 5%, more than 6 of 60 would come up under 3% of the time.
    assert false_alarms <= 6 and trials - covered <= 6


def test_an_imported_suite_shares_one_error_rate(ckx):
    for name, extra in ("a", "gone"), ("b", "new"):
        rows = [{"name": n, "real_time": t} for n in ("x", "y", extra) for t in (100, 100.1, 99.9)]
        ckx.write(f"{name}.json", json.dumps({"context": {}, "benchmarks": rows}))
    result = ckx.json("import", "a.json", "b.json", "--gate=5")
    assert by_case(result, "confidence") == {"x": 0.975, "y": 0.975}
    (summary,) = result["suites"]
    assert (summary["added"], summary["removed"]) == (["new"], ["gone"])
    assert summary["low"] < summary["geometric_mean"] == 1 < summary["high"]


def test_cases_that_come_and_go_are_listed_and_pass_a_gate(ckx):
    result = printing(ckx, suite(x=1, y=4, gone=1), suite(x=1, y=1, new=9), "--gate=5")
    (summary,) = result["suites"]
    assert (summary["added"], summary["removed"]) == (["new"], ["gone"])
    assert summary["geometric_mean"] == pytest.approx(0.5)
    assert result["gate"]["outcome"] == "passed"


def test_a_command_that_reports_no_case_does_not_pass_a_gate(ckx):
    ckx.write("c", "hello\n")
    texts = suite(x=1, y=1), suite(x=1, y=1)
    assert printing(ckx, *texts)["suites"][0]["cases"] == 2
    flags = ["--cmd=cat {v}", "--vary=v=a,b,c", "--repetitions=2", "--gate=5"]
    assert "v=c" in ckx.json("benchmark", *flags, status=4)["gate"]["reason"]


@pytest.mark.parametrize("y", [{"y": {"error_occurred": True}}, {"y": {"skipped": True}}, {}])
def test_a_case_that_is_lost_in_some_runs_has_no_ratio(ckx, y):
    good = [suite(x=1, y=1)] * 3
    flags = ["--repetitions=3", "--gate=5", "--record_uoa=e"]
    result = in_turn(ckx, good, [*good[:2], suite(x=1, **y)], *flags, status=1)
    assert by_case(result) == {"x": 1, "y": None}
    assert "1 of 3" in by_case(result, "reason")["y"]
    assert by_case(ckx.json("show", "experiment:e", "--where=status=ok")) == {"x": 1, "y": 1}


def test_a_case_that_is_always_skipped_does_not_fail_a_gate(ckx):
    text = suite(x=1, y={"skipped": True})
    assert by_case(printing(ckx, text, text, "--gate=5")) == {"x": 1, "y": None}


def test_a_variant_that_never_runs_has_failed_in_every_case(ckx):
    ckx.write("a", suite(x=1, y=1))
    result = ckx.json("benchmark", "--cmd=cat {v}", "--vary=v=a,b", "--repetitions=2", status=1)
    assert by_case(result) == {"x": None, "y": None} and not result["suites"][0]["removed"]


def test_each_case_is_judged_by_its_own_metric(ckx):
    def text(rate):
        return f"BenchmarkTime 10 5 ns/op\nBenchmarkRate 10 {rate} MB/s\nPASS"

    result = printing(ckx, text(100), text(25), "--gate=5", status=3)
    assert sorted(by_case(result, "verdict").values()) == ["equivalent", "worse"]
    assert len(set(by_case(result, "metric").values())) == 2
    (summary,) = result["suites"]
    assert (summary["metric"], summary["geometric_mean"]) == (None, pytest.approx(2))


def test_metrics_of_the_whole_run_can_still_be_asked_for(ckx):
    texts = suite(x=1, y=1) + "\nsize 2", suite(x=3, y=1) + "\nsize 8"
    assert only(printing(ckx, *texts, "--metric=x.real_time"))["ratio"] == pytest.approx(3)
    assert only(printing(ckx, *texts, "--metric=wall_time"))["within"] == {}
    assert only(printing(ckx, *texts, r"--extract=execution_time=size (\d)"))["ratio"] == 4
    both = printing(ckx, *texts, r"--extract=size=size (\d)")
    assert by_case(both) == pytest.approx({"x": 3, "y": 1, None: 4})
    assert not {"missing_metric"} & {warning["kind"] for warning in both["warnings"]}
    check = '--checks=[{"metric": "real_time", "max": 0.002}]'
    assert "real_time is 0.003" in printing(ckx, *texts, check, status=1)["error"]


def test_claims_cover_each_case(ckx):
    result = printing(ckx, suite(x=2, y=2), suite(x=1, y=2), "--claim=ratio<0.6", status=3)
    assert [claim["outcome"] for claim in result["claims"]] == ["held", "broken"]


def test_a_lone_variants_cases_are_not_set_against_each_other(ckx):
    ckx.write("a", suite(x=1, y=2))
    done = ckx("benchmark", "--cmd=cat a >&2", "--repetitions=2", "--record_uoa=e")
    assert re.search(r"y +execution_time +2.00 ms", done.stdout)
    assert ckx.json("show", "experiment:e")["comparisons"] == []
    assert only(ckx.json("show", "experiment:e", "--by=benchmark"))["ratio"] == 2


def test_a_factor_of_the_plan_keeps_its_name(ckx):
    ckx.write("a", suite(x=1, y=2))
    result = ckx.json(
        "benchmark", "--cmd=cat a # {benchmark}", "--vary=benchmark=1,2", "--repetitions=2"
    )
    assert result["factors"] == ["benchmark", "case.benchmark"]
    assert by_case(result) == {"x": 1, "y": 1}


def test_one_case_is_one_whatever_its_port(ckx):
    def runs(time, *ports):
        return [suite(**{f"http://127.0.0.1:{port}/": time}) for port in ports]

    result = in_turn(ckx, runs(1, 4001, 4002), runs(2, 4003, 4004), "--repetitions=2")
    assert (only(result)["ratio"], only(result)["n"]) == (2, 2)
    assert only(printing(ckx, suite(old=1), suite(new=2)))["ratio"] == 2


def test_a_parameter_that_the_plan_varies_does_not_part_the_cases(ckx):
    def text(threads, time):
        return f"BenchmarkX{threads} 9 {time} ns/op\nBenchmarkY{threads} 9 1 ns/op\nPASS"

    assert by_case(printing(ckx, text("", 4), text("-4", 1))) == {
        "BenchmarkX": 0.25,
        "BenchmarkY": 1,
    }


def test_nor_does_it_part_them_where_revisions_vary_too(build, tmp_path):
    user = Person(build, tmp_path / "user")
    user.git("init", "-b", "main")
    user.commit("Start", {"time": "1"})
    user.commit("Slow down", {"time": "2"})
    command = "--cmd=echo BenchmarkX-{cpus} 9 $(($(cat time) * {cpus})) ns/op"
    factors = ["--vary=cpus=2,6", "--vary=rev=HEAD~,HEAD"]
    result = user.json("benchmark", command, *factors, "--repetitions=2")
    assert [one["ratio"] for one in result["comparisons"]] == pytest.approx([3, 3])


def test_a_renamed_case_is_another_case_between_revisions(build, tmp_path):
    user = Person(build, tmp_path / "user")
    user.git("init", "-b", "main")
    user.commit("Start", {"out": suite(old=1)})
    user.commit("Rename", {"out": suite(new=1)})
    check = ["--vary=rev=HEAD~,HEAD", "--cmd=cat out", "--gate=5", "--repetitions=2"]
    (summary,) = user.json("benchmark", *check, status=1)["suites"]
    assert (summary["cases"], summary["added"], summary["removed"]) == (0, ["new"], ["old"])


def test_a_load_generators_tail_is_gated(ckx, data):
    text = (data / "harnesses/wrk/latency.txt").read_text()
    slower = text.replace("674.00us", "1.348ms").replace(":8080", ":4000")
    result = printing(ckx, text, slower, "--gate=latency:p99=10", status=3)
    ratios = {one["metric"]: one["ratio"] for one in result["comparisons"]}
    assert ratios == pytest.approx({"throughput": 1, "latency:p99": 2})
    own = printing(ckx, text, slower, r"--extract=throughput=(\d+) threads")
    assert only(own)["ratio"] == 1 and own["variants"][0]["metrics"]["throughput"]["mean"] == 2


def test_varying_figures_are_no_wrong_output(ckx):
    result = printing(ckx, suite(x=1, y=1), suite(x=2, y=1), "--same_output")
    assert by_case(result) == {"x": 2, "y": 1}


def test_a_suite_gets_ten_rounds_and_settles_by_its_cases(ckx):
    ckx.write("a", suite(x=1, y=1))
    ckx.write("b", suite(x=2, y=3))
    command = ["benchmark", "--cmd=cat {v}", "--vary=v=a,b"]
    assert "at least 10 rounds, which will take about" in ckx(*command, "--record_uoa=e").stderr
    result = ckx.json("show", "experiment:e")
    assert result["recordings"][0]["stopped_by"] == "settled"
    assert by_case(result, "n") == {"x": 10, "y": 10}
    assert by_case(ckx.json(*command, "--budget=0.001"), "n") == {"x": 3, "y": 3}
    assert by_case(ckx.json(*command, "--target=local"), "n") == {"x": 10, "y": 10}


def test_a_suite_is_resumed_pooled_and_replayed(ckx):
    first = printing(ckx, suite(x=1, y=1), suite(x=2, y=1), "--record_uoa=e")
    (path,) = ckx.path("experiment:e").glob("recordings/*/journal.jsonl")
    path.with_name("outcome.json").unlink()
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:3]))
    assert ckx.json("resume", "experiment:e")["comparisons"] == first["comparisons"]
    ckx("check")
    replayed = ckx.json("replay", "experiment:e")["conclusions"]
    assert {one["replayed"]["case"]: one["outcome"] for one in replayed} == {
        "x": "held",
        "y": "held",
    }
    printing(ckx, suite(x=1, y=1), suite(x=2, y=1), "--record_uoa=e")
    assert by_case(ckx.json("show", "experiment:e"), "n") == {"x": 4, "y": 4}


def test_an_older_record_of_a_suite_keeps_its_sum(ckx):
    printing(ckx, suite(x=1, y=1), suite(x=3, y=1), "--record_uoa=e")
    (path,) = ckx.path("experiment:e").glob("recordings/*/journal.jsonl")
    runs = [json.loads(line) for line in path.read_text().splitlines()]
    for run in runs:
        parts = {case["name"]: case["metrics"]["real_time"] for case in run.pop("cases")}
        run["timer"] = {f"{name}.real_time": time for name, time in parts.items()}
        run["timer"] |= {"execution_time": math.fsum(parts.values()), "parts": parts}
    path.write_text("".join(json.dumps(run) + "\n" for run in runs))
    path.with_name("outcome.json").write_text('{"stopped_by": "count"}')
    assert only(ckx.json("show", "experiment:e"))["ratio"] == pytest.approx(2)
    assert only(ckx.json("show", "experiment:e", "--metric=x.real_time"))["ratio"] == 3
    assert (
        only({"comparisons": ckx.json("replay", "experiment:e")["conclusions"]})["outcome"]
        == "held"
    )


def from_files(ckx, command, pattern, status=0):
    flags = ["--vary=v=a,b", "--repetitions=3", f"--results={pattern}"]
    return ckx.json("benchmark", f"--cmd={command}", *flags, status=status)


def test_results_come_from_every_file_that_the_run_wrote(ckx):
    ckx.write("a", suite(x=1))
    ckx.write("b", suite(x=2))
    ckx.write("y", suite(y=1))
    ckx.write("out/old/r.json", suite(stale=1))
    command = "mkdir -p out/p/q; cp {v} out/r.json; cp y out/p/q/r.json"
    assert by_case(from_files(ckx, command, "out/**/r.json")) == {"x": 2, "y": 1}
    assert (ckx.cwd / "out/old/r.json").exists()


@pytest.mark.parametrize("command", [": {v}", "mv r*.json r{v}$$.json"])
def test_a_file_from_before_the_run_is_never_read(ckx, command):
    ckx.write("r.json", suite(x=1))
    result = from_files(ckx, command, "r*.json", status=1)
    assert withheld(result) and "from before the run" in result["variants"][0]["reason"]


def test_only_what_the_run_appended_is_read(ckx):
    ckx.write("a", "BenchmarkX 10 5 ns/op\n")
    ckx.write("b", "BenchmarkX 10 15 ns/op\n")
    assert only(from_files(ckx, "cat {v} >>log", "log"))["ratio"] == pytest.approx(3)


def allocating(count):
    line = 'echo "Benchmark{}-2 100 1000 ns/op {} allocs/op"'
    command = f"--cmd={line.format('A', 1)}; {line.format('B', count)}"
    return ["benchmark", "--vary=m=1,2", "--gate=allocations=5", "--repetitions=6", command]


def test_a_rise_from_zero_trips_the_gate(ckx):
    said = " ".join(ckx(*allocating("$(({m}-1))"), status=3).stdout.split())
    assert "the gate tripped on allocations; by time, of 2 cases, 2 equivalent" in said
    reason = said.split("Gate tripped: ")[1]
    assert "B" in reason and "went from zero" in reason


def test_a_gate_that_is_not_judged_names_the_case(ckx):
    sometimes = "$(echo >>n{m}; echo $(( ({m}-1) * ($(wc -l <n{m}) % 2) )))"
    reason = ckx.json(*allocating(sometimes), status=1)["gate"]["reason"]
    assert "B" in reason and "a baseline above zero" in reason


@pytest.mark.parametrize(
    "before, verdict", [([3, 4, 3, 4], "better"), ([0, 0, 0, 1], "inconclusive")]
)
def test_a_fall_to_zero_passes_the_gate(ckx, before, verdict):
    def runs(counts):
        return [f"BenchmarkA-2 100 5 ns/op {count} allocs/op" for count in counts]

    flags = ["--metric=allocations", "--gate=5", "--repetitions=4", "--record_uoa=e"]
    result = in_turn(ckx, runs(before), runs([0] * 4), *flags)
    assert (only(result)["ratio"], only(result)["verdict"]) == (0, verdict)
    ckx("report", "experiment:e", "--output=r.html")
    shown = ckx("show", "experiment:e").stdout + (ckx.cwd / "r.html").read_text()
    assert not re.search(r"\b(nan|inf)\b", shown)


def test_a_rate_that_falls_to_zero_trips_the_gate(ckx):
    texts = (f"BenchmarkA-2 100 5 ns/op {rate} MB/s" for rate in (9, 0))
    assert printing(ckx, *texts, "--gate=bandwidth=5", status=3)["gate"]["outcome"] == "tripped"


def test_a_cases_median_and_least_time_can_be_gated(ckx):
    def text(*times):
        return "".join(f"BenchmarkA-2 9 {time} ns/op\n" for time in times)

    metrics = "--metric=execution_time:p50,execution_time:min,execution_time"
    result = printing(ckx, text(4, 2, 24), text(7, 7, 1), metrics, "--gate=5", status=3)
    assert [one["ratio"] for one in result["comparisons"]] == pytest.approx([1.75, 0.5, 0.5])


@pytest.mark.parametrize(
    "form",
    [
        "BenchmarkA-2 9 5 ns/op\n{}BenchmarkB-2 \t 9 \t {} ns/op\n",
        "BenchmarkA\nBenchmarkA-2 9 5 ns/op\nBenchmarkB\n{}BenchmarkB-2 \t 9 \t {} ns/op\n",
        "test a ... bench: 5 ns/iter (+/- 1)\ntest b ... {}\nbench: {} ns/iter (+/- 1)\n",
    ],
)
def test_what_a_benchmark_prints_does_not_hide_its_result(ckx, form):
    result = printing(ckx, form.format("", 10), form.format("wait...", 50), "--gate=5", status=3)
    assert sorted(one["ratio"] for one in result["comparisons"]) == pytest.approx([1, 5])


def test_a_jmh_benchmark_that_throws_fails_the_gate(ckx):
    table = "Benchmark  Mode  Cnt  Score  Error  Units\nF.a  avgt  5  10.0 ± 0.1  us/op\n"
    failure = "# Benchmark: F.b\n# Warmup Iteration   1: <failure>\n"
    both = table + "F.b  avgt  5  10.0 ± 0.1  us/op\n"
    result = printing(ckx, both, failure + table, "--gate=5", status=1)
    assert "a benchmark failed" in result["error"]


@pytest.mark.parametrize(("requests", "kept"), [(99, False), (100, True)])
def test_wrks_p99_needs_a_hundred_requests(ckx, requests, kept):
    ckx.write(
        "wrk.txt",
        "Running 1s test @ http://a/\n  1 threads and 1 connections\n  50% 1.00ms\n  99% 9.00ms\n"
        f"  {requests} requests in 1.00s, 1.00KB read\nRequests/sec: {requests}\n",
    )
    (variant,) = ckx.json("import", "wrk.txt")["variants"]
    assert ("latency:p50" in variant["metrics"], "latency:p99" in variant["metrics"]) == (
        True,
        kept,
    )


def test_a_counter_does_not_replace_a_cases_time(ckx):
    case = '{"name": "a", "real_time": 10, "time_unit": "ns", "execution_time": 7}'
    ckx.write("g.json", f'{{"context": {{}}, "benchmarks": [{case}]}}')
    (variant,) = ckx.json("import", "g.json")["variants"]
    assert variant["metrics"]["execution_time"]["mean"] == pytest.approx(1e-8)


def test_errors_that_fio_went_on_after_fail_its_run(ckx):
    job = '{"jobname": "a", "error": 0, "total_err": 3, "first_error": 5, "read": {"iops": 9}}'
    ckx.write("f.json", f'{{"fio version": "fio-3.33", "jobs": [{job}]}}')
    (variant,) = ckx.json("import", "f.json")["variants"]
    assert (variant["status"], variant["reason"]) == ("failed", "fio reports error 5")
