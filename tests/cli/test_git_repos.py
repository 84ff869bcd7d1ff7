"""Sharing repos through git: cloning, recording on both sides, and what a pull refuses."""

import os
import signal

import pytest
from driver import wait_until
from git_support import Person, snapshot
from lock_support import held_up, outcome

PROGRAM = {"no_compile": "yes", "run_cmds": {"default": {"run_time": {"run_cmd_main": "true"}}}}


class Member(Person):
    """Somebody with a clone called repo:team."""

    def join(self, url):
        self.json("add", "repo:team", f"--url={url}")
        self.clone = self.path("repo:team")
        return self

    def record(self, name, *flags, command="true"):
        flags = ["--repetitions=2", "--record_repo=team", f"--record_uoa={name}", *flags]
        self("benchmark", f"--cmd={command}", *flags)

    def share(self):
        self("commit", "repo:team")
        return self.json("push", "repo:team")

    def files(self):
        return snapshot(self.clone, without=".git")

    def assert_clean(self):
        assert self.git("status", "--porcelain", cwd=self.clone) == ""
        self.git("fsck", "--strict", cwd=self.clone)

    def refused_pull(self):
        before = self.files(), self.git("rev-parse", "HEAD", cwd=self.clone)
        error = self.error("pull", "repo:team")
        assert (self.files(), self.git("rev-parse", "HEAD", cwd=self.clone)) == before
        return error


@pytest.fixture
def bare(build, tmp_path):
    Person(build, tmp_path / "admin").git("init", "--bare", "-b", "main", tmp_path / "team.git")
    return tmp_path / "team.git"


@pytest.fixture
def one(build, tmp_path, bare):
    return Member(build, tmp_path / "one").join(bare)


@pytest.fixture
def two(build, tmp_path, bare):
    return Member(build, tmp_path / "two").join(bare)


def test_two_clones_record_and_push_and_both_end_with_all_results(one, two, bare):
    """Both start from an empty remote, so both create the repo, the module and the entry."""
    for member, name in (one, "one"), (two, "two"):
        member.record("shared", f"--tags=both,{name}")
        member.record(name)
    uid = one.json("find", "experiment:shared")["data_uid"]
    assert two.json("find", "experiment:shared")["data_uid"] != uid
    assert one.share()["pushed"] == 1
    assert two.share()["rebased"] == 1
    assert one.json("pull", "repo:team")["pulled"] == [
        {"name": "experiment:shared", "state": "changed"},
        {"name": "experiment:two", "state": "added"},
    ]
    assert one.files() == two.files()
    for member in one, two:
        counts = [len(member.rows(f"experiment:{name}")) for name in ("shared", "one", "two")]
        assert counts == [4, 2, 2]
        assert member.json("load", f"experiment:{uid}")["dict"]["tags"] == ["both", "one", "two"]
        assert len(list(member.clone.glob("experiment/.cm/alias-u-*"))) == 3
        member.assert_clean()
        member("check")
    assert one.git("log", "--format=%an", cwd=bare).split() == ["two", "one"]


def test_a_pull_keeps_uncommitted_recordings_in_the_same_entry(one, two):
    one.record("shared", "--tags=one")
    two.record("shared", "--tags=two")
    one.share()
    two("pull", "repo:team")
    assert len(two.rows("experiment:shared")) == 4
    assert two.json("status", "repo:team")["changes"] == [
        {"name": "experiment:shared", "state": "changed"}
    ]
    two.share()
    one("pull", "all")
    assert one.json("load", "experiment:shared")["dict"]["tags"] == ["one", "two"]
    assert one.files() == two.files()
    assert len(list(one.clone.glob("experiment/.cm/alias-u-*"))) == 1
    two.assert_clean()


def test_simultaneous_pushes_lose_nothing(build, tmp_path, bare):
    members = [Member(build, tmp_path / f"member{i}").join(bare) for i in range(4)]
    for member in members:
        member.record("shared")
        member("commit", "repo:team")
    for push in [member.start("push", "repo:team") for member in members]:
        complaint = push.communicate()[1]
        assert push.returncode == 0, complaint
    for member in members:
        member("pull")
        assert len(member.rows("experiment:shared")) == 8


