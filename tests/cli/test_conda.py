"""--conda, and packages that are lists of conda specs."""

import os
import shutil
import signal
import subprocess

import pytest
from conda_support import Channel, needs_micromamba
from driver import wait_until
from replay_support import means

COST = ["--extract=cost=cost (\\d+)", "--metric=cost", "--repetitions=2", "--same_output=no"]
PRINT_ANSWER = '#include <stdio.h>\nint main(void) { printf("cost %d\\n", ANSWER); }\n'


@pytest.fixture
def channel(ckx, tmp_path):
    channel = Channel(tmp_path, ckx)
    for version in "1", "2":
        files = {
            "bin/tool": f'#!/bin/sh\necho "cost {version}$FROM_SCRIPT"\n',
            "etc/conda/activate.d/tool.sh": "export FROM_SCRIPT=0\n",
        }
        channel.add("tool", version, files)
        compiler = f'#!/bin/sh\nexec {shutil.which("gcc")} -DANSWER={version} "$@"\n'
        channel.add("gcc", version, {"bin/gcc": compiler, "bin/cc": compiler})
    return channel


def environments(ckx):
    return sorted((ckx.home / "cache" / "environments").glob("*/env"))


def add_program(ckx, deps=None, **meta):
    compile_deps = {"compiler": {"tags": "compiler,lang-c"}, **(deps or {})}
    command = {"run_time": {"run_cmd_main": "$#BIN_FILE#$"}}
    meta |= {"source_files": ["a.c"], "compile_deps": compile_deps, "run_cmds": {"go": command}}
    ckx.add("program:p", meta, {"a.c": PRINT_ANSWER})


@needs_micromamba
def test_each_level_runs_in_its_own_activated_environment_which_is_made_once(ckx, channel):
    flags = ["--cmd=tool", "--vary=conda=tool=1,tool=2", "--prepare=tool", *COST]
    assert "Fetching tool=2 from conda-forge" in ckx("benchmark", *flags).stderr
    shutil.rmtree(channel.folder)
    assert means(ckx.json("benchmark", *flags, "--env.PATH=/usr/bin"), "cost") == [10, 20]


@needs_micromamba
def test_the_size_of_a_download_is_said_first(ckx, channel):
    size = (channel.folder / "tool-1-0.tar.bz2").stat().st_size
    said = ckx("benchmark", "--cmd=tool", "--conda=tool=1", *COST).stderr
    assert f"That is {size} bytes to download, for 1 of its 1 package" in said


@needs_micromamba
def test_a_fetched_library_is_not_taken_for_a_build_of_ours(ckx, channel):
    for version in "1", "2":
        source = ckx.write("lib.c", f"int answer = {version};")
        subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", ckx.cwd / "lib.so"], check=True)
        channel.add("answer", version, {"lib/libanswer.so": (ckx.cwd / "lib.so").read_bytes()})
        ckx.add(
            f"package:a{version}", {"tags": ["a", f"v{version}"], "conda": [f"answer={version}"]}
        )
    add_program(ckx, {"a": {"tags": "a"}})
    flags = ["--vary=deps.a=v1,v2", "--flags=-DANSWER=1", "--repetitions=2"]
    [comparison] = ckx.json("benchmark", "program:p", *flags)["comparisons"]
    assert "ratio" in comparison and "only_these_binaries" not in comparison


@needs_micromamba
def test_an_environment_that_the_runs_go_round_is_warned_of(ckx, channel):
    commands = ["--cmd=tool", "--cmd=/bin/echo cost 1", "--conda=tool=1"]
    warnings = ckx.json("benchmark", *commands, *COST)["warnings"]
    unused = [one["variants"] for one in warnings if one["kind"] == "unused_environment"]
    assert unused == [["/bin/echo cost 1"]]


@needs_micromamba
def test_a_build_command_gets_the_environments_compiler(ckx, channel):
    ckx.write("a.c", PRINT_ANSWER)
    build = ['--build=cc a.c -o "$CKX_VARIANT_DIR/a"', '--cmd="$CKX_VARIANT_DIR/a"', "--layouts=1"]
    result = ckx.json("benchmark", *build, "--vary=conda=gcc=1,gcc=2", *COST)
    assert means(result, "cost") == [1, 2]


@needs_micromamba
def test_a_program_is_built_by_the_environments_compiler_and_only_there(ckx, channel):
    add_program(ckx)
    ckx("detect", "soft:compiler.gcc")
    flags = ["benchmark", "program:p", "--layouts=1", *COST]
    assert means(ckx.json(*flags, "--vary=conda=gcc=1,gcc=2"), "cost") == [1, 2]
    assert "ANSWER" in ckx.error(*flags)
    chosen = ckx(*flags, "--conda=gcc=1", "--deps.compiler=clang", "--flags=-DANSWER=3")
    assert "not by its environment's compiler" in chosen.stderr


