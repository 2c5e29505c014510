"""Moved to tui_vision.data.reading."""

from tui_vision.data.reading import first_few, one_line, reading, user_path

__all__ = ["first_few", "one_line", "reading", "user_path"]
