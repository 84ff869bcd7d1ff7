"""Names stay inside the store, and values stay text: in a shell, and on a terminal."""

import json
import re
import zipfile

import pytest

UID = "0123456789abcdef"
SHELL_TEXT = [
    "$(touch hit)",
    "`touch hit`",
    "a; touch hit",
    "'; touch hit; '",
    '"; touch hit; "',
    "a\ntouch hit\n#",
    "a\\",
    "* ~ $HOME",
]
ESCAPES = "\x1b[2J\x07\x9b2J\x08\x7f"


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def outside(ckx):
    """An entry beside the store, where ../../../outside from the local repo would lead."""
    ckx.add("dataset:d", {})
    folder = ckx.home.parent / "outside"
    (folder / "e/.cm").mkdir(parents=True)
    (folder / "e/.cm/meta.json").write_text('{"secret": "kept"}')
    before = snapshot(folder)
    yield folder
    assert snapshot(folder) == before
    assert {path.name for path in ckx.home.parent.iterdir()} == {"ckx home", "work", "outside"}


def test_no_cid_or_name_leads_outside(ckx, outside):
    for name in ("../../../../outside/e", str(outside / "e"), ".."):
        for command in (
            ["load", f"dataset:{name}"],
            ["load", f"{name}:e"],
            ["rm", f"dataset:{name}", "--force"],
            ["rm", f"repo:{name}", "--force"],
            ["add", f"dataset:{name}"],
            ["add", f"repo:{name}"],
            ["cp", "dataset:d", f"::{name}"],
            ["mv", "dataset:d", f"{name}::"],
            ["zip", f"dataset:{name}"],
            ["benchmark", "--cmd=true", f"--record_uoa={name}"],
            ["benchmark", "--cmd=true", f"--record_repo={name}"],
            ["benchmark", "--cmd=true", f"--save_plan={name}"],
        ):
            process = ckx.start(*command)
            assert "secret" not in "".join(process.communicate())
            assert process.returncode in (1, 2, 16), command


def test_no_alias_file_leads_outside(ckx, outside):
    aliases = ckx.path("dataset:d").parent / ".cm"
    (aliases / f"alias-u-{UID}").write_text("../../../../outside/e\n")
    ckx("load", f"dataset:{UID}", status=16)
    ckx("rm", f"dataset:{UID}", "--force", status=16)
    (aliases / "alias-a-d").write_text("x/../../../../../../outside/e/.cm/meta.json\n")
    ckx("mv", "dataset:d", "::e")
    ckx("rm", "dataset:e", "--force")


def test_removing_an_entry_does_not_follow_its_links(ckx, outside):
    (ckx.path("dataset:d") / "link").symlink_to(outside)
    ckx("rm", "dataset:d", "--force")


def test_no_name_inside_an_entry_leads_outside(ckx, outside):
    ckx.add("dataset:child", {})
    meta = ckx.path("dataset:child") / ".cm/meta.json"
    meta.write_text('{"_base_entry": "../../../../outside/e"}')
    assert "_base_entry" in ckx.error("load", "dataset:child", status=2)
    plan = {"program": "../../../../outside/e"}
    ckx.add("experiment:p", {"plan": plan})
    assert "not an entry's name" in ckx.error("run", "experiment:p", status=2)


@pytest.mark.parametrize(
    "key", ["run_cmd_out1", "run_cmd_out2", "fine_grain_timer_file", "run_output_files"]
)
def test_a_programs_files_stay_in_its_working_folder(ckx, outside, key):
    for number, path in enumerate(("../" * 7 + "outside/e/.cm/meta.json", f"{outside}/x")):
        run_time = {"run_cmd_main": "true", key: path}
        ckx.add(
            f"program:p{number}", {"no_compile": "yes", "run_cmds": {"a": {"run_time": run_time}}}
        )
        assert "outside the working folder" in ckx.error("benchmark", f"program:p{number}")


def test_a_programs_binary_stays_in_its_build(ckx, outside):
    meta = {
        "source_files": ["a.c"],
        "target_file": f"{outside}/x",
        "compile_deps": {"compiler": {"tags": "compiler,lang-c,gcc"}},
        "run_cmds": {"a": {"run_time": {"run_cmd_main": "$#BIN_FILE#$"}}},
    }
    ckx.add("program:p", meta, {"a.c": "int main(void) { return 0; }"})
    assert "outside the working folder" in ckx.error("compile", "program:p")


@pytest.mark.parametrize("key", ["id", "point"])
def test_no_name_inside_a_record_leads_outside(ckx, outside, key):
    ckx("benchmark", "--cmd=true", "--repetitions=2", "--record_uoa=e")
    (header,) = ckx.path("experiment:e").glob("recordings/*/recording.json")
    described = json.loads(header.read_text())
    holder = described if key == "id" else described["variants"][0]
    holder[key] = "../../../outside" if key == "id" else "x/../../../../../../outside/e/x"
    header.write_text(json.dumps(described))
    (header.parents[2] / "ckp-x").mkdir()
    (header.parent / "outcome.json").unlink()
    for command in (["resume"], ["show"], ["check", "--repair"], ["rm", "--force"]):
        process = ckx.start(*command, "experiment:e")
        process.communicate()
        assert process.returncode in (0, 1, 2)


