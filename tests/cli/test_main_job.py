"""program:caffe through the tool, from an installed copy."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from driver import Ckx

MAIN_JOB = ["benchmark", "program:caffe", "--repetitions=3"]
BRIEF = ["benchmark", "program:caffe", "--repetitions=1", "--env.CK_CAFFE_ITERATIONS=1"]


@pytest.fixture(scope="module")
def installed(build, tmp_path_factory):
    """Installed, and then moved, so that nothing can lead back to the checkout."""
    folder = tmp_path_factory.mktemp("installed")
    install = ["make", "-s", "-C", build, "install", f"DESTDIR={folder}/stage"]
    subprocess.run(install, check=True, capture_output=True)
    prefix = next(folder.glob("stage/**/bin/ckx")).parent.parent
    shutil.move(prefix, folder / "my prefix")
    assert not [path for path in (folder / "my prefix").rglob("*") if path.is_symlink()]
    return Ckx(folder / "my prefix/bin/ckx", folder)


def test_the_main_job_builds_once(installed):
    first = installed(*MAIN_JOB)
    assert "Compiling program:caffe" in first.stderr
    for words in ("3 runs", "95% interval", "experiment:caffe-"):
        assert words in first.stdout
    # Which layers are slowest, and in which unit, depends on the machine's load.
    assert re.search(r"Slowest layers:\n( +[a-z]+\d* +[\d.]+ [mµ]?s +\d+%\n){5}", first.stdout)
    assert "my prefix" in str(installed.path("program:caffe"))

    second = installed(*BRIEF, "--record_uoa=again")
    assert "Compiling" not in second.stderr and "Installing" not in second.stderr
    (row,) = installed.rows("again")
    assert row["parameter_count"] == 60965224
    assert row["execution_time"] == row["time_fw_s"] < row["wall_time"]


def test_opencl_on_a_cpu_says_so(installed):
    result = installed.json(*BRIEF, "--cmd_key=time_gpu", "--device=Portable")
    assert result["variants"][0]["device"]["type"] == "CPU"
    assert "(a CPU" in " ".join(installed("show", result["experiment"]).stdout.split())


@pytest.mark.parametrize("device", ["cpu", "0", "portable"])
def test_a_device_is_chosen_by_type_number_or_name(installed, device):
    outline = installed.json(*BRIEF, "--cmd_key=time_gpu", f"--device={device}", "--dry_run")
    assert outline["variants"][0]["device"]["name"]
    assert "--device=0 is" in installed.error(*BRIEF, "--cmd_key=time_gpu", "--device=nosuch")


def test_with_no_driver_the_cpu_works_and_the_gpu_says_what_to_install(installed, tmp_path):
    env = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert "pocl-opencl-icd" in installed.error(*BRIEF, "--cmd_key=time_gpu", env=env)
    result = installed.json(*BRIEF, "--vary=cmd_key=time_cpu,time_gpu", env=env)
    assert [variant["status"] for variant in result["variants"]] == ["ok", "unavailable"]


def test_two_factors_fit_80_columns(installed):
    factors = ["--vary=cmd_key=time_cpu,time_gpu", "--vary=env.CK_CAFFE_BATCH_SIZE=1,4"]
    printed = installed(*BRIEF, *factors, "--repetitions=2").stdout
    assert max(map(len, printed.splitlines())) <= 80
    assert "Compared with time_cpu" in printed


@pytest.mark.parametrize("command", ["forward_cpu", "forward_gpu"])
def test_forward_takes_paths_from_the_callers_folder(installed, data, command):
    models = data / "caffe/models"
    shutil.copyfile(models / "fashion_mix.input.npy", installed.cwd / "in.npy")
    (installed.cwd / command).mkdir()
    installed(
        "run",
        "program:caffe",
        f"--cmd_key={command}",
        f"--env.CK_CAFFE_MODEL_FILE={models}/fashion_mix.prototxt",
        f"--env.CK_CAFFE_MODEL_WEIGHTS={models}/fashion_mix.caffemodel",
        "--env.CK_CAFFE_INPUT=in.npy",
        f"--env.CK_CAFFE_OUTPUT_DIR={command}",
    )
    expected = np.load(models / "fashion_mix.prob.npy")
    np.testing.assert_allclose(np.load(installed.cwd / command / "prob.npy"), expected, atol=1e-4)


def test_the_engines_message_reaches_the_user(installed):
    installed.write("bad.prototxt", 'layer { name: "odd" type: "Nonesuch" }')
    assert "odd" in installed.error(*BRIEF, "--env.CK_CAFFE_MODEL_FILE=bad.prototxt")
