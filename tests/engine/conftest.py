"""Builds the workload by hand, once, and runs it as a user would."""

import fcntl
import functools
import json
import os
import pathlib
import shutil
import subprocess
import sys

import numpy as np
import pytest

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent / "bench"))

import caffe_workload  # noqa: E402

BACKENDS = {
    "native": ("cpu", {}),
    "native-3-threads": ("cpu", {"CK_CAFFE_THREADS": 3}),
    "openblas": ("cpu", {"CK_CAFFE_BACKEND": "openblas"}),
    "opencl": ("gpu", {}),
    "opencl-gpu-form": ("gpu", {"CK_CAFFE_OPENCL_TUNING": "gpu"}),
}

# Further builds, with the native back end alone: the level, and its flags. The last has AVX-512's
# vectors and tiles, made of whatever this CPU has.
LEVELS = {
    "baseline": ("baseline", "-O3 -march=native"),
    "sse4.2": ("sse4.2", "-O2"),
    "avx2": ("avx2", "-O2"),
    "avx512": ("avx512", "-O2"),
    "avx512-lowered": ("native", "-O1 -march=native -DCAFFE_LANES=16"),
}
# Unrolled kernels compile slowly with sanitizers, so only the narrowest and the widest get them.
SANITIZED = ("baseline", "avx512-lowered")
BACKENDS.update(dict.fromkeys(LEVELS, ("cpu", {})))


class Caffe:
    """The program in a folder of its own. `model=` stands for CK_CAFFE_MODEL_FILE, and so on."""

    SHORT = {"model": "MODEL_FILE", "weights": "MODEL_WEIGHTS", "batch": "BATCH_SIZE"}

    def __init__(self, program, folder, variables):
        self.program, self.folder, self.variables = program, folder, variables

    def as_file(self, name, value):
        """Text, bytes and arrays are saved first; anything else is a path or a plain value."""
        path = self.folder / f"{name}.{'npy' if name == 'input' else 'file'}"
        if isinstance(value, np.ndarray):
            np.save(path, value)
        elif isinstance(value, bytes):
            path.write_bytes(value)
        elif name == "model" and isinstance(value, str):
            path.write_text(value, encoding="utf-8")
        else:
            return value
        return path

    def run(self, command, **settings):
        variables = dict(self.variables)
        for name, value in settings.items():
            full = name if name.isupper() else "CK_CAFFE_" + self.SHORT.get(name, name.upper())
            variables[full] = self.as_file(name, value)
        return subprocess.run(
            [self.program, *command.split()],
            cwd=self.folder,
            env=caffe_workload.environment(variables),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
        )

    def ok(self, command, **settings):
        done = self.run(command, **settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def error(self, command, status=1, **settings):
        done = self.run(command, **settings)
        assert done.returncode == status, done.stderr
        assert done.stderr.startswith("caffe: ") and done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    def describe(self, model, **settings):
        return json.loads(self.ok("describe", model=model, **settings))

    def timer(self):
        return json.loads((self.folder / "tmp-ck-timer.json").read_text(encoding="utf-8"))

    def time(self, backend, **settings):
        device, variables = BACKENDS[backend]
        self.ok(f"time {device}", **variables, **settings)
        return self.timer()

    def forward(self, backend, blobs, **settings):
        device, variables = BACKENDS[backend]
        self.ok(f"forward {device}", blobs=",".join(blobs), **variables, **settings)
        files = {name: self.folder / f"{name.replace('/', '_')}.npy" for name in blobs}
        arrays = {name: np.load(path) for name, path in files.items()}
        for path in files.values():
            path.unlink()
        return arrays


@pytest.fixture(scope="session")
def build_once(tmp_path_factory):
    """Calls build(folder) in only one of pytest's processes, and gives them all its program."""
    base = tmp_path_factory.getbasetemp()
    common = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def once(name, build):
        with open(common / f"{name}.built", "a+") as note:
            fcntl.flock(note, fcntl.LOCK_EX)
            note.seek(0)
            if not (program := note.read()):
                note.write(program := str(build(tmp_path_factory.mktemp(name))))
        return pathlib.Path(program)

    return once


@pytest.fixture(scope="session")
def engine_program(build_once, cflags):
    optimise = "-O1 -march=native" if cflags else "-O3 -march=native"
    return build_once("engine", lambda folder: caffe_workload.build(folder, cflags, optimise))


@pytest.fixture(scope="session")
def engine_variables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    # PoCL and its compiler keep memory until the process ends.
    (folder / "leaks").write_text("leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\n")
    return {
        "POCL_CACHE_DIR": folder / "cache",
        "OPENBLAS_NUM_THREADS": 1,
        # The leak check misreads the thread-local storage of a library loaded with dlopen, as
        # the driver is, and then crashes now and then.
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":intercept_tls_get_addr=0",
        "LSAN_OPTIONS": f"suppressions={folder / 'leaks'}:print_suppressions=0",
    }


@pytest.fixture
def caffe(engine_program, engine_variables, tmp_path):
    return Caffe(engine_program, tmp_path, engine_variables)


@pytest.fixture(scope="session")
def level_program(build_once, cflags):
    def build(name, parent):
        isa, flags = LEVELS[name]
        alone = {"CK_ENV_LIB_OPENBLAS_SET": "0", "CK_ENV_LIB_OPENCL_SET": "0"}
        folder = parent / "with spaces"
        package = shutil.copytree(caffe_workload.PACKAGE, folder / "lib caffe")
        checks = [flag for flag in cflags if name in SANITIZED or "sanitize" not in flag]
        flags += " -O1" if any("sanitize" in flag for flag in checks) else ""
        return caffe_workload.build(folder, checks, flags, package, CK_CAFFE_ISA=isa, **alone)

    return lambda name: build_once(f"level {name}", functools.partial(build, name))


@pytest.fixture(params=list(BACKENDS))
def backend(request, caffe, level_program):
    """The name of a back end or a level, with `caffe` set to a program that has it."""
    if request.param in LEVELS:
        caffe.program = level_program(request.param)
        if caffe.run("").returncode == 77:
            pytest.skip(f"this CPU lacks {request.param}")
    return request.param


@pytest.fixture(scope="session")
def caffe_data(data):
    return data / "caffe"


@pytest.fixture(scope="session")
def expected(caffe_data):
    """What BVLC Caffe 1.0 reports for each net."""
    return json.loads((caffe_data / "expected.json").read_text())
