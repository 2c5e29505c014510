"""An audit's result, as Python users get it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tui_vision.data.reading import user_path
from tui_vision.errors import InputError
from tui_vision.files import save
from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.forms import as_json, as_text
from tui_vision.robustness.audit.forms.outline import outline
from tui_vision.robustness.audit.forms.verdict import gates, has_passed
from tui_vision.robustness.audit.forms.words import plain
from tui_vision.text import counted, percent

SUFFIXES = (".html", ".md")
_IMAGES_IN_A_FAILURE = 5


@dataclass(frozen=True, eq=False, repr=False)
class Report(Findings):
    """`print(report)` gives the full text. In a notebook, it shows itself as the HTML report."""

    @classmethod
    def of(cls, findings: Findings) -> "Report":
        return cls(**{field.name: getattr(findings, field.name) for field in fields(Findings)})

    @property
    def passed(self) -> bool:
        """Whether it meets `fail_under`, and is not significantly worse than `baseline`."""
        if (passed := has_passed(self)) is None:
            raise InputError("this audit has nothing to pass or fail; give audit() fail_under or baseline")
        return passed

    def check(self) -> None:
        """For a test: unless it has passed, raise an AssertionError that says why, and on which images."""
        __tracebackhide__ = True  # pytest then points at the test, and not at this line
        if not self.passed:
            raise AssertionError("\n".join(as_text.as_failure(outline([self], _IMAGES_IN_A_FAILURE), self.model)))

    def save(self, path: str | PathLike[str], worst: int | None = None) -> None:
        """Write one file that stands alone, as .html or .md. `worst` is the most images in each list."""
        save_report(user_path(fspath(path)), [self], worst)

    def to_json(self, worst: int = as_json.IMAGES_LISTED) -> dict[str, Any]:
        """What `vision-tui audit --json` prints for one model."""
        return as_json.as_json([self], worst)[0]

    def __str__(self) -> str:
        return "\n".join(as_text.as_text(outline([self], as_text.IMAGES_LISTED)))

    def __repr__(self) -> str:
        """One line, since pytest cuts anything longer out of a failed `assert`."""
        failures = "".join(f"{plain(gate.text)} " for gate in gates(self) if not gate.passed)
        worst = f"; worst images {self.failing_indices[:3]}" if self.failing_indices else ""
        figures = f"accuracy {percent(self.accuracy)}, worst case {percent(self.worst_case_accuracy)}"
        extent = f"{counted(self.images, 'image')} in {counted(self.poses, 'pose')}"
        return f"<Report. {failures}{self.model}: {figures} of {extent}{worst}>"

    def _repr_html_(self) -> str:
        from tui_vision.robustness.audit.forms import as_html

        return as_html.as_fragment(outline([self], as_html.IMAGES_LISTED))


def save_report(path: Path, results: Sequence[Findings], worst: int | None, left_out: Sequence[str] = ()) -> None:
    # Imported here, so that an audit with no report does not wait for Pillow.
    from tui_vision.robustness.audit.forms import as_html, as_markdown

    forms = {
        ".html": (as_html.as_page, as_html.IMAGES_LISTED),
        ".md": (as_markdown.as_markdown, as_markdown.IMAGES_LISTED),
    }
    if path.suffix.lower() not in forms:
        raise InputError(f"{path}: the name should end in {' or '.join(SUFFIXES)}")
    write, listed = forms[path.suffix.lower()]
    text = write(outline(results, listed if worst is None else worst, left_out))
    with save(path) as file:
        file.write(text.encode())
