"""Reports as a reader gets them, in headless Chromium."""

import base64
import json
import pathlib
import re
import subprocess

import pytest
from report_support import HOSTILE
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from verdict_support import keras_interval

pytestmark = pytest.mark.unsanitized

STUDIES = ["kernel_cache", "keras", "flag_search"]
LAYOUT_FAULTS = pathlib.Path(__file__).with_name("layout_faults.js").read_text()
DESKTOP = 1280
PHONE = 390


def set_width(browser, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def visit(browser, page):
    set_width(browser, DESKTOP)
    for log in ("browser", "performance"):
        browser.get_log(log)
    browser.get(page.as_uri())


def unfold(browser):
    browser.execute_script("for (const d of document.querySelectorAll('details')) d.open = true")


def requests(browser):
    events = [json.loads(line["message"])["message"] for line in browser.get_log("performance")]
    sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
    return [event["params"]["request"]["url"] for event in sent]


def shown(browser, selector):
    matches = "[...document.querySelectorAll(arguments[0])]"
    return browser.execute_script(f"return {matches}.filter(e => e.getClientRects()[0])", selector)


def use_mouse(browser, element, *events):
    """At the element's middle, once the scrolling that brings it into view is over."""
    x, y = browser.execute_async_script(
        """const [element, done] = arguments;
        element.scrollIntoView({block: "center"});
        const box = element.getBoundingClientRect();
        const middle = [box.x + box.width / 2, box.y + box.height / 2];
        requestAnimationFrame(() => requestAnimationFrame(() => done(middle)));""",
        element,
    )
    for event in events:
        button = {} if event == "mouseMoved" else {"button": "left", "clickCount": 1}
        browser.execute_cdp_cmd(
            "Input.dispatchMouseEvent", {"type": event, "x": x, "y": y, **button}
        )


def click(browser, element):
    use_mouse(browser, element, "mousePressed", "mouseReleased")


def tip_over(browser, element):
    use_mouse(browser, element, "mouseMoved")
    return browser.find_element(By.ID, "tip").text


def column(browser, table, index):
    script = "return [...arguments[0].tBodies[0].rows].map(r => r.cells[arguments[1]].textContent)"
    return browser.execute_script(script, table, index)


@pytest.mark.parametrize("name", [*STUDIES, "hostile", "long_commands", "profiled"])
def test_a_page_is_quiet_and_legible_at_every_width(browser, request, name):
    page = request.getfixturevalue(name)
    visit(browser, page)
    unfold(browser)
    for width in (DESKTOP, 990, 640, 375, 330):
        set_width(browser, width)
        layout = browser.execute_script(LAYOUT_FAULTS)
        assert layout["faults"] == [], width
        assert layout["labels"] > 30
    assert browser.get_log("browser") == []
    assert requests(browser) == [page.as_uri()]


def test_the_layout_check_sees_labels_that_collide(browser, hostile):
    visit(browser, hostile)
    browser.execute_script("document.querySelector('svg').setAttribute('font-size', 40)")
    assert any("overlaps" in fault for fault in browser.execute_script(LAYOUT_FAULTS)["faults"])


def test_the_policy_stops_markup_that_is_not_the_pages_own(browser, hostile, tmp_path):
    tampered = tmp_path / "tampered.html"
    tampered.write_text(hostile.read_text().replace("<main>", f"<main>{HOSTILE[0]}"))
    visit(browser, tampered)
    assert browser.title == "hostile"
    assert "Content Security Policy" in browser.get_log("browser")[0]["message"]


def test_hostile_names_stay_text(browser, hostile):
    visit(browser, hostile)
    assert browser.title == "hostile"
    assert browser.find_elements(By.CSS_SELECTOR, "img, b, i, a") == []
    assert column(browser, shown(browser, "main > .table table")[0], 0) == HOSTILE
    for name, row in zip(HOSTILE, shown(browser, "#means .row"), strict=True):
        assert name in tip_over(browser, row)
    assert browser.find_elements(By.CSS_SELECTOR, "#tip *") == []


def test_hovering_shows_values(browser, keras, flag_search, data):
    visit(browser, keras)
    low, high = keras_interval(data, "imdb_bidirectional_lstm")
    assert f"1.82× the time (95% interval {low:.2f} to {high:.2f})" in tip_over(
        browser, shown(browser, "#ratios .row")[1]
    )
    logged = (data / "keras-cntk" / "mnist_mlp_cntk.csv").read_text().splitlines()[1].split(",")
    first = shown(browser, "[id='series:val_acc:workload-mnist_mlp'] .point")[0]
    assert tip_over(browser, first) == f"cntk\nepoch 0: {logged[-1]}"
    assert tip_over(browser, browser.find_element(By.TAG_NAME, "h1")) == ""

    visit(browser, flag_search)
    points = shown(browser, "#ranking .point")
    assert len(points) == 102
    assert "mean 30.6 ms, 3 runs" in tip_over(browser, points[0])


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("keras", "series:val_acc:workload-mnist_mlp"),
        ("kernel_cache", "means"),
        ("kernel_cache", "calls"),
    ],
)
def test_the_legend_toggles_a_series(browser, request, name, figure):
    visit(browser, request.getfixturevalue(name))
    marks = [f"[id='{figure}'] [data-series='{series}']" for series in (0, 1)]
    before = [len(shown(browser, each)) for each in marks]
    key = shown(browser, f"[id='{figure}'] .key")[0]
    click(browser, key)
    assert all(before)
    assert [len(shown(browser, each)) for each in marks] == [0, before[1]]
    ActionChains(browser).send_keys(Keys.ENTER).perform()
    assert [len(shown(browser, each)) for each in marks] == before


