"""A home and a working folder that can be put back as they were, and read without ckx."""

import collections
import functools
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile

from driver import Ckx

HERE = pathlib.Path(__file__).resolve().parent
MEMORY = pathlib.Path("/dev/shm")
# UIDs, digests, dates and measurements, which differ from one run to the next.
CHANCE = re.compile(rb"-?([0-9a-f]{16,}|(?<=\d-)[0-9a-f]{6}(?![0-9a-z])|\d[\d.T]*(e-?\d+)?)|null")
UNSTORED = re.compile(r"/\.draft-|\.git(/|$)|/dispatches/[^/]+/logs(/|$)")
ALIAS = re.compile(r"(.*)/\.cm/alias-([au])-(.*)")

Call = collections.namedtuple("Call", "fate name path target")
# A fault at the nth call of that name. Calls of other names may come and go without moving it.
Point = collections.namedtuple("Point", "fault name nth")
NO_FAULT = Point("none", "none", 0)
Run = collections.namedtuple("Run", "status output calls")


def build_injector(folder):
    program = pathlib.Path(folder) / "inject"
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-std=c11", "-O2", "-Wall", "-Wextra", "-D_GNU_SOURCE"]
    subprocess.run([*compiler, *flags, "-o", program, HERE / "inject.c"], check=True)
    return program


def temporary_folder(parent=None):
    return pathlib.Path(tempfile.mkdtemp(prefix="ckx-faults-", dir=parent)).resolve()


def has_two_disks():
    return MEMORY.is_dir() and MEMORY.stat().st_dev != os.stat(tempfile.gettempdir()).st_dev


@functools.lru_cache(maxsize=1024)
def bar_chance(data):
    return CHANCE.sub(b"#", data)


def walk(root):
    """Yields (path, kind) for all under root, a folder before what it holds."""
    for item in os.scandir(root):
        kind = "link" if item.is_symlink() else "folder" if item.is_dir() else "file"
        yield item.path, "pipe" if kind == "file" and not item.is_file() else kind
        if kind == "folder":
            yield from walk(item.path)


class World(Ckx):
    """It lives in memory, where syncing costs nothing. `far` is a folder on another disk."""

    def __init__(self, build, injector):
        self.folder = temporary_folder(MEMORY if has_two_disks() else None)
        self.root, self.far = self.folder / "root", temporary_folder()
        super().__init__(build / "ckx", self.root)
        self.injector, self.saved = injector, {}
        root, home, far = (re.escape(str(path)) for path in (self.root, self.home, self.far))
        self.stored = re.compile(rf"(?!({home}|{far})/(cache|accepted)(/|$))({root}|{far})(/|$)")
        (self.folder / "tmp").mkdir()
        self.env.update(TMPDIR=str(self.folder / "tmp"), HOME=str(self.folder), LC_ALL="C.UTF-8")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.folder)
        shutil.rmtree(self.far)

    def contents(self):
        for root in self.root, self.far:
            for path, kind in walk(root):
                if kind == "file":
                    with open(path, "rb", buffering=0) as file:
                        yield path, (kind, file.read(), os.access(path, os.X_OK))
                else:
                    yield path, (kind, os.readlink(path) if kind == "link" else None, False)

    def save(self):
        self.saved = dict(self.contents())

    def restore(self):
        """Touches only what differs, since a build knows its inputs by their inodes."""
        now = dict(self.contents())
        for path, content in reversed(now.items()):
            if self.saved.get(path) != content:
                (os.rmdir if content[0] == "folder" else os.unlink)(path)
        for path, (kind, data, runs) in self.saved.items():
            if now.get(path) == (kind, data, runs):
                continue
            if kind == "folder":
                os.mkdir(path)
            elif kind == "link":
                os.symlink(data, path)
            else:
                pathlib.Path(path).write_bytes(data)
                os.chmod(path, 0o755 if runs else 0o644)

    def inject(self, arguments, point=NO_FAULT, program=None):
        log, program = self.folder / "calls", pathlib.Path(program or self.program)
        folders = f"{self.folder}:{self.far}"
        done = subprocess.run(
            [self.injector, *map(str, point), log, program.parent, folders, program, *arguments],
            cwd=self.cwd,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        rows = [line.split("\t") for line in log.read_text().splitlines()]
        calls = [Call(*row[:2], *(p and os.path.normpath(p) for p in row[2:])) for row in rows]
        return Run(done.returncode, done.stdout, calls)

    def is_stored(self, path):
        """Whether the path is the user's data, not a cache, a draft, a hint, a log or git's own."""
        return bool(self.stored.match(path)) and not UNSTORED.search(path)

    def counts(self, path, data):
        """Whether anything reads the file: a name counts only while what it names is there."""
        alias = ALIAS.fullmatch(path)
        if alias:
            named = f"{alias[1]}/{alias[3] if alias[2] == 'a' else data.decode().strip()}"
            inside = os.listdir(named) if os.path.isdir(named) else []
            is_entry = os.path.exists(f"{named}/.cm/meta.json")
            return is_entry or any(not name.startswith(".") for name in inside)
        folder, name = os.path.split(path)
        if folder == f"{self.home}/trusted":
            return os.path.lexists(f"{self.home}/repos/{name}")
        if name == ".ckr.json":
            repos = self.home / "repos"
            known = [os.path.realpath(repo) for repo in repos.glob("[!.]*") if repo.name != "local"]
            return folder in known
        return not re.match(rf"{self.home}/(tools|pending|dispatches)/", path)

    def describe(self, path, content):
        """A saved file must be the same to the byte, and a new one the same bar chance."""
        kind, data, runs = content
        if self.saved.get(path) == content:
            return path, "as saved"
        # An env's UID follows from what it is.
        name = path if "/env/" in path else bar_chance(path.encode()).decode()
        return name, bar_chance(data) if kind == "file" else data, runs

    def state(self):
        """The stored files that anything reads."""
        return collections.Counter(
            self.describe(path, content)
            for path, content in self.contents()
            if content[0] != "folder" and self.is_stored(path) and self.counts(path, content[1])
        )

    def everything(self):
        return frozenset(collections.Counter(self.describe(*e) for e in self.contents()).items())

    def drafts(self):
        paths = (path for root in (self.root, self.far) for path, _ in walk(root))
        return [path for path in paths if os.path.basename(path).startswith(".draft-")]
