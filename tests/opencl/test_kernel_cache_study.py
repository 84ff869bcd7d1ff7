"""The study as its authors ran it, as one command on a simulated driver, and its single runs.

They share a file so that they share a home, in which the engine is built once for each policy.
"""

import json
import shutil
import subprocess
import sys

import opencl_support as support
import pytest
from driver import Ckx

TINY_NET = """input: "data" input_shape { dim: [1, 3, 8, 8] }
layer { name: "c" type: "Convolution" bottom: "data" top: "c"
        convolution_param { num_output: 4 kernel_size: 3 } }"""
QUICK_BUILD = "--env.CK_CAFFE_FLAGS=-O0"
PARTS = ("build", "create kernels", "first launches", "save")
COMPILE_MS = 20
NET = """input: "data" input_shape { dim: [%d, 3, 70, 70] }
layer { name: "it" bottom: "data" top: "out" %s }"""

NOTEBOOK = """
import collections, datetime, json
import ckx.kernel as ck

KEPT = ("clCreateProgramWithSource", "clCreateProgramWithBinary", "clBuildProgram",
        "clCreateKernel", "clCreateKernelsInProgram")
totals = collections.defaultdict(lambda: collections.defaultdict(lambda: [0, 0.0]))
found = ck.access({"action": "search", "repo_uoa": "original", "module_uoa": "experiment",
                   "tags": "caffe,opencl,original"})
for entry in found["lst"]:
    r = ck.access({"action": "list_points", "repo_uoa": entry["repo_uoa"],
                   "module_uoa": "experiment", "data_uoa": entry["data_uoa"]})
    for point in r["points"]:
        with open(f"{r['path']}/ckp-{point}.0001.json") as file:
            for repetition in json.load(file)["characteristics_list"]:
                for call in repetition["run"]["dvdt_prof"]:
                    if call["call"] in KEPT:
                        start, end = (datetime.datetime.fromisoformat(call["timestamp"][key])
                                      for key in ("start", "end"))
                        total = totals[entry["data_uoa"]][call["call"]]
                        total[0] += 1
                        total[1] += (end - start).total_seconds()
print(json.dumps(totals))
"""


@pytest.fixture(scope="module")
def lab(build, tmp_path_factory):
    ckx = Ckx(build / "ckx", tmp_path_factory.mktemp("study"))
    for arguments in (["show", "env", f"--tags={tags}"] for tags in ("caffemodel", "dvdt,prof")):
        ckx(*arguments)
    ckx("rm", "local:experiment:original*cache*", "--force")
    ckx("clean", "env", "--tags=lib,caffe")
    ckx("install", "package:lib-clcache-original")
    ckx("install", "package:lib-clcache-proposed")
    options = ["DISABLE_DEVICE_HOST_UNIFIED_MEMORY=ON", "CK_HOST_CPU_NUMBER_OF_PROCESSORS=3"]
    ckx("install", "package:lib-caffe", QUICK_BUILD, *(f"--env.{option}" for option in options))
    return ckx


def test_the_published_commands_and_notebook(lab, build, source, tmp_path):
    lab.write("tiny.prototxt", TINY_NET)
    (lab.cwd / "D").mkdir()
    for state, repetitions in [("cold", 1), ("warm", 2)]:
        printed = lab(
            *"benchmark program:caffe --record --record_failed --record_repo=local".split(),
            *"--dvdt_prof --skip_stat_analysis --cmd_key=time_gpu --cpu_freq=max".split(),
            f"--record_uoa=original-cache-{state}",
            f"--repetitions={repetitions}",
            "--env.CK_CAFFE_BATCH_SIZE=1",
            "--env.VIENNACL_CACHE_PATH=D/",
            "--env.POCL_KERNEL_CACHE=0",
            "--env.CK_CAFFE_MODEL_FILE=tiny.prototxt",
            "--deps.clcache=original",
            f"--tags=caffe,opencl,build,compile,original,cache-{state}",
            env={"CKX_SYSFS": str(tmp_path)},
        ).stdout
        assert "kernel cache original" in " ".join(printed.split())
    lab("zip", "local:experiment:original*cache*", "--archive_name=original.zip")

    other = Ckx(build / "ckx", tmp_path)
    other("add", "repo:original", f"--zip={lab.cwd}/original.zip", "--quiet")
    env = {**other.env, "PYTHONPATH": str(source / "python"), "CKX_PROGRAM": str(other.program)}
    totals = json.loads(subprocess.check_output([sys.executable, "-Bc", NOTEBOOK], env=env))
    assert totals["original-cache-cold"]["clCreateProgramWithSource"][0] == 1
    assert totals["original-cache-warm"]["clCreateProgramWithBinary"][0] == 2
    assert "clCreateProgramWithSource" not in totals["original-cache-warm"]
    for name, calls in totals.items():
        (variant,) = other.json("trace", f"original:experiment:{name}")["variants"]
        for call, (count, seconds) in calls.items():
            assert variant["calls"][call]["count"] == count
            # dvdt-prof's timestamps are whole microseconds.
            assert variant["calls"][call]["time_ns"] / 1e9 == pytest.approx(
                seconds, abs=count * 1e-6
            )


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    """Built without sanitizers, so that ckx's probe can load it."""
    return support.build_simulator(tmp_path_factory.mktemp("driver"), [])


