"""Curves as SVG, for the HTML report."""

import math
from collections.abc import Iterable
from html import escape

import numpy as np

from tui_vision.robustness.audit.forms.blocks import Curve

_WIDTH, _HEIGHT = 300, 200
_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 286, 28, 176  # of the plot inside it
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # Okabe and Ito's
_DASHES = ("none", "6 3", "2 3")  # so that the lines differ on paper too
_MOST_LABELS = 7


def curve_chart(curve: Curve) -> str:
    values = curve.values
    lines = [np.array(list(line.values())) * 100 for _, line in curve.lines]  # each (values, [value, low, high])
    ticks = _percent_ticks(min(line.min() for line in lines), max(line.max() for line in lines))
    across = np.interp(values, (min(values), max(values)), (_LEFT, _RIGHT))

    def height(percent: float) -> float:
        return float(np.interp(percent, (ticks[0], ticks[-1]), (_BOTTOM, _TOP)))

    def points(xs: Iterable[float], percents: Iterable[float]) -> str:
        return " ".join(f"{x:.1f},{height(percent):.1f}" for x, percent in zip(xs, percents, strict=True))

    shapes = [f'<text class="title" x="{_LEFT}" y="16">{escape(curve.title)}</text>']
    for tick in ticks:
        shapes.append(f'<path d="M{_LEFT} {height(tick):.1f}H{_RIGHT}" stroke="#e2e5e9"/>')
        shapes.append(f'<text x="{_LEFT - 6}" y="{height(tick) + 4:.1f}" text-anchor="end">{tick}%</text>')
    for place in range(0, len(values), math.ceil(len(values) / _MOST_LABELS)):
        shapes.append(f'<text x="{across[place]:.1f}" y="{_BOTTOM + 16}" text-anchor="middle">{values[place]:g}</text>')
    for place, (accuracy, low, high) in enumerate(line.T for line in lines):
        band = f"{points(across, low)} {points(across[::-1], high[::-1])}"
        shapes.append(f'<polygon points="{band}" fill="{_COLOURS[place % len(_COLOURS)]}" opacity="0.13"/>')
        shapes.append(f'<polyline points="{points(across, accuracy)}" {_stroke(place)}/>')
    label = f"Accuracy against {escape(curve.alteration)}"
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">{"".join(shapes)}</svg>'


def line_key(place: int) -> str:
    """A stretch of one model's line, to stand beside its name."""
    return f'<svg width="26" height="10"><path d="M0 5H26" {_stroke(place)}/></svg>'


def _stroke(place: int) -> str:
    colour, dashes = _COLOURS[place % len(_COLOURS)], _DASHES[place % len(_DASHES)]
    return f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'


def _percent_ticks(lowest: float, highest: float) -> range:
    """Round percentages that take in both.

    >>> list(_percent_ticks(77.5, 82.8))
    [76, 78, 80, 82, 84]
    """
    step = next(step for step in (1, 2, 5, 10, 25) if highest - lowest <= 4 * step)
    return range(math.floor(lowest / step) * step, math.ceil(highest / step) * step + 1, step)
