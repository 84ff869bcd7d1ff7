"""The source's folders depend one way, as the table in docs/architecture.md says."""

import re


def documented_uses(source):
    page = (source / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `src/(\w+)` \|.*\|(.*)\|$", page, re.M)
    return {folder: set(re.findall(r"`(\w+)`", uses)) for folder, uses in rows}


def test_each_folder_includes_only_what_is_beneath_it(source):
    reach = {}
    for folder, uses in documented_uses(source).items():
        assert uses <= set(reach), f"{folder} uses a folder that is listed after it"
        reach[folder] = {folder}.union(*(reach[used] for used in uses))
    assert set(reach) == {path.name for path in (source / "src").iterdir() if path.is_dir()}
    for path in source.glob("src/**/*.[ch]"):
        folder = path.relative_to(source).parts[1]
        included = set(re.findall(r'^#include "(\w+)/', path.read_text(), re.M))
        assert included <= reach[folder], path


def test_workloads_include_nothing_of_the_tool(source):
    tool = {str(path.relative_to(source / "src")) for path in source.glob("src/**/*.h")}
    for path in [*source.glob("programs/**/*.[ch]"), *source.glob("packages/**/*.[ch]")]:
        included = set(re.findall(r'^#include "(?:\.\./|src/)*(.*)"', path.read_text(), re.M))
        assert not included & tool, path
