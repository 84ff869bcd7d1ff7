"""Bare names of experiments, and CK's --repo_uoa, --module_uoa and --data_uoa."""

import shlex

import pytest


@pytest.fixture
def flags(ckx):
    ckx("benchmark", "--cmd=true", "--cmd=:", "--repetitions=2", "--record_uoa=flags")


def outcome(ckx, *arguments):
    process = ckx.start(*arguments, "--out=json")
    out, _ = process.communicate()
    return process.returncode, out


@pytest.mark.parametrize(
    "line",
    [
        *["show", "compare", "export", "list_points", "status", "trace", "cancel", "resume"],
        "replay --dry_run",
        "report --output=r.md --overwrite",
    ],
)
def test_an_experiment_may_be_named_in_any_of_these_ways(ckx, flags, line):
    command, *options = line.split()
    expected = outcome(ckx, command, "experiment:flags", *options)
    assert expected[0] != 2 and "not found" not in expected[1]
    for name in (
        "flags",
        "--data_uoa=flags",
        "flags --repo_uoa=local",
        "experiment --data_uoa=flags",
        "--repo_uoa=local --module_uoa=experiment --data_uoa=flags",
    ):
        assert outcome(ckx, command, *name.split(), *options) == expected, name
    assert "experiment" in ckx.error(command, "flgs", *options, status=16)


def test_a_bare_name_keeps_its_other_meanings(ckx):
    for name in ("sample", "env", "mine", "all", "saved"):
        ckx("benchmark", "--cmd=true", f"--save_plan={name}")
    ckx("add", "repo:mine")
    for command, name, meaning in [
        ("run --dry_run", "sample", "program:sample"),
        ("run --dry_run", "saved", "experiment:saved"),
        ("show", "env", "env:"),
        ("status", "mine", "repo:mine"),
        ("status", "all", "repo:"),
    ]:
        assert outcome(ckx, *command.split(), name) == outcome(ckx, *command.split(), meaning)


def test_a_file_that_is_shown_is_pointed_to_import(ckx):
    ckx.write("a.csv", "time\n1\n")
    assert "ckx import" in ckx.error("show", "a.csv", status=16)


def test_the_parts_of_a_cid_as_options(ckx):
    def names(line):
        return sorted(found["data_uoa"] for found in ckx.json("ls", *shlex.split(line))["lst"])

    ckx("add", "--module_uoa=repo", "--data_uoa=mine")
    ckx("add", "dataset", "--data_uoa=a", "--repo_uoa=mine", "--tags=old")
    ckx("add", "dataset:b", "--tags=old")
    ckx("cp", "--module_uoa=dataset", "--data_uoa=b", "c")
    assert names("dataset --repo_uoa=mine") == ["a"]
    assert names("--module_uoa=dataset --repo_uoa=local") == ["b", "c"]
    assert names("--data_uoa=b") == ["b"]
    assert ckx.json("load", '@@@{"module_uoa": "dataset", "data_uoa": "a"}')["repo_uoa"] == "mine"
    assert outcome(ckx, "status", "--repo_uoa=mine") == outcome(ckx, "status", "repo:mine")
    assert ckx.json("benchmark", "--data_uoa=sample", "--dry_run")["variants"]

    ckx("rm", "dataset", "--repo_uoa=local", "--tags=old", "--force")
    assert names("dataset --repo_uoa=local") == [] and names("mine:dataset:") == ["a"]


@pytest.mark.parametrize(
    "line", ["dataset:a --data_uoa=b", "dataset:a --module_uoa=program", "--module_uoa=dataset:a"]
)
def test_a_part_is_given_once(ckx, line):
    ckx("add", "dataset:a")
    ckx.error("rm", *line.split(), "--force", status=2)
    ckx("find", "dataset:a")
