"""Alterations are settings, always applied to the original in one order, so undoing one restores it exactly."""

from tui_vision.core.alterations.applying import alter, alter_each
from tui_vision.core.alterations.effects import FLIP_AXES, relight
from tui_vision.core.alterations.kinds import Amount, Control, Kind
from tui_vision.core.alterations.table import ALTERATIONS, BORDERS, CONTROLS, Alteration

__all__ = [
    "ALTERATIONS",
    "BORDERS",
    "CONTROLS",
    "FLIP_AXES",
    "Alteration",
    "Amount",
    "Control",
    "Kind",
    "alter",
    "alter_each",
    "relight",
]
