"""What each instruction-set level is made of, and what it does on CPUs that are emulated."""

import pathlib
import platform
import re
import shutil
import subprocess

import caffe_workload
import numpy as np
import pytest

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="the levels are x86-64's")

NET = """input: "data" input_shape { dim: [1, 16, 12, 12] }
layer { name: "conv" type: "Convolution" bottom: "data" top: "conv"
        convolution_param { num_output: 16 kernel_size: 3 } }"""


def test_sgemm(caffe, backend, cflags, tmp_path):
    if backend.startswith("opencl"):
        pytest.skip("only the CPU back ends offer SGEMM")
    source = pathlib.Path(__file__).with_name("sgemm_check.c")
    flags = [f"-I{caffe_workload.PACKAGE}", *cflags]
    caffe.program = caffe_workload.link(caffe.program.parent, tmp_path / "check", [source], flags)
    kind, threads = "openblas" if backend == "openblas" else "native", 1 + 2 * ("3" in backend)
    done = caffe.run(f"{kind} {threads}")
    assert (done.stdout, done.stderr) == ("180\n", "")


def instructions(path):
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", path], text=True)
    return "\n".join(re.findall(r"^ *[0-9a-f]+:\t(.*)", listing, re.MULTILINE))


@x86_only
@pytest.mark.parametrize(
    "level, present, absent",
    [
        ("baseline", r"^mulps", r"^v|%[yz]mm|^(pmulld|pminsd|blendvps|pshufb)"),
        ("sse4.2", r"^pmulld|^pminsd|^blendvps", r"^v|%[yz]mm"),
        ("avx2", r"^vfmadd\d+ps .*%ymm", r"%zmm"),
        ("avx512", r"^vfmadd\d+ps .*%zmm(2\d|3\d)", None),
    ],
)
def test_disassembly(level_program, level, present, absent):
    """Every AVX instruction's name starts with v."""
    code = instructions(level_program(level).parent / "install/lib/libcaffe.a")
    assert re.search(present, code, re.MULTILINE)
    assert not (absent and re.search(absent, code, re.MULTILINE))


@x86_only
@pytest.mark.parametrize(
    "level, cpu, lacks",
    [
        ("baseline", "Opteron_G1", None),
        ("sse4.2", "Opteron_G1", "sse3|ssse3"),
        ("sse4.2", "Nehalem", None),
        ("avx2", "Nehalem", "avx"),
        ("avx2", "SandyBridge", "avx2"),
        ("avx512", "Opteron_G1", "sse3|ssse3"),
        ("avx512", "Nehalem", "avx"),
    ],
)
@pytest.mark.unsanitized
def test_on_an_older_cpu(caffe, level_program, cflags, level, cpu, lacks):
    if any("sanitize" in flag for flag in cflags):
        pytest.skip("the sanitizers do not run under emulation")
    if not shutil.which("qemu-x86_64"):
        pytest.skip("no emulator (Debian: qemu-user)")
    wanted = caffe.forward("openblas", ["conv"], model=NET)["conv"]
    (caffe.folder / "program").symlink_to(level_program(level))
    caffe.program = "qemu-x86_64"
    done = caffe.run(f"-cpu {cpu} ./program forward cpu", model=NET)
    assert done.returncode == (77 if lacks else 0), done.stderr
    if lacks:
        assert re.search(f"built for ({lacks}), which this CPU lacks\n$", done.stderr)
    else:
        np.testing.assert_allclose(np.load(caffe.folder / "conv.npy"), wanted, atol=1e-4)


def test_a_build_without_openblas_or_opencl(caffe, level_program):
    caffe.program = level_program("baseline")
    assert "blas" not in subprocess.check_output(["ldd", caffe.program], text=True)
    assert "libopenblas-dev" in caffe.error("time cpu", status=77, model=NET, backend="openblas")
    for command in "time gpu", "startup gpu":
        assert "ocl-icd-opencl-dev" in caffe.error(command, status=77, model=NET)
    assert caffe.time("native", model=NET)["time_fw_s"] > 0


def test_an_unknown_level_is_refused(tmp_path):
    done = subprocess.run(
        [caffe_workload.PACKAGE / "install.sh"],
        cwd=tmp_path,
        env=caffe_workload.environment({"CK_CAFFE_ISA": "mmx", "CK_ENV_LIB_OPENCL_SET": 0}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "not 'mmx'" in done.stderr
    assert list(tmp_path.iterdir()) == []
