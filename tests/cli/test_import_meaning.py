"""What the rows, columns and units of a log mean, where a guess would give a wrong figure."""

import zipfile

import pytest


def imported(ckx, text, *flags):
    return ckx.json("import", ckx.write("log.csv", text), "--no_record", *flags)


@pytest.mark.parametrize(
    ("text", "count", "mean", "failed"),
    [
        ("time\nOOM\n1.5\n1.6\n1.7\n", 3, 1.6, 1),
        ("time\nNA\n1.5\n1.6\n1.7\n", 3, 1.6, 0),
        ("# time\nOOM\n1.5\n1.6\n1.7\n", 3, 1.6, 1),
        ("time\n\ntimeout\n1.5\n1.6\n1.7\n", 3, 1.6, 1),
        ("backend,time,note\ncpu,1.4,\ncpu,1.5,\n\ngpu,OOM,too big\ngpu,0.5,\ngpu,0.6,\n", 4, 1, 1),
        ("backend,time\r\r\ngpu,failed\r\r\ngpu,1\r\r\ngpu,2\r\r\n", 2, 1.5, 1),
        ("Title\n\ntime\n1\n2\n", 2, 1.5, 0),
        ('"time","loss"\n"1",1.5,0.3\n"2",1.6,0.2\n', 2, 1.55, 0),
        ('"time" "loss"\n"a" 1.5 0.3\n"b" 1.6 0.2\n', 2, 1.55, 0),
        ('"time"\n"1",1.5\n"2",1.6\n', 2, 1.55, 0),
        *[
            (f"time,{name}\n1.5,0\n0.01,1\n1.6,0\n", 2, 1.55, 1)
            for name in ("failed", "error", "timed_out", "exit", "Exitval")
        ],
        ("Title\ntime,passed\n1.5,1.0\n0.01,0.0\n1.6,1.0\n", 2, 1.55, 1),
        ("time,Exitval,Signal\n1.5,0,0\n0.01,0,9\n1.6,0,0\n", 2, 1.55, 1),
        ("time,warmup\n9,1\n1.5,0\n1.6,0\n", 2, 1.55, 0),
        ("time,warmup\n1.5,1\n1.6,1\n", 2, 1.55, 0),
        ("time,error\n1.5,0.25\n1.6,1\n", 2, 1.55, 0),
    ],
)
def test_each_run_counts_as_what_it_was(ckx, text, count, mean, failed):
    (variant,) = imported(ckx, text)["variants"]
    time = variant["metrics"]["time"]
    assert (time["n"], time["mean"]) == (count, pytest.approx(mean))
    assert variant["runs"].get("failed", 0) + variant["runs"].get("timeout", 0) == failed


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("run,time\n1,1.0\n2,1.1\n3,1.2\n\nrun,time,loss\n1,9,1\n2,8,2\n", 2, "--header=6"),
        ("run,time\na,1.0\nb,1.1\n\nrun,time,loss\nc,9,1\n", 2, "--header=5"),
        ("model,resnet\nbatch,32\n\nepoch,time\n0,1.5\n1,1.6\n", 2, "--header=4"),
        ("OOM\n1.5\n1.6\n", 1, "--columns"),
        ("gpu,OOM\ngpu,1.6\n", 1, "--columns"),
        ("time\npending\n1.5\n1.6\n", 2, "--missing"),
        ("run,time\n1,1,5\n2,1,6\n", 2, "has 3 cells but the header has 2"),
        ('"run","time"\n"a",1,5\n"b",1,6\n', 2, "has 3 cells but the header has 2"),
        ("epoch,acc\n0,75%\n1,80\n", 3, "--unit=acc=%"),
        ("time\n1 ms\n2 MiB\n", 3, "--ignore=time"),
        ("time\n59:01.52\n1:00:02\n", 3, "--unit=time=s"),
        ("a,b,unit\n1,2,ms\n3,4,us\n", 2, "--unit=COLUMN=s"),
        ("time,unit\n1,ms\n3,\n", 3, "--ignore=unit"),
    ],
)
def test_what_could_mean_two_things_is_refused(ckx, text, line, advice):
    error = ckx.error("import", ckx.write("log.csv", text), "--no_record")
    assert f"line {line}" in error
    assert advice in error


