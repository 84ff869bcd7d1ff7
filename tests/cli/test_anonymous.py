"""Archives and reports leave out people and machines, and keep the figures."""

import gzip
import json
import shutil
import subprocess
import zipfile

import pytest
from driver import Ckx
from replay_support import (
    means,
    send,
    statuses,
)


def members(archive):
    with zipfile.ZipFile(archive) as opened:
        return b"\n".join(name.encode() + opened.read(name) for name in opened.namelist())


def test_an_anonymous_archive_names_nobody_and_still_replays(build, other, tmp_path):
    home = tmp_path / "people" / "quillon"
    ckx = Ckx(build / "ckx", home)
    ckx.env.update(HOME=str(home), USER="quillon", LD_LIBRARY_PATH="/home/zebedee/lib")
    ckx.write("quillon.txt", "n 5\n")
    script = f"#!/bin/sh\n# Quillon's, in {home}\ncat quillon.txt\nuname -n >&2\nexit $1\n"
    ckx.write("run.sh", script, executable=True)
    (ckx.cwd / "old.gz").write_bytes(gzip.compress(b"text"))
    flags = ["--include=*", "--extract=n=n (\\d)", "--repetitions=2", "--record_uoa=x"]
    ckx("benchmark", f"--cmd={ckx.cwd}/run.sh {{s}}", "--vary=s=0,77", *flags)
    (machine,) = [r["machine"] for r in ckx.json("show", "experiment:x")["recordings"]]
    secrets = [s.encode() for s in ("quillon", "zebedee", str(home), machine["id"])]
    secrets.append(json.dumps(machine["host"]).encode())
    ckx("zip", "experiment:x", "--archive_name=plain.zip", "--anonymous=no")
    assert all(secret in members(ckx.cwd / "plain.zip") for secret in secrets)

    warnings = send(ckx, other, "--anonymous").stderr
    assert "1 source or input file" in warnings and "inside compressed files" in warnings
    packed = members(other.cwd / "x.zip").lower()
    assert [secret for secret in secrets if secret.lower() in packed] == []
    other("check", "sent:experiment:x")
    result = other.json("replay", "experiment:x", "--trust", status=4)
    assert statuses(result) == ["ok", "unavailable"]
    assert result["variants"][0]["metrics"]["n"]["mean"] == 5


def test_real_ck_records_become_anonymous_and_keep_their_figures(ckx, other, data):
    original = data / "ck/experiments/request-iot-farm.zip"
    ckx("add", "repo:sent", f"--zip={original}")
    before = ckx.rows("sent:experiment:*")
    ckx("zip", "repo:sent", "--anonymous", f"--archive_name={other.cwd}/x.zip")
    for secret in (b"/home/user/", b"user@example.org"):
        assert secret in members(original) and secret not in members(other.cwd / "x.zip")
    other("add", "repo:sent", "--zip=x.zip")
    after = other.rows("sent:experiment:*")
    assert [row.get("execution_time") for row in after] == [
        row.get("execution_time") for row in before
    ]


ONCE = ["--extract=n=n (\\d)", "--repetitions=2", "--record_uoa=x"]


def person(build, tmp_path, name="quillon"):
    ckx = Ckx(build / "ckx", tmp_path / "people" / name)
    ckx.env.update(HOME=str(ckx.cwd.parent), USER=name, LOGNAME=name)
    return ckx


