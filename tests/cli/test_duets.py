"""--duet: who runs with whom and where, and what is refused. The figures are in tests/unit."""

import collections
import os
import subprocess

import pytest

# Logs its start with its CPUs, spins for about 40 ms of CPU time, and logs its end.
SPIN = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void *spin(void *milliseconds)
{
    for (struct timespec now = {0}; now.tv_sec * 1000 + now.tv_nsec / 1000000 < (long)milliseconds;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return NULL;
}

int main(int argc, char **argv)
{
    FILE *log = fopen("log", "a"), *scratch = getenv("SCRATCH") ? fopen(getenv("SCRATCH"), "w") : 0;
    cpu_set_t cpus;
    pthread_t other;

    sched_getaffinity(0, sizeof cpus, &cpus);
    fprintf(log, "start %d %d\n", CPU_COUNT(&cpus), sched_getcpu());
    fflush(log);
    if (argc > 2)
        pthread_create(&other, NULL, spin, (void *)atol(argv[2]));
    spin((void *)atol(argv[1]));
    if (scratch)
        remove(getenv("SCRATCH"));
    fputs("end\n", log);
}
"""


@pytest.fixture
def ckx(ckx):
    ckx.write("spin.c", SPIN)
    subprocess.run(["cc", "-pthread", "spin.c", "-o", "spin"], cwd=ckx.cwd, check=True)
    return ckx


def overlaps(ckx):
    """The (CPUs allowed, CPU) of each group of runs that were under way together."""
    groups, running = [], 0
    for line in (ckx.cwd / "log").read_text().splitlines():
        if line != "end" and not running:
            groups.append([])
        if line != "end":
            groups[-1].append(tuple(map(int, line.split()[1:])))
        running += -1 if line == "end" else 1
    return groups


def test_variants_share_one_cpu_but_for_every_fifth_round(ckx):
    flags = ["--cmd=./spin {ms}", "--vary=ms=100,110,120", "--duet", "--repetitions=10"]
    result = ckx.json("benchmark", *flags)
    groups = overlaps(ckx)
    assert [len(group) for group in groups] == [1, 1, 1, 3, 3, 3, 3] * 2
    assert {run for group in groups if len(group) > 1 for run in group} == {
        (1, max(os.sched_getaffinity(0)))
    }
    rows = ckx.rows(result["experiment"])
    assert {row["round"] for row in rows if not row["duet"]} == {0, 5}
    for row in rows:
        assert row["execution_time"] == pytest.approx(row["user_time"] + row["system_time"])
        assert (row["wall_time"] is None) == row["duet"]
    assert [c["duet"]["duet_rounds"] for c in result["comparisons"]] == [8, 8]
    assert "CPU time" in ckx("show", result["experiment"]).stdout


def test_only_those_that_are_compared_run_together_each_with_a_folder_of_its_own(ckx):
    command = '--cmd=: {a} {b}; SCRATCH="$CKX_RUN_DIR/x" ./spin 100'
    ckx("benchmark", command, "--vary=a=1,2", "--vary=b=1,2", "--duet", "--repetitions=3")
    assert collections.Counter(map(len, overlaps(ckx))) == {1: 4, 2: 4}


def test_duets_go_with_layouts_a_gate_and_a_replay(ckx):
    build = '--build=cc -pthread spin.c -o "$CKX_VARIANT_DIR/spin"'
    flags = [build, '--cmd="$CKX_VARIANT_DIR/spin" {ms}', "--vary=ms=40,80", "--duet", "--gate=5"]
    result = ckx.json(
        "benchmark", *flags, "--layouts=20", "--repetitions=20", "--include=spin.c", status=3
    )
    (comparison,) = result["comparisons"]
    assert comparison["layouts"] == 20
    assert comparison["duet"]["serial_rounds"] == 4
    again = ckx.json("replay", result["experiment"], status=3)
    assert [c["outcome"] for c in again["conclusions"]] == ["held"]
    assert again["comparisons"][0]["duet"]["duet_rounds"] == 16


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (["--cmd=./spin 40; sleep 0.{n}"], "waits for"),
        (["--cmd=./spin 10{n} 100"], "several CPUs"),
        (["--cmd=./spin 10{n} & ./spin 100; wait"], "several CPUs"),
        (["--cmd=./spin 40; echo {n} > out"], "both write"),
        (["--cmd=./spin 40", "--prepare=echo {n} > input"], "both write"),
        (["--cmd=./spin 4{n}; : > brief; rm brief"], "both write"),
        (["--cmd=./spin 4{n}; mkdir d; : > d/brief; rm -r d"], "both write"),
        (["--cmd=./spin 4{n}", "--env.SCRATCH=../scratch"], "both write"),
        (["""--cmd=./spin 4{n}; echo '{"execution_time": 1e-4}' > "$CKX_TIMER_FILE" """], "itself"),
    ],
)
@pytest.mark.parametrize("count", [[], ["--repetitions=2"]])
def test_what_does_not_suit_a_duet_is_refused_before_any_is_run(ckx, flags, why, count):
    if why == "several CPUs" and len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    result = ckx.json("benchmark", *flags, "--vary=n=1,2", "--duet", *count, status=1)
    assert why in result["error"]
    (comparison,) = ckx.json("show", result["experiment"])["comparisons"]
    assert comparison["verdict"] == "failed"
    assert why in comparison["reason"]
    assert not any(row["duet"] for row in ckx.rows(result["experiment"]))


def test_a_file_that_another_program_removes_is_not_blamed_on_the_runs(ckx):
    churn = "while :; do : > theirs; rm theirs; sleep 0.01; done"
    (ckx.cwd.parent / "tmp").mkdir()
    with subprocess.Popen(["sh", "-c", churn], cwd=ckx.cwd.parent / "tmp") as neighbour:
        try:
            flags = ["--cmd=./spin 10{n}", "--vary=n=1,2", "--duet", "--repetitions=2"]
            result = ckx.json("benchmark", *flags, f"--env.TMPDIR={ckx.cwd.parent}/tmp")
        finally:
            neighbour.kill()
    assert any(row["duet"] for row in ckx.rows(result["experiment"]))


@pytest.mark.parametrize("flag", ["--extract=x=(.*)", "--metric=wall_time", "--trace=opencl"])
def test_other_clocks_do_not_go_with_duets(ckx, flag):
    error = ckx.error("benchmark", "--cmd=./spin {n}", "--vary=n=1,2", "--duet", flag, status=2)
    assert "does not go with" in error


def test_a_duet_needs_two(ckx):
    assert "needs variants" in ckx.error("benchmark", "--cmd=./spin 1", "--duet", status=2)


def test_cpu_time_is_not_set_against_wall_time(ckx):
    flags = ["--cmd=./spin {n}", "--vary=n=20,21", "--repetitions=3"]
    ckx("benchmark", *flags, "--record_uoa=serial")
    ckx("benchmark", *flags, "--duet", "--record_uoa=duet")
    result = ckx.json("compare", "experiment:serial", "experiment:duet")
    assert {c["verdict"] for c in result["comparisons"]} == {"failed"}
    assert "CPU time" in result["comparisons"][0]["reason"]
