"""Rubbing out the lines of ruled and squared paper."""

import numpy as np

from tui_vision.data.handwriting.grey import Grey

_TILTS = np.linspace(-0.36, 0.36, 25)  # up to 20° either way
_FEWEST_LINES = 4  # a 3 or a 5 has three bars


def without_ruling(ink: Grey) -> Grey:
    """The ink, but for what is no darker than a ruled line that passes there."""
    if min(ink.shape) < 100:
        return ink
    lines = np.maximum(_lines_across(ink), _lines_across(ink.T).T)
    return np.where(ink < 1.4 * lines, 0, ink)


def _lines_across(ink: Grey) -> Grey:
    """The strength of the ruled line at each pixel: thin, long, straight, nearly level, and one of several."""
    from scipy import ndimage

    height, width = ink.shape
    thin = ink - ndimage.grey_opening(ink, (max(7, height // 40), 1))
    strip = width // 40
    strips = np.maximum.reduceat(thin, np.arange(0, width, strip), axis=1)
    strips = ndimage.maximum_filter1d(strips, 3, axis=0)  # room for a line to bend
    rows, columns = np.indices(strips.shape)
    lines = np.zeros_like(strips)
    for tilt in _TILTS:
        along = (rows + np.round(tilt * strip * columns).astype(int)) % height, columns
        unbroken = ndimage.grey_closing(strips[along], (1, 5))  # a pen stroke interrupts the line
        lines[along] = np.maximum(lines[along], ndimage.grey_opening(unbroken, (1, 15), mode="constant"))

    lines[lines < max(0.04, 1.4 * np.percentile(lines, 30))] = 0  # noise makes faint lines everywhere
    line_counts = ((lines[1:] > 0) & (lines[:-1] == 0)).sum(axis=0)
    if np.median(line_counts) < _FEWEST_LINES:
        return np.zeros_like(ink)
    lines = np.minimum(lines, np.percentile(lines[lines > 0], 90))  # a long pen stroke is darker than the rest
    return np.asarray(ndimage.maximum_filter(lines, 3).repeat(strip, axis=1)[:, :width])
