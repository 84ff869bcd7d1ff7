import json
import os
import pty
import re
import tempfile

import pytest


def names(result):
    return [entry["data_uoa"] for entry in result["lst"]]


def test_an_entry_is_laid_out_as_ck_expects(ckx):
    added = ckx.json("add", "dataset:my data", "--tags=a,b", "--dict.size.x=3")
    repo, uid = ckx.home / "repos/local", added["data_uid"]
    assert re.fullmatch("[0-9a-f]{16}", uid)
    assert json.loads((repo / ".ckr.json").read_text())["data_uid"] == "9a3280b14a4285c9"
    assert (repo / ".cm/alias-a-dataset").read_text() == "8a7141c59cd335f5\n"
    assert (repo / ".cm/alias-u-8a7141c59cd335f5").read_text() == "dataset\n"
    assert (repo / "dataset/.cm/alias-a-my data").read_text() == uid + "\n"
    assert (repo / f"dataset/.cm/alias-u-{uid}").read_text() == "my data\n"
    loaded = ckx.json("load", f"8a7141c59cd335f5:{uid.upper()}")
    assert loaded["dict"] == {"size": {"x": "3"}, "tags": ["a", "b"]}
    assert loaded["info"]["backup_data_uid"] == uid


def test_an_entry_with_no_name_goes_by_its_uid(ckx):
    uid = ckx.json("add", "dataset")["data_uid"]
    assert ckx("ls", "dataset").stdout.split().count(uid) == 1
    assert not list((ckx.home / "repos/local/dataset/.cm").glob("alias-*"))


def test_wildcards_and_tags_select(ckx):
    for name, tags in [("a1", "x,y"), ("a2", "x"), ("A3", "x,y"), ("b", "Y")]:
        ckx("add", f"dataset:{name}", f"--tags={tags}")
    assert names(ckx.json("ls", "local:dataset:a?")) == ["a1", "a2"]
    assert (
        ckx("search", "loc*:data*:", "--tags=y,x").stdout == "local:dataset:A3\nlocal:dataset:a1\n"
    )
    assert ckx.json("search", "dataset", "--tags=nosuch")["lst"] == []


def test_copy_gets_a_new_uid_and_move_keeps_it(ckx):
    folder = ckx.add("dataset:a", {"k": 1}, {"file": "text"})
    uid = ckx.json("load", "dataset:a")["data_uid"]
    ckx("add", "repo:other")
    assert ckx.json("cp", "dataset:a", "::b")["data_uid"] != uid
    assert ckx.json("mv", "dataset:a", "c")["data_uid"] == uid
    assert ckx.json("mv", "dataset:c", "other::")["data_uid"] == uid
    assert (ckx.path(f"dataset:{uid}") / "file").read_text() == "text"
    assert len(list((folder.parent / ".cm").iterdir())) == 2, "only b's alias files are left"
    assert "exists already" in ckx.error("mv", "dataset:b", "other:dataset:c")
    assert ckx.json("load", "dataset:b")["dict"] == {"k": 1}


def test_local_hides_default_which_is_read_only(ckx):
    assert "read-only" in ckx.error("update", "program:sample", "--tags=x")
    assert "read-only" in ckx.error("rm", "program:sample", "--force")
    ckx("cp", "program:sample", "::")
    assert ckx.json("load", "program:sample")["repo_uoa"] == "local"


def test_rm_asks_or_needs_force(ckx):
    ckx("add", "dataset:a")
    assert "local:dataset:a" in ckx.error("rm", "dataset:*")
    for answer, status in [(b"n\n", 1), (b"y\n", 0)]:
        assert names(ckx.json("ls", "local:dataset")) == ["a"]
        terminal, other_end = pty.openpty()
        os.write(terminal, answer)
        ckx("rm", "dataset:a", stdin=other_end, stderr=other_end, status=status)
    ckx.error("rm", "dataset:a", "--force", status=16)
    assert ckx.json("rm", "local:dataset:a*", "--force")["removed"] == []


@pytest.mark.parametrize(
    "name", ["../x", "..", ".cm", "a/b", "a*", "é", "x" * 300, "................"]
)
def test_a_name_cannot_leave_the_store(ckx, name):
    ckx.error("add", f"dataset:{name}", status=2)
    ckx.error("add", f"repo:{name}", status=2)


def test_not_found_is_16_with_a_suggestion(ckx):
    assert "did you mean caffe?" in ckx.error("load", "program:cafe", status=16)
    assert "did you mean program?" in ckx.error("ls", "progam", status=16)
    assert "local, default" in ckx.error("ls", "nosuch:program:", status=16)


