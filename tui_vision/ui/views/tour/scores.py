"""Exhibits of how well models do on the held-out images."""

from typing import NamedTuple

from tui_vision.explorer.contents.results import standing
from tui_vision.explorer.lesson import Staging
from tui_vision.explorer.state import State
from tui_vision.robustness.scoring import Survey
from tui_vision.text import percent
from tui_vision.ui.drawing.canvas import Canvas, length
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, SELECTED
from tui_vision.ui.panels.status import LARGE_FALL, not_ready
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.tour.images import in_brief

_POOR = 0.5  # an accuracy that is drawn in orange, whatever it is compared with


class _Bar(NamedTuple):
    label: str
    share: float
    ink: int


def accuracy(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """For each model, a bar for how it does now, under one for how it did before."""
    state, earlier = scene.state, _earlier_conditions(scene.state)
    bars = {}
    for name in state.lineup.models:
        if (now := standing(state, scene.lab, name).both) is None:
            continue
        before, after = now.accuracies.tolist()
        if earlier is not None and (then := standing(earlier, scene.lab, name).both):
            before = float(then.accuracies[1])
            bars[name] = [_Bar("before", before, MUTED), _Bar("now", after, _ink(before, after))]
        elif state.alteration.changes_nothing:
            bars[name] = [_Bar("", after, _ink(before, after))]
        else:
            change = in_brief(state.alteration)
            bars[name] = [_Bar("unaltered", before, MUTED), _Bar(change, after, _ink(before, after))]
    box = canvas.box((f"accuracy on {len(state.dataset.held_out):,} held-out images", BOLD))
    _chart(box, scene, staging, bars)


def consistency(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    def pair(survey: Survey) -> list[_Bar]:
        before, after = survey.accuracies.tolist()
        return [_Bar("accuracy", after, _ink(before, after)), _Bar("consistency", survey.consistencies[1], ACCENT)]

    state = scene.state
    surveys = {name: standing(state, scene.lab, name).both for name in state.lineup.models}
    box = canvas.box((f"{len(state.dataset.held_out):,} held-out images, {in_brief(state.alteration)}", BOLD))
    _chart(box, scene, staging, {name: pair(survey) for name, survey in surveys.items() if survey})


def _earlier_conditions(state: State) -> State | None:
    """The step as it was asked, if its result changed the data, the dials or the border."""
    assert state.overlay.tour is not None
    asked = state.overlay.tour.asked
    before, now = ((each.setup.source, each.setup.dials, each.setup.border) for each in (asked, state))
    return asked if before != now else None


def _ink(before: float, after: float) -> int:
    return NEGATIVE if after < max(before - LARGE_FALL, _POOR) else POSITIVE


def _chart(canvas: Canvas, scene: Scene, staging: Staging, bars: dict[str, list[_Bar]]) -> None:
    """A model that has no bars yet says why."""
    names, count = scene.state.lineup.models, max(map(len, bars.values()), default=1)
    rows_per_bar = max(1, min((canvas.height // len(names) - 2) // count, 4))
    thickness, rows_per_model = max(1, rows_per_bar - 1), 1 + rows_per_bar * count
    spacing = min(rows_per_model + 1, max(rows_per_model, canvas.height // len(names)))
    chart = canvas.centred(canvas.width - 2, spacing * (len(names) - 1) + rows_per_model)
    label_width = max((length(bar.label) for own in bars.values() for bar in own), default=0)
    for place, name in enumerate(names):
        area = chart.part(y=place * spacing, height=spacing)
        area.write(0, 0, (f" {name} ", SELECTED | BOLD if name in staging.highlight else BOLD))
        if name not in bars:
            not_ready(area.part(1, 1, height=1), standing(scene.state, scene.lab, name).answer, name)
        for line, (label, share, ink) in enumerate(bars.get(name, ())):
            top = 1 + line * rows_per_bar
            x = area.write(
                1, top + (thickness - 1) // 2, (label.ljust(label_width), MUTED), (f"{percent(share):>7} ", BOLD)
            )
            solid_bar(area.part(x, top, height=thickness), share, ink)


def solid_bar(canvas: Canvas, share: float, ink: int) -> None:
    filled = round(share * canvas.width)
    for y in range(canvas.height):
        canvas.write(0, y, ("█" * filled, ink), ("·" * (canvas.width - filled), MUTED))
