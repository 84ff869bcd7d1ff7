"""Layers in chains, where the native back end changes layouts, merges layers and cuts the batch."""

import math

import caffe_workload
import numpy as np
import pytest
from test_engine_layers import Net, convolve, pool, window_sums

NATIVE = ["native", "native-3-threads", "baseline", "sse4.2", "avx2", "avx512", "avx512-lowered"]
native_only = pytest.mark.parametrize("backend", NATIVE, indirect=True)


class Chain(Net):
    def __init__(self, *shape):
        super().__init__(*shape)
        self.wanted["x"] = self.x

    def conv(self, bottom, outputs, kernel=1, stride=1, pad=0, groups=1, dilation=1, slope=None):
        x = self.wanted[bottom]
        weights = self.random(outputs, x.shape[1] // groups, kernel, kernel)
        weights /= np.sqrt(weights[0].size)
        bias = self.random(outputs)
        wanted = convolve(x, weights, (stride,) * 2, (pad,) * 2, (dilation,) * 2, groups)
        fields = (
            f"convolution_param {{ num_output: {outputs} kernel_size: {kernel} stride: {stride} "
            f"pad: {pad} group: {groups} dilation: {dilation} }}"
        )
        wanted += bias[:, None, None]
        top = self.add("Convolution", fields, wanted, [weights, bias], [bottom])
        return top if slope is None else self.relu(top, slope)

    def relu(self, top, slope=0):
        x, fields = self.wanted[top], f"relu_param {{ negative_slope: {slope} }}"
        return self.add("ReLU", fields, np.where(x < 0, x * slope, x), bottoms=[top], top=top)

    def sum(self, *bottoms):
        return self.add("Eltwise", "", sum(self.wanted[b] for b in bottoms), bottoms=bottoms)

    def concat(self, *bottoms, axis=1):
        wanted = np.concatenate([self.wanted[b] for b in bottoms], axis)
        return self.add("Concat", f"concat_param {{ axis: {axis} }}", wanted, bottoms=bottoms)

    def pool(self, bottom, method, *window):
        fields = "pooling_param {{ pool: {} kernel_size: {} stride: {} pad: {} }}"
        wanted = pool(self.wanted[bottom], method, *window, math.ceil)
        return self.add("Pooling", fields.format(method, *window), wanted, bottoms=[bottom])

    def check_only(self, caffe, backend, blobs):
        """The other blobs are then free to share memory, or never to be stored."""
        everything, self.wanted = self.wanted, {name: self.wanted[name] for name in blobs}
        self.check(caffe, backend)
        self.wanted = everything


@native_only
@pytest.mark.parametrize("channels", [3, 19, 128])
def test_every_layer_after_a_convolution(caffe, backend, channels):
    net = Chain(2, 4, 7, 9)
    a, b = net.conv("x", channels), net.conv("x", channels, 3, pad=1)
    x, y, gain, offset = net.wanted[a], net.wanted[b], *net.random(2, channels, 1, 1)
    for method in "MAX", "AVE":
        for window in (3, 2, 0), (3, 1, 1), (2, 2, 1), (5, 3, 4):
            net.pool(a, method, *window)
    for size, beta in (1, 0.75), (5, 0.75), (9, 0.4):
        fields = f"lrn_param {{ local_size: {size} alpha: 3 beta: {beta} norm_region: %s }}"
        for region, axes in ("ACROSS_CHANNELS", [1]), ("WITHIN_CHANNEL", [2, 3]):
            sums = 1 + 3 / size ** len(axes) * window_sums(x * x, size, axes)
            net.add("LRN", fields % region, x * sums**-beta, bottoms=[a])
    flat, along = [gain.ravel(), offset.ravel()], net.random(9)
    net.add("Scale", "", x * gain, flat[:1], [a])
    net.relu(net.add("Scale", "scale_param { bias_term: true }", x * gain + offset, flat, [a]))
    net.add("Scale", "scale_param { axis: 3 }", x * along, [along], [a])
    net.add("Scale", "scale_param { axis: 0 }", x * y, bottoms=[a, b])
    net.add("PReLU", "", np.where(x < 0, x * gain, x), flat[:1], [a])
    net.add("TanH", "", np.tanh(x), bottoms=[a])
    net.add("Eltwise", "eltwise_param { operation: MAX }", np.maximum(x, y), bottoms=[a, b])
    net.add("Flatten", "", x.reshape(2, -1), bottoms=[a])
    weights = net.random(5, x[0].size) / 10
    fields = "inner_product_param { num_output: 5 bias_term: false }"
    net.add("InnerProduct", fields, x.reshape(2, -1) @ weights.T, [weights], [a])
    for axis in range(4):
        net.concat(a, b, axis=axis)
    net.add("Softmax", "", np.exp(y) / np.exp(y).sum(1, keepdims=True), bottoms=[b], top=b)
    net.conv(b, 1, 3, pad=1)
    net.check(caffe, backend)


@native_only
def test_convolutions_of_convolutions(caffe, backend):
    net = Chain(3, 5, 11, 15)
    wide, ragged = net.conv("x", 128), net.conv("x", 22)
    for slope in None, 0, 0.25:
        for stride, pad, dilation in (1, 1, 1), (2, 1, 1), (1, 0, 1), (2, 0, 1), (1, 2, 2):
            net.conv(ragged, 22, 3, stride, pad, 22, dilation, slope)
        net.conv(wide, 128, 3, 1, 1, 128, slope=slope)
        net.conv(wide, 256, slope=slope)  # Strassen's, with a pixel left over
        net.conv(wide, 504, stride=2, slope=slope)
        net.conv(wide, 21, 3, 2, 1, slope=slope)  # deeper than one pass
    net.conv(ragged, 44, 3, pad=1, groups=22)
    net.conv(ragged, 70, 5, pad=2, groups=2)
    net.conv(ragged, 64, 7, 2, 3)
    net.check(caffe, backend)


@pytest.mark.parametrize("batch", [1, 6])
def test_sums_and_concatenations_that_may_merge(caffe, backend, batch):
    net = Chain(batch, 3, 17, 15)
    stem = net.conv("x", 19, 3, pad=1, slope=0)
    first = net.relu(net.sum(stem, net.conv(net.conv(stem, 8), 19)))
    second = net.relu(net.sum(net.conv(net.conv(first, 8), 19, 3, pad=1), first), 0.5)
    own_input = net.sum(second, net.conv(second, 19))
    read_again = net.conv(own_input, 19)
    three = net.sum(net.sum(own_input, read_again), net.conv(own_input, 19), read_again)
    twice = net.conv(three, 19)
    rectified = net.sum(net.sum(twice, twice), net.conv(three, 19, slope=0))

    part = net.conv(rectified, 5)
    inner = net.concat(part, net.pool(rectified, "MAX", 3, 1, 1), part)
    outer = net.concat(net.conv(inner, 7, 3, pad=1), inner, "x")
    changes = net.conv(outer, 9)
    before = net.concat(changes, net.sum(net.conv(outer, 6), net.conv(outer, 6)))
    unchanged = net.conv(net.relu(changes), 4)
    changed = net.relu(net.concat(unchanged, before))
    small = net.pool(net.concat(changed, unchanged, before), "AVE", 3, 3, 0)

    deep = net.conv(small, 128, slope=0)
    branch = net.conv(deep, 256)
    late = net.relu(net.sum(branch, net.conv(deep, 256)))
    end = net.conv(net.relu(net.sum(net.conv(late, 256), late)), 10)
    for blobs in [end], [end, part], [end, branch, stem], list(net.wanted):
        net.check_only(caffe, backend, blobs)


def test_merged_layers_show_no_time(caffe):
    net = Chain(4, 3, 9, 9)
    stem = net.conv("x", 16)
    total = net.relu(net.sum(stem, net.conv(stem, 16)))
    net.conv(net.concat(total, net.conv(total, 16)), 4)
    timer = caffe.time("native", model=net.text, weights=caffe_workload.caffemodel(net.weights))
    for layer in timer["per_layer_info"]:
        assert (layer["time_s"] > 0) == ("Convolution" in layer["label"]), layer["label"]
    assert sum(layer["time_s"] for layer in timer["per_layer_info"]) <= timer["time_fw_s"]
