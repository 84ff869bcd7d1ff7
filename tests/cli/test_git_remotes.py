"""Remotes of each kind, and the repositories that libgit2 alone would get wrong."""

import contextlib
import http.server
import os
import shlex
import socket
import subprocess
import threading

import pytest
from git_support import Person, snapshot

ENTRY = {"dataset/d/.cm/meta.json": "{}\n"}


@pytest.fixture
def user(build, tmp_path):
    return Person(build, tmp_path / "user", '[protocol "file"]\nallow = always')


@pytest.fixture
def bare(user, tmp_path):
    """A remote with two commits; the user's folder is a git clone of it."""
    user.git("init", "--bare", "-b", "main", tmp_path / "team.git")
    user.git("clone", tmp_path / "team.git", ".")
    user.commit("first", {"README": "text\n"})
    user.commit("second", ENTRY)
    user.git("push")
    return tmp_path / "team.git"


def exchange(user, bare, **options):
    """Each side commits, and ckx must bring both together."""
    user.commit("theirs", {"theirs.txt": "theirs\n"})
    user.git("push")
    user("add", "team:dataset:mine")
    user("commit", "repo:team", **options)
    assert user.json("push", "repo:team", **options)["rebased"] == 1
    assert "dataset/mine/.cm/meta.json" in user.git("ls-tree", "-r", "main", cwd=bare)
    assert (user.path("repo:team") / "theirs.txt").exists()
    status = user.json("status", "repo:team", **options)
    assert (status["ahead"], status["behind"], status["changes"]) == (0, 0, [])


