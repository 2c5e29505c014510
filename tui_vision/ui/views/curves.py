"""Held-out accuracy against one alteration at a time."""

from functools import partial
from itertools import cycle

import numpy as np

from tui_vision.explorer.results import Result, scores
from tui_vision.robustness.poses import CURVES, curve_poses
from tui_vision.robustness.scoring import Survey
from tui_vision.ui.drawing.canvas import Canvas, shortened
from tui_vision.ui.drawing.charts import Curve, plot
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, TEXT
from tui_vision.ui.scene import Scene, tiles
from tui_vision.ui.standings import coverage, not_ready

_MARKERS = "ox+*#=%&$~^v"
_LEGEND_WIDTH = 25


def paint(canvas: Canvas, scene: Scene) -> None:
    """All five charts where they fit, and otherwise the selected one."""
    if canvas.width >= 150 and canvas.height >= 32:
        *charts, legend = tiles(canvas, len(CURVES) + 1, 50, 16)
        areas, legend = dict(zip(CURVES, charts, strict=True)), legend.part(3, 1)
    else:
        areas = {scene.state.curve: canvas.part(width=canvas.width - _LEGEND_WIDTH)}
        legend = canvas.part(canvas.width - _LEGEND_WIDTH + 1)
    for setting, area in areas.items():
        _chart(area, scene, setting)
    _legend(legend, scene)


def _results(scene: Scene, setting: str) -> dict[str, Result[Survey]]:
    state = scene.state
    return {name: scores(state, scene.lab, name, setting, partial(curve_poses, setting)) for name in state.models}


def _looks(scene: Scene) -> dict[str, tuple[str, int]]:
    looks = zip(scene.state.models, cycle(_MARKERS), cycle((TEXT, MUTED, NEGATIVE, TEXT, POSITIVE)), strict=False)
    return {name: (marker, ACCENT | BOLD if name == scene.state.chosen else ink) for name, marker, ink in looks}


def _chart(canvas: Canvas, scene: Scene, setting: str) -> None:
    state, values, looks = scene.state, CURVES[setting], _looks(scene)
    canvas.spot(f"curve {setting}")
    selected = setting == state.curve
    inside = canvas.box(
        (f"accuracy against {setting.replace('rotate', 'rotation')}", BOLD), style=ACCENT if selected else MUTED
    )
    results = sorted(_results(scene, setting).items(), key=lambda pair: pair[0] == state.chosen)
    curves = [Curve(result.value.accuracies, *looks[name]) for name, result in results if result.value]
    area = plot(inside, curves, [f"{value:g}{'°' * (setting == 'rotate')}" for value in values])
    current = getattr(state.alteration, setting)
    if values[0] <= current <= values[-1]:
        line = area.part(round((current - values[0]) / (values[-1] - values[0]) * (area.width - 1)), width=1)
        empty = line.characters == ord(" ")
        line.characters[empty], line.styles[empty] = ord("│"), MUTED


def _legend(canvas: Canvas, scene: Scene) -> None:
    state, looks = scene.state, _looks(scene)
    values, current = CURVES[state.curve], getattr(state.alteration, state.curve)
    nearest = int(np.abs(np.subtract(values, current)).argmin())
    canvas.write(0, 0, (f"at {state.curve} {values[nearest]:g}", BOLD))
    results = _results(scene, state.curve)
    for y, (name, result) in enumerate(results.items(), 1):
        marker, ink = looks[name]
        canvas.write(0, y, (f"{marker} {shortened(name, 13, keep_end=True)}", ink))
        if result.value:
            canvas.write(16, y, f"{result.value.accuracies[nearest]:6.1%}")
        else:
            not_ready(canvas.part(16, y, height=1), result, name)
    y = len(results) + 1
    if surveys := [result.value for result in results.values() if result.value]:
        canvas.write(0, y, (f"{coverage(min(survey.covered for survey in surveys), surveys[0].total)} held out", MUTED))
    for row, setting in enumerate(CURVES, y + 2):
        canvas.write(0, row, (f"▸ {setting}", ACCENT | BOLD) if setting == state.curve else (f"  {setting}", MUTED))
        canvas.part(0, row, height=1).spot(f"curve {setting}")
