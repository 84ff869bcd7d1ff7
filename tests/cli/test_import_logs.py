"""CSV and TSV logs, as people save them."""

import csv
import json
import os
import resource
import signal
import statistics

import pytest
from scipy import stats
from verdict_support import keras_interval, keras_times, wandering_variance

HEADER = ["epoch", "elapsed", "val_loss"]
ROWS = [["0", "1250.5", "0.75"], ["1", "1100.25", ""], ["2", "990", "0.5"]]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADER, *ROWS])
BODY = CLEAN.partition("\n")[2]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
PATTERN = "--name={workload}_{backend}.csv"


def save(ckx, content, name="log.csv"):
    path = ckx.cwd / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def imported_rows(ckx, content, *flags):
    return ckx.rows(ckx.json("import", save(ckx, content), *flags)["experiment"])


def kinds(findings):
    return [warning["kind"] for warning in findings["warnings"]]


@pytest.fixture
def keras(ckx, data):
    logs = sorted((data / "keras-cntk").glob("*.csv"))
    expected = json.loads((data / "keras-cntk" / "expected.json").read_text())
    return ckx.json("import", *logs, PATTERN, "--record_uoa=keras"), expected


def file_of(variant):
    return "{workload}_{backend}.csv".format(**variant["factors"])


def test_keras_ratios_intervals_and_verdicts(ckx, data, keras):
    findings, expected = keras
    verdicts = {"cntk": "worse", "tensorflow": "better", "inconclusive": "inconclusive"}
    found = {c["within"]["workload"]: c for c in findings["comparisons"]}
    assert len(findings["comparisons"]) == 7
    for workload, ratio in expected["ratios"].items():
        comparison = found[workload]
        assert comparison["ratio"] == pytest.approx(ratio["tensorflow_over_cntk"], abs=1e-6)
        assert [comparison["low"], comparison["high"]] == pytest.approx(
            keras_interval(data, workload)
        )
        assert comparison["verdict"] == verdicts[ratio["faster"]]
        assert (comparison["metric"], comparison["paired"]) == ("elapsed", False)
    assert findings["metric_info"]["elapsed"]["unit"] == "s"
    assert ckx.json("show", "experiment:keras") == findings


def test_keras_means_and_bootstrap_intervals(data, keras):
    findings, expected = keras
    assert len(findings["variants"]) == 14
    for variant in findings["variants"]:
        file, elapsed = expected["files"][file_of(variant)], variant["metrics"]["elapsed"]
        low, high = file["bca95"]
        # Resampling is exhaustive for the short logs, and random for the others.
        slack = 1e-4 if file["n"] <= 5 else 0.1 * (high - low)
        assert elapsed["n"] == file["n"]
        assert elapsed["mean"] == pytest.approx(file["mean_elapsed"])
        times = keras_times(data, **variant["factors"])
        wandering = stats.t.interval(
            0.95, len(times) - 1, times.mean(), wandering_variance(times) ** 0.5
        )
        assert [elapsed["low"], elapsed["high"]] == pytest.approx(wandering)
        assert list(elapsed["bca"].values()) == pytest.approx([low, high], abs=slack)


def test_keras_series_and_warnings(data, keras):
    findings, expected = keras
    warned = {warning["kind"]: warning for warning in findings["warnings"]}
    assert "epochs of one run are not independent" in warned["steps_not_independent"]["text"]
    for variant in findings["variants"]:
        with (data / "keras-cntk" / file_of(variant)).open() as log:
            rows = list(csv.DictReader(log))
        assert variant["steps"]["name"] == "epoch"
        assert variant["steps"]["values"] == [int(row["epoch"]) for row in rows]
        assert variant["series"] == {
            name: [float(row[name]) for row in rows]
            for name in rows[0]
            if name != "epoch" and rows[0][name]
        }
        flagged = variant["name"] in warned["slow_first_step"]["variants"]
        assert flagged == expected["files"][file_of(variant)]["first_epoch_flagged"]


