"""CK's keys and options for running a program, each with an entry written for the test."""

import json
import shutil

import pytest
from driver import wait_until

TIMER = {"fine_grain_timer_file": "t.json"}
# Claims $EACH milliseconds for each pass, and notes every start.
LOOP = (
    'echo $EACH:$CT_REPEAT_MAIN >>"$STARTS"; '
    'echo "{\\"execution_time\\": $((EACH * CT_REPEAT_MAIN))e-3}" >t.json'
)


def add(ckx, command, run_time=None, files=None, dataset_tags=(), **keys):
    run_cmd = {
        "run_time": {"run_cmd_main": command, **(run_time or {})},
        "dataset_tags": dataset_tags,
    }
    return ckx.add("program:p", {"no_compile": "yes", "run_cmds": {"go": run_cmd}, **keys}, files)


def add_loop(ckx, command=LOOP):
    variables = {"CT_REPEAT_MAIN": "1", "EACH": 2, "STARTS": str(ckx.cwd / "starts")}
    add(ckx, command, TIMER, run_vars=variables)


def starts(ckx):
    path = ckx.cwd / "starts"
    lines = path.read_text().split()
    path.unlink()
    return lines


def output(ckx, *arguments):
    return ckx.json("run", "program:p", *arguments)["stdout"]


def header_of(ckx, result):
    (path,) = ckx.path(result["experiment"]).glob("recordings/*/recording.json")
    return json.loads(path.read_text())


def test_the_substitutions(ckx):
    command = (
        "cat $#src_path#$f $#src_path_local#$f $#up_dir#$f $#previous_dir#$f ..$#dir_sep#$f $FILE;"
        ' echo "$#env1#$A$#env2#$ $<<A>>$x $#script_ext#$ $QUOTED"'
    )
    variables = {"A": "a", "FILE": "$#src_path#$f", "QUOTED": '"b c"'}
    add(ckx, command, files={"f": "."}, run_vars=variables)
    assert output(ckx) == "......a ax .sh b c\n"


def test_a_dataset_reaches_the_command_and_its_steps(ckx):
    meta = {
        "tags": ["mine"],
        "dataset_files": ["a b", "c"],
        "cm_properties": {"run_time": {"run_cmd_main": {"level": "-9"}}},
    }
    ckx.add("dataset:d", meta, {"a b": "1", "c": "2"})
    steps = {"pre_process_cmd": "cp $#dataset_path#$$#dataset_filename#$ copy"}
    command = (
        'cat copy $#dataset_path#$$#dataset_filename_1#$; echo $#level#$ "$CK_DATASET_FILENAME"'
    )
    add(ckx, command, steps, dataset_tags=["", "mine"])
    assert output(ckx) == "12-9 a b\n"
    assert output(ckx, "--dataset_uoa=d", "--dataset_file=c") == "22-9 c\n"


@pytest.mark.parametrize("in_tmp", ["yes", "no"])
def test_a_program_that_writes_beside_its_dataset_leaves_the_entry_alone(ckx, in_tmp):
    folder = ckx.add("dataset:d", {"tags": ["mine"], "dataset_files": ["a"]}, {"a": "small"})
    with open(folder / "large", "wb") as large:
        large.truncate(1 << 30)
    command = 'cd $#dataset_path#$; mv a z; mv large b; cat "$CK_DATASET_PATH/z"; readlink b'
    add(ckx, command, dataset_tags=["mine"], process_in_tmp=in_tmp)
    assert output(ckx) == output(ckx) == f"small{folder}/large\n"
    assert sorted(path.name for path in folder.iterdir()) == [".cm", "a", "large"]


def test_a_dataset_that_names_a_neighbours_file_is_used_in_place(ckx):
    ckx.add("dataset:other", {}, {"a": "found"})
    ckx.add("dataset:d", {"tags": ["mine"], "dataset_files": ["../other/a"]})
    add(ckx, "cat $#dataset_path#$$#dataset_filename#$", dataset_tags=["mine"])
    assert output(ckx) == "found"


def test_steps_surround_each_run_in_order_and_are_not_timed(ckx):
    log = ckx.cwd / "log"
    run_time = {
        "pre_process_cmds": ["word=pre1", f"echo $word >>{log}; touch stale; mkdir -p old/dir"],
        "pre_process_cmd": f"echo pre$<<N>>$ >>{log}",
        "run_output_files": ["stale"],
        "run_delete_files": ["old"],
        "run_make_directories": ["new"],
        "run_cmd_out1": "out",
        "post_process_cmds": [f"echo post1 >>{log}"],
        "post_process_cmd": "sh $#src_path_local#$post.sh",
        "post_process_via_ck": "no",
        **TIMER,
    }
    post = f'echo post2 >>{log}; echo "{{\\"found\\": $(cat out)}}" >t.json'
    command = f"echo run $(ls . new) >>{log}; touch new/file; echo 7"
    add(ckx, command, run_time, {"post.sh": post}, run_vars={"N": 2})
    result = ckx.json("benchmark", "program:p", "--repetitions=2")
    assert log.read_text().splitlines() == 2 * [
        "pre1",
        "pre2",
        "run .: new out new:",
        "post1",
        "post2",
    ]
    assert [row["found"] for row in ckx.rows(result["experiment"])] == [7, 7]
    assert "post-process echo post1" in ckx("run", "program:p", "--dry_run").stdout


