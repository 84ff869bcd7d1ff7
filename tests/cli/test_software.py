"""What was observed decides pooling, resuming, a replay's differences and what revisions read."""

import os
import pathlib
import shutil
import signal

import pytest
from driver import wait_until
from git_support import Person
from software_support import (
    READER,
    compile_c,
    debian_package_of,
    differences,
    install_wheel,
    make_venv,
    record,
    software,
)

OPENER = "/usr/bin/python3 -c \"import ctypes; ctypes.CDLL('%s')\""
UNSEEN = "software not seen"


def install_library(ckx, name, value):
    library = compile_c(ckx, f"../lib/{name}", f"int v = {value};", "-shared", "-fPIC")
    ckx.env["LD_LIBRARY_PATH"] = str(library.parent.resolve())
    return library


def counts(ckx):
    variants = ckx.json("show", "experiment:x")["variants"]
    return [variant["metrics"]["wall_time"]["n"] for variant in variants]


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="this is not Debian")
def test_debians_packages_have_the_versions_that_dpkg_gives(ckx):
    ckx.write("bench", "#!/bin/bash\necho | gzip\n", executable=True)
    found = software(record(ckx, "./bench"))
    for program in ("/usr/bin/bash", "/usr/bin/gzip"):
        name, version = debian_package_of(program)
        assert (found[name]["version"], found[name]["origin"]) == (version, "dpkg")


def test_only_the_packages_that_were_imported_are_listed(ckx):
    site = make_venv(ckx.cwd / "venv")
    install_wheel(site, "napkit", "7.3.1")
    install_wheel(site, "idle", "1.0")
    ckx.write("bench", "#!/bin/bash\n. venv/bin/activate\npython -c 'import napkit'", True)
    found = software(record(ckx, "./bench"))
    assert (found["napkit"]["version"], found["napkit"]["origin"]) == ("7.3.1", "pip")
    assert "idle" not in found


def test_the_report_leads_with_what_the_run_leaned_on(ckx):
    found = record(ckx, "/usr/bin/python3 -c 'import numpy'")
    assert [item["role"] for item in found["software"][:3]] == ["blas", "framework", "program"]
    ckx("report", "experiment:x", "--output=r.md")
    text = (ckx.cwd / "r.md").read_text()
    assert text.index("python3-numpy") < text.index("All software") < text.index("libc6")


def test_the_same_software_is_pooled_however_it_was_observed(ckx):
    ckx.write("work.py", "x = 1\n")
    ckx.write("bench", "#!/bin/sh\n/usr/bin/python3 -c 'import work'\necho >> log\n", True)
    for warmup in (0, 1, 0):
        record(ckx, "./bench", f"--warmup={warmup}")
    assert counts(ckx) == [6]


def change_sourced_file(ckx, value):
    ckx.write("lib.sh", f"N={value}\n")
    return ". ./lib.sh"


def change_module(ckx, value):
    ckx.write("work.py", f"x = {10**value}\n")
    return "/usr/bin/python3 -c 'import work'"


def change_library(ckx, value):
    install_library(ckx, "libnap.so", value)
    return OPENER % "libnap.so"


def change_data_outside(ckx, value):
    ckx.write("../data.txt", str(value))
    return "cat ../data.txt"


def change_package(ckx, value):
    shutil.rmtree(ckx.cwd / "venv", ignore_errors=True)
    install_wheel(make_venv(ckx.cwd / "venv"), "napkit", str(value))
    return "venv/bin/python -c 'import napkit'"


def change_file_of_package(ckx, value):
    if value == 1:
        return change_package(ckx, value)
    module = next(ckx.cwd.glob("venv/lib/*/site-packages/napkit.py"))
    module.write_text("edited = True\n")
    os.utime(module, (module.stat().st_atime, module.stat().st_mtime + 5))
    return None


def change_cached_library(ckx, value):
    ckx.env["XDG_CACHE_HOME"] = str(ckx.cwd.parent)
    return change_library(ckx, value)


def change_linked_file(ckx, value):
    ckx.write("../shared/z.sh", f"N={value}\n")
    return 'ln -f ../shared/z.sh "$CKX_RUN_DIR" && . "$CKX_RUN_DIR/z.sh"'


