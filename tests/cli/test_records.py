import hashlib
import json
import random
import shutil
import statistics

import pytest

QUICK = ["program:sample", "--env.SIZE=100", "--repetitions=3"]


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_record_is_a_ck_experiment(ckx):
    ckx("add", "repo:r")
    naming = ["--record", "--record_repo=r", "--record_uoa=e", "--tags=x,y"]
    result = ckx.json("benchmark", *QUICK, "--warmup=1", *naming)
    assert ckx("search", "experiment", "--tags=x,y").stdout == result["experiment"] + "\n"
    listed = ckx.json("list_points", "r:experiment:e")
    (point,) = listed["points"]

    def read(kind):
        return json.load(open(f"{listed['path']}/ckp-{point}.{kind}.json"))

    times = [row["execution_time"] for row in ckx.rows("e")]
    assert [r["run"]["execution_time"] for r in read("0001")["characteristics_list"]] == times
    assert read("0001")["characteristics_list"][0]["compile"]["compilation_success"] == "yes"
    assert read("features")["choices"]["env"] == {"SIZE": "100"}
    assert read("features_flat")["##choices#data_uoa"] == "sample"
    flat, key = read("flat"), "##characteristics#run#execution_time#"
    assert (flat[key + "all"], flat[key + "repeats"], flat[key + "min"]) == (times, 3, min(times))
    assert flat[key + "mean"] == pytest.approx(sum(times) / 3)


def test_provenance_has_the_sources_and_no_secrets(ckx, source):
    env = {"API_TOKEN": "hunter2", "OMP_NUM_THREADS": "3"}
    folder = ckx.path(ckx.json("benchmark", *QUICK, env=env)["experiment"])
    header = json.loads(next(folder.glob("recordings/*/recording.json")).read_text())
    text = (source / "programs/sample/main.c").read_bytes()
    digest = header["sources"]["program:sample"]["main.c"]
    assert digest == hashlib.sha256(text).hexdigest()
    assert (folder / "sources" / digest).read_bytes() == text
    assert header["variables"]["OMP_NUM_THREADS"] == "3" and header["machine"]["cpu"]["name"]
    first = json.loads(next(folder.glob("recordings/*/journal.jsonl")).read_text().splitlines()[0])
    assert any(item["name"].startswith("libc") for item in first["usage"]["software"])
    assert header["variants"][0]["dependencies"]["compiler"]["name"] == "GNU C compiler"
    assert not any(b"hunter2" in content for content in files_of(folder).values())


def test_show_prints_the_summary_again(ckx):
    printed = ckx("benchmark", *QUICK, "--record_uoa=e").stdout
    assert ckx("show", "experiment:e").stdout == printed
    assert "95% interval" in printed and "local:experiment:e" in printed


def test_every_run_is_kept_unless_asked_not_to(ckx):
    kept = {ckx.json("benchmark", "--cmd=true", "--repetitions=1")["experiment"] for _ in "abc"}
    assert (
        ckx.json("benchmark", "--cmd=true", "--repetitions=1", "--no_record")["experiment"] is None
    )
    assert set(ckx("search", "local:experiment").stdout.split()) == kept and len(kept) == 3


def test_a_recording_only_adds_files_and_what_differs_becomes_a_factor(ckx):
    ckx("benchmark", *QUICK, "--record_uoa=e")
    before = files_of(ckx.path("experiment:e"))
    ckx("benchmark", *QUICK, "--record_uoa=e")
    ckx("benchmark", *QUICK, "--record_uoa=e", "--env.SIZE=200")
    assert before.items() < files_of(ckx.path("experiment:e")).items()
    result = ckx.json("show", "experiment:e")
    summary = [(variant["factors"], variant["runs"]["ok"]) for variant in result["variants"]]
    assert summary == [({"env.SIZE": "100"}, 6), ({"env.SIZE": "200"}, 3)]
    assert not result["comparisons"][0]["paired"]
    assert len(ckx.rows("e", "--recording=last")) == 3


