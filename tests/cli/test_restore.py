"""replay --restore: on the conda and Python environments that the original was seen to use."""

import json
import os
import platform
import shutil
import signal
import subprocess
import sys

import pytest
from conda_support import Channel, needs_micromamba, write_wheel
from driver import Ckx, wait_until
from replay_support import means, send, statuses

COST = ["--extract=cost=cost (\\d+)", "--metric=cost", "--repetitions=6", "--record_uoa=x"]
BOTH_CASES = ["--vary=k=a,b", "--same_output=no"]
REPLAY = ["replay", "sent:experiment:x"]
# Case b costs what the version says, times this machine's SLOW.
TOOL = """#!/bin/bash
for word; do case $word in a) cost=100 ;; b) cost=$(( {cost} * ${{SLOW:-1}} )) ;; esac; done
echo "cost $cost"
"""


@pytest.fixture
def other(build, tmp_path):
    return Ckx(build / "ckx", tmp_path / "other")


@pytest.fixture
def channel(ckx, other, tmp_path):
    channel = Channel(tmp_path, ckx, other)
    channel.add("tool", "1", {"bin/tool": TOOL.format(cost=50)})
    return channel


def publish_newer(channel):
    channel.add("tool", "2", {"bin/tool": TOOL.format(cost=200)})


def activated(prefix):
    return {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}


def record_tool(ckx, other, channel, tmp_path, *flags, trust=True):
    """With the environment activated, and never named. Then all of the first machine goes."""
    prefix = channel.create(ckx, tmp_path / "env", "tool")
    ckx("benchmark", *(flags or ["--cmd=tool {k}", *BOTH_CASES]), *COST, env=activated(prefix))
    send(ckx, other, trust=trust)
    shutil.rmtree(prefix)
    publish_newer(channel)


def newer_here(other, channel, tmp_path):
    return activated(channel.create(other, tmp_path / "newer", "tool=2"))


def outcomes(result):
    return [conclusion["outcome"] for conclusion in result["conclusions"]]


def software_differences(result):
    keys = [difference["key"] for difference in result["differences"]]
    return [key for key in keys if key not in ("host", "env.POCL_CACHE_DIR")]


def edit_record(ckx, old, new):
    (journal,) = ckx.path("experiment:x").rglob("*.jsonl")
    assert old in journal.read_text()
    journal.write_text(journal.read_text().replace(old, new))


@needs_micromamba
def test_an_activated_environment_comes_back_exactly(ckx, other, channel, tmp_path):
    record_tool(ckx, other, channel, tmp_path)
    error = other.error(*REPLAY, status=16)
    assert "command not found: tool" in error
    assert "--restore" in error

    result = other.json(*REPLAY, "--restore", "--record_uoa=again")
    assert (means(result, "cost"), outcomes(result)) == ([100, 50], ["held"])
    assert result["restore"]["ran_on"] == "recorded"
    assert software_differences(result) == []
    assert "The recorded software was seen to run" in other("show", "experiment:again").stdout

    shutil.rmtree(channel.folder)
    again = other.json("replay", "experiment:again", "--restore")
    assert (outcomes(again), again["restore"]["ran_on"]) == (["held"], "recorded")


@needs_micromamba
@pytest.mark.parametrize(
    "way",
    [
        ["--cmd=PREFIX/bin/tool {k}"],
        ["--cmd=~/env/bin/tool {k}"],
        ["--cmd=tool {k}", "--env.PATH=PREFIX/bin:/usr/bin"],
        ["--cmd=./first-line {k}"],
        ["--cmd=sh run.sh {k}"],
        ["--cmd=linked/bin/tool {k}"],
    ],
)
def test_it_is_used_however_the_original_reached_it(ckx, other, channel, tmp_path, way):
    prefix = channel.create(ckx, tmp_path / "env", "tool")
    ckx.write("first-line", f"#!{prefix}/bin/tool\n", executable=True)
    ckx.write("run.sh", f'PATH="{prefix}/bin:$PATH"\ntool "$1"\n')
    (ckx.cwd / "linked").symlink_to(prefix)
    flags = [flag.replace("PREFIX", str(prefix)) for flag in way]
    ckx("benchmark", *flags, *BOTH_CASES, *COST, "--include=first-line")
    send(ckx, other, trust=True)
    shutil.rmtree(prefix)
    publish_newer(channel)
    channel.create(other, prefix, "tool=2")

    result = other.json(*REPLAY, "--restore")
    assert means(result, "cost") == [100, 50]
    # A #! line can reach a path with a space only by way of env.
    added = ["coreutils"] * ("first-line" in way[0])
    assert [change["name"] for change in result["restore"].get("differs", [])] == added
    assert software_differences(result) == [f"package {name}" for name in added]


