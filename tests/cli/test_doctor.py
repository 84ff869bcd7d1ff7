"""ckx doctor, against the machine's own programs and a mock of /sys."""

import json
import shutil
import subprocess

import pytest

CPU = "devices/system/cpu"
CLOCK = "devices/system/clocksource/clocksource0/current_clocksource"


def named(checks, name):
    return [check for check in checks if check["name"] == name]


def test_it_finds_gcc_and_pocl_and_registers_nothing(ckx):
    found = ckx.json("doctor")
    version = subprocess.check_output(["gcc", "-dumpfullversion"], text=True).strip()
    assert named(found["compilers"], "GNU C compiler")[0]["found"] == (
        f"{version}, {shutil.which('gcc')}"
    )
    (pocl,) = [c for c in found["devices"] if "Portable" in c["device"]["platform"]]
    assert pocl["state"] == "note" and "nothing about a GPU" in pocl["remedy"]
    assert ckx.json("show", "env")["lst"] == []


def test_whatever_is_missing_has_a_remedy(ckx):
    found = ckx.json("doctor", env={"PATH": str(ckx.cwd), "OCL_ICD_VENDORS": str(ckx.cwd)})
    for check in found["compilers"] + found["software"] + found["devices"]:
        assert check["state"] == "missing" and check["remedy"], check
    assert "apt install gcc" in named(found["compilers"], "GNU C compiler")[0]["remedy"]
    assert "pocl-opencl-icd" in found["devices"][0]["remedy"]


@pytest.mark.parametrize(
    "name, path, noisy, quiet, remedy",
    [
        ("CPU governor", f"{CPU}/cpu1/cpufreq/scaling_governor", "ondemand", "performance", "max"),
        ("turbo", f"{CPU}/intel_pstate/no_turbo", "0", "1", "write 1"),
        ("turbo", f"{CPU}/cpufreq/boost", "1", "0", "write 0"),
        ("SMT", f"{CPU}/smt/active", "1", "0", "sibling"),
        ("unequal cores", f"{CPU}/cpu1/cpu_capacity", "446", "1024", "--cpus"),
        ("power", "class/power_supply/BAT0/status", "Discharging", "Full", "Plug"),
        ("temperature", "class/thermal/thermal_zone0/temp", "91000", "45000", "cool"),
        ("CPU quota", "fs/cgroup/cpu.max", "150000 100000", "max 100000", "cpuset"),
        ("clock source", CLOCK, "hpet", "tsc", "tsc"),
        ("huge pages", "kernel/mm/transparent_hugepage/enabled", "[always] x", "[never]", "madv"),
    ],
)
def test_each_source_of_noise(ckx, name, path, noisy, quiet, remedy):
    def remedies(value):
        ckx.write(f"sys/{CPU}/cpu0/cpu_capacity", "1024\n")
        ckx.write(f"sys/{path}", value + "\n")
        bare = {"CKX_SYSFS": f"{ckx.cwd}/sys", "PATH": "", "OCL_ICD_VENDORS": str(ckx.cwd)}
        checks = named(ckx.json("doctor", env=bare)["noise"], name)
        return [check["remedy"] for check in checks if check["state"] != "ok"]

    (given,) = remedies(noisy)
    assert remedy in given
    assert remedies(quiet) == []


@pytest.mark.parametrize(
    "options, state, found",
    [
        ("size=1g,nr_inodes=5000", "ok", "1.0 GiB free"),
        ("size=8m,nr_inodes=5000", "warning", "8.0 MiB free"),
        ("size=1g,nr_inodes=1", "warning", "0 inodes free"),
        ("ro", "warning", "Read-only"),
    ],
)
def test_the_disk_under_its_home(ckx, options, state, found):
    ckx.home.mkdir()
    mount = f'mount -t tmpfs -o {options} none "$CKX_HOME"'
    private = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.call([*private, mount], env=ckx.env):
        pytest.skip("no private mounts here")
    script = f'{mount} && PATH= OCL_ICD_VENDORS="$CKX_HOME" exec "$0" doctor --out=json'
    checks = json.loads(subprocess.check_output([*private, script, ckx.program], env=ckx.env))
    assert [check["name"] for check in checks["disks"]] == ["home", "cache"]
    for check in checks["disks"]:
        assert check["state"] == state and found in " ".join(check["found"].split())
        assert ("CKX_HOME" in check.get("remedy", "")) == (state == "warning")
