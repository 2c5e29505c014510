"""Arrays as pictures, each in the form in which it can be read: the ramp, signs, or coloured blocks."""

import math

import numpy as np

from tui_vision.core import RAMP, Array
from tui_vision.core.geometry import resize
from tui_vision.core.ramp import ramp_levels
from tui_vision.data.values import as_grey
from tui_vision.explorer.appearance import Appearance
from tui_vision.ui.drawing.blocks import paint_dots, paint_stencil
from tui_vision.ui.drawing.canvas import Canvas, codes
from tui_vision.ui.drawing.colours import grey_colours, heated, signed_colours, signed_over, true_to_life
from tui_vision.ui.drawing.placed import Placed
from tui_vision.ui.drawing.styles import BOLD, MUTED, NEGATIVE, POSITIVE, REVERSE, TEXT

_RAMP, _SIGNS = codes(RAMP), codes("-· ·+")
_FAINT, _CLEAR, _STRONG = 0.04, 0.2, 0.6  # the shares of the scale at which a dot, a sign and a bold sign begin
HEAT_MARK = "!"
_WARM, _HOT = 0.35, 0.6
_COUNTABLE = 16  # up to this many a side, every pixel is drawn the same size
_FEW = 7  # up to this many, as in a kernel, no row of characters is shared by two pixels
_LIGHTEST_MAP = 0.86  # on a white page, so that a map's outline shows
_QUARTERS_FROM = 1.5  # pixels across a cell


def in_blocks(appearance: Appearance, prefer_ramp: bool = False) -> bool:
    """Whether a grey picture is drawn in blocks, and not in characters."""
    if appearance.ascii or appearance.style != "auto":
        return appearance.style == "blocks" and not appearance.ascii
    return appearance.colours > 0 and not prefer_ramp


def in_colour(appearance: Appearance) -> bool:
    """Whether a picture's colours can be shown."""
    return in_blocks(appearance) and appearance.colours > 0


def least_room(shape: tuple[int, ...], appearance: Appearance) -> tuple[int, int]:
    """The (columns, rows) in which no pixel is lost: half a cell each in blocks, and a row each in characters."""
    if in_blocks(appearance):
        return shape[1], math.ceil(shape[0] / 2)
    return 2 * shape[1], shape[0]


def fit(shape: tuple[int, ...], width: int, height: int, blocks: bool = False) -> tuple[int, int]:
    """The (columns, rows) of the largest picture that fits. A cell is twice as tall as it is wide."""
    columns, half_rows = _fit_in_half_cells(shape, width, height, blocks)
    return columns, math.ceil(half_rows / 2)


def _fit_in_half_cells(shape: tuple[int, ...], width: int, height: int, blocks: bool) -> tuple[int, int]:
    columns_per_pixel = max(0, min(width / shape[1], 2 * height / shape[0]))
    countable = max(shape[:2]) <= _COUNTABLE
    if countable and not blocks and columns_per_pixel >= (2 if max(shape[:2]) <= _FEW else 4):
        columns_per_pixel = columns_per_pixel // 2 * 2  # Characters blur half a row, for little gain at this size.
    elif columns_per_pixel >= 1 and (columns_per_pixel % 1 < 0.2 or countable):
        columns_per_pixel //= 1  # Resampling would blur it for little gain.
    columns, half_rows = (max(1, round(side * columns_per_pixel)) for side in (shape[1], shape[0]))
    return max(0, min(columns, width)), max(0, min(half_rows, 2 * height))


def picture(
    canvas: Canvas,
    appearance: Appearance,
    values: Array,
    scale: float,
    signed: bool = False,
    ink: int = TEXT,
    prefer_ramp: bool = False,
    heat: Array | None = None,
    outlines: bool = False,
) -> Placed:
    """Draw (h, w) or (h, w, 3) values, from 0 (or -`scale`) to `scale`, centred and as large as fits.

    `prefer_ramp` keeps a plain grey picture in the ramp, unless blocks are forced. `heat` is a map of any size, from
    0 to 1, to lay over the picture; among characters, it is marked with HEAT_MARK. With `signed`, it is the heat that
    is blue and orange. Only characters take `ink`, and `outlines`, which leaves the weaker half of a map blank.
    """
    needs_colour = signed or heat is not None
    plain = values.ndim == 2 and not needs_colour
    blocks = in_blocks(appearance, prefer_ramp and plain) and (appearance.colours > 0 or not needs_colour)
    columns, half_rows = _fit_in_half_cells(values.shape, canvas.width, canvas.height, blocks)
    area = canvas.centred(columns, math.ceil(half_rows / 2))
    placed = Placed(area, range(values.shape[0]), range(values.shape[1]))
    if not area.characters.size:
        return placed
    if blocks and appearance.colours:
        across = 2 * columns if values.shape[1] >= _QUARTERS_FROM * columns else columns
        dots = _dots(_resized(values, half_rows, across) / scale, appearance, signed, heat)
        paint_dots(area, dots, appearance.colours)
        return placed._replace(dots=dots, colours=appearance.colours)

    if blocks:
        paint_stencil(area, as_grey(_resized(values, half_rows, columns)) > 0.35 * scale, ink)
    else:
        cells = as_grey(_resized(values, area.height, columns))
        if values.ndim == 3 and appearance.dark_is_ink:
            cells = scale - cells
        elif outlines and not signed and len(cells) < len(values):  # Shrinking has made it an even dust.
            usual, strong = np.quantile(cells, (0.5, 0.97)).tolist()
            cells, scale = cells - usual, (strong - usual) or scale
        _characters(area, cells, scale, signed, ink)
    if heat is not None:
        _mark_heat(area, _resized(heat, area.height, columns))
    return placed


