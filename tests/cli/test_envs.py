import os
import pty
import subprocess

import pytest

PRINT_COMPILER = """#include <stdio.h>
int main(void) {
#ifdef __clang__
    puts("clang");
#else
    puts("gcc");
#endif
}
"""


def add_user(ckx, deps, command="echo $CHOSEN", name="user"):
    run_cmds = {"default": {"run_time": {"run_cmd_main": command}}}
    ckx.add(f"program:{name}", {"no_compile": "yes", "run_deps": deps, "run_cmds": run_cmds})


def add_package(ckx, name, tags, script="true", version="1.0", **more):
    meta = {"tags": tags.split(","), "env": {"CHOSEN": name}, "customize": {"version": version}}
    return ckx.add(f"package:{name}", {**meta, **more}, {"install.sh": script})


def output(ckx, *arguments, **options):
    return ckx.json("run", "program:user", *arguments, **options)["stdout"].strip()


def envs(ckx, *arguments):
    return ckx.json("show", "env", *arguments)["lst"]


@pytest.mark.parametrize(
    "soft, command",
    [
        ("compiler.gcc", "gcc -dumpfullversion"),
        ("compiler.clang", "clang -dumpversion"),
        ("lib.openblas", "pkg-config --modversion openblas"),
        ("lib.opencl", "pkg-config --modversion OpenCL"),
    ],
)
def test_detection_finds_the_real_version(ckx, soft, command):
    version = subprocess.check_output(command.split(), text=True).strip()
    assert ckx.json("detect", f"soft:{soft}")["version"] == version
    ckx("detect", f"soft:{soft}")
    assert len(envs(ckx, f"--tags=v{version.split('.')[0]}")) == 1


def test_show_env_has_cks_columns_and_env_sh_works(ckx):
    uid = ckx.json("detect", "soft:compiler.gcc")["env_data_uid"]
    heading, blank, row = ckx("show", "env").stdout.splitlines()
    assert " ".join(heading.split()) == "Env UID: Target OS: Bits: Name: Version: Tags:"
    assert blank == "" and row.startswith(uid)
    assert row[heading.index("Name:") :].startswith("GNU C compiler")
    script = ['. "$1/env.sh"; echo "$CK_CC"', "-", ckx.path(f"env:{uid}")]
    assert subprocess.check_output(["sh", "-c", *script], text=True).endswith("/gcc\n")


@pytest.fixture
def tool(ckx):
    rules = {"soft_file": {"linux": "mytool"}, "soft_version_cmd": "--version"}
    ckx.add(
        "soft:mytool", {"tags": ["mytool"], "env": {"CHOSEN": "$#full_path#$"}, "customize": rules}
    )
    add_user(ckx, {"tool": {"tags": "mytool"}})
    ckx.env["PATH"] = f"{ckx.cwd}/first:{ckx.cwd}/second:{os.environ['PATH']}"
    return lambda folder, version: ckx.write(f"{folder}/mytool", f"#!/bin/sh\necho {version}", True)


def test_detection_looks_only_where_it_is_told(ckx, tool):
    tool("home/deep", "1.0")
    ckx.env["HOME"] = str(ckx.cwd / "home")
    assert "not found on PATH" in ckx.error("detect", "soft:mytool", status=16)
    ckx.error("detect", "soft:mytool", "--search_dirs=home", status=16)
    assert ckx.json("detect", "soft:mytool", "--search_dirs=home/deep")["version"] == "1.0"


def test_upgraded_or_removed_software_is_detected_again(ckx, tool):
    first, second = tool("first", "1.0"), tool("second", "3.0")
    ckx("detect", "soft:mytool")
    before = first.stat()
    tool("first", "2.0")
    os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert output(ckx) == str(first)
    assert [env["version"] for env in envs(ckx)] == ["2.0"]
    first.unlink()
    assert output(ckx) == str(second)
    assert [env["version"] for env in envs(ckx)] == ["3.0"]


def test_a_package_installs_its_dependencies_and_takes_options(ckx):
    add_package(ckx, "base", "base", 'echo base >"$INSTALL_DIR/f"', env={"BASE": "$#install_dir#$"})
    script = 'echo "$(cat "$BASE/f") $MODE" >"$INSTALL_DIR/f"'
    top = {"deps": {"base": {"tags": "base"}}, "env": {"TOP": "$#install_dir#$"}}
    add_package(ckx, "top", "top", script, **top, customize={"install_env": {"MODE": "plain"}})
    add_user(ckx, {"top": {"tags": "top"}}, 'cat "$TOP/f"')
    assert output(ckx) == "base plain"
    assert output(ckx, "--deps.top.env.MODE=once") == "base once"
    assert output(ckx) == "base plain"
    ckx("install", "package:top", "--env.MODE=a b;c")
    assert output(ckx) == "base a b;c"
    assert "no dependency named" in ckx.error("install", "package:top", "--deps.bse=x", status=2)


