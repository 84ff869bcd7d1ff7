"""What gc frees and keeps, what rm says and asks, and many processes in one entry."""

import os
import pty
import shutil
import signal
import subprocess

import pytest
from driver import read_until, wait_until
from git_support import snapshot

WAITS = "--cmd=sh -c 'touch began; until [ -e go ]; do sleep 0.02; done'"


def disk_use(*paths):
    lines = subprocess.check_output(["du", "-cB1", *paths], text=True).splitlines()
    return int(lines[-1].split()[0])


def edit_and_install(ckx, text):
    (ckx.path("package:lib") / "install.sh").write_text(f'echo {text} >"$INSTALL_DIR/made"')
    return ckx.json("install", "package:lib")["install_location"]


@pytest.fixture
def program(ckx):
    """It uses a package, and waits for the file `go`."""
    ckx.add("package:lib", {"tags": ["mine"], "env": {"LIB": "$#install_dir#$"}})
    command = f"cd '{ckx.cwd}'; touch began; until [ -e go ]; do sleep 0.02; done"
    run = {"x": {"run_time": {"run_cmd_main": f'{command}; cat "$LIB/made"'}}}
    ckx.add(
        "program:p", {"no_compile": "yes", "run_deps": {"lib": {"tags": "mine"}}, "run_cmds": run}
    )
    return edit_and_install(ckx, "one")


def start_waiting(ckx, *what):
    process = ckx.start("benchmark", *what, "--repetitions=2", "--record_uoa=e")
    wait_until((ckx.cwd / "began").exists)
    return process


def test_gc_frees_what_it_says_and_no_record(ckx, program):
    ckx.write("go", "")
    ckx("benchmark", "program:p", "--repetitions=1")
    ckx("run", "program:p")
    current = edit_and_install(ckx, "two")
    before = snapshot(ckx.home)
    planned = ckx.json("gc", "--dry_run")
    paths = [item["path"] for item in planned["freed"]]
    assert {item["kind"] for item in planned["freed"]} == {"build", "working folder", "old install"}
    assert program in paths and planned["bytes"] == disk_use(*paths)
    assert snapshot(ckx.home) == before
    stored = snapshot(ckx.home / "repos")
    assert ckx.json("gc") == planned
    assert not any(map(os.path.exists, paths)) and os.path.exists(current)
    assert snapshot(ckx.home / "repos") == stored and snapshot(ckx.home / "cache") == {}
    assert ckx("gc").stdout == "Nothing to free.\n"
    assert ckx("run", "program:p").stdout == "two\n"


def test_gc_keeps_what_a_running_or_resumable_experiment_needs(ckx, program):
    process = start_waiting(ckx, "program:p")
    edit_and_install(ckx, "two")
    result = ckx.json("gc")
    assert (result["busy"], result["freed"]) == (True, [])
    process.send_signal(signal.SIGINT)
    process.communicate()
    result = ckx.json("gc")
    assert result["freed"] == [] and program in result["kept"] and len(result["kept"]) == 3
    edit_and_install(ckx, "one")
    ckx.write("go", "")
    assert "gone from the cache" not in ckx("resume").stderr
    assert ckx.json("gc")["kept"] == []


def test_gc_leaves_another_machines_draft_for_a_day(ckx):
    draft = ckx.add("dataset:a", {}).parent / ".cm/.draft-00000000-0"
    draft.mkdir()
    assert ckx.json("gc")["freed"] == []
    os.utime(draft, (0, 0))
    assert ckx.json("check")["findings"][0]["kind"] == "untidy"
    assert [item["path"] for item in ckx.json("gc")["freed"]] == [str(draft)]


def test_a_users_file_with_a_name_like_a_drafts_is_kept(ckx):
    notes = ckx.add("dataset:a", {}, {".draft-notes": "mine"}) / ".draft-notes"
    os.utime(notes, (0, 0))
    ckx("gc")
    ckx("check", "--repair")
    ckx("cp", "dataset:a", "b")
    assert (ckx.path("dataset:b") / notes.name).read_text() == notes.read_text()


def ask(ckx, *arguments):
    """Starts ckx on a terminal, and returns once it has asked."""
    terminal, other_end = pty.openpty()
    process = ckx.start(*arguments, stdin=other_end, stderr=other_end)
    os.close(other_end)
    return process, terminal, read_until(terminal, "[y/N]")


@pytest.mark.parametrize("answer, status", [("\n", 1), ("\x04", 1), ("Yes\n", 0)])
def test_rm_says_what_would_go_and_asks(ckx, answer, status):
    ckx("add", "repo:r")
    for _ in "ab":
        ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=e", "--record_repo=r")
    folder = ckx.add("dataset:d", {}, {"big": "x" * (3 << 20)})
    size = disk_use(ckx.path("experiment:e")) / 1024
    process, terminal, question = ask(ckx, "rm", "experiment:e", "dataset:d", "repo:r")
    question = question.replace("\xa0", " ")
    assert f"r:experiment:e (2 recordings, {size:.1f} KiB)" in question
    assert "local:dataset:d (3.0 MiB)" in question and "repo:r (1 entry, 2 recordings" in question
    os.write(terminal, answer.encode())
    assert process.wait() == status and folder.exists() == bool(status)


def test_rm_spares_a_recording_that_began_while_it_asked(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=e")
    remover, terminal, _ = ask(ckx, "rm", "experiment:e")
    recorder = start_waiting(ckx, WAITS)
    os.write(terminal, b"y\n")
    assert remover.wait() == 1
    read_until(terminal, "still being recorded")
    assert "still being recorded" in ckx.error("mv", "experiment:e", "f")
    ckx.write("go", "")
    assert recorder.wait() == 0 and len(ckx.rows("e")) == 3


def test_many_processes_create_and_record_into_one_entry(ckx):
    run = {"x": {"run_time": {"run_cmd_main": "echo $WHO"}}}
    ckx.add("program:p", {"no_compile": "yes", "run_cmds": run}, {"notes": "shared\n"})
    ckx.write("log.csv", "who\n100\n100\n")
    flags = ["program:p", "--repetitions=3", "--extract=who=(.+)"]
    commands = [["benchmark", *flags, f"--env.WHO={n}"] for n in range(16)]
    commands += [["import", "log.csv"]] * 4
    writers = [
        ckx.start(*command, "--record_uoa=e", f"--tags=t{n}") for n, command in enumerate(commands)
    ]
    while any(writer.poll() is None for writer in writers):
        ckx("check", "--repair")
        ckx("gc")
    assert [writer.communicate()[1] for writer in writers if writer.returncode] == []
    assert sorted(row["who"] for row in ckx.rows("e")) == sorted([*range(16)] * 3 + [100] * 8)
    assert set(ckx.json("load", "experiment:e")["dict"]["tags"]) == {f"t{n}" for n in range(20)}
    result = ckx.json("check")
    assert (result["recordings"], result["findings"]) == (20, [])


def test_gc_on_a_host_keeps_finished_runs_that_have_not_gone_home(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=2", "--record_uoa=e")
    (recording,) = ckx.path("experiment:e").glob("recordings/*")
    undelivered, unstarted = ckx.home / "cache/served" / recording.name, ckx.home / "cache/served/x"
    shutil.copytree(recording, undelivered / "recordings" / recording.name)
    (unstarted / "bundle").mkdir(parents=True)
    before = snapshot(undelivered)
    result = ckx.json("gc")
    assert [item["path"] for item in result["freed"]] == [str(unstarted)]
    assert result["kept"] == [str(undelivered)] and snapshot(undelivered) == before
