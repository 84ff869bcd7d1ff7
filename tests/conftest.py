"""Fixtures shared by every test folder."""

import contextlib
import os
import pathlib
import platform
import shlex
import tempfile

import pytest
from driver import Ckx, skip_unless_ci
from oclgrind_support import Oclgrind
from servers import Absent, Slurm, Sshd

SOURCE = pathlib.Path(__file__).resolve().parent.parent


def pytest_configure(config):
    config.addinivalue_line(
        "markers",
        "unsanitized: CI runs it on the plain build: it cannot run under the sanitizers, or is long"
        " and takes paths that shorter tests take too",
    )


@pytest.fixture(scope="session")
def source():
    return SOURCE


@pytest.fixture(scope="session")
def data():
    """Other people's real files, which live outside the project."""
    folder = pathlib.Path(os.environ.get("CKX_TEST_DATA", SOURCE.parent / "shared" / "data"))
    if not folder.is_dir():
        skip_unless_ci(f"no real data at {folder}; set CKX_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def cflags():
    """Extra flags for C that the tests compile: -Werror and the sanitizers in CI."""
    return shlex.split(os.environ.get("CKX_TEST_CFLAGS", ""))


@pytest.fixture(scope="session")
def build():
    """The folder in which ckx was built."""
    return pathlib.Path(os.environ.get("CKX_TEST_BUILD", SOURCE / "build")).resolve()


@pytest.fixture
def ckx(build, tmp_path):
    """ckx with an empty home of its own, run from an empty folder."""
    return Ckx(build / "ckx", tmp_path)


@pytest.fixture
def other(build, tmp_path):
    """A second home and folder, which stand for another machine."""
    return Ckx(build / "ckx", tmp_path / "other machine")


@pytest.fixture(scope="session")
def caffe_ckx(build, tmp_path_factory):
    """As ckx, but one home for all tests, so that the engine is compiled once."""
    return Ckx(build / "ckx", tmp_path_factory.mktemp("caffe"))


@pytest.fixture
def oclgrind(tmp_path):
    """A strict OpenCL device: see oclgrind_support.py."""
    if not Oclgrind.DRIVER.exists():
        # Debian 13 does not have it.
        release = platform.freedesktop_os_release().get("VERSION_CODENAME")
        (skip_unless_ci if release == "bookworm" else pytest.skip)("Oclgrind is not installed")
    return Oclgrind(tmp_path / "oclgrind")


@contextlib.contextmanager
def serving(kind, build):
    # Not under pytest's folder, since a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="ckx-") as folder, contextlib.ExitStack() as stack:
        try:
            server = stack.enter_context(contextlib.closing(kind(pathlib.Path(folder), build)))
            server.launch()
        except Absent as absent:
            skip_unless_ci(str(absent))
        yield server


@pytest.fixture(scope="module")
def sshd(build):
    """A private sshd on loopback: see servers.py."""
    with serving(Sshd, build) as server:
        yield server


@pytest.fixture(scope="module")
def slurm(build):
    """A private Slurm on loopback, with two nodes and arrays of at most four tasks."""
    with serving(Slurm, build) as cluster:
        yield cluster
        cluster.drain()
