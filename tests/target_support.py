"""What the tests of SSH and Slurm targets share."""

import collections
import json
import shlex

AWKWARD = ["two words", "it's", 'say "hi"', "$HOME", "`id`; $(id)", "a\\b*", "50% é"]


def gated_command(folder):
    """Logs each start in `started`. From the fourth on, they wait for the file `open`."""
    started, gate = (shlex.quote(str(folder / name)) for name in ("started", "open"))
    return (
        f"echo {{n}} $$ >> {started}; "
        f"while [ $(wc -l < {started}) -gt 3 ] && [ ! -e {gate} ]; do sleep 0.05; done"
    )


def starts(folder):
    """(level, pid) of each run that gated_command began."""
    path = folder / "started"
    return [tuple(line.split()) for line in path.read_text().splitlines()] if path.exists() else []


def journal(entry):
    return [
        json.loads(line)
        for path in sorted(entry.glob("recordings/[!.]*/journal.jsonl"))
        for line in path.read_text().splitlines()
    ]


def rounds_by(rows, factor):
    rounds = collections.defaultdict(list)
    for row in rows:
        assert row["status"] == "ok", row
        rounds[str(row[factor])].append(row["round"])
    return dict(rounds)


def check_awkward_arguments(ckx, *target, **options):
    """Each level and the words after -- must reach the command as they were typed."""
    log = ckx.cwd.parent / "seen 'log'"
    ckx.write(
        "my dir/note it.sh", '#!/bin/sh\nprintf "%s|%s|%s\\n" "$1" "$2" "$V" >> "$LOG"\n', True
    )
    ckx.json(
        "benchmark",
        *target,
        "--cmd='./my dir/note it.sh' {word}",
        "--include=my dir",
        "--vary=word=" + ",".join(AWKWARD),
        f"--env.LOG={log}",
        "--env.V='$x' \"y\"",
        "--repetitions=1",
        "--",
        "$PATH 'z",
        **options,
    )
    assert sorted(log.read_text().splitlines()) == sorted(
        f"{word}|$PATH 'z|'$x' \"y\"" for word in AWKWARD
    )
