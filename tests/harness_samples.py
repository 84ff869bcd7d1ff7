"""Small results in each harness's format, with the figures that they hold. Also fuzzing seeds.

Each sample is (text, {case: expected}). What is expected is a list of times in seconds, in which
None is a failed run, or {metric: list}.
"""

import json

GO = """\
go: downloading example.com/x v1.0.0
goos: linux
goarch: amd64
pkg: example.com/a
cpu: Some CPU @ 2.00GHz
BenchmarkSum
BenchmarkSum/size=10
BenchmarkSum/size=10-4 \t 1000\t 12.50 ns/op\t 80.00 MB/s\t 3.000 hits/op\t 16 B/op\t 1 allocs/op
BenchmarkLoud-4 \tconnected
     100\t 2000 ns/op
BenchmarkLoud-4 \tno line end     100\t 4000 ns/op
BenchmarkRate-4 \t 10\t 500.0 req/s\t 900 p99-ns
BenchmarkSame-4 \t 10\t 1000 ns/op
--- BENCH: BenchmarkSame-4
    a_test.go:9: a log line
BenchmarkLater
    a_test.go:12: no network
--- SKIP: BenchmarkLater
BenchmarkBroken-4 \t--- FAIL: BenchmarkBroken-4
FAIL
pkg: example.com/b
BenchmarkSame-4 \t 10\t 3000 ns/op
BenchmarkSame-4 \t 10\t 5000 ns/op
PASS
ok  \texample.com/b\t1.2s
"""

PYTEST_TABLE = """\
test_a.py ..F                                     [100%]
------------------- benchmark 'sort': 2 tests -------------------
Name (time in us)        Min                Mean         Outliers  OPS (Kops/s)        Rounds
------------------------------------------------------------------
test_sort[a b]       \x1b[32m1.0000 (1.0)\x1b[0m       2.5000 (1.0)     1;2   400.0000 (1.0)    100
test_sort[big]   1,000.0000 (>1000.0)  1,250.0000 (500.00)  0;0     0.8000 (0.00)   5
------------------------------------------------------------------

FAILED test_a.py::test_wrong - assert 1 == 2
"""

CRITERION = """\
running 2 tests
test unit::adds ... ignored
test old_style ... bench:       1,234.50 ns/iter (+/- 56.70) = 830 MB/s

Benchmarking fib 20: Analyzing
fib 20                  time:   [25.000 µs 26.000 µs 27.000 µs]
                        change: [-1.1233% +1.9237% +5.0838%] (p = 0.24 > 0.05)
parse/a very long name/1024
                        time:   [900.00 ps 1.0000 ns 1.1000 ns]
                        thrpt:  [1.0000 Melem/s 2.0000 Melem/s 3.0000 Melem/s]
                 change:
                        time:   [-1.0000% +0.1000% +1.0000%] (p = 0.90 > 0.05)
                        thrpt:  [-1.0000% -0.1000% +1.0000%]
"""

RULE = "-" * 79
CATCH2_CONSOLE = f"""\
Randomness seeded to: 1
{RULE}
Sorting
  small
{RULE}
a.cpp:10
{"." * 79}

benchmark name                       samples       iterations    est run time
                                     mean          low mean      high mean
                                     std dev       low std dev   high std dev
{RULE}
a name so long that it has to be
wrapped 20                                     100             2     1.2 ms
                                          468 ns        464 ns        473 ns
                                           21 ns         15 ns         34 ns

throws                               Benchmark failed (oops)
{RULE}
Quick
{RULE}
a.cpp:20
{"." * 79}

benchmark name                            samples    iterations          mean
{RULE}
x                                              100           138     4.25 us
x                                              100           138     1.5 m
{"=" * 79}
"""

CATCH2_XML = """\
[100%] Built target bench
<?xml version="1.0" encoding="UTF-8"?>
<Catch name="b"><Group name="b">
<TestCase name="T"><Section name="S">
<BenchmarkResults name="vector&lt;int&gt;" samples="9"><mean value="1e+03"/></BenchmarkResults>
</Section>
<BenchmarkResults name="throws"><failed message="oops"/></BenchmarkResults>
<OverallResult success="true"/></TestCase>
<TestCase name="wrong"><BenchmarkResults name="wrong"><mean value="5"/></BenchmarkResults>
<OverallResult success="false"/></TestCase>
<TestCase name="later"><OverallResult success="true" skips="1"/></TestCase>
</Group></Catch>
make: Leaving directory
"""

