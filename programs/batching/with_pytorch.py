"""Scores a frame in PyTorch as main.c does on our engine. It reads `batching describe`."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import fromcaffe
import numpy as np
import onednn_log
import torch
from fromcaffe import to_torch
from fromcaffe.weights import uniform

CLIP_FRAMES = 300
WEIGHTS_FILE = "weights.pt"


def set_up(net: fromcaffe.Net) -> Any:
    module = to_torch.convert(net, always_onednn=True)
    module.load_state_dict(torch.load(WEIGHTS_FILE), assign=True)
    return module


def predict(net: fromcaffe.Net, batches: Any, set_up_each: bool) -> tuple[Any, Any]:
    """The scores, and for each call the seconds of its set-up and of itself."""
    scores, seconds, module = [], [], None
    for batch in batches:
        start = time.perf_counter()
        if module is None or set_up_each:
            module = set_up(net)
        ready = time.perf_counter()
        scores.append(module(torch.from_numpy(batch))[0].numpy())
        seconds.append((ready - start, time.perf_counter() - ready))
    return np.concatenate(scores), np.array(seconds)


def log_of_pass(net: fromcaffe.Net, batch: Any) -> str:
    """oneDNN writes to the descriptor of stdout, which is for the scores."""
    with tempfile.TemporaryFile("w+") as log:
        stdout = os.dup(1)
        os.dup2(log.fileno(), 1)
        with torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON):
            predict(net, [batch], False)
        os.dup2(stdout, 1)
        log.seek(0)
        return log.read()


def frame_times(seconds: Any, blocks: int) -> dict[str, Any]:
    """A sample's later calls stand for the rest of the frame. Its first happens only once."""
    scale = (blocks - 1) / (len(seconds) - 1) if len(seconds) > 1 else 0
    setup, calls = seconds[0] + scale * seconds[1:].sum(axis=0)
    return {
        "execution_time": setup + calls,
        f"time_{CLIP_FRAMES}_frames_s": CLIP_FRAMES * (setup + calls),
        "time_measured_s": seconds.sum(),
        "time_first_call_s": seconds[0].sum(),
        "parts": {"set-up": setup, "calls": calls},
    }


def main(work: dict[str, Any]) -> None:
    if not torch.backends.mkldnn.is_available():
        raise onednn_log.NotInEffect("this build of PyTorch has no oneDNN", status=77)
    torch.set_num_threads(work["threads"])
    torch.set_grad_enabled(False)
    shape, sample = (1, work["side"], work["side"]), work["sample"]
    blocks = np.array([uniform(shape, work["frame_seed"] + number, 0, 1) for number in sample])
    whole = fromcaffe.load(work["net"], batch=len(sample))
    net = whole if work["batched"] else fromcaffe.load(work["net"], batch=1)
    batches = [blocks] if work["batched"] else blocks[:, None]
    torch.save(to_torch.convert(net).state_dict(), WEIGHTS_FILE)

    scores, seconds = predict(net, batches, work["set_up_each"])
    result = frame_times(seconds, work["blocks"])
    result.update(blocks=work["blocks"], blocks_run=len(sample))
    if not work["batched"]:
        apart = abs(predict(whole, [blocks], False)[0] - scores) / np.maximum(1, abs(scores))
        result["difference_from_one_call"] = float(np.fmin(1, apart).max())

    # After the timing, since a pass leaves oneDNN's kernels compiled.
    use = onednn_log.check(
        log_of_pass(fromcaffe.load(work["net"], batch=1), blocks[:1]),
        os.environ.get("ONEDNN_MAX_CPU_ISA", ""),
        sum(op.kind == "conv" for op in net.ops),
    )
    result.update(ran_on=f"PyTorch {torch.__version__}, oneDNN on {use.isa}")
    if use.vector_bits:
        result.update(onednn_vector_bits=use.vector_bits)
    for number, row in zip(sample, scores):
        print(f"block {number}:", *(f"{score:.6g}" for score in row))
    Path("tmp-ck-timer.json").write_text(json.dumps(result))


if __name__ == "__main__":
    described = sys.stdin.read()
    if not described:
        sys.exit(1)  # and the program before has said why
    try:
        main(json.loads(described))
    except onednn_log.NotInEffect as error:
        print(error, file=sys.stderr)
        sys.exit(error.status)
