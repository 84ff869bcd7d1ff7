"""`import ckx` after `make install`."""

import os
import pathlib
import subprocess

import pytest

PYTHON = "/usr/bin/python3"
WHICH_PROGRAM = "import os, ckx._program as p; print(os.path.realpath(p.find()))"


@pytest.fixture
def run(tmp_path):
    def as_a_new_user(*command, **variables):
        env = {"HOME": str(tmp_path / "my home"), "PATH": os.environ["PATH"], **variables}
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return as_a_new_user


@pytest.fixture
def make(run, build):
    return lambda *arguments: run("make", "-s", "-C", build, f"PYTHON={PYTHON}", *arguments)


def files_in(folder):
    return [path for path in folder.rglob("*") if not path.is_dir()]


def test_a_users_own_prefix_needs_no_setting_and_uninstalls(run, make, tmp_path):
    prefix = tmp_path / "my home/.local"
    assert "PYTHONPATH" not in make("install", f"prefix={prefix}")
    assert run(PYTHON, "-c", WHICH_PROGRAM) == str(prefix / "bin/ckx")
    make("uninstall", f"prefix={prefix}")
    assert files_in(tmp_path) == []


def test_the_default_prefix_is_staged_where_python_looks(run, make, tmp_path):
    stage = tmp_path / "stage"
    assert "PYTHONPATH" not in make("install", "prefix=/usr/local", f"DESTDIR={stage}")
    assert all(path.is_relative_to(stage / "usr/local") for path in files_in(tmp_path))
    code = "import site\nfor d in site.getsitepackages(): site.addsitedir('stage' + d)\n"
    assert run(PYTHON, "-Sc", code + WHICH_PROGRAM) == str(stage / "usr/local/bin/ckx")


def test_another_prefix_is_told_what_to_set(run, make, tmp_path):
    prefix = tmp_path / "my prefix"
    advice = make("install", f"prefix={prefix}").rpartition("set: ")[2]
    assert all(path.is_relative_to(prefix) for path in files_in(tmp_path))
    found = run("sh", "-c", f'{advice}; {PYTHON} -c "$CODE"', CODE=WHICH_PROGRAM)
    assert pathlib.Path(found) == prefix / "bin/ckx"
