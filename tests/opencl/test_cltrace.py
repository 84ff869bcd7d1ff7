"""The tracer, on programs whose calls are known."""

import collections
import pathlib
import re
import resource
import signal
import subprocess
import sys
import time

import pytest
from opencl_support import MODES, PROGRAMS, SHARED, compile_c, run, tracing

SESSION = {
    "clGetPlatformIDs": 1,
    "clGetDeviceIDs": 1,
    "clCreateContext": 1,
    "clCreateCommandQueue": 1,
    "clReleaseCommandQueue": 1,
    "clReleaseContext": 1,
}
PLAIN = {
    **SESSION,
    "clCreateProgramWithSource": 1,
    "clBuildProgram": 1,
    "clCreateKernel": 2,
    "clCreateBuffer": 1,
    "clSetKernelArg": 2,
    "clEnqueueWriteBuffer": 1,
    "clEnqueueNDRangeKernel": 5,
    "clFinish": 1,
    "clEnqueueReadBuffer": 2,
    "clReleaseMemObject": 1,
    "clReleaseKernel": 1,
    "clReleaseProgram": 1,
}
INVALID_VALUE, INVALID_KERNEL_NAME, PROFILING_INFO_NOT_AVAILABLE = -30, -46, -7

every_mode = pytest.mark.parametrize("mode", MODES)


def test_exports_the_whole_api_and_needs_no_opencl_library(tracer):
    header = pathlib.Path("/usr/include/CL/cl.h").read_text()
    declared = set(re.findall(r"^\s*(cl[A-Z]\w+)\s*\(", header, re.MULTILINE))
    symbols = subprocess.check_output(["nm", "-Dj", "--defined-only", tracer], text=True).split()
    exported = {name for name in symbols if not name.startswith("_")}
    assert exported == declared | {"clGetLayerInfo", "clInitLayer"}
    assert "OpenCL" not in subprocess.check_output(["ldd", tracer], text=True)


@every_mode
def test_counts_are_exact(play, pocl, reader, folder, mode):
    assert play(pocl, "plain", mode=mode).stdout == f"36 {INVALID_VALUE} 1\n"
    totals = reader.totals(folder)
    assert totals.counts == PLAIN
    assert totals.summary["processes"] == 1
    assert {name: row["bytes"] for name, row in totals.calls.items() if row["bytes"]} == {
        "clCreateBuffer": 256,
        "clEnqueueWriteBuffer": 32,
        "clEnqueueReadBuffer": 256,
    }
    waits = {name for name, row in totals.calls.items() if row["wait_ns"]}
    assert waits == {"clFinish", "clEnqueueReadBuffer"}
    assert totals.kernels["add"]["count"] == totals.kernels["add"]["timed"] == 5


def test_calls_carry_their_details(play, pocl, reader, folder):
    before = time.time_ns()
    play(pocl, "plain")
    after = time.time_ns()
    calls = reader.calls(folder)
    moments = [before, *(call[edge] for call in calls for edge in ("start", "end")), after]
    assert moments == sorted(moments)
    assert [(call["call"], call["result"]) for call in calls if call["result"]] == [
        ("clEnqueueReadBuffer", INVALID_VALUE),
        ("clCreateKernel", INVALID_KERNEL_NAME),
    ]
    last = {call["call"]: call for call in calls}
    assert last["clBuildProgram"]["options"] == "-DNOTE=1"
    assert last["clCreateProgramWithSource"]["source"]["1"] == " { v[get_global_id(0)] += n; }"
    assert last["clSetKernelArg"]["arg_value"] == (7).to_bytes(4, sys.byteorder).hex()
    launch = last["clEnqueueNDRangeKernel"]
    assert (launch["name"], launch["gws"], launch["lws"]) == ("add", [64], [16])
    assert (launch["queue"], launch["event"]) == (last["clCreateCommandQueue"]["queue"], "0")
    assert 0 < launch["device_end"] - launch["device_start"] < after - before


