"""The study programs, built by ckx with the flags that the tests were given."""

import json
import shlex

import pytest

# Drivers and compilers keep memory until the process ends.
SANITIZERS = {"ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0:exitcode=99"}


@pytest.fixture(scope="session")
def study(caffe_ckx, cflags):
    def run(cid, *options, status=0):
        strict = [f"--flags={shlex.join(['-Wall', '-Wextra', *cflags])}"]
        strict += [f"--env.{name}={value}" for name, value in SANITIZERS.items() if "gemv" in cid]
        return caffe_ckx.json("benchmark", cid, "--repetitions=1", *strict, *options, status=status)

    return run


@pytest.fixture
def spoilt(caffe_ckx, source, tmp_path):
    """Makes a copy of a program with one piece of its source replaced, and returns its CID."""

    def copy(program, file, old, new):
        folder = source / "programs" / program
        files = {path.name: path.read_text() for path in folder.glob("*.[ch]")}
        assert files[file].count(old) == 1
        files[file] = files[file].replace(old, new)
        cid = f"program:{program}-{tmp_path.name}"
        caffe_ckx.add(cid, json.loads((folder / ".cm" / "meta.json").read_text()), files)
        return cid

    return copy
