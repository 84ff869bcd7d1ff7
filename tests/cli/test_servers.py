"""--serve: a server for each run, what is measured of it, and that nothing is left of it."""

import os
import shlex
import signal
import socket
import subprocess
import sys

import pytest
from driver import is_running, skip_unless_ci, wait_until
from servers import Absent, find_program

PYTHON = f"{sys.executable} -S"
SERVER = """
import os, signal, socket, sys, time
port, how = int(sys.argv[1]), sys.argv[2:]
def note(name, text):
    with open(name, "a") as file:
        print(text, file=file)
def end(*_):
    note("asked", os.getpid())
    os._exit(0)
signal.signal(signal.SIGTERM, signal.SIG_IGN if "deaf" in how else end)
if "daemon" in how:
    if os.fork():
        os._exit(0)
    os.setsid()
if "heavy" in how:
    held = b"x" * (100 << 20)
    while time.process_time() < 0.3:
        pass
answer = open("answer.conf").read() if os.path.exists("answer.conf") else "1"
listener = socket.create_server(("127.0.0.1", port))
if "workers" in how:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    os.fork()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
note("pids", os.getpid())
listener.settimeout(0.1)  # Python misses a signal that comes just before it blocks
while True:
    try:
        connection, _ = listener.accept()
    except TimeoutError:
        continue
    if connection.recv(1):
        if "dies" in how:
            sys.exit("out of cheese")
        connection.sendall(f"{answer} on {sorted(os.sched_getaffinity(0))}".encode())
    connection.close()
"""
CLIENT = """
import os, socket, sys
connection = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
connection.sendall(b"?")
print("answer", connection.recv(999).decode(), "from", sorted(os.sched_getaffinity(0)))
"""
ASK = f"--cmd={PYTHON} client.py {{port}}"
ANSWER = r"--extract=answer=answer (\d+)"
ONCE = "--repetitions=1"


def serve(how=""):
    return f"--serve={PYTHON} server.py {{port}} {how}"


@pytest.fixture(autouse=True)
def programs(ckx):
    ckx.write("server.py", SERVER)
    ckx.write("client.py", CLIENT)


@pytest.fixture
def stranger():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def words(ckx, name):
    path = ckx.cwd / name
    return path.read_text().split() if path.exists() else []


def reason(ckx, *arguments):
    (variant,) = ckx.json("benchmark", *arguments, ONCE, status=1)["variants"]
    assert variant["status"] == "failed"
    return variant["reason"]


def answers(result):
    return [variant["metrics"]["answer"]["mean"] for variant in result["variants"]]


@pytest.mark.parametrize("how", ["", "daemon workers", "; true"])
def test_each_run_has_a_server_that_is_asked_to_end(ckx, how):
    result = ckx.json("benchmark", serve(how), ASK, ANSWER, "--repetitions=2")
    assert answers(result) == [1]
    assert len(words(ckx, "asked")) >= 2
    assert set(words(ckx, "pids")) <= set(words(ckx, "asked"))
    assert not any(map(is_running, words(ckx, "asked")))


def test_the_servers_costs_are_its_own(ckx):
    result = ckx.json("benchmark", serve("daemon heavy"), "--cmd=true", ONCE)
    means = {name: metric["mean"] for name, metric in result["variants"][0]["metrics"].items()}
    assert means["server.startup_time"] > 0.25
    assert means["server.cpu_time"] > 0.25 > means["user_time"] + means["system_time"]
    assert means["server.peak_rss"] > 100 << 20 > means["peak_rss"]


def test_a_server_that_will_not_end_is_killed(ckx):
    ckx("benchmark", serve("deaf"), ASK, ONCE)
    (pid,) = words(ckx, "pids")
    assert not is_running(pid)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_ckx(ckx, number):
    client = "--cmd=echo $$ >>pids; exec sleep 600"
    process = ckx.start("benchmark", serve("daemon workers deaf"), client, start_new_session=True)
    wait_until(lambda: len(words(ckx, "pids")) == 3)
    os.killpg(process.pid, number)
    process.communicate()
    assert process.returncode == -number
    wait_until(lambda: not any(map(is_running, words(ckx, "pids"))))


