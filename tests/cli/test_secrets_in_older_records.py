"""Records from before secrets were recognised lose them, and swept-in keys, as they are shared."""

import json
import subprocess

import pytest
from git_support import Person
from secret_support import (
    OPENCL_BUILD,
    Markers,
    age,
    files_under,
    git,
    header_of,
    objects_of,
    reported,
    sha256,
    with_packs_opened,
    zipped,
)

# Harmless words that `age` turns into telling ones. In a trace they must keep their length.
WORDS = {
    "PLAIN_VALUE": "MAIN_SECRET",
    "OTHER_VALUE": "OTHER_TOKEN",
    "--colorway": "--password",
    "plain/": "bob:",
    "abc_": "ghp" + "_",
    "plain.cfg": "prod.env",
    "PUBLIC WORD": "PRIVATE KEY",
}
KEY = "-----BEGIN PUBLIC WORD-----\n{}\n-----END PUBLIC WORD-----\n"


@pytest.fixture
def me(build, tmp_path):
    person = Person(build, tmp_path / "me")
    person.remote, person.log = tmp_path / "team.git", tmp_path / "log"
    person.env["LOG"] = str(person.log)
    person.git("init", "-q", "--bare", person.remote)
    person("add", "repo:team", f"--url={person.remote}")
    return person


def record(me, *flags, name="e", **options):
    me(
        "benchmark",
        "--record_repo=team",
        f"--record_uoa={name}",
        "--repetitions=2",
        *flags,
        **options,
    )
    return me.path(f"experiment:{name}")


def share_every_way(me, other, mark, **options):
    """Afterwards `other` has the archive as repo:paper, and the entries here are cleaned."""
    repo = me.path("repo:team")
    me("check")
    before = files_under(repo / "experiment")
    planted = {way for way, _ in mark.found_in(with_packs_opened(before, other.cwd))}
    assert planted == set(mark.ways)
    assert mark.found_in(reported(me, "experiment:e", **options)) == []
    for flags in (["--anonymous=no"], ["--anonymous"], []):
        archive = zipped(me, "team:experiment:*", *flags, **options)
        assert mark.found_in(archive) == []
    assert archive == zipped(me, "team:experiment:*", **options)
    assert files_under(repo / "experiment") == before
    other("add", "repo:paper", f"--zip={me.cwd.parent / 'shared.zip'}", "--trust")
    assert other.json("check")["checksums"] > 0

    committed = me.json("commit", "repo:team", **options)
    assert (
        "experiment:e" in committed["cleaned"] and me.git("status", "--porcelain", cwd=repo) == ""
    )
    me("push", "repo:team")
    me("check")
    after = files_under(repo / "experiment")
    assert (
        mark.found_in({"pushed": objects_of(me.remote)} | with_packs_opened(after, me.cwd.parent))
        == []
    )
    assert after | files_under(me.home / "uncleaned/team/experiment") == after | before
    assert not me.json("commit", "repo:team", **options)["committed"]


def test_a_cleaned_plan_replays_when_its_secrets_are_supplied(me, other):
    mark = Markers()
    me.write("job", 'echo "$1 $2 $MAIN_SECRET $OTHER_TOKEN" >>"$LOG"; cat "$LOG.text"\n')
    text = me.log.with_suffix(".text")
    text.write_text(f"abc_{mark('kept', length=36)} {mark('variable')}\n")
    command = f"--cmd=sh job --colorway='{mark('flag')} x' db://plain/{mark('url')}@host"
    levels = f"--vary=env.OTHER_VALUE={mark('level 1')},{mark('level 2')}"
    flags = [
        command,
        levels,
        f"--env.PLAIN_VALUE={mark('variable')}",
        "--include=job",
        "--same_output",
    ]
    entry = record(me, *flags, "--seed=1")
    age(entry, WORDS)
    text.write_text(text.read_text().replace("abc_", WORDS["abc_"]))
    identities = [variant["identity"] for variant in header_of(entry)["variants"]]

    # The record here still has them, and its replay does not.
    me.log.unlink()
    me.start("replay", "experiment:e", "--trust", "--record_uoa=again").communicate()
    original = me.log.read_text()
    assert mark("level 2") in original and f"--password={mark('flag')} x" in original
    assert mark.found_in(files_under(me.path("experiment:again"))) == []
    assert {row["status"] for row in me.rows("experiment:again")} == {"ok"}

    share_every_way(me, other, mark)
    renewed = {variant["identity"] for variant in header_of(entry)["variants"]}
    assert len(renewed) == 2 and not renewed & set(identities)
    supplied = {"PASSWORD": f"{mark('flag')} x", "URL_PASSWORD": mark("url"), "LOG": str(me.log)}
    supplied |= {f"OTHER_TOKEN_{n}": mark(f"level {n}") for n in (1, 2)}
    for person in (me, other):
        me.log.unlink()
        assert "secret MAIN_SECRET" in person.error(
            "replay", "experiment:e", "--trust", env=supplied, status=2
        )
        flags = [f"--env.MAIN_SECRET={mark('variable')}", "--trust", "--record_uoa=r"]
        person.start("replay", "experiment:e", *flags, env=supplied).communicate()
        assert me.log.read_text() == original
        assert {row["status"] for row in person.rows("experiment:r")} == {"ok"}


