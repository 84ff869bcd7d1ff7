"""experiment:dense at small sizes."""

import math

import pytest

QUICK = "--env.CK_DENSE_MILLISECONDS=1"
# The n x n arrays that each operation makes, and all that it allocates.
ALLOCATIONS = {
    "forward": (2, 2),
    "forward, keeping state": (2, 3),
    "backward": (4, 5),
    "gradient of layer": (6, 8),
    "gradient of collection": (6, 12),
}


@pytest.fixture(scope="module")
def result(study):
    return study("experiment:dense", "--vary=n=2,20,67", QUICK)


def test_results_match_finite_differences(result):
    assert len(result["variants"]) == 15
    assert all(variant["metrics"]["error"]["mean"] < 1e-9 for variant in result["variants"])


def test_allocations_are_counted(result):
    for variant in result["variants"]:
        arrays, count = ALLOCATIONS[variant["factors"]["operation"]]
        n = int(variant["factors"]["n"])
        assert variant["metrics"]["allocations"]["mean"] == count
        beyond_arrays = variant["metrics"]["allocated_bytes"]["mean"] - arrays * 4 * n * n
        assert 0 < beyond_arrays <= 4 * n + 300


def test_each_operation_gets_its_local_exponents(result):
    times = {
        (v["factors"]["operation"], int(v["factors"]["n"])): v["metrics"]["execution_time"]["mean"]
        for v in result["variants"]
    }
    assert len(result["exponents"]) == 10
    for step in result["exponents"]:
        operation = step["within"]["operation"]
        growth = times[operation, step["to"]] / times[operation, step["from"]]
        assert step["exponent"]["value"] == pytest.approx(
            math.log(growth, step["to"] / step["from"])
        )


@pytest.mark.parametrize(
    "operation, old, new",
    [
        ("backward", "multiply_transposed_by(", "multiply("),
        ("gradient_collection", "row_sums(of_product)", "row_sums(state->output)"),
        ("forward", "double loss = array_sum(output)", "double loss = array_sum(output) + 1"),
    ],
)
def test_a_wrong_result_fails_the_run(study, spoilt, operation, old, new):
    options = [QUICK, "--env.CK_DENSE_SIZE=20", f"--env.CK_DENSE_OPERATION={operation}"]
    error = study(spoilt("dense", "layer.c", old, new), *options, status=1)["error"]
    assert "away from finite differences" in error
