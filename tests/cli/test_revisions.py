"""--vary=rev: which files each level gets, and where. Each revision prints a number of its own."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from driver import wait_until
from git_support import Person, snapshot

ONCE = ["--extract=value=([0-9]+)", "--repetitions=1"]
SHOW = ["--cmd=cat value", *ONCE]


@pytest.fixture
def user(build, tmp_path):
    """Commits 1 to 4 on main, tagged 1.0 to 4.0."""
    user = Person(build, tmp_path / "user", '[protocol "file"]\nallow = always')
    user.git("init", "-b", "main")
    user.commits = []
    for number in range(1, 5):
        user.commits.append(user.commit(f"Commit {number}", {"value": f"{number}\n"}))
        user.git("tag", "-am", "tag", f"{number}.0")
    return user


def values_of(result):
    return [variant["metrics"]["value"]["mean"] for variant in result["variants"]]


def values(user, levels, *flags, **options):
    return values_of(user.json("benchmark", f"--vary=rev={levels}", *(flags or SHOW), **options))


def header(user, result):
    (path,) = user.path(result["experiment"]).glob("recordings/*/recording.json")
    return json.loads(path.read_text())


def test_levels_are_built_away_from_the_working_tree(user):
    user.write("value", "5\n")
    before = snapshot(user.cwd)
    flags = ["--build=sed s/$/0/ value > built", "--cmd=cat built", *ONCE]
    result = user.json("benchmark", "--vary=rev=1.0,HEAD~1,HEAD,worktree", *flags)
    assert values_of(result) == [10, 30, 40, 50]
    assert snapshot(user.cwd) == before
    noted = [(v["revision"]["commit"], v["revision"]["dirty"]) for v in result["variants"]]
    first, _, third, last = user.commits
    assert noted == [(first, False), (third, False), (last, False), (last, True)]
    assert not list(user.home.glob("cache/work/*"))
    assert f"rev=HEAD~1 is {third[:10]} Commit 3" in user("show", result["experiment"]).stdout
    user("report", result["experiment"], "--output=report.md")
    assert f"{last[:10]} with uncommitted changes" in (user.cwd / "report.md").read_text()


def test_ranges_are_gits_and_not_numbers(user):
    assert values(user, "1.0..3.0") == [1, 2, 3]
    assert values(user, "HEAD~2..,1.0") == [2, 3, 4, 1]
    user.git("tag", "1", "2.0")
    user.git("tag", "30", "3.0")
    assert values(user, "1..30") == [2, 3]
    assert "older end first" in user.error("benchmark", "--vary=rev=3.0..1.0", *SHOW, status=2)
    assert "--vary=rev" in user.error("benchmark", "--rev=1.0..3.0", *SHOW, status=2)
    assert values_of(user.json("benchmark", "--rev=2.0", *SHOW)) == [2]


def test_the_merge_base_is_a_level(user):
    user.git("switch", "-c", "topic", "2.0")
    user.commit("Topic", {"value": "7\n"})
    assert values(user, "merge-base,HEAD,main...,1.0...main") == [2, 7, 2, 1]


def test_a_saved_plan_means_the_revisions_of_the_day_it_runs(user):
    user("benchmark", "--vary=rev=3.0..HEAD", *SHOW, "--save_plan=p")
    user.commit("Later", {"value": "5\n"})
    assert values_of(user.json("run", "experiment:p")) == [3, 4, 5]


def test_runs_of_a_branch_that_moved_are_not_pooled(user):
    user("benchmark", "--rev=HEAD", *SHOW, "--record_uoa=e")
    user.commit("Later", {"value": "5\n"})
    user("benchmark", "--rev=HEAD", *SHOW, "--record_uoa=e")
    assert values_of(user.json("show", "experiment:e")) == [4, 5]


def test_the_working_tree_has_new_sources_but_no_builds_or_secrets(user):
    user.commit("More", {"gone": "", "run.sh": "#!/bin/sh\n", ".gitignore": "ignored\n"})
    (user.cwd / "gone").unlink()
    for name in "new.c", "ignored", ".env", "out/CMakeCache.txt", "out/a.d", ".staged":
        user.write(name, "text")
    user.git("add", ".staged")
    (user.cwd / "link").symlink_to("value")
    shutil.copy("/bin/true", user.cwd / "stale")
    listing = user.cwd.parent / "listing"
    command = f"./run.sh && test -L link && find . ! -type d > '{listing}'"
    user("benchmark", "--rev=worktree", f"--cmd={command}", "--repetitions=1")
    expected = {"./.gitignore", "./.staged", "./link", "./new.c", "./run.sh", "./value"}
    assert set(listing.read_text().split()) == expected


def test_a_call_from_a_subfolder_runs_in_that_folder(user):
    user.commit("Sub", {"a b/value": "8\n"})
    flags = ["--cmd=cat value ../value | tr -d '\\n'", *ONCE]
    assert values(user, "HEAD,worktree", *flags, cwd=user.cwd / "a b") == [84, 84]


def test_included_files_reach_every_revision(user):
    user.write("bench/run.sh", "#!/bin/sh\necho 1$(cat value)\n", executable=True)
    flags = ["--cmd=bench/run.sh", "--include=bench", *ONCE]
    assert values(user, "1.0,2.0", *flags) == [11, 12]


def test_a_script_that_needs_no_build_runs_in_a_replay_and_on_a_target(user):
    user.write("run", "#!/bin/sh\ncat value\n", executable=True)
    for number in (5, 6):
        user.git("add", "run")
        user.commit("Count", {"value": f"{number}\n"})
    assert values(user, "HEAD~1,HEAD", "--cmd=./run", *ONCE, "--record_uoa=e") == [5, 6]
    assert values_of(user.json("replay", "experiment:e", status=4)) == [5, 6]
    assert values(user, "HEAD~1,HEAD", "--cmd=./run", *ONCE, "--target=local,env.A=1") == [5, 6]


def test_a_bisection_step_is_never_detached(user):
    flags = ("--vary=rev=1.0,HEAD", "--gate=5", "--bisect", "--target=slurm", "--detach")
    assert "must wait" in user("benchmark", *flags, *SHOW, status=128).stderr


def test_an_include_that_hides_a_revisions_own_file_is_warned_of(user):
    said = user("benchmark", "--vary=rev=1.0,4.0", "--include=value", *SHOW).stderr
    assert "--include replaces value in rev=1.0" in said
    assert "in rev=4.0" not in said


def test_an_included_old_build_is_not_measured_for_every_revision(user):
    for number in (5, 6):
        files = {"bench.c": f'int puts(const char *);\nint main(void) {{ puts("{number}"); }}\n'}
        user.commit("Count", files)
    subprocess.run(["make", "bench"], cwd=user.cwd, check=True)
    flags = ("--build=make bench", "--cmd=./bench", "--include=bench", *ONCE)
    assert values(user, "HEAD~1,HEAD", *flags) == [5, 6]


def test_running_the_working_trees_own_program_is_warned_of(user):
    user.commit("Script", {"run": "#!/bin/sh\n"})
    for command, warned in (f"'{user.cwd}/run'", True), (f"./run '{user.cwd}/value'", False):
        said = user("benchmark", "--rev=HEAD", f"--cmd={command}", "--repetitions=1").stderr
        assert ("the same for every revision" in said) == warned


def test_a_build_cannot_reach_the_users_repository_through_git(user):
    inside = {"CKX_HOME": str(user.cwd / "home"), "GIT_DIR": str(user.cwd / ".git")}
    command = f"! git rev-parse && test $CKX_REV_COMMIT = {user.commits[-1]} && ! ls home"
    for _ in range(2):
        user("benchmark", "--rev=worktree", f"--cmd={command}", "--repetitions=1", env=inside)


def test_submodules_come_at_each_revisions_own_commit(user, tmp_path):
    inner, innermost = tmp_path / "inner", tmp_path / "innermost"
    for folder in innermost, inner:
        user.git("init", folder)
        user.commit("One", {"value": "1"}, cwd=folder)
    user.git("submodule", "add", innermost, "deep", cwd=inner)
    user.commit("Deep", {}, cwd=inner)
    user.git("submodule", "add", inner, "lib")
    user.git("submodule", "update", "--init", "--recursive")
    user.commit("Add lib", {})
    user.commit("Two", {"value": "2"}, cwd=user.cwd / "lib")
    user.commit("Update lib", {})
    user.write("lib/deep/value", "3")
    flags = ["--cmd=cat lib/value lib/deep/value", *ONCE]
    assert values(user, "HEAD~,HEAD,worktree", *flags) == [11, 21, 23]

    user.git("checkout", "value", cwd=user.cwd / "lib/deep")
    user.git("rm", "lib")
    user.commit("Drop lib", {})
    assert values(user, "HEAD~2,HEAD~", *flags) == [11, 21]

    user.git("clone", user.cwd, tmp_path / "bare of submodules")
    empty = user("benchmark", "--rev=HEAD~", *SHOW, cwd=tmp_path / "bare of submodules")
    assert "git submodule update --init --recursive" in empty.stderr


@pytest.mark.parametrize(
    ("levels", "expected"),
    [("HEAD~2", [3]), ("2.0", [2]), ("origin/main", [5]), ("merge-base", [4])],
)
def test_a_shallow_clone_says_what_to_fetch_and_that_is_enough(user, tmp_path, levels, expected):
    user.git("switch", "-c", "topic")
    user.commit("Topic", {"value": "7\n"})
    user.git("switch", "main")
    user.commit("Main", {"value": "5\n"})
    job = tmp_path / "job"
    user.git("clone", "--depth=1", "--branch=topic", f"file://{user.cwd}", job)
    assert values(user, "HEAD,worktree", cwd=job) == [7, 7]
    error = user.error("benchmark", f"--vary=rev={levels}", *SHOW, cwd=job, status=16)
    user.git("-c", "alias.advised=!" + error.split("`")[1], "advised", cwd=job)
    assert values(user, levels, cwd=job) == expected


def test_a_shallow_clone_that_is_deep_enough_serves(user, tmp_path):
    user.git("clone", "--depth=3", f"file://{user.cwd}", tmp_path / "job")
    assert values(user, "HEAD~2..HEAD,HEAD~...HEAD", cwd=tmp_path / "job") == [2, 3, 4, 3]


def test_mistakes_are_named_before_anything_runs(user, tmp_path):
    assert '"mian"' in user.error("benchmark", "--vary=rev=mian,HEAD", *SHOW, status=16)
    assert "not a commit" in user.error("benchmark", "--rev=HEAD:value", *SHOW, status=2)
    assert "empty" in user.error("benchmark", "--vary=rev=HEAD,", *SHOW, status=2)
    assert "is in none" in user.error("benchmark", "program:caffe", "--rev=HEAD", status=2)
    outside = {"cwd": user.cwd.parent}
    assert "git project" in user.error("benchmark", "--rev=HEAD", *SHOW, status=2, **outside)
    assert not user.json("ls", "local:experiment:")["lst"]
    assert values(user, "1..3", "--cmd=echo {rev}", *ONCE, **outside) == [1, 2, 3]


def test_a_resumed_experiment_keeps_its_revisions(user, tmp_path):
    user.write("value", "5\n")
    command = f"cat value; mkdir '{tmp_path}/started' || exit 0; sleep 60"
    process = user.start("benchmark", "--vary=rev=HEAD,worktree", f"--cmd={command}", *ONCE)
    wait_until((tmp_path / "started").exists)
    process.send_signal(signal.SIGINT)
    process.communicate()
    user.commit("Later", {"value": "6\n"})
    shutil.rmtree(user.home / "cache/work")
    assert values_of(user.json("resume")) == [4, 5]


def test_a_record_notes_the_commit_and_whether_files_had_changed(user):
    def note(*flags):
        return header(user, user.json("benchmark", "--repetitions=1", *flags))["git"]

    user.write("untracked", "")
    assert note("--cmd=true") == {"commit": user.commits[-1], "dirty": False}
    user.write("value", "5\n")
    assert note("--cmd=true") == {"commit": user.commits[-1], "dirty": True}

    user("add", "repo:team")
    run = {"default": {"run_time": {"run_cmd_main": "true"}}}
    folder = user.add("team:program:p", {"no_compile": "yes", "run_cmds": run})
    commit = user.json("commit", "repo:team")["commit"]
    user("add", "team:dataset:unrelated")
    assert note("program:p") == {"commit": commit, "dirty": False}
    (folder / "new.h").touch()
    assert note("program:p") == {"commit": commit, "dirty": True}


@pytest.mark.parametrize("kind", ["sha256", "split", "sparse", "shallow", "foreign"])
def test_a_repository_that_libgit2_cannot_read_stops_no_benchmark(user, tmp_path, kind):
    folder, commit = user.cwd, user.commit("Folder", {"folder/file": ""})
    if kind == "sha256":
        folder, commit = tmp_path / "new", None
        user.git("init", "--object-format=sha256", folder)
        user.commit("One", {"value": "1"}, cwd=folder)
    elif kind == "split":
        user.git("update-index", "--split-index")
    elif kind == "sparse":
        user.git("sparse-checkout", "set", "--sparse-index", "other")
    elif kind == "shallow":
        folder = tmp_path / "job"
        user.git("clone", "--depth=1", f"file://{user.cwd}", folder)
    elif os.geteuid() == 0:
        commit = None
        os.chown(folder, 12345, 12345)
    else:
        pytest.skip("only root can give a folder away")
    note = header(user, user.json("benchmark", *SHOW, cwd=folder))["git"]
    assert note["commit"] == commit
    assert note["dirty"] is (False if kind == "shallow" else None)
    assert ("unknown" in note) == (kind != "shallow")
    if commit:
        assert values(user, "HEAD", cwd=folder) == [4]
    else:
        error = user.error("benchmark", "--rev=HEAD", *SHOW, cwd=folder)
        assert ("safe.directory" if kind == "foreign" else "objectformat") in error.replace(" ", "")


def test_outside_git_the_helper_is_never_started(user, build, tmp_path):
    copy = tmp_path / "bin"
    copy.mkdir()
    user.program = shutil.copy(build / "ckx", copy)
    for part in "ckx-launch", "default-repo":
        (copy / part).symlink_to(build / part)
    user.write(copy / "ckx-git", f"#!/bin/sh\ntouch '{tmp_path}/started'\n", executable=True)
    assert "git" not in header(user, user.json("benchmark", "--cmd=true", ONCE[1], cwd=copy))
    assert not (tmp_path / "started").exists()
    user("benchmark", "--cmd=true", ONCE[1])
    assert (tmp_path / "started").exists()


def test_gc_keeps_the_uncommitted_files_that_resume_needs(user, tmp_path):
    user.write("value", "5\n")
    command = f"cat value; mkdir '{tmp_path}/started' || exit 0; sleep 60"
    process = user.start("benchmark", "--vary=rev=HEAD,worktree", f"--cmd={command}", *ONCE)
    wait_until((tmp_path / "started").exists)
    process.send_signal(signal.SIGINT)
    process.communicate()
    user.write("value", "6\n")
    before = snapshot(user.home / "cache/revisions")
    assert user.json("gc")["freed"] == []
    assert before and snapshot(user.home / "cache/revisions") == before
    shutil.rmtree(user.home / "cache/work")
    assert values_of(user.json("resume")) == [4, 5]
    listed = user.json("gc", "--dry_run")["freed"]
    assert [item["kind"] for item in listed] == ["cache of revisions"]
    assert user.json("gc")["freed"] == listed
