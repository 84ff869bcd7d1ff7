"""--target=ssh://HOST, against a private sshd."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import zipfile

import pytest
from driver import is_running, wait_until
from servers import children
from target_support import check_awkward_arguments, gated_command, journal, rounds_by, starts

BOX = "--target=ssh://box"


def install(sshd, name, script):
    path = sshd.bin / name
    path.write_text(script)
    path.chmod(0o755)
    return path


@pytest.fixture
def far(ckx, sshd, tmp_path):
    """Puts ckx on the host's PATH, with a home of its own, which is given."""
    home = tmp_path / "far home"
    variables = {name: ckx.env[name] for name in ("ASAN_OPTIONS", "G_DEBUG", "POCL_CACHE_DIR")}
    words = [f"{name}={value}" for name, value in {**variables, "CKX_HOME": home}.items()]
    command = shlex.join(["env", *words, str(ckx.program)])
    install(sshd, "ckx", f'#!/bin/sh\nprintf "Welcome\\nno newline"\nexec {command} "$@"\n')
    ckx.env.update(sshd.env)
    yield home
    sshd.drop_connections()


def nothing_is_left(ckx, far):
    folders = (ckx.home / "dispatches", far / "cache/served", far / "cache/work")
    return not [path for folder in folders for path in folder.glob("*")]


def test_a_server_runs_there_and_kept_files_come_home(ckx, far):
    ckx.write("input", "served\n")
    server = ["--serve=cp input copy; touch up; exec sleep 600", "--ready=test -f up"]
    run = ["--cmd=cat - copy >'a log'", "--stdin=input", "--include=input", "--keep=*log"]
    result = ckx.json("benchmark", *server, *run, "--repetitions=1", BOX)
    assert "server.peak_rss" in result["variants"][0]["metrics"]
    assert not (ckx.cwd / "a log").exists()
    (file,) = ckx.json("export", result["experiment"], "--files=out")["files"]
    assert (ckx.cwd / file["path"]).read_text() == "served\nserved\n"


def test_a_program_is_built_there_and_its_record_comes_home(ckx, far):
    source = '#include <stdio.h>\nint main(void) { printf("cost %d in %s\\n", COST, __FILE__); }\n'
    ckx.write("main.c", source)
    ckx("add", "program:mine", "--source=main.c")
    result = ckx(
        "benchmark",
        "program:mine",
        BOX,
        "--vary=flags=-DCOST=2,-DCOST=6",
        "--extract=cost=cost ([0-9]+)",
        "--metric=cost",
        "--repetitions=3",
        "--record_uoa=e",
    )
    assert "Running on ssh://box" in result.stderr
    assert "Round 1 of 3" in result.stderr
    (comparison,) = ckx.json("show", "experiment:e")["comparisons"]
    assert (comparison["ratio"], comparison["paired"], comparison["n"]) == (3, True, 3)
    assert list(far.glob("cache/build*/*"))
    assert not list(ckx.home.glob("cache/build*/*"))
    entry = ckx.path("experiment:e")
    assert source in [path.read_text() for path in entry.glob("sources/*")]
    assert len(ckx.json("list_points", "experiment:e")["points"]) == 2
    assert ckx.json("status", "experiment:e")["state"] == "finished"
    assert nothing_is_left(ckx, far)

    once = ckx("run", "program:mine", BOX, "--flags=-DCOST=7")
    assert once.stdout.startswith("cost 7")
    assert "COST" in ckx.error("benchmark", "program:mine", BOX)
    assert len(ckx.json("search", "local:experiment:*")["lst"]) == 1
    assert nothing_is_left(ckx, far)


@pytest.mark.usefixtures("far")
def test_arguments_arrive_as_typed(ckx):
    check_awkward_arguments(ckx, BOX)


@pytest.mark.usefixtures("far")
def test_a_saved_plan_takes_the_files_that_it_names(ckx, sshd):
    ckx.write("numbers.txt", "size 42\n")
    (ckx.cwd / "large").write_bytes(os.urandom(5 << 20))
    ckx(
        "benchmark",
        '--cmd=cat numbers.txt; echo bytes $(wc -c < large); test -n "$SSH_CONNECTION"',
        "--extract=size=size ([0-9]+)",
        "--extract=bytes=bytes ([0-9]+)",
        "--save_plan=p",
    )
    flags = (BOX, f"--ssh_config={sshd.config}", "--repetitions=1")
    result = ckx.json("run", "experiment:p", *flags, env={"PATH": os.defpath})
    metrics = result["variants"][0]["metrics"]
    assert (metrics["size"]["mean"], metrics["bytes"]["mean"]) == (42, 5 << 20)


