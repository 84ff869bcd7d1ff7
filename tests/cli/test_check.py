"""ckx check, and what one damaged entry does to the others."""

import hashlib
import json
import os
import shutil
import zipfile

import pytest
from git_support import snapshot

RECORD = ["benchmark", "--cmd=echo {v}", "--vary=v=1,2", "--repetitions=2"]


def findings(ckx, *arguments, status):
    """{path in the local repo: kind}"""
    found = ckx.json("check", *arguments, status=status)["findings"]
    return {
        os.path.relpath(each["path"], ckx.home / "repos/local"): (
            "repaired" if each["repaired"] else each["kind"]
        )
        for each in found
    }


def change_a_digit(path, after):
    """Damage that leaves the file well formed."""
    text = path.read_text()
    at = next(i for i in range(text.index(after), len(text)) if text[i] in "123456789")
    path.write_text(text[:at] + ("2" if text[at] == "1" else "1") + text[at + 1 :])


@pytest.fixture
def entry(ckx):
    run = {"run_cmds": {"x": {"run_time": {"run_cmd_main": "true"}}}, "no_compile": "yes"}
    ckx.add("program:p", run, {"notes": "version 1\n"})
    ckx("benchmark", "program:p", "--repetitions=2", "--record_uoa=e")
    return ckx.path("experiment:e")


def test_the_checksums_are_sha256_of_the_files(ckx, entry):
    (outcome,) = entry.glob("recordings/*/outcome.json")
    sums = json.loads(outcome.read_text())["sha256"]
    del sums["outcome"]
    assert {"journal.jsonl", "recording.json"} < {os.path.basename(name) for name in sums}
    for name, expected in sums.items():
        assert hashlib.sha256((entry / name).read_bytes()).hexdigest() == expected
    assert "all is sound" in ckx("check").stdout