def add_script(ckx, value):
    ckx.write("usual.sh", "")
    if value == 2:
        ckx.write("override.sh", "")
    else:
        (ckx.cwd / "override.sh").unlink(missing_ok=True)
    return "if [ -e override.sh ]; then . ./override.sh; else . ./usual.sh; fi"


CHANGES = [
    (change_cached_library, "libnap.so"),
    (change_linked_file, "z.sh"),
    (add_script, "override.sh"),
    (change_sourced_file, "lib.sh"),
    (change_module, "work.py"),
    (change_library, "libnap.so"),
    (change_data_outside, "data.txt"),
    (change_package, "napkit"),
]


@pytest.mark.parametrize(("change", "name"), [*CHANGES, (change_file_of_package, "napkit.py")])
def test_recordings_that_ran_other_code_are_kept_apart(ckx, change, name):
    ckx.write("bench", f"#!/bin/bash\n{change(ckx, 1)}\n", executable=True)
    record(ckx, "./bench")
    change(ckx, 2)
    record(ckx, "./bench")
    assert counts(ckx) == [2, 2]
    (comparison,) = ckx.json("show", "experiment:x")["comparisons"]
    assert any(difference["key"].endswith(name) for difference in comparison["differences"])


@pytest.mark.parametrize(("change", "name"), CHANGES)
def test_a_resume_refuses_other_code(ckx, change, name):
    wait = "[ -e first ] && [ ! -e go ] && : > waiting && sleep 100; : > first"
    ckx.write("bench", f"#!/bin/bash\n{change(ckx, 1)}\n{wait}\n", executable=True)
    process = ckx.start("benchmark", "--cmd=./bench", "--repetitions=3", "--record_uoa=x")
    wait_until((ckx.cwd / "waiting").exists)
    process.send_signal(signal.SIGINT)
    process.communicate()
    ckx.write("go", "")

    change(ckx, 2)
    assert name in ckx.error("resume", "experiment:x")
    assert len(ckx.rows("experiment:x")) == 1
    change(ckx, 1)
    ckx("resume", "experiment:x")
    assert counts(ckx) == [3]


def test_a_script_that_is_edited_during_a_recording_gives_no_result(ckx):
    ckx.write("lib.sh", "N=1\n")
    wait = "if [ -e first ]; then : > waiting; until [ -e go ]; do sleep 0.01; done; fi; : > first"
    ckx.write("bench", f"#!/bin/sh\n. ./lib.sh\n{wait}\n", executable=True)
    process = ckx.start("benchmark", "--cmd=./bench", "--repetitions=3")
    wait_until((ckx.cwd / "waiting").exists)
    ckx.write("lib.sh", "N=2\n")
    ckx.write("go", "")
    assert "lib.sh was changed" in process.communicate()[1]
    assert process.returncode == 1


def test_a_script_that_a_run_rewrites_is_not_taken_for_the_same(ckx):
    ckx.write("bench", "#!/bin/sh\n. ./lib.sh\nsed -i s/X/Y/ lib.sh\n", executable=True)
    for value in (1, 2):
        ckx.write("lib.sh", f"N={value}\n")
        assert "lib.sh was changed" in record(ckx, "./bench")["software_unseen"]
    assert counts(ckx) == [2, 2]


def test_nothing_says_that_unseen_software_was_the_same(ckx):
    ckx.write("settings.txt", "")
    compile_c(ckx, "main", READER, "-static")
    for _ in range(2):
        record(ckx, "./main", "--include=settings.txt")
    assert counts(ckx) == [2, 2]
    assert UNSEEN in ckx("show", "experiment:x").stdout
    replayed = ckx("replay", "experiment:x").stdout
    assert UNSEEN in replayed
    assert "are the same" not in replayed


def test_a_replay_on_the_same_software_finds_no_difference(ckx):
    ckx.write("main.c", READER)
    ckx.write("settings.txt", "")
    ckx.write("Makefile", "main: main.c\n\tcc main.c -o main\n")
    record(ckx, "./main", "--build=make")
    assert ckx.json("replay", "experiment:x")["differences"] == []


