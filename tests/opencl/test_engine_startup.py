"""The engine's use of the kernel cache, through ckx, on the simulated driver and on PoCL."""

import pytest
from opencl_support import POLICIES, build_simulator

PARTS = ("build", "create kernels", "first launches", "save")
QUICK_BUILD = "--deps.lib-caffe.env.CK_CAFFE_FLAGS=-O0"
COMPILE_MS = 20
NET = """input: "data" input_shape { dim: [%d, 3, 70, 70] }
layer { name: "it" bottom: "data" top: "out" %s }"""


def run(ckx, command, *flags, **variables):
    """The row of one run."""
    settings = [f"--env.{name}={value}" for name, value in variables.items()]
    arguments = [f"--cmd_key={command}", "--repetitions=1", QUICK_BUILD, *flags, *settings]
    result = ckx.json("benchmark", "program:caffe", *arguments)
    (row,) = ckx.rows(result["experiment"])
    assert row["status"] == "ok"
    return {**row, "shown": ckx("show", result["experiment"]).stdout}


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """Flags for the simulated driver, built without sanitizers so that ckx's probe can load it."""
    driver = build_simulator(tmp_path_factory.mktemp("simulator"), [])
    return [f"--env.{name}={value}" for name, value in driver.items()]


@pytest.mark.parametrize("policy", POLICIES)
def test_start_up_where_kernel_creation_compiles(caffe_ckx, simulated, policy, source, tmp_path):
    log = tmp_path / "compilations"
    settings = {
        "VIENNACL_CACHE_PATH": f"{tmp_path}/cache/",
        "CLSIM_COMPILE_AT": "kernels",
        "CLSIM_COMPILE_MS": COMPILE_MS,
        "CLSIM_LOG": log,
    }
    flags = simulated + ([] if policy == "launched" else [f"--deps.clcache={policy}"])
    cold, warm = (run(caffe_ckx, "startup_gpu", *flags, **settings) for _ in range(2))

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


def test_no_path_means_nothing_is_saved(caffe_ckx, simulated):
    row = run(caffe_ckx, "startup_gpu", *simulated)
    assert row["cache_hit"] == row["parts.save"] == 0
    assert "kernel cache launched (no path)" in " ".join(row["shown"].split())


def test_the_launched_binary_serves_any_later_net(caffe_ckx, tmp_path):
    """PoCL unpacks a binary into its own cache, a folder for each kernel and local size."""

    def machine_code(command, name, net=NET % (1, 'type: "ReLU"')):
        (tmp_path / "net").write_text(net)
        settings = {
            "OCL_ICD_VENDORS": "pocl.icd",
            "POCL_CACHE_DIR": tmp_path / name,
            "VIENNACL_CACHE_PATH": f"{tmp_path}/cache/",
            "CK_CAFFE_MODEL_FILE": tmp_path / "net",
        }
        run(caffe_ckx, command, **settings)
        return {path.parts[-3:] for path in (tmp_path / name).glob("*/*/*/*/*.so")}

    saved = machine_code("time_gpu", "cold")
    assert len({kernel for kernel, _, _ in saved}) > 10
    assert machine_code("startup_gpu", "idle") == saved
    layer = 'type: "Convolution" convolution_param { num_output: 8 kernel_size: 3 pad: 1 }'
    assert machine_code("time_gpu", "other net", NET % (16, layer)) == saved


def test_without_opencl_the_cpu_still_runs(caffe_ckx, tmp_path):
    (tmp_path / "net").write_text(NET % (1, 'type: "ReLU"'))
    row = run(caffe_ckx, "time_cpu", "--deps.lib-opencl=none", CK_CAFFE_MODEL_FILE=tmp_path / "net")
    assert row["time_fw_s"] > 0
