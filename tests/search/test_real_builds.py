"""Searches over real compilers' output, and the Pareto front."""

import json
import shutil
import subprocess
import xml.etree.ElementTree as ET

import pytest

SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
#ifndef PADDING
#define PADDING 1
#endif
volatile char padding[PADDING] = {1};
int main(void) {
    FILE *timer = fopen(getenv("CKX_TIMER_FILE"), "w");
    fprintf(timer, "{\"execution_time\": %f}", PADDING == 3000 ? 0.5 : PADDING == 6000 ? 0.7 : 1.0);
    return fclose(timer);
}
"""


def front_of(points):
    def beats(a, b):
        return a != b and a[0] <= b[0] and a[1] <= b[1]

    return {name for name, p in points.items() if not any(beats(q, p) for q in points.values())}


def named_on_front(result):
    return {point["name"] for point in result["pareto"]["points"] if point["on_front"]}


def test_a_program_is_searched_and_its_front_drawn(ckx):
    ckx("add", "program:p", f"--source={ckx.write('p.c', SOURCE)}")
    space = "--search=-g -DPADDING={3000,6000}"
    result = ckx.json("benchmark", "program:p", space, "--seed=1", "--record_uoa=s")
    # -g changes the file, and none of its code.
    assert result["search"]["discarded"] == {"identical": 3}
    assert result["search"]["flags"] == ["-DPADDING=3000"]
    assert result["comparisons"][0]["ratio"] == 0.5

    points = result["pareto"]["points"]
    assert [(p["value"], p["on_front"]) for p in points] == [(1, True), (0.5, True), (0.7, False)]
    binary = ckx.json("compile", "program:p")["binary"]
    text, data = subprocess.check_output(["size", binary], text=True).split()[6:8]
    assert points[0]["baseline"] and points[0]["against"] == int(text) + int(data)
    assert "Pareto front: the 2 of 3" in ckx("show", "experiment:s").stdout

    ckx("report", "experiment:s", "--output=front.svg", "--chart=pareto")
    tips = [tip.text for tip in ET.parse(ckx.cwd / "front.svg").iterfind(".//{*}circle/{*}title")]
    assert sum("-DPADDING=6000" in tip and "700 ms" in tip for tip in tips) == 1

    ckx("zip", "experiment:s", "--archive_name=s.zip")
    ckx("rm", "experiment:s", "--force")
    ckx("rm", "program:p", "--force")
    ckx("add", "repo:theirs", "--zip=s.zip")
    assert ckx.json("show", "experiment:s")["search"] == result["search"]
    replayed = ckx.json("replay", "experiment:s", "--trust")
    assert [v["name"] for v in replayed["variants"]] == ["flags=baseline", "flags=-DPADDING=3000"]
    assert [conclusion["outcome"] for conclusion in replayed["conclusions"]] == ["held"]


def test_a_flag_that_the_compiler_refuses_is_not_drawn_again(ckx):
    ckx.write("p.c", SOURCE)
    flags = [
        '--build=[ -z "$(echo {flags*} | grep bogus)" ] || cc {flags*} p.c',
        "--cmd=true {flags*}",
        "--search=-fbogus -DX={1..99}",
    ]
    flags[0] += ' && touch "$CKX_VARIANT_DIR/built"'
    rounds = ["--samples=30", "--sample_repetitions=1", "--repetitions=2"]
    found = ckx.json("benchmark", *flags, *rounds, "--seed=1")["search"]
    assert found["refused"] == ["-fbogus"]
    assert found["discarded"] == {
        "build_failed": sum("-fbogus" in s["flags"] for s in found["samples"][:20])
    }
    assert not any("-fbogus" in sample["flags"] for sample in found["samples"][20:])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_compiler_knows_every_flag_of_its_spaces(ckx, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    flags = ["--cmd=true {flags*}", "--samples=1", "--sample_repetitions=1", "--repetitions=2"]
    ckx("benchmark", *flags, f"--search={compiler} native fast-math", "--record_uoa=s")
    first = min(ckx.path("experiment:s").glob("recordings/*/recording.json"))
    space = json.loads(first.read_text())["stage"]["space"]
    source = ckx.write("p.c", SOURCE)
    for index in range(max(len(dimension["choices"]) for dimension in space)):
        chosen = " ".join(d["choices"][index % len(d["choices"])] for d in space).split()
        subprocess.run([compiler, "-Werror", *chosen, "-O2", source], cwd=ckx.cwd, check=True)


def test_any_sweep_can_show_a_front(ckx):
    ckx("add", "program:p", f"--source={ckx.write('p.c', SOURCE)}")
    flags = ["--vary=flags=,-DPADDING=3000,-DPADDING=6000", "--repetitions=2", "--record_uoa=s"]
    assert "pareto" not in ckx.json("benchmark", "program:p", *flags)
    result = ckx.json("show", "experiment:s", "--pareto=binary_size")
    assert named_on_front(result) == {"flags=", "flags=-DPADDING=3000"}
    assert "no variant has both" in ckx("show", "experiment:s", "--pareto=energy").stdout


def test_a_search_that_ck_recorded_has_a_front(ckx, data):
    ckx("add", "repo:ck", f"--zip={data}/ck/experiments/rpi3-susan-random-flags.zip")
    result = ckx.json("report", "ck:experiment:*", "--output=ck.html")
    points = {
        v["name"]: (v["metrics"]["binary_size"]["mean"], v["metrics"]["execution_time"]["mean"])
        for v in result["variants"]
        if v["status"] == "ok"
    }
    assert len(result["pareto"]["points"]) == len(points) > 50
    assert named_on_front(result) == front_of(points)
    assert "pareto" in result["charts"]


def test_a_loop_is_calibrated_once_for_all_stages(ckx):
    source = SOURCE.replace("1.0)", '0.1 * atoi(getenv("CT_REPEAT_MAIN")))')
    ckx("add", "program:p", f"--source={ckx.write('p.c', source)}")
    ckx("update", "program:p", "--dict.run_vars.CT_REPEAT_MAIN=1")
    ckx("benchmark", "program:p", "--search=-DPADDING=9", "--repetitions=2", "--record_uoa=s")
    paths = sorted(ckx.path("experiment:s").glob("recordings/*/recording.json"))
    headers = [json.loads(path.read_text()) for path in paths]
    assert [header["plan"]["repeat"] for header in headers] == [40] * 4
    assert ["calibration" in header["variants"][0] for header in headers] == [True] + [False] * 3


def test_a_git_project_is_built_in_checkouts(ckx):
    ckx.write("p.c", SOURCE)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "p.c"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *words], cwd=ckx.cwd, check=True)
    flags = ["--rev=worktree", "--build=cc {flags*} p.c -o p", "--cmd=./p", "--repetitions=2"]
    found = ckx.json("benchmark", *flags, "--search=-g -DPADDING=3000", "--seed=1")["search"]
    assert found["discarded"] == {"identical": 2} and found["flags"] == ["-DPADDING=3000"]
    assert not (ckx.cwd / "p").exists()
