#!/usr/bin/python3
"""AlexNet forward in lib-caffe beside OpenCV DNN: one thread, the same weights and input.

Each round starts both once, in alternating order, and takes each one's mean pass after a first,
untimed one. A row gives the median times, and the median and range of the rounds' ratios. The
exit status is 1 if the two disagree on the output or a target is missed.

On the CPU it goes on to show the gain from two threads. nets.py has stronger peers for the CPU.
"""

from __future__ import annotations

import argparse
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace

import caffe_workload
import numpy as np

# At most this times OpenCV's time.
TARGETS = {("cpu", 1): 0.8, ("cpu", 16): 0.4, ("pocl", 1): 0.25, ("pocl", 16): 0.25}
TWO_THREADS_TARGET = 1.6  # at batch 16, where a loop in registers gains as much
IMAGES_PER_RUN = 16
COMMANDS = {"cpu": "cpu", "openblas": "cpu", "pocl": "gpu"}


@dataclass
class Case:
    folder: pathlib.Path
    program: pathlib.Path
    device: str
    batch: int
    threads: int = 1

    def start(self, command: list[str], passes: int) -> str:
        variables = {
            "CK_CAFFE_MODEL_FILE": caffe_workload.ALEXNET,
            "CK_CAFFE_MODEL_WEIGHTS": "weights.caffemodel",
            "CK_CAFFE_INPUT": "input.npy",
            "CK_CAFFE_ITERATIONS": passes,
            "CK_CAFFE_THREADS": self.threads,
            "CK_CAFFE_BACKEND": "openblas" if self.device == "openblas" else "",
            "OPENBLAS_NUM_THREADS": 1,
            "POCL_MAX_PTHREAD_COUNT": 1,
            "POCL_CPU_MAX_CU_COUNT": 1,
            "POCL_CACHE_DIR": self.folder / "pocl",
            "OCL_ICD_VENDORS": "pocl.icd",
            "OPENCV_OPENCL_DEVICE": ":CPU:" if self.device == "pocl" else "disabled",
            "OPENCV_OPENCL_CACHE_DIR": self.folder / "opencv",
            "OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES": 1,
        }
        env = caffe_workload.environment(variables)
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def ours(self, action: str = "time") -> float:
        passes = max(2, IMAGES_PER_RUN // self.batch)
        self.start([str(self.program), action, COMMANDS[self.device]], passes)
        return float(json.loads((self.folder / "tmp-ck-timer.json").read_text())["time_fw_s"])

    def opencv(self) -> float:
        # OpenCV takes about a second for each image on PoCL.
        passes = 1 if self.device == "pocl" else max(2, IMAGES_PER_RUN // self.batch)
        script = str(pathlib.Path(__file__).resolve())
        command = [sys.executable, script, "--peer", str(passes), "--devices", self.device]
        return float(self.start(command, passes).split()[-1])


def run_opencv(device: str, passes: int) -> None:
    """The peer's side, in a process of its own as ours is. Prints the mean pass in seconds."""
    import cv2  # type: ignore[import]

    cv2.setNumThreads(1)
    net = cv2.dnn.readNetFromCaffe(str(caffe_workload.ALEXNET), "weights.caffemodel")
    if device == "pocl":
        if not cv2.ocl.useOpenCL():
            sys.exit("OpenCV found no OpenCL device (Debian: pocl-opencl-icd)")
        net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)

    images, seconds = np.load("input.npy"), []
    for _ in range(1 + passes):
        net.setInput(images)
        start = time.perf_counter()
        prob = net.forward()
        seconds.append(time.perf_counter() - start)
    np.save("opencv.npy", prob)
    print(statistics.mean(seconds[1:]))


def save_input(case: Case) -> None:
    images = np.random.default_rng(2).uniform(-1, 1, (case.batch, 3, 227, 227))
    np.save(case.folder / "input.npy", images.astype(np.float32))


def compare(case: Case, rounds: int) -> bool:
    """Prints the case's row, and returns whether it passes."""
    save_input(case)
    case.ours("forward")

    ours, theirs = [], []
    for index in range(rounds):
        if index % 2:
            theirs.append(case.opencv())
        ours.append(case.ours())
        if not index % 2:
            theirs.append(case.opencv())

    error = np.abs(np.load(case.folder / "prob.npy") - np.load(case.folder / "opencv.npy")).max()
    ratios = [a / b for a, b in zip(ours, theirs)]
    ratio, target = statistics.median(ratios), TARGETS.get((case.device, case.batch))
    met, agree = target is None or ratio <= target, bool(error <= 1e-4)
    print(
        f"{case.device:8} {case.batch:5} {statistics.median(ours) * 1e3:12.1f} "
        f"{statistics.median(theirs) * 1e3:10.1f} {ratio:6.3f} "
        f"{min(ratios):6.3f}-{max(ratios):.3f} {error:10.1e}  "
        + (f"{target} {'met' if met else 'MISSED'}" if target else "-")
        + ("" if agree else "  OUTPUTS DIFFER"),
        flush=True,
    )
    return met and agree


def two_threads(case: Case, rounds: int, possible: float) -> bool:
    """By the best of each, as the loop is measured: other work is likelier to hit two threads."""
    save_input(case)
    one, two = zip(*((case.ours(), replace(case, threads=2).ours()) for _ in range(2 * rounds)))
    gain, applies = min(one) / min(two), possible >= TWO_THREADS_TARGET
    verdict = "met" if gain >= TWO_THREADS_TARGET else "MISSED" if applies else "does not apply"
    print(
        f"two threads at batch {case.batch}: {gain:.2f} times one (by medians "
        f"{statistics.median(one) / statistics.median(two):.2f}); a loop in registers: "
        f"{possible:.2f}; {TWO_THREADS_TARGET} {verdict}"
    )
    return verdict != "MISSED"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", nargs="+", choices=list(COMMANDS), default=list(COMMANDS))
    parser.add_argument("--batches", nargs="+", type=int, default=[1, 16])
    parser.add_argument(
        "--rounds", type=int, help="default: 5 on the CPU, 3 on OpenBLAS and 2 on PoCL"
    )
    parser.add_argument("--peer", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.peer:
        run_opencv(args.devices[0], args.peer)
        return 0

    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        program = caffe_workload.build(folder)
        weights = caffe_workload.alexnet_weights(np.random.default_rng(1))
        (folder / "weights.caffemodel").write_bytes(caffe_workload.caffemodel(weights))
        print("device   batch lib-caffe ms  OpenCV ms  ratio        range difference  target")
        passed = [
            compare(Case(folder, program, device, batch), args.rounds or default_rounds)
            for device, default_rounds in (("cpu", 5), ("openblas", 3), ("pocl", 2))
            if device in args.devices
            for batch in args.batches
        ]
        if "cpu" in args.devices:
            case = Case(folder, program, "cpu", 16)
            possible = caffe_workload.Rates(folder)("limits")[2]
            passed.append(two_threads(case, args.rounds or 5, possible))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
