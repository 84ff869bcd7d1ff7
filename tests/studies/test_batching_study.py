"""experiment:batching on a small frame."""

import json
import pathlib
import re

import numpy as np
import pytest

FRAME = ["--env.CK_BATCHING_WIDTH=64", "--env.CK_BATCHING_HEIGHT=32"]
QUICK_BUILD = "--deps.lib-caffe.env.CK_CAFFE_FLAGS=-O0"
PLAIN_ENGINE = [QUICK_BUILD, "--deps.lib-caffe.env.CK_CAFFE_ISA=baseline"]  # the plan builds it too


def runs_here(engine):
    return engine != "AVX-512" or "avx512f" in pathlib.Path("/proc/cpuinfo").read_text().split()


@pytest.mark.unsanitized
def test_the_whole_plan(caffe_ckx):
    options = ["--repetitions=2", "--env.CK_BATCHING_MAX_SETUPS=2", *FRAME, QUICK_BUILD]
    slow = [{"engine": ["SSE4.2", "AVX2"]}, {"block": ["16", "32"], "engine": "OpenCL"}]
    result = caffe_ckx.json("run", "experiment:batching", f"--exclude={json.dumps(slow)}", *options)
    assert len(result["variants"]) == 3 * (3 + 2 + 2)
    for variant in result["variants"]:
        factors, metrics = variant["factors"], variant["metrics"]
        assert variant["status"] == ("ok" if runs_here(factors["engine"]) else "unavailable")
        if variant["status"] != "ok":
            continue
        mean = {name: metric["mean"] for name, metric in metrics.items()}
        blocks = 64 * 32 // int(factors["block"]) ** 2
        assert mean["blocks"] == blocks
        assert mean["blocks_run"] == (2 if factors["calls"] == "set-up a block" else blocks)
        first, later = (
            mean["time_first_call_s"],
            mean["time_measured_s"] - mean["time_first_call_s"],
        )
        scaled = first + later * (blocks - 1) / (mean["blocks_run"] - 1)
        assert mean["execution_time"] == pytest.approx(scaled)
        assert mean["parts.set-up"] + mean["parts.calls"] == pytest.approx(scaled)
        for key in "mean", "low", "high":
            projected = metrics["time_300_frames_s"][key]
            assert projected == pytest.approx(300 * metrics["execution_time"][key])
    held = {frozenset(comparison["within"]) for comparison in result["comparisons"]}
    assert held == {frozenset({"block", "calls"}), frozenset({"block", "engine"})}


def scores(ckx, *options):
    printed = ckx("run", "program:batching", *FRAME, *PLAIN_ENGINE, *options).stdout
    lines = re.findall(r"^block (\d+): (.*)$", printed, re.MULTILINE)
    return {int(block): np.array(values.split(), float) for block, values in lines}


def test_a_sample_has_the_scores_of_its_blocks(caffe_ckx):
    frame = scores(caffe_ckx, "--env.CK_CAFFE_BACKEND=openblas")
    assert list(frame) == list(range(32))
    assert np.ptp(list(frame.values()), axis=0).min() > 0.1  # far above the plan's tolerance
    options = ["--env.CK_BATCHING_MODE=setup_a_block", "--env.CK_BATCHING_MAX_SETUPS=4"]
    sample = scores(caffe_ckx, *options)
    assert list(sample) == [0, 8, 16, 24]
    for block, values in sample.items():
        np.testing.assert_allclose(values, frame[block], atol=1e-3)


def test_scoring_the_wrong_block_is_noticed(study, spoilt):
    cid = spoilt("batching", "predict.c", "blocks + i * pixels", "blocks + i / 2 * pixels")
    result = study(cid, *FRAME, *PLAIN_ENGINE, "--env.CK_BATCHING_MODE=call_a_block")
    assert result["variants"][0]["metrics"]["difference_from_one_call"]["mean"] > 0.1


@pytest.mark.parametrize(
    "setting, words",
    [
        ("BLOCK=7", "does not divide a frame of 1024x768"),
        ("BLOCK=0", "CK_BATCHING_BLOCK must be a whole number from 1"),
        ("MODE=all", "must be one_call, call_a_block or setup_a_block, not 'all'"),
        ("MAX_CALLS=1", "CK_BATCHING_MAX_CALLS must be a whole number from 2"),
    ],
)
def test_bad_settings(study, setting, words):
    result = study("program:batching", *PLAIN_ENGINE, f"--env.CK_BATCHING_{setting}", status=1)
    assert words in str(result)
