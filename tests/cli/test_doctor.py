"""ckx doctor, against the machine's own programs and a mock of /sys."""

import json
import shutil
import subprocess

import pytest

CPU = "devices/system/cpu"
CLOCK = "devices/system/clocksource/clocksource0/current_clocksource"


def named(checks, name):
    return [check for check in checks if check["name"] == name]


def doctor_after(ckx, mount):
    """What doctor finds after a mount that only it sees."""
    private = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.call([*private, mount], env=ckx.env):
        pytest.skip("no private mounts here")
    script = f'{mount} && PATH= OCL_ICD_VENDORS="$CKX_HOME" exec "$0" doctor --out=json'
    return json.loads(subprocess.check_output([*private, script, ckx.program], env=ckx.env))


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
    checks = doctor_after(ckx, f'mount -t tmpfs -o {options} none "$CKX_HOME"')
    assert [check["name"] for check in checks["disks"]] == ["home", "cache"]
    for check in checks["disks"]:
        assert check["state"] == state and found in " ".join(check["found"].split())
        assert ("CKX_HOME" in check.get("remedy", "")) == (state == "warning")


def v1(group, quota):
    return {f"{group}/cpu.cfs_quota_us": quota, f"{group}/cpu.cfs_period_us": 50000}


@pytest.mark.parametrize(
    "membership, files, found",
    [
        ("0::/a/b", {"a/b/cpu.max": "50000 100000", "a/cpu.max": "300000 100000"}, ["0.5 CPUs"]),
        (r"0::/a\x2db/c", {r"a\x2db/c/cpu.max": "max 10", r"a\x2db/cpu.max": "20 10"}, ["2 CPUs"]),
        ("0::/a", {"a/cpu.max": "max 100000", "a/below/cpu.max": "1 2", "b/cpu.max": "1 2"}, []),
        ("3:cpuset:/x\n2:cpu:/a/b\n0::/", v1("cpu/a/b", -1) | v1("cpu/a", 75000), ["1.5 CPUs"]),
        ("2:cpu,cpuacct:/docker/1f", v1("cpu,cpuacct", 100000), ["2 CPUs"]),
        ("2:cpuacct,cpu:/docker/1f/job", v1("cpu", 100000) | v1("cpu/job", 50000), ["1 CPUs"]),
        ("3:cpuacct:/x\n2:cpu:/a", v1("cpu", -1) | v1("cpu/a", -1) | v1("cpu/x", 1000), []),
    ],
)
def test_the_tightest_quota_on_its_group_or_above(ckx, membership, files, found):
    for path, value in files.items():
        ckx.write(f"sys/fs/cgroup/{path}", f"{value}\n")
    ckx.env["CKX_SYSFS"] = str(ckx.cwd / "sys")
    ckx.env["GROUPS_FILE"] = str(ckx.write("groups", membership + "\n"))
    checks = doctor_after(ckx, 'mount --bind "$GROUPS_FILE" /proc/$$/cgroup')
    assert [check["found"] for check in named(checks["noise"], "CPU quota")] == found
