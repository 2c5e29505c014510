"""A figure's strokes: how heavy and how slanted they are, and how to change that."""

import math

import numpy as np

from tui_vision.core.geometry import resize
from tui_vision.data.handwriting.grey import Grey, scaled_shape

CANVAS = 48  # strokes are measured and redrawn on a figure whose longer side is this many pixels


def trimmed(ink: Grey) -> Grey:
    """The smallest box that holds all the ink that counts."""
    strong = ink >= 0.3 * ink.max()
    rows, columns = np.flatnonzero(strong.any(axis=1)), np.flatnonzero(strong.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def on_canvas(ink: Grey) -> Grey:
    """The figure at the working size, its strongest ink at 1."""
    figure = trimmed(ink)
    height, width = figure.shape
    shape = scaled_shape((height + 2, width + 2), CANVAS)
    canvas = resize(figure.astype(np.float32, copy=False), *shape, (-1, height + 1), (-1, width + 1))
    canvas /= canvas.max()
    return canvas


def stroke_weight(canvas: Grey) -> float:
    """A stroke's width as a share of the figure's size. A long stroke's area is its width times half its outline."""
    is_bold = canvas.mean() > 0.2  # then its soft edges are blur, to be sharpened; a hairline is all soft edge
    ink = _padded((3 * canvas - 1).clip(0, 1) if is_bold else canvas, 1)
    outline = np.hypot(ink[1:, 1:] - ink[:-1, :-1], ink[1:, :-1] - ink[:-1, 1:]).sum() / math.sqrt(2)
    return float(2 * ink.sum() / outline / max(trimmed(ink).shape))


def with_weight(canvas: Grey, lightest: float, heaviest: float) -> Grey:
    """The figure with its strokes thickened or thinned just enough to bring their weight into the range."""
    from scipy import ndimage

    weight = stroke_weight(canvas)
    wanted = min(max(weight, lightest), heaviest)
    growth = CANVAS * (wanted - weight) / (1 - wanted) / 2  # on each side; the figure grows with its strokes
    if abs(growth) < 0.25:
        return canvas
    ink = _padded(canvas, math.ceil(max(growth, 0)) + 1)
    # Half the strongest ink nearby, so that a hairline counts beside a bold stroke.
    stroke = ink > np.maximum(0.15, 0.5 * ndimage.maximum_filter(ink, 5))
    if growth > 0:
        redrawn = growth + 1 - ndimage.distance_transform_edt(~stroke)
    else:
        depth = ndimage.distance_transform_edt(stroke)
        redrawn = depth - np.minimum(-growth, 0.5 * ndimage.maximum_filter(depth, 7))  # no stroke is worn through
    return np.asarray(redrawn.clip(0, 1), np.float32)


def filled(canvas: Grey) -> Grey:
    """The figure inked in, if it is only an outline."""
    from scipy import ndimage

    inside = ndimage.binary_erosion(ndimage.binary_fill_holes(canvas > 0.2))
    return np.asarray(np.maximum(canvas, inside)) if canvas[inside].sum() < 0.5 * inside.sum() else canvas


def slant(ink: Grey) -> float:
    """How many columns the ink moves to the right for each row down, by least squares."""
    rows, columns = (np.arange(side, dtype=np.float32) for side in ink.shape)
    mass = ink.sum(axis=1)
    rows -= rows @ mass / mass.sum()
    return float(rows @ ink @ columns / (rows**2 @ mass + 1e-6))


def with_slant(canvas: Grey, least: float, most: float) -> Grey:
    """The figure sheared just enough to bring its slant into the range."""
    from scipy import ndimage

    now = slant(canvas)
    excess = float(np.clip(now - np.clip(now, least, most), -0.6, 0.6))
    if abs(excess) < 0.02:
        return canvas
    height, width = canvas.shape
    shape = height, width + math.ceil(abs(excess) * height)
    sheared = ndimage.affine_transform(canvas, [[1, 0], [excess, 1]], (0, min(0, -excess * height)), shape, order=1)
    return trimmed(sheared)


def _padded(ink: Grey, margin: int) -> Grey:
    """`np.pad` with zeros, without its overhead on small arrays."""
    larger = np.zeros((ink.shape[0] + 2 * margin, ink.shape[1] + 2 * margin), np.float32)
    larger[margin:-margin, margin:-margin] = ink
    return larger