@pytest.mark.usefixtures("far")
def test_several_targets_are_a_factor_with_variables_of_their_own(ckx):
    result = ckx.json(
        "benchmark",
        "--cmd=echo cost $(({n} * {scale} * K)) seed {seed} far $(echo $SSH_CONNECTION | wc -w)",
        "--vary=n=1,2",
        "--env.K=1",
        "--target=local,scale=1",
        "--target=ssh://box,as=big,scale=5,env.K=2",
        *(f"--extract={name}={name} ([0-9]+)" for name in ("cost", "seed", "far")),
        "--metric=cost",
        "--repetitions=2",
        env={"SSH_CONNECTION": ""},
    )
    assert [(v["name"], v["metrics"]["cost"]["mean"]) for v in result["variants"]] == [
        ("n=1, target=local", 1),
        ("n=1, target=big", 10),
        ("n=2, target=local", 2),
        ("n=2, target=big", 20),
    ]
    assert [(c["within"], c["ratio"], c["paired"]) for c in result["comparisons"]] == [
        ({"target": "local"}, 2, True),
        ({"target": "big"}, 2, True),
    ]
    rows = ckx.rows(result["experiment"])
    assert {(row["target"], row["far"]) for row in rows} == {("local", 0), ("big", 4)}
    assert len({(row["round"], row["seed"]) for row in rows}) == 2
    across = ckx.json("compare", result["experiment"], "--by=target")["comparisons"]
    assert [(c["ratio"], c["paired"]) for c in across] == [(10, False), (10, False)]


@pytest.mark.usefixtures("far")
def test_verdicts_and_adaptive_rounds_are_as_at_home(ckx):
    plan = ("--cmd=echo cost {n}", "--vary=n=1,2", "--extract=cost=cost (.)", "--metric=cost")
    here = ckx.json("benchmark", *plan, "--gate=5", status=3)
    there = ckx.json("benchmark", *plan, "--gate=5", BOX, status=3)
    assert there["comparisons"] == here["comparisons"]
    assert there["recordings"][0]["stopped_by"] == "settled"
    wrong = ckx.json("benchmark", *plan, "--same_output", "--repetitions=2", BOX, status=1)
    assert [variant["status"] for variant in wrong["variants"]] == ["ok", "wrong_output"]


@pytest.mark.usefixtures("far")
def test_traces_come_home(ckx):
    ckx.write(
        "p.c",
        "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n"
        "int main(void) { cl_uint n; for (int i = 0; i < 3; i++) clGetPlatformIDs(0, 0, &n); }",
    )
    flags = ("--build=cc p.c -o p -lOpenCL", "--trace=opencl", "--repetitions=2", "--warmup=1")
    cid = ckx.json("benchmark", "--cmd=./p", *flags, BOX)["experiment"]
    assert ckx.json("trace", cid)["variants"][0]["calls"]["clGetPlatformIDs"]["count"] == 6
    assert not (ckx.cwd / "p").exists()
    ckx("check")


@pytest.mark.usefixtures("far")
def test_several_targets_can_replay_and_be_replayed(ckx):
    ckx.write("cost.sh", "echo cost $(($1 * ${SIGN:-1} + 5))\n")
    plan = ("--cmd=sh cost.sh {n}", "--include=cost.sh", "--vary=n=1,4", "--extract=cost=cost (.)")
    plan += ("--metric=cost", "--repetitions=2")
    ckx("benchmark", *plan, "--record_uoa=here")
    ckx("benchmark", *plan, "--record_uoa=both", "--target=local", BOX + ",env.SIGN=-1")
    (ckx.cwd / "cost.sh").unlink()

    def outcomes(*arguments, status=0):
        conclusions = ckx.json("replay", *arguments, status=status)["conclusions"]
        return [(one["replayed"]["ratio"], one["outcome"]) for one in conclusions]

    assert outcomes("experiment:here", "--target=local", BOX + ",env.SIGN=0", status=3) == [
        (1.5, "held"),
        (1, "vanished"),
    ]
    assert "local, ssh://box" in ckx.error("replay", "experiment:both", status=2)
    flag = "--from=ssh://box"
    assert outcomes("experiment:both", flag) == [(0.25, "held")]
    assert outcomes("experiment:both", flag, "--target=local,env.SIGN=1", status=3) == [
        (1.5, "reversed")
    ]


