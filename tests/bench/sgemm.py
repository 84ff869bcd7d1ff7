#!/usr/bin/python3
"""The native SGEMM beside oneDNN's (Debian: libdnnl-dev) at AlexNet's shapes, on one thread.

The two take turns on the same matrices, and each keeps its best time, packing included. The exit
status is 1 if they disagree or the target is missed.
"""

from __future__ import annotations

import pathlib
import sys
import tempfile

import caffe_workload

TARGET = 0.85  # at least this times oneDNN's rate
SHAPES = {
    "conv1": (96, 3025, 363),
    "conv2": (128, 729, 1200),
    "conv3": (384, 169, 2304),
    "conv4": (192, 169, 1728),
    "conv5": (128, 169, 1728),
}


def main() -> int:
    passed = True
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        caffe_workload.build(folder)
        rates = caffe_workload.Rates(folder, "-DWITH_DNNL", "-ldnnl")
        peak = rates("limits")[0]
        print(f"multiply-adds in registers: {peak:.1f} GFLOP/s")
        print("layer     M x N x K   native  oneDNN  of the limit  ratio  target")
        for layer, shape in SHAPES.items():
            ours, theirs, difference = rates("sgemm", *shape)
            met, agree = ours >= TARGET * theirs, difference <= 1e-3
            passed &= met and agree
            print(
                f"{layer} {'x'.join(map(str, shape)):>13} {ours:8.1f} {theirs:7.1f} "
                f"{ours / peak:13.0%} {ours / theirs:6.2f}  {TARGET} {'met' if met else 'MISSED'}"
                + ("" if agree else "  RESULTS DIFFER")
            )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
