"""Text is UTF-8, or what --encoding names. Entries in UTF-16 are converted by a repair."""

import hashlib
import json

import pytest

LOG = "side,time\ncafé,1\ncafé,3\nЖ,4\n"
TEXT = '{\r\n\t"é": [1.10],  "tags": ["t"]\r\n}\r\n'
UTF16 = ["utf-16", "utf-16-le", "utf-16-be"]


def faults(ckx, *arguments, status=0):
    found = ckx.json("check", *arguments, status=status)["findings"]
    return [(each["path"], "repaired" if each["repaired"] else each["kind"]) for each in found]


@pytest.mark.parametrize(
    ("encoding", "text", "line"),
    [
        ("utf-16", LOG, 1),
        ("utf-16be", LOG, 1),
        ("windows-1252", LOG.replace("Ж", "€"), 2),
        ("windows-1251", LOG.replace("é", "e"), 4),
    ],
)
def test_a_log_in_another_encoding_needs_its_name(ckx, encoding, text, line):
    (ckx.cwd / "log.csv").write_bytes(text.encode(encoding))
    error = ckx.error("import", "log.csv", "--by=side")
    assert f"log.csv: line {line} is not UTF-8" in error
    assert "--encoding=" in error
    variants = ckx.json("import", "log.csv", "--by=side", f"--encoding={encoding}")["variants"]
    levels = [row.split(",")[0] for row in text.splitlines()[2:]]
    assert [variant["factors"]["side"] for variant in variants] == levels
    assert [variant["metrics"]["time"]["mean"] for variant in variants] == [2, 4]


def test_json_in_another_encoding(ckx):
    text = json.dumps({"results": [{"command": "a", "times": [1, 3]}]})
    (ckx.cwd / "h.json").write_bytes(text.encode("utf-16"))
    (variant,) = ckx.json("import", "h.json", "--encoding=UTF-16")["variants"]
    assert variant["metrics"]["wall_time"]["mean"] == 2


def test_the_wrong_encoding_is_refused(ckx):
    (ckx.cwd / "log.csv").write_bytes(LOG.encode("utf-16") + b"1")
    assert "line 5 is not UTF-16" in ckx.error("import", "log.csv", "--encoding=UTF-16")
    assert "iconv -l" in ckx.error("import", "log.csv", "--encoding=nonesuch", status=2)


@pytest.fixture
def meta(ckx):
    ckx.add("dataset:d", {})
    return ckx.path("dataset:d") / ".cm/meta.json"


@pytest.mark.parametrize("encoding", UTF16)
def test_a_repair_converts_a_description(ckx, meta, encoding):
    meta.write_bytes(TEXT.encode(encoding))
    meta.chmod(0o600)
    for command in (["load"], ["update", "--tags=u"]):
        error = ckx.error(*command, "dataset:d")
        assert f"{meta}:1:" in error
        assert "not UTF-8" in error
        assert "ckx check --repair" in error
    assert faults(ckx, status=1) == [(str(meta), "repairable")]
    assert meta.read_bytes() == TEXT.encode(encoding)

    assert faults(ckx, "--repair") == [(str(meta), "repaired")]
    assert meta.read_bytes() == TEXT.encode()
    assert meta.stat().st_mode & 0o777 == 0o600
    assert ckx.json("load", "dataset:d")["dict"] == json.loads(TEXT)
    assert faults(ckx) == []


@pytest.mark.parametrize(
    "content", [TEXT.encode("utf-16")[:-7], TEXT[:-4].encode("utf-16"), TEXT.encode("latin-1")]
)
def test_what_cannot_be_converted_whole_is_left_alone(ckx, meta, content):
    meta.write_bytes(content)
    assert faults(ckx, "--repair", status=1) == [(str(meta), "damaged")]
    assert meta.read_bytes() == content


def test_a_repair_does_not_write_through_a_link(ckx, meta):
    outside = ckx.cwd / "outside.json"
    outside.write_bytes(TEXT.encode("utf-16"))
    meta.unlink()
    meta.symlink_to(outside)
    assert "is a link" in ckx.error("check", "--repair")
    assert meta.is_symlink()
    assert outside.read_bytes() == TEXT.encode("utf-16")


