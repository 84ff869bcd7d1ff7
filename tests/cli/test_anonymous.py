"""`zip --anonymous` leaves out people and machines, and keeps the figures."""

import gzip
import json
import zipfile

from driver import Ckx
from replay_support import (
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
    ckx("zip", "experiment:x", "--archive_name=plain.zip")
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
