"""A run gets its secrets, and nothing that ckx keeps or shares has them."""

import json
import os
import pathlib
import shlex
import signal
import subprocess

import pytest
from driver import wait_until
from git_support import Person
from secret_support import (
    OPENCL_BUILD,
    Markers,
    files_under,
    header_of,
    objects_of,
    reported,
    sha256,
    with_packs_opened,
    zipped,
)
from target_support import AWKWARD

SECRET = "made-up-7-not-real-at-all"
NOTE = '#!/bin/sh\nprintf "%s\\n" "$@" "$API_TOKEN" >>"$LOG"\n'


@pytest.fixture
def me(build, tmp_path):
    """Someone with a team's repo, whose commands note what they were given in the file `log`."""
    person = Person(build, tmp_path / "me")
    person.log = tmp_path / "log"
    person.env["LOG"] = str(person.log)
    person.write("note", NOTE, executable=True)
    return person


def plant_in_commands(me, mark, record):
    me.write("everything", '#!/bin/sh\nenv >>"$LOG"; echo "$@" >>"$LOG"\n', executable=True)
    me.write("curl", '#!/bin/sh\necho "$@" >>"$LOG"\n', executable=True)
    record(
        f"--cmd=DB_PASSWORD={mark('assignment')} ./everything --password={mark('flag')}"
        f" --api-key {mark('flag and word')} -H 'Authorization: Bearer {mark('header')}'"
        f" -H 'X-Api-Key: {mark('other header')}' {mark.token('shape')} {mark('typed again')}"
        f" 'https://bob:{mark('url')}@example.org/a?access_token={mark('query')}&n=1'"
        f' -d \'{{"client_secret": "{mark("json")}"}}\' $MY_TOKEN --token={{who}} {{options*}}',
        f"--cmd=./curl -u bob:{mark('curl')} --secret",
        f"--build=./everything --secret={mark('build')}",
        f"--prepare=./everything -Ddb.password={mark('prepare')}",
        f"--env.API_TOKEN={mark('variable')}",
        f"--env.AUTH_HEADER=Basic {mark('header in a variable')}",
        f"--env.DB_PASS={mark('short name')}",
        f"--env.OTHER_SECRET={mark('typed again')}",
        f"--env.DATABASE_URL=postgres://bob:{mark('url in a variable')}@example.org/db",
        f"--vary=env.SERVICE_KEY={mark('level 1')},{mark('level 2')}",
        f"--vary=who={mark('level by its use')}",
        f"--vary=options=-v --passwd={mark('in a level')}",
        f"--tags=plain,{mark.token('tag')}",
        "--",
        mark.token("after --"),
        f"--pass={mark('flag after --')}",
        env={
            "MY_TOKEN": mark("named variable"),
            "POCL_CACHE_DIR": f"s3://bob:{mark('performance variable')}@bucket",
        },
    )
    given = me.log.read_text()
    assert [way for way, value in mark.ways.items() if value not in given] == ["tag"]


def plant_in_logins(me, mark, record):
    words = [
        f"curl -sSu bob:{mark('curl')} -b id={mark('cookie')} -U bob:{mark('curl proxy')}",
        f"ab -A bob:{mark('ab')} hey -a bob:{mark('hey')} sqlcmd -P {mark('sqlcmd')}",
        f"mongosh -p {mark('mongo')} memtier_benchmark -a {mark('memtier')}",
        f"load --user=bob:{mark('any program')}",
        f"-H 'Authorization: Other-Scheme {mark('scheme')}' -H api-key:{mark('no blank')}",
        f"-H 'Proxy-Authorization=Basic {mark('equals')}'",
        f"'bob:{mark('go')}@tcp(db)/x' jdbc:oracle:thin:bob/{mark('oracle')}@db",
        f"'mysql://bob:a@b#{mark('punctuation')}@db/x' https_proxy=bob:{mark('proxy')}@gate:8",
        f'--password="${{P:-{mark("default")}}}" ${{DB_PASSWD:={mark("named default")}}}',
        f"--secret=$'{mark('dollar quotes')}'",
    ]
    me.write("everything", '#!/bin/sh\nenv >>"$LOG"; echo "$@" >>"$LOG"\n', executable=True)
    names = "S3_KEY DBPWD ROOTPASS VENDORKEY ROLE_SECRET_ID".split()
    record(
        "--cmd=" + "; ".join(f"./everything {some}" for some in words),
        *(f"--env.{name}={mark(name)}" for name in names),
        f"--env.AUTH=Basic {mark('scheme in a variable')}",
        f"--env.all_proxy=bob:{mark('proxy in a variable')}@gate:8",
    )


