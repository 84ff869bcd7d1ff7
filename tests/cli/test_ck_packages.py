"""Packages and soft entries in the style of CK's, with downloads from a server on loopback."""

import functools
import hashlib
import http.server
import io
import json
import os
import pathlib
import re
import subprocess
import tarfile
import threading

import pytest

PLUG_IN = "open('/dev/stderr', 'w').write('the plug-in ran')\n"

# As CK's shared script is: unquoted, driven by variables, and with no checksum of its own.
SHARED_SCRIPT = """
if [ "$PACKAGE_WGET" = YES ]; then wget -q $PACKAGE_URL/$PACKAGE_NAME || exit 1; fi
tar xf $PACKAGE_NAME || exit 1
touch $UNPACKED
. $ORIGINAL_PACKAGE_DIR/scripts.$CK_TARGET_OS_ID/install.sh
"""
BUILD_SCRIPT = """
mkdir -p install/lib install/include && cp answer.h install/include &&
$CK_CC_PATH_FOR_CMAKE -DANSWER=$ANSWER -c answer.c && $CK_AR rc install/lib/libanswer.a answer.o
"""


@pytest.fixture
def ckx(ckx):
    """CK's scripts cannot cope with the space in the usual home."""
    ckx.home = ckx.cwd.parent / "home"
    ckx.env.update(CKX_HOME=str(ckx.home), no_proxy="127.0.0.1")
    return ckx


@pytest.fixture
def server(tmp_path):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            self.server.requests.append(self.path)
            super().do_GET()

    folder = tmp_path / "served"
    folder.mkdir()
    sources = {"answer.h": b"int answer(void);\n", "answer.c": b"int answer() {return ANSWER;}\n"}
    with tarfile.open(folder / "answer.tar.gz", "w:gz") as archive:
        for name, text in sources.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    with http.server.HTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=folder)
    ) as served:
        served.requests, served.url = [], f"http://127.0.0.1:{served.server_port}"
        served.content = (folder / "answer.tar.gz").read_bytes()
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield served
        served.shutdown()


def add_soft(ckx, name, tags, plug_in=True, **customize):
    meta = {"soft_name": name, "tags": tags.split(","), "customize": customize}
    return ckx.add(f"soft:{name}", meta, {"customize.py": PLUG_IN} if plug_in else {})


def add_simple(ckx, script="true", files=None, name="p", **meta):
    meta = {"tags": ["p"], "soft_uoa": "any", "process_script": "process", **meta}
    return ckx.add(f"package:{name}", meta, {"process.sh": script, **(files or {})})


@pytest.fixture
def library(ckx, server):
    add_soft(ckx, "lib.answer", "lib,answer,from-soft", env_prefix="CK_ENV_LIB_ANSWER")
    ckx.add("script:shared", {}, {"install.sh": SHARED_SCRIPT})
    ckx.add("script:process-compiler-for-cmake", {}, {"custom.py": PLUG_IN})
    meta = {
        "tags": ["lib", "answer"],
        "soft_uoa": ckx.json("find", "soft:lib.answer")["data_uid"],
        "deps": {"compiler": {"tags": "compiler,lang-c"}},
        "process_script": "install",
        "use_scripts_from_another_entry": {"module_uoa": "84e27ad9dd12e734", "data_uoa": "shared"},
        "use_preprocess_scripts_from_another_entry": {
            "module_uoa": "script",
            "data_uoa": "process-compiler-for-cmake",
        },
        "end_full_path_universal": "install$#sep#$lib$#sep#$lib$<<STEM>>$$#file_ext_lib#$",
        "customize": {
            "install_env": {
                "STEM": "answer",
                "PACKAGE_WGET": "YES",
                "PACKAGE_URL_LINUX": server.url,
                "*PACKAGE_NAME": "$<<STEM>>$.tar.gz",
                "UNPACKED": str(ckx.cwd / "unpacked"),
            }
        },
        "variations": {
            "old": {"extra_env": {"ANSWER": 41, "PACKAGE_VERSION": "1.9"}, "on_by_default": "yes"},
            "new": {"extra_env": {"ANSWER": 42, "PACKAGE_VERSION": "2.0"}, "extra_tags": "latest"},
        },
    }
    folder = ckx.add("package:lib-answer", meta) / "scripts.linux"
    folder.mkdir()
    (folder / "install.sh").write_text(BUILD_SCRIPT)


