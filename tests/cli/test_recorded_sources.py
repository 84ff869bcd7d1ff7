"""Which sources and inputs a record holds, and what is said of those that it lacks."""

import hashlib
import json
import pathlib
import shutil

import pytest
from replay_support import (
    MAIN,
    add_header_package,
    add_program,
    means,
    record_program,
    send,
    statuses,
    tree,
)


def test_recorded_sources_hide_todays_and_leave_them_working(ckx):
    folder = add_program(ckx, 100)
    ckx("install", "package:answer")
    record_program(ckx)
    (folder / "main.c").write_text(MAIN.replace("+ more", "- more"))
    script = ckx.path("package:answer") / "make.sh"
    script.write_text(script.read_text().replace("100", "200"))
    (ckx.path("dataset:in") / "n.txt").write_text("6")
    assert means(ckx.json("replay", "experiment:x"), "sum") == [105, 305]
    assert ckx.json("run", "program:mine", "--flags=-DSCALE=1")["stdout"] == "sum 194\n"


def test_included_files_keep_their_places_and_built_ones_are_built_again(ckx, other, tmp_path):
    outside = tmp_path / "far away" / "n.txt"
    outside.parent.mkdir()
    outside.write_text("n 7\n")
    ckx.write("src/deep/show.sh", '#!/bin/sh\ncat "$@"\n', executable=True)
    ckx.write("src/deep/left.txt", "not wanted")
    ckx.write("made", "stale")
    (tmp_path / "up.txt").write_text("up 8\n")
    ckx(
        *["benchmark", f"--cmd='{ckx.cwd}/src/deep/show.sh' '{outside}' ../up.txt made"],
        *["--build=echo made $HERE > made", "--include=src/**/*.sh", f"--include={outside}"],
        *["--include=../up.txt", "--include=ma*", "--repetitions=1", "--record_uoa=x"],
        *[f"--extract={word}={word} (\\d)" for word in ("n", "up", "made")],
        env={"HERE": "1"},
    )
    outside.unlink()
    (tmp_path / "up.txt").unlink()
    assert send(ckx, other).stderr == ""
    result = other.json("replay", "experiment:x", "--trust", env={"HERE": "2"})
    assert [means(result, word) for word in ("n", "up", "made")] == [[7], [8], [2]]
    other("replay", "experiment:x", "--unpack=seen")
    names = {path.name for path in tree(other.cwd / "seen")}
    assert names == {"plan.json", "show.sh", "n.txt", "up.txt"}


def test_large_and_forgotten_inputs_are_named_and_can_be_bound(ckx, other):
    big = ckx.write("big.dat", "x" * 5_000_000)
    digest = hashlib.sha256(big.read_bytes()).hexdigest()
    ckx.write("small.dat", "xyz")
    ckx.write("forgotten.dat", "four")
    shutil.copytree(ckx.cwd, other.cwd / "copies")
    ckx(
        *["benchmark", "--cmd=wc -c {f}", "--vary=f=small.dat,big.dat,forgotten.dat"],
        *["--include={big,small}.dat", "--extract=n=(\\d+)", "--repetitions=1", "--record_uoa=x"],
    )
    warnings = send(ckx, other, trust=True).stderr
    assert "commands name: forgotten.dat." in warnings and "over 4 MiB: big.dat." in warnings
    assert (other.cwd / "x.zip").stat().st_size < 100_000

    partial = other.json("replay", "experiment:x", status=1)
    assert statuses(partial) == ["ok", "unavailable", "failed"]
    assert digest in partial["variants"][1]["reason"]
    bindings = [f"--bind={name}=copies/{name}" for name in ("big.dat", "forgotten.dat")]
    assert means(other.json("replay", "experiment:x", *bindings, status=4), "n") == [
        3,
        5_000_000,
        4,
    ]
    assert digest in other.error("replay", "experiment:x", "--bind=big.dat=copies/small.dat")
    assert '"big.dat"' in other.error("replay", "experiment:x", "--bind=bug=copies", status=2)


def test_a_source_that_the_record_does_not_hold_is_named(ckx):
    outside = ckx.write("main.c", "int main(void) { return 0; }\n")
    meta_path = pathlib.Path(ckx.json("add", "program:p", "--source=main.c")["path"])
    meta_path /= ".cm/meta.json"
    meta = {**json.loads(meta_path.read_text()), "source_files": [str(outside)]}
    meta_path.write_text(json.dumps({**meta, "include_dirs": ["/usr/include"]}))
    ckx("benchmark", "program:p", "--repetitions=1", "--record_uoa=x")
    said = ckx("replay", "experiment:x").stderr
    assert said.count("which the record does not hold") == 1
    assert f"program:p builds with {outside}" in said