def test_a_death_fails_the_run_and_ends_the_client(ckx):
    said = reason(ckx, serve("dies"), ASK + "; sleep 600")
    assert said == "the server died (exit status 1): out of cheese"


def test_a_client_that_was_cut_short_left_nothing_behind(ckx):
    client = f"--cmd=(sleep .1; {PYTHON} client.py {{port}}) & sleep 600; true"
    done = ckx("benchmark", serve("dies"), client, ONCE, status=1)
    said = done.stdout + done.stderr
    assert "the server died" in said and "behind" not in said


@pytest.mark.parametrize(
    ("server", "said"),
    [
        ("echo bad {port} >/dev/null; echo oops; exit 3", "ready (exit status 3): oops"),
        ("true {port}", "ended before it was ready (exit status 0)"),
        ("no-such-server {port}", "cannot start no-such-server"),
    ],
)
def test_a_server_that_ends_early(ckx, server, said):
    assert said in reason(ckx, f"--serve={server}", "--cmd=touch ran")
    assert not (ckx.cwd / "ran").exists()


@pytest.mark.parametrize(
    ("ready", "said"), [("", "accepts no connection"), ("sleep 600", "--ready: stopped")]
)
def test_a_server_that_never_gets_ready(ckx, ready, said):
    arguments = ["--serve=sleep 600; : {port}", f"--ready={ready}", "--ready_timeout=0.2"]
    assert said in reason(ckx, *arguments, "--cmd=touch ran")
    assert not (ckx.cwd / "ran").exists()


def test_ready_is_asked_until_it_succeeds(ckx):
    ready = '--ready=echo x >>tries; test "$(wc -l <tries)" = 3'
    ckx("benchmark", "--serve=sleep 600", ready, "--cmd=cp tries seen", ONCE)
    assert words(ckx, "seen") == ["x"] * 3


def test_a_port_that_is_held_is_not_measured(ckx, stranger):
    for arguments in (
        [f"--vary=port={stranger}", "--serve=sleep 600; : {port}"],
        ["--serve=sleep 600", f"--ready=true localhost:{stranger}"],
    ):
        assert f"port {stranger} is held" in reason(ckx, *arguments, "--cmd=touch ran")
    assert not (ckx.cwd / "ran").exists()


def test_a_port_that_is_taken_during_start_up_is_not_measured(ckx):
    server = "--serve=echo {port} >port; exec sleep 600"
    process = ckx.start("benchmark", server, "--cmd=touch ran", ONCE)
    wait_until(lambda: words(ckx, "port"))
    with socket.create_server(("127.0.0.1", int(words(ckx, "port")[0]))):
        assert "is held" in "".join(process.communicate())
    assert process.returncode == 1
    assert not (ckx.cwd / "ran").exists()


def test_the_port_reaches_prepare_and_variables(ckx):
    server = f'--serve={PYTHON} server.py $(cat "$CKX_RUN_DIR/port")'
    arguments = ['--prepare=echo {port} >"$CKX_RUN_DIR/port"', "--env.P={port}", ANSWER, ONCE]
    result = ckx.json("benchmark", server, f"--cmd={PYTHON} client.py $P", *arguments)
    assert answers(result) == [1]


def test_without_a_server_the_mark_is_text(ckx):
    ckx("benchmark", "--cmd=echo {port} >seen", ONCE)
    assert words(ckx, "seen") == ["{port}"]


def test_server_and_client_are_pinned_apart(ckx):
    cpus = sorted(os.sched_getaffinity(0))
    pins = [f"--serve_cpus={cpus[0]}", f"--cpus={cpus[-1]}"]
    ckx("benchmark", serve(), ASK + " >seen", *pins, ONCE)
    assert words(ckx, "seen")[2:] == ["on", f"[{cpus[0]}]", "from", f"[{cpus[-1]}]"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([serve(), "--duet", "--cmd=false"], "does not go with --serve"),
        (["--serve=sleep 600"], "cannot tell when the server is ready"),
        (["--ready=true"], "goes with --serve"),
        ([serve(), "--serve_cpus=x"], "serve_cpus must be a list"),
    ],
)
def test_refusals(ckx, arguments, said):
    assert said in ckx.error("benchmark", "--cmd=true", *arguments, status=2)


