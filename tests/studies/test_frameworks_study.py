"""The studies on real frameworks, which are fetched from conda-forge."""

import json
import os
import subprocess

import numpy as np
import pytest

pytestmark = pytest.mark.unsanitized
fetches_much = pytest.mark.skipif(
    not os.environ.get("CKX_TEST_CONDA"), reason="set CKX_TEST_CONDA=1 to fetch from conda-forge"
)
fetches_onnxruntime = pytest.mark.skipif(
    not (os.environ.get("CKX_TEST_CONDA") or os.environ.get("CI") == "true"),
    reason="set CI=true or CKX_TEST_CONDA=1 to fetch ONNX Runtime from conda-forge",
)
QUICK = ["--env.CK_INFERENCE_MILLISECONDS=0"]
# As tests/studies/test_batching_study.py builds it.
ENGINE = ["--deps.lib-caffe.env.CK_CAFFE_FLAGS=-O0", "--deps.lib-caffe.env.CK_CAFFE_ISA=baseline"]
ALL = ["ckx", "onnxruntime", "pytorch"]
PEERS = [
    pytest.param("onnxruntime", marks=fetches_onnxruntime),
    pytest.param("pytorch", marks=fetches_much),
]


@pytest.fixture
def study(caffe_ckx, data):
    def run(frameworks, *options, status=0):
        net = f"--env.CK_INFERENCE_MODEL={data}/caffe/models/fashion_mix.prototxt"
        levels = [f"--vary=framework={','.join(frameworks)}", "--vary=net=squeezenet"]
        flags = [*levels, "--vary=threads=1", "--repetitions=1", *QUICK, *ENGINE]
        return caffe_ckx.json("run", "experiment:frameworks", net, *flags, *options, status=status)

    return run


def statuses(result):
    return {variant["factors"]["framework"]: variant["status"] for variant in result["variants"]}


def python_of(ckx, package, script, *arguments):
    [python] = ckx.home.glob(f"tools/{package}-*/*/bin/python")
    subprocess.run([python, "-c", script, *arguments], check=True)


@pytest.mark.parametrize("peer", PEERS)
def test_the_plan(study, peer):
    result = study(["ckx", peer], "--vary=batch=3")
    assert len(result["variants"]) == 4
    for variant in result["variants"]:
        if variant["factors"]["device"] == "gpu":
            assert variant["status"] in ("ok", "unavailable")
            continue
        mean = {name: metric["mean"] for name, metric in variant["metrics"].items()}
        assert variant["status"] == "ok" and mean["passes"] == 3
        assert mean["images_per_second"] == pytest.approx(3 / mean["execution_time"])
        parts = {name: value for name, value in mean.items() if name.startswith("parts.")}
        assert {"parts.Convolution", "parts.Pooling", "parts.LRN"} <= set(parts)
        assert sum(parts.values()) == pytest.approx(mean["execution_time"])
        assert mean["time_setup_s"] > 0 and mean["time_first_pass_s"] > 0


@pytest.mark.parametrize(
    "frameworks, wrong",
    [
        pytest.param(ALL[:2], "onnxruntime", marks=fetches_onnxruntime),
        *(pytest.param(ALL, wrong, marks=fetches_much) for wrong in ALL),
    ],
)
def test_a_framework_that_is_made_wrong_is_disqualified(
    caffe_ckx, data, tmp_path, frameworks, wrong
):
    """It alone gets a net in which one LRN has another k."""
    net = (data / "caffe/models/fashion_mix.prototxt").read_text()
    assert net.count("k: 2") == 1
    for name in frameworks:
        (tmp_path / f"{name}.prototxt").write_text(
            net.replace("k: 2", "k: 2.1") if name == wrong else net
        )
    flags = [f"--env.CK_INFERENCE_MODEL={tmp_path}/{{framework}}.prototxt", *QUICK, *ENGINE]
    levels = {"framework": ",".join(frameworks), "net": "squeezenet", "batch": 2, "threads": 1}
    flags += [f"--vary={name}={level}" for name, level in levels.items()]
    flags += ["--vary=device=cpu", "--repetitions=1"]
    result = caffe_ckx.json("run", "experiment:frameworks", *flags, status=1)
    assert statuses(result) == {**dict.fromkeys(frameworks, "ok"), wrong: "wrong_output"}


@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize(
    "net, blobs", [("fashion_mix", ["prob"]), ("mtcnn_det1", ["conv4-2", "prob1"])]
)
def test_outputs_are_real_caffes(caffe_ckx, data, tmp_path, peer, net, blobs):
    stem = data / "caffe/models" / net
    files = {"MODEL": "prototxt", "WEIGHTS": "caffemodel", "INPUT": "input.npy"}
    flags = [f"--env.CK_INFERENCE_{name}={stem}.{end}" for name, end in files.items()]
    caffe_ckx("run", f"program:{peer}", *flags, f"--env.CK_INFERENCE_OUTPUT_DIR={tmp_path}", *QUICK)
    for number, blob in enumerate(blobs):
        got = np.load(tmp_path / f"output-{number}.npy")
        np.testing.assert_allclose(got, np.load(f"{stem}.{blob}.npy"), atol=1e-5)