def test_runs_of_an_edited_script_are_not_pooled(ckx):
    for text in ("true", "true; true"):
        ckx.write("script", text)
        ckx("benchmark", "--cmd=sh script", "--repetitions=2", "--record_uoa=e")
    variants = ckx.json("show", "experiment:e")["variants"]
    assert [variant["name"] for variant in variants] == ["recording=1", "recording=2"]


def test_export_prefixes_only_clashes_and_keeps_text_as_text(ckx):
    levels = ["=1+1", 'a"b', "-O2 -g", "-2+cmd|x", "\x1b[2J"]
    arguments = ["--cmd=echo 7 {m} {status}", "--vary=m=" + ",".join(levels), "--vary=status=s"]
    printed = ckx("benchmark", *arguments, "--extract=m=^(7)", "--repetitions=1", "--record_uoa=e")
    assert "\x1b" not in printed.stdout + printed.stderr
    assert [row["factor.m"] for row in ckx.rows("e")] == levels
    rows = ckx.csv("e")
    assert [row["factor.m"] for row in rows] == ["'=1+1", 'a"b', "-O2 -g", "'-2+cmd|x", "\\x1b[2J"]
    assert (rows[0]["status"], rows[0]["factor.status"], rows[0]["metric.m"]) == ("ok", "s", "7")


def test_long_commands_fit_80_columns(ckx):
    commands = [f"--cmd=true {'word ' * 30}{n}" for n in range(3)]
    printed = ckx("benchmark", *commands, "--repetitions=2").stdout
    assert max(map(len, printed.splitlines())) <= 80 and "[3]" in printed


@pytest.fixture
def stored(ckx, source):
    """A record as the first release wrote it. It must open, whole, for ever."""
    shutil.copytree(source / "tests/fixtures/format-1", ckx.cwd / "old")
    ckx("add", "repo:old", "--path=old")
    return next(ckx.path("old:experiment:v1").glob("recordings/*"))


def test_format_1_opens(ckx, stored):
    rows = ckx.rows("old:experiment:v1")
    assert [(row["v"], row["status"]) for row in rows] == [
        (v, status) for v, status in [("2", "ok"), ("3", "ok"), ("x", "failed")] for _ in "abc"
    ]
    result = ckx.json("show", "old:experiment:v1")
    assert [comparison["ratio"] for comparison in result["comparisons"][:2]] == [1.5, None]
    assert result["variants"][1]["series"] == {"n": [1, 2, 3]}
    assert len(ckx.rows("old:experiment:v1", "--warmups")) == 12


def test_a_newer_format_is_refused_by_name(ckx, stored):
    header = stored / "recording.json"
    header.write_text(json.dumps({**json.loads(header.read_text()), "format": 99}))
    assert "format 99" in ckx.error("show", "old:experiment:v1")


def test_a_damaged_journal_names_the_line(ckx, stored):
    lines = (stored / "journal.jsonl").read_text().splitlines(keepends=True)
    (stored / "journal.jsonl").write_text("".join([*lines[:2], '{"variant": 99}\n', *lines[2:]]))
    assert "journal.jsonl: line 3" in ckx.error("export", "old:experiment:v1")


def test_a_journal_line_that_is_no_json_has_one_line_number(ckx, stored):
    journal = stored / "journal.jsonl"
    lines = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join([*lines[:2], "x\n", *lines[2:]]))
    error = ckx.error("export", "old:experiment:v1")
    assert error.rstrip().endswith("journal.jsonl: line 3: it is not valid JSON")


def test_runs_from_another_folder_or_extractor_are_not_pooled(ckx):
    arguments = ["benchmark", "--cmd=echo 1 100", "--repetitions=1", "--record_uoa=e"]
    ckx(*arguments, "--extract=m=^(1)")
    ckx(*arguments, "--extract=m=(100)")
    ckx(*arguments, "--extract=m=(100)", cwd="/")
    assert len(ckx.json("show", "experiment:e")["variants"]) == 3


