"""The variables that say what to time, and the inputs that follow from them."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fromcaffe
import numpy as np
from fromcaffe.weights import INPUT_SEED, uniform

PREFIX = "CK_INFERENCE_"


class Failure(Exception):
    """Ends the run with this message."""

    status = 1


class Unavailable(Failure):
    status = 77


def text(name: str) -> str:
    return os.environ.get(PREFIX + name, "")


def whole(name: str, default: int, least: int, most: int) -> int:
    value = text(name)
    if not value:
        return default
    if not re.fullmatch("[0-9]{1,10}", value) or not least <= int(value) <= most:
        raise Failure(
            f"{PREFIX}{name} must be a whole number from {least} to {most}, not '{value}'"
        )
    return int(value)


def choice(name: str, *words: str) -> str:
    value = text(name) or words[0]
    if value not in words:
        raise Failure(f"{PREFIX}{name} must be {' or '.join(words)}, not '{value}'")
    return value


@dataclass
class Port:
    """An input of a model. A size or a type that the model leaves open is None."""

    name: str
    shape: tuple[int | None, ...] | None = None
    dtype: Any = np.float32


class Settings:
    def __init__(self, gpu: bool) -> None:
        self.gpu = gpu
        self.model = Path(text("MODEL") or os.environ.get("CK_ENV_MODEL_CAFFE_FILE", ""))
        self.batch = whole("BATCH_SIZE", 0, 1, 1 << 20)
        self.threads = whole("THREADS", 1, 1, 1024)
        self.seconds = whole("MILLISECONDS", 1000, 0, 3600000) / 1000
        self.by_operator = whole("OPERATORS", 1, 0, 1) == 1
        self.output_dir = Path(text("OUTPUT_DIR") or ".")
        self.trace_dir = os.environ.get("CKX_TRACE_DIR")
        self.is_caffe = self.model.suffix == ".prototxt"
        if not self.model.is_file():
            raise Failure(f"{PREFIX}MODEL: {self.model} is not a file")
        if text("WEIGHTS") and not self.is_caffe:
            raise Failure(f"{PREFIX}WEIGHTS goes with a .prototxt model")
        if not re.fullmatch("([1-9][0-9]{0,8}(x[1-9][0-9]{0,8})*)?", text("SHAPE")):
            raise Failure(f"{PREFIX}SHAPE must be like 1x3x224x224, not '{text('SHAPE')}'")
        self.shape = tuple(int(size) for size in text("SHAPE").split("x") if size)
        if self.shape and self.batch:
            self.shape = (self.batch, *self.shape[1:])
        self.given = self._read_input(text("INPUT"))

    def _read_input(self, path: str) -> dict[str, Any]:
        if not path:
            return {}
        if self.batch or self.shape:
            raise Failure(f"{PREFIX}INPUT has its own shape, so give no BATCH_SIZE or SHAPE")
        try:
            loaded = np.load(path)
            return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except (OSError, ValueError, EOFError) as error:
            raise Failure(f"{PREFIX}INPUT: {path}: {error}") from None

    def caffe_net(self) -> tuple[fromcaffe.Net, dict[str, Any]]:
        """The net and its inputs."""
        shape = self.given[""].shape if "" in self.given else self.shape
        net = fromcaffe.load(self.model, text("WEIGHTS") or None, shape or self.batch or None)
        if self.given:
            return net, self.inputs([Port(name, shape) for name, shape in net.inputs.items()])
        return net, net.seeded_inputs()

    def inputs(self, ports: list[Port]) -> dict[str, Any]:
        if not ports:
            raise Failure(f"{self.model} has no input")
        if len(ports) > 1 and (self.shape or "" in self.given):
            names = ", ".join(port.name for port in ports)
            raise Failure(
                f"the model has several inputs: give {PREFIX}INPUT a .npz file of {names}"
            )
        batched = [port for port in ports if port.shape and port.shape[0] is None] or ports
        return {
            port.name: self._input(port, number, self.batch if port in batched else 0)
            for number, port in enumerate(ports)
        }

    def _input(self, port: Port, number: int, batch: int) -> Any:
        if self.given:
            values = self.given.get("", self.given.get(port.name))
            if values is None:
                raise Failure(f"{PREFIX}INPUT has no array '{port.name}'")
            _check_fit(port, values.shape)
            return _convert(port, values)

        sizes = self.shape or port.shape
        if sizes and not self.shape:
            sizes = (batch or sizes[0] or 1, *sizes[1:])
        if sizes is None or None in sizes:
            raise Failure(
                f"the model leaves the shape of '{port.name}' open: give {PREFIX}SHAPE, as in "
                f"1x3x224x224, or {PREFIX}INPUT"
            )
        if not np.issubdtype(port.dtype or np.float32, np.floating):
            raise Failure(
                f"'{port.name}' does not take floats, so give its values in {PREFIX}INPUT"
            )
        shape = tuple(size for size in sizes if size is not None)
        _check_fit(port, shape)
        if math.prod(shape) >= 1 << 31:
            raise Failure(f"an input of shape {shape} is too large")
        return uniform(shape, INPUT_SEED + number, 0, 1).astype(port.dtype or np.float32)


def _convert(port: Port, values: Any) -> Any:
    """Floats may be rounded, but a label or an index must stay what it is."""
    own = np.float32 if values.dtype.kind == "f" else values.dtype.newbyteorder("=")
    with np.errstate(invalid="ignore"):
        converted = values.astype(port.dtype or own, order="C")
    if converted.dtype.kind != "f" and not np.array_equal(converted, values):
        raise Failure(
            f"{PREFIX}INPUT has values that '{port.name}', a {converted.dtype}, cannot hold"
        )
    return converted


def _check_fit(port: Port, shape: tuple[int, ...]) -> None:
    if port.shape is not None and (
        len(port.shape) != len(shape)
        or any(size not in (None, given) for size, given in zip(port.shape, shape))
    ):
        raise Failure(f"the model fixes the shape of '{port.name}' as {port.shape}, not {shape}")