@pytest.mark.parametrize("kind", ["pre", "post"])
def test_a_step_that_fails_fails_the_run_and_says_why(ckx, kind):
    add(ckx, f"touch {ckx.cwd}/ran", {f"{kind}_process_cmd": "echo broken >&2; exit 3"})
    error = ckx.error("run", "program:p")
    assert f"{kind}_process_cmd failed" in error and "broken" in error
    assert (ckx.cwd / "ran").exists() == (kind == "post")


def test_calibration_gives_all_variants_the_slowest_ones_repeat_and_is_recorded(ckx):
    add_loop(ckx)
    # With these figures a run's real time cannot be mistaken for the time that it claims.
    arguments = ["--vary=env.EACH=200,2000", "--calibration_time=4000", "--repetitions=2"]
    result = ckx.json("benchmark", "program:p", *arguments)
    log = starts(ckx)
    assert log[:6] == ["200:1", "2000:1", "2000:10", "2000:100", "2000:1000", "2000:2000"]
    assert sorted(log[6:]) == sorted(2 * ["200:2000", "2000:2000"])
    rows = ckx.rows(result["experiment"])
    assert {(row["execution_time"], row["total_execution_time"]) for row in rows} == {
        (0.2, 400),
        (2, 4000),
    }
    header = header_of(ckx, result)
    assert header["plan"]["repeat"] == 2000
    assert header["variants"][1]["calibration"][-1] == {"repeat": 2000, "seconds": 4000}
    for point in ckx.path(result["experiment"]).glob("*.0001.json"):
        document = json.loads(point.read_text())
        run = document["characteristics_list"][0]["run"]
        assert document["choices"]["repeat"] == "2000" and run["repeat"] == 2000
        assert run["total_execution_time"] == pytest.approx(2000 * run["execution_time"])


@pytest.mark.parametrize(
    "option, repeat",
    [("--repeat=5", 5), ("--skip_calibration", 1), ("--env.CT_REPEAT_MAIN=8", 8)],
)
def test_a_fixed_repeat_keeps_the_count_exact(ckx, option, repeat):
    add_loop(ckx)
    result = ckx.json("benchmark", "program:p", option, "--repetitions=2", "--skip_freq")
    assert starts(ckx) == 2 * [f"2:{repeat}"]
    assert result["variants"][0]["metrics"]["execution_time"]["mean"] == pytest.approx(0.002)


def test_a_program_that_does_not_ask_for_calibration_gets_none(ckx):
    add(ckx, f"echo x >>{ckx.cwd}/starts")
    ckx("benchmark", "program:p", "--repetitions=3", "--repeat=1")
    assert len(starts(ckx)) == 3
    assert "--repetitions" in ckx.error("benchmark", "program:p", "--repeat=3", status=2)


def test_calibration_that_cannot_succeed_says_so(ckx):
    add_loop(ckx)
    arguments = ["--env.EACH=0", "--calibration_max=3", "--calibration_time=4000"]
    assert "CT_REPEAT_MAIN=100," in ckx.error("run", "program:p", *arguments)
    assert len(starts(ckx)) == 3
    assert "whole number" in ckx.error("run", "program:p", "--env.CT_REPEAT_MAIN=0")
    assert "whole number" in ckx.error("run", "program:p", "--repeat=0", status=2)


def test_calibration_keeps_the_last_repeat_that_worked(ckx):
    add_loop(ckx, LOOP + "; [ $CT_REPEAT_MAIN -lt 100 ]")
    assert "stopped early" in ckx("run", "program:p", "--calibration_time=4000").stderr
    assert starts(ckx) == ["2:1", "2:10", "2:100", "2:10"]


def test_a_resumed_experiment_is_not_calibrated_again(ckx):
    add_loop(ckx)
    arguments = ["--env.EACH=2000", "--calibration_time=20", "--repetitions=2"]
    result = ckx.json("benchmark", "program:p", *arguments)
    (recording,) = ckx.path(result["experiment"]).glob("recordings/*")
    journal = recording / "journal.jsonl"
    journal.write_text(journal.read_text().splitlines(keepends=True)[0])
    (recording / "outcome.json").unlink()
    starts(ckx)
    ckx("resume")
    assert starts(ckx) == ["2000:10"]