def plant_in_parts_that_are_printed(me, mark, record):
    commands = [
        "echo no ${AUTH_HEADER#* } ${CREDS#*:}",
        "bash -xc ': \"$DB_PASSWORD\"'",
        'printf \'{"a":"%s","b":"%01560d"}\' $API_TOKEN 0',
        "echo $LONG_TOKEN",
    ]
    variables = {
        "AUTH_HEADER": f"Bearer {mark('after a scheme')}",
        "CREDS": f"bob:{mark('after a user')}",
        "DB_PASSWORD": f"a'{mark('traced')}",
        "API_TOKEN": mark("cut in a line of JSON", length=44),
        "LONG_TOKEN": "ab" * 5000 + mark("end of a long one"),
    }
    record(*(f"--cmd={command}; false" for command in commands), env=variables, status=1)


def plant_in_output(me, mark, record):
    key = "-----{} OPENSSH " + "PRIVATE KEY-----"
    lines = "\n".join(mark(f"line {n} of a key", length=60) for n in range(30))
    me.write("said", f"{key.format('BEGIN')}\n{lines}\n{key.format('END')}\n")
    me.write("long", f"{mark.token('cut by the tail')} {'x' * 7985}")
    me.write(
        "fail",
        f"echo refused $CI_JOB_TOKEN {mark.token('printed shape')}\n"
        f"echo password={mark('printed pair')}\n"
        f"echo 'auth=https://example.org/?api_key={'a' * 120}{mark('inside another value')}'\n"
        f"echo 'cannot reach https://bob:{mark('printed url')}@example.org'\nexit 1\n",
    )
    me.write(
        "timed",
        f'echo "$CI_JOB_TOKEN {mark.token("kept output")}"\n'
        f'echo \'{{"who": "{mark.token("timer")}", "api_key": "{mark("timer key")}",'
        f' "{mark.token("metric")}": 1}}\' >"$CKX_TIMER_FILE"\n',
    )
    me.write("other", f'echo "$CI_JOB_TOKEN {mark.token("differing output")}"\n')
    commands = ["sh timed", "sh other", "sh fail", "cat said; false", "cat long; false"]
    commands.append(f"false {'-' * 36} --password={mark('stage of a pipeline')} | cat")
    record(
        *(f"--cmd={command}" for command in commands),
        "--same_output",
        env={"CI_JOB_TOKEN": mark("inherited", length=70)},
        status=1,
    )
    me.write("make", f"[ $1 = a ] || {{ echo {mark.token('build log')}; exit 1; }}\n")
    record("--cmd=true", "--build=sh make {v}", "--vary=v=a,b", status=1)


