"""See how image classifiers work, and where they break, in a terminal."""

__version__ = "0.1.0"
