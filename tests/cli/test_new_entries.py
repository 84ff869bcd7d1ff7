"""What `ckx add` makes of a script, and of a package with no description."""

import shutil

import pytest


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.py", "import sys; print('ran', sys.argv[1])"),
        ("it's mine.sh", 'echo ran "$1"'),
        ("x.pl", 'print "ran $ARGV[0]\\n";'),
        ("my tool", '#!/bin/sh\necho ran "$1"'),
        ("not-python.py", '#!/usr/bin/env bash\necho ran "$1"'),
    ],
)
def test_a_script_is_a_program(ckx, name, text):
    original = ckx.write(name, text)
    ckx("add", "program:x", f"--source={name}")
    assert not original.stat().st_mode & 0o111
    original.unlink()
    assert ckx.json("run", "program:x", "--", "a b")["stdout"] == "ran a b\n"


def test_the_first_script_runs_with_its_files_and_replays_elsewhere(ckx, other):
    ckx.write("size.txt", "7")
    ckx.write("helper.py", "def size(): return int(open('../size.txt').read())")
    ckx.write(
        "main.py",
        "#!/usr/bin/env python3\nimport json, os, helper\n"
        "with open(os.environ['CKX_TIMER_FILE'], 'w') as f: json.dump({'size': helper.size()}, f)",
    )
    ckx("add", "program:x", "--source=size.txt", "--source=main.py", "--source=helper.py")
    ckx("benchmark", "program:x", "--repetitions=2", "--record_uoa=e")
    assert [row["size"] for row in ckx.rows("e")] == [7, 7]

    ckx("zip", "experiment:e", "--archive_name=e.zip")
    shutil.rmtree(ckx.home)
    other("add", "repo:theirs", f"--zip={ckx.cwd}/e.zip", "--trust")
    other("replay", "experiment:e", "--record_uoa=again")
    assert {row["size"] for row in other.rows("again")} == {7}


def test_other_files_make_no_program(ckx):
    ckx.write("notes.txt", "text")
    assert "#!" in ckx.error("add", "program:x", "--source=notes.txt", status=2)
    assert not ckx.json("list", "local:program:")["lst"]


def test_a_new_package_installs_and_a_program_links_it(ckx):
    assert "Next: ckx install package:mine" in ckx("add", "package:mine", "--tags=extra").stdout
    assert ckx.json("load", "package:mine")["dict"]["tags"] == ["lib", "mine", "extra"]
    ckx("install", "package:mine")
    main = 'int main(void) { printf("%ld", sample_sum(4)); }'
    ckx.write("m.c", f"#include <stdio.h>\n#include <sample.h>\n{main}\n")
    ckx("add", "program:p", "--source=m.c")
    ckx("update", "program:p", "--dict.compile_deps.mine.tags=lib,mine")
    assert ckx.json("run", "program:p")["stdout"] == "10"


def test_a_described_package_gets_no_sample(ckx):
    ckx("add", "package:mine", "--dict.package_name=Mine")
    assert ckx.json("load", "package:mine")["dict"] == {"package_name": "Mine"}
    assert [path.name for path in ckx.path("package:mine").iterdir()] == [".cm"]