def plant_in_entries(me, mark, record):
    install = 'echo "$DOWNLOAD_TOKEN $MIRROR" | tee -a "$LOG"; touch "$INSTALL_DIR/done"\n'
    package = {"tags": ["lib", "private"], "end_full_path": {"linux": "done"}}
    package["customize"] = {"install_env": {"MIRROR": f"https://bob:{mark('package')}@example.org"}}
    me.add("package:private", package, {"install.sh": install})
    source = (
        "#include <stdio.h>\n#include <stdlib.h>\n#define TEXT(x) #x\n#define OF(x) TEXT(x)\n"
        "int main(int argc, char **argv) {\n"
        '    fprintf(fopen(getenv("LOG"), "a"), "%s %s %s %s\\n", OF(API_KEY), OF(APP_SECRET),\n'
        '            getenv("DB_PASSWORD"), argv[argc - 1]);\n}\n'
    )
    program = {
        "source_files": ["main.c"],
        "compile_deps": {"compiler": {"tags": "compiler,lang-c"}, "lib": {"tags": "lib,private"}},
        "run_vars": {"DB_PASSWORD": mark("run_vars")},
        "run_cmds": {
            "default": {"run_time": {"run_cmd_main": f"$#BIN_FILE#$ --token={mark('run_cmd')}"}}
        },
    }
    me.add("program:p", program, {"main.c": source})
    record(
        "program:p",
        f"--flags=-DAPI_KEY={mark('flags')}",
        f"--compiler_vars.APP_SECRET={mark('compiler_vars')}",
        f"--deps.lib.env.DOWNLOAD_TOKEN={mark('option of a package')}",
    )
    given = me.log.read_text()
    assert all(value in given for value in mark.ways.values())
    # These are the user's own files.
    me("rm", "program:p", "--force")
    me("rm", "package:private", "--force")


def plant_in_revisions(me, mark, record):
    me.git("init", "-q")
    me.commit(f"Use {mark.token('subject')}", {"job": "true\n"})
    record("--cmd=sh job", "--vary=rev=HEAD,worktree")


def plant_in_search(me, mark, record):
    build = f'./note --token={mark("search")}; echo {{flags}} >"$CKX_VARIANT_DIR"/a'
    record("--cmd=echo 1", f"--build={build}", "--vary=flags=-O1,-O2", "--confirm")


def plant_in_trace(me, mark, record):
    me.write("build.c", OPENCL_BUILD)
    subprocess.run(["cc", "build.c", "-lOpenCL", "-o", "build"], cwd=me.cwd, check=True)
    # Long enough to cross the trace's blocks, wherever they end.
    comments = "".join(f"/* {mark.token('source')} */" for _ in range(2500))
    me.write("job", f"./build '{comments} kernel void k() {{}}' -DAPI_KEY={mark('options')}\n")
    record("--cmd=sh job", "--trace=opencl", "--dvdt_prof", "--repetitions=1")
    assert "clBuildProgram" in me("trace", "experiment:e").stdout


def plant_in_imports(me, mark, record):
    results = [
        {"command": f"get --password={mark(f'hyperfine {n}')}", "times": [n, 2]} for n in (1, 2)
    ]
    me.write("h.json", json.dumps({"results": results}))
    rows = "".join(f"{mark.token(f'label {n}')},{n}.5\n" for n in (1, 1, 2, 2))
    me.write("log.csv", f"who,{mark.token('column')}\n{rows}")
    for flags in (["h.json"], ["log.csv", "--by=who"]):
        assert len(record(*flags, command="import")["variants"]) == 2


def plant_in_saved_plan(me, mark, record):
    flags = [f"--cmd=./note --password={mark('saved')}", f"--env.API_TOKEN={mark('saved too')}"]
    me("benchmark", *flags, "--save_plan=plan", "--record_repo=team")
    record("experiment:plan", f"--env.API_TOKEN={mark('to run')}", env={"PASSWORD": mark("saved")})
    assert me.log.read_text().split()[:2] == [f"--password={mark('saved')}", mark("to run")]


def plant_in_name(me, mark, record):
    flags = [f"--cmd=API_TOKEN={mark('name')} ./note", "--repetitions=1"]
    me("benchmark", *flags, "--record_repo=team")
    error = me.error("benchmark", *flags, f"--record_uoa={mark.token('own name')}", status=2)
    assert "--record_uoa has a secret" in error
    record("--cmd=true")


