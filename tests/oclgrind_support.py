"""Oclgrind, an OpenCL simulator that reports what a CPU driver forgives and a GPU may not."""

import pathlib


class Oclgrind:
    """With `variables`, it is a program's only OpenCL device.

    Its check for uninitialised values is left off, since that crashes in version 21.10.
    """

    DRIVER = pathlib.Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")

    def __init__(self, folder):
        folder.mkdir()
        (folder / "oclgrind.icd").write_text(f"{self.DRIVER}\n")
        self.log = folder / "log"
        self.variables = {
            "OCL_ICD_VENDORS": folder,
            "OCLGRIND_LOG": self.log,
            "OCLGRIND_CHECK_API": 1,
            "OCLGRIND_DATA_RACES": 1,
            "OCLGRIND_MAX_ERRORS": 5,
            "OCLGRIND_NUM_THREADS": 1,
        }

    def findings(self):
        """Those of the last program. They change neither its results nor its exit status."""
        return self.log.read_text()
