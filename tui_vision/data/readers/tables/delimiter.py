"""What separates the cells of a table."""

import statistics
from collections.abc import Sequence

DELIMITERS = "\t;|, "  # rarest first, since commas may be decimal and spaces may be padding
TOP_LINES = 120  # A table's layout is worked out from this many of its first lines.


def is_blank(line: str) -> bool:
    """A spreadsheet writes an empty row as delimiters and quotes, so those count as blank too."""
    return not line.strip(DELIMITERS + '"\n')


def find_delimiter(lines: Sequence[str], fewest_columns: int, candidates: str = DELIMITERS) -> str:
    """The first mark that cuts most lines into enough columns, or else a comma.

    >>> find_delimiter(["My digits", "0,5;1,5;2", "1,5;0,5;7"], fewest_columns=3)
    ';'
    """
    for mark in candidates:
        if lines and statistics.median_high(line.count(mark) for line in lines) >= fewest_columns - 1:
            return mark
    return ","
