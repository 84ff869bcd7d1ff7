"""ckx history: steps in recordings and logs, what they are blamed on, and confirming them."""

import pytest
from history_support import COMMAND, Project, night_of, wandering, write_nights


@pytest.fixture
def project(build, tmp_path):
    return Project(build, tmp_path / "dev")


def stepped(count=40, at=25, ratio=1.2, seed=1):
    return [x * (ratio if i >= at else 1) for i, x in enumerate(wandering(count, seed, 0.3, 0.01))]


def first_line(ckx, *arguments):
    return " ".join(ckx("history", *arguments).stdout.split())


def test_a_step_is_found_with_its_commits_and_its_size(ckx):
    write_nights(ckx, stepped())
    found = ckx.json("history", "n")
    (step,) = found["steps"]
    assert (night_of(step["before"]), night_of(step["after"])) == (24, 25)
    assert 1.17 < step["low"] < 1.2 < step["high"] < 1.23
    assert (step["metric"], step["verdict"], step["confirmed"]) == ("execution_time", "worse", None)
    assert found["along"] == "commits" and found["changes"] == found["suspects"] == []
    assert first_line(ckx, "n").startswith("execution_time got worse between commits 42000")


def test_a_report_of_many_nights_opens_with_their_history_and_draws_it(ckx):
    def rebuild(night, header, runs):
        header["variants"][0]["identity"] = f"{night:016x}"
        header["machine"]["host"] = "private-host" if night < 25 else "private-host-2"

    write_nights(ckx, stepped(), rebuild)
    found = ckx.json("report", "n", "--output=n.html")
    page = (ckx.cwd / "n.html").read_text()
    assert found["headline"]["text"] == first_line(ckx, "n").partition(" 40 recordings")[0]
    assert found["charts"] == ["history:execution_time"] and page.count('class="point"') >= 40
    assert "private-host" not in page
    assert "history" not in ckx.json("report", "n", "--recording=last", "--output=n.html")


def test_the_first_chart_is_the_headlines_and_has_the_names_that_were_asked_for(project):
    project.grow([10] * 5)
    for number in range(5):
        project.git("checkout", "--quiet", project.commits[number])
        times = {"Ta": "10", "Tb": "30" if number == 4 else "10"}
        project.write("bench", f'#!/bin/sh\n# {number}\necho time: $(printenv "T$1") ms\n')
        command = ["--cmd=./bench {v}", "--vary=v=a,b", "--repetitions=2", "--record_uoa=n"]
        project("benchmark", *command, COMMAND[1], env=times)
        project.git("checkout", "bench")
    found = project.json("report", "n", "--output=n.md", "--rename=b=New")
    assert found["headline"]["text"].startswith("execution_time of New may have got worse")
    assert "New" in found["charts"][0]


def test_a_report_of_a_log_also_draws_its_steps(ckx):
    ckx.write("log.csv", "step,time\n" + "".join(f"{i},{x}\n" for i, x in enumerate(stepped())))
    ckx("import", "log.csv", "--record_uoa=log")
    assert {"series:time", "history:time"} <= set(
        ckx.json("report", "log", "--output=log.html")["charts"]
    )


def test_outliers_are_no_steps_but_the_latest_is_a_suspect(ckx):
    times = stepped(ratio=1)
    times[7] = times[20] = times[21] = times[39] = 1.5
    write_nights(ckx, times)
    found = ckx.json("history", "n")
    assert found["steps"] == []
    assert [night_of(suspect["after"]) for suspect in found["suspects"]] == [39]
    outliers = [i for i, point in enumerate(found["series"][0]["points"]) if "outlier" in point]
    assert {7, 20, 21, 39} <= set(outliers)
    assert first_line(ckx, "n").startswith("execution_time may have got worse")


def other_cpu(header, runs):
    header["machine"]["cpu"]["name"] = "Another"


def other_kernel(header, runs):
    header["machine"]["os"]["name_short"] = "Linux 99"


def other_package(header, runs):
    runs[0]["usage"]["software"].append({"name": "libnew", "version": "2", "origin": "dpkg"})


def other_command(header, runs):
    header["variants"][0]["choices"]["cmd"] = "true more"


def uncommitted(header, runs):
    header["git"]["dirty"] = True


def same_commit(header, runs):
    header["git"]["commit"] = f"{20:040}"[::-1]


