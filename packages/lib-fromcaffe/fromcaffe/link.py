"""From a prototxt to a Net: picks the layers of phase TEST and links them through their blobs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .graph import Net
from .layers import MANY_BOTTOMS, TYPES, Layer, check_shape
from .prototxt import Message, NetError, parse
from .weights import Seeded, Shape, Stored

# The older syntax has INNER_PRODUCT for InnerProduct.
OLD_TYPES = {name.upper(): name for name in TYPES}


@contextmanager
def _place(where: object) -> Iterator[None]:
    try:
        yield
    except NetError as error:
        raise NetError(f"{where}: {error}") from None
    except OSError as error:
        raise NetError(f"{where}: {error.strerror}") from None


def _is_tested(layer: Message) -> bool:
    include = layer.messages("include")
    rules = include or layer.messages("exclude")
    if any(set(rule.fields) - {"phase"} for rule in rules):
        raise NetError("only rules about the phase are supported")
    met = any(rule.choice("phase", "TRAIN TEST", "TEST") == "TEST" for rule in rules)
    return met == bool(include)


class _Linker:
    def __init__(self, name: str, weights: Seeded | Stored, size: int | Shape | None) -> None:
        self.net, self.weights, self.size = Net(name), weights, size
        self.shapes: dict[str, Shape] = {}
        self.blobs: dict[str, str] = {}  # from a blob to its latest value
        self.unread: set[str] = set()

    def add_inputs(self, names: list[str], dims: list[list[int]]) -> None:
        if len(dims) not in (1, len(names)):
            raise NetError("each input needs a shape")
        for name, dim in zip(names, dims * len(names)):
            shape = check_shape(tuple(dim))
            if name in self.blobs or name in self.shapes:
                raise NetError(f"the name '{name}' is taken")
            if isinstance(self.size, tuple):
                if self.net.inputs or len(self.size) != len(shape):
                    raise NetError(f"one input of shape {self.size} does not fit the net")
                shape = self.size
            elif self.size:
                shape = (self.size, *shape[1:])
            self.net.input_seeds[name] = len(self.blobs)
            self.net.inputs[name] = self.shapes[name] = check_shape(shape)
            self.blobs[name] = name

    def add_layer(self, message: Message) -> None:
        kind, bottoms, tops = message.text("type"), message.texts("bottom"), message.texts("top")
        kind = OLD_TYPES.get(kind.replace("_", ""), kind)
        if kind == "Input":
            shapes = message.message("input_param").messages("shape")
            self.add_inputs(tops, [shape.integers("dim", 1) for shape in shapes])
            return
        if kind not in TYPES:
            raise NetError(f"unknown layer type '{kind}' (known: Input {' '.join(TYPES)})")
        if not bottoms or (len(bottoms) > 1 and kind not in MANY_BOTTOMS):
            raise NetError(f"{kind} with {len(bottoms)} bottoms is not supported")
        if not tops or (len(tops) > 1 and kind != "Split"):
            raise NetError(f"{kind} cannot have {len(tops)} tops")
        for bottom in bottoms:
            if bottom not in self.blobs:
                raise NetError(f"no earlier layer has the top '{bottom}'")

        field, lower = TYPES[kind]
        name, param = message.text("name"), message.message(field)
        values = [self.blobs[bottom] for bottom in bottoms]
        value = lower(Layer(name, param, values, self.shapes, self.net.ops, self.weights))
        self.blobs.update(dict.fromkeys(tops, value))
        self.unread = self.unread - set(bottoms) | set(tops)


def link(
    root: Message, weights: Seeded | Stored, size: int | Shape | None, blobs: Sequence[str] = ()
) -> Net:
    linker = _Linker(root.text("name"), weights, size)
    if "input" in root:
        flat = root.integers("input_dim", 1)
        dims = [shape.integers("dim", 1) for shape in root.messages("input_shape")]
        dims += [flat[i : i + 4] for i in range(0, len(flat), 4)]
        linker.add_inputs(root.texts("input"), dims)
    for layer in root.messages("layer") + root.messages("layers"):
        with _place(f"layer '{layer.text('name')}' at line {layer.line}"):
            if _is_tested(layer):
                linker.add_layer(layer)
    if not linker.net.ops:
        raise NetError("no layer of phase TEST computes anything")

    for blob in blobs or [blob for blob in linker.blobs if blob in linker.unread]:
        if blob not in linker.blobs:
            raise NetError(f"it has no blob '{blob}'")
        linker.net.outputs[blob] = linker.blobs[blob]
    linker.net.fold_affines()
    return linker.net


def load(
    prototxt: str | Path,
    weights: str | Path | None = None,
    batch: int | Shape | None = None,
    blobs: Sequence[str] = (),
) -> Net:
    """Reads a net, or raises NetError.

    Without a .caffemodel the weights are seeded. `batch` replaces the first axis of each input,
    or is the whole shape of the only one. The outputs are `blobs`, or else the unread ones.
    """
    with _place(weights):
        source: Seeded | Stored = Stored(Path(weights).read_bytes()) if weights else Seeded()
    with _place(prototxt):
        return link(parse(Path(prototxt).read_text("utf-8", "replace")), source, batch, blobs)