def test_every_unpushed_commit_keeps_its_message_and_removals(one, two):
    one.record("old")
    one.share()
    two("pull", "repo:team")
    two.record("new")
    two("commit", "repo:team", "--message=Add new")
    two("rm", "experiment:old", "--force")
    two("commit", "repo:team", "--message=Drop old")
    one.record("other")
    one.share()
    status = two.json("status", "repo:team", "--fetch")
    assert (status["ahead"], status["behind"]) == (2, 1)
    assert two.json("push", "repo:team")["pushed"] == 2
    assert two.git("log", "-2", "--format=%s", cwd=two.clone) == "Drop old\nAdd new"
    one("pull", "repo:team")
    assert sorted(path.name for path in one.clone.glob("experiment/*")) == [".cm", "new", "other"]
    one.assert_clean()


@pytest.mark.parametrize("committed", [True, False])
def test_a_real_conflict_changes_nothing_and_can_be_undone(one, two, committed):
    one("add", "team:dataset:d", "--dict.size=1")
    one.share()
    two("pull", "repo:team")
    one("update", "dataset:d", "--dict.size=2")
    one.record("more")
    one.share()
    two("update", "dataset:d", "--dict.size=3")
    if committed:
        two("commit", "repo:team")
    assert "dataset/d/.cm/meta.json was changed" in two.refused_pull()
    two("update", "dataset:d", "--dict.size=1")
    two.share()
    assert two.files() == one.files()


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("removed_here", [True, False])
def test_results_are_not_left_in_an_entry_that_was_removed(one, two, committed, removed_here):
    one.record("shared")
    one.share()
    two("pull", "repo:team")
    remover, recorder = (two, one) if removed_here else (one, two)
    remover("rm", "experiment:shared", "--force")
    recorder.record("shared")
    one.share()
    if committed:
        two("commit", "repo:team")
    assert "experiment/shared was " in two.refused_pull()
    if not removed_here:
        two("mv", "experiment:shared", "kept")
        two.share()
        assert len(two.rows("experiment:kept")) == 4


@pytest.mark.parametrize("committed", [True, False])
def test_a_file_does_not_replace_a_folder(one, two, committed):
    one.share()
    two("pull", "repo:team")
    one.commit("file", {"notes": "one"}, cwd=one.clone)
    one.share()
    two.write(two.clone / "notes/mine.txt", "two")
    if committed:
        two.commit("folder", {}, cwd=two.clone)
    assert "notes" in two.refused_pull()


def test_a_rewritten_remote_is_not_undone(one, two):
    one.share()
    one.record("secret")
    one.share()
    two("pull", "repo:team")
    one.git("reset", "--hard", "HEAD~", cwd=one.clone)
    one.commit("other", {"README": "text"}, cwd=one.clone)
    one.git("push", "--force", cwd=one.clone)
    for _ in range(2):
        assert "rewritten" in two.refused_pull()


