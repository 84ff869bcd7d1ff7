"""--cpu_freq and --gpu_freq, on a mock of the kernel's files."""

import json

import pytest
from driver import wait_until

CPU = "sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor"
DEVICE = "sys/class/devfreq/{}/governor"
BEFORE = {
    CPU.format(0): "ondemand",
    CPU.format(1): "schedutil",
    DEVICE.format("11800000.mali"): "simple_ondemand",
    DEVICE.format("memory-bus"): "passive",
}
PEEK = "--cmd=cat " + " ".join(BEFORE) + " >seen"
BOTH = ["--cpu_freq=max", "--gpu_freq=max"]


@pytest.fixture
def governors(ckx):
    for path, governor in BEFORE.items():
        ckx.write(path, governor + "\n")
    ckx.env["CKX_SYSFS"] = str(ckx.cwd / "sys")
    return lambda: {path: (ckx.cwd / path).read_text().strip() for path in BEFORE}


def not_applied(ckx):
    header = next(ckx.path("experiment:e").glob("recordings/*/recording.json"))
    return json.loads(header.read_text())["not_applied"]


def test_they_are_set_for_the_runs_and_restored(ckx, governors):
    ckx("benchmark", PEEK, *BOTH, "--repetitions=1", "--record_uoa=e")
    assert (ckx.cwd / "seen").read_text().split() == ["performance"] * 3 + ["passive"]
    assert governors() == BEFORE and not_applied(ckx) == {}


@pytest.mark.parametrize("killed", [False, True])
def test_they_are_restored_after_an_interruption(ckx, governors, killed):
    process = ckx.start("benchmark", PEEK + "; sleep 900", *BOTH)
    wait_until((ckx.cwd / "seen").exists)
    process.kill() if killed else process.terminate()
    process.wait()
    if killed:
        ckx("benchmark", "--cmd=true", "--cpu_freq=max", "--repetitions=1")
    assert governors() == BEFORE


def test_what_cannot_be_set_is_warned_of_and_recorded(ckx, governors):
    (ckx.cwd / CPU.format(2)).mkdir(parents=True)  # Not even root can write to a folder.
    done = ckx("benchmark", PEEK, *BOTH, "--repetitions=1", "--record_uoa=e")
    assert "--cpu_freq=max was not applied" in done.stderr
    assert (ckx.cwd / "seen").read_text().split()[:3] == ["ondemand", "schedutil", "performance"]
    assert list(not_applied(ckx)) == ["cpu_freq"] and governors() == BEFORE
    assert "not applied" in ckx("show", "experiment:e").stdout


CEILINGS = ["4700000", "3500000"]
FLOORS = ["800000", "400000"]
PEEK_CEILINGS = "--cmd=cat sys/devices/system/cpu/cpu?/cpufreq/scaling_max_freq >s; mv s seen"


def policy_file(ckx, cpu, name):
    return (ckx.cwd / CPU.format(cpu)).with_name(f"scaling_{name}")


def use_driver(ckx, driver):
    """Returns a reader of the CPUs' ceilings."""
    for cpu in 0, 1:
        for name, value in (
            ("driver", driver),
            ("min_freq", FLOORS[cpu]),
            ("max_freq", CEILINGS[cpu]),
        ):
            policy_file(ckx, cpu, name).write_text(value + "\n")
    return lambda: [policy_file(ckx, cpu, "max_freq").read_text().strip() for cpu in (0, 1)]


@pytest.mark.parametrize(
    "driver, wanted, during",
    [
        ("intel_pstate", "min", FLOORS),
        ("amd-pstate-epp", "min", FLOORS),
        ("intel_cpufreq", "min", CEILINGS),
        ("intel_pstate", "powersave", CEILINGS),
        ("intel_pstate", "max", CEILINGS),
    ],
)
def test_min_lowers_the_ceiling_where_powersave_follows_the_load(
    ckx, governors, driver, wanted, during
):
    ceilings = use_driver(ckx, driver)
    ckx("benchmark", PEEK_CEILINGS, f"--cpu_freq={wanted}", "--repetitions=1", "--record_uoa=e")
    assert (ckx.cwd / "seen").read_text().split() == during
    assert (ceilings(), governors(), not_applied(ckx)) == (CEILINGS, BEFORE, {})


@pytest.mark.parametrize("name", ["min_freq", "max_freq"])
def test_min_is_not_applied_if_a_ceiling_cannot_be_lowered(ckx, governors, name):
    use_driver(ckx, "intel_pstate")
    policy_file(ckx, 1, name).unlink()
    done = ckx("benchmark", PEEK_CEILINGS, "--cpu_freq=min", "--repetitions=1", "--record_uoa=e")
    assert "--cpu_freq=min was not applied" in done.stderr
    assert (ckx.cwd / "seen").read_text().split()[0] == CEILINGS[0]
    assert list(not_applied(ckx)) == ["cpu_freq"] and governors() == BEFORE


def test_a_ceiling_that_a_killed_ckx_left_down_is_raised_before_the_next_runs(ckx, governors):
    ceilings = use_driver(ckx, "intel_pstate")
    process = ckx.start("benchmark", PEEK_CEILINGS + "; sleep 900", "--cpu_freq=min")
    wait_until((ckx.cwd / "seen").exists)
    process.kill()
    process.wait()
    assert ceilings() == FLOORS
    ckx("benchmark", PEEK_CEILINGS, "--cpu_freq=max", "--repetitions=1")
    assert (ckx.cwd / "seen").read_text().split() == ceilings() == CEILINGS
