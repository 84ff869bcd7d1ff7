"""Which way is better, and in what unit, is known or left open."""

import json

import pytest
from verdict_support import logs, only, printing, withheld

NUMBER = "([0-9.]+)"


def extracted(ckx, text, pattern, *flags, name="x", status=0):
    ckx.write("text", text + "\n")
    arguments = ["--cmd=cat text", f"--extract={name}={pattern}", "--repetitions=1", "--no_record"]
    result = ckx.json("benchmark", *arguments, *flags, status=status)
    (variant,) = result["variants"]
    if status:
        return variant["reason"]
    return pytest.approx(variant["metrics"][name]["mean"]), result["metric_info"][name]["unit"]


@pytest.mark.parametrize(
    ("text", "pattern", "value", "unit"),
    [
        ("t 2.5e-3", f"t {NUMBER}", 0.0025, ""),
        ("1.5E+3 ops", f"{NUMBER} ops", 1500, "ops"),
        ("t 1,234,567.5", f"t {NUMBER}", 1234567.5, ""),
        ("12,345 done", r"(\d+) done", 12345, ""),
        ("t 1_000", f"t {NUMBER}", 1000, ""),
        ("t 12.75", r"t (\d+)", 12.75, ""),
        ("t 12.75", r".*(\d+)", 12.75, ""),
        ("t 3.", f"t {NUMBER}", 3, ""),
        ("d -4", r"([0-9]+)", -4, ""),
        ("d 1\nd -4", f"d {NUMBER}", -4, ""),
        ("run-4", r"(\d+)", 4, ""),
        ("3,17", r"\d+,(\d+)", 17, ""),
        ("3,17", r"(\d+),", 3, ""),
        ("t 1.5,2.5", f"t {NUMBER}", 1.5, ""),
        ("t 950.00us", f"t {NUMBER}", 0.00095, "s"),
        ("t 950 µs", f"t {NUMBER}", 0.00095, "s"),
        ("t 12 ms", f"t {NUMBER} ms", 12, "ms"),
        ("t 12 ms", f"t {NUMBER} [mu]s", 0.012, "s"),
        ("real 1m2.5s", f"real {NUMBER}", 62.5, "s"),
        ("real 1m2.5s", f"{NUMBER}s", 62.5, "s"),
        ("wall 1:02.5", f"wall {NUMBER}", 62.5, "s"),
        ("took 1 min 30 s", f"took {NUMBER}", 90, "s"),
        ("avg 5 min 3 max 9", f"avg {NUMBER}", 5, ""),
        ("n 12.5k", f"n {NUMBER}", 12500, ""),
        ("n 2 M items/s", f"n {NUMBER}", 2e6, "items/s"),
        ("bw 1.5GiB/s", f"bw {NUMBER}", 1.5 * 2**30, "B/s"),
        ("bw 940 Mbits/sec", f"bw {NUMBER}", 940e6, "bit/s"),
        ("used 3 MB, or so", f"used {NUMBER}", 3e6, "B"),
        ("hit 95%", f"hit {NUMBER}", 95, "%"),
        ("5 tests ran", NUMBER, 5, ""),
        ("in 2m 5s", f"{NUMBER}s", 125, "s"),
        ("in 2 minutes 5 seconds", f"{NUMBER} seconds", 125, "s"),
        ("t 40.0 ± 1.5 ms", f"t {NUMBER}", 0.04, "s"),
        ("\x1b[1;31m7\x1b[0m ms", NUMBER, 0.007, "s"),
        ("r 2.5 Kreq/s", f"r {NUMBER}", 2500, "req/s"),
    ],
)
def test_a_number_is_read_whole(ckx, text, pattern, value, unit):
    assert extracted(ckx, text, pattern) == (value, unit)


def test_a_number_is_converted_to_its_metrics_unit(ckx):
    assert extracted(ckx, "2.5s", NUMBER, name="p99_ms") == (2500, "ms")
    assert extracted(ckx, "20 ms", f"{NUMBER} ms", name="execution_time") == (0.02, "s")
    assert extracted(ckx, "2 GiB", NUMBER, "--unit=x=MiB") == (2048, "MiB")
    assert extracted(ckx, "70 ns/op", f"{NUMBER} ns/op", name="t_ns") == (70, "ns")
    assert "MB" in extracted(ckx, "2 MB", NUMBER, name="load_ms", status=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x 2,5", "comma"),
        ("x 1.2.3", "not a number"),
        ("x 1\nx NaN", "finite"),
        ("x 1\nx -inf", "finite"),
    ],
)
def test_what_is_no_one_finite_number_fails_the_run(ckx, text, cause):
    assert cause in extracted(ckx, text, f"x {NUMBER}", status=1)


