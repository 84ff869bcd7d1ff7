"""Fixtures shared by every test folder."""

import os
import pathlib
import shlex

import pytest
from driver import Ckx

SOURCE = pathlib.Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def source():
    return SOURCE


@pytest.fixture(scope="session")
def data():
    """Other people's real files, which live outside the project."""
    folder = pathlib.Path(os.environ.get("CKX_TEST_DATA", SOURCE.parent / "shared" / "data"))
    if not folder.is_dir():
        reason = f"no real data at {folder}; set CKX_TEST_DATA"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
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


@pytest.fixture(scope="session")
def caffe_ckx(build, tmp_path_factory):
    """As ckx, but one home for all tests, so that the engine is compiled once."""
    return Ckx(build / "ckx", tmp_path_factory.mktemp("caffe"))
