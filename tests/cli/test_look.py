"""Filtering, grouping and sorting in show, compare and export."""

import re

import pytest

GRID = "experiment:grid"
SIZES = (2, 10, 100)


@pytest.fixture
def grid(ckx):
    """The time is size + epoch on the cpu, and 5 + epoch on the gpu."""
    rows = [
        f"{device},{size},{epoch},{(size if device == 'cpu' else 5) + epoch},{epoch / 10},v1\n"
        for device in ("cpu", "gpu")
        for size in SIZES
        for epoch in range(3)
    ]
    log = ckx.write("grid.csv", "device,size,epoch,time,acc,build\n" + "".join(rows))
    ckx("import", log, "--by=device,size", "--record_uoa=grid")
    return ckx


def means(ckx, *flags):
    variants = ckx.json("show", GRID, *flags)["variants"]
    return [(*v["factors"].values(), v["metrics"]["time"]["mean"]) for v in variants]


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["size=10"], [("cpu", "10", 11), ("gpu", "10", 6)]),
        (["size>2", "device!=gpu"], [("cpu", "10", 11), ("cpu", "100", 101)]),
        (["size=2,100", "Device = g*"], [("gpu", "2", 6), ("gpu", "100", 6)]),
        (["device~cp", "size<10", "build=v1"], [("cpu", "2", 3)]),
        (["device!~cp", "size>=100"], [("gpu", "100", 6)]),
        (["time<=3"], [("cpu", "2", 3)]),
        (["time>100", "epoch>0"], [("cpu", "100", 101.5)]),
        (["repetition=0", "time<5"], [("cpu", "2", 2)]),
    ],
)
def test_where(grid, conditions, expected):
    assert means(grid, *(f"--where={condition}" for condition in conditions)) == expected


def test_compare_after_where_finds_another_factor(grid):
    comparisons = grid.json("compare", GRID, "--where=device=cpu")["comparisons"]
    assert [c["ratio"] for c in comparisons] == pytest.approx([11 / 3, 101 / 3])


@pytest.mark.parametrize(
    ("flag", "status", "cause"),
    [
        ("--where=sise=2", 2, "did you mean size"),
        ("--where=size", 2, "NAME=VALUE"),
        ("--where=time<fast", 2, "number"),
        ("--where=size=3", 16, "nothing is left"),
        ("--group=time", 2, "not one"),
        ("--sort=-nothing", 2, '"nothing"'),
    ],
)
@pytest.mark.parametrize("command", ["show", "export"])
def test_mistakes_are_explained(grid, command, flag, status, cause):
    assert cause in grid.error(command, GRID, flag, status=status)


def test_group_pools_and_says_so(grid):
    findings = grid.json("compare", GRID, "--group=device")
    assert findings["comparisons"][0]["ratio"] == pytest.approx(6 / (115 / 3))
    assert "pooled" in [warning["kind"] for warning in findings["warnings"]]
    rows = [row for row in grid.csv(GRID, "--group=device") if row["metric"] == "time"]
    assert [(row["device"], row["n"], row["max"]) for row in rows] == [
        ("cpu", "9", "102"),
        ("gpu", "9", "7"),
    ]


def test_sort_changes_the_order_and_not_the_baseline(grid):
    assert [level for _, level, _ in means(grid, "--sort=-size")][::2] == ["100", "10", "2"]
    assert [mean for *_, mean in means(grid, "--sort=time")] == [3, 6, 6, 6, 11, 101]
    plain, ordered = (grid.json("compare", GRID, *flag) for flag in ([], ["--sort=-device"]))
    assert ordered["comparisons"] == plain["comparisons"]


def test_export_filters_and_sorts_rows(grid):
    rows = grid.rows(GRID, "--where=time<5", "--sort=-time")
    assert [(row["time"], row["epoch"], row["repetition"]) for row in rows] == [
        (4, 2, 2),
        (3, 1, 1),
        (2, 0, 0),
    ]
    series = grid.rows(GRID, "--series", "--where=time=102")
    assert [(r["metric"], r["step"], r["value"]) for r in series] == [
        ("time", 2, 102),
        ("acc", 2, 0.2),
    ]


def test_recorded_runs_keep_their_pairs_and_series_unless_pooled(ckx):
    plan = ["--cmd=echo x={a} x={b}", "--vary=a=1,2", "--vary=b=3,4", r"--extract=x=x=(\d)"]
    ckx("benchmark", *plan, "--repetitions=3", "--baseline=2", "--record_uoa=own")
    narrow = ["--where=b=4", "--where=repetition>0"]
    kept = ckx.json("compare", "experiment:own", *narrow)
    assert {(c["paired"], c["n"], c["baseline"]) for c in kept["comparisons"]} == {
        (True, 2, "a=2, b=4")
    }
    series = ckx.rows("experiment:own", "--series", *narrow, "--where=a=1")
    assert [(row["repetition"], row["value"]) for row in series] == [(1, 1), (1, 4), (2, 1), (2, 4)]
    pooled = ckx.json("compare", "experiment:own", "--group=b")
    assert {(c["paired"], c["n"]) for c in pooled["comparisons"]} == {(False, 6)}


@pytest.fixture
def many(ckx):
    """300 long names; the later, the faster and the more accurate."""
    rows = [
        f"{'-fsome-flag ' * 20}{n},{1000 - n + run / 10},{n}\n"
        for n in range(300)
        for run in (0, 1)
    ]
    log = ckx.write("many.csv", "flags,time,accuracy\n" + "".join(rows))
    ckx("import", log, "--by=flags", "--record_uoa=many")
    return ckx


def listed_means(text):
    return [int(mean) for mean in re.findall(r"^  \[\d+\] +(\d+)(?: s)? .* 2 runs$", text, re.M)]


def test_hundreds_of_variants_are_listed_best_first(many):
    text = many("show", "experiment:many").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert len(text.splitlines()) < 90
    assert listed_means(text) == [*range(701, 721), 1000]
    assert "Of all 299 comparisons" in text
    assert len(listed_means(many("show", "experiment:many", "--top=300").stdout)) == 300
    assert len(many.json("show", "experiment:many")["variants"]) == 300


def test_top_follows_the_metric_and_the_sort(many):
    text = many("show", "experiment:many", "--top=2", "--metric=accuracy").stdout
    assert listed_means(text) == [299, 298, 0]
    assert "-fsome-flag 299\n" in text
    worst = many("show", "experiment:many", "--top=2", "--sort=-time").stdout
    assert listed_means(worst) == [1000, 999]
