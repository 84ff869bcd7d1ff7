"""The Python module, used as a notebook would."""

import json
import subprocess
import sys

NOTEBOOK = """
import ckx, ckx.kernel as ck
print(ck.__version__)
found = ck.access({"action": "search", "repo_uoa": "local", "module_uoa": "experiment",
                   "tags": "a,b"})["lst"]
print([entry["data_uoa"] for entry in found])
r = ck.access({"action": "list_points", "module_uoa": found[0]["module_uid"],
               "data_uoa": found[0]["data_uid"]})
point = ck.load_json_file({"json_file": f"{r['path']}/ckp-{r['points'][0]}.0001.json"})
print(len(point["dict"]["characteristics_list"]), list(ckx.frame("experiment:one").repetition))
ck.access({"action": "add", "cid": "dataset:d", "dict": {"k": "$(x) 'y'"}, "tags": ["t"]})
print(ck.access("load dataset:d")["dict"])
(found,) = ck.access({"action": "search", "module_uoa": "experiment", "add_meta": "yes",
                      "search_dict": {"tags": ["b"]}})["lst"]
print(found["meta"]["tags"])
ck.err(ck.access({"action": "load", "cid": "experiment:none"}))
"""


def run_python(ckx, source, code):
    env = {**ckx.env, "PYTHONPATH": str(source / "python"), "CKX_PROGRAM": str(ckx.program)}
    return subprocess.run(
        [sys.executable, "-Bc", code], env=env, cwd=ckx.cwd, capture_output=True, text=True
    )


def answer_to(ckx, source, request):
    code = f"import json, ckx.kernel as ck; print(json.dumps(ck.access({request})))"
    answer = json.loads(run_python(ckx, source, code).stdout)
    assert answer["return"] == 0, answer
    return answer


def test_a_notebook(ckx, source):
    ckx("benchmark", "--cmd=true", "--repetitions=3", "--record_uoa=one", "--tags=a,b")
    ckx.add("experiment:other", {"tags": ["a"]})
    done = run_python(ckx, source, NOTEBOOK)
    assert done.stdout.splitlines()[:5] == [
        ckx.json("version")["version"],
        "['one']",
        "3 [0, 1, 2]",
        str({"k": "$(x) 'y'", "tags": ["t"]}),
        "['a', 'b']",
    ], done.stderr
    assert done.returncode == 16


def test_a_cid_may_be_a_file_or_a_word(ckx, source):
    ckx.write("a.csv", "time\n1\n2\n")
    ckx.write("b.csv", "time\n3\n4\n")
    for first in ("a.csv", "./a.csv"):
        found = answer_to(ckx, source, {"action": "import", "cid": first, "cids": ["b.csv"]})
        assert [v["metrics"]["time"]["mean"] for v in found["variants"]] == [1.5, 3.5]
    assert answer_to(ckx, source, {"action": "pull", "cid": "all"})["repos"] == []


def test_a_description_may_be_longer_than_an_argument(ckx, source):
    answer_to(ckx, source, '{"action": "add", "cid": "dataset:d", "dict": {"k": "é" * 200000}}')
    assert ckx.json("load", "dataset:d")["dict"] == {"k": "é" * 200000}
