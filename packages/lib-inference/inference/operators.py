"""One name for an operator in every framework, so that their times can be set side by side."""

from __future__ import annotations

from collections.abc import Iterable

# programs/frameworks/main.c has the same kinds for Caffe's layers.
KINDS = {
    "Convolution": "Conv FusedConv conv1d conv2d conv3d convolution _convolution",
    "Dense": "Gemm FusedGemm MatMul FusedMatMul linear addmm matmul mm",
    "Pooling": "MaxPool AveragePool GlobalAveragePool GlobalMaxPool "
    "max_pool2d avg_pool2d adaptive_avg_pool2d",
    "Activation": "Relu LeakyRelu PRelu Sigmoid Tanh relu leaky_relu prelu sigmoid tanh",
    "Elementwise": "Add Mul Max Sum Pow BatchNormalization add mul maximum addcmul pow batch_norm",
    "Concat": "Concat cat",
    "Softmax": "Softmax softmax",
    "Copy": "ReorderInput ReorderOutput Reshape Flatten Transpose "
    "reshape flatten view contiguous to detach lift_fresh resolve_conj resolve_neg",
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names.split()}


def shares(times: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each kind's fraction of the total. An operator of no known kind keeps its own name."""
    totals: dict[str, float] = {}
    for name, time in times:
        bare = name.removeprefix("aten::").rstrip("_")
        kind = KIND_OF.get(bare, bare)
        totals[kind] = totals.get(kind, 0) + time
    total = sum(totals.values())
    return {kind: time / total for kind, time in totals.items() if time}