DOUBLERS = {
    "doubles.onnx": """
import sys, onnx.parser
text = '<ir_version: 8, opset_import: ["": 17]>'
text += 'g (float[N, 5] x) => (float[N, 5] y) {y = Add(x, x)}'
onnx.save(onnx.parser.parse_model(text), sys.argv[1])""",
    "doubles.pt2": """
import sys, torch
class Doubler(torch.nn.Module):
    def forward(self, x):
        return x + x
open_batch = {"x": {0: torch.export.Dim("n")}}
exported = torch.export.export(Doubler(), (torch.ones(2, 5),), dynamic_shapes=open_batch)
torch.export.save(exported, sys.argv[1])""",
}


@pytest.mark.parametrize(
    "peer, name",
    [
        pytest.param("onnxruntime", "doubles.onnx", marks=fetches_onnxruntime),
        pytest.param("pytorch", "doubles.pt2", marks=fetches_much),
    ],
)
def test_a_users_own_model(caffe_ckx, tmp_path, peer, name):
    caffe_ckx("install", f"package:{peer}")
    python_of(caffe_ckx, peer, DOUBLERS[name], tmp_path / name)
    np.save(tmp_path / "x.npy", np.arange(10).reshape(2, 5))
    command = ["benchmark", f"program:{peer}", f"--env.CK_INFERENCE_MODEL={name}", *QUICK]
    command += ["--repetitions=1", "--env.CK_INFERENCE_OUTPUT_DIR=out"]

    caffe_ckx(*command, "--env.CK_INFERENCE_INPUT=x.npy", cwd=tmp_path)
    assert np.load(tmp_path / "out/output-0.npy").ravel().tolist() == list(range(0, 20, 2))
    result = caffe_ckx.json(
        *command, "--env.CK_INFERENCE_BATCH_SIZE=7", "--trace=chrome", cwd=tmp_path
    )
    assert np.load(tmp_path / "out/output-0.npy").shape == (7, 5)
    traced = {"onnxruntime": "trace.Add.count", "pytorch": "trace.aten::add.count"}[peer]
    assert result["variants"][0]["metrics"][traced]["mean"] == 3

    said = str(caffe_ckx.json(*command, "--env.CK_INFERENCE_SHAPE=2x6", cwd=tmp_path, status=1))
    assert "fixes the shape of 'x' as (None, 5), not (2, 6)" in said
    (tmp_path / name).write_text("not a model")
    assert f"{name}: " in str(caffe_ckx.json(*command, cwd=tmp_path, status=1))


@fetches_much
def test_pytorch_scores_a_frame_as_the_engine_does(caffe_ckx):
    frame = ["--env.CK_BATCHING_WIDTH=32", "--env.CK_BATCHING_HEIGHT=16", ENGINE[0]]
    flags = [*frame, "--vary=isa=SSE4", "--repetitions=1"]
    result = caffe_ckx.json("run", "experiment:batching-pytorch", *flags)
    assert [variant["status"] for variant in result["variants"]] == ["ok"] * 6
    assert "oneDNN on Intel SSE4.1" in json.dumps(result)


@fetches_much
def test_keras_learns_on_every_back_end(caffe_ckx):
    sizes = ["--env.CK_TRAINING_IMAGES=3000", "--env.CK_TRAINING_EPOCHS=2", "--vary=net=mlp"]
    result = caffe_ckx.json(
        "run", "experiment:keras-backends", *sizes, "--repetitions=1", "--seed=1"
    )
    assert [variant["status"] for variant in result["variants"]] == ["ok"] * 3
    for backend in "jax", "tensorflow", "torch":
        assert f" on {backend} " in json.dumps(result)


def test_a_plan_that_chooses_the_command_by_a_factor_replays(ckx):
    commands = {f"{a}_cpu": {"run_time": {"run_cmd_main": f"echo {a}"}} for a in "12"}
    ckx.add("program:p", {"no_compile": "yes", "run_cmds": commands})
    flags = ["--cmd_key={kind}_cpu", "--vary=kind=1,2", "--extract=cost=(.)", "--metric=cost"]
    ckx("benchmark", "program:p", *flags, "--repetitions=3", "--record_uoa=e")
    replayed = ckx.json("replay", "experiment:e")
    assert [variant["metrics"]["cost"]["mean"] for variant in replayed["variants"]] == [1, 2]


@pytest.mark.parametrize(
    "plan, fetched",
    [("frameworks", 2), ("keras-backends", 3), ("batching-pytorch", 1), ("batching", 0)],
)
def test_a_dry_run_says_what_would_be_fetched(ckx, plan, fetched):
    said = ckx("run", f"experiment:{plan}", "--dry_run")
    assert said.stderr.count("A run would fetch") == fetched
    assert not list(ckx.home.glob("**/conda-meta"))