@pytest.mark.usefixtures("far")
def test_a_record_that_compared_machines_replays_one_of_them(ckx):
    flags = ("--cmd=echo cost {k}", "--extract=cost=cost (.)", "--metric=cost", "--repetitions=2")
    flags += ("--target=local,k=1", BOX + ",k=2", "--gate=5", "--baseline=local", "--record_uoa=e")
    (comparison,) = ckx.json("benchmark", *flags, status=3)["comparisons"]
    assert (comparison["factor"], comparison["ratio"]) == ("target", 2)
    (variant,) = ckx.json("replay", "experiment:e", "--from=ssh://box")["variants"]
    assert variant["metrics"]["cost"]["mean"] == 2


@pytest.mark.usefixtures("far")
def test_a_package_is_built_there_and_its_options_are_not_taken_on_trust(ckx):
    ckx.add("package:greeter", {"tags": ["greeter"]}, {"install.sh": "true"})
    command = {"default": {"run_time": {"run_cmd_main": "true"}}}
    ckx.add(
        "program:p",
        {"no_compile": "yes", "run_deps": {"g": {"tags": "greeter"}}, "run_cmds": command},
    )
    result = ckx.json("benchmark", "program:p", BOX, "--repetitions=1")
    assert result["variants"][0]["dependencies"]["g"]["source"] == "package:greeter"
    assert not list(ckx.home.glob("tools/*"))
    assert "--trust" in ckx.error("replay", result["experiment"])
    ckx("replay", result["experiment"], "--trust")


def start_gated(ckx, tmp_path):
    """Returns when three runs are home and the fourth is waiting."""
    flags = ("--vary=n=a,b", "--repetitions=4", "--record_uoa=e", "--out=json", BOX)
    process = ckx.start("benchmark", f"--cmd={gated_command(tmp_path)}", *flags)
    entry = ckx.home / "repos/local/experiment/e"
    wait_until(lambda: len(starts(tmp_path)) == 4 and len(journal(entry)) == 3)
    return process


def check_resumes(ckx, far, tmp_path):
    before = journal(ckx.path("experiment:e"))
    (tmp_path / "open").touch()
    ckx.json("resume")
    assert journal(ckx.path("experiment:e"))[: len(before)] == before
    assert rounds_by(ckx.rows("experiment:e"), "n") == {"a": [0, 1, 2, 3], "b": [0, 1, 2, 3]}
    assert len(starts(tmp_path)) == 8 + 1
    assert nothing_is_left(ckx, far)


@pytest.mark.parametrize("accident", ["dropped", "killed", "interrupted", "forgotten", "unsent"])
def test_a_broken_run_resumes_with_none_lost_and_none_twice(ckx, sshd, far, tmp_path, accident):
    process = start_gated(ckx, tmp_path)
    assert ckx.json("status", "experiment:e")["state"] == "running"
    assert "still being recorded" in ckx.error("resume", "experiment:e")
    if accident in ("killed", "interrupted"):
        process.send_signal(signal.SIGKILL if accident == "killed" else signal.SIGINT)
        process.communicate()
    else:
        sshd.drop_connections()
        error = json.loads(process.communicate()[0])["error"]
        assert process.returncode == 1
        assert "connection was lost" in error
        assert "ckx resume local:experiment:e" in error
    wait_until(lambda: not is_running(starts(tmp_path)[3][1]))
    (part,) = ckx.json("status", "experiment:e")["parts"]
    assert (part["state"], part["runs"], part["target"]) == ("stopped", 3, "ssh://box")
    if accident == "forgotten":
        shutil.rmtree(far / "cache/served")
    if accident == "unsent":
        (path,) = ckx.path("experiment:e").glob("recordings/*/journal.jsonl")
        path.write_text(path.read_text().splitlines(keepends=True)[0] + '{"recor')
        assert len(ckx.rows("experiment:e")) == 1
        path.write_text(path.read_text().splitlines(keepends=True)[0])
    check_resumes(ckx, far, tmp_path)


