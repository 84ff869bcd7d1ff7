"""The shell examples of these pages are run as a reader would type them."""

import json
import pathlib
import re
import subprocess

import pytest

SOURCE = pathlib.Path(__file__).resolve().parents[2]

# The timer library has a test of its own, which also checks what its example makes.
PAGES_WITH_EXAMPLES = sorted(
    str(page.relative_to(SOURCE / "docs"))
    for page in SOURCE.glob("docs/**/*.md")
    if "```sh" in page.read_text() and page.name != "timer.md"
)


def blocks(source, page, language):
    text = (source / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    assert found
    return found


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES)
def test_shell_examples_work(ckx, source, page):
    run_script(ckx, "".join(blocks(source, page, "sh")))


def test_the_readme_examples_work(ckx, source):
    """The first block is the set-up, which CI itself runs."""
    run_script(ckx, "".join(blocks(source, "../README.md", "sh")[1:]))


def run_script(ckx, script):
    env = {**ckx.env, "PATH": f"{ckx.program.parent}:{ckx.env['PATH']}"}
    done = subprocess.run(
        ["bash", "-exc", script],
        cwd=ckx.cwd,
        env=env,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stderr.decode()


def test_the_example_plan_runs(ckx, source):
    ckx.add("experiment:p", json.loads(blocks(source, "reference/plans.md", "json")[0]))
    assert len(ckx.json("run", "experiment:p")["variants"]) == 3


def test_links_lead_somewhere(source):
    for page in [source / "README.md", source / "CHANGELOG.md", *source.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{page}: {path}#{anchor}"


def test_the_contents_list_every_page(source):
    contents = (source / "docs/README.md").read_text()
    for page in source.glob("docs/**/*.md"):
        assert page.name == "README.md" or f"({page.relative_to(source / 'docs')})" in contents


def test_the_source_names_pages_that_exist(source):
    for folder in "src", "packages", "programs", "tests", "man":
        for path in (source / folder).rglob("*"):
            if path.suffix in (".c", ".h", ".py", ".sh", ".in"):
                for page in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text()):
                    assert (source / page).exists(), f"{path}: {page}"
