"""The source depends one way: its folders as docs/architecture.md lists them, and its files too."""

import collections
import graphlib
import re
import subprocess

import pytest


def documented_uses(source):
    page = (source / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `src/(\w+)` \|.*\|(.*)\|$", page, re.M)
    return {folder: set(re.findall(r"`(\w+)`", uses)) for folder, uses in rows}


def includes(source):
    """What each source file and its header include, with names such as "base/json"."""
    graph = {}
    for path in source.glob("src/**/*.[ch]"):
        name = str(path.relative_to(source / "src").with_suffix(""))
        included = re.findall(r'^#include "(.*)\.h"', path.read_text(), re.M)
        graph.setdefault(name, set()).update(set(included) - {name})
    return graph


def folder_of(name):
    return name.partition("/")[0]


def test_each_folder_includes_only_what_is_beneath_it(source):
    reach = {}
    for folder, uses in documented_uses(source).items():
        assert uses <= set(reach), f"{folder} uses a folder that is listed after it"
        reach[folder] = {folder}.union(*(reach[used] for used in uses))
    assert set(reach) == set(map(folder_of, includes(source)))
    for name, included in includes(source).items():
        assert set(map(folder_of, included)) <= reach[folder_of(name)], name


def test_no_files_form_a_cycle(source):
    try:
        graphlib.TopologicalSorter(includes(source)).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" <- ".join(error.args[1]))


def test_a_function_is_declared_in_the_header_of_its_own_file(source):
    """Otherwise a header could hide a cycle of calls."""
    for path in source.glob("src/**/*.c"):
        defined = re.findall(r"^(?!static)\w[\w *]*?\b(\w+)\([^;{]*\)\n\{", path.read_text(), re.M)
        # The interceptors and the allocator stand in for functions that OpenCL and libc declare.
        if path.stem in ("main", "intercept") or path.match("base/memory.c") or not defined:
            continue
        declared = set(re.findall(r"(\w+)\(", path.with_suffix(".h").read_text()))
        assert set(defined) <= declared, path


def test_workloads_include_nothing_of_the_tool(source):
    tool = {str(path.relative_to(source / "src")) for path in source.glob("src/**/*.h")}
    for path in [*source.glob("programs/**/*.[ch]"), *source.glob("packages/**/*.[ch]")]:
        included = set(re.findall(r'^#include "(?:\.\./|src/)*(.*)"', path.read_text(), re.M))
        assert not included & tool, path


def test_no_name_is_defined_twice(build):
    """The linker takes the first from an archive, and says nothing."""
    symbols = subprocess.check_output(["nm", "-g", "--defined-only", build / "libckx.a"], text=True)
    names = collections.Counter(re.findall(r" [TDRB] (\w+)$", symbols, re.M))
    assert names
    assert [name for name, count in names.items() if count > 1] == []
