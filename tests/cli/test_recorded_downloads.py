"""What a record has of its packages' downloads, which come from a server on loopback."""

import functools
import hashlib
import http.server
import json
import shutil
import subprocess
import threading

import pytest
from replay_support import means, send

SCRIPT = """
if [ "$PACKAGE_WGET" != NO ]; then wget -q "$PACKAGE_URL/$PACKAGE_NAME" || exit 1; fi
head -1 "$PACKAGE_NAME" > "$INSTALL_DIR/value"
rm "$PACKAGE_NAME"
"""
NAME = "data/n.txt"


@pytest.fixture
def server(tmp_path, ckx, other):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            self.server.requests.append(self.path)
            super().do_GET()

    folder = tmp_path / "served"
    folder.mkdir()
    for user in ckx, other:
        user.env["no_proxy"] = "127.0.0.1"
    handler = functools.partial(Handler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as served:
        served.requests, served.url = [], f"http://127.0.0.1:{served.server_port}"
        served.file = folder / "n.txt"
        served.file.write_text("n 7\n")
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield served
        served.shutdown()


def add_entries(ckx, variables, script=SCRIPT):
    package = {
        "tags": ["data"],
        "end_full_path": {"linux": "value"},
        "env": {"VALUE": "$#install_dir#$/value"},
        "customize": {"install_env": variables},
    }
    ckx.add("package:data", package, {"install.sh": script})
    program = {
        "no_compile": "yes",
        "run_deps": {"data": {"tags": "data"}},
        "run_cmds": {"default": {"run_time": {"run_cmd_main": 'cat "$VALUE"'}}},
    }
    ckx.add("program:show", program)


def fetching(server, **more):
    return {"PACKAGE_URL": server.url, "PACKAGE_NAME": "n.txt", **more}


def record(ckx, *flags):
    flags = ("--extract=n=n (\\d+)", "--repetitions=1", "--record_uoa=x", *flags)
    return ckx.json("benchmark", "program:show", *flags)


def lacking(ckx):
    return ckx.json("zip", "experiment:x", "--overwrite")["lacking"].get("local:experiment:x", {})


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("checked", [False, True])
def test_a_replay_installs_from_the_record_with_no_network(ckx, other, server, checked):
    server.file.write_text("n 7\n" + "x" * (5 << 20))
    md5 = hashlib.md5(server.file.read_bytes()).hexdigest()
    add_entries(ckx, fetching(server, **({"PACKAGE_MD5": md5} if checked else {})))
    record(ckx)
    assert lacking(ckx) == {}
    send(ckx, other, trust=True)
    replayed = other.json("replay", "experiment:x")
    assert means(replayed, "n") == [7]
    assert server.requests == ["/n.txt"]
    assert other.json("zip", replayed["experiment"])["lacking"] == {}
    other("replay", "experiment:x", "--unpack=seen")
    assert digest(other.cwd / "seen/downloads" / NAME) == digest(server.file)


@pytest.mark.parametrize("why", ["huge", "gone"])
def test_one_that_is_not_kept_is_named_verified_and_can_be_bound(ckx, other, server, why):
    if why == "huge":
        with server.file.open("ab") as file:
            file.truncate(65 << 20)
    add_entries(ckx, fetching(server))
    ckx("install", "package:data")
    recorded = digest(server.file)
    copies = list(ckx.home.glob(f"tools/**/{recorded}"))
    assert len(copies) == (why == "gone")
    for copy in copies:
        copy.unlink()
    record(ckx)
    named = lacking(ckx)[NAME]
    assert (named["kind"], named["large"]) == ("download", why == "huge")
    assert (named["url"], named["sha256"]) == (f"{server.url}/n.txt", recorded)
    assert f"packages download: {NAME}." in send(ckx, other, trust=True).stderr

    server.file.rename(other.cwd / "copy")
    assert f"--bind={NAME}=PATH" in other.error("replay", "experiment:x")
    server.file.write_text("n 8\n")
    assert "has changed since it was recorded" in other.error("replay", "experiment:x")
    assert recorded in other.error("replay", "experiment:x", f"--bind={NAME}={server.file}")
    assert means(other.json("replay", "experiment:x", f"--bind={NAME}=copy"), "n") == [7]

    shutil.rmtree(other.home / "tools")
    shutil.copy(other.cwd / "copy", server.file)
    assert means(other.json("replay", "experiment:x"), "n") == [7]


def test_an_install_from_other_bytes_neither_serves_a_replay_nor_is_replaced(ckx, server):
    add_entries(ckx, fetching(server))
    record(ckx)
    server.file.write_text("n 8\n")
    shutil.rmtree(ckx.home / "tools")
    ckx("install", "package:data")
    assert means(ckx.json("replay", "experiment:x"), "n") == [7]
    assert ckx.json("run", "program:show")["stdout"] == "n 8\n"


def test_two_files_of_one_name_are_kept_apart(ckx, other, server):
    (server.file.parent / "v2").mkdir()
    (server.file.parent / "v2/n.txt").write_text("n 9\n")
    add_entries(ckx, fetching(server))
    record(ckx, f"--vary=deps.data.env.PACKAGE_URL={server.url},{server.url}/v2")
    send(ckx, other, trust=True)
    assert means(other.json("replay", "experiment:x", status=4), "n") == [7, 9]
    assert len(server.requests) == 2


def test_a_login_in_the_url_is_not_recorded(ckx, server):
    url = server.url.replace("//", "//someone:made-up-password-7@")
    add_entries(ckx, fetching(server, PACKAGE_URL=url))
    record(ckx)
    header = next(ckx.path("experiment:x").glob("recordings/*/recording.json")).read_text()
    assert json.loads(header)["bundle"]["downloads"][NAME]["url"] == f"{server.url}/n.txt"
    assert "made-up-password-7" not in header


def test_a_model_that_the_script_fetches_is_named_and_verified(ckx, other, server):
    script = (
        '[ -f "$MODEL_FILE" ] || wget -q "$MODEL_URL" -O "$MODEL_FILE"\n'
        'cp "$MODEL_FILE" "$INSTALL_DIR/value"'
    )
    add_entries(ckx, {"MODEL_URL": f"{server.url}/n.txt", "MODEL_FILE": "m"}, script)
    record(ckx)
    assert lacking(ckx)["data/m"]["sha256"] == digest(server.file)
    send(ckx, other, trust=True)
    server.file.rename(other.cwd / "copy")
    server.file.write_text("n 8\n")
    assert "has changed since it was recorded" in other.error("replay", "experiment:x")
    assert means(other.json("replay", "experiment:x", "--bind=data/m=copy"), "n") == [7]


def test_a_clone_is_named_and_can_be_bound(ckx, other, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "n.txt").write_text("n 7\n")
    git = ["git", "-C", project, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for words in (["init", "-q"], ["add", "n.txt"], ["commit", "-qm", "first"]):
        subprocess.run([*git, *words], check=True)
    script = 'git clone -q "$PACKAGE_URL" src && cp src/n.txt "$INSTALL_DIR/value"'
    add_entries(ckx, {"PACKAGE_URL": str(project), "PACKAGE_GIT": "YES"}, script)
    record(ckx)
    assert lacking(ckx)["data/project"]["url"] == str(project)
    send(ckx, other, trust=True)
    project.rename(other.cwd / "moved")
    assert means(other.json("replay", "experiment:x", "--bind=data/project=moved"), "n") == [7]


def test_a_record_that_noted_no_downloads_lacks_those_that_its_packages_state(ckx, server):
    add_entries(ckx, fetching(server))
    ckx("install", "package:data")
    shutil.rmtree(next(ckx.home.glob("tools/*/*/.ckx-downloads")))
    record(ckx)
    assert lacking(ckx)[NAME]["url"] == f"{server.url}/n.txt"
