"""What separates the cells of a table."""

import statistics
from collections.abc import Sequence

DELIMITERS = "\t;|, "  # rarest first, since commas may be decimal and spaces may be padding


def find_delimiter(lines: Sequence[str], fewest_columns: int, candidates: str = DELIMITERS) -> str:
    """The first mark that cuts most lines into enough columns, or else a comma.

    >>> find_delimiter(["My digits", "0,5;1,5;2", "1,5;0,5;7"], fewest_columns=3)
    ';'
    """
    for mark in candidates:
        if lines and statistics.median_high(line.count(mark) for line in lines) >= fewest_columns - 1:
            return mark
    return ","
