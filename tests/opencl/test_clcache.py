"""The kernel cache, and the two published findings on a simulated driver."""

import concurrent.futures
import hashlib
import json
import shlex
import shutil
import struct

import pytest
from opencl_support import CACHE_PACKAGE, CC, POLICIES, PROGRAMS, compile_c, run, tracing

KERNELS = """
/* kernel void commented(global int *v) */
kernel void one(global int *v) { v[get_global_id(0)] += 1; }
__kernel __attribute__((vec_type_hint(int))) void two(global int *v) { v[get_global_id(0)] += 2; }
"""
HEADER_BYTES = 8 + 32 + 32
PROGRAM_BINARY_SIZES = 0x1165

every_policy = pytest.mark.parametrize("policy", POLICIES)


@pytest.fixture(scope="session")
def users(built, cflags):
    """cache_user.c with each policy, installed by the package's script from a path with spaces."""
    package = shutil.copytree(CACHE_PACKAGE, built / "the package")
    programs = {}
    for policy in POLICIES:
        scratch, prefix = built / policy, built / f"installed {policy}"
        scratch.mkdir()
        settings = {"PACKAGE_DIR": package, "INSTALL_DIR": prefix, "CLCACHE_POLICY": policy}
        compiler = {"CK_CC": shlex.join([*CC, *cflags])}
        run(["bash", package / "install.sh"], settings, compiler, cwd=scratch)
        uses = [f"-I{prefix / 'include'}", prefix / "lib" / "libclcache.a", "-lOpenCL"]
        programs[policy] = compile_c(scratch / "user", cflags, PROGRAMS / "cache_user.c", *uses)
    return programs


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def start(users, simulator, cache, tmp_path):
    """Starts the program once. `compiled` lists the call behind each simulated compilation."""

    def start(policy="launched", source=KERNELS, options="", **settings):
        log = tmp_path / "compilations"
        log.write_text("")
        usual = {"VIENNACL_CACHE_PATH": f"{cache}/", "CLSIM_LOG": log}
        done = run([users[policy], source, options], simulator, usual, settings)
        compiled = [line.split()[0] for line in log.read_text().splitlines()]
        return {**json.loads(done.stdout), "compiled": compiled, "stderr": done.stderr}

    return start


def test_unknown_policy_is_refused(tmp_path):
    script = CACHE_PACKAGE / "install.sh"
    assert "'eager'" in run([script], {"CLCACHE_POLICY": "eager"}, cwd=tmp_path, status=1).stderr
    assert list(tmp_path.iterdir()) == []


@every_policy
def test_cold_then_warm(start, policy, cache):
    cold = start(policy)
    (entry,) = cache.iterdir()
    saved = entry.stat().st_ino
    warm = start(policy)
    assert (cold["policy"], cold["hit"], warm["hit"]) == (policy, False, True)
    assert entry.stat().st_ino == saved
    assert cold["stderr"] == warm["stderr"] == ""


@every_policy
def test_saves_once_after_its_own_step(start, policy, tracer, reader, folder):
    start(policy, **tracing(tracer, "both", folder))
    steps = ("clBuildProgram", "clCreateKernelsInProgram", "clEnqueueReadBuffer")
    order = [
        "save" if call.get("param_name") == PROGRAM_BINARY_SIZES else call["call"]
        for call in reader.calls(folder)
        if call["call"] in steps or call.get("param_name") == PROGRAM_BINARY_SIZES
    ]
    expected = [steps[0], steps[1], steps[1], steps[2]]
    expected.insert({"original": 1, "proposed": 3, "launched": 4}[policy], "save")
    assert order == expected


def test_no_path_means_no_cache_and_no_binary_query(start, tracer, reader, folder):
    for _ in range(2):
        assert not start(VIENNACL_CACHE_PATH="", **tracing(tracer, "both", folder))["hit"]
    assert "clGetProgramInfo" not in reader.totals(folder).counts


@every_policy
def test_mali_finding_only_saving_after_kernel_creation_helps(start, policy):
    cold, warm = (start(policy, CLSIM_COMPILE_AT="kernels") for _ in range(2))
    assert cold["compiled"] == ["clCreateKernelsInProgram"] * 2
    assert warm["hit"]
    assert warm["compiled"] == (cold["compiled"] if policy == "original" else [])


@every_policy
def test_nvidia_finding_the_policies_tie(start, policy):
    cold, warm = (start(policy, CLSIM_COMPILE_AT="build") for _ in range(2))
    assert (cold["compiled"], warm["compiled"]) == (["clBuildProgram"] * 2, [])


@pytest.mark.parametrize(
    ("step", "call"), [("build", "clBuildProgram"), ("kernels", "clCreateKernelsInProgram")]
)
def test_trace_shows_where_the_driver_compiles(start, tracer, reader, folder, step, call):
    start(CLSIM_COMPILE_AT=step, CLSIM_COMPILE_MS=25, **tracing(tracer, "both", folder))
    assert reader.totals(folder).calls[call]["time_ns"] >= 2 * 25_000_000


def test_simulated_drivers_own_cache(start, tmp_path):
    own = {"VIENNACL_CACHE_PATH": "", "CUDA_CACHE_PATH": tmp_path / "own"}
    counts = [len(start(**own, CUDA_CACHE_DISABLE=off)["compiled"]) for off in (1, 0, 0, 1)]
    assert counts == [2, 2, 0, 2]


