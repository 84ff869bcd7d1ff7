"""The studies that time compiling leave no driver a cache from an earlier run by accident."""

import json
import sys

# Each driver's switch, the values that turn its cache off, and the variable that names its folder.
DRIVERS = [
    ("POCL_KERNEL_CACHE", ["0"], "POCL_CACHE_DIR"),
    ("AMD_COMGR_CACHE", ["0"], "AMD_COMGR_CACHE_DIR"),
    ("CUDA_CACHE_DISABLE", ["1"], "CUDA_CACHE_PATH"),
    ("MESA_SHADER_CACHE_DISABLE", ["1", "true"], "MESA_SHADER_CACHE_DIR"),
    ("NEO_CACHE_PERSISTENT", ["0"], "NEO_CACHE_DIR"),
]
# Stands in for the study's program. Each driver that can, leaves a file in its cache.
PROBE = """
import os, pathlib, sys
found = 0
for switch, off, place in %r:
    if os.environ.get(switch) not in off:
        kept = pathlib.Path(os.environ.get(place, sys.argv[1]), switch)
        found += kept.exists()
        kept.parent.mkdir(exist_ok=True)
        kept.touch()
print("found", found)
"""


def caches_found(ckx, source, study, factors):
    """The rows of the study's own settings, with the probe in place of its program."""
    plan = json.loads((source / "experiments" / study / ".cm/meta.json").read_text())["plan"]
    for levels in plan["vary"].values():
        for level in levels:
            if isinstance(level, dict):
                level["set"].pop("deps.clcache", None)
    probe = ckx.write("probe.py", PROBE % DRIVERS)
    settings = {
        "cmd": [f"{sys.executable} -S {probe} {ckx.cwd}/usual"],
        "env": plan.get("env", {}),
        "vary": {factor: plan["vary"][factor] for factor in factors},
    }
    ckx.add("experiment:probe", {"plan": settings})
    flags = ("--extract=found=found (.)", "--warmup=1", "--repetitions=1")
    rows = ckx.rows(ckx.json("run", "experiment:probe", *flags)["experiment"])
    return [row for row in rows if not row.get("warmup")]


def test_only_the_warm_driver_policy_finds_the_drivers_caches(ckx, source):
    rows = caches_found(ckx, source, "kernel-cache", ["cache", "policy"])
    found = {(row["policy"], row["cache"]): row["found"] for row in rows if row["found"]}
    assert len(rows) == 12 and found == {("driver", "warm"): len(DRIVERS)}


def test_every_run_of_the_gemv_study_compiles(ckx, source):
    assert [row["found"] for row in caches_found(ckx, source, "gemv", ["N"])] == [0, 0, 0]
