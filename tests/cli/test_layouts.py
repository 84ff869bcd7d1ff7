"""Code layouts. Nothing is timed: programs print a time that follows from where their code is."""

import collections
import json
import os
import signal
import subprocess

import pytest
from driver import wait_until
from git_support import Person

HOT = r"""
#include <stdint.h>
#define TEXT(x) #x
#define SKIP(x) __asm__(".text\n.skip " TEXT(x) ", 0x90");
SKIP(PAD)
#ifndef WORK
#define WORK 1
#endif
__attribute__((noinline, aligned(16))) static long here(void)
{
    return (long)((uintptr_t)here % 4096);
}
#ifdef ALIGNED
__attribute__((aligned(64))) void unrelated(void) {}
#endif
long hot_address(void) { return here(); }
double hot(void) { return WORK * (10.0 + 2 * (here() / 16 % 4)); }
"""
MAIN = r"""
#include <stdio.h>
double hot(void);
long hot_address(void);
int main(void) { fprintf(stderr, "t=%f @%ld\n", hot(), hot_address()); }
"""
FIGURES = ["--extract=execution_time=t=([0-9.]+)", "--extract=at=@([0-9]+)"]
TIMED = [*FIGURES, "--metric=execution_time", "--seed=1"]
OWN = '"$CKX_VARIANT_DIR"'
RUN = f"--cmd={OWN}/app"
BUILD = f"cc -O2 -DPAD={{pad}} main.c hot.c -o {OWN}/app"
PADS = "--vary=pad=16,32,48"
IN_OWN = f"cp *.c {OWN} && cd {OWN} && "
CMAKE = """
cmake_minimum_required(VERSION 3.10)
project(placed C)
add_library(hot SHARED hot.c)
target_compile_definitions(hot PRIVATE PAD=${PAD})
add_executable(app main.c)
target_link_libraries(app hot)
"""


@pytest.fixture
def ckx(ckx):
    ckx.write("hot.c", HOT)
    ckx.write("main.c", MAIN)
    return ckx


def addresses(ckx, result, factor="pad"):
    found = collections.defaultdict(list)
    for row in ckx.rows(result["experiment"]):
        found[str(row[factor])].append(row["at"])
    return dict(found)


def assert_no_change(result, layouts=8):
    """Over the four places the time is 10, 12, 14 and 16, whatever lies before the code."""
    assert result["comparisons"]
    for comparison in result["comparisons"]:
        assert comparison.get("only_these_binaries") is None
        assert comparison["layouts"] == layouts
        assert comparison["verdict"] == "equivalent"
        assert comparison["ratio"] == pytest.approx(1)
        assert comparison["layout_effect"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    "command",
    [
        BUILD,
        BUILD.replace("cc", "clang"),
        BUILD.replace("cc", "clang -fuse-ld=lld"),
        BUILD + " -static",
        BUILD + " -s -Wl,--gc-sections,-Map=map",
        BUILD + " -flto",
        BUILD + " -fsanitize=address",
        BUILD + " '-Dnoinline=noinline,section(\"fast\")'",
        BUILD + f" && strip {OWN}/app",
        f"cc -O2 -DPAD={{pad}} main.c hot.c -o made && cp made {OWN}/app && rm made",
        IN_OWN + "cc -c -DPAD={pad} hot.c && ar rc libhot.a hot.o && cc main.c -L. -lhot -o app"
        " && rm hot.o libhot.a",
        IN_OWN + "cc -c -DPAD={pad} hot.c && ar rcT thin.a hot.o && cc main.c thin.a -o app",
        IN_OWN + "cc -c -DPAD={pad} hot.c main.c && echo hot.o main.o > list && cc @list -o app",
        IN_OWN + "cc -shared -fPIC -DPAD={pad} hot.c -o libhot.so"
        " && cc main.c -L. -lhot -Wl,-rpath,'$ORIGIN' -o app",
    ],
)
def test_dead_code_is_no_change(ckx, command):
    assert_no_change(
        ckx.json(
            "benchmark", "--vary=pad=16,32", f"--build={command}", RUN, *TIMED, "--repetitions=8"
        )
    )


