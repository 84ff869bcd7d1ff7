"""Reads MNIST's IDX files, plain or gzipped."""

from __future__ import annotations

import gzip
import math
import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CLASSES = 10
Bytes = NDArray[np.uint8]


class BadData(Exception):
    pass


def parse(data: bytes, rank: int) -> Bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error):
            raise BadData("its gzip is damaged or cut off") from None
    start = 4 + 4 * rank
    if len(data) < start or data[:4] != bytes([0, 0, 8, rank]):
        raise BadData(f"it is not an IDX file of bytes with {rank} axes")
    shape = struct.unpack(f">{rank}I", data[4:start])
    if not 0 < math.prod(shape) == len(data) - start:
        raise BadData(f"its shape is {shape}, but it holds {len(data) - start} values")
    return np.frombuffer(data, np.uint8, offset=start).reshape(shape)


def _read(plain: Path, rank: int) -> Bytes:
    path = plain if plain.exists() else plain.with_name(plain.name + ".gz")
    try:
        return parse(path.read_bytes(), rank)
    except (BadData, OSError) as error:
        raise BadData(f"{path}: {getattr(error, 'strerror', error)}") from None


def read_images(folder: Path, part: str) -> tuple[Bytes, Bytes]:
    """The images and labels of `train` or `t10k`."""
    images = _read(folder / f"{part}-images-idx3-ubyte", 3)
    labels = _read(folder / f"{part}-labels-idx1-ubyte", 1)
    if len(images) != len(labels) or labels.max() >= CLASSES:
        raise BadData(f"{folder}: each {part} image needs one label from 0 to {CLASSES - 1}")
    return images, labels
