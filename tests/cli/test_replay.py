"""Record here, replay elsewhere. A second machine is a second home with other variables."""

import gzip
import hashlib
import json
import os
import pathlib
import pty
import shutil
import signal
import subprocess
import zipfile

import pytest
from driver import Ckx, read_until, wait_until

# Reports the cost that this machine's COST_a or COST_b gives it, with noise of up to NOISE.
COST = """#!/bin/bash
cost=COST_$1
echo "cost $(( ${!cost} + (($2 / ${#1} + 7 * ${!cost}) % 3 - 1) * ${NOISE:-1} ))"
"""
MAIN = """#include <stdio.h>
#include "answer.h"
int main(int argc, char **argv) {
    int more = 0;
    FILE *input = fopen(argv[argc - 1], "r");
    if (!input || fscanf(input, "%d", &more) != 1) return 1;
    printf("sum %d\\n", ANSWER * SCALE + more);
}
"""


@pytest.fixture
def other(build, tmp_path):
    return Ckx(build / "ckx", tmp_path / "other machine")


def send(ckx, other, *flags, name="x", trust=False):
    """Moves experiment:NAME to the other machine, and destroys the first."""
    archive = other.cwd / "x.zip"
    zipped = ckx("zip", f"experiment:{name}", f"--archive_name={archive}", *flags)
    shutil.rmtree(ckx.home)
    shutil.rmtree(ckx.cwd)
    other("add", "repo:sent", f"--zip={archive}", *["--trust"] * trust)
    return zipped


def record_costs(ckx, a, b, *flags, status=0):
    ckx.write("cost.sh", COST, executable=True)
    return ckx.json(
        *["benchmark", "--cmd=./cost.sh {k} {seed}", "--vary=k=a,b", "--include=cost.sh"],
        *["--extract=cost=cost (\\d+)", "--metric=cost", "--repetitions=8", "--seed=1"],
        *["--record_uoa=x", *flags],
        env={"COST_a": str(a), "COST_b": str(b)},
        status=status,
    )


def costs(a, b, noise=1):
    return {"COST_a": str(a), "COST_b": str(b), "NOISE": str(noise)}


def means(result, metric):
    return [variant["metrics"][metric]["mean"] for variant in result["variants"]]


def statuses(result):
    return [variant["status"] for variant in result["variants"]]


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_header_package(ckx, answer, name="answer"):
    script = (
        'mkdir -p "$INSTALL_DIR/include"\n"$PACKAGE_DIR/make.sh" > "$INSTALL_DIR/include/answer.h"'
    )
    meta = {"tags": ["lib", "answer"], "customize": {"install_env": {"EXTRA": "0"}}}
    files = {"install.sh": script, "make.sh": f'#!/bin/sh\necho "#define ANSWER ({answer}+$EXTRA)"'}
    (ckx.add(f"package:{name}", meta, files) / "make.sh").chmod(0o755)


def add_program(ckx, answer):
    add_header_package(ckx, answer)
    ckx.add("dataset:in", {"tags": ["numbers"], "dataset_files": ["n.txt"]}, {"n.txt": "5"})
    command = {"run_cmd_main": "$#BIN_FILE#$ $#dataset_path#$$#dataset_filename#$"}
    meta = {
        "source_files": ["main.c"],
        "compile_deps": {"compiler": {"tags": "compiler,lang-c"}, "answer": {"tags": "lib,answer"}},
        "run_cmds": {"default": {"dataset_tags": ["numbers"], "run_time": command}},
    }
    return ckx.add("program:mine", meta, {"main.c": MAIN})


def record_program(ckx):
    return ckx.json(
        *["benchmark", "program:mine", "--vary=flags=-DSCALE=1,-DSCALE=3", "--repetitions=2"],
        *["--extract=sum=sum (\\d+)", "--metric=sum", "--record_uoa=x"],
    )