def test_an_aligned_member_of_an_archive_does_not_pin_the_next(ckx):
    ckx.write("aligned.c", "__attribute__((aligned(64))) int first(void) { return 0; }")
    build = IN_OWN + (
        "cc -c -DPAD={pad} aligned.c hot.c && ar rc both.a aligned.o hot.o"
        " && cc main.c -Wl,--whole-archive both.a -Wl,--no-whole-archive -o app"
    )
    assert_no_change(
        ckx.json("benchmark", PADS, f"--build={build}", RUN, *TIMED, "--repetitions=8")
    )


def test_a_cmake_project_with_a_shared_library_also_when_it_is_up_to_date(ckx):
    ckx.write("CMakeLists.txt", CMAKE)
    build = "--build=cmake -B b{pad} -DPAD={pad} && cmake --build b{pad}"
    flags = ["--vary=pad=16,32", build, "--cmd=b{pad}/app", *TIMED, "--repetitions=8"]
    assert_no_change(ckx.json("benchmark", *flags))
    library = ckx.cwd / "b16/libhot.so"
    before = library.read_bytes(), library.stat().st_mtime_ns
    assert b".text.layout" not in before[0]
    assert_no_change(ckx.json("benchmark", *flags))
    assert (library.read_bytes(), library.stat().st_mtime_ns) == before


def test_revisions_behind_make_and_a_real_change_among_them(build, tmp_path):
    user = Person(build, tmp_path / "user")
    user.git("init", "-b", "main")
    for pad, work in (16, 1), (32, 1), (48, 1.2):
        files = {"hot.c": f"#define PAD {pad}\n#define WORK {work}\n{HOT}", "main.c": MAIN}
        user.commit("step", {**files, "Makefile": "main: main.o hot.o\nrun: main\n\t./main\n"})
    flags = ["--vary=rev=HEAD~2..HEAD", "--build=make main", "--cmd=make -s run", *TIMED]
    result = user.json("benchmark", *flags, "--repetitions=10")
    assert [c["verdict"] for c in result["comparisons"]] == ["equivalent", "worse"]
    assert [c["ratio"] for c in result["comparisons"]] == pytest.approx([1, 1.2])
    means = [v["metrics"]["execution_time"]["mean"] for v in result["variants"]]
    assert means == pytest.approx([13, 13, 15.6])
    said = " ".join(user("show", result["experiment"]).stdout.split())
    assert "over 10 layouts; layout alone moves this program by up to 60%" in said


def add_program(ckx):
    ckx.write("placed.c", HOT + MAIN)
    ckx("add", "program:placed", "--source=placed.c")
    return ["program:placed", "--vary=flags=-DPAD=16,-DPAD=32", *TIMED]


def test_a_program_is_compiled_once_and_the_seed_gives_its_layouts(ckx):
    flags = [*add_program(ckx), "--repetitions=8"]
    first = ckx.json("benchmark", *flags)
    assert_no_change(first)
    seen = addresses(ckx, first, "flags")
    assert all(len(set(each)) > 4 for each in seen.values())
    again = ckx("benchmark", *flags, "--record_uoa=again")
    assert "Compiling" not in again.stderr
    assert addresses(ckx, {"experiment": "experiment:again"}, "flags") == seen
    assert addresses(ckx, ckx.json("replay", first["experiment"]), "flags") == seen
    assert addresses(ckx, ckx.json("benchmark", *flags, "--seed=2"), "flags") != seen


def test_variants_of_one_build_share_its_layouts(ckx):
    result = ckx.json("benchmark", *add_program(ckx), "--vary=env.X=1,2", "--repetitions=8")
    assert_no_change(result)
    seen = addresses(ckx, result, "env.X")
    assert seen["1"] == seen["2"]


def test_a_gate_has_more_layouts(ckx):
    result = ckx.json("benchmark", *add_program(ckx), "--gate=5", "--repetitions=24")
    assert_no_change(result, layouts=24)


def test_the_layouts_of_a_large_file_are_not_all_kept(ckx):
    ckx.write("large.c", "char large[33 << 20] = {1};")
    count = f"--prepare=find {OWN}/../../layouts -size +32M | wc -l >> kept"
    flags = [f"--build={BUILD.replace('{pad}', '16')} large.c", RUN, count, *TIMED, "--jobs=1"]
    result = ckx.json("benchmark", *flags, "--layouts=3", "--repetitions=4")
    assert set((ckx.cwd / "kept").read_text().split()) == {"2"}
    first, *_, last = ckx.rows(result["experiment"])
    assert (first["layout"], first["at"]) == (last["layout"], last["at"])