def test_a_repo_gets_its_uid_back(ckx):
    before = ckx.json("add", "repo:r")
    descriptor = ckx.path("repo:r") / ".ckr.json"
    descriptor.write_bytes(descriptor.read_text().encode("utf-16"))
    assert "ckx check --repair" in ckx("load", "repo:r").stderr
    assert faults(ckx, "--repair") == [(str(descriptor), "repaired")]
    assert ckx.json("find", "repo:r")["data_uid"] == before["data_uid"]


@pytest.mark.parametrize("edited", [False, True])
def test_checksums_still_judge_a_converted_recording(ckx, edited):
    ckx("benchmark", "--cmd=true", "--repetitions=2", "--record_uoa=e")
    (header,) = ckx.path("experiment:e").glob("recordings/*/recording.json")
    for path in (header, header.with_name("outcome.json")):
        text = path.read_text() + " " * (edited and path == header)
        path.write_bytes(text.encode("utf-16"))
    kinds = [kind for _, kind in faults(ckx, "--repair", status=int(edited))]
    assert kinds == ["repaired", "repaired"] + ["damaged"] * edited


def test_a_record_of_a_program_in_utf16_replays(ckx):
    """The kept description is named by its hash, so it is converted as it is read."""
    run = {"run_cmds": {"x": {"run_time": {"run_cmd_main": "true"}}}, "no_compile": "yes"}
    ckx.add("program:p", run)
    ckx("benchmark", "program:p", "--repetitions=2", "--record_uoa=e")
    entry, text = ckx.path("experiment:e"), (ckx.path("program:p") / ".cm/meta.json").read_text()
    old, new = (hashlib.sha256(text.encode(name)).hexdigest() for name in ("utf-8", "utf-16"))
    (entry / "sources" / old).unlink()
    (entry / "sources" / new).write_bytes(text.encode("utf-16"))
    (header,) = entry.glob("recordings/*/recording.json")
    header.write_text(header.read_text().replace(old, new))
    ckx("rm", "program:p", "--force")
    ckx("replay", "experiment:e", "--trust", "--record_uoa=again")
    assert [row["status"] for row in ckx.rows("experiment:again")] == ["ok", "ok"]
    assert (entry / "sources" / new).read_bytes() == text.encode("utf-16")


def test_an_encoding_does_not_garble_a_file_that_is_utf8(ckx):
    text = "time (µs)\n100\n101\n"
    (ckx.cwd / "u.csv").write_bytes(text.encode())
    (ckx.cwd / "w.csv").write_bytes(text.encode("cp1252"))
    error = ckx("import", "u.csv", "w.csv", "--encoding=windows-1252", status=1).stderr
    assert "u.csv: it is UTF-8" in error
    assert "time_us" in ckx.json("import", "u.csv", "--encoding=utf8")["metric_info"]


def test_what_cannot_be_searched_for_secrets_is_not_zipped(ckx):
    ckx.add("experiment:p", {"plan": {"cmd": "true"}})
    meta = ckx.home / "repos/local/experiment/p/.cm/meta.json"
    meta.write_text('{"plan": {"cmd": "true", "env": {"API_TOKEN": "sekret12345"}}}', "utf-16")
    assert "--repair" in ckx("zip", "experiment:p", "--archive_name=p.zip", status=1).stderr
    assert not (ckx.cwd / "p.zip").exists()


def test_a_copy_does_not_lose_what_it_cannot_read(ckx):
    ckx("add", "dataset:a")
    (ckx.home / "repos/local/dataset/a/.cm/info.json").write_text('{"author": "me"}', "utf-16")
    assert "--repair" in ckx("cp", "dataset:a", "dataset:b", status=1).stderr
    ckx("check", "--repair")
    ckx("cp", "dataset:a", "dataset:b")
    assert ckx.json("load", "dataset:b")["info"]["author"] == "me"
