"""The small pieces in which views name a model or an alteration, and say how far the figures have got."""

from tui_vision.core import Alteration
from tui_vision.core.alterations import BORDERS
from tui_vision.explorer.background.outcome import Outcome
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.canvas import Canvas, length, shortened
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, TEXT

LARGE_FALL = 0.05  # in accuracy


def without_its_border(alteration: Alteration) -> str:
    return alteration.describe().removesuffix(f", {BORDERS[alteration.border].words}")


def alteration_that_fits(alteration: Alteration, width: int) -> str:
    """The border is the first thing to go, since it matters least.

    >>> alteration_that_fits(Alteration(right=1), 20), alteration_that_fits(Alteration(right=1), 10)
    ('right 1, wrapped', 'right 1')
    """
    words = alteration.describe()
    return words if length(words) <= width else shortened(without_its_border(alteration), width)


def short_name(name: str, width: int) -> str:
    """Of a model or a file. Folders go first, and then the suffix.

    >>> [short_name("work/exports/net.onnx", width) for width in (20, 12, 5)]
    ['exports/net.onnx', 'net.onnx', 'net']
    """
    steps = name.split("/")
    endings = ["/".join(steps[first:]) for first in (0, -2, -1)] + [steps[-1].removesuffix(".onnx")]
    return next((text for text in endings if length(text) <= width), shortened(endings[-1], width, keep_end=True))


def model_title(state: State, name: str, width: int) -> tuple[str, int]:
    """The chosen model has an arrow."""
    text = short_name(name, width - 2)
    return (f"▸ {text}", ACCENT | BOLD) if name == state.lineup.chosen else (f"  {text}", TEXT)


def not_ready(canvas: Canvas, outcome: Outcome[object], name: str) -> None:
    """Why there is no figure yet."""
    if outcome.error:
        text = outcome.error.removeprefix(f"{name}: ")
        canvas.paragraph(0, text if canvas.height > 1 else text[: canvas.width], NEGATIVE)
    elif not (outcome.share or outcome.seconds):
        canvas.write(0, 0, (f"{outcome.doing} …".lstrip(), MUTED))
    elif canvas.width < 18:
        canvas.write(0, 0, (f"…{outcome.share:4.0%}", MUTED))
    else:
        share, doing = outcome.share, shortened(outcome.doing, canvas.width - 10)
        knows_how_long = share > 0.1 and outcome.seconds > 0 and canvas.width > length(doing) + 20
        left = f", {outcome.seconds * (1 - share) / share:.0f} s left" if knows_how_long else ""
        width = max(4, min(16, canvas.width - length(doing) - 18))
        done = round(share * width)
        canvas.write(
            0, 0, (f"{doing} ", MUTED), ("━" * done, ACCENT), (f"{'─' * (width - done)} {share:.0%}{left}", MUTED)
        )


def coverage(covered: int, total: int) -> str:
    return f"all {total:,}" if covered == total else f"{covered:,} of {total:,}"
