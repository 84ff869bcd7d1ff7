"""report --brief, and the manual's job for pull requests."""

import json
import re
import shutil
import subprocess

import pytest
import yaml
from driver import skip_unless_ci
from git_support import Person
from report_support import HOSTILE, import_hostile
from test_docs import blocks
from test_report import rendered
from test_suites import in_turn, suite

PRINTED = ["--cmd=echo {t}", "--extract=execution_time=(.+)", "--repetitions=3", "--record_uoa=e"]


def brief(ckx, *flags, cid="e", status=0):
    lines = ckx("report", cid, "--brief", *flags, status=status).stdout.splitlines()
    assert len(lines) <= 20
    return lines


def table(lines):
    return rendered("\n".join(lines)).rows[1:]


@pytest.mark.parametrize(
    "flags, status, outcome",
    [
        (["--vary=t=2,1", "--gate=5"], 0, "Gate passed"),
        (["--vary=t=1,2", "--gate=5"], 3, "Gate tripped"),
        (["--vary=t=1,2"], 0, "No gate"),
        (["--vary=t=1,x", "--gate=5"], 1, "Failed"),
        (["--vary=t=1,x"], 1, "Failed"),
        (["--vary=t=2,1", "--gate=5", "--claim=ratio<0.1"], 3, "Failed"),
    ],
)
def test_the_first_line_is_the_outcome_of_the_recording(ckx, flags, status, outcome):
    ckx("benchmark", *PRINTED, *flags, status=status)
    lines = brief(ckx)
    assert lines[0] == f"### {outcome}: e"
    assert ("passed" in "".join(lines)) == (outcome == "Gate passed")
    assert lines[-1] == "- To replay this: `ckx replay local:experiment:e`"


def test_earlier_nights_do_not_dilute_a_tripped_gate(ckx):
    ckx.write("bench", '#!/bin/sh\n[ $1 = b ] && echo "${SLOW:-10}" || echo 10\n', executable=True)
    flags = ["--cmd=./bench {t}", *PRINTED[1:], "--vary=t=a,b", "--gate=5"]
    for _ in range(5):
        ckx("benchmark", *flags)
    ckx("benchmark", *flags, env={"SLOW": "11"}, status=3)
    assert brief(ckx)[0] == "### Gate tripped: e"
    assert ckx("report", "e", "--brief", "--output=e.md").stdout.startswith("Gate tripped")
    assert "may not be the gate that the runs were recorded with" in brief(ckx, "--baseline=b")[1]


def test_what_cannot_be_told_is_no_pass(ckx):
    flags = ["--extract=execution_time=(.+)", "--repetitions=3", "--record_uoa=e", "--gate=5"]
    in_turn(ckx, ["1", "2", "1"], ["2", "1", "1.1"], *flags, status=4)
    lines = brief(ckx)
    assert lines[0] == "### Gate undecided: e" and lines[1].endswith("This is not a pass.")
    assert table(lines)[0][-1] == "inconclusive, gate undecided"
    assert brief(ckx, "--where=v=a")[0] == "### Failed: e"


def test_a_part_of_the_runs_is_no_pass(ckx):
    for _ in range(2):
        ckx("benchmark", *PRINTED, "--vary=t=2,1", "--gate=5")
    assert brief(ckx)[0] == "### Gate passed: e"
    first, second = sorted(ckx.path("experiment:e").glob("recordings/*"))
    (second / "outcome.json").unlink()
    assert brief(ckx)[0] == "### Unfinished: e"
    (first / "recording.json").write_text("{")
    assert brief(ckx, status=1) == []


def test_a_gate_that_is_given_now_decides_the_exit_status(ckx):
    ckx("benchmark", *PRINTED, "--vary=t=1,2", "--gate=200")
    lines = brief(ckx, "--gate=5", status=3)
    assert lines[0] == "### Gate tripped: e"
    assert table(lines) == [
        [
            "t=2",
            "execution_time",
            "1.00 s",
            "2.00 s",
            "2.00",
            "2.00 to 2.00",
            "slower, gate tripped",
        ]
    ]
    assert ckx.json("report", "e", "--brief")["brief"].splitlines() == brief(ckx)


def test_a_variant_that_failed_a_check_never_wins(ckx):
    checks = '--checks=[{"metric": "execution_time", "min": 1}]'
    ckx("benchmark", *PRINTED, "--vary=t=4,0.5,2", "--gate=5", checks, status=1)
    lines = brief(ckx)
    assert lines[0] == "### Failed: e"
    bad, good = table(lines)
    assert (bad[0], bad[3:6]) == ("t=0.5", ["-"] * 3) and bad[6].startswith("failed")
    assert (good[0], good[6]) == ("t=2", "faster")


def test_a_large_suite_takes_20_lines_and_leads_with_the_worst(ckx):
    before = {f"c{i}": 1 for i in range(300)}
    after = before | {f"c{i}": 2 + i / 100 for i in range(40)} | {"c50": 0.1, "added": 1}
    flags = ["--repetitions=3", "--gate=5", "--record_uoa=e"]
    in_turn(ckx, [suite(**before)] * 3, [suite(**after)] * 3, *flags, status=3)
    lines = brief(ckx, "--recording=last", "--rename=c39=The worst")
    rows = table(lines)
    assert [row[0] for row in rows[:3]] == ["The worst", "c38", "c37"]
    rest = next(line for line in lines if "Not listed" in line)
    assert f"{40 - len(rows)} slower, 1 faster, 259 equivalent and 1 with no counterpart" in rest
    ckx("report", "e", "--brief", "--recording=last", "--output=b.md")
    assert (ckx.cwd / "b.md").read_text().count("\n") <= 20