def test_a_packages_library_is_relinked_in_a_copy(ckx):
    script = (
        'mkdir -p "$INSTALL_DIR/lib" "$INSTALL_DIR/include"\n'
        'cc -shared -fPIC -DPAD=$PAD "$PACKAGE_DIR/hot.c" -o "$INSTALL_DIR/lib/libhot.so"\n'
    )
    package = {
        "tags": ["lib", "hot"],
        "customize": {"dynamic_lib": "libhot.so", "install_env": {"PAD": "16"}},
        "end_full_path": {"linux": "lib/libhot.so"},
        "process_script": "install",
    }
    ckx.add("package:hot", package, {"install.sh": script, "hot.c": HOT})
    program = {
        "compile_deps": {"compiler": {"tags": "compiler,lang-c", "default": "gcc"}},
        "source_files": ["main.c"],
        "run_cmds": {"default": {"run_time": {"run_cmd_main": "$#BIN_FILE#$"}}},
    }
    program["compile_deps"]["hot"] = {"tags": "lib,hot"}
    ckx.add("program:user", program, {"main.c": MAIN})
    flags = ["program:user", "--vary=deps.hot.env.PAD=16,32", *TIMED, "--repetitions=8"]
    assert_no_change(ckx.json("benchmark", *flags))
    installed = list(ckx.home.glob("tools/*/*/lib/libhot.so"))
    assert len(installed) == 2
    assert all(b".text.layout" not in path.read_bytes() for path in installed)


def test_a_count_stays_exact_and_layouts_repeat_in_turn(ckx):
    command = f"--cmd={OWN}/app && echo >> starts"
    result = ckx.json(
        "benchmark", PADS, f"--build={BUILD}", command, *TIMED, "--layouts=8", "--repetitions=11"
    )
    assert (ckx.cwd / "starts").read_text().count("\n") == 33
    rows = [row for row in ckx.rows(result["experiment"]) if str(row["pad"]) == "16"]
    assert [row["layout"] for row in rows] == [1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3]
    assert [row["at"] for row in rows[8:]] == [row["at"] for row in rows[:3]]
    assert_no_change(result)


def test_too_few_rounds_for_two_blocks_seldom_find_a_difference(ckx):
    flags = [*add_program(ckx), "--no_record"]
    verdicts = [
        ckx.json("benchmark", *flags, f"--seed={seed}", f"--repetitions={count}")["comparisons"][0]
        for seed in range(10)
        for count in (3, 5)
    ]
    assert sum(one["verdict"] in ("better", "worse") for one in verdicts) <= 2


def test_real_alignment_survives(ckx):
    flags = [*add_program(ckx)[:1], "--vary=flags=-DPAD=16,-DPAD=16 -falign-functions=64", *TIMED]
    ckx.write(ckx.path("program:placed") / "placed.c", (HOT + MAIN).replace(", aligned(16)", ""))
    (comparison,) = ckx.json("benchmark", *flags, "--speed", "--repetitions=8")["comparisons"]
    assert comparison["ratio"] == pytest.approx(10 / 13)


def test_files_are_shuffled_but_constructors_keep_their_order(ckx):
    for name in "ab":
        ckx.write(
            f"{name}.c",
            f"#include <stdio.h>\nint {name}(void) {{ return 0; }}\n"
            f'__attribute__((constructor)) static void init(void) {{ printf("{name}"); }}',
        )
    ckx.write("m.c", '#include <stdio.h>\nint a(), b();\nint main() { printf("%d\\n", a < b); }')
    build = f"--build=cc -w m.c a.c b.c -o {OWN}/app"
    ckx("benchmark", build, f"{RUN} >> seen", "--layouts=12", "--repetitions=12", "--seed=1")
    assert set((ckx.cwd / "seen").read_text().split()) == {"ab0", "ab1"}


