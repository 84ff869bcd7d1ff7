"""Every layer's backward pass, against finite differences of its forward pass."""

import functools
import pathlib
import subprocess

import caffe_workload
import numpy as np
import pytest


def layer(kind, bottoms, top, parameters=""):
    links = "".join(f' bottom: "{bottom}"' for bottom in bottoms.split())
    links += "".join(f' top: "{name}"' for name in top.split())
    return f'layer {{ name: "{kind} {top}" type: "{kind}"{links} {parameters} }}\n'


def convolution(parameters, top="y"):
    return layer("Convolution", "x", top, f"convolution_param {{ num_output: 4 {parameters} }}")


def dense(bottom, top, parameters=""):
    return layer(
        "InnerProduct", bottom, top, f"inner_product_param {{ num_output: 5 {parameters} }}"
    )


def pooling(parameters, bottom="x", top="y"):
    return layer("Pooling", bottom, top, f"pooling_param {{ {parameters} }}")


def lrn(parameters, bottom="x", top="y"):
    return layer("LRN", bottom, top, f"lrn_param {{ local_size: 3 alpha: 2 {parameters} }}")


def eltwise(parameters):
    both = layer("TanH", "x", "t") + convolution("kernel_size: 1", "c")
    return both + layer("Eltwise", "x t c", "y", f"eltwise_param {{ {parameters} }}")


INPUT = layer("Input", "", "x", "input_param { shape { dim: 2 dim: 4 dim: 6 dim: 7 } }")

# The layers, and how many weight blobs they learn.
NETS = {
    "convolution": (convolution("kernel_size: 3"), 2),
    "long rows": (
        convolution("kernel_size: 1")
        + layer("Concat", "x y", "z", "concat_param { axis: 3 }")
        + layer(
            "Convolution", "z", "w", "convolution_param { num_output: 2 kernel_size: 3 pad: 1 }"
        ),
        4,
    ),
    "groups, strides, padding": (convolution("kernel_size: 3 group: 2 stride: 2 pad: 2"), 2),
    "dilation": (convolution("kernel_h: 2 kernel_w: 3 dilation: 2 pad_w: 1 bias_term: false"), 1),
    "taps that miss the image": (convolution("kernel_size: 3 dilation: 9 pad: 9 stride: 2"), 2),
    "dense": (dense("x", "y"), 2),
    "dense on a later axis": (dense("x", "y", "axis: 2 bias_term: false"), 1),
    "max": (pooling("pool: MAX kernel_size: 3 stride: 2 pad: 1"), 0),
    "small max": (pooling("pool: MAX kernel_size: 2 stride: 2"), 0),
    "average": (pooling("pool: AVE kernel_size: 3 stride: 2 pad: 1"), 0),
    "global average": (pooling("pool: AVE global_pooling: true"), 0),
    "lrn across": (lrn("k: 2"), 0),
    "lrn within": (lrn("norm_region: WITHIN_CHANNEL beta: 0.6"), 0),
    "softmax": (layer("Softmax", "x", "y"), 0),
    "leaky": (layer("ReLU", "x", "y", "relu_param { negative_slope: -0.3 }"), 0),
    "in place": (
        layer("Sigmoid", "x", "y") + layer("BatchNorm", "y", "y") + layer("TanH", "y", "y"),
        0,
    ),
    "scale": (layer("Scale", "x", "y", "scale_param { bias_term: true }"), 2),
    "scale by a blob that is read again": (
        pooling("pool: AVE global_pooling: true", "x", "p")
        + layer("Flatten", "p", "gain")
        + layer("Scale", "x gain", "y", "scale_param { axis: 0 }")
        + layer("TanH", "gain", "other"),
        0,
    ),
    "prelu": (layer("PReLU", "x", "y"), 1),
    "shared prelu": (layer("PReLU", "x", "y", "prelu_param { channel_shared: true }"), 1),
    "sum": (eltwise("coeff: 2 coeff: -1 coeff: 0.5"), 2),
    "product": (eltwise("operation: PROD"), 2),
    "maximum": (
        convolution("kernel_size: 1", "c")
        + layer("Eltwise", "x c", "y", "eltwise_param { operation: MAX }"),
        2,
    ),
    "routing": (
        layer("Split", "x", "a b other")
        + layer("TanH", "b", "b")
        + layer("Concat", "a b a", "c")
        + layer("Flatten", "c", "y"),
        0,
    ),
    "as alexnet": (
        convolution("kernel_size: 2 group: 2", "c")
        + layer("ReLU", "c", "c")
        + lrn("", "c", "n")
        + pooling("pool: MAX kernel_size: 3 stride: 2", "n", "p")
        + dense("p", "d")
        + layer("Dropout", "d", "d")
        + layer("Softmax", "d", "y"),
        4,
    ),
}


@pytest.fixture(scope="module")
def gradients(engine_program, level_program, cflags, tmp_path_factory):
    """Gives the driver, on the engine for this CPU or on one level's."""

    @functools.cache
    def link(level=None):
        folder = (level_program(level) if level else engine_program).parent
        program = tmp_path_factory.mktemp("gradients") / "gradients"
        source = pathlib.Path(__file__).with_name("gradients.c")
        return caffe_workload.link(folder, program, [source], cflags)

    return link


def check_gradients(program, folder, layers, arrays, *arguments):
    (folder / "net").write_text(INPUT + layers)
    command = [program, folder / "net", *arguments]
    losses, *lines = subprocess.check_output(command, text=True).splitlines()

    prepared, trained = map(float, losses.split())
    assert trained == pytest.approx(prepared, rel=1e-4, abs=1e-4)
    rows = np.loadtxt(lines)
    assert set(rows[:, 0]) == set(range(arrays))
    for number in range(arrays):
        gradient, below, above = rows[rows[:, 0] == number, 1:].T
        tolerance = 0.01 * np.abs(below).max()
        # Where the two slopes differ, the step crossed a kink.
        smooth = np.abs(above - below) < 2 * tolerance
        assert smooth.mean() > 0.7
        np.testing.assert_allclose(gradient[smooth], (below + above)[smooth] / 2, 0, tolerance)


# The baseline is built with -O3, as the package is by default.
@pytest.mark.parametrize(
    "level, backend", [("baseline", "native 1"), (None, "native 2"), (None, "openblas 1")]
)
@pytest.mark.parametrize("name", NETS)
def test_gradients_match_finite_differences(gradients, tmp_path, name, level, backend):
    layers, weights = NETS[name]
    check_gradients(gradients(level), tmp_path, layers, 1 + weights, *backend.split())


def test_a_bias_learns_where_nothing_else_needs_a_gradient(gradients, tmp_path):
    layers = layer("Scale", "x x", "y", "scale_param { axis: 0 bias_term: true }")
    check_gradients(gradients(), tmp_path, layers, 1, "native", "1", "weights-only")
