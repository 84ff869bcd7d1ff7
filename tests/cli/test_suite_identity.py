"""No case of a suite is lost to what else the output holds."""

import json

import pytest
from verdict_support import printing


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
    ],
)
def test_a_suffix_counts_cpus_only_if_all_benchmarks_have_it(ckx, names, cpus):
    variants = imported(ckx, "".join(f"Benchmark{name} 1 5 ns/op\n" for name in names))
    assert [v["factors"].get("gomaxprocs") for v in variants] == cpus
