#!/usr/bin/python3
"""Whether --trace=chrome names the operator of a layer that was widened, in real ONNX Runtime.

Run it with a Python that has onnx and onnxruntime. The exit status is 1 if another is named first.
"""

import argparse
import os
import pathlib
import re
import subprocess
import sys
import tempfile

import numpy
import onnx
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info

RUN = """import os, sys, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
options.enable_profiling = True
options.profile_file_prefix = os.environ["CKX_TRACE_DIR"] + "/model"
session = onnxruntime.InferenceSession(sys.argv[1], options)
for _ in range(300):
    session.run(None, {"x": numpy.ones((8, 3, 32, 32), "float32")})
session.end_profiling()
"""
# The operator that ONNX Runtime runs for each layer, and the model's sizes with it widened.
WIDENED = {"Conv": (512, 256), "FusedGemm": (32, 4096)}


def save_model(path, channels, units):
    shapes = {"a": (channels, 3, 3, 3), "b": (16, channels, 1, 1), "c": (16 * 7 * 7, units)}
    chance = numpy.random.default_rng(1)
    weights = [
        onnx.numpy_helper.from_array(chance.standard_normal(shape, "float32"), name)
        for name, shape in shapes.items()
    ]
    nodes = [
        make_node("Conv", ["x", "a"], ["1"]),
        make_node("Conv", ["1", "b"], ["2"]),
        make_node("MaxPool", ["2"], ["3"], kernel_shape=[4, 4], strides=[4, 4]),
        make_node("Flatten", ["3"], ["4"]),
        make_node("Gemm", ["4", "c"], ["5"]),
        make_node("Relu", ["5"], ["6"]),
        make_node("Softmax", ["6"], ["y"]),
    ]
    x = make_tensor_value_info("x", onnx.TensorProto.FLOAT, (8, 3, 32, 32))
    y = make_tensor_value_info("y", onnx.TensorProto.FLOAT, (8, units))
    graph = make_graph(nodes, "net", [x], [y], weights)
    onnx.save(make_model(graph, opset_imports=[make_opsetid("", 17)], ir_version=8), path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ckx", type=os.path.abspath)
    arguments, for_ckx = parser.parse_known_args()
    found = []
    for operator, sizes in WIDENED.items():
        with tempfile.TemporaryDirectory() as top:
            folder = pathlib.Path(top)
            (folder / "run.py").write_text(RUN)
            save_model(folder / "base.onnx", 32, 256)
            save_model(folder / "wide.onnx", *sizes)
            question = [f"--cmd={sys.executable} run.py {{model}}.onnx", "--vary=model=base,wide"]
            said = subprocess.check_output(
                [arguments.ckx, "benchmark", *question, "--trace=chrome", *for_ckx],
                cwd=folder,
                env={**os.environ, "CKX_HOME": str(folder / "home")},
                text=True,
            )
        print(said, flush=True)
        found.append(re.search(rf"Most of the difference: {operator} \+", said))
    return int(not all(found))


if __name__ == "__main__":
    sys.exit(main())
