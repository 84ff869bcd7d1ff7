"""METRIC:p99 and its like: statistics of each run's series."""

import json

import numpy as np
import pytest

EXTRACT = r"--extract=latency=took (\S+)"
# The slowest 3% of the requests take `slow` ms, and the run's seed adds a little noise.
REQUESTS = (
    "--cmd=awk 'BEGIN { srand({seed}); for (i = 0; i < {n}; i++)"
    ' print "took", (i % 33 == 5 ? {slow} : 10) + rand() / 10 "ms" }\''
)
TWO = [REQUESTS, EXTRACT, "--vary=slow=20,40", "--vary=n=200", "--repetitions=5"]


@pytest.mark.parametrize("when", ["planned", "afterwards"])
@pytest.mark.parametrize("source", ["output", "timer"])
def test_values_are_numpys(ckx, source, when):
    values = np.random.default_rng(1).lognormal(size=1000)
    ckx.write("lines", "".join(f"took {value:.17g}\n" for value in values))
    ckx.write("timer", json.dumps({"latency": list(values)}))
    command = {
        "output": ["--cmd=cat lines", EXTRACT],
        "timer": ['--cmd=cp timer "$CKX_TIMER_FILE"'],
    }
    wanted = {f"latency:p{p}": np.percentile(values, p) for p in (1, 50, 99, 99.9)}
    wanted["latency:max"] = values.max()
    asked = ["--metric=" + ",".join(wanted)]
    before, after = (asked, []) if when == "planned" else ([], asked)
    cid = ckx.json("benchmark", *command[source], *before, "--repetitions=1")["experiment"]
    (row,) = ckx.rows(cid, *after)
    assert {name: row[name] for name in wanted} == pytest.approx(wanted, rel=1e-12)


def test_a_gate_trips_on_the_tail_while_the_median_holds(ckx):
    metrics = "--metric=latency:p50,latency:p99"
    result = ckx.json("benchmark", *TWO, metrics, "--gate=10", status=3)
    assert {each["metric"]: each["gate"] for each in result["comparisons"]} == {
        "latency:p50": "passed",
        "latency:p99": "tripped",
    }
    tail = result["variants"][1]["metrics"]["latency:p99"]
    assert tail["n"] == 5 and 0.0399 < tail["low"] < tail["high"] < 0.0402


def test_afterwards_a_tail_has_the_unit_and_direction_of_its_series(ckx):
    cid = ckx.json("benchmark", *TWO)["experiment"]
    ckx("show", cid, "--metric=latency:p50", "--gate=10")
    ckx("show", cid, "--gate=latency:p99=10", status=3)
    ckx("show", cid, "--gate=latency:p99=10", "--higher_is_better=latency")
    for unit, factor in (("s", 1), ("ms", 1000)):
        converted = [f"--unit=latency={unit}"] if factor > 1 else []
        result = ckx.json("show", cid, "--metric=latency:max", *converted)
        assert result["metric_info"]["latency:max"]["unit"] == unit
        mean = result["variants"][0]["metrics"]["latency:max"]["mean"]
        assert mean == pytest.approx(0.02 * factor, rel=0.01)


def test_claims_and_checks(ckx):
    ckx("benchmark", *TWO, "--claim=latency:p99>1.5")
    ckx("benchmark", *TWO, "--claim=latency:p50>1.5", status=3)
    check = '--checks=[{"metric": "latency:p99", "max": 0.03}]'
    result = ckx.json("benchmark", *TWO, check, status=1)
    assert [variant["status"] for variant in result["variants"]] == ["ok", "failed"]


def test_a_short_series_is_refused(ckx):
    arguments = [REQUESTS, EXTRACT, "--vary=n=100,99", "--vary=slow=20", "--repetitions=2"]
    result = ckx("benchmark", *arguments, "--gate=latency:p99=10", "--record_uoa=e", status=1)
    said = " ".join((result.stdout + result.stderr).split())
    assert "latency:p99 needs 100 values of latency in each run" in said and "gave 99" in said
    for command in ("show", "export"):
        assert "needs 1000 values" in ckx.error(command, "experiment:e", "--metric=latency:p99.9")


def test_one_value_has_a_maximum_and_no_median(ckx):
    cid = ckx.json("benchmark", "--cmd=echo took 7", EXTRACT, "--repetitions=1")["experiment"]
    assert ckx.rows(cid, "--metric=latency:max")[0]["latency:max"] == 7
    assert "needs 2 values" in ckx.error("show", cid, "--metric=latency:p50")


def test_a_runs_own_metric_of_that_name_is_used(ckx):
    ckx.write("timer", json.dumps({"latency": list(range(200)), "latency:p99": 5}))
    arguments = ['--cmd=cp timer "$CKX_TIMER_FILE"', "--metric=latency:p99", "--repetitions=1"]
    (row,) = ckx.rows(ckx.json("benchmark", *arguments)["experiment"])
    assert row["latency:p99"] == 5


def test_a_report_draws_the_distribution(ckx):
    cid = ckx.json("benchmark", *TWO, "--metric=latency:p99")["experiment"]
    ckx("report", cid, "--output=r.html")
    page = (ckx.cwd / "r.html").read_text()
    assert "latency by percentile" in page and "p99: 40." in page
    assert "p99.9: " not in page