@pytest.mark.parametrize(
    "change, nights, cause",
    [
        (other_cpu, range(25, 40), "machine"),
        (other_kernel, range(25, 40), "software"),
        (other_package, range(25, 40), "software"),
        (other_command, range(25, 40), "settings"),
        (uncommitted, range(25, 40), "uncommitted"),
        (same_commit, range(20, 30), "same_commit"),
    ],
)
def test_a_step_that_came_with_something_else_is_not_blamed_on_a_commit(ckx, change, nights, cause):
    write_nights(ckx, stepped(), lambda night, *parts: night in nights and change(*parts))
    found = ckx.json("history", "n")
    assert found["steps"] == []
    assert [(c["cause"], round(c["ratio"], 1)) for c in found["changes"]] == [(cause, 1.2)]
    assert not first_line(ckx, "n").startswith("No step")


def test_a_runner_with_a_new_name_every_night_hides_no_step(ckx):
    def rename(night, header, runs):
        header["machine"] |= {"id": f"{night:016x}", "host": f"runner-{night}"}

    write_nights(ckx, stepped(), rename)
    assert [night_of(step["after"]) for step in ckx.json("history", "n")["steps"]] == [25]


def test_machines_that_take_turns_are_followed_apart(ckx):
    times = [time * (1 + night % 2) for night, time in enumerate(stepped(ratio=1.1))]
    write_nights(ckx, times, lambda night, *parts: night % 2 and other_cpu(*parts))
    found = ckx.json("history", "n")
    assert [(night_of(s["after"]), round(s["ratio"], 1)) for s in found["steps"]] == [
        (25, 1.1),
        (26, 1.1),
    ]
    assert found["changes"] == []


def test_a_night_that_lost_a_run_is_left_out_and_the_latest_is_told_of(ckx):
    def crash(night, header, runs):
        if night >= 30:
            runs[0] |= {"status": "failed", "reason": "it crashed"}

    write_nights(ckx, stepped(at=30, ratio=0.1), crash)
    found = ckx.json("history", "n")
    assert found["steps"] == [] and found["gaps"][0]["recordings"] == 10
    assert first_line(ckx, "n").startswith("The latest recording has no execution_time")


def test_tonights_trouble_comes_before_an_old_gain(ckx):
    write_nights(ckx, [2] * 6 + [1] * 6 + [10])
    assert first_line(ckx, "n").startswith("execution_time may have got worse")


def test_a_damaged_recording_hides_no_other(ckx):
    entry = write_nights(ckx, stepped())
    next(entry.glob("recordings/*000003-*/recording.json")).write_text("{")
    found = ckx.json("history", "n")
    assert (found["damaged"], found["recordings"], len(found["steps"])) == (1, 39, 1)


def test_a_slow_creep_is_not_called_flat(ckx):
    write_nights(ckx, [x * 1.002**i for i, x in enumerate(wandering(100, 2, 0, 0.003))])
    assert "drifted by 1.2" in first_line(ckx, "n")[:40]


def test_too_few_recordings_are_not_called_flat(ckx):
    write_nights(ckx, [1, 1, 1])
    assert first_line(ckx, "n").startswith("Too few")


def test_recordings_without_commits_go_by_date(ckx):
    def date(night, header, runs):
        del header["git"]
        header["started"] = f"2026-03-{night + 1:02}T01:00:00+00:00"

    write_nights(ckx, stepped(30, 12), date)
    (step,) = ckx.json("history", "n")["steps"]
    assert (step["before"][:10], step["after"][:10]) == ("2026-03-12", "2026-03-13")
    assert "no two different" in ckx.error("history", "n", "--confirm")


@pytest.mark.parametrize(
    "column, flags, places",
    [
        ("step", [], (240, 250)),
        ("commit", [], (240, 250)),
        ("commit", ["--by=commit"], ("240", "250")),
        ("x", ["--ignore=x"], (25, 26)),
    ],
)
def test_every_column_of_a_log_is_followed(ckx, column, flags, places):
    rows = zip(stepped(), stepped(ratio=1, seed=2), stepped(ratio=0.5, seed=3))
    lines = [f"{10 * i},{a},{b},{c}\n" for i, (a, b, c) in enumerate(rows)]
    ckx.write("log.csv", f"{column},time,loss,throughput\n" + "".join(lines))
    ckx("import", "log.csv", "--record_uoa=log", *flags)
    steps = ckx.json("history", "log", "--metric=time,loss,throughput")["steps"]
    assert [(s["metric"], s["verdict"], s["before"], s["after"]) for s in steps] == [
        ("time", "worse", *places),
        ("throughput", "worse", *places),
    ]
    assert ckx.json("history", "log")["steps"] == steps
    assert "time" in ckx.error("history", "log", "--metric=tiem")


