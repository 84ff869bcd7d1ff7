"""Gates over revisions, as CI and `git bisect run` use them."""

import subprocess

import pytest
from git_support import Person

CMAKE_LISTS = """cmake_minimum_required(VERSION 3.13)
project(primes C)
add_library(primes STATIC primes.c)
add_executable(bench bench.c)
target_link_libraries(bench primes)
"""
# It reports its divisions as microseconds, which a busy machine does not change.
BENCH = """#include <stdio.h>
long divisions;
int is_prime(int n);
int main(void)
{
    int count = 0;
    for (int n = 2; n < 20000; n++)
        count += is_prime(n);
    printf("%d primes in %f s\\n", count, divisions / 1e6);
}
"""
PRIMES = """extern long divisions;
int is_prime(int n)
{
    for (int d = 2; d * d <= n; d++, divisions++)
        if (n % d == 0)
            return 0;
    return 1;
}
"""
# The time that a revision reports is in its files, so that every verdict is certain.
REPORTED = ["--build=cp time built", "--cmd=cat built", "--extract=execution_time=([0-9.]+)"]
STEP = ["--vary=rev=good,HEAD", *REPORTED, "--repetitions=3", "--gate=20", "--bisect"]


@pytest.fixture
def user(build, tmp_path):
    user = Person(build, tmp_path / "user")
    user.git("init", "-b", "main")
    return user


def test_one_command_fails_a_cmake_projects_slow_commit_and_passes_its_parent(user):
    user.commit("Start", {"CMakeLists.txt": CMAKE_LISTS, "bench.c": BENCH, "primes.c": PRIMES})
    user.commit("Explain", {"primes.c": "/* Trial division. */\n" + PRIMES})
    user.commit("Simplify", {"primes.c": PRIMES.replace("d * d <= n", "d < n")})
    check = [
        "--vary=rev=HEAD~,HEAD",
        "--build=cmake -B build -DCMAKE_C_COMPILER_WORKS=1 && cmake --build build",
        "--cmd=build/bench",
        "--extract=execution_time=2262 primes in ([0-9.]+)",
        "--gate=200",
        "--repetitions=3",
        "--jobs=2",
    ]
    assert user.json("benchmark", *check, status=3)["gate"]["outcome"] == "tripped"
    user.git("checkout", "HEAD~")
    assert user.json("benchmark", *check)["gate"]["outcome"] == "passed"
    assert user.git("status", "--porcelain", "--ignored") == ""


def test_git_bisect_run_skips_what_does_not_build_and_finds_the_slow_commit(user):
    times = ["1", "1", "1", None, "1", "1", "2", "2", "2"]
    commits = [user.commit(f"Commit {i}", {"time": time}) for i, time in enumerate(times)]
    user.git("tag", "good", commits[0])
    user.git("bisect", "start", commits[7], "good")
    user.git("bisect", "run", "ckx", "benchmark", *STEP, "--no_record")
    assert f"git bisect skip {commits[3]}" in user.git("bisect", "log")
    assert user.git("rev-parse", "refs/bisect/bad") == commits[6]


def test_a_mistake_stops_the_bisection_instead_of_blaming_a_commit(user):
    user.commit("Broken", {})
    user.git("tag", "good")
    for _ in range(3):
        user.commit("Fine", {"time": "1"})
    assert "stopping" in user.error("benchmark", *STEP, status=128)
    user.git("tag", "-f", "good", "HEAD~2")
    user("benchmark", *STEP)
    assert "--gat" in user.error("benchmark", "--gat=5", *STEP, status=128)
    assert "--gate" in user.error("benchmark", *STEP[:-2], "--bisect", status=128)
    user.git("bisect", "start", "HEAD", "good")
    command = ["git", "bisect", "run", "ckx", "benchmark", "--vary=rev=typo,HEAD", *STEP[1:]]
    done = subprocess.run(command, cwd=user.cwd, env=user.env, capture_output=True, text=True)
    assert done.returncode != 0 and "first bad commit" not in done.stdout


def test_what_cannot_be_judged_is_skipped(user):
    user.commit("Good", {"run": "#!/bin/sh\necho 1\n"})
    user.git("tag", "good")
    step = ["--vary=rev=good,HEAD", "--cmd=./run", REPORTED[2], "--repetitions=2", "--gate=20"]
    erratic = '#!/bin/sh\nmkdir "$CKX_VARIANT_DIR/ran" && echo 0.5 || echo 3\n'
    user.commit("Erratic", {"run": erratic})
    user("benchmark", *step, status=4)
    assert "undecided" in user.error("benchmark", *step, "--bisect", status=125)
    user.commit("Gone", {"run": None})
    user("benchmark", *step, status=1)
    assert "command not found" in user.error("benchmark", *step, "--bisect", status=125)