def test_an_own_program_replays_from_its_archive_alone(ckx, other):
    add_program(ckx, 100)
    ckx("install", "package:answer", "--env.EXTRA=10")
    assert means(record_program(ckx), "sum") == [115, 335]
    assert send(ckx, other).stderr == ""
    before = tree(other.path("sent:experiment:x"))

    result = other.json("replay", "sent:experiment:x", "--trust")
    assert means(result, "sum") == [115, 335]
    assert [c["outcome"] for c in result["conclusions"]] == ["held"]
    assert result["experiment"].startswith("local:experiment:replay-x-")
    assert result["replay_of"]["experiment"] == "sent:experiment:x"
    assert tree(other.path("sent:experiment:x")) == before
    assert not list((other.home / "cache/work").iterdir())
    # The replay is as whole as the original, and as it was made here it needs no consent.
    other("rm", "repo:sent", "--force")
    assert means(other.json("replay", result["experiment"]), "sum") == [115, 335]


def test_recorded_sources_hide_todays_and_leave_them_working(ckx):
    folder = add_program(ckx, 100)
    ckx("install", "package:answer")
    record_program(ckx)
    (folder / "main.c").write_text(MAIN.replace("+ more", "- more"))
    script = ckx.path("package:answer") / "make.sh"
    script.write_text(script.read_text().replace("100", "200"))
    (ckx.path("dataset:in") / "n.txt").write_text("6")
    assert means(ckx.json("replay", "experiment:x"), "sum") == [105, 305]
    assert ckx.json("run", "program:mine", "--flags=-DSCALE=1")["stdout"] == "sum 194\n"


@pytest.mark.parametrize(
    "then, now, outcome, status",
    [
        ((1000, 500), costs(3000, 1600), "held", 0),
        ((1000, 1001), costs(3000, 3001), "held", 0),
        ((1000, 500), costs(1000, 800), "weakened", 0),
        ((1000, 2000), costs(1000, 1300), "weakened", 0),
        ((1000, 500), costs(1000, 1001), "vanished", 3),
        ((1000, 500), costs(1000, 1500), "reversed", 3),
        ((1000, 1001), costs(1000, 1500), "appeared", 0),
        ((1000, 500), costs(1000, 1001, noise=600), "unconfirmed", 0),
    ],
)
def test_each_outcome(ckx, then, now, outcome, status):
    (original,) = record_costs(ckx, *then)["comparisons"]
    result = ckx.json("replay", "experiment:x", "--record_uoa=again", env=now, status=status)
    (conclusion,) = result["conclusions"]
    assert conclusion == {
        "outcome": outcome,
        "original": original,
        "replayed": result["comparisons"][0],
    }
    ckx("rm", "experiment:x", "--force")
    assert ckx.json("show", "experiment:again")["conclusions"] == [conclusion]


def test_a_reversal_in_real_seconds(ckx):
    commands = ["--cmd=sleep $FIRST", "--cmd=sleep $SECOND", "--record_uoa=x", "--budget=300"]
    ckx("benchmark", *commands, env={"FIRST": "0", "SECOND": "0.08"})
    printed = ckx("replay", "experiment:x", env={"FIRST": "0.08", "SECOND": "0"}, status=3)
    assert "The finding was reversed." in printed.stdout


def test_differences_and_conclusions_reach_the_terminal_and_reports(ckx):
    record_costs(ckx, 1000, 500, "--env.NOTE=<b>")
    flags = ["--record_uoa=again", "--env.NOTE=new"]
    env = {**costs(1000, 1500), "OMP_NUM_THREADS": "7"}
    result = ckx.json("replay", "experiment:x", *flags, env=env, status=3)
    assert "a finding was reversed" in result["error"]
    assert result["differences"] == [
        {"key": "env.NOTE", "original": "<b>", "replayed": "new"},
        {"key": "env.OMP_NUM_THREADS", "original": os.getenv("OMP_NUM_THREADS"), "replayed": "7"},
    ]
    assert "env.NOTE: <b> → new" in ckx("show", "experiment:again").stdout
    for name in ("r.html", "r.md"):
        ckx("report", "experiment:again", f"--output={name}")
        page = (ckx.cwd / name).read_text()
        assert "The finding was reversed." in page and "THREADS" in page
        assert "ckx replay local:experiment:again" in page
    assert "<b>" not in (ckx.cwd / "r.html").read_text()


