"""Making a picture look like a data set's own images, one step at a time."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_vision.core.geometry import resize
from tui_vision.data.dataset import Dataset
from tui_vision.data.framing import framed
from tui_vision.data.handwriting.figure import find_figure
from tui_vision.data.handwriting.grey import Grey, shrunk
from tui_vision.data.handwriting.paper import level
from tui_vision.data.handwriting.strokes import filled, on_canvas, trimmed, with_slant, with_weight
from tui_vision.data.handwriting.style import FigureStyle, geometry, style_of
from tui_vision.data.values import as_grey, with_colour
from tui_vision.errors import unknown

PREPARATION = {
    "level": "take away the paper's tone, shadows and ruling",
    "polarity": "make the ink light or dark, as the data's is",
    "crop": "keep the figure, without margins or specks",
    "slant": "lean it no more than the data's figures lean",
    "weight": "make its strokes as heavy as the data's",
    "resize": "make it as tall and wide as the data's figures",
    "centre": "put it where the data's figures are",
}
_PAGE_SIDE = 512
_STAGE_SIDE = 64


class Prepared(NamedTuple):
    image: Grey  # in the data's shape and colour, from 0 to its scale
    stages: tuple[tuple[str, Grey], ...]  # each step's name, and a small picture, 0 to 1, of its result
    blank: bool


def prepare(pixels: NDArray[Any], dataset: Dataset, skip: frozenset[str] = frozenset()) -> Prepared:
    """Grey or colour pixels from 0 to 1, as the data set's models expect them. `skip` names steps to leave out."""
    if strangers := skip - PREPARATION.keys():
        raise unknown("preparation step", min(strangers), PREPARATION)

    def finished(stages: dict[str, Grey], blank: bool = False) -> Prepared:
        *_, image = stages.values()
        small = tuple((step, shrunk(as_grey(stage), _STAGE_SIDE)) for step, stage in stages.items())
        return Prepared(with_colour(image, dataset.colour) * np.float32(dataset.scale), small, blank)

    style = style_of(dataset)
    if style is None:
        scene = framed(with_colour(pixels, dataset.colour)[None].astype(np.float32), dataset.framing)[0].clip(0, 1)
        return finished({"resize": scene}, blank=bool(np.ptp(scene, axis=(0, 1)).max() < 0.02))
    pixels = as_grey(pixels.astype(np.float32, copy=False))
    whole = resize(pixels, *dataset.shape).clip(0, 1)
    if math.isclose(pixels.shape[0] / pixels.shape[1], whole.shape[0] / whole.shape[1], rel_tol=0.02):
        for image in [whole] if "polarity" in skip else [whole, 1 - whole]:
            if style.matches(image):
                return finished(dict.fromkeys(PREPARATION, image) | {"level": whole})
    if stages := _stages(shrunk(pixels, _PAGE_SIDE), style, dataset.shape, skip):
        return finished(stages)
    return finished(dict.fromkeys(PREPARATION, np.full(dataset.shape, style.ground, np.float32)), blank=True)


def _stages(pixels: Grey, style: FigureStyle, shape: tuple[int, int], skip: frozenset[str]) -> dict[str, Grey] | None:
    """The picture after each step, unless it is blank."""
    if not np.ptp(pixels):
        return None  # An empty drawing pad need not wait for SciPy's import.
    page = level(pixels)
    figure = find_figure(page.ink, page.photographed)
    if figure is None:
        return None
    if "level" in skip:  # the paper stays and passes for faint ink, so there are no strokes to redraw
        ink = figure = 1 - pixels if page.ink_is_dark else pixels
        skip |= {"slant", "weight"}
    else:
        ink = (page.ink / page.ink[figure > 0].max()).clip(0, 1)

    inks = {"level": ink, "polarity": ink, **restyle(ink if "crop" in skip else figure, style, shape, skip)}
    stages = {step: style.toned(result) for step, result in inks.items()}
    if page.ink_is_dark != (style.ink < style.ground):
        stages |= {step: 1 - stages[step] for step in (stages if "polarity" in skip else ["level"])}
    return stages


def restyle(
    page: Grey, style: FigureStyle, shape: tuple[int, int], skip: frozenset[str] = frozenset()
) -> dict[str, Grey]:
    """The ink after each step from "crop" on."""
    inks = {"crop": page if "crop" in skip else trimmed(page)}
    figure = on_canvas(page)
    if "slant" not in skip and not style.is_solid:
        figure = with_slant(figure, *style.slants)
    inks["slant"] = figure
    if "weight" not in skip:
        figure = filled(figure) if style.is_solid else with_weight(figure, *style.weights)
    inks["weight"] = figure

    size, middle, mass = geometry(figure)
    size_on_page, middle_on_page, _ = geometry(page)
    if skip & {"crop", "resize"}:
        new_size = size * size_on_page.max() / size.max() * min(np.divide(shape, page.shape))
    else:
        new_size = (size * style.size / size.max()).clip(style.smallest, style.largest)
    zoom = new_size / size

    def placed(new_middle: NDArray[Any]) -> Grey:
        start = middle - new_middle / zoom
        rows, columns = zip(start.tolist(), (start + shape / zoom).tolist(), strict=True)
        return resize(figure, *shape, rows, columns).clip(0, 1)

    centred = (style.centre + style.by_mass * (middle - mass) * zoom).clip(new_size / 2, shape - new_size / 2)
    inks["resize"] = placed(middle_on_page / page.shape * shape)
    inks["centre"] = inks["resize"] if "centre" in skip else placed(centred)
    return inks
