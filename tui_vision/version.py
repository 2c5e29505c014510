"""The version has its own file so that any module can import it. `tui_vision/__init__.py` imports the audit."""

__version__ = "0.2.0"
