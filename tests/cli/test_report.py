"""ckx report: its files, its findings, and charts whose marks are where their axes say."""

import html.parser
import json
import math
import re
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import scipy.stats
from report_support import HOSTILE, import_archive, import_hostile, import_keras, import_rows, noisy
from verdict_support import keras_interval

SVG = "{http://www.w3.org/2000/svg}"


class Page(html.parser.HTMLParser):
    """The tags of a page, the text in each kind of element, and its tables' rows."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts, self.rows, self.open = set(), {}, [], None
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.open = tag
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        self.open = None

    def handle_data(self, data):
        self.texts.setdefault(self.open, []).append(data)
        if self.open in ("td", "th"):
            self.rows[-1].append(data)


def report(ckx, *arguments, file="r.html", **options):
    result = ckx.json("report", *arguments, f"--output={file}", **options)
    return result, (ckx.cwd / file).read_text()


def rendered(markdown):
    extensions = [f for name in ("table", "strikethrough") for f in ("-e", name)]
    return Page(
        subprocess.check_output(["cmark-gfm", "--unsafe", *extensions], input=markdown, text=True)
    )


class Drawing:
    """Reads values off an SVG chart by its axes, as a reader would."""

    def __init__(self, ckx, cid, chart, *options):
        text = report(ckx, cid, f"--chart={chart}", *options, file="c.svg")[1]
        self.root = ET.fromstring(text)
        self.axes = self.marks("axis")

    def marks(self, kind):
        return [node for node in self.root.iter() if node.get("class") == kind]

    def title(self, axis):
        texts = self.axes[axis].findall(f"{SVG}text")
        return texts[-1 if axis == -1 else 0].text

    def read(self, place, axis=-1):
        nodes = list(self.axes[axis])
        ticks = [
            (numbers(line.get("d"))[0 if axis == -1 else 1], float(label.text))
            for line, label in zip(nodes, nodes[1:], strict=False)
            if line.tag == f"{SVG}path" and re.fullmatch(r"[-\d.e+]+", label.text or "")
        ]
        (a, first), (b, last) = ticks[0], ticks[-1]
        share = (float(place) - a) / (b - a)
        if "log scale" in self.title(axis):
            return first * (last / first) ** share
        return first + share * (last - first)


def numbers(path):
    return [float(number) for number in re.findall(r"-?[\d.]+", path)]


def import_times(ckx, means):
    rows = [[name, t] for name, mean in means.items() for t in noisy(mean, name)]
    return import_rows(ckx, "times", ["tool", "time"], rows, "--by=tool")


@pytest.fixture
def pair(ckx):
    return import_times(ckx, {"old": 0.2, "new": 0.1})


def test_the_extension_picks_the_format(ckx, pair):
    for file, kind, start in [
        ("a.HTML", "html", "<!DOCTYPE html>"),
        ("a.md", "markdown", "# times"),
        ("a.svg", "svg", "<?xml"),
    ]:
        result, text = report(ckx, pair, file=file)
        assert (result["output"], result["format"]) == (file, kind)
        assert text.startswith(start)
        assert report(ckx, pair, file=file)[1] == text
    assert result["charts"] == ["ratios", "means"]
    assert ckx("report", pair, "--output=a.md").stdout.endswith(").\nWrote a.md\n")


def test_a_refusal_leaves_the_old_file_alone(ckx, pair):
    kept = ckx.write("old.svg", "kept")
    before = set(ckx.cwd.iterdir())
    for arguments, status, message in [
        ([pair], 2, "--output=FILE.html"),
        ([pair, "--output=a.png"], 2, '"a.png" must end in .html, .md, .svg, .pdf or .tex'),
        ([pair, "--output=a.html", "--chart=means"], 2, "is not one"),
        ([pair, "--output=old.svg", "--chart=pie"], 2, "there are ratios, means"),
        ([pair, "--output=old.svg", "--metric=tme"], 1, "did you mean time"),
        ([pair, "--output=absent/a.html"], 1, "cannot write absent/a.html"),
        (["experiment:absent", "--output=old.svg"], 16, "absent"),
    ]:
        assert message in ckx.error("report", *arguments, status=status)
    assert kept.read_text() == "kept"
    assert set(ckx.cwd.iterdir()) == before


def test_a_tripped_gate_still_writes_the_report(ckx, pair):
    result, text = report(ckx, pair, "--baseline=new", "--gate=5", status=3)
    comparison, page = result["headline"]["comparison"], Page(text)
    assert (comparison["candidate_level"], comparison["verdict"]) == ("old", "worse")
    assert page.texts["h1"] == [result["headline"]["text"]]
    assert result["gate"]["outcome"] == "tripped"
    assert any(result["gate"]["reason"] in paragraph for paragraph in page.texts["p"])


def test_a_report_of_some_runs_says_so(ckx):
    cid = import_times(ckx, {"a": 1, "b": 2, "hidden": 3})
    result, text = report(ckx, cid, "--where=tool=a,b")
    page = Page(text)
    assert result["selection"] == "where tool=a,b"
    assert any(result["selection"] in paragraph for paragraph in page.texts["p"])
    assert {row[0] for row in page.rows} == {"tool", "a", "b"}


@pytest.mark.parametrize(
    ("means", "options", "opening"),
    [
        ({"a": 2}, [], r"a has a mean time of (1\.9|2\.0)\d s \(95% interval .*, 6 runs\)\.$"),
        ({"a": 2, "b": 1}, [], r"b is faster than a: it takes 0\.(49|50)\d× the time"),
        ({"a": 2, "b": 1}, ["--higher_is_better=time"], "b is worse than a"),
        ({"a": 2, "b": 1.5, "c": 1, "d": 3}, [], "c is faster than a"),
        ({"a": 2, "b": 4, "c": 1, "d": 3}, ["--higher_is_better=time"], "b is better than a"),
        ({"a": 1, "b": 2, "c": 3}, [], "^a is faster than both others.$"),
        ({"a": 1, "b": 1, "c": 3}, ["--margin=10"], r"^No other .* than a \(1 slower and 1 equ"),
        ({"a": 1, "b": 1, "c": 1}, ["--margin=10"], r"^No comparison .* from a \(2 equivalent\)"),
    ],
)
def test_the_page_opens_with_the_finding(ckx, means, options, opening):
    result, text = report(ckx, import_times(ckx, means), *options)
    assert re.search(opening, result["headline"]["text"])
    assert Page(text).texts["h1"] == [result["headline"]["text"]]


@pytest.mark.parametrize(("jobs", "how_many"), [("xy", "both"), ("xyz", "all 3")])
def test_one_verdict_throughout_is_not_counted_twice(ckx, jobs, how_many):
    means = {"old": 2, "new": 1}
    rows = [[tool, job, t] for tool in means for job in jobs for t in noisy(means[tool], job)]
    cid = import_rows(ckx, "jobs", ["tool", "job", "time"], rows, "--by=tool,job")
    headline = report(ckx, cid)[0]["headline"]["text"]
    assert headline == f"new is faster than old in {how_many} comparisons."


def test_a_time_in_any_unit_is_called_a_time(ckx):
    rows = [[tool, t] for mean, tool in enumerate("abc", 1) for t in noisy(mean, tool)]
    cid = import_rows(ckx, "laps", ["tool", "lap"], rows, "--by=tool")
    assert "twice its time" in ckx("show", cid, "--unit=lap=ms").stdout
    assert "twice its value" in ckx("show", cid, "--unit=lap=s", "--higher_is_better=lap").stdout


def test_failures_are_listed_and_never_win(ckx):
    commands = ["--cmd=sleep 0.02", "--cmd=sh -c 'echo no disk >&2; exit 4'"]
    names = ["--name=sound", "--name=broken", "--repetitions=2", "--record_uoa=e"]
    ckx("benchmark", *commands, *names, status=1)
    result, text = report(ckx, "experiment:e")
    page = Page(text)
    assert result["headline"]["kind"] == "no_ratio"
    assert result["headline"]["comparison"]["reason"] in page.texts["h1"][0]
    assert result["headline"]["best"] == "sound"
    assert any(row[0] == "broken" and "no disk" in row[-1] for row in page.rows)
    assert json.loads(page.texts["pre"][0])["repetitions"] == 2
    assert result["recordings"][0]["machine"]["cpu"]["name"] in "".join(page.texts["dd"])
    assert str(ckx.cwd) not in text

    ckx("benchmark", commands[1], "--repetitions=1", "--record_uoa=none", status=1)
    assert report(ckx, "experiment:none")[0]["headline"]["kind"] == "nothing"
    assert "nothing to draw" in ckx.error("report", "experiment:none", "--output=a.svg")


def test_bars_whiskers_and_samples_are_where_the_axis_says(ckx, pair):
    drawing = Drawing(ckx, pair, "means")
    assert drawing.title(-1) == "mean time (ms)"
    marks = [drawing.marks(kind) for kind in ("bar", "interval", "samples")]
    for bar, whisker, dots, times in zip(
        *marks, [noisy(200, "old"), noisy(100, "new")], strict=True
    ):
        left, width = float(bar[0].get("x")), float(bar[0].get("width"))
        low, _, high = numbers(whisker.get("d"))[:3]
        places = [left, left + width, low, high, *numbers(dots.get("d"))[::3]]
        interval = scipy.stats.t.interval(0.95, 5, np.mean(times), scipy.stats.sem(times))
        expected = [0, np.mean(times), *interval, *sorted(times)]
        assert [drawing.read(x) for x in places] == pytest.approx(expected, abs=0.1)


def test_means_far_apart_get_a_log_axis(ckx):
    drawing = Drawing(ckx, import_times(ckx, {"a": 0.001, "b": 50}), "means")
    assert drawing.title(-1) == "mean time (s, log scale)"
    dots = [drawing.read(dot.get("cx")) for dot in drawing.root.iter(f"{SVG}circle")]
    assert dots == pytest.approx([0.001, 50], rel=0.03)


def test_time_against_size_has_the_fitted_exponent(ckx):
    times = {n: noisy(1e-7 + 3e-11 * n**3, n) for n in (2, 20, 200, 2000)}
    rows = [[n, t] for n in times for t in times[n]]
    cid = import_rows(ckx, "sizes", ["n", "time"], rows, "--by=n")
    x, y = np.log(list(times)), np.log([np.mean(each) for each in times.values()])
    line = scipy.stats.linregress(x, y)
    result = report(ckx, cid)[0]
    (fit,) = result["scaling"]
    interval = scipy.stats.t.interval(0.95, 2, line.slope, line.stderr)
    assert [fit["exponent"], fit["low"], fit["high"]] == pytest.approx([line.slope, *interval])
    assert fit["last_exponent"] == pytest.approx(3, abs=0.02)
    assert fit["first_exponent"] == pytest.approx((y[1] - y[0]) / (x[1] - x[0]))
    assert fit["misses"]
    assert f"n to the power {fit['last_exponent']:.2f} between" in result["headline"]["text"]

    drawing = Drawing(ckx, cid, "scaling")
    assert len(drawing.marks("line")) == 1
    assert (drawing.title(-1), drawing.title(0)) == ("n (log scale)", "time (ms, log scale)")
    drawn = [
        (drawing.read(p.get("cx")), drawing.read(p.get("cy"), 0)) for p in drawing.marks("point")
    ]
    assert np.log(drawn) == pytest.approx(np.transpose([x, y + math.log(1e3)]), abs=0.02)


def test_a_power_law_that_meets_the_means_is_drawn(ckx):
    rows = [[n, t] for n in (2, 20, 200) for t in noisy(1e-6 * n**2, n)]
    cid = import_rows(ckx, "sizes", ["n", "time"], rows, "--by=n")
    assert "n to the power 2.00 (95% interval" in report(ckx, cid)[0]["headline"]["text"]
    assert len(Drawing(ckx, cid, "scaling").marks("line")) == 2


def test_settings_are_not_fitted_as_sizes(ckx):
    assert report(ckx, import_times(ckx, {1: 1, 6: 2, 9: 3}))[0]["scaling"] == []


def test_layers_and_a_programs_own_series_are_drawn(ckx):
    layers = [{"label": f"{i:02}: layer{i}", "time_s": (i + 1) / 1000} for i in range(15)]
    ckx.write("timer.json", json.dumps({"per_layer_info": layers, "loss": [4, 2, 1]}))
    command = "--cmd=sh -c 'cp timer.json \"$CKX_TIMER_FILE\"'"
    ckx("benchmark", command, "--repetitions=2", "--record_uoa=net")
    drawing = Drawing(ckx, "experiment:net", "layers")
    ends = [float(bar[0].get("x")) + float(bar[0].get("width")) for bar in drawing.marks("bar")]
    assert [drawing.read(x) for x in ends] == pytest.approx(range(15, 3, -1), abs=0.02)
    assert "the others add up to 5% of the time" in "".join(drawing.root.itertext())

    drawing = Drawing(ckx, "experiment:net", "series:loss")
    values = [drawing.read(point.get("cy"), 0) for point in drawing.marks("point")]
    assert values == pytest.approx([4, 2, 1], abs=0.01)


def test_the_keras_study_is_one_import_and_one_report(ckx, data):
    expected = json.loads((data / "keras-cntk" / "expected.json").read_text())
    cid = import_keras(ckx, data)
    result, text = report(ckx, cid)
    verdicts = {"cntk": "slower", "tensorflow": "faster", "inconclusive": "inconclusive"}
    warnings = {warning["kind"]: warning["text"] for warning in result["warnings"]}
    for page in (Page(text), rendered(report(ckx, cid, file="r.md")[1])):
        ratios = {row[1]: row[2:] for row in page.rows if set(row[4:]) & {*verdicts.values()}}
        assert ratios.keys() == expected["ratios"].keys()
        for workload, known in expected["ratios"].items():
            shown = numbers(" ".join(ratios[workload][:2]))
            assert shown == [
                float(f"{v:.3g}")
                for v in (known["tensorflow_over_cntk"], *keras_interval(data, workload))
            ]
            assert ratios[workload][2].startswith(verdicts[known["faster"]])
        assert any(
            row[:2] == ["cntk", "imdb_bidirectional_lstm"] and "149.42 to 156.49 s" in row
            for row in page.rows
        )
        assert any(warnings["steps_not_independent"] in p for p in page.texts["p"][:5])
    assert "faster in 2, slower in 4 and inconclusive in 1" in result["headline"]["text"]
    for workload in expected["ratios"]:
        assert f"means:workload-{workload}" in result["charts"]
        assert f"series:loss:workload-{workload}" in result["charts"]
    assert "series:val_acc:workload-lstm_text_generation" not in result["charts"]

    drawing = Drawing(ckx, cid, "ratios")
    dots = [drawing.read(dot.get("cx")) for dot in drawing.root.iter(f"{SVG}circle")]
    known = [ratio["tensorflow_over_cntk"] for _, ratio in sorted(expected["ratios"].items())]
    assert dots == pytest.approx(known, rel=0.002)

    drawing = Drawing(ckx, cid, "series:val_acc:workload-mnist_mlp")
    logs = [data / "keras-cntk" / f"mnist_mlp_{backend}.csv" for backend in ("cntk", "tensorflow")]
    logged = np.concatenate([np.genfromtxt(log, delimiter=",", names=True) for log in logs])
    points = drawing.marks("point")
    assert [drawing.read(p.get("cx")) for p in points] == pytest.approx(logged["epoch"], abs=0.01)
    assert [drawing.read(p.get("cy"), 0) for p in points] == pytest.approx(
        logged["val_acc"], abs=1e-4
    )


def test_every_ck_archive_gives_a_report(ckx, data):
    archives = json.loads((data / "ck" / "expected.json").read_text())["experiments"]
    zipped = {name[:-4]: known for name, known in archives.items() if name.endswith(".zip")}
    assert len(zipped) == 6
    for name, known in zipped.items():
        result, text = report(ckx, import_archive(ckx, data, name))
        page = Page(text)
        assert result["headline"]["kind"] not in ("nothing", "single"), name
        assert "means" in result["charts"]
        assert "Machine" in page.texts["dt"]
        assert not re.search(r"\(null\)|\bnan\b|\binf\b", text)
        counts = [re.match(r"(\d+) runs?$", row[-1]) for row in page.rows]
        totals = known["totals"]
        good = totals["repetitions"] - totals["compile_failed"] - totals["run_failed"]
        assert sum(int(count[1]) for count in counts if count) == good, name
        assert ("layers" in result["charts"]) == ("caffe" in name)
        if name == "ck-paper-2015":  # only two of its seven entries have times
            telling = result["headline"]["comparison"]
            assert telling["candidate"].endswith("low") and telling["baseline"].endswith("high")
            assert (telling["verdict"], round(telling["ratio"], 2)) == ("worse", 2.18)
            assert page.texts["h1"] == [result["headline"]["text"]]


def test_names_stay_text_in_every_format(ckx):
    cid = import_hostile(ckx)
    page = Page(report(ckx, cid)[1])
    assert not page.tags & {"img", "b", "i", "a"}
    assert len(page.texts["script"]) == len(page.texts["h1"]) == 1
    assert set(HOSTILE) <= set(page.texts["td"])

    result, markdown = report(ckx, cid, file="r.md")
    text, charts = re.subn(r"(?m)^!\[(\\.|[^]\\\[])*\]\(r-charts/[\w-]+\.svg\)$", "", markdown)
    page = rendered(text)
    assert charts == len(result["charts"])
    assert not page.tags & {"img", "b", "i", "a", "em", "code", "del", "script"}
    assert set(HOSTILE) <= set(page.texts["td"])

    root = Drawing(ckx, cid, "means").root
    assert {node.tag[len(SVG) :] for node in root.iter()} <= {
        "svg",
        "g",
        "title",
        "text",
        "rect",
        "path",
    }
    assert set(HOSTILE) <= {
        tip.text.split("\n")[0].removeprefix("<b>kind=") for tip in root.iter(f"{SVG}title")
    }


def test_control_characters_keep_an_svg_well_formed(ckx):
    names = ["--name=a\x1b[31m\x01", "--name=b\uffff\u202e"]
    ckx("benchmark", "--cmd=true", "--cmd=true 1", *names, "--repetitions=2", "--record_uoa=e")
    assert "a\\x1b[31m\\x01" in "".join(Drawing(ckx, "experiment:e", "means").root.itertext())


@pytest.mark.parametrize(
    "values",
    [
        [0, 0],
        [5, 5],
        [-3, 2],
        [-3, -2],
        [1e-310, 1e-308],
        [1e308, -1e308],
        [1e-200, 1e200],
        [1, 1 + 1e-13],
    ],
)
def test_extreme_values_give_finite_drawings(ckx, values):
    rows = [
        [name, step, value] for name, value in zip("ab", values, strict=True) for step in range(3)
    ]
    cid = import_rows(ckx, "odd", ["tool", "step", "score"], rows, "--by=tool")
    text = report(ckx, cid)[1]
    assert "<svg" in text
    assert not re.search(r'="[^"]*(nan|inf)', text)


@pytest.mark.parametrize(("groups", "steps"), [(2, 3000), (20, 300), (600, 2)])
def test_the_page_stays_small(ckx, groups, steps):
    rows = [
        [f"{'<&>' * 20} {group}", tool, step, *(1 + (step * k + group) % 97 for k in range(1, 8))]
        for group in range(groups)
        for tool in "ab"
        for step in range(steps)
    ]
    header = ["job", "tool", "step", "time", *"uvwxyz"]
    cid = import_rows(ckx, "large", header, rows, "--by=tool,job")
    ckx("report", cid, "--output=r.html", f"--metric={','.join(header[3:])}")
    assert (ckx.cwd / "r.html").stat().st_size < 5e6


def test_the_manuals_example_works(ckx, source):
    page = (source / "docs" / "how-to" / "look-at-results.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```", page, re.S)
    script = blocks[0] + next(block for block in blocks if "ckx report" in block)
    env = {**ckx.env, "PATH": f"{ckx.program.parent}:{ckx.env['PATH']}"}
    subprocess.run(["bash", "-ec", script], cwd=ckx.cwd, env=env, check=True)
    assert {file.suffix for file in ckx.cwd.iterdir()} == {".html", ".md", ".svg", ""}


def test_a_long_name_keeps_80_characters_in_the_headline(ckx):
    command = "true " + "x" * 100
    ckx("benchmark", f"--cmd={command}", "--repetitions=1", "--record_uoa=long")
    result = report(ckx, "experiment:long")[0]
    assert result["headline"]["text"].startswith(command[:80] + "… has a mean")


def test_each_metric_keeps_a_verdict_that_reads_like_the_headline(ckx):
    rows = [[name, t, t] for name, mean in [("old", 2), ("new", 1)] for t in noisy(mean, name)]
    cid = import_rows(ckx, "twins", ["tool", "wall_time", "user_time"], rows, "--by=tool")
    text = report(ckx, cid, "--metric=wall_time,user_time", file="r.md")[1]
    assert "new is faster than old" in text.split("## user_time")[1]


def test_a_lone_comparison_says_how_its_gate_came_out(ckx, pair):
    assert "faster, gate passed" in report(ckx, pair, "--gate=5", file="r.md")[1]


def test_a_variant_with_failed_runs_keeps_its_counts_and_figures(ckx):
    rows = [[2, "ok"], [4, "ok"], [9, "failed"]]
    cid = import_rows(ckx, "broken", ["time", "status"], rows)
    text = report(ckx, cid, file="r.md")[1]
    assert "| 2 runs, 1 failed |" in text
    assert "| time | 3.00 s |" in text


def test_changes_are_shown_side_by_side_whatever_the_units(ckx):
    plan = {
        "cmd": "echo t={n} u={n}0",
        "extract": {"t_s": r"t=(\d+)", "u_bytes": r"u=(\d+)"},
        "vary": {"n": [1, 2]},
        "repetitions": 2,
        "side_by_side": {"T": "t_*", "U": "u_*"},
        "unit": {"t_s": "s", "u_bytes": "B"},
    }
    ckx.write("plan.json", json.dumps({"dict": {"plan": plan}}))
    ckx("add", "experiment:plan", "@plan.json")
    ckx("run", "experiment:plan", "--record_uoa=mixed")
    assert ["2", "+100.0%", "+100.0%"] in Page(report(ckx, "experiment:mixed")[1]).rows


def test_a_factor_that_the_first_comparison_lacks_still_has_a_column(ckx):
    for more in [], ["--vary=env.size=1,2"]:
        arguments = ["--cmd=true {tool}", "--vary=tool=a,b", *more, "--repetitions=2"]
        ckx("benchmark", *arguments, "--record_uoa=uneven")
    rows = Page(report(ckx, "experiment:uneven", "--by=tool")[1]).rows
    assert "size" in next(row for row in rows if "ratio" in row)
