"""Under a limit on memory a command succeeds whole, or says that memory ran out and exits 1."""

import json
import resource
import subprocess

import pytest
from git_support import Person

# The sanitizers reserve terabytes of addresses.
pytestmark = pytest.mark.unsanitized


def limited(mib):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (mib << 20,) * 2)}


def test_a_large_description(ckx):
    ckx.write("large.json", '{"a": [' + "0," * 2_000_000 + "0]}")
    add = ["add", "dataset:large", "@large.json"]
    assert ckx(*add, status=1, **limited(64)).stderr == "ckx: out of memory\n"
    assert ckx.error(*add, **limited(64)) == "out of memory"
    assert ckx.json("ls", "local:dataset:*")["lst"] == []
    ckx("benchmark", "--bisect", "@large.json", status=128, **limited(64))


def test_a_long_line_does_not_pass_for_the_end_of_a_journal(ckx):
    ckx("benchmark", "--cmd=true", "--repetitions=3", "--record_uoa=e")
    (journal,) = ckx.path("experiment:e").glob("recordings/*/journal.jsonl")
    first, rest = journal.read_text().split("\n", 1)
    journal.write_text(first + "\n" + " " * (40 << 20) + rest)
    assert len(ckx.rows("experiment:e")) == 3
    assert ckx("export", "experiment:e", status=1, **limited(32)).stderr == "ckx: out of memory\n"


@pytest.mark.parametrize("line", ["zip repo:r --overwrite", "commit repo:r"])
def test_the_helper_programs(build, tmp_path, line):
    user = Person(build, tmp_path / "user")
    user("add", "repo:r")
    user("benchmark", "--cmd=true", "--repetitions=1", "--record_repo=r", "--record_uoa=e")
    point = user.path("experiment:e") / "ckp-0123456789abcdef.0001.json"
    point.write_text(json.dumps({"output": f"{tmp_path}/user " + "x" * (16 << 20)}))
    failures = []
    for mib in range(12, 400, 4):
        process = user.start(*line.split(), stdout=subprocess.DEVNULL, **limited(mib))
        said = process.communicate()[1]
        if process.returncode == 0:
            break
        failures.append((process.returncode, "memory" in said))
    assert process.returncode == 0 and set(failures) == {(1, True)}
    user("check")


def test_builds_do_not_wait_for_threads_that_cannot_start(ckx):
    def limit():
        resource.setrlimit(resource.RLIMIT_STACK, (128 << 20, resource.RLIM_INFINITY))
        limited(100)["preexec_fn"]()

    flags = ["--cmd=true", "--build=true", "--vary=env.A=1,2", "--jobs=2", "--repetitions=1"]
    assert ckx.error("benchmark", *flags, preexec_fn=limit) == "out of memory"


def test_outputs_too_large_to_map_do_not_pass_for_equal(ckx):
    flags = ["--cmd=head -c 50M /dev/zero | tr '\\0' {c}", "--vary=c=a,b", "--same_output"]
    assert ckx.error("benchmark", *flags, "--repetitions=1", **limited(40)) == "out of memory"
