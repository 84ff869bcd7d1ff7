#!/usr/bin/python3
"""Five nets forward in lib-caffe's native back end, beside ONNX Runtime and PyTorch.

All three get the same seeded weights and input, and must agree on the logits. Each is a process
that sets up, saves its logits and prints its name, and then times one pass for each line it reads.
They take turns, in rotating order, and are stopped between turns, so that no thread that spins
takes a core from the next. A row gives the median passes, and the median of the rounds' ratios.

`limit` is the time of the net's products at the cores' rate in registers, or of an InnerProduct's
weights at one core's rate from memory if that is longer. It counts the fewest products that the
engine's methods allow; `plain` counts them as the layers define them.

The exit status is 1 if the logits differ or a target is missed.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import math
import os
import pathlib
import re
import signal
import statistics
import subprocess
import sys
import tempfile

import caffe_workload
import numpy as np

sys.path.insert(1, str(caffe_workload.SOURCE / "packages/lib-fromcaffe"))
import fromcaffe  # noqa: E402

HERE = pathlib.Path(__file__).resolve().parent
LOGITS = {
    "alexnet": "fc8",
    "googlenet": "loss3/classifier",
    "resnet50": "fc1000",
    "squeezenet_v1.1": "pool10",
    "mobilenet_v1": "fc7",
}
BATCHES = [1, 16]
PEERS = ["onnxruntime", "pytorch"]
OURS = "lib-caffe"
# At most these times ONNX Runtime's time, on one thread: each cell, and the whole table's mean.
CELL_TARGET, MEAN_TARGET = 0.95, 0.6
TOLERANCE = 1e-4  # of the largest logit
IMAGES_PER_TURN = 8
WINOGRAD_TILES = {3: (2, 4, 5), 4: (4,), 5: (4,)}  # by the kernel's size, with its stride folded


class Contestant:
    def __init__(self, command, threads):
        variables = {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
        variables |= {"OPENBLAS_NUM_THREADS": 1, "PYTHONDONTWRITEBYTECODE": 1}
        self.process = subprocess.Popen(
            list(map(str, command)),
            env=caffe_workload.environment(variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def close(self):
        self.process.kill()
        self.process.communicate()

    def answer(self):
        line = self.process.stdout.readline()
        if not line:
            sys.exit(f"{' '.join(self.process.args)} failed")
        return line.strip()

    def wait_until_ready(self):
        name = self.answer()
        self.process.send_signal(signal.SIGSTOP)
        return name

    def turn(self, passes):
        """Each pass's seconds on the clock and on the CPU."""
        self.process.send_signal(signal.SIGCONT)
        print("\n" * passes, end="", file=self.process.stdin, flush=True)
        times = [tuple(map(float, self.answer().split())) for _ in range(passes)]
        self.process.send_signal(signal.SIGSTOP)
        return times


def products(op):
    """The multiply-adds of a convolution or an InnerProduct: as defined, and the fewest."""
    plain = math.prod(op.shape) * op.weight[0].size
    if op.kind == "dense" or op.weight.shape[1] == 1:
        return plain, plain
    stride, kernel = op.window.stride[0], op.window.kernel[0]
    if kernel == 1:
        return plain, plain * 7 / 8
    taps, (batch, outputs, height, width) = math.ceil(kernel / stride), op.shape
    each = batch * outputs * op.weight.shape[1] * stride**2
    counts = [
        each * (tile + taps - 1) ** 2 * math.ceil(height / tile) * math.ceil(width / tile)
        for tile in WINOGRAD_TILES.get(taps, ())
    ]
    return plain, min([plain, *counts])


def limits(net, gflops, bandwidth):
    """Seconds, by the plain count and by the fewest."""
    seconds = np.zeros(2)
    for op in net.ops:
        if op.kind in ("conv", "dense"):
            reading = 1e-9 * op.weight.nbytes / bandwidth if op.kind == "dense" else 0
            seconds += np.maximum(2e-9 * np.array(products(op)) / gflops, reading)
    return seconds


