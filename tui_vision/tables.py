"""Columns of text that line up in a terminal."""

from collections.abc import Sequence

from tui_vision.text import harmless


def width_of(text: str) -> int:
    """In a terminal's cells, of which some characters take two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(harmless(text))


def table(rows: Sequence[Sequence[str]], left: int = 1, widths: Sequence[int] = ()) -> list[str]:
    """Aligned columns. The first `left` are text, and the rest figures. By default each is as wide as it needs."""
    widths = widths or [max(map(width_of, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        padding = " " * (widths[place] - width_of(cell))
        return cell + padding if place < left else padding + cell

    return ["  ".join(padded(place, cell) for place, cell in enumerate(row)) for row in rows]