@pytest.mark.parametrize("plant", [value for name, value in globals().items() if "plant_" in name])
def test_no_marker_is_kept_or_shared(me, plant):
    mark, said = Markers(), {}
    remote = me.cwd.parent / "team.git"
    me.git("init", "-q", "--bare", remote)
    me("add", "repo:team", f"--url={remote}")

    def record(*flags, command="benchmark", **options):
        rule = ["--repetitions=2"] * (command == "benchmark")
        found = me.json(command, "--record_repo=team", "--record_uoa=e", *rule, *flags, **options)
        said[f"findings {len(said)}"] = json.dumps(found).encode()
        return found

    plant(me, mark, record)
    committed = me.json("commit", "repo:team", f"--message=With {mark.token('message')}")
    assert "cleaned" not in committed and committed["with_secrets"] == []
    me("push", "repo:team")
    me("check")
    everywhere = said | {"pushed": objects_of(remote)} | reported(me, "experiment:e")
    everywhere |= with_packs_opened(files_under(me.home), me.cwd.parent)
    archive = zipped(me, "repo:team", "--anonymous=no")
    assert mark.found_in(everywhere | {f"zip: {name}": archive[name] for name in archive}) == []


ORDINARY = {
    "MAX_TOKENS": "512",
    "TOKENIZERS_PARALLELISM": "false",
    "KEYBOARD": "us-intl-2024-layout",
    "SSH_AUTH_SOCK": "/tmp/ssh-Ab12Cd34Ef56/agent.1234",
    "OLDPWD": "/tmp/tmpAb12Cd34Ef56/Gh78",
    "AUTHOR": "someone1984",
    "PASSES": "3",
    "COMMIT": "0123456789abcdef0123456789abcdef01234567",
    "CACHE_KEY": "0123456789abcdef0123456789abcdef01234567",
    "EOS_TOKEN": "</s>",
    "TOKEN_FILE": "secrets/token.txt",
    "TOKENIZER": "gpt2-large-2024-v1",
    "USE_PASSWORD": "1",
    "GOOGLE_APPLICATION_CREDENTIALS": "/etc/account.json",
    "RENDER_PASS": "shadow",
    "KEYS": "lognormal_100M_uint64",
    "AUTH": "scram-sha-1",
    "PASSWORD_HASH": "argon2i",
    "MAX_OUTPUT_TOKEN": "262144",
}


def test_ordinary_settings_stay(ckx):
    command = (
        "true sort --key=size --key=2 -k 2,3 --max-tokens=512 --pass=mem2reg -pass 1 --token 5 $PWD"
        ' --password-stdin --token="$CI_TOKEN" --password=$(true) --ssh-key=~/.ssh/id --auth=none'
        " http://example.org:8080/a@b ssh://git@example.org/x --user 1000:1000"
        " -ftree-pass=vect --run-pass=licm task-abcdefghijklmnopqrstuvwxyz"
        " 'token = next(words)' 'time per token: 12.5ms' --no-password db --sort-key=column12"
        " --tokens corpus/shard01/train.npy --private-key certs/test --encryption-key=aes128"
        " --signature=rsa_pkcs1_sha384 ycsb mongodb -p threads=8 --name mongo -p 80:80 -b jar.txt"
    )
    variables = [f"--env.{name}={value}" for name, value in ORDINARY.items()]
    flags = ["--vary=env.TOKEN=1,2", "--repetitions=1", "--record_uoa=e"]
    ckx("benchmark", f"--cmd={command}", *variables, *flags, env=ORDINARY)
    entry = ckx.path("experiment:e")
    assert header_of(entry)["plan"]["cmd"] == [command]
    assert header_of(entry)["plan"]["env"] == ORDINARY
    assert not [name for name, content in files_under(entry).items() if b"%secret" in content]
    archive = zipped(ckx, "experiment:e", "--anonymous=no", env=ORDINARY)
    assert all(archive[f"experiment/e/{name}"] == text for name, text in files_under(entry).items())


