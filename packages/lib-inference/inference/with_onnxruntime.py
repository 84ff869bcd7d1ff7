"""A .onnx model, or a Caffe net, in ONNX Runtime."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from .settings import Failure, Port, Settings, Unavailable

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
ERRORS_ONLY = 3


def _port(node: Any) -> Port:
    kind = node.type.removeprefix("tensor(").removesuffix(")")
    try:
        dtype = np.dtype({"float": "float32", "double": "float64"}.get(kind, kind))
    except TypeError:
        raise Failure(f"the input '{node.name}' is a {node.type}, which NumPy lacks") from None
    # A scalar and an unknown shape look alike.
    return Port(
        node.name, tuple(n if isinstance(n, int) else None for n in node.shape) or None, dtype
    )


class Runner:
    def __init__(self, settings: Settings) -> None:
        if settings.gpu and CUDA not in onnxruntime.get_available_providers():
            raise Unavailable(f"this build of ONNX Runtime {onnxruntime.__version__} has no CUDA")
        self.settings = settings
        self.model: str | bytes = str(settings.model)
        self.inputs: dict[str, Any] = {}
        if settings.is_caffe:
            from fromcaffe import to_onnx

            net, self.inputs = settings.caffe_net()
            self.model = to_onnx.convert(net).SerializeToString()

    def _open(self, profile_prefix: str = "") -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.settings.threads
        options.log_severity_level = ERRORS_ONLY
        options.enable_profiling = bool(profile_prefix)
        options.profile_file_prefix = profile_prefix
        # TF32 keeps only ten bits of a fraction.
        providers = [(CUDA, {"use_tf32": 0}), CPU] if self.settings.gpu else [CPU]
        session = onnxruntime.InferenceSession(self.model, options, providers)
        if self.settings.gpu and CUDA not in session.get_providers():
            raise Unavailable("ONNX Runtime finds no CUDA device")
        session.disable_fallback()
        return session

    def set_up(self) -> str:
        self.session = self._open()
        self.names = [output.name for output in self.session.get_outputs()]
        device = "CUDA" if self.settings.gpu else "CPU"
        return f"ONNX Runtime {onnxruntime.__version__}, {device}"

    def make_inputs(self) -> dict[str, Any]:
        if not self.inputs:
            self.inputs = self.settings.inputs(list(map(_port, self.session.get_inputs())))
        return self.inputs

    def run(self) -> list[Any]:
        return list(self.session.run(self.names, self.inputs))

    def profile(self, passes: int) -> Iterable[tuple[str, float]]:
        """A session profiles from its start or never, so this takes a second one."""
        del self.session
        with tempfile.TemporaryDirectory() as scratch:
            self.session = self._open(f"{scratch}/run")
            for _ in range(1 + passes):
                self.run()
            events = json.loads(Path(self.session.end_profiling()).read_text())

        first_end = min(e["ts"] + e["dur"] for e in events if e["name"] == "model_run")
        events = [event for event in events if event["ts"] >= first_end]
        if self.settings.trace_dir:
            Path(self.settings.trace_dir, "run.json").write_text(json.dumps(events))
        return [
            (event["args"]["op_name"], event["dur"])
            for event in events
            if event["name"].endswith("_kernel_time")
        ]