def test_it_says_why_if_the_runs_show_it(ckx):
    for name, solve in (("a", 1), ("b", 3)):
        timer = {"execution_time": 1 + solve, "parts": {"read": 1, "solve": solve}}
        ckx.write(name, json.dumps(timer))
    flags = ["--vary=v=a,b", "--repetitions=3", "--gate=5", "--record_uoa=e"]
    ckx("benchmark", '--cmd=cp {v} "$CKX_TIMER_FILE"', *flags, status=3)
    assert "Most of the difference is in solve +2.00 s (100%)" in "".join(brief(ckx))


def test_names_stay_text(ckx):
    page = rendered("\n".join(brief(ckx, "--title=a\n# <b>", cid=import_hostile(ckx))))
    assert page.tags <= {"h3", "p", "table", "thead", "tbody", "tr", "th", "td", "ul", "li"}
    assert {row[0] for row in page.rows[1:]} == set(HOSTILE[1:])


@pytest.fixture
def workflow(source):
    (text,) = blocks(source, "how-to/check-pull-requests.md", "yaml")
    return text


def test_actionlint_accepts_the_job(workflow, tmp_path):
    if not shutil.which("actionlint"):
        # Debian has none; .ci/run takes conda-forge's where it can.
        (skip_unless_ci if shutil.which("micromamba") else pytest.skip)("no actionlint")
    done = subprocess.run(
        ["actionlint", "-"], input=workflow, cwd=tmp_path, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def run_job(runner, workflow, context):
    """The exit status of each shell step, as a runner would go through them, and the summary."""
    job = yaml.safe_load(workflow)["jobs"]["benchmark"]
    summary = runner.cwd.parent / "summary.md"
    statuses = {}
    # The checkout and ckx are there already.
    for step in job["steps"][2:]:
        if any(statuses.values()) and "!cancelled()" not in step.get("if", ""):
            continue
        env = {
            name: re.sub(r"\$\{\{ (.*?) \}\}", lambda found: context[found[1]], value)
            for name, value in (job["env"] | step.get("env", {})).items()
        }
        env |= {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_BASE_REF": "main"}
        done = subprocess.run(
            ["bash", "-ec", step["run"]],
            cwd=runner.cwd,
            env=runner.env | env,
            stdin=subprocess.DEVNULL,
        )
        statuses[step["name"]] = done.returncode
    return list(statuses.values()), summary.read_text()


def bench(milliseconds):
    """A benchmark whose verdict is certain."""
    return f"#!/bin/sh\necho '{suite(parse=1, solve=milliseconds)}'\n"


def test_the_job_posts_its_summary_and_keeps_the_records(build, tmp_path, workflow):
    author, records = Person(build, tmp_path / "author"), tmp_path / "records.git"
    author.git("init", "--bare", records)
    author.git("init", "-b", "main")
    start = author.commit("Start", {"Makefile": "bench:\n\tcp run bench\n", "run": bench(2)})
    author.commit("Speed up main meanwhile", {"run": bench(0.5)})
    for number, files, status, outcome in [
        (1, {"run": bench(1)}, 0, "Gate passed"),
        (2, {"run": bench(4)}, 3, "Gate tripped"),
        (3, {"Makefile": "bench:\n\tfalse\n"}, 1, "Failed"),
    ]:
        author.git("checkout", "-b", f"pr{number}", start)
        head = author.commit("Change", files)
        runner = Person(build, tmp_path / f"runner{number}")
        runner.settings.write_text("")
        runner.git("clone", author.cwd, ".")
        runner.git("checkout", "--detach", head)
        context = {
            "github.event.pull_request.number": str(number),
            "github.run_id": "77",
            "github.run_attempt": "1",
            "vars.RECORDS_URL": str(records),
            "secrets.RECORDS_TOKEN": "made-up",
        }
        statuses, summary = run_job(runner, workflow, context)
        assert statuses == [status, 0, 0]
        assert summary.startswith(f"### {outcome}: pr-{number}-77-1\n")
        assert f"`ckx replay records:experiment:pr-{number}-77-1`" in summary

    runner.env["RECORDS_TOKEN"] = "made-up"
    given = runner.git("credential", "fill", text="url=https://example.invalid\n")
    assert given.endswith("username=x-access-token\npassword=made-up")
    assert "made-up" not in runner.settings.read_text()

    author("add", "repo:records", f"--url={records}")
    assert brief(author, cid="records:experiment:pr-1-77-1")[0].startswith("### Gate passed")
    replay = author.json("replay", "records:experiment:pr-2-77-1", "--trust", status=3)
    assert {one["ratio"] for one in replay["comparisons"]} == {1, 2}


def test_the_job_says_so_if_nothing_was_recorded(build, tmp_path, workflow):
    runner = Person(build, tmp_path / "runner")
    context = dict.fromkeys(re.findall(r"\$\{\{ (.*?) \}\}", workflow), "1")
    statuses, summary = run_job(runner, workflow, context)
    assert statuses[0] != 0 and statuses[1] == 1
    assert summary.startswith("### Failed")
