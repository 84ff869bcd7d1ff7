"""experiment:training on Fashion-MNIST, and its program on small sets of our own."""

import gzip
import json
import os
import pathlib
import struct
import subprocess

import numpy as np
import pytest

SERIES = ["epoch_time", "train_loss", "train_accuracy", "test_loss", "test_accuracy"]
LINEAR = """
layer { name: "in" type: "Input" top: "in" input_param { shape { dim: 1 dim: 1 dim: 1 dim: 1 } } }
layer { name: "out" type: "InnerProduct" bottom: "in" top: "out"
        inner_product_param { num_output: 3 } }
"""


@pytest.fixture(scope="module")
def fashion(source):
    meta = json.loads((source / "repo/dataset/fashion-mnist/.cm/meta.json").read_text())
    if not pathlib.Path(meta["dataset_path"]).is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(meta["install_hint"])


@pytest.mark.unsanitized
def test_the_mlp_reaches_85_percent_on_both_back_ends(study, fashion):
    options = ["--cmd_key=mlp", "--env.CK_TRAINING_EPOCHS=2", "--seed=1"]
    variants = study("experiment:training", *options)["variants"]

    assert [variant["factors"]["backend"] for variant in variants] == ["openblas", "native"]
    assert "OpenBLAS" in variants[0]["ran_on"] and "native" in variants[1]["ran_on"]
    for variant in variants:
        series, metrics = variant["series"], variant["metrics"]
        assert {name: len(steps) for name, steps in series.items()} == dict.fromkeys(SERIES, 2)
        assert metrics["images"]["mean"] == 60000
        assert metrics["accuracy"]["mean"] == series["test_accuracy"][-1] >= 0.85
        assert metrics["execution_time"]["mean"] == pytest.approx(np.mean(series["epoch_time"]))
        assert sum(part["mean"] for part in variant["parts"]) <= metrics["execution_time"]["mean"]


@pytest.mark.parametrize("nets, images", [("small", 1000), ("published", 130)])
def test_the_back_ends_learn_alike(study, fashion, nets, images):
    sizes = {"NETS": nets, "IMAGES": images, "TEST_IMAGES": 100, "EPOCHS": 2, "BATCH_SIZE": 100}
    options = [f"--env.CK_TRAINING_{name}={value}" for name, value in sizes.items()]
    result = study("experiment:training", *options, "--checks=[]", "--seed=1")
    losses = [variant["series"]["train_loss"] for variant in result["variants"]]

    np.testing.assert_allclose(losses[:2], losses[2:], rtol=0.02)
    assert nets == "published" or all(last < first for first, last in losses)
    assert "--env.CK_TRAINING_NETS=published" in result["description"]


def test_a_net_that_does_not_learn_fails_the_experiment(study, fashion):
    options = ["--cmd_key=mlp", "--env.CK_TRAINING_IMAGES=10", "--env.CK_TRAINING_TEST_IMAGES=100"]
    assert "the MLP did not learn" in study("experiment:training", *options, status=1)["error"]


def idx(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


@pytest.fixture(scope="module")
def program(caffe_ckx, cflags):
    return caffe_ckx.json("compile", "program:training", "--flags=" + " ".join(cflags))["binary"]


@pytest.fixture
def train(program, tmp_path):
    """Trains on 50 images of 3 x 2 pixels, whose label is the row that is bright."""
    labels = (np.arange(50) % 3).astype(np.uint8)
    images = np.repeat(255 * np.eye(3, dtype=np.uint8)[labels], 2).reshape(50, 3, 2)
    (tmp_path / "net").write_text(LINEAR)

    def run(change=None, status=0, batch=16):
        for part in ("train", "t10k"):
            (tmp_path / f"{part}-labels-idx1-ubyte").write_bytes(idx(labels))
            (tmp_path / f"{part}-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(images)))
        if change:
            (path,) = tmp_path.glob(change[0] + "*")
            path.write_bytes(change[1](path.read_bytes()))
        variables = {"CK_DATASET_PATH": str(tmp_path), "CK_TRAINING_BATCH_SIZE": str(batch)}
        variables |= {
            "CK_TRAINING_EPOCHS": "20",
            "LD_LIBRARY_PATH": os.getenv("LD_LIBRARY_PATH", ""),
        }
        done = subprocess.run(
            [program, "net"], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        timer = tmp_path / "tmp-ck-timer.json"
        assert timer.exists() == (status == 0)
        return done.stderr if status else json.loads(timer.read_text())

    return run


def test_unknown_nets_are_named_by_their_variable(program):
    variables = {"CK_TRAINING_NETS": "big", "LD_LIBRARY_PATH": os.getenv("LD_LIBRARY_PATH", "")}
    done = subprocess.run(
        [program, "big/mlp.prototxt"], env=variables, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr == 'CK_TRAINING_NETS must be one of small, published, not "big"\n'


def test_a_short_batch_counts_only_its_own_images(train):
    exact, padded = train(batch=50), train(batch=64)
    assert exact["accuracy"] == 1 and exact["loss"] < exact["train_loss"][0] / 2
    np.testing.assert_allclose(padded["train_loss"], exact["train_loss"], rtol=1e-4)


@pytest.mark.parametrize(
    "name, change, message",
    [
        ("train-labels", lambda data: b"", "train-labels-idx1-ubyte: it is cut off"),
        ("train-labels", lambda data: data[:-1], "it is cut off"),
        ("train-labels", lambda data: data + b"\0", "longer than its header says"),
        ("train-labels", lambda data: b"label,pixel1\n", "not an IDX file"),
        ("train-labels", lambda data: data[:-1] + b"\7", "training image 49 has the label 7"),
        ("t10k-labels", lambda data: idx(np.zeros(49, np.uint8)), "50 images but 49 labels"),
        ("t10k-images", lambda data: idx(np.zeros((50, 2, 3), np.uint8)), "differ in size"),
        ("t10k-images", lambda data: b"\0\0\10\3" + b"\xff" * 12, "1 GiB"),
        ("t10k-images", lambda data: data[:-8] + b"\0\0\0\0" + data[-4:], "damaged"),
        ("t10k-images", lambda data: data[:30], "cut off"),
        ("net", lambda data: data[: data.index(b'layer { name: "out"')], "needs weights"),
    ],
)
def test_bad_files_are_named(train, name, change, message):
    assert message in train((name, change), status=1)
