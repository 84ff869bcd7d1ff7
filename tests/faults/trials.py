"""Runs a scenario with one fault, and judges what is left."""

import collections
import dataclasses
import re
import shlex
from collections.abc import Callable
from typing import Optional

from power_cut import is_journal
from world import Point

KILLS, FULL_DISKS = ("kill", "tear"), ("once", "full")
# What each fault can strike. Removing and truncating need no space.
NEEDS_SPACE = {*"create write close sync datasync syncfs mkdir rename link symlink".split()}
STRIKES = {
    "kill": NEEDS_SPACE | {"remove", "truncate"},
    "tear": {"write"},
    "once": NEEDS_SPACE,
    "full": NEEDS_SPACE,
}


def nothing(world):
    pass


def differences(state, expected):
    return sorted(f"{key[0]}: {key[1]!r:.60}" for key in (state - expected) + (expected - state))


@dataclasses.dataclass
class Atomic:
    """A command that is one step: the store is in the old state or the new one."""

    command: str
    prepare: Callable = nothing
    # Fails unless what the command made does its job.
    probe: Callable = nothing
    needs_two_disks: bool = False
    program: Optional[str] = None

    @property
    def arguments(self):
        return shlex.split(self.command)

    def state(self, world):
        return world.state()

    def rehearse(self, world):
        """Learns the old state and the new one, and returns the calls between them."""
        self.prepare(world)
        world.save()
        self.old = self.state(world)
        run = world.inject(self.arguments, program=self.program)
        assert run.status == 0, run.output
        self.new = self.state(world)
        self.probe(world)
        return run.calls

    def allows(self, state):
        return state in (self.old, self.new)

    def finish(self, world):
        run = world.inject(self.arguments, program=self.program)
        assert run.status == 0, f"the next command failed: {run.output}"

    def judge(self, world, run):
        state = self.state(world)
        assert self.allows(state), f"neither old nor new: {differences(state, self.new)}"
        if state != self.new:
            assert run.status != 0, f"succeeded, but not done: {differences(state, self.new)}"
            self.finish(world)
            state = self.state(world)
            assert state == self.new, f"the next command gave {differences(state, self.new)}"
        self.probe(world)


class Stepwise(Atomic):
    """A command of several whole steps: each entry is old or new, and a rerun does the rest."""

    def part_of(self, path):
        entry = re.match(r".*/repos/[^/]+/[^/.]+/[^/.][^/]*(?=/)", path)
        return entry[0] if entry else path

    def parts(self, state):
        parts = collections.defaultdict(set)
        for key in state:
            parts[self.part_of(key[0])].add(key)
        return parts

    def allows(self, state):
        now, old, new = self.parts(state), self.parts(self.old), self.parts(self.new)
        return all(now[part] in (old[part], new[part]) for part in {*now, *old, *new})


class FileByFile(Atomic):
    """As Stepwise, with each file a step of its own."""

    def allows(self, state):
        return not state - (self.old | self.new) and not (self.old & self.new) - state


class Repeatable(FileByFile):
    """A command that git's own files hold the progress of: it is always run again."""

    def judge(self, world, run):
        state = self.state(world)
        assert self.allows(state), f"neither old nor new: {differences(state, self.new)}"
        assert run.status != 0 or state == self.new, "succeeded, but not done"
        self.finish(world)
        assert self.state(world) == self.new, "the next command did not finish it"
        self.probe(world)


class Cache(Atomic):
    """A command that changes only caches, so a rerun is the only way to see them."""

    def judge(self, world, run):
        assert self.state(world) == self.old, "the store changed"
        self.finish(world)
        self.probe(world)


