"""Keys, .env files and untracked files reach the runs, and stay out of what is shared."""

import hashlib
import shlex
import shutil
import zipfile

import pytest
from git_support import Person
from replay_support import means, statuses

MARK = "made-up-marker"
PEM = "-----BEGIN EC PRIVATE" + f" KEY-----\n{MARK}\n"
PRIVATE = [
    *[".env", ".env.local", "prod.env", "app.env.bak", ".envrc", "id_rsa", "id_ed25519_work"],
    *["server.pem", "TLS.KEY", "store.p12", ".netrc", ".git-credentials", ".pgpass", "credentials"],
    *["aws-credentials.json", "secrets.yaml", "api_key.txt", "deep/.ssh/config", "main.tfvars"],
    *["hf_token", "gitlab-token.txt", "secrets/db", "env.production", ".secrets.sh", "pgpass.conf"],
]
ORDINARY = ["size", ".env.example", "id_rsa.pub", "secrets.c", "keys.txt", "tokens.json", ".hidden"]
ONCE = ["--extract=n=(\\d+)", "--repetitions=1", "--record_uoa=x"]


@pytest.fixture
def user(build, tmp_path):
    user = Person(build, tmp_path / "user")
    user.git("init")
    return user


def shared(user, cid="experiment:x"):
    """All the bytes of a default archive, with its git packs opened."""
    user("zip", cid, "--archive_name=../x.zip", "--overwrite")
    with zipfile.ZipFile(user.cwd.parent / "x.zip") as archive:
        contents = [archive.read(name) for name in archive.namelist()]
    opened = user.cwd.parent / "opened"
    shutil.rmtree(opened, ignore_errors=True)
    user.git("init", "--bare", opened)
    for number, pack in enumerate(c for c in contents if c.startswith(b"PACK")):
        (opened / f"objects/pack/{number}.pack").write_bytes(pack)
        user.git("index-pack", f"objects/pack/{number}.pack", cwd=opened)
    listing = user.git("cat-file", "--batch-all-objects", "--batch-check", cwd=opened)
    blobs = [line.split()[0] for line in listing.splitlines() if " blob " in line]
    texts = [content.decode(errors="replace") for content in contents]
    return "\n".join(texts + [user.git("cat-file", "blob", blob, cwd=opened) for blob in blobs])


def receive(user, other):
    other("add", "repo:sent", f"--zip={user.cwd.parent}/x.zip", "--trust")
    shutil.rmtree(user.home)
    return user.cwd.rename(user.cwd.parent / "moved")


def fill(user, folder):
    for name in PRIVATE:
        user.write(folder / name, f"{MARK} {name}")
    user.write(folder / "deploy", PEM)
    for name in ORDINARY:
        user.write(folder / name, f"content of {name} 5")


def assert_only_the_ordinary(text):
    assert MARK not in text
    assert [name for name in ORDINARY if f"content of {name} 5" not in text] == []


@pytest.mark.parametrize("pattern", ["conf", "conf/**", "conf/{*,.[a-z]*}", "."])
def test_an_included_folder_leaves_its_keys_behind(user, other, pattern):
    user.write(".gitignore", "conf\n")
    fill(user, user.cwd / "conf")
    said = user("benchmark", "--cmd=cat conf/size", f"--include={pattern}", *ONCE).stderr
    assert "leaves out what looks private: conf/" in said
    assert_only_the_ordinary(shared(user))
    assert (
        len(user.json("zip", "experiment:x")["lacking"]["local:experiment:x"]) == len(PRIVATE) + 1
    )
    receive(user, other)
    assert means(other.json("replay", "experiment:x"), "n") == [5]


@pytest.mark.parametrize("patterns", [["conf", "conf/a.pem"], ["conf/{a.pem,size}", "conf"]])
def test_a_file_named_outright_is_kept(user, patterns):
    user.write("conf/a.pem", "a test's key")
    user.write("conf/b.pem", MARK)
    user("benchmark", "--cmd=echo 1", *[f"--include={pattern}" for pattern in patterns], *ONCE)
    text = shared(user)
    assert "a test's key" in text and MARK not in text
    assert "are inside:\n  experiment:x: conf/a.pem\n" in user("zip", "experiment:x").stdout


def test_a_replay_names_the_key_that_it_needs_and_does_not_keep_it(user, other):
    user.write("conf/.env", f"{MARK} 7")
    user("benchmark", "--cmd=cat conf/.env", "--include=conf", *ONCE)
    shared(user)
    moved = receive(user, other)
    assert "--bind=conf/.env=PATH" in other.error("replay", "experiment:x", status=16)
    result = other.json("replay", "experiment:x", f"--bind=conf/.env={moved}/conf/.env")
    assert means(result, "n") == [7]
    assert not list(other.path(result["experiment"]).glob("sources/*"))


def test_an_entry_leaves_its_keys_behind(user, other):
    user("add", "repo:team")
    run = {"run_cmd_main": "sh -c 'cat ../size; test -e ../.env && echo present'; true"}
    meta = {"no_compile": "yes", "run_cmds": {"default": {"run_time": run}}}
    folder = user.add("team:program:p", {**meta, "process_in_tmp": "yes"})
    fill(user, folder)
    user.add("team:dataset:d", {"dataset_files": ["test.pem"]}, {"test.pem": "a listed key"})
    assert "present" in user.json("run", "program:p")["stdout"]
    assert "private in program:p" in user("benchmark", "program:p", *ONCE).stderr

    assert "program/p/.env" in user.json("zip", "program:p")["left_out"]
    assert "program/p/.env" in user.json("commit", "repo:team")["left_out"]
    committed = user.git("log", "-p", cwd=user.path("repo:team"))
    for text in committed, shared(user, "repo:team"), shared(user, "team:*:*"):
        assert_only_the_ordinary(text)
        assert "a listed key" in text
    assert_only_the_ordinary(shared(user))
    receive(user, other)
    assert "left out" in other("replay", "experiment:x").stderr


