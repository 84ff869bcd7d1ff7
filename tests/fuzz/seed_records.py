"""The files of small experiments that between them have all that a record can hold."""

import hashlib
import itertools
import json

MACHINE = {"id": "m", "host": "h", "os": {"name": "o"}, "cpu": {"name": "c", "num_proc": 2}}
TIMES = {"start": "2018-02-09T23:59:59.999999", "end": "2018-02-10T00:00:01"}
CALLS = [
    {"call": "clEnqueueNDRangeKernel", "errcode": 0, "timestamp": TIMES, "name": "k"}
    | {"queue": "0x10", "gws": [8, 1], "event_wait_list": ["(nil)"]}
    | {"profiling": {"queued": 1, "submit": 2, "start": 3, "end": 3.15e14}},
    {"call": "clCreateProgramWithSource", "errcode": -6, "timestamp": TIMES, "source": {"0": "a"}},
    {"call": "clEnqueueReadBuffer", "errcode": 0, "timestamp": TIMES, "size": 4, "blocking": True},
    {"call": "clCreateBuffer", "errcode": 0, "timestamp": TIMES, "size": 4, "flags": 32},
]

USAGE = {
    "software": [
        {"name": "b", "version": "1", "build": "h", "origin": "conda", "role": "blas"},
        {"name": "l.so", "version": "0" * 64, "origin": "file", "role": "library", "path": "/l.so"},
    ],
    "environments": [{"prefix": "/e", "origin": "conda", "packages": [{"name": "b"}]}],
    "files": {"a.py": "1" * 64},
}


def with_checksums(files):
    lines = (f"{hashlib.sha256(body).hexdigest()}  {name}\n" for name, body in files.items())
    return {**files, ".cm/ckx-sha256sums": "".join(lines)}


def recording(name, plan, rounds, extra=None, details=None, header=None):
    """`extra` gives more of a journal's line, from the variant's number and the round."""
    factors = plan["vary"]
    variants = [
        {"name": "/".join(levels), "factors": dict(zip(factors, levels))}
        | {"choices": {"cmd": "c", **dict(zip(factors, levels))}, "point": f"{number:016x}"}
        | {"identity": str(number), **(details(number) if details else {})}
        for number, levels in enumerate(itertools.product(*factors.values()))
    ]
    lines = [
        {"variant": number, "round": n, "status": "ok"}
        | {"metrics": {"execution_time": (number + 1) ** 2 + n / 64}}
        | ({"usage": {"same_as": 0} if number else USAGE} if n == 0 else {})
        | (extra(number, n) if extra else {})
        for n in range(rounds)
        for number in range(len(variants))
    ]
    described = {"format": 1, "id": name, "plan": plan, "machine": MACHINE, "variants": variants}
    return {
        f"recordings/{name}/recording.json": described | (header or {}),
        f"recordings/{name}/journal.jsonl": "".join(json.dumps(line) + "\n" for line in lines),
        f"recordings/{name}/outcome.json": {"stopped_by": "budget", "other_cpu_load": 0.9},
    }


def study():
    plan = {
        "description": "d",
        "vary": {"a": ["x", "y"], "b": ["p", "q"]},
        "by": ["a", "b"],
        "side_by_side": {"one": "parts.l*", "two": "gflops"},
        "questions": [
            {"ask": "?", "when": {"a": "x", "b": "p"}},
            {"ask": "?", "best": "a", "when": {"b": "p"}},
            {"ask": "?", "interaction": ["a", "b"]},
            {"ask": "?", "of_best": "gflops"},
        ],
    }

    def timer(number, n):
        layers = [{"label": "1: l", "time_ms": number + n}, {"label": "m", "time_s": 1}]
        return {"timer": {"gflops": 9 - number, "per_layer_info": layers, "ran_on": "r"}}

    return recording("1", plan, 2, timer)


def trend():
    fit = [{"against": "n", "min": 1, "max": 2, "message": "m"}]
    plan = {"vary": {"n": ["1", "2", "4"]}, "fit": fit, "scaling": "n", "unit": {"loss": "J"}}
    return recording("1", plan, 3, lambda number, n: {"series": {"loss": [3, n, number]}})


