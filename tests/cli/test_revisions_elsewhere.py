"""Revisions in a replay and on a target, where the user's project is not at hand."""

import random
import shlex
import shutil

import pytest
from git_support import Person

PLAN = [
    "--vary=rev=HEAD~,HEAD,worktree",
    "--build=./make.sh > built",
    "--cmd=cat built",
    "--extract=value=([0-9]+)",
    "--repetitions=1",
    "--record_uoa=e",
]
EXPECTED = [17, 27, 37]


@pytest.fixture
def author(build, tmp_path):
    """A project with a script, a link, a submodule and an uncommitted change, all in use."""
    user = Person(build, tmp_path / "author", '[protocol "file"]\nallow = always')
    user.git("init", tmp_path / "lib")
    user.commit("Lib", {"value": "7"}, cwd=tmp_path / "lib")
    user.git("init")
    user.git("submodule", "add", tmp_path / "lib", "lib")
    (user.cwd / "link").symlink_to("lib/value")
    user.commit("One", {"app/value": "1", "app/make.sh": "#!/bin/sh\ncat value ../link\n"})
    user.commit("Two", {"app/value": "2"})
    user.write("app/value", "3")
    return user


def record(author, *flags):
    return author.json("benchmark", *PLAN, *flags, cwd=author.cwd / "app")


def values_of(result):
    return [variant["metrics"]["value"]["mean"] for variant in result["variants"]]


def hand_over(author, build, tmp_path, warnings=0):
    zipped = author("zip", "experiment:e", f"--archive_name={tmp_path}/e.zip")
    assert zipped.stderr.lower().count("warning") == warnings
    reader = Person(build, tmp_path / "reader")
    reader("unzip", tmp_path / "e.zip")
    return reader


def test_an_archive_replays_with_no_project(author, build, tmp_path):
    # More than one piece of a pack can hold.
    (author.cwd / "noise").write_bytes(random.Random(1).randbytes(5 << 20))
    author.git("add", "noise")
    original = record(author)
    reader = hand_over(author, build, tmp_path)
    shutil.rmtree(author.cwd.parent)
    shutil.rmtree(tmp_path / "lib")
    assert "--trust" in reader.error("replay", "experiment:e")
    replayed = reader.json("replay", "experiment:e", "--trust", status=4)
    assert values_of(replayed) == values_of(original) == EXPECTED
    for then, now in zip(original["variants"], replayed["variants"], strict=True):
        assert now["revision"] == then["revision"]
    assert values_of(reader.json("replay", replayed["experiment"], status=4)) == EXPECTED


def test_past_the_limit_a_replay_says_which_commits_it_needs(author, build, tmp_path):
    for half in "a", "b":
        (author.cwd / half).write_bytes(half.encode() * (17 << 20))
    author.git("add", "a", "b")
    assert "32 MiB" in author("benchmark", *PLAN, cwd=author.cwd / "app").stderr
    assert not list(author.path("experiment:e").glob("sources/*"))
    reader = hand_over(author, build, tmp_path, warnings=1)
    first = author.git("rev-parse", "HEAD~")
    moved = author.cwd.rename(tmp_path / "moved")
    assert f"has commit {first}" in reader.error("replay", "experiment:e", "--trust")
    assert (
        values_of(reader.json("replay", "experiment:e", "--trust", cwd=moved, status=4)) == EXPECTED
    )
    (lacking,) = reader.json("zip", "experiment:e", "--overwrite")["lacking"].values()
    assert list(lacking) == ["revisions"] and first in lacking["revisions"]["commits"]
    shutil.rmtree(reader.home / "cache")
    bound = reader.json("replay", "experiment:e", "--trust", f"--bind=revisions={moved}", status=4)
    assert values_of(bound) == EXPECTED
    shutil.rmtree(reader.home / "cache")
    (moved / "app/value").write_text("4")
    assert "same uncommitted" in reader.error("replay", "experiment:e", "--trust", cwd=moved)


def test_a_target_is_sent_the_revisions(author, sshd, tmp_path):
    # The host is this machine, so the project is hidden while its ckx runs.
    far = shlex.join(["env", f"CKX_HOME={tmp_path}/far", str(author.program)])
    hide = shlex.join(["mv", str(author.cwd / ".git"), str(tmp_path / "hidden")])
    author.write(sshd.bin / "ckx", f'#!/bin/sh\n{hide} 2>&-\nexec {far} "$@"\n', executable=True)
    author.env.update(sshd.env)
    assert values_of(record(author, "--target=ssh://box")) == EXPECTED
    assert (tmp_path / "hidden").exists()
    assert values_of(author.json("replay", "experiment:e", "--trust", status=4)) == EXPECTED