def unpacked(ckx, name="x"):
    ckx("replay", f"experiment:{name}", f"--unpack=seen-{name}")
    return {path.name for path in tree(ckx.cwd / f"seen-{name}/files")}


def test_braces_work_after_a_double_star(ckx):
    for name in ("src/a.c", "src/deep/b.h", "src/deep/c.hpp", "src/deep/d.o"):
        ckx.write(name, "")
    include = "--include=src/**/*.{c,h{,pp}}"
    ckx("benchmark", "--cmd=true", include, "--repetitions=1", "--record_uoa=x")
    assert unpacked(ckx) == {"a.c", "b.h", "c.hpp"}


def test_a_build_takes_out_of_the_record_only_what_it_wrote(ckx):
    ckx.write("run.sh", "#!/bin/sh\n")
    build = "--build=: >made; chmod +x run.sh"
    for name in "abcdefgh":  # the build may end within the file system's first tick
        ckx(
            *["benchmark", build, "--cmd=./run.sh", "--include={run.sh,made}", "--repetitions=1"],
            f"--record_uoa={name}",
        )
        assert unpacked(ckx, name) == {"run.sh"}


def test_a_source_that_the_build_only_touches_stays_in_the_record(ckx):
    ckx.write("main.c", "int main(void) { return 0; }\n")
    flags = ["--build=touch main.c && make main", "--cmd=./main", "--include=main*"]
    for name in ("first", "again"):  # the second time, the same program is there before the build
        said = ckx("benchmark", *flags, "--repetitions=1", f"--record_uoa={name}").stderr
        assert "leaves it out" not in said
        assert unpacked(ckx, name) == {"main.c"}
    (ckx.cwd / "main.c").unlink()
    (ckx.cwd / "main").unlink()
    ckx("replay", "experiment:again")


def test_a_source_that_the_build_changes_is_warned_of(ckx):
    ckx.write("size.h", "#define N 1\n")
    flags = ["--build=sed -i s/1/2/ size.h; echo new >log", "--cmd=true", "--include={size.h,log}"]
    said = ckx("benchmark", *flags, "--repetitions=1").stderr
    assert said.count("--build changed") == 1
    assert "--build changed size.h, so the record leaves it out" in said


@pytest.mark.parametrize("name, kept", [("../d/a", False), ("/a", False), ("b../a", True)])
def test_a_dataset_file_that_the_record_cannot_hold_is_warned_of(ckx, name, kept):
    folder = ckx.add("dataset:d", {"tags": ["mine"], "dataset_files": [name]}, {"a": ""})
    (folder / "b..").mkdir()
    (folder / "b../a").touch()
    command = {"dataset_tags": ["mine"], "run_time": {"run_cmd_main": "true"}}
    ckx.add("program:p", {"no_compile": "yes", "run_cmds": {"default": command}})
    said = ckx("benchmark", "program:p", "--repetitions=1", "--record_uoa=x").stderr
    assert said.count(f"dataset:d names {name}, outside its folder") == (not kept)
    ckx("replay", "experiment:x", status=0 if kept else 16)


def test_a_source_folder_beyond_the_repo_is_warned_of(ckx):
    ckx("add", "program:p")
    ckx("update", "program:p", '@@@{"dict": {"include_dirs": ["../near", "../../../far"]}}')
    said = ckx("benchmark", "program:p", "--repetitions=1").stderr
    assert said.count("outside its repo") == 1 and "names ../../../far," in said


@pytest.mark.parametrize("tags, flags", [(["", "numbers"], []), ([], ["--dataset_uoa=in"])])
def test_a_target_is_sent_all_that_a_run_here_would_use(ckx, tags, flags):
    add_header_package(ckx, 1)
    ckx.add("dataset:in", {"tags": ["numbers"], "dataset_files": ["n.txt"]}, {"n.txt": "5"})
    command = {"dataset_tags": tags, "run_time": {"run_cmd_main": "ls $#dataset_path#$n.txt"}}
    meta = {"no_compile": "yes", "deps": {"answer": {"tags": "lib,answer"}}}
    ckx.add("program:p", {**meta, "run_cmds": {"default": command}})
    flags = [*flags, "--target=local,as=a", "--target=local,as=b"]
    ckx("benchmark", "program:p", *flags, "--repetitions=1", "--record_uoa=x")
    ckx("replay", "experiment:x", "--from=a", "--unpack=seen")
    assert {"n.txt", "make.sh"} <= {path.name for path in tree(ckx.cwd / "seen")}
