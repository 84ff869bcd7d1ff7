"""Experiments that CK recorded."""

import datetime
import json
import re
import statistics

import pytest

ARCHIVES = [
    "ck-paper-2015",
    "request-caffe-xeon",
    "request-iot-farm",
    "request-mobilenets-mali",
    "rpi3-susan-compilers",
    "rpi3-susan-random-flags",
]
FIRST, SECOND = "0123456789abcdef", "fedcba9876543210"


def import_archive(ckx, data, name):
    return ckx("import", data / "ck" / "experiments" / f"{name}.zip").stdout


def times_in(rows):
    return [row["execution_time"] for row in rows if row.get("execution_time") is not None]


@pytest.mark.parametrize("name", ARCHIVES)
def test_real_archives_have_their_counts_and_means(ckx, data, name):
    expected = json.loads((data / "ck" / "expected.json").read_text())["experiments"][f"{name}.zip"]
    shown = import_archive(ckx, data, name).splitlines()
    assert max(len(line) for line in shown if not re.search(r"\S{60}", line)) <= 80
    assert len(shown) < 130

    everything = ckx.rows(f"{name}:experiment:*")
    assert len(everything) == expected["totals"]["repetitions"]
    for entry, facts in expected["entries"].items():
        rows = [row for row in everything if row["experiment"] == f"{name}:experiment:{entry}"]
        assert len(rows) == facts["repetitions"]
        assert len({row["point"] for row in rows}) == facts["points"]
        assert len(times_in(rows)) == facts["repetitions_with_execution_time"]
        failed = sum(row["status"] != "ok" for row in rows)
        assert failed == facts["compile_failed"] + facts["run_failed"]
        if times_in(rows):
            mean = statistics.mean(times_in(rows))
            assert mean == pytest.approx(facts["execution_time_mean_all"])
        for point, figures in facts["execution_time_by_point"].items():
            times = times_in(row for row in rows if row["point"] == point)
            assert len(times) == figures["n"]
            assert statistics.mean(times) == pytest.approx(figures["mean"])


def test_a_flag_search_is_readable(ckx, data):
    shown = import_archive(ckx, data, "rpi3-susan-random-flags")
    findings = ckx.json("show", "experiment:rpi3-susan-corners-gcc7-150bpc-rnd")
    best = min(findings["variants"], key=lambda v: v["metrics"]["execution_time"]["mean"])
    assert (findings["factors"], len(findings["variants"])) == (["flags"], 102)
    assert {(c["baseline"], c["paired"]) for c in findings["comparisons"]} == {("flags=-O3", False)}
    assert f"[1] {best['factors']['flags'][:40]}" in shown
    assert "--top=102" in shown


def test_layers_and_machines(ckx, data):
    import_archive(ckx, data, "request-caffe-xeon")
    flags = ["--where=CK_CAFFE_BATCH_SIZE=1", "--group=experiment"]
    findings = ckx.json("compare", "experiment:*azure*", "experiment:*aws*icc*fp32", *flags)
    (comparison,) = findings["comparisons"]
    differences = {item["key"]: item for item in comparison["differences"]}
    assert "E5-2673" in differences["cpu"]["baseline"]
    assert "8124M" in differences["cpu"]["candidate"]
    azure = findings["variants"][0]
    assert azure["part_kind"] == "layer"
    assert sum(part["mean"] for part in azure["parts"]) == pytest.approx(
        azure["metrics"]["execution_time"]["mean"], rel=0.05
    )


def test_a_folder_is_read_in_place(ckx, data):
    folder = data / "ck" / "experiments" / "ck-paper-variation"
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    (comparison,) = ckx.json("import", folder, "--record_repo=paper")["comparisons"]
    assert comparison["ratio"] == pytest.approx(0.034518154545454545 / 0.015824553754940712)
    assert ckx.path("paper:experiment:*high").resolve().parent.parent == folder.resolve()
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


def subpoint(repetitions, cpu="Board\0", **choices):
    platform = {"cpu": {"name": cpu, "num_proc": "4"}}
    return json.dumps(
        {
            "characteristics_list": repetitions,
            "choices": {"data_uoa": "sort", **choices},
            "features": {"platform": platform},
        }
    )


def runs(*times):
    return [{"run": {"execution_time": time, "run_success": "yes"}} for time in times]


