"""zip, unzip and add repo --zip, checked with Python's zipfile and CK's own archives."""

import hashlib
import json
import subprocess
import zipfile

import pytest
from driver import Ckx

MANIFEST = ".cm/ckx-sha256sums"
ENTRY = {"experiment/e/.cm/meta.json": "{}"}


def make_zip(ckx, members):
    path = ckx.cwd / "made.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def refused(ckx, archive):
    error = ckx.error("add", "repo:r", f"--zip={archive}")
    assert not list((ckx.home / "repos").glob("r")) + list(ckx.home.rglob(".draft-*"))
    return error


def test_real_archives_import_whole(ckx, data):
    expected = json.loads((data / "ck/expected.json").read_text())["experiments"]
    archives = sorted((data / "ck/experiments").glob("*.zip"))
    assert archives
    for archive in archives:
        entries = ckx.json("add", f"repo:{archive.stem}", f"--zip={archive}")["entries"]
        points = sum(ckx.json("list_points", cid)["points_count"] for cid in entries)
        totals = expected[archive.name]["totals"]
        assert (len(entries), points) == (totals["entries"], totals["points"])
        assert ckx.json("load", f"repo:{archive.stem}")["dict"]["trusted"] == "no"


def test_results_travel_and_give_the_same_bytes(ckx, tmp_path):
    ckx("benchmark", "--cmd=true", "--repetitions=2", "--record_uoa=one")
    folder = ckx.path("experiment:one")
    (folder / "é.txt").write_text("accent")
    (folder / ".draft-abc").write_text("unfinished")
    ckx("zip", "local:experiment:o*", "--archive_name=a.zip", env={"TZ": "Asia/Tokyo"})
    assert "--overwrite" in ckx.error("zip", "experiment:one", "--archive_name=a.zip")

    members = read_zip(ckx.cwd / "a.zip")
    listed = dict(line.split("  ")[::-1] for line in members.pop(MANIFEST).decode().splitlines())
    assert listed == {name: hashlib.sha256(body).hexdigest() for name, body in members.items()}
    assert members[".cm/alias-a-experiment"] == b"bc0409fb61f0aa82\n"
    assert "experiment/one/é.txt" in members
    assert "experiment/one/.draft-abc" not in members

    other = Ckx(ckx.program, tmp_path / "other")
    assert other.json("unzip", ckx.cwd / "a.zip", umask=0o077)["checksums"] == "sha256"
    for theirs, ours in zip(other.rows("experiment:one"), ckx.rows("experiment:one"), strict=True):
        assert theirs.pop("machine") != ours.pop("machine")  # a hash of the host's name
        assert theirs == ours
    other("zip", "experiment:one", "--archive_name=b.zip", env={"TZ": "America/Lima"})
    assert (other.cwd / "b.zip").read_bytes() == (ckx.cwd / "a.zip").read_bytes()


def test_changed_missing_and_added_files_are_noticed(ckx):
    ckx.add("experiment:e", {}, {"n.txt": "1"})
    ckx("zip", "experiment:e")
    members = read_zip(ckx.cwd / "ckr.zip")
    assert "SHA-256" in refused(ckx, make_zip(ckx, {**members, "experiment/e/n.txt": "2"}))
    assert "not in the" in refused(ckx, make_zip(ckx, {**members, "extra": ""}))
    del members["experiment/e/n.txt"]
    assert "missing" in refused(ckx, make_zip(ckx, members))


def test_damage_is_refused(ckx):
    path = make_zip(ckx, {**ENTRY, "experiment/e/f": "payload"})
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"payload", b"paylOad"))
    assert "CRC" in refused(ckx, path)
    path.write_bytes(whole[:-30])
    assert "cut short" in refused(ckx, path)
    assert "not a CK archive" in refused(ckx, make_zip(ckx, {"readme": ""}))


@pytest.mark.parametrize("name", ["../x", "experiment/../../x", "C:/x", "a/" * 40 + "x"])
def test_names_stay_inside(ckx, name):
    assert name in refused(ckx, make_zip(ckx, {**ENTRY, name: ""}))


def test_links_are_refused(ckx):
    link = zipfile.ZipInfo("experiment/e/link")
    link.external_attr = 0o120777 << 16
    assert "link or a special" in refused(ckx, make_zip(ckx, {**ENTRY, link: ".."}))


def test_a_prefix_is_dropped_and_the_given_name_wins(ckx):
    descriptor = json.dumps({"data_uid": "9a3280b14a4285c9", "data_alias": "local"})
    members = {"r-main/.ckr.json": descriptor, "r-main/experiment/e/.cm/meta.json": "{}"}
    result = ckx.json("add", "repo:r", f"--zip={make_zip(ckx, members)}")
    assert result["entries"] == ["r:experiment:e"]
    assert result["data_uid"] != "9a3280b14a4285c9"


def test_a_clash_imports_nothing(ckx):
    ckx.add("experiment:e", {"mine": 1})
    archive = make_zip(ckx, {**ENTRY, "experiment/a/.cm/meta.json": "{}"})
    assert "experiment:e exists" in ckx.error("unzip", "repo:local", f"--zip={archive}")
    assert ckx("ls", "local:experiment:").stdout == "e\n"
    assert ckx.json("load", "experiment:e")["dict"] == {"mine": 1}


@pytest.mark.parametrize(
    "members",
    [
        {"program/p/.cm/meta.json": "{}"},
        {"env/0123456789abcdef/.cm/meta.json": "{}"},
        {"experiment/e/.cm/meta.json": '{"plan": {"cmd": ["true"]}}'},
        {**ENTRY, "experiment/e/recordings/r/recording.json": "{}"},
    ],
)
def test_code_enters_a_trusted_repo_only_with_consent(ckx, members):
    archive = make_zip(ckx, members)
    assert "--trust" in ckx.error("unzip", archive)
    assert len(ckx.json("unzip", archive, "--trust")["entries"]) == 1


def test_a_damaged_entry_is_named_as_it_arrives(ckx):
    archive = make_zip(ckx, {**ENTRY, "experiment/bad/.cm/meta.json": "{"})
    assert "bad/.cm/meta.json:1" in ckx("add", "repo:r", f"--zip={archive}").stderr


def test_names_that_would_collide_on_import_are_refused(ckx):
    ckx.add("dataset:d", {}, {"\u00e9": "a", "e\u0301": "b"})
    assert "rename one" in ckx.error("zip", "dataset:d", "--archive_name=d.zip")
    assert not (ckx.cwd / "d.zip").exists()


def test_a_large_archive_arrives_whole_or_not_at_all(ckx):
    """From 1,000 members on, a second thread syncs while they are unpacked."""
    members = {f"dataset/e{i}/.cm/meta.json": json.dumps({"i": i}) for i in range(1200)}
    add = ["add", "repo:big", f"--zip={make_zip(ckx, members)}"]
    failed = subprocess.run(
        ["strace", "-fo", "calls", "--seccomp-bpf", "-e", "trace=syncfs"]
        + ["-e", "inject=syncfs:error=EIO", ckx.program, *add],
        cwd=ckx.cwd,
        env={**ckx.env, "ASAN_OPTIONS": "detect_leaks=0"},
        capture_output=True,
        text=True,
    )
    assert failed.returncode == 1 and "Input/output error" in failed.stderr
    assert not list((ckx.home / "repos").iterdir())

    ckx(*add)
    assert {name: (ckx.home / "repos/big" / name).read_text() for name in members} == members