@needs_micromamba
def test_a_plain_replay_offers_it_and_both_blames_the_software(ckx, other, channel, tmp_path):
    record_tool(ckx, other, channel, tmp_path)
    here = newer_here(other, channel, tmp_path)
    assert "Add --restore" in other(*REPLAY, env=here, status=3).stdout
    assert not (other.home / "cache" / "environments").exists()

    result = other.json(*REPLAY, "--restore=both", "--record_uoa=both", env=here, status=3)
    assert [variant["factors"]["software"] for variant in result["variants"]] == 2 * [
        "recorded",
        "local",
    ]
    assert means(result, "cost") == [100, 100, 50, 200]
    assert result["restore"]["cause"] == "software"
    assert result["restore"]["local"] == [
        {"name": "tool", "origin": "conda", "recorded": "1 0", "ran": "2 0"}
    ]
    assert {"key": "package tool", "original": "1 (0)", "replayed": "2 (0)"} in result[
        "differences"
    ]
    shown = other("show", "experiment:both").stdout
    assert shown.index("down to the software") < shown.index("Replay of")
    error = other.error("replay", "experiment:both", "--restore=both", status=2)
    assert "has already" in error


@needs_micromamba
def test_both_blames_the_machine_or_nothing_or_cannot_tell(ckx, other, channel, tmp_path):
    record_tool(ckx, other, channel, tmp_path)
    same = activated(channel.create(other, tmp_path / "same", "tool=1"))

    def cause(env, status):
        return other.json(*REPLAY, "--restore=both", env=env, status=status)["restore"]["cause"]

    assert cause(same, 0) == "unchanged"
    assert cause({**same, "SLOW": "4"}, 3) == "machine"
    assert cause({}, 0) == "unknown"


@needs_micromamba
def test_both_judges_the_mean_of_a_single_variant(ckx, other, channel, tmp_path):
    record_tool(ckx, other, channel, tmp_path, "--cmd=tool b")
    here = newer_here(other, channel, tmp_path)
    result = other.json(*REPLAY, "--restore=both", env=here)
    assert (means(result, "cost"), result["restore"]["cause"]) == ([50, 200], "software")
    assert "was 50, and is 200" in other("show", result["experiment"]).stdout
    slow = other.json(*REPLAY, "--restore=both", env={**here, "SLOW": "2"})
    assert slow["restore"]["cause"] == "both"


@needs_micromamba
def test_it_never_says_restored_of_what_did_not_run(ckx, other, channel, tmp_path):
    record_tool(ckx, other, channel, tmp_path, "--cmd=${WHERE}tool {k}", *BOTH_CASES)
    prefix = channel.create(other, tmp_path / "same-costs", "tool=2")
    (prefix / "bin" / "tool").unlink()
    (prefix / "bin" / "tool").write_text(TOOL.format(cost=50))
    (prefix / "bin" / "tool").chmod(0o755)
    result = other(*REPLAY, "--restore", env={"WHERE": f"{prefix}/bin/"}, status=4)
    assert "The recorded software was not restored: tool (1 0 → 2 0)" in result.stdout


@needs_micromamba
def test_consent_and_a_dry_run_name_what_would_be_installed(ckx, other, channel, tmp_path):
    record_tool(ckx, other, channel, tmp_path, trust=False)
    line = "from the channel conda-forge: tool=1=0"
    assert line in other.error(*REPLAY, "--restore")
    assert line not in other.error(*REPLAY)
    assert line in other(*REPLAY, "--restore", "--dry_run").stdout
    assert line in other.json(*REPLAY, "--restore", "--dry_run", "--trust")["restores"][0]
    assert not (other.home / "cache" / "environments").exists()
    error = other.error(*REPLAY, "--restore", "--trust", "--target=slurm", status=2)
    assert "on this machine only" in error


@needs_micromamba
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"name":"tool"', '"name":"--file=x"'),
        ('"version":"1"', '"version":"1[url=x]"'),
        ('"channel":"conda-forge"', '"channel":"file:///x"'),
        ('"subdir":"noarch"', '"subdir":"../.."'),
    ],
)
def test_a_records_names_cannot_be_options_or_addresses(ckx, channel, old, new):
    ckx("benchmark", "--cmd=tool a", "--conda=tool", *COST)
    edit_record(ckx, old, new)
    assert "no plain name" in ckx.error("replay", "experiment:x", "--restore")


