"""Small Chrome traces in the manner of each writer. Times are in microseconds."""


def event(name, start, duration, cat=None, tid=1, pid=1, **args):
    whole = {"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": start, "dur": duration}
    return whole | ({"cat": cat} if cat else {}) | ({"args": args} if args else {})


def half(phase, time, name=None, tid=1):
    return {"ph": phase, "ts": time, "pid": 1, "tid": tid} | ({"name": name} if name else {})


def node(name, operator, start, duration):
    return [
        event(f"{name}_fence_before", start - 2, 1, "Node", op_name=operator),
        event(f"{name}_kernel_time", start, duration, "Node", op_name=operator),
        event(f"{name}_fence_after", start + duration + 1, 1, "Node", op_name=operator),
    ]


HALVES = [
    half("B", 10, "inner"),
    half("E", 20, "inner"),
    event("whole", 25, 2),
    half("E", 40, "outer"),
    half("B", 10, "outer"),
    half("B", 15, "other", tid=2),
    half("E", 22, tid=2),
]

SAMPLES = {
    "pytorch": {
        "deviceProperties": [{"name": "GPU", "traceEvents": [1]}],
        "traceEvents": [
            event("step", 0, 1000, "user_annotation"),
            event("model.py(3): forward", 5, 900, "python_function"),
            event("aten::linear", 10, 100, "cpu_op", name_of=[{"name": "x", "dur": 9}]),
            event("aten::addmm", 10, 100, "cpu_op", other={"hlo_op": "x", "ts": 1}),
            event("cudaLaunchKernel", 50, 30, "cuda_runtime"),
            event("aten::item", 200, 700, "cpu_op"),
            event("cudaStreamSynchronize", 205, 690, "cuda_runtime"),
            event("Stream Sync", 205, 690, "cuda_sync", pid=0, tid=7),
            event("step", 90, 800, "gpu_user_annotation", pid=0, tid=7),
            event("sgemm", 90, 600, "kernel", pid=0, tid=7),
            event("relu", 680, 200, "kernel", pid=0, tid=7),
            event("Memcpy DtoH", 885, 4, "gpu_memcpy", pid=0, tid=7),
            {"ph": "s", "id": 1, "pid": 1, "tid": 1, "ts": 50, "cat": "ac2g", "name": "ac2g"},
            {"ph": "i", "name": "[memory]", "pid": "", "tid": "", "ts": 60},
            event("PyTorch Profiler (0)", 0, 2000, "Trace", pid="Spans", tid="PyTorch Profiler"),
        ],
    },
    "onnxruntime": [
        event("session_initialization", 0, 90, "Session"),
        *node("conv1", "Conv", 110, 20),
        *node("body", "Conv", 160, 30),
        *node("loop", "Loop", 150, 45),
        event("model_run", 100, 100, "Session"),
    ],
    "clang": {
        "traceEvents": [
            event("Source", 10, 30, detail="b.h"),
            event("Source", 5, 50, detail="a.h"),
            event("RunPass", 60, 40),
            event("Backend", 60, 40),
            event("ExecuteCompiler", 0, 110),
            event("Total Source", 0, 50, tid=2, count=1, **{"avg ms": 0}),
            {"ph": "M", "name": "process_name", "pid": 1, "ts": 0, "args": {"name": "clang"}},
        ],
        "beginningOfTime": 1,
    },
    "jax": {
        "traceEvents": [
            event("$api.py:2 wrapper", 0, 100),
            event("PjitFunction(f)", 1, 90),
            event("dot.1", 10, 60.25, tid=2, hlo_op="dot.1"),
            event("ThreadpoolListener::Record", 20, 1e-06, tid=2),
            {},
        ]
    },
    "halves": HALVES,
    # A double would lose these fractions, and the inner event outlasts the outer by rounding.
    "dates": [
        event("outer", "1695835585827782.001", "10"),
        event("inner", "1695835585827786.002", "6.5"),
    ],
}

# The count and the self time of each name, worked out from the events above.
TOTALS = {
    "pytorch": {
        "aten::linear": (1, 0),
        "aten::addmm": (1, 70),
        "aten::item": (1, 10),
        "gpu_call.cudaLaunchKernel": (1, 30),
        "gpu_call.cudaStreamSynchronize": (1, 690),
        "sgemm": (1, 600),
        "relu": (1, 200),
        "Memcpy DtoH": (1, 4),
    },
    "onnxruntime": {"Conv": (2, 50), "Loop": (1, 15)},
    "clang": {"Source": (2, 50), "RunPass": (1, 40), "Backend": (1, 0), "ExecuteCompiler": (1, 20)},
    "jax": {"dot.1": (1, 60.25)},
    "halves": {"inner": (1, 10), "whole": (1, 2), "outer": (1, 18), "other": (1, 7)},
    "dates": {"outer": (1, 4.001), "inner": (1, 6.5)},
}