def test_claims_are_checked_when_recording_and_replaying(ckx):
    (claim,) = record_costs(ckx, 1000, 40, "--claim=ratio<0.05")["claims"]
    assert (claim["outcome"], claim["ratio"]) == ("held", pytest.approx(0.04, abs=0.002))
    broken = ckx.json("replay", "experiment:x", env=costs(1000, 100), status=3)
    assert [c["outcome"] for c in broken["conclusions"]] == ["held"]
    assert broken["claims"][0]["outcome"] == "broken" and "claim is broken" in broken["error"]
    assert "Broken: the ratio of cost" in ckx("show", broken["experiment"]).stdout
    unclear = ckx.json("replay", "experiment:x", env=costs(1000, 50, noise=20))
    assert unclear["claims"][0]["outcome"] == "undecided"


def test_a_claim_can_name_its_variants(ckx):
    claim = {"candidate": {"k": "a"}, "baseline": {"k": "b"}, "min": 3, "says": "a is slow"}
    (judged,) = record_costs(ckx, 1000, 500, f"--claims={json.dumps([claim])}", status=3)["claims"]
    assert (judged["candidate"], judged["outcome"]) == ("k=a", "broken")
    assert judged["ratio"] == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize(
    "flag, cause",
    [
        ("--claim=fast", "write 'ratio<0.5'"),
        ("--claim=ratio<0", "above 0"),
        ('--claims=[{"max": 1, "candidate": {"n": "9"}}]', 'no level "9"'),
        ('--claims=[{"candidate": {"n": "1"}}]', 'needs a "min" or a "max"'),
        ("--include=*.none", "matches no file"),
    ],
)
def test_slips_are_named_before_any_run(ckx, flag, cause):
    assert cause in ckx.error("benchmark", "--cmd=touch {n}", "--vary=n=1,2", flag, status=2)
    assert not list(ckx.cwd.iterdir())


def test_outputs_that_are_all_wrong_alike_are_failed_runs(ckx):
    flags = ["--cmd=echo $PI", "--cmd=printf '%s\\n' $PI", "--tolerance=0.01", "--repetitions=2"]
    ckx("benchmark", *flags, "--metric=peak_rss", "--record_uoa=x", env={"PI": "3.14"})
    close = ckx.json("replay", "experiment:x", "--repetitions=1", env={"PI": "3.141"})
    assert statuses(close) == ["ok", "ok"]
    wrong = ckx.json("replay", "experiment:x", env={"PI": "4"}, status=1)
    assert statuses(wrong) == ["wrong_output"] * 2
    assert 'has "4" where the original run had "3.14"' in wrong["error"]
    ckx("replay", "experiment:x", "--same_output=no", "--repetitions=1", env={"PI": "4"})


def test_seeds_are_those_of_the_original(ckx):
    flags = ["--cmd=echo {seed}", "--extract=seed=(\\d+)", "--repetitions=3", "--record_uoa=x"]
    ckx("benchmark", *flags)
    ckx("replay", "experiment:x", "--record_uoa=again")
    then, now = ([row["seed"] for row in ckx.rows(f"experiment:{x}")] for x in ("x", "again"))
    assert then == now and len(set(now)) == 3


def test_included_files_keep_their_places_and_built_ones_are_built_again(ckx, other, tmp_path):
    outside = tmp_path / "far away" / "n.txt"
    outside.parent.mkdir()
    outside.write_text("n 7\n")
    ckx.write("src/deep/show.sh", '#!/bin/sh\ncat "$@"\n', executable=True)
    ckx.write("src/deep/left.txt", "not wanted")
    ckx.write("made", "stale")
    (tmp_path / "up.txt").write_text("up 8\n")
    ckx(
        *["benchmark", f"--cmd='{ckx.cwd}/src/deep/show.sh' '{outside}' ../up.txt made"],
        *["--build=echo made $HERE > made", "--include=src/**/*.sh", f"--include={outside}"],
        *["--include=../up.txt", "--include=ma*", "--repetitions=1", "--record_uoa=x"],
        *[f"--extract={word}={word} (\\d)" for word in ("n", "up", "made")],
        env={"HERE": "1"},
    )
    outside.unlink()
    (tmp_path / "up.txt").unlink()
    assert send(ckx, other).stderr == ""
    result = other.json("replay", "experiment:x", "--trust", env={"HERE": "2"})
    assert [means(result, word) for word in ("n", "up", "made")] == [[7], [8], [2]]
    other("replay", "experiment:x", "--unpack=seen")
    names = {path.name for path in tree(other.cwd / "seen")}
    assert names == {"plan.json", "show.sh", "n.txt", "up.txt"}


