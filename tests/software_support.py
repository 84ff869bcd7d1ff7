"""Small programs and libraries whose use a record should show."""

import subprocess

READER = """#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    FILE *in = fopen("settings.txt", "r");
    if (!in) return 1;
    fclose(in);
    return argc > 1 && system(argv[1]) != 0;
}
"""


def compile_c(ckx, name, source, *flags, compiler="gcc"):
    """Leaves only the product, at a path from ckx's folder."""
    product = ckx.cwd / name
    product.parent.mkdir(parents=True, exist_ok=True)
    command = [compiler, "-x", "c", "-", "-o", product, *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return product


def record(ckx, command, *flags, **options):
    defaults = [] if any("repetitions" in flag for flag in flags) else ["--repetitions=2"]
    return ckx.json("benchmark", f"--cmd={command}", "--record_uoa=x", *defaults, *flags, **options)


def software(findings):
    return {item["name"]: item for item in findings["software"]}


def differences(findings):
    return {item["key"]: (item["original"], item["replayed"]) for item in findings["differences"]}


def lacking_of(account):
    return account["lacking"].get("local:experiment:x", {})


def debian_package_of(path):
    """By dpkg itself, which knows a file of /usr/bin by either of its names."""
    for name in (str(path), str(path).removeprefix("/usr")):
        found = subprocess.run(["dpkg-query", "-S", name], capture_output=True, text=True)
        if found.returncode == 0:
            package = found.stdout.rpartition(": ")[0]
            version = subprocess.check_output(["dpkg-query", "-Wf=${Version}", package], text=True)
            return package.partition(":")[0], version
    raise AssertionError(f"no package has {path}")


def install_wheel(site, name, version, code=""):
    """As pip leaves it."""
    info = site / f"{name}-{version}.dist-info"
    info.mkdir(parents=True)
    (site / f"{name}.py").write_text(code)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    (info / "RECORD").write_text(f"{name}.py,,\n")


def make_venv(folder):
    """Returns its site-packages."""
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/python*/site-packages"))
