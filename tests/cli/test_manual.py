"""The commands, examples and links of the README and the manual."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import LARMOR, ROOT
from pages import follow, listings

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# These build Larmor, so no test inside a build can run them. Each has a script that does.
BUILDING = {
    "scripts/demo": (".ci/run", "stage scripts/demo"),
    "scripts/test": (".ci/run", "stage scripts/test"),
}


def without_building(text):
    for start, (script, line) in BUILDING.items():
        assert line in (ROOT / script).read_text()
        text = re.sub(rf"^{start}\b.*\n", "", text, flags=re.MULTILINE)
    return text


def test_the_readme_s_commands_work():
    shutil.copytree(ROOT / "config", "config")
    follow((language, without_building(text)) for language, text in listings("README.md"))


def test_the_tutorial_prints_what_it_says(monkeypatch):
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    follow(listings("docs/tutorial.md"))


def test_the_python_page_s_examples_work():
    shutil.copytree(ROOT / "config", "config")
    small = "grid.cells=16 parameters.nu=0.04 parameters.eta=0.04 time.end=30"
    blocks = listings("docs/python.md")
    follow((language, text.replace("time.end=1000", small)) for language, text in blocks)


def test_the_simulation_page_s_example_works(monkeypatch):
    shutil.copytree(ROOT / "config", "config")
    monkeypatch.setenv("LARMOR_BUILD_DIR", str(LARMOR.parents[1]))
    follow(listings("docs/simulation.md"))


@pytest.mark.parametrize("page", ["gravity", "particles"])
def test_a_page_s_models_compile(page):
    follow(block for block in listings(f"docs/{page}.md") if block[0] == "ac")


def test_the_tabulated_example_is_valid(larmor):
    assert not larmor("check", ROOT / "examples/layers.toml").stderr


def anchors(page):
    titles = re.findall("^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub("```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