@pytest.mark.parametrize(
    ("text", "flags", "metric", "mean", "unit"),
    [
        ("time\n10 ms\n11 ms\n10.5 ms\n", ["--unit=time=ms"], "time", 10.5, "ms"),
        ("time\n1 s\n500\n", ["--unit=Time=ms"], "time", 750, "ms"),
        ("latency,time_unit\n1000,us\n1,ms\n", [], "latency", 0.001, "s"),
        ("time,time_unit\n1000,us\n1,ms\n", ["--unit=time=ms"], "time", 1, "ms"),
        ("name,time,unit\na,1500,ms\na,1600,ms\n", [], "time", 1.55, "s"),
        ("time,unit\n1500,ms\n1600,ms\n", ["--by=unit"], "time", 1.55, "s"),
        ("time,unit\n1,min\n1,h\n", [], "time", 1830, "s"),
        ("time (min)\n1:30.0\n2:30.0\n", [], "time (min)", 2, ""),
        ("time_min\n1 s\n3 s\n", [], "time_min", 2, "s"),
        ("value,unit\n1,GiB\n1024,MiB\n", [], "value", 2**30, "B"),
        ("a,b,unit\n1,2,ms\n3000,4,us\n", ["--unit=a=s"], "a", 0.002, "s"),
        ("run,acc\n0,75%\n1,80\n", ["--unit=acc=%"], "acc", 77.5, "%"),
        ("time\n0:01.52\n1:01.52\n", [], "time", 31.52, "s"),
        ("real\n0m1.52s\n1h2m1.52s\n", [], "real", 1861.52, "s"),
        ("elapsed\n1:00:00\n0:00:02\n", [], "elapsed", 1801, "s"),
        ("time,loss\n12:30:01,1\n12:30:02,2\n", [], "loss", 1.5, ""),
        ("memory\n1024 MiB\n1GiB\n", [], "memory", 2**30, "B"),
        ("memory [MiB]\n1024 MiB\n1 GiB\n", [], "memory [mib]", 1024, "MiB"),
    ],
)
def test_units_are_converted(ckx, text, flags, metric, mean, unit):
    findings = imported(ckx, text, *flags)
    assert findings["compared_metrics"] == [metric]
    assert findings["variants"][0]["metrics"][metric]["mean"] == pytest.approx(mean)
    assert findings["metric_info"][metric]["unit"] == unit


def means(findings):
    return [variant["metrics"]["time"]["mean"] for variant in findings["variants"]]


@pytest.mark.parametrize(
    ("text", "flags", "way_out", "expected"),
    [
        ("run,time\n1,1\n2,2\n3,3\nMean,2\nStdDev,1\n", [], "--skip=Mean,StdDev", [2]),
        ("op,time\nadd,1\nmean,3\nmul,2\nmax,4\n", ["--by=op"], "--skip=none", [1, 3, 2, 4]),
        ("op,time\nadd,1\nmul,3\nTotal,4\n", [], "--skip=Total", [2]),
        ("op,time\nmax,1\nmul,3\nTotal,4\n", ["--by=op"], "--skip=Total", [1, 3]),
        ("n,time\n1,1\n2,3\nMax,3\n", ["--by=n"], "--skip=Max", [1, 3]),
        ("op,time\nadd,1\nmean,3\nadd,3\nmean,5\n", ["--by=op"], "--skip=none", [2, 4]),
        ("model,resnet\nbatch,32\n\nrun,time,loss\n0,1,5\n1,3,4\n", [], "--header=4", [2]),
    ],
)
def test_summaries_and_settings_are_refused_until_a_flag_decides(
    ckx, text, flags, way_out, expected
):
    assert way_out in ckx.error("import", ckx.write("log.csv", text), *flags)
    assert means(imported(ckx, text, *flags, way_out)) == expected


def test_a_reduction_may_name_a_variant(ckx):
    assert means(imported(ckx, "op,time\nadd,1\nmax,4\n", "--by=op")) == [1, 4]


@pytest.mark.parametrize(
    ("second", "line"),
    [
        ("\nlatency\n5\n6\n", 5),
        ("latency\n5\n6\n", 4),
        ("\nMemory\nop,error\na,0.5\nb,0.25\n", 6),
        (",,\nop,time,\nc,7,\n", 5),
    ],
)
def test_a_narrower_second_table_is_refused(ckx, second, line):
    log = ckx.write("log.csv", "size,time,loss\n1,2,3\n2,4,5\n" + second)
    assert f"line {line} starts another table" in ckx.error("import", log)
    assert ckx.json("import", log, f"--header={line}", "--no_record")["variants"]