@dataclasses.dataclass
class Recording(Atomic):
    """A command that records in experiment:e. Each run adds a line to `tally`, and prints how
    many there are as the metric n: so the runs themselves say which have finished."""

    def tally(self, world):
        path = world.cwd / "tally"
        return len(path.read_text().splitlines()) if path.exists() else 0

    def rows(self, world):
        if not list(world.home.glob("repos/local/experiment/e/recordings/[!.]*")):
            return []
        return world.rows("local:experiment:e", "--warmups")

    def state(self, world):
        """All that was there must stay as it was; what is new is judged by its rows."""
        mutable = ("/tally", "/journal.jsonl", "/experiment/e/.cm/meta.json")
        kept = [key for key in world.state() if key[1] == "as saved"]
        return collections.Counter(key for key in kept if not key[0].endswith(mutable))

    def rehearse(self, world):
        calls = super().rehearse(world)
        self.total = len(self.rows(world))
        world.restore()
        self.before, self.begun = self.rows(world), self.tally(world)
        assert self.total > len(self.before) and all("n" in row for row in self.before)
        return calls

    def finish(self, world):
        entry = world.home / "repos/local/experiment/e"
        is_empty = entry.exists() and not list(entry.glob("recordings/[!.]*"))
        assert not is_empty or "--target" in self.command, "an experiment with no recording"
        resumed = world.inject(["resume", "experiment:e"])
        if resumed.status != 0:
            assert re.search("nothing to resume|not found", resumed.output), resumed.output
            if len(self.rows(world)) == len(self.before):
                super().finish(world)

    def judge(self, world, run):
        lost = (self.old & self.new) - self.state(world)
        assert not lost, f"changed or lost: {sorted(lost)}"
        rows, ran = self.rows(world), self.tally(world) - self.begun
        lines = journal_lines(run.calls)
        at_home = sum(path.startswith(f"{world.home}/repos/") for path in lines)
        assert len(rows) - len(self.before) >= at_home, "a journalled run is missing"
        assert run.status != 0 or len(rows) == self.total, "succeeded, but runs are missing"

        self.finish(world)
        final = self.rows(world)
        assert [row["status"] for row in final] == ["ok"] * self.total, final
        assert identities(self.before) <= identities(rows) <= identities(final), "a run changed"
        # The one run that may be missing is that whose journal line the fault came before.
        kept = {row["n"] for row in final} & set(range(self.begun + 1, self.begun + ran + 1))
        assert len(kept) >= max(ran - 1, len(lines) - at_home), f"of {ran} runs, {kept} are kept"
        self.probe(world)


class Gathering(Recording):
    """A command that brings home the runs that a Slurm task has made. It may only warn of a fault,
    since any later command brings the rest."""

    def rehearse(self, world):
        calls = Atomic.rehearse(self, world)
        self.made = identities(self.rows(world))
        assert len(self.made) == len(journal_lines(calls)) > 0
        world("resume", "experiment:e")
        self.total = len(self.rows(world))
        return calls

    def judge(self, world, run):
        lost = (self.old & self.new) - self.state(world)
        assert not lost, f"changed or lost: {sorted(lost)}"
        assert identities(world.rows("experiment:e")) == self.made, "a journalled run is missing"
        world("resume", "experiment:e")
        final = self.rows(world)
        assert [row["status"] for row in final] == ["ok"] * self.total, final
        assert self.made <= identities(final), "a run changed"


def journal_lines(calls):
    """The journal's path, for each line that was written."""
    return [c.path for c in calls if c[:2] == ("made", "write") and is_journal(c.path)]


def identities(rows):
    return {(row["point"], row["n"], row["wall_time"]) for row in rows}


def points(calls):
    """Every point that is worth trying, with the call that it strikes."""
    found, seen = {}, collections.Counter()
    for call in calls:
        seen[call.name] += 1
        for fault, strikes in STRIKES.items():
            if call.name in strikes:
                found[Point(fault, call.name, seen[call.name])] = call
    return found


def journal_points(calls, fault):
    """The point at each line of a journal."""
    return [
        point
        for point, call in points(calls).items()
        if point[:2] == (fault, "write") and is_journal(call.path)
    ]


def recover(world, scenario, run):
    # Any command first finishes what a killed one had committed.
    assert not world("ls", "repo").stderr
    scenario.judge(world, run)
    world("check")
    before = world.state()
    world("gc")
    if (world.far / "cache").exists():
        world("gc", env={"CKX_HOME": str(world.far)})
    assert world.state() == before, "gc changed the store"
    left = [path for path in world.drafts() if not path.startswith(f"{world.cwd}/")]
    assert not left, f"gc left {left}"


def attempt(world, scenario, point, borne):
    """Returns whether the fault struck, and raises AssertionError if the store did not bear it.

    Many faults leave the very same files, so `borne` collects those that need no second trial.
    """
    world.restore()
    run = world.inject(scenario.arguments, point, scenario.program)
    struck = next((call for call in run.calls if call.fate != "made"), None)
    try:
        if struck and point.fault in KILLS:
            assert run.status == 137
        elif run.status != 0:
            assert struck and run.status == 1, f"exit status {run.status}"
            assert "No space left on device" in run.output, "the error does not name its cause"
        outcome = run.status == 0, len(journal_lines(run.calls)), world.everything()
        if outcome not in borne:
            recover(world, scenario, run)
            borne.add(outcome)
    except AssertionError as error:
        raise AssertionError(f"{point}, {struck}: {error}\n{run.output}") from error
    return struck is not None
