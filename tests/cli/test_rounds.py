"""What is started, in which order, and what is left afterwards."""

import fcntl
import json
import os
import pathlib
import pty
import signal
import sys
import termios

import pytest
from driver import is_running, wait_until

TWO = ["--cmd=echo {v} >>log", "--vary=v=a,b"]


def log(ckx, name="log"):
    path = ckx.cwd / name
    return path.read_text().split() if path.exists() else []


def statuses(result):
    return [variant["status"] for variant in result["variants"]]


def test_a_count_is_exact(ckx):
    ckx("benchmark", "--cmd=echo x >>log", "--repetitions=3")
    assert len(log(ckx)) == 3


def test_warmups_are_recorded_but_not_counted(ckx):
    result = ckx.json("benchmark", "--cmd=echo x >>log", "--repetitions=3", "--warmup=2")
    assert len(log(ckx)) == 5
    assert result["variants"][0]["metrics"]["wall_time"]["n"] == 3
    assert [row["repetition"] for row in ckx.rows(result["experiment"])] == [0, 1, 2]
    assert len(ckx.rows(result["experiment"], "--warmups")) == 5


def test_rounds_are_shuffled_by_the_seed(ckx):
    orders = []
    for seed in (1, 1, 2):
        result = ckx.json("benchmark", *TWO, "--repetitions=20", f"--seed={seed}")
        orders.append(log(ckx)[-40:])
    assert orders[0] == orders[1] != orders[2]
    assert {"".join(orders[2][i : i + 2]) for i in range(0, 40, 2)} == {"ab", "ba"}
    rows = sorted(ckx.rows(result["experiment"]), key=lambda row: (row["round"], row["position"]))
    assert [row["v"] for row in rows] == orders[2]


def test_seed_is_shared_within_a_round(ckx):
    ckx("benchmark", "--cmd=echo {seed} >>{v}", "--vary=v=a,b", "--repetitions=5")
    assert log(ckx, "a") == log(ckx, "b") and len(set(log(ckx, "a"))) == 5


@pytest.mark.parametrize(
    "command, argv",
    [
        ("gzip -{v} 'a b'", ["gzip", "-x y", "a b"]),
        ("cc {v*} {flags}", ["cc", "x", "y", "-O2", "-g"]),
        ("awk '{print}' {v}", ["awk", "{print}", "x y"]),
        ("a {v} | b ${v}", ["sh", "-c", "a 'x y' | b ${v}"]),
        ("A=1 a {v}", ["sh", "-c", "A=1 a 'x y'"]),
    ],
)
def test_a_shell_is_used_only_when_needed(ckx, command, argv):
    flags = ["--flags=-O2 -g"] if "{flags}" in command else []
    outline = ckx.json("benchmark", f"--cmd={command}", "--vary=v=x y", *flags, "--dry_run")
    assert outline["variants"][0]["argv"] == argv


def test_a_dry_run_does_nothing(ckx):
    text = ckx(
        "benchmark", "program:sample", "--vary=flags=-O1,-O3", "--build=touch log", "--dry_run"
    )
    assert "-O3 ../main.c" in text.stdout and "2 variants" in text.stdout
    assert not ckx.home.exists() and not log(ckx)


def test_build_once_prepare_each_time_and_the_two_folders(ckx):
    ckx(
        "benchmark",
        "--vary=v=a,b",
        '--build=echo build >>log; echo {v} >"$CKX_VARIANT_DIR/made"',
        '--prepare=echo prepare >>log; mkdir "$CKX_RUN_DIR/fresh"',
        '--cmd=test -d "$COLD/fresh" && grep {v} "$CKX_VARIANT_DIR/made" && echo run >>log',
        "--env.COLD=$CKX_RUN_DIR",
        "--repetitions=2",
    )
    assert log(ckx) == ["build"] * 2 + ["prepare", "run"] * 4
    assert list((ckx.home / "cache/work").iterdir()) == []


def test_a_failed_prepare_fails_the_run(ckx):
    assert "--prepare failed" in ckx.error("benchmark", *TWO, "--prepare=false", "--repetitions=1")
    assert not log(ckx)


