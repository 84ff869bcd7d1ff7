"""The cache of revisions' builds, and revisions of a program's entry."""

import json
import signal

import pytest
from driver import wait_until
from git_support import Person

VALUE = "--extract=value=value: (\\d+)"
REVISITED = "HEAD", "HEAD~1", "HEAD"
SOURCE = '#include <stdio.h>\nint main(void) {{ printf("value: %d\\n", {}); }}\n'


@pytest.fixture
def dev(build, tmp_path):
    dev = Person(build, tmp_path / "dev")
    dev.git("init", "--initial-branch=main")
    for value in 1, 2, 3:
        dev.commit(f"Value {value}", {"value": f"{value}\n", "main.c": SOURCE.format(value)})
    return dev


def measure(dev, revisions, build, command, *arguments, **options):
    """Each revision's value, and how many builds there have been."""
    tally = dev.cwd.parent / "builds"
    found = dev.json(
        "benchmark",
        f"--vary=rev={revisions}",
        f"--build=echo >>'{tally}'; {build}",
        f"--cmd={command}",
        VALUE,
        "--repetitions=2",
        *arguments,
        **options,
    )
    values = [row["value"] for row in dev.rows(found["experiment"], "--sort=value")]
    return sorted(set(values)), len(tally.read_text())


def test_each_commit_is_built_once_and_keeps_its_layouts(dev):
    build = "cc main.c -o main"
    assert measure(dev, "HEAD~2,HEAD", build, "./main") == ([1, 3], 2)
    assert measure(dev, "main~2,main~1", build, "./main") == ([1, 2], 3)
    assert measure(dev, "HEAD~1,HEAD", build, "./main", "--record_uoa=e") == ([2, 3], 3)
    assert {row["layout"] for row in dev.rows("experiment:e")} == {1, 2}
    dev("gc")
    assert measure(dev, "HEAD~1,HEAD", build, "./main") == ([2, 3], 5)


def test_a_build_may_hold_its_own_path_and_no_run_leaves_a_mark_on_it(dev):
    build = """echo "echo >>'$PWD/value'; echo value: \\$(wc -l <'$PWD/value')" >run"""
    assert measure(dev, "HEAD", build, "sh run") == ([2, 3], 1)
    assert measure(dev, "HEAD", build, "sh run") == ([2, 3], 1)


def test_a_variable_or_an_outside_file_that_changed_makes_a_new_build(dev):
    outside = dev.write("../outside", "1\n")
    build = f"echo value: $(cat '{outside}')$EXTRA >out"
    assert measure(dev, "HEAD", build, "cat out") == ([1], 1)
    assert measure(dev, "HEAD", build, "cat out", env={"EXTRA": "0"}) == ([10], 2)
    outside.write_text("2\n")
    assert measure(dev, "HEAD", build, "cat out") == ([2], 3)


@pytest.mark.parametrize(
    "template",
    [
        "echo '#include <k.h>' | cc -E -I{0}/new -I{0}/old - >out",
        "if [ -e {0}/new/k.h ]; then cat {0}/new/k.h; else cat {0}/old/k.h; fi >out",
        "cat {0}/old/k.h $(echo {0}/new/*.h | grep -vF '*') | tail -1 >out",
    ],
)
def test_a_file_that_a_build_missed_and_that_has_appeared_makes_a_new_build(dev, template):
    dev.write("../old/k.h", "value: 1\n")
    dev.write("../new/other", "")
    build = template.format(dev.cwd.parent)
    assert [measure(dev, "HEAD", build, "cat out") for _ in range(2)] == [([1], 1)] * 2
    dev.write("../new/k.h", "value: 2\n")
    assert measure(dev, "HEAD", build, "cat out") == ([2], 2)


@pytest.mark.parametrize("install", ["cp out", "ln -sf $PWD/out"])
def test_a_build_that_installs_elsewhere_is_not_kept(dev, install):
    installed = dev.cwd.parent / "installed"
    build = f"echo value: $(cat value) >out; rm -f '{installed}'; {install} '{installed}'"
    build = build.replace("$PWD", '"$PWD"')
    values = [measure(dev, rev, build, f"cat '{installed}'")[0] for rev in REVISITED]
    assert values == [[3], [2], [3]]