def simulate(lab, driver, stage, *arguments, status=0):
    env = {**driver, "CLSIM_COMPILE_AT": stage, "CLSIM_COMPILE_MS": "10"}
    # The plan's claim is about drivers that compile for far longer than 10 ms.
    arguments = ["experiment:kernel-cache", "--repetitions=2", "--claims=[]", *arguments]
    return lab.json("run", *arguments, env=env, status=status)


def warm_ratio(result):
    """Proposed over original, by the time that the driver spent."""
    rows = [row for row in result["side_by_side"]["rows"] if row["factors"]["cache"] == "warm"]
    original, proposed = (sum(row["means"].values()) for row in rows[:2])
    return proposed / original


def test_a_driver_that_compiles_at_kernel_creation_needs_proposed(lab, driver):
    result = simulate(lab, driver, "kernels")
    assert result["answers"][0]["answer"].startswith("In clCreateKernel*")
    assert not result["answers"][1]["answer"].startswith("original")
    assert warm_ratio(result) < 0.5


def test_a_driver_that_compiles_at_build_needs_only_original(lab, driver):
    result = simulate(lab, driver, "build")
    assert result["answers"][0]["answer"].startswith("In clBuildProgram")
    means = {
        (v["factors"]["policy"], v["factors"]["cache"]): v["metrics"]["opencl.clBuildProgram.time"]
        for v in result["variants"]
    }
    compiling = means["original", "none"]["min"]
    for policy in ("original", "proposed", "launched", "driver"):
        assert means[policy, "warm"]["min"] < compiling / 2 < means[policy, "cold"]["min"] * 4


def test_a_warm_run_that_built_from_source_fails(lab, driver):
    result = simulate(lab, driver, "build", "--warmup=0", "--repetitions=1", status=1)
    failed = [v for v in result["variants"] if v["status"] != "ok"]
    assert [v["factors"] for v in failed] == [
        {"cache": "warm", "policy": p} for p in support.POLICIES
    ]
    assert all("a warm run built from source" in variant["reason"] for variant in failed)


def test_any_command_is_traced_and_a_crash_keeps_its_trace(lab, driver, tmp_path):
    program = tmp_path / "program"
    lab.write(
        "p.c",
        "#include <CL/cl.h>\n#include <stdlib.h>\nint main(int count, char **words) {"
        " cl_uint n; for (int i = atoi(words[1]); i--;) clGetPlatformIDs(0, 0, &n);"
        " if (count > 2) abort(); }",
    )
    subprocess.run(
        ["cc", "-w", lab.cwd / "p.c", "-o", program, "-lOpenCL"], check=True, capture_output=True
    )
    arguments = [f"--cmd={program} {{n*}}", "--vary=n=0,3,5 crash", "--trace=opencl"]
    result = lab.json("benchmark", *arguments, "--repetitions=1", env=driver, status=1)
    rows = lab.rows(result["experiment"])
    assert [row["opencl.clGetPlatformIDs.count"] for row in rows] == [0, 3, 5]
    empty = [w["variants"] for w in result["warnings"] if w["kind"] == "empty_trace"]
    assert empty == [["n=0"]]

    entry = lab.path(result["experiment"])
    (trace,) = entry.glob(f"ckp-{rows[1]['point']}.traces/0/*.cltrace")
    assert "overwrite" in lab.error("trace", trace, f"--timeline={trace}", status=2)
    assert "holds no" in lab.error("trace", entry)
    shutil.rmtree(trace.parent)
    assert "is missing" in lab.error("trace", result["experiment"])


