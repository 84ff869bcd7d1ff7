"""Makes a Net a PyTorch module, which takes net.inputs and returns a tuple of net.outputs."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import torch
from torch.nn import functional

from .graph import Net, Op


def _pool(op: Op, x: Any) -> Any:
    w = op.window
    pad, overhang = w.pad, any(after > pad for after, pad in zip(w.after, w.pad))
    is_max = op.kind == "max_pool"
    if any(2 * p > k for p, k in zip(pad, w.kernel)) or (overhang and not is_max):
        sides = (pad[1], w.after[1], pad[0], w.after[0])
        x = functional.pad(x, sides, value=-math.inf if is_max else 0)
        pad, overhang = (0, 0), False
    if is_max:
        return functional.max_pool2d(x, w.kernel, w.stride, pad, ceil_mode=overhang)
    return functional.avg_pool2d(x, w.kernel, w.stride, pad)


def _apply(op: Op, inputs: list[Any], weight: Any, bias: Any, in_place: bool) -> Any:
    x, w = inputs[0], op.window
    if op.kind == "conv":
        return functional.conv2d(x, weight, bias, w.stride, w.pad, w.dilation, op.groups)
    if op.kind == "onednn_conv":
        return torch.mkldnn_convolution(x, weight, bias, w.pad, w.stride, w.dilation, op.groups)
    if op.kind == "dense":
        return functional.linear(x, weight, bias)
    if op.kind == "relu":
        return functional.relu(x, in_place)
    if op.kind == "leaky_relu":
        return functional.leaky_relu(x, op.numbers[0], in_place)
    if op.kind == "prelu":
        return functional.prelu(x, weight.flatten())
    if op.kind in ("max_pool", "mean_pool"):
        return _pool(op, x)
    if op.kind == "lrn":
        # PyTorch makes it of other operators, which a profile would list apart.
        with torch.profiler.record_function("LRN"):
            return functional.local_response_norm(x, int(op.numbers[0]), *op.numbers[1:])
    if op.kind == "affine":
        return x * weight if bias is None else torch.addcmul(bias, x, weight)
    if op.kind == "power":
        return x ** op.numbers[0]
    if op.kind == "reshape":
        return x.reshape(op.shape)
    if op.kind == "softmax":
        return torch.softmax(x, op.axis)
    if op.kind == "concat":
        return torch.cat(inputs, op.axis)
    name = {"sum": "add", "product": "mul", "max": "maximum"}.get(op.kind, op.kind)
    return getattr(torch, name)(*inputs)


class Module(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, net: Net) -> None:
        super().__init__()
        self.net = net
        for i, op in enumerate(net.ops):
            for name, array in ((f"weight{i}", op.weight), (f"bias{i}", op.bias)):
                self.register_buffer(name, None if array is None else torch.from_numpy(array))

        readers = net.readers()
        # A reshape shares its input's memory, so only other values may be overwritten.
        self.scratch = {o.name for o in net.ops if readers[o.name] == 1 and o.kind != "reshape"}
        last_reader = {name: op.name for op in net.ops for name in op.inputs}
        self.frees = [
            {name for name in op.inputs if last_reader[name] == op.name} - {*net.outputs.values()}
            for op in net.ops
        ]

    def forward(self, *inputs: Any) -> tuple[Any, ...]:
        values = dict(zip(self.net.inputs, inputs))
        for i, op in enumerate(self.net.ops):
            weight, bias = self._buffers[f"weight{i}"], self._buffers[f"bias{i}"]
            in_place = op.inputs[0] in self.scratch
            values[op.name] = _apply(op, [values[n] for n in op.inputs], weight, bias, in_place)
            for name in self.frees[i]:
                del values[name]
        return tuple(values[name] for name in self.net.outputs.values())


def convert(net: Net, always_onednn: bool = False) -> Any:
    """Left to itself, PyTorch does not use oneDNN for small convolutions."""
    if always_onednn:
        ops = [replace(op, kind="onednn_conv") if op.kind == "conv" else op for op in net.ops]
        net = replace(net, ops=ops)
    return Module(net).eval()
