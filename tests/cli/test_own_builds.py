"""Each variant runs what its own build made, and a build that prints something else loses."""

import re
import resource
import shlex
import subprocess

import pytest
from verdict_support import only, printing, withheld

MAKEFILE = """\
OUT = prog
$(OUT): main.o value.o
\tcc main.o value.o -o $(OUT)
value.o: value.c
\tcc $(CFLAGS) $(if $(N),-DN=$(N)) -c value.c
clean:
\trm -f *.o prog
"""
OWN = '"$CKX_VARIANT_DIR"'
LIBRARY = "cc -shared -fPIC -DN={n} value.c -o libvalue.so"
MEASURE = ["--extract=n=(\\d+)", "--metric=n", "--repetitions=2"]


@pytest.fixture
def project(ckx):
    ckx.write(
        "main.c", '#include <stdio.h>\nextern int n;\nint main(void) { printf("%d\\n", n); }\n'
    )
    ckx.write("value.c", "int n = N;\n")
    ckx.write("Makefile", MAKEFILE)
    ckx.write("start.sh", "./prog\n")
    ckx.write("CMakeLists.txt", "project(p C)\nadd_executable(prog main.c value.c)\n")
    return ckx


def measure(ckx, build, command, *flags, status=0):
    vary = [] if any("--vary" in flag for flag in flags) else ["--vary=n=2,6"]
    return ckx.json(
        "benchmark", f"--build={build}", f"--cmd={command}", *vary, *MEASURE, *flags, status=status
    )


@pytest.mark.parametrize("built_before", [False, True])
@pytest.mark.parametrize(
    ("making", "command", "flags"),
    [
        ("make CFLAGS=-DN={n}", "./prog", []),
        ("make CFLAGS=-DN={n}", "./prog {n}", []),
        ("make", "./prog", ["--vary=env.N=2,6"]),
        ("make -B N={n}", "sh start.sh {n}", []),
        (f"make N={{n}} && cp prog {OWN}", f"{OWN}/prog", []),
        ("make N={n} OUT=prog-{n}", "./prog-{n}", []),
        (f"{LIBRARY} && cc main.c -L. -lvalue -Wl,-rpath,. -o prog-{{n}}", "./prog-{n}", []),
        ("echo echo {n} >gen.sh", "sh gen.sh {n}", []),
        ("cc -DN={n} main.c value.c -o prog", "./prog {n}", ["--jobs=2"]),
        ("CFLAGS=-DN={n} cmake -B b . && cmake --build b", "b/prog", []),
    ],
)
def test_builds_that_share_output_are_refused(project, making, command, flags, built_before):
    if built_before:
        subprocess.run(["make", "-s", "N=9"], cwd=project.cwd, check=True)
    error = measure(project, making, command, *flags, status=1)["error"]
    assert not project.json("ls", "local:experiment:*")["lst"]

    suggested = shlex.split(re.search(r"^  (--build=.*)", error, re.M)[1])
    vary = [flag for flag in flags if "--vary" in flag] or ["--vary=n=2,6"]
    assert only(project.json("benchmark", *suggested, *vary, *MEASURE))["ratio"] == 3


@pytest.mark.parametrize(
    ("making", "command"),
    [
        (f"cc -DN={{n}} main.c value.c -o {OWN}/prog", f"{OWN}/prog"),
        (f"make clean && make N={{n}} >build.log && cp prog {OWN}", f"{OWN}/prog"),
        ("make -B N={n} && cp prog prog-{n}", "./prog-{n}"),
        ("mkdir -p b{n} && cp *.c Makefile b{n} && make -C b{n} N={n}", "b{n}/prog"),
        ("make N=1 && echo {n} >input-{n}", "./prog >/dev/null; cat input-{n}"),
    ],
)
def test_builds_that_keep_apart_are_let_be(project, making, command):
    for _ in range(2):
        assert only(measure(project, making, command))["ratio"] == 3


def test_a_variable_that_only_the_run_reads_needs_no_other_build(project):
    result = measure(project, "make N=1", "./prog >/dev/null; echo $SIZE", "--vary=env.SIZE=2,6")
    assert only(result)["ratio"] == 3


def test_builds_whose_output_is_out_of_sight_cannot_differ(ckx, tmp_path):
    ckx.write("install", f"#!/bin/sh\necho $1 >{tmp_path}/n\n", executable=True)
    ckx.write("show", f"#!/bin/sh\ncat {tmp_path}/n\n", executable=True)
    assert "same command" in measure(ckx, "./install {n}", "./show", status=1)["error"]


def test_builds_that_end_in_one_binary_have_no_ratio(project):
    project.write("Makefile", MAKEFILE + "small: N=2\nlarge: N=6\nsmall large: prog\n")
    result = measure(
        project, f"make {{size}} && cp prog {OWN}", f"{OWN}/prog", "--vary=size=small,large"
    )
    assert "same binary" in withheld(result)


