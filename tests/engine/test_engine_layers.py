"""Each layer at awkward sizes, against its formula in NumPy."""

import itertools
import math

import caffe_workload
import numpy as np
import pytest


class Net:
    """Gathers layers that all read one input, and what each must give."""

    def __init__(self, *shape):
        self.rng = np.random.default_rng(7)
        self.x = self.random(*shape)
        self.text = f'input: "x" input_shape {{ dim: {list(shape)} }}\n'
        self.weights, self.wanted = {}, {}

    def random(self, *shape):
        return self.rng.uniform(-1, 1, shape).astype(np.float32)

    def add(self, kind, fields, wanted, weights=(), bottoms=("x",), top=None):
        name = f"{kind}{self.text.count('layer {')}"
        links = f'bottom: {list(bottoms)} top: "{top or name}"'
        self.text += f'layer {{ name: "{name}" type: "{kind}" {links} {fields} }}\n'
        self.weights[name], self.wanted[top or name] = weights, wanted
        return top or name

    def check(self, caffe, backend):
        weights = caffe_workload.caffemodel(self.weights)
        found = caffe.forward(
            backend, list(self.wanted), model=self.text, weights=weights, input=self.x
        )
        for name, wanted in self.wanted.items():
            assert found[name].shape == wanted.shape, name
            np.testing.assert_allclose(found[name], wanted, rtol=1e-4, atol=1e-4, err_msg=name)


