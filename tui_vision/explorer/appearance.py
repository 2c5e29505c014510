"""What the terminal can show, and how the user wants it shown."""

from dataclasses import dataclass
from typing import Literal

# "auto" gives each picture the form in which it can be read. The others force one form everywhere.
PictureStyle = Literal["auto", "blocks", "ramp"]
Theme = Literal["terminal", "dark", "light"]

TRUE_COLOUR = 1 << 24


@dataclass(frozen=True)
class Appearance:
    style: PictureStyle = "auto"
    numbers: bool = False  # Explore's panels hold their values, and not pictures
    theme: Theme = "terminal"
    size: tuple[int, int] = (80, 24)  # columns, rows
    colours: int = 256  # or TRUE_COLOUR, 16 or 0
    ascii: bool = False
    dark_is_ink: bool = False  # in a colour picture drawn in characters; it is set for each frame, to suit the image
