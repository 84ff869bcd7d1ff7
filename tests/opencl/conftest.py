"""Each program and library is built once for all the tests of this folder."""

import os

import opencl_support as support
import pytest


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return tmp_path_factory.mktemp("opencl")


@pytest.fixture(scope="session")
def tracer(built, cflags):
    return support.build_tracer(built, cflags)


@pytest.fixture(scope="session")
def reader(built, cflags, build):
    return support.build_reader(built, cflags, build / "libckx.a")


@pytest.fixture(scope="session")
def simulator(built, cflags):
    return support.build_simulator(built, cflags)


@pytest.fixture(scope="session")
def pocl(built):
    """PoCL alone, with a cache of its own. It and LLVM leak, so leaks are not looked for."""
    return {
        "OCL_ICD_VENDORS": "pocl.icd",
        "POCL_CACHE_DIR": built / "pocl-cache",
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0",
    }


@pytest.fixture(scope="session")
def known_calls(built, cflags):
    source = support.PROGRAMS / "known_calls.c"
    return support.compile_c(built / "known_calls", cflags, source, "-lOpenCL", "-pthread")


@pytest.fixture
def folder(tmp_path):
    """Where a test's trace goes."""
    return tmp_path / "trace"


@pytest.fixture
def play(known_calls, tracer, folder):
    """Traces a scene of known_calls.c on a driver."""

    def play(driver, *scene, mode="both", **options):
        traced = support.tracing(tracer, mode, folder)
        return support.run([known_calls, *scene], driver, traced, **options)

    return play