def test_twenty_processes_at_once_lose_nothing(ckx):
    adders = [ckx.start("add", f"dataset:e{i}", f"--dict.i={i}") for i in range(20)]
    assert [process.stderr.read() for process in adders if process.wait()] == []
    found = ckx.json("ls", "local:dataset")["lst"]
    assert len({entry["data_uid"] for entry in found}) == 20
    for entry in found:
        assert (
            "e" + ckx.json("load", "dataset:" + entry["data_uid"])["dict"]["i"] == entry["data_uoa"]
        )

    rivals = [ckx.start("add", "dataset:same") for _ in range(20)]
    assert sorted(process.wait() for process in rivals) == [0] + [1] * 19
    updaters = [ckx.start("update", "dataset:same", f"--dict.k{i}=v") for i in range(20)]
    assert [process.wait() for process in updaters] == [0] * 20
    assert len(ckx.json("load", "dataset:same")["dict"]) == 20


def test_one_damaged_entry_does_not_hide_the_others(ckx):
    (ckx.add("dataset:bad", {}) / ".cm/meta.json").write_text("{")
    ckx("add", "dataset:good", "--tags=t")
    result = ckx("search", "dataset", "--tags=t")
    assert result.stdout == "local:dataset:good\n"
    assert "bad/.cm/meta.json:1" in result.stderr


def test_old_names_and_inheritance(ckx):
    base = ckx.add("dataset:base", {"a": {"x": 1, "y": 2}})
    (base / ".cm/meta.json").rename(base / ".cm/data.json")
    ckx.add("dataset:child", {"_base_entry": "dataset:base", "a": {"y": 3}})
    assert ckx.json("load", "dataset:child")["dict"]["a"] == {"x": 1, "y": 3}
    ckx("update", "dataset:base", "--dict._base_entry=dataset:child")
    assert "circle" in ckx.error("load", "dataset:child")


def test_real_ck_entries_list_search_and_load(ckx, data):
    expected = json.loads((data / "ck/expected.json").read_text())["metadata"]
    assert len(expected) == 4
    for repo, modules in expected.items():
        folder = data / "ck/metadata" / repo
        ckx("add", f"repo:{repo}", f"--path={folder}")
        for module, entries in modules.items():
            listed = ckx.json("ls", f"{repo}:{module}:")["lst"]
            assert {entry["data_uoa"]: entry["data_uid"] for entry in listed} == entries
            for name, uid in entries.items():
                meta = json.loads((folder / module / name / ".cm/meta.json").read_bytes())
                assert ckx.json("load", f"{repo}:{module}:{uid}")["dict"] == meta
                tags = ",".join(meta.get("tags", []))
                assert name in names(ckx.json("search", module, f"--tags={tags}"))


def test_removing_a_repo_registered_in_place_keeps_its_files(ckx):
    ckx("add", "repo:mine", "--path=there")
    ckx("add", "mine:dataset:a")
    ckx("rm", "repo:mine", "--force")
    assert names(ckx.json("ls", "repo")) == ["local", "default"]
    assert (ckx.cwd / "there/dataset/a/.cm/meta.json").exists()


def test_a_move_to_another_disk_keeps_links_modes_and_empty_folders(ckx):
    if os.stat("/dev/shm").st_dev == ckx.cwd.stat().st_dev:
        pytest.skip("/dev/shm and the temporary folder are on one file system")
    folder = ckx.add("dataset:d", {}, {"private": "text"})
    links = {"large": str(ckx.write("large", "elsewhere")), "unmounted": "/nowhere", "loop": "."}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (folder / "private").chmod(0o600)
    (folder / "empty").mkdir()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        ckx("add", "repo:far", f"--path={far}")
        os.mkfifo(folder / "pipe")
        assert "pipe: it is a special file" in ckx.error("mv", "dataset:d", "far:dataset:d")
        (folder / "pipe").unlink()
        ckx("mv", "dataset:d", "far:dataset:d")
        moved = ckx.path("far:dataset:d")
        assert {name: os.readlink(moved / name) for name in links} == links
        assert (moved / "private").stat().st_mode & 0o777 == 0o600
        assert (moved / "empty").is_dir() and not folder.exists()


def test_a_clone_replaces_neither_files_nor_the_current_folder(ckx):
    clone = ["add", "repo:r", f"--url={ckx.cwd.parent}/remote.git"]
    assert "the current folder" in ckx.error(*clone, "--path=.")
    ckx.write("used/file", "")
    assert "not an empty folder" in ckx.error(*clone, "--path=used")