class Table:
    def __init__(self, args, folder):
        self.args, self.folder, self.names, self.passed = args, folder, set(), True
        caffe_workload.build(folder, CK_ENV_LIB_OPENBLAS_SET="0", CK_ENV_LIB_OPENCL_SET="0")
        self.commands = {
            OURS: [caffe_workload.link(folder, folder / "passes", [HERE / "net_passes.c"])],
            **{peer: [getattr(args, peer), HERE / "net_peers.py", peer] for peer in args.peers},
        }
        self.gflops, self.bandwidth, self.gain = caffe_workload.Rates(folder)("limits")

    def race(self, model, batch, threads):
        """Each contestant's time in each round."""
        passes = max(1, IMAGES_PER_TURN // batch)
        seconds, running = {key: [] for key in self.commands}, {}
        with contextlib.ExitStack() as stack:
            for key, command in self.commands.items():
                files = [self.folder / "input.npy", self.folder / f"{key}.npy"]
                arguments = [model, threads, LOGITS[model.stem], *files]
                running[key] = Contestant([*command, *arguments], threads)
                stack.callback(running[key].close)
                self.names.add(re.sub(r", \d+ threads?$", "", running[key].wait_until_ready()))
            keys = list(running)
            for index in range(self.args.rounds):
                for key in keys[index % len(keys) :] + keys[: index % len(keys)]:
                    clock, cpu = zip(*running[key].turn(passes))
                    seconds[key].append(min(cpu) if self.args.busy else statistics.median(clock))
        if self.args.busy:
            return {key: [min(times)] for key, times in seconds.items()}
        return seconds

    def difference(self, peer):
        ours, theirs = (np.load(self.folder / f"{key}.npy") for key in (OURS, peer))
        return np.abs(ours - theirs).max() / np.abs(theirs).max()

    def row(self, name, batch, threads):
        """Prints it, and returns the ratio to each peer."""
        model = self.args.folder / f"{name}.prototxt"
        net = fromcaffe.load(model, batch=batch)
        np.save(self.folder / "input.npy", *net.seeded_inputs().values())
        seconds = self.race(model, batch, threads)

        ours = statistics.median(seconds[OURS])
        plain, fewest = limits(net, self.gflops * threads, self.bandwidth)
        text, ratios = f"{name:16} {batch:5} {ours * 1e3:9.1f}", {}
        for peer in self.args.peers:
            each = np.divide(seconds[OURS], seconds[peer])
            ratios[peer] = statistics.median(each)
            text += f" {statistics.median(seconds[peer]) * 1e3:14.1f} {ratios[peer]:6.3f}"
            text += f" {each.min():.2f}-{each.max():.2f}"
        error = np.max([0, *map(self.difference, self.args.peers)])
        text += f" {ours / fewest:7.2f} {ours / plain:7.2f} {error:10.1e}"
        if threads == 1 and "onnxruntime" in ratios:
            text += self.judge(ratios["onnxruntime"], CELL_TARGET)
        self.passed &= bool(error <= TOLERANCE)
        print(text + ("" if error <= TOLERANCE else "  LOGITS DIFFER"), flush=True)
        return ratios

    def judge(self, ratio, target):
        self.passed &= bool(ratio <= target)
        return f"  {target} {'met' if ratio <= target else 'MISSED'}"

    def section(self, threads):
        args = self.args
        peers = "".join(f" {peer + ' ms':>14}  ratio     range" for peer in args.peers)
        print(f"\n{threads} thread{'s' * (threads > 1)}")
        print(f"net              batch   ours ms{peers} x limit x plain difference")
        rows = [self.row(*cell, threads) for cell in itertools.product(args.nets, args.batches)]
        whole = set(args.nets) == set(LOGITS) and sorted(args.batches) == BATCHES
        for peer in args.peers:
            mean = statistics.geometric_mean(row[peer] for row in rows)
            judged = whole and threads == 1 and peer == "onnxruntime"
            verdict = self.judge(mean, MEAN_TARGET) if judged else ""
            print(f"geometric mean over {peer}: {mean:.3f}{verdict}")


def count(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse():
    data = os.environ.get("CKX_TEST_DATA", caffe_workload.SOURCE.parent / "shared/data")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--nets", nargs="+", choices=list(LOGITS), default=list(LOGITS))
    add("--batches", nargs="+", type=count, default=BATCHES)
    add("--threads", nargs="+", type=count, default=[1, 2])
    add("--peers", nargs="*", choices=PEERS, default=PEERS)
    add("--rounds", type=count, default=5)
    add("--busy", action="store_true", help="compare least CPU times; needs --threads 1")
    add(
        "--folder",
        type=pathlib.Path,
        default=pathlib.Path(data, "caffe/nets"),
        help="with the nets' .prototxt files; default: the tests' data",
    )
    for peer, needs in zip(PEERS, ("onnxruntime and onnx", "torch")):
        add(f"--{peer}", metavar="PYTHON", default=sys.executable, help=f"one that has {needs}")
    args = parser.parse_args()
    if args.busy and args.threads != [1]:
        parser.error("CPU time counts threads that spin, so --busy needs --threads 1")
    for model in (args.folder / f"{name}.prototxt" for name in args.nets):
        if not model.is_file():
            parser.error(f"there is no {model}; name its folder with --folder")
    return args


def main():
    args = parse()
    with tempfile.TemporaryDirectory() as name:
        table = Table(args, pathlib.Path(name))
        print(
            f"one core: {table.gflops:.1f} GFLOP/s in registers, {table.bandwidth:.1f} GB/s from "
            f"memory; two threads do {table.gain:.2f} times as much in registers"
        )
        for threads in args.threads:
            table.section(threads)
        print("\n" + "; ".join(sorted(table.names)))
    return 0 if table.passed else 1


if __name__ == "__main__":
    sys.exit(main())