def test_what_runs_printed_and_what_programs_set(me, other):
    mark = Markers()
    me.write("build.c", OPENCL_BUILD)
    subprocess.run(["cc", "build.c", "-lOpenCL", "-o", "build"], cwd=me.cwd, check=True)
    me.write(
        "traced", f"./build '// abc_{mark('source', length=36)}' -DPLAIN_VALUE={mark('options')}\n"
    )
    me.write("fail", f"echo no {mark('of the caller')} --colorway={mark('reason')}; false\n")
    age(
        record(me, "--cmd=sh fail", "--cmd=sh traced", "--trace=opencl", "--dvdt_prof", status=1),
        WORDS,
    )
    run = {"default": {"run_time": {"run_cmd_main": f"true --colorway={mark('run_cmd')}"}}}
    variables = {"PLAIN_VALUE": mark("run_vars")}
    me.add("program:p", {"no_compile": "yes", "run_vars": variables, "run_cmds": run})
    age(record(me, "program:p", name="of a program"), WORDS)
    me(
        "benchmark",
        f"--cmd=true --colorway={mark('saved')}",
        "--save_plan=plan",
        "--record_repo=team",
    )
    age(me.path("experiment:plan"), WORDS)

    share_every_way(me, other, mark, env={"MY_API_TOKEN": mark("of the caller")})
    assert "clBuildProgram" in other("trace", "experiment:e").stdout
    error = other.error("replay", "experiment:of a program", status=2)
    assert "MAIN_SECRET" in error and "PASSWORD" in error
    other("run", "experiment:plan", "--repetitions=1", env={"PASSWORD": "x"})


def test_recordings_with_different_secrets_stay_apart(me):
    for value in ("made-up-1", "made-up-2", "made-up-2"):
        entry = record(me, "--cmd=true", f"--env.PLAIN_VALUE={value}")
    age(entry, WORDS)
    # Once it is cleaned, only the factor `recording` can tell them apart.
    for runs in ([2, 4], [2, 2, 2]):
        found = me.json("show", "experiment:e")
        assert "made-up" not in json.dumps(found)
        assert sorted(variant["metrics"]["wall_time"]["n"] for variant in found["variants"]) == runs
        me("commit", "repo:team")


def test_a_secret_in_a_generated_name(me, other):
    mark = Markers()
    found = me.json(
        "benchmark",
        f"--cmd=PLAIN_VALUE={mark('name')} true",
        "--record_repo=team",
        "--repetitions=1",
    )
    age(me.path(found["experiment"]), WORDS)
    name = found["experiment"].split(":")[-1].replace("PLAIN_VALUE", WORDS["PLAIN_VALUE"])
    me("mv", found["experiment"], f"::{name}")
    assert mark.found_in(zipped(me, "repo:team")) == []
    other("add", "repo:paper", f"--zip={me.cwd.parent / 'shared.zip'}")
    other("check")
    assert f"`ckx mv team:experiment:{name} ::NAME`" in me.error("commit", "repo:team")
    me("mv", f"experiment:{name}", "::e")
    me("commit", "repo:team")
    me("push", "repo:team")
    assert mark.found_in({"pushed": objects_of(me.remote)}) == []


def test_swept_in_files_go_and_those_named_outright_stay(me, other):
    mark = Markers()
    me.write("conf/size", "1\n")
    me.write("conf/plain.cfg", f"A={mark('in a folder')}\n")
    me.write("conf/deploy", KEY.format(mark("key", length=64)))
    me.write("asked/plain.cfg", "A=wanted\n")
    age(record(me, "--cmd=cat conf/size", "--include=conf", "--include=asked/plain.cfg"), WORDS)
    run = {"default": {"run_time": {"run_cmd_main": "true"}}}
    me.add("program:p", {"no_compile": "yes", "run_cmds": run}, {"plain.cfg": mark("in an entry")})
    age(record(me, "program:p", name="f"), WORDS)
    account = me.json("zip", "team:experiment:*")
    assert sorted(account["left_out"]) == [
        "experiment:e: conf/deploy",
        "experiment:e: conf/prod.env",
        "experiment:f: program:p/prod.env",
    ]
    assert account["private"] == ["experiment:e: asked/prod.env"]

    share_every_way(me, other, mark)
    for person in (me, other):
        assert b"A=wanted\n" in files_under(person.path("experiment:e")).values()
        for name in "ef":
            assert "looked private" in person("replay", f"experiment:{name}", "--trust").stderr


def test_private_files_in_a_pack_of_revisions(me, other):
    mark = Markers()
    me.git("init", "-q")
    me.commit("Start", {"job": "test -e new.c || test -e job\n", "tls.key": mark("committed")})
    me.write("new.c", "int x;\n")
    me.write("prod.env", mark("untracked"))
    me.write(
        "deploy", KEY.format(mark("key", length=64)).replace("PUBLIC WORD", WORDS["PUBLIC WORD"])
    )
    entry = record(me, "--cmd=sh job", "--vary=rev=HEAD,worktree")

    # The pack as it used to be, with every file.
    (path,) = entry.glob("recordings/*/recording.json")
    header, text = header_of(entry), path.read_text()
    me.git("add", "--all")
    trees = [level["tree"] for level in header["plan"]["revisions"]["levels"].values()]
    assert me.git("write-tree") in trees
    listed = git(me.cwd, "rev-list", "--objects", *trees)
    pack = git(me.cwd, "pack-objects", "--stdout", given=listed)
    old = header["bundle"]["files"]["revisions"]["pack.0"]
    (entry / "sources" / old).write_bytes(pack)
    del header["plan"]["revisions"]["untracked"], header["bundle"]["files"]["untracked"]
    age(entry, {text: json.dumps(header).replace(old, sha256(pack)), old: sha256(pack)})

    share_every_way(me, other, mark)
    replay = other.start("replay", "experiment:e", "--record_uoa=r").communicate()[1]
    assert "prod.env" in replay and {row["status"] for row in other.rows("experiment:r")} == {"ok"}
