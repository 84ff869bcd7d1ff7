"""Charts as PDFs, tables for LaTeX, labels, and the charts that Markdown links."""

import json
import os
import re
import shutil
import subprocess
import urllib.parse
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import scipy.stats
from driver import skip_unless_ci
from report_support import HOSTILE, import_hostile, import_rows, noisy
from test_docs import blocks
from test_report import Drawing, Page, import_times, rendered

MEANS = {"old": 0.2, "new": 0.1, "other": 0.4}
PRINTED = ["--cmd=echo {t}", "--extract=execution_time=(.+)", "--repetitions=3", "--record_uoa=e"]


@pytest.fixture
def times(ckx):
    return import_times(ckx, MEANS)


def tool(ckx, *words):
    if not shutil.which(words[0]):
        skip_unless_ci(f"{words[0]} is not installed")
    done = subprocess.run(words, cwd=ckx.cwd, capture_output=True, text=True, errors="replace")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout[-2000:]
    return done.stdout


def pdf_text(ckx, file):
    return tool(ckx, "pdftotext", "-layout", file, "-")


def typeset(ckx, body, preamble=""):
    """The text of a page that LaTeX makes without an error or a bitmap font."""
    ckx.write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\pdfpagewidth=30cm\pdfpageheight=90cm\textheight=80cm"
        rf"{preamble}\begin{{document}}{body}\end{{document}}",
    )
    tool(ckx, "pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex")
    assert "Missing character" not in (ckx.cwd / "paper.log").read_text(errors="replace")
    assert "Type 3" not in tool(ckx, "pdffonts", "paper.pdf")
    return pdf_text(ckx, "paper.pdf")


def table_rows(ckx, *arguments):
    ckx("report", *arguments, "--output=t.tex")
    body = (ckx.cwd / "t.tex").read_text().split("\\midrule\n")[1].split("\\bottomrule")[0]
    return [line.removesuffix(" \\\\").split(" & ") for line in body.splitlines()]


def figures(cell):
    return [float(number) for number in re.findall(r"[\d.]+", cell)]


def svg_texts(ckx, *arguments):
    ckx("report", *arguments, "--output=c.svg")
    return [node.text for node in ET.parse(ckx.cwd / "c.svg").iterfind(".//{*}text")]


@pytest.mark.parametrize("flags, points", [([], 240), (["--width=17.78cm"], 504)])
def test_a_pdf_has_its_width_embedded_fonts_and_text_of_8_points(ckx, times, flags, points):
    result = ckx.json("report", times, "--output=c.pdf", "--title=Three tools", *flags)
    assert result["format"] == "pdf" and "intervals" in result["caption"]
    info = tool(ckx, "pdfinfo", "c.pdf")
    assert re.search(r"Pages: +1\n", info) and re.search(rf"Page size: +{points} x", info)

    fonts = tool(ckx, "pdffonts", "c.pdf").splitlines()[2:]
    assert fonts
    for font in fonts:
        assert font.split()[-5:-2] == ["yes"] * 3 and not re.search("Type 3|Serif", font)
    page = ET.fromstring(tool(ckx, "pdftohtml", "-xml", "-stdout", "-zoom", "1", "-i", "c.pdf"))
    assert {font.get("size") for font in page.iter("fontspec")} == {"8"}
    texts = list(page.iter("text"))
    assert {"Three tools", "new", "other"} <= {"".join(text.itertext()) for text in texts}
    for text in texts:
        assert 0 <= int(text.get("left")) <= points + 1 - int(text.get("width"))
    assert tool(ckx, "pdfimages", "-list", "c.pdf").count("\n") == 2


def test_markup_in_names_is_text_in_a_pdf(ckx):
    cid = import_hostile(ckx)
    ckx("report", cid, "--output=c.pdf", "--chart=means", "--width=12in", "--title=</svg>&")
    text = pdf_text(ckx, "c.pdf")
    assert "</svg>&" in text and HOSTILE[0] in text and HOSTILE[2] in text


def test_missing_fonts_are_told(ckx, times):
    # No font has this one, which Unicode has not assigned.
    assert "no font here has" in ckx("report", times, "--output=c.pdf", "--title=\U00050000").stderr
    empty = {"FONTCONFIG_FILE": str(ckx.write("fonts.conf", "<fontconfig></fontconfig>"))}
    assert "needs a font" in ckx.error("report", times, "--output=d.pdf", env=empty)
    assert not (ckx.cwd / "d.pdf").exists()


def test_ckx_itself_loads_no_library_for_drawing(ckx):
    assert not re.search("cairo|rsvg|fontconfig", tool(ckx, "ldd", str(ckx.program)))