@pytest.mark.parametrize("factor", ["num_tokens", "keys", "password"])
def test_a_range_stays_a_range(ckx, factor):
    flags = [f"--cmd=echo {{{factor}}} >>seen", f"--vary={factor}=4096..262144..x4"]
    ckx("benchmark", *flags, "--repetitions=1")
    assert sorted(map(int, (ckx.cwd / "seen").read_text().split())) == [4**n for n in range(6, 10)]


def test_a_models_token_is_a_result(ckx):
    flags = ['--cmd=echo predicted_token: $(cat "$WORD")', "--vary=env.N=1,2", "--same_output"]
    word = ckx.write(ckx.cwd.parent / "word", "blue")
    ckx("benchmark", *flags, "--repetitions=1", "--record_uoa=e", env={"WORD": str(word)})
    word.write_text("green")
    result = ckx.json("replay", "experiment:e", env={"WORD": str(word)}, status=1)
    assert result["variants"][0]["status"] == "wrong_output"


@pytest.mark.parametrize("value", ["1", "test", "accuracy", "0.125"])
def test_a_trivial_secret_changes_nothing_else(ckx, value):
    ckx(
        "benchmark",
        "--cmd=echo test 1 accuracy 0.125",
        "--cmd=echo test 1 0.125; false",
        f"--env.PASSWORD={value}",
        "--extract=accuracy=accuracy ([0-9.]+)",
        "--repetitions=1",
        "--record_uoa=e",
        env={"MY_PASSWORD": value},
        status=1,
    )
    assert header_of(ckx.path("experiment:e"))["plan"]["env"] == {"PASSWORD": "%secret:PASSWORD%"}
    good, bad = ckx.rows("experiment:e")
    assert good["cmd"] == "echo test 1 accuracy 0.125" and good["accuracy"] == 0.125
    assert bad["reason"] == "exit status 1: test 1 0.125"


@pytest.mark.parametrize("tail", ["", " | cat", " `true`"])
def test_awkward_secrets_reach_the_run_as_typed(me, tail):
    values = [f"{word}-9z" for word in AWKWARD if word[0] != "$"] + ["a$HOME,{x}&b=c;#!"]
    escaped = "".join(f"\\{letter}" for letter in values[0])
    words = [f"--password={shlex.quote(value)}" for value in values]
    words += [shlex.quote(f"--token={values[1]}"), f"--secret={escaped}", '--passwd="a\\"b\\$c d"']
    expected = [f"--password={value}" for value in values]
    expected += [f"--token={values[1]}", f"--secret={values[0]}", '--passwd=a"b$c d', values[-1]]
    flags = [f"--env.API_TOKEN={values[-1]}", "--include=note", "--repetitions=1", "--record_uoa=e"]
    me("benchmark", f"--cmd=./note {' '.join(words)}{tail}", *flags)
    assert me.log.read_text().splitlines() == expected
    assert "9z" not in json.dumps(header_of(me.path("experiment:e"))["plan"])

    me.log.unlink()
    error = me.error("replay", "experiment:e", status=2)
    names = error.partition("secrets ")[2].partition(", which")[0].split(", ")
    me("replay", "experiment:e", env={name: f"it's ${name}" for name in names})
    replayed = me.log.read_text().splitlines()
    assert len(replayed) == len(expected) and replayed[-1] == "it's $API_TOKEN"
    assert all(line.partition("=")[2].removeprefix("it's $") in names for line in replayed[:-1])


