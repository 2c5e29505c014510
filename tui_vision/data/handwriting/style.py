"""What a data set's images look like, measured so that a picture can be made to look the same."""

import math
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.dataset import PLAIN, Dataset
from tui_vision.data.handwriting.grey import Grey
from tui_vision.data.handwriting.strokes import on_canvas, slant, stroke_weight

_SAMPLE = 2000
_STROKE_SAMPLE = 200
_SOLID = 0.3  # a stroke weight above this is a filled shape, not a line


@dataclass(frozen=True)
class FigureStyle:
    """A figure on a plain ground. Pairs are (rows, columns), and tones run from 0 to 1."""

    ground: float
    ink: float
    size: float  # the figure's longer side, in pixels
    smallest: NDArray[Any]  # the usual range of its height and width
    largest: NDArray[Any]
    centre: NDArray[Any]
    by_mass: NDArray[np.bool_]  # on each axis, whether its centre of mass is put there, or the middle of its box
    weights: tuple[float, float]  # the lighter part of the usual range of `stroke_weight`: heavy strokes close loops
    slants: tuple[float, float]  # the range of `slant`, from leaning right, as handwriting often does, to the median
    bounds: NDArray[Any]  # the least and the most of each of `_traits`

    @property
    def is_solid(self) -> bool:
        return self.weights[1] > _SOLID

    def ink_of(self, pixels: Grey) -> Grey:
        """How much ink each pixel of such an image holds, from 0 to 1."""
        return ((pixels - self.ground) / (self.ink - self.ground)).clip(0, 1)

    def toned(self, ink: Grey) -> Grey:
        """The way back from `ink_of`."""
        return self.ground + ink * (self.ink - self.ground)

    def matches(self, pixels: Grey) -> bool:
        """Whether an image of the data's shape could be one of the data's own."""
        ink = self.ink_of(pixels)
        if ink.max() < PLAIN:
            return False
        least, most = self.bounds
        slack = 0.05 * (most - least) + 0.02
        traits = _traits(ink)
        return bool(((least - slack <= traits) & (traits <= most + slack)).all())


_styles: WeakKeyDictionary[Dataset, FigureStyle | None] = WeakKeyDictionary()


def style_of(dataset: Dataset) -> FigureStyle | None:
    """The style of the training images, or None unless they are figures on a plain ground."""
    if dataset not in _styles:
        _styles[dataset] = _measure(dataset)
    return _styles[dataset]


def geometry(ink: Grey) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """A figure's size, the middle of its box and its centre of mass: each (..., 2), finer than a pixel."""
    sizes, middles, centres = [], [], []
    for axis in (-1, -2):
        outline, mass = ink.max(axis=axis), ink.sum(axis=axis)
        cover = outline / outline.max(axis=-1, keepdims=True)
        # A faint row at the figure's edge is one that the figure covers only in part.
        before = (1 - np.maximum.accumulate(np.minimum(1, 1.25 * cover), axis=-1)).sum(axis=-1)
        after = (1 - np.maximum.accumulate(np.minimum(1, 1.25 * cover[..., ::-1]), axis=-1)).sum(axis=-1)
        sizes.append(cover.shape[-1] - before - after)
        middles.append(before + sizes[-1] / 2)
        centres.append(mass @ np.arange(0.5, mass.shape[-1]) / mass.sum(axis=-1))
    return np.array(sizes).T, np.array(middles).T, np.array(centres).T


def _measure(dataset: Dataset) -> FigureStyle | None:
    if not dataset.on_plain_ground:
        return None
    pool = dataset.examples
    count = min(len(pool), _SAMPLE, max(20, 4_000_000 // math.prod(dataset.shape)))
    images = dataset.grey(pool[np.linspace(0, len(pool) - 1, count, dtype=int)]).astype(np.float32) / dataset.scale
    ground = dataset.background / dataset.scale
    lighter, darker = (images > ground + PLAIN).mean(), (images < ground - PLAIN).mean()
    images = images[(np.abs(images - ground) > PLAIN).any(axis=(1, 2))]
    if not len(images):
        return None
    tone = float(np.median(images.max(axis=(1, 2)) if lighter > darker else images.min(axis=(1, 2))))
    inks = ((images - ground) / (tone - ground)).clip(0, 1)
    inks = inks[inks.any(axis=(1, 2))]
    sizes, middles, centres = geometry(inks)
    by_mass = centres.std(axis=0) < 2 * middles.std(axis=0)  # in doubt, mass: a stray flourish moves it less
    canvases = [on_canvas(ink / ink.max()) for ink in inks[:: max(1, len(inks) // _STROKE_SAMPLE)]]
    traits = _traits(inks)
    return FigureStyle(
        ground,
        tone,
        size=float(np.median(sizes.max(axis=1))),
        smallest=np.percentile(sizes, 2, axis=0),
        largest=np.percentile(sizes, 90, axis=0),
        centre=np.where(by_mass, centres.mean(axis=0), middles.mean(axis=0)),
        by_mass=by_mass,
        weights=tuple(np.percentile([stroke_weight(canvas) for canvas in canvases], [10, 40]).tolist()),
        slants=tuple(np.percentile([slant(canvas) for canvas in canvases], [10, 50]).tolist()),
        bounds=np.array([traits.min(axis=0), traits.max(axis=0)]),
    )


def _traits(ink: Grey) -> NDArray[Any]:
    """Measurements that give away an image from elsewhere: size, place, amount of ink, and the ground's tone."""
    sizes, _, centres = geometry(ink)
    pixels = ink.reshape(*ink.shape[:-2], -1)
    tones = [pixels.mean(axis=-1), pixels.max(axis=-1), np.quantile(pixels, 0.2, axis=-1)]
    return np.array([sizes.max(axis=-1), *sizes.T, *centres.T, *tones]).T
