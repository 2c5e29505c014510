"""Text that can be read from the back of the room."""

import numpy as np

from tui_vision.core import Array
from tui_vision.explorer.appearance import Appearance
from tui_vision.ui.drawing.blocks import paint_stencil
from tui_vision.ui.drawing.canvas import SPACE, Canvas, shortened
from tui_vision.ui.drawing.styles import BOLD, TEXT

_HEIGHT = 5
# Five rows of dots for each character. A row is a number in binary: 5 is 101, a dot at each side.
_NARROW = {
    "0": "75557", "1": "26227", "2": "71747", "3": "71317", "4": "55711", "5": "74717", "6": "74757", "7": "71122",
    "8": "75757", "9": "75717", "A": "25755", "B": "65656", "C": "34443", "D": "65556", "E": "74647", "F": "74644",
    "G": "34553", "H": "55755", "I": "72227", "J": "11152", "K": "55655", "L": "44447", "O": "25552", "P": "65644",
    "Q": "25573", "R": "65655", "S": "34216", "T": "72222", "U": "55557", "V": "55552", "X": "55255", "Y": "55222",
    "Z": "71247", " ": "00000", "-": "00700", "_": "00007", ".": "00002", "/": "11244", "%": "51245", "?": "61202",
}  # fmt: skip
_WIDE = {"M": (17, 27, 21, 17, 17), "N": (17, 25, 21, 19, 17), "W": (17, 17, 21, 27, 17)}


def large_text(canvas: Canvas, appearance: Appearance, text: str, style: int = TEXT) -> None:
    """Centred, and as large as fits. From 3 rows (5 in ASCII); text that has no room or no letters is written bold."""
    dots = _dots(text.upper())
    size = 0 if dots is None else min(canvas.width // dots.shape[1], 2 * canvas.height // _HEIGHT)
    if appearance.ascii:
        size -= size % 2  # There are no half rows.
    if dots is None or size < 1:
        canvas.write_centred(canvas.height // 2, (shortened(text, canvas.width), style | BOLD))
        return
    dots = dots.repeat(size, axis=0).repeat(size, axis=1)
    area = canvas.centred(dots.shape[1], (len(dots) + 1) // 2)
    if appearance.ascii:
        area.characters[:], area.styles[:] = np.where(dots[::2], ord("#"), SPACE), style
    else:
        paint_stencil(area, dots, style)


def _dots(text: str) -> Array | None:
    if not text or any(letter not in _NARROW and letter not in _WIDE for letter in text):
        return None
    letters = [
        [f"{row:05b}" for row in _WIDE[letter]] if letter in _WIDE else [f"{int(row):03b}" for row in _NARROW[letter]]
        for letter in text
    ]
    return np.array([[dot == "1" for dot in "0".join(row)] for row in zip(*letters, strict=True)])
