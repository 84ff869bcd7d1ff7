"""A net as a list of operators that ONNX and PyTorch both have."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from .weights import INPUT_SEED, Array, Shape, uniform


@dataclass(frozen=True)
class Window:
    """Each member has a height and a width. `after` is the padding that the last window needs."""

    kernel: Shape
    stride: Shape
    pad: Shape
    after: Shape
    dilation: Shape = (1, 1)


@dataclass
class Op:
    """Makes the value `name`. An "affine" is input * weight + bias, with NumPy's broadcasting."""

    kind: str
    name: str
    inputs: list[str]
    shape: Shape
    weight: Array | None = None
    bias: Array | None = None
    window: Window = Window((1, 1), (1, 1), (0, 0), (0, 0))
    axis: int = 1
    groups: int = 1
    numbers: tuple[float, ...] = ()


@dataclass
class Net:
    name: str
    inputs: dict[str, Shape] = field(default_factory=dict)
    input_seeds: dict[str, int] = field(default_factory=dict)
    ops: list[Op] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)  # from a blob to its last value

    def seeded_inputs(self) -> dict[str, Array]:
        """What program:caffe feeds the net when it is given no input."""
        return {
            name: uniform(shape, INPUT_SEED + self.input_seeds[name], 0, 1)
            for name, shape in self.inputs.items()
        }

    def readers(self) -> Counter[str]:
        read = [name for op in self.ops for name in op.inputs]
        return Counter([*read, *self.outputs.values()])

    def fold_affines(self) -> None:
        """Folds BatchNorm and Scale into the convolution before, as one does to deploy a net."""
        readers = self.readers()
        made: dict[str, Op] = {}
        for op in self.ops:
            source = made.get(op.inputs[0])
            if source and readers[source.name] == 1 and _fold(source, op):
                del made[source.name]
                source.name, op = op.name, source
            made[op.name] = op
        self.ops = list(made.values())


def _fold(source: Op, affine: Op) -> bool:
    gain = affine.weight
    if affine.kind != "affine" or gain is None or source.weight is None:
        return False
    offset = np.zeros_like(gain) if affine.bias is None else affine.bias
    if source.kind == "conv" and gain.shape == (source.shape[1], 1, 1):
        source.weight = source.weight * gain[..., None]
        gain, offset = gain.ravel(), offset.ravel()
    elif source.kind == "affine":
        source.weight = source.weight * gain
    else:
        return False
    source.bias = offset if source.bias is None else source.bias * gain + offset
    return True