@pytest.mark.parametrize("file", ["a.pdf", "a.tex"])
def test_only_an_unedited_file_is_replaced(ckx, times, file):
    path = ckx.cwd / file
    ckx("report", times, f"--output={file}")
    first = path.read_bytes()
    ckx("report", times, f"--output={file}", "--title=Other")
    assert path.read_bytes() != first
    ckx("report", times, f"--output={file}")
    assert path.read_bytes() == first
    for edited in (first + b"% mine\n", first.replace(b"1", b"2", 1), b"mine"):
        path.write_bytes(edited)
        assert "--overwrite" in ckx.error("report", times, f"--output={file}")
        assert path.read_bytes() == edited
    ckx("report", times, f"--output={file}", "--overwrite")
    assert path.read_bytes() == first


def test_the_table_has_the_means_and_ratios_with_their_intervals(ckx, times):
    rows = table_rows(ckx, times)
    assert [row[0] for row in rows] == list(MEANS)
    assert "mean (ms)" in (ckx.cwd / "t.tex").read_text()
    base = np.mean(noisy(MEANS["old"], "old"))
    for name, mean, interval, ratio, ratio_interval in rows:
        sample = np.array(noisy(MEANS[name], name))
        due = scipy.stats.t.interval(0.95, 5, sample.mean(), scipy.stats.sem(sample))
        assert float(mean) == pytest.approx(sample.mean() * 1e3, abs=0.5)
        assert figures(interval) == pytest.approx(np.array(due) * 1e3, abs=0.5)
        if name == "old":
            assert (ratio, ratio_interval) == ("base", "")
        else:
            assert float(ratio) == pytest.approx(sample.mean() / base, rel=0.005)
            assert figures(ratio_interval)[0] < float(ratio) < figures(ratio_interval)[1]


def test_any_name_is_text_in_latex(ckx):
    # How each reads back; Computer Modern draws its underscore as a rule.
    names = {
        r"\input{/absent} 50% #1 & $x": r"\input{/absent} 50% #1 & $x",
        "[1pt] <a|b>": "[1pt] <a|b>",
        '*--all "q"': '*--all "q"',
        r"}\end{tabular}\\": r"}\end{tabular}\\",
        "日 \U0001f600 я þ": "[U+65E5] [U+1F600] [U+044F] [U+00FE]",
        "ß ø × ±": "ß ø × ±",
    }
    awkward = [
        *HOSTILE,
        "".join(map(chr, range(33, 127))),
        "".join(map(chr, range(0xA1, 0x130))),
        "^^5cinput^^M ?` !` \u202e\u0301 \t a\nb",
        "αβγδεηθλμπρστφωΔΣΩ ≤≥≈→∞†‡−–—‘’“”…",
    ]
    for index, levels in enumerate([list(names), awkward]):
        rows = [[name, t] for name in levels for t in noisy(1, name)]
        cid = import_rows(ckx, f"n{index}", ["a_%#", "time"], rows, "--by=a_%#")
        ckx("report", cid, f"--output=t{index}.tex", r"--title=日 \bye & 5%", "--rename=time=^_^")
        assert (ckx.cwd / f"t{index}.tex").read_text().isascii()
    text = typeset(ckx, r"\listoftables\input{t0}\input{t1}")
    for shown in [*names.values(), r"[U+65E5] \bye & 5%"]:
        assert shown.replace(" ", "") in text.replace(" ", "")
    # The second pass reads the captions back.
    typeset(ckx, r"\listoftables\input{t0}\input{t1}")


def test_a_chart_and_a_table_fit_a_column(ckx, times):
    ckx("report", times, "--output=c.pdf")
    ckx("report", times, "--output=t.tex")
    ckx("report", times, "--output=long.tex", "--rename=new=/a/long/path --and=" + "abcdef" * 9)
    body = r"\parindent=0pt\includegraphics{c}\par\input{t}\par\input{long}"
    text = typeset(ckx, body, r"\textwidth=241.15pt")
    assert "Overfull" not in (ckx.cwd / "paper.log").read_text()
    assert "faster" in text and "base" in text


def test_a_variant_that_failed_a_check_is_marked_and_has_no_ratio(ckx):
    checks = '--checks=[{"metric": "execution_time", "min": 1}]'
    ckx("benchmark", *PRINTED, "--vary=t=4,2,0.5", checks, status=1)
    _, good, bad = table_rows(ckx, "e")
    assert good[3] == "0.500" and "dagger" not in good[0]
    assert "dagger" in bad[0] and bad[1:] == ["{--}"] * 4
    assert "Not compared: it failed" in (ckx.cwd / "t.tex").read_text()


