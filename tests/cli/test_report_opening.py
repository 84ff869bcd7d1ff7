"""What a reader who has only the page is told: the question, its answer, and what not to trust."""

import html
import json
import re

import pytest
from report_support import import_rows, noisy


def page_of(ckx, cid, *options):
    result = ckx.json("report", cid, "--output=r.html", *options)
    return result, (ckx.cwd / "r.html").read_text().partition("<main>")[2]


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def opening(page):
    return text_of(page.partition("<h2>")[0])


def figure(page, name):
    return page.partition(f'<figure id="{name}">')[2].partition("</figure>")[0]


def run_plan(ckx, timers, status=0, **plan):
    """Each run reports the timer file that its levels name."""
    for name, timer in timers.items():
        ckx.write(f"{name}.json", json.dumps(timer))
    name = "-".join(f"{{{factor}}}" for factor in plan["vary"])
    plan = {"cmd": f'cp {name}.json "$CKX_TIMER_FILE"', "repetitions": 2, **plan}
    ckx.add("experiment:plan", {"plan": plan})
    ckx("run", "experiment:plan", "--record_uoa=e", status=status)
    return "experiment:e"


@pytest.fixture
def with_a_cheat(ckx):
    """The fastest tool does not do more work for a larger n."""
    cost = {"plain": 3, "tuned": 2, "cheat": 1}
    timers = {
        f"{tool}-{n}": {"execution_time": cost[tool] * n, "steps": 1 if tool == "cheat" else n}
        for tool in cost
        for n in (1, 2, 3)
    }
    return run_plan(
        ckx,
        timers,
        description="Which tool should we ship?\nGive --all for more.",
        vary={"tool": list(cost), "n": [1, 2, 3]},
        by="tool",
        side_by_side={"work": "steps"},
        fit=["n", {"against": "n", "metric": "steps", "min": 1, "message": "It skips work."}],
        questions=[
            {"ask": "Which tool is fastest?", "best": "tool", "when": {"n": 3}},
            {"ask": "Which setting is?", "of_best": "execution_time"},
        ],
    )


def test_the_page_opens_with_the_plans_question_and_its_answer(ckx, with_a_cheat):
    result, page = page_of(ckx, with_a_cheat)
    assert result["headline"]["text"] == "With n=3, tuned is the fastest, at 6.00 s."
    assert opening(page).startswith(
        "e Which tool should we ship? Which tool is fastest? "
        "With n=3, tuned is the fastest, at 6.00 s. Slower: plain (9.00 s). "
        "Which setting is? tuned with n=1 is the fastest, at 2.00 s. Slower: plain with n=1 (3.00"
    )
    assert "Invalid, and not ranked (tool=cheat): It skips work." in opening(page)
    assert "×" not in opening(page)
    assert "ckx zip experiment:e" in page


def test_an_invalid_variant_is_marked_wherever_it_has_a_figure(ckx, with_a_cheat):
    result, page = page_of(ckx, with_a_cheat)
    assert {v["factors"]["tool"] for v in result["variants"] if "invalid" in v} == {"cheat"}
    rows = [text_of(row) for row in re.findall(r'<tr>.*?</tr>|class="row">.*?</g>\n', page, re.S)]
    cheats = [row for row in rows if "cheat" in row]
    assert len(cheats) > 15
    assert all("invalid" in row for row in cheats)
    assert "tuned (invalid)" not in page and '<p class="caution">No ratio' not in page

    shown = " ".join(ckx("show", with_a_cheat).stdout.split())
    assert shown.count("2 runs, invalid") == 3
    assert shown.count("No ratio") == 1 and "The same goes for 2 more variants." in shown


def test_a_best_mean_that_is_not_shown_to_win_is_not_called_fastest(ckx):
    timers = {tool: {"execution_time": t} for tool, t in {"a": 2, "b": 1, "c": 1.01}.items()}
    questions = [{"ask": "Which?", "best": "tool"}]
    cid = run_plan(ckx, timers, vary={"tool": list(timers)}, questions=questions)
    assert (
        "b (1.00 s) and c (1.01 s) have the best means, and are not shown to differ. "
        "Shown to be slower than b: a (2.00 s)."
    ) in opening(page_of(ckx, cid)[1])


def test_without_a_description_the_page_says_what_ran(ckx):
    arguments = ["--cmd=echo t={level}", "--vary=level=1,2", "--extract=t=t=(.+)", "--metric=t"]
    ckx("benchmark", *arguments, "--repetitions=2", "--record_uoa=e")
    said = opening(page_of(ckx, "experiment:e")[1])
    assert said.startswith("e How does t of “echo t={level}” depend on level?")
    assert "The means are 2 for level=2, against 1 for level=1." in said
    assert "2 runs a variant. On " in said