def test_levels_stay_apart_and_no_hash_depends_on_a_secret(ckx):
    headers = []
    for first, second in (("red", "green"), ("blue", "pink")):
        found = ckx.json(
            "benchmark",
            "--cmd=echo $PASSWORD is $MY_TOKEN",
            f"--vary=env.PASSWORD={first}42x,{second}42x",
            f"--baseline={second}42x",
            "--same_output=no",
            "--repetitions=2",
            f"--record_uoa=e{len(headers)}",
            env={"MY_TOKEN": f"{first}-token-9"},
        )
        assert found["comparisons"][0]["baseline"] == "env.PASSWORD=%secret:PASSWORD_2%"
        entry = ckx.path(found["experiment"])
        lines = map(json.loads, next(entry.glob("*/*/journal.jsonl")).read_text().splitlines())
        digests = {line["stdout"] for line in lines if "stdout" in line}
        headers.append(([one | {"point": 0} for one in header_of(entry)["variants"]], digests))
    assert headers[0] == headers[1] and len(headers[0][1]) == 1
    assert len({variant["identity"] for variant in headers[0][0]}) == 2


def interrupted(me, *flags, **options):
    """The second run waits, unless the folder `log.open` is there."""
    command = f'./note --password={SECRET}2 "$URL" $MY_TOKEN; echo $API_TOKEN >&2; '
    command += '[ $(wc -l <"$LOG") = 4 ] || [ -d "$LOG.open" ] || sleep 60'
    process = me.start(
        "benchmark",
        f"--cmd={command}",
        f"--env.API_TOKEN={SECRET}1",
        f"--env.URL=db://bob:{SECRET}3@example.org",
        "--include=note",
        "--repetitions=3",
        "--record_uoa=e",
        *flags,
        **options,
    )
    wait_until(lambda: me.log.exists() and len(me.log.read_text().splitlines()) == 8)
    process.send_signal(signal.SIGINT)
    process.communicate()
    me.log.unlink()
    me.log.with_suffix(".open").mkdir()


SUPPLIED = {
    "API_TOKEN": f"{SECRET}1",
    "PASSWORD": f"{SECRET}2",
    "URL": f"db://bob:{SECRET}3@example.org",
    "MY_TOKEN": f"{SECRET}4",
}
ONE_RUN = [f"--password={SECRET}2", SUPPLIED["URL"], f"{SECRET}4", f"{SECRET}1"]


def holding(folder):
    return [name for name, text in files_under(folder).items() if SECRET.encode() in text]


@pytest.mark.parametrize("by_flags", [False, True])
def test_resume_and_replay_take_secrets_and_name_what_they_lack(me, by_flags):
    interrupted(me, env={"MY_TOKEN": SUPPLIED["MY_TOKEN"]})
    assert holding(me.home) == []
    for command, runs in (("resume", 2), ("replay", 3)):
        for lacking in SUPPLIED:
            rest = {name: value for name, value in SUPPLIED.items() if name != lacking}
            error = me.error(command, "experiment:e", env=rest, status=2)
            assert f"secret {lacking}" in error and f"--env.{lacking}" in error
        assert not me.log.exists()
        flags = [f"--env.{name}={value}" for name, value in SUPPLIED.items() if by_flags]
        found = me.json(command, "experiment:e", *flags, env={} if by_flags else SUPPLIED)
        assert me.log.read_text().splitlines() == ONE_RUN * runs
        me.log.unlink()
    assert by_flags or found["differences"] == []
    assert holding(me.home) == []
    assert "no secret" in me.error("resume", "experiment:e", "--env.N=1", status=2)


def test_a_replay_with_another_secret_prints_the_same(me):
    flags = ["--vary=n=1,2", "--same_output", "--repetitions=2", "--record_uoa=e"]
    me("benchmark", "--cmd=echo using $API_TOKEN; : {n}", f"--env.API_TOKEN={SECRET}", *flags)
    process = me.start(
        "replay", "experiment:e", "--record_uoa=r", env={"API_TOKEN": "other-9-value"}
    )
    process.communicate()
    assert {row["status"] for row in me.rows("experiment:r")} == {"ok"}