def test_resume_takes_over_from_a_worker_that_has_not_noticed(ckx, far, tmp_path):
    process = start_gated(ckx, tmp_path)
    (ssh,) = children(process.pid)
    # With ssh frozen, the host sees a connection that is open but silent.
    os.kill(ssh, signal.SIGSTOP)
    wait_until(lambda: "T (stopped)" in open(f"/proc/{ssh}/status").read())  # noqa: SIM115
    try:
        process.kill()
        process.wait()
        resumed = ckx.start("resume")
        wait_until(lambda: len(starts(tmp_path)) == 5)
        assert not is_running(starts(tmp_path)[3][1])
        (tmp_path / "open").touch()
        assert "Recorded as" in resumed.communicate()[0]
    finally:
        os.kill(ssh, signal.SIGKILL)
        process.communicate()
    assert rounds_by(ckx.rows("experiment:e"), "n") == {"a": [0, 1, 2, 3], "b": [0, 1, 2, 3]}
    assert nothing_is_left(ckx, far)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "there is no ckx on that machine"),
        ("echo 'ckx: there is no command' >&2; exit 2", "cannot take work from this one"),
        ('echo \'{"ckx_protocol":99,"version":"9.0"}\'; cat', "(9.0) speaks protocol 99"),
        ("yes", "not ckx"),
    ],
)
def test_a_host_without_a_fitting_ckx_stops_everything_first(ckx, sshd, far, script, message):
    (sshd.bin / "other").unlink(missing_ok=True)
    if script:
        install(sshd, "other", f"#!/bin/sh\n{script}\n")
    ran = ckx.cwd / "ran"
    error = ckx.error(
        "benchmark", f"--cmd=touch {ran}", "--target=local", "--target=ssh://box,ckx=~/bin/other"
    )
    assert error.startswith("ssh://box: ")
    assert message in error
    assert not ran.exists()
    assert not ckx.json("search", "local:experiment:*")["lst"]
    assert nothing_is_left(ckx, far)


@pytest.mark.usefixtures("far")
def test_a_refused_login_is_explained(ckx):
    error = ckx.error("benchmark", "--cmd=true", "--target=ssh://stranger@box")
    assert "cannot connect" in error
    assert "Permission denied" in error


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ('s/"round":1/"round":9/', "round that the plan does not have"),
        ('s/"variant":0/"variant":1/', "round that the plan does not have"),
        ('s/"round":1/"round":1.5/', "round that the plan does not have"),
        ('s/"variant":0/"variant":-0.5/', "round that the plan does not have"),
        ('s/"wall_time":/"wall_time":"x","was":/', "wall_time is not a number"),
        ('/"line"/s/"machine":"/&x/', "another recording or machine"),
        ('/"round":1/d', "runs of true are missing"),
        ('/"round":0/{h;d}; /"round":1/G', "out of order"),
        ('s/"name":"true"/"name":"false"/', "lacks the variant true"),
        ('/"round":1/i{"trace":"../x","bytes":0}', "not asked for"),
        ('/"round":1/s/}$//', "its message"),
        ('/"line"/p', None),
        ('s/"point":"/&..\\//', None),
    ],
)
@pytest.mark.usefixtures("far")
def test_what_comes_back_is_checked(ckx, sshd, edit, message):
    install(sshd, "faulty", f'#!/bin/sh\nckx "$@" | sed -u {shlex.quote(edit)}\n')
    flags = ("--cmd=true", "--repetitions=2", "--record_uoa=e", "--target=ssh://box,ckx=faulty")
    result = ckx.json("benchmark", *flags, status=1 if message else 0)
    if message:
        assert message in result["error"]
        assert ckx.json("status", "experiment:e")["state"] == "stopped"
    else:
        assert [row["round"] for row in ckx.rows("experiment:e")] == [0, 1]
        assert len(ckx.json("list_points", "experiment:e")["points"]) == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target=box"], "write local, ssh://"),
        (["--target=ssh://-oProxyCommand=x"], "write local, ssh://"),
        (["--target=ssh://box/path"], "write local, ssh://"),
        (["--target=slurm:"], "write local, ssh://"),
        ([BOX, BOX], "two targets are called"),
        ([BOX + ",x"], "not NAME=VALUE"),
        ([BOX + ",python=p", "--target=local"], "local has no value for {python}"),
        ([BOX + ",env.A=1", "--vary=env.A=2,3"], "a target cannot set it"),
        ([BOX + ",unused=1"], "no command uses {unused}"),
        ([BOX, "--target=local", "--same_output"], "not targets"),
        ([BOX, "--gate=5"], "needs variants to compare"),
        ([BOX, "--detach"], "goes with --target=slurm"),
        ([BOX, "--target=slurm", "--detach"], "every target to be Slurm"),
        ([BOX, "--no_record"], "does not go with --target"),
        ([BOX, "--vary=env.A=1,2", "--confirm"], "do not go with --target"),
        ([BOX, "--vary=target=a,b"], "is the machine"),
        (["--exclusive"], "goes with --target=slurm"),
        (["--target=slurm", "--task_size=0"], "whole number"),
    ],
)
@pytest.mark.usefixtures("far")
def test_usage(ckx, flags, message):
    assert message in ckx.error("benchmark", "--cmd=true", *flags, status=2)


