"""Hardware counters, on mocks of /sys and of perf_event_open."""

import pathlib
import subprocess

import pytest

ALIKE = {"cpu": 4}
ARM = {"armv8_pmuv3_0": 8}
INTEL_HYBRID = {"cpu_core": 4, "cpu_atom": 10}
ARM_HYBRID = {"armv9_cortex_a510": 8, "armv9_cortex_a710": 9, "armv9_cortex_x2": 10}


@pytest.fixture(scope="module")
def pretend_pmu(tmp_path_factory):
    library = tmp_path_factory.mktemp("pmu") / "pmu.so"
    source = pathlib.Path(__file__).with_name("pretend_pmu.c")
    subprocess.run(["gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


# A reading is the count, the time enabled and the time running. The mock adds the event's number
# to each count: 0 for cycles, and 1 for instructions.
@pytest.mark.parametrize(
    "pmus, readings, cycles, instructions",
    [
        (ALIKE, {0: "700 1000 1000"}, 700, 701),
        (ALIKE, {0: "700 1000 500"}, 1400, 1402),
        (ARM, {0: "700 1000 500"}, 1400, 1402),
        (ALIKE, {0: "0 1000 0"}, None, None),
        (INTEL_HYBRID, {0: "30 1000 10", 4: "30 1000 10", 10: "990 1000 990"}, 1020, 1022),
        (INTEL_HYBRID, {0: "0 1000 0", 4: "0 1000 0", 10: "990 1000 1000"}, 990, 992),
        (INTEL_HYBRID, {0: "30 1000 10", 4: "30 1000 10", 10: "500 1000 500"}, None, None),
        (ARM_HYBRID, {8: "10 1000 200", 9: "200 1000 300", 10: "3000 1000 500"}, 3210, 3213),
        (ARM_HYBRID, {0: "700 1000 1000"}, 700, 701),
        (ARM_HYBRID, {0: "700 1000 400"}, None, None),
    ],
)
def test_counts_are_scaled_only_where_all_cores_are_alike(
    ckx, pretend_pmu, pmus, readings, cycles, instructions
):
    devices = "sys/bus/event_source/devices"
    ckx.write(f"{devices}/uncore_imc/type", "17\n")
    ckx.write(f"{devices}/uncore_imc/cpumask", "0\n")
    for cpu, (name, number) in enumerate(pmus.items()):
        ckx.write(f"{devices}/{name}/type", f"{number}\n")
        if name != "cpu":
            ckx.write(f"{devices}/{name}/cpus", f"{cpu}\n")
    env = {
        "CKX_SYSFS": str(ckx.cwd / "sys"),
        "LD_PRELOAD": str(pretend_pmu),
        "ASAN_OPTIONS": ckx.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
        **{f"PMU_{number}": reading for number, reading in readings.items()},
    }
    rows = ckx.rows(ckx.json("benchmark", "--cmd=true", "--repetitions=2", env=env)["experiment"])
    assert [(r.get("cycles"), r.get("instructions")) for r in rows] == [(cycles, instructions)] * 2