def test_unfinished_recordings_locks_and_drafts_stay_out(one, two):
    first = one.write("first", "used by the finished run")
    one.record(
        "old",
        f"--include={first}",
        "--tolerance=0.1",
        "--vary=env.N=1,2",
        command="printf 'its output'",
    )
    one.add("team:program:p", PROGRAM)
    one.write("second", "used by the unfinished ones")
    for name in "old", "new":
        flags = [
            "--include=second",
            "--repetitions=2",
            "--record_repo=team",
            f"--record_uoa={name}",
        ]
        hang = f"mkdir ran-{name} || mkdir ran-again-{name} || exit 0; test -d ran-again-{name}"
        process = one.start("benchmark", f"--cmd={hang} || exit 0; sleep 60", *flags)
        wait_until((one.cwd / f"ran-again-{name}").exists)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert len(list(one.clone.glob("experiment/*/ckp-*.0001.json"))) == 4
    for litter in "experiment/.cm/.draft-x/a", "experiment/old/.cm/ck_lock.txt", "program/p/tmp/a":
        one.write(one.clone / litter, "")

    assert set(one.json("commit", "repo:team")["left_out"]) == {"experiment:old", "experiment:new"}
    one("push", "repo:team")
    two("pull", "repo:team")
    assert len(two.rows("experiment:old")) == 4
    assert len(two.json("list_points", "experiment:old")["points"]) == 2
    assert not [name for name in two.files() if any(w in name for w in ("new", "draft", "lock"))]
    assert not (two.clone / "program/p/tmp").exists()
    kept = [path.read_text() for path in two.clone.glob("experiment/old/sources/*")]
    assert sorted(kept) == ["its output", "used by the finished run"]

    one("resume", "experiment:new")
    one.share()
    two("pull", "repo:team")
    assert len(two.rows("experiment:new")) == 2


def test_what_arrives_needs_consent(one, two, build, tmp_path, bare):
    one.add("team:program:p", PROGRAM)
    one("run", "program:p")
    one.share()
    late = Member(build, tmp_path / "late").join(bare)
    assert "--trust" in late.error("run", "program:p")
    assert two.json("pull", "repo:team")["trust_withdrawn"]
    assert "--trust" in two.error("run", "program:p")
    two("pull", "repo:team", "--trust")
    two("pull", "repo:team")
    two("run", "program:p")
    one("update", "program:p", "--dict.run_vars.X=1")
    one.share()
    two.record("mine")
    two.share()
    assert "--trust" in two.error("run", "program:p")
    assert "--trust" in late.error("pull", "repo:local", f"--url={bare}")
    assert not late.json("ls", "local:program:")["lst"]


@pytest.mark.parametrize("arrival", ["results", "plan", "UTF-16", "unfinished", "loose file"])
def test_only_finished_results_leave_a_repo_trusted(one, two, arrival):
    one.record("e")
    if arrival == "plan":
        one("update", "experiment:e", "--dict.plan.cmd=true")
    elif arrival == "UTF-16":
        meta = one.clone / "experiment/e/.cm/meta.json"
        meta.write_bytes('{"plan": {"cmd": "true"}}'.encode("utf-16"))
    elif arrival == "unfinished":
        next(one.clone.glob("experiment/e/recordings/*/outcome.json")).unlink()
    elif arrival == "loose file":
        one.write(one.clone / "common.h", "")
    one.commit("By hand", {}, cwd=one.clone)
    one.share()
    assert two.json("pull", "repo:team")["trusted"] == (arrival == "results")


def test_a_pulled_recording_is_replayed_only_with_consent(one, two):
    one.record("e")
    one.share()
    assert two.json("pull", "repo:team")["trusted"]
    assert "--trust" in two.error("replay", "experiment:e")
    two("pull", "repo:team", "--trust")
    two("replay", "experiment:e")


def test_the_remotes_hooks_and_filters_are_not_run(one, build, tmp_path, bare):
    witness = tmp_path / "ran"
    hooks = "post-checkout", "post-merge", "reference-transaction", "pre-push", "pre-commit"
    files = {f"hooks/{hook}": f"#!/bin/sh\ntouch '{witness}'\n" for hook in hooks}
    one.commit("hooks", files | {".gitattributes": "*.txt filter=mine\n"}, cwd=one.clone)
    one.share()
    settings = "[core]\nhooksPath = hooks\n[filter.mine]\nsmudge = hooks/post-checkout"
    wary = Member(build, tmp_path / "wary", settings).join(bare)
    one.commit("text", {"a.txt": "a"}, cwd=one.clone)
    one.share()
    wary.record("mine")
    wary.share()
    assert (wary.clone / "a.txt").read_text() == "a"
    assert not witness.exists()


