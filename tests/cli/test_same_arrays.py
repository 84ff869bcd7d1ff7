"""--same_arrays, on files that NumPy wrote."""

import numpy as np
import pytest

VALUES = np.arange(-12, 12, dtype=np.float32).reshape(2, 3, 4) / 4
COPY = ["--cmd=cp {kind}.npy out.npy", "--same_arrays=out.npy", "--repetitions=2"]


def changed(by, at=(1, 2, 0)):
    values = VALUES.copy()
    values[at] += by
    return values


def compare(ckx, *flags, **arrays):
    for name, values in arrays.items():
        if isinstance(values, bytes):
            (ckx.cwd / f"{name}.npy").write_bytes(values)
        else:
            np.save(ckx.cwd / f"{name}.npy", values)
    return judged(ckx, *COPY, "--vary=kind=" + ",".join(arrays), *flags)


def judged(ckx, *flags):
    """Why each variant was disqualified, by its first factor's level."""
    ckx.start("benchmark", *flags, "--record_uoa=arrays").communicate()
    result = ckx.json("show", "experiment:arrays")
    ckx("rm", "experiment:arrays", "--force")
    assert {variant["status"] for variant in result["variants"]} <= {"ok", "wrong_output"}
    return {
        next(iter(variant["factors"].values())): variant["reason"]
        for variant in result["variants"]
        if variant["status"] != "ok"
    }


def test_the_values_count_and_not_how_they_are_stored(ckx):
    forms = {"half": VALUES.astype("f2"), "big": VALUES.astype(">f8")}
    assert compare(ckx, a=VALUES, fortran=np.asfortranarray(VALUES), **forms) == {}
    whole = (4 * VALUES).astype("i1")
    assert compare(ckx, a=whole, b=whole.astype(">i4"), c=whole.astype("i8"), d=4 * VALUES) == {}


def test_agreement_is_said_beside_the_verdict(ckx):
    np.save(ckx.cwd / "a.npy", VALUES)
    np.save(ckx.cwd / "b.npy", changed(1e-5))
    assert "outputs were checked, and agree" in ckx("benchmark", *COPY, "--vary=kind=a,b").stdout


def test_one_wrong_value_is_named(ckx):
    assert compare(ckx, a=VALUES, b=changed(0.5), c=VALUES) == {
        "b": "out.npy[1, 2, 0] is 2.5 where kind=a has 2; "
        "1 of 24 values differ by more than --array_tolerance=0.0001"
    }
    assert ckx.json("benchmark", *COPY, "--vary=kind=a,b", status=1)


def test_a_baseline_that_the_others_agree_against_is_the_one_disqualified(ckx):
    wrong = compare(ckx, a=changed(0.5), b=VALUES, c=changed(1e-5))
    assert list(wrong) == ["a"] and "the other variants agree against it" in wrong["a"]
    assert list(compare(ckx, a=VALUES, b=changed(1), c=changed(2))) == ["b", "c"]
    assert list(compare(ckx, a=VALUES, b=VALUES, c=changed(1), d=changed(1))) == ["c", "d"]
    right = dict.fromkeys("bcd", VALUES)
    assert list(compare(ckx, a=changed(1), **right, e=changed(2))) == ["a", "e"]


def test_a_mask_does_not_hide_the_other_values_and_no_values_show_nothing(ckx):
    masked = changed(np.finfo("f4").min)
    assert list(compare(ckx, a=masked, b=np.where(masked < -9, masked, -masked))) == ["b"]
    assert list(compare(ckx, a=VALUES[:0], b=VALUES[:0])) == ["a", "b"]


def test_the_tolerance_follows_the_size_of_the_values(ckx):
    zero, tiny = (1, 0, 0), 1e-20  # the values' mean size is 1.5
    arrays = {"a": VALUES, "b": changed(0.014, zero), "c": changed(0.016, zero)}
    arrays |= {"d": changed(0.029, (0, 0, 0)), "e": changed(0.031, (0, 0, 0))}
    arrays = {name: values * tiny for name, values in arrays.items()}
    assert list(compare(ckx, "--array_tolerance=0.01", **arrays)) == ["c", "e"]