def test_a_ck_program_is_calibrated_there_and_checked_against_the_references_here(ckx, far):
    ckx.add("script:tools", {}, {"say": "cat $1"})
    ckx.add("dataset:d", {"tags": ["mine"], "dataset_files": ["f"]}, {"f": "data"})
    command = (
        "sh $#ck_take_from_{script:tools}#$say $#dataset_path#$f >answer; echo $A >>answer; "
        'echo "{\\"execution_time\\": $CT_REPEAT_MAIN}" >"$CKX_TIMER_FILE"'
    )
    run_time = {
        "run_cmd_main": command,
        "run_correctness_output_files": ["answer"],
        "output_invariant_of_repeat": "yes",
    }
    commands = {"go": {"run_time": run_time, "dataset_tags": ["mine"]}}
    meta = {"no_compile": "yes", "run_vars": {"CT_REPEAT_MAIN": 1}, "run_cmds": commands}
    ckx.add("program:p", meta)
    ckx("run", "program:p", "--env.A=2", "--repeat=1")
    arguments = ["--vary=env.A=1,2", "--repetitions=1", "--calibration_time=100"]
    result = ckx.json("benchmark", "program:p", BOX, *arguments, status=1)
    wrong, right = result["variants"]
    assert (wrong["status"], right["status"]) == ("wrong_output", "ok")
    assert right["metrics"]["total_execution_time"]["mean"] == 100
    assert "reference" in ckx.error(
        "run", "program:p", BOX, "--overwrite_reference_output", status=2
    )


def test_a_replay_runs_there_from_the_recorded_files(ckx, far):
    script = ckx.write("cost.sh", '#!/bin/sh\necho "cost $(($1 * ${TWIST:-1} + 100))"\n', True)
    flags = ["--include=cost.sh", "--extract=cost=(\\d+)", "--metric=cost", "--repetitions=2"]
    ckx("benchmark", "--cmd=./cost.sh {n}", "--vary=n=1,50", *flags, "--record_uoa=x")
    script.unlink()
    held = ckx.json("replay", "experiment:x", BOX)
    assert [c["outcome"] for c in held["conclusions"]] == ["held"]
    assert held["recordings"][0]["share"]["target"] == "ssh://box"
    turned = ckx.json("replay", held["experiment"], f"{BOX},env.TWIST=-1", status=3)
    assert [c["outcome"] for c in turned["conclusions"]] == ["reversed"]


@pytest.mark.usefixtures("far")
@pytest.mark.parametrize(
    ("recipe", "included"),
    [
        ("cc a.c -o bench", ["a.c", "Makefile"]),
        ("cc a.c -o bench", ["."]),
        ("(echo '#!/bin/sh'; echo \"echo '$$(cat a.c)'\") >bench; chmod +x bench", ["a.c", "M*"]),
    ],
)
def test_an_old_build_that_travels_along_is_built_again(ckx, recipe, included):
    source = 'int puts(const char *); int main(void) { puts("cost %d"); }\n'
    ckx.write("Makefile", f"bench: a.c\n\t{recipe}\n")
    ckx.write("a.c", source % 1)
    subprocess.run(["make"], cwd=ckx.cwd, check=True)
    ckx.write("a.c", source % 2)
    flags = ["--build=make", "--cmd=./bench", "--extract=cost=cost (.)", "--repetitions=1", BOX]
    result = ckx.json("benchmark", *flags, *(f"--include={name}" for name in included))
    assert result["variants"][0]["metrics"]["cost"]["mean"] == 2


@pytest.mark.parametrize("place", ["CKX_HOME=%s/quillon/ckx", "HOME=%s/quillon"])
def test_an_anonymous_archive_hides_a_short_host_name_and_the_folders_there(
    ckx, sshd, tmp_path, place
):
    command = shlex.join(["env", place % tmp_path, str(ckx.program)])
    install(sshd, "ckx", f'#!/bin/sh\nexec {command} "$@"\n')
    flags = ("--vary=n=1,2", "--extract=n=(.)", "--metric=n", "--repetitions=2", "--record_uoa=e")
    ckx("benchmark", "--cmd=echo {n}", *flags, "--target=local", BOX, env=sshd.env)
    ckx("zip", "experiment:e", "--anonymous")
    with zipfile.ZipFile(ckx.cwd / "ckr.zip") as archive:
        packed = b"".join(archive.read(name) for name in archive.namelist())
    assert b"//box" not in packed
    assert b"quillon" not in packed

    ckx("add", "repo:sent", "--zip=ckr.zip")
    ckx("check", "repo:sent")
    (there,) = {row["target"] for row in ckx.rows("sent:experiment:e")} - {"local"}
    result = ckx.json("replay", "sent:experiment:e", f"--from={there}", "--trust")
    assert [one["outcome"] for one in result["conclusions"]] == ["held"]