@pytest.mark.parametrize(
    ("rest", "flags", "labels", "without", "with_them"),
    [
        ("Mean,2\nStdDev,6\n", [], "Mean,StdDev", [2], [3]),
        ("Min,1\nStd. Dev.:,3\n", [], "Min,Std Dev", [2], [2]),
        ("Avg,4\nsub,8\n", [], "Avg", [4], [4]),
        ("Average,2\nMax,3\n", ["--by=op"], "Average,Max", [1, 3], [1, 3, 2, 3]),
        ("mean,1.25\nmean,1.75\n", ["--by=op"], "mean", [1, 3], [1, 3, 1.5]),
        ("variance,2\n", ["--by=op"], "variance", [1, 3], [1, 3, 2]),
    ],
)
def test_a_row_that_may_be_a_summary_is_refused(ckx, rest, flags, labels, without, with_them):
    text = "op,time\nadd,1\nmul,3\n" + rest
    error = ckx.error("import", ckx.write("log.csv", text), *flags)
    assert "line 4" in error
    assert f"--skip={labels} " in error.replace("'", "")
    assert means(imported(ckx, text, *flags, f"--skip={labels.upper()}")) == without
    assert means(imported(ckx, text, *flags, "--skip=none")) == with_them


@pytest.mark.parametrize(
    ("name", "cells", "flags"),
    [
        ("date", [45413, 45414], ["--metric=date"]),
        ("time_ms", [45413, 45414], []),
        ("ops", [45413, 45002, 46100, 45990], []),
    ],
)
def test_numbers_in_the_range_of_dates_may_be_measurements(ckx, name, cells, flags):
    findings = imported(ckx, f"loss,{name}\n" + "".join(f"2,{cell}\n" for cell in cells), *flags)
    assert len(findings["variants"][0]["metrics"]) == 2


@pytest.mark.parametrize(
    ("name", "cells", "line"),
    [
        ("time", [45413.5, 45413.25], 2),
        ("run_date", [45413, 45413], 2),
        ("timestamp", [45413.5, 45413.25], 2),
        ("datum", [45413, 45414, 45414, 45420], 2),
        ("speed", [1.25, 45413, 1.75], 3),
    ],
)
def test_numbers_that_may_be_dates_are_refused(ckx, name, cells, line):
    text = f"loss,{name}\n" + "".join(f"2,{cell}\n" for cell in cells)
    assert f"line {line}: 45413" in ckx.error("import", ckx.write("log.csv", text))
    for flag, metrics in (("--metric", {"loss", name}), ("--ignore", {"loss"})):
        assert set(imported(ckx, text, f"{flag}={name}")["variants"][0]["metrics"]) == metrics


HIGHER = ["Accuracy (%)", "Throughput (img/s)", "Bandwidth (GB/s)", "GFLOP/s", "Requests/sec"]
HIGHER += ["val/acc", "Accuracy/train", "FPS (avg)", "f1", "mAP", "mAP@0.5", "Speed [it/s]"]
HIGHER += ["rps", "tokens_s", "MB_per_sec", "metrics/mAP50-95(B)", "acc_top1", "opsPerSecond"]
HIGHER += ["memory_bandwidth", "time/fps", "f1_score"]
LOWER = ["Time/s", "val/loss", "Latency (ms/img)", "Error (%)", "s/it", "p99_ms", "ms_per_token"]
LOWER += ["ns/op", "accuracy_eval_time", "error_rate", "Loss/train", "peak_mem_mb", "perplexity"]
UNKNOWN = ["score", "time_map", "widgets", "widgets_s", "time_to_accuracy", "time_saved_ms"]
UNKNOWN += ["loss_scale", "learning_rate", "errors_per_second", "free_memory", "bytes", "Value"]


@pytest.mark.parametrize("name", HIGHER + LOWER + UNKNOWN)
def test_the_name_gives_the_direction(ckx, name):
    text = f"side,{name}\nold,10\nold,10.1\nold,9.9\nnew,20\nnew,20.1\nnew,19.9\n"
    (comparison,) = imported(ckx, text, "--by=side")["comparisons"]
    assert comparison["verdict"] == (
        "better" if name in HIGHER else "worse" if name in LOWER else "higher"
    )


def test_an_archive_without_results_leaves_no_repo(ckx):
    ckx.add("program:p", {"tags": []})
    ckx("zip", "local:program:p", "--archive_name=ok.zip")
    assert zipfile.is_zipfile(ckx.cwd / "ok.zip")
    assert "ok.zip was not imported" in ckx.error("import", "ok.zip", status=16)
    ckx("find", "repo:ok", status=16)


def test_a_folder_without_results_is_kept_but_not_registered(ckx):
    kept = ckx.write("old/experiment/notes.txt", "none yet")
    ckx("import", "old", status=16)
    ckx("find", "repo:old", status=16)
    assert kept.read_text() == "none yet"


def doubts(findings, kind):
    return [warning for warning in findings["warnings"] if warning["kind"] == kind]


