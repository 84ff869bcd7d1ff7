"""JSON as people and Python write it; Python's reader is the judge."""

import json

import pytest

AWKWARD = (
    '{"big": 1735100000123456789, "odd": 8000000000000001, "double": 0.30000000000000004,'
    ' "nul": "a\\u0000b", "lone": "\\udcff", "pair": "\\ud83d\\ude00", "path": 1, "PATH": 2}'
)


@pytest.fixture
def meta(ckx):
    return ckx.add("dataset:d", {}) / ".cm/meta.json"


def test_an_update_keeps_every_other_value(ckx, meta):
    meta.write_text(AWKWARD)
    ckx("update", "dataset:d", "--dict.new=x")
    assert json.loads(meta.read_text()) == {**json.loads(AWKWARD), "new": "x"}


def test_a_file_that_would_not_change_is_not_rewritten(ckx, meta):
    meta.write_text('{"a":"1" , "b":1.0}')
    ckx("update", "dataset:d", "--dict.a=1")
    assert meta.read_text() == '{"a":"1" , "b":1.0}'


def test_as_windows_saves_it(ckx, meta):
    meta.write_bytes('{\r\n\t"é": [1]\r\n}\r\n\r\n'.encode("utf-8-sig"))
    assert ckx.json("load", "dataset:d")["dict"] == {"é": [1]}


@pytest.mark.parametrize("others", [0, 100])
def test_the_last_of_two_keys_wins(ckx, meta, others):
    text = '{"a": 1, ' + "".join(f'"k{i}": 0, ' for i in range(others)) + '"a": 2}'
    meta.write_text(text)
    result = ckx("load", "dataset:d")
    assert json.loads(result.stdout, object_pairs_hook=list).count(("a", 1)) == 0
    assert json.loads(result.stdout) == json.loads(text)
    assert '"a" is given twice' in result.stderr


def test_non_finite_numbers_become_null(ckx, meta):
    meta.write_text('{"a": [NaN, -Infinity, "NaN"]}')
    assert ckx.json("load", "dataset:d")["dict"] == {"a": [None, None, "NaN"]}


@pytest.mark.parametrize(
    "text, place, cause",
    [
        (b'{\n"a": 1,\n}\n', ":3:1:", "comma before"),
        (b'{\n"a": [1,\n]}', ":3:1:", "comma before"),
        (b'{"a": 1\n"b": 2}', ":2:1:", "comma, colon or quote"),
        (b'{"a": 1} junk', ":1:10:", "after the end"),
        (b'{"a": "\\uZZZZ"}', ":1:8:", "bad escape"),
        (b'{"a": "\xe9"}', ":1:8:", "not UTF-8"),
        (b'{"a": "x\n}', ":1:7:", "no closing quote"),
        (b"{'a': 1}", ":1:2:", "double quotes"),
        (b"// note\n{}", ":1:1:", "no comments"),
        (b'{"a": [1, 2\n', ":2:1:", "ends too early"),
        (b"", ":1:1:", "empty"),
        (b"[1]", ":1:", "expected a JSON object"),
        (b"[" * 100000, ":1:201:", "nested more than 200"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_json_names_file_place_and_cause(ckx, meta, text, place, cause):
    meta.write_bytes(text)
    message = ckx.error("update", "dataset:d", "--dict.a=1")
    assert f"{meta}{place}" in message and cause in message
    assert meta.read_bytes() == text


def test_a_huge_file_is_refused(ckx, meta):
    with meta.open("wb") as file:
        file.truncate(1 << 40)
    assert "limit of 512" in ckx.error("load", "dataset:d")
