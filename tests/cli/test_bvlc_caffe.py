"""BVLC Caffe as program:caffe's library.

A stand-in replays real logs. The last test needs CKX_TEST_CAFFE, the path of a real `caffe`.
"""

import json
import os
import re

import pytest

STAND_IN = """#!/bin/sh
[ "$1" = --version ] && exec echo caffe version 1.0.0
echo "$OPENBLAS_NUM_THREADS $*" >"$SEEN/arguments"
cp "$3" "$SEEN/net"
cat "$LOG" >&2
${ENDING:-true}
"""


@pytest.fixture(scope="module")
def stand_in(caffe_ckx):
    path = caffe_ckx.write("bvlc/bin/caffe", STAND_IN, executable=True)
    found = caffe_ckx.json("detect", "soft:lib.caffe", f"--full_path={path}")
    assert found["version"] == "1.0.0"
    yield found["env_data_uid"]
    caffe_ckx("clean", f"env:{found['env_data_uid']}")


@pytest.fixture
def replay(caffe_ckx, stand_in, data, tmp_path):
    def run(log, *arguments, status=0, **variables):
        variables = {"LOG": data / "caffe" / "logs" / log, "SEEN": tmp_path, **variables}
        flags = [f"--env.{name}={value}" for name, value in variables.items()]
        choice = ["--deps.lib-caffe=bvlc", "--repetitions=1"]
        return caffe_ckx.json(
            "benchmark", "program:caffe", *choice, *flags, *arguments, status=status
        )

    return run


def recorded_run(ckx, result):
    (point,) = ckx.path(result["experiment"]).glob("ckp-*.0001.json")
    return json.loads(point.read_text())["characteristics_list"][0]["run"]


def test_the_log_gives_the_engines_metrics(caffe_ckx, replay, tmp_path):
    run = recorded_run(caffe_ckx, replay("time_alexnet.log", CK_CAFFE_ITERATIONS=3))
    assert (run["time_fw_ms"], run["time_fw_s"]) == pytest.approx((288.427, 0.288427))
    assert run["execution_time"] == pytest.approx(3 * 0.288427) and "time_bw_s" not in run
    assert (run["ran_on"], run["REAL_ENV_CK_CAFFE_MODEL"]) == ("BVLC Caffe, CPU", "AlexNet")
    assert run["per_layer_info"][1]["label"] == "01: conv1"
    seen = (tmp_path / "arguments").read_text()
    assert re.fullmatch(r"1 time --model .*deploy.prototxt --iterations=3 --phase=TEST\n", seen)


@pytest.mark.parametrize("net", ["alexnet", "alexnet_v1", "squeezenet_v1.1"])
def test_every_layer_and_total_of_a_real_log_is_read(caffe_ckx, replay, data, net):
    text = (data / "caffe" / "logs" / f"time_{net}.log").read_text()
    expected = json.loads((data / "caffe" / "expected.json").read_text())["nets"][f"{net}.prototxt"]
    run = recorded_run(caffe_ckx, replay(f"time_{net}.log", CK_CAFFE_BACKWARD=1))
    assert [
        (layer["label"].split(": ")[1], layer["direction"], layer["time_ms"])
        for layer in run["per_layer_info"]
    ] == [
        (name, direction, pytest.approx(float(time)))
        for name, direction, time in re.findall(r"(\S+)\t(\w+ward): (\S+) ms", text)
    ]
    layers = expected["layer_count"] + expected["split_layers_inserted"] + len(expected["inputs"])
    assert len(run["per_layer_info"]) == 2 * layers
    assert run["time_bw_ms"] == pytest.approx(float(re.search(r"Backward pass: (\S+)", text)[1]))
    assert run["memory_bytes"] == expected["memory_required_for_data_bytes"]
    assert run["REAL_ENV_CK_CAFFE_BATCH_SIZE"] == str(expected["inputs"]["data"][0])


def test_the_batch_size_is_written_into_a_copy_of_the_net(caffe_ckx, replay, tmp_path):
    net = """# input_dim: 7
        name: "batch_size: 7" input_dim: B input_dim: 3 input_dim: 8 input_dim: 8 input_dim: B
        input_shape { dim: B dim: 3 }
        layer { input_param { shape: { dim: [B, 3] } shape { dim: B dim: 7 } } }
        layer { data_param { batch_size: B } reshape_param { shape { dim: 7 } } }
    """
    model = {"CK_CAFFE_MODEL_FILE": caffe_ckx.write("net.prototxt", net.replace("B", "256"))}
    replay("time_alexnet.log", CK_CAFFE_BATCH_SIZE=10, **model)
    assert (tmp_path / "net").read_text() == net.replace("B", "10")
    assert "ran one of 10" in json.dumps(
        replay("time_alexnet.log", CK_CAFFE_BATCH_SIZE=4, status=1)
    )


def test_a_crash_or_a_cut_log_is_a_failure_with_its_reason(caffe_ckx, replay, data, tmp_path):
    crash = replay("time_missing_model.log", ENDING="exit 134", status=1)
    assert "File not found: nets/missing.prototxt" in json.dumps(crash)
    cut = tmp_path / "cut.log"
    whole = (data / "caffe" / "logs" / "time_alexnet.log").read_text()
    cut.write_text(whole.partition("Average Forward pass")[0])
    assert "Average Forward pass" in json.dumps(replay(cut, status=1))


@pytest.mark.parametrize(
    "flag", ["--cmd_key=forward_cpu", "--env.CK_CAFFE_MODEL_WEIGHTS=/dev/null"]
)
def test_what_caffe_time_cannot_do_is_unavailable(replay, flag):
    assert replay("time_alexnet.log", flag, status=1)["variants"][0]["status"] == "unavailable"


def test_caffe_is_used_only_when_it_is_asked_for(caffe_ckx, stand_in):
    result = caffe_ckx.json(
        "benchmark", "program:caffe", "--repetitions=1", "--env.CK_CAFFE_ITERATIONS=1"
    )
    assert "native" in recorded_run(caffe_ckx, result)["ran_on"]


def test_a_real_caffe_is_compared_with_the_engine(caffe_ckx, data):
    if not os.environ.get("CKX_TEST_CAFFE"):
        pytest.skip("CKX_TEST_CAFFE does not name a real caffe")
    found = caffe_ckx.json(
        "detect", "soft:lib.caffe", f"--full_path={os.environ['CKX_TEST_CAFFE']}"
    )
    result = caffe_ckx.json(
        "benchmark",
        "program:caffe",
        f"--vary=deps.lib-caffe=package:lib-caffe,{found['env_data_uid']}",
        f"--env.CK_CAFFE_MODEL_FILE={data / 'caffe' / 'nets' / 'lenet.prototxt'}",
        "--env.CK_CAFFE_BATCH_SIZE=3",
        "--repetitions=2",
    )
    caffe_ckx("clean", f"env:{found['env_data_uid']}")
    ours, theirs = (variant["metrics"] for variant in result["variants"])
    assert theirs["memory_bytes"]["mean"] == ours["memory_bytes"]["mean"]
    assert theirs["time_fw_s"]["min"] > 0
