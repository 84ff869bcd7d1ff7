"""CK's dataset entries, as a program's command sees them."""

import pytest

ODD_NAME = "it's $HOME `x` 2.txt"


def add_program(ckx, line, tags=("words",)):
    command = {"dataset_tags": list(tags), "run_time": {"run_cmd_main": line}}
    ckx.add("program:reader", {"no_compile": "yes", "run_cmds": {"default": command}})


def add_dataset(ckx, name, files, **meta):
    return ckx.add(
        f"dataset:{name}", {"tags": ["words"], "dataset_files": list(files), **meta}, files
    )


def output(ckx, *options):
    return ckx("run", "program:reader", "--quiet", *options).stdout


@pytest.mark.parametrize(
    "line",
    [
        "cat $#dataset_path#$$#dataset_filename#$",
        'cat "$#dataset_path#$$#dataset_filename#$"',
        'cat "$CK_DATASET_PATH/$CK_DATASET_FILENAME"',
    ],
)
def test_the_command_gets_the_chosen_file(ckx, line):
    add_program(ckx, line)
    add_dataset(ckx, "short", {"1.txt": "alpha\n", ODD_NAME: "beta\n"})

    assert "alpha\n" in output(ckx)
    assert "beta\n" in output(ckx, f"--dataset_file={ODD_NAME}")


def test_numbered_files_and_properties(ckx):
    add_program(ckx, "head $#options#$ $#dataset_path#$$#dataset_filename_1#$")
    properties = {"run_time": {"run_cmd_main": {"options": "-n 1"}}}
    add_dataset(ckx, "short", {"a": "", "b": "first\nsecond\n"}, cm_properties=properties)

    assert "first\n" in output(ckx) and "second" not in output(ckx)


def test_the_dataset_is_a_factor_and_is_never_guessed(ckx):
    add_program(ckx, "wc -c < $#dataset_path#$$#dataset_filename#$")
    add_dataset(ckx, "short", {"text": "abc"})
    add_dataset(ckx, "long", {"text": "abcdefg"})
    options = ["--vary=dataset_uoa=short,long", "--extract=size=([0-9]+)", "--repetitions=1"]

    error = ckx.error("run", "program:reader", status=2)
    assert "--dataset_uoa" in error and "dataset:short" in error and "dataset:long" in error
    variants = ckx.json("benchmark", "program:reader", *options)["variants"]
    assert [variant["metrics"]["size"]["mean"] for variant in variants] == [3, 7]


def test_missing_files_make_a_variant_unavailable(ckx, tmp_path):
    add_program(ckx, "cat $#dataset_path#$$#dataset_filename#$")
    add_dataset(ckx, "here", {"text": "abc"})
    place = {"dataset_path": str(tmp_path / "system"), "install_hint": "apt install words"}
    add_dataset(ckx, "packaged", {}, dataset_files=["text"], **place)
    command = ["benchmark", "program:reader", "--vary=dataset_uoa=here,packaged", "--repetitions=1"]

    here, packaged = ckx.json(*command)["variants"]
    assert (here["status"], packaged["status"]) == ("ok", "unavailable")
    assert "system/text; apt install words" in packaged["reason"]
    assert "apt install words" in ckx.error("run", "program:reader", "--dataset_uoa=packaged")
    ckx.write(tmp_path / "system" / "text", "now")
    assert [variant["status"] for variant in ckx.json(*command)["variants"]] == ["ok", "ok"]


def test_runs_on_changed_data_are_not_pooled(ckx):
    add_program(ckx, "true")
    folder = add_dataset(ckx, "short", {"text": "abc"})
    command = ["benchmark", "program:reader", "--repetitions=1", "--record_uoa=all"]

    ckx(*command)
    ckx(*command)
    assert len(ckx.json("show", "experiment:all")["variants"]) == 1
    (folder / "text").write_text("abd")
    ckx(*command)
    assert len(ckx.json("show", "experiment:all")["variants"]) > 1


def test_bad_choices_are_named(ckx):
    add_program(ckx, "cat $#dataset_filename_1#$")
    assert "no dataset has the tags words" in ckx.error("run", "program:reader", status=16)
    add_dataset(ckx, "short", {"text": ""})
    assert "$#dataset_filename_1#$" in ckx.error("run", "program:reader")
    error = ckx.error("run", "program:reader", "--dataset_file=other", status=2)
    assert 'no file "other"; it has text' in error
    assert "takes no dataset" in ckx.error("run", "program:sample", "--dataset_uoa=short", status=2)
    assert "goes with a program" in ckx.error(
        "benchmark", "--cmd=true", "--dataset_uoa=short", status=2
    )