def test_integers_must_be_equal(ckx):
    big = np.array([2**64 - 1], "u8")
    wrong = compare(ckx, "--array_tolerance=0.5", a=big, b=big - np.uint64(1))
    assert "is 18446744073709551614 where kind=a has 18446744073709551615" in wrong["b"]


def test_values_that_are_not_finite(ckx):
    infinite = changed(np.inf)
    wrong = compare(ckx, a=infinite, b=infinite, c=changed(np.nan), d=changed(-np.inf), e=VALUES)
    assert list(wrong) == ["c", "d", "e"]
    nothing = VALUES * np.nan
    assert compare(ckx, a=nothing, b=nothing, c=VALUES) == dict.fromkeys(
        "ab", "--same_arrays: out.npy: none of its values is finite"
    )


def test_files_that_cannot_be_compared(ckx):
    np.save(ckx.cwd / "a.npy", VALUES)
    whole = (ckx.cwd / "a.npy").read_bytes()
    huge = whole.replace(b"(2, 3, 4), }" + b" " * 21, b"(4294967296, 4294967296, 4444), }")
    arrays = {"flat": VALUES.ravel(), "cut": whole[:-1], "head": whole[:20], "empty": b""}
    wrong = compare(ckx, a=VALUES, **arrays, words=np.array(["x"]), huge=huge)
    assert wrong.pop("flat") == "out.npy has the shape (24) where kind=a has (2, 3, 4)"
    assert {kind: why.removeprefix("--same_arrays: out.npy: ") for kind, why in wrong.items()} == {
        "cut": "its shape has 24 values of 4 bytes, but it holds 95 bytes",
        "head": "its header is cut off or too long",
        "empty": "it is not a .npy file",
        "words": "it does not hold booleans, integers, or floats of up to 64 bits",
        "huge": "its header has an impossible shape",
    }


def test_a_file_from_an_earlier_run_does_not_count(ckx):
    np.save(ckx.cwd / "a.npy", VALUES)
    flags = ["--cmd=cp a.npy out.npy", "--cmd=true", *COPY[1:]]
    assert judged(ckx, *flags) == {"true": "it wrote no file that matches --same_arrays"}


def test_several_files_are_paired_by_name_within_the_other_factors(ckx):
    for size in 1, 2:
        np.save(ckx.cwd / f"x{size}.npy", VALUES * size)
    np.save(ckx.cwd / "y.npy", -VALUES)
    flags = ['--cmd=cp x{size}.npy {more*} "$CKX_RUN_DIR"', "--same_arrays=$CKX_RUN_DIR/*.npy"]
    wrong = judged(ckx, *flags, "--vary=more=y.npy,./y.npy,", "--vary=size=1,2", "--repetitions=1")
    assert wrong == {"": "it did not write y.npy, which more=y.npy, size=2 did"}


def test_a_replay_checks_them_again(ckx):
    np.save(ckx.cwd / "a.npy", VALUES)
    np.save(ckx.cwd / "b.npy", changed(0.01))
    cost = ["--cmd=cp {kind}.npy out.npy; echo 1", "--extract=cost=(1)", "--metric=cost"]
    flags = [*cost, *COPY[1:], "--vary=kind=a,b", "--include={a,b}.npy", "--array_tolerance=0.1"]
    ckx("benchmark", *flags, "--record_uoa=e")
    ckx("replay", "experiment:e")
    said = ckx.start("replay", "experiment:e", "--array_tolerance=1e-6").communicate()[0]
    assert "out.npy[1, 2, 0]" in said


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--same_arrays=x"], "--same_arrays needs variants to compare"),
        (["--cmd=:", "--array_tolerance=0.1"], "goes with --same_arrays"),
        (["--cmd=:", "--same_arrays=x", "--duet"], "does not go with --same_arrays"),
    ],
)
def test_what_is_refused(ckx, flags, words):
    assert words in ckx.error("benchmark", "--cmd=true", *flags, status=2)
