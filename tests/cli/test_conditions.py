"""What the runs were given is recorded, and benchmarks do not measure over each other."""

import os

import pytest
from driver import wait_until
from verdict_support import only

CPUS = sorted(os.sched_getaffinity(0))
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
HOLD = "--cmd=touch started; until [ -e go ]; do sleep 0.02; done"
ONCE = ["--repetitions=1"]


@needs_two_cpus
def test_recordings_on_other_cpus_are_not_pooled(ckx):
    for allowed in (CPUS, CPUS[:1], CPUS):
        ckx(
            "benchmark",
            "--cmd=true",
            *ONCE,
            "--record_uoa=e",
            preexec_fn=lambda cpus=allowed: os.sched_setaffinity(0, cpus),
        )
    result = ckx.json("show", "experiment:e")
    assert result["recordings"][1]["cpus"] == str(CPUS[0])
    assert [[d["key"] for d in c["differences"]] for c in result["comparisons"]] == [
        ["allowed cpus"],
        [],
    ]


@pytest.mark.parametrize("command", ["sh -c 'echo ${SIZE:-0}'", "echo $((2 * SIZE))"])
def test_a_variable_that_the_command_names_is_recorded(ckx, command):
    for name, size in (("same", "1"), ("same", "1"), ("other", "1"), ("other", "2")):
        flags = [f"--cmd={command}", *ONCE, f"--record_uoa={name}"]
        ckx("benchmark", *flags, env={"SIZE": size, "UNNAMED": os.urandom(4).hex()})
    assert len(ckx.json("show", "experiment:same")["variants"]) == 1
    differences = only(ckx.json("show", "experiment:other"))["differences"]
    assert differences == [{"key": "env.SIZE", "baseline": "1", "candidate": "2"}]


def test_a_resume_needs_the_variables_that_the_command_names(ckx):
    ckx("benchmark", "--cmd=echo $SIZE", *ONCE, "--record_uoa=e", env={"SIZE": "1"})
    next(ckx.path("experiment:e").glob("recordings/*/outcome.json")).unlink()
    assert '"SIZE":"1"' in ckx.error("resume", "experiment:e", env={"SIZE": "2"})
    ckx("resume", "experiment:e", env={"SIZE": "1"})


def test_a_benchmark_waits_its_turn_and_says_for_whom(ckx):
    first = ckx.start("benchmark", HOLD, *ONCE, "--record_uoa=first")
    wait_until((ckx.cwd / "started").exists)
    second = ckx.start("benchmark", "--cmd=test -e go", *ONCE)
    assert f"experiment:first (process {first.pid})" in second.stderr.readline()
    ckx.write("go", "")
    for process in (first, second):
        process.communicate()
        assert process.returncode == 0


@needs_two_cpus
def test_benchmarks_on_separate_cpus_do_not_wait(ckx):
    first = ckx.start("benchmark", HOLD, *ONCE, f"--cpus={CPUS[0]}")
    wait_until((ckx.cwd / "started").exists)
    ckx("benchmark", "--cmd=touch go", *ONCE, f"--cpus={CPUS[1]}")
    first.communicate()


def test_a_benchmark_of_a_benchmark_does_not_wait_for_itself(ckx):
    inner = ["env", "-u", "CKX_RUN_DIR", ckx.program, "benchmark", "--cmd=true", *ONCE]
    ckx("benchmark", *ONCE, "--", *inner)


@pytest.mark.parametrize("installed_there", [[], ["--tags=big,extra"]])
def test_a_replay_builds_the_same_variation(ckx, other, installed_there):
    variations = {
        "small": {"extra_customize": {"env_prefix": "SMALL"}, "on_by_default": "yes"},
        "big": {"extra_customize": {"env_prefix": "BIG"}},
        "extra": {"extra_env": {"EXTRA": "1"}},
    }
    script = {"install.sh": 'echo "${EXTRA:-0}" >"$INSTALL_DIR/size"'}
    package = {"tags": ["sized"], "end_full_path_universal": "size", "variations": variations}
    command = {"run_time": {"run_cmd_main": 'test -n "$BIG"'}}
    ckx.add("package:sized", package, script)
    ckx.add(
        "program:p",
        {
            "no_compile": "yes",
            "run_deps": {"data": {"tags": "sized"}},
            "run_cmds": {"default": command},
        },
    )
    ckx("install", "package:sized", "--tags=big")
    ckx("benchmark", "program:p", *ONCE, "--record_uoa=e")
    ckx("zip", "experiment:e", f"--archive_name={other.cwd}/e.zip")
    if installed_there:
        other.add("package:sized", package, script)
        other("install", "package:sized", *installed_there)
    other("add", "repo:sent", "--zip=e.zip", "--trust")
    (variant,) = other.json("replay", "experiment:e")["variants"]
    assert variant["dependencies"]["data"]["variations"] == ["big"]