def test_an_object_that_clean_misses_is_noticed(project):
    project.write("Makefile", MAKEFILE.replace("*.o", "main.o"))
    subprocess.run(["make", "-s", "N=9"], cwd=project.cwd, check=True)
    making = f"make clean && make CFLAGS=-O{{n}} && cp prog {OWN}"
    assert "value.o" in measure(project, making, f"{OWN}/prog", status=1)["error"]


def test_make_in_prepare_must_start_afresh(project):
    flags = ["--cmd=./prog", "--vary=n=2,6", *MEASURE]
    assert "make -B" in project.error("benchmark", "--prepare=make CFLAGS=-O{n} N={n}", *flags)
    result = project.json("benchmark", "--prepare=make -B CFLAGS=-O{n} N={n}", *flags)
    assert only(result)["ratio"] == 3


def by_flags(ckx, plain, optimised, *flags, levels="-O0,-O2", status=0):
    """A program that prints one text, and with optimisation or -DOTHER another."""
    ckx.write(
        "p.c",
        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nint main(void) {\n"
        f"#if defined __OPTIMIZE__ || defined OTHER\nprintf({optimised});\n"
        f"#else\nprintf({plain});\n#endif\n}}\n",
    )
    plan = [f"--build=cc {{opt}} p.c -o {OWN}/p", f"--cmd={OWN}/p", f"--vary=opt={levels}"]
    return ckx.json("benchmark", *plan, "--repetitions=2", *flags, status=status)


def test_a_flag_that_changes_the_output_disqualifies(ckx):
    result = by_flags(ckx, '"sum 1234567"', '"sum 1234568"', status=1)
    assert result["variants"][1]["status"] == "wrong_output"
    assert "--same_output=no" in result["variants"][1]["reason"]
    assert not ckx.json("show", result["experiment"], "--where=status=ok")["comparisons"]
    ckx("show", result["experiment"], "--where=status=ok", "--gate=5", status=1)
    by_flags(ckx, '"1.0"', '"1.001"', status=1)


def test_outputs_are_checked_along_every_factor(ckx):
    result = by_flags(ckx, '"yes"', '"no"', "--vary=env.SIZE=1,2", "--by=env.SIZE,opt", status=1)
    wrong = [v["factors"]["opt"] for v in result["variants"] if v["status"] == "wrong_output"]
    assert wrong == ["-O2", "-O2"]


def test_a_builds_own_path_and_its_measurements_may_differ(ckx):
    path = '"in %s", getenv("CKX_VARIANT_DIR")'
    assert only(by_flags(ckx, path, path))["ratio"]
    flags = ["--extract=t_ms=(\\d+) ms", "--metric=t_ms"]
    comparison = only(by_flags(ckx, '"sum 3, 8 ms"', '"sum 3, 2 ms"', *flags))
    assert (comparison["ratio"], comparison["outputs"]) == (0.25, "same_but_for_figures")
    by_flags(ckx, '"sum 3, 8 ms"', '"sum 4, 2 ms"', *flags, status=1)


@pytest.mark.parametrize(
    ("plain", "optimised", "flags", "levels", "outputs"),
    [
        ('"1.00001"', '"1.00002"', [], "-O0,-O2", "agree"),
        ('"1.0"', '"1.001"', ["--tolerance=0.01"], "-O0,-O2", "agree"),
        ('"yes"', '"no"', ["--same_output=no"], "-O0,-O2", "differ"),
        ('"yes"', '"no"', [], "-O0,-DOTHER", "differ"),
        ('"%d", getpid()', '"no"', [], "-O0,-O2", "vary"),
        ('"yes"', '"yes"', [], "-O0,-O2", "same"),
    ],
)
def test_elsewhere_it_is_said_how_outputs_compare(ckx, plain, optimised, flags, levels, outputs):
    result = by_flags(ckx, plain, optimised, *flags, levels=levels)
    assert only(result)["outputs"] == outputs
    assert outputs.replace("vary", "varies") in ckx("show", result["experiment"]).stdout


def test_a_tolerance_overlooks_padding_and_not_nan(ckx):
    printing(ckx, "[1.   20.5]", "[ 1.00001 20.5    ]", "--tolerance=1e-3")
    printing(ckx, "1 2", "12", "--tolerance=1e-3", status=1)
    printing(ckx, "row 1: NaN -inf", "row 1: NaN -inf", "--tolerance=1e-3", status=1)


@pytest.mark.unsanitized
def test_outputs_larger_than_memory_are_compared_to_the_end(ckx):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20))

    plan = ["--cmd=head -c 110M /dev/zero; echo {n}", "--vary=n=1,2", "--repetitions=1"]
    ckx("benchmark", *plan, "--same_output", "--no_record", status=1, preexec_fn=cap)
