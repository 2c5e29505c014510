"""Reading a lesson from TOML. A lesson is only data: it cannot name a model file, or press a key that writes one."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from tui_vision.data.reading import reading
from tui_vision.errors import InputError, unknown
from tui_vision.explorer.lesson import Lesson, LessonStep, Staging
from tui_vision.explorer.settings import SETTINGS
from tui_vision.explorer.tour.figures import CLAIM, FIGURE, figures_in, parse_figure
from tui_vision.models import RECIPES
from tui_vision.models.pretrained import PRETRAINED
from tui_vision.options.table import Given

MAX_TEXT = 500
MAX_BYTES = 1_000_000
_LESSON_FIELDS: dict[str, type] = {"title": str, "summary": str, "recap": list, "set": dict, "step": list}
_STEP_FIELDS: dict[str, type] = {
    **{"set": dict, "say": str, "press": str, "guess": list},
    **{"answer": int, "show": dict, "then": str, "claims": list},
}
_KINDS = {str: "text in quotes", dict: "a table of settings", list: "a list", int: "a whole number"}


@cache
def built_in_lessons() -> tuple[Lesson, ...]:
    paths = Path(__file__).with_name("lessons").glob("*.toml")
    return tuple(map(read_lesson, sorted(paths, key=lambda path: int(path.name.partition("-")[0]))))


def read_lesson(path: Path) -> Lesson:
    with reading(path), path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    with placed_at(str(path)):
        if len(content) > MAX_BYTES:
            raise InputError(f"past the limit of {MAX_BYTES:,} bytes for a lesson")
        try:
            text = content.decode("utf-8-sig")
            table = tomllib.loads(text)
        except UnicodeDecodeError:
            raise InputError("not UTF-8 text; save it as UTF-8") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"not valid TOML: {error}") from None
        _check_fields(table, _LESSON_FIELDS, required=("title", "step"))
        shared = _settings(table.get("set", {}))
    lines = [number for number, line in enumerate(text.splitlines(), 1) if re.match(r"\s*\[\[\s*step\s*]]", line)]
    steps = []
    for number, fields in enumerate(table["step"], 1):
        place = f"{path}, step {number}" + (f" (line {lines[number - 1]})" if len(lines) == len(table["step"]) else "")
        with placed_at(place):
            steps.append(_step(fields, shared, place))
    name, recap = path.stem.lstrip("0123456789-"), tuple(" ".join(str(line).split()) for line in table.get("recap", ()))
    models = frozenset(model for step in steps for given in _all_settings(step) for model in given.get("model", ()))
    return Lesson(name, table["title"], table.get("summary", ""), tuple(steps), recap, models)


def _all_settings(step: LessonStep) -> list[Given]:
    figures = figures_in(step.say, step.then, *step.claims)
    return [step.settings, step.show, *(parse_figure(figure)[2] for figure in figures)]


def _step(fields: Any, shared: Given, place: str) -> LessonStep:
    _check_fields(fields, _STEP_FIELDS, required=("say",))
    guesses, claims = (tuple(map(str, fields.get(name, ()))) for name in ("guess", "claims"))
    say, then = (" ".join(fields.get(name, "").split()) for name in ("say", "then"))
    press, answer, show = fields.get("press"), fields.get("answer"), _settings(fields.get("show", {}))
    if max(len(FIGURE.sub("100.0%", text)) for text in (say, then)) > MAX_TEXT:
        raise InputError(f"a text of over {MAX_TEXT} characters does not fit the screen; make it two steps")
    if (press or guesses or show) and not then:
        raise InputError("a step with press, guess or show needs then, to say what happened")
    if guesses and not (2 <= len(guesses) <= 4 and answer is not None and 1 <= answer <= len(guesses)):
        raise InputError("guess needs two to four choices, and answer the number of the right one")
    for claim in claims:
        if not CLAIM.fullmatch(claim):
            raise InputError(f"a claim compares a figure, as in '{{accuracy}} > 0.9'; got {claim!r}")
    for figure in figures_in(say, then, *claims):
        _settings(parse_figure(figure)[2])
    settings = {**shared, **_settings(fields.get("set", {}))}
    staging = _staging(settings, Staging())
    result_staging = _staging(show, staging)
    settings, show = ({name: given[name] for name in given if name in SETTINGS} for given in (settings, show))
    return LessonStep(place, settings, say, press, show, guesses, answer, then, claims, staging, result_staging)


def _staging(given: Given, before: Staging) -> Staging:
    return Staging(tuple(given.get("only", before.only)), tuple(given.get("highlight", before.highlight)))


def _settings(table: dict[str, Any]) -> Given:
    settings, known, models = {}, [*SETTINGS, *Staging._fields], [*RECIPES, *PRETRAINED]
    for name, value in table.items():
        if name not in known:
            raise unknown("setting", name, known)
        items = value if isinstance(value, list) else [value]
        settings[name] = [("yes" if item else "no") if isinstance(item, bool) else str(item) for item in items]
    for model in settings.get("model", []):
        if model not in models:
            raise InputError(f"a lesson runs no code, so its models are {', '.join(models)}; got {model!r}")
    return settings


def _check_fields(table: Any, kinds: dict[str, type], required: tuple[str, ...]) -> None:
    if not isinstance(table, dict):
        raise InputError("a step is a table that starts with [[step]]")
    for name, value in table.items():
        if name not in kinds:
            raise unknown("field", name, kinds)
        if not isinstance(value, kinds[name]):
            raise InputError(f"{name} should be {_KINDS[kinds[name]]}")
    for name in required:
        if not table.get(name):
            raise InputError(f"{name} is missing")


@contextmanager
def placed_at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
