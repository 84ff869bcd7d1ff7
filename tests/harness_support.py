"""Suites of ten cases for real harnesses. Case i does `work[i]` units, read from the file `work`.

With `timed`, a case really does that work. Without, it reports a time in step with it, so that the
result does not depend on the machine.
"""

import sys
from dataclasses import dataclass

CASES = 10
SLOW_CASE = 7


@dataclass
class Harness:
    files: dict
    options: list


def work(slowdown):
    return "".join(f"{round(20000 * (slowdown if i == SLOW_CASE else 1))}\n" for i in range(CASES))


def go(timed):
    report = "" if timed else 'b.ReportMetric(float64(n), "ns/op")'
    source = """package suite

import ("fmt"; "os"; "strconv"; "strings"; "testing")

var sink uint64

func BenchmarkSpin(b *testing.B) {
	text, _ := os.ReadFile("work")
	for i, line := range strings.Fields(string(text)) {
		n, _ := strconv.Atoi(line)
		b.Run(fmt.Sprint("case", i), func(b *testing.B) {
			for j := 0; j < b.N; j++ {
				x := sink
				for k := 0; k < n; k++ {
					x = (x ^ x>>7) * 31 + 1
				}
				sink = x
			}
			REPORT
		})
	}
}
""".replace("REPORT", report)
    return Harness(
        {"go.mod": "module suite\n\ngo 1.19\n", "suite_test.go": source},
        [f"--cmd=go test -vet=off -bench=. -benchtime={'100ms' if timed else '1x'}"],
    )


def pytest_benchmark(timed):
    source = """import pytest

now = 0.0


def clock():
    return now


def spin(n):
    x = 1
    for _ in range(n // 10):
        x = (x * 31 + 1) % 65521


def pretend(n):
    global now
    now += n * 1e-6


@pytest.mark.parametrize("case", [f"case{i}" for i in range(10)])
def test_spin(benchmark, case):
    n = int(open("work").read().split()[int(case[4:])])
    CALL
"""
    call = "benchmark(spin, n)" if timed else "benchmark.pedantic(pretend, (n,), rounds=2)"
    timer = "--benchmark-max-time=0.1" if timed else "--benchmark-timer=test_suite.clock"
    command = f"{sys.executable} -m pytest -q -p pytest_benchmark.plugin {timer}"
    return Harness(
        {"test_suite.py": source.replace("CALL", call)},
        [
            f"--cmd={command} --benchmark-json=out.json",
            "--env.PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
            "--results=out.json",
        ],
    )


SPIN = """#include <fstream>
#include <string>

static unsigned long spin(unsigned long x, int n)
{
    while (n--)
        x = (x ^ x >> 7) * 31 + 1;
    return x;
}
"""


def google_benchmark(timed):
    source = """#include <benchmark/benchmark.h>

static void run(benchmark::State &state, int n)
{
    unsigned long x = 1;
    for (auto _ : state) {
        benchmark::DoNotOptimize(x = spin(x, n));
        state.SetIterationTime(n * 1e-6);
    }
}

int main(int argc, char **argv)
{
    std::ifstream work("work");
    for (int i = 0, n; work >> n; i++)
        benchmark::RegisterBenchmark(("case" + std::to_string(i)).c_str(), run, n)->CLOCK;
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
""".replace("CLOCK", "MinTime(0.1)" if timed else "UseManualTime()->Iterations(2)")
    return Harness(
        {"suite.cc": SPIN + source},
        [
            f"--build=c++ -O{int(timed)} suite.cc -lbenchmark -o suite",
            "--cmd=./suite --benchmark_format=json",
        ],
    )


def catch2(_timed):
    source = """#if __has_include(<catch2/catch.hpp>)
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#else
#include <catch2/catch_all.hpp>
#endif

TEST_CASE("spin")
{
    std::ifstream work("work");
    unsigned long x = 1;
    for (int i = 0, n; work >> n; i++)
        BENCHMARK("case" + std::to_string(i)) { return x = spin(x, n); };
}
"""
    libraries = "$(pkg-config --silence-errors --libs catch2-with-main)"
    return Harness(
        {"suite.cc": SPIN + source},
        [
            f"--build=c++ -O1 suite.cc {libraries} -o suite",
            "--cmd=./suite -r xml --benchmark-samples=1000 --benchmark-resamples=100",
        ],
    )


def criterion(_timed):
    manifest = """[package]
name = "suite"
version = "0.1.0"
edition = "2018"

[dev-dependencies]
criterion = "0.3"

[[bench]]
name = "suite"
harness = false
"""
    debian = """[source.crates-io]
replace-with = "debian"

[source.debian]
directory = "/usr/share/cargo/registry"
"""
    source = """use criterion::{black_box, criterion_group, criterion_main, Criterion};

fn spin(n: u64) -> u64 {
    (0..n).fold(black_box(1u64), |x, _| (x ^ x >> 7).wrapping_mul(31).wrapping_add(1))
}

fn suite(c: &mut Criterion) {
    for (i, line) in std::fs::read_to_string("work").unwrap().lines().enumerate() {
        let n = line.parse().unwrap();
        c.bench_function(&format!("case{}", i), |b| b.iter(|| spin(n)));
    }
}

criterion_group!(all, suite);
criterion_main!(all);
"""
    brief = "--noplot --warm-up-time=1 --measurement-time=1 --nresamples=1001"
    return Harness(
        {"Cargo.toml": manifest, ".cargo/config.toml": debian, "benches/suite.rs": source},
        [
            "--build=cargo bench --no-run",
            f"--cmd=cargo bench --bench suite -- {brief}",
            "--results=target/criterion/**/new/sample.json",
        ],
    )


def benchmark_tools(_timed):
    source = """using BenchmarkTools

function spin(x, n)
    for _ in 1:n
        x = xor(x, x >> 7) * 31 + 1
    end
    x
end

suite = BenchmarkGroup()
for (i, line) in enumerate(eachline("work"))
    n = parse(Int, line)
    suite["case$(i - 1)"] = @benchmarkable spin($(Ref(1))[], $n) seconds=0.1 gctrial=false
end
warmup(suite, verbose=false)
BenchmarkTools.save("out.json", run(suite))
"""
    return Harness({"suite.jl": source}, ["--cmd=julia suite.jl", "--results=out.json"])


HARNESSES = {
    "go": go,
    "pytest-benchmark": pytest_benchmark,
    "google-benchmark": google_benchmark,
    "catch2": catch2,
    "criterion": criterion,
    "benchmarktools": benchmark_tools,
}