def _resized(values: Array, height: int, width: int) -> Array:
    if values.ndim == 3:
        return np.moveaxis(_resized_maps(np.moveaxis(values, -1, 0), height, width), 0, -1)
    return _resized_maps(values, height, width)


def _resized_maps(maps: Array, height: int, width: int) -> Array:
    maps = np.ascontiguousarray(maps, np.float32)
    if not np.isfinite(maps).all():  # One such value would spread over the whole picture.
        maps = np.nan_to_num(maps, posinf=0, neginf=0)
    rows, columns = maps.shape[-2:]
    if height % rows == 0 and width % columns == 0:
        return maps.repeat(height // rows, axis=-2).repeat(width // columns, axis=-1)
    if width % columns == 0 and 2 * height % rows == 0:  # Pixels keep their edges, but for the rows that two share.
        maps = maps.repeat(2 * height // rows, axis=-2).repeat(width // columns, axis=-1)
    return resize(maps, height, width)


def _dots(shares: Array, appearance: Appearance, signed: bool, heat: Array | None) -> Array:
    if heat is not None:
        greys, heat = as_grey(shares), _resized(heat, *shares.shape[:2])
        return signed_over(greys, heat, appearance) if signed else heated(greys, heat)
    if signed:
        return signed_colours(as_grey(shares), appearance)
    if shares.ndim == 3:
        return true_to_life(shares, appearance.colours)
    return grey_colours(shares.clip(0, 1) * (_LIGHTEST_MAP if appearance.theme == "light" else 1))


def _characters(area: Canvas, values: Array, scale: float, signed: bool, ink: int) -> None:
    area.characters[:] = ramp_codes(values, scale, signed)
    if signed:
        strong = np.where(np.abs(values) >= _STRONG * scale, BOLD, 0)
        area.styles[:] = np.where(values < 0, NEGATIVE, POSITIVE) | strong
    else:
        area.styles[:] = ink
        if area.height > 12:  # Across a large pixel, the characters' weights alone look too alike.
            area.styles[values < scale * 0.55] = MUTED


def _mark_heat(area: Canvas, heat: Array) -> None:
    """In every second column, so that the picture shows in between."""
    area.styles[:] = np.where(heat >= _HOT, NEGATIVE | REVERSE, np.where(heat >= _WARM, NEGATIVE | BOLD, MUTED))
    area.characters[:, 1::2][heat[:, 1::2] >= _WARM] = ord(HEAT_MARK)


def ramp_codes(values: Array, scale: float, signed: bool = False) -> Array:
    """One character for each value: its place in the ramp, or its sign."""
    if signed:
        return _SIGNS.take(np.digitize(values / scale, (-_CLEAR, -_FAINT, _FAINT, _CLEAR)))
    return _RAMP.take(ramp_levels(values, scale))


def kernel_picture(canvas: Canvas, appearance: Appearance, weights: Array) -> None:
    """A grey kernel by its signs, or a colour one with mid grey for a weight of zero."""
    if weights.ndim == 3 and in_colour(appearance):
        strongest = float(np.abs(weights).max()) or 1.0
        picture(canvas, appearance, weights + strongest, 2 * strongest)
    else:
        # Weak weights are drawn weaker still, or the strong ones' pattern would be lost among them.
        weights = weights.sum(axis=2) if weights.ndim == 3 else weights
        shares = weights / (float(np.abs(weights).max()) or 1.0)
        picture(canvas, appearance, shares * np.sqrt(np.abs(shares)), 1.0, signed=True)


def kernel_key(appearance: Appearance, weights: Array) -> str:
    """How to read `kernel_picture`."""
    if not in_colour(appearance):
        return "+ and - show only its brightness" if weights.ndim == 3 else "+ looks for light, and - for dark"
    return "drawn in the colours that it looks for" if weights.ndim == 3 else "blue looks for light, orange for dark"