def test_a_replay_names_another_compiler_behind_make(ckx):
    ckx.write("main.c", "int main(void) {}\n")
    ckx.write("Makefile", "$(OUT): main.c\n\tcc main.c -o $(OUT)\n")
    link = ckx.cwd.parent / "tools" / "cc"
    link.parent.mkdir()
    ckx.env["PATH"] = f"{link.parent}:/usr/bin:/bin"
    link.symlink_to("/usr/bin/gcc")
    record(ckx, "./a", "--build=make OUT=a")
    link.unlink()
    link.symlink_to("/usr/bin/clang")
    found = ckx.json("replay", "experiment:x")
    assert found["differences"][0]["key"] == "compilers"
    then, now = differences(found)["compilers"]
    assert ("gcc" in then, "clang" in then, "clang" in now) == (True, False, True)


def test_a_replay_names_another_blas_first(ckx):
    first = install_library(ckx, "libopenblas.so.0", 1)
    link = first.with_name("libchosen.so")
    link.symlink_to(first.name)
    record(ckx, OPENER % link.name)
    link.unlink()
    link.symlink_to(install_library(ckx, "libblis.so.4", 2).name)
    (blas, *others) = ckx.json("replay", "experiment:x", "--env.OMP_NUM_THREADS=1")["differences"]
    assert blas["key"] == "BLAS"
    assert (blas["original"].split()[0], blas["replayed"].split()[0]) == (
        first.name,
        "libblis.so.4",
    )
    assert others


def test_a_cached_build_keeps_its_compiler(ckx):
    meta = {
        "source_files": ["main.c"],
        "compile_deps": {"compiler": {"tags": "compiler,lang-c", "default": "gcc"}},
        "run_cmds": {"default": {"run_time": {"run_cmd_main": "$#BIN_FILE#$"}}},
    }
    ckx.add("program:p", meta, {"main.c": "int main(void) {}\n"})
    for _ in range(2):
        found = ckx.json("benchmark", "program:p", "--repetitions=2", "--record_uoa=x")
        assert found["software"][0]["role"] == "compiler"
    assert counts(ckx) == [4]


@pytest.fixture
def author(build, tmp_path):
    author = Person(build, tmp_path / "author")
    author.git("init")
    author.commit("one", {"src/work.py": "print('cost 1')\n", "same.py": "", ".gitignore": "venv"})
    author.commit("two", {"src/work.py": "print('cost 20')\n"})
    return author


REVISIONS = ["--vary=rev=HEAD~1,HEAD", "--extract=cost=cost (\\d+)"]


@pytest.mark.parametrize("way", ["variable", "editable install", "build"])
def test_a_revision_that_reads_the_working_tree_is_refused(author, way):
    site, source = make_venv(author.cwd / "venv"), author.cwd / "src"
    flags = {
        "variable": [f"--env.PYTHONPATH={source}"],
        "editable install": [],
        "build": [f"--build=cp {source}/work.py ."],
    }[way]
    if way == "editable install":
        (site / "work.pth").write_text(f"{source}\n")
    command = f"{author.cwd}/venv/bin/python -B -c 'import work'"
    found = record(author, command, *REVISIONS, *flags, status=1)
    assert "rev=HEAD~1 read src/work.py" in found["error"]
    assert all(comparison.get("ratio") is None for comparison in found["comparisons"])


def test_a_revision_that_runs_the_working_trees_build_is_refused(author):
    program = compile_c(author, "venv/main", "int main(void) {}")
    wrapper = author.write("../wrapper", f"#!/bin/sh\n{program}\n", executable=True)
    assert "read venv/main" in record(author, wrapper, REVISIONS[0], status=1)["error"]


def test_a_revision_may_read_its_own_files_and_those_that_are_the_same(author):
    (make_venv(author.cwd / "venv") / "work.pth").write_text(f"{author.cwd}/src\n{author.cwd}\n")
    command = f"{author.cwd}/venv/bin/python -B -c 'import work, same'"
    found = record(author, command, *REVISIONS, "--env.PYTHONPATH=src")
    assert [variant["metrics"]["cost"]["mean"] for variant in found["variants"]] == [1, 20]


def test_an_older_record_does_not_pass_for_the_same_software(ckx, source):
    fixture = pathlib.Path(shutil.copytree(source / "tests/fixtures/format-1", ckx.cwd / "old"))
    ckx("add", "repo:old", f"--path={fixture}")
    found = differences(ckx.json("replay", "old:experiment:v1", "--trust", status=1))
    assert found[UNSEEN] == ("it was not observed", None)
    assert not [key for key in found if key.startswith(("package ", "library "))]
