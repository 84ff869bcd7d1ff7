"""CK's `ck.kernel`, as far as notebooks use it. Errors are return codes, as there."""

import json
import pathlib
import shlex
import sys
import tempfile
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, Union

from . import _program
from ._program import Result

__version__: str = _program.call("version").get("version", "unknown")

_NAMING = ("action", "cid", "cids", "repo_uoa", "module_uoa", "data_uoa", "out")
_LISTING = ("search", "list", "ls")
_LISTING_EXTRAS = ("add_meta", "add_info", "search_dict")
_LONGEST_ARGUMENT = 100_000  # Linux allows 128 KiB.


def _operands(request: Mapping[str, Any]) -> list[str]:
    cid, more = str(request.get("cid") or ""), [str(each) for each in request.get("cids") or []]
    named = [str(request.get(key) or "") for key in ("repo_uoa", "module_uoa", "data_uoa")]
    if "/" in cid or (cid and not any(named)):
        return [cid, *more]  # It may be a file or a word, as `import` and `pull all` take.
    parts = cid.split(":", 2)
    given = parts if len(parts) == 3 else ["", *parts, ""][:3]
    repo, module, entry = (part or name for part, name in zip(given, named))
    if repo:
        first = [f"{repo}:{module}:{entry}"]
    elif module or entry or request["action"] in _LISTING:
        first = [f"{module}:{entry}"]
    else:
        first = []
    return first + more


def _options(request: Mapping[str, Any]) -> list[str]:
    """CK treats an empty value as none. Paths and NumPy's numbers are passed as text."""
    options = {k: v for k, v in request.items() if k not in _NAMING and v is not None and v != ""}
    if request["action"] in ("add", "update"):
        # There ckx takes a JSON argument without "dict" for the description itself.
        described = {"dict": options.pop("dict")} if "dict" in options else {}
        flags = [
            f"--{key}={','.join(map(str, value)) if isinstance(value, list) else value}"
            for key, value in options.items()
        ]
        return flags + ["@@@" + json.dumps(described, default=str)] * bool(described)
    return ["@@@" + json.dumps(options, default=str)] * bool(options)


def _contains(whole: object, part: object) -> bool:
    if isinstance(part, Mapping):
        return isinstance(whole, Mapping) and all(_contains(whole.get(k), part[k]) for k in part)
    if isinstance(part, list):
        return isinstance(whole, list) and all(item in whole for item in part)
    return whole == part


def _list_with_extras(request: Mapping[str, Any]) -> Result:
    found = access({k: v for k, v in request.items() if k not in _LISTING_EXTRAS})
    kept = []
    for entry in found.get("lst", []):
        loaded = _program.call("load", "{repo_uoa}:{module_uoa}:{data_uoa}".format(**entry))
        if loaded["return"]:
            return loaded
        for flag, key, source in (("add_meta", "meta", "dict"), ("add_info", "info", "info")):
            if request.get(flag) == "yes":
                entry[key] = loaded[source]
        if _contains(loaded["dict"], request.get("search_dict") or {}):
            kept.append(entry)
    return found if found["return"] else {**found, "lst": kept}


def access(request: Union[Mapping[str, Any], Sequence[str], str]) -> Result:
    """Runs one action, given as CK's dictionary, a list of arguments or a command line."""
    if not isinstance(request, Mapping):
        words = shlex.split(request) if isinstance(request, str) else list(request)
        return _program.call(*words) if words else access({})
    if not request.get("action"):
        return {"return": 1, "error": 'the request has no "action"'}
    if request["action"] in _LISTING and any(key in request for key in _LISTING_EXTRAS):
        return _list_with_extras(request)
    operands = _operands(request)
    for operand in operands:
        if operand.startswith(("-", "@")):
            return {"return": 2, "error": f'"{operand}" is not the name of an entry'}
    words = [str(request["action"]), *operands, *_options(request)]
    if not words[-1].startswith("@@@") or len(words[-1]) <= _LONGEST_ARGUMENT:
        return _program.call(*words)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.write(words.pop().removeprefix("@@@"))
        file.flush()
        return _program.call(*words, f"@{file.name}")


def out(text: object) -> None:
    print(text)


def err(result: Mapping[str, Any]) -> NoReturn:
    """Prints a failed result's error, and exits with its code."""
    print(f"Error: {result.get('error', '')}")
    sys.exit(result["return"])


def jerr(result: Mapping[str, Any]) -> NoReturn:
    """As err, but it stops a notebook's cell and leaves its kernel running."""
    print(f"Error: {result.get('error', '')}")
    raise KeyboardInterrupt


def load_json_file(request: Mapping[str, Any]) -> Result:
    """{json_file} -> {dict}"""
    path = request["json_file"]
    try:
        return {"return": 0, "dict": json.loads(pathlib.Path(path).read_bytes())}
    except OSError as cause:
        return {"return": 16, "error": f"cannot read {path}: {cause.strerror}"}
    except ValueError as cause:
        return {"return": 1, "error": f"{path} is not JSON: {cause}"}


def save_json_to_file(request: Mapping[str, Any]) -> Result:
    """{json_file, dict, sort_keys?}"""
    path = request["json_file"]
    try:
        text = json.dumps(request["dict"], indent=2, sort_keys=request.get("sort_keys") == "yes")
        pathlib.Path(path).write_text(text + "\n")
    except (OSError, TypeError) as cause:
        return {"return": 1, "error": f"cannot write {path}: {cause}"}
    return {"return": 0}
