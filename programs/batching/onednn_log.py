"""Reads oneDNN's verbose log, to tell whether ONEDNN_MAX_CPU_ISA took effect."""

from __future__ import annotations

import re
from dataclasses import dataclass

# The start of an instruction set's name, without its punctuation, and the width of its vectors.
WIDTHS = {"AVX512": 512, "AVX10": 512, "AVX2": 256, "AVX": 256, "SSE41": 128}


class NotInEffect(Exception):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Use:
    isa: str
    vector_bits: int | None  # None off x86


def _family(name: str) -> str | None:
    bare = re.sub("INTEL|[^A-Z0-9]", "", name.upper())
    return next((family for family in WIDTHS if bare.startswith(family)), None)


def check(log: str, asked: str, convolutions: int) -> Use:
    """The log is of one pass of a net with that many convolutions. `asked` may be empty."""
    stated = re.search(r",cpu,isa:(.*)", log)
    kernels = re.findall(r",exec,cpu,convolution,([^,]*),", log)
    if not stated or len(kernels) != convolutions:
        raise NotInEffect(f"oneDNN ran {len(kernels)} of the net's {convolutions} convolutions")

    isa, families = stated[1].strip(), list(WIDTHS)
    used, wanted = _family(isa), _family(asked)
    if asked.upper() not in ("", "ALL", "DEFAULT"):
        if not wanted:
            raise NotInEffect(f"ONEDNN_MAX_CPU_ISA={asked} is not a known instruction set")
        if not used or families.index(used) > families.index(wanted):
            raise NotInEffect(f"this CPU lacks {asked}: oneDNN's best here is {isa}", status=77)
        # A kernel is named like jit_1x1:avx2.
        seen = [used, *(_family(kernel.rpartition(":")[2]) for kernel in kernels)]
        best = min((family for family in seen if family), key=families.index)
        if best != wanted:
            raise NotInEffect(f"ONEDNN_MAX_CPU_ISA={asked} had no effect: oneDNN used {best}")
    return Use(isa, WIDTHS[used] if used else None)