SPELLINGS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip("\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "grouped decimal commas": EUROPEAN.replace("1250", "1.250").replace("1100", "1\u00a0100"),
    "grouped": CLEAN.replace("1250.5", '"1,250.5"'),
    "declared delimiter": "sep=;\n" + EUROPEAN,
    "quoted": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in [HEADER, *ROWS]),
    "padded": CLEAN.replace(",", " ,  "),
    "cased": " Epoch ,ELAPSED,Val Loss\n" + BODY,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "title": "Training log\n\n" + CLEAN,
    "padded title": "Training log,,\nExported,today,\n" + CLEAN,
    "title with commas": "Loss, time, and so on, by epoch\n" + CLEAN,
    "title as wide as the header": "Loss, time, epochs\n\n" + CLEAN,
    "comments": '# a "run", of, three, epochs\n' + CLEAN + "# done\n",
    "commented header": "# " + CLEAN,
    "aligned": CLEAN.replace(",\n", ",NA\n").replace(",", "   "),
    "markdown": "|epoch|elapsed|val_loss|\n|---|---|---|\n"
    + "".join(f"|{'|'.join(row)}|\n" for row in ROWS),
    "fenced": f"```csv\n{CLEAN}```\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "index column": ",epoch,elapsed,val_loss\n" + "".join(f"7,{','.join(r)}\n" for r in ROWS),
    "header again": CLEAN.replace("2,990", ",".join(HEADER) + "\n2,990"),
    "not available": CLEAN.replace(",\n", ",#N/A\n"),
    "exponent": CLEAN.replace("990", "9.9E+02"),
    "percent": CLEAN.replace("0.75", "75%"),
    "units": "epoch,elapsed,val_loss\n0,1250.5 s,0.75\n1,1100250ms,\n2,990s,0.5\n",
}
WITH_A_NOTE = {"short row": CLEAN.replace(",\n", "\n")}
# Each is refused by a message that names this line and this flag.
WITH_A_FLAG = {
    "number in the title": ("Training log,,\nExported,2024,\n" + CLEAN, 2, "--header=3"),
    "total": (CLEAN + "Total,3340.75,1.25\n", 5, "--skip=Total"),
    "mean": (CLEAN + "Mean,1113.58,0.625\n", 5, "--skip=Mean"),
    "footer": (CLEAN + "Exported on Monday", 5, "--skip=Exported on Monday"),
    "long footer": (CLEAN + "a" * 39 + "éé\n", 5, "--skip=" + "a" * 39 + "é"),
    "dashes": (CLEAN.replace("\n", "\n-,-,-\n", 1), 2, "--skip=-"),
}


@pytest.mark.parametrize("name", [*SPELLINGS, *WITH_A_NOTE, *WITH_A_FLAG])
def test_spellings_give_the_clean_result(ckx, name):
    content, line, *flags = WITH_A_FLAG.get(name) or ({**SPELLINGS, **WITH_A_NOTE}[name], 0)
    if flags:
        error = ckx.error("import", save(ckx, content)).replace("'", "")
        assert f"line {line} " in error and f"{flags[0]} " in error
    findings = ckx.json("import", save(ckx, content), "--no_record", *flags)
    (variant,) = findings["variants"]
    assert variant["runs"]["ok"] == 3
    assert variant["steps"]["values"] == [0, 1, 2]
    assert variant["series"] == {"elapsed": [1250.5, 1100.25, 990], "val_loss": [0.75, None, 0.5]}
    assert variant["metrics"]["val_loss"]["mean"] == 0.5
    assert ("short_row" in kinds(findings)) == (name in WITH_A_NOTE)


@pytest.mark.parametrize(
    ("content", "line", "flag", "times"),
    [
        ("n\ttime\n1\t1,234\n2\t2,500\n", 2, "--decimal=comma", [1.234, 2.5]),
        ("n\ttime\n1\t1,234\n2\t2,500\n", 2, "--decimal=point", [1234, 2500]),
        ("n;time\n1;1.234\n2;2.500\n", 2, "--decimal=point", [1.234, 2.5]),
        ("n,time\n1,2\n2,pending\n3,4\n", 3, "--missing=pending", [2, None, 4]),
        ("n,time\n-,(ms)\n1,2\n2,3\n", 2, "--unit=time=ms", [2, 3]),
        ("1,2\n2,3\n", 1, "--columns=n,time", [2, 3]),
        ("a,b\nn,time\n1,2\n2,3\n", 2, "--header=2", [2, 3]),
        ("time,status\n1,200\n2,200\n", 2, "--ok=200", [1, 2]),
        ("time,x\n1,1\n2,?!\n3,3\n", 3, "--ignore=x", [1, 2, 3]),
        ("time,n\n1,1\n2,auto\n3,1\n", 3, "--by=n", [1, 3, 2]),
    ],
)
def test_the_ambiguous_is_refused_with_its_line_and_flag(ckx, content, line, flag, times):
    error = ckx.error("import", save(ckx, content))
    assert f"log.csv: line {line}" in error
    assert flag.partition("=")[0] in error
    assert ckx.json("search", "local:experiment")["lst"] == []
    assert [row["time"] for row in imported_rows(ckx, content, flag)] == times


