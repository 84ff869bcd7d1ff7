"""experiment:gemv at a small size."""

import subprocess

import pytest

SIZE = 203  # no multiple of any vector or work-group
HAS_CLBLAST = subprocess.run(["pkg-config", "--exists", "clblast"]).returncode == 0


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """With one driver cache for all runs, so that each kernel is compiled once."""
    return [f"--env.CK_GEMV_SIZE={SIZE}", f"--env.POCL_CACHE_DIR={tmp_path_factory.mktemp('pocl')}"]


@pytest.fixture(scope="module")
def result(study, small):
    return study("experiment:gemv", *small)


def means(variant):
    return {name: metric["mean"] for name, metric in variant["metrics"].items()}


def test_every_stage_is_reported_apart(result):
    assert len(result["variants"]) == 15
    for variant in result["variants"]:
        method, count = variant["factors"]["method"], int(variant["factors"]["N"])
        if method == "CLBlast" and not HAS_CLBLAST:
            assert variant["status"] == "unavailable"
            continue
        metrics = means(variant)
        assert variant["status"] == "ok" and metrics["error"] < 1e-5
        assert all(metrics[f"{stage}_time"] > 0 for stage in ("upload", "first_call", "download"))
        assert ("compile_time" in metrics) == (method not in ("OpenBLAS", "CLBlast"))
        assert 0 < metrics["device_time"] <= metrics["execution_time"]
        rate = 4 * SIZE * SIZE * count / metrics["device_time"]
        assert metrics["bytes_per_second"] == pytest.approx(rate)


def test_time_is_fitted_for_each_method(result):
    fits = [fit for fit in result["fits"] if fit["metric"] == "execution_time"]
    assert len(fits) == 4 + HAS_CLBLAST and all(fit["levels"] == 3 for fit in fits)


def test_both_mistakes_are_exposed_and_nothing_else(result):
    exposed = {
        (fit["within"]["method"], fit["metric"], round(fit["slope"]["value"], 9))
        for fit in result["fits"]
        if fit.get("as_expected") is False
    }
    assert exposed == {
        ("mistake: copy back", "opencl.clEnqueueReadBuffer.count", 1),
        ("mistake: reuse result", "opencl.clEnqueueNDRangeKernel.count", 0),
    }
    assert [warning["kind"] for warning in result["warnings"]].count("unexpected_trend") == 2


def test_both_forms_of_the_kernel_at_awkward_sizes(study, small):
    sizes = ["--vary=env.CK_GEMV_SIZE=1,17,515", "--vary=env.CK_GEMV_FORM=cpu,gpu"]
    more_than_are_queued = "--env.CK_GEMV_ITERATIONS=1030"
    result = study("program:gemv", "--cmd_key=opencl", small[1], *sizes, more_than_are_queued)
    assert [variant["status"] for variant in result["variants"]] == ["ok"] * 6


def test_both_forms_on_a_device_with_small_work_groups(study, small):
    limits = ["--vary=env.POCL_MAX_WORK_GROUP_SIZE=1,12", "--vary=env.CK_GEMV_FORM=cpu,gpu"]
    result = study("program:gemv", "--cmd_key=opencl", *small, *limits)
    assert [variant["status"] for variant in result["variants"]] == ["ok"] * 4


def findings(study, oclgrind, program, **variables):
    variables = {**oclgrind.variables, "CK_GEMV_ITERATIONS": 1, **variables}
    study(program, "--cmd_key=opencl", *(f"--env.{name}={v}" for name, v in variables.items()))
    return oclgrind.findings()


@pytest.mark.parametrize("form", ["gpu", "cpu"])
@pytest.mark.parametrize("size, largest_group", [(1, 1024), (67, 1024), (131, 12)])
def test_the_kernel_under_oclgrind(study, oclgrind, form, size, largest_group):
    variables = {"CK_GEMV_FORM": form, "CK_GEMV_SIZE": size, "OCLGRIND_MAX_WGSIZE": largest_group}
    assert not findings(study, oclgrind, "program:gemv", **variables)


def test_oclgrind_finds_a_missing_barrier_that_leaves_the_result_right(study, spoilt, oclgrind):
    program = spoilt("gemv", "opencl.c", "barrier(CLK_LOCAL_MEM_FENCE);", "")
    assert "data race" in findings(study, oclgrind, program, CK_GEMV_FORM="gpu", CK_GEMV_SIZE=5)


def test_without_its_library_a_method_is_unavailable(study, small):
    absent = ["--deps.lib-clblast=none", "--deps.lib-opencl=none"]
    result = study("program:gemv", *small, *absent, "--vary=cmd_key=openblas,opencl,clblast")

    assert [v["status"] for v in result["variants"]] == ["ok", "unavailable", "unavailable"]
    assert "apt install libclblast-dev" in result["variants"][2]["reason"]


@pytest.mark.parametrize(
    "file, old, new",
    [
        ("main.c", "long i = 0; i < products", "long i = 1; i < products"),
        ("openblas.c", "CblasNoTrans, size, size,", "CblasNoTrans, size, size - 1,"),
    ],
)
def test_a_wrong_result_fails_the_run(study, spoilt, small, file, old, new):
    assert "is off by" in study(spoilt("gemv", file, old, new), *small, status=1)["error"]


def test_a_report_does_not_open_with_a_mistake(caffe_ckx, result):
    report = caffe_ckx.json("report", result["experiment"], "--output=gemv.md")
    assert report["headline"]["best"] and "mistake" not in str(report["headline"])
    assert "mistake" not in str([answer["answer"] for answer in report["answers"]])
    traced = [timeline for timeline in report["timelines"] if timeline.get("lanes")]
    assert traced
    for timeline in traced:
        assert 0 < timeline["timed_from"] < timeline["timed_to"] <= timeline["length"]
