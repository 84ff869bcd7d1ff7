"""Small experiments to record, and their move to a second machine."""

import shutil

# Reports the cost that this machine's COST_a or COST_b gives it, with noise of up to NOISE.
COST = """#!/bin/bash
cost=COST_$1
echo "cost $(( ${!cost} + (($2 / ${#1} + 7 * ${!cost}) % 3 - 1) * ${NOISE:-1} ))"
"""
MAIN = """#include <stdio.h>
#include "answer.h"
int main(int argc, char **argv) {
    int more = 0;
    FILE *input = fopen(argv[argc - 1], "r");
    if (!input || fscanf(input, "%d", &more) != 1) return 1;
    printf("sum %d\\n", ANSWER * SCALE + more);
}
"""


def send(ckx, other, *flags, name="x", trust=False):
    """Moves experiment:NAME to the other machine, and destroys the first."""
    archive = other.cwd / "x.zip"
    zipped = ckx("zip", f"experiment:{name}", f"--archive_name={archive}", *flags)
    shutil.rmtree(ckx.home)
    shutil.rmtree(ckx.cwd)
    other("add", "repo:sent", f"--zip={archive}", *["--trust"] * trust)
    return zipped


def record_costs(ckx, a, b, *flags, status=0):
    ckx.write("cost.sh", COST, executable=True)
    return ckx.json(
        *["benchmark", "--cmd=./cost.sh {k} {seed}", "--vary=k=a,b", "--include=cost.sh"],
        *["--extract=cost=cost (\\d+)", "--metric=cost", "--repetitions=8", "--seed=1"],
        *["--record_uoa=x", *flags],
        env={"COST_a": str(a), "COST_b": str(b)},
        status=status,
    )


def means(result, metric):
    return [variant["metrics"][metric]["mean"] for variant in result["variants"]]


def statuses(result):
    return [variant["status"] for variant in result["variants"]]


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_header_package(ckx, answer, name="answer"):
    script = (
        'mkdir -p "$INSTALL_DIR/include"\n"$PACKAGE_DIR/make.sh" > "$INSTALL_DIR/include/answer.h"'
    )
    meta = {"tags": ["lib", "answer"], "customize": {"install_env": {"EXTRA": "0"}}}
    files = {"install.sh": script, "make.sh": f'#!/bin/sh\necho "#define ANSWER ({answer}+$EXTRA)"'}
    (ckx.add(f"package:{name}", meta, files) / "make.sh").chmod(0o755)


def add_program(ckx, answer):
    add_header_package(ckx, answer)
    ckx.add("dataset:in", {"tags": ["numbers"], "dataset_files": ["n.txt"]}, {"n.txt": "5"})
    command = {"run_cmd_main": "$#BIN_FILE#$ $#dataset_path#$$#dataset_filename#$"}
    meta = {
        "source_files": ["main.c"],
        "compile_deps": {"compiler": {"tags": "compiler,lang-c"}, "answer": {"tags": "lib,answer"}},
        "run_cmds": {"default": {"dataset_tags": ["numbers"], "run_time": command}},
    }
    return ckx.add("program:mine", meta, {"main.c": MAIN})


def record_program(ckx):
    return ckx.json(
        *["benchmark", "program:mine", "--vary=flags=-DSCALE=1,-DSCALE=3", "--repetitions=2"],
        *["--extract=sum=sum (\\d+)", "--metric=sum", "--record_uoa=x"],
    )
