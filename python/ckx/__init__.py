"""ckx from Python: `ckx.frame` for tables, and `ckx.kernel` for CK's interface."""

from typing import Any

from . import _program

__all__ = ["Error", "frame"]


class Error(Exception):
    """A command failed; `code` is its exit status."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


def frame(cid: str, *more: str, warmups: bool = False, series: bool = False) -> Any:
    """The rows of `ckx export` as a pandas DataFrame: one for each repetition."""
    import pandas

    flags = ["--warmups"] * warmups + ["--series"] * series
    result = _program.call("export", cid, *more, *flags)
    if result["return"]:
        raise Error(result["error"], result["return"])
    return pandas.DataFrame(result["rows"])