@needs_micromamba
def test_a_compiler_that_the_program_cannot_use_is_refused(ckx, channel):
    channel.add("cross", "1", {"bin/x86_64-conda-linux-gnu-gcc": "#!/bin/sh\n"})
    add_program(ckx)
    error = ckx.error("benchmark", "program:p", "--conda=cross", status=2)
    assert 'would not be built by the compiler of "cross"' in error


@needs_micromamba
def test_a_package_may_be_only_a_list_of_specs(ckx, channel):
    channel.add("answer", "4.2", {"include/answer.h": "#define ANSWER 42\n"})
    ckx.add("package:answer", {"tags": ["lib", "answer"], "conda": ["answer", "tool=2"]})
    ckx("install", "package:answer")
    assert "4.2" in ckx("show", "env", "--tags=answer").stdout
    assert ckx("virtual", "env", "--tags=answer", "--shell_cmd=tool").stdout == "cost 20\n"
    add_program(ckx, {"answer": {"tags": "lib,answer"}})
    result = ckx.json("benchmark", "program:p", "--flags=-include answer.h", *COST)
    assert means(result, "cost") == [42]


@pytest.mark.parametrize("spec", ["--file=x", "a;b", "./a", "a-1-0.conda", "file:///a", "a[url=b]"])
def test_a_spec_is_never_an_option_a_file_or_shell_text(ckx, spec):
    error = ckx.error("benchmark", "--cmd=true", f"--conda=tool {spec}", status=2)
    assert f'"{spec}" is not a conda spec' in error
    ckx.add("package:x", {"conda": [spec]})
    assert "is not a conda spec" in ckx.error("install", "package:x", status=2)


def test_without_micromamba_it_says_how_to_get_it_and_a_dry_run_works(ckx, tmp_path):
    hidden = {"PATH": str(tmp_path), "MAMBA_EXE": ""}
    flags = ["benchmark", "--cmd=tool", "--conda=tool"]
    assert "would fetch tool" in ckx(*flags, "--dry_run", env=hidden).stderr
    assert not (ckx.home / "cache" / "environments").exists()
    assert "Micromamba Installation" in ckx.error(*flags, env=hidden, status=16)


def test_a_factor_that_only_fills_in_its_name_makes_no_environment(ckx):
    flags = ["benchmark", "--cmd=echo cost {conda}", "--vary=conda=3,4", *COST]
    assert "no environment is made" in ckx(*flags).stderr
    assert means(ckx.json(*flags), "cost") == [3, 4]


@needs_micromamba
def test_specs_that_cannot_be_met_leave_nothing(ckx, channel):
    error = ckx.error("benchmark", "--cmd=tool", "--conda=tool=3")
    assert "cannot make an environment of tool=3" in error
    assert "does not exist" in error
    assert not environments(ckx)


@needs_micromamba
def test_a_killed_installation_is_made_anew_and_only_once(ckx, channel, tmp_path):
    started, hang = tmp_path / "started", tmp_path / "hang"
    script = f'echo >>"{started}"; while [ -e "{hang}" ]; do sleep 0.05; done\n'
    channel.add("slow", "1", {"bin/.slow-post-link.sh": script}, depends=["tool 1"])
    flags = ["benchmark", "--cmd=tool", "--conda=slow", *COST]
    hang.touch()
    first = ckx.start(*flags)
    wait_until(started.exists)
    first.send_signal(signal.SIGKILL)
    first.communicate()
    (environments(ckx)[0] / "half-made").touch()

    both = [ckx.start(*flags, "--no_record") for _ in range(2)]
    wait_until(lambda: len(started.read_text()) == 2)
    assert ckx.json("gc")["busy"]
    hang.unlink()
    assert [process.communicate() and process.returncode for process in both] == [0, 0]
    assert len(started.read_text()) == 2
    assert not (environments(ckx)[0] / "half-made").exists()


@needs_micromamba
def test_gc_frees_environments_but_not_one_that_a_resume_needs(ckx, channel):
    ckx("benchmark", "--cmd=tool", "--conda=tool=1", *COST)
    ckx.write("hang", "")
    command = "--cmd=touch began; while [ -e han[g] ]; do sleep 0.05; done; tool"
    run = ckx.start("benchmark", command, "--conda=tool=2", "--record_uoa=x", *COST)
    wait_until((ckx.cwd / "began").exists)
    os.kill(run.pid, signal.SIGKILL)
    run.communicate()
    (ckx.cwd / "hang").unlink()
    wait_until(lambda: not ckx.json("gc")["busy"])
    assert len(environments(ckx)) == 1
    shutil.rmtree(channel.folder)
    assert means(ckx.json("resume", "experiment:x"), "cost") == [20]
    assert "environment" in [item["kind"] for item in ckx.json("gc")["freed"]]
    assert not environments(ckx)
    assert not (ckx.home / "cache" / "conda-packages").exists()