GBENCH_TABLE = """\
Load Average: 0.99, 0.42, 0.15
------------------------------------------------------------------
Benchmark                        Time             CPU   Iterations UserCounters...
------------------------------------------------------------------
BM_Map<int, int>/8            12.5 ns         12.0 ns      1000000 items_per_second=80M/s
BM_Map<int, int>/8            13.5 ns         13.0 ns      1000000 items_per_second=74M/s
BM_Map<int, int>/8_mean       13.0 ns         12.5 ns            2
BM_Map<int, int>/8_stddev    0.707 ns        0.707 ns            2
BM_Map<int, int>/8_cv         5.44 %          5.66 %             2
BM_Hidden_mean                2.00 ms         1.00 ms            3
BM_Hidden_stddev              0.10 ms         0.10 ms            3
BM_running_mean               7.00 us         7.00 us         9000
BM_Tiny                      0.000 ms        0.000 ms      1948695
BM_Broken            ERROR OCCURRED: 'no device'
"""

JMH = [
    {
        "benchmark": "a.B.run",
        "mode": "thrpt",
        "primaryMetric": {"score": 2, "scoreUnit": "ops/ms", "rawData": [[1, 2], [3, 2]]},
        "secondaryMetrics": {
            "·gc.alloc.rate.norm": {"score": 9, "scoreUnit": "B/op", "rawData": [[8, 8], [8, 12]]}
        },
    },
    {
        "benchmark": "a.B.run",
        "mode": "sample",
        "primaryMetric": {"scoreUnit": "us/op", "rawDataHistogram": [[[[1, 3], [5, 1]]]]},
        "secondaryMetrics": {"p0.99": {"score": 5, "scoreUnit": "us/op"}},
    },
]

JMH_CSV = """\
"Benchmark";"Mode";"Threads";"Samples";"Score";"Score Error (99,9%)";"Unit";"Param: n"
"a.B.run";"avgt";1;10;1,500000;NaN;"ms/op";10
"a.B.run:·gc.count";"avgt";1;10;"4,000000";NaN;"counts";10
"a.B.other";"ss";1;10;"2,000000";NaN;"s/op";
"""

JMH_TABLE = """\
[INFO] Benchmark                 (n)  Mode  Cnt   Score   Error  Units
[INFO] B.run                      10  avgt    5  12,500 ± 0,100  ns/op
[INFO] B.run:gc.alloc.rate.norm   10  avgt    5  ≈ 10⁻⁴           B/op
[INFO] B.once                    N/A  avgt        3,000          ms/op
[INFO] B.tiny                    N/A  avgt    3  ≈ 10⁻⁴          ms/op
[INFO] BUILD SUCCESS
"""

JULIA_TRIAL = ["Trial", {"times": [10, 30], "gctimes": [0, 5], "memory": 64, "allocs": 2}]
JULIA_SAVED = [
    {"Julia": "1.10.0", "BenchmarkTools": "1.5.0"},
    [["BenchmarkGroup", {"data": {"a": ["BenchmarkGroup", {"data": {"b": JULIA_TRIAL}}]}}]],
]

JULIA_PRINTED = """\
julia> @benchmark sum(x)
BenchmarkTools.Trial: 10000 samples with 1 evaluation per sample.
 Range (min … max):  35.000 μs …  25.085 ms  ┊ GC (min … max):  0.00% … 99.39%
 Time  (median):     63.800 μs               ┊ GC (median):     0.00%
 Time  (mean ± σ):   80.000 μs ± 393.506 μs  ┊ GC (mean ± σ):  11.49% ±  2.62%

 Memory estimate: 2.00 KiB, allocs estimate: 12.
sort:  1.500 ms (3 allocations: 80 bytes)
  0.500000 seconds (3 allocations: 80 bytes)
2-element BenchmarkTools.BenchmarkGroup:
  tags: []
  "trig" => 1-element BenchmarkTools.BenchmarkGroup:
\t  tags: ["math"]
\t  ("sin", 0.0) => Trial(2.000 ns)
  "join" => Trial(1.000 s)
alone: Trial(20.000 ns)
"""

