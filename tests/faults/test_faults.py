"""A seeded sample of sweep.py, the order of syncs, and proof that both can fail."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
from power_cut import order_faults
from scenarios import BENCHMARK, SCENARIOS, counter, entries
from sweep import sample_of, sweep
from trials import Atomic, attempt, points
from world import Call, Point, World, build_injector, has_two_disks

SAMPLE = 3
SEED = int(os.environ.get("CKX_TEST_SEED", "0"))


@pytest.fixture(scope="session")
def injector(tmp_path_factory):
    return build_injector(tmp_path_factory.mktemp("faults"))


@pytest.fixture
def world(build, injector):
    with World(build, injector) as world:
        yield world


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_command_syncs_in_order_and_bears_a_sample_of_faults(world, name):
    scenario = SCENARIOS[name]
    if scenario.needs_two_disks and not has_two_disks():
        pytest.skip("/dev/shm and the temporary folder are on one file system")
    calls = scenario.rehearse(world)
    assert order_faults(calls, world.is_stored) == []
    kills, full_disks, failures = sweep(world, scenario, calls, SAMPLE, f"{SEED} {name}")
    assert failures == [] and kills + full_disks > 0


@pytest.mark.parametrize(
    "name, fault, path_part",
    [
        ("commit", "full", "/tmp_object_"),
        ("clone to a path", "kill", "/repos/team"),
        ("search flags", "kill", "/accepted/"),
        ("benchmark on Slurm", "tear", "/bundle/files/"),
        ("benchmark with a governor", "full", "/scaling_governor"),
    ],
)
def test_points_that_a_sample_would_seldom_reach(world, name, fault, path_part):
    """libgit2 hides a failure to write a commit; a clone elsewhere needs two renames; a search
    resumes unasked only if each of its stages is marked as ours; a task must not measure a script
    that was half copied; a governor that cannot be put back must not be forgotten."""
    calls = SCENARIOS[name].rehearse(world)
    chosen = [
        point
        for point, call in points(calls).items()
        if point.fault == fault and path_part in call.path + call.target
    ]
    assert chosen
    for point in chosen[-4:]:
        assert attempt(world, SCENARIOS[name], point, set())


def test_a_slow_run_has_the_same_sample():
    """A journal is synced once a second."""
    write, sync = (Call("made", name, "journal.jsonl", "") for name in ("write", "datasync"))
    quick, slow = points([write] * 9 + [sync]), points([write, sync] * 9)
    samples = [sample_of(quick, SAMPLE, seed) for seed in range(20)]
    assert samples == [sample_of(slow, SAMPLE, seed) for seed in range(20)]
    assert len(set(map(tuple, samples))) == 20


def test_a_host_and_its_client_always_take_the_same_turns(world):
    scenario = SCENARIOS["benchmark on a host"]

    def turns(calls):
        return [(c.name, c.path.startswith(str(world.far))) for c in calls if c.name != "datasync"]

    first = turns(scenario.rehearse(world))
    for _ in range(3):
        world.restore()
        assert turns(world.inject(scenario.arguments).calls) == first


def test_every_command_has_a_scenario_or_writes_nothing(world):
    """Those that read an experiment first bring its tasks' runs home, as `status` does.
    `history --confirm` writes only by benchmarking and updating."""
    readers = "show compare export load ls find search list_points help version doctor"
    readers += " cat locate virtual history"
    covered = {scenario.arguments[0] for scenario in SCENARIOS.values()} | {*readers.split()}
    assert set(world("__complete", "").stdout.split()) - covered == set()


def careless(world, script):
    """The failures of a shell script that stands in for ckx and changes dataset:a."""
    shell = os.path.realpath(shutil.which("sh"))
    command = f"-c {shlex.quote('cd $0; ' + script)} '{world.home}/repos/local/dataset/a'"
    scenario = Atomic(command, entries, program=shell)
    return "\n".join(sweep(world, scenario, scenario.rehearse(world))[2])


@pytest.mark.parametrize(
    "script, complaint",
    [
        ("echo new >file", "neither old nor new"),
        ("echo 1 >.draft-1; echo 2 >.draft-2; mv .draft-1 x; mv .draft-2 y", "neither old nor new"),
        ("echo new >.draft-1 && mv .draft-1 file; true", "succeeded, but not done"),
        ("exec 2>/dev/null; echo new >.draft-1 && mv .draft-1 file || exit 1", "name its cause"),
        ("mkdir lock && echo new >.draft-1 && mv .draft-1 file && rmdir lock", "next command"),
    ],
)
def test_the_harness_catches_a_careless_command(world, script, complaint):
    assert complaint in careless(world, script)


def test_the_harness_catches_a_lost_repetition(world, monkeypatch):
    scenario = SCENARIOS["benchmark"]
    calls, inject = scenario.rehearse(world), world.inject
    late = Point("kill", "rename", sum(call.name == "rename" for call in calls))

    def inject_and_lose_a_line(*arguments):
        run = inject(*arguments)
        (journal,) = world.home.glob("repos/local/experiment/e/recordings/*/journal.jsonl")
        journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
        return run

    assert attempt(world, scenario, late, set())
    monkeypatch.setattr(world, "inject", inject_and_lose_a_line)
    with pytest.raises(AssertionError, match="a journalled run is missing"):
        attempt(world, scenario, late, set())


@pytest.mark.parametrize(
    "name, unsynced, complaint",
    [
        ("update", r"/\.draft-[^/]*$", r"before .*/meta\.json appears"),
        ("update", r"/a/\.cm$", r"meta\.json is not synced when the command ends"),
        ("cp", r"/inner/more$", r"more is not synced before .*/dataset/c appears"),
        ("rm", r"/dataset$", r"dataset/a is not synced before .*/file goes"),
        ("unzip", r"/pending$", r"pending/\w+ is not synced before .* appears"),
        ("benchmark", r"/journal\.jsonl$", r"jsonl is not synced before .*/outcome\.json"),
        ("benchmark with traces", r"\.traces$", "before its run is journalled"),
    ],
)
def test_the_model_misses_a_sync_that_is_taken_away(world, name, unsynced, complaint):
    calls = SCENARIOS[name].rehearse(world)
    rest = [c for c in calls if not (c.name.endswith("sync") and re.search(unsynced, c.path))]
    assert re.search(complaint, "\n".join(order_faults(rest, world.is_stored)))


def test_the_injector_sees_the_calls_that_strace_sees(world):
    counter(world)
    world.save()
    calls = world.inject(shlex.split(BENCHMARK)).calls
    world.restore()
    log = world.folder / "strace"
    subprocess.run(
        ["strace", "-fzo", log, "-e", "trace=/^(rename|mkdir)", world.program]
        + shlex.split(BENCHMARK),
        cwd=world.cwd,
        env={**world.env, "ASAN_OPTIONS": "detect_leaks=0"},
        check=True,
        capture_output=True,
    )
    for name in "rename", "mkdir":
        assert log.read_text().count(f" {name}") == sum(call.name == name for call in calls) > 0


def test_a_disk_that_is_really_full(ckx):
    """The runs stop with the cause, rm and gc make room, and the runs go on."""
    if subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    ckx.home.mkdir()
    script = """
        mount -t tmpfs -o size=400k none "$CKX_HOME"
        ckx add dataset:a; ckx add dataset:b
        head -c 200k /dev/zero >"$(ckx find dataset:a)/big"
        fill='echo >>tally; [ $(wc -l <tally) != 3 ] || cat /dev/zero >"$CKX_HOME/fill"; true'
        ckx benchmark --cmd="$fill" --repetitions=40 --record_uoa=e 2>error && exit 1
        ckx add dataset:c && exit 1
        wc -l <tally >ran; ckx export e >before
        ckx gc; ckx rm 'local:dataset:*' --force
        ckx resume; ckx check; ckx export e >after
    """
    env = {**ckx.env, "PATH": f"{ckx.program.parent}:{ckx.env['PATH']}"}
    command = ["unshare", "-Urm", "sh", "-exc", script]
    done = subprocess.run(command, cwd=ckx.cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    before, after = ((ckx.cwd / name).read_text().splitlines()[1:] for name in ("before", "after"))
    assert "No space left on device" in (ckx.cwd / "error").read_text()
    assert 2 <= int((ckx.cwd / "ran").read_text()) - 1 == len(before) < len(after) == 40
    assert after[: len(before)] == before