def test_one_build_is_measured_as_it_was_linked(ckx):
    build = "--build=" + BUILD.replace("{pad}", "16")
    result = ckx.json("benchmark", PADS, build, RUN + " {pad}", *TIMED, "--repetitions=4")
    assert len({at for each in addresses(ckx, result).values() for at in each}) == 1
    assert not {"layouts", "only_these_binaries"} & set(result["comparisons"][0])


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ([f"--build={BUILD}", "--layouts=1"], "--layouts=1"),
        ([f"--build={BUILD} -fuse-ld=gold"], "GNU ld or lld"),
        ([f"--build={BUILD} && echo data >> {OWN}/app"], "changed afterwards"),
        ([f"--build={BUILD} -DALIGNED"], "aligned to 64 bytes"),
        ([f"--build={BUILD} -T order.ld"], "places the code itself"),
        ([f"--build={BUILD}", f"--prepare={BUILD}"], "between the runs"),
    ],
)
def test_without_layouts_the_verdict_is_about_two_binaries(ckx, flags, why):
    ckx.write("order.ld", "SECTIONS { .mine : { *(.mine) } } INSERT AFTER .text;")
    result = ckx.json("benchmark", "--vary=pad=16,32", *flags, RUN, *TIMED, "--repetitions=4")
    (comparison,) = result["comparisons"]
    assert why in comparison["only_these_binaries"]
    assert "layouts" not in comparison
    assert all(len({at % 64 for at in each}) == 1 for each in addresses(ckx, result).values())
    said = " ".join(ckx("show", result["experiment"]).stdout.split())
    assert "The binary of pad=32 is" in said
    assert why in said


@pytest.mark.parametrize(
    "flags", [["--metric=bytes", "--unit=bytes=B"], ["--metric=wall_time,bytes"]]
)
def test_a_command_that_measures_the_file_gets_the_one_that_was_built(ckx, flags):
    plan = [
        "--vary=pad=16,20000",
        "--build=cc -DPAD={pad} main.c hot.c -o app{pad} && strip app{pad}",
    ]
    command = ["--cmd=wc -c < app{pad}", "--extract=bytes=([0-9]+)", "--repetitions=4"]
    result = ckx.json("benchmark", *plan, *command, *flags)
    sizes = [(ckx.cwd / name).stat().st_size for name in ("app16", "app20000")]
    assert [v["metrics"]["bytes"]["mean"] for v in result["variants"]] == sizes


def library_project(ckx, folder):
    ckx.write(
        "Makefile",
        f"D = {folder}$(N)\napp$(N): main.c $D/libhot.so\n"
        "\tcc main.c -L$D -lhot -Wl,-rpath,$(abspath $D) -o $@\n"
        "$D/libhot.so: hot.c\n\tmkdir -p $D && cc -shared -fPIC -DPAD=$(N) hot.c -o $@\n",
    )
    return ["--vary=pad=16,32", "--build=make N={pad}", "--cmd=./app{pad}", *TIMED]


def test_a_library_outside_the_folder_is_relinked(ckx):
    assert_no_change(ckx.json("benchmark", *library_project(ckx, "../lib"), "--repetitions=8"))


def test_a_library_that_was_up_to_date_is_not_said_to_have_moved(ckx):
    flags = library_project(ckx, "lib")
    for pad in 16, 32:
        subprocess.run(["make", f"N={pad}", f"lib{pad}/libhot.so"], cwd=ckx.cwd, check=True)
    (comparison,) = ckx.json("benchmark", *flags, "--repetitions=8")["comparisons"]
    assert "up to date" in comparison["only_these_binaries"]


def test_a_program_that_nothing_names_is_not_said_to_have_moved(ckx):
    ckx.write("driver.c", '#include <stdlib.h>\nint main() { return system(getenv("NEXT")); }')
    build = f"--build={BUILD} && cc driver.c -o {OWN}/driver"
    flags = ["--vary=pad=16,32", build, f"--cmd={OWN}/driver", '--env.NEXT="$CKX_VARIANT_DIR"/ap?']
    (comparison,) = ckx.json("benchmark", *flags, *TIMED, "--repetitions=8")["comparisons"]
    assert "the runs load app" in comparison["only_these_binaries"]


