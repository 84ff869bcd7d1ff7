import json
import os
import subprocess

import pytest

PRINT_VALUE = '#include <stdio.h>\n#include "value.h"\nint main(void) { printf("%d", VALUE); }\n'


@pytest.fixture
def program(ckx):
    ckx.write("m.c", PRINT_VALUE)
    ckx.write("value.h", "#ifndef VALUE\n#define VALUE 1\n#endif\n")
    ckx("add", "program:p", "--source=m.c", "--source=value.h")
    return ckx.path("program:p")


def output(ckx, *arguments):
    return ckx.json("run", "program:p", *arguments)["stdout"]


def compiled(ckx, *arguments):
    return ckx.json("compile", "program:p", *arguments)["compiled"]


def rewrite_keeping_date(path, text):
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def add_script(ckx, command, run_time=None, **command_keys):
    run_cmd = {"run_time": {"run_cmd_main": command, **(run_time or {})}, **command_keys}
    return ckx.add("program:p", {"no_compile": "yes", "run_cmds": {"default": run_cmd}})


def test_variants_coexist_in_the_cache_and_the_entry_is_untouched(ckx, program):
    before = sorted(program.rglob("*"))
    flags = ["--flags=-DVALUE=2", "--flags=-DVALUE=3 -march=native"]
    assert [compiled(ckx, flag) for flag in flags * 2] == [True, True, False, False]
    assert [output(ckx, flag) for flag in flags] == ["2", "3"]
    assert sorted(program.rglob("*")) == before


def test_a_header_that_changes_and_keeps_its_date_is_rebuilt(ckx, program):
    assert output(ckx) == "1"
    rewrite_keeping_date(program / "value.h", "#ifndef VALUE\n#define VALUE 2\n#endif\n")
    assert output(ckx) == "2"


def test_so_are_headers_and_libraries_outside_the_entry(ckx, program):
    (program / "value.h").write_text('#include "outer.h"\nint f(void);\n#define VALUE (A + f())')
    header = ckx.write("my dir/outer.h", "#define A 1")

    def make_library(value):
        ckx.write("f.c", f"int f(void) {{ return {value}; }}")
        subprocess.run("gcc -c f.c && ar rcs libf.a f.o", shell=True, check=True, cwd=ckx.cwd)

    make_library(10)
    flags = [f"--flags='-I{header.parent}'", f"--lflags=-L{ckx.cwd} -lf"]
    assert output(ckx, *flags) == "11" and not compiled(ckx, *flags)
    rewrite_keeping_date(header, "#define A 2")
    assert output(ckx, *flags) == "12"
    make_library(20)
    assert output(ckx, *flags) == "22"


def test_flags_are_never_shell_text(ckx, program):
    ckx.error("compile", "program:p", f"--flags=-O2; touch {ckx.cwd}/ran")
    assert not (ckx.cwd / "ran").exists()


def test_a_failed_compile_shows_why_and_spares_the_other_variants(ckx, program):
    assert "error" in ckx.error("benchmark", "program:p", "--flags=-DVALUE=)")
    assert ckx.json("ls", "local:experiment")["lst"] == []
    result = ckx.json(
        "benchmark", "program:p", "--vary=flags=-O1,-DVALUE=)", "--repetitions=2", status=1
    )
    assert [variant["status"] for variant in result["variants"]] == ["ok", "failed"]
    assert result["comparisons"][0]["verdict"] == "failed"


def test_variants_compile_together_and_before_any_run(ckx, program):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one CPU")
    # Each compile waits until the other has started, so one at a time would never end well.
    wrapper = f"""#!/bin/sh
case " $*" in *" -c "*) echo compile >>{ckx.cwd}/log
    for i in $(seq 300); do [ "$(wc -l <{ckx.cwd}/log)" -ge 2 ] && exec gcc "$@"; sleep .1; done
    exit 1;;
esac
exec gcc "$@"
"""
    ckx("detect", "soft:compiler.gcc", f"--full_path={ckx.write('cc', wrapper, True)}")
    prepare = f"--prepare=echo run >>{ckx.cwd}/log"
    ckx("benchmark", "program:p", "--vary=flags=-O1,-O2", prepare, "--repetitions=1")
    assert (ckx.cwd / "log").read_text().split() == ["compile", "compile", "run", "run"]


def test_variables_go_from_weakest_to_strongest(ckx):
    run_time = {"run_set_env2": {"D": "last"}}
    add_script(ckx, 'echo $A $<<B>>$ "$C" $D', run_time, run_vars=dict.fromkeys("BCD", "command"))
    ckx("update", "program:p", "@@@" + json.dumps({"run_vars": dict.fromkeys("ABCD", 1)}))
    assert output(ckx, "--env.C=$(user)", "--env.D=user") == "1 command $(user) last\n"


def test_commands_are_chosen_by_key(ckx):
    commands = {key: {"run_time": {"run_cmd_main": f"echo {key}"}} for key in "ab"}
    ckx.add("program:p", {"no_compile": "yes", "run_cmds": commands})
    assert "one of a, b" in ckx.error("run", "program:p", status=2)
    assert output(ckx, "--cmd_key=b", "--", "x  y") == "b x  y\n"