def debris(ckx):
    return [*ckx.home.glob("tools/*"), *ckx.json("show", "env", "--tags=answer")["lst"]]


def test_a_program_links_a_downloaded_library_in_each_variation(ckx, library, server):
    source = '#include <stdio.h>\n#include <answer.h>\nint main() {printf("%d", answer());}\n'
    meta = {
        "source_files": ["m.c"],
        "compile_deps": {"compiler": {"tags": "compiler,lang-c"}, "lib": {"tags": "lib,answer"}},
        "run_cmds": {"default": {"run_time": {"run_cmd_main": "$#BIN_FILE#$"}}},
    }
    ckx.add("program:user", meta, {"m.c": source})
    first = ckx("run", "program:user", "--out=json")
    assert json.loads(first.stdout)["stdout"] == "41"
    assert "lib.answer/customize.py was not run" in first.stderr
    assert "the plug-in ran" not in first.stderr
    assert ckx.json("run", "program:user", "--dep_add_tags.lib=new")["stdout"] == "42"

    env = ckx.json("install", "package", "--tags=answer,new")["dict"]
    assert {"new", "latest", "v2.0", "from-soft"} <= set(env["tags"]) and "old" not in env["tags"]
    assert env["env"]["CK_ENV_LIB_ANSWER_INCLUDE"] == f"{env['install_location']}/install/include"
    assert ckx.json("run", "program:user")["stdout"] == "42"
    assert server.requests == ["/answer.tar.gz"] * 2


@pytest.mark.parametrize("kind", ["md5", "sha1", "sha256", "sha512"])
def test_a_download_is_verified_before_it_is_unpacked(ckx, library, server, kind):
    right, wrong = (hashlib.new(kind, data).hexdigest() for data in (server.content, b"other"))
    flag = f"--env.PACKAGE_{kind.upper()}="
    error = ckx.error("install", "package:lib-answer", flag + wrong)
    assert right in error and wrong in error
    assert not (ckx.cwd / "unpacked").exists() and debris(ckx) == []

    ckx("install", "package:lib-answer", flag + right.upper())
    assert (ckx.cwd / "unpacked").exists() and len(server.requests) == 2


@pytest.mark.parametrize(
    "options, message",
    [
        (["PACKAGE_NAME=gone.tar.gz"], "exit status 1"),
        (["PACKAGE_NAME=gone.tar.gz", f"PACKAGE_MD5={'0' * 32}"], "404"),
        (["PACKAGE_SHA256=abc"], "64 hex digits"),
        (["PACKAGE_GIT=YES", f"PACKAGE_MD5={'0' * 32}"], "cannot be checked"),
        (["STEM=other", "PACKAGE_NAME=answer.tar.gz"], "did not produce"),
    ],
)
def test_a_failed_download_or_build_leaves_nothing(ckx, library, options, message):
    assert message in ckx.error("install", "package:lib-answer", *(f"--env.{o}" for o in options))
    assert debris(ckx) == []


def test_a_models_checksum_is_enforced_though_its_script_only_warns(ckx, server):
    variables = {"MODEL_FILE": "m", "MODEL_HASH_REF": hashlib.sha1(server.content).hexdigest()}
    script = f"wget -q {server.url}/answer.tar.gz -O $MODEL_FILE; echo $DAMAGE | tr -d '\\n' >>m"
    add_simple(ckx, script, customize={"install_env": variables})
    assert "MODEL_HASH_REF" in ckx.error("install", "package:p", "--env.DAMAGE=x")
    assert debris(ckx) == []
    ckx("install", "package:p")


def test_variations_are_never_guessed_or_mixed(ckx):
    add_simple(ckx, variations={name: {"extra_env": {"X": name}} for name in "ab"})
    assert "variations: a, b" in ckx.error("install", "package:p")
    assert "disagree about X" in ckx.error("install", "package:p", "--tags=a,b", status=2)
    assert '"c"' in ckx.error("install", "package:p", "--tags=a,c", status=2)
    assert debris(ckx) == []


