"""What `--input-scale` means: the numbers that black and white become, and how the pixels are arranged."""

import re
from dataclasses import dataclass

import numpy as np

from tui_vision.core import Array
from tui_vision.errors import InputError

SOURCE = "source"  # the values as the data's files hold them
NAMED_SCALES = {
    "imagenet": "mean=0.485,0.456,0.406,std=0.229,0.224,0.225",
    "cifar": "mean=0.4914,0.4822,0.4465,std=0.247,0.2435,0.2616",
    "mnist": "mean=0.1307,std=0.3081",
}
_CAFFE_MEANS = (103.939, 116.779, 123.68)  # of blue, green and red, taken from values of 0..255
_ARRANGEMENTS = ("rgb", "bgr", "upright", "transposed", "planar")
_NUMBER = r"[-+]?(?:\d{1,9}(?:\.\d+)?|\.\d+)(?:e-\d\d?)?"
_NUMBERS = rf"{_NUMBER}(?:,{_NUMBER},{_NUMBER})?"


@dataclass(frozen=True)
class Values:
    scale: str = SOURCE
    bgr: bool = False  # blue first, as OpenCV reads pictures
    transposed: bool | None = None  # rows and columns swapped; None where nobody has said
    planar: bool = False  # a flat row holds all the red values, then the green, then the blue

    def __str__(self) -> str:
        words = {"bgr": self.bgr, "planar": self.planar, "transposed": self.transposed}
        words["upright"] = self.transposed is False
        return ",".join([self.scale, *(word for word, applies in words.items() if applies)])

    @property
    def reverses_channels(self) -> bool:
        return self.bgr or self.scale == "caffe"

    @property
    def needs_colour(self) -> bool:
        return self.bgr or self.planar or any(len(part) > 1 for part in self.gain_and_bias(1, 0))

    def gain_and_bias(self, white: float, offset: float) -> tuple[Array, Array]:
        """The model gets `images * gain + bias`. Each is one number, or one for each of the model's channels."""
        if self.scale == SOURCE:
            return np.ones(1), np.array([offset])
        if self.scale == "caffe":
            return np.array([255 / white]), -np.array(_CAFFE_MEANS)
        if ends := re.fullmatch(rf"({_NUMBER})\.\.({_NUMBER})", self.scale):
            low, high = np.array(ends.groups(), float)[:, None]
            if low != high:
                return (high - low) / white, low
        if moments := re.fullmatch(f"mean=({_NUMBERS}),std=({_NUMBERS})", NAMED_SCALES.get(self.scale, self.scale)):
            mean, std = (np.array(numbers.split(","), float) for numbers in moments.groups())
            if (std > 1e-9).all():
                return 1 / (std * white), -mean / std
        raise InputError(
            f"--input-scale {self.scale!r} should be a range such as 0..1 or -1..1, like mean=0.1307,std=0.3081, "
            f"or one of {', '.join(NAMED_SCALES)}, caffe, {SOURCE}; ,bgr or ,transposed may follow"
        )


def parse_values(text: str) -> Values:
    """
    >>> parse_values("0..1, BGR")
    Values(scale='0..1', bgr=True, transposed=None, planar=False)
    """
    parts, words = text.replace(" ", "").lower().split(","), set()
    while len(parts) > 1 and parts[-1] in _ARRANGEMENTS:
        words.add(parts.pop())
    transposed = "transposed" in words if words & {"upright", "transposed"} else None
    values = Values(",".join(parts), "bgr" in words, transposed, "planar" in words)
    values.gain_and_bias(1, 0)  # Raises if the scale means nothing.
    if words >= {"upright", "transposed"} or ("rgb" in words and values.reverses_channels):
        raise InputError(f"--input-scale {text!r} contradicts itself")
    return values


def standardising(mean: Array, std: Array) -> str:
    """The shortest way to write the scale `(values from 0 to 1 - mean) / std`.

    >>> standardising(np.full(3, 0.5), np.full(3, 0.5)), standardising(np.array([0.1307]), np.array([0.3081]))
    ('-1..1', 'mnist')
    """
    means, stds = ([f"{number:.8g}" for number in numbers] for numbers in (mean, std))
    if len(set(means)) == len(set(stds)) == 1:
        means, stds = means[:1], stds[:1]
        ends = (np.array([0, 1]) - mean[0]) / std[0]
        if np.allclose(ends, ends.round(), atol=1e-5):
            return "{}..{}".format(*ends.round().astype(int))
    text = f"mean={','.join(means)},std={','.join(stds)}"
    return next((name for name, meaning in NAMED_SCALES.items() if meaning == text), text)


def usual_scales(colour: bool, whole_numbers: bool, photographs: bool) -> tuple[str, ...]:
    """Those that the trial tries, the commonest first. None of them inverts the image."""
    if whole_numbers:
        return ("0..255",)
    ranges = ("0..1", "0..255", "-1..1")
    if not colour:
        return (*ranges, "mnist")
    return ("imagenet", *ranges, "caffe") if photographs else ("imagenet", *ranges, "cifar", "caffe")