def test_a_project_that_is_a_repo_is_zipped_without_its_strays(user):
    user.commit("Start", {"README": "tracked text", ".gitignore": "out\n"})
    user("add", "repo:project", "--path=.")
    user.add("project:dataset:d", {}, {"data": "in an entry"})
    user.write("dataset/common.h", "beside an entry")
    for name in "notes.txt", "out/log.c":
        user.write(name, MARK)
    text = shared(user, "repo:project")
    assert MARK not in text
    assert all(words in text for words in ("tracked text", "in an entry", "beside an entry"))


@pytest.fixture
def project(user):
    """The job counts the files that it has, in a subfolder."""
    user.commit("Start", {"app/job.sh": "find .. -type f | wc -l\n"})
    user.write("app/new.c", "a new source")
    user.write("app/tool", "#!/bin/sh\n# a new script\n", executable=True)
    for name in "app/prod.env", "notes.txt", "secrets.h":
        user.write(name, f"{MARK} {name}")
    return user


def record(user, *flags):
    flags = ["--cmd=sh job.sh", "--vary=rev=HEAD,worktree", *ONCE, *flags]
    return user("benchmark", *flags, cwd=user.cwd / "app")


def test_untracked_files_are_measured_and_only_sources_are_recorded(project, other):
    assert "no sources: prod.env, ../notes.txt, ../secrets.h." in record(project).stderr
    assert means(project.json("show", "experiment:x"), "n") == [1, 6]
    text = shared(project)
    assert MARK not in text and "a new source" in text and "a new script" in text
    assert hashlib.sha256(f"{MARK} notes.txt".encode()).hexdigest() in text

    moved = receive(project, other)
    # One run of each shows no finding that could hold.
    said = other("replay", "experiment:x", status=4).stderr
    assert "without what the record left out: prod.env" in said
    bound = other.json("replay", "experiment:x", f"--bind=../notes.txt={moved}/notes.txt", status=4)
    assert means(bound, "n") == [1, 4]
    assert means(other.json("replay", "experiment:x", cwd=moved, status=4), "n") == [1, 6]
    assert MARK.encode() not in b"".join(
        p.read_bytes() for p in other.home.glob("repos/**/sources/*")
    )


def test_an_untracked_source_is_judged_by_what_it_holds(project):
    project.write("setup.sh", f"export DB_PASSWORD={MARK}\n")
    project.write("client.py", f"ask('https://bob:{MARK}@example.org')\n")
    project.write("secret_sharing.c", "int shares;\n")
    record(project)
    text = shared(project)
    assert MARK not in text and "int shares;" in text


def test_a_link_is_as_private_as_its_target(user):
    user.write(".env", MARK)
    user.write("conf/size", "5")
    (user.cwd / "conf/settings").symlink_to("../.env")
    user("benchmark", "--cmd=echo 1", "--include=conf", *ONCE)
    assert MARK not in shared(user)


def test_an_untracked_file_that_is_included_is_recorded(project):
    assert "no sources: prod.env, ../secrets.h." in record(project, "--include=../notes.txt").stderr
    assert f"{MARK} notes.txt" in shared(project)


def test_keys_that_git_tracks_stay_out_too(user):
    user.commit("Start", {"app/job.sh": "cat ../.env\n", ".env": f"{MARK} 1", "deploy": ""})
    user.write(".env", f"{MARK} 2")
    user.write("deploy", PEM)
    assert "private in the revisions: .env." in record(user).stderr
    assert MARK not in shared(user)
    assert user.json("zip", "experiment:x")["lacking"]["local:experiment:x"][".env"]["withheld"]
    assert means(user.json("replay", "experiment:x", status=4), "n") == [1, 2]


def test_a_key_that_git_tracks_can_be_bound(user, other):
    user.commit("Start", {"app/job.sh": "cat ../.env\n", ".env": f"{MARK} 1"})
    user.write("app/new.c", "")
    record(user)
    assert MARK not in shared(user)
    moved = receive(user, other)
    bind = f"--bind=.env={moved}/"
    assert means(other.json("replay", "experiment:x", bind + ".env", status=4), "n") == [1, 1]
    assert "is not the file" in other.error("replay", "experiment:x", bind + "app/job.sh")


def test_a_target_gets_what_the_record_leaves_out(project, sshd, tmp_path):
    project.git("add", project.write("test.pem", f"{MARK} committed"))
    project.git("commit", "-m", "A key")
    project.write("app/conf/.env", f"{MARK} included")
    # The host is this machine, so the project is hidden while its ckx runs.
    far = shlex.join(["env", f"CKX_HOME={tmp_path}/far", str(project.program)])
    hide = f"mv {project.cwd}/.git {project.cwd}/notes.txt {project.cwd}/app/conf {tmp_path}"
    project.write(sshd.bin / "ckx", f'#!/bin/sh\n{hide} 2>&-\nexec {far} "$@"\n', executable=True)
    project.env.update(sshd.env)
    record(project, "--include=conf", "--target=ssh://box")
    result = project.json("show", "experiment:x")
    assert statuses(result) == ["ok", "ok"] and means(result, "n") == [3, 8]
    assert MARK not in shared(project)
