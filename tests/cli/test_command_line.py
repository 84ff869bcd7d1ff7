import re
import subprocess

import pytest


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["benchmrak"], "did you mean benchmark?"),
        (["help", "benchmrak"], "did you mean benchmark?"),
        (["pipeline", "program:sample"], "--save_plan=NAME"),
        (["help", "autotune"], "--vary=FACTOR=a,b,c"),
        (["run", "program:sample", "--no-compile"], "compiles only what its cache lacks"),
        (["benchmark", "program:sample", "--extra_run_cmd=x"], "after --"),
        (["benchmark", "--cmd=true", "--record=no", "--record_uoa=e"], "contradicts"),
        (["import", "a.csv", "--record=no", "--record_uoa=e"], "contradicts"),
        (["benchmark", "--repetitons=3"], "did you mean --repetitions?"),
        (["benchmark", "--cmd=true", "--repetitions", "3"], "--repetitions=N, in one word"),
        (["benchmark", "--cmd=true", "--repetitions=0"], "whole number from 1"),
        (["benchmark", "--cmd=true", "--repetitions=1.5"], "whole number from 1"),
        (["benchmark", "--cmd=true", "--timeout=soon"], "needs a number"),
        (["benchmark", "--cmd=true", "--env=1"], "--env.NAME=VALUE"),
        (["benchmark", "--cmd=true", "--env.A-B=1"], "cannot be the name of a variable"),
        (["benchmark", "--cmd=true", "--vary=n=1,2"], "no command uses {n}"),
        (["benchmark", "--cmd=true", "--flags=-O2"], "no effect"),
        (["benchmark", "--cmd=true", "--gate=5"], "needs variants"),
        (["benchmark", "--cmd=true", "--cmd=false", "--baseline=x"], "not a level"),
        (["benchmark", "--cmd=true", "--cmd=false", "--by=x"], "no factor"),
        (["benchmark", "--cmd=true", "--extract=a=b"], "brackets"),
        (["benchmark", "--cmd=true", "--cpus=999"], "CPU 999"),
        (["benchmark", "--cmd=true", "--trace=opencl", "--trace=other"], "given twice"),
        (["benchmark", "--cmd=echo 'a"], "unclosed quote"),
        (["benchmark", "--cmd={a}{b}{c}", *[f"--vary={n}=1..999" for n in "abc"]], "at most 10000"),
        (["benchmark", "sleep 1"], "--cmd='sleep 1'"),
        (["benchmark", "mine.c"], "ckx add program:NAME --source=mine.c"),
        (["benchmark"], "nothing to run"),
        (["run", "program:sample", "--repetitions=2"], "belongs to `ckx benchmark`"),
        (["load"], "usage: ckx load CID"),
        (["benchmark", "--cmd=true", "--env.A=3", "--vary=env.A=1,2"], "both fixed and varied"),
        (["benchmark", "program:sample", "--env.CK_CC=clang"], "deps.compiler"),
        (["benchmark", "program:sample", "--deps.compiler.env.A=1"], "no effect"),
        (["benchmark", "program:caffe", "--device=0", "--dry_run"], "device would have no effect"),
    ],
)
def test_bad_usage_is_2_and_says_what_to_do(ckx, arguments, words):
    assert words in ckx.error(*arguments, status=2)
    plain = ckx(*arguments, status=2)
    assert plain.stdout == "" and words in plain.stderr
    assert ckx.json("ls", "local:experiment")["lst"] == []


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["run", "pipeline:program"], "ckx run experiment:NAME"),
        (["detect", "platform"], "ckx doctor"),
        (["add", "machine:board"], "--target=ssh://HOST"),
        (["replay", "paper.zip"], "ckx add repo:NAME --zip=FILE"),
        (["run", "mine.c"], "ckx add program:NAME --source=FILE"),
    ],
)
def test_what_is_no_entry_gets_a_pointer(ckx, arguments, words):
    ckx.write("paper.zip", "")
    ckx.write("mine.c", "")
    assert words in ckx.error(*arguments, status=16)


@pytest.mark.parametrize("flag", ["--no_record", "--record=no"])
def test_nothing_is_stored_when_that_is_asked(ckx, flag):
    ckx("import", ckx.write("a.csv", "time\n1\n2\n"), flag)
    ckx("benchmark", "--cmd=true", "--repetitions=1", flag)
    assert ckx.json("ls", "local:experiment")["lst"] == []


def test_ck_spellings_and_later_arguments_win(ckx):
    ckx.write("o.json", '{"repetitions": 9, "env": {"a_b": 1, "C": 2}, "cmd": "true"}')
    outline = ckx.json("benchmark", "@o.json", "--dry-run", "-env.C=3", "repetitions=4")
    assert outline["repetitions"] == 4
    assert outline["variants"][0]["env"] == {"a_b": "1", "C": "3"}


def test_help_manual_and_completion_agree(ckx, build):
    commands = ckx.json("help")["commands"]
    assert ckx("__complete", "").stdout.split() == [command["name"] for command in commands]
    for command in commands:
        text = ckx(command["name"], "--help", "--all").stdout
        assert ckx("help", command["name"], "--all").stdout == text
        brief = ckx(command["name"], "--help").stdout
        assert brief == text or f"`ckx help {command['name']} --all`" in brief
        offered = ckx("__complete", command["name"], "--").stdout
        page = subprocess.run(
            ["groff", "-man", "-Tascii", "-ww", "-P-cbou", build / f"man1/ckx-{command['name']}.1"],
            capture_output=True,
            text=True,
        )
        assert page.stderr == ""
        assert max(map(len, text.splitlines())) <= 80
        for option in command["options"]:
            assert f"--{option}" in text and f"--{option}" in page.stdout
            assert f"--{option}" in offered


def test_the_help_of_a_long_command_opens_with_its_main_options(ckx):
    brief = ckx("help", "benchmark").stdout
    listed = re.findall(r"^  --(\w+)", brief, re.M)
    every = ckx.json("help", "benchmark")["commands"][0]["options"]
    assert len(listed) == 12 and {"cmd", "vary", "repetitions"} <= set(listed)
    assert "speed" in every and "speed" not in listed
    assert f" {len(every) - len(listed)} more" in brief
    assert ckx("benchmark", "--help").stdout == brief
    assert "By default 160." in " ".join(ckx("help", "benchmark", "--all").stdout.split())


def test_bash_completes_entries(ckx, source):
    script = (
        '. "$1"; COMP_LINE="ckx run program:sam"; COMP_POINT=99; _ckx "$2"; echo "${COMPREPLY[@]}"'
    )
    arguments = ["bash", "-c", script, "-", source / "src/cli/ckx.bash", ckx.program]
    assert subprocess.check_output(arguments, env=ckx.env, text=True) == "sample\n"


def test_output_that_cannot_be_written_is_an_error(ckx):
    with open("/dev/full", "w") as full:
        assert "cannot write" in ckx("help", stdout=full, status=1).stderr


def test_a_path_option_may_start_from_the_home_folder(ckx, tmp_path):
    home = {"HOME": str(tmp_path)}
    ckx("add", "repo:mine", "--path=~/mine", env=home)
    ckx("add", "mine:dataset:d", "--dict.text=~/stays", env=home)
    ckx("zip", "repo:mine", "--archive_name=~/mine.zip", env=home)
    assert (tmp_path / "mine/dataset/d").is_dir() and (tmp_path / "mine.zip").is_file()
    assert ckx.json("load", "dataset:d")["dict"]["text"] == "~/stays"
    assert not list(ckx.cwd.iterdir())
