"""Apart from `tui_vision/__init__.py`, which leads to the audit, so that every layer can import it."""

__version__ = "0.2.0"
