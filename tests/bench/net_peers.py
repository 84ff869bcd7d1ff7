"""The peers' side of nets.py, which describes the exchange. Each runs in its own Python.

net_peers.py onnxruntime|pytorch MODEL THREADS BLOB INPUT.npy OUTPUT.npy
"""

from __future__ import annotations

import pathlib
import sys
import time
import timeit
import warnings

import numpy as np

sys.path.insert(1, str(pathlib.Path(__file__).resolve().parents[2] / "packages/lib-fromcaffe"))
import fromcaffe  # noqa: E402


def onnxruntime(net, images, threads):
    """With its defaults, which include every graph optimisation."""
    import onnxruntime as ort
    from fromcaffe import to_onnx

    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    model = to_onnx.convert(net).SerializeToString()
    session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    feed = dict.fromkeys(net.inputs, images)
    return lambda: session.run(None, feed), f"ONNX Runtime {ort.__version__}"


def pytorch(net, images, threads):
    """Neither of its two usual ways is always the faster, so both are tried."""
    import torch
    from fromcaffe import to_torch

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    plain = torch.from_numpy(images)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        traced = torch.jit.trace(to_torch.convert(net), plain, check_trace=False)
        frozen = torch.jit.optimize_for_inference(traced)
    module = to_torch.convert(net).to(memory_format=torch.channels_last)
    last = plain.contiguous(memory_format=torch.channels_last)

    ways = [lambda: frozen(plain), lambda: module(last)]
    passes = 2 if len(images) > 1 else 5
    best = min(ways, key=lambda way: min(timeit.repeat(way, repeat=passes, number=1)))
    return best, f"PyTorch {torch.__version__}"


def main(peer, model, threads, blob, source, result):
    images = np.load(source)
    net = fromcaffe.load(model, batch=len(images), blobs=[blob])
    run, name = {"onnxruntime": onnxruntime, "pytorch": pytorch}[peer](net, images, int(threads))
    np.save(result, np.asarray(run()[0]))
    print(name, flush=True)
    for _ in sys.stdin:
        cpu, start = time.process_time(), time.perf_counter()
        run()
        print(time.perf_counter() - start, time.process_time() - cpu, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