def test_a_build_that_writes_a_secret_is_not_kept(dev):
    secret = "ghp_" + "a1B2" * 9
    build = "env >variables; echo value: 1 >out"
    assert measure(dev, "HEAD", build, "cat out", env={"API_TOKEN": secret}) == ([1], 1)
    assert not [p for p in dev.home.rglob("*") if p.is_file() and secret.encode() in p.read_bytes()]


def test_an_unfinished_recording_keeps_its_folder_from_others_and_from_gc(dev):
    hold = dev.write("../hold", "")
    command = (
        f"echo >>count; echo value: $(wc -l <count); "
        f"if [ -e '{hold}' ] && [ $(wc -l <count) = 2 ]; then rm '{hold}'; sleep 600; fi"
    )
    arguments = ["--rev=HEAD", "--build=true", f"--cmd={command}", VALUE, "--repetitions=3"]
    process = dev.start("benchmark", *arguments, "--record_uoa=cut")
    wait_until(lambda: not hold.exists())
    process.send_signal(signal.SIGINT)
    process.communicate()
    dev("benchmark", *arguments, "--record_uoa=other")
    dev("gc")
    dev("resume", "experiment:cut", "--force")
    assert [row["value"] for row in dev.rows("experiment:other")] == [1, 2, 3]
    assert [row["value"] for row in dev.rows("experiment:cut")] == [1, 3, 4]


def add_program(dev, source):
    dev("add", "repo:project", f"--path={dev.cwd / 'lab'}")
    dev.write("../seed.c", SOURCE.format(0))
    dev("add", "project:program:p", "--source=../seed.c")
    entry = dev.path("program:p")
    meta = json.loads((entry / ".cm/meta.json").read_text())
    (entry / ".cm/meta.json").write_text(json.dumps(meta | {"source_files": [source]}))
    (entry / "seed.c").unlink()
    return (entry / source).resolve()


@pytest.mark.parametrize("source", ["main.c", "../../shared/main.c"])
def test_a_program_is_built_from_its_entry_at_each_revision(dev, build, tmp_path, source):
    path = add_program(dev, source)
    for value in 4, 5:
        dev.commit(f"Value {value}", {path: SOURCE.format(value)})
    path.write_text(SOURCE.format(6))
    arguments = ["benchmark", "program:p", VALUE, "--repetitions=2", "--metric=value"]
    dev(*arguments, "--vary=rev=HEAD~1,HEAD,worktree", "--record_uoa=e", cwd=tmp_path)
    expected = {("HEAD~1", 4), ("HEAD", 5), ("worktree", 6)}
    assert {(row["rev"], row["value"]) for row in dev.rows("experiment:e")} == expected
    assert "rev=HEAD~2 has no" in dev.error(*arguments, "--vary=rev=HEAD~2,HEAD")

    dev("zip", "experiment:e", f"--archive_name={tmp_path}/e.zip")
    dev.cwd.rename(tmp_path / "gone")
    other = Person(build, tmp_path / "other")
    other("add", "repo:theirs", f"--zip={tmp_path}/e.zip")
    other("replay", "theirs:experiment:e", "--trust", "--record_uoa=again")
    assert {(row["rev"], row["value"]) for row in other.rows("experiment:again")} == expected


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_programs_revision_does_not_get_todays_header(dev, is_linked):
    path = add_program(dev, "main.c")
    if is_linked:
        (path.parent / "k.h").symlink_to(dev.cwd / "inc/k.h")
    for value in 4, 5:
        files = {path: '#include "k.h"\n' + SOURCE.format("K"), "inc/k.h": f"#define K {value}\n"}
        dev.commit(f"Value {value}", files)
    arguments = ["program:p", "--vary=rev=HEAD~1,HEAD", f"--flags=-I{dev.cwd}/inc"]
    assert "working tree" in dev.error("benchmark", *arguments, "--repetitions=2")
