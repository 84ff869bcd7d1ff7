"""CK's keys and options for building a program, each with an entry written for the test."""

import json
import subprocess

import pytest

C = {"compiler": {"tags": "compiler,lang-c"}}
PRINT_VALUE = '#include <stdio.h>\nint main(void) { printf("%d", VALUE); }\n'


def add(ckx, files, command="$#BIN_FILE#$", **keys):
    meta = {
        "compile_deps": C,
        "source_files": [name for name in files if name.endswith((".c", ".cpp", ".F", ".f90"))],
        "run_cmds": {"default": {"run_time": {"run_cmd_main": command}}},
        **keys,
    }
    return ckx.add("program:p", meta, files)


def output(ckx, *arguments):
    return ckx.json("run", "program:p", *arguments)["stdout"]


def own(command):
    return {"default": {"cmd": command}}


@pytest.mark.parametrize("compiler, clang", [("gcc", 0), ("clang", 1)])
def test_cpp_is_compiled_by_the_chosen_compilers_own_driver(ckx, compiler, clang):
    text = """#include <cstdio>
#ifndef __clang__
#define __clang__ 0
#endif
int main() { int *one = new int(__clang__); std::printf("%ld %d", __cplusplus, *one); }
"""
    add(
        ckx,
        {"m.cpp": text},
        compile_deps={"compiler": {"tags": "compiler,lang-cpp"}},
        compiler_env="CK_CXX",
        compiler_flags_as_env="$<<CK_COMPILER_FLAG_CPP11>>$",
    )
    assert output(ckx, f"--compiler_tags={compiler}") == f"201103 {clang}"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_old_c_builds_under_a_strict_compiler_if_its_entry_is_cks(ckx, compiler):
    # The defaults of GCC 14 and Clang 16, whichever version is installed.
    names = "implicit-function-declaration implicit-int incompatible-pointer-types int-conversion"
    strict = " ".join(f"-Werror={name}" for name in names.split())
    wrapper = ckx.write("bin/strict", f'#!/bin/sh\nexec {compiler} {strict} "$@"\n', True)
    ckx("detect", f"soft:compiler.{compiler}", f"--full_path={wrapper}")
    text = (
        'main() { char *text = "ok"; long at = text; int *same = text; write(1, at, 2); return 0; }'
    )
    add(ckx, {"m.c": text}, main_language="c")
    assert output(ckx) == "ok"
    assert "error" in ckx.error("compile", "program:p", "--flags=-Werror")

    ckx("rm", "program:p", "--force")
    add(ckx, {"m.c": text})
    assert "error" in ckx.error("compile", "program:p")


def test_a_compiler_with_no_cpp_driver_beside_it_is_not_paired_with_another(ckx):
    wrapper = ckx.write("bin/my-gcc-1", '#!/bin/sh\nexec gcc "$@"\n', True)
    ckx("detect", "soft:compiler.gcc", f"--full_path={wrapper}")
    add(ckx, {"m.cpp": "int main() {}"}, compiler_env="CK_CXX")
    assert "sets CK_CXX" in ckx.error("compile", "program:p")
    ckx.write("bin/my-g++-1", f'#!/bin/sh\ntouch {ckx.cwd}/used\nexec g++ "$@"\n', True)
    ckx("compile", "program:p")
    assert (ckx.cwd / "used").exists()


def test_fortran_with_and_without_the_preprocessor(ckx):
    files = {
        "twice.f90": "integer function twice(n)\n twice = 2 * n\nend\n",
        "m.F": "      integer twice\n      print '(I0)', twice(VALUE)\n      end\n",
    }
    add(
        ckx,
        files,
        compile_deps={"compiler": {"tags": "compiler,lang-f77"}},
        compiler_env="CK_FC",
        build_compiler_vars={"VALUE": 21},
    )
    assert output(ckx, "--speed") == "42\n"


def test_speed_size_static_and_compiler_vars(ckx):
    text = """#include <stdio.h>
int main(void) {
#ifdef __OPTIMIZE_SIZE__
    printf("size ");
#elif defined __OPTIMIZE__
    printf("speed ");
#endif
    printf("%d", VALUE + CK_TARGET_OS_NAME_LINUX);
}
"""
    add(ckx, {"m.c": text}, build_compiler_vars={"VALUE": 1})
    assert output(ckx) == "2"
    assert output(ckx, "--speed", "--compiler_vars.VALUE=5") == "speed 6"
    assert output(ckx, "--size") == "size 2"
    assert output(ckx, "--speed", "--flags=-O0") == "2"

    def is_dynamic(option):
        binary = ckx.json("compile", "program:p", option)["binary"]
        return b"NEEDED" in subprocess.check_output(["readelf", "-d", binary])

    assert is_dynamic("--dynamic") and not is_dynamic("--static")
    assert "no effect" in ckx.error("benchmark", "--cmd=true", "--speed", status=2)