ASV = {
    "commit_hash": "abc",
    "result_columns": ["result", "params", "samples"],
    "results": {
        "m.time_a": [[2, None], [["1", "2"]], [[1, 2, 6], None]],
        "m.peakmem_b": [[4096], []],
        "m.track_c": [[-3]],
        "m.time_d": [None],
    },
}

LLAMA = {"model_type": "m", "n_prompt": 0, "n_gen": 10, "avg_ts": 7.5, "samples_ns": [1e9, 2e9]}
LLAMA_MARKDOWN = """\
ggml_cuda_init: found 1 CUDA devices:
| model  |     size | backend | ngl |            test |            t/s |
| ------ | -------: | ------- | --: | --------------: | -------------: |
| m Q4_0 | 3.56 GiB | CUDA    |  10 |   pp512 @ d4096 |  810.40 ± 3.68 |
| m Q4_0 | 3.56 GiB | CUDA    |  99 |      pp16+tg128 |   59.06 ± 0.13 |

build: 1c1409e1 (6865)
"""

FIO_SECTION = {"io_bytes": 1, "iops": 5, "bw": 2, "clat_ns": {"percentile": {"99.000000": 3000}}}
FIO = {
    "fio version": "fio-3.1",
    "jobs": [
        {"jobname": "mix", "error": 0, "read": FIO_SECTION, "write": FIO_SECTION},
        {"jobname": "full", "error": 28, "write": FIO_SECTION},
    ],
}

FIO_PRINTED = """\
job: (g=0): rw=randread, bs=(R) 4096B-4096B, ioengine=psync, iodepth=1
job: (groupid=0, jobs=1): err= 0: pid=7: Thu Mar 30 02:19:36 2023
  read: IOPS=10.1k, BW=2.5MiB/s (2.6MB/s)(109MiB/2768msec)
    clat (usec): min=28, max=911, avg=95.95, stdev=17.39
     lat (usec): min=29, max=912, avg=96.00, stdev=17.43
    clat percentiles (usec):
     |  1.00th=[   82], 50.00th=[   90],
     | 99.00th=[  150], 99.90th=[  300]
  lat (usec)   : 50=0.01%, 100=80.00%

Run status group 0 (all jobs):
   READ: bw=2.5MiB/s (2.6MB/s), io=109MiB (115MB), run=2768-2768msec
"""


def wrk(url="http://localhost:80/", errors=""):
    return f"""\
Running 5s test @ {url}
  2 threads and 10 connections
  Thread Stats   Avg      Stdev     Max   +/- Stdev
    Latency   400.00us  122.95us   1.50s   97.34%
    Req/Sec    13.95k     0.86k   14.82k    91.18%
  Latency Distribution
     50%  350.00us
     99%    2.00ms
  1000 requests in 5.00s, 5.00MB read
{errors}Requests/sec:    200.00
Transfer/sec:      1.00MB
"""


PERF = """\
2.50,msec,task-clock:u,0.40%,2500000,100.00,0.9,CPUs utilized
<not counted>,,cycles:u,0.00%,0,0.00,,
700,,instructions:u,0.10%,2500000,100.00,,
,,,,,0.50,stalled cycles per insn
"""

NVIDIA_SMI = """\
index, name, utilization.gpu [%], power.draw [W]
0, T4, 10 %, 30.00 W
1, T4, 20 %, [N/A]
index, name, utilization.gpu [%], power.draw [W]
0, T4, 30, 50.00
"""


def hyperfine_run(seconds, code):
    return {"time_wall_clock": {"value": seconds, "unit": "second"}, "exit_code": code}


def pytest_run(*data):
    stats = {"mean": 9, "rounds": 9, "data": data}
    benchmarks = [{"name": "test_a", "fullname": f"{f}.py::test_a", "stats": stats} for f in "xy"]
    return json.dumps({"machine_info": {}, "benchmarks": benchmarks}, indent=1)


