"""A scenario for each way in which a command writes. See trials.py for what each kind promises."""

import shlex
import shutil
import subprocess

from secret_support import age
from trials import (
    Atomic,
    Cache,
    FileByFile,
    Gathering,
    Recording,
    Repeatable,
    Stepwise,
    journal_points,
)
from world import HERE

COUNT = "echo >>tally; wc -l <tally\n"
# One job and one seed, so that a command makes its calls in the same order every time.
COUNTED = "--extract='n=(\\d+)' --jobs=1 --seed=1 --record_uoa=e"
BENCHMARK = f"benchmark --cmd='sh count {{v}}' --vary=v=a,b --repetitions=2 {COUNTED}"
# A replay's exit status follows its findings, so the only one must be the same every time.
CONSTANT = "--extract='k=k=(1)' --metric=k"
PROGRAM = f"benchmark program:p --repetitions=1 --warmup=1 {COUNTED}"
TRACED = f"benchmark --cmd='sh count' --trace=opencl --repetitions=2 {COUNTED}"
ON_SLURM = f"benchmark --cmd='sh count' --target=slurm --repetitions=2 {COUNTED}"
GOVERNOR = "cache/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"
OPENCL_CALL = """#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
int main(void) { cl_uint n; clGetPlatformIDs(0, 0, &n); }
"""


def given(*steps):
    """Each step is a function of the world, or a command line."""

    def prepare(world):
        for step in steps:
            step(world) if callable(step) else world(*shlex.split(step))

    return prepare


def entries(world):
    for name in "ab":
        folder = world.add(f"dataset:{name}", {"tags": [name]}, {"file": f"text of {name}\n"})
        (folder / "inner").mkdir()
        (folder / "inner/more").write_text("more\n")


def counter(world):
    world.write("count", COUNT)


def table(world):
    world.write("log.csv", "engine,time_s\nx,1.5\nx,1.25\ny,2.5\ny,2.75\n")


def far_repo(world):
    world("add", "repo:far", f"--path={world.far}/repo")


def archive(world):
    """Two modules, of which the local repo lacks one."""
    given(table, "add repo:t", "add t:dataset:c", "add t:dataset:d")(world)
    given("import log.csv --record_repo=t --record_uoa=log", "zip repo:t")(world)
    world("rm", "repo:t", "--force")


def foreign_repo(world):
    given("add repo:t --path=theirs", "add t:dataset:x", "rm repo:t --force")(world)


def counting_program(world):
    command = {"run_time": {"run_cmd_main": f"cd {shlex.quote(str(world.cwd))}; sh count"}}
    counter(world)
    world.add("program:p", {"no_compile": "yes", "run_cmds": {"x": command}}, {"notes": "kept\n"})


def c_program(world):
    world.write("p.c", '#include <stdio.h>\nint main(void) { puts("built well"); }\n')
    given("add program:p --source=p.c", "detect soft:compiler.gcc")(world)


def program_runs(world):
    assert "built well" in world("run", "program:p").stdout


def opencl_counter(world):
    """With no driver the call fails at once, and is traced all the same."""
    source = world.folder / "call.c"
    source.write_text(OPENCL_CALL)
    subprocess.run(["cc", source, "-o", world.folder / "call", "-lOpenCL"], check=True)
    world.env["OCL_ICD_VENDORS"] = str(world.folder / "tmp")
    world.write("count", f"{world.folder}/call\n{COUNT}")


def traces_are_whole(world):
    calls = world.json("trace", "experiment:e")["variants"][0]["calls"]
    assert calls["clGetPlatformIDs"]["count"] == 2


def chrome_counter(world):
    world.write("made.json", '[{"ph": "X", "name": "add", "ts": 0, "dur": 1}]')
    world.write("count", f'cp made.json "$CKX_TRACE_DIR"\n{COUNT}')


def operators_are_whole(world):
    assert world.json("trace", "experiment:e")["variants"][0]["operators"]["add"]["count"] == 2


def kill_in_second_line(world, arguments):
    world.save()
    second = journal_points(world.inject(arguments).calls, "tear")[1]
    world.restore()
    assert world.inject(arguments, second).status == 137
    world.write("tally", "\n")


def interrupted(world):
    counter(world)
    kill_in_second_line(world, shlex.split(BENCHMARK))


