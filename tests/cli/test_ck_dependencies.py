"""The keys and flags with which CK's entries and users choose dependencies."""

import pytest


@pytest.fixture
def tools(ckx):
    for name in ("fast", "slow", "tiny"):
        meta = {"tags": ["tool", name], "env": {"CHOSEN": name}}
        ckx.add(f"package:{name}", meta, {"install.sh": "true"})


def add_user(ckx, deps, **commands):
    run_time = {"run_time": {"run_cmd_main": "echo ${CHOSEN:-nothing}"}}
    run_cmds = {key: {**run_time, **more} for key, more in (commands or {"default": {}}).items()}
    ckx.add("program:user", {"no_compile": "yes", "run_deps": deps, "run_cmds": run_cmds})


def chosen(ckx, *arguments):
    return ckx.json("run", "program:user", *arguments)["stdout"].strip()


def test_a_command_takes_only_its_dependencies_and_updates_their_tags(ckx, tools):
    add_user(
        ckx,
        {"t": {"tags": "tool", "only_for_cmd": ["a", "b"]}},
        a={"update_deps": {"t": {"tags": "slow"}}},
        b={"update_deps": {"t": {"no_tags": "slow,tiny"}}},
        c={},
    )
    assert [chosen(ckx, f"--cmd_key={key}") for key in "abc"] == ["slow", "fast", "nothing"]


@pytest.mark.parametrize(
    "rules, expected",
    [
        ({"tags": "fast", "only_for_target_os_tags": ["windows", "android"]}, "nothing"),
        ({"tags": "fast", "only_for_target_os_tags": ["windows", "linux"]}, "fast"),
        ({"tags": "fast", "only_for_host_os": ["windows-64"]}, "nothing"),
        (
            {"tags": "tool", "update_tags_by_target_platform2": {"win": "a", "linux": "tiny"}},
            "tiny",
        ),
    ],
)
def test_a_dependency_follows_the_operating_system(ckx, tools, rules, expected):
    add_user(ckx, {"t": rules})
    assert chosen(ckx) == expected


def test_the_dependency_that_sorts_last_wins_a_variable(ckx, tools):
    add_user(ckx, {"a": {"tags": "fast", "sort": 20}, "b": {"tags": "slow", "sort": 3}})
    assert chosen(ckx) == "fast"


def test_flags_add_tags_and_name_envs(ckx, tools):
    add_user(ckx, {"t": {"tags": "tool"}})
    assert chosen(ckx, "--dep_add_tags.t=tiny") == "tiny"
    uid = ckx.json("install", "package:slow")["env_data_uid"]
    assert chosen(ckx, f"--deps.t=env:{uid}", "--dep_add_tags.t=slow") == "slow"
    assert "which slow is not" in ckx.error(
        "run", "program:user", "--dep_add_tags.t=fast", f"--deps.t={uid}"
    )
    assert "no dependency named" in ckx.error(
        "run", "program:user", "--deps.t=slow", "--dep_add_tags.u=fast", status=2
    )


def test_a_packages_variables_switch_its_dependencies(ckx, tools):
    rules = {
        "tags": "tool",
        "enable_if_env": [{"MODE": ["a", "b"]}, {"FORCE": "1"}],
        "disable_if_env": {"OFF": "1"},
        "update_tags_if_env": {"fast": {"MODE": "a"}, "slow": [{"MODE": ["b", ""]}]},
    }
    ckx.add("package:p", {"tags": ["p"], "deps": {"t": rules}}, {"install.sh": "true"})

    def source(*options):
        deps = ckx.json("install", "package:p", *options)["dict"]["deps"]
        return deps["t"]["source"] if deps else None

    assert source() is None
    assert source("--env.MODE=a") == "package:fast"
    assert source("--env.FORCE=1") == "package:slow"
    assert source("--env.MODE=b", "--env.OFF=1") is None


def test_tags_choose_what_to_install_or_detect(ckx, tools):
    assert ckx.json("install", "package", "--tags=tool,tiny")["dict"]["source"] == "package:tiny"
    assert "local:package:fast" in ckx.error("install", "package", "--tags=tool")
    ckx.error("install", "package", "--tags=tool,huge", status=16)
    ckx.error("install", "package", status=2)
    found = ckx.json("detect", "soft", "--tags=compiler,llvm,lang-c")
    assert found["dict"]["source"] == "soft:compiler.clang"
    assert '"v1"' in ckx.error("detect", "soft", "--tags=gcc,lang-c,v1", status=2)


def test_an_env_can_be_entered_printed_and_located(ckx, tools):
    place = ckx.json("install", "package:fast")["install_location"]
    uid = ckx.json("install", "package:slow")["env_data_uid"]
    assert ckx("virtual", "env", "--tags=fast", "--shell_cmd=echo $CHOSEN").stdout == "fast\n"
    assert "status 7" in ckx("virtual", f"env:{uid}", "--shell_cmd=exit 7", status=1).stderr
    with open(ckx.write("typed", "echo $CHOSEN\n")) as typed:
        assert ckx("virtual", f"env:{uid}", env={"SHELL": "sh"}, stdin=typed).stdout == "slow\n"
    assert "export CHOSEN=slow" in ckx("cat", f"env:{uid}").stdout
    assert ckx("locate", "env", "--tags=fast").stdout == f"{place}\n"
    assert f"env:{uid}" in ckx.error("locate", "env", "--tags=tool")
    ckx.error("cat", "env", "--tags=tiny", status=16)


def test_cks_other_spellings(ckx):
    ckx("add", "dataset:a")
    ckx("copy", "dataset:a", "::b")
    ckx("ren", "dataset:a", "dataset:c")
    ckx("delete", "dataset:b", "-f")
    assert ckx("list", "local:dataset:").stdout == "c\n"

    described = ckx.write("folder/.ckr.json", '{"data_alias": "theirs"}')
    ckx("import", "repo", "--quiet", cwd=described.parent)
    assert ckx("where", "repo:theirs").stdout == f"{described.parent}\n"
    assert "no folder" in ckx.error("import", "repo:other", "--path=absent")