CHECKED = {"run_correctness_output_files": ["answer"]}


def test_the_first_output_is_the_reference_and_is_kept_outside_the_programs_repo(ckx):
    repo = ckx.cwd / "theirs"
    repo.mkdir()
    ckx("add", "repo:theirs", f"--path={repo}")
    add(ckx, "echo $A >answer", CHECKED)
    ckx("mv", "program:p", "theirs:program:p")
    before = {path: path.stat().st_mtime_ns for path in repo.rglob("*")}
    ckx("run", "program:p", "--env.A=1", "--trust")
    ckx("run", "program:p", "--env.A=1", "--trust")
    uid = ckx.json("find", "program:p")["data_uid"]
    kept = ckx.path(f"local:program.output:program-uid-{uid}") / "go--1" / "answer"
    assert kept.read_text() == "1\n"

    result = ckx.json("run", "program:p", "--env.A=2", "--trust", status=1)
    assert result["status"] == "wrong_output" and '"2"' in result["reason"]
    ckx("run", "program:p", "--env.A=2", "--trust", "--skip_output_validation")
    assert kept.read_text() == "1\n"
    ckx("run", "program:p", "--env.A=2", "--trust", "--overwrite_reference_output")
    assert kept.read_text() == "2\n"
    assert {path: path.stat().st_mtime_ns for path in repo.rglob("*")} == before


def test_a_reference_that_a_repo_ships_is_used(ckx):
    ckx("add", "repo:theirs")
    add(ckx, "echo 1 >answer", {**CHECKED, "output_invariant_of_repeat": "yes"})
    uid = ckx.json("find", "program:p")["data_uid"]
    folder = ckx.add(f"theirs:program.output:program-uid-{uid}", {}) / "go-"
    folder.mkdir()
    (folder / "answer").write_text("2\n")
    assert str(folder) in ckx.error("run", "program:p")


@pytest.mark.parametrize("seed", range(3))
def test_the_baseline_makes_the_reference_whichever_variant_runs_first(ckx, seed):
    add(ckx, "echo $((A / 3)) >answer", CHECKED)
    arguments = ["--vary=env.A=1,2,3,4,5,6", "--repetitions=2", f"--seed={seed}"]
    result = ckx.json("benchmark", "program:p", *arguments, status=1)
    assert [variant["status"] for variant in result["variants"]] == 2 * ["ok"] + 4 * [
        "wrong_output"
    ]


def test_references_are_apart_by_dataset_file_repeat_and_named_variables(ckx):
    ckx.add("dataset:d", {"tags": ["mine"], "dataset_files": ["a", "b"]}, {"a": "", "b": ""})
    run_time = {**CHECKED, "run_correctness_vars": ["A"]}
    command = "echo $A $CT_REPEAT_MAIN $CK_DATASET_FILENAME >answer"
    add(ckx, command, run_time, dataset_tags=["mine"], run_vars={"CT_REPEAT_MAIN": 1})
    factors = ["dataset_file=a,b", "env.CT_REPEAT_MAIN=1,2", "env.A=x,../y"]
    ckx("benchmark", "program:p", *[f"--vary={factor}" for factor in factors], "--repetitions=1")
    uid = ckx.json("find", "dataset:d")["data_uid"]
    folders = {path.parent.name for path in ckx.home.glob("**/program.output/*/*/answer")}
    assert len(folders) == 8 and {f"go-{uid}-b-2-x", f"go-{uid}-a-1-.._y"} <= folders


def test_a_missing_output_is_wrong_and_no_reference(ckx):
    add(ckx, "touch one", run_correctness_output_files=["one", "answer"])
    assert "left no answer" in ckx.error("run", "program:p")
    assert ckx.json("ls", "program.output")["lst"] == []


def test_a_run_does_not_pass_on_the_output_of_the_one_before(ckx):
    add(ckx, "test -e ran || touch ran answer", CHECKED)
    ckx("benchmark", "program:p", "--repetitions=2", "--record_uoa=e", status=1)
    rows = ckx.rows("e")
    assert rows[1]["status"] == "wrong_output"
    assert (ckx.path("local:program.output:*") / "go--1/answer").exists()


def test_cks_names_for_options(ckx):
    add(ckx, "sleep 60")
    spare = ["--console", "--keep", "--skip_clean_after", "--skip_print_timers", "--clean"]
    assert (
        ckx.json("run", "program:p", "--run_timeout=0.05", *spare, status=1)["status"] == "timeout"
    )
    assert "give one" in ckx.error("run", "program:p", "--affinity=0", "--cpus=0", status=2)
    assert "linux-64" in ckx.error("run", "program:p", "--target_os=android21-arm64", status=2)


