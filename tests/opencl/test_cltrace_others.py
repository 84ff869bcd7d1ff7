"""The tracer, on programs whose OpenCL calls other people wrote."""

import subprocess
import sys

from opencl_support import PROGRAMS, run, tracing


def assert_cold_then_warm(cold, warm):
    assert cold.counts["clCreateProgramWithSource"] >= 1
    assert "clCreateProgramWithBinary" not in cold.counts
    assert warm.counts["clCreateProgramWithBinary"] == cold.counts["clCreateProgramWithSource"]
    assert "clCreateProgramWithSource" not in warm.counts
    assert cold.kernels and cold.kernels.keys() == warm.kernels.keys()
    for kernel in [*cold.kernels.values(), *warm.kernels.values()]:
        assert kernel["timed"] == kernel["count"] and kernel["device_ns"] > 0


def test_opencv_dnn(tracer, reader, pocl, tmp_path):
    """OpenCV opens the loader with dlopen, so only the layer sees it."""
    opencv = {
        "OPENCV_OPENCL_DEVICE": ":CPU:",
        "OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES": 1,
        "OPENCV_OPENCL_CACHE_DIR": tmp_path / "cache",
    }
    for state in ("cold", "warm"):
        traced = tracing(tracer, "both", tmp_path / state)
        done = run([sys.executable, PROGRAMS / "opencv_net.py"], pocl, opencv, traced)
        assert done.stdout.splitlines()[-1] == "[0.0, 2.0, 3.0, 0.0]"
    cold, warm = reader.totals(tmp_path / "cold"), reader.totals(tmp_path / "warm")
    assert_cold_then_warm(cold, warm)
    assert cold.kernels["ReLUForward"]["count"] == 1


def test_viennacl(tracer, reader, pocl, tmp_path):
    program = tmp_path / "viennacl_sum"
    subprocess.run(["c++", PROGRAMS / "viennacl_sum.cpp", "-o", program, "-lOpenCL"], check=True)
    for state in ("cold", "warm"):
        traced = tracing(tracer, "both", tmp_path / state)
        assert run([program], pocl, {"VIENNACL_CACHE_PATH": f"{tmp_path}/"}, traced).stdout == "7\n"
    cold, warm = reader.totals(tmp_path / "cold"), reader.totals(tmp_path / "warm")
    assert_cold_then_warm(cold, warm)
    assert sum(kernel["count"] for kernel in cold.kernels.values()) == 1