SAMPLES = {
    "go": (
        GO,
        {
            "BenchmarkSum/size=10-4": {
                "execution_time": [12.5e-9],
                "bandwidth": [80e6],
                "hits_per_op": [3],
                "allocated_bytes": [16],
                "allocations": [1],
            },
            "BenchmarkLoud-4": [2e-6, 4e-6],
            "BenchmarkRate-4": {"req_per_s": [500], "p99_ns": [9e-7]},
            "example.com/a.BenchmarkSame-4": [1e-6],
            "BenchmarkLater-4": [None],
            "BenchmarkBroken-4": [None],
            "example.com/b.BenchmarkSame-4": [3e-6, 5e-6],
        },
    ),
    "go events": (
        "".join(
            json.dumps({"Action": "output", "Output": text}, separators=(",", ":")) + "\n"
            for text in ("goarch: amd64\n", "BenchmarkA-2 \t", " 10\t 5 ns/op\n")
        ),
        {"BenchmarkA-2": [5e-9]},
    ),
    "go in a CI log": (
        "2026-06-07T07:39:58.2348128Z BenchmarkA 10 5 ns/op\n",
        {"BenchmarkA": [5e-9]},
    ),
    "gbench table": (
        GBENCH_TABLE,
        {
            "BM_Map<int, int>/8": {
                "execution_time": [12.5e-9, 13.5e-9],
                "cpu_time": [12e-9, 13e-9],
            },
            "BM_Hidden": [2e-3],
            "BM_running_mean": [7e-6],
            "BM_Tiny": [None],
            "BM_Broken": [None],
        },
    ),
    "pytest table": (
        PYTEST_TABLE,
        {"test_sort[a b]": [2.5e-6], "test_sort[big]": [1.25e-3], "test_wrong": [None]},
    ),
    "pytest json": (
        f"[INFO] {{start}}\n{pytest_run(1, 2)}\n..[100%]{pytest_run(3)}\ndone\n",
        {"x.py::test_a": [1, 2, 3], "y.py::test_a": [1, 2, 3]},
    ),
    "criterion": (
        CRITERION,
        {
            "fib 20": [26e-6],
            "parse/a very long name/1024": {"execution_time": [1e-9], "throughput": [2e6]},
            "old_style": {"execution_time": [1234.5e-9], "bandwidth": [830e6]},
        },
    ),
    "criterion messages": (
        '{"reason":"benchmark-complete","id":"a","iteration_count":[2,4],'
        '"measured_values":[10,40],"unit":"ns"}\n{"reason":"group-complete"}\n',
        {"a": [5e-9, 1e-8]},
    ),
    "criterion csv": (
        "group,function,value,sample_measured_value,unit,iteration_count\ng,,8,90.0,cycles,3\n",
        {"g/8": {"cost": [30]}},
    ),
    "criterion estimates": (
        json.dumps({"mean": {"point_estimate": 50}, "std_dev": {}}),
        {"benchmark": [5e-8]},
    ),
    "libtest": (
        "test a::b ... bench:  1,000,043 ns/iter (+/- 4)\ntest a::c ... FAILED\n",
        {"a::b": [1.000043e-3], "a::c": [None]},
    ),
    "catch2 console": (
        CATCH2_CONSOLE,
        {
            "Sorting/small/a name so long that it has to be wrapped 20": [468e-9],
            "Sorting/small/throws": [None],
            "Quick/x": [4.25e-6],
            "Quick/x #2": [90],
        },
    ),
    "catch2 xml": (
        CATCH2_XML,
        {"T/S/vector<int>": [1e-6], "T/throws": [None], "wrong": [None], "later": [None]},
    ),
    "pyperf json": (
        json.dumps(
            {
                "metadata": {"name": "a", "unit": "byte", "perf_version": "2.6"},
                "benchmarks": [{"runs": [{"warmups": [[1, 9]]}, {"values": [1, 2]}]}],
            }
        ),
        {"a": {"memory": [1, 2]}},
    ),
    "pyperf printed": (
        ".....\nsort a: Mean +- std dev: 1.50 us +- 0.02 us\n",
        {"sort a": [1.5e-6]},
    ),
    "jmh json": (
        json.dumps(JMH),
        {
            "a.B.run/mode=thrpt": {
                "throughput": [1e3, 2e3, 3e3, 2e3],
                "gc.alloc.rate.norm": [8, 8, 8, 12],
            },
            "a.B.run/mode=sample": {"execution_time": [2e-6], "latency:p99": [5e-6]},
        },
    ),
    "jmh csv": (
        JMH_CSV,
        {
            "a.B.run/n=10/mode=avgt": {"execution_time": [1.5e-3], "gc.count": [4]},
            "a.B.other/mode=ss": [2],
        },
    ),
    "jmh table": (JMH_TABLE, {"B.run/n=10": [12.5e-9], "B.once": [3e-3], "B.tiny": [None]}),
    "julia json": (
        json.dumps(JULIA_SAVED),
        {"a/b": {"execution_time": [1e-8, 3e-8], "gc_time": [0, 5e-9], "allocations": [2, 2]}},
    ),
    "julia printed": (
        JULIA_PRINTED,
        {
            "sum(x)": {"execution_time": [8e-5], "allocated_bytes": [2048], "allocations": [12]},
            "sort": {"execution_time": [1.5e-3], "allocated_bytes": [80]},
            'trig/("sin", 0.0)': [2e-9],
            "join": [1],
            "alone": [2e-8],
        },
    ),
    "asv": (
        json.dumps(ASV),
        {
            "m.time_a(1)": [1, 2, 6],
            "m.time_a(2)": [None],
            "m.peakmem_b": {"memory": [4096]},
            "m.track_c": {"value": [-3]},
            "m.time_d": [None],
        },
    ),
    "asv version 1": (
        json.dumps(
            {
                "commit_hash": "abc",
                "env_name": "e",
                "results": {"time_a": 2, "time_b": {"result": [3], "params": [["'x'"]]}},
            }
        ),
        {"time_a": [2], "time_b('x')": [3]},
    ),
    "llama json": (
        json.dumps([{**LLAMA, "n_threads": 1}, {**LLAMA, "n_threads": 2}]),
        {f"m/tg10/n_threads={n}": {"throughput": [10, 5]} for n in (1, 2)},
    ),
    "llama csv": (
        'model_type,n_prompt,n_gen,avg_ts\n"m, big","512","0","99.5"\n',
        {"m, big/pp512": {"throughput": [99.5]}},
    ),
    "llama markdown": (
        LLAMA_MARKDOWN,
        {
            "m Q4_0/pp512 @ d4096/ngl=10": {"throughput": [810.4]},
            "m Q4_0/pp16+tg128/ngl=99": {"throughput": [59.06]},
        },
    ),
    "fio json": (
        json.dumps(FIO),
        {
            "mix/read": {"throughput": [5], "bandwidth": [2048], "latency:p99": [3e-6]},
            "mix/write": {"throughput": [5]},
            "full": [None],
        },
    ),
    "fio printed": (
        FIO_PRINTED,
        {
            "job": {
                "throughput": [10100],
                "bandwidth": [2.5 * 2**20],
                "latency": [96e-6],
                "latency:p50": [90e-6],
                "latency:p99.9": [300e-6],
            }
        },
    ),
    "wrk": (
        wrk()
        + wrk(errors="  Non-2xx or 3xx responses: 48\n")
        + wrk(errors="  Socket errors: connect 0, read 0, write 0, timeout 7\n"),
        {
            "http://localhost:80/": {
                "throughput": [200, None, None],
                "latency:p99": [2e-3, None, None],
                "latency:max": [1.5, None, None],
                "bandwidth": [2**20, None, None],
            }
        },
    ),
    "perf stat": (
        PERF * 2,
        {"perf stat": {"task_clock_u": [2.5e-3] * 2, "instructions_u": [700] * 2}},
    ),
    "nvidia-smi": (
        NVIDIA_SMI,
        {
            "T4/index=0": {"power.draw [w]": [30, 50], "utilization.gpu [%]": [10, 30]},
            "T4/index=1": {"utilization.gpu [%]": [20]},
        },
    ),
    "hyperfine 2": (
        json.dumps(
            {
                "results": [
                    {"command": "a", "measurements": [hyperfine_run(2, 0), hyperfine_run(1, 3)]}
                ]
            }
        ),
        {"a": [2, None]},
    ),
    "trace": (
        json.dumps({"traceEvents": [{"ph": "X", "name": "a", "ts": 0, "dur": 5}, {"ph": "M"}]}),
        {"a": [5e-6]},
    ),
}