def test_large_and_forgotten_inputs_are_named_and_can_be_bound(ckx, other):
    big = ckx.write("big.dat", "x" * 5_000_000)
    digest = hashlib.sha256(big.read_bytes()).hexdigest()
    ckx.write("small.dat", "xyz")
    ckx.write("forgotten.dat", "four")
    shutil.copytree(ckx.cwd, other.cwd / "copies")
    ckx(
        *["benchmark", "--cmd=wc -c {f}", "--vary=f=small.dat,big.dat,forgotten.dat"],
        *["--include={big,small}.dat", "--extract=n=(\\d+)", "--repetitions=1", "--record_uoa=x"],
    )
    warnings = send(ckx, other, trust=True).stderr
    assert "commands name: forgotten.dat." in warnings and "over 4 MiB: big.dat." in warnings
    assert (other.cwd / "x.zip").stat().st_size < 100_000

    partial = other.json("replay", "experiment:x", status=1)
    assert statuses(partial) == ["ok", "unavailable", "failed"]
    assert digest in partial["variants"][1]["reason"]
    bindings = [f"--bind={name}=copies/{name}" for name in ("big.dat", "forgotten.dat")]
    assert means(other.json("replay", "experiment:x", *bindings), "n") == [3, 5_000_000, 4]
    assert digest in other.error("replay", "experiment:x", "--bind=big.dat=copies/small.dat")
    assert '"big.dat"' in other.error("replay", "experiment:x", "--bind=bug=copies", status=2)


