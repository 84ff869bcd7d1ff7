"""A user's script that uses every name that ckx promises to keep. Add to it; never change it."""

import csv
import io
import json
import subprocess

import numpy as np
import pytest
from driver import Ckx

SUMMARY = {"n", "mean", "sd", "min", "median", "low", "high"}
COMPARISON = set(
    "metric baseline candidate within ratio low high confidence paired verdict".split()
)
# Reports its argument as its own time, give or take a little.
TIMED = """#!/bin/sh
printf '{"execution_time": %s.00%s, "items": 7}' "$1" "$(($2 % 10))" >"$CKX_TIMER_FILE"
"""
TINY_NET = """
input: "data" input_shape { dim: 1 dim: 1 dim: 2 dim: 2 }
layer { name: "relu" type: "ReLU" bottom: "data" top: "relu" }
layer { name: "prob" type: "Softmax" bottom: "relu" top: "prob" }
"""


@pytest.fixture
def timed(ckx):
    ckx.write("timed", TIMED, executable=True)
    return ["benchmark", "--cmd=./timed {t} {seed}", "--repetitions=6", "--seed=1"]


def check_findings(result):
    assert result["experiment"].count(":") == 2
    for variant in result["variants"]:
        assert {"name", "factors", "status", "metrics"} <= set(variant)
        assert all(SUMMARY <= set(summary) for summary in variant["metrics"].values())
    assert result["comparisons"] and all(COMPARISON <= set(c) for c in result["comparisons"])


def test_commands_and_their_results(ckx, timed):
    ckx.write("more.json", json.dumps({"record_uoa": "e", "tags": "mine"}))
    result = ckx.json(*timed, "--vary=t=2,1,4", "--warmup=1", "@more.json")
    check_findings(result)
    assert [c["verdict"] for c in result["comparisons"]] == ["better", "worse"]
    assert result["comparisons"][1]["ratio"] == pytest.approx(2, rel=0.01)
    assert result["comparisons"][1]["confidence"] == 0.975 and result["comparisons"][1]["paired"]
    metrics = "wall_time user_time system_time peak_rss execution_time items".split()
    assert set(metrics) <= set(result["variants"][0]["metrics"])
    check_findings(ckx.json("show", "local:experiment:e"))

    assert ckx.json("search", "experiment", "--tags=mine")["lst"][0]["data_uoa"] == "e"
    assert ckx.json("load", "experiment:e")["dict"]["tags"] == ["mine"]
    points = ckx.json("list_points", "experiment:e")
    assert len(points["points"]) == 3 and points["path"].startswith(ckx.env["CKX_HOME"])

    asked = ["--metric=items", "--by=t", "--baseline=1", "--margin=3"]
    compared = ckx.json("compare", "experiment:e", *asked)["comparisons"]
    assert [c["verdict"] for c in compared] == ["equivalent"] * 2

    rows = ckx.json("export", "experiment:e")["rows"]
    assert {"experiment", "point", "repetition", "status", "t", *metrics} <= set(rows[0])
    assert sorted(row["repetition"] for row in rows) == sorted(list(range(6)) * 3)
    text = ckx("export", "experiment:e").stdout
    assert len(list(csv.DictReader(io.StringIO(text)))) == 18

    ckx(*timed, "--vary=t=2,1,4", "--record-uoa=f")
    assert len(ckx.json("compare", "experiment:e", "experiment:f")["comparisons"]) == 3
    ckx(*timed, "--vary=t=1..2", "--save_plan=plan")
    check_findings(ckx.json("run", "experiment:plan"))
    ckx("report", "experiment:e", "experiment:f", "--output=both.html")
    assert (ckx.cwd / "both.html").exists()

    ckx.write("log.csv", "side,time\na,1.0\na,1.1\nb,2.0\nb,2.1\n")
    check_findings(ckx.json("import", "log.csv", "--by=side", "--record_uoa=log"))


def test_exit_statuses(ckx, timed):
    assert "--repetitions" in ckx.error("benchmark", "--repetition=3", status=2)
    ckx.error("load", "program:nosuch", status=16)
    ckx.error(*timed, "--vary=t=1,2", "--gate=5", status=3)
    failed = ckx.json(*timed, "--vary=t=1,2,x", "--gate=5", status=1)
    assert [c["verdict"] for c in failed["comparisons"]] == ["worse", "failed"]
    assert failed["comparisons"][1]["ratio"] is None
    once = ckx.json(*timed, "--vary=t=1,2", "--repetitions=1")
    assert once["comparisons"][0]["verdict"] == "inconclusive"


