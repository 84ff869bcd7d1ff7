#!/usr/bin/python3
"""A store of 10,000 entries beside its peers, and how costs grow to 100,000 entries.

The peers are a C loop that only reads and parses each description, CK if --ck names it, and
Python's zipfile. Ratios are of wall time, with the files in the page cache.
"""

import itertools
import json
import os
import pathlib
import random
import shlex
import shutil
import subprocess
import sys
import tempfile

from costs import (
    Cost,
    argument_parser,
    cost_of,
    least,
    print_growth,
    print_ratio,
    shuffled_rounds,
)

SIZES = (10_000, 100_000)
MODULE, MODULE_UID = "dataset", "8a7141c59cd335f5"
SEARCH = ["search", f"big:{MODULE}:", "--tags=set7,images"]
PYTHON_ZIP = """
import os, sys, zipfile
with zipfile.ZipFile(sys.argv[2], "w", zipfile.ZIP_DEFLATED) as archive:
    for folder, _, names in os.walk(sys.argv[1]):
        for name in names:
            path = os.path.join(folder, name)
            archive.write(path, os.path.relpath(path, sys.argv[1]))
"""
PYTHON_UNZIP = "import sys, zipfile; zipfile.ZipFile(sys.argv[1]).extractall(sys.argv[2])"


def write_alias(folder: pathlib.Path, alias: str, uid: str) -> None:
    (folder / f".cm/alias-a-{alias}").write_text(uid + "\n")
    (folder / f".cm/alias-u-{uid}").write_text(alias + "\n")


def write_repo(repo: pathlib.Path, entries: int) -> None:
    """Each description has about 1.9 KB, as CK's do, and one in a hundred matches the search."""
    generator = random.Random(1)
    for folder in (repo, repo / MODULE):
        (folder / ".cm").mkdir(parents=True)
    names = {"data_uid": "0123456789abcdef", "data_alias": "big", "data_uoa": "big"}
    (repo / ".ckr.json").write_text(json.dumps({**names, "data_name": "big", "dict": {}}))
    write_alias(repo, MODULE, MODULE_UID)
    for number in range(entries):
        files = {
            f"image-{generator.getrandbits(32):08x}.png": {
                "width": generator.randrange(4096),
                "scale": round(generator.random(), 6),
                "labels": ["outdoor", f"scene{generator.randrange(99)}"],
            }
            for _ in range(12)
        }
        meta = {"files": files, "tags": ["dataset", "images", f"set{number % 100}"]}
        folder = repo / MODULE / f"entry-{number}" / ".cm"
        folder.mkdir(parents=True)
        (folder / "meta.json").write_text(json.dumps(meta, indent=2) + "\n")
        write_alias(repo / MODULE, f"entry-{number}", f"{generator.getrandbits(64):016x}")


class Bench:
    def __init__(self, build: pathlib.Path, folder: pathlib.Path, entries: int) -> None:
        self.ckx, self.folder, self.entries = build / "ckx", folder, entries
        self.repo, self.home, self.archive = folder / "big", folder / "home", folder / "big.zip"
        self.numbers = itertools.count()
        write_repo(self.repo, entries)
        self.cost(self.ckx, "add", "repo:big", f"--path={self.repo}")
        self.zip()

    def cost(self, *command: object) -> Cost:
        return cost_of(list(command), self.home)

    def zip(self) -> Cost:
        return self.cost(
            self.ckx, "zip", "repo:big", f"--archive_name={self.archive}", "--overwrite", "--quiet"
        )

    def unpack(self, *command: object) -> Cost:
        """Each starts with nothing waiting to be written."""
        os.sync()
        cost = cost_of(list(command), self.folder / "unpacked")
        shutil.rmtree(self.folder / "unpacked")
        return cost

    def import_zip(self) -> Cost:
        return self.unpack(self.ckx, "add", "repo:big", f"--zip={self.archive}", "--quiet")

    def check_search(self, *command: object) -> None:
        environment = {**os.environ, "CKX_HOME": str(self.home)}
        found = subprocess.check_output([*map(str, command), *SEARCH], env=environment, text=True)
        if found.count(f"big:{MODULE}:entry-") != self.entries // 100:
            sys.exit(f"{command[0]} found the wrong entries")

    def compare_search(self, ck: str | None) -> bool:
        floor = self.folder / "floor"
        flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "libcjson"], text=True)
        source = pathlib.Path(__file__).with_name("search_floor.c")
        subprocess.run(["cc", "-O2", source, "-o", floor, *shlex.split(flags)], check=True)
        self.check_search(self.ckx)
        trials = {
            "search": lambda: self.cost(self.ckx, *SEARCH).wall,
            "search matching all": lambda: self.cost(self.ckx, *SEARCH[:2], "--tags=images").wall,
            "read and parse": lambda: self.cost(floor, self.repo / MODULE).wall,
        }
        if ck:
            os.environ["CK_REPOS"] = str(self.folder / "ck")
            self.cost(ck, "import", "repo", f"--path={self.repo}", "--quiet")
            self.check_search(ck)
            trials["CK"] = lambda: self.cost(ck, *SEARCH).wall
        seconds = shuffled_rounds(trials, 15)
        met = all([print_ratio(seconds, n, "read and parse", 1.2) for n in trials if "search" in n])
        return (not ck or print_ratio(seconds, "search", "CK", 1 / 5)) and met

    def compare_archives(self) -> bool:
        python = [sys.executable, "-c"]
        theirs, unpacked = self.folder / "python.zip", self.folder / "unpacked"
        trials = {
            "zip": lambda: self.zip().wall,
            "zipfile writing": lambda: self.cost(*python, PYTHON_ZIP, self.repo, theirs).wall,
            "import": lambda: self.import_zip().wall,
            "zipfile extracting": lambda: (
                self.unpack(*python, PYTHON_UNZIP, self.archive, unpacked).wall
            ),
        }
        seconds = shuffled_rounds(trials, 3)
        met = print_ratio(seconds, "zip", "zipfile writing", 1)
        return print_ratio(seconds, "import", "zipfile extracting", 1) and met

    def costs(self) -> dict[str, Cost]:
        trials = {
            "ls": lambda: self.cost(self.ckx, "ls", MODULE, "--out=json"),
            "search": lambda: self.cost(self.ckx, *SEARCH),
            "load": lambda: self.cost(self.ckx, "load", f"{MODULE}:entry-7"),
            "add": lambda: self.cost(self.ckx, "add", f"big:{MODULE}:new-{next(self.numbers)}"),
            "check": lambda: self.cost(self.ckx, "check", "repo:big", "--quiet"),
            "zip": self.zip,
            "import": self.import_zip,
        }
        return {name: least([trial(), trial()]) for name, trial in trials.items()}


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--ck", default=shutil.which("ck"), help="CK's program")
    parser.add_argument("--only", choices=("search", "archives", "growth"), action="append")
    options = parser.parse_args()
    wanted = options.only or ("search", "archives", "growth")
    with tempfile.TemporaryDirectory() as name:
        small = Bench(options.build, pathlib.Path(name, "small"), SIZES[0])
        met = ["search" not in wanted or small.compare_search(options.ck)]
        met.append("archives" not in wanted or small.compare_archives())
        if "growth" in wanted:
            before = small.costs()
            after = Bench(options.build, pathlib.Path(name, "large"), SIZES[1]).costs()
            print(f"{SIZES[0]:,} entries, then {SIZES[1]:,}")
            met.append(print_growth(before, after))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