def test_a_failed_install_leaves_nothing_and_shows_its_log(ckx):
    folder = add_package(ckx, "p", "p", 'seq 100; touch "$INSTALL_DIR/half"; echo boom >&2; exit 3')
    message = ckx.error("install", "package:p")
    assert "exit status 3" in message and message.endswith("99\n100\nboom")
    assert "\n5\n" not in message
    assert envs(ckx) == [] and list((ckx.home / "tools").iterdir()) == []
    ckx("update", "package:p", "--dict.end_full_path.linux=lib.a")
    (folder / "install.sh").write_text("true")
    assert "did not produce" in ckx.error("install", "package:p")
    (folder / "install.sh").write_text('touch "$INSTALL_DIR/lib.a"')
    ckx("install", "package:p")
    assert len(envs(ckx)) == 1


def test_an_edited_package_is_installed_again_once(ckx):
    log = ckx.cwd / "log"
    folder = add_package(ckx, "p", "p", f"echo 1 >>{log}")
    assert [p.wait() for p in [ckx.start("install", "package:p") for _ in range(4)]] == [0] * 4
    add_user(ckx, {"p": {"tags": "p"}})
    (folder / "install.sh").write_text(f"echo 2 >>{log}")
    output(ckx)
    output(ckx)
    assert log.read_text() == "1\n2\n" and len(envs(ckx)) == 1


def test_several_matches_are_never_guessed_and_both_stay(ckx):
    add_package(ckx, "x", "lib,x")
    add_package(ckx, "x-fast", "lib,x,fast")
    add_user(ckx, {"x": {"tags": "lib,x"}})
    assert "--deps.x=package:x-fast" in ckx.error("run", "program:user")
    uids = [ckx.json("install", f"package:{name}")["env_data_uid"] for name in ("x", "x-fast")]
    message = ckx.error("run", "program:user")
    assert all(f"--deps.x={uid}" in message for uid in uids)
    assert output(ckx, f"--deps.x={uids[0]}") == "x"
    assert output(ckx, "--deps.x=fast") == "x-fast"

    terminal, other_end = pty.openpty()
    os.write(terminal, b"2\n")
    assert ckx("run", "program:user", stdin=other_end, stderr=other_end).stdout == "x-fast\n"


@pytest.mark.parametrize(
    "rule, chosen",
    [
        ({"version_from": [1, 10]}, "new"),
        ({"version_to": [1, 9]}, "old"),
        ({"no_tags": "new"}, "old"),
        ({"or_tags": "nosuch;new,x"}, "new"),
        ({"default": "old"}, "old"),
    ],
)
def test_versions_and_tags_narrow_the_choice(ckx, rule, chosen):
    add_package(ckx, "old", "x,old", version="1.9.5")
    add_package(ckx, "new", "x,new", version="1.10")
    add_user(ckx, {"x": {"tags": "x", **rule}})
    assert output(ckx) == chosen


def test_missing_and_circular_dependencies_are_named(ckx):
    add_user(ckx, {"a": {"tags": "a"}})
    assert 'program:user needs "a"' in ckx.error("run", "program:user", status=16)
    add_package(ckx, "a", "a", deps={"a": {"tags": "a"}})
    assert "circle" in ckx.error("run", "program:user")


def test_a_library_does_not_swap_the_programs_compiler(ckx):
    add_package(ckx, "l", "l", deps={"compiler": {"tags": "compiler,clang"}})
    meta = {
        "compile_deps": {"compiler": {"tags": "compiler,gcc"}, "l": {"tags": "l", "sort": 9}},
        "source_files": ["m.c"],
        "run_cmds": {"default": {"run_time": {"run_cmd_main": "$#BIN_FILE#$"}}},
    }
    ckx.add("program:user", meta, {"m.c": PRINT_COMPILER})
    assert output(ckx) == "gcc"
    assert "compiled-by-clang" in envs(ckx, "--tags=l")[0]["tags"]


