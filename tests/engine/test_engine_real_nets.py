"""Real nets and weights, against BVLC Caffe's own results."""

import collections
import json

import caffe_workload
import numpy as np
import pytest

MODELS = ["lenet_mnist", "fashion_mix", "mtcnn_det1", "mtcnn_det2"]
NETS = (
    "alexnet alexnet_v1 caffenet cifar10_full cifar10_quick googlenet lenet mobilenet_v1 resnet50 "
    "squeezenet_v1.0 squeezenet_v1.1"
).split()


def check_description(found, wanted):
    for key in "inputs", "outputs", "blob_shapes", "parameter_count":
        assert found[key] == wanted[key], key
    assert found["memory_bytes"] == wanted["memory_required_for_data_bytes"]
    types = collections.Counter(layer["type"] for layer in found["layers"])
    del types["Input"]
    assert types == wanted["layer_types"]


def test_every_net_is_covered(expected):
    assert {f"{name}.prototxt" for name in NETS + ["lenet_train_test"]} == set(expected["nets"])
    assert set(MODELS) == set(expected["models"])


@pytest.mark.parametrize("weights", MODELS + ["lenet_mnist_v1"])
def test_reference_arrays(caffe, caffe_data, expected, backend, weights):
    name = weights.removesuffix("_v1")
    reference = expected["models"][name]["reference"]
    found = caffe.forward(
        backend,
        list(reference["blobs"]),
        model=caffe_data / "models" / f"{name}.prototxt",
        weights=caffe_data / "models" / f"{weights}.caffemodel",
        input=caffe_data / reference["input"]["file"],
    )
    for blob, entry in reference["blobs"].items():
        wanted = np.load(caffe_data / entry["file"])
        assert found[blob].shape == wanted.shape and found[blob].dtype == np.float32
        assert np.abs(found[blob] - wanted).max() <= 1e-4, blob


@pytest.mark.parametrize("name", NETS + MODELS)
def test_shapes_and_counts(caffe, caffe_data, expected, name):
    group, key = ("nets", f"{name}.prototxt") if name in NETS else ("models", name)
    check_description(caffe.describe(caffe_data / group / f"{name}.prototxt"), expected[group][key])


def test_phase_filtering(caffe, caffe_data, expected):
    found = json.loads(caffe.ok("layers", model=caffe_data / "nets/lenet_train_test.prototxt"))
    names = {phase: [layer["name"] for layer in layers] for phase, layers in found.items()}
    assert names == expected["nets"]["lenet_train_test.prototxt"]["layers_by_phase"]


@pytest.mark.parametrize("name", NETS)
def test_back_ends_agree_on_seeded_weights(caffe, caffe_data, expected, name):
    settings = {"model": caffe_data / "nets" / f"{name}.prototxt", "batch": 1}
    blobs = list(expected["nets"][f"{name}.prototxt"]["blob_shapes"])
    cpu, *others = (caffe.forward(b, blobs, **settings) for b in ("openblas", "native", "opencl"))
    for blob in blobs:
        size = np.abs(cpu[blob])
        assert 1e-3 < size.max() < 1e6, blob
        assert size[size > 0].min() >= np.finfo(np.float32).tiny, blob
        for other in others:
            assert np.abs(cpu[blob] - other[blob]).max() <= 1e-4 * size.max(), blob


@pytest.mark.parametrize("name", ["mobilenet_v1", "resnet50", "squeezenet_v1.1"])
def test_a_batch_that_keeps_only_its_output(caffe, caffe_data, name):
    """Sums then merge into convolutions, blobs share memory, and the first layers go in rounds."""
    settings = {"model": caffe_data / "nets" / f"{name}.prototxt", "batch": 2}
    wanted, found = (caffe.forward(b, ["prob"], **settings)["prob"] for b in ("openblas", "native"))
    np.testing.assert_allclose(found, wanted, rtol=2e-3, atol=1e-9)


def test_our_alexnet_is_caffes(caffe, caffe_data, expected):
    ours = caffe_workload.ALEXNET
    assert caffe.describe(ours)["inputs"] == {"data": [1, 3, 227, 227]}
    check_description(caffe.describe(ours, batch=10), expected["nets"]["alexnet.prototxt"])
    found, wanted = (
        caffe.forward("openblas", ["fc8"], model=model, batch=1)["fc8"]
        for model in (ours, caffe_data / "nets/alexnet.prototxt")
    )
    np.testing.assert_array_equal(found, wanted)
