"""The HTML and Markdown reports, read back by independent parsers."""

import base64
import io
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from tui_vision import __version__, audit
from tui_vision.errors import InputError
from tui_vision.robustness.audit.forms.as_markdown import as_markdown
from tui_vision.robustness.audit.forms.blocks import Paragraph, Table
from tui_vision.robustness.audit.forms.words import named, relayed

NAMES = ("<img src=x onerror=alert(1)> &amp;", "@team | #1 `x` [a](http://b.c)", "\\| **$x$** </details>")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)
        self.text = "".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag not in ("style", "title"):
            self.texts.append(data)


def page_of(path):
    text = Path(path).read_text("utf-8")
    return Page(MARKDOWN.render(text) if str(path).endswith(".md") else text)


def test_a_report_holds_every_part_in_order(run):
    options = "--model pixels --baseline strided --limit 150 --report a.html --report a.md"
    [printed] = run(f"--json {options}", code=1)
    parts = [
        "Failed: pixels",
        "Accuracy at each shift",
        f"{100 * printed['shift_accuracy'][0][2]:.1f}",
        "brightness",
        "Classes",
        "Images that pixels breaks",
        printed["worst_images"][0]["command"],
        "A shift of 1 is lost at pool 1",
        f"vision-tui audit --json {options}",
        f"vision-tui {__version__}",
    ]
    for file in ("a.html", "a.md"):
        text, place = page_of(file).text, 0
        assert text.strip("\n❌ ").startswith(parts[0])
        for part in parts:
            place = text.index(part, place)
    assert len(Path("a.md").read_text("utf-8")) < 65_536  # the most that a comment on GitHub holds


def test_markdown_lists_an_image_once_and_draws_no_photograph(run, make_case):
    run("--model pooled --baseline pixels --limit 100 --rotate 0 --no-curves --report digits.md")
    drawn = re.findall(r"image (\d+)(?=  |\n)", Path("digits.md").read_text("utf-8"))
    assert len(drawn) == len(set(drawn)) > 3
    make_case(colour=True)
    run("--data data.npz --subset all --model models.py:good --baseline models.py:top_row --report photos.md")
    text = Path("photos.md").read_text("utf-8")
    listed = re.findall(r"--index=(\d+)", text)
    assert len(listed) == len(set(listed)) > 3
    assert "Listed above" in text
    assert not re.search(r"^image \d", text, re.MULTILINE)


def test_the_html_stands_alone_and_shows_the_failing_pose(make_case, tmp_path):
    images, labels, models = make_case(colour=True)
    report = audit(models["good"], images, labels, rotate=0, border="wrap", curves=True)
    report.save(tmp_path / "report.html")
    page = page_of(tmp_path / "report.html")
    assert not {"script", "link", "iframe", "a"} & {tag for tag, _ in page.tags}
    assert not any(mark in (tmp_path / "report.html").read_text("utf-8") for mark in ("http", "url(", "@import"))
    assert sum(tag == "polyline" for tag, _ in page.tags) == len(report.curves)
    assert {"blur", "jpeg", "noise"} <= set(report.curves)

    sources = {attributes["alt"]: attributes["src"] for tag, attributes in page.tags if tag == "img"}
    worst = report.fragile_images[0]
    encoded = sources[f"image {worst.index}, {worst.alteration.describe()}"].removeprefix("data:image/png;base64,")
    expected = np.roll(images[worst.index], (worst.alteration.down, worst.alteration.right), (0, 1))
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(encoded))), expected)
    assert Page(report._repr_html_()).text.strip() == page.text.strip()
    with pytest.raises(InputError, match=r"\.html or \.md"):
        report.save(tmp_path / "report.pdf")


@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_users_names_stay_text(make_case, tmp_path, suffix):
    pages = []
    for names, model_name in [(NAMES, "<script>*x*</script>\x1b[2J"), (("a", "b", "c"), "plain")]:
        images, labels, models = make_case(names=names)
        report = audit(models["good"], images, labels, name=model_name, baseline=models["top_row"], rotate=5)
        report.save(tmp_path / f"report{suffix}")
        pages.append(page_of(tmp_path / f"report{suffix}"))
    awkward, plain = pages
    assert [tag for tag, _ in awkward.tags] == [tag for tag, _ in plain.tags]
    assert all(name in awkward.texts for name in (*NAMES, "<script>*x*</script>?[2J"))


@given(st.text("a1 `|\\*_<>&#[]()!~$@:.-+=", min_size=1, max_size=12).filter(str.strip))
def test_markdown_gives_any_name_back_letter_for_letter(name):
    blocks = [Paragraph(f"{named(name)} fails"), Table(["name", "n"], [[named(name), "1"]])]
    page = Page(MARKDOWN.render(as_markdown(blocks)))
    assert [text for text in page.texts if text != "\n"] == [name, " fails", "name", "n", name, "1"]
    assert Page(MARKDOWN.render(as_markdown([Paragraph(relayed(name))]))).text.strip() == name.strip()


@pytest.mark.parametrize("options", ["--shift 0 --rotate 0 --limit 1", "--shift 10 --rotate 0 --limit 9 --worst 0"])
def test_the_smallest_and_widest_grids_make_reports(run, make_case, options):
    make_case()
    text = run(f"--data data.npz --subset all --model models.py:good {options} --report a.html --report a.md")
    for shown in (text, page_of("a.html").text, page_of("a.md").text):
        assert "nan" not in shown.lower().split()
        assert "SHA-256 of models.py:good" in shown
        assert "How models.py:good was fed" in shown
