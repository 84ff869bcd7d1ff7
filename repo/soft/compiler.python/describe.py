"""Prints the versions of the interpreter that runs it and of its packages, importing none."""

import json
import os
import platform
import sys


def installed_packages() -> "dict[str, str]":
    """Reads versions from the names of metadata folders, which is quick even for hundreds."""
    versions = {}
    for folder in reversed(sys.path[1:]):
        for entry in os.listdir(folder) if os.path.isdir(folder) else []:
            stem, kind = os.path.splitext(entry)
            if kind in (".dist-info", ".egg-info") and "-" in stem:
                name, version = stem.split("-")[:2]
                versions[name] = version
    return dict(sorted(versions.items()))


print(
    json.dumps(
        {
            "name": platform.python_implementation(),
            "version": platform.python_version(),
            "executable": sys.executable,
            "packages": installed_packages(),
        }
    )
)
