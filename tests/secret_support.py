"""Made-up secrets, and looking for them in all that ckx keeps or shares."""

import hashlib
import json
import re
import subprocess
import zipfile

# Its source and its build options are its two arguments.
OPENCL_BUILD = """#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
int main(int argc, const char **argv)
{
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, 0);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0);
    cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
    cl_program program = clCreateProgramWithSource(context, 1, argv + 1, 0, 0);
    clBuildProgram(program, 1, &device, argv[argc - 1], 0, 0);
}
"""


class Markers:
    """A different secret for each way in. No two have a long part in common."""

    def __init__(self):
        self.ways = {}

    def __call__(self, way, prefix="", length=18):
        digest = hashlib.sha512(way.encode()).hexdigest()
        return prefix + self.ways.setdefault(way, ("m7" + digest)[:length])

    def token(self, way):
        return self(way, "gh" + "p_", 36)

    def found_in(self, files):
        """A half of one counts, since reasons and names cut their texts short."""
        return sorted(
            (way, name)
            for way, value in self.ways.items()
            for name, content in files.items()
            for half in (value[: len(value) // 2 + 2], value[len(value) // 2 - 2 :])
            if half.encode() in content + name.encode()
        )


def git(folder, *words, given=None):
    command = ["git", "-C", folder, *words]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def objects_of(repository):
    return git(repository, "cat-file", "--batch-all-objects", "--batch")


def with_packs_opened(files, scratch):
    packs = [content for content in files.values() if content.startswith(b"PACK")]
    if not packs:
        return files
    git(scratch, "init", "-q", "--bare", "opened.git")
    for pack in packs:
        git(scratch / "opened.git", "unpack-objects", "-q", given=pack)
    return files | {"git packs": objects_of(scratch / "opened.git")}


def files_under(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def zipped(ckx, cid, *flags, **options):
    """The archive is shared.zip, beside the working folder."""
    path = ckx.cwd.parent / "shared.zip"
    ckx("zip", cid, f"--archive_name={path}", "--overwrite", *flags, **options)
    with zipfile.ZipFile(path) as archive:
        return with_packs_opened(
            {name: archive.read(name) for name in archive.namelist()}, path.parent
        )


def reported(ckx, cid, **options):
    found = {}
    for name in ("report.html", "report.md", "report.svg"):
        path = ckx.cwd.parent / name
        # With no run that went well there is no chart.
        process = ckx.start(
            "report", cid, f"--output={path}", "--anonymous=no", "--out=json", **options
        )
        found[f"the answer for {name}"] = "".join(process.communicate()).encode()
        assert path.exists() or name.endswith(".svg"), found
        found[name] = path.read_bytes() if path.exists() else b""
    for command in ("show", "export"):
        found[command] = ckx(command, cid, **options).stdout.encode()
    return found


def header_of(entry, index=-1):
    return json.loads(sorted(entry.glob("recordings/*/recording.json"))[index].read_text())


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def resealed(outcome):
    rest = {key: value for key, value in outcome.items() if key != "sha256"}
    text = json.dumps(rest, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    outcome["sha256"]["outcome"] = sha256(text.encode())
    return json.dumps(outcome).encode()


def forget_used_files(entry):
    """That ckx kept only the files that it was told of."""
    for inputs in entry.glob("recordings/*/inputs-*.json"):
        bundle = json.loads(inputs.with_name("recording.json").read_text())["bundle"]
        told = bundle.get("files", {}).get("included", {}).values()
        used = json.loads(inputs.read_text())["bundle"]["files"].get("used", {})
        gone = [inputs, *(entry / "sources" / sum for sum in used.values() if sum not in told)]
        outcome = json.loads(inputs.with_name("outcome.json").read_text())
        for path in gone:
            path.unlink(missing_ok=True)
            outcome["sha256"].pop(str(path.relative_to(entry)), None)
        inputs.with_name("outcome.json").write_text(json.dumps(outcome))


def age(entry, changes):
    """Makes the record of a ckx that knew no secrets, by changing harmless words in a new one."""
    forget_used_files(entry)
    files = {path: path.read_bytes() for path in entry.rglob("*") if path.is_file()}
    changes = {old.encode(): new.encode() for old, new in changes.items()}

    def rank(path):
        return (path.parent.name != "sources") + (path.name == "outcome.json")

    def changed(content):
        pattern = b"|".join(map(re.escape, changes))
        return re.sub(pattern, lambda match: changes[match[0]], content)

    for path in sorted(files, key=rank):
        content = files[path] if files[path].startswith(b"PACK") else changed(files[path])
        if path.name == "outcome.json":
            content = resealed(json.loads(content))
        changes[sha256(files[path]).encode()] = sha256(content).encode()
        path.unlink()
        path.with_name(changed(path.name.encode()).decode()).write_bytes(content)