@pytest.mark.parametrize(
    ("content", "times"),
    [
        ("n;time\n1;1,234\n2;2,500\n", [1.234, 2.5]),
        ("loss\ttime\n0,5\t1,234\n0,25\t2,500\n", [1.234, 2.5]),
        ("host,time\n192.168.100.200,1.234\n192.168.100.201,2.500\n", [1.234, 2.5]),
        ("time\n1,5\n2,25\n", [1.5, 2.25]),
    ],
)
def test_the_file_settles_its_decimal_mark(ckx, content, times):
    assert [row["time"] for row in imported_rows(ckx, content)] == times


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (CLEAN + "3,9", "line 5 is cut short"),
        ("a,time\n1,2\n1,2,5\n", "line 3 has 3 cells"),
        ('a,time\n1,2\n"x,3\n', "line 3: a quote"),
        ("time,Time\n1,2\n", "both called"),
        ("n;time\n1;1.5\n2;2,5\n", "decimal comma on line 3"),
        ("n,time\n1,5ms\n2,7\n", "none on line 3"),
        ("Dear reader\nthis is prose\nand no table\n", "no column"),
        (b"\x1f\x8b\x08\x00", "compressed"),
        (b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "save the sheet as CSV"),
        (b"\x7fELF\x02\x01\x01\x00\x00", "line 1 is not UTF-8 text"),
        ('{"rows": []}', "none of the formats"),
        (",".join(f"c{i}" for i in range(1001)) + "\n" + "1," * 1000 + "1\n", "1000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_store_nothing(ckx, content, cause):
    error = ckx.error("import", save(ckx, CLEAN, "good.csv"), save(ckx, content), "--record_uoa=x")
    assert "log.csv" in error
    assert cause in error
    assert ckx.json("search", "local:experiment")["lst"] == []


def test_limits(ckx):
    huge = save(ckx, CLEAN, "huge.csv")
    os.truncate(huge, 600 << 20)
    assert "512" in ckx.error("import", huge)
    many = "id,time\n" + "".join(f"{i},1\n" for i in range(100_001))
    assert "more than 100000 variants" in ckx.error("import", save(ckx, many), "--by=id")


def test_a_write_that_fails_leaves_nothing(ckx):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    log = save(ckx, "time\n" + "1.5\n" * 2000)
    assert "cannot write" in ckx.error("import", log, "--record_uoa=x", preexec_fn=small_disk)
    assert ckx.json("search", "local:experiment")["lst"] == []
    assert not list(ckx.home.rglob("journal.jsonl"))


@pytest.mark.parametrize(
    "content",
    [
        "time,status\n1,ok\n0.1,FAILED\n3,OK\n",
        "time,result\n1,pass\n0.1,fail\n3,pass\n",
        "time,Exit Code\n1,0\n0.1,139\n3,0\n",
        "time,success\n1,True\n0.1,False\n3,True\n",
        "time,success\n1,1\n0.1,0\n3,1\n",
        "time,failed\n1,no\n0.1,yes\n3,no\n",
        "time,error\n1,\n0.1,out of memory\n3,\n",
        "n,time\n1,1\n2,OOM\n3,3\n",
    ],
)
def test_failed_runs_stay_failed(ckx, content):
    findings = ckx.json("import", save(ckx, content))
    (variant,) = findings["variants"]
    assert (variant["status"], variant["metrics"]["time"]["mean"]) == ("failed", 2)
    assert [row["status"] for row in ckx.rows(findings["experiment"])] == ["ok", "failed", "ok"]


def test_a_column_of_units_applies_to_its_rows(ckx):
    rows = imported_rows(ckx, "iterations,real_time,time_unit\n10,250,ms\n20,2,s\n")
    assert [(row["iterations"], row["real_time"]) for row in rows] == [(10, 0.25), (20, 2)]


def test_factors_from_columns_are_never_paired(ckx):
    log = save(
        ckx,
        "Backend,size,Time (ms)\n"
        + "".join(
            f"{backend},{size},{size * slowness + run}\n"
            for run in range(3)
            for size in (10, 100)
            for backend, slowness in (("cpu", 4), ("gpu", 1))
        ),
    )
    findings = ckx.json("import", log, "--by=Backend,size")
    assert findings["metric_info"]["time_ms"]["unit"] == "ms"
    assert [(c["within"], c["ratio"], c["paired"]) for c in findings["comparisons"]] == [
        ({"size": "10"}, pytest.approx(11 / 41), False),
        ({"size": "100"}, pytest.approx(101 / 401), False),
    ]
    flags = ["--by=size,backend", "--baseline=gpu", "--metric=Time (ms)"]
    kept = ckx.json("show", ckx.json("import", log, *flags)["experiment"])
    assert kept["comparisons"][0]["ratio"] == pytest.approx(41 / 11)

    of_text, of_numbers = ckx.json("import", log)["warnings"]
    assert "--by=backend" in of_text["remedy"]
    assert "--by=size" in of_numbers["remedy"]


def test_files_are_variants(ckx):
    before, after = save(ckx, "time\n2\n4\n", "before.csv"), save(ckx, "Time\n1\n2\n", "after.txt")
    (comparison,) = ckx.json("import", before, after)["comparisons"]
    assert (comparison["baseline"], comparison["ratio"]) == ("file=before", 0.5)
    assert "twice" in ckx.error("import", before, before, status=2)
    assert "after.txt does not match" in ckx.error("import", after, PATTERN, status=2)


def test_a_pattern_reaches_folders_and_pools_what_it_does_not_name(ckx):
    logs = [
        ckx.write(f"{side}/run{run}.csv", f"time\n{time + run}\n")
        for side, time in (("old", 10), ("new", 20))
        for run in (0, 2)
    ]
    variants = ckx.json("import", *logs, "--name={side}/run*")["variants"]
    assert [(v["factors"], v["metrics"]["time"]["mean"]) for v in variants] == [
        ({"side": "old"}, 11),
        ({"side": "new"}, 21),
    ]


def test_a_second_import_is_not_pooled_with_the_first(ckx):
    for _ in range(2):
        ckx("import", save(ckx, CLEAN), "--record_uoa=twice", "--tags=a,b")
    variants = ckx.json("show", "experiment:twice")["variants"]
    assert [variant["metrics"]["elapsed"]["n"] for variant in variants] == [3, 3]
    assert len(ckx.json("list_points", "experiment:twice")["points"]) == 2
    assert len(ckx.json("search", "experiment", "--tags=a,b")["lst"]) == 1


def test_a_long_series_is_thinned_to_means(ckx):
    steps = range(5000)
    log = "Wall time,Step,Loss\n" + "".join(f"{1.7e9 + s},{s},{s % 10}\n" for s in steps)
    findings = ckx.json("import", save(ckx, log), "--no_record")
    (variant,) = findings["variants"]
    assert findings["compared_metrics"] == ["loss"]
    assert variant["steps"] == {
        "name": "step",
        "total": 5000,
        "count": 5000,
        "values": list(steps[5::10]),
    }
    assert variant["series"]["loss"] == [statistics.mean(range(10))] * 500
    assert variant["metrics"]["loss"]["mean"] == 9


def test_a_running_total_is_pointed_out(ckx):
    log = "epoch,elapsed\n" + "".join(f"{epoch},{10 * epoch + 10}\n" for epoch in range(6))
    assert "running_total" in kinds(ckx.json("import", save(ckx, log)))
    assert "steps" not in ckx.json("import", save(ckx, log), "--step=none")["variants"][0]


def test_an_export_imports_again(ckx):
    ckx("benchmark", "--cmd=true", "--cmd=false", "--repetitions=3", "--record_uoa=a", status=1)
    again = ckx.json("import", save(ckx, ckx("export", "experiment:a").stdout), "--by=cmd")
    before = ckx.json("show", "experiment:a")["variants"]
    assert [variant["status"] for variant in again["variants"]] == ["ok", "failed"]
    assert again["variants"][0]["metrics"]["wall_time"] == before[0]["metrics"]["wall_time"]


@pytest.mark.parametrize("uid", ["1234567890123456", "12345678901234e1"])
def test_an_exported_uid_that_is_spelled_like_a_number(ckx, uid):
    log = save(ckx, f"point,cmd,time\n{uid},a,1\n51f58644fb03260b,b,2\n")
    variants = ckx.json("import", log, "--by=cmd")["variants"]
    assert [variant["metrics"]["time"]["mean"] for variant in variants] == [1, 2]
    assert "point" not in variants[0]["metrics"]


def test_names_stay_text(ckx):
    log = save(ckx, 'name,time\n=1+1,1\n"\x1b[2J<b>, ""x""",2\n')
    shown = ckx("import", log, "--by=name", "--record_uoa=odd").stdout
    assert "\x1b" not in shown
    assert [row["name"] for row in ckx.rows("experiment:odd")] == ["=1+1", '\x1b[2J<b>, "x"']
    assert [row["name"] for row in ckx.csv("experiment:odd")] == ["'=1+1", '\\x1b[2J<b>, "x"']
