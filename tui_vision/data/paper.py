"""Telling ink from paper, whatever the light, the ruling and the table that the paper lies on."""

from typing import NamedTuple

import numpy as np

from tui_vision.data.resample import Grey, resample, shrunk

FAINTEST = 0.05  # the least contrast that can be ink
_FLAT = 0.02  # a ground that varies less than this was never photographed


class Page(NamedTuple):
    ink: Grey  # how far each pixel stands out from the ground, from 0 to 1
    ink_is_dark: bool
    photographed: bool  # so that a mark along its border may be the edge of the paper


def level(pixels: Grey, widest_stroke: float) -> Page:
    """Take the ground away. `widest_stroke` is a share of the picture's shorter side."""
    from scipy import ndimage

    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    ground = float(np.sort(border)[border.size // 2])
    is_flat = (np.abs(border - ground) < _FLAT).mean() > 0.9 and (np.abs(pixels - ground) < _FLAT).mean() > 0.3
    if is_flat or max(pixels.shape) <= 64:  # a small picture has no room for more than its figure
        dark = bool(((pixels - ground) ** 3).sum() < 0)
        is_page = dark or pixels.mean() - ground < 0.3 * (pixels.max() - ground) or max(pixels.shape) <= 64
        if is_page:
            ink = _above_noise(ground - pixels if dark else pixels - ground, border - ground)
            return Page(ink - _ruling(ink), dark, False)

    smooth = ndimage.gaussian_filter(pixels, 0.7)
    widths = [max(3, round(min(pixels.shape) * widest_stroke / 2**halvings)) for halvings in (3, 2, 1, 0)]
    dark = _ink_is_dark(smooth, widths[-1])
    page = smooth if dark else 1 - smooth
    # A closing paints over every dark mark narrower than its window, and follows shadows' edges exactly.
    # The window is twice the least that catches the sharp marks, so that it leaves the soft shadows.
    papers = [ndimage.grey_closing(page, width) for width in widths]
    sharpness = [(edge_strength(paper - page) ** 2).sum() for paper in papers]
    enough = next(place for place, value in enumerate(sharpness) if value >= 0.8 * max(sharpness))
    paper = papers[min(enough + 1, len(papers) - 1)]
    ink = (paper - page) / np.maximum(paper, 0.1)
    on_paper = paper > 0.4 * np.percentile(paper[::4, ::4], 98)  # and not on a dark table
    usual = np.median(ink[on_paper]) if on_paper.any() else 0
    ink = _above_noise((ink - usual) * on_paper, ink[on_paper] - usual)
    return Page(ink - _ruling(ink), dark, True)


def edge_strength(ink: Grey) -> Grey:
    """The squared gradient: high along a pen stroke, low over a shadow."""
    return np.diff(ink, axis=0, append=ink[-1:]) ** 2 + np.diff(ink, axis=1, append=ink[:, -1:]) ** 2


def _above_noise(ink: Grey, blank: Grey) -> Grey:
    """The ink, without what is no stronger than the noise in `blank`, a sample of mostly blank pixels."""
    noise = 1.48 * np.median(np.abs(blank)) if blank.size else 0  # a standard deviation that ignores the ink
    return np.where(ink > max(4 * noise, FAINTEST), ink, 0).astype(np.float32)


def _ink_is_dark(pixels: Grey, width: int) -> bool:
    """Ink is what is both narrow and unlike most of its surroundings: the inside of a loop is only narrow."""
    from scipy import ndimage

    small = shrunk(pixels, 48)
    window = round(width * len(small) / len(pixels)) + 5
    around = resample(ndimage.median_filter(small, min(window, 21)), pixels.shape)
    weight = np.outer(*(np.sin(np.linspace(0, np.pi, side)) for side in pixels.shape))  # trust the middle most
    dark = np.minimum(around, ndimage.grey_closing(pixels, width)) - pixels
    light = pixels - np.maximum(around, ndimage.grey_opening(pixels, width))
    dark_sum, light_sum = ((edge_strength(marks.clip(0)) * weight).sum() for marks in (dark, light))
    return bool(2 * dark_sum >= light_sum)  # in doubt, it is ink on paper


def _ruling(ink: Grey) -> Grey:
    """The part of the ink that is ruled lines, across or down."""
    if min(ink.shape) < 100:
        return np.zeros_like(ink)
    lines = np.maximum(_lines_across(ink), _lines_across(ink.T).T)
    return np.where(ink < 1.3 * lines, ink, 0)


def _lines_across(ink: Grey) -> Grey:
    """The strength of the ruled line at each pixel: thin, long, straight, nearly level, and one of several."""
    from scipy import ndimage

    height, width = ink.shape
    thin = ink - ndimage.grey_opening(ink, (max(7, height // 40), 1))
    strip = max(1, width // 64)
    strips = ndimage.maximum_filter1d(np.maximum.reduceat(thin, np.arange(0, width, strip), axis=1), 3, axis=0)
    rows, columns = np.indices(strips.shape)
    lines = np.zeros_like(strips)
    for tilt in np.linspace(-0.36, 0.36, 25):
        along = (rows + np.round(tilt * strip * columns).astype(int)) % height, columns
        unbroken = ndimage.grey_closing(strips[along], (1, 5))  # a pen stroke interrupts the line
        lines[along] = np.maximum(
            lines[along], ndimage.grey_opening(unbroken, (1, len(columns[0]) // 3), mode="constant")
        )
    line_counts = ((lines[1:] > 0) & (lines[:-1] == 0)).sum(axis=0)
    if np.median(line_counts) < 3:
        return np.zeros_like(ink)
    lines = np.minimum(lines, 1.5 * np.percentile(lines[lines > 0], 75))  # a long pen stroke is darker than the rest
    return np.asarray(ndimage.maximum_filter(lines, (3, 9)).repeat(strip, axis=1)[:, :width])