def test_recordings_with_and_without_layouts_are_not_pooled(ckx):
    flags = [*add_program(ckx), "--repetitions=4", "--record_uoa=e"]
    ckx("benchmark", *flags)
    ckx("benchmark", *flags, "--layouts=1")
    assert len(ckx.json("show", "experiment:e")["variants"]) == 4


def test_a_kept_link_has_no_macros(ckx):
    build = "--build=cc -DPAD={pad} -DKEY=$API_TOKEN -flto main.c hot.c -o app{pad}"
    flags = ["--vary=pad=16,32", build, "--cmd=./app{pad}", *TIMED, "--repetitions=8"]
    assert_no_change(ckx.json("benchmark", *flags, env={"API_TOKEN": "Zq8hunter3Xy77"}))
    kept = list(ckx.home.glob("cache/links/*/*/link.json"))
    assert kept
    assert not any("hunter" in path.read_text() for path in kept)


def test_an_aligned_function_also_holds_the_sections_after_it(ckx):
    ckx.write(
        "hot.c",
        "__attribute__((aligned(64))) void first(void) {}\n"
        'void dead(void) { __asm__(".skip " PAD); }\n'
        "double hot(void) { return 1; }\n"
        "long hot_address(void) { return (long)hot_address % 64; }\n",
    )
    build = f"--build=cc -ffunction-sections '-DPAD=\"{{pad}}\"' main.c hot.c -o {OWN}/app"
    result = ckx.json("benchmark", "--vary=pad=16,32", build, RUN, *TIMED, "--repetitions=8")
    assert all(len(set(each)) == 1 for each in addresses(ckx, result).values())
    assert "aligned to 64 bytes" in result["comparisons"][0]["only_these_binaries"]


def test_layouts_need_something_to_link(ckx):
    assert "needs code" in ckx.error("benchmark", "--cmd=true", "--layouts=8", status=2)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_resume_goes_on_in_the_same_layouts_and_the_binary_is_put_back(ckx, how):
    wait = "echo >> starts; while [ $(wc -l < starts) -gt 5 ] && [ ! -e open ]; do sleep .02; done"
    build = "--build=cc -O2 -DPAD={pad} main.c hot.c -o app{pad}"
    flags = ["--vary=pad=16,32", build, f"--cmd={wait}; ./app{{pad}}", *TIMED, "--repetitions=8"]
    process = ckx.start("benchmark", *flags, "--record_uoa=cut")
    starts = ckx.cwd / "starts"
    wait_until(lambda: starts.exists() and starts.read_text().count("\n") > 5)
    assert b".text.layout" in (ckx.cwd / "app16").read_bytes()
    os.kill(process.pid, how)
    process.communicate()
    assert (b".text.layout" in (ckx.cwd / "app16").read_bytes()) == (how == signal.SIGKILL)
    ckx.write("open", "")
    resumed = ckx.json("resume", "experiment:cut")
    assert_no_change(resumed)
    assert b".text.layout" not in (ckx.cwd / "app16").read_bytes()
    assert addresses(ckx, resumed) == addresses(ckx, ckx.json("benchmark", *flags))


def test_a_search_confirms_in_fresh_layouts_and_finds_no_gain_in_padding(ckx):
    flags = [*add_program(ckx)[:1], "--flags=-w -DPAD=16", "--search=-DPAD={32,48,64}", *TIMED]
    result = ckx.json("benchmark", *flags, "--samples=3", "--repetitions=8")
    assert result["search"]["outcome"] != "gain"
    headers = [
        json.loads(path.read_text())
        for path in sorted(ckx.path(result["experiment"]).glob("recordings/*/recording.json"))
    ]
    assert len({header["seed"] for header in headers}) == len(headers)


def test_the_environment_changes_size_by_round_and_alike_for_all(ckx):
    flags = ["--cmd=: {n}; env | wc -c", "--vary=n=1,2", "--extract=size=([0-9]+)", "--seed=1"]
    sizes = collections.defaultdict(set)
    for row in ckx.rows(ckx.json("benchmark", *flags, "--repetitions=40")["experiment"]):
        sizes[row["round"]].add(row["size"])
    assert all(len(each) == 1 for each in sizes.values())
    seen = set().union(*sizes.values())
    assert max(seen) - min(seen) > 3000
    assert {size // 16 % 4 for size in seen} == {0, 1, 2, 3}
