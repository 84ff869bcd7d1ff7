"""Builds and runs program:caffe by hand, and writes .caffemodel files for it.

The engine's benchmarks and tests share this.
"""

from __future__ import annotations

import os
import pathlib
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence

import numpy as np
import numpy.typing as npt

sys.path.insert(1, str(pathlib.Path(__file__).resolve().parent.parent))
from wire_format import field, varint  # noqa: E402

SOURCE = pathlib.Path(__file__).resolve().parents[2]
PACKAGE = SOURCE / "packages" / "lib-caffe"
ALEXNET = SOURCE / "packages" / "caffemodel-alexnet" / "deploy.prototxt"
MODULES = {"openblas": "CK_ENV_LIB_OPENBLAS_SET", "OpenCL": "CK_ENV_LIB_OPENCL_SET"}
FOREIGN = ("CK_", "VIENNACL_")

Array = npt.NDArray[np.float32]


def environment(variables: Mapping[str, object]) -> dict[str, str]:
    """This process's environment with the given variables, and no other CK variable."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN)}
    return {**kept, **{name: str(value) for name, value in variables.items()}}


def build(
    folder: pathlib.Path,
    cflags: Sequence[str] = (),
    optimise: str = "-O3 -march=native",
    package: pathlib.Path = PACKAGE,
    **variables: str,
) -> pathlib.Path:
    """Installs lib-caffe under the folder, and returns the program linked against it."""
    prefix, scratch, program = folder / "install", folder / "scratch", folder / "caffe"
    compiler = os.environ.get("CC", "cc")
    settings = {
        "INSTALL_DIR": prefix,
        "CK_CC": compiler,
        "CK_CAFFE_FLAGS": f"{optimise} {shlex.join(cflags)}",
        **variables,
    }
    scratch.mkdir(parents=True)
    subprocess.run([package / "install.sh"], cwd=scratch, env=environment(settings), check=True)

    (folder / "modules").write_text(
        " ".join(module for module, marker in MODULES.items() if variables.get(marker) != "0")
    )
    return link(folder, program, sorted((SOURCE / "programs" / "caffe").glob("*.c")), cflags)


def link(
    folder: pathlib.Path,
    program: pathlib.Path,
    sources: Sequence[pathlib.Path],
    cflags: Sequence[str] = (),
) -> pathlib.Path:
    """Compiles a program against the lib-caffe that `build` left in the folder."""
    prefix, modules = folder / "install", (folder / "modules").read_text().split()
    libraries = subprocess.check_output(["pkg-config", "--libs", *modules]) if modules else b""
    command = [*shlex.split(os.environ.get("CC", "cc")), "-O2", "-Wall", "-Wextra"]
    command += [f"-I{prefix}/include", *map(str, sources), f"{prefix}/lib/libcaffe.a", *cflags]
    command += [*shlex.split(libraries.decode()), "-lm", "-lpthread"]
    subprocess.run([*command, "-o", str(program)], check=True)
    return program


class Rates:
    """kernel_rates.c, on the lib-caffe that `build` left in the folder."""

    def __init__(self, folder: pathlib.Path, *flags: str) -> None:
        source = pathlib.Path(__file__).with_name("kernel_rates.c")
        tuned = ["-O3", "-march=native", "-ffp-contract=fast", f"-I{PACKAGE}", *flags]
        self.program = link(folder, folder / "rates", [source], tuned)

    def __call__(self, *arguments: object) -> list[float]:
        variables = environment({"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1})
        line = subprocess.check_output([self.program, *map(str, arguments)], env=variables)
        return [float(word) for word in line.split()]


def blob_shape(shape: Sequence[int]) -> bytes:
    return field(7, field(1, varint(*shape)))


def caffemodel(layers: Mapping[str, Sequence[Array]]) -> bytes:
    """A weights file that holds each named layer's blobs."""

    def blob(array: Array) -> bytes:
        return field(7, blob_shape(array.shape) + field(5, array.astype("<f4").tobytes()))

    return b"".join(
        field(100, field(1, name.encode()) + b"".join(map(blob, blobs)))
        for name, blobs in layers.items()
    )


def alexnet_weights(rng: np.random.Generator) -> dict[str, list[Array]]:
    """Random weights that keep the signal's size from layer to layer."""
    shapes = {
        "conv1": (96, 3, 11, 11),
        "conv2": (256, 48, 5, 5),
        "conv3": (384, 256, 3, 3),
        "conv4": (384, 192, 3, 3),
        "conv5": (256, 192, 3, 3),
        "fc6": (4096, 9216),
        "fc7": (4096, 4096),
        "fc8": (1000, 4096),
    }

    def uniform(shape: tuple[int, ...], spread: float) -> Array:
        return (rng.random(shape, dtype=np.float32) - np.float32(0.5)) * np.float32(2 * spread)

    return {
        name: [uniform(shape, float(np.sqrt(6 / np.prod(shape[1:])))), uniform(shape[:1], 0.1)]
        for name, shape in shapes.items()
    }
