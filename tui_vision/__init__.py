"""See how image classifiers work, and where they break, in a terminal."""

from tui_vision.version import __version__

__all__ = ["Report", "__version__", "audit"]

TYPE_CHECKING = False  # stands in for typing.TYPE_CHECKING, since importing typing would slow the launch
if TYPE_CHECKING:
    from tui_vision.robustness.audit.call import audit
    from tui_vision.robustness.audit.report import Report


def __getattr__(name: str) -> object:
    # These bring in numpy and SciPy, which `vision-tui --version` should not wait for.
    if name in ("audit", "Report"):
        from tui_vision.robustness.audit import call

        return getattr(call, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