def test_the_script_gets_cks_variables(ckx):
    other = ckx.add("script:other", {})
    variables = {
        "A": "$<<PACKAGE_VERSION>>$-${CK_HOST_OS_ID}",
        "B": "$#path_to_cid=script:other#$/x",
    }
    script = 'echo "$A $B $C" >made; [ $PWD = $INSTALL_DIR ] && return 0; exit 1'
    proof = {"linux": ["absent", "made"]}
    add_simple(
        ckx, script, end_full_path=proof, customize={"version": "3", "install_env": variables}
    )
    result = ckx("install", "package:p", "--env.C=$HOME", "--out=json")
    made = pathlib.Path(json.loads(result.stdout)["dict"]["customize"]["full_path"])
    assert made.read_text() == f"3-linux {other}/x $HOME\n"
    assert "no repo has the soft entry" in result.stderr


def test_a_packages_plug_in_is_named_and_skipped_only_on_request(ckx):
    own = add_simple(ckx, files={"custom.py": PLUG_IN})
    borrowed = {"use_scripts_from_another_entry": {"data_uoa": "p"}}
    add_simple(ckx, name="borrower", **borrowed)
    for package in ("package:p", "package:borrower"):
        error = ckx.error("install", package)
        assert f"{own}/custom.py" in error and "--env.CKX_SKIP_PLUG_INS=yes" in error
        said = ckx("install", package, "--env.CKX_SKIP_PLUG_INS=yes").stderr
        assert f"without the Python plug-in {own}/custom.py" in said


@pytest.mark.parametrize(
    "meta, message, status",
    [
        ({"only_for_target_os_tags": ["android"]}, "not for Linux", 1),
        ({"problem": "yes"}, "problem.txt", 1),
        ({"process_script": "other"}, "no other.sh", 1),
        ({"use_scripts_from_another_entry": {"data_uoa": "gone"}}, "package:gone", 16),
        ({"variations": []}, "variations", 1),
    ],
)
def test_what_cannot_be_installed_says_why(ckx, meta, message, status):
    add_simple(ckx, **meta)
    assert message in ckx.error("install", "package:p", status=status)


def test_unquoted_scripts_are_not_run_in_a_path_with_a_space(ckx):
    ckx.env["CKX_HOME"] = str(ckx.cwd / "a b")
    add_simple(ckx, f"touch {ckx.cwd}/ran")
    assert "no space" in ckx.error("install", "package:p")
    assert not (ckx.cwd / "ran").exists()


def test_a_soft_entry_gives_what_its_json_defines_and_says_so(ckx):
    tool = ckx.write("opt/bin/frob", "#!/bin/sh\necho frob 2.7.1", executable=True)
    command = {"linux": "--version > $#filename#$ 2>&1"}
    add_soft(
        ckx, "frob", "frob", env_prefix="F", soft_file={"linux": "frob"}, soft_version_cmd=command
    )
    result = ckx("detect", "soft:frob", "--out=json", env={"PATH": f"{tool.parent}:/bin"})
    assert json.loads(result.stdout)["version"] == "2.7.1"
    assert "frob/customize.py was not run" in result.stderr
    said = ckx("virtual", "env", "--tags=frob", "--shell_cmd=echo $F $F_BIN; frob").stdout
    assert said == f"{ckx.cwd}/opt {tool.parent}\nfrob 2.7.1\n"

    real = ckx.write("opt/lib/libq.so.4.2", "")
    (real.parent / "libq.so").symlink_to(real)
    add_soft(ckx, "q", "q", env_prefix="Q", soft_file_universal="libq$#file_ext_dll#$")
    assert "libq.so" in ckx.error("detect", "soft:q", status=16)
    found = ckx.json("detect", "soft:q", env={"LD_LIBRARY_PATH": str(real.parent)})
    assert (found["version"], found["dict"]["env"]["Q_LIB"]) == ("4.2", str(real.parent))