def test_every_subpoint_counts_and_differing_choices_are_factors(ckx):
    files = {
        f"ckp-{FIRST}.0001.json": subpoint(runs(8, 8), env={"N": 10, "SAME": 1}),
        f"ckp-{FIRST}.0002.json": subpoint(runs("11"), env={"N": "10", "SAME": "1"}),
        f"ckp-{FIRST}.flat.json": "derived, and never opened",
        f"ckp-{SECOND}.0001.json": subpoint(runs(2, 4), env={"N": 9, "SAME": 1}),
    }
    ckx.add("experiment:old", {"points": "18"}, files)
    findings = ckx.json("show", "experiment:old")
    (comparison,) = findings["comparisons"]
    assert [variant["factors"] for variant in findings["variants"]] == [
        {"env.N": "9"},
        {"env.N": "10"},
    ]
    assert (comparison["ratio"], comparison["paired"]) == (3, False)
    assert findings["recordings"][0]["machine"]["cpu"] == {"name": "Board", "num_proc": 4}
    assert [row["repetition"] for row in ckx.rows("experiment:old")] == [0, 1, 0, 1, 2]


def test_points_from_two_machines_are_not_pooled(ckx):
    files = {
        f"ckp-{FIRST}.0001.json": subpoint(runs(1, 2), cpu="A"),
        f"ckp-{SECOND}.0001.json": subpoint(runs(1, 2), cpu="B"),
    }
    ckx.add("experiment:old", {"tags": []}, files)
    (comparison,) = ckx.json("compare", "experiment:old")["comparisons"]
    assert [difference["key"] for difference in comparison["differences"]] == ["cpu"]


def test_failures_stay_failures(ckx):
    repetitions = [
        {"compile": {"compilation_success": "no", "fail_reason": "return code 1"}},
        {"run": {"execution_time": 0.1, "run_success": "no"}},
        {"run": {"execution_time": 0.1, "return_code": 139}},
        {"run": {"execution_time": 0.1, "run_success": "yes", "output_check_failed": "yes"}},
        {"run": {"run_success": "no", "fail_reason": "process timed out"}},
        {"compile": {}, "run": {}},
        {"execution_time": 5, "odd key=1": float("nan")},
    ]
    ckx.add("experiment:old", {"tags": []}, {f"ckp-{FIRST}.0001.json": subpoint(repetitions)})
    rows = ckx.rows("experiment:old")
    statuses = ["failed", "failed", "failed", "wrong_output", "timeout", "failed", "ok"]
    assert [row["status"] for row in rows] == statuses
    assert rows[0]["reason"] == "the compile failed: return code 1"
    (variant,) = ckx.json("show", "experiment:old")["variants"]
    assert variant["metrics"]["execution_time"]["mean"] == 5


def test_points_that_ckx_derived_are_not_counted_again(ckx):
    ckx.add("experiment:both", {"tags": []}, {f"ckp-{FIRST}.0001.json": subpoint(runs(1, 2))})
    ckx("benchmark", "--cmd=true", "--repetitions=3", "--record_uoa=both")
    assert len(ckx.json("list_points", "experiment:both")["points"]) == 2
    assert [v["runs"]["ok"] for v in ckx.json("show", "experiment:both")["variants"]] == [2, 3]
    assert len(ckx.rows("experiment:both", "--recording=ck")) == 2
    assert len(ckx.rows("experiment:both", "--recording=1")) == 3


@pytest.mark.parametrize("text", ['{"characteristics_list": [', "{}", subpoint([3])])
def test_a_damaged_point_is_named(ckx, text):
    ckx.add("experiment:old", {"tags": []}, {f"ckp-{FIRST}.0001.json": text})
    assert f"ckp-{FIRST}.0001.json" in ckx.error("show", "experiment:old")


def test_dvdt_prof_calls_become_totals(ckx, data):
    calls = json.loads((data / "ck" / "traces" / "dvdt-prof-armcl.json").read_text())
    repetitions = [{"run": {"execution_time": 1, "dvdt_prof": trace}} for trace in (calls, [])]
    ckx.add("experiment:old", {"tags": []}, {f"ckp-{FIRST}.0001.json": subpoint(repetitions)})
    traced, idle = ckx.rows("experiment:old")

    builds = [call["timestamp"] for call in calls if call["call"] == "clBuildProgram"]
    parse = datetime.datetime.fromisoformat
    seconds = sum((parse(build["end"]) - parse(build["start"])).total_seconds() for build in builds)
    assert traced["opencl.clBuildProgram.count"] == len(builds) > 0
    assert traced["opencl.clBuildProgram.time"] == pytest.approx(seconds)
    assert idle["opencl.clBuildProgram.time"] == 0

    launches = [call for call in calls if call["call"] == "clEnqueueNDRangeKernel"]
    name = launches[0]["name"]
    spans = [call["profiling"] for call in launches if call["name"] == name]
    nanoseconds = sum(span["end"] - span["start"] for span in spans)
    assert traced[f"opencl.kernel.{name}.time"] == pytest.approx(nanoseconds / 1e9)