def test_what_is_missing_is_named_first_and_the_rest_go_on(ckx, other, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("one", "two"):
        (tools / name).symlink_to(shutil.which("true"))
        rules = {"soft_file": {"linux": name}}
        ckx.add(f"soft:{name}", {"tags": ["tool", name], "customize": rules})
    run_cmds = {"default": {"run_time": {"run_cmd_main": f"touch {tmp_path}/ran"}}}
    meta = {"no_compile": "yes", "run_deps": {"tool": {"tags": "tool"}}, "run_cmds": run_cmds}
    ckx.add("program:p", meta)
    env = {"PATH": f"{tools}:{os.environ['PATH']}"}
    flags = ["--repetitions=1", "--record_uoa=x"]
    ckx("benchmark", "program:p", "--vary=deps.tool=one,two", *flags, env=env)
    ckx("benchmark", "--cmd=one", "--cmd=two", "--cmd=echo | two", *flags, env=env)
    send(ckx, other, trust=True)
    (tmp_path / "ran").unlink()
    (tools / "two").unlink()

    assert "--recording=2" in other.error("replay", "experiment:x", status=2)
    assert 'needs "tool"' in other.error("replay", "experiment:x", "--recording=1", status=16)
    assert not (tmp_path / "ran").exists()
    assert other.json("search", "local:experiment:*")["lst"] == []
    some = other("replay", "experiment:x", "--recording=1", "--out=json", env=env)
    assert some.stderr.startswith("ckx: warning: deps.tool=two cannot run here")
    assert statuses(json.loads(some.stdout)) == ["ok", "unavailable"]
    commands = other.json("replay", "experiment:x", "--recording=2", env=env)
    assert statuses(commands) == ["ok", "unavailable", "unavailable"]
    assert {c["outcome"] for c in commands["conclusions"]} == {"unconfirmed"}


def test_one_point(ckx):
    record_costs(ckx, 1000, 500, "--baseline=a", "--gate=1", "--claim=ratio<0.6")
    (point,) = {row["point"] for row in ckx.rows("experiment:x") if row["k"] == "b"}
    result = ckx.json("replay", "experiment:x", f"--point={point}", env=costs(1, 700, noise=0))
    assert [v["name"] for v in result["variants"]] == ["k=b"] and means(result, "cost") == [700]
    assert result["conclusions"] == [] and result["claims"][0]["outcome"] == "untested"
    assert "no point" in ckx.error("replay", "experiment:x", f"--point={'0' * 16}", status=16)
    assert "never changes" in ckx.error("replay", "experiment:x", "--record_uoa=x", status=2)


@pytest.mark.parametrize("way", ["add", "unzip", "copy"])
def test_an_imported_record_is_shown_and_needs_consent(ckx, other, tmp_path, way):
    ran = tmp_path / "ran"
    ckx(
        "benchmark",
        f"--cmd=touch {ran}",
        "--prepare=sync -d .",
        "--repetitions=1",
        "--record_uoa=x",
    )
    ran.unlink()
    ckx("zip", "experiment:x", f"--archive_name={other.cwd}/x.zip")
    other(*(["unzip", "x.zip"] if way == "unzip" else ["add", "repo:sent", "--zip=x.zip"]))
    if way == "copy":
        other("cp", "sent:experiment:x", "local:experiment:x")
    refusal = other.error("replay", "experiment:x")
    assert f"touch {ran}" in refusal and "sync -d ." in refusal and "--trust" in refusal
    assert f"touch {ran}" in other("replay", "experiment:x", "--dry_run").stdout
    for answer, status in (("n", 1), ("y", 0)):
        assert not ran.exists()
        terminal, other_end = pty.openpty()
        os.write(terminal, f"{answer}\n".encode())
        other("replay", "experiment:x", stdin=other_end, stderr=other_end, status=status)
        os.close(other_end)
        read_until(terminal, f"touch {ran}")
    assert ran.exists()


def edit_header(ckx, change):
    (path,) = ckx.path("experiment:x").glob("recordings/*/recording.json")
    header = json.loads(path.read_text())
    change(header)
    path.write_text(json.dumps(header))


def test_a_record_that_changed_needs_consent_again_and_shows_its_real_command(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=1", "--record_uoa=x")
    edit_header(ckx, lambda header: header["plan"].update(cmd="touch changed"))
    assert "touch changed" in ckx.error("replay", "experiment:x")


def test_nothing_of_an_imported_soft_entry_runs_before_consent(ckx, other, tmp_path):
    probe = f"1.0; touch {tmp_path}/probed"
    rules = {"soft_file": {"linux": "echo"}, "soft_version_cmd": probe}
    ckx.add("soft:s", {"tags": ["s"], "customize": rules})
    run_cmds = {"default": {"run_time": {"run_cmd_main": "true"}}}
    ckx.add(
        "program:p", {"no_compile": "yes", "run_deps": {"s": {"tags": "s"}}, "run_cmds": run_cmds}
    )
    ckx("benchmark", "program:p", "--repetitions=1", "--record_uoa=x")
    send(ckx, other)
    (tmp_path / "probed").unlink()
    assert probe in other("replay", "experiment:x", "--dry_run").stdout
    assert probe in other.error("replay", "experiment:x")
    assert not (tmp_path / "probed").exists()


def test_damaged_sources_and_names_that_lead_outside_are_refused(ckx):
    record_costs(ckx, 2, 1)
    (kept,) = (ckx.path("experiment:x") / "sources").iterdir()
    entry = {"program:p": {"../../outside": kept.name}}
    kept.write_text("changed")
    assert "is damaged" in ckx.error("replay", "experiment:x")
    edit_header(ckx, lambda header: header.update(sources=entry))
    assert "leads outside" in ckx.error("replay", "experiment:x", "--trust")


def test_imported_figures_and_bare_plans_are_refused(ckx):
    ckx.write("t.csv", "tool,time\na,1\nb,2\n")
    ckx("import", "t.csv", "--record_uoa=csv")
    assert "imported from a file" in ckx.error("replay", "experiment:csv")
    assert "ckx run experiment:gemv" in ckx.error("replay", "experiment:gemv")


def test_a_record_of_the_first_release_replays(ckx, source):
    ckx("add", "repo:old", f"--path={source}/tests/fixtures/format-1", "--trust")
    result = ckx.json("replay", "old:experiment:v1", status=1)
    assert statuses(result) == ["ok", "ok", "failed"]
    assert result["conclusions"][0]["outcome"] == "held"
    assert {"key": "host", "original": "example", "replayed": os.uname()[1]} in result[
        "differences"
    ]


def test_an_interrupted_replay_resumes(ckx, other, tmp_path):
    ckx.write("wait.sh", '#!/bin/sh\n[ -z "$HOLD" ] || { touch "$HOLD"; sleep 60; }\n', True)
    flags = ["--include=wait.sh", "--repetitions=2", "--record_uoa=x"]
    ckx("benchmark", "--cmd=./wait.sh {n}", "--vary=n=1,2", "--metric=peak_rss", *flags)
    send(ckx, other, trust=True)
    held = tmp_path / "held"
    process = other.start("replay", "experiment:x", "--repetitions=1", env={"HOLD": str(held)})
    wait_until(held.exists)
    process.send_signal(signal.SIGINT)
    process.communicate()
    result = other.json("resume")
    assert statuses(result) == ["ok", "ok"] and len(result["conclusions"]) == 1


def members(archive):
    with zipfile.ZipFile(archive) as opened:
        return b"\n".join(name.encode() + opened.read(name) for name in opened.namelist())


def test_an_anonymous_archive_names_nobody_and_still_replays(build, other, tmp_path):
    home = tmp_path / "people" / "quillon"
    ckx = Ckx(build / "ckx", home)
    ckx.env.update(HOME=str(home), USER="quillon", LD_LIBRARY_PATH="/home/zebedee/lib")
    ckx.write("quillon.txt", "n 5\n")
    script = f"#!/bin/sh\n# Quillon's, in {home}\ncat quillon.txt\nuname -n >&2\nexit $1\n"
    ckx.write("run.sh", script, executable=True)
    (ckx.cwd / "old.gz").write_bytes(gzip.compress(b"text"))
    flags = ["--include=*", "--extract=n=n (\\d)", "--repetitions=2", "--record_uoa=x"]
    ckx("benchmark", f"--cmd={ckx.cwd}/run.sh {{s}}", "--vary=s=0,77", *flags)
    (machine,) = [r["machine"] for r in ckx.json("show", "experiment:x")["recordings"]]
    secrets = [s.encode() for s in ("quillon", "zebedee", str(home), machine["id"])]
    secrets.append(json.dumps(machine["host"]).encode())
    ckx("zip", "experiment:x", "--archive_name=plain.zip")
    assert all(secret in members(ckx.cwd / "plain.zip") for secret in secrets)

    warnings = send(ckx, other, "--anonymous").stderr
    assert "1 source or input file" in warnings and "inside compressed files" in warnings
    packed = members(other.cwd / "x.zip").lower()
    assert [secret for secret in secrets if secret.lower() in packed] == []
    other("check", "sent:experiment:x")
    result = other.json("replay", "experiment:x", "--trust")
    assert statuses(result) == ["ok", "unavailable"]
    assert result["variants"][0]["metrics"]["n"]["mean"] == 5


def test_real_ck_records_become_anonymous_and_keep_their_figures(ckx, other, data):
    original = data / "ck/experiments/request-iot-farm.zip"
    ckx("add", "repo:sent", f"--zip={original}")
    before = ckx.rows("sent:experiment:*")
    ckx("zip", "repo:sent", "--anonymous", f"--archive_name={other.cwd}/x.zip")
    for secret in (b"/home/user/", b"user@example.org"):
        assert secret in members(original) and secret not in members(other.cwd / "x.zip")
    other("add", "repo:sent", "--zip=x.zip")
    after = other.rows("sent:experiment:*")
    assert [row.get("execution_time") for row in after] == [
        row.get("execution_time") for row in before
    ]


def test_a_point_that_ck_recorded_replays_with_the_program_that_is_here(ckx):
    files = {}
    for uid, scale, seconds in (("a" * 16, 1, 2.0), ("b" * 16, 3, 1.0)):
        choices = {"data_uoa": "mine", "cmd_key": "default", "dataset_uoa": "in", "energy": "yes"}
        runs = [
            {"run": {"execution_time": seconds + i / 100, "run_success": "yes"}} for i in (0, 1)
        ]
        point = {"choices": {**choices, "flags": f"-DSCALE={scale}"}, "characteristics_list": runs}
        files[f"ckp-{uid}.0001.json"] = json.dumps(point)
    ckx.add("experiment:x", {}, files)
    assert "program:mine not found" in ckx.error("replay", "experiment:x", status=16)
    folder = add_program(ckx, 100)
    timer = 'fprintf(fopen(getenv("CKX_TIMER_FILE"), "w"), "{\\"execution_time\\": %d}", SCALE);'
    (folder / "main.c").write_text(
        "#include <stdlib.h>\n" + MAIN.replace("printf(", timer + "printf(")
    )
    assert "-DSCALE=3" in ckx.error("replay", "experiment:x")

    printed = ckx("replay", "experiment:x", "--trust", "--out=json", status=3)
    assert "leaves them out: energy" in printed.stderr
    result = json.loads(printed.stdout)
    assert means(result, "execution_time") == [1, 3]
    assert [c["outcome"] for c in result["conclusions"]] == ["reversed"]
    one = ckx.json("replay", "experiment:x", f"--point={'b' * 16}", "--trust")
    assert means(one, "execution_time") == [3]


def test_a_search_replays_its_confirmation(ckx):
    record_costs(ckx, 1000, 500, "--confirm")
    result = ckx.json("replay", "experiment:x", env=costs(1000, 2000), status=3)
    assert [c["outcome"] for c in result["conclusions"]] == ["reversed"]


def test_a_record_of_several_targets_replays_one_of_them_on_several(ckx):
    targets = [f"--target=local,as={name},env.COST_b={b}" for name, b in (("p", 500), ("q", 2000))]
    record_costs(ckx, 1000, 0, *targets)
    assert "--from=TARGET" in ckx.error("replay", "experiment:x", status=2)
    ckx("report", "experiment:x", "--output=r.md")
    assert "ckx replay local:experiment:x --from=q" in (ckx.cwd / "r.md").read_text()
    here = ckx.json("replay", "experiment:x", "--from=q", env=costs(1000, 0))
    assert [v["name"] for v in here["variants"]] == ["k=a", "k=b"]
    assert [c["outcome"] for c in here["conclusions"]] == ["held"]
    both = ckx.json("replay", "experiment:x", "--from=q", *targets, env=costs(1000, 0), status=3)
    outcomes = {c["replayed"]["within"]["target"]: c["outcome"] for c in both["conclusions"]}
    assert outcomes == {"p": "reversed", "q": "held"}


@pytest.mark.parametrize("way", ["unzip", "pull"])
def test_an_imported_search_that_stopped_between_stages_needs_consent(ckx, other, tmp_path, way):
    ran, remote = tmp_path / "ran", tmp_path / "team.git"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    for member in (ckx, other):
        member("add", "repo:team", f"--url={remote}")
    flags = ("--vary=n=3,2,1", "--extract=cost=(\\d)", "--metric=cost", "--repetitions=2")
    into = ("--record_repo=team", "--record_uoa=x")
    ckx("benchmark", f"--cmd=touch {ran}; echo {{n}}", *flags, "--confirm", *into)
    shutil.rmtree(max(ckx.path("experiment:x").glob("recordings/*")))
    ran.unlink()
    if way == "unzip":
        ckx("zip", "experiment:x", f"--archive_name={other.cwd}/x.zip")
        other("unzip", "x.zip")
    else:
        ckx("commit", "repo:team")
        ckx("push", "repo:team")
        other("pull", "repo:team")

    assert "--trust" in other.error("resume", "experiment:x")
    assert not ran.exists()
    other("resume", "experiment:x", "--trust")
    assert ran.exists()
    ckx("resume", "experiment:x")


def test_a_source_that_the_record_does_not_hold_is_named(ckx):
    outside = ckx.write("main.c", "int main(void) { return 0; }\n")
    meta_path = pathlib.Path(ckx.json("add", "program:p", "--source=main.c")["path"])
    meta_path /= ".cm/meta.json"
    meta = {**json.loads(meta_path.read_text()), "source_files": [str(outside)]}
    meta_path.write_text(json.dumps({**meta, "include_dirs": ["/usr/include"]}))
    ckx("benchmark", "program:p", "--repetitions=1", "--record_uoa=x")
    said = ckx("replay", "experiment:x").stderr
    assert said.count("which the record does not hold") == 1
    assert f"program:p builds with {outside}" in said


def unpacked(ckx, name="x"):
    ckx("replay", f"experiment:{name}", f"--unpack=seen-{name}")
    return {path.name for path in tree(ckx.cwd / f"seen-{name}/files")}


def test_braces_work_after_a_double_star(ckx):
    for name in ("src/a.c", "src/deep/b.h", "src/deep/c.hpp", "src/deep/d.o"):
        ckx.write(name, "")
    include = "--include=src/**/*.{c,h{,pp}}"
    ckx("benchmark", "--cmd=true", include, "--repetitions=1", "--record_uoa=x")
    assert unpacked(ckx) == {"a.c", "b.h", "c.hpp"}


def test_a_build_takes_out_of_the_record_only_what_it_wrote(ckx):
    ckx.write("run.sh", "#!/bin/sh\n")
    build = "--build=: >made; chmod +x run.sh"
    for name in "abcdefgh":  # the build may end within the file system's first tick
        ckx(
            *["benchmark", build, "--cmd=./run.sh", "--include={run.sh,made}", "--repetitions=1"],
            f"--record_uoa={name}",
        )
        assert unpacked(ckx, name) == {"run.sh"}


def test_a_source_that_the_build_only_touches_stays_in_the_record(ckx):
    ckx.write("main.c", "int main(void) { return 0; }\n")
    flags = ["--build=touch main.c && make main", "--cmd=./main", "--include=main*"]
    for name in ("first", "again"):  # the second time, the same program is there before the build
        said = ckx("benchmark", *flags, "--repetitions=1", f"--record_uoa={name}").stderr
        assert "leaves it out" not in said
        assert unpacked(ckx, name) == {"main.c"}
    (ckx.cwd / "main.c").unlink()
    (ckx.cwd / "main").unlink()
    ckx("replay", "experiment:again")


def test_a_source_that_the_build_changes_is_warned_of(ckx):
    ckx.write("size.h", "#define N 1\n")
    flags = ["--build=sed -i s/1/2/ size.h; echo new >log", "--cmd=true", "--include={size.h,log}"]
    said = ckx("benchmark", *flags, "--repetitions=1").stderr
    assert said.count("--build changed") == 1
    assert "--build changed size.h, so the record leaves it out" in said


@pytest.mark.parametrize("name, kept", [("../d/a", False), ("/a", False), ("b../a", True)])
def test_a_dataset_file_that_the_record_cannot_hold_is_warned_of(ckx, name, kept):
    folder = ckx.add("dataset:d", {"tags": ["mine"], "dataset_files": [name]}, {"a": ""})
    (folder / "b..").mkdir()
    (folder / "b../a").touch()
    command = {"dataset_tags": ["mine"], "run_time": {"run_cmd_main": "true"}}
    ckx.add("program:p", {"no_compile": "yes", "run_cmds": {"default": command}})
    said = ckx("benchmark", "program:p", "--repetitions=1", "--record_uoa=x").stderr
    assert said.count(f"dataset:d names {name}, outside its folder") == (not kept)
    ckx("replay", "experiment:x", status=0 if kept else 16)


def test_a_source_folder_beyond_the_repo_is_warned_of(ckx):
    ckx("add", "program:p")
    ckx("update", "program:p", '@@@{"dict": {"include_dirs": ["../near", "../../../far"]}}')
    said = ckx("benchmark", "program:p", "--repetitions=1").stderr
    assert said.count("outside its repo") == 1 and "names ../../../far," in said


@pytest.mark.parametrize("tags, flags", [(["", "numbers"], []), ([], ["--dataset_uoa=in"])])
def test_a_target_is_sent_all_that_a_run_here_would_use(ckx, tags, flags):
    add_header_package(ckx, 1)
    ckx.add("dataset:in", {"tags": ["numbers"], "dataset_files": ["n.txt"]}, {"n.txt": "5"})
    command = {"dataset_tags": tags, "run_time": {"run_cmd_main": "ls $#dataset_path#$n.txt"}}
    meta = {"no_compile": "yes", "deps": {"answer": {"tags": "lib,answer"}}}
    ckx.add("program:p", {**meta, "run_cmds": {"default": command}})
    flags = [*flags, "--target=local,as=a", "--target=local,as=b"]
    ckx("benchmark", "program:p", *flags, "--repetitions=1", "--record_uoa=x")
    ckx("replay", "experiment:x", "--from=a", "--unpack=seen")
    assert {"n.txt", "make.sh"} <= {path.name for path in tree(ckx.cwd / "seen")}
