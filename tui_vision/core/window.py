"""The window that slides over an image, for convolution and for pooling alike."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from tui_vision.core.arrays import dimensions
from tui_vision.errors import InputError, unknown

# No border, so the map shrinks; a border of zeros; a border taken from the opposite side.
PADDINGS = ("valid", "same", "wrap")
WHOLE_NUMBERS = (int, np.integer)

Margins = tuple[tuple[int, int], tuple[int, int]]
NO_MARGINS: Margins = (0, 0), (0, 0)


@dataclass(frozen=True)
class Window:
    """Which pixels feed each cell of a map.

    >>> window = Window((3, 3), stride=2, dilation=2, padding="same")
    >>> window.span, window.output_shape((8, 8))
    ((5, 5), (4, 4))
    >>> [list(pixels) for pixels in window.pixels(row=0, column=3)]
    [[-2, 0, 2], [4, 6, 8]]
    """

    size: tuple[int, int]  # how many pixels it reads: (height, width)
    stride: int = 1  # how far it moves from one cell to the next
    dilation: int = 1  # how far apart the pixels that it reads are
    padding: str = "valid"

    # These two follow from the others.
    span: tuple[int, int] = field(init=False, repr=False)  # what it covers, counting the gaps that dilation leaves
    margins: Margins = field(init=False, repr=False)  # the pixels that padding adds: ((top, bottom), (left, right))

    def __post_init__(self) -> None:
        if self.padding not in PADDINGS:
            raise unknown("padding", self.padding, PADDINGS)
        height, width = self.size
        for name, number in ("size", height), ("size", width), ("stride", self.stride), ("dilation", self.dilation):
            if not isinstance(number, WHOLE_NUMBERS) or number < 1:
                raise InputError(f"a window's {name} must be a whole number from 1; got {number!r}")
        height, width = (height - 1) * self.dilation + 1, (width - 1) * self.dilation + 1
        # Padding adds just enough for a window to be centred on any pixel.
        centring = ((height - 1) // 2, height // 2), ((width - 1) // 2, width // 2)
        # The class is frozen, so they cannot be assigned in the usual way.
        vars(self).update(span=(height, width), margins=NO_MARGINS if self.padding == "valid" else centring)

    @property
    def wraps(self) -> bool:
        return self.padding == "wrap"

    def output_shape(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The (height, width) of the map that it makes from (..., height, width).

        Along each axis that is (image + padding − span) // stride + 1: a window that would hang over is dropped.
        """
        (top, bottom), (left, right) = self.margins
        height, width = self.span
        room_down, room_across = top + shape[-2] + bottom - height, left + shape[-1] + right - width
        if room_down < 0 or room_across < 0:
            raise InputError(f"a window that covers {height}×{width} is larger than the {dimensions(shape)} image")
        return room_down // self.stride + 1, room_across // self.stride + 1

    def pixels(self, row: int, column: int) -> tuple[range, range]:
        """The image's rows and columns that feed one cell. Any that lie outside the image are padding."""
        (above, _), (before, _) = self.margins
        height, width = self.span
        top, left = row * self.stride - above, column * self.stride - before
        return range(top, top + height, self.dilation), range(left, left + width, self.dilation)

    def region(self, rows: range, columns: range) -> tuple[range, range]:
        """The rectangle of the image, padding included, that feeds a rectangle of cells."""
        down, across = self.pixels(rows.start, columns.start)
        further_down, further_across = (len(rows) - 1) * self.stride, (len(columns) - 1) * self.stride
        return range(down.start, down.stop + further_down), range(across.start, across.stop + further_across)


@lru_cache
def unpadded(window: Window) -> Window:
    """The same window, for an image that has been padded already."""
    return Window(window.size, window.stride, window.dilation)