def rewrite_journal(stored, metrics):
    line = '{"variant":0,"round":%d,"status":"ok","metrics":{%s}}\n'
    (stored / "journal.jsonl").write_text("".join(line % row for row in enumerate(metrics)))


def test_lines_that_look_alike_keep_their_own_values(ckx, stored):
    numbers = ["1", "-2.5", "0.1", "9.7e-05", "1E3", "3.10", "7", "12345678901234567890", "8"]
    numbers += ["0.30000000000000004", "1798179576.694524", "9007199.254740993", "null", "-0"]
    numbers += ["0.00000000000000000000000123", "123456789012345.678", '"5"', "6", "2e+2"]
    metrics = [f'"a":{a},"b":{b}' for a in numbers for b in numbers]
    metrics += ['"a":1,"a":2,"b":3', '"a":4,"a":5,"b":6', '"a":-Infinity,"b":1'] * 2
    metrics += ['"a":-Infinity,"b":2', '"1\\"2":1,"a":2', '"1\\"2":3,"a":4', '"1\\"3":5,"a":6']
    rewrite_journal(stored, metrics)
    for row, text in zip(ckx.rows("old:experiment:v1"), metrics, strict=True):
        for name, value in json.loads("{" + text + "}").items():
            is_number = isinstance(value, int | float) and abs(value) < 1e300
            assert row[name] == (float(value) if is_number else None), text


@pytest.mark.parametrize("damage", ["", "-", "1x", "1e", "1.5.5", "0x1", "1 2", "1}}", "+1"])
def test_a_damaged_number_is_noticed_after_a_line_like_it(ckx, stored, damage):
    rewrite_journal(stored, ['"a":1', f'"a":{damage}'])
    assert "line 2: it is not valid JSON" in ckx.error("export", "old:experiment:v1")


def test_medians_agree_with_sorting(ckx):
    draw = random.Random(1)
    samples = [[draw.randrange(top) for _ in range(n)] for n in range(1, 40) for top in (2, 5, 999)]
    rows = "".join(f"{i},{value}\n" for i, sample in enumerate(samples) for value in sample)
    log = ckx.write("log.csv", "sample,time\n" + rows)
    variants = ckx.json("import", log, "--by=sample", "--no_record")["variants"]
    for variant, sample in zip(variants, samples, strict=True):
        found = [variant["metrics"]["time"][key] for key in ("min", "median", "max")]
        assert found == [min(sample), statistics.median(sample), max(sample)]


def record_levels(ckx, factor, name, *flags, status=0):
    ckx.write("say", "echo $1\n")
    command = [f"--cmd=sh say {{{factor}}}", f"--vary={factor}=1,2", "--extract=m=(.+)"]
    fixed = ["--metric=m", "--repetitions=2", f"--record_uoa={name}"]
    return ckx.json("benchmark", *command, *fixed, *flags, status=status)


def test_a_factor_called_experiment_is_an_ordinary_one(ckx):
    findings = record_levels(
        ckx, "experiment", "a", "--gate=5", "--lower_is_better=m", "--claim=ratio>1.5", status=3
    )
    assert [claim["outcome"] for claim in findings["claims"]] == ["held"]
    record_levels(ckx, "experiment", "b")
    comparisons = ckx.json("compare", "experiment:a", "experiment:b")["comparisons"]
    assert [(one["within"], one["ratio"]) for one in comparisons] == [
        ({"factor.experiment": level}, 1) for level in "12"
    ]


@pytest.mark.parametrize("factor", ["experiment", "recording"])
def test_a_factor_keeps_its_levels_over_unlike_recordings(ckx, factor):
    record_levels(ckx, factor, "e")
    record_levels(ckx, factor, "e", "--extract=other=(.+)")
    variants = ckx.json("show", "experiment:e")["variants"]
    assert [variant["metrics"]["m"]["mean"] for variant in variants] == [1, 2, 1, 2]
    assert [row[f"factor.{factor}"] for row in ckx.rows("e")] == list("11221122")