@pytest.mark.parametrize("day, flags", [("{}", []), ("2026-03-{:02}", ["--by=date"])])
def test_a_log_with_its_newest_row_first_is_read_from_its_oldest(ckx, day, flags):
    rows = [f"{day.format(i)},{1 + (i > 9)}\n" for i in range(20, 0, -1)]
    ckx.write("log.csv", "date,time\n" + "".join(rows))
    ckx("import", "log.csv", "--record_uoa=log", *flags)
    (step,) = ckx.json("history", "log")["steps"]
    assert (str(step["after"]), round(step["ratio"], 3)) == (day.format(10), 2)


def test_a_count_that_leaves_zero_is_a_step_with_no_ratio(ckx):
    ckx.write("log.csv", "step,errors\n" + "".join(f"{i},{3 * (i > 9)}\n" for i in range(20)))
    ckx("import", "log.csv", "--record_uoa=log")
    (step,) = ckx.json("history", "log")["steps"]
    assert (step["after"], step["ratio"]) == (10, None)


def test_confirm_names_the_slow_commit_and_clears_a_busy_week(project):
    project.grow([10] * 11 + [13] * 13)
    # The last few nights first: history goes by the commits, and not by the dates.
    for number in [18, 20, 22, *range(0, 18, 2)]:
        project.record(number, load=1.5 if number >= 18 else 1)
    assert [project.span(step) for step in project.history()["steps"]] == [(10, 12), (16, 18)]

    slow, busy = project.history("--confirm")["steps"]
    assert (project.span(slow), slow["confirmed"], slow["subject"]) == ((10, 11), True, "Change 11")
    assert 1.29 < slow["low"] <= slow["high"] < 1.31
    assert (project.span(busy), busy["confirmed"]) == ((16, 18), False)

    runs = len(project.rows("experiment:n-confirmed"))
    assert project.history()["steps"] == project.history("--confirm")["steps"] == [slow, busy]
    assert len(project.rows("experiment:n-confirmed")) == runs
    assert first_line(project, "n").startswith(
        f"execution_time got worse at commit {project.commits[11][:10]} (Change 11), by 1.30×"
    )


def test_confirm_finds_a_step_that_noisy_nights_hide(project):
    project.grow([10] * 6 + [11] * 4)
    for number, load in zip(range(0, 10, 2), [1.3, 1, 1.4, 1, 1.2]):
        project.record(number, load=load)
    assert "noise could hide" in first_line(project, "n")
    (step,) = project.history("--confirm")["steps"]
    assert (project.span(step), step["verdict"], round(step["ratio"], 2)) == ((5, 6), "worse", 1.1)
    assert step["point"] == 3


def test_confirm_that_could_not_look_where_noise_hides_a_step_has_not_passed(project):
    project.grow([10] * 5)
    for number, load in enumerate([1.3, 1, 1.4, 1, 1.2]):
        project.record(number, load=load)
    found = project.history("--confirm", "--build=false", status=4)
    assert found["steps"] == found["suspects"] == []
    assert [spot["confirmed"] for spot in found["blind_spots"]] == [None]


def test_confirm_finds_the_real_step_within_a_busy_week_and_keeps_a_secret(project):
    project.env["API_TOKEN"] = secret = "sk_hunter2hunter2hunter2"
    project.grow([10] * 3)
    project.commits.append(project.commit(f"Use {secret}", {"cost": "13\n"}))
    project.grow([13] * 2)
    for number in range(6):
        project.record(number, load=3 if number > 2 else 1)
    found = project.history("--confirm")
    assert [(project.span(s), round(s["ratio"], 2)) for s in found["steps"]] == [((2, 3), 1.3)]
    assert secret not in f"{found}{project.json('load', 'experiment:n-confirmed')}"


def test_confirm_does_not_clear_commits_whose_code_it_did_not_run(project):
    project.grow([10, 20])
    for number, cost in enumerate([10, 20]):
        project.git("checkout", "--quiet", project.commits[number])
        project.write("../bin/installed", f"#!/bin/sh\necho time: {cost} ms\n", executable=True)
        project.env["PATH"] = f"{project.cwd.parent}/bin:{project.env['PATH']}"
        project("benchmark", "--cmd=installed", *COMMAND[1:], "--repetitions=2", "--record_uoa=n")
    (suspect,) = project.history("--confirm", status=4)["suspects"]
    assert "today's" in suspect["confirmation"]["reason"]