@pytest.mark.parametrize("target", ["/tmp", "../..", "../../x", "../.git/config", "a/../../../x"])
def test_a_link_out_of_the_repo_needs_consent(one, two, target):
    one.write(one.clone / "data/file", "text")
    (one.clone / "data/near").symlink_to("../data/file")
    one.commit("Near", {}, cwd=one.clone)
    one.share()
    two("pull", "repo:team")
    assert (two.clone / "data/near").is_symlink()
    (one.clone / "data/far").symlink_to(target)
    one.commit("Far", {}, cwd=one.clone)
    one.share()
    assert "data/far is a link" in two.refused_pull()
    two("pull", "repo:team", "--trust")
    assert str((two.clone / "data/far").readlink()) == target


def test_line_end_settings_do_not_change_a_record(build, tmp_path, bare, two):
    one = Member(build, tmp_path / "crlf", "[core]\nautocrlf = true").join(bare)
    one.write("input.txt", "a\r\nb\r\n")
    one.record("kept", "--include=input.txt")
    one.share()
    two("pull", "repo:team")
    assert b"a\r\nb\r\n" in two.files().values()
    assert two.files() == one.files()


def test_ignored_results_are_named(one):
    one.write(one.clone / ".gitignore", "*.jsonl\n")
    one.record("partial")
    assert "ignore" in one.json("status", "repo:team")["left_out"]["experiment:partial"]


def test_a_plain_repo_can_start_being_shared(build, tmp_path, bare, two):
    one = Member(build, tmp_path / "plain")
    one.settings.write_text("")
    one("add", "repo:team")
    one.record("first")
    assert "not under git" in one.error("status", "repo:team")
    one("commit", "repo:team")
    assert "--url" in one.error("push", "repo:team", status=16)
    one("pull", "all")
    one.error("push", "repo:team", f"--url={bare}-typo")
    one("push", "repo:team", f"--url={bare}")
    # Its first branch is master, where the remote's would have been main.
    two.record("second")
    two.share()
    one("pull", "repo:team")
    assert len(one.rows("experiment:second")) == len(two.rows("experiment:first")) == 2
    assert one.git("log", "--all", "--format=%ae", cwd=bare).endswith("@localhost")


def test_a_pull_spares_a_recording_that_began_while_it_waited(one, two):
    one.record("e")
    one.share()
    two("pull", "repo:team")
    one("rm", "team:experiment:e", "--force")
    one.share()
    begun = two.clone / "experiment/e/recordings/begun"
    with held_up(two, two.clone, ["pull", "repo:team"]) as (puller,):
        begun.mkdir()
    status, error = outcome(puller)
    assert status == 1 and "has uncommitted work" in error
    assert (two.clone / "experiment/e/.cm/meta.json").exists()


def test_a_commit_waits_for_a_name_that_is_changing(one):
    one.record("e")
    with held_up(one, one.clone, ["commit", "repo:team"]) as (committer,):
        one.write(one.clone / "experiment/e/late.txt", "")
    assert outcome(committer) == (0, "")
    one.assert_clean()


def test_two_first_commits_start_one_history(one):
    one("add", "repo:plain")
    one("add", "plain:dataset:d")
    plain = one.path("repo:plain")
    with held_up(one, plain, *[["commit", "repo:plain"]] * 2) as committers:
        pass
    assert [outcome(each) for each in committers] == [(0, "")] * 2
    assert one.git("rev-list", "--count", "HEAD", cwd=plain) == "1"


def test_a_recording_arrives_before_its_points(one, two):
    """A folder in the way of a point file stops the pull there."""
    one.record("e")
    one.share()
    two("pull", "repo:team")
    one.record("e")
    one.share()
    theirs, ours = (each.clone / "experiment/e" for each in (one, two))
    first = min(set(os.listdir(theirs)) - set(os.listdir(ours)))
    (ours / first / "inner").mkdir(parents=True)
    assert first in two.error("pull", "repo:team")
    assert len(list(ours.glob("recordings/*"))) == 2

    (ours / first / "inner").rmdir()
    two("pull", "repo:team")
    assert one.files() == two.files()
