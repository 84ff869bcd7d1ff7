"""A target gets a plan's secrets without their being stored, here or there."""

import shlex

import pytest
from driver import wait_until
from secret_support import files_under, header_of
from target_support import journal

TOKEN, PASSWORD = "made-up-7-token-not-real", 'made-up-7 it\'s $no, "password"'
SUPPLIED = {"API_TOKEN": TOKEN, "PASSWORD": PASSWORD}
# The second run waits, unless the folder `open` is there.
JOB = """printf '%s|%s|%s\\n' "$1" "$API_TOKEN" "$CKX_TASK_SECRETS" >>"$LOG"
[ $(wc -l <"$LOG") = 1 ] || [ -d "$LOG.open" ] || sleep 60
echo "{\\"note\\": \\"with $API_TOKEN\\"}" >"$CKX_TIMER_FILE"
"""
ONE_RUN = f"--password={PASSWORD}|{TOKEN}|"


@pytest.fixture(params=["ssh", "slurm"])
def target(request, ckx, tmp_path):
    """Its flags. A host's home is beside this one."""
    server = request.getfixturevalue("sshd" if request.param == "ssh" else "slurm")
    ckx.env.update(server.env)
    if request.param == "slurm":
        yield ["--target=slurm", "--sbatch=--export=PATH,CKX_HOME,ASAN_OPTIONS"]
        server.drain()
        return
    far = shlex.join(["env", f"CKX_HOME={tmp_path / 'far home'}", str(ckx.program)])
    script = ckx.write(tmp_path / "far", f'#!/bin/sh\nexec {far} "$@"\n', executable=True)
    yield [f"--target=ssh://box,ckx={script}"]
    server.drop_connections()


def stored(tmp_path):
    return [
        name
        for home in tmp_path.glob("* home")
        for name, content in files_under(home).items()
        if b"made-up-7" in content
    ]


def test_a_plan_with_secrets_runs_resumes_and_replays(ckx, target, tmp_path):
    log = tmp_path / "log"
    ckx.write("job", JOB)
    process = ckx.start(
        "benchmark",
        f"--cmd=sh job --password={shlex.quote(PASSWORD)}",
        f"--env.API_TOKEN={TOKEN}",
        f"--env.LOG={log}",
        "--include=job",
        "--repetitions=3",
        "--record_uoa=e",
        *target,
    )
    wait_until(lambda: log.exists() and len(log.read_text().splitlines()) == 2)
    assert stored(tmp_path) == []
    process.terminate()
    process.communicate()
    ckx("cancel", "experiment:e")
    log.with_suffix(".open").mkdir()
    assert log.read_text().splitlines() == [ONE_RUN] * 2

    log.unlink()
    error = ckx.start("resume", "experiment:e", env={"API_TOKEN": TOKEN}).communicate()[1]
    assert "needs the secret PASSWORD" in error and not log.exists()
    ckx("resume", "experiment:e", f"--env.PASSWORD={PASSWORD}", env={"API_TOKEN": TOKEN})
    assert log.read_text().splitlines() == [ONE_RUN] * 2
    entry = ckx.path("experiment:e")
    assert [line["timer"]["note"] for line in journal(entry)] == ["with %secret:API_TOKEN%"] * 3
    assert header_of(entry)["plan"]["env"]["API_TOKEN"] == "%secret:API_TOKEN%"

    log.unlink()
    assert "API_TOKEN" in ckx.error("replay", "experiment:e", *target, status=2)
    assert not log.exists()
    ckx("replay", "experiment:e", *target, env=SUPPLIED)
    assert log.read_text().splitlines() == [ONE_RUN] * 3
    assert stored(tmp_path) == []


def test_each_target_has_its_own_secret_and_a_program_its_own(ckx, target, tmp_path):
    log = tmp_path / "log"
    run = {"default": {"run_time": {"run_cmd_main": 'echo "$API_TOKEN $DB_PASSWORD" >>"$LOG"'}}}
    variables = {"DB_PASSWORD": "made-up-7-of-the-program", "LOG": str(log)}
    ckx.add("program:p", {"no_compile": "yes", "run_vars": variables, "run_cmds": run})
    there, here = f"{target[0]},env.API_TOKEN={TOKEN}1", f"--target=local,env.API_TOKEN={TOKEN}2"
    ckx("benchmark", "program:p", there, here, *target[1:], "--repetitions=1")
    lines = sorted(log.read_text().splitlines())
    assert lines == [f"{TOKEN}{n} made-up-7-of-the-program" for n in (1, 2)]
    assert stored(tmp_path) == ["repos/local/program/p/.cm/meta.json"]


def test_slurm_has_no_secret_in_a_job_or_its_script(ckx, slurm):
    ckx.env.update(slurm.env)
    flags = [f"--cmd=true --token={TOKEN}", "--repetitions=1", "--record_uoa=e", "--detach"]
    ckx("benchmark", *flags, "--target=slurm", "--sbatch=--hold")
    job = slurm("squeue", "-h", "-o", "%F").split()[0]
    script = slurm("scontrol", "write", "batch_script", job, "-")
    assert "__task" in script and TOKEN not in script + slurm("scontrol", "show", "job", job)
    assert stored(ckx.home.parent) == []
    slurm("scontrol", "release", job)
    # Tasks that have been submitted need nothing more.
    assert ckx.json("resume", "experiment:e")["variants"][0]["status"] == "ok"
