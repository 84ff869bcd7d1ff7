"""A repository whose references libgit2 cannot read."""

import subprocess

import pytest


def git(ckx, *arguments, check=True):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    return subprocess.run(["git", *identity, *arguments], cwd=ckx.cwd, check=check).returncode == 0


@pytest.fixture
def is_real(ckx):
    """Makes the folder a reftable repository. Before git 2.45, it only says that it is one."""
    real = git(ckx, "init", "--quiet", "--ref-format=reftable", check=False)
    git(ckx, "init", "--quiet")
    git(ckx, "commit", "--quiet", "--allow-empty", "--message=One")
    if not real:
        git(ckx, "config", "core.repositoryFormatVersion", "1")
        git(ckx, "config", "extensions.refStorage", "reftable")
    return real


def test_a_revision_names_the_cause_and_the_remedy(ckx, is_real):
    benchmark = ("benchmark", "--cmd=true", "--repetitions=1")
    ckx(*benchmark)
    error = ckx.error(*benchmark, "--rev=HEAD")
    assert "in a reftable" in error and "`git clone --ref-format=files`" in error
    if is_real:
        git(ckx, "clone", "--quiet", "--ref-format=files", ".", "../copy")
        ckx(*benchmark, "--rev=HEAD", cwd=ckx.cwd.parent / "copy")


def test_a_repo_names_the_cause(ckx, is_real):
    ckx("add", "repo:team", f"--path={ckx.cwd}")
    assert "in a reftable" in ckx.error("commit", "repo:team")
