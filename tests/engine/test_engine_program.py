"""The program's commands, variables, files and exit status, and the packages' install scripts."""

import subprocess

import caffe_workload
import numpy as np
import pytest

NET = """name: "small"
layer { name: "data" type: "Input" top: "data" input_param { shape { dim: [2, 3, 40, 40] } } }
layer { name: "conv" type: "Convolution" bottom: "data" top: "a/conv"
        convolution_param { num_output: 32 kernel_size: 5 } }
layer { name: "relu" type: "ReLU" bottom: "a/conv" top: "a/conv" }
layer { name: "fc" type: "InnerProduct" bottom: "a/conv" top: "fc"
        inner_product_param { num_output: 4 } }
"""


def test_timer_file(caffe, backend):
    timer = caffe.time(backend, model=NET, batch=5, iterations=3)
    assert timer["execution_time"] == timer["time_total_s"] > 0
    assert timer["time_fw_s"] == pytest.approx(timer["execution_time"] / 3)
    assert timer["time_fw_ms"] == pytest.approx(timer["time_fw_s"] * 1e3)
    assert timer["time_total_ms"] == pytest.approx(timer["time_total_s"] * 1e3)
    assert timer["time_setup_s"] > 0 and timer["time_first_pass_s"] > 0
    assert timer["memory_bytes"] == 4 * 5 * (3 * 40 * 40 + 2 * 32 * 36 * 36 + 4)
    assert timer["memory_mbytes"] == pytest.approx(timer["memory_bytes"] / 1e6)
    assert timer["parameter_count"] == 32 * 75 + 32 + 4 * 32 * 36 * 36 + 4
    real = [timer[f"REAL_ENV_CK_CAFFE_{key}"] for key in ("BATCH_SIZE", "ITERATIONS", "MODEL")]
    assert real == ["5", "3", "small"]

    layers = timer["per_layer_info"]
    assert [layer["label"] for layer in layers] == ["00: data", "01: conv", "02: relu", "03: fc"]
    assert [layer["time_s"] > 0 for layer in layers] == [False, True, False, True]
    assert sum(layer["time_s"] for layer in layers) <= timer["time_fw_s"]


@pytest.mark.parametrize("name", ["native", "openblas"])
def test_backward_passes_are_timed_on_request(caffe, name):
    assert "time_bw_s" not in caffe.time(name, model=NET)
    timer = caffe.time(name, model=NET, backward=1, iterations=3)
    assert timer["time_fwbw_s"] == pytest.approx(timer["time_fw_s"] + timer["time_bw_s"])
    assert timer["execution_time"] == pytest.approx(3 * timer["time_fwbw_s"])
    assert timer["time_bw_ms"] == pytest.approx(timer["time_bw_s"] * 1e3)
    assert timer["time_fwbw_ms"] == pytest.approx(timer["time_fwbw_s"] * 1e3)
    for start, direction, key in (0, "forward", "time_fw_s"), (1, "backward", "time_bw_s"):
        layers = timer["per_layer_info"][start::2]
        assert [(layer["index"], layer["direction"]) for layer in layers] == [
            (index, direction) for index in range(4)
        ]
        assert [layer["time_s"] > 0 for layer in layers] == [False, True, True, True]
        assert sum(layer["time_s"] for layer in layers) <= timer[key]


def test_backward_passes_are_unavailable_on_opencl(caffe):
    assert "only on the CPU" in caffe.error("time gpu", status=77, model=NET, backward=1)


def test_a_layer_in_place_on_the_input(caffe, backend):
    model = NET.replace(
        'layer { name: "conv"',
        'layer { name: "tanh" type: "TanH" bottom: "data" top: "data" } layer { name: "conv"',
    )
    images = np.full((1, 3, 8, 8), 0.5, np.float32)
    found = caffe.forward(backend, ["data"], model=model, input=images)["data"]
    np.testing.assert_allclose(found, np.tanh(images), rtol=1e-5)
    assert caffe.time(backend, model=model)["per_layer_info"][1]["time_s"] > 0


def test_it_says_what_ran(caffe):
    ran_on = caffe.time("native", model=NET, threads=2)["ran_on"]
    assert ran_on.startswith("native kernels (") and ran_on.endswith("), 2 threads")
    assert caffe.time("openblas", model=NET)["ran_on"].endswith("), 1 thread")
    assert caffe.time("openblas", model=NET, threads=2)["ran_on"].endswith("), 2 threads")
    ran_on = caffe.time("opencl", model=NET, threads=1, OCL_ICD_VENDORS="pocl.icd")["ran_on"]
    assert ran_on.endswith(
        "(a CPU), 1 compute unit, weights in host memory, kernel cache launched (no path)"
    )


