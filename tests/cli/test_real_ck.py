"""CK itself reads our archives. Set CKX_TEST_CK to its `ck` program to run these."""

import json
import os
import pathlib
import statistics
import subprocess

import pytest

TIME = "##characteristics#run#execution_time"


@pytest.fixture
def ck(tmp_path):
    program = os.environ.get("CKX_TEST_CK")
    if not program:
        pytest.skip("CKX_TEST_CK does not name CK's program")

    def call(*arguments, **request):
        given, answer = tmp_path / "request.json", tmp_path / "answer.json"
        given.write_text(json.dumps(request))
        subprocess.run(
            [program, *arguments, f"@{given}", "--out=json_file", f"--out_file={answer}"],
            env={**os.environ, "CK_REPOS": str(tmp_path / "CK")},
            stdin=subprocess.DEVNULL,
            check=True,
        )
        return json.loads(answer.read_text())

    return call


@pytest.fixture
def shared(ckx, ck):
    """Two recordings in one entry, the first with warm-ups and one failed run, handed to CK."""
    second_fails = 'n=$(cat n{n} || echo 0); echo $((n + 1)) >n{n}; [ "{n}$n" != 22 ]'
    record = ["--record_uoa=ours", "--tags=shared,trial", "--repetitions=4"]
    ckx("benchmark", f"--cmd={second_fails}", "--vary=n=1,2", "--warmup=1", *record, status=1)
    ckx("benchmark", "--cmd=true", "--vary=env.SIZE=1,2", *record)
    ckx("zip", "experiment:ours", "--archive_name=ours.zip")
    ck("add", "repo:theirs", f"--zip={ckx.cwd / 'ours.zip'}", "--quiet")


def test_ck_finds_our_points_and_gives_the_same_means(ckx, ck, shared):
    (found,) = ck("search", "experiment", "--tags=shared,trial")["lst"]
    ours = ckx.json("load", "experiment:ours")
    assert (found["repo_uoa"], found["data_uid"]) == ("theirs", ours["data_uid"])
    assert ck("load", "experiment:ours")["dict"] == ours["dict"]

    points = ck("list_points", "experiment:ours")["points"]
    assert len(points) == 4
    assert sorted(points) == sorted(ckx.json("list_points", "experiment:ours")["points"])

    rows = ckx.rows("experiment:ours")
    assert [row["status"] for row in rows].count("failed") == 1
    means = {
        point: statistics.fmean(
            row["execution_time"] for row in rows if row["point"] == point and row["status"] == "ok"
        )
        for point in points
    }
    for point in points:
        flat = ck("load_point", "experiment:ours", f"--point={point}")["dict"]["flat"]
        assert flat[f"{TIME}#mean"] == pytest.approx(means[point], rel=1e-12)
    table = ck("get", "experiment:ours", flat_keys_list=[f"{TIME}#mean"])["table"]["0"]
    assert sorted(mean for (mean,) in table) == pytest.approx(sorted(means.values()), rel=1e-12)


def test_ck_derives_the_same_statistics_from_our_repetitions(ck, shared):
    for point in ck("list_points", "experiment:ours")["points"]:
        files = ck("load_point", "experiment:ours", f"--point={point}")["dict"]
        again = ck("add", "experiment:", experiment_uoa=f"again-{point}", dict=files["0001"])
        assert again["return"] == 0
        folder = pathlib.Path(ck("find", f"experiment:again-{point}")["path"])
        theirs = json.loads(next(folder.glob("ckp-*.flat.json")).read_text())
        # CK adds the density's peak, as #exp, where SciPy is installed.
        keys = [k for k in theirs if k.startswith("##characteristics#run") and "#exp" not in k]
        assert f"{TIME}#mean" in keys
        for key in keys:
            name, _, statistic = key.rpartition("#")
            if statistic == "range_percent" and theirs[f"{name}#min"] == 0:
                continue  # undefined; CK keeps the value from before the minimum fell to 0
            assert files["flat"][key] == pytest.approx(theirs[key], rel=1e-9), key
