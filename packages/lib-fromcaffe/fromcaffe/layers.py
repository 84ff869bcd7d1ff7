"""What each type of Caffe layer computes, in the operators of graph.py.

Weights are taken in lib-caffe's order and with its ranges, so that a seed gives the same net.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .graph import Op, Window
from .prototxt import Message, NetError
from .weights import Array, Seeded, Shape, Stored

MAX_ELEMENTS = 2**31 - 1


def check_shape(shape: Shape) -> Shape:
    if not shape or min(shape) < 1 or math.prod(shape) > MAX_ELEMENTS:
        raise NetError(f"the shape {shape} must have 1 to {MAX_ELEMENTS} elements")
    return shape


@dataclass
class Layer:
    name: str
    param: Message
    bottoms: list[str]
    shapes: dict[str, Shape]  # of every value so far
    ops: list[Op]
    weights: Seeded | Stored

    @property
    def shape(self) -> Shape:
        return self.shapes[self.bottoms[0]]

    def image(self) -> Shape:
        if len(self.shape) != 4:
            raise NetError(f"its bottom has shape {self.shape}, but it needs 4 axes")
        return self.shape[2:]

    def axis(self, name: str = "axis", default: int = 1) -> int:
        rank = len(self.shape)
        axis = self.param.integer(name, default, -rank)
        if axis >= rank:
            raise NetError(f"its bottom has shape {self.shape}, with no axis {axis}")
        return axis % rank

    def weight(self, shape: Shape, centre: float, spread: float) -> Array:
        return self.weights.take(self.name, check_shape(shape), centre, spread)

    def filters(self, shape: Shape) -> dict[str, Array | None]:
        spread = np.sqrt(np.float32(6) / np.float32(math.prod(check_shape(shape)[1:])))
        weight = self.weight(shape, 0, float(spread))
        biased = self.param.flag("bias_term", True)
        return {"weight": weight, "bias": self.weight(shape[:1], 0, 0.1) if biased else None}

    def spread_over(self, values: Array, axis: int) -> Array:
        """Makes values that span some axes from `axis` on broadcast over the bottom."""
        return values.reshape(values.shape + (1,) * (len(self.shape) - axis - values.ndim))

    def emit(self, kind: str, inputs: list[str] | None = None, /, **more: Any) -> str:
        """Adds an operator, by default on the first bottom and of its shape."""
        name = self.name or kind
        while name in self.shapes:
            name += "_"
        self.shapes[name] = check_shape(more.pop("shape", self.shape))
        self.ops.append(Op(kind, name, inputs or self.bottoms[:1], self.shapes[name], **more))
        return name

    def extent(self, name: str, prefix: str, default: int | None) -> Shape:
        least = 0 if name == "pad" else 1
        both = self.param.integers(name, least)
        if len(both) > 2:
            raise NetError(f"{name} has more than two values")
        if both:
            return both[0], both[-1]
        return tuple(self.param.integer(f"{prefix}_{axis}", default, least) for axis in "hw")


def convolution(layer: Layer) -> str:
    kernel, stride = (
        layer.extent("kernel_size", "kernel", None),
        layer.extent("stride", "stride", 1),
    )
    pad, dilation = layer.extent("pad", "pad", 0), layer.extent("dilation", "dilation", 1)
    out = [
        (size + 2 * p - d * (k - 1) - 1) // s + 1
        for size, k, s, p, d in zip(layer.image(), kernel, stride, pad, dilation)
    ]
    outputs, groups = layer.param.integer("num_output", None), layer.param.integer("group", 1)
    if layer.axis() != 1:
        raise NetError("only axis 1 is supported")
    if layer.shape[1] % groups or outputs % groups:
        raise NetError(f"group {groups} must divide its input and output channels")
    return layer.emit(
        "conv",
        shape=(layer.shape[0], outputs, *out),
        window=Window(kernel, stride, pad, pad, dilation),
        groups=groups,
        **layer.filters((outputs, layer.shape[1] // groups, *kernel)),
    )


def inner_product(layer: Layer) -> str:
    if layer.param.flag("transpose", False):
        raise NetError("transpose: true is not supported")
    axis, outputs = layer.axis(), layer.param.integer("num_output", None)
    rows, width = math.prod(layer.shape[:axis]), math.prod(layer.shape[axis:])
    value = layer.bottoms[0]
    if layer.shape != (rows, width):
        value = layer.emit("reshape", shape=(rows, width))
    value = layer.emit("dense", [value], shape=(rows, outputs), **layer.filters((outputs, width)))
    if axis != 1:
        value = layer.emit("reshape", [value], shape=(*layer.shape[:axis], outputs))
    return value


def pooling(layer: Layer) -> str:
    image, pad = layer.image(), layer.extent("pad", "pad", 0)
    whole = layer.param.flag("global_pooling", False)
    kernel = image if whole else layer.extent("kernel_size", "kernel", None)
    stride = layer.extent("stride", "stride", 1)
    round_up = layer.param.choice("round_mode", "CEIL FLOOR", "CEIL") == "CEIL"
    out, after = [], []
    for size, k, s, p in zip(image, kernel, stride, pad):
        steps = (size + 2 * p - k + (s - 1 if round_up else 0)) // s
        if any(pad) and steps * s >= size + p:
            steps -= 1
        if p >= k or steps * s >= size + p:
            raise NetError("one of its windows lies wholly outside the image")
        out.append(steps + 1)
        after.append(max(steps * s + k - size - p, 0))

    kind = {"MAX": "max_pool", "AVE": "mean_pool"}[layer.param.choice("pool", "MAX AVE", "MAX")]
    shape = (*layer.shape[:2], *out)
    value = layer.emit(kind, shape=shape, window=Window(kernel, stride, pad, tuple(after)))
    if kind == "max_pool" or all(a <= p for a, p in zip(after, pad)):
        return value

    # Caffe's mean counts the padding, but not what a last window has beyond it.
    gains = [
        k / np.minimum(k, size + 2 * p - s * np.arange(n))
        for size, k, s, p, n in zip(image, kernel, stride, pad, out)
    ]
    return layer.emit("affine", [value], shape=shape, weight=np.outer(*gains).astype(np.float32))


def lrn(layer: Layer) -> str:
    param, size = layer.param, layer.param.integer("local_size", 5)
    alpha, beta = param.number("alpha", 1), param.number("beta", 0.75)
    layer.image()
    if size % 2 == 0:
        raise NetError(f"local_size must be odd, not {size}")
    regions = "ACROSS_CHANNELS WITHIN_CHANNEL"
    if param.choice("norm_region", regions, "ACROSS_CHANNELS") == "ACROSS_CHANNELS":
        return layer.emit("lrn", numbers=(size, alpha, beta, param.number("k", 1)))

    pad = (size // 2, size // 2)
    value = layer.emit("product", layer.bottoms[:1] * 2)
    value = layer.emit("mean_pool", [value], window=Window((size, size), (1, 1), pad, pad))
    one = np.ones(1, np.float32)
    value = layer.emit("affine", [value], weight=one * np.float32(alpha), bias=one)
    return layer.emit("product", [layer.emit("power", [value], numbers=(-beta,)), layer.bottoms[0]])


def batch_norm(layer: Layer) -> str:
    if not layer.param.flag("use_global_stats", True):
        raise NetError("use_global_stats: false is not supported")
    channels = layer.shape[1:2]
    mean, variance = layer.weight(channels, 0, 0.1), layer.weight(channels, 1.1, 0.1)
    total = layer.weight((1,), 1, 0)[0]
    factor = 1 / total if total else 0
    gain = 1 / np.sqrt(variance * factor + layer.param.number("eps", 1e-5))
    weight, bias = (
        layer.spread_over(values.astype(np.float32), 1) for values in (gain, -mean * factor * gain)
    )
    return layer.emit("affine", weight=weight, bias=bias)


def scale(layer: Layer) -> str:
    axis, count = layer.axis(), layer.param.integer("num_axes", 1, -1)
    shape = layer.shape[axis : None if count < 0 else axis + count] or (1,)
    weight, bias = layer.spread_over(layer.weight(shape, 0.9, 0.1), axis), None
    if layer.param.flag("bias_term", False):
        bias = layer.spread_over(layer.weight(shape, 0, 0.1), axis)
    return layer.emit("affine", weight=weight, bias=bias)


def prelu(layer: Layer) -> str:
    shape = (1,) if layer.param.flag("channel_shared", False) else layer.shape[1:2]
    return layer.emit("prelu", weight=layer.spread_over(layer.weight(shape, 0.25, 0.1), 1))


def eltwise(layer: Layer) -> str:
    operation = layer.param.choice("operation", "PROD SUM MAX", "SUM")
    factors = layer.param.numbers("coeff") or [1.0] * len(layer.bottoms)
    if len(factors) != len(layer.bottoms) or ("coeff" in layer.param and operation != "SUM"):
        raise NetError("coeff needs operation SUM and one value for each bottom")
    if any(layer.shapes[bottom] != layer.shape for bottom in layer.bottoms):
        raise NetError("its bottoms have different shapes")
    value, *rest = [
        bottom if factor == 1 else layer.emit("affine", [bottom], weight=np.full(1, factor, "f4"))
        for bottom, factor in zip(layer.bottoms, factors)
    ]
    for other in rest:
        value = layer.emit(
            {"PROD": "product", "SUM": "sum", "MAX": "max"}[operation], [value, other]
        )
    return value


def concat(layer: Layer) -> str:
    axis = layer.axis("concat_dim" if "concat_dim" in layer.param else "axis")
    shapes = [layer.shapes[bottom] for bottom in layer.bottoms]
    if len({(len(shape), shape[:axis], shape[axis + 1 :]) for shape in shapes}) > 1:
        raise NetError(f"its bottoms may differ only on axis {axis}")
    shape = (*layer.shape[:axis], sum(shape[axis] for shape in shapes), *layer.shape[axis + 1 :])
    return layer.emit("concat", layer.bottoms, shape=shape, axis=axis)


def flatten(layer: Layer) -> str:
    first, end, shape = layer.axis(), layer.axis("end_axis", -1) + 1, layer.shape
    if end <= first:
        raise NetError("end_axis comes before axis")
    return layer.emit("reshape", shape=(*shape[:first], math.prod(shape[first:end]), *shape[end:]))


def relu(layer: Layer) -> str:
    slope = layer.param.number("negative_slope", 0)
    return layer.emit("leaky_relu", numbers=(slope,)) if slope else layer.emit("relu")


# A type's name, the field with its parameters, and what gives its top's value.
TYPES: dict[str, tuple[str, Callable[[Layer], str]]] = {
    "BatchNorm": ("batch_norm_param", batch_norm),
    "Concat": ("concat_param", concat),
    "Convolution": ("convolution_param", convolution),
    "Dropout": ("dropout_param", lambda layer: layer.bottoms[0]),
    "Eltwise": ("eltwise_param", eltwise),
    "Flatten": ("flatten_param", flatten),
    "InnerProduct": ("inner_product_param", inner_product),
    "LRN": ("lrn_param", lrn),
    "PReLU": ("prelu_param", prelu),
    "Pooling": ("pooling_param", pooling),
    "ReLU": ("relu_param", relu),
    "Scale": ("scale_param", scale),
    "Sigmoid": ("sigmoid_param", lambda layer: layer.emit("sigmoid")),
    "Softmax": ("softmax_param", lambda layer: layer.emit("softmax", axis=layer.axis())),
    "Split": ("split_param", lambda layer: layer.bottoms[0]),
    "TanH": ("tanh_param", lambda layer: layer.emit("tanh")),
}
MANY_BOTTOMS = ("Concat", "Eltwise")