def split_archive(path):
    """The kept files' contents, and the names and contents of all else as one text."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    kept = [files.pop(name) for name in list(files) if "/sources/" in name]
    return kept, b"\n".join(name.encode() + content for name, content in files.items()).lower()


def set_host(ckx, cid, host):
    for path in ckx.path(cid).glob("recordings/*/recording.json"):
        header = json.loads(path.read_text())
        header["machine"].update(host=host, id=host.encode().hex().ljust(16, "0")[:16])
        path.write_text(json.dumps(header))


def test_by_default_names_leave_the_record_and_stay_in_the_sources(build, other, tmp_path):
    ckx = person(build, tmp_path)
    script = f"#!/bin/sh\n# in {ckx.cwd}\necho n 5; echo $USER >&2; exit $1\n"
    ckx.write("run.sh", script, executable=True)
    ckx.write("plain.txt", "nobody's")
    ckx("benchmark", f"--cmd={ckx.cwd}/run.sh {{s}}", "--vary=s=0,77", "--include=*", *ONCE)
    (machine,) = [r["machine"] for r in ckx.json("show", "experiment:x")["recordings"]]
    assert ckx.json("zip", "experiment:x")["unchanged"] == ["experiment:x: run.sh"]

    said = send(ckx, other).stdout
    assert "1 recording; 2 recorded sources" in said and said.endswith("  experiment:x: run.sh\n")
    kept, rest = split_archive(other.cwd / "x.zip")
    assert sorted(kept) == [script.encode(), b"nobody's"]
    for name in "quillon", "people", machine["id"], json.dumps(machine["host"]):
        assert name.lower().encode() not in rest
    other("check", "sent:experiment:x")
    result = other.json("replay", "experiment:x", "--trust", status=4)  # s=77 is skipped
    assert result["variants"][0]["metrics"]["n"]["mean"] == 5


@pytest.mark.parametrize("included", [True, False])
@pytest.mark.parametrize("folder", ["work", "..", "../../elsewhere"])
def test_a_file_under_the_home_is_found_by_a_replay(build, other, tmp_path, folder, included):
    ckx = person(build, tmp_path)
    home = ckx.cwd.parent
    job = ckx.write(home / "jobs/job.sh", "echo n 7\n")
    (home / folder).mkdir(exist_ok=True)
    flags = [f"--cmd=sh {job}", *[f"--include={job}"] * included]
    ckx("benchmark", *flags, *ONCE, cwd=home / folder)
    send(ckx, other, trust=True)
    assert b"quillon" not in split_archive(other.cwd / "x.zip")[1]
    other("check", "sent:experiment:x")
    # Called in the home folder, the script is one of the project's own.
    carried = included or folder == ".."
    if carried:
        job.unlink()
    assert means(other.json("replay", "experiment:x", env={"HOME": str(home)}), "n") == [7]
    if not carried:
        job.write_text("echo n 8\n")
        said = other("replay", "experiment:x", env={"HOME": str(home)}, status=1).stderr
        assert "job.sh" in said and "--bind" in said


@pytest.mark.parametrize("name", ["quillon.txt", "quillon/n.txt"])
def test_an_input_keeps_the_name_that_a_source_knows_it_by(build, other, tmp_path, name):
    ckx = person(build, tmp_path)
    ckx.write(name, "n 5\n")
    ckx.write("run.sh", f"cat {name}\n")
    ckx("benchmark", "--cmd=sh run.sh", f"--include={name}", "--include=run.sh", *ONCE)
    assert f"experiment:x: {name}\n" in send(ckx, other, trust=True).stdout
    assert b"people" not in split_archive(other.cwd / "x.zip")[1]
    assert means(other.json("replay", "experiment:x"), "n") == [5]


def test_a_programs_description_is_a_source(build, tmp_path):
    ckx = person(build, tmp_path)
    folder = ckx.add("program:quillon-mm", {"run_vars": {"DATA": f"{ckx.cwd}/data"}})
    assert ckx.json("zip", "program:*mm")["unchanged"] == ["program:quillon-mm: .cm/meta.json"]
    with zipfile.ZipFile(ckx.cwd / "ckr.zip") as archive:
        description = archive.read("program/quillon-mm/.cm/meta.json")
    assert description == (folder / ".cm/meta.json").read_bytes()


@pytest.mark.parametrize("name", ["seed", "round", "wall", "size", "stage", "echo", "ab"])
def test_a_name_that_the_record_needs_as_a_word_breaks_nothing(build, other, tmp_path, name):
    ckx = person(build, tmp_path, name)
    levels = ["--vary=stage=ab,cd", "--vary=node=1,2", "--metric=n"]
    before = ckx.json("benchmark", "--cmd=echo {stage} n {node}", *levels, *ONCE)
    rows = ckx.rows("experiment:x")
    send(ckx, other, trust=True)
    assert f"people/{name}".encode() not in split_archive(other.cwd / "x.zip")[1]
    other("check", "sent:experiment:x")
    unplaced = {"experiment": None, "machine": None}
    assert [row | unplaced for row in other.rows("experiment:x")] == [r | unplaced for r in rows]
    replayed = other.json("replay", "experiment:x")
    assert [v["factors"] for v in replayed["variants"]] == [
        v["factors"] for v in before["variants"]
    ]
    assert means(replayed, "n") == means(before, "n")


def test_levels_and_routes_that_name_nobody_stay(build, other, tmp_path):
    ckx = person(build, tmp_path)
    levels = ["--vary=user=reader,editor", "--vary=host=pinned", "--metric=n"]
    ckx("benchmark", "--cmd=echo n 1 {user} {host} /Users/1234", *levels, *ONCE)
    send(ckx, other, trust=True)
    rest = split_archive(other.cwd / "x.zip")[1]
    assert b"echo n 1 editor pinned /users/1234" in rest


@pytest.mark.parametrize("inline", [False, True])
def test_a_folder_of_the_home_is_still_searched(build, other, tmp_path, inline):
    ckx = person(build, tmp_path)
    home = ckx.cwd.parent
    ckx.write(home / "bin/expr", "#!/bin/sh\necho n 7\n", executable=True)
    path = f"PATH={home}/bin:/usr/bin:/bin"
    flags = [f"--cmd={path} expr 'n 1'"] if inline else ["--cmd=expr 'n 1'", f"--env.{path}"]
    ckx("benchmark", *flags, *ONCE)
    send(ckx, other, trust=True)
    assert means(other.json("replay", "experiment:x", env={"HOME": str(home)}), "n") == [7]


def test_a_name_in_a_command_is_warned_of(build, tmp_path):
    ckx = person(build, tmp_path)
    ckx("benchmark", "--cmd=echo quillon", "--repetitions=1", "--record_uoa=quillon-1")
    done = ckx("zip", "experiment:quillon-1")
    assert "a replay runs with its stand-in" in done.stderr and "experiment/anon1-1" in done.stdout


def test_what_a_run_printed_is_no_source(build, other, tmp_path):
    ckx = person(build, tmp_path)
    ckx("benchmark", "--cmd=printenv HOME", "--vary=env.A=1,2", "--same_output", *ONCE[1:])
    send(ckx, other)
    assert split_archive(other.cwd / "x.zip")[0] == [b"/home/anon1\n"]
    other("check", "sent:experiment:x")


def test_a_trace_loses_its_names_and_keeps_its_calls(build, other, tmp_path):
    ckx = person(build, tmp_path)
    source = "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\nint main(void) {"
    source += f'clBuildProgram(0, 0, 0, "-I{ckx.cwd}", 0, 0); }}'
    subprocess.run(["cc", ckx.write("p.c", source), "-o", ckx.cwd / "p", "-lOpenCL"], check=True)
    ckx("benchmark", "--cmd=./p", "--trace=opencl", *ONCE[1:])
    calls = ckx.json("trace", "experiment:x", "--calls")["calls"]
    assert b"quillon" in next(ckx.path("experiment:x").rglob("*.cltrace")).read_bytes()
    send(ckx, other)
    assert b"quillon" not in split_archive(other.cwd / "x.zip")[1]
    other("check", "sent:experiment:x")
    assert other.json("trace", "experiment:x", "--calls")["calls"] == calls


def test_records_too_large_for_memory_are_rewritten_too(build, tmp_path):
    ckx = person(build, tmp_path)
    sizes = [("x", 63), ("y", 2), ("z", 3)]
    fillers = {f"ckp-{i}.json": letter * (size << 20) for i, (letter, size) in enumerate(sizes)}
    ckx.add("experiment:x", {}, {name: f"quillon {text}" for name, text in fillers.items()})
    ckx("zip", "experiment:x")
    with zipfile.ZipFile(ckx.cwd / "ckr.zip") as archive:
        assert all(
            archive.read(f"experiment/x/{n}") == f"anon1 {t}".encode() for n, t in fillers.items()
        )
    assert not list(ckx.home.rglob("spool"))
    shutil.rmtree(ckx.home)


@pytest.mark.parametrize("hosts", [("marrow.lab.example", "parsnip"), ("ubuntu", "debian")])
@pytest.mark.parametrize("kind", ["html", "md", "svg"])
def test_a_report_names_nobody(build, tmp_path, kind, hosts):
    ckx = person(build, tmp_path, "quillon_q")
    for name, host in zip("ab", hosts, strict=True):
        commands = [f"--cmd=ls {ckx.cwd}", f"--cmd=ls {ckx.cwd}/{'long' * 200}"]
        ckx("benchmark", *commands, "--repetitions=2", f"--record_uoa={name}", status=1)
        set_host(ckx, f"experiment:{name}", host)

    def report(*flags):
        ckx(
            "report",
            "experiment:a",
            "experiment:b",
            "--by=experiment",
            f"--output=r.{kind}",
            *flags,
        )
        return (ckx.cwd / f"r.{kind}").read_text()

    names = ["quillon", "people", *(hosts if kind != "svg" else ())]
    plain, anonymous = report("--anonymous=no"), report()
    assert [name for name in names if name in plain] == names
    assert [name for name in names if name in anonymous] == []


def test_an_ssh_targets_short_name_goes_too(ckx, other, sshd, tmp_path):
    far = f'#!/bin/sh\nCKX_HOME={tmp_path}/far exec {ckx.program} "$@"\n'
    ckx.write(sshd.bin / "ckx", far, executable=True)
    ckx.env.update(sshd.env)
    ckx("benchmark", "--cmd=echo n 3", "--target=local", "--target=ssh://box", *ONCE)
    ckx("report", "experiment:x", "--output=r.md")
    assert "box" not in (ckx.cwd / "r.md").read_text()
    send(ckx, other, trust=True)
    rest = split_archive(other.cwd / "x.zip")[1]
    assert b"box" not in rest and f"{tmp_path}/far".encode() not in rest
    other("check", "sent:experiment:x")
    assert means(other.json("replay", "experiment:x", "--from=local"), "n") == [3]