def test_the_statuses_of_rows(ckx):
    commands = ["echo 42", "echo 41", "false", "sleep 30", "sh -c 'exit 77'"]
    flags = ["--same_output", "--timeout=2", "--repetitions=1", "--record_uoa=e"]
    ckx("benchmark", *(f"--cmd={command}" for command in commands), *flags, status=1)
    statuses = [row["status"] for row in ckx.rows("e")]
    assert statuses == ["ok", "wrong_output", "failed", "timeout", "unavailable"]


def test_commands_in_place_of_a_program(ckx):
    result = ckx.json(
        "benchmark",
        """--cmd=sh -c 'echo n=0; cat "$CKX_VARIANT_DIR/built" "$CKX_RUN_DIR/ready"' {n}""",
        '--build=echo n={n} >"$CKX_VARIANT_DIR/built"',
        '--prepare=echo "k=$K" >"$CKX_RUN_DIR/ready"',
        "--vary=n=1..2",
        r"--vary=env.K=5\,6",
        r"--extract=n=n=(\d)",
        r"--extract=k=k=5,(\d)",
        "--higher_is_better=n",
        "--repetitions=3",
        "--target=local",
    )
    assert [c["verdict"] for c in result["comparisons"] if c["metric"] == "n"] == ["better"]
    rows = ckx.rows(result["experiment"])
    assert {(str(r["factor.n"]), r["metric.n"], r["k"]) for r in rows} == {("1", 1, 6), ("2", 2, 6)}


def test_revisions(ckx, timed):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "-q"], cwd=ckx.cwd, check=True)
    for seconds in ("1", "2"):
        ckx.write("timed", TIMED.replace('"$1"', seconds), executable=True)
        for words in (["add", "."], ["commit", "-qm", seconds]):
            subprocess.run(git + words, cwd=ckx.cwd, check=True)
    flags = ["--cmd=./timed 0 {seed}", "--vary=rev=HEAD~1,HEAD", "--repetitions=3"]
    assert ckx.json("benchmark", *flags)["comparisons"][0]["verdict"] == "worse"


def test_sharing_and_replaying(ckx, timed, tmp_path):
    ckx(*timed, "--vary=t=1,2", "--include=tim*", "--record_uoa=e")
    ckx("zip", "experiment:e", f"--archive_name={tmp_path}/e.zip")
    other = Ckx(ckx.program, tmp_path / "other")
    other("add", "repo:theirs", f"--zip={tmp_path}/e.zip")
    result = other.json("replay", "theirs:experiment:e", "--trust", env={"OMP_NUM_THREADS": "7"})
    check_findings(result)
    (conclusion,) = result["conclusions"]
    assert conclusion["outcome"] == "held"
    assert COMPARISON <= set(conclusion["original"]) & set(conclusion["replayed"])
    assert result["differences"]
    assert all({"key", "original", "replayed"} <= set(d) for d in result["differences"])


def test_the_caffe_program(caffe_ckx):
    ckx = caffe_ckx
    net = f"--env.CK_CAFFE_MODEL_FILE={ckx.write('tiny.prototxt', TINY_NET)}"
    small = [net, "--env.CK_CAFFE_BATCH_SIZE=2", "--env.CK_CAFFE_ITERATIONS=2"]
    small += ["--env.CK_CAFFE_THREADS=1", "--env.CK_CAFFE_MODEL_WEIGHTS=", "--repetitions=1"]
    factors = ["--vary=cmd_key=time_cpu", "--vary=flags=-O1", "--vary=deps.compiler=gcc"]
    factors += ["--vary=deps.lib-caffe.env.CK_CAFFE_FLAGS=-O1"]
    (variant,) = ckx.json("benchmark", "program:caffe", *small, *factors)["variants"]
    assert variant["metrics"]["time_fw_s"]["mean"] > 0

    engine = "--deps.lib-caffe.env.CK_CAFFE_FLAGS=-O1"
    traced = ["--cmd_key=time_gpu", "--vary=device=cpu", "--trace=opencl", engine]
    (variant,) = ckx.json("benchmark", "program:caffe", *small, *traced)["variants"]
    names = set(variant["metrics"])
    assert {"opencl.clBuildProgram.count", "opencl.clBuildProgram.time"} <= names
    assert any(name.startswith("opencl.kernel.") and name.endswith(".time") for name in names)

    np.save(ckx.cwd / "in.npy", np.array([[[[-1, 2], [3, -4]]]], np.float32))
    for command in ("forward_cpu", "forward_gpu"):
        files = ["--env.CK_CAFFE_INPUT=in.npy", f"--env.CK_CAFFE_OUTPUT_DIR={command}"]
        files += ["--env.CK_CAFFE_BLOBS=relu", f"--cmd_key={command}"]
        ckx("run", "program:caffe", net, engine, *files)
        assert np.load(ckx.cwd / command / "relu.npy").ravel().tolist() == [0, 2, 3, 0]
