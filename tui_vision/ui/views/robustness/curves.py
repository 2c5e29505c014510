"""Each model's score against one alteration at a time."""

from functools import partial
from itertools import cycle
from string import ascii_uppercase

import numpy as np

from tui_vision.explorer.background.outcome import Outcome
from tui_vision.explorer.contents.results import scores, scores_one_picture
from tui_vision.explorer.contents.scoreboards import curves_of, scored_data, selected_curve
from tui_vision.robustness.poses import curve_poses
from tui_vision.robustness.scoring import Survey
from tui_vision.text import percent
from tui_vision.ui.drawing.canvas import SPACE, Canvas
from tui_vision.ui.drawing.charts import Curve, curve_key, plot
from tui_vision.ui.drawing.layout import tiles, window
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, PALETTE, POSITIVE, TEXT
from tui_vision.ui.panels.status import coverage, not_ready, short_name
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.robustness.heading import below_the_tabs, measure, shares

_LEGEND_WIDTH = 25
_CHART = 50, 14  # the least room for one of many
_AXES = {"right": "pixels right", "rotate": "rotation", "blur": "blur, in pixels", "jpeg": "JPEG quality"}


def paint(canvas: Canvas, scene: Scene) -> None:
    """All the charts where they fit, and otherwise the selected one."""
    state, curves = scene.state, curves_of(scene.state)
    canvas = below_the_tabs(canvas, state)
    *charts, legend = tiles(canvas, len(curves) + 1, *_CHART)
    if legend.width >= _CHART[0] and legend.height >= _CHART[1]:
        areas, legend = dict(zip(curves, charts, strict=True)), legend.part(3, 1)
    else:
        areas = {selected_curve(state): canvas.part(width=canvas.width - _LEGEND_WIDTH)}
        legend = canvas.part(canvas.width - _LEGEND_WIDTH + 1)
    for name, area in areas.items():
        _chart(area, scene, name)
    _legend(legend, scene)
    canvas.remarks.append(f"Each model's {measure(state)}; │ marks the setting now")


def _outcomes(scene: Scene, curve: str) -> dict[str, Outcome[Survey]]:
    state, border = scene.state, scene.state.alteration.border
    poses = partial(curve_poses, curve, scored_data(state), border)
    return {name: scores(state, scene.lab, name, (curve, border), poses) for name in state.lineup.models}


def _letters_and_inks(scene: Scene) -> dict[str, tuple[str, int]]:
    """Each model keeps its colour, whichever is chosen."""
    green, purple = (70, 170) if scene.appearance.colours >= 256 else (2, 5)
    colours = (NEGATIVE, TEXT, ACCENT, PALETTE + purple, POSITIVE, PALETTE + green, MUTED)
    inks = cycle(colours if scene.appearance.colours else [TEXT])
    lineup = scene.state.lineup
    return {
        name: (letter, ink | BOLD if name == lineup.chosen else ink)
        for name, letter, ink in zip(lineup.models, cycle(ascii_uppercase), inks, strict=False)
    }


def _chart(canvas: Canvas, scene: Scene, curve: str) -> None:
    state, values, looks = scene.state, curves_of(scene.state)[curve], _letters_and_inks(scene)
    canvas.spot(f"curve {curve}")
    inside = canvas.box((_AXES.get(curve, curve), BOLD), style=ACCENT if curve == selected_curve(state) else MUTED)
    chosen_last = sorted(_outcomes(scene, curve).items(), key=lambda pair: pair[0] == state.lineup.chosen)
    lines = [Curve(shares(state, outcome.value), *looks[name]) for name, outcome in chosen_last if outcome.value]
    unit = "°" if curve == "rotate" else ""
    area = plot(inside, scene.appearance, lines, [f"{value:g}{unit}" for value in values])
    along = (getattr(state.alteration, curve) - values[0]) / (values[-1] - values[0])
    if 0 <= along <= 1:
        line = area.part(round(along * (area.width - 1)), width=1)
        empty = line.characters == SPACE
        line.characters[empty], line.styles[empty] = ord("│"), MUTED


def _legend(canvas: Canvas, scene: Scene) -> None:
    state, looks = scene.state, _letters_and_inks(scene)
    curves, selected = curves_of(state), selected_curve(state)
    nearest = int(np.abs(np.subtract(curves[selected], getattr(state.alteration, selected))).argmin())
    canvas.write(0, 0, (f"at {selected} {curves[selected][nearest]:g}", BOLD))
    outcomes = _outcomes(scene, selected)
    for y, (name, outcome) in enumerate(outcomes.items(), 1):
        letter, ink = looks[name]
        arrow = "▸" if name == state.lineup.chosen else " "
        canvas.write(0, y, (f"{curve_key(scene.appearance, letter)}{arrow}{short_name(name, 14)}", ink))
        canvas.part(0, y, height=1).spot(f"model {name}")
        if outcome.value:
            canvas.write(18, y, percent(shares(state, outcome.value)[nearest]).rjust(6))
        else:
            not_ready(canvas.part(18, y, height=1), outcome, name)
    y = len(outcomes) + 1
    surveys = [outcome.value for outcome in outcomes.values() if outcome.value]
    if surveys and not scores_one_picture(state):
        canvas.write(0, y, (f"{coverage(min(survey.covered for survey in surveys), surveys[0].total)} images", MUTED))
    names = list(curves)
    for row, place in enumerate(window(len(names), names.index(selected), canvas.height - y - 2), y + 2):
        name = names[place]
        canvas.write(0, row, (f"▸ {name}", ACCENT | BOLD) if name == selected else (f"  {name}", MUTED))
        canvas.part(0, row, height=1).spot(f"curve {name}")
