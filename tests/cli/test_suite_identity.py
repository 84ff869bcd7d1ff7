"""No case of a suite is lost to what else the output holds."""

import json

import pytest
from verdict_support import only, printing


def go(**times):
    return "".join(f"Benchmark{name}-2 100 {time} ns/op\n" for name, time in times.items())


def libtest(name, time):
    return f"test {name} ... bench: {time} ns/iter (+/- 1)\n"


def saved(*cases):
    rows = [
        {"name": name, "fullname": f"{path}::{name}", "stats": {"mean": time}}
        for path, name, time in cases
    ]
    return json.dumps({"machine_info": {}, "benchmarks": rows})


def jmh(*cases):
    rows = [
        {"benchmark": name, "mode": mode, "primaryMetric": {"scoreUnit": "s/op", "rawData": [[x]]}}
        for name, mode, x in cases
    ]
    return json.dumps(rows)


def ratios(result):
    return sorted(one["ratio"] for one in result["comparisons"] if one.get("ratio"))


def imported(ckx, text):
    ckx.write("in", text)
    return ckx.json("import", "in", "--no_record")["variants"]


PAIRS = {
    "go": (f"pkg: a\n{go(A=1, B=1)}pkg: b\n{go(B=9)}", f"pkg: a\n{go(A=1, B=2)}"),
    "pytest": (
        saved(("a.py", "x", 1), ("a.py", "y", 1), ("b.py", "y", 9)),
        saved(("a.py", "x", 1), ("a.py", "y", 2)),
    ),
    "jmh": (
        jmh(("x", "avgt", 1), ("y", "avgt", 1), ("y", "ss", 9)),
        jmh(("x", "avgt", 1), ("y", "avgt", 2)),
    ),
    "two formats": (go(A=1) + libtest("c", 1), go(A=1) + libtest("c", 2)),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_case_is_matched_whatever_is_beside_it(ckx, name):
    assert ratios(printing(ckx, *PAIRS[name], "--gate=5", status=3)) == pytest.approx([1, 2])
    assert ratios(ckx.json("import", "a", "b", "--no_record")) == pytest.approx([1, 2])


def test_both_streams_are_read(ckx):
    command = f"--cmd=printf '{go(A=1)}'; printf '{libtest('c', '{m}')}' >&2"
    result = ckx.json("benchmark", command, "--vary=m=1,2", "--gate=5", "--repetitions=2", status=3)
    assert ratios(result) == pytest.approx([1, 2])


def test_a_table_beside_its_json_counts_once(ckx):
    row = {"name": "BM_A", "real_time": 100.2, "time_unit": "ns"}
    rule = "-" * 40
    table = f"{rule}\nBenchmark   Time   CPU   Iterations\n{rule}\nBM_A   100 ns   100 ns   10\n"
    (variant,) = imported(ckx, table + json.dumps({"context": {}, "benchmarks": [row]}))
    assert variant["metrics"]["execution_time"]["n"] == 1


def test_a_pytest_table_with_one_name_twice_is_refused(ckx):
    ckx.write("in", "Name (time in us)  Mean\n-----\ntest_a  1.0\ntest_a  2.0\n-----\n")
    assert "two tests called test_a" in ckx.error("import", "in")


def test_one_name_with_two_results_is_refused(ckx):
    ckx.write("in", "BenchmarkA 1 5 ns/op\n" + libtest("BenchmarkA", 9))
    assert "two sets of results" in ckx.error("import", "in")


@pytest.mark.parametrize("end", [" [build failed]", " [setup failed]", "\t0.01s"])
def test_a_go_package_that_did_not_run_fails_the_run(ckx, end):
    ckx.write("a", f"pkg: x\n{go(A=1)}pkg: y\n{go(B=1)}")
    ckx.write("b", f"pkg: x\n{go(A=1)}FAIL\ty{end}\n")
    done = ckx(
        "benchmark", "--cmd=cat {v}", "--vary=v=a,b", "--gate=5", "--repetitions=2", status=1
    )
    assert "the package y" in done.stdout + done.stderr


def test_a_go_failure_before_the_header_is_of_that_package(ckx):
    text = f"pkg: x\n{go(A=1)}ok x 1s\n--- FAIL: BenchmarkB\npkg: y\n{go(C=1)}FAIL y 1s\n"
    assert [v["factors"]["package"] for v in imported(ckx, text)] == ["x", "y", "y"]


@pytest.mark.parametrize(
    "names, cpus",
    [
        (["SHA-256", "SHA-512", "X/len-1024"], [None] * 3),
        (["SHA-256-8", "X-8"], ["8", "8"]),
        (["A", "A-4", "B", "B-4"], ["1", "4", "1", "4"]),
        (["Sort/n-10", "Sort/n-100"], [None] * 2),
    ],
)
def test_a_suffix_counts_cpus_only_if_all_benchmarks_have_it(ckx, names, cpus):
    variants = imported(ckx, "".join(f"Benchmark{name} 1 5 ns/op\n" for name in names))
    assert [v["factors"].get("gomaxprocs") for v in variants] == cpus


@pytest.mark.parametrize(
    "announced, names, cpus",
    [
        (["SHA-256"], ["SHA-256"], [None]),
        (["X"], ["X-2", "X-4"], ["2", "4"]),
        (["X-2 \t"], ["X-2"], ["2"]),
    ],
)
def test_go_says_with_v_what_a_suffix_is(ckx, announced, names, cpus):
    lines = [*announced, *(f"{name} 1 5 ns/op" for name in names)]
    variants = imported(ckx, "".join(f"Benchmark{line}\n" for line in lines))
    assert [v["factors"].get("gomaxprocs") for v in variants] == cpus


@pytest.mark.parametrize("order", [1, -1])
def test_one_go_name_is_one_case_however_its_suffix_is_taken(ckx, order):
    alone, beside = "BenchmarkSHA-256 1 1 ns/op", "BenchmarkSHA-256 1 2 ns/op\nBenchmarkX 1 5 ns/op"
    assert ratios(printing(ckx, *[alone, beside][::order])) == pytest.approx([2**order])
    assert ratios(ckx.json("import", "a", "b", "--no_record")) == pytest.approx([2**order])


def jmh_on(threads, time):
    return json.dumps([{**json.loads(jmh(("x", "avgt", time)))[0], "threads": threads}])


def llama_on(threads, time, **more):
    test = {"model_type": "m", "n_prompt": 0, "n_gen": 8, "n_threads": threads, "avg_ts": 1 / time}
    return json.dumps([test | more])


def wrk_on(threads, time):
    return (
        f"Running 1s test @ http://localhost/\n  {threads} threads and 8 connections\n"
        f"Requests/sec: {1 / time}\nTransfer/sec: 1.00KB\n"
    )


@pytest.mark.parametrize("on", [jmh_on, llama_on, wrk_on])
def test_results_with_other_settings_are_another_case(ckx, on):
    for name, text in {"a1": on(1, 1), "a4": on(4, 2), "b4": on(4, 2)}.items():
        ckx.write(name, text)
    assert ratios(ckx.json("import", "a1", "a4", "--no_record")) == []
    assert ratios(ckx.json("import", "a4", "b4", "--no_record")) == [1]
    ckx.write("x.1", on(1, 1))
    ckx.write("x.4", on(4, 2))
    pooled = ckx.json("import", "x.1", "x.4", "--name={side}.*", "--no_record")["variants"]
    assert len({variant["name"] for variant in pooled}) == 2
    # One run that gives both, and a plan that varies the setting.
    assert ratios(printing(ckx, on(1, 1) + "\n" + on(4, 2), on(4, 2))) == [1]
    assert ratios(ckx.json("import", "a", "b", "--no_record")) == [1]
    assert len(ratios(printing(ckx, on(1, 1), on(4, 2)))) == 1


def test_suites_with_no_case_in_common_do_not_pass_a_gate(ckx):
    ckx.write("a", go(A=2, B=1))
    ckx.write("b", go(A=2, B=1).replace("-2", "-4"))
    result = ckx.json("import", "a", "b", "--no_record", "--gate=5", status=1)
    assert not result["comparisons"] and result["suites"][0]["cases"] == 0


def test_shared_settings_stay_out_of_a_cases_label(ckx):
    assert only(printing(ckx, jmh_on(4, 1), jmh_on(4, 2)))["case"] == "x"
    result = printing(ckx, llama_on(4, 1), llama_on(4, 2))
    assert "n_threads" not in result["factors"] and "n_gen" in result["factors"]


def test_a_setting_that_is_no_factor_is_not_passed_over(ckx):
    ckx.write("x.1", llama_on(1, 1, use_mmap=True))
    ckx.write("x.2", llama_on(1, 2, use_mmap=False))
    files = ["import", "x.1", "x.2", "--no_record"]
    assert "use_mmap" in str(only(ckx.json(*files))["differences"])
    assert "use_mmap" in str(ckx.json(*files, "--name={side}.*")["warnings"])


BOTH, ONE = saved(("a.py", "x", 1), ("a.py", "y", 1)), saved(("a.py", "x", 1))


@pytest.mark.parametrize(
    "before, after",
    [("2 passed", "1 passed, 1 skipped"), ("2 passed, 5 skipped", "1 passed, 1 xfailed")],
)
def test_a_pytest_case_that_may_be_newly_skipped_fails_the_gate(ckx, before, after):
    texts = f"{BOTH}\n{before} in 1.0s", f"{ONE}\n=== {after} in 1.0s ==="
    result = printing(ckx, *texts, "--gate=5", status=1)
    assert "benchmark=y" in result["gate"]["reason"] and not result["suites"][0]["removed"]
    printing(ckx, *texts[::-1], "--gate=5", "--baseline=b", status=1)
    assert printing(ckx, *texts[::-1], "--gate=5")["suites"][0]["added"] == ["y"]


def test_a_pytest_case_was_removed_if_as_many_tests_are_skipped(ckx):
    texts = f"{BOTH}\n2 passed, 5 skipped in 1.0s", f"{ONE}\n1 passed, 5 skipped in 1.0s"
    assert printing(ckx, *texts, "--gate=5")["suites"][0]["removed"] == ["y"]