def read_off(browser, figure, along, places):
    """The values at these places on the screen, by the labels of the axis that is in sight."""
    ticks = [
        (line.rect[along], float(label.text))
        for axis in shown(browser, f"#{figure} .axis")[:1]
        for line, label in zip(
            axis.find_elements(By.CSS_SELECTOR, "path"),
            axis.find_elements(By.CSS_SELECTOR, "path + text"),
            strict=True,
        )
        if re.fullmatch(r"[\d.]+", label.text)
    ]
    (a, first), (b, last) = ticks[0], ticks[-1]
    if along == "y":
        return [first * (last / first) ** ((y - a) / (b - a)) for y in places]
    return [first + (last - first) * (x - a) / (b - a) for x in places]


def hide(browser, figure, name):
    (key,) = [key for key in shown(browser, f"#{figure} .key") if name in key.text]
    click(browser, key)


def ends_of(browser, selector):
    return [box.rect["x"] + box.rect["width"] for box in shown(browser, selector)]


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_hiding_a_series_fits_the_axis_to_the_rest(browser, made_up_study, width):
    visit(browser, made_up_study)
    set_width(browser, width)
    before = ends_of(browser, "#means .bar rect")
    hide(browser, "means", "slow")
    ends = ends_of(browser, "#means .bar rect")
    # The axis stays in seconds.
    assert read_off(browser, "means", "x", ends) == pytest.approx([0.02, 0.04, 0.08], abs=0.001)
    assert max(ends) == pytest.approx(max(before), rel=0.01)
    hide(browser, "means", "slow")
    assert ends_of(browser, "#means .bar rect") == before

    hide(browser, "scaling", "slow")
    middles = [p.rect["y"] + p.rect["height"] / 2 for p in shown(browser, "#scaling .point")]
    assert read_off(browser, "scaling", "y", middles) == pytest.approx([0.02, 0.04, 0.08], rel=0.03)
    assert browser.execute_script(LAYOUT_FAULTS)["faults"] == []
    assert browser.get_log("browser") == []


def test_hiding_a_part_stacks_the_others_again(browser, made_up_study):
    visit(browser, made_up_study)
    start = shown(browser, "#parts [data-series] rect")[0].rect["x"]
    hide(browser, "parts", "load")
    boxes = shown(browser, "#parts [data-series] rect")
    assert [box.rect["x"] for box in boxes] == pytest.approx([start] * 6, abs=0.1)
    ends = read_off(browser, "parts", "x", ends_of(browser, "#parts [data-series] rect"))
    assert ends == pytest.approx([0.005, 0.25, 0.01, 0.5, 0.02, 1], abs=0.003)
    assert shown(browser, "#parts .row")[-1].text.endswith("\n1 s")


def test_a_phone_has_the_answer_first_and_says_which_tables_scroll(browser, made_up_study):
    visit(browser, made_up_study)
    assert shown(browser, ".sideways") == []
    set_width(browser, PHONE)
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    tables = shown(browser, "main > .table")
    wide = [t for t in tables if t.get_property("scrollWidth") > t.get_property("clientWidth")]
    assert wide
    assert shown(browser, "main > .sideways:not([hidden]) + .table") == wide
    assert shown(browser, "h2")[0].rect["y"] < 800
    assert [key.text.count("…") for key in shown(browser, "#scaling .key")] == [0, 0]


@pytest.mark.parametrize("name", STUDIES)
def test_tables_sort_by_value_whatever_the_unit(browser, request, name):
    visit(browser, request.getfixturevalue(name))
    table = shown(browser, "main > .table table")[0]
    headings = table.find_elements(By.CSS_SELECTOR, "th span")
    index = [heading.text for heading in headings].index("sd")
    units = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
    rows = sorted(column(browser, table, 0))
    for descending in (False, True):
        click(browser, headings[index])
        cells = [cell.split() for cell in column(browser, table, index)]
        values = [float(number) * units[unit] for number, unit in cells]
        assert values == sorted(values, reverse=descending)
    assert sorted(column(browser, table, 0)) == rows


