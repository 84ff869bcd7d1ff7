"""The command that interleaves two recordings measures what they measured, once it is pasted."""

import html
import subprocess

import pytest
from driver import strict_json
from verdict_support import only

FIGURE = ["--extract=n=n=([0-9]+)", "--metric=n"]


def shell(ckx, line):
    variables = {**ckx.env, "PATH": f"{ckx.program.parent}:{ckx.env['PATH']}"}
    done = subprocess.run(
        ["sh", "-ec", line], cwd=ckx.cwd, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    return done.stdout


def record(ckx, name, *flags, **options):
    ckx("benchmark", *flags, "--repetitions=2", f"--record_uoa={name}", **options)


def rerun(ckx):
    """The comparison that the command gives."""
    line = only(ckx.json("compare", "old", "new"))["rerun"]
    assert f"    {line}\n" in ckx("compare", "old", "new").stdout
    comparison = only(strict_json(shell(ckx, f"{line} --repetitions=2 --out=json")))
    assert comparison["paired"] and "rerun" not in comparison
    return comparison


@pytest.mark.parametrize(
    "old, new, ratio",
    [
        (["--cmd=echo n=2"], ["--cmd=echo n=2"], 1),
        (["--cmd=echo 'it'\\''s  `n=2`'"], ["--cmd=true\necho n=6"], 3),
        (["--cmd=echo n=$N", "--env.N=2 a,b"], ["--cmd=echo n=$N", "--env.N=8 "], 4),
        (["--cmd=echo n=${N:-2}"], ["--cmd=echo n=${N:-2}", "--env.N=10"], 5),
        (["--cmd=echo n=$N", "--env.N=2"], ["--cmd=echo n=1$M", "--env.M=2"], 6),
        (["--cmd=echo n={k}", "--vary=k=2"], ["--cmd=echo n=1{k}", "--vary=k=2"], 6),
    ],
)
def test_commands_and_settings(ckx, old, new, ratio):
    record(ckx, "old", *old, *FIGURE)
    record(ckx, "new", *new, *FIGURE)
    assert rerun(ckx)["ratio"] == ratio


def test_a_variable_of_the_caller(ckx):
    for name, value in (("old", "2"), ("new", "6")):
        record(ckx, name, "--cmd=echo n=$N", *FIGURE, env={"N": value})
    assert rerun(ckx)["ratio"] == 3


def test_a_programs_flags(ckx):
    for name, flags in (("old", "-O0 -g"), ("new", "-O2 -Wl,-s")):
        plan = ["program:sample", "--env.SIZE=10", f"--flags={flags}"]
        record(ckx, name, *plan)
    assert rerun(ckx)["candidate"] == "flags=-O2 -Wl,-s"


def test_builds_of_two_commits(ckx):
    git = "git -c user.name=me -c user.email=me@example.org"
    shell(ckx, f"{git} init -q; echo made >.gitignore")
    for name, value in (("old", 2), ("new", 14)):
        shell(ckx, f"echo n={value} >source; {git} add .; {git} commit -qm {name}")
        record(ckx, name, "--build=cp source made", "--cmd=cat made", *FIGURE)
    assert rerun(ckx)["ratio"] == 7


def test_there_is_none_for_a_file_that_was_overwritten(ckx):
    for name, value in (("old", 2), ("new", 4)):
        ckx.write("job", f"echo n={value}\n")
        record(ckx, name, "--cmd=sh job", *FIGURE)
    assert "rerun" not in only(ckx.json("compare", "old", "new"))
    assert "ckx benchmark" not in ckx("compare", "old", "new").stdout


def test_there_is_none_for_two_ways_of_measuring(ckx):
    record(ckx, "old", "--cmd=echo n=2 m=3", *FIGURE)
    record(ckx, "new", "--cmd=echo n=2 m=3", "--extract=n=m=([0-9]+)", "--metric=n")
    assert "rerun" not in only(ckx.json("compare", "old", "new"))


@pytest.mark.parametrize("file", ["r.md", "r.html"])
def test_a_report_gives_it(ckx, file):
    record(ckx, "old", "--cmd=echo '<a>'")
    record(ckx, "new", "--cmd=echo '*b*'")
    line = only(ckx.json("compare", "old", "new"))["rerun"]
    ckx("report", "old", "new", f"--output={file}")
    assert line in html.unescape((ckx.cwd / file).read_text())