def package(name, text, **more):
    def add(world):
        meta = {"tags": [name], "end_full_path": {"linux": "made"}, **more}
        script = f'echo {text} >"$INSTALL_DIR/made"'
        world.add(f"package:{name}", meta, {"install.sh": script})

    return add


def edit_package(world):
    (world.path("package:base") / "install.sh").write_text('echo two >"$INSTALL_DIR/made"')


def installed(*texts):
    def probe(world):
        found = []
        for env in world.json("show", "env")["lst"]:
            with open(env["meta"]["customize"]["full_path"]) as made:
                found.append(made.read().strip())
            assert (world.path(f"env:{env['data_uid']}") / "env.sh").exists()
        assert sorted(found) == sorted(texts)

    return probe


def damage(world):
    repo = world.home / "repos/local"
    (repo / "dataset/.cm/alias-a-a").unlink()
    (repo / ".cm/alias-a-experiment").unlink()
    shutil.rmtree(repo / "dataset/b")
    next(repo.glob("experiment/e/ckp-*.flat.json")).unlink()
    next(repo.glob("experiment/e/ckp-*.0001.json")).write_text("{")


def resumes(world):
    assert "gone from the cache" not in world("resume").stderr
    installed("two")(world)


def archive_is_sound(world):
    world("add", "repo:proof", "--zip=ckr.zip")
    assert world.json("check", "repo:proof")["entries"] > 0


