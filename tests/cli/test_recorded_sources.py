"""Which sources and inputs a record holds, and what is said of those that it lacks."""

import hashlib
import json
import os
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


def test_large_inputs_are_kept_and_forgotten_ones_are_named_and_can_be_bound(ckx, other):
    ckx.write("big.dat", "x" * 5_000_000)
    ckx.write("small.dat", "xyz")
    digest = hashlib.sha256(ckx.write("forgotten.dat", "four").read_bytes()).hexdigest()
    shutil.copytree(ckx.cwd, other.cwd / "copies")
    ckx(
        *["benchmark", "--cmd=wc -c {f}", "--vary=f=small.dat,big.dat,forgotten.dat"],
        *["--include={big,small}.dat", "--extract=n=(\\d+)", "--repetitions=1", "--record_uoa=x"],
    )
    warnings = send(ckx, other, trust=True).stderr
    assert "commands name: forgotten.dat." in warnings and "big.dat" not in warnings

    assert statuses(other.json("replay", "experiment:x", status=1)) == ["ok", "ok", "failed"]
    bind = "--bind=forgotten.dat=copies/"
    bound = other.json("replay", "experiment:x", bind + "forgotten.dat", status=4)
    assert means(bound, "n") == [3, 5_000_000, 4]
    assert digest in other.error("replay", "experiment:x", bind + "small.dat")
    assert '"forgotten.dat"' in other.error("replay", "experiment:x", "--bind=bug=copies", status=2)


def lacking(ckx):
    return ckx.json("zip", "experiment:x", "--overwrite")["lacking"].get("local:experiment:x", {})


def add_counter(ckx, command, files=None, **meta):
    run = {"default": {"run_time": {"run_cmd_main": command}, **meta.pop("run", {})}}
    return ckx.add("program:count", {"run_cmds": run, **meta}, files)


def record_counter(ckx, *flags):
    flags = ("--extract=n=(\\d+)", "--repetitions=1", "--record_uoa=x", *flags)
    return ckx.json("benchmark", "program:count", *flags)


def test_what_comes_unasked_is_kept_up_to_a_size_and_beyond_it_can_be_bound(ckx, other):
    sizes = {"middling": 5 << 20, "huge": 65 << 20}
    for name, size in sizes.items():
        os.truncate(ckx.write(name, ""), size)
    add_counter(ckx, 'wc -c < "$MODEL"', no_compile="yes", path_vars=["MODEL"])
    record_counter(ckx, "--vary=env.MODEL=middling,huge")
    (name, huge), *rest = lacking(ckx).items()
    assert (name, huge["kind"], huge["large"], huge["bytes"]) == ("huge", "file", True, 65 << 20)
    assert not rest
    (ckx.cwd / "huge").rename(other.cwd / "copy")
    assert "hash of large files: huge." in send(ckx, other, trust=True).stderr
    partial = other.json("replay", "experiment:x", status=4)
    assert statuses(partial) == ["ok", "unavailable"]
    assert huge["sha256"] in partial["variants"][1]["reason"]
    bound = other.json("replay", "experiment:x", "--bind=huge=copy", status=4)
    assert means(bound, "n") == list(sizes.values())


def test_two_files_of_one_name_are_bound_apart(ckx, other):
    dataset = ckx.add("dataset:d", {"tags": ["d"], "dataset_files": ["n"]}, {"n": "1"})
    command = "cat $#dataset_path#$n ../n"
    add_counter(ckx, command, {"n": "2"}, no_compile="yes", run={"dataset_tags": ["d"]})
    assert means(record_counter(ckx), "n") == [12]
    (ckx.path("experiment:x") / "sources" / hashlib.sha256(b"1").hexdigest()).unlink()
    assert list(lacking(ckx)) == ["dataset:d/n"]
    shutil.copy(dataset / "n", other.cwd / "copy")
    send(ckx, other, trust=True)
    assert means(other.json("replay", "experiment:x", "--bind=dataset:d/n=copy"), "n") == [12]


@pytest.mark.parametrize("included", [False, True])
def test_sources_at_absolute_paths_are_included_or_lacking_and_bound(ckx, other, included):
    main = '#include <stdio.h>\n#include <n.h>\nint main(void) { printf("%d", N); }\n'
    source, headers = ckx.write("main.c", main), ckx.write("inc/n.h", "#define N 7\n").parent
    add_counter(
        ckx,
        "$#BIN_FILE#$",
        source_files=[str(source)],
        include_dirs=[str(headers)],
        compile_deps={"compiler": {"tags": "compiler,lang-c"}},
    )
    record_counter(ckx, *["--include={main.c,inc}"] * included)
    kinds = {name: one["kind"] for name, one in lacking(ckx).items()}
    assert kinds == ({} if included else {str(source): "outside", str(headers): "outside"})
    shutil.copytree(ckx.cwd, other.cwd / "copies")
    send(ckx, other, trust=True)
    bindings = [f"--bind={name}=copies/{os.path.basename(name)}" for name in kinds]
    assert means(other.json("replay", "experiment:x", *bindings), "n") == [7]


def test_a_datasets_file_outside_its_folder_is_lacking_and_can_be_bound(ckx, other):
    dataset = ckx.add("dataset:d", {"tags": ["d"], "dataset_files": ["../n"]})
    (dataset.parent / "n").write_text("7")
    command = "cat $#dataset_path#$$#dataset_filename#$"
    add_counter(ckx, command, no_compile="yes", run={"dataset_tags": ["d"]})
    record_counter(ckx)
    assert list(lacking(ckx)) == ["../n"]
    send(ckx, other, trust=True)
    other.write("copy", "7")
    assert means(other.json("replay", "experiment:x", "--bind=../n=copy"), "n") == [7]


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
