"""Real CK programs, of which the data has only the descriptions."""

import json
import re
import shutil

import pytest

PROGRAMS = 16


def dry_run(ckx, cid, *arguments):
    process = ckx.start("run", cid, "--dry_run", "--trust", "--out=json", *arguments)
    return json.loads(process.communicate()[0])


def remove_key(node, key):
    node.pop(key, None)
    for value in node.values():
        if isinstance(value, dict):
            remove_key(value, key)


def mend(ckx, problem, folder, meta):
    """Supplies what one line of the error names, and returns any option that it asks for."""
    if match := re.search("the source file (.*) does not exist", problem):
        assert not (folder / match[1]).exists()
        (folder / match[1]).touch()
    elif match := re.search('does not support CK\'s "(.*?)".*take the key out, and .', problem):
        assert match[1] in json.dumps(meta)
        remove_key(meta, match[1])
    elif match := re.search(r'needs "(.*?)" \(tags ([^ );]*)', problem):
        assert not re.search("lang-(c|cpp|f77|python)$|xopenme", match[2]), "these are built in"
        tags = match[2].split(",")
        soft = {"soft_file": {"linux": "true"}}
        variables = {"CK_JAVAC": "javac"}
        name = f"stub-{len(list(ckx.home.glob('repos/local/soft/stub-*')))}"
        ckx.add(f"soft:{name}", {"tags": tags, "customize": soft, "env": variables})
        return [f"--deps.{match[1]}=soft:{name}"]
    elif match := re.search("no dataset has the tags (.*)", problem):
        ckx.add("dataset:stub", {"tags": match[1], "dataset_files": ["f"]}, {"f": ""})
    else:
        assert "give --dataset_uoa= one of" in problem
        return [f"--dataset_uoa={problem.split()[-1]}"]
    return []


@pytest.fixture
def entries(ckx, data):
    repos = shutil.copytree(
        data / "ck" / "metadata", ckx.cwd / "repos", copy_function=shutil.copyfile
    )
    for folder in repos.glob("**/"):
        folder.chmod(0o755)
    for repo in repos.iterdir():
        ckx("add", f"repo:{repo.name}", f"--path={repo}")
    return [path.parent.parent for path in sorted(repos.glob("*/program/*/.cm/meta.json"))]


def test_each_command_is_shown_or_needs_exactly_what_its_one_error_names(ckx, entries):
    assert len(entries) == PROGRAMS
    at_once = 0
    for folder in entries:
        cid = f"{folder.parts[-3]}:program:{folder.name}"
        path = folder / ".cm" / "meta.json"
        original = path.read_text()
        for key in json.loads(original)["run_cmds"]:
            meta, options = json.loads(original), [f"--cmd_key={key}"]
            path.write_text(original)
            result = dry_run(ckx, cid, *options)
            at_once += not result["return"]
            if result["return"]:
                problems = re.findall("^- (.*)", result["error"], re.M) or [result["error"]]
                for problem in problems:
                    options += mend(ckx, problem, folder, meta)
                path.write_text(json.dumps(meta))
                result = dry_run(ckx, cid, *options)
                shutil.rmtree(ckx.home / "repos" / "local" / "soft", ignore_errors=True)
            assert not result["return"], (cid, key, result["error"])
            (variant,) = result["variants"]
            assert variant["command"] and "$#" not in variant["command"] + variant["compile_script"]
    assert at_once >= 2
