"""--stdin, --cold and --keep."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import zipfile

import pytest

ONCE = "--repetitions=1"
LINES = ["--cmd=wc -l", r"--extract=lines=(\d+)"]
CACHED = """
import ctypes, mmap, sys
with open(sys.argv[1], "r+b") as file:
    pages = mmap.mmap(file.fileno(), 0)
    flags = ctypes.create_string_buffer(len(pages) // mmap.PAGESIZE)
    start = ctypes.byref(ctypes.c_char.from_buffer(pages))
    assert ctypes.CDLL(None).mincore(start, ctypes.c_size_t(len(pages)), flags) == 0
    print("cached", sum(flag & 1 for flag in flags.raw) / len(flags))
"""


def reason(ckx, *arguments):
    result = ckx.json("benchmark", "--cmd=touch ran", *arguments, ONCE, status=1)
    assert not (ckx.cwd / "ran").exists()
    return result["variants"][0]["reason"]


def is_in_memory(folder):
    return subprocess.check_output(["stat", "-fc%T", folder], text=True).strip() == "tmpfs"


def exported(ckx, cid, *arguments):
    files = ckx.json("export", cid, "--files=out", *arguments)["files"]
    return {(file["round"], file["name"]): (ckx.cwd / file["path"]).read_text() for file in files}


def test_each_run_reads_its_input_from_the_start(ckx):
    ckx.write("two", "a\nb\n")
    ckx.write("three", "a\nb\nc\n")
    arguments = ["--vary=stdin=two,three,", "--prepare=cat >>eaten", "--repetitions=3"]
    result = ckx.json("benchmark", *LINES, *arguments)
    lines = [variant["metrics"]["lines"] for variant in result["variants"]]
    assert [(each["min"], each["max"]) for each in lines] == [(2, 2), (3, 3), (0, 0)]
    assert (ckx.cwd / "eaten").read_text() == ""


def test_the_input_is_recorded(ckx):
    for text in ("a\n", "a\nb\n"):
        path = ckx.write("my input", text)
        ckx("benchmark", *LINES, "--stdin=my input", "--repetitions=2", "--record_uoa=e")
    assert len(ckx.json("show", "experiment:e", "--recording=all")["variants"]) == 2
    path.rename(ckx.cwd / "moved")
    assert "the record lacks my input" in ckx("replay", "experiment:e", status=1).stderr
    ckx.start("replay", "experiment:e", "--bind=my input=moved", "--record_uoa=again").communicate()
    assert [row["lines"] for row in ckx.rows("experiment:again")] == [2, 2]


def test_an_input_must_be_a_file(ckx):
    os.mkfifo(ckx.cwd / "pipe")
    assert "not a regular file" in reason(ckx, "--stdin=pipe")
    assert "No such file" in reason(ckx, "--stdin=absent")


def test_cold_files_are_not_cached(ckx):
    if is_in_memory(ckx.cwd):
        pytest.skip("the tests' folder is in memory")
    ckx.write("cached.py", CACHED)
    result = ckx.json(
        "benchmark",
        "--prepare=mkdir -p data/deep; head -c 1048576 /dev/urandom >data/deep/file",
        f"--cmd={sys.executable} -S cached.py data/deep/file",
        r"--extract=cached=cached (\S+)",
        "--vary=cold=,da*",
        "--repetitions=2",
    )
    warm, cold = (variant["metrics"]["cached"] for variant in result["variants"])
    assert warm["min"] > 0.5 and cold["max"] <= 0.01


def test_what_cannot_be_made_cold_is_not_run(ckx):
    assert "matches no file" in reason(ckx, "--cold=*.absent")
    if not is_in_memory("/dev/shm"):
        pytest.skip("there is no tmpfs")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        pathlib.Path(folder, "file").write_bytes(b"x" * 65536)
        assert "stays in the page cache" in reason(ckx, f"--cold={folder}")


def test_each_runs_files_come_back(ckx):
    ckx.write("logs/old.txt", "from before")
    command = (
        "--cmd=echo x >>count; n=$(wc -l <count); echo $n >'logs/a b_c.txt';"
        ' [ $n = 2 ] || echo once >logs/once.txt; echo $n >"$CKX_RUN_DIR/own"'
    )
    keep = ["--keep=logs/*.txt", "--keep=$CKX_RUN_DIR/*"]
    cid = ckx.json("benchmark", command, *keep, "--repetitions=2")["experiment"]
    assert exported(ckx, cid) == {
        (0, "logs/a b_c.txt"): "1\n",
        (0, "logs/once.txt"): "once\n",
        (0, "own"): "1\n",
        (1, "logs/a b_c.txt"): "2\n",
        (1, "own"): "2\n",
    }
    assert "is there already" in ckx.error("export", cid, "--files=out")


def test_what_is_not_kept(ckx):
    ckx.write("elsewhere", "not the run's")
    command = (
        "--cmd=mkdir o; echo A=1 >o/.env; ln -s ../elsewhere o/link; seq 10000 >o/large;"
        " echo got $API_TOKEN >o/log"
    )
    arguments = ["--keep=o", "--keep_limit=0.01", "--env.API_TOKEN=hunter2hunter2", ONCE]
    said = ckx("benchmark", command, *arguments, "--record_uoa=e").stderr
    assert "o/.env: it looks private" in said and "leaves out o/large" in said
    ((key, text),) = exported(ckx, "experiment:e").items()
    assert key == (0, "o/log") and text.startswith("got ") and "hunter2" not in text


def test_keeping_nothing_is_said(ckx):
    said = ckx("benchmark", "--cmd=true", "--keep=*.log", ONCE, "--record_uoa=e").stderr
    assert "--keep matches no file" in said
    assert "kept no files" in ckx.error("export", "experiment:e", "--files=out")


def test_a_stored_name_cannot_lead_out_of_the_folder(ckx):
    cid = ckx.json("benchmark", "--cmd=echo 1 >f", "--keep=f", ONCE)["experiment"]
    (stored,) = ckx.path(cid).glob("*.traces/0/*")
    stored.with_name("kept..._2f.._2f.._2fescaped").write_text("x")
    assert exported(ckx, cid) == {(0, "f"): "1\n"}
    assert not (ckx.cwd / "escaped").exists()


def test_files_come_home_from_a_target_and_travel_in_an_archive(ckx, other):
    ckx.write("input", "served\n")
    server = ["--serve=cp input copy; touch up; exec sleep 600", "--ready=test -f up"]
    arguments = [
        "--cmd=cat - copy >log",
        "--stdin=input",
        "--include=input",
        "--keep=log",
        ONCE,
        "--record_uoa=e",
    ]
    ckx("benchmark", *server, *arguments, "--target=local,env.A=1")
    ckx("check")
    ckx("zip", "experiment:e", f"--archive_name={other.cwd}/e.zip")
    other("add", "repo:theirs", "--zip=e.zip")
    other("check")
    assert exported(other, "experiment:e") == {(0, "log"): "served\nserved\n"}

    (stored,) = ckx.path("experiment:e").glob("*.traces/0/*")
    stored.write_text("changed")
    assert stored.name in json.dumps(ckx.json("check", status=1))


def test_no_secret_is_kept_in_a_name_in_gzip_or_in_utf16(ckx):
    token = "zq81Hx7PwLm3Vt9RkQ"
    ckx.env["API_TOKEN"] = token
    command = (
        '--cmd=echo "$API_TOKEN" | gzip >a.log.gz; echo x >"n-$API_TOKEN.log";'
        ' for to in UTF-16 UTF-16BE; do echo "$API_TOKEN" | iconv -t $to >$to.log; done;'
        " echo fine | gzip >fine.log.gz; echo fine | iconv -t UTF-16 >fine.log"
    )
    said = ckx("benchmark", command, "--keep=*.log*", ONCE, "--record_uoa=e").stderr
    assert "it holds a secret" in said and token not in said
    said = ckx("zip", "experiment:e", "--archive_name=e.zip").stdout
    assert "3 kept files" in said and "trace" not in said
    assert "Not searched for secrets or names: 2 kept files" in said
    with zipfile.ZipFile(ckx.cwd / "e.zip") as archive:
        assert token not in str(archive.namelist())
    files = ckx.json("export", "experiment:e", "--files=out")["files"]
    assert sorted(file["name"][:2] for file in files) == ["fi", "fi", "n-"]


def test_a_link_to_a_private_folder_does_not_make_it_public(ckx):
    ckx.write("h/.ssh/config", "")
    (ckx.cwd / "lnk").symlink_to("h/.ssh")
    arguments = ["--cmd=echo PRIV >>lnk/config", "--keep=lnk/*", ONCE, "--record_uoa=e"]
    assert "leaves out lnk/config: it looks private" in ckx("benchmark", *arguments).stderr
    assert not list(ckx.cwd.parent.rglob("kept.*"))
