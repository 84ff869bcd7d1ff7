"""What `commit` takes, in a user's own project and in a sparse checkout."""

import json

import pytest
from git_support import Person


def record(user, name):
    user("benchmark", "--cmd=true", "--repetitions=1", "--record_repo=r", f"--record_uoa={name}")


@pytest.fixture
def user(build, tmp_path):
    """The current folder is a git project, and repo:r."""
    user = Person(build, tmp_path / "user")
    user.git("init", "-b", "main")
    user.commit("Start", dict.fromkeys(["edited.c", "staged.c", "gone.c", "src/deep/a.c"], "old"))
    user("add", "repo:r", "--path=.", "--trust")
    return user


def test_the_users_own_work_stays_as_it_was(user):
    for name in "edited.c", "staged.c", "added.c", "src/deep/a.c", ".env", "experiment/my/notes":
        user.write(name, "new")
    (user.cwd / "gone.c").unlink()
    user.git("add", "staged.c", "added.c")
    before = user.git("status", "--porcelain", "-uall")
    record(user, "e")
    result = user.json("commit", "repo:r")
    assert result["changes"] == [{"name": "experiment:e", "state": "added"}]
    assert {"edited.c", "staged.c", "src", "experiment/my"} <= set(result["left_out"])
    assert user.git("status", "--porcelain", "-uall") == before
    taken = user.git("show", "--name-only", "--format=").split()
    assert all(name.startswith(("experiment/e/", "experiment/.cm/", ".cm/")) for name in taken)
    assert not user.json("commit", "repo:r")["committed"]


def test_a_key_that_was_given_to_git_is_committed(user):
    folder = user.add("r:dataset:d", {}, {"test.pem": "", "other.pem": ""})
    user.git("add", folder / "test.pem")
    user("commit", "repo:r")
    assert user.git("ls-tree", "--name-only", "HEAD:dataset/d").split() == [".cm", "test.pem"]


@pytest.fixture(params=["cone", "no-cone"])
def sparse(request, user):
    """experiment:theirs is not checked out, and its alias files are."""
    record(user, "theirs")
    record(user, "mine")
    user("commit", "repo:r")
    patterns = {
        "cone": [".cm", "experiment/.cm", "experiment/mine"],
        "no-cone": ["/*", "!/experiment/theirs/", "!/src/"],
    }
    user.git("sparse-checkout", "set", f"--{request.param}", *patterns[request.param])
    assert not (user.cwd / "experiment/theirs").exists()
    return user


def lost(user, since):
    return user.git("diff", "--name-only", "--diff-filter=DM", since, "HEAD")


def test_what_is_not_checked_out_is_not_deleted(sparse):
    start = sparse.git("rev-parse", "HEAD")
    assert sparse.json("status", "repo:r")["changes"] == []
    assert sparse.json("check", "repo:r", "--repair")["findings"] == []
    record(sparse, "mine")
    record(sparse, "new")
    assert len(sparse.json("commit", "repo:r")["changes"]) == 2
    assert lost(sparse, start) == ""
    assert sparse.git("status", "--porcelain") == ""
    sparse("rm", "experiment:mine", "--force")
    sparse("commit", "repo:r")
    assert sparse.git("ls-tree", "--name-only", "HEAD:experiment").split() == [
        ".cm",
        "new",
        "theirs",
    ]


@pytest.mark.parametrize("removed", [True, False])
def test_the_name_of_an_entry_that_is_not_checked_out_is_not_taken_over(sparse, removed):
    start = sparse.git("rev-parse", "HEAD")
    record(sparse, "theirs")
    if removed:
        sparse("rm", "experiment:theirs", "--force")
    assert "sparse" in sparse.json("commit", "repo:r")["left_out"]["experiment:theirs"]
    assert sparse.git("rev-parse", "HEAD") == start


def test_half_of_a_rename_is_not_committed(user):
    record(user, "mine")
    user("commit", "repo:r")
    start = user.git("rev-parse", "HEAD")
    user.git("sparse-checkout", "set", "--no-cone", "/*", "!journal.jsonl")
    user("mv", "r:experiment:mine", "::ours")
    assert "sparse" in user.json("commit", "repo:r")["left_out"]["experiment:mine"]
    assert user.git("rev-parse", "HEAD") == start


def test_a_sparse_tree_is_not_dirty(sparse):
    def dirty():
        result = sparse.json("benchmark", "--cmd=true", "--rev=worktree", "--repetitions=1")
        (path,) = sparse.path(result["experiment"]).glob("recordings/*/recording.json")
        return json.loads(path.read_text())["git"]["dirty"], result["variants"][0]["revision"][
            "dirty"
        ]

    assert dirty() == (False, False)
    (sparse.cwd / "gone.c").unlink()
    assert dirty() == (True, True)


def test_a_sparse_checkout_takes_others_results_and_pushes(sparse, build, tmp_path):
    bare = tmp_path / "team.git"
    sparse.git("init", "--bare", "-b", "main", bare)
    sparse("push", "repo:r", f"--url={bare}")
    colleague = Person(build, tmp_path / "colleague")
    colleague("add", "repo:r", f"--url={bare}")
    record(colleague, "theirs")
    colleague("update", "experiment:theirs", "--tags=more")
    for member in colleague, sparse:
        record(member, "mine")
        member("commit", "repo:r")
        member("push", "repo:r")
    assert not (sparse.cwd / "experiment/theirs").exists()
    assert sparse.git("status", "--porcelain") == ""
    assert not sparse.json("commit", "repo:r")["committed"]
    colleague("pull", "repo:r")
    assert [len(colleague.rows(f"experiment:{name}")) for name in ("theirs", "mine")] == [2, 3]


def test_a_clone_with_no_checkout_deletes_nothing(user, tmp_path):
    record(user, "e")
    user("commit", "repo:r")
    user.git("clone", "--no-checkout", user.cwd, tmp_path / "empty")
    user("add", "repo:empty", f"--path={tmp_path}/empty")
    assert "not been checked out" in user.error("commit", "repo:empty")
