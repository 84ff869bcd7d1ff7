"""The counts that every run has, and the sentence that they give a difference."""

import subprocess

import pytest
from profile_support import rewrite_runs

WORK = r"""
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    long page = getpagesize();
    for (int i = atoi(argv[1]); i > 0; i--) {
        char *memory = mmap(0, 100 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (int j = 0; j < 100; j++)
            memory[j * page] = 1;
        munmap(memory, 100 * page);
    }
    for (int i = atoi(argv[2]); i > 0; i--)
        usleep(2000);
}
"""


def test_counts_are_of_the_whole_tree(ckx):
    ckx.write("work.c", WORK)
    subprocess.run(["cc", "-O1", "work.c", "-o", "work"], cwd=ckx.cwd, check=True)
    command = "head -c {n}000000 /dev/zero | cat > /dev/null; ./work {n}0 {n}0; true"
    result = ckx.json(
        "benchmark", f"--cmd={command}", "--vary=n=1,3", "--repetitions=1", "--warmup=1"
    )
    few, many = sorted(ckx.rows(result["experiment"]), key=lambda row: row["n"])
    # Two programs read the bytes, and write them.
    assert many["bytes_read"] - few["bytes_read"] == pytest.approx(4e6, abs=5000)
    assert many["bytes_written"] - few["bytes_written"] == pytest.approx(4e6, abs=100)
    assert many["page_faults"] - few["page_faults"] == pytest.approx(2000, abs=200)
    assert many["context_switches"] >= 30


def rewritten(ckx, baseline, candidate):
    """What is said of runs that have these figures, give or take a little."""
    ckx("benchmark", "--cmd=true {side}", "--vary=side=0,1", "--repetitions=6", "--record_uoa=x")

    def change(run):
        figures = {"system_time": 0.01, "user_time": 0.09, "wall_time": 0.1, "page_faults": 100}
        figures.update({"context_switches": 1, "bytes_read": 100, "bytes_written": 0})
        figures.update((baseline, candidate)[run["variant"]])
        figures.setdefault("execution_time", figures["wall_time"])
        run["metrics"] = {name: x * (1 + run["round"] / 1000) for name, x in figures.items()}

    rewrite_runs(ckx, "experiment:x", change)
    return " ".join(ckx("show", "experiment:x").stdout.split())


@pytest.mark.parametrize(
    ("baseline", "candidate", "words"),
    [
        (
            {},
            {"wall_time": 0.15, "system_time": 0.06, "page_faults": 30000},
            "are system time: page faults go from 100 to 30",
        ),
        (
            {"wall_time": 0.15, "system_time": 0.06, "bytes_read": 4e8},
            {},
            "are system time: bytes read go from 382 MiB to 100 B.",
        ),
        (
            {},
            {"wall_time": 0.3, "context_switches": 200},
            "spent waiting, and not in any function: context switches go from 1 to 20",
        ),
        (
            {"user_time": 0.39},
            {"user_time": 0.39, "wall_time": 0.4},
            "fewer threads or processes are running at a time.",
        ),
    ],
)
def test_what_accounts_for_a_difference_is_said(ckx, baseline, candidate, words):
    assert words in rewritten(ckx, baseline, candidate)


@pytest.mark.parametrize(
    "candidate",
    [
        {"wall_time": 0.2, "user_time": 0.19, "page_faults": 1000},
        {"wall_time": 0.2, "user_time": 0.16, "system_time": 0.04},
        {"wall_time": 0.9, "execution_time": 0.12},
    ],
    ids=["user time", "a small part", "waits outside the timed part"],
)
def test_what_does_not_account_for_it_is_not(ckx, candidate):
    baseline = {"execution_time": 0.06} if "execution_time" in candidate else {}
    text = rewritten(ckx, baseline, candidate)
    assert "is slower" in text
    assert "Of the" not in text


@pytest.mark.parametrize(("device", "named"), [(0.9, "add"), (0.1, "clFinish")])
def test_a_slower_kernel_is_named_before_the_call_that_waits_for_it(ckx, device, named):
    flags = ["--vary=side=0,1", "--trace=opencl", "--repetitions=4", "--record_uoa=x"]
    ckx("benchmark", "--cmd=true {side}", *flags)

    def change(run):
        slow = run["variant"] + run["round"] / 1000
        run["metrics"] = {"execution_time": 1 + slow, "opencl.calls": 1}
        run["metrics"]["opencl.clFinish.time"] = 0.5 + slow
        run["metrics"]["opencl.kernel.add.time"] = 0.1 + device * slow

    rewrite_runs(ckx, "experiment:x", change)
    (comparison,) = ckx.json("show", "experiment:x")["comparisons"]
    assert [part["name"] for part in comparison["parts"]] == [named]