def test_variables_that_name_includes_sources_and_libraries(ckx):
    ckx.write("my headers/a.h", "#define A 30")
    ckx.write("more/sub/b.h", "#define B 4")
    ckx.write("more/f.c", "#include <math.h>\nint f(double x) { return cbrt(x); }")
    text = "#include <a.h>\n#include <b.h>\nint f(double);\n#define VALUE A + B + f(8.1)\n"
    add(
        ckx,
        {"m.c": text + PRINT_VALUE},
        source_files=["m.c", "$<<MORE>>$/f.c"],
        compile_vars={"HEADERS": f"{ckx.cwd}/my headers", "MORE": f"{ckx.cwd}/more"},
        compiler_add_include_as_env_from_deps=["HEADERS", "$<<MORE>>$/sub", "UNSET"],
        linker_add_lib_as_env=["CK_EXTRA_LIB_M", "UNSET"],
        command="$#BIN_FILE#$; echo /$MORE",
    )
    assert output(ckx) == "36/\n"


def test_custom_compile_and_link_commands(ckx):
    add(
        ckx,
        {"m.c": "int f(void);\n" + PRINT_VALUE, "f.c": "int f(void) { return 7; }"},
        compile_cmds={
            "default": {"cmd": "false"},
            "linux": {
                "cmd": "$#compiler#$ $#flags_before#$ '-DVALUE=f()' $#source_file#$ $#flags_after#$"
            },
        },
        link_cmds=own("$#linker#$ $#flags_before#$ $#obj_files#$ $#flags_after#$ && rm f.o"),
        target_file="tool",
        skip_bin_ext="yes",
        command="$#BIN_FILE#$ && echo '' $#BIN_FILE#$ *.o",
    )
    assert output(ckx) == "7 ./tool m.o\n"


def test_a_failure_in_the_middle_of_a_custom_command_stops_the_build(ckx):
    add(
        ckx, {"a.c": "", "b.c": ""}, compile_cmds=own("false && true"), link_cmds=own("touch a.out")
    )
    assert "compiling program:p failed" in ckx.error("compile", "program:p")


def test_a_build_with_no_link_and_no_binary(ckx):
    add(
        ckx,
        {"m.txt": "text"},
        source_files=["m.txt"],
        compile_deps={},
        compile_cmds=own("tr a-z A-Z <$#source_file#$ >made.class"),
        link_cmds=own(""),
        target_file="made",
        skip_bin_ext="yes",
        skip_add_prefix_for_target_file="yes",
        command="cat $#BIN_FILE#$.class; echo '' $#BIN_FILE#$",
    )
    assert output(ckx) == "TEXT made\n"
    assert not ckx.json("compile", "program:p")["compiled"]


def test_a_build_script_gets_cks_variables_and_is_run_again_when_one_changes(ckx):
    script = """set -e
echo once >>count
$CK_CC $CK_PROG_COMPILER_FLAGS_BEFORE ${CK_FLAG_PREFIX_VAR}VALUE=$BASE+$OWN+A+B ../m.c \\
    ${CK_FLAGS_OUTPUT}m$CK_OBJ_EXT
$CK_CC $CK_PROG_LINKER_FLAGS_BEFORE m.o $CK_PROG_LINKER_FLAGS_AFTER
"""
    add(
        ckx,
        {"m.c": PRINT_VALUE, "make.sh": script, "customize.sh": "export OWN=1000\n"},
        source_files=["m.c", "made-later.c"],
        use_compile_script="yes",
        compile_cmds=own("bash ..$#dir_sep#$make$#script_ext#$"),
        compile_vars={"BASE": 100},
        build_compiler_vars={"A": 20},
        command="$#BIN_FILE#$; cat count",
    )
    assert output(ckx, "--flags=-DB=3") == "1123once\n"
    assert output(ckx, "--flags=-DB=3", "--env.BASE=500") == "1523once\n"


def test_a_build_script_that_makes_no_binary_is_named_unless_none_is_promised(ckx):
    add(ckx, {}, "echo ran", use_compile_script="yes", compile_cmds=own("true"))
    assert "made no a.out" in ckx.error("run", "program:p")
    ckx("update", "program:p", "--dict.no_target_file=yes")
    assert output(ckx) == "ran\n"


