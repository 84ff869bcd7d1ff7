"""Whole outputs, against the files in tests/golden. CKX_WRITE_GOLDEN=1 writes those afresh."""

import os
import re
import shutil

import pytest
from report_support import import_rows

WOBBLE = (1, 1.02, 0.98, 1.01, 0.99)


def runs(*levels, mean):
    return [[*levels, round(mean * wobble, 6)] for wobble in WOBBLE]


def pair(ckx, name="pair", new=0.16):
    rows = runs("old", mean=0.2) + runs("new", mean=new)
    return import_rows(ckx, name, ["tool", "time"], rows, "--by=tool")


def grid(ckx):
    costs = {"naive": (1, 4, 16), "tiled": (1, 3.9, 8), "sparse": (2, 4.2, 6)}
    rows = [
        row
        for method, means in costs.items()
        for n, mean in zip((100, 200, 400), means, strict=True)
        for row in runs(method, n, mean=mean)
    ]
    return import_rows(ckx, "grid", ["method", "n", "time"], rows, "--by=method,n")


def many(ckx):
    flags = "-O3 -funroll-loops -ftree-vectorize -fomit-frame-pointer --param=unroll="
    rows = [row for n in range(40) for row in runs(f"{flags}{n}", mean=3 - n / 20)]
    return import_rows(ckx, "many", ["flags", "time"], rows, "--by=flags")


def log(ckx):
    rows = [[epoch, 10 * wobble, 1 / (1 + epoch)] for epoch, wobble in enumerate(WOBBLE)]
    return import_rows(ckx, "log", ["epoch", "time", "loss"], rows)


@pytest.fixture
def check(source):
    def against(name, text):
        golden = source / "tests" / "golden" / name
        if os.getenv("CKX_WRITE_GOLDEN"):
            golden.write_text(text)
        assert text == golden.read_text()

    return against


@pytest.mark.parametrize(
    ("results", "flags", "status"),
    [
        (pair, ["--gate=5"], 0),
        (grid, ["--gate=10", "--fit=n", "--scaling=n"], 3),
        (many, ["--top=3"], 0),
        (log, [], 0),
    ],
)
def test_show(ckx, check, results, flags, status):
    check(f"{results.__name__}.txt", ckx("show", results(ckx), *flags, status=status).stdout)


def test_a_stored_record_with_a_failure(ckx, check, source):
    shutil.copytree(source / "tests/fixtures/format-1", ckx.cwd / "old")
    ckx("add", "repo:old", "--path=old")
    check("stored.txt", ckx("show", "old:experiment:v1").stdout)


def test_two_experiments(ckx, check):
    check("between.txt", ckx("compare", pair(ckx, "before"), pair(ckx, "after", 0.1)).stdout)


def test_markdown(ckx, check):
    ckx("report", grid(ckx), "--fit=n", "--output=grid.md")
    # The rest has dates and versions.
    check("grid.md", re.split("\n## Machine", (ckx.cwd / "grid.md").read_text())[0])