def test_the_timer_file_gives_metrics_and_is_never_stale(ckx):
    timer = {"execution_time": 2.5, "wall_time": 7, "state": {"n": 3}, "note": "text"}
    command = f"[ -e once ] || echo '{json.dumps(timer)}' >t.json; touch once"
    add_script(ckx, command, {"fine_grain_timer_file": "t.json"})
    result = ckx.json("benchmark", "program:p", "--repetitions=2", status=1)
    first, second = ckx.rows(result["experiment"])
    assert (first["execution_time"], first["state.n"], first["timer.wall_time"]) == (2.5, 3, 7)
    assert first["wall_time"] != 7
    assert second["status"] == "failed" and "t.json" in second["reason"]


@pytest.mark.parametrize("content", ["{", "[]", '{"execution_time": "soon"}'])
def test_a_bad_timer_file_fails_the_run(ckx, content):
    add_script(ckx, f"echo '{content}' >t.json", {"fine_grain_timer_file": "t.json"})
    assert ckx.json("run", "program:p", status=1)["status"] == "failed"


def test_output_files_and_ignored_return_codes(ckx):
    add_script(ckx, "echo said; exit 9", {"run_cmd_out1": "out.log"}, ignore_return_code="yes")
    result = ckx.json("run", "program:p")
    assert result["return_code"] == 9
    assert open(result["directory"] + "/out.log").read() == "said\n"
    assert ckx("run", "program:p").stdout == "said\n"


@pytest.mark.parametrize(
    "change, words",
    [
        ({"source_files": ["nosuch.c"]}, "nosuch.c does not exist"),
        ({"source_files": 3}, '"source_files" must be a list'),
        ({"run_vars": ["A=1"]}, '"run_vars" must be an object'),
        ({"compile_deps": {"compiler": "gcc"}}, "must be an object"),
        ({"run_cmds": {"default": {"run_time": {"run_cmd_main": "$#x#$"}}}}, "substitution $#x#$"),
        (
            {"run_cmds": {"default": {"run_time": {"post_process_via_ck": "yes"}}}},
            "does not support",
        ),
        ({"run_cmds": {"default": {"run_time": {"run_output_files": ["../../x"]}}}}, "outside"),
    ],
)
def test_a_slip_in_meta_json_is_named(ckx, program, change, words):
    ckx("update", "program:p", "@@@" + json.dumps(change))
    assert words in ckx.error("run", "program:p")


def test_a_misspelt_key_is_warned_of(ckx, program):
    ckx("update", "program:p", "--dict.Run_Var.A=1")
    assert 'did you mean "run_vars"' in ckx("run", "program:p").stderr


def test_two_benchmarks_at_once_have_their_own_folders(ckx):
    add_script(ckx, "mkdir mine && sleep 0.1 && rmdir mine")
    runs = [ckx.start("benchmark", "program:p", "--repetitions=3", "--record_uoa=e") for _ in "ab"]
    assert [run.wait() for run in runs] == [0, 0]
    assert ckx.json("show", "experiment:e")["variants"][0]["runs"]["ok"] == 6


def test_a_new_header_that_hides_another_and_a_response_file_rebuild(ckx, program):
    (program / "value.h").write_text("#include <outer.h>\n#define VALUE (A + B)")
    ckx.write("second/outer.h", "#define A 1")
    ckx.write("options", "-DB=10")
    flags = "--flags=-Ifirst -Isecond @options"
    assert output(ckx, flags) == "11"
    ckx.write("first/outer.h", "#define A 2")
    assert output(ckx, flags) == "12"
    ckx.write("options", "-DB=20")
    assert output(ckx, flags) == "22" and not compiled(ckx, flags)


@pytest.mark.parametrize("folder", ["$#src_path#$", "$#ck_take_from_{script:s}#$"])
def test_making_a_script_executable_reaches_the_cache(ckx, folder):
    own, other = add_script(ckx, folder + "go.sh"), ckx.add("script:s", {})
    script = (other if "script:s" in folder else own) / "go.sh"
    script.write_text("#!/bin/sh\nprintf ran")
    ckx("run", "program:p", status=1)
    script.chmod(0o755)
    assert output(ckx) == "ran"


@pytest.mark.parametrize("flag", ["-I", "-isystem", "-iquote"])
def test_a_folder_may_stand_apart_from_its_flag(ckx, program, flag):
    (program / "value.h").write_text('#include "outer.h"')
    ckx.write("my headers/outer.h", "#define VALUE 7")
    assert output(ckx, f"--flags={flag} 'my headers' -O1") == "7"


def test_an_empty_compiler_env_does_not_let_a_variable_swap_the_compiler(ckx, program):
    ckx("update", "program:p", '@@@{"dict": {"compiler_env": ""}}')
    assert "hide from the record" in ckx.error("run", "program:p", "--env.CK_CC=true", status=2)