@needs_micromamba
def test_another_file_under_the_recorded_name_is_refused(ckx, other, channel, tmp_path):
    record_tool(ckx, other, channel, tmp_path)
    channel.add("tool", "1", {"bin/tool": TOOL.format(cost=51)})
    assert "cannot restore" in other.error(*REPLAY, "--restore")


@needs_micromamba
def test_a_build_that_the_index_no_longer_lists_is_still_fetched(ckx, other, channel, tmp_path):
    record_tool(ckx, other, channel, tmp_path)
    del channel.index["tool-1-0.tar.bz2"]
    channel.publish()
    assert other.json(*REPLAY, "--restore")["restore"]["ran_on"] == "recorded"


@needs_micromamba
def test_debians_packages_are_named_with_their_command(ckx, channel):
    result = ckx.json("benchmark", "--cmd=tool a", "--conda=tool", *COST)
    bash = [one for one in result["software"] if (one["name"], one["origin"]) == ("bash", "dpkg")]
    if not bash:
        pytest.skip("bash is not from a Debian package")
    edit_record(ckx, json.dumps(bash[0]["version"]), '"4.0-1"')
    restore = ckx.json("replay", "experiment:x", "--restore")["restore"]
    assert (restore["ran_on"], restore["apt"]) == ("other_system", "sudo apt install bash=4.0-1")


@needs_micromamba
def test_specs_get_the_recorded_builds(ckx, other, channel):
    ckx("benchmark", "--cmd=tool {k}", "--conda=tool", *BOTH_CASES, *COST)
    send(ckx, other, trust=True)
    publish_newer(channel)
    result = other.json(*REPLAY, "--restore=both", status=3)
    assert (means(result, "cost"), result["restore"]["cause"]) == ([100, 100, 50, 200], "software")


@needs_micromamba
def test_a_package_of_specs_gets_the_recorded_builds(ckx, other, channel):
    ckx.add("package:tool", {"tags": ["tool"], "conda": ["tool"]})
    command = {"run_time": {"run_cmd_main": "tool b"}}
    meta = {
        "no_compile": "yes",
        "run_deps": {"tool": {"tags": "tool"}},
        "run_cmds": {"go": command},
    }
    ckx.add("program:p", meta)
    ckx("benchmark", "program:p", *COST)
    send(ckx, other, trust=True)
    publish_newer(channel)
    result = other.json(*REPLAY, "--restore=both")
    assert (means(result, "cost"), result["restore"]["cause"]) == ([50, 200], "software")


@needs_micromamba
def test_a_restored_replay_is_resumed_on_the_same_software(ckx, other, channel, tmp_path):
    command = '--cmd=tool {k}; while [ -e "$GATE"[.]shut ]; do : >"$GATE.seen"; done'
    ckx.env["GATE"] = other.env["GATE"] = str(tmp_path / "gate")
    gate = tmp_path / "gate.shut"
    record_tool(ckx, other, channel, tmp_path, command, *BOTH_CASES)
    here = newer_here(other, channel, tmp_path)
    gate.touch()
    run = other.start(*REPLAY, "--restore=both", "--record_uoa=cut", env=here)
    wait_until((tmp_path / "gate.seen").exists)
    run.send_signal(signal.SIGKILL)
    run.communicate()
    gate.unlink()
    wait_until(lambda: not other.json("gc")["busy"])
    shutil.rmtree(channel.folder)
    result = other.json("resume", "experiment:cut", env=here, status=3)
    assert (means(result, "cost"), result["restore"]["cause"]) == ([100, 100, 50, 200], "software")


def test_a_record_with_no_environment_has_nothing_to_restore(ckx):
    ckx("benchmark", "--cmd=echo cost 1", *COST)
    assert "nothing to restore" in ckx("replay", "experiment:x", "--restore").stderr
    assert "nothing to compare" in ckx.error("replay", "experiment:x", "--restore=both", status=2)


