"""Large files in records and archives: kept, stored once, and never held in memory."""

import hashlib
import os
import random
import resource
import zipfile

import pytest
from replay_support import means, send

MIB = 1 << 20
CONTENT = random.Random(1).randbytes(5 * MIB)
REPEATS = ".cm/ckx-repeats"


def record(ckx, name="x", cmd="wc -c big"):
    flags = ("--extract=n=(\\d+)", "--repetitions=1", f"--record_uoa={name}")
    return ckx.json("benchmark", f"--cmd={cmd}", "--include=big", *flags)


def kept(ckx, cid, content=CONTENT):
    return ckx.path(cid) / "sources" / hashlib.sha256(content).hexdigest()


@pytest.fixture
def big(ckx):
    (ckx.cwd / "big").write_bytes(CONTENT)
    return ckx.cwd / "big"


def test_a_run_that_writes_to_its_input_leaves_the_record_whole(ckx, other, big):
    record(ckx, "x", "wc -c big; echo more >> big")
    assert kept(ckx, "experiment:x").read_bytes() == CONTENT
    assert send(ckx, other, trust=True).stderr == ""
    for _ in range(2):
        assert means(other.json("replay", "experiment:x"), "n") == [len(CONTENT)]
    other("replay", "sent:experiment:x", "--unpack=seen")
    next(other.cwd.glob("seen/**/big")).write_text("changed")
    other("check")


def test_a_repo_stores_it_once_and_never_links_to_the_users_file(ckx, big):
    record(ckx, "a")
    first = kept(ckx, "experiment:a").stat()
    record(ckx, "a")
    record(ckx, "b")
    replayed = ckx.json("replay", "experiment:b")["experiment"]
    for cid in "experiment:a", "experiment:b", replayed:
        now = kept(ckx, cid).stat()
        assert (now.st_ino, now.st_mtime_ns, now.st_nlink) == (first.st_ino, first.st_mtime_ns, 3)
    assert big.stat().st_nlink == 1
    ckx("rm", "experiment:a", "--force")
    ckx("check")


@pytest.mark.parametrize("fault", ["damage", "link", "mode"])
def test_only_a_sound_twin_is_shared(ckx, big, fault):
    record(ckx, "a")
    first = kept(ckx, "experiment:a")
    if fault == "damage":
        first.write_bytes(CONTENT[:-1] + b"?")
    elif fault == "link":
        first.unlink()
        first.symlink_to(big)
    else:
        first.chmod(0o755)
    record(ckx, "b")
    second = kept(ckx, "experiment:b")
    assert second.read_bytes() == CONTENT
    assert not second.is_symlink() and second.stat().st_nlink == 1


def test_an_archive_holds_it_once_and_every_entry_gets_it_back(ckx, other, big):
    for name in "abc":
        record(ckx, name)
    both, third = other.cwd / "both.zip", other.cwd / "third.zip"
    ckx("zip", "experiment:a", "experiment:b", f"--archive_name={both}")
    ckx("zip", "experiment:c", f"--archive_name={third}")
    assert both.stat().st_size < 6 * MIB
    other("unzip", both)
    other("unzip", third)
    assert len({kept(other, f"experiment:{name}").stat().st_ino for name in "abc"}) == 1
    other("add", "repo:sent", f"--zip={both}", "--trust")
    assert kept(other, "sent:experiment:b").stat().st_nlink == 2
    assert not list(other.home.glob(f"**/{REPEATS}"))
    other("check")
    big.unlink()
    assert means(other.json("replay", "sent:experiment:b"), "n") == [len(CONTENT)]


@pytest.mark.parametrize(
    "line",
    [
        "experiment/x/sources/a",
        "experiment/x/sources/a\t.ckr.json",
        "experiment/x/.cm/other.json\texperiment/x/sources/b",
        "experiment/x/sources/../../../../a\texperiment/x/sources/b",
    ],
)
def test_the_list_of_repeats_names_only_kept_files(ckx, line):
    with zipfile.ZipFile(ckx.cwd / "x.zip", "w") as archive:
        archive.writestr("experiment/x/.cm/meta.json", "{}")
        archive.writestr("experiment/x/sources/b", "b")
        archive.writestr(REPEATS, line + "\n")
    assert REPEATS in ckx.error("add", "repo:sent", "--zip=x.zip")


@pytest.mark.parametrize("filler", [b"0123456 \n", b"0123456 ,"])
def test_a_secret_is_found_where_two_pieces_meet(ckx, filler):
    secret = "made-up-value-of-a-token"
    start = (filler * MIB)[: MIB - 10] + b" "
    (ckx.cwd / "big").write_bytes(start + secret.encode() + b" " + filler * (MIB // 2))
    record(ckx)
    assert ckx.json("zip", "experiment:x")["with_secrets"] == []
    found = ckx.json("zip", "experiment:x", "--overwrite", env={"API_TOKEN": secret})
    assert found["with_secrets"] == ["experiment:x: big"]


@pytest.mark.parametrize("binary", [False, True])
def test_names_are_found_and_replaced_all_through_it(ckx, other, binary):
    lines = b"/home/somebody/a\n" + b"0123456789\n" * 9000
    content = lines * 55 + b"\0" * binary
    (ckx.cwd / "big").write_bytes(content)
    record(ckx)
    record(ckx, "y")
    assert "experiment:x: big" in ckx.json("zip", "experiment:x")["unchanged"]
    send(ckx, other, "experiment:y", "--anonymous", trust=True)
    (now,) = other.path("experiment:x").glob("sources/*")
    stand_in = now.read_bytes().split(b"\n")[0]
    assert b"somebody" not in stand_in and (len(stand_in) == len("/home/somebody/a")) == binary
    assert now.read_bytes() == content.replace(b"/home/somebody/a", stand_in)
    assert now.stat().st_nlink == 2
    other("check")
    assert means(other.json("replay", "experiment:y"), "n") == [now.stat().st_size]


def test_a_file_larger_than_memory_goes_through_every_command(ckx, other):
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (48 * MIB,) * 2)}
    if ckx.start("--version", **limit).wait() != 0:
        pytest.skip("a sanitizer needs more memory to start")
    os.truncate(ckx.write("big", "/home/somebody/a\n"), 65 * MIB)
    flags = ("--cmd=wc -c big", "--include=big", "--extract=n=(\\d+)", "--repetitions=1")
    ckx("benchmark", *flags, "--record_uoa=x", **limit)
    archive = other.cwd / "x.zip"
    ckx("zip", "experiment:x", "--anonymous", f"--archive_name={archive}", **limit)
    (ckx.cwd / "big").unlink()
    other("unzip", archive, "--trust", **limit)
    other("check", **limit)
    assert means(other.json("replay", "experiment:x", **limit), "n") == [65 * MIB]