@pytest.mark.parametrize("pattern", [r"x (\d\.\d{2})", r"x ([0-9.]+e-\d+)"])
def test_a_last_nan_is_seen_whatever_the_patterns_shape(ckx, pattern):
    assert "finite" in extracted(ckx, "x 1.25e-1\nx nan", pattern, status=1)


@pytest.mark.parametrize(
    ("higher_is_better", "names"),
    [
        (True, "txn_sec mbit_s msg_s"),
        (False, "error_rate p99_ms"),
        (None, "failed_rps drops_per_sec instructions_per_cycle ops_ms"),
    ],
)
def test_a_name_gives_a_direction_only_beyond_doubt(ckx, higher_is_better, names):
    row = ",".join("1" for _ in names.split())
    info = logs(ckx, names.replace(" ", ","), [row] * 2, [row] * 2)["metric_info"]
    assert {name: info[name]["higher_is_better"] for name in names.split()} == dict.fromkeys(
        names.split(), higher_is_better
    )


def test_a_given_unit_converts_the_figures_that_have_one(ckx):
    flags = [f"--extract=wait={NUMBER}", "--metric=wait", "--record_uoa=e"]
    assert withheld(printing(ckx, "250", "0.5 s", *flags))
    assert only(ckx.json("show", "experiment:e", "--unit=wait=ms"))["ratio"] == pytest.approx(2)


def test_units_that_cannot_be_converted_leave_no_ratio(ckx):
    flags = [f"--extract=speed={NUMBER}", "--metric=speed"]
    assert "it/s" in withheld(printing(ckx, "2.0it/s", "3.0s/it", *flags))
    assert "no unit" in withheld(printing(ckx, "2.0 ms", "3.0", *flags))
    comparison = only(printing(ckx, "900 kB/s", "1.8 MB/s", *flags))
    assert (comparison["ratio"], comparison["verdict"]) == (pytest.approx(2), "better")
    assert "no unit" in withheld(logs(ckx, "latency", ["5 ms", "6 ms"], ["5", "6"]))


def test_with_no_direction_nothing_is_best_and_nothing_runs_that_needs_one(ckx):
    flags = [f"--extract=gizmos={NUMBER}", "--metric=gizmos"]
    result = printing(ckx, "4", "8", *flags, "--record_uoa=e")
    assert only(result)["verdict"] == "higher"
    assert result["metric_info"]["gizmos"]["higher_is_better"] is None
    report = ckx.json("report", "experiment:e", "--output=r.md")
    said = (ckx.cwd / "r.md").read_text() + ckx("show", "experiment:e", "--top=1").stdout
    assert "best" not in said and "best" not in report["headline"]
    for needs in ("--gate=5", "--confirm", "--pareto=peak_rss"):
        error = ckx.error(
            "benchmark", "--cmd=touch ran{n}", "--vary=n=1,2", *flags, needs, status=2
        )
        assert "--higher_is_better=gizmos" in error and not list(ckx.cwd.glob("ran*"))
    ckx("show", "experiment:e", "--gate=5", status=2)
    ckx("show", "experiment:e", "--gate=5", "--higher_is_better=gizmos")
    ckx("show", "experiment:e", "--gate=5", "--unit=gizmos=ms", status=3)


def jitter(index):
    return (index * 7 % 5 - 2) / 100


@pytest.mark.parametrize(
    ("header", "start", "scale"),
    [
        ("elapsed", 0, 1),
        ("time", 3, 1),
        ("total_ms", 0, 1000),
        ("timestamp", 1.7e9, 1),
        ("ts", 1.7e12, 1000),
        ("Wall time", 1.7e9, 1),
    ],
)
def test_a_total_or_a_clock_is_time_per_step(ckx, header, start, scale):
    def rows(each, steps):
        return [f"{i},{start + scale * (each * i + jitter(i)):.3f}" for i in steps]

    old, new = rows(4, range(1, 12)), rows(3, range(5, 200, 5))
    result = logs(ckx, f"step,{header}", old, new, f"--metric={header}", "--record_uoa=e")
    assert (only(result)["ratio"], only(result)["verdict"]) == (pytest.approx(0.75, 0.01), "better")
    (metric,) = result["compared_metrics"]
    assert ckx.rows("experiment:e")[1][metric] == float(old[1].split(",")[1])
    assert ckx.json("show", "experiment:e")["comparisons"] == result["comparisons"]