@pytest.mark.parametrize(
    ("name", "cells", "flags", "warned"),
    [
        ("threads", [1, 2, 4, 8], [], True),
        ("Num Threads", [1, 1, 1, 2], [], True),
        ("tile", [16, 32, 16, 32], [], True),
        ("lr", [0.1, 0.1, 0.01, 0.01], [], True),
        ("threads", [1, 2, 4, 8], ["--by=threads"], False),
        ("threads", [1, 2, 4, 8], ["--metric=threads"], False),
        ("threads", [1, 2, 1, 2], ["--by=side"], False),
        ("threads", [4, 4, 4, 4], [], False),
        ("threads", range(33), [], False),
        ("faults", [7, 7, 8, 7], [], False),
        ("faults", [7, 9, 8, 6], [], False),
        ("run", [1, 2, 1, 2], [], False),
        ("wait_ms", [1, 2, 1, 2], [], False),
    ],
)
def test_numbers_that_look_like_levels_suggest_a_factor(ckx, name, cells, flags, warned):
    rows = "".join(f"{'ab'[i % 2]},{cell},1.{i}5\n" for i, cell in enumerate(cells))
    found = doubts(imported(ckx, f"side,{name},time\n{rows}", *flags), "possible_factor")
    flag = "--by=" + name.lower().replace(" ", "_")
    assert [flag in warning["remedy"] for warning in found] == [True] * warned


def test_levels_that_differ_only_in_case_are_pointed_out(ckx):
    first = ckx.write("a.csv", "backend,mode,time\ncpu,GPU,1\ngpu,x,2\ngpu,é,2\n")
    second = ckx.write("b.csv", "backend,mode,time\nCPU,x,3\nCPU,É,4\n")
    assert not doubts(ckx.json("import", first, "--by=backend,mode"), "similar_levels")
    findings = ckx.json("import", first, second, "--by=backend,mode")
    assert len(findings["variants"]) == 5
    assert [
        warning["text"].split(" differ")[0] for warning in doubts(findings, "similar_levels")
    ] == [
        '"cpu" and "CPU" in column "backend"',
        '"é" and "É" in column "mode"',
    ]


def test_a_trend_does_not_pair_imported_rows(ckx):
    low, high = [1.0, 2.0, 3.0], [11.0, 12.0, 13.0]
    rows = "".join(f"1,{a}\n2,{b}\n" for a, b in zip(low, high))
    cid = ckx.json("import", ckx.write("log.csv", "n,time\n" + rows), "--by=n")["experiment"]
    findings = ckx.json("show", cid, "--fit=n", "--scaling=n")
    (fit,), (step,) = findings["fits"], findings["exponents"]
    assert not fit["paired"] and not step["paired"]
    assert fit["slope"]["low"] == pytest.approx(10 - 2.776445 * (2 / 3) ** 0.5)


def test_a_row_of_units_must_agree_with_the_flag(ckx):
    text = "n,time,elapsed\n,ms,ms\na,100,200\na,102,202\n"
    for flags in ["--unit=time=ms"], ["--unit=time=ms", "--unit=elapsed=s"]:
        log = ckx.write("log.csv", text)
        assert '"elapsed"' in ckx("import", log, "--by=n", *flags, status=1).stderr
    result = imported(ckx, text, "--by=n", "--unit=time=ms", "--unit=elapsed=ms")
    assert result["metric_info"]["elapsed"]["unit"] == "ms"


def test_a_failed_run_of_a_size_called_s_is_no_row_of_units(ckx):
    text = "size,time,status\ns,,failed\ns,1,ok\ns,1.1,ok\nm,2,ok\nm,2.1,ok\n"
    result = imported(ckx, text, "--by=size", "--unit=time=ms")
    assert [comparison["verdict"] for comparison in result["comparisons"]] == ["failed"]


@pytest.mark.parametrize(("label", "left"), [("v10", [1, 3]), ("v1.0", [2, 3]), ("3x", [1, 2])])
def test_skip_takes_only_the_rows_that_it_names(ckx, label, left):
    text = "v,time\nv1.0,1\nv10,2\n3x,3\n"
    assert means(imported(ckx, text, "--by=v", f"--skip={label}")) == left


def test_skipping_one_summary_does_not_make_a_variant_of_the_next(ckx):
    log = ckx.write("log.csv", "op,time\nadd,1\nmul,3\nMean,2\nMax,3\n")
    assert "--skip=Max" in ckx("import", log, "--by=op", "--skip=Mean", status=1).stderr
    ckx("import", log, "--by=op", "--skip=Mean,none", status=1)