@pytest.mark.unsanitized
def test_the_study_replays_from_its_archive_alone(lab, build, driver, tmp_path):
    second = Ckx(build / "ckx", tmp_path)
    env = {**driver, "CLSIM_COMPILE_AT": "kernels", "CLSIM_COMPILE_MS": "100"}
    flags = [
        "--vary=cache=none,warm",
        "--vary=policy=launched,driver",
        "--repetitions=3",
        "--by=cache",
    ]
    ran = lab.start("run", "experiment:kernel-cache", *flags, "--record_uoa=study", env=env)
    out, err = ran.communicate()
    assert "The plan's claims" in out, err
    # An anonymous archive has no path that leads back to the first home.
    lab("zip", "experiment:study", "--anonymous", f"--archive_name={second.cwd}/study.zip")

    second("add", "repo:paper", "--zip=study.zip")
    assert second.json("trace", "paper:experiment:study")["variants"]
    # On a busy machine the claim, unlike the finding, can go either way.
    out, _ = second.start(
        "replay", "experiment:study", "--trust", "--out=json", env=env
    ).communicate()
    result = json.loads(out)
    (claim,) = result["claims"]
    assert result["return"] == (3 if claim["outcome"] == "broken" else 0)
    assert claim["max"] == 0.05 and claim["ratio"] < 0.5
    assert [v["status"] for v in result["variants"]] == ["ok"] * 4
    assert result["conclusions"][0]["replayed"]["ratio"] == claim["ratio"]


def run_once(ckx, command, *flags, **variables):
    """The row of one run."""
    settings = [f"--env.{name}={value}" for name, value in variables.items()]
    arguments = [f"--cmd_key={command}", "--repetitions=1", *flags, *settings]
    result = ckx.json("benchmark", "program:caffe", *arguments)
    (row,) = ckx.rows(result["experiment"])
    assert row["status"] == "ok"
    return {**row, "shown": ckx("show", result["experiment"]).stdout}


@pytest.fixture
def simulated(driver):
    return [f"--env.{name}={value}" for name, value in driver.items()]


@pytest.mark.parametrize("policy", support.POLICIES)
def test_start_up_where_kernel_creation_compiles(lab, simulated, policy, source, tmp_path):
    log = tmp_path / "compilations"
    settings = {
        "VIENNACL_CACHE_PATH": f"{tmp_path}/cache/",
        "CLSIM_COMPILE_AT": "kernels",
        "CLSIM_COMPILE_MS": COMPILE_MS,
        "CLSIM_LOG": log,
    }
    flags = simulated + ([] if policy == "launched" else [f"--deps.clcache={policy}"])
    cold, warm = (run_once(lab, "startup_gpu", *flags, **settings) for _ in range(2))

    files = (source / "packages/lib-caffe/opencl/kernels").glob("*.cl")
    kernels = sum(path.read_text().count("kernel void ") for path in files)
    assert cold["kernel_count"] == warm["kernel_count"] == kernels
    assert len(log.read_text().splitlines()) == kernels * (2 if policy == "original" else 1)
    assert (cold["cache_hit"], warm["cache_hit"]) == (0, 1)
    assert cold["parts.create kernels"] >= kernels * COMPILE_MS / 1000
    assert cold["parts.save"] > warm["parts.save"] == 0
    for row in cold, warm:
        seconds = [row[f"parts.{part}"] for part in PARTS]
        assert min(seconds) >= 0 and sum(seconds) == pytest.approx(row["execution_time"])
        assert row["execution_time"] < row["wall_time"]
        assert f"kernel cache {policy} (path set)" in " ".join(row["shown"].split())


def test_no_path_means_nothing_is_saved(lab, simulated):
    row = run_once(lab, "startup_gpu", *simulated)
    assert row["cache_hit"] == row["parts.save"] == 0
    assert "kernel cache launched (no path)" in " ".join(row["shown"].split())


@pytest.mark.unsanitized
def test_the_launched_binary_serves_any_later_net(lab, tmp_path):
    """PoCL unpacks a binary into its own cache, a folder for each kernel and local size."""

    def machine_code(command, name, net=NET % (1, 'type: "ReLU"')):
        (tmp_path / "net").write_text(net)
        settings = {
            "OCL_ICD_VENDORS": "pocl.icd",
            "POCL_CACHE_DIR": tmp_path / name,
            "VIENNACL_CACHE_PATH": f"{tmp_path}/cache/",
            "CK_CAFFE_MODEL_FILE": tmp_path / "net",
        }
        run_once(lab, command, **settings)
        return {path.parts[-3:] for path in (tmp_path / name).glob("*/*/*/*/*.so")}

    saved = machine_code("time_gpu", "cold")
    assert len({kernel for kernel, _, _ in saved}) > 10
    assert machine_code("startup_gpu", "idle") == saved
    layer = 'type: "Convolution" convolution_param { num_output: 8 kernel_size: 3 pad: 1 }'
    assert machine_code("time_gpu", "other net", NET % (16, layer)) == saved


def test_without_opencl_the_cpu_still_runs(lab, tmp_path):
    (tmp_path / "net").write_text(NET % (1, 'type: "ReLU"'))
    row = run_once(lab, "time_cpu", "--deps.lib-opencl=none", CK_CAFFE_MODEL_FILE=tmp_path / "net")
    assert row["time_fw_s"] > 0
