"""Each limit in docs/reference/limits.md that no other file tests: a refusal must name it."""

import json
import os
import shutil
import struct
import subprocess
import zipfile

import pytest

ENTRY = "experiment/e/.cm/meta.json"
GIB = 1 << 30


def sparse(path, size):
    path.touch()
    os.truncate(path, size)
    return path


def one_member(ckx, name=ENTRY):
    """The bytes of a zip: its member, its directory, and its end record."""
    with zipfile.ZipFile(ckx.cwd / "a.zip", "w") as archive:
        archive.writestr(name, "{}")
    whole = (ckx.cwd / "a.zip").read_bytes()
    start = whole.index(b"PK\1\2")
    return whole[:start], whole[start:-22], whole[-22:]


def refusal(ckx):
    error = ckx.error("add", "repo:r", "--zip=a.zip")
    assert not (ckx.home / "repos/r").exists()
    return error


@pytest.mark.parametrize("zip64", [False, True])
def test_members_are_counted_before_any_is_read(ckx, zip64):
    """Every header here leads to one member, so only the directory can tell."""
    count = 2_000_001
    member, header, _ = one_member(ckx, "a")
    size, start = len(header) * count, len(member)
    end = struct.pack("<4sHHHHIIH", b"PK\5\6", 0, 0, count % 65536, count % 65536, size, start, 2)
    wide = struct.pack("<4sQHHIIQQQQ", b"PK\6\6", 44, 45, 45, 0, 0, count, count, size, start)
    wide += struct.pack("<4sIQI", b"PK\6\7", 0, start + size, 1)
    (ckx.cwd / "a.zip").write_bytes(member + header * count + wide * zip64 + end + b"hi")
    assert "at most 2000000 members" in refusal(ckx)
    (ckx.cwd / "a.zip").unlink()


def test_what_an_archive_unpacks_to(ckx):
    with zipfile.ZipFile(ckx.cwd / "a.zip", "w") as archive:
        for number in range(5):
            archive.writestr(f"{ENTRY}{number}", "")
    whole = bytearray((ckx.cwd / "a.zip").read_bytes())
    for signature, offset in ((b"PK\3\4", 22), (b"PK\1\2", 24)):
        at = -1
        while (at := whole.find(signature, at + 1)) >= 0:
            struct.pack_into("<I", whole, at + offset, 4 * GIB - 2)
    (ckx.cwd / "a.zip").write_bytes(whole)
    assert "at most 16 GiB" in refusal(ckx)


def test_an_archives_own_size(ckx):
    sparse(ckx.cwd / "a.zip", 16 * GIB + 1)
    assert "limit of 16 GiB" in refusal(ckx)


def test_a_members_name(ckx):
    one_member(ckx, "/".join(["n" * 200] * 6))
    assert "at most 1024 bytes" in refusal(ckx)


def test_an_archives_list_of_checksums(ckx):
    member, header, end = map(bytearray, one_member(ckx, ".cm/ckx-sha256sums"))
    struct.pack_into("<I", member, 22, GIB)
    struct.pack_into("<I", header, 24, GIB)
    (ckx.cwd / "a.zip").write_bytes(member + header + end)
    assert "limit of 512 MiB" in refusal(ckx)


def test_an_entrys_name_folders_and_bases(ckx):
    folder = ckx.add("dataset:" + "n" * 200, {})
    assert "at most 200 characters" in ckx.error("add", "dataset:" + "n" * 201, status=2)
    (folder / ("d/" * 33)).mkdir(parents=True)
    assert "more than 32 deep" in ckx.error("zip", "dataset:n*")
    (folder / ".cm/meta.json").write_text(json.dumps({"_base_entry": folder.name}))
    assert "_base_entry leads in a circle" in ckx.error("load", "dataset:n*")


def test_zip_says_what_it_leaves_out(ckx):
    folder = ckx.add("dataset:d", {}, {"kept": "1"})
    (folder / "broken").symlink_to("gone")
    os.mkfifo(folder / "pipe")
    said = ckx("zip", "dataset:d", "--archive_name=d.zip").stderr
    assert "d/broken was left out: it is a broken link to gone" in said
    assert "d/pipe was left out: it is not a plain file" in said
    assert "dataset/d/kept" in zipfile.ZipFile(ckx.cwd / "d.zip").namelist()


