"""Finding the figure among the marks on a page."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.handwriting.grey import Grey
from tui_vision.data.handwriting.paper import edge_strength

_SPECK = 0.03  # a mark smaller than this share of the page is no figure


class _Marks(NamedTuple):
    numbers: NDArray[Any]  # each pixel's mark, from 1, or 0 for none
    starts: NDArray[Any]  # (marks, 2): the corners of each mark's box
    stops: NDArray[Any]
    strengths: NDArray[Any]  # how much each looks like the work of a pen
    runs_off: NDArray[np.bool_]  # whether each reaches the border of a photo, as the paper's edge does
    main: int  # the place of the one that is surely part of the figure


def find_figure(ink: Grey, photographed: bool) -> Grey | None:
    """The page with only its figure left, at full strength; None if it has no figure."""
    from scipy import ndimage

    # The main mark sets the tone of the pen. What is far fainter is a smudge, even where it touches a stroke.
    if not (marks := _marks(ink, ink > 0, photographed)):
        return None
    main = ink[marks.numbers == marks.main + 1]
    tone = np.percentile(main[main >= 0.5 * main.max()], 70)
    if not (marks := _marks(ink, ink > 0.3 * tone, photographed)):
        return None
    kept = np.append(False, _belonging(marks))[marks.numbers]
    if photographed:  # a pen presses harder here than there
        tone = ndimage.maximum_filter(ink, 1 + max(ink.shape) // 64).clip(0.4 * tone, tone)
    return np.asarray((ink / tone).clip(0, 1) * ndimage.maximum_filter(kept, 3), np.float32)


def _marks(ink: Grey, inked: NDArray[np.bool_], photographed: bool) -> _Marks | None:
    """The connected patches of `inked`, unless none of them could be a figure."""
    from scipy import ndimage

    side = max(ink.shape)
    numbers, count = ndimage.label(ndimage.maximum_filter(inked, 1 + side // 128), np.ones((3, 3)))  # bridges gaps
    numbers *= inked
    boxes = np.array([[(span.start, span.stop) for span in box] for box in ndimage.find_objects(numbers)], int)
    starts, stops = boxes.reshape(-1, 2, 2).transpose(2, 0, 1)
    sizes = (stops - starts).max(axis=1)
    strengths = np.bincount(numbers.ravel(), edge_strength(ink).ravel(), count + 1)[1:] ** 0.5 * sizes
    runs_off = photographed & ((starts <= 1) | (stops >= np.subtract(ink.shape, 1))).any(axis=1)

    # A mark that runs off the page may be the page's edge. If it keeps to the margin, it surely is.
    top, left = (length // 7 for length in ink.shape)
    central = np.bincount(numbers[top : -top or None, left : -left or None].ravel(), minlength=count + 1)[1:] > 0
    smallest = max(_SPECK * side, 5) if photographed else 0
    merits = strengths * np.where(runs_off, 0.1 * central, sizes >= smallest)
    return _Marks(numbers, starts, stops, strengths, runs_off, int(merits.argmax())) if merits.any() else None


def _belonging(marks: _Marks) -> NDArray[np.bool_]:
    """The main mark and the strokes around it: the larger a stroke, the farther off it may lie."""
    sizes = (marks.stops - marks.starts).max(axis=1)
    kept = np.arange(len(sizes)) == marks.main
    eligible = (marks.strengths > 0.02 * marks.strengths[marks.main]) & (marks.runs_off[marks.main] | ~marks.runs_off)
    while True:
        start, stop = marks.starts[kept].min(axis=0), marks.stops[kept].max(axis=0)
        size = (stop - start).max()
        gaps = np.maximum(marks.starts - stop, start - marks.stops).max(axis=1)
        joining = eligible & (sizes > 0.12 * size) & (gaps < np.minimum(0.8 * sizes, 0.5 * size)) & ~kept
        if not joining.any():
            return np.asarray(kept)
        kept |= joining