def test_compilers_can_be_varied_and_leave_no_ambiguity(ckx):
    ckx("add", "program:user", f"--source={ckx.write('m.c', PRINT_COMPILER)}")
    arguments = ["--vary=deps.compiler=gcc,clang", "--same_output", "--repetitions=1"]
    result = ckx.json("benchmark", "program:user", *arguments, status=1)
    assert '"clang" where the baseline has "gcc"' in result["variants"][1]["reason"]
    assert output(ckx) == "gcc"


def test_clean_removes_only_what_was_installed(ckx, tool):
    detected = tool("first", "1.0")
    ckx("detect", "soft:mytool")
    add_package(ckx, "p", "p")
    location = ckx.json("install", "package:p")["install_location"]
    ckx("clean", "env", "--tags=p")
    assert not os.path.exists(location) and len(envs(ckx)) == 1
    ckx("clean", "env:*")
    assert detected.exists() and envs(ckx) == []


def test_an_imported_repo_runs_only_with_consent(ckx):
    ckx("add", "repo:theirs", "--path=theirs")
    add_user(ckx, {}, f"touch {ckx.cwd}/ran")
    add_package(ckx, "p", "p", f"touch {ckx.cwd}/ran")
    ckx.add("experiment:e", {"plan": {"cmd": "touch ran", "repetitions": 1}})
    for cid in ("program:user", "package:p", "experiment:e"):
        ckx("mv", cid, "theirs::")
    ckx("rm", "repo:theirs", "--force")
    ckx("add", "repo:theirs", "--path=theirs")
    add_user(ckx, {"p": {"tags": "p"}}, name="mine")

    for arguments in (["run", "program:user"], ["install", "package:p"], ["run", "experiment:e"]):
        assert "--trust" in ckx.error(*arguments)
    assert "trusted" in ckx.error("run", "program:mine", status=16)
    ckx("run", "experiment:e", "--dry_run")
    assert not (ckx.cwd / "ran").exists()
    ckx("run", "program:user", "--trust")
    assert (ckx.cwd / "ran").exists()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_package_is_rebuilt_when_an_outside_header_changes(ckx, compiler):
    header = ckx.write("outer.h", "1")
    script = f"""echo '#include "{header}"' >a.c; {compiler} -E -P a.c >"$INSTALL_DIR/f" """
    add_package(ckx, "p", "p", script, env={"P": "$#install_dir#$"})
    add_user(ckx, {"p": {"tags": "p"}}, 'cat "$P/f"')
    assert output(ckx) == "1"
    assert "Installing" not in ckx("run", "program:user").stderr
    header.write_text("2")
    assert output(ckx) == "2"


def test_a_dry_run_starts_nothing_that_an_entry_names(ckx):
    compiler = ckx.write("cc", f"#!/bin/sh\ntouch {ckx.cwd}/ran", executable=True)
    meta = {
        "source_files": ["m.c"],
        "compiler_flags_as_env": "-march=native",
        "run_vars": {"CK_CC": str(compiler)},
        "run_cmds": {"default": {"run_time": {"run_cmd_main": "true"}}},
    }
    ckx.add("program:user", meta, {"m.c": ""})
    ckx("benchmark", "program:user", "--dry_run")
    assert not (ckx.cwd / "ran").exists()


def test_a_package_is_built_again_when_one_of_its_files_becomes_executable(ckx):
    script = 'mkdir "$INSTALL_DIR/bin"; cp "$PACKAGE_DIR/my-tool" "$INSTALL_DIR/bin"'
    tool = add_package(ckx, "a", "mine", script) / "my-tool"
    tool.write_text("#!/bin/sh\necho ran")
    add_user(ckx, {"mine": {"tags": "mine"}}, "my-tool")
    ckx("run", "program:user", status=1)
    tool.chmod(0o755)
    assert output(ckx) == "ran"


def test_every_folder_that_a_library_links_from_is_searched_by_the_loader(ckx):
    ckx.write("mine.pc", "Name: m\nDescription: m\nVersion: 1\nLibs: -L/one -L/two -lm\n")
    ckx.add("soft:mine", {"tags": ["mine"], "customize": {"pkg_config": "mine"}})
    add_user(ckx, {"a": {"tags": "mine"}, "b": {"tags": "mine"}}, "echo $LD_LIBRARY_PATH")
    variables = {"PKG_CONFIG_PATH": str(ckx.cwd), "LD_LIBRARY_PATH": "/own"}
    assert output(ckx, env=variables) == "/one:/two:/own"