def test_a_soft_entry_that_needs_its_plug_in_names_it_and_the_way_round(ckx):
    folder = add_soft(ckx, "data", "data", env_prefix="D", soft_file_universal="labels.txt")
    error = ckx.error("detect", "soft:data")
    assert f"{folder}/customize.py" in error and "--full_path=" in error
    labels = ckx.write("set/labels.txt", "")
    found = ckx.json("detect", "soft:data", f"--full_path={labels}")
    assert found["dict"]["env"]["D"] == str(labels.parent)

    add_soft(ckx, "cc", "compiler,lang-c,odd", soft_file={"linux": "gcc"}, soft_version_cmd="-v")
    assert "ckx cp default:soft:compiler.gcc" in ckx.error("detect", "soft:cc")


@pytest.fixture
def real_repos(ckx, data):
    for repo in (data / "ck" / "metadata").iterdir():
        ckx("add", f"repo:{repo.name}", f"--path={repo}", "--trust")


def test_our_entries_are_preferred_to_cks_without_ambiguity(ckx, real_repos):
    wanted = {"cc": "compiler,lang-c", "cxx": "compiler,lang-cpp", "timer": "lib,xopenme"}
    wanted.update(python="compiler,python", cl="lib,opencl", llvm="compiler,llvm")
    deps = {name: {"tags": tags} for name, tags in wanted.items()}
    ckx.add("package:p", {"tags": ["p"], "deps": deps}, {"install.sh": "true"})
    ckx("install", "package:p")
    envs = ckx.json("show", "env")["lst"]
    assert {env["meta"]["source_repo"] for env in envs} == {"default", "local"}


# For each, the source of its env or the error. These entries come without their scripts.
REAL_ENTRIES = {
    "soft:compiler.gcc": "^soft:compiler.gcc$",
    "soft:compiler.llvm": "^soft:compiler.clang$",
    "soft:compiler.python": "^soft:compiler.python$",
    "soft:lib.opencl": "^soft:lib.opencl$",
    "soft:tool.cmake": "^soft:tool.cmake$",
    "soft:lib.caffe": "^BVLC Caffe was not found on PATH",
    "soft:model.caffe": "customize.py.*--full_path=DIR/deploy.prototxt",
    "soft:lib.rtl.xopenme": 'neither a "soft_file".*--full_path',
    "soft:lib.rtl.polybench": 'neither a "soft_file".*--full_path',
    "soft:lib.rtl.milepost.codelet": 'neither a "soft_file".*--full_path',
    "package:lib-rtl-xopenme": "has no process.sh in",
    "package:lib-rtl-polybench": "has no process.sh in",
    "package:lib-rtl-milepost-codelets": "has no process.sh in",
    "package:tool-cmake-3.5.2-universal": '"only_for_target_os_tags" has only windows',
    "package:caffemodel-bvlc-alexnet": "script:download-caffemodel.*no repo has it",
    "package:caffemodel-deepscale-squeezenet-1.1": "script:download-caffemodel.*no repo has it",
    "package:lib-caffe-bvlc-opencl-viennacl-universal": "script:cd9ccc74060b3d18.*no repo has it",
}


def test_every_real_entry_works_or_names_what_is_missing(ckx, real_repos, data):
    cmake = ckx.write("bin/cmake", "#!/bin/sh\necho cmake version 3.1.4", executable=True)
    path = {"PATH": f"{cmake.parent}:{os.defpath}"}
    outcomes = {}
    for module, command in (("soft", "detect"), ("package", "install")):
        for folder in (data / "ck" / "metadata").glob(f"*/{module}/[!.]*"):
            cid = f"{folder.parents[1].name}:{module}:{folder.name}"
            process = ckx.start(command, cid, "--out=json", env=path, stderr=subprocess.DEVNULL)
            result = json.loads(process.communicate()[0])
            outcomes[f"{module}:{folder.name}"] = result.get("error") or result["dict"]["source"]
    assert outcomes.keys() == REAL_ENTRIES.keys()
    for name, pattern in REAL_ENTRIES.items():
        assert re.search(pattern, outcomes[name], re.DOTALL), f"{name}: {outcomes[name]}"
