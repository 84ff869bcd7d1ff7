"""Builds and drives the tracer, its reader, the kernel cache and the simulated driver."""

import json
import os
import pathlib
import shlex
import subprocess
import types

HERE = pathlib.Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
PROGRAMS = HERE / "programs"
CACHE_PACKAGE = SOURCE / "packages" / "lib-clcache-launched"
POLICIES = ("original", "proposed", "launched")
MODES = ("layer", "preload", "both")
CC = shlex.split(os.environ.get("CC", "cc"))
SHARED = ("-shared", "-fPIC")

# Settings of the caller's that would change what a test sees.
FOREIGN = ("CKX_TRACE_", "CLSIM_", "CUDA_CACHE_", "OCL_ICD_", "OPENCL_", "VIENNACL_")


def compile_c(output, cflags, *arguments):
    flags = ["-std=c11", "-Wall", "-Wextra", "-D_GNU_SOURCE", f"-I{SOURCE / 'src'}", *cflags]
    subprocess.run([*CC, *flags, "-o", output, *arguments], check=True)
    return output


def build_tracer(folder, cflags):
    sources = sorted((SOURCE / "src/probe/opencl/tracer").glob("*.c"))
    return compile_c(folder / "libckx-cltrace.so", cflags, *SHARED, *sources)


def build_reader(folder, cflags, library):
    sources = [*sorted((SOURCE / "src/probe/opencl/trace").glob("*.c")), PROGRAMS / "read_trace.c"]
    found = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0", "libcjson"])
    return Reader(
        compile_c(folder / "read_trace", cflags, *sources, library, *found.decode().split(), "-lm")
    )


def build_simulator(folder, cflags):
    """Returns the variables that make it the only driver. simulator.h lists its settings."""
    sources = sorted((HERE / "simulator").glob("*.c"))
    library = compile_c(folder / "libclsim.so", cflags, *SHARED, *sources)
    vendors = folder / "vendors"
    vendors.mkdir()
    (vendors / "simulator.icd").write_text(f"{library}\n")
    return {"OCL_ICD_VENDORS": str(vendors)}


def sanitizer_runtime(library):
    """What a program built without AddressSanitizer must preload before it loads `library`."""
    needed = subprocess.check_output(["ldd", library], text=True).split()
    return [word for word in needed if "/libasan" in word]


def tracing(tracer, mode, folder):
    """The variables that trace a program into `folder`."""
    folder.mkdir(exist_ok=True)
    preload = sanitizer_runtime(tracer) + ([] if mode == "layer" else [str(tracer)])
    return {
        "CKX_TRACE_DIR": str(folder),
        "LD_PRELOAD": " ".join(preload),
        **({} if mode == "preload" else {"OPENCL_LAYERS": str(tracer)}),
    }


def environment(*settings):
    merged = {key: value for key, value in os.environ.items() if not key.startswith(FOREIGN)}
    for each in settings:
        merged.update({key: str(value) for key, value in each.items()})
    return merged


def run(command, *settings, status=0, **options):
    done = subprocess.run(
        [str(word) for word in command],
        env=environment(*settings),
        capture_output=True,
        text=True,
        timeout=120,
        **options,
    )
    assert done.returncode == status, done.stderr
    return done


class Reader:
    """The C reader, through programs/read_trace.c."""

    def __init__(self, program):
        self.program = program

    def text(self, action, path):
        return run([self.program, action, path]).stdout

    def error(self, path):
        return run([self.program, "totals", path], status=3).stderr

    def rows(self, action, path):
        return [json.loads(line) for line in self.text(action, path).split("\n") if line]

    def calls(self, path, name=None):
        return [call for call in self.rows("calls", path) if name in (None, call["call"])]

    def totals(self, path):
        summary, *rows = self.rows("totals", path)
        calls = {row["call"]: row for row in rows if "call" in row}
        return types.SimpleNamespace(
            summary=summary,
            calls=calls,
            counts={name: row["count"] for name, row in calls.items()},
            kernels={row["kernel"]: row for row in rows if "kernel" in row},
        )
