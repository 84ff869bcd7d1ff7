"""Empty names, and files in the way of an output."""

import json
import shlex
import shutil

import pytest
from git_support import snapshot
from report_support import import_rows

CALL = {"call": "clCreateKernel", "name": "k", "errcode": 0}
CALL["timestamp"] = {"start": "2020-01-01T00:00:00.000001", "end": "2020-01-01T00:00:00.000009"}


@pytest.mark.parametrize(
    "line",
    [
        *[f"rm {cid} --force" for cid in ("dataset:", "dataset", "local::", "::", ":", "''")],
        *[f"rm {cid} --force" for cid in (":only", "local::only", ":dataset:only", "repo:")],
        "rm dataset:only experiment: --force",
        "rm dataset: --tags=kept --force",
        "rm 'dataset:*' --tags= --force",
        "remove dataset: --force",
        "update local:dataset: --dict.a=1",
        "update experiment --tags=new",
        "mv local:dataset: other",
        "cp local:dataset: other",
        "clean env",
        "clean env:",
        "clean env --tags=",
        "check repo: --repair",
        "cancel experiment:",
        "resume ''",
        *[f"{command} repo:" for command in ("commit", "push", "pull")],
        "commit repo",
        "rm --module_uoa=dataset --force",
        "rm --data_uoa=only --force",
        "rm --repo_uoa=local --force",
        "rm dataset --data_uoa= --force",
        "rm dataset --data_uoa= --tags=kept --force",
        "rm dataset:only --repo_uoa= --force",
        "rm --module_uoa= --data_uoa=only --force",
        "update dataset --repo_uoa=local --dict.a=1",
        "mv --module_uoa=dataset --data_uoa= other",
        "resume --data_uoa=",
        "check --repo_uoa= --repair",
        *[f"{command} --repo_uoa=" for command in ("commit", "push", "pull")],
    ],
)
def test_an_empty_name_changes_nothing(ckx, line):
    ckx("add", "dataset:only", "--tags=kept")
    ckx("add", "repo:mine")
    before = snapshot(ckx.home)
    assert any(word in ckx.error(*shlex.split(line), status=2) for word in ("empty", "say which"))
    assert snapshot(ckx.home) == before


def test_the_refusal_gives_the_pattern_that_means_all(ckx):
    for name in "abc":
        ckx("add", f"dataset:{name}", f"--tags={name}")
    assert ckx.json("rm", "dataset", "--tags=a", "--force")["removed"] == ["local:dataset:a"]
    advice = ckx.error("rm", "local:dataset:", "--force", status=2).rpartition("write ")[2]
    assert len(ckx.json("rm", *shlex.split(advice), "--force")["removed"]) == 2


@pytest.fixture
def writers(ckx):
    """From a file's extension to the words that write it, up to its name."""
    cid = import_rows(ckx, "times", ["kind", "time"], [["a", 1], ["a", 2], ["b", 3], ["b", 4]])
    ckx.write("calls", json.dumps([CALL]))
    return {
        **{kind: ["report", cid, "--output="] for kind in ("md", "html", "svg")},
        "json": ["trace", "calls", "--timeline="],
        "zip": ["zip", cid, "--archive_name="],
    }


def writing(words, path):
    return [*words[:-1], words[-1] + path.name]


@pytest.mark.parametrize("kind", ["md", "html", "svg", "json", "zip"])
def test_an_output_replaces_a_users_file_only_when_told_to(ckx, writers, kind):
    mine = ckx.write(f"mine.{kind}", "my own\n")
    link, folder = ckx.cwd / f"link.{kind}", ckx.cwd / f"folder.{kind}"
    link.symlink_to("nowhere")
    folder.mkdir()
    for path in mine, link:
        assert "--overwrite" in ckx.error(*writing(writers[kind], path))
    assert mine.read_text() == "my own\n" and link.is_symlink()
    assert "not a plain file" in ckx.error(*writing(writers[kind], folder), "--overwrite")
    ckx(*writing(writers[kind], mine), "--overwrite")
    assert b"my own" not in mine.read_bytes()
    ckx(*writing(writers[kind], mine), status=1 if kind == "zip" else 0)


@pytest.mark.parametrize("kind", ["md", "html", "svg"])
def test_a_report_that_was_edited_is_the_users(ckx, writers, kind):
    path = ckx.cwd / f"r.{kind}"
    ckx(*writing(writers[kind], path))
    text = path.read_text()
    for edited in text + "My notes\n", "My notes\n" + text, text.replace("time", "tempo"):
        path.write_text(edited)
        ckx.error(*writing(writers[kind], path))
        assert path.read_text() == edited


@pytest.mark.parametrize("kind", ["md", "html", "svg"])
def test_a_report_of_the_first_release_is_known(ckx, writers, source, kind):
    old, path = source / f"tests/fixtures/reports-0.1.0/report.{kind}", ckx.cwd / f"r.{kind}"
    path.write_text(old.read_text() + "\nMy notes\n")
    ckx.error(*writing(writers[kind], path))
    shutil.copy(old, path)
    ckx(*writing(writers[kind], path))
    assert path.read_text() != old.read_text()


def test_unpack_needs_a_new_folder(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=e")
    ckx.write("folder/plan.json", "my own")
    (ckx.cwd / "link").symlink_to("nowhere")
    for name in "folder", "folder/plan.json", "link", "":
        assert "exists already" in ckx.error("replay", "experiment:e", f"--unpack={name}")
    assert snapshot(ckx.cwd) == {"folder/plan.json": b"my own"}


def test_suggested_commands_can_be_pasted(ckx):
    name = "Ann's tests"
    said = ckx("add", f"program:{name}").stdout
    assert shlex.split(said.partition("Next: ")[2]) == ["ckx", "benchmark", f"program:{name}"]
    said = ckx("clean", f"program:{name}").stderr
    assert shlex.split(said.split("`")[1]) == ["ckx", "run", f"program:{name}"]
    ckx("add", f"program:{name} 2")
    said = ckx.error("load", f"program:{name}*", status=2)
    assert shlex.split(said.split("`")[1]) == ["ckx", "ls", f"program:{name}*"]
    ckx("add", f"repo:{name}")
    said = ckx(*shlex.split(ckx.error("status", f"repo:{name}").split("`")[1])[1:]).stdout
    assert shlex.split(said.partition("with: ")[2])[:3] == ["ckx", "push", f"repo:{name}"]


def test_cleaning_another_repos_envs_spares_ours(ckx):
    ckx("detect", "soft:compiler.gcc")
    ckx("add", "repo:r")
    for names in ["r:env:*"], ["env", "--repo_uoa=r", "--tags=gcc"]:
        ckx.start("clean", *names, "--force").communicate()
        assert len(ckx.json("show", "env", "--tags=gcc")["lst"]) == 1
