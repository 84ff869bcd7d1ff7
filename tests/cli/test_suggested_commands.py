"""What ckx suggests works when it is pasted into a shell, whatever the names in it."""

import re
import signal
import subprocess

from driver import wait_until

NAME = "Bob's first go at a rather long name"


def paste(ckx, line):
    variables = {**ckx.env, "PATH": f"{ckx.program.parent}:{ckx.env['PATH']}"}
    done = subprocess.run(
        ["sh", "-c", line],
        cwd=ckx.cwd,
        env=variables,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


def in_backquotes(text, command):
    return re.search(f"`(ckx {command} [^`\n]*)`", text)[1]


def test_a_saved_plan(ckx):
    said = ckx("benchmark", "--cmd=true", "--repetitions=1", f"--save_plan={NAME}").stdout
    paste(ckx, said.partition("Run it with: ")[2])
    paste(ckx, in_backquotes(ckx.error("show", f"experiment:{NAME}"), "run"))


def test_an_interrupted_experiment(ckx):
    ckx.env["STARTED"] = str(ckx.cwd / "started")
    command = '--cmd=echo >>"$STARTED"; [ $(wc -l <"$STARTED") != 2 ] || sleep 60'
    for target in ([], ["--target=local,env.A=1"]):
        ckx.write("started", "")
        name = f"{NAME} {len(target)}"
        process = ckx.start(
            "benchmark", command, "--repetitions=3", f"--record_uoa={name}", *target
        )
        wait_until(lambda: len((ckx.cwd / "started").read_text()) == 2)
        process.send_signal(signal.SIGINT)
        said = ["".join(process.communicate()), ckx("show", f"experiment:{name}").stdout]
        said += [ckx("status", f"experiment:{name}").stdout] * len(target)
        (line,) = {found for text in said for found in re.findall(r"`(ckx resume [^`]+)`", text)}
        assert all(line in text for text in said)
        paste(ckx, line.replace("resume", "resume --force"))


def test_a_source_file_and_a_command(ckx):
    ckx.write("it's mine.c", "int main(void) { return 0; }\n")
    paste(ckx, ckx.error("benchmark", "it's mine.c", status=2).partition("a program: ")[2])
    flag = re.search("or (--cmd=.*) for", ckx.error("benchmark", "echo 'a  b'", status=2))[1]
    assert "echo 'a  b'" in paste(ckx, f"ckx benchmark --dry_run {flag}")


def test_packages_and_datasets(ckx):
    meta = {"tags": ["lib"], "variations": {"a": {}, "b": {}}, "end_full_path": {"linux": "x"}}
    ckx.add(f"package:{NAME}", meta, {"install.sh": 'touch "$INSTALL_DIR/x"\n'})
    line = ckx.error("install", f"package:{NAME}").partition("Pick one: ")[2]
    paste(ckx, line.replace("VARIATION", "a"))

    run = {"dataset_tags": ["text"], "run_time": {"run_cmd_main": "true"}}
    ckx.add("program:p", {"no_compile": "yes", "run_cmds": {"it's one": run, "two": run}})
    for name in (NAME, "other"):
        ckx.add(f"dataset:{name}", {"tags": ["text"], "dataset_files": ["f"]}, {"f": ""})
    key = re.search("one of (.*), two", ckx.error("run", "program:p", status=2))[1]
    error = ckx.error("run", "program:p", "--cmd_key=two", status=2)
    dataset = re.search("one of (.*), local:dataset:other", error)[1]
    paste(ckx, f"ckx run program:p --cmd_key={key} --dataset_uoa={dataset}")


def test_a_column(ckx):
    ckx.write("log.csv", "time_s,Bob's size\n1,2\n2,3\n3,4\n4,oops\n")
    flag = re.search("or (--ignore=.*) to leave", ckx.error("import", "log.csv"))[1]
    paste(ckx, f"ckx import log.csv {flag}")