@pytest.mark.parametrize("command", ["add", "pull"])
def test_a_mistyped_url_leaves_nothing_and_the_corrected_one_works(user, bare, command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"http://127.0.0.1:{closed.getsockname()[1]}/team.git"
        for url in f"{bare}x", f"file://{bare}x", "htps://127.0.0.1/team.git", nobody, bare.parent:
            assert f"cannot clone {url}" in user.error(command, "repo:team", f"--url={url}")
            assert not list(user.home.glob("repos/*"))
    user.error(command, "repo:team", "--url=--help", status=2)
    user(command, "repo:team", f"--url={os.path.relpath(bare, user.cwd)}")
    assert user.json("pull", "repo:team", f"--url={bare}")["url"] == str(bare)
    assert user.json("find", "dataset:d")["repo_uoa"] == "team"


def test_names_branches_and_folders(user, bare, tmp_path):
    assert "--url" in user.error("pull", "repo:team", status=16)
    assert user.json("pull", "repo", f"--url={bare}")["repo_uoa"] == "team"
    user.git("switch", "-c", "other")
    user.commit("other", {"other.txt": ""})
    user.git("push", "origin", "other")
    place = tmp_path / "place"
    assert "nope" in user.error("add", "repo:b", f"--url={bare}", "--branch=nope")
    assert "empty" in user.error("add", "repo:b", f"--url={bare}", f"--path={user.cwd}")
    user("add", "repo:b", f"--url={bare}", "--branch=other", f"--path={place}")
    assert snapshot(place, without=".git") == snapshot(user.cwd, without=".git")
    assert not list(tmp_path.glob("**/.draft-*"))
    assert [repo["branch"] for repo in user.json("status")["repos"]] == ["other", "main"]
    user.git("switch", "--detach", cwd=place)
    answer = user.json("pull", "all", status=1)
    assert "no branch" in answer["error"] and len(answer["repos"]) == 1


def test_a_folder_needs_no_git_program(user, bare):
    without = {"env": {"PATH": "/nonexistent"}}
    user("add", "repo:team", f"--url={bare}", **without)
    exchange(user, bare, **without)


def test_a_push_to_a_working_copy_is_explained(user, bare):
    user("add", "repo:team", f"--url={user.cwd}")
    user("commit", "repo:team")
    assert "bare repository" in user.error("push", "repo:team")


def test_the_remotes_own_refusal_is_shown(user, bare):
    user.write(
        bare / "hooks/pre-receive", "#!/bin/sh\necho closed today\nexit 1\n", executable=True
    )
    user("add", "repo:team", f"--url={bare}")
    user("commit", "repo:team")
    assert "closed today" in user.error("push", "repo:team")
    assert user.json("status", "repo:team")["ahead"] == 1


def test_shallow_clones(user, bare, tmp_path):
    user.git("clone", "--depth=1", f"file://{bare}", tmp_path / "shallow")
    user("add", "repo:copy", f"--url={tmp_path / 'shallow'}")
    user("find", "copy:dataset:d")
    user("add", "repo:team", f"--path={tmp_path / 'shallow'}")
    exchange(user, bare)


def test_submodules_are_filled(user, bare, tmp_path):
    user.git("init", tmp_path / "inner")
    user.commit("inner", {"inner.txt": "inner\n"}, cwd=tmp_path / "inner")
    user.git("submodule", "add", tmp_path / "inner", "dataset/d/inner")
    user.commit("submodule", {})
    user.git("push")
    user("add", "repo:team", f"--url={bare}")
    assert (user.path("dataset:d") / "inner/inner.txt").read_text() == "inner\n"
    exchange(user, bare)
    assert user.git("status", "--porcelain", cwd=user.path("repo:team")) == ""


def test_a_tree_with_a_forbidden_name_is_refused(user, bare):
    blob = user.git("hash-object", "-w", "--stdin", text="text")
    inner = user.git("mktree", text=f"100644 blob {blob}\tfile\n")
    for name in ".git", "..":
        tree = user.git("mktree", text=f"040000 tree {inner}\t{name}\n")
        user.git("push", "-f", "origin", user.git("commit-tree", "-m", "x", tree) + ":main")
        assert "does not allow" in user.error("add", "repo:team", f"--url={bare}")
        assert not list(user.home.glob("repos/*"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
@pytest.mark.parametrize("allowed", ["*", "{}"])
def test_another_users_repository_names_the_setting(user, bare, allowed):
    user("add", "repo:team", f"--path={user.cwd}")
    os.chown(user.cwd, 12345, 12345)
    assert "safe.directory" in user.error("status", "repo:team")
    user.git("config", "--global", "safe.directory", allowed.format(user.cwd), cwd=bare)
    user("status", "repo:team")


def test_locks_of_a_killed_ckx_go_and_gits_own_stay(user, bare):
    user("add", "repo:team", f"--url={bare}")
    hidden = user.path("repo:team") / ".git"
    (hidden / "index.lock").touch()
    assert "lock" in user.error("commit", "repo:team")
    (hidden / "ckx-busy").touch()
    (hidden / "index.lock").touch()
    assert user.json("commit", "repo:team")["committed"]


@contextlib.contextmanager
def git_server(root, authorization):
    """git's smart HTTP on loopback. Yields its address and the clients that it has seen."""
    agents = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def body(self):
            if self.headers["Transfer-Encoding"] != "chunked":
                return self.rfile.read(int(self.headers["Content-Length"] or 0))
            body = b""
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
            return body

        def do_GET(self):
            agents.append(self.headers["User-Agent"])
            path, _, query = self.path.partition("?")
            request = self.body()
            status, head, body = 401, b'WWW-Authenticate: Basic realm="test"', b""
            if self.headers["Authorization"] == authorization:
                env = {
                    "PATH": os.environ["PATH"],
                    "GIT_PROJECT_ROOT": str(root),
                    "GIT_HTTP_EXPORT_ALL": "1",
                    "REMOTE_USER": "user",
                    "PATH_INFO": path,
                    "QUERY_STRING": query,
                    "REQUEST_METHOD": self.command,
                    "CONTENT_TYPE": self.headers["Content-Type"] or "",
                }
                answer = subprocess.check_output(["git", "http-backend"], env=env, input=request)
                status, (head, _, body) = 200, answer.partition(b"\r\n\r\n")
            self.wfile.write(b"HTTP/1.1 %d -\r\n%s\r\nConnection: close\r\n" % (status, head))
            self.wfile.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

        do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}", agents
        finally:
            server.shutdown()


def test_a_public_server_is_read_by_libgit2(user, bare):
    with git_server(bare.parent, None) as (address, agents):
        user("add", "repo:team", f"--url=http://{address}/team.git")
        assert agents and all("libgit2" in agent for agent in agents)
        exchange(user, bare)


def test_the_users_credential_helper_is_used_and_no_secret_is_shown(user, bare):
    with git_server(bare.parent, "Basic dXNlcjpzZWNyZXQ=") as (address, agents):  # user:secret
        error = user.error("add", "repo:team", f"--url=http://user:guess@{address}/team.git")
        assert "guess" not in error and len(agents) < 8
        answer = "!printf 'username=user\\npassword=secret\\n'; :"
        user.git("config", "--global", "credential.helper", answer)
        user("add", "repo:team", f"--url=http://{address}/team.git")
        exchange(user, bare)
        shown = user("add", "repo:b", f"--url=http://user:secret@{address}/team.git")
        assert "secret" not in shown.stdout + user("status").stdout


def test_ssh_works_with_an_rsa_key_and_the_users_own_settings(user, bare, sshd, tmp_path):
    """libgit2 reads no SSH settings, and OpenSSH refuses its RSA signatures."""
    key, config = tmp_path / "rsa", tmp_path / "ssh_config"
    subprocess.run(["ssh-keygen", "-q", "-t", "rsa", "-b", "2048", "-N", "", "-f", key], check=True)
    config.write_text(sshd.config.read_text().replace(f"{sshd.folder}/user_key", str(key)))
    user.git("config", "--global", "core.sshCommand", f"ssh -F {shlex.quote(str(config))}")
    assert "Permission denied" in user.error("add", "repo:team", f"--url=box:{bare}")
    (sshd.folder / "user_key.pub").write_text(key.with_suffix(".pub").read_text())
    user("add", "repo:team", f"--url=box:{bare}")
    exchange(user, bare)
