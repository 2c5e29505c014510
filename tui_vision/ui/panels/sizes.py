"""The size of a map, as a sum with its terms named."""

from tui_vision.core import Window


def size_sum(window: Window, rows: int, source: str, reader: str) -> str:
    """How many rows the window makes of these.

    >>> size_sum(Window((3, 3), stride=2, dilation=2, padding="same"), 8, "image", "kernel")
    '⌊(8 image + 4 padding − 5 dilated kernel) / 2 stride⌋ + 1'
    """
    padding = f" + {sum(window.margins[0])} padding" if window.padding != "valid" else ""
    reader = reader if window.dilation == 1 else f"dilated {reader}"
    steps = f"({rows} {source}{padding} − {window.span[0]} {reader}) / {window.stride} stride"
    return f"{steps} + 1" if window.stride == 1 else f"⌊{steps}⌋ + 1"