def test_a_variant_that_does_not_do_the_work_is_marked(ckx):
    script = ckx.write("time.sh", "[ $1 = lazy ] && echo 0.1 || echo $2\n")
    plan = {
        "cmd": f"sh {script.name} {{kind}} {{n}}",
        "vary": {"kind": ["honest", "lazy"], "n": [1, 10, 100]},
        "extract": {"execution_time": "(.+)"},
        "repetitions": 2,
        "scaling": [{"against": "n", "min": 0.5}],
    }
    ckx.add("experiment:p", {"plan": plan})
    cid = ckx.json("run", "experiment:p")["experiment"]
    rows = table_rows(ckx, cid)
    assert ["dagger" in row[0] for row in rows] == [False] * 3 + [True] * 3
    assert all(len(row) == 4 for row in rows), "there is no ratio"
    assert "(invalid) lazy" in svg_texts(ckx, cid, "--against=n")
    brief = ckx("report", cid, "--brief").stdout
    assert "faster" not in brief and brief.count("| invalid |") == 3


LABELS = ["--title=Our tools", "--rename=old=Ours", "--rename=new=Theirs", "--order=other,new"]


def test_labels_reach_every_output(ckx, times):
    for file in ("r.html", "r.md"):
        ckx(
            "report", times, f"--output={file}", *LABELS, "--chart=means", "--x_label=Seconds spent"
        )
        text = (ckx.cwd / file).read_text()
        page = rendered(text) if file == "r.md" else Page(text)
        assert "Our tools" in text
        firsts = [row[0] for row in page.rows if row and row[0] in ("Ours", "Theirs", "other")]
        assert firsts[-3:] == ["other", "Theirs", "Ours"]
    assert "Seconds spent (ms)" in (ckx.cwd / "r.html").read_text()
    assert "Seconds spent (ms)" in (ckx.cwd / "r-charts/means.svg").read_text()
    assert "Seconds spent" not in (ckx.cwd / "r-charts/ratios.svg").read_text()

    texts = svg_texts(ckx, times, *LABELS, "--chart=means")
    assert [text for text in texts if text.isalpha()] == ["other", "Theirs", "Ours"]
    assert texts[0] == "Our tools"
    ckx("report", times, "--output=c.pdf", *LABELS, "--x_label=Cost")
    assert re.search(r"Our tools.*other.*Theirs.*Cost \(×", pdf_text(ckx, "c.pdf"), re.S)

    rows = table_rows(ckx, times, *LABELS, "--rename=tool=Program", "--rename=time=Time")
    assert [(row[0], row[3] == "base") for row in rows] == [
        ("other", False),
        ("Theirs", False),
        ("Ours", True),
    ]
    tex = (ckx.cwd / "t.tex").read_text()
    assert r"\caption{Our tools}" in tex and "Program & Time (ms)" in tex
    brief = ckx("report", times, "--brief", *LABELS, "--gate=5", "--rename=other=Slow", status=3)
    assert brief.stdout.startswith("### Gate tripped: Our tools\nThe time of Slow is more than")


def test_names_can_be_swapped_and_levels_may_hold_an_equals_sign(ckx):
    cid = import_times(ckx, {"-DX=1": 0.1, "a": 0.2, "b": 0.3})
    flags = ["--rename=-DX=1=x=y", "--rename=a=b", "--rename=tool=b=a"]
    assert [row[0] for row in table_rows(ckx, cid, *flags)] == ["x=y", "b", "a"]


def test_the_manuals_plan_labels_its_reports(ckx, source):
    ckx.add("experiment:p", json.loads(blocks(source, "how-to/write-a-paper.md", "json")[0]))
    cid = ckx.json("run", "experiment:p")["experiment"]
    assert [row[0] for row in table_rows(ckx, cid)] == ["fastest", "default", "best"]
    texts = svg_texts(ckx, cid, "--chart=means")
    assert texts[0] == "Compressing a shell"
    assert any(text.startswith("Time to compress (") for text in texts)

    rows = table_rows(ckx, cid, "--title=", "--rename=9=slowest", "--order=9")
    assert [row[0] for row in rows] == ["slowest", "default", "fastest"]
    assert "caption" not in (ckx.cwd / "t.tex").read_text()
    assert ckx("report", cid, "--where=level=6,1", "--output=t.tex").stderr == ""


def test_a_plans_labels_are_checked(ckx):
    for index, (report, message) in enumerate(
        [
            ({"titel": "x"}, "titel"),
            ({"rename": {"a": 1}}, "needs a name"),
            ({"axes": {"means": "x"}}, "report: axes: means"),
            ({"axes": {"means": {"z": "x"}}}, "report: axes: means"),
        ]
    ):
        ckx.add(f"experiment:p{index}", {"plan": {"cmd": "true", "report": report}})
        assert message in ckx.error("run", f"experiment:p{index}")
    plan = {"cmd": "true", "repetitions": 2, "report": {"rename": {"absent": "x"}}}
    ckx.add("experiment:q", {"plan": plan})
    cid = ckx.json("run", "experiment:q")["experiment"]
    assert 'these runs have no "absent"' in ckx("report", cid, "--output=t.tex").stderr


