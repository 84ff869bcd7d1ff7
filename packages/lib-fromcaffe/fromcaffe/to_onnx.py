"""Writes a Net as an ONNX model. Its outputs are in the order of net.outputs."""

from __future__ import annotations

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from .graph import Net, Op

OPSET, IR_VERSION = 17, 8
PLAIN = {
    "relu": "Relu",
    "prelu": "PRelu",
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "sum": "Add",
    "product": "Mul",
    "max": "Max",
}


def _describe(op: Op) -> tuple[str, list[Any], dict[str, Any]]:
    """The operator's type, its constant inputs and its attributes."""
    weights = [array for array in (op.weight, op.bias) if array is not None]
    w = op.window
    window = {"kernel_shape": w.kernel, "strides": w.stride, "pads": w.pad + w.after}
    if op.kind == "conv":
        return "Conv", weights, {**window, "dilations": w.dilation, "group": op.groups}
    if op.kind == "dense":
        return "Gemm", weights, {"transB": 1}
    if op.kind == "max_pool":
        return "MaxPool", [], window
    if op.kind == "mean_pool":
        return "AveragePool", [], {**window, "count_include_pad": 1}
    if op.kind == "lrn":
        size, alpha, beta, k = map(float, op.numbers)
        return "LRN", [], {"size": int(size), "alpha": alpha, "beta": beta, "bias": k}
    if op.kind == "leaky_relu":
        return "LeakyRelu", [], {"alpha": op.numbers[0]}
    if op.kind == "power":
        return "Pow", [np.array(op.numbers, np.float32)], {}
    if op.kind == "reshape":
        return "Reshape", [np.array(op.shape, np.int64)], {}
    if op.kind in ("softmax", "concat"):
        return op.kind.title(), [], {"axis": op.axis}
    return PLAIN[op.kind], weights, {}


def convert(net: Net) -> ModelProto:
    model = helper.make_model(
        helper.make_graph([], net.name or "net", [], []),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    graph, shapes = model.graph, dict(net.inputs)

    def add(name: str, inputs: list[str], kind: str, constants: list[Any], more: Any) -> None:
        names = [f"{name}:{i}" for i in range(len(constants))]
        graph.initializer.extend(map(numpy_helper.from_array, constants, names))
        graph.node.append(helper.make_node(kind, inputs + names, [name], name, **more))

    for op in net.ops:
        if op.kind == "affine" and op.bias is not None:
            add(f"{op.name}:scaled", op.inputs, "Mul", [op.weight], {})
            add(op.name, [f"{op.name}:scaled"], "Add", [op.bias], {})
        elif op.kind == "affine":
            add(op.name, op.inputs, "Mul", [op.weight], {})
        elif op.kind == "mean_pool" and _covers(op, shapes[op.inputs[0]]):
            add(op.name, op.inputs, "GlobalAveragePool", [], {})
        else:
            add(op.name, op.inputs, *_describe(op))
        shapes[op.name] = op.shape

    for names, values in ((net.inputs, graph.input), (net.outputs.values(), graph.output)):
        values.extend(helper.make_tensor_value_info(n, TensorProto.FLOAT, shapes[n]) for n in names)
    return model


def _covers(op: Op, shape: tuple[int, ...]) -> bool:
    return op.window.kernel == shape[2:] and not any(op.window.pad)
