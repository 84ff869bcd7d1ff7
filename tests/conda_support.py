"""A conda channel and Python wheels that a test writes, so that it needs no network."""

import hashlib
import io
import json
import shutil
import subprocess
import tarfile
import zipfile

import pytest

needs_micromamba = pytest.mark.skipif(
    not shutil.which("micromamba"), reason="micromamba is not installed"
)


class Channel:
    """Stands for conda-forge, by way of the setting that a user of a mirror has."""

    def __init__(self, folder, *users):
        self.folder = folder / "mirror" / "conda-forge" / "noarch"
        self.folder.mkdir(parents=True)
        self.index = {}
        self.env = {
            "MAMBA_CHANNEL_ALIAS": (folder / "mirror").as_uri(),
            "MAMBA_ROOT_PREFIX": str(folder / "mamba"),
            "XDG_CACHE_HOME": str(folder / "xdg"),
            "HOME": str(folder),
        }
        for ckx in users:
            ckx.env.update(self.env)

    def add(self, name, version, files, build="0", depends=()):
        about = {"name": name, "version": version, "build": build, "build_number": 0}
        about |= {"depends": list(depends), "subdir": "noarch", "noarch": "generic"}
        path = self.folder / f"{name}-{version}-{build}.tar.bz2"
        contents = {**files, "info/index.json": json.dumps(about), "info/files": "\n".join(files)}
        with tarfile.open(path, "w:bz2") as archive:
            for member, text in contents.items():
                data = text if isinstance(text, bytes) else text.encode()
                info = tarfile.TarInfo(member)
                info.size, info.mode = len(data), 0o755
                archive.addfile(info, io.BytesIO(data))
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        self.index[path.name] = {**about, "sha256": digest, "size": path.stat().st_size}
        self.publish()

    def publish(self):
        (self.folder / "repodata.json").write_text(json.dumps({"packages": self.index}))

    def create(self, ckx, prefix, *specs):
        """An environment that ckx is never told of."""
        command = ["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", *specs]
        subprocess.run(command, env=ckx.env, check=True, capture_output=True)
        return prefix


def write_wheel(folder, name, version, source):
    folder.mkdir(exist_ok=True)
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for file, text in files.items():
            wheel.writestr(file, text)