@pytest.mark.parametrize("name", ["/tmp/x", "experiment/e/../../../x", "..\\x", "a/./b"])
def test_no_member_leads_outside(ckx, outside, name):
    with zipfile.ZipFile(ckx.cwd / "a.zip", "w") as archive:
        archive.writestr("experiment/e/.cm/meta.json", "{}")
        archive.writestr(name.replace("/tmp", str(outside)), "")
    for command in (["unzip", "a.zip"], ["add", "repo:r", "--zip=a.zip"]):
        assert re.search("outside the repo|backslash|empty part", ckx.error(*command))


# Each writes the value, and nothing else, to the file $OUT.
PLACES = [
    "printf %s {v} >$OUT",
    "printf %s '{v}' >$OUT",
    'printf %s "{v}" >$OUT',
    'printf %s "$(printf %s {v})" >$OUT',
    'printf %s "`printf %s {v}`" >$OUT',
    'printf %s "${UNSET:-{v}}" >$OUT',
    "true # it's {v}\nprintf %s {v} >$OUT",
    'printf %s "$(case a in a) printf %s "{v}";; esac)" >$OUT',
    "head -c -1 >$OUT <<END\n{v}\nEND",
    "head -c -1 >$OUT <<'END'\n{v}\nEND",
    "cat <<END\nit's\nEND\nprintf %s {v} >$OUT",
    "printf %s \\{v} | tail -c +2 >$OUT",
]


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("place", PLACES)
def test_a_level_is_text_wherever_it_stands(ckx, place, shell):
    levels = [
        {"name": str(number), "set": {"v": value, "env.OUT": str(ckx.cwd / f"out{number}")}}
        for number, value in enumerate(SHELL_TEXT)
    ]
    place = place.replace("$OUT", '"$OUT"')
    plan = {"vary": {"case": levels}, "repetitions": 1}
    if shell == "bash":
        commands = {"a": {"run_time": {"run_cmd_main": place}}}
        ckx.add("program:p", {"no_compile": "yes", "run_cmds": commands})
    plan |= {"program": "p"} if shell == "bash" else {"cmd": place}
    ckx.add("experiment:p", {"plan": plan})
    ckx("run", "experiment:p", "--no_record")
    assert [(ckx.cwd / f"out{n}").read_text() for n in range(len(SHELL_TEXT))] == SHELL_TEXT


def test_split_words_are_text_too(ckx):
    command = "true # it's\nprintf '[%s]' {v*} >out"
    ckx("benchmark", f"--cmd={command}", "--vary=v=a '' '$(touch hit)' ;", "--repetitions=1")
    assert (ckx.cwd / "out").read_text() == "[a][][$(touch hit)][;]"


def test_variables_flags_tags_and_file_names_are_text(ckx):
    """Run as shell text, any of them would make the file `hit`."""
    hit = ckx.cwd / "hit"
    value = "a;touch $HIT`touch $HIT`$(touch $HIT)'"
    ckx.add("dataset:it's", {"tags": ["d", value], "dataset_files": [value]}, {value: "data"})
    line = '$#BIN_FILE#$ && cat $#dataset_path#$$#dataset_filename#$ >"$OUT" && echo "$V" >>"$OUT"'
    meta = {
        "source_files": [f"{value}.c"],
        "target_file": value,
        "compile_deps": {"compiler": {"tags": "compiler,lang-c,gcc"}},
        "run_cmds": {"a": {"dataset_tags": ["d"], "run_time": {"run_cmd_main": line}}},
    }
    ckx.add("program:it's", meta, {f"{value}.c": "int main(void) { return 0; }"})
    flags = [f"--env.V={value}", f"--env.OUT={ckx.cwd / 'out'}", f"--tags={value}"]
    flags += ["--flags=-DX=$(touch$IFS$HIT);", "--repetitions=1"]
    ckx("benchmark", "program:it's", *flags, env={"HIT": str(hit)})
    assert not hit.exists()
    assert (ckx.cwd / "out").read_text() == f"data{value}\n"


def poisoned(node):
    if isinstance(node, dict):
        return {key: poisoned(value) for key, value in node.items()}
    if isinstance(node, list):
        return [poisoned(value) for value in node]
    return node + ESCAPES if isinstance(node, str) else node


def test_an_imported_record_cannot_drive_the_terminal(ckx):
    flags = ["--cmd=echo {n}; test {n} != 3", "--vary=n=1,2,3", rf"--extract=m{ESCAPES}=(\d)"]
    ckx("benchmark", *flags, "--repetitions=2", "--record_uoa=e", f"--tags=t{ESCAPES}", status=1)
    (header,) = ckx.path("experiment:e").glob("recordings/*/recording.json")
    header.write_text(json.dumps(poisoned(json.loads(header.read_text()))))
    journal = header.with_name("journal.jsonl")
    journal.write_text(journal.read_text().replace("exit status", json.dumps(ESCAPES)[1:-1]))
    ckx("zip", "experiment:e", "--archive_name=a.zip")
    ckx("add", "repo:r", "--zip=a.zip")

    cid = "r:experiment:e"
    for command in (
        ["show", cid, "--all"],
        ["show", cid, "--out=json"],
        ["compare", cid, "local:experiment:e"],
        ["export", cid],
        ["load", cid],
        ["show", cid, f"--by={ESCAPES}"],
        ["report", cid, "--output=a.md"],
    ):
        shown = "".join(ckx.start(*command).communicate())
        shown += (ckx.cwd / "a.md").read_text() if "report" in command else ""
        assert "2J" in shown, command
        assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", shown), command