def test_a_projects_own_venv_comes_back_from_its_pins(ckx, other, tmp_path):
    wheels = tmp_path / "wheels"
    write_wheel(wheels, "costs", "1.0", "COST = {'a': 100, 'b': 50}")
    write_wheel(wheels, "unused", "1.0", "")
    for one in ckx, other:
        one.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_NO_COMPILE": "1"}
    subprocess.run([sys.executable, "-m", "venv", ckx.cwd / "venv"], check=True)
    pip = [ckx.cwd / "venv/bin/pip", "install", "-q", "costs", "unused"]
    subprocess.run(pip, env=ckx.env, check=True)
    ckx.write("job.py", "import costs, sys\nprint('cost', costs.COST[sys.argv[1]])\n")
    ckx.write("run.sh", ". venv/bin/activate\npython job.py $1\n")
    commands = ["--cmd=venv/bin/python job.py a", "--cmd=sh run.sh b", "--same_output=no"]
    ckx("benchmark", *commands, *COST, "--repetitions=3")
    (other.cwd / "venv").symlink_to((ckx.cwd / "venv").rename(tmp_path / "kept"))
    assert "lacks" not in send(ckx, other, trust=True).stderr

    write_wheel(wheels, "costs", "2.0", "COST = {'a': 100, 'b': 200}")
    (wheels / "unused-1.0-py3-none-any.whl").unlink()
    plain = other.json(
        *REPLAY, "--point=" + other.json("show", REPLAY[1])["variants"][0]["point"], status=4
    )
    assert statuses(plain) == ["ok"]
    shutil.rmtree(tmp_path / "kept")

    assert "not seen to use are left out" in other(*REPLAY, "--restore").stderr
    result = other.json(*REPLAY, "--restore")
    assert (means(result, "cost"), outcomes(result)) == ([100, 50], ["held"])
    assert result["restore"]["ran_on"] == "recorded"


def test_a_python_that_is_not_here_is_asked_of_conda_forge(ckx, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ckx.cwd / "venv"], check=True)
    ckx("benchmark", "--cmd=venv/bin/python -c \"print('cost 1')\"", *COST)
    edit_record(ckx, f'"python":"{platform.python_version()}"', '"python":"3.99.1"')
    replay = ["replay", "experiment:x", "--restore"]
    assert "would fetch python==3.99.1" in ckx(*replay, "--dry_run").stderr
    error = ckx.error(*replay, env={"PATH": str(tmp_path), "MAMBA_EXE": ""}, status=16)
    assert "it needs Python 3.99.1" in error
    assert "need micromamba" in error


NUMPY = """import sys, time, numpy
size = int(sys.argv[2])
a, b = numpy.ones((2, size, size), dtype=sys.argv[1])
a @ b
start = time.process_time()
for _ in range(5 if size > 100 else 20000):
    a @ b
print("cost", round(1e6 * (time.process_time() - start)))
"""


@pytest.mark.skipif(
    not os.environ.get("CKX_TEST_CONDA"), reason="set CKX_TEST_CONDA=1 to fetch from conda-forge"
)
def test_numpy_from_conda_forge(ckx, other, tmp_path):
    def create(name, blas):
        command = ["micromamba", "create", "-y", "-c", "conda-forge", "-p", tmp_path / name]
        subprocess.run([*command, "numpy", f"libblas=*=*{blas}"], check=True, capture_output=True)
        return activated(tmp_path / name)

    for one in ckx, other:
        one.env["OMP_NUM_THREADS"] = "1"
    ckx.write("job.py", NUMPY)
    flags = [*COST, "--repetitions=12", "--same_output=no"]
    first = create("env", "openblas")
    ckx("benchmark", "--cmd=python job.py {t} 500", "--vary=t=float64,float32", *flags, env=first)
    # BLIS takes longer than OpenBLAS to start on a product.
    ckx("benchmark", "--cmd=python job.py float64 4", *flags, "--record_uoa=one", env=first)
    ckx("zip", "experiment:one", f"--archive_name={tmp_path}/one.zip")
    send(ckx, other, trust=True)
    shutil.rmtree(tmp_path / "env")
    assert (other.cwd / "x.zip").stat().st_size < 2e6

    result = other.json(*REPLAY, "--restore")
    assert (outcomes(result), result["restore"]["ran_on"]) == (["held"], "recorded")

    other("add", "repo:one", f"--zip={tmp_path}/one.zip", "--trust")
    swapped = create("swapped", "blis")
    plain = other.json("replay", "one:experiment:one", env=swapped)
    assert (plain["differences"][0]["key"], plain["restore"]["offered"]) == ("BLAS", True)
    both = other.json("replay", "one:experiment:one", "--restore=both", env=swapped)
    assert both["restore"]["cause"] in ("software", "both")