def test_arguments_are_exact_across_blocks(play, simulator, reader, folder):
    count, bits = 25_000, sys.maxsize.bit_length() + 1
    play(simulator, "arguments", count)
    (file,) = folder.iterdir()
    assert file.stat().st_size > 1 << 20  # several blocks of the largest size
    calls = reader.calls(folder, "clSetKernelArg")[-2 * count :]
    assert [call["arg_value"] for call in calls[::2]] == [
        bytes((i + j) % 256 for j in range(1 + i % 17)).hex() for i in range(count)
    ]
    patterns = [2**bits - 1, 2 ** (bits - 1), (2**bits - 1) // 11 * 7]
    assert [int(call["arg_value_ptr"], 16) for call in calls[1::2]] == [
        patterns[i % 3] >> i % bits for i in range(count)
    ]


def test_bytes_of_every_kind_of_transfer(play, pocl, reader, folder):
    play(pocl, "transfers")
    totals = reader.totals(folder)
    assert {name: row["bytes"] for name, row in totals.calls.items() if row["bytes"]} == {
        "clCreateImage": 8 * 8 * 16,
        "clEnqueueFillBuffer": 1024,
        "clEnqueueCopyBuffer": 40,
        "clEnqueueReadBufferRect": 4 * 3,
        "clEnqueueReadImage": 4 * 3 * 16,
        "clEnqueueSVMMemcpy": 100,
        "clEnqueueMapBuffer": 24,
    }
    assert totals.counts["clSVMAlloc"] == totals.counts["clSVMFree"] == 1
    assert "clGetImageInfo" not in totals.counts


@every_mode
def test_program_sees_no_change_and_is_not_made_to_wait(
    play, known_calls, pocl, reader, folder, mode
):
    untraced = run([known_calls, "observe"], pocl).stdout
    assert untraced.count(f"profiling {PROFILING_INFO_NOT_AVAILABLE}") == 4
    assert play(pocl, "observe", mode=mode).stdout == untraced
    assert reader.totals(folder).kernels["add"]["timed"] == 5


def test_adds_no_waits_and_no_binary_queries(known_calls, tracer, pocl, reader, tmp_path):
    """A second copy, as a layer under the preloaded one, sees what the first one adds."""
    below = tmp_path / "below.so"
    below.write_bytes(tracer.read_bytes())
    folder = tmp_path / "trace"
    run([known_calls, "plain"], pocl, tracing(tracer, "preload", folder), {"OPENCL_LAYERS": below})
    upper, lower = sorted((reader.totals(file).counts for file in folder.iterdir()), key=len)
    assert upper == PLAIN
    added = collections.Counter(lower) - collections.Counter(upper)
    assert set(added) == {
        "clGetKernelInfo",
        "clGetEventInfo",
        "clGetEventProfilingInfo",
        "clReleaseEvent",
    }
    assert added["clReleaseEvent"] == 7


@pytest.mark.parametrize("driver", ["simulator", "pocl"])
def test_threads(play, reader, folder, driver, request):
    play(request.getfixturevalue(driver), "threads", 1000)
    calls = reader.calls(folder)
    starts = [call["start"] for call in calls]
    assert starts == sorted(starts)
    launches = [call for call in calls if call["call"] == "clEnqueueNDRangeKernel"]
    assert list(collections.Counter(call["thread"] for call in launches).values()) == [1000] * 8
    assert all("device_end" in call for call in launches)


@every_mode
def test_children(play, simulator, reader, folder, mode):
    play(simulator, "children", mode=mode)
    flushes = sorted(reader.totals(file).counts["clFlush"] for file in folder.iterdir())
    assert flushes == [1, 2, 3]
    parent = reader.calls(folder)[0]["process"]
    in_parent = [call["process"] == parent for call in reader.calls(folder, "clFlush")]
    assert in_parent == [False] * 5 + [True]


@every_mode
def test_call_from_a_callback_nests(play, simulator, reader, folder, mode):
    play(simulator, "callback", mode=mode)
    outer, inner = reader.calls(folder)[5:7]
    assert (outer["call"], inner["call"]) == ("clBuildProgram", "clGetProgramInfo")
    assert outer["start"] <= inner["start"] <= inner["end"] <= outer["end"]
    assert outer["thread"] == inner["thread"]
    assert reader.totals(folder).counts["clGetProgramInfo"] == 1


@every_mode
def test_killed_program_leaves_every_call(play, simulator, reader, folder, mode):
    play(simulator, "killed", 5000, mode=mode, status=-signal.SIGKILL)
    totals = reader.totals(folder)
    simulated_ns = 100
    assert totals.kernels["add"]["device_ns"] == 5000 * simulated_ns
    assert totals.summary["unfinished"] == 1
    last = [(call["call"], call["finished"]) for call in reader.calls(folder)[-2:]]
    assert last == [("clBuildProgram", 0), ("clGetProgramInfo", 1)]


def test_times_are_collected_at_exit(play, simulator, reader, folder):
    play({**simulator, "LSAN_OPTIONS": "detect_leaks=0"}, "leave")
    assert reader.totals(folder).kernels["add"]["timed"] == 1


def test_program_that_closes_descriptors_and_moves(
    known_calls, tracer, simulator, reader, folder, tmp_path
):
    relative = {**tracing(tracer, "both", folder), "CKX_TRACE_DIR": folder.name}
    run([known_calls, "detach", 50000], simulator, relative, cwd=tmp_path)
    assert reader.totals(folder).counts == {**SESSION, "clFlush": 50000}
    assert (tmp_path / "own").read_bytes() == b""


def test_no_file_without_calls_or_without_the_variable(
    play, known_calls, tracer, simulator, folder
):
    play(simulator)
    unset = tracing(tracer, "both", folder)
    del unset["CKX_TRACE_DIR"]
    assert run([known_calls, "plain"], simulator, unset, cwd=folder).stderr == ""
    assert list(folder.iterdir()) == []


def test_layer_listed_twice(known_calls, tracer, simulator, reader, folder):
    twice = {**tracing(tracer, "layer", folder), "OPENCL_LAYERS": f"{tracer}:{tracer}"}
    run([known_calls, "plain"], simulator, twice)
    assert reader.totals(folder).counts == PLAIN


def test_preloading_reaches_a_plug_in(tracer, pocl, reader, folder, tmp_path, cflags):
    """Its libOpenCL is outside the global scope, where RTLD_NEXT looks."""
    source = PROGRAMS / "known_calls.c"
    plug_in = compile_c(tmp_path / "plug.so", cflags, *SHARED, source, "-lOpenCL")
    script = "import ctypes as c, sys; c.CDLL(sys.argv[1]).main(2, (c.c_char_p * 2)(b'', b'plain'))"
    run([sys.executable, "-c", script, plug_in], pocl, tracing(tracer, "preload", folder))
    assert reader.totals(folder).counts == PLAIN


@pytest.mark.parametrize("room", [0, 100, 3500, 100_000])
def test_full_disk(known_calls, tracer, simulator, reader, folder, tmp_path, cflags, room):
    shim = compile_c(tmp_path / "full.so", cflags, *SHARED, PROGRAMS / "full_disk.c")
    traced = tracing(tracer, "both", folder)
    traced["LD_PRELOAD"] += f" {shim}"
    done = run([known_calls, "threads", 1000], simulator, traced, {"DISK_BYTES": room})
    summary = reader.totals(folder).summary
    assert summary["incomplete"] == 1
    assert (summary["calls"] > 100) == (room == 100_000)
    assert ("No space left" in done.stderr) == (room <= 100)
    reader.text("trim", folder)
    assert reader.totals(folder).summary == summary


def test_file_size_limit_does_not_kill_the_program(play, simulator, reader, folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    play(simulator, "flush", 100_000, preexec_fn=limit)
    totals = reader.totals(folder)
    assert totals.summary["incomplete"] == 1
    assert 1000 < totals.counts["clFlush"] < 100_000


def test_missing_directory_is_reported_once(known_calls, tracer, simulator, folder):
    traced = tracing(tracer, "both", folder)
    folder.rmdir()
    (line,) = run([known_calls, "threads", 10], simulator, traced).stderr.splitlines()
    assert str(folder) in line and "No such file" in line


def test_trimming_keeps_every_call(play, simulator, reader, folder):
    play(simulator, "threads", 200)
    (file,) = folder.iterdir()
    calls, size = reader.calls(folder), file.stat().st_size
    reader.text("trim", folder)
    assert list(folder.iterdir()) == [file]
    assert reader.calls(folder) == calls
    trimmed = file.read_bytes()
    assert len(trimmed) < size
    reader.text("trim", folder)
    assert file.read_bytes() == trimmed