def test_confirm_looks_across_a_reference_that_moved(project):
    project.grow([10] * 6 + [30] * 3)
    for number, reference in (1, 0), (2, 0), (3, 0), (5, 0), (7, 6), (8, 6):
        project.git("tag", "--force", "v1", project.commits[reference])
        project.record(number, "--vary=rev=v1,HEAD")
    assert "not compared" in first_line(project, "n")[:150]
    assert [project.span(step) for step in project.history("--confirm")["steps"]] == [(5, 6)]


GO_SUITE = """#!/bin/sh
echo "goos: linux"
echo "BenchmarkSteady-2 1000 500 ns/op"
echo "BenchmarkParse-2 1000 $(cat cost)00 ns/op"
echo PASS
"""
RATE = '#!/bin/sh\necho "rate: $((1300 / $(cat cost)))"\n'


@pytest.mark.parametrize(
    "script, flags, ratio",
    [
        (GO_SUITE, [], 1.3),
        (RATE, [r"--extract=throughput=rate: (\d+)", "--metric=throughput"], 0.77),
    ],
    ids=["suite", "rate"],
)
def test_confirm_follows_one_case_of_a_suite_and_a_rate_that_falls(project, script, flags, ratio):
    for number, cost in enumerate([10] * 6 + [13] * 4):
        files = {"bench": script, "cost": f"{cost}\n"}
        project.commits.append(project.commit(f"Change {number}", files))
        if number not in (5, 6):
            project("benchmark", "--cmd=./bench", *flags, "--repetitions=2", "--record_uoa=n")
    (step,) = project.history("--confirm", "--repetitions=3")["steps"]
    assert (project.span(step), step["confirmed"], step["verdict"]) == ((5, 6), True, "worse")
    assert round(step["ratio"], 2) == ratio and ("Parse" in step["variant"]) == (not flags)


def test_confirm_finds_a_gain_in_the_latest_night_and_passes_over_a_broken_commit(project):
    project.grow([10] * 5 + [None, 10, 7, 7, 7])
    for number in [0, 1, 2, 9]:
        project.record(number)
    assert project.history()["steps"] == []
    (step,) = project.history("--confirm")["steps"]
    assert (project.span(step), step["verdict"], round(step["ratio"], 2)) == ((6, 7), "better", 0.7)


def test_confirm_does_not_choose_among_commits_that_it_cannot_run(project):
    project.grow([10, 10, None, 13])
    for number in [0, 1, 3]:
        project.record(number)
    (step,) = project.history("--confirm")["steps"]
    assert project.span(step) == (1, 3) and step["confirmation"]["commits"] == 2
    assert "exit" in step["confirmation"]["reason"]


def test_confirm_says_when_it_cannot_tell_and_takes_a_build(project):
    project.commit("Ignore", {".gitignore": "built\n"})
    project.grow([10, 13])
    for number in 0, 1:
        project.git("checkout", "--quiet", project.commits[number])
        project.write("built", (project.cwd / "bench").read_text(), executable=True)
        project("benchmark", "--cmd=./built 1", *COMMAND[1:], "--repetitions=2", "--record_uoa=n")
    (suspect,) = project.history("--confirm", status=4)["suspects"]
    assert suspect["confirmed"] is None and "not found" in suspect["confirmation"]["reason"]
    (step,) = project.history("--confirm", "--build=cp bench built")["steps"]
    assert step["confirmed"] is True


def test_a_ratio_to_a_pinned_commit_is_followed_through_a_change_of_load(project):
    project.grow([10] * 5 + [11] * 4)
    project.git("tag", "v1", project.commits[0])
    for number in range(1, 9):
        project.record(number, "--vary=rev=v1,HEAD", load=1 if number < 3 else 2)
    found = project.history()
    assert [(project.span(s), round(s["ratio"], 2)) for s in found["steps"]] == [((4, 5), 1.1)]
    assert [series["reference"] for series in found["series"]] == ["v1"]


def test_an_imported_history_is_read_but_not_run_without_consent(project):
    project.grow([10, 13])
    for number in 0, 1:
        project.record(number)
    project("zip", "experiment:n", f"--archive_name={project.cwd.parent}/n.zip")
    project("add", "repo:theirs", f"--zip={project.cwd.parent}/n.zip")
    assert len(project.json("history", "theirs:experiment:n")["suspects"]) == 1
    assert "--trust" in project.error("history", "theirs:experiment:n", "--confirm")
    assert len(project.json("history", "theirs:experiment:n", "--confirm", "--trust")["steps"]) == 1
