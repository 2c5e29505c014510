"""Columns of text that line up in a terminal."""

from collections.abc import Sequence


def table(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """Aligned columns. The first `left` are text, and the rest figures.

    >>> table([["model", "accuracy"], ["both", "98%"]])
    ['model  accuracy', 'both        98%']
    """
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        padding = " " * (widths[place] - cell_len(cell))
        return cell + padding if place < left else padding + cell

    return ["  ".join(padded(place, cell) for place, cell in enumerate(row)) for row in rows]
