"""The Python module, used as a notebook would."""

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


def test_a_notebook(ckx, source):
    ckx("benchmark", "--cmd=true", "--repetitions=3", "--record_uoa=one", "--tags=a,b")
    ckx.add("experiment:other", {"tags": ["a"]})
    env = {**ckx.env, "PYTHONPATH": str(source / "python"), "CKX_PROGRAM": str(ckx.program)}
    done = subprocess.run(
        [sys.executable, "-Bc", NOTEBOOK], env=env, capture_output=True, text=True
    )
    assert done.stdout.splitlines()[:5] == [
        ckx.json("version")["version"],
        "['one']",
        "3 [0, 1, 2]",
        str({"k": "$(x) 'y'", "tags": ["t"]}),
        "['a', 'b']",
    ], done.stderr
    assert done.returncode == 16
