"""Convolution as networks do it, on maps with many channels. Read maps.py, then unfolding.py, then winograd.py."""

from tui_vision.core.channels.unfolding import convolve_channels, unfold

__all__ = ["convolve_channels", "unfold"]