def test_keys_that_leave_parts_of_the_commands_out_or_add_to_them(ckx):
    add(
        ckx,
        {"m.c": ""},
        compile_deps={},
        deps={**C, "timer": {"tags": "lib,xopenme", "skip_linking": "yes"}},
        skip_local_include="yes",
        skip_compiler_vars="yes",
        linker_env="CK_CXX",
        extra_ld_vars_first="-lfirst",
        extra_ld_vars="-llast",
    )
    script = ckx.json("compile", "program:p", "--dry_run")["variants"][0]["compile_script"]
    compiling, linking = script.splitlines()
    assert "-D" not in compiling and "-I../" not in compiling and "/include" in compiling
    assert linking.startswith('"$CK_CXX" 0.o -o a.out -lfirst -llast')


def test_files_from_other_entries_are_copied_and_count_towards_the_build(ckx):
    shared = ckx.add("program:shared", {}, {"m.c": '#include "v.h"\n' + PRINT_VALUE})
    (shared / "v.h").write_text("#define VALUE 1")
    tools = ckx.add("script:tools", {}, {"say.sh": 'echo " said"; touch "$0.ran"'})
    uid = ckx.json("find", "program:shared")["data_uid"]
    add(
        ckx,
        {},
        source_files=["$#ck_take_from_{" + uid + "}#$m.c"],
        command="$#BIN_FILE#$; sh $#ck_take_from_{script:tools}#$say.sh",
    )
    assert output(ckx) == "1 said\n"
    (shared / "v.h").write_text("#define VALUE 2")
    assert output(ckx) == "2 said\n"
    assert not (tools / "say.sh.ran").exists()


def test_without_process_in_tmp_the_work_is_done_in_a_copy_of_the_entry(ckx):
    files = {"m.c": PRINT_VALUE, "note": "!"}
    command = "$#BIN_FILE#$; cat note $#src_path#$note; touch left"
    entry = add(ckx, files, command, process_in_tmp="no", build_compiler_vars={"VALUE": 1})
    assert output(ckx) == "1!!"
    assert sorted(path.name for path in entry.iterdir()) == [".cm", "m.c", "note"]


def test_compiling_needs_nothing_that_only_a_run_does(ckx):
    run_time = {"run_cmd_main": "$#dataset_path#$", "post_process_via_ck": {"script_name": "x"}}
    commands = {"default": {"dataset_tags": ["none"], "run_time": run_time}}
    add(ckx, {"m.c": "int main(void) {}"}, run_cmds=commands)
    assert ckx.json("compile", "program:p", "--clean", "--target_os=linux-64")["compiled"]


def test_a_program_times_itself_through_xopenme(ckx):
    text = r"""#include <stdio.h>
#include <unistd.h>
#include <xopenme.h>
int main(void) {
    xopenme_init(3, 5);
    xopenme_clock_start(1);
    xopenme_clock_start(0);
    usleep(20000);
    xopenme_clock_end(0);
    usleep(20000);
    xopenme_clock_end(1);
    xopenme_add_var_i(0, "  \"whole\":%d", 1);
    xopenme_add_var_i(0, "  \"whole\":%d", -3);
    xopenme_add_var_f(1, "  \"float\":%f", 1.5f);
    xopenme_add_var_d(2, "  \"double\":%g", 0.25);
    xopenme_add_var_s(4, "  \"text\":\"%s\"", "a \"b\"\n");
    xopenme_dump_memory("memory", "abcdef", 3);
    printf("%.9f", xopenme_get_timer(0));
    xopenme_dump_state();
    xopenme_finish();
    fflush(stdout);
    xopenme_clock_start(0);
    return 0;
}
"""
    run_time = {"run_cmd_main": "$#BIN_FILE#$", "fine_grain_timer_file": "tmp-ck-timer.json"}
    add(
        ckx,
        {"m.c": text},
        compile_deps={**C, "xopenme": {"tags": "lib,xopenme"}},
        run_cmds={"default": {"run_time": run_time, "ignore_return_code": "yes"}},
    )
    result = ckx.json("run", "program:p")
    timer = result["timer"]
    assert timer["run_time_state"] == {"whole": -3, "float": 1.5, "double": 0.25, "text": 'a "b"\n'}
    assert timer["execution_time"] == timer["execution_time_kernel_0"] == float(result["stdout"])
    assert 0.02 <= result["metrics"]["execution_time"] <= timer["execution_time_kernel_1"] - 0.02
    assert timer["execution_time_kernel_2"] == 0
    assert open(result["directory"] + "/memory").read() == "abc"
    assert result["return_code"] == 1 and "there is no timer 0" in result["stderr"]