def test_labels_are_as_anonymous_as_the_rest(ckx):
    home = {"HOME": "/home/somebody"}
    cid = import_times(ckx, {"/home/somebody/a": 0.1, "/home/somebody/b": 0.2})
    flags = ["--rename=/home/somebody/a=First", "--title=In /home/somebody/c"]
    ckx("report", cid, "--output=t.tex", *flags, env=home)
    text = (ckx.cwd / "t.tex").read_text()
    assert "First" in text and "somebody" not in text


def test_bad_flags_write_nothing(ckx, times):
    before = os.listdir(ckx.cwd)
    for flags, message in [
        (["--output=a.pdf", "--rename=nwe=x"], "did you mean new"),
        (["--output=a.pdf", "--rename=new"], "OLD=NEW"),
        (["--output=a.md", "--rename=new=old"], "would both be called"),
        (["--output=a.md", "--rename=new=x", "--rename=old=x"], "would both be called"),
        (["--output=a.tex", "--order=new,absent"], 'no level "absent"'),
        (["--output=a.tex", "--order=new", "--sort=time"], "one or the other"),
        (["--output=a.tex", "--x_label=x"], "no chart"),
        (["--output=a.pdf", "--y_label=y"], "has no y axis"),
        (["--output=a.pdf", "--against=tool"], "is not a number"),
        (["--output=a.pdf", "--against=size"], "there are tool"),
        (["--output=a.pdf", "--width=85"], "--width must be"),
        (["--output=a.pdf", "--width=nanmm"], "--width must be"),
        (["--output=a.svg", "--width=85mm"], "goes with"),
        (["--output=a.pdf", "--brief"], "is Markdown"),
    ]:
        assert message in ckx.error("report", times, *flags, status=2)
    assert os.listdir(ckx.cwd) == before


def test_a_rate_is_drawn_against_its_size(ckx):
    rates = {
        (kind, n): k * n / (n + 100) for kind, k in (("a", 2), ("b", 5)) for n in (1000, 10, 100)
    }
    rows = [[*key, rate * 1e9 * f] for key, rate in rates.items() for f in (0.99, 1, 1.01)]
    cid = import_rows(ckx, "r", ["kind", "n", "bytes_per_second"], rows, "--by=kind,n")
    flags = ["--against=n", "--x_label=Size", "--y_label=Rate"]
    drawing = Drawing(ckx, cid, "against", *flags)
    assert (drawing.title(0), drawing.title(-1)) == ("Rate (GB/s)", "Size (log scale)")
    read = [
        (drawing.read(p.get("cx")), drawing.read(p.get("cy"), 0)) for p in drawing.marks("point")
    ]
    due = [(n, rate) for (_, n), rate in sorted(rates.items())]
    assert np.array(read) == pytest.approx(np.array(due), rel=0.02, abs=0.02)
    assert "Rate (GB/s)" in svg_texts(ckx, cid, *flags)


def linked_charts(path):
    page = subprocess.check_output(["cmark-gfm", path], text=True)
    return [
        path.parent / urllib.parse.unquote(link) for link in re.findall('<img src="(.*?)"', page)
    ]


def test_markdown_links_its_charts(ckx):
    (ckx.cwd / "out").mkdir()
    result = ckx.json("report", import_hostile(ckx), "--output=out/a (b) #1.md")
    charts = linked_charts(ckx.cwd / "out/a (b) #1.md")
    assert len(set(charts)) == len(result["charts"]) > 2
    assert set(charts) == set((ckx.cwd / "out/a (b) #1-charts").iterdir())
    assert {ET.parse(chart).getroot().tag for chart in charts} == {
        "{http://www.w3.org/2000/svg}svg"
    }


def test_markdown_spares_the_users_files(ckx, times):
    report, folder = ckx.cwd / "r.md", ckx.cwd / "r-charts"
    ckx.write("r-charts", "mine")
    assert "not a folder" in ckx.error("report", times, "--output=r.md", "--overwrite")
    folder.unlink()

    mine = ckx.write("r-charts/means.svg", "mine")
    assert "r-charts/means.svg exists" in ckx.error("report", times, "--output=r.md")
    assert not report.exists() and os.listdir(folder) == ["means.svg"]
    assert mine.read_text() == "mine"

    ckx("report", times, "--output=r.md", "--overwrite")
    ckx("report", times, "--output=r-charts/apart.svg")
    ckx("report", times, "--output=r.md", "--where=tool=old")
    assert sorted(os.listdir(folder)) == ["apart.svg", "means.svg"]

    ckx("report", times, "--output=r.md")
    edited = ckx.write("r-charts/ratios.svg", (folder / "ratios.svg").read_text() + " ")
    ckx("report", times, "--output=r.md", "--where=tool=old")
    assert edited.exists()
