"""The window that slides over an image, for convolution and for pooling alike."""

from dataclasses import dataclass

import numpy as np

from tui_vision.core.arrays import dimensions
from tui_vision.errors import InputError, unknown

# No border, so the map shrinks; a border of zeros; a border taken from the opposite side.
PADDINGS = ("valid", "same", "wrap")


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

    def __post_init__(self) -> None:
        if self.padding not in PADDINGS:
            raise unknown("padding", self.padding, PADDINGS)
        height, width = self.size
        for name, number in ("size", height), ("size", width), ("stride", self.stride), ("dilation", self.dilation):
            if not isinstance(number, int | np.integer) or number < 1:
                raise InputError(f"a window's {name} must be a whole number from 1; got {number!r}")

    @property
    def span(self) -> tuple[int, int]:
        """The (height, width) that it covers, counting the gaps that dilation leaves."""
        height, width = self.size
        return (height - 1) * self.dilation + 1, (width - 1) * self.dilation + 1

    @property
    def margins(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The pixels that padding adds, ((top, bottom), (left, right)): enough to centre a window on any pixel."""
        if self.padding == "valid":
            return (0, 0), (0, 0)
        height, width = self.span
        return ((height - 1) // 2, height // 2), ((width - 1) // 2, width // 2)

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

    def rows_read(self, rows: slice) -> slice:
        """The band of the image, padding included, that feeds a band of the map."""
        return slice(self.pixels(rows.start, 0)[0].start, self.pixels(rows.stop - 1, 0)[0].stop)