@pytest.mark.parametrize(
    "change, words",
    [
        ({"compile_cmds": {"default": "gcc"}}, "compile_cmds.default must be an object"),
        ({"link_cmds": {"default": {"cmd": ["ld"]}}}, '"cmd" must be a string'),
        ({"use_compile_script": "yes"}, "needs compile_cmds.default.cmd"),
        ({"compile_cmds": own("$#linker#$")}, "substitution $#linker#$"),
        ({"compile_vars": {"A": "$#what#$"}}, "substitution $#what#$"),
        ({"source_files": ["$#ck_take_from_{nosuch}#$m.c"]}, "takes files from the entry nosuch"),
        ({"only_for_target_os_tags": ["windows"]}, "not for Linux"),
    ],
)
def test_a_slip_in_a_build_key_is_named(ckx, change, words):
    add(ckx, {"m.c": ""})
    ckx("update", "program:p", "@@@" + json.dumps(change))
    assert words in ckx.error("compile", "program:p")


def test_run_takes_the_options_of_the_last_compile(ckx):
    text = """#include <stdio.h>
#ifndef __OPTIMIZE__
#define __OPTIMIZE__ 0
#endif
#ifndef __clang__
#define __clang__ 0
#endif
int main(void) { printf("%d %d %d", __OPTIMIZE__, __clang__, VALUE); }
"""
    add(ckx, {"m.c": text}, build_compiler_vars={"VALUE": 1})
    gcc = "--deps.compiler=gcc"
    ckx("compile", "program:p", "--speed", "--compiler_vars.VALUE=7", "--compiler_tags=clang")
    done = ckx("run", "program:p")
    assert done.stdout == "1 1 7" and "Compiling" not in done.stderr
    assert "--speed --compiler_vars.VALUE=7 --deps.compiler=clang" in done.stderr
    assert output(ckx, gcc) == "1 0 7"
    assert output(ckx, gcc, "--flags=-O0") == "0 0 1"

    ckx.error("compile", "program:p", "--flags=-no-such-flag")
    assert output(ckx) == "1 1 7"
    (variant,) = ckx.json("benchmark", "program:p", "--dry_run")["variants"]
    assert "-O3" not in json.dumps(variant) and "-DVALUE=1" in json.dumps(variant)
    for forget in ("compile", "clean"):
        ckx("compile", "program:p", "--speed")
        ckx(forget, "program:p")
        assert output(ckx, gcc) == "0 0 1"


@pytest.mark.parametrize(
    "name, text, keys",
    [
        (
            "m.c",
            '#include <stdio.h>\nint main(void) { puts("VALUE"); }\n',
            {"compile_cmds": own("$#compiler#$ $#flags_before#$ $#source_file#$ $#flags_after#$")},
        ),
        (
            "m.f90",
            "print '(I0)', VALUE\nend\n",
            {"compile_deps": {"compiler": {"tags": "compiler,lang-f77"}}, "compiler_env": "CK_FC"},
        ),
    ],
)
def test_a_source_outside_the_entry_is_never_stale(ckx, name, text, keys):
    add(ckx, {}, source_files=[str(ckx.cwd / name)], **keys)
    for value in "12":
        ckx.write(name, text.replace("VALUE", value))
        assert output(ckx) == value + "\n"


def test_a_build_script_is_run_again_for_other_cflags_in_the_shell(ckx):
    files = {"m.c": PRINT_VALUE, "build.sh": "cc $CFLAGS ../m.c -o a.out"}
    add(ckx, files, use_compile_script="yes", compile_cmds=own("sh ../build.sh"))
    for value in "12":
        assert ckx("run", "program:p", env={"CFLAGS": f"-DVALUE={value}"}).stdout == value


@pytest.mark.parametrize("passed", ["", "$CK_PROG_COMPILER_FLAGS"])
def test_flags_that_a_build_script_drops_are_pointed_out(ckx, passed):
    command = own(f"cc {passed} -DVALUE=1 ../m.c -o a.out")
    add(ckx, {"m.c": PRINT_VALUE}, use_compile_script="yes", compile_cmds=command)
    done = ckx("benchmark", "program:p", "--vary=flags=-O0,-O2", "--repetitions=1")
    assert ("flags=-O0 and flags=-O2 build the same binary" in done.stderr) == (not passed)
