"""One headless Chromium, and one set of reports, for all the tests of this folder."""

import json
import os
import random
import shutil

import pytest
import report_support
from driver import Ckx
from profile_support import write_profiles
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    assert chromium and chromedriver, "these tests need chromium and chromedriver on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # Chromium does not start as root with its sandbox.
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(chromedriver), options=options) as chrome:
        chrome.set_window_size(1400, 1000)
        yield chrome


@pytest.fixture(scope="session")
def author(build, tmp_path_factory):
    return Ckx(build / "ckx", tmp_path_factory.mktemp("reports"))


def write_report(ckx, cid, name):
    ckx("report", cid, f"--output={name}.html")
    return ckx.cwd / f"{name}.html"


@pytest.fixture(scope="session")
def kernel_cache(author, source):
    """The kernel-cache study in small: one kernel, traced, with two policies cold and warm."""
    programs = source / "tests" / "opencl" / "programs"
    kernel = "'kernel void one(global int *v) { v[get_global_id(0)] += 1; }'"
    meta = {
        "compile_deps": {
            "compiler": {"tags": "compiler,lang-c", "default": "gcc", "sort": 0},
            "clcache": {"tags": "lib,clcache", "sort": 10},
            "lib-opencl": {"tags": "lib,opencl", "sort": 20},
        },
        "source_files": ["cache_user.c"],
        "run_cmds": {"default": {"run_time": {"run_cmd_main": f"$#BIN_FILE#$ {kernel}"}}},
    }
    files = {name: (programs / name).read_text() for name in ("cache_user.c", "session.h")}
    author.add("program:one-kernel", meta, files)
    folders = {"cold": "$CKX_RUN_DIR/", "warm": "$CKX_VARIANT_DIR/"}
    plan = {
        "program": "one-kernel",
        "trace": "opencl",
        "env": {"POCL_KERNEL_CACHE": "0", "OCL_ICD_VENDORS": "pocl.icd"},
        "vary": {
            "cache": [
                {"name": name, "set": {"env.VIENNACL_CACHE_PATH": folder}}
                for name, folder in folders.items()
            ],
            "policy": [
                {"name": name, "set": {"deps.clcache": name}} for name in ("original", "launched")
            ],
        },
        "by": ["policy", "cache"],
        "warmup": 1,
        "repetitions": 2,
        "side_by_side": {"clBuildProgram": "opencl.clBuildProgram.time"},
        "questions": [{"ask": "Which is fastest?", "best": "policy", "when": {"cache": "warm"}}],
    }
    author.add("experiment:small-study", {"plan": plan})
    author("run", "experiment:small-study", "--record_uoa=kernel-cache-results")
    return write_report(author, "experiment:kernel-cache-results", "kernel-cache")


@pytest.fixture(scope="session")
def keras(author, data):
    return write_report(author, report_support.import_keras(author, data), "keras")


@pytest.fixture(scope="session")
def flag_search(author, data):
    cid = report_support.import_archive(author, data, "rpi3-susan-random-flags")
    return write_report(author, cid, "flag-search")


@pytest.fixture(scope="session")
def hostile(author):
    return write_report(author, report_support.import_hostile(author), "hostile")


@pytest.fixture(scope="session")
def long_commands(author):
    """Long names that differ at their ends, at several sizes."""
    start = "python3 /opt/benchmarks/WIDE_MODELS/train.py --config configs/baseline.yaml --mode"
    rows = [
        [f"{start} {mode}", size, seconds]
        for power, mode in enumerate(["eager", "compiled", "W" * 90], 1)
        for size in (10, 100, 1000, 100000)
        for seconds in report_support.noisy(1e-9 * size**power, size)
    ]
    cid = report_support.import_rows(author, "long", ["cmd", "n", "time"], rows, "--by=cmd,n")
    return write_report(author, cid, "long-commands")


@pytest.fixture(scope="session")
def profiled(author):
    """Only parse_number changes by more than the noise, and only under read_row."""
    generator = random.Random(1)

    def stacks(side, _):
        times = {"main;read_row;parse_number": 40 + 40 * side, "main;read_row": 40}
        times |= {
            "main;header;parse_number": 20,
            "main;sort": 40,
            "main;write;flush;encode;put;copy": 40,
            "main;sort;compare": 18,
        }
        times |= {f"main;{report_support.HOSTILE[0]}": 2}
        return {stack: ms * generator.uniform(0.95, 1.05) for stack, ms in times.items()}

    return write_report(author, write_profiles(author, stacks, name="profiled"), "profiled")


@pytest.fixture(scope="session")
def made_up_study(author):
    """Times that grow with n, three quarters of them in one part, and fifty times apart."""
    tools = {"quick": 0.02, "slow, with a name that is too long for one line of a phone": 1}
    for number, scale in enumerate(tools.values()):
        for n in (1, 2, 4):
            parts = {"load": 0.75 * scale * n, "solve": 0.25 * scale * n}
            timer = {"execution_time": scale * n, "parts": parts}
            author.write(f"{number}-{n}.json", json.dumps(timer))
    levels = [{"name": tool, "set": {"number": i}} for i, tool in enumerate(tools)]
    plan = {
        "cmd": 'cp {number}-{n}.json "$CKX_TIMER_FILE"',
        "vary": {"tool": levels, "n": [1, 2, 4]},
        "by": "tool",
        "repetitions": 2,
        "questions": [{"ask": "Which is fastest?", "best": "tool", "when": {"n": 4}}],
    }
    author.add("experiment:made-up-plan", {"plan": plan})
    author("run", "experiment:made-up-plan", "--record_uoa=made-up")
    return write_report(author, "experiment:made-up", "made-up")