def test_json_size_depth_and_values(ckx):
    meta = ckx.add("dataset:d", {}) / ".cm/meta.json"
    meta.write_text('{"a":' + "[" * 199 + "]" * 199 + "}")
    ckx("load", "dataset:d")
    meta.write_text('{"a":' + "[" * 200 + "]" * 200 + "}")
    assert "nested more than 200 deep" in ckx.error("load", "dataset:d")
    meta.write_text("[" + "," * 30_000_001)
    assert "limit of 30000000 values" in ckx.error("load", "dataset:d")
    sparse(meta, GIB // 2 + 1)
    assert "larger than the limit of 512" in ckx.error("load", "dataset:d")
    meta.unlink()


def test_an_imported_files_size(ckx):
    assert "larger than the limit" in ckx.error("import", sparse(ckx.cwd / "a.csv", GIB // 2 + 1))


def journal_of_one_run(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=e")
    (journal,) = ckx.path("experiment:e").glob("recordings/*/journal.jsonl")
    return journal


def test_a_journals_line(ckx):
    sparse(journal_of_one_run(ckx), 4 * GIB)
    assert "line longer than the limit of 512 MiB" in ckx.error("show", "experiment:e")


def test_empty_cells_of_a_record(ckx):
    run = {"variant": 0, "round": 0, "status": "ok"}
    wide = {**run, "metrics": {f"m{number}": 1 for number in range(10_000)}}
    journal_of_one_run(ckx).write_text((json.dumps(run) + "\n") * 5_001 + json.dumps(wide) + "\n")
    error = ckx.error("show", "experiment:e")
    assert "line 5002" in error
    assert "more than 50000000 cells would be empty" in error


def test_a_variant_takes_100000_repetitions(ckx):
    lines = (
        f'{{"variant":0,"round":{n},"status":"ok","metrics":{{"execution_time":{1 + n % 2}}}}}\n'
        for n in range(100_000)
    )
    journal_of_one_run(ckx).write_text("".join(lines))
    figures = ckx.json("show", "experiment:e")["variants"][0]["metrics"]["execution_time"]
    assert (figures["n"], figures["mean"]) == (100_000, pytest.approx(1.5))


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


PLANS = {
    "limit of 16 MiB": lambda: {"description": "x" * (16 << 20)},
    "nested more than 100 deep": lambda: {"unit": nested(100)},
    "at most 1000 factors": lambda: {"vary": {f"env.V{n}": [1] for n in range(1001)}},
    "at most 100000 levels in all": lambda: {"vary": {f"env.V{n}": "1..10000" for n in range(11)}},
    "at most 100000 levels": lambda: {"vary": {"env.V": "1," * 100_001}},
    "limit of 100000 members": lambda: {"exclude": [{}] * 100_001},
    "limit of 10000 members": lambda: {"env": {f"V{n}": 1 for n in range(10_001)}},
    "a plan may have at most 10000": lambda: {"vary": {"env.A": "1..101", "env.B": "1..100"}},
    "limit of 256 MiB": lambda: {"env": {"A": "x" * 30_000}, "vary": {"env.B": "1..10000"}},
    "from 1 to 10000000": lambda: {"repetitions": 10_000_001},
}


@pytest.mark.parametrize("cause", PLANS)
def test_a_plans_size(ckx, cause):
    meta = ckx.add("experiment:p", {}) / ".cm/meta.json"
    meta.write_text(json.dumps({"plan": {"cmd": "touch ran", **PLANS[cause]()}}))
    process = ckx.start("run", "experiment:p")
    assert cause in process.communicate()[1]
    assert process.returncode in (1, 2)
    assert not (ckx.cwd / "ran").exists()


def reason(ckx, *flags):
    ckx("benchmark", *flags, "--repetitions=1", "--record_uoa=e", status=1)
    (row,) = ckx.rows("experiment:e")
    assert row["status"] == "failed"
    return row["reason"]


# A hole counts as output, and takes no room.
FLOOD = "truncate -s 3G /dev/std{}"


@pytest.mark.parametrize(
    "flags",
    [
        [f"--cmd={FLOOD.format('out')}; sleep 600"],
        [f"--cmd={FLOOD.format('err')}; sleep 600", "--timeout=500"],
        [f"--cmd={FLOOD.format('out')}; true"],
        ["--cmd=true", f"--prepare={FLOOD.format('out')}; sleep 600"],
    ],
)
def test_endless_output_is_stopped(ckx, flags):
    assert "output passed the limit of 2 GiB" in reason(ckx, *flags)


def test_endless_output_of_a_build_is_stopped(ckx):
    error = ckx.error("benchmark", "--cmd=true", f"--build={FLOOD.format('out')}; sleep 600")
    assert "output passed the limit of 2 GiB" in error


def test_output_under_the_limit_is_no_failure(ckx):
    ckx("benchmark", "--cmd=truncate -s 20M /dev/stdout; sleep 0.6", "--repetitions=1")


def test_output_stops_before_a_small_disk_is_full(ckx):
    """The hole is more than three quarters of this disk, as written output would be."""
    unshare = ["unshare", "--mount", "--map-root-user"]
    mount = 'mkdir -p "$CKX_HOME/cache" && mount -t tmpfs -o size=8m none "$CKX_HOME/cache"'
    if not shutil.which("unshare") or subprocess.call([*unshare, "sh", "-c", mount], env=ckx.env):
        pytest.skip("no private mounts here")
    command = [ckx.program, "benchmark", "--cmd=truncate -s 30M /dev/stdout; sleep 600"]
    done = subprocess.run(
        [*unshare, "sh", "-c", f'{mount} && exec "$@"', "-", *command, "--repetitions=1"],
        env=ckx.env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert "was about to fill the disk" in done.stdout + done.stderr


def test_matches_of_an_extractor(ckx):
    assert "limit of 1000000 times" in reason(ckx, "--cmd=seq 1000001", r"--extract=n=(\d+)")


@pytest.mark.parametrize(
    ("command", "cause"),
    [("cp deep", "nested more than 100 deep"), ("truncate -s 65M", "larger than the limit of 64")],
)
def test_a_timer_file_cannot_spoil_its_record(ckx, command, cause):
    ckx.write("deep", json.dumps(nested(200)))
    assert cause in reason(ckx, f'--cmd={command} "$CKX_TIMER_FILE"')
