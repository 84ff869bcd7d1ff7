"""Nothing in someone else's record runs before the user has seen it and agreed."""

import hashlib
import json
import os
import pty
import shutil
import subprocess

import pytest
from driver import read_until
from replay_support import record_costs, send


@pytest.mark.parametrize("way", ["add", "unzip", "copy"])
def test_an_imported_record_is_shown_and_needs_consent(ckx, other, tmp_path, way):
    ran = tmp_path / "ran"
    ckx(
        "benchmark",
        f"--cmd=touch {ran}",
        "--prepare=sync -d .",
        "--repetitions=1",
        "--record_uoa=x",
    )
    ran.unlink()
    ckx("zip", "experiment:x", f"--archive_name={other.cwd}/x.zip")
    other(*(["unzip", "x.zip"] if way == "unzip" else ["add", "repo:sent", "--zip=x.zip"]))
    if way == "copy":
        other("cp", "sent:experiment:x", "local:experiment:x")
    refusal = other.error("replay", "experiment:x")
    assert f"touch {ran}" in refusal and "sync -d ." in refusal and "--trust" in refusal
    assert f"touch {ran}" in other("replay", "experiment:x", "--dry_run").stdout
    for answer, status in (("n", 1), ("y", 0)):
        assert not ran.exists()
        terminal, other_end = pty.openpty()
        os.write(terminal, f"{answer}\n".encode())
        other("replay", "experiment:x", stdin=other_end, stderr=other_end, status=status)
        os.close(other_end)
        read_until(terminal, f"touch {ran}")
    assert ran.exists()


def edit_header(ckx, change):
    (path,) = ckx.path("experiment:x").glob("recordings/*/recording.json")
    header = json.loads(path.read_text())
    change(header)
    path.write_text(json.dumps(header))


def test_a_record_that_changed_needs_consent_again_and_shows_its_real_command(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=x")
    edit_header(ckx, lambda header: header["plan"].update(cmd="touch changed"))
    assert "touch changed" in ckx.error("replay", "experiment:x")


def test_nothing_of_an_imported_soft_entry_runs_before_consent(ckx, other, tmp_path):
    probe = f"1.0; touch {tmp_path}/probed"
    rules = {"soft_file": {"linux": "echo"}, "soft_version_cmd": probe}
    ckx.add("soft:s", {"tags": ["s"], "customize": rules})
    run_cmds = {"default": {"run_time": {"run_cmd_main": "true"}}}
    ckx.add(
        "program:p", {"no_compile": "yes", "run_deps": {"s": {"tags": "s"}}, "run_cmds": run_cmds}
    )
    ckx("benchmark", "program:p", "--repetitions=1", "--record_uoa=x")
    send(ckx, other)
    (tmp_path / "probed").unlink()
    assert probe in other("replay", "experiment:x", "--dry_run").stdout
    assert probe in other.error("replay", "experiment:x")
    assert not (tmp_path / "probed").exists()


def test_damaged_sources_and_names_that_lead_outside_are_refused(ckx):
    record_costs(ckx, 2, 1)
    (kept,) = (ckx.path("experiment:x") / "sources").iterdir()
    entry = {"program:p": {"../../outside": kept.name}}
    kept.write_text("changed")
    assert "is damaged" in ckx.error("replay", "experiment:x")
    edit_header(ckx, lambda header: header.update(sources=entry))
    assert "leads outside" in ckx.error("replay", "experiment:x", "--trust")


@pytest.mark.parametrize("way", ["unzip", "pull"])
def test_an_imported_search_that_stopped_between_stages_needs_consent(ckx, other, tmp_path, way):
    ran, remote = tmp_path / "ran", tmp_path / "team.git"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    for member in (ckx, other):
        member("add", "repo:team", f"--url={remote}")
    flags = ("--vary=n=3,2,1", "--extract=cost=(\\d)", "--metric=cost", "--repetitions=2")
    into = ("--record_repo=team", "--record_uoa=x")
    ckx("benchmark", f"--cmd=touch {ran}; echo {{n}}", *flags, "--confirm", *into)
    shutil.rmtree(max(ckx.path("experiment:x").glob("recordings/*")))
    ran.unlink()
    if way == "unzip":
        ckx("zip", "experiment:x", f"--archive_name={other.cwd}/x.zip")
        other("unzip", "x.zip")
    else:
        ckx("commit", "repo:team")
        ckx("push", "repo:team")
        other("pull", "repo:team")

    assert "--trust" in other.error("resume", "experiment:x")
    assert not ran.exists()
    other("resume", "experiment:x", "--trust")
    assert ran.exists()
    ckx("resume", "experiment:x")


def test_the_commands_of_a_description_in_utf16_are_shown_too(ckx):
    run = {"run_cmds": {"x": {"run_time": {"run_cmd_main": "echo unseen"}}}, "no_compile": "yes"}
    ckx.add("program:p", run)
    ckx("benchmark", "program:p", "--repetitions=1", "--record_uoa=x")
    content = (ckx.path("program:p") / ".cm/meta.json").read_text().encode("utf-16")
    digest = hashlib.sha256(content).hexdigest()
    (ckx.path("experiment:x") / "sources" / digest).write_bytes(content)
    changed = {".cm/meta.json": digest}
    edit_header(ckx, lambda header: header["sources"]["program:p"].update(changed))
    assert "echo unseen" in ckx.error("replay", "experiment:x")


def test_a_damaged_seed_is_refused_and_not_replaced(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=x")
    edit_header(ckx, lambda header: header.update(seed=["7"]))
    assert "seed" in ckx.error("replay", "experiment:x", "--trust")