@pytest.mark.parametrize(
    "flag, status",
    [
        ("--record_repo=nosuch", 16),
        ("--record_repo=default", 1),
        ("--record_uoa=a/b", 2),
        ("--cmd=nosuch", 1),
    ],
)
def test_a_typo_is_refused_before_anything_runs(ckx, flag, status):
    ckx.error("benchmark", "--cmd=echo x >>log", flag, status=status)
    assert not log(ckx)


def test_a_hang_is_a_timeout_and_the_rest_goes_on(ckx):
    hang = "--cmd=setsid sleep 900 & echo $! $$ >>pids; sleep 900"
    result = ckx.json("benchmark", "--cmd=true", hang, "--timeout=2", "--repetitions=2", status=1)
    assert statuses(result) == ["ok", "timeout"]
    assert (result["comparisons"][0]["ratio"], result["comparisons"][0]["verdict"]) == (
        None,
        "failed",
    )
    assert len(log(ckx, "pids")) == 4 and not any(map(is_running, log(ckx, "pids")))


def test_nothing_outlives_a_run(ckx):
    escape = (
        "--cmd=(setsid sh -c 'sleep 900 & echo $! >pids; wait' &); until [ -s pids ]; do :; done"
    )
    result = ckx.json("benchmark", escape, "--repetitions=1")
    assert not is_running(log(ckx, "pids")[0])
    assert "left_processes" in [warning["kind"] for warning in result["warnings"]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_experiment_keeps_what_finished_and_resumes(ckx, stop):
    ckx.write(
        "work",
        'echo x >>"$CKX_VARIANT_DIR/n"; echo $1 >>log\n'
        "if [ $(wc -l <log) = 8 ]; then setsid sleep 900 & echo $! $$ >pids; wait; fi\n"
        'wc -l <"$CKX_VARIANT_DIR/n"',
    )
    arguments = ["--cmd=sh work {v}", "--vary=v=a,b", "--extract=n=(\\d+)", "--repetitions=5"]
    process = ckx.start("benchmark", *arguments, "--record_uoa=e")
    wait_until(lambda: len(log(ckx, "pids")) == 2)
    assert "still being recorded" in ckx.error("resume", "experiment:e")
    process.send_signal(stop)
    assert process.wait() == -stop
    wait_until(lambda: not any(map(is_running, log(ckx, "pids"))))
    assert len(ckx.rows("experiment:e")) == 7
    assert "ckx resume" in ckx("show", "experiment:e").stdout

    with next(ckx.path("experiment:e").glob("recordings/*/journal.jsonl")).open("a") as journal:
        journal.write('{"cut": "sho')
    result = ckx.json("resume", cwd="/")
    rows = ckx.rows("experiment:e")
    assert [(row["v"], row["round"]) for row in rows] == [(v, i) for v in "ab" for i in range(5)]
    assert len(log(ckx)) == 11 and max(row["n"] for row in rows) == 6, "state was kept"
    assert result["comparisons"][0]["n"] == 5
    assert "nothing to resume" in ckx.error("resume", "experiment:e")


def test_a_changed_program_is_not_resumed(ckx):
    run_cmds = {"default": {"run_time": {"run_cmd_main": f"echo x >{ckx.cwd}/log; sleep 900"}}}
    folder = ckx.add("program:p", {"no_compile": "yes", "run_cmds": run_cmds})
    process = ckx.start("benchmark", "program:p")
    wait_until(lambda: log(ckx))
    process.terminate()
    process.wait()
    (folder / "new").write_text("")
    assert "has changed" in ckx.error("resume")


def test_one_crash_in_ten_is_exit_1_even_with_a_gate(ckx):
    crash = "--cmd=echo x >>log; [ $(wc -l <log) != 4 ] || kill -SEGV $$; sleep 0.02"
    result = ckx.json("benchmark", "--cmd=true", crash, "--repetitions=10", "--gate=5", status=1)
    assert result["variants"][1]["metrics"]["wall_time"]["n"] == 9
    assert "signal 11" in result["error"] and result["comparisons"][0]["n"] == 9


def test_unavailable_is_no_failure(ckx):
    absent = "--cmd=echo x >>log; echo no such unit >&2; exit 77"
    result = ckx.json("benchmark", "--cmd=true", absent, "--repetitions=3")
    assert statuses(result) == ["ok", "unavailable"] and len(log(ckx)) == 1
    assert "no such unit" in ckx.error("benchmark", absent)


def test_adaptive_rounds_give_up_on_a_failing_command(ckx):
    ckx.error("benchmark", "--cmd=echo x >>log; false")
    assert len(log(ckx)) == 3


def test_the_budget_ends_adaptive_rounds(ckx):
    result = ckx.json("benchmark", "--cmd=sleep 0.01", "--budget=0.001")
    assert result["variants"][0]["runs"]["ok"] == 3 and result["variants"][0]["runs"]["warmup"] == 1
    assert result["recordings"][0]["stopped_by"] == "budget"


def test_peak_memory_is_each_runs_own(ckx):
    large = f"--cmd={sys.executable} -c 'b\"x\" * (200 << 20)'"
    result = ckx.json("benchmark", large, "--cmd=true", "--repetitions=3")
    large, small = (variant["metrics"]["peak_rss"] for variant in result["variants"])
    assert large["min"] > 200 << 20 and small["max"] < 4 << 20


def test_runs_are_pinned(ckx):
    cpu = max(os.sched_getaffinity(0))
    show = "--cmd=grep Cpus_allowed_list /proc/self/status >log"
    ckx("benchmark", show, f"--cpus={cpu}", "--repetitions=1")
    assert log(ckx)[1] == str(cpu)


def test_clock_and_temperature_are_recorded_where_offered(ckx):
    ckx.write("sys/devices/system/cpu/cpufreq/policy0/scaling_cur_freq", "1200000\n")
    ckx.write("sys/devices/system/cpu/cpufreq/policy1/scaling_cur_freq", "2400000\n")
    ckx.write("sys/class/thermal/thermal_zone0/temp", "51500\n")
    for root, expected in [("sys", (2.4e9, 51.5)), ("none", (None, None))]:
        env = {"CKX_SYSFS": str(ckx.cwd / root)}
        (row,) = ckx.rows(
            ckx.json("benchmark", "--cmd=true", "--repetitions=1", env=env)["experiment"]
        )
        assert (row.get("cpu_frequency"), row.get("temperature")) == expected
        assert row.get("instructions") != 0, "a missing counter is left out, never zero"


def test_a_saved_plan_can_be_edited_and_overridden(ckx):
    ckx(
        "benchmark",
        "--cmd=echo $A{b}{c} >>log",
        "--vary=c=1..2",
        "--repetitions=1",
        "--save_plan=p",
    )
    assert not log(ckx)
    path = ckx.path("experiment:p") / ".cm/meta.json"
    meta = json.loads(path.read_text())
    levels = [{"name": name, "set": {"env.A": name, "b": name.upper()}} for name in "xy"]
    meta["plan"]["vary"]["mode"] = levels
    meta["plan"]["exclude"] = [{"mode": "y", "c": 1}]
    path.write_text(json.dumps(meta))
    result = ckx.json("run", "experiment:p", "--repetitions=2")
    assert sorted(log(ckx)) == sorted(["xX1", "xX2", "yY2"] * 2)
    assert result["experiment"].startswith("local:experiment:p-")
    assert result["variants"][2]["factors"] == {"c": "2", "mode": "y"}


@pytest.mark.parametrize(
    "plan, words",
    [
        ({"repetition": 3}, "did you mean repetitions?"),
        ({"vary": {"env.A": []}}, "list of levels"),
        ({"vary": {"env.A": [1, 2]}, "exclude": [{"env.A": 3}]}, 'no level "3"'),
        ({"vary": {"m": [{"name": "a", "sets": {}}]}}, "did you mean set?"),
        ({"checks": [{"metric": "m"}]}, '"min" or a "max"'),
    ],
)
def test_a_slip_in_a_plan_is_named(ckx, plan, words):
    folder = ckx.add("experiment:p", {"plan": {"cmd": "true", **plan}})
    message = ckx.error("run", "experiment:p")
    assert words in message and str(folder) in message


def interrupt_at_start(ckx, count, *arguments):
    """Stops an experiment whose runs of `sh work` print 42, during that start of it."""
    ckx.write("work", f"echo x >>log; [ $(wc -l <log) != {count} ] || sleep 900; echo 42")
    process = ckx.start("benchmark", *arguments, "--repetitions=4")
    wait_until(lambda: len(log(ckx)) == count)
    process.terminate()
    process.wait()


@pytest.mark.parametrize("count", [5, 6])
def test_resume_does_not_judge_output_that_was_cut_short(ckx, count):
    interrupt_at_start(ckx, count, "--cmd=sh work {v}", "--vary=v=a,b", "--same_output")
    assert statuses(ckx.json("resume")) == ["ok", "ok"]


def test_resume_refuses_changed_files_and_variables(ckx):
    interrupt_at_start(ckx, 2, "--cmd=sh work")
    assert "performance variables" in ckx.error("resume", env={"OMP_NUM_THREADS": "77"})
    ckx.write("work", "true")
    assert "work has changed" in ckx.error("resume")
    ckx("resume", "--force")


def test_a_running_experiment_is_not_moved_or_removed(ckx):
    process = ckx.start("benchmark", "--cmd=echo x >log; sleep 900", "--record_uoa=e")
    wait_until(lambda: log(ckx))
    assert "still being recorded" in ckx.error("mv", "experiment:e", "f")
    assert "still being recorded" in ckx.error("rm", "experiment:e", "--force")
    process.kill()
    process.wait()
    ckx("rm", "experiment:e", "--force")
    assert list((ckx.home / "cache/work").iterdir()) == []


def test_builds_that_overwrite_each_other_are_refused(ckx):
    arguments = ["--build=echo echo {v} '>>log' >made", "--cmd=sh made", "--vary=v=a,b"]
    assert "CKX_VARIANT_DIR" in ckx.error("benchmark", *arguments)
    assert not log(ckx)


def test_a_hung_prepare_does_not_stop_the_sweep(ckx):
    arguments = ["--prepare=sleep {v}", "--cmd=true", "--vary=v=900,0", "--timeout=0.2"]
    result = ckx.json("benchmark", *arguments, "--repetitions=1", status=1)
    assert "--prepare failed: stopped" in result["variants"][0]["reason"]
    assert len(ckx.rows(result["experiment"])) == 2


def test_fixed_flags_add_to_a_saved_plans_varied_ones(ckx):
    ckx("benchmark", "program:sample", "--vary=flags=-O0,-O3", "--save_plan=p")
    variants = ckx.json("run", "experiment:p", "--flags=-g", "--dry_run")["variants"]
    assert [variant["choices"]["flags"] for variant in variants] == ["-g -O0", "-g -O3"]


def test_a_level_written_as_a_number_keeps_its_spelling(ckx):
    ckx.write("plan.json", '{"cmd": "python{v}", "vary": {"v": [3.10, 3.1]}, "timeout": 2.50}')
    variants = ckx.json("benchmark", "@plan.json", "--dry_run")["variants"]
    assert [variant["argv"] for variant in variants] == [["python3.10"], ["python3.1"]]


def test_flags_choose_among_named_levels_and_cannot_be_silently_overridden(ckx):
    levels = [{"name": name, "set": {"env.MODE": name.upper()}} for name in "abc"]
    plan = {"cmd": "true", "vary": {"mode": levels}, "exclude": [{"mode": "b"}]}
    ckx.add("experiment:p", {"plan": plan})
    variants = ckx.json("run", "experiment:p", "--vary=mode=c,a", "--dry_run")["variants"]
    assert [variant["env"]["MODE"] for variant in variants] == ["C", "A"]
    assert '"a" "b" "c"' in ckx.error("run", "experiment:p", "--vary=mode=d", status=2)
    assert "both fixed and varied" in ckx.error("run", "experiment:p", "--env.MODE=X")


def test_a_flag_varies_what_a_saved_plan_fixes(ckx):
    ckx.add("experiment:p", {"plan": {"cmd": "true", "env": {"A": 0}}})
    variants = ckx.json("run", "experiment:p", "--vary=env.A=1,2", "--dry_run")["variants"]
    assert [variant["env"]["A"] for variant in variants] == ["1", "2"]


@pytest.mark.parametrize(
    "fixed",
    [{"env.A": 1, "env": {"B": 2}}, {"env": {"B": 2}, "env.A": 1}, {"env.A": 1, "env.B": 2}],
)
def test_dotted_keys_join_the_nested_ones_and_yield_to_flags(ckx, fixed):
    plan = {"cmd": "true", **fixed}
    ckx.add("experiment:p", {"plan": plan})
    ckx.write("plan.json", json.dumps(plan))
    for command in (["run", "experiment:p"], ["benchmark", "@plan.json"]):
        for flags, expected in (([], "1"), (["--env.A=3"], "3")):
            [variant] = ckx.json(*command, *flags, "--dry_run")["variants"]
            assert variant["env"] == {"A": expected, "B": "2"}


@pytest.mark.parametrize("group", ["env", "deps"])
@pytest.mark.parametrize("wrong", [None, "B=2"])
@pytest.mark.parametrize("dotted", [True, False])
def test_a_group_of_the_wrong_type_is_named_and_not_replaced(ckx, group, wrong, dotted):
    beside = {f"{group}.A": 1} if dotted else {}
    folder = ckx.add("experiment:p", {"plan": {"cmd": "true", **beside, group: wrong}})
    message = ckx.error("run", "experiment:p", *([] if dotted else [f"--{group}.A=1"]))
    assert f'{folder}/.cm/meta.json: "{group}" must be an object' in message


def test_a_narrowed_plan_may_leave_a_named_levels_setting_unused(ckx):
    vary = {
        "size": [{"name": "small", "set": {"folder": "a"}}],
        "tool": [
            {"name": "plain", "set": {"args": "x"}},
            {"name": "deep", "set": {"args": "{folder}"}},
        ],
    }
    ckx.add("experiment:p", {"plan": {"cmd": "true", "vary": vary, "repetitions": 1}})
    assert len(ckx.json("run", "experiment:p", "--vary=tool=plain")["variants"]) == 1
    assert "no command uses {n}" in ckx.error(
        "run", "experiment:p", "--vary=tool=plain", "--vary=n=1,2", status=2
    )


@pytest.mark.parametrize("flag", ["--cmd", "--prepare", "--build"])
def test_a_command_that_asks_at_the_terminal_fails_instead_of_hanging(ckx, flag):
    terminal, other_end = pty.openpty()
    commands = {"--cmd": "true", flag: "head -n1 /dev/tty | cat"}
    process = ckx.start(
        *["benchmark", "--repetitions=1", *map("=".join, commands.items())],
        stdin=other_end,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    try:
        said = "".join(process.communicate(timeout=60))
    finally:
        process.kill()
        os.close(terminal)
        os.close(other_end)
    assert process.returncode == 1 and "tried to use the terminal" in " ".join(said.split())


def test_a_run_that_is_paused_and_continued_is_waited_for(ckx):
    process = ckx.start("benchmark", "--cmd=echo $$ >>log; kill -STOP $$", "--repetitions=1")
    wait_until(lambda: log(ckx))
    stat = pathlib.Path(f"/proc/{log(ckx)[0]}/stat")
    wait_until(lambda: ") T " in stat.read_text())
    os.kill(int(log(ckx)[0]), signal.SIGCONT)
    assert process.wait() == 0


def test_jobs_of_very_different_sizes_follow_each_other(ckx):
    large = {f"LARGE{i}": 100_000 * "x" for i in range(4)}
    command = "--cmd=echo ${#LARGE3} ${#A} >>log"
    ckx("benchmark", command, f"--vary=env.A=a,{50_000 * 'b'}", "--repetitions=2", env=large)
    assert sorted(log(ckx)) == 2 * ["1"] + 4 * ["100000"] + 2 * ["50000"]