def test_outputs_are_compared_as_they_were_printed(me):
    me.write("job", 'echo "signature=0123456789abcdef$SALT password=made-up-$1"\n')
    flags = ["--cmd=sh job {n}", "--include=job", "--same_output", "--repetitions=2"]
    me("benchmark", *flags, "--vary=n=1,2", "--record_uoa=differs", status=1)
    assert {row["status"] for row in me.rows("experiment:differs")} == {"ok", "wrong_output"}
    me("benchmark", *flags, "--vary=n=1,1", "--record_uoa=e")
    me("replay", "experiment:e", "--record_uoa=r", env={"SALT": "0"}, status=1)
    assert {row["status"] for row in me.rows("experiment:r")} == {"wrong_output"}


def test_an_output_of_nothing_but_cues_is_searched_to_its_end(me):
    cues = ["key=", "curl ", "://a:", "sk-", "token=/", "ey" + "Jaaaaaaaa-"]
    me.write("said", "\n".join([*(cue * 20000 for cue in cues), f"password={SECRET}"]))
    flags = ["--vary=n=1,2", "--same_output", "--repetitions=1", "--record_uoa=e"]
    me("benchmark", "--cmd=cat said; : {n}", *flags)
    (kept,) = me.path("experiment:e").glob("sources/*")
    assert kept.read_text().endswith("\npassword=%secret%")


def test_a_build_is_not_reused_with_another_secret(me):
    source = '#include <stdio.h>\nint main(void) { printf("%d\\n", PASSWORD); }\n'
    me("add", "program:p", f"--source={me.write('p.c', source)}")
    built = me.json("compile", "program:p", "--flags=-DPASSWORD=1234567")
    assert built["compile"]["binary_sha256"] != sha256(pathlib.Path(built["binary"]).read_bytes())
    assert "secret PASSWORD" in me.error("run", "program:p", status=2)
    for value in ("1234567", "7654321"):
        assert me.json("run", "program:p", env={"PASSWORD": value})["stdout"] == f"{value}\n"


def test_a_recorded_program_replays_when_its_secret_is_supplied(me, other):
    run = {"default": {"run_time": {"run_cmd_main": 'echo "$API_TOKEN" >>"$LOG"'}}}
    me.add("program:p", {"no_compile": "yes", "run_vars": {"API_TOKEN": SECRET}, "run_cmds": run})
    me("benchmark", "program:p", "--repetitions=1", "--record_uoa=e")
    assert not [text for text in zipped(me, "experiment:e").values() if SECRET.encode() in text]
    other("add", "repo:paper", f"--zip={me.cwd.parent / 'shared.zip'}", "--trust")
    assert "secret API_TOKEN" in other.error("replay", "experiment:e", status=2)
    other("replay", "experiment:e", env={"API_TOKEN": "theirs", "LOG": str(me.log)})
    assert me.log.read_text().split() == [SECRET, "theirs"]
    assert "seem to hold a secret" in me("zip", "program:p").stderr


def test_a_placeholder_makes_anything_a_secret(me):
    flags = ["--cmd=./note %secret:PIN%; cat $LOG; false", "--repetitions=1", "--record_uoa=e"]
    assert "secret PIN" in me.error("benchmark", *flags, status=2)
    me("benchmark", *flags, f"--env.PIN={SECRET}", status=1)
    assert me.log.read_text().split() == [SECRET] and holding(me.home) == []


def test_the_python_module_keeps_no_secret(ckx, source):
    request = {"action": "benchmark", "cmd": "true", "env": {"API_TOKEN": SECRET}, "repetitions": 1}
    script = f"import ckx.kernel as ck; print(ck.access({request!r}))"
    path = os.pathsep.join([str(ckx.program.parent), ckx.env["PATH"]])
    variables = ckx.env | {"PYTHONPATH": str(source / "python"), "PATH": path}
    said = subprocess.check_output(
        ["python3", "-B", "-c", script], env=variables, cwd=ckx.cwd, text=True
    )
    assert "'return': 0" in said and SECRET not in said and holding(ckx.home) == []