def two_sittings():
    def mishap(number, n):
        lines = {
            (0, 0): {"warmup": True},
            (1, 1): {"status": "failed", "reason": "r", "output": "o", "strays": 1},
            (1, 3): {"status": "wrong_output", "amends": True, "round": 2},
        }
        return lines.get((number, n), {})

    def details(number):
        return {
            "device": {"name": "d", "type": "cpu", "driver": str(number)},
            "dependencies": {"cc": {"name": "g", "version": str(number), "deps": {"l": {}}}},
            "libraries": {"l.so": str(number)},
            "files": {"f": str(number)},
            "interpreters": {"python": {"version": "3"}},
            "labels": {"execution_time": "t"},
        }

    plan = {"vary": {"a": ["x", "y"]}, "gate": 1, "margin": 2, "cpus": "0", "cmd": ["c"]}
    other = {"machine": {**MACHINE, "id": "n"}, "load": 9, "looks": 5, "variables": {"A": "b"}}
    other |= {"not_applied": {"cpu_freq": "r"}, "notes": [{"kind": "k", "text": "t"}]}
    other |= {"started": "2020-01-01T00:00:00+00:00", "sources": {"p": {"f": "s"}}, "seed": 1}
    return recording("1", plan, 5, mishap, details) | recording("2", plan, 2, header=other)


def search():
    def stage(number, kind, levels):
        def details(index):
            candidate = {"flags": levels[index].split(), "code_size": 9 - index, "sample": index}
            return {"candidate": candidate | ({"same_as": "x"} if index == 2 else {})}

        about = {"kind": kind, "plan": {"search": ["-a"], "samples": 2}, "space": [{}]}
        about |= {"winner": ["-a", "-b"], "flags": ["-a"], "refused": ["-c"]}
        plan = {"vary": {"flags": levels}}
        return recording(str(number), plan, 2, details=details, header={"stage": about})

    return (
        stage(1, "baseline", ["baseline"])
        | stage(2, "sample", ["baseline", "-a -b", "-c"])
        | stage(3, "confirm", ["baseline", "-a"])
    )


def replayed():
    claim = {"says": "s", "candidate": {"a": "y"}, "baseline": {"a": "x"}, "min": 2, "max": 9}
    then = {"metric": "execution_time", "baseline": "a=x, b=p", "candidate": "a=y, b=p"}
    then |= {"factor": "a", "baseline_level": "x", "candidate_level": "y", "within": {"b": "p"}}
    then |= {"ratio": 0.5, "low": 0.4, "high": 0.6, "verdict": "better"}
    link = {"experiment": "e", "recording": "0", "facts": {"cpu": "d"}, "comparisons": [then]}
    plan = {"vary": {"a": ["x", "y"], "b": ["p"]}, "claims": [claim]}
    return recording("1", plan, 4, header={"replay_of": link})


def traced():
    def totals(number, n):
        calls = {"opencl.calls": 4, "opencl.clFinish.count": 1, "opencl.clFinish.time": n + number}
        return {"metrics": {"execution_time": 3 + n, "opencl.kernel.k.time": 1, **calls}}

    return recording("1", {"vary": {"a": ["x", "y"]}, "trace": "opencl"}, 2, totals)


def ck_points():
    def point(flags, run):
        platform = {"cpu": {"name": "c\0", "num_proc": "2"}, "os": {"name": "o"}}
        compiled = {"compilation_success": "yes", "joined_compiler_flags": flags}
        return {
            "choices": {"data_uoa": "p", "env": {"A": flags}, "compiler_flags": {"base_opt": "-O"}},
            "choices_order": ["##choices#compiler_flags#base_opt"],
            "features": {"platform": platform, "gpgpu": [{"gpgpu": {"name": "g"}}]},
            "characteristics_list": [
                {"compile": compiled, "run": {"execution_time": "1.5", "run_success": "yes"}},
                {"compile": compiled, "run": run},
            ],
        }

    return {
        ".cm/meta.json": {"meta": {"deps_summary": {"d": {"data_name": "n", "version": "1"}}}},
        f"ckp-{1:016x}.0001.json": point("-O2", {"execution_time": 1, "dvdt_prof": CALLS[:1]}),
        f"ckp-{2:016x}.0001.json": point("-O3", {"run_success": "no", "fail_reason": "timed out"}),
        f"ckp-{3:016x}.0001.json": {"characteristics": {"execution_time": 2}},
    }


def all_kinds():
    """Each with flags to read it by."""
    many = recording("1", {"vary": {"a": [f"v{n}" for n in range(42)]}}, 1)
    return [
        ("--all", study()),
        ("--group=a --sort=-gflops --where=gflops>1 --where=b!=z*", study()),
        ("--interval=bca --metric=execution_time,loss", trend()),
        ("", two_sittings()),
        ("--recording=1 --baseline=y --gate=5 --where=status=ok --where=a~", two_sittings()),
        ("", search()),
        ("", replayed()),
        ("--top=2", many),
        ("", ck_points()),
    ]
