"""Telling ink from paper, whatever the light and the table that the paper lies on."""

from typing import NamedTuple

import numpy as np

from tui_vision.core.geometry import resize
from tui_vision.data.handwriting.grey import Grey, shrunk
from tui_vision.data.handwriting.ruling import without_ruling

_FAINTEST = 0.05  # the least contrast that can be ink
_FLAT = 0.02  # a ground that varies less than this was never photographed
_SMALL = 64  # a picture no larger has room for nothing but its figure


class Page(NamedTuple):
    ink: Grey  # how far each pixel stands out from the ground, from 0 to 1
    ink_is_dark: bool
    photographed: bool  # so that a mark on it may be a speck, or the edge of the paper


def level(pixels: Grey) -> Page:
    """Take the ground away, and leave the ink."""
    from scipy import ndimage

    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    ground = float(np.median(border))
    if _is_drawn(pixels, border, ground):
        dark = bool(((pixels - ground) ** 3).sum() < 0)
        ink = ground - pixels if dark else pixels - ground
        return Page(_above_noise(without_ruling(ink), border - ground), dark, photographed=False)

    smooth = ndimage.gaussian_filter(pixels, 0.7)
    dark = _ink_is_dark(smooth, ground)
    page = smooth if dark else 1 - smooth
    paper = _bare_paper(page)
    brightest = np.percentile(paper[::4, ::4], 98)
    ink = (paper - page) / np.maximum(paper, 0.5 * brightest + 0.02)  # a ratio, since shadow dims ink and paper alike
    on_paper = paper >= 0.25 * brightest  # and not on a dark table
    grain = np.pad(ink[on_paper & (ink < 0.25)][::7], (0, 1))
    usual = float(np.median(grain))  # `paper` follows the brightest specks of noise, so bare paper is a little above 0
    return Page(_above_noise(without_ruling((ink - usual) * on_paper), grain - usual), dark, photographed=True)


def edge_strength(ink: Grey) -> Grey:
    """The squared gradient: high along a pen stroke, low over a shadow."""
    return np.diff(ink, axis=0, append=ink[-1:]) ** 2 + np.diff(ink, axis=1, append=ink[:, -1:]) ** 2


def _is_drawn(pixels: Grey, border: Grey, ground: float) -> bool:
    """Whether the ground is one flat tone, and not merely a frame or a black table around a page."""
    flat_share = (np.abs(border - ground) < _FLAT).mean()
    if max(pixels.shape) <= _SMALL or min(pixels.shape) < 16:
        return bool(flat_share > 0.5 or min(pixels.shape) < 16)
    if flat_share < 0.6:
        return False
    from scipy import ndimage

    # A page is a broad patch with marks on it. Strokes are not broad, and a filled shape has no marks.
    side = min(pixels.shape)
    broad = ndimage.minimum_filter(ndimage.grey_closing(np.abs(pixels - ground) > _FLAT, side // 24), side // 4)
    return not broad.any() or bool(np.ptp(pixels[ndimage.maximum_filter(broad, side // 8)]) < _FAINTEST)


def _bare_paper(page: Grey) -> Grey:
    """The page with its dark marks painted out, and its shadows left in."""
    from scipy import ndimage

    # A closing paints over every mark narrower than its window, and follows a shadow's edge exactly.
    paper: Grey = ndimage.grey_closing(page, max(5, min(page.shape) // 24))

    # A stroke broader than the window is still dark, and so is a shadow. They differ in that paper surrounds the
    # stroke, while the shadow reaches the border. So think of brightness as height, flood the page, and let the water
    # run off at the border: it stays in the strokes, and paints them out. Where a patch at the border is far darker
    # than its surroundings, it is a stroke that runs off the page, so the border is raised there to hold the water.
    floor = shrunk(paper, 96)
    around = ndimage.grey_closing(floor, max(3, min(floor.shape) // 3))
    water = np.where(ndimage.maximum_filter(floor < 0.5 * around, 7), around, floor)
    water[1:-1, 1:-1] = floor.max()
    while ((drained := np.maximum(floor, ndimage.minimum_filter(water, 3))) < water).any():
        water = drained
    return np.maximum(paper, resize(ndimage.minimum_filter(water, 3), *page.shape))


def _above_noise(ink: Grey, blank: Grey) -> Grey:
    """The ink, without what is no stronger than the noise in `blank`, a sample of mostly blank pixels."""
    noise = 1.48 * np.median(np.abs(blank))  # a standard deviation that ignores the ink
    floor = _FAINTEST if ink.max() < _FAINTEST else min(_FAINTEST, ink.max() / 4)  # faint ink keeps its soft edges
    return np.where(ink > max(4.5 * noise, floor), ink, 0).astype(np.float32)


def _ink_is_dark(pixels: Grey, ground: float) -> bool:
    """Ink is what is both narrow and unlike most of its surroundings: the inside of a loop is only narrow."""
    from scipy import ndimage

    pixels = shrunk(pixels, 192)
    if ground > pixels.min() + 0.6 * np.ptp(pixels):  # little could be lighter than this ground
        return True
    narrow = max(5, min(pixels.shape) // 7)
    around = resize(ndimage.median_filter(shrunk(pixels, 32), 15), *pixels.shape)
    dark = np.minimum(around, ndimage.grey_closing(pixels, narrow)) - pixels
    light = pixels - np.maximum(around, ndimage.grey_opening(pixels, narrow))
    down, across = (np.sin(np.linspace(0, np.pi, side)) for side in pixels.shape)  # trust the middle most
    dark_sum, light_sum = (down @ edge_strength(marks.clip(0)) @ across for marks in (dark, light))
    return bool(4 * dark_sum >= light_sum)  # in doubt, it is ink on paper