def test_recordings_pool_unless_the_servers_files_differ(ckx):
    for answer, runs in (("7", [1]), ("7", [2]), ("8", [1, 1, 1])):
        ckx.write("answer.conf", answer)
        ckx("benchmark", serve(), ASK, ANSWER, ONCE, "--warmup=1", "--record_uoa=e")
        result = ckx.json("show", "experiment:e", "--recording=all")
        assert [variant["runs"]["ok"] for variant in result["variants"]] == runs


def test_a_replay_has_the_server_and_its_files_but_no_secret(ckx, other):
    ckx.write("answer.conf", "7")
    secret = "hunter2hunter2"
    ckx("benchmark", serve(f"--password={secret}"), ASK, ANSWER, ONCE, "--record_uoa=s")
    files = [path for path in ckx.path("experiment:s").rglob("*") if path.is_file()]
    assert not [path for path in files if secret.encode() in path.read_bytes()]

    ckx("benchmark", serve(), ASK, ANSWER, ONCE, "--warmup=1", "--record_uoa=e")
    ckx("zip", "experiment:e", f"--archive_name={other.cwd}/e.zip")
    other("add", "repo:theirs", "--zip=e.zip")
    refused = other("replay", "experiment:e", status=1)
    assert "server.py {port}" in refused.stdout + refused.stderr
    process = other.start("replay", "experiment:e", "--trust", "--record_uoa=again")
    process.communicate()
    assert [row["answer"] for row in other.rows("experiment:again")] == [7]


def test_each_revision_runs_its_own_server(ckx):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=ckx.cwd, check=True, capture_output=True)

    git("init")
    for answer in "34":
        ckx.write("answer.conf", answer)
        git("add", ".")
        git("commit", "-m", answer)
    result = ckx.json("benchmark", "--vary=rev=HEAD~,HEAD", serve(), ASK, ANSWER, ONCE)
    assert answers(result) == [3, 4]


def test_builds_that_overwrite_a_server_are_refused_with_a_remedy(ckx):
    build = "--build=echo 'echo {n} >$1; exec sleep 600' >serve.sh; chmod +x serve.sh"
    up = '"$CKX_RUN_DIR/up"'
    plan = ["--vary=n=1,2", f"--ready=test -s {up}", r"--extract=answer=(\d)", ONCE]
    said = ckx.error("benchmark", build, f"--serve=sh serve.sh {up}", f"--cmd=cat {up}", *plan)
    assert answers(ckx.json("benchmark", *shlex.split(said.splitlines()[-1]), *plan)) == [1, 2]


def test_two_configurations_of_redis(ckx, build):
    try:
        server, load, cli = (
            find_program(f"redis-{n}", build) for n in ("server", "benchmark", "cli")
        )
    except Absent as absent:
        skip_unless_ci(str(absent))
    result = ckx.json(
        "benchmark",
        f"--serve={server} --bind 127.0.0.1 --port {{port}} --save '' --daemonize yes"
        " --pidfile $PWD/pid --maxmemory {memory} --maxmemory-policy allkeys-random",
        f"--cmd=cat pid >>pids; {load} -p {{port}} -t set -n 3000 -r 1000000 -d 10000 -c 2 -q"
        f" && {cli} -p {{port}} dbsize",
        r"--extract=keys=(\d+)\s*\z",
        "--vary=memory=1gb,4mb",
        "--metric=keys,server.peak_rss",
        "--repetitions=2",
    )
    large, small = (variant["metrics"] for variant in result["variants"])
    assert large["keys"]["min"] > 2900 and small["keys"]["max"] < 400
    assert large["server.peak_rss"]["min"] > small["server.peak_rss"]["max"] + (10 << 20)
    assert len(words(ckx, "pids")) == 4
    assert not any(map(is_running, words(ckx, "pids")))
