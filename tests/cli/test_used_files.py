"""The project's files that were read go into the record unasked, and nothing private does."""

import json
import subprocess
import zipfile

import pytest
from git_support import Person
from replay_support import send, statuses
from software_support import READER, compile_c, lacking_of, record

CMAKE = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.10)
project(p C)
configure_file(config.h.in config.h)
add_subdirectory(lib)
add_executable(app main.c unused.h)
target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR})
target_link_libraries(app half)
""",
    "config.h.in": "#define MORE 2\n",
    "unused.h": "\n",
    "lib/CMakeLists.txt": "add_library(half SHARED half.c)\n",
    "lib/half.c": "int half(void) { return 20; }\n",
    "main.c": '#include <stdio.h>\n#include "config.h"\nint half(void);\n'
    'int main(void) { printf("cost %d", 2 * half() + MORE); }\n',
}
COST = "--extract=cost=cost (\\d+)"
PRIVATE = "nobody else may read this line"


@pytest.fixture
def author(build, tmp_path):
    author = Person(build, tmp_path / "author")
    author.git("init")
    return author


def replay(other, *flags, status=0):
    return other.json("replay", "sent:experiment:x", *flags, status=status)


def cost(findings):
    return findings["variants"][0]["metrics"]["cost"]["mean"]


def archived(ckx):
    """The account of a new archive, and all the bytes in it."""
    account = ckx.json("zip", "experiment:x", "--archive_name=../a.zip")
    with zipfile.ZipFile(ckx.cwd / "../a.zip") as archive:
        return account, b"".join(map(archive.read, archive.namelist()))


def test_tracked_files_and_untracked_code_travel(author, other):
    author.commit("one", {"conf/cost.txt": "40", "job/unread.txt": PRIVATE})
    author.write("job/helper.py", "more = 2\n")
    author.write("job/step", "import helper, sys\nprint('cost', int(sys.argv[1]) + helper.more)")
    author.write("job/bench", "#!/bin/sh\n/usr/bin/python3 step $(cat ../conf/cost.txt)", True)
    record(author, "./bench", COST, "--warmup=1", cwd=author.cwd / "job")
    account, content = archived(author)
    assert not lacking_of(account)
    assert PRIVATE.encode() not in content
    author("check")
    send(author, other, trust=True)
    found = replay(other)
    assert cost(found) == 42
    assert not [d for d in found["differences"] if d["key"].startswith(("input", "file", "pack"))]


def test_a_folder_that_is_written_into_and_a_file_that_is_tested_travel(author, other):
    script = "#!/bin/sh\ntest -s flag && echo cost 42 > out/result && cat out/result\n"
    author.commit("one", {"out/.gitkeep": "", "flag": "yes", "bench": script})
    record(author, "./bench", COST)
    send(author, other, trust=True)
    assert cost(replay(other)) == 42


def test_a_program_travels_with_its_library(ckx, other):
    compile_c(ckx, "lib/libcost.so", "int cost = 42;", "-shared", "-fPIC")
    source = '#include <stdio.h>\nextern int cost; int main(void) { printf("cost %d", cost); }'
    compile_c(ckx, "main", source, f"-L{ckx.cwd}/lib", "-lcost", "-Wl,-rpath,$ORIGIN/lib")
    record(ckx, "./main", COST)
    send(ckx, other, trust=True)
    assert cost(replay(other)) == 42


@pytest.mark.parametrize("state", ["fresh", "built already", "without git"])
def test_a_cmake_project_needs_only_its_commands(author, other, state):
    build = "cmake -S . -B build && cmake --build build"
    author.commit("one", {**CMAKE, ".gitignore": "build"})
    if state == "without git":
        (author.cwd / ".git").rename(author.cwd.parent / "moved")
    if state == "built already":
        subprocess.run(build, shell=True, cwd=author.cwd, check=True, capture_output=True)
    record(author, "build/app", f"--build={build}", COST)
    assert not lacking_of(archived(author)[0])
    send(author, other, trust=True)
    assert cost(replay(other)) == 42


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("customers.csv", "gzip -c customers.csv"),
        ("notes.py", "gzip -c notes.py"),
        ("customers.csv", "/usr/bin/python3 '-cimport sys; open(sys.argv[1])' customers.csv"),
        ("corpus.py", "/usr/bin/python3 -c \"open('corpus.py').read()\""),
        ("survey.s", "cat survey.s"),
        ("prod.env", "cat prod.env"),
    ],
)
def test_untracked_data_is_only_named(author, name, command):
    author.write(name, PRIVATE)
    author.write("bench", f"#!/bin/sh\n{command}\n", executable=True)
    record(author, "./bench")
    account, content = archived(author)
    assert PRIVATE.encode() not in content
    assert list(lacking_of(account)) == [name]


def test_a_replay_does_not_run_without_data_that_was_read(author, other):
    author.write("rows.csv", "a\nb\n")
    author.write("bench", "#!/bin/sh\necho cost $(cat rows.csv | wc -l)\n", executable=True)
    record(author, "./bench", COST)
    send(author, other, trust=True)
    assert "--bind=rows.csv=PATH" in replay(other, status=16)["error"]
    copy = other.write("copy", "a\nb\n")
    assert cost(replay(other, f"--bind=rows.csv={copy}")) == 2


@pytest.mark.parametrize("name", ["deploy.pem", "login.sh"])
def test_a_tracked_secret_stays_out_unless_it_is_included(author, name):
    token = "ghp_" + "Zx81QpLm" * 4 + "a9Rt"
    author.commit("one", {name: f"TOKEN={token}\n", "bench": f"#!/bin/sh\n. ./{name}\n"})
    assert name in author("benchmark", "--cmd=./bench", "--repetitions=1", "--record_uoa=x").stderr
    account, content = archived(author)
    assert token.encode() not in content
    assert lacking_of(account)[name]["withheld"]


def test_what_a_run_writes_is_no_input(author):
    script = "#!/bin/sh\ncat count.py > copy.py; echo 1 >> count.py; cat copy.py\n"
    author.write("count.py", PRIVATE)
    author.write("bench", script, executable=True)
    record(author, "./bench")
    account, content = archived(author)
    assert PRIVATE.encode() not in content
    assert not lacking_of(account)


def test_settings_in_the_home_folder_are_not_the_projects(author):
    home = author.cwd.parent
    author.write(home / ".aliases.sh", f"# {PRIVATE}\n")
    author.write(home / "bench", "#!/bin/sh\n. ./.aliases.sh\n", executable=True)
    record(author, "./bench", cwd=home)
    content = archived(author)[1]
    assert b". ./.aliases.sh" in content
    assert PRIVATE.encode() not in content


def test_consent_covers_the_files_that_were_used(ckx):
    ckx.write("settings.txt", "")
    compile_c(ckx, "main", READER)
    record(ckx, "./main")
    assert statuses(ckx.json("replay", "experiment:x")) == ["ok"]
    (inputs,) = ckx.path("experiment:x").glob("recordings/*/inputs-*.json")
    changed = json.loads(inputs.read_text())
    changed["bundle"]["files"]["used"]["extra"] = changed["bundle"]["files"]["used"]["main"]
    inputs.write_text(json.dumps(changed))
    error = ckx.error("replay", "experiment:x")
    assert "--trust" in error
    assert "extra" in error


def test_a_commit_takes_the_files_that_were_used(author):
    author("add", "repo:results", "--path=../results")
    author.git("init", cwd=author.cwd / "../results")
    author.write("bench", "#!/bin/sh\n", executable=True)
    record(author, "./bench", "--record_repo=results")
    author("commit", "repo:results")
    assert "/sources/" in author.git("ls-files", cwd=author.cwd / "../results")