def test_the_headline_is_of_the_largest_size_and_not_the_wildest_ratio(ckx):
    factor = {"a": {1: 1, 10: 1, 100: 1}, "b": {1: 9, 10: 3, 100: 2}, "c": {1: 5, 10: 2, 100: 1.5}}
    rows = [[t, n, s] for t in factor for n, f in factor[t].items() for s in noisy(f * n, t)]
    cid = import_rows(ckx, "sizes", ["tool", "n", "time"], rows, "--by=tool,n")
    assert page_of(ckx, cid)[0]["headline"]["text"].startswith("b is slower than a with n=100")


def test_the_baseline_is_told_from_the_best(ckx):
    rows = [[f"t{i:02}", t] for i in range(45) for t in noisy(100 - 2 * i, 0)]
    cid = import_rows(ckx, "many", ["tool", "time"], rows, "--by=tool")
    means = text_of(figure(page_of(ckx, cid)[1], "means"))
    assert "the 15 best of 45 variants" in means
    assert "The baseline, which ranks 45 of 45" in means


@pytest.mark.parametrize(
    ("now", "status", "headline"),
    [
        (1.1, 0, "the finding held: new is still faster than old."),
        (8, 3, "the finding was reversed: new was faster than old, and is now slower."),
        (4, 3, "the finding vanished: new was faster than old, and is now equivalent to it."),
    ],
)
def test_a_replay_opens_with_what_became_of_the_finding(ckx, now, status, headline):
    plan = ["--cmd=sh -c 'echo t=$T_{v}'", "--vary=v=old,new", "--extract=t_s=t=(.+)"]
    plan += ["--metric=t_s", "--repetitions=2", "--record_uoa=e"]
    ckx("benchmark", *plan, env={"T_old": "4", "T_new": "1"})
    later = {"T_old": "4", "T_new": str(now)}
    ckx("replay", "experiment:e", "--record_uoa=again", env=later, status=status)
    result, page = page_of(ckx, "experiment:again")
    assert result["headline"]["text"] == f"In this replay, {headline}"
    assert "Then: 1.00 s for new, against 4.00 s for old (0.250×" in opening(page)
    assert f"Now: {now:.2f} s for new, against 4.00 s for old" in opening(page)
    assert f"v then now old 4.00 s 4.00 s new 1.00 s {now:.2f} s" in text_of(page)


def test_a_claims_interval_says_why_it_is_not_the_charts(ckx):
    timers = {tool: {"execution_time": t} for tool, t in {"a": 4, "b": 1, "c": 2}.items()}
    claims = [{"candidate": {"tool": "b"}, "max": 0.5}]
    page = page_of(ckx, run_plan(ckx, timers, vary={"tool": list(timers)}, claims=claims))[1]
    assert "This is the 95% interval. Its chart below has the 97.5% one" in text_of(page)


def test_a_huge_change_is_a_ratio(ckx):
    timers = {"a": {"execution_time": 0.001}, "b": {"execution_time": 7.36}}
    cid = run_plan(ckx, timers, vary={"v": ["a", "b"]}, side_by_side={"T": "execution_time"})
    assert "v T b 7360×" in text_of(page_of(ckx, cid)[1])


def test_a_whisker_that_leaves_the_axis_has_an_arrowhead(ckx):
    rows = [["a", 1], ["a", 1.01], ["a", 0.99], ["b", 1], ["b", 9]]
    cid = import_rows(ckx, "wild", ["tool", "time"], rows, "--by=tool")
    means = figure(page_of(ckx, cid)[1], "means")
    steady, wild = re.findall(r'class="interval" d="([^"]*)"', means)[:2]
    assert (steady.count("l"), wild.count("l")) == (0, 2)
    assert "An arrowhead means" in means


@pytest.mark.parametrize(
    ("marked", "expected"),
    [("250000 750000\n", [0.25, 0.75]), ("5e6 6e6", None), ("750000 250000", None), ("x", None)],
)
def test_a_timeline_shades_what_the_program_says_it_timed(ckx, marked, expected):
    events = [{"ph": "X", "name": "work", "pid": 1, "tid": 1, "ts": 0, "dur": 1_000_000}]
    ckx.write("trace.json", json.dumps(events))
    ckx.write("timed.txt", marked)
    command = '--cmd=cp trace.json timed.txt "$CKX_TRACE_DIR"'
    ckx("benchmark", command, "--trace=chrome", "--repetitions=1", "--record_uoa=e")
    result, page = page_of(ckx, "experiment:e")
    (timeline,) = result["timelines"]
    assert [timeline["timed_from"], timeline["timed_to"]] == (expected or [None, None])
    assert ('class="shade"' in page) == ("only the shaded part was timed" in page) == bool(expected)
