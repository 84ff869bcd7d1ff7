"""A stage that fails is the run's failure, and watching for that changes nothing else."""

import signal
import subprocess
import sys

import pytest

# In each, STAGE stands where a command feeds another.
SHAPES = [
    "STAGE | cat",
    "echo a | STAGE | cat",
    "STAGE|cat; echo after",
    "true && STAGE | cat && echo after",
    "{ echo a; STAGE; } | cat",
    "{ { STAGE; } } | cat",
    "(cd /; STAGE) 2>&1 | cat",
    'echo "$(STAGE | cat)"',
    "for i in 1 2; do STAGE | cat; done",
    "for i in 1; do STAGE; done | cat",
    "if true; then STAGE | cat; fi",
    "STAGE | cat || exit 1",
    "exec STAGE | cat",
    "env A=1 sh -c 'STAGE | cat'",
    "case a in b|a) STAGE | cat;; esac",
    "case a in (a) STAGE; esac | cat",
    "f() { STAGE | cat; }; f",
    "set -e; { STAGE; true; } | cat",
    "! STAGE | grep -q nothing",
    "STAGE <<'E' | cat\na | b )\nE\necho after",
    "echo 'a | b' \"c | d\" e\\|f ${HOME#*|} >|out # g | h\nSTAGE |\n cat",
    "echo $((1 | 2)); STAGE \\\n | cat",
    "A=1 STAGE >&2 | cat",
    "sh -c 'STAGE | cat'",
    "bash -c '[[ a =~ a|b ]] && STAGE |& cat'",
]


def run_once(ckx, command, *flags, status=0, **options):
    arguments = ["benchmark", f"--cmd={command}", "--repetitions=1", "--no_record", *flags]
    return ckx.json(*arguments, status=status, **options)["variants"][0]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_failed_stage_fails_the_run(ckx, shape):
    assert "exit status 2" in run_once(ckx, shape.replace("STAGE", "ls /none"), status=1)["reason"]

    command = "exec >seen\n" + shape.replace("STAGE", "echo fine")
    subprocess.run(["sh", "-c", command], cwd=ckx.cwd, check=True, stderr=subprocess.DEVNULL)
    expected = (ckx.cwd / "seen").read_text()
    (ckx.cwd / "seen").unlink()
    run_once(ckx, command)
    assert (ckx.cwd / "seen").read_text() == expected


@pytest.mark.parametrize(
    "command",
    [
        "yes | head -n 1 && echo 7",
        f"{sys.executable} -c 'while True: print(1)' | head -n 1; echo 7",
        f"{sys.executable} -c 'while True: print(1)' 2>&1 | head -n 1; echo 7",
        "grep nothing /dev/null | cat || true; echo 7",
        "if grep nothing /dev/null | grep -q a; then :; fi; echo 7",
        "{ grep nothing /dev/null || true; } | cat; echo 7",
    ],
)
def test_a_closed_pipe_or_an_allowed_status_is_no_failure(ckx, command):
    def as_a_service():
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)

    variant = run_once(ckx, command, "--extract=n=(7)", preexec_fn=as_a_service)
    assert variant["metrics"]["n"]["mean"] == 7


def test_builds_and_preparations_are_watched_too(ckx):
    assert "`false`" in run_once(ckx, "true", "--prepare=false | cat", status=1)["reason"]
    assert "`false`" in ckx.error("benchmark", "--build=false | tee build.log", "--cmd=true")