def test_the_timeline_shows_one_runs_calls(browser, kernel_cache, author):
    visit(browser, kernel_cache)
    assert "Which is fastest?" in [p.text for p in shown(browser, ".preface")]

    cid = "experiment:kernel-cache-results"
    timeline = author.json("report", cid, "--output=t.svg")["timelines"][0]
    lanes = {lane["name"]: lane for lane in timeline["lanes"]}
    (run,) = [
        row
        for row in author.rows(cid)
        if row["round"] == timeline["round"]
        and timeline["variant"] == f"cache={row['cache']}, policy={row['policy']}"
    ]
    calls = [lane for lane in lanes.values() if lane["kind"] != "device"]
    counted = sum(v for k, v in run.items() if k.startswith("opencl.cl") and k.endswith(".count"))
    assert sum(span["count"] for lane in calls for span in lane["spans"]) == counted
    assert "commands on the device" in lanes

    # Only the longest calls get a row of their own, and which those are depends on the machine.
    times = {k.split(".")[1]: v for k, v in run.items() if re.fullmatch(r"opencl\.cl\w+\.time", k)}
    longest = max(times, key=times.get)
    assert lanes[longest]["busy"] == pytest.approx(times[longest])
    rows = [row for row in shown(browser, "#timeline .row") if longest in row.text]
    tip = tip_over(browser, rows[0].find_element(By.CSS_SELECTOR, "[data-series]"))
    assert tip.startswith(f"{longest} × {lanes[longest]['spans'][0]['count']}\n")


@pytest.mark.parametrize("name", STUDIES)
def test_a_page_reads_without_scripts(browser, request, name):
    page = request.getfixturevalue(name)
    visit(browser, page)
    labels = browser.execute_script(LAYOUT_FAULTS)["labels"]
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        visit(browser, page)
        assert browser.find_elements(By.ID, "tip") == []
        assert browser.execute_script(LAYOUT_FAULTS) == {"faults": [], "labels": labels}
        assert browser.find_elements(By.CSS_SELECTOR, ".row > title")
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


def test_print_has_every_row_under_its_headings(browser, flag_search):
    visit(browser, flag_search)
    pdf = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()
    assert len(re.findall(r"3 runs$", text, re.M)) == 102
    assert text.count("Each variant against -O3") == 1
    assert all("median" in page for page in text.split("\f") if "3 runs\n" in page)


def flame_frames(browser, selector=".frame"):
    frames = shown(browser, f"#flame {selector}")
    return [(frame.get_attribute("data-tip").partition("\n")[0], frame) for frame in frames]


def width_of(frame):
    return float(frame.find_element(By.TAG_NAME, "rect").get_attribute("width"))


def test_a_flame_graph_colours_only_what_is_shown_to_change(browser, profiled):
    visit(browser, profiled)
    ((name, frame),) = flame_frames(browser, ".frame:not([data-series='7'])")
    assert name == "parse_number"
    assert re.search(r"\+(39|40|41)\.\d ms in itself", tip_over(browser, frame))
    # It takes a mean of 60 ms, of 220 ms.
    assert width_of(frame) / width_of(dict(flame_frames(browser))["main"]) == pytest.approx(
        60 / 220, abs=0.01
    )
    assert HOSTILE[0] in dict(flame_frames(browser))
    assert browser.title == "profiled"


def test_a_flame_graph_can_be_zoomed_and_searched(browser, profiled):
    visit(browser, profiled)
    frames = dict(flame_frames(browser))
    whole = width_of(frames["main"])
    click(browser, frames["sort"])
    assert [name for name, _ in flame_frames(browser)] == ["main", "sort", "compare"]
    assert width_of(frames["sort"]) == pytest.approx(whole)
    assert width_of(frames["compare"]) / whole == pytest.approx(18 / 58, abs=0.01)
    click(browser, browser.find_element(By.CSS_SELECTOR, "#flame button"))
    assert len(flame_frames(browser)) == 13

    browser.find_element(By.CSS_SELECTOR, "#flame input").send_keys("PARSE")
    assert [name for name, _ in flame_frames(browser, ".found")] == ["parse_number"] * 2
    share = browser.find_element(By.CSS_SELECTOR, "#flame output").text
    assert float(share.partition("%")[0]) == pytest.approx(100 * 80 / 220, abs=1)
    assert browser.get_log("browser") == []