def git(world, folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    command = ["git", *identity, "-C", folder, *arguments]
    done = subprocess.run(command, env=world.env, capture_output=True, text=True)
    assert done.returncode == 0, f"{arguments}: {done.stderr}"
    return done.stdout


def remote(world):
    """team.git has one entry, and repo:team is its clone."""
    git(world, world.cwd, "init", "--bare", "--template=", "-b", "main", "team.git")
    given("add repo:team --url=team.git", "add team:dataset:first")(world)
    given("commit repo:team", "push repo:team")(world)


def colleague_pushes(world):
    given("add repo:other --url=team.git", "update other:dataset:first --dict.k=v")(world)
    given("add other:dataset:theirs", "commit repo:other", "push repo:other")(world)
    world("rm", "repo:other", "--force")


def older_record(world):
    """It has a secret in its plan and its kept output, and a swept-in .env file."""
    world.write("conf/plain.cfg", "A=1\n")
    command = "--cmd='echo --colorway=made-up-7; : {v}' --vary=v=a,b --same_output --include=conf"
    given(f"benchmark {command} --repetitions=1 --record_repo=team --record_uoa=e")(world)
    age(world.path("experiment:e"), {"--colorway": "--password", "plain.cfg": "prod.env"})


def is_cleaned(world):
    git_has("first")(world)
    assert "made-up-7" not in git(world, world.path("repo:team"), "log", "--patch")
    originals = [path.read_text() for path in world.home.glob("uncleaned/*/*/*/sources/*")]
    assert sorted(originals) == ["--password=made-up-7\n", "A=1\n"]
    world("check")


def git_has(*names, folder="team"):
    """Git itself finds the repository sound, with nothing uncommitted and these entries."""

    def probe(world):
        path = world.path(f"repo:{folder}") if folder == "team" else world.cwd / folder
        git(world, path, "fsck", "--strict")
        listed = git(world, path, "ls-tree", "--name-only", "HEAD:dataset").split()
        assert listed == [".cm", *names]
        assert folder != "team" or not git(world, path, "status", "--porcelain")

    return probe


def fetched(world):
    git_has("first")(world)
    assert world.json("status", "repo:team")["behind"] == 1


def project(world):
    """Two commits of a script that counts."""
    git(world, world.cwd, "init", "--template=", "-b", "main")
    for note in "ab":
        world.write("count", f"cd {shlex.quote(str(world.cwd))}; {COUNT}# {note}\n")
        git(world, world.cwd, "add", "count")
        git(world, world.cwd, "commit", "-m", note)


def travelling_counter(world):
    """It counts here, wherever a copy of it is run."""
    world.write("count", f"cd {shlex.quote(str(world.cwd))}; echo k=1; {COUNT}")


def host(world):
    """An `ssh` that starts ckx right here, in a home of its own."""
    ssh = world.folder / "bin/ssh"
    ssh.parent.mkdir()
    ssh.write_text(f'#!/bin/sh\nfor last; do :; done\nCKX_HOME={world.far} exec sh -c "$last"\n')
    ssh.chmod(0o755)
    world.env["PATH"] = f"{ssh.parent}:{world.program.parent}:{world.env['PATH']}"
    travelling_counter(world)


def cluster(world):
    """See slurm.sh."""
    for folder in world.folder / "bin", world.root / "queue":
        folder.mkdir()
    for name in "sbatch", "squeue", "scancel", "scontrol":
        (world.folder / "bin" / name).symlink_to(HERE / "slurm.sh")
    world.env.update(PATH=f"{world.folder}/bin:{world.env['PATH']}", QUEUE=f"{world.root}/queue")
    world.env["SLURMD_NODENAME"] = "n1"
    travelling_counter(world)


def governor(world):
    """A stand-in for the kernel's file, where it is not taken for stored data."""
    path = world.home / GOVERNOR
    path.parent.mkdir(parents=True)
    path.write_text("ondemand\n")
    world.env["CKX_SYSFS"] = str(world.home / "cache/sys")
    counter(world)


def governor_is_put_back(world):
    world("benchmark", "--cmd=true", "--cpu_freq=max", "--repetitions=1", "--record=no")
    assert (world.home / GOVERNOR).read_text() == "ondemand\n"


def runs_on_the_host(world):
    assert "built well" in world("run", "program:p", "--target=ssh://host").stdout


def task_has_ended(world):
    given(cluster, f"{ON_SLURM} --detach")(world)
    while subprocess.check_output("squeue", env=world.env):
        pass


def task_is_running(world):
    """It is in the middle of its second line, and stays there."""
    given(cluster, f"{ON_SLURM} --detach")(world)
    (dispatch,), (job,) = world.home.glob("dispatches/*"), world.root.glob("queue/*")
    kill_in_second_line(world, ["__task", dispatch, "0"])
    job.write_text("RUNNING\n")


def searched_to_the_end(world):
    stages = world.json("show", "experiment:e")["search"]["stages"]
    assert [stage["kind"] for stage in stages] == ["baseline", "sample", "final", "confirm"]


def referenced_program(world):
    run_time = {"run_cmd_main": "echo right >out", "run_correctness_output_files": ["out"]}
    world.add("program:p", {"no_compile": "yes", "run_cmds": {"x": {"run_time": run_time}}})


MINE = given(remote, "add team:dataset:mine")
SEARCH = (
    "benchmark --cmd='sh count {flags*}' --search=-x --same_output=no --sample_repetitions=1 "
    f"--repetitions=1 {COUNTED}"
)
BUILT = (
    "benchmark --build='cp count \"$CKX_VARIANT_DIR/p\"' --cmd='sh \"$CKX_VARIANT_DIR/p\"' "
    f"--repetitions=2 {COUNTED}"
)
BASE = package("base", "one")
TOP = package("top", "top", deps={"base": {"tags": "base"}})
RECORDED = given(counter, BENCHMARK)

SCENARIOS = {
    "add to an empty home": Atomic("add dataset:a --tags=x"),
    "add": Atomic("add dataset:c --dict.k=v", entries),
    "add program": Atomic("add program:p", entries),
    "update": Atomic("update dataset:a --dict.k=v --tags=t", entries),
    "cp": Atomic("cp dataset:a c", entries),
    "mv": Atomic("mv dataset:a c", entries),
    "mv to a repo": Atomic("mv dataset:a r::", given(entries, "add repo:r")),
    "mv to a disk": Atomic("mv dataset:a far::", given(entries, far_repo), needs_two_disks=True),
    "rm": Atomic("rm dataset:a --force", entries),
    "rm several": Atomic("rm 'local:dataset:*' --force", entries),
    "rm repo": Atomic("rm repo:r --force", given("add repo:r", "add r:dataset:a")),
    "add repo": Atomic("add repo:r", entries),
    "add repo at a new path": Atomic("add repo:r --path=there", entries),
    "add repo in place": Atomic("add repo:r --path=theirs --trust", foreign_repo),
    "add repo from zip": Atomic("add repo:r --zip=ckr.zip --trust", archive),
    "unzip": Atomic("unzip ckr.zip --trust", given(entries, archive)),
    "zip": Atomic("zip dataset:a", entries, archive_is_sound),
    "zip over a file": Atomic(
        "zip 'local:dataset:*' --overwrite", given(entries, "zip dataset:b"), archive_is_sound
    ),
    "import": Atomic("import log.csv --record_uoa=e", table),
    "import under a fresh name": Atomic("import log.csv", given(entries, table)),
    "import into an entry": Atomic(
        "import log.csv --record_uoa=e --tags=t", given(table, RECORDED)
    ),
    "save a plan": Atomic("benchmark --cmd=true --save_plan=p", entries),
    "benchmark": Recording(BENCHMARK, counter),
    "benchmark into an entry": Recording(f"{BENCHMARK} --tags=t", RECORDED),
    "benchmark a program": Recording(PROGRAM, counting_program),
    "benchmark with traces": Recording(TRACED, opencl_counter, traces_are_whole),
    "benchmark with Chrome traces": Recording(
        TRACED.replace("opencl", "chrome"), chrome_counter, operators_are_whole
    ),
    "benchmark with a governor": Recording(
        f"benchmark --cmd='sh count' --cpu_freq=max --repetitions=1 {COUNTED}",
        governor,
        governor_is_put_back,
    ),
    "resume": Recording("resume", interrupted),
    "benchmark revisions": Recording(
        f"benchmark --cmd='sh count' --vary=rev=HEAD~,HEAD --repetitions=1 {COUNTED}", project
    ),
    "benchmark on a host": Recording(
        f"benchmark --cmd='sh count' --target=ssh://host --repetitions=2 {COUNTED}", host
    ),
    "benchmark on Slurm": Recording(ON_SLURM, cluster),
    "status of a task": Gathering("status experiment:e", task_has_ended),
    "cancel": Gathering("cancel experiment:e", task_is_running),
    "benchmark a build": Recording(BUILT, counter),
    "search flags": Recording(SEARCH, counter, searched_to_the_end),
    "replay": Recording(
        "replay experiment:first --jobs=1 --record_uoa=e",
        given(travelling_counter, BENCHMARK.replace("uoa=e", f"uoa=first {CONSTANT}")),
    ),
    "replay --unpack": Atomic(
        "replay experiment:e --unpack=seen", given(counting_program, PROGRAM)
    ),
    "zip --anonymous": Atomic("zip experiment:e --anonymous", RECORDED, archive_is_sound),
    "keep a reference output": FileByFile("run program:p", referenced_program),
    "clone": Atomic(
        "add repo:team --url=team.git", given(remote, "rm repo:team --force"), git_has("first")
    ),
    "clone to a path": Atomic(
        "add repo:team --url=team.git --path=there",
        given(remote, "rm repo:team --force"),
        git_has("first"),
    ),
    "first commit": Repeatable(
        "commit repo:team", given("add repo:team", "add team:dataset:first"), git_has("first")
    ),
    "commit": Repeatable("commit repo:team", MINE, git_has("first", "mine")),
    "commit an older record": Repeatable(
        "commit repo:team", given(remote, older_record), is_cleaned
    ),
    "pull": Repeatable(
        "pull repo:team",
        given(MINE, "commit repo:team", colleague_pushes),
        git_has("first", "mine", "theirs"),
    ),
    "status --fetch": Repeatable(
        "status repo:team --fetch", given(remote, colleague_pushes), fetched
    ),
    "push": Repeatable(
        "push repo:team",
        given(MINE, "commit repo:team"),
        git_has("first", "mine", folder="team.git"),
    ),
    "report": Atomic("report experiment:e --output=e.html", RECORDED),
    "trace --timeline": Atomic(
        "trace experiment:e --timeline=run.json", given(opencl_counter, TRACED)
    ),
    "compile": Cache("compile program:p", c_program, program_runs),
    "run": Cache("run program:p", given(c_program, "run program:p"), program_runs),
    "run on a host": Cache(
        "run program:p --target=ssh://host",
        given(host, c_program, runs_on_the_host),
        runs_on_the_host,
    ),
    "clean program": Cache(
        "clean program:p", given(c_program, "compile program:p --speed"), program_runs
    ),
    "detect": Atomic("detect soft:compiler.gcc", entries),
    "install": Stepwise("install package:top", given(BASE, TOP), installed("one", "top")),
    "install after an edit": FileByFile(
        "install package:base", given(BASE, "install package:base", edit_package), installed("two")
    ),
    "clean": Stepwise("clean env:*", given(BASE, TOP, "install package:top"), installed()),
    "check --repair": FileByFile("check --repair", given(entries, RECORDED, damage)),
    "gc": Cache(
        "gc",
        given(
            BASE,
            "install package:base",
            edit_package,
            "install package:base",
            counting_program,
            "run program:p",
            interrupted,
        ),
        resumes,
    ),
}