NOTES = "sources/" + hashlib.sha256(b"version 1\n").hexdigest()
DAMAGE = {
    "a time": ("recordings/*/journal.jsonl", lambda path: change_a_digit(path, "wall_time")),
    "a lost line": (
        "recordings/*/journal.jsonl",
        lambda path: path.write_text(path.read_text().splitlines(keepends=True)[0]),
    ),
    "zeros": ("recordings/*/journal.jsonl", lambda path: path.write_bytes(bytes(99) + b"\n")),
    "no journal": ("recordings/*/journal.jsonl", os.unlink),
    "the seed": ("recordings/*/recording.json", lambda path: change_a_digit(path, '"seed"')),
    "half a header": ("recordings/*/recording.json", lambda path: os.truncate(path, 100)),
    "the outcome": (
        "recordings/*/outcome.json",
        lambda path: path.write_text(path.read_text().replace('"count"', '"budget"')),
    ),
    "a source": (NOTES, lambda path: change_a_digit(path, "version")),
    "no source": (NOTES, os.unlink),
    "the description": (".cm/meta.json", lambda path: path.write_text("{")),
    "no description": (".cm/meta.json", os.unlink),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_named_and_a_repair_leaves_it_alone(ckx, entry, name):
    pattern, harm = DAMAGE[name]
    (path,) = entry.glob(pattern)
    harm(path)
    before = snapshot(ckx.home / "repos")
    expected = {f"experiment/e/{path.relative_to(entry)}": "damaged"}
    assert findings(ckx, "experiment:e", status=1) == expected
    assert findings(ckx, "--repair", status=1) == expected
    assert snapshot(ckx.home / "repos") == before
    assert findings(ckx, "program:p", status=0) == {}


DERIVED = {
    "no alias": ("experiment/.cm/alias-a-e", os.unlink),
    "no UID": ("experiment/.cm/alias-u-*", os.unlink),
    "an empty alias": ("experiment/.cm/alias-a-e", lambda path: path.write_text("")),
    "a wrong alias": ("experiment/.cm/alias-a-e", lambda path: path.write_text("0" * 16)),
    "no module alias": (".cm/alias-a-experiment", os.unlink),
    "no point": ("experiment/e/ckp-*.0001.json", os.unlink),
    "an empty point": ("experiment/e/ckp-*.flat.json", lambda path: path.write_text("")),
    "a wrong point": (
        "experiment/e/ckp-*.0001.json",
        lambda path: change_a_digit(path, '"execution_time"'),
    ),
}


@pytest.mark.parametrize("name", DERIVED)
def test_a_repair_gives_back_the_very_bytes(ckx, entry, name):
    repo, (pattern, harm) = ckx.home / "repos/local", DERIVED[name]
    sound, (path,) = snapshot(repo), repo.glob(pattern)
    harm(path)
    harmed, where = snapshot(repo), str(path.relative_to(repo))
    assert findings(ckx, status=1) == {where: "repairable"} and snapshot(repo) == harmed
    assert findings(ckx, "--repair", status=0) == {where: "repaired"}
    assert snapshot(repo) == sound


def test_folders_renamed_or_copied_by_hand(ckx):
    folder = ckx.add("dataset:a", {})
    uid = ckx.json("find", "dataset:a")["data_uid"]
    shutil.copytree(folder.rename(folder.with_name("b")), folder.with_name("c"))
    given = ckx.json("find", "dataset:c")["data_uid"]
    ckx("check", "--repair")
    assert [each["data_uid"] for each in ckx.json("ls", "local:dataset")["lst"]] == [uid, given]
    assert len(list((folder.parent / ".cm").iterdir())) == 4
    (folder.parent / ".cm/alias-a-c").write_text(uid)
    ckx("check", "--repair")
    assert ckx.json("find", "dataset:c")["data_uid"] == given


def test_what_is_not_there(ckx):
    ckx("add", "repo:r", "--path=there")
    shutil.rmtree(ckx.cwd / "there")
    assert "repo:r is missing" in ckx("check", status=1).stdout
    for cid in "repo:nosuch", "dataset:nosuch", "nosuch:a":
        ckx.error("check", cid, status=16)
    assert ckx.json("check", "repo:default", "--repair")["entries"] > 10


def test_the_first_format_has_no_checksums_and_is_sound(ckx, source):
    shutil.copytree(source / "tests/fixtures/format-1", ckx.cwd / "old")
    ckx("add", "repo:old", "--path=old")
    result = ckx.json("check", "repo:old")
    assert result["recordings"] == result["recordings_without_checksums"] == 1


def test_real_ck_repos_are_sound_with_their_oddities(ckx, data):
    ckx("add", "repo:z", f"--zip={data}/ck/experiments/ck-paper-2015.zip")
    for folder in (data / "ck/metadata").iterdir():
        ckx("add", f"repo:{folder.name}", f"--path={folder}")
    assert ckx.json("check")["findings"] == []
    module = ckx.path("repo:z") / "experiment"
    for alias in module.glob(".cm/alias-*"):
        alias.write_bytes(alias.read_bytes().strip() + b"\r\n")
    (module / "no description").mkdir()
    (module / ".cm/alias-a-gone").write_text("0123456789abcdef\n")
    assert [each["kind"] for each in ckx.json("check", "repo:z")["findings"]] == ["untidy"]
    point = next(module.glob("*/ckp-*.0001.json"))
    os.truncate(point, 50)
    assert f"damaged: {point}: line" in ckx("check", "repo:z", status=1).stdout


@pytest.mark.parametrize(
    "file", [".cm/meta.json", "recordings/*/recording.json", "recordings/*/journal.jsonl"]
)
def test_one_damaged_entry_hides_no_other(ckx, file):
    for name in "abc":
        ckx(*RECORD, f"--record_uoa={name}", "--tags=t")
    (path,) = ckx.path("experiment:a").glob(file)
    path.write_text("{\n")
    every = "local:experiment:*"
    for command in ["show"], ["compare"], ["export"], ["report", "--output=r.md"]:
        assert str(path) in ckx(*command, every).stderr
    assert {row["experiment"][-1] for row in ckx.rows(every)} == {"b", "c"}
    assert ckx("ls", every).stdout.split() == ["a", "b", "c"]
    assert "local:experiment:c" in ckx("search", every, "--tags=t").stdout
    ckx("zip", every)
    assert "experiment/c/.cm/meta.json" in zipfile.ZipFile(ckx.cwd / "ckr.zip").namelist()
    assert str(path) in ckx.error("compare", every, "--gate=1000")
    assert str(path) in ckx.error("compare", "experiment:a", "experiment:b")


@pytest.mark.parametrize("file", ["recording.json", "journal.jsonl", "outcome.json"])
def test_one_damaged_recording_hides_no_other(ckx, file):
    for _ in "ab":
        ckx(*RECORD, "--record_uoa=e")
    second = ckx.rows("e", "--recording=2")
    path = min(ckx.path("experiment:e").glob(f"recordings/*/{file}"))
    path.write_text("{\n")
    assert ckx.rows("e") == second
    assert str(path) in ckx("show", "experiment:e").stderr
    assert str(path) in ckx.error("show", "experiment:e", "--gate=1000")


def test_an_entry_that_lost_its_description_comes_back_as_check_says(ckx):
    ckx(*RECORD, "--record_uoa=e")
    rows, meta = ckx.rows("e"), ckx.path("experiment:e") / ".cm/meta.json"
    meta.unlink()
    assert "with {} in its place" in ckx("check", status=1).stdout
    meta.write_text("{}")
    assert ckx.rows("e") == rows
    assert findings(ckx, status=0) == {}
    ckx("rm", "experiment:e", "--force")


def test_a_journal_that_a_power_cut_tore_resumes(ckx):
    ckx(*RECORD, "--record_uoa=e")
    (journal,) = ckx.path("experiment:e").glob("recordings/*/journal.jsonl")
    journal.with_name("outcome.json").unlink()
    lines = journal.read_bytes().splitlines(keepends=True)
    torn = lines[1][:20] + bytes(len(lines[1])) + lines[2][20:] + lines[3]
    journal.write_bytes(lines[0] + torn)
    assert len(ckx.rows("e")) == 1 and "torn at line 2" in ckx("export", "e").stderr
    ckx("resume")
    assert len(ckx.rows("e")) == 4 and findings(ckx, status=0) == {}
    assert [path.read_bytes() for path in journal.parent.glob("*.torn-*")] == [torn]


def test_zip_passes_over_an_entry_whose_files_cannot_be_listed(ckx):
    (ckx.add("dataset:a", {}) / "loop").symlink_to(".")
    ckx.add("dataset:b", {})
    assert "does a link loop?" in ckx.error("zip", "dataset:a")
    assert ckx.json("zip", "local:dataset:*")["entries"] == ["local:dataset:b"]


def test_checksums_survive_an_anonymous_archive_and_so_does_damage(ckx, entry):
    ckx("zip", "experiment:e", "--anonymous")
    ckx("add", "repo:sound", "--zip=ckr.zip")
    assert (
        ckx.json("check", "repo:sound")["checksums"] == ckx.json("check", "local:*:e")["checksums"]
    )
    change_a_digit(next(entry.glob("recordings/*/journal.jsonl")), "wall_time")
    ckx("zip", "local:experiment:e", "--anonymous", "--overwrite")
    ckx("add", "repo:harmed", "--zip=ckr.zip")
    assert "journal.jsonl: has changed" in ckx("check", "repo:harmed", status=1).stdout


@pytest.mark.parametrize(
    "file, key", [(".cm/meta.json", "ckx_format"), ("recordings/*/recording.json", "format")]
)
def test_a_newer_format_needs_a_newer_ckx_and_is_not_damaged(ckx, entry, file, key):
    (path,) = entry.glob(file)
    path.write_text(json.dumps({**json.loads(path.read_text()), key: 2}))
    before = snapshot(entry)
    name = os.path.relpath(path, ckx.home / "repos/local")
    assert findings(ckx, "--repair", status=1) == {name: "newer"} and snapshot(entry) == before
    error = ckx.error("check")
    assert f"only a newer ckx can check {path}: it has record format 2" in error

    (ckx.path("program:p") / ".cm/meta.json").write_text("{")
    done = ckx("check", status=1)
    assert f"newer: {path}: has record format 2" in done.stdout
    assert "1 file is damaged" in done.stderr
