"""Every kind of alteration. To add one, add a field to `Alteration`: its option, keys and curve follow from that."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

from tui_vision.core.alterations.effects import (
    Scene,
    blurred,
    compressed,
    flipped,
    inverted,
    noisy,
    relit,
    shifted,
    turned,
)
from tui_vision.core.alterations.kinds import Amount, Control, Direction, Kind, Switch
from tui_vision.errors import InputError, unknown


class Border(NamedTuple):
    words: str
    brings_in: str


BORDERS = {
    "wrap": Border("wrapped", "what left the other side"),
    "blank": Border("blank border", "blank pixels"),
    "scene": Border("scene border", "more of the picture, mirrored where it runs out"),
}

_SHIFT_KEYS = Control("Shift {}", {"w": "up", "a": "left", "s": "down", "d": "right"}, "shift")


def _kind(record: Kind) -> Any:
    return field(default=record.neutral, metadata={"kind": record})


def _evenly(first: float, last: float, step: float) -> tuple[float, ...]:
    return tuple(round(first + place * step, 6) for place in range(round((last - first) / step) + 1))


class Effect(NamedTuple):
    """A function of a scene, and the values to call it with."""

    function: Callable[..., Scene]
    values: dict[str, Any]


@dataclass(frozen=True)
class Alteration:
    # fmt: off
    right: float = _kind(Amount(
        neutral=0, low=-10_000, high=10_000, opposite="left", effect=shifted, order=2,
        controls=(_SHIFT_KEYS, Control("Shift a quarter pixel {}", {"<": "leftwards", ">": "rightwards"})),
        steps={"left": -1, "right": 1, "leftwards": -0.25, "rightwards": 0.25},
        photograph_sweep=_evenly(0, 4, 0.25),
    ))
    down: float = _kind(Amount(
        neutral=0, low=-10_000, high=10_000, opposite="up", effect=shifted, order=2,
        controls=(_SHIFT_KEYS,), steps={"up": -1, "down": 1},
    ))
    # Degrees anticlockwise.
    rotate: float = _kind(Amount(
        neutral=0.0, low=-360, high=360, words="rotated {value:g}°", effect=turned, order=1,
        controls=(Control("Rotate {}", {",": "anticlockwise", ".": "clockwise"}, "rotate"),),
        steps={"anticlockwise": 5, "clockwise": -5},
        sweep=_evenly(-45, 45, 5), photograph_sweep=_evenly(-30, 30, 5),
    ))
    zoom: float = _kind(Amount(
        neutral=1.0, low=0.1, high=10, effect=turned, order=1,
        controls=(Control("Zoom the image {}", {"(": "out", ")": "in"}),), steps={"out": -0.1, "in": 0.1},
        sweep=_evenly(0.5, 1.5, 0.1), photograph_sweep=_evenly(0.6, 2, 0.2),
    ))
    # Multiplies every pixel.
    brightness: float = _kind(Amount(
        neutral=1.0, low=0, high=10, effect=relit, order=4,
        controls=(Control("{} brightness", {"+ =": "more", "-": "less"}, "light"),), steps={"more": 0.1, "less": -0.1},
        sweep=_evenly(0.2, 2, 0.2), photograph_sweep=_evenly(0.2, 2, 0.2),
    ))
    # Multiplies every pixel's distance from its image's mean.
    contrast: float = _kind(Amount(
        neutral=1.0, low=0, high=10, effect=relit, order=4,
        controls=(Control("{} contrast", {"{": "less", "}": "more"}),), steps={"more": 0.1, "less": -0.1},
        sweep=_evenly(0.2, 2, 0.2), photograph_sweep=_evenly(0.2, 2, 0.2),
    ))
    # The standard deviation, as a share of the scale.
    noise: float = _kind(Amount(
        neutral=0.0, low=0, high=1, effect=noisy, order=6,
        controls=(Control("{} noise", {"n": "more", "N": "less"}),), steps={"more": 0.05, "less": -0.05},
        sweep=_evenly(0, 0.5, 0.05), photograph_sweep=_evenly(0, 0.2, 0.025),
    ))
    flip: str = _kind(Direction(
        neutral="none", effect=flipped, order=0,
        controls=(Control("Flip {}", {"f": "horizontally", "F": "vertically"}, "flip"),),
        ways={"horizontally": "horizontal", "vertically": "vertical"},
    ))
    invert: bool = _kind(Switch(
        neutral=False, words="inverted", effect=inverted, order=5, controls=(Control("Invert", {"I": ""}),),
    ))
    border: str = "wrap"
    # The Gaussian's standard deviation, in pixels.
    blur: float = _kind(Amount(
        neutral=0.0, low=0, high=100, effect=blurred, order=3,
        controls=(Control("{} blur", {"y": "more", "Y": "less"}),), steps={"more": 0.5, "less": -0.5},
        photograph_sweep=_evenly(0, 2, 0.25), in_pixels=True,
    ))
    # The quality. At 100 the image is not compressed at all.
    jpeg: int = _kind(Amount(
        neutral=100, low=1, high=100, whole=True, words="JPEG quality {value:g}", effect=compressed, order=7,
        controls=(Control("{} JPEG quality", {"J": "lower", "U": "higher"}),), steps={"lower": -10, "higher": 10},
        photograph_sweep=_evenly(10, 100, 10),
    ))
    # fmt: on

    def __post_init__(self) -> None:
        for name, kind, value in self._changes:
            kind.check(name, value)
        if self.border not in BORDERS:
            raise unknown("border", self.border, BORDERS)

    @classmethod
    def parse(cls, text: str, border: str = "wrap") -> "Alteration":
        """Read the form that `--alter` takes, which is also what `str` writes.

        >>> str(Alteration.parse("left=1, flip=horizontal"))
        'right=-1,flip=horizontal'
        """
        values: dict[str, Any] = {}
        for item in [] if text.strip() == "none" else text.split(","):
            typed, _, written = (part.strip() for part in item.partition("="))
            name = _OPPOSITES.get(typed, typed)
            if name not in ALTERATIONS:
                raise unknown("alteration", name, [*ALTERATIONS, *_OPPOSITES, "or none alone"])
            if name in values:
                raise InputError(f"{name} is set twice in {text!r}; give each alteration once")
            values[name] = ALTERATIONS[name].read(typed, written)
        return cls(border=border, **values)

    def __str__(self) -> str:
        return ",".join(kind.written(name, value) for name, kind, value in self._changes) or "none"

    def describe(self) -> str:
        """The alteration in words.

        >>> Alteration(right=-1, brightness=0.7).describe()
        'left 1, brightness 0.7, wrapped'
        """
        phrases = [kind.in_words(name, value) for name, kind, value in self._changes]
        if self.uses_border:
            phrases.append(BORDERS[self.border].words)
        return ", ".join(phrases) or "unchanged"

    @property
    def changes_nothing(self) -> bool:
        """A border alone changes nothing, since no shift brings it in."""
        return not self._changes

    @property
    def turns(self) -> bool:
        """Whether it rotates or zooms."""
        return self.rotate != 0 or self.zoom != 1

    @property
    def uses_border(self) -> bool:
        """If not, the wrapped border would give the same images."""
        return bool(self.right or self.down) or (self.border == "scene" and self.turns)

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """What to do to an image, in order."""
        kinds = sorted((kind for _, kind, _ in self._changes), key=lambda kind: kind.order)
        return tuple(
            Effect(function, {name: getattr(self, name) for name in _NAMES_OF_EFFECT[function]})
            for function in dict.fromkeys(kind.effect for kind in kinds)
        )

    def but(self, **values: Any) -> "Alteration":
        return replace(self, **values)

    def pressed(self, name: str, way: str) -> "Alteration":
        """After one key press.

        >>> str(Alteration().pressed("right", "left").pressed("flip", "vertically"))
        'right=-1,flip=vertical'
        """
        return self.but(**{name: ALTERATIONS[name].pressed(getattr(self, name), way)})

    @cached_property
    def _changes(self) -> list[tuple[str, Kind, Any]]:
        values = vars(self)
        return [(name, kind, values[name]) for name, kind in ALTERATIONS.items() if values[name] != kind.neutral]


ALTERATIONS: dict[str, Kind] = {each.name: each.metadata["kind"] for each in fields(Alteration) if each.metadata}

# For each control, the alteration that each of its ways changes.
CONTROLS: dict[Control, dict[str, str]] = {
    control: {
        way: name
        for way in control.keys.values()
        for name, kind in ALTERATIONS.items()
        if control in kind.controls and kind.has_way(way)
    }
    for owner in ALTERATIONS.values()
    for control in owner.controls
}

_OPPOSITES = {kind.opposite: name for name, kind in ALTERATIONS.items() if kind.opposite}
_NAMES_OF_EFFECT = {
    kind.effect: [name for name, other in ALTERATIONS.items() if other.effect is kind.effect]
    for kind in ALTERATIONS.values()
}
