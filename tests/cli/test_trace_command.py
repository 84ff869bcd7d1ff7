"""ckx trace, on a real dvdt-prof file, a CK point and a recorded run."""

import json
import subprocess

import pytest


@pytest.fixture
def real(data):
    name = "dvdt-prof-armcl.json"
    return data / "ck/traces" / name, json.loads((data / "ck/expected.json").read_text())["traces"][
        name
    ]


def check_totals(variant, expected, runs):
    assert variant["runs"] == runs
    assert {k: (v["count"], v["mean"]["time_ns"]) for k, v in variant["calls"].items()} == {
        k: (v["count"] * runs, v["total_us"] * 1000) for k, v in expected["calls"].items()
    }
    assert {k: (v["mean"]["count"], v["device_ns"]) for k, v in variant["kernels"].items()} == {
        k: (v["count"], v["device_ns"] * runs) for k, v in expected["kernels"].items()
    }


def test_a_real_trace(ckx, real):
    path, expected = real
    check_totals(ckx.json("trace", path)["variants"][0], expected, 1)
    names = [call["call"] for call in ckx.json("trace", path, "--calls")["calls"]]
    assert names == [call["call"] for call in json.loads(path.read_text())]
    ckx("trace", path, "--timeline=t.json")
    assert "activation_layer" in json.dumps(json.loads((ckx.cwd / "t.json").read_text()))


def test_a_ck_point(ckx, real):
    path, expected = real
    run = {"dvdt_prof": json.loads(path.read_text())}
    runs = [{"run": run}, {"run": {**run, "run_success": "no"}}, {"run": run}]
    point = json.dumps({"characteristics_list": runs})
    ckx.add("experiment:old", {}, {"ckp-0123456789abcdef.0001.json": point})
    check_totals(ckx.json("trace", "experiment:old")["variants"][0], expected, 2)
    check_totals(ckx.json("trace", "old", "--repetition=1")["variants"][0], expected, 1)
    assert "no trace" in ckx.error("trace", "old", "--repetition=3", status=16)


def test_a_recorded_run(ckx):
    source = ckx.write(
        "p.c",
        "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\nint main(void) { cl_uint n;"
        "for (int i = 0; i < 3; i++) clGetPlatformIDs(0, 0, &n); }",
    )
    subprocess.run(["cc", source, "-o", ckx.cwd / "p", "-lOpenCL"], check=True)
    flags = ["--trace=opencl", "--repetitions=2", "--warmup=1", "--record_uoa=t"]
    ckx("benchmark", "--cmd=./p", *flags)
    total = ckx.json("trace", "experiment:t")["variants"][0]["calls"]["clGetPlatformIDs"]
    assert (total["count"], total["mean"]["count"]) == (6, 3)
    assert "mean of 2 runs" in ckx("trace", "experiment:t").stdout


def test_a_bad_file_leaves_no_timeline_and_one_json_object(ckx):
    ckx.write("bad.json", '[{"call": ')
    assert "bad.json:1" in ckx.error("trace", "bad.json", "--calls")
    assert "bad.json:1" in ckx.error("trace", "bad.json", "--timeline=t.json")
    assert [path.name for path in ckx.cwd.iterdir()] == ["bad.json"]
