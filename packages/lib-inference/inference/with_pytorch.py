"""An exported or TorchScript model, or a Caffe net, in PyTorch."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from fromcaffe import to_torch

from .settings import Failure, Port, Settings, Unavailable, choice


def _ports_of_export(exported: Any) -> list[Port]:
    ports = []
    for node in exported.graph.nodes:
        if node.op == "placeholder" and node.name in exported.graph_signature.user_inputs:
            example = node.meta["val"]
            shape = tuple(size if isinstance(size, int) else None for size in example.shape)
            ports.append(Port(node.name, shape, str(example.dtype).removeprefix("torch.")))
    return ports


def _is_checkpoint(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        names = {Path(name).name for name in archive.namelist()}
    return "data.pkl" in names and "constants.pkl" not in names


def _tensors(output: Any) -> Iterator[Any]:
    if isinstance(output, torch.Tensor):
        yield output
    elif isinstance(output, (dict, list, tuple)):
        for item in output.values() if isinstance(output, dict) else output:
            yield from _tensors(item)


def _is_operator(event: Any) -> bool:
    return bool(event.name.startswith("aten::") or event.name == "LRN")


def _is_outermost(event: Any) -> bool:
    parent = event.cpu_parent
    return parent is None or (not _is_operator(parent) and _is_outermost(parent))


class Runner:
    def __init__(self, settings: Settings) -> None:
        if settings.gpu and not torch.cuda.is_available():
            lacks = "finds no CUDA device" if torch.version.cuda else "was built without CUDA"
            raise Unavailable(f"PyTorch {torch.__version__} {lacks}")
        self.settings = settings
        self.device = torch.device("cuda" if settings.gpu else "cpu")
        self.channels_last = choice("LAYOUT", "plain", "channels_last") == "channels_last"
        self.inputs: dict[str, Any] = {}
        if settings.is_caffe:
            self.net, self.inputs = settings.caffe_net()
        torch.set_num_threads(settings.threads)
        torch.set_grad_enabled(False)
        # TF32 keeps only ten bits of a fraction.
        torch.backends.cudnn.allow_tf32 = False

    def _load(self) -> Any:
        path = self.settings.model
        if self.settings.is_caffe:
            return to_torch.convert(self.net)
        if path.suffix == ".pt2":
            exported = torch.export.load(path)
            self.ports = _ports_of_export(exported)
            return exported.module()
        if _is_checkpoint(path):
            raise Failure(f"{path} is from torch.save; write the model with torch.export.save")
        module = torch.jit.load(path, map_location=self.device).eval()
        arguments = module.forward.schema.arguments[1:]
        self.ports = [
            Port(arg.name, dtype=None) for arg in arguments if not arg.has_default_value()
        ]
        return module

    def set_up(self) -> str:
        self.module = self._load().to(self.device)
        if self.channels_last:
            self.module = self.module.to(memory_format=torch.channels_last)
        device = torch.cuda.get_device_name() if self.settings.gpu else "CPU"
        return f"PyTorch {torch.__version__}, {device}"

    def make_inputs(self) -> dict[str, Any]:
        if not self.inputs:
            self.inputs = self.settings.inputs(self.ports)
        return self.inputs

    def _place(self, array: Any) -> Any:
        tensor = torch.from_numpy(array).to(self.device)
        if self.channels_last and tensor.dim() == 4:
            return tensor.contiguous(memory_format=torch.channels_last)
        return tensor

    def run(self) -> list[Any]:
        with torch.inference_mode():
            output = self.module(*map(self._place, self.inputs.values()))
            return [tensor.cpu().numpy() for tensor in _tensors(output)]

    def profile(self, passes: int) -> Iterable[tuple[str, float]]:
        gpu = self.settings.gpu
        # torch.profiler.profile would first spend seconds on importing the compiler.
        with torch.autograd.profiler.profile(
            use_device="cuda" if gpu else None, use_kineto=True
        ) as profile:
            for _ in range(passes):
                self.run()
        if self.settings.trace_dir:
            profile.export_chrome_trace(f"{self.settings.trace_dir}/run.json")
        return [
            (event.name, event.device_time_total if gpu else event.cpu_time_total)
            for event in profile.function_events
            if _is_operator(event) and _is_outermost(event)
        ]