def convolve(x, weights, stride, pad, dilation, groups):
    x = np.pad(x.astype(float), [(0, 0), (0, 0), (pad[0],) * 2, (pad[1],) * 2])
    reach = [d * (k - 1) + 1 for d, k in zip(dilation, weights.shape[2:])]
    windows = np.lib.stride_tricks.sliding_window_view(x, reach, axis=(2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    parts = zip(np.split(windows, groups, axis=1), np.split(weights, groups))
    return np.concatenate([np.einsum("ncyxij,ocij->noyx", *p, optimize=True) for p in parts], 1)


def test_convolution(caffe, backend):
    net = Net(2, 6, 33, 41)
    for outputs, kernel, stride, pad, dilation, groups in [
        (17, (3, 3), (1, 1), (1, 1), (1, 1), 1),
        (5, (1, 1), (1, 1), (0, 0), (1, 1), 1),
        (6, (1, 1), (1, 1), (0, 0), (1, 1), 6),
        (4, (1, 1), (2, 2), (2, 0), (1, 1), 1),
        (38, (2, 5), (3, 4), (0, 3), (2, 1), 2),
        (12, (3, 3), (2, 1), (2, 2), (1, 3), 6),
        (9, (33, 37), (1, 1), (0, 0), (1, 1), 3),
        (1, (5, 4), (50, 3), (6, 6), (1, 1), 1),
    ]:
        weights, bias = net.random(outputs, 6 // groups, *kernel), net.random(outputs)
        wanted = convolve(net.x, weights, stride, pad, dilation, groups)
        fields = (
            f"convolution_param {{ num_output: {outputs} kernel_size: {list(kernel)} "
            f"stride_h: {stride[0]} stride_w: {stride[1]} pad: {list(pad)} "
            f"dilation: {list(dilation)} group: {groups} bias_term: %s }}"
        )
        net.add("Convolution", fields % "true", wanted + bias[:, None, None], [weights, bias])
        top = net.add("Convolution", fields % "false", wanted, [weights])
        leaky = np.where(wanted < 0, wanted * 0.3, wanted)
        net.add("ReLU", "relu_param { negative_slope: 0.3 }", leaky, bottoms=[top], top=top)
    net.check(caffe, backend)


def test_convolution_large_enough_for_winograd(caffe, backend):
    net = Net(7, 130, 21, 27)  # with padding, more tiles than one block takes
    for outputs, pad, groups in (67, (0, 0), 1), (132, (1, 2), 2):
        weights, bias = net.random(outputs, 130 // groups, 3, 3) / 12, net.random(outputs)
        wanted = convolve(net.x, weights, (1, 1), pad, (1, 1), groups)
        fields = (
            f"convolution_param {{ num_output: {outputs} kernel_size: 3 pad: {list(pad)} "
            f"group: {groups} bias_term: %s }}"
        )
        net.add("Convolution", fields % "false", wanted, [weights])
        top = net.add("Convolution", fields % "true", None, [weights, bias])
        net.add("ReLU", "", np.maximum(wanted + bias[:, None, None], 0), bottoms=[top], top=top)
    net.check(caffe, backend)


@pytest.mark.parametrize(
    "shape, outputs, kernel, stride, pad, groups",
    [
        ((2, 70, 13, 13), 130, 3, 1, 1, 1),  # 5x5 tiles
        ((1, 66, 27, 23), 70, 5, 1, 2, 2),
        ((9, 70, 2, 2), 70, 3, 1, 1, 1),  # 2x2 tiles
        ((3, 40, 6, 7), 40, 3, 1, 9, 1),  # whole tiles of padding
        ((2, 3, 99, 83), 96, 11, 4, 1, 1),  # strides become channels
        ((2, 7, 55, 62), 80, 9, 3, 2, 1),
        ((2, 22, 41, 38), 150, 10, 2, 3, 2),
        ((70, 6, 3, 3), 20, 2, 2, 1, 2),  # many images to a band
        ((2, 600, 17, 19), 38, 1, 1, 0, 2),
        ((2, 12, 19, 40), 12, 3, 2, 1, 12),
    ],
)
def test_convolution_shapes_with_ways_of_their_own(
    caffe, backend, shape, outputs, kernel, stride, pad, groups
):
    net = Net(*shape)
    weights, bias = net.random(outputs, shape[1] // groups, kernel, kernel), net.random(outputs)
    weights /= np.sqrt(weights[0].size)
    wanted = convolve(net.x, weights, (stride,) * 2, (pad,) * 2, (1, 1), groups)
    sizes = f"num_output: {outputs} kernel_size: {kernel} stride: {stride} pad: {pad}"
    fields = f"convolution_param {{ {sizes} group: {groups} }}"
    top = net.add("Convolution", fields, None, [weights, bias])
    wanted += bias[:, None, None]
    leaky = np.where(wanted < 0, wanted / 2, wanted)
    net.add("ReLU", "relu_param { negative_slope: 0.5 }", leaky, bottoms=[top], top=top)
    net.check(caffe, backend)


def test_layers_in_place_that_may_fold(caffe, backend):
    net = Net(3, 4, 4, 300)
    filters, bias, gain, offset = net.random(4, 4, 1, 1), *net.random(3, 4)
    mixed = convolve(net.x, filters, (1, 1), (0, 0), (1, 1), 1)
    starts = [
        ("Convolution", "convolution_param { num_output: 4 kernel_size: 1 %s }", mixed, filters),
        ("Scale", "scale_param { %s }", net.x * bias[:, None, None], bias),
    ]
    steps = [
        ("Scale", "", [gain], lambda x: x * gain[:, None, None]),
        ("Scale", "scale_param { axis: 2 }", [gain], lambda x: x * gain[:, None]),
        (
            "Scale",
            "scale_param { bias_term: true }",
            [gain, offset],
            lambda x: x * gain[:, None, None] + offset[:, None, None],
        ),
        ("ReLU", "", [], lambda x: np.maximum(x, 0)),
    ]
    for start, biased, pair in itertools.product(starts, (0, 1), itertools.product(steps, steps)):
        kind, fields, x, first = start
        x = x + biased * bias[:, None, None]
        top = net.add(kind, fields % f"bias_term: {biased}", x, [first, bias][: 1 + biased])
        for kind, fields, weights, formula in pair:
            net.add(kind, fields, formula(net.wanted[top]), weights, bottoms=[top], top=top)
    net.check(caffe, backend)


@pytest.mark.parametrize("batch", [1, 3, 13])
def test_inner_product(caffe, backend, batch):
    net = Net(batch, 3, 5, 67)
    for outputs, axis in (1, 1), (71, 1), (6, 2), (9, -1):
        rows = net.x.reshape(*net.x.shape[:axis], -1).astype(float)
        weights, bias = net.random(outputs, rows.shape[-1]), net.random(outputs)
        fields = f"inner_product_param {{ num_output: {outputs} axis: {axis} bias_term: %s }}"
        top = net.add("InnerProduct", fields % "false", rows @ weights.T, [weights])
        net.add("ReLU", "", np.maximum(rows @ weights.T, 0), bottoms=[top])
        top = net.add("InnerProduct", fields % "true", None, [weights, bias])
        net.add("ReLU", "", np.maximum(rows @ weights.T + bias, 0), bottoms=[top], top=top)
    net.check(caffe, backend)


def pool(x, method, kernel, stride, pad, rounding):
    def spans(size):
        count = rounding((size + 2 * pad - kernel) / stride) + 1
        if pad and (count - 1) * stride >= size + pad:
            count -= 1
        return [
            (i * stride - pad, min(i * stride - pad + kernel, size + pad)) for i in range(count)
        ]

    def cell(rows, columns):
        window = x[:, :, max(rows[0], 0) : rows[1], max(columns[0], 0) : columns[1]]
        area = (rows[1] - rows[0]) * (columns[1] - columns[0])
        return window.max(axis=(2, 3)) if method == "MAX" else window.sum(axis=(2, 3)) / area

    cells = [[cell(rows, columns) for columns in spans(x.shape[3])] for rows in spans(x.shape[2])]
    return np.array(cells).transpose(2, 3, 0, 1)


def test_pooling(caffe, backend):
    net = Net(2, 3, 8, 21)
    windows = [(3, 2, 0), (3, 1, 1), (2, 2, 1), (5, 3, 4), (3, 3, 1), (8, 4, 0)]
    modes = [("CEIL", math.ceil), ("FLOOR", math.floor)]
    for method, window, (mode, rounding) in itertools.product(["MAX", "AVE"], windows, modes):
        sizes = "kernel_size: {} stride: {} pad: {}".format(*window)
        fields = f"pooling_param {{ pool: {method} {sizes} round_mode: {mode} }}"
        net.add("Pooling", fields, pool(net.x, method, *window, rounding))
    means = net.x.mean(axis=(2, 3), keepdims=True)
    net.add("Pooling", "pooling_param { pool: AVE global_pooling: true }", means)
    net.check(caffe, backend)


def window_sums(values, size, axes):
    for axis in axes:
        padded = np.pad(values, [(size // 2,) * 2 if a == axis else (0, 0) for a in range(4)])
        values = np.lib.stride_tricks.sliding_window_view(padded, size, axis=axis).sum(axis=-1)
    return values


def test_normalisation(caffe, backend):
    net = Net(2, 70, 3, 9)
    x = net.x.astype(float)
    for size, beta in (1, 0.75), (5, 0.4), (21, 0.75):
        fields = f"lrn_param {{ local_size: {size} alpha: 3 beta: {beta} k: 2 norm_region: %s }}"
        across = 2 + 3 / size * window_sums(x * x, size, [1])
        within = 1 + 3 / size**2 * window_sums(x * x, size, [2, 3])
        net.add("LRN", fields % "ACROSS_CHANNELS", x * across**-beta)
        net.add("LRN", fields % "WITHIN_CHANNEL", x * within**-beta)
    for axis in 0, 1, -1:
        wanted = np.exp(x) / np.exp(x).sum(axis=axis, keepdims=True)
        net.add("Softmax", f"softmax_param {{ axis: {axis} }}", wanted)
    mean, variance = net.random(70), net.random(70) + 2
    for stored, factor in (4, 0.25), (0, 0):
        wanted = (x - factor * mean[:, None, None]) / np.sqrt(factor * variance + 0.5)[
            :, None, None
        ]
        blobs = [mean, variance, np.float32([stored])]
        net.add("BatchNorm", "batch_norm_param { eps: 0.5 }", wanted, blobs)
    net.check(caffe, backend)


def test_elementwise(caffe, backend):
    net = Net(2, 5, 3, 7)
    x, slopes, gain, bias = net.x, net.random(5), net.random(3, 7), net.random(3, 7)
    tanh, sigmoid = np.tanh(x), 1 / (1 + np.exp(-x))
    three = ["x", net.add("TanH", "", tanh), net.add("Sigmoid", "", sigmoid)]
    net.add("PReLU", "", np.where(x < 0, x * slopes[:, None, None], x), [slopes])
    shared = np.array(0.5, np.float32)
    net.add("PReLU", "prelu_param { channel_shared: true }", np.where(x < 0, x / 2, x), [shared])
    net.add("Scale", "", x * slopes[:, None, None], [slopes])
    fields = "scale_param { axis: 2 num_axes: -1 bias_term: true }"
    net.add("Scale", fields, x * gain + bias, [gain, bias])
    net.add("Scale", "scale_param { axis: 0 }", x * tanh, bottoms=three[:2])
    for fields, wanted in [
        ("coeff: [2, -1, 0.5]", 2 * x - tanh + sigmoid / 2),
        ("operation: PROD", x * tanh * sigmoid),
        ("operation: MAX", np.max([x, tanh, sigmoid], axis=0)),
    ]:
        net.add("Eltwise", f"eltwise_param {{ {fields} }}", wanted, bottoms=three)
    net.check(caffe, backend)


def test_routing(caffe, backend):
    net = Net(2, 5, 3, 7)
    other = net.add("TanH", "", np.tanh(net.x))
    for axis in 0, 1, -1:
        wanted = np.concatenate([net.x, np.tanh(net.x), net.x], axis=axis)
        net.add("Concat", f"concat_param {{ axis: {axis} }}", wanted, bottoms=["x", other, "x"])
    net.add("Flatten", "", net.x.reshape(2, -1))
    net.add("Flatten", "flatten_param { axis: 0 end_axis: -2 }", net.x.reshape(-1, 7))
    net.add("Dropout", "", net.x)
    net.wanted["second"] = net.x
    net.add("Split", 'top: "second"', net.x)
    net.check(caffe, backend)


@pytest.mark.parametrize("form, largest_group", [("gpu", 1024), ("gpu", 24), ("cpu", 1024)])
def test_every_kernel_under_oclgrind(caffe, oclgrind, form, largest_group):
    """It is slow, so the net is small, but no size is a multiple of a vector, tile or group."""
    net = Net(3, 6, 5, 9)
    x, slopes = net.x.astype(float), net.random(6)
    for outputs, stride, pad, groups in (17, 1, 1, 1), (34, 2, 0, 2), (6, 1, 2, 6):
        weights, bias = net.random(outputs, 6 // groups, 3, 3), net.random(outputs)
        wanted = convolve(x, weights, (stride,) * 2, (pad,) * 2, (1, 1), groups)
        sizes = f"num_output: {outputs} kernel_size: 3 stride: {stride} pad: {pad} group: {groups}"
        fields = f"convolution_param {{ {sizes} }}"
        net.add("Convolution", fields, wanted + bias[:, None, None], [weights, bias])
    weights, bias = net.random(5, 270), net.random(5)
    wanted = x.reshape(3, -1) @ weights.T + bias
    net.add("InnerProduct", "inner_product_param { num_output: 5 }", wanted, [weights, bias])
    for method in "MAX", "AVE":
        fields = f"pooling_param {{ pool: {method} kernel_size: 3 stride: 2 pad: 1 }}"
        net.add("Pooling", fields, pool(x, method, 3, 2, 1, math.ceil))
    for region, axes in ("ACROSS_CHANNELS", [1]), ("WITHIN_CHANNEL", [2, 3]):
        fields = f"lrn_param {{ local_size: 3 alpha: 2 beta: 0.75 norm_region: {region} }}"
        net.add("LRN", fields, x * (1 + 2 / 3 ** len(axes) * window_sums(x * x, 3, axes)) ** -0.75)
    flat = net.add("Flatten", "", x.reshape(3, -1))
    powers = np.exp(net.wanted[flat])
    net.add("Softmax", "", powers / powers.sum(axis=1, keepdims=True), bottoms=[flat])
    net.add("Scale", "", x * slopes[:, None, None], [slopes])
    net.add("ReLU", "", np.maximum(x, 0))
    net.add("PReLU", "", np.where(x < 0, x * slopes[:, None, None], x), [slopes])
    both = ["x", net.add("TanH", "", np.tanh(x))]
    net.add("Eltwise", "", x + np.tanh(x), bottoms=both)
    net.add("Concat", "", np.concatenate([x, np.tanh(x)], axis=1), bottoms=both)

    strict = {**oclgrind.variables, "OCLGRIND_MAX_WGSIZE": largest_group}
    caffe.variables = {**caffe.variables, **strict, "CK_CAFFE_OPENCL_TUNING": form}
    net.check(caffe, "opencl")
    assert not oclgrind.findings()