@pytest.mark.parametrize("back", [0, 3])
def test_a_total_is_followed_across_a_restart(ckx, back):
    steady = [f"{i},{5 * i + jitter(i)}" for i in range(1, 31)]
    resumed = steady[:12] + [f"{i + 12 - back},{5 * i + jitter(i)}" for i in range(1, 19)]
    assert only(logs(ckx, "epoch,time", steady, resumed))["verdict"] == "equivalent"


def test_steps_that_slow_down_are_not_taken_for_a_total(ckx):
    def rows(first):
        return [f"{i},{first + i}" for i in range(12)]

    assert only(logs(ckx, "epoch,time", rows(50), rows(105.5)))["ratio"] == 2
    assert "--running_total" in withheld(logs(ckx, "epoch,time", rows(6), rows(17.5)))
    assert only(logs(ckx, "epoch,time", rows(6), rows(17.5), "--running_total=none"))["ratio"] == 2
    assert only(logs(ckx, "epoch,time", rows(6), rows(17.5), "--running_total=time"))["ratio"] == 1


def test_a_long_start_does_not_hide_a_total(ckx):
    def rows(each):
        return [f"{i},{500 + each * i + jitter(i)}" for i in range(30)]

    assert only(logs(ckx, "_step,_runtime", rows(1), rows(3)))["ratio"] == pytest.approx(3, 0.01)
    assert "--running_total" in withheld(logs(ckx, "step,elapsed", rows(1), rows(3)))


def test_steps_that_start_again_in_each_epoch_are_one_run(ckx):
    def rows(last):
        return [f"{e},{s},{last if e == 5 else 2}" for e in range(6) for s in range(4)]

    comparison = only(logs(ckx, "epoch,step,loss", rows(0.8), rows(0.2)))
    assert (comparison["ratio"], comparison["n"], comparison["low"]) == (0.25, 1, None)
    assert only(logs(ckx, "epoch,seed,loss", rows(0.8), rows(0.2), "--metric=loss"))["n"] == 4


def test_a_score_with_a_letter_in_brackets_has_no_unit(ckx):
    old, new = ([f"{i},{end * i / 20}" for i in range(1, 21)] for end in (0.4, 0.8))
    (variant, _) = logs(ckx, "epoch,metrics/mAP50(B)", old, new)["variants"]
    assert [m["mean"] for m in variant["metrics"].values()] == [0.4]


@pytest.mark.parametrize(
    "header", ["epoch,accuracy", "iteration,accuracy", "trainer/global_step,val/acc"]
)
def test_a_score_is_judged_where_each_run_ends(ckx, header):
    def runs(first, last):
        return [
            f"{i},{first if i < 9 else last + run / 1000}" for run in range(3) for i in range(10)
        ]

    comparison = only(logs(ckx, header, runs(0.7, 0.699), runs(0.1, 0.899), "--record_uoa=e"))
    assert (comparison["verdict"], comparison["n"]) == ("better", 3)
    assert comparison["ratio"] == pytest.approx(0.9 / 0.7)
    assert "at the end of each run" in ckx("show", "experiment:e").stdout


def test_labels_are_compared_in_one_form(ckx):
    composed, decomposed = "\u00c5", "A\u030a"
    ckx.write("log.csv", f"side,time\nz,1\nz,1\n{composed},2\n{decomposed},2\n")
    result = ckx.json(
        "import", "log.csv", "--by=side", f"--baseline={decomposed}", "--record_uoa=e"
    )
    assert (only(result)["ratio"], only(result)["n"]) == (0.5, 2)
    assert len(ckx.rows("experiment:e", f"--where=side={decomposed}")) == 2


def test_blanks_under_a_merged_cell_are_refused(ckx):
    ckx.write("log.csv", "side,time\nold,1\n,1.1\nnew,2\n,2.1\n")
    assert "line 3" in ckx.error("import", "log.csv", "--by=side")


def test_rows_of_one_step_count_once(ckx):
    ckx.write("log.csv", "epoch,loss,val_loss\n1,3,\n1,,4\n2,2,\n2,,3\n")
    assert "2 epochs" in ckx("import", "log.csv").stdout


def test_a_scan_is_compared_with_its_reference(ckx):
    scan = [{"command": f"b {n}", "times": [n, n], "parameters": {"n": str(n)}} for n in (2, 8)]
    ckx.write("h.json", json.dumps({"results": [{"command": "a", "times": [4, 4]}, *scan]}))
    found = [
        (c["baseline"], c["candidate"], c["ratio"])
        for c in ckx.json("import", "h.json")["comparisons"]
    ]
    assert found == [("a", "b 2", 0.5), ("a", "b 8", 2)]
