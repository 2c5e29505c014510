"""The manual's examples run, and its tables are in step with the code."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from tests.driving import Driver
from tui_vision.cli import main
from tui_vision.cli.commands import parse
from tui_vision.explorer.tour.figures import FIGURES
from tui_vision.explorer.tour.flow import at_step
from tui_vision.explorer.tour.rehearsal import find_lesson
from tui_vision.ui.controls import CONTROLS

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def commands(page):
    lines = "".join(examples(page, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("vision-tui ")]


def test_the_python_examples():
    names = {}
    exec("\n".join(examples("python.md", "python") + examples("models.md", "python")), names)
    assert names["accuracy"] == pytest.approx(0.463, abs=0.003)


def test_the_command_examples(tmp_path, monkeypatch, warm_cache):
    monkeypatch.chdir(tmp_path)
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
    for page, text in PAGES.items():
        for link in re.findall(r"]\((?!http)([^)#]+)", text):
            assert (ROOT / ("" if page == "README.md" else "docs") / link).exists(), (page, link)