@pytest.mark.usefixtures("far")
def test_a_file_that_is_too_large_to_travel_unasked_is_named_with_its_remedy(ckx):
    with open(ckx.cwd / "large", "wb") as large:
        large.truncate(65 << 20)
    said = ckx("benchmark", "--cmd=wc -c large", "--repetitions=1", BOX, status=1).stderr
    assert "--include=large" in said
    assert "--bind" not in said


@pytest.mark.usefixtures("far")
def test_a_large_input_is_recorded_whole_though_runs_on_targets_write_to_it(ckx):
    os.truncate(ckx.write("big", ""), 5 << 20)
    flags = ("--include=big", "--extract=bytes=([0-9]+)", "--repetitions=1", "--record_uoa=e")
    ckx("benchmark", "--cmd=wc -c big; echo >> big", *flags, BOX)
    (ckx.cwd / "big").unlink()
    for targets in [BOX], []:
        replayed = ckx.json("replay", "experiment:e", *targets)
        assert replayed["variants"][0]["metrics"]["bytes"]["mean"] == 5 << 20
    ckx("check")


@pytest.mark.usefixtures("far")
def test_a_binding_that_cannot_travel_is_refused(ckx):
    folder = ckx.write("headers/n.h", "").parent
    run = {"default": {"run_time": {"run_cmd_main": "true"}}}
    ckx.add("program:p", {"no_compile": "yes", "include_dirs": [str(folder)], "run_cmds": run})
    ckx("benchmark", "program:p", "--repetitions=1", "--record_uoa=e")
    refusal = ckx.error("replay", "experiment:e", BOX, f"--bind={folder}=headers", status=2)
    assert "can be sent to a target" in refusal


@pytest.mark.usefixtures("far")
def test_a_replay_sends_the_large_files_that_it_finds_or_is_given_here(ckx, tmp_path):
    for name, size in (("big", 5 << 20), ("huge", 65 << 20)):
        with open(ckx.cwd / name, "wb") as file:
            file.truncate(size)
    flags = ("--include=big", "--extract=bytes=([0-9]+)", "--repetitions=1", "--record_uoa=e")
    ckx("benchmark", "--cmd=cat big huge | wc -c", *flags)
    here = ckx.cwd.rename(tmp_path / "moved")
    (here / "huge").rename(here / "other")

    def replay(binding, status=0):
        return ckx.json("replay", "experiment:e", BOX, f"--bind={binding}", cwd=here, status=status)

    assert 'no file "hugo"' in replay("hugo=other", status=2)["error"]
    assert "not the recorded file" in replay("big=other", status=1)["error"]
    assert replay("huge=other")["variants"][0]["metrics"]["bytes"]["mean"] == 70 << 20


@pytest.mark.parametrize(
    "setting",
    [
        "RemoteCommand tmux attach\nRequestTTY force",
        "SessionType none",
        "StdinNull yes",
        "ForkAfterAuthentication yes",
    ],
)
def test_settings_for_logins_and_tunnels_are_overridden(ckx, far, sshd, setting):
    config = ckx.write("config", f"{sshd.config.read_text()}{setting}\n")
    flags = ("--cmd=true", "--repetitions=2", f"--ssh_config={config}")
    assert len(ckx.rows(ckx.json("benchmark", BOX, *flags)["experiment"])) == 2


def test_a_target_has_the_layouts_that_the_seed_gives_here(ckx, far):
    ckx.write("a.c", '#include <stdio.h>\nint main() { printf("%ld", (long)main % 4096); }')
    ckx("add", "program:a", "--source=a.c")
    flags = ["program:a", "--vary=flags=-O0,-O2", "--extract=at=([0-9]+)", "--repetitions=8"]
    here, there = (
        [
            row["at"]
            for row in ckx.rows(ckx.json("benchmark", *flags, "--seed=1", *where)["experiment"])
        ]
        for where in ([], [BOX])
    )
    assert here == there
    assert len(set(here)) > 8
