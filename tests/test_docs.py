"""The manual's examples run, and its tables are in step with the code."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.driving import Driver
from tui_vision import __version__
from tui_vision.cli import main
from tui_vision.cli.commands import COMMANDS, parse, parser_for
from tui_vision.core.alterations import ALTERATIONS, BORDERS
from tui_vision.data.experiments import EXPERIMENTS
from tui_vision.explorer.tour.flow import at_step
from tui_vision.explorer.tour.measures import FIGURES
from tui_vision.explorer.tour.rehearsal import find_lesson
from tui_vision.models import RECIPES
from tui_vision.models.pretrained import PRETRAINED
from tui_vision.ui.controls import CONTROLS

ROOT = Path(__file__).parents[1]
PATHS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]
PAGES = {path.name: path.read_text("utf-8") for path in PATHS}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def commands(page):
    lines = "".join(examples(page, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("vision-tui ")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_python_examples():
    names = {}
    exec("\n".join(examples("python.md", "python") + examples("models.md", "python")), names)
    assert names["accuracy"] == pytest.approx(0.463, abs=0.003)


def test_the_command_examples(tmp_path, monkeypatch, warm_cache):
    monkeypatch.chdir(tmp_path)
    paper = Image.new("L", (100, 100), "white")
    ImageDraw.Draw(paper).line([(25, 20), (75, 20), (45, 85)], fill="black", width=6)
    paper.save("seven.png")
    assert {main(arguments) for arguments in commands("usage.md")} == {0}
    assert all(parse(arguments) for page in PAGES for arguments in commands(page))


def test_the_example_lesson(tmp_path):
    (tmp_path / "example.toml").write_text(examples("teaching.md", "toml")[0])
    driver = Driver()
    lesson = find_lesson(str(tmp_path / "example.toml"), CONTROLS)
    driver.session.state = at_step(driver.state, driver.lab, lesson, 0)
    assert "Correct. It calls this 3" in driver.press("2").text
    assert "do not bear" not in driver.text


def test_the_key_table_and_the_figures_are_in_step():
    key_table = runpy.run_path(str(ROOT / "docs" / "regenerate.py"))["key_table"]()
    assert PAGES["usage.md"].endswith(key_table), "run python docs/regenerate.py"
    assert [name for name in FIGURES if not re.search(f"`{name}[` ]", PAGES["teaching.md"])] == []


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in "".join(examples("README.md", "sh")).splitlines() if "pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text()


def test_every_link_leads_somewhere():
    for path in PATHS:
        for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[path.name]):
            target = path.parent / file if file else path
            assert target.exists(), (path.name, file)
            assert not anchor or anchor in anchors(target.name), (path.name, file, anchor)


def test_everything_that_can_be_named_is_on_its_page():
    parts_of_views = [part for view in CONTROLS.views for part in (*view.page_names, *view.panels)]
    names = {
        "usage.md": [*(f"vision-tui {name}" for name in COMMANDS if name), *ALTERATIONS, *BORDERS, *parts_of_views],
        "models.md": [*RECIPES, *PRETRAINED],
        "own-data.md": [name for name in EXPERIMENTS if name != "none"],
    }
    assert [(page, name) for page in names for name in names[page] if not re.search(f"`{name}[` ]", PAGES[page])] == []


def test_every_option_that_is_mentioned_exists():
    helps = "".join(parser_for(name, lists_everything=True).format_help() for name in COMMANDS)
    options = set(re.findall(r"--[a-z-]+", helps))
    about_the_product = PAGES.keys() - {"figures.md", "architecture.md"}  # Those two name other programs' options.
    mentioned = {option for page in about_the_product for option in re.findall(r"`(--[a-z-]+)", PAGES[page])}
    assert mentioned - options == set()


def test_the_changelog_begins_with_this_version():
    assert re.findall(r"^## (.*)", PAGES["CHANGELOG.md"], re.MULTILINE)[0] == __version__
