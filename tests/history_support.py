"""Projects whose benchmark prints its own time, so that no verdict depends on a clock."""

import json
import random
import shutil

from git_support import Person

# ckx knows nothing of BUSY, as it knows nothing of a machine's load.
BENCH = """#!/bin/sh
read -r cost <cost
echo "time: $((cost * ${BUSY:-100} + $1 % 7)) ms"
"""
COMMAND = ["--cmd=./bench {seed}", r"--extract=execution_time=time: (\d+ ms)", "--seed=1"]


class Project(Person):
    def __init__(self, build, folder):
        super().__init__(build, folder)
        self.git("init", "--initial-branch=main")
        self.commits = []

    def grow(self, costs):
        """A commit for each cost. None stands for a commit whose benchmark fails."""
        for cost in costs:
            files = {"bench": BENCH if cost else "#!/bin/sh\nexit 1\n", "cost": f"{cost}\n"}
            number = len(self.commits)
            self.commits.append(self.commit(f"Change {number}", files | {"n": str(number)}))

    def record(self, number, *arguments, load=1):
        self.git("checkout", "--quiet", self.commits[number])
        busy = {"BUSY": str(round(100 * load))}
        self("benchmark", *COMMAND, "--repetitions=2", "--record_uoa=n", *arguments, env=busy)

    def history(self, *arguments, **options):
        return self.json("history", "n", *arguments, **options)

    def span(self, step):
        return self.commits.index(step["before"]), self.commits.index(step["after"])


def wandering(count, seed, memory=0.7, deviation=0.02):
    """Factors about 1, each of which resembles the one before."""
    generator, value, factors = random.Random(seed), 0, []
    for _ in range(count):
        value = memory * value + generator.gauss(0, deviation * (1 - memory**2) ** 0.5)
        factors.append(1 + value)
    return factors


def write_nights(ckx, times, edit=lambda night, header, runs: None, name="n"):
    """An entry with a copy of one real recording for each time. `edit` may change each."""
    ckx("benchmark", "--cmd=true", "--repetitions=2", f"--record_uoa={name}")
    entry = ckx.path(f"experiment:{name}")
    (model,) = (entry / "recordings").iterdir()
    header, journal = (model / "recording.json").read_text(), (model / "journal.jsonl").read_text()
    shutil.rmtree(model)
    for path in entry.glob("ckp-*"):
        path.unlink()
    for night, time in enumerate(times):
        own, runs = json.loads(header), [json.loads(line) for line in journal.splitlines()]
        own["id"] = f"20260101T000000.{night:06}-000000"
        own["git"] = {"commit": f"{night:040}"[::-1], "dirty": False}
        for run in runs:
            run["metrics"]["execution_time"] = time
        edit(night, own, runs)
        folder = entry / "recordings" / own["id"]
        folder.mkdir()
        (folder / "recording.json").write_text(json.dumps(own))
        (folder / "journal.jsonl").write_text("".join(json.dumps(run) + "\n" for run in runs))
        (folder / "outcome.json").write_text('{"stopped_by": "repetitions"}')
    return entry


def night_of(commit):
    return int(commit[::-1])