@pytest.mark.parametrize(
    "change",
    [
        {"policy": "proposed"},
        {"source": KERNELS + " "},
        {"options": "-DFAST"},
        {"CLSIM_DEVICE": "Another device"},
        {"CLSIM_DRIVER_VERSION": "1.1"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_key_covers(start, change):
    start()
    assert [start(**change)["hit"], start(**change)["hit"], start()["hit"]] == [False, True, True]


def test_key_keeps_its_parts_apart(start):
    start(options="-DA", source="  " + KERNELS)
    assert not start(options="-DA ", source=" " + KERNELS)["hit"]


def test_checksum_is_sha256_at_every_padding(start, cache):
    """The key is that of docs/workloads/kernel-cache-library.md, at each length modulo 64."""
    bits = 8 * struct.calcsize("P")
    vendor, version = "ckx simulator", "OpenCL 1.2 simulated"
    device = [vendor, version, "Simulated device", vendor, version, "1.0", bits, "launched"]
    for options in (" " * length for length in range(64)):
        start(options=options)
        key = hashlib.sha256("".join(f"{part}\0" for part in [*device, options, KERNELS]).encode())
        entry = (cache / f"{key.hexdigest()}.clbin").read_bytes()
        checksum = hashlib.sha256(entry[HEADER_BYTES:]).digest()
        assert entry[:HEADER_BYTES] == b"CLCACHE1" + key.digest() + checksum


DAMAGE = {
    "empty": lambda entry, other: b"",
    "header-only": lambda entry, other: entry[:HEADER_BYTES],
    "cut": lambda entry, other: entry[:-1],
    "longer": lambda entry, other: entry + b"\0",
    "flipped": lambda entry, other: entry[:-20] + b"\1" + entry[-19:],
    "raw-binary": lambda entry, other: entry[HEADER_BYTES:],
    "foreign": lambda entry, other: other,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_entry_never_reaches_the_driver(start, cache, tracer, reader, folder, damage):
    start(CLSIM_DEVICE="Another device")
    (other,) = cache.iterdir()
    start()
    (entry,) = set(cache.iterdir()) - {other}
    entry.write_bytes(DAMAGE[damage](entry.read_bytes(), other.read_bytes()))
    assert not start(**tracing(tracer, "both", folder))["hit"]
    assert "clCreateProgramWithBinary" not in reader.totals(folder).counts
    assert start()["hit"]


@every_policy
@pytest.mark.parametrize("step", ["create", "build", "kernels"])
def test_binary_that_the_driver_rejects_is_replaced(start, cache, policy, step):
    start(policy)
    (entry,) = cache.iterdir()
    before = entry.stat().st_ino
    again = start(policy, CLSIM_REJECT_BINARIES=step)
    assert (again["hit"], len(again["compiled"])) == (False, 2)
    assert entry.stat().st_ino != before


def test_concurrent_writers(users, simulator, start, cache):
    settings = {"VIENNACL_CACHE_PATH": f"{cache}/", "CLSIM_COMPILE_MS": 100}

    def write(_):
        return run([users["launched"], KERNELS], simulator, settings)

    with concurrent.futures.ThreadPoolExecutor(12) as pool:
        runs = list(pool.map(write, range(24)))
    assert [done.stderr for done in runs] == [""] * 24
    assert len(list(cache.iterdir())) == 1
    assert start()["hit"]


@pytest.mark.parametrize(
    ("path", "pattern"), [("", "*.clbin"), ("/net-", "net-*.clbin"), ("/a/b/", "a/b/*.clbin")]
)
def test_path_is_a_directory_or_a_prefix(start, cache, path, pattern):
    cache.mkdir()
    assert [start(VIENNACL_CACHE_PATH=f"{cache}{path}")["hit"] for _ in range(2)] == [False, True]
    assert len(list(cache.glob(pattern))) == 1


def test_unusable_path_is_a_warning(start, cache):
    cache.write_text("a file")
    assert f"cannot save {cache}/" in start()["stderr"]


def test_failed_build_gives_the_log_and_saves_nothing(users, simulator, cache):
    settings = {"VIENNACL_CACHE_PATH": f"{cache}/"}
    done = run([users["original"], "#error no"], simulator, settings, status=3)
    assert done.stderr == "error -11: #error in the source\n"
    assert not cache.exists()


def test_on_pocl_only_launched_keeps_the_code_for_the_local_size(users, pocl, tmp_path):
    """PoCL names the code for each local size in its binary, as WIDTH-HEIGHT-DEPTH."""
    specialised = {}
    for policy in POLICIES:
        settings = {"VIENNACL_CACHE_PATH": f"{tmp_path / policy}/", "POCL_KERNEL_CACHE": 0}
        for hit in (False, True):
            result = json.loads(run([users[policy], KERNELS], pocl, settings).stdout)
            assert (result["hit"], result["value"]) == (hit, 3)
        (entry,) = (tmp_path / policy).iterdir()
        specialised[policy] = b"/4-1-1" in entry.read_bytes()
    assert specialised == {"original": False, "proposed": False, "launched": True}