def test_any_name_gives_valid_json(caffe):
    model = NET.replace('name: "fc"', r'name: "é\"\\\n\001\xff\355\240\200%s"')
    label = caffe.time("openblas", model=model)["per_layer_info"][3]["label"]
    assert label == '03: é"\\\n\x01' + "\ufffd" * 4 + "%s"


def test_forward_saves_the_outputs_or_the_named_blobs(caffe, tmp_path):
    caffe.ok("forward cpu", model=NET, output_dir="new/outputs")
    assert [path.name for path in (tmp_path / "new/outputs").iterdir()] == ["fc.npy"]
    caffe.ok("forward cpu", model=NET, output_dir="named", blobs="a/conv, data,data")
    assert {path.name for path in (tmp_path / "named").iterdir()} == {"a_conv.npy", "data.npy"}
    assert np.load(tmp_path / "named/a_conv.npy").shape == (2, 32, 36, 36)


def test_blobs_may_not_share_a_file(caffe):
    model = NET.replace('top: "fc"', 'top: "a_conv"')
    assert "would both be saved" in caffe.error("forward cpu", model=model, blobs="a_conv,a/conv")


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"batch": "0"}, "CK_CAFFE_BATCH_SIZE must be a whole number from 1"),
        ({"batch": "9" * 30}, "CK_CAFFE_BATCH_SIZE"),
        ({"batch": "1000000"}, "layer 'data' at line 2: its top has shape 1000000x3x40x40"),
        ({"iterations": "1.5"}, "CK_CAFFE_ITERATIONS"),
        ({"threads": "two\nlines"}, "not 'two?lines'"),
        ({"backward": "2"}, "CK_CAFFE_BACKWARD"),
        ({"backend": "mkl"}, "must be native or openblas, not 'mkl'"),
        ({"opencl_tuning": "fast"}, "must be cpu or gpu"),
        ({"CK_COMPUTE_DEVICE_ID": "-1"}, "CK_COMPUTE_DEVICE_ID"),
        ({"CK_COMPUTE_DEVICE_ID": "63"}, "no OpenCL device 63"),
        ({"CK_COMPUTE_PLATFORM_ID": "63"}, "no OpenCL platform 63"),
        ({"blobs": "fc,nope"}, "no blob 'nope'"),
        ({"weights": "absent"}, "absent: No such file"),
        ({"input": "."}, ".: not a regular file"),
        ({"output_dir": "model.file/below"}, "cannot create model.file/below"),
    ],
)
def test_bad_settings_leave_no_files(caffe, tmp_path, settings, words):
    (tmp_path / "tmp-ck-timer.json").write_text("{}")
    command = "forward cpu" if {"output_dir", "backend"} & set(settings) else "forward gpu"
    assert words in caffe.error(command, model=NET, **settings)
    assert [path.name for path in tmp_path.iterdir()] == ["model.file"]


def test_usage(caffe):
    assert "CK_CAFFE_MODEL_FILE" in caffe.error("time cpu")
    assert caffe.run("time").returncode == caffe.run("").returncode == 2


def test_no_opencl_driver(caffe, tmp_path):
    (tmp_path / "vendors").mkdir()
    settings = {"model": NET, "OCL_ICD_VENDORS": tmp_path / "vendors"}
    assert "pocl-opencl-icd" in caffe.error("time gpu", status=77, **settings)
    assert caffe.time("openblas", **settings)["time_fw_s"] > 0


def test_build_without_unified_memory(caffe, cflags, tmp_path):
    wanted = caffe.forward("opencl", ["fc"], model=NET)["fc"]
    caffe.program = caffe_workload.build(
        tmp_path / "build", ["-O0", *cflags], "", DISABLE_DEVICE_HOST_UNIFIED_MEMORY="ON"
    )
    np.testing.assert_allclose(caffe.forward("opencl", ["fc"], model=NET)["fc"], wanted, atol=1e-4)
    assert ", weights copied, " in caffe.timer()["ran_on"]


def test_alexnet_package(caffe, source, tmp_path):
    variables = caffe_workload.environment({"INSTALL_DIR": tmp_path / "a model"})
    subprocess.run([source / "packages/caffemodel-alexnet/install.sh"], env=variables, check=True)
    installed = {"CK_ENV_MODEL_CAFFE_FILE": tmp_path / "a model/deploy.prototxt"}
    assert caffe.time("openblas", iterations=1, **installed)["parameter_count"] == 60_965_224
    assert caffe.describe(NET, **installed)["name"] == "small"
