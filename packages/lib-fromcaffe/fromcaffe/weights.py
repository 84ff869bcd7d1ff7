"""Gives layers their weights, from a .caffemodel or from the seed that lib-caffe uses."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .prototxt import NetError

Array = NDArray[np.float32]
Shape = tuple[int, ...]

# As in programs/caffe/job.c.
WEIGHT_SEED, INPUT_SEED = 1, 2
CHUNK = 1 << 16


def _scramble(x: NDArray[np.uint32]) -> NDArray[np.uint32]:
    x ^= x >> np.uint32(16)
    x *= np.uint32(0x85EBCA6B)
    x ^= x >> np.uint32(13)
    x *= np.uint32(0xC2B2AE35)
    x ^= x >> np.uint32(16)
    return x


def _scramble_one(x: int) -> int:
    return int(_scramble(np.array([x & 0xFFFFFFFF], np.uint32))[0])


def uniform(shape: Shape, seed: int, centre: float, spread: float) -> Array:
    """The values of lib-caffe's caffe_fill_uniform, made in pieces that stay in cache."""
    values = np.empty(math.prod(shape), np.float32)
    start = np.uint32(_scramble_one(seed + 0x9E3779B9))
    step = np.float32(spread) / np.float32(1 << 23)
    for first in range(0, values.size, CHUNK):
        piece = values[first : first + CHUNK]
        bits = _scramble(np.arange(first, first + piece.size, dtype=np.uint32) + start)
        piece[:] = (bits >> np.uint32(8) | np.uint32(1)).view(np.int32) - (1 << 23)
        piece *= step
        piece += np.float32(centre)
    return values.reshape(shape)


class Seeded:
    def __init__(self) -> None:
        self.stream = _scramble_one(WEIGHT_SEED + 1)

    def take(self, layer: str, shape: Shape, centre: float, spread: float) -> Array:
        self.stream += 1
        return uniform(shape, self.stream - 1, centre, spread)


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for i, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << (7 * i)
        if byte < 0x80:
            return value, at + i + 1
    raise NetError("it is cut off, or is not a .caffemodel")


def _fields(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    """Each field of a binary message that is not a whole number, with its bytes."""
    at = 0
    while at < len(data):
        key, at = _varint(data, at)
        if key & 7 == 0:
            at = _varint(data, at)[1]
            continue
        size, at = _varint(data, at) if key & 7 == 2 else ({1: 8, 5: 4}.get(key & 7, -1), at)
        if not 0 <= size <= len(data) - at:
            raise NetError("it is cut off, or is not a .caffemodel")
        yield key >> 3, data[at : at + size]
        at += size


class Stored:
    # For `layer` and the older `layers`: the numbers of a layer's name and of its blobs.
    FORMS = {100: (1, 7), 2: (4, 6)}
    BLOB_DATA = 5

    def __init__(self, data: bytes) -> None:
        self.blobs: dict[str, list[bytes]] = {}
        for form, layer in _fields(memoryview(data)):
            if form in self.FORMS:
                name, blob = self.FORMS[form]
                label = str(self._join(layer, name), errors="replace")
                self.blobs[label] = [
                    self._join(value, self.BLOB_DATA) for n, value in _fields(layer) if n == blob
                ]

    @staticmethod
    def _join(message: memoryview, number: int) -> bytes:
        return b"".join(value for n, value in _fields(message) if n == number)

    def take(self, layer: str, shape: Shape, centre: float, spread: float) -> Array:
        if not self.blobs.get(layer):
            raise NetError("its weights are missing: the file belongs to another net")
        data = self.blobs[layer].pop(0)
        if len(data) != 4 * math.prod(shape):
            raise NetError(f"it needs weights of shape {shape}, but the file has {len(data) // 4}")
        return np.frombuffer(data, "<f4").astype(np.float32).reshape(shape)