def test_all_that_is_missing_or_unsupported_is_named_at_once(ckx):
    run_time = {
        "pre_process_via_ck": {"script_name": "setup"},
        "post_process_cmd": "$#ck_take_from_{script:gone}#$x $#odd#$",
        "run_make_directories": ["."],
    }
    add(
        ckx,
        "cat $#dataset_path#$",
        run_time,
        dataset_tags=["rare"],
        no_compile="no",
        source_files=["a.c", "b.c"],
        compile_deps={name: {"tags": f"lib,{name}"} for name in ["one", "xopenme", "two"]},
    )
    first, *problems = ckx.error("run", "program:p").splitlines()
    expected = [
        "a.c",
        "b.c",
        "setup.py",
        '"."',
        "rare",
        "script:gone",
        "$#odd#$",
        "lib,one",
        "lib,two",
    ]
    assert first == "program:p has 9 problems:"
    assert [words in line for words, line in zip(expected, problems, strict=True)] == [True] * 9
    assert ckx.json("ls", "env")["lst"] == []


def test_a_replay_elsewhere_has_the_dataset_the_other_entry_the_repeat_and_the_reference(ckx):
    ckx.add("script:tools", {}, {"say": 'cat "$1" >answer; echo $OUTSIDE $1 >>answer'})
    meta = {"tags": ["mine"], "dataset_files": ["f"]}
    ckx.add("dataset:d", meta, {"f": "data"})
    uid = ckx.json("find", "script:tools")["data_uid"]
    command = "sh $#ck_take_from_{script:" + uid + "}#$say $#dataset_path#$f && " + LOOP
    variables = {"CT_REPEAT_MAIN": 1, "EACH": 2000, "STARTS": str(ckx.cwd / "starts")}
    add(ckx, command, {**TIMER, **CHECKED}, dataset_tags=["mine"], run_vars=variables)
    ckx("benchmark", "program:p", "--calibration_time=20", "--repetitions=2", "--record_uoa=e")
    ckx("zip", "experiment:e", "--archive_name=e.zip")
    starts(ckx)

    ckx.env["CKX_HOME"] = str(ckx.cwd / "another home")
    ckx("add", "repo:theirs", "--zip=e.zip")
    result = ckx.json("replay", "experiment:e", "--trust")
    assert result["variants"][0]["status"] == "ok" and starts(ckx) == 2 * ["2000:10"]
    result = ckx.json("replay", "theirs:experiment:e", "--trust", env={"OUTSIDE": "x"}, status=1)
    assert result["variants"][0]["status"] == "wrong_output"


def test_a_value_uses_the_variables_that_sort_before_it(ckx):
    variables = {"C": "$B.$D", "B": "$<<A>>$/b", "A": 1, "D": "late"}
    add(ckx, 'echo "$B $C $A2"', {"run_set_env2": {"A2": "$D"}}, run_vars=variables)
    assert output(ckx) == "1/b 1/b. late\n"
    assert output(ckx, "--env.A=$5") == "$5/b $5/b. late\n"


@pytest.mark.parametrize("value", ["$(nproc)", "`nproc`", "${THREADS:-4}"])
def test_a_value_that_needs_a_shell_is_refused(ckx, value):
    add(ckx, "true", run_vars={"N": value})
    assert "the value of N needs a shell" in ckx.error("run", "program:p")


@pytest.mark.parametrize(
    "command, status",
    [
        ("sh ../crash", "failed"),
        ("sh ../crash >out && true", "failed"),
        ("nosuch >out", "failed"),
        ("sh -c 'exit 139' >out && true", "ok"),
    ],
)
def test_ignoring_the_return_code_does_not_time_a_crash(ckx, command, status):
    run_cmd = {"run_time": {"run_cmd_main": command}, "ignore_return_code": "yes"}
    add(ckx, "", files={"crash": "kill -SEGV $$"}, run_cmds={"go": run_cmd})
    result = ckx.json("benchmark", "program:p", "--repetitions=1", status=int(status != "ok"))
    assert result["variants"][0]["status"] == status


def test_a_round_resumed_without_the_cache_does_not_blame_its_earlier_runs(ckx):
    log = ckx.write("log", "")
    command = 'echo >>"$LOG"; [ $(wc -l <"$LOG") != 4 ] || sleep 900; echo 42 >answer'
    add(ckx, command, CHECKED, run_vars={"LOG": str(log)})
    process = ckx.start("benchmark", "program:p", "--vary=env.A=1,2", "--repetitions=2")
    wait_until(lambda: len(log.read_text()) == 4)
    process.terminate()
    process.wait()
    shutil.rmtree(ckx.home / "cache")
    assert [variant["status"] for variant in ckx.json("resume")["variants"]] == ["ok", "ok"]
