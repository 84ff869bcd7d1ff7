"""The shell examples of these pages are run as a reader would type them."""

import json
import re
import subprocess

import pytest


def blocks(source, page, language):
    text = (source / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    assert found
    return found


@pytest.mark.parametrize(
    "page",
    [
        "programs.md",
        "ck.md",
        "ck-programs.md",
        "plans.md",
        "verdicts.md",
        "search.md",
        "environments.md",
        "store.md",
        "durability.md",
        "importing.md",
        "git.md",
        "replay.md",
        "revisions.md",
    ],
)
def test_shell_examples_work(ckx, source, page):
    env = {**ckx.env, "PATH": f"{ckx.program.parent}:{ckx.env['PATH']}"}
    script = "".join(blocks(source, page, "sh"))
    done = subprocess.run(
        ["bash", "-exc", script],
        cwd=ckx.cwd,
        env=env,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stderr.decode()


def test_the_example_plan_runs(ckx, source):
    ckx.add("experiment:p", json.loads(blocks(source, "plans.md", "json")[0]))
    assert len(ckx.json("run", "experiment:p")["variants"]) == 3


def test_links_lead_somewhere(source):
    for page in [source / "README.md", *source.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{page}: {path}#{anchor}"
