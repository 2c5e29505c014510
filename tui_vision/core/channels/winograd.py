"""A shortcut for 3×3 kernels on many channels: the same sums from a quarter of the multiplications.

Convolving a row with a kernel is the same arithmetic as multiplying two polynomials, and polynomials can be
multiplied by way of their values at a few points. With the points 0, 1, −1, 2, −2 and infinity, 6 pixels and 3 weights
give their 4 results from 6 products, where sliding the kernel takes 12:

>>> pixels, weights = np.array([3, 1, 4, 1, 5, 9]), np.array([1, 0, -1])
>>> products = (PIXELS_TO_POINTS @ pixels) * (WEIGHTS_TO_POINTS @ weights)
>>> np.allclose(POINTS_TO_RESULTS @ products, [3 - 4, 1 - 1, 4 - 5, 1 - 9])
True

Done down and then across, a 6×6 tile gives 4×4 results from 36 products, not 144. The conversions are extra work, but
a tile is converted once for all the kernels, and a result once for all the channels, so with many of both it pays.

The method is Winograd's, brought to networks by Lavin and Gray. In float32 it rounds about ten times more coarsely.
"""

import math

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.channels.maps import by_pixel, copy_region, overlapping_view, scratch_maps
from tui_vision.core.window import Window
from tui_vision.core.workers import scratch

WINDOW = Window((3, 3), padding="same")  # the only one that it can stand in for
TILE = 4  # results along a tile's side
POINTS = 6  # pixels along a tile's side, and also the points that they are converted to

PIXELS_TO_POINTS = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
WEIGHTS_TO_POINTS = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
POINTS_TO_RESULTS = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32
)


def pays_off(window: Window, shape: tuple[int, ...]) -> bool:
    """Whether to take the shortcut on maps of this shape.

    Converted kernels are four times as large, so fetching them costs more than it saves unless many tiles share them.
    """
    height, channels, width, count = shape
    tiles = math.ceil(height / TILE) * math.ceil(width / TILE) * count
    return window == WINDOW and tiles >= channels / 16


def kernels_at_points(kernels: Array) -> Array:
    """(kernel, 3 × 3 × channel) -> (6 × 6 points, channel, kernel). Kernels that stay the same need this only once."""
    down_and_across = np.kron(WEIGHTS_TO_POINTS, WEIGHTS_TO_POINTS).astype(kernels.dtype)
    converted: Array = down_and_across @ kernels.T.reshape(9, -1)
    return converted.reshape(POINTS**2, -1, len(kernels))


def convolve_tiles(maps: Array, kernels: Array, out: Array, first_row: int = 0) -> Array:
    """What `convolve_channels` does with WINDOW, for channels-last maps and `kernels_at_points`."""
    height, outputs, width, count = out.shape
    down, across = math.ceil(height / TILE), math.ceil(width / TILE)
    tiles = _tiles_at_points(maps, range(first_row, first_row + down * TILE), range(across * TILE))

    # At each point, one matrix product multiplies every tile by every kernel and adds up the channels.
    products = scratch("products", (POINTS, POINTS, down, count, across, outputs), maps.dtype)
    np.matmul(tiles, kernels, out=products.reshape(POINTS**2, -1, outputs))

    if height % TILE == 0 and width % TILE == 0:
        _write_results(products, by_pixel(out))
    else:  # The last tiles hang over the border, and are trimmed.
        results = scratch("results", (down * TILE, count, across * TILE, outputs), maps.dtype)
        _write_results(products, results)
        by_pixel(out)[:] = results[:height, :, :width]
    return out


def _tiles_at_points(maps: Array, rows: range, columns: range) -> Array:
    """Convert the tiles that feed these cells: -> (6 × 6 points, tile, channel).

    `matmul` works on the last two axes and loops over the others. So each conversion moves the axis that it converts
    to second last place, in a view, which copies nothing.
    """
    _, channels, _, count = maps.shape
    down, across = len(rows) // TILE, len(columns) // TILE
    rows, columns = WINDOW.region(rows, columns)
    region = scratch_maps("padded", (len(rows), channels, len(columns), count), maps.dtype, channels_last=True)
    pixel_rows = by_pixel(copy_region(maps, rows, columns, region)).reshape(len(rows), -1)

    halfway = scratch("halfway", (POINTS, down * count, len(columns), channels), maps.dtype)
    np.matmul(PIXELS_TO_POINTS, _overlapping_sixes(pixel_rows), out=halfway.reshape(POINTS, down, -1).swapaxes(0, 1))
    points = scratch("windows", (POINTS, POINTS, down * count, across, channels), maps.dtype)
    np.matmul(PIXELS_TO_POINTS, _overlapping_sixes(halfway), out=points.transpose(0, 2, 3, 1, 4))
    return points.reshape(POINTS**2, -1, channels)


def _write_results(products: Array, results: Array) -> None:
    """Convert back: (point, point, tile down, image, tile across, kernel) -> (row, image, column, kernel)."""
    _, _, down, count, across, outputs = products.shape
    halfway = scratch("halfway", (TILE, *products.shape[1:]), products.dtype)
    np.matmul(POINTS_TO_RESULTS, products.reshape(POINTS, -1), out=halfway.reshape(TILE, -1))
    by_tile = results.reshape(down, TILE, count, across, TILE, outputs)
    np.matmul(POINTS_TO_RESULTS, halfway.transpose(2, 0, 3, 4, 1, 5), out=by_tile)


def _overlapping_sixes(values: Array) -> Array:
    """(..., place, rest) -> a view (..., tile, 6 places, rest), in which each tile starts 4 places after the last."""
    *leading, places, rest = values.shape
    *leading_steps, next_place, next_value = values.strides
    steps = (*leading_steps, next_place * TILE, next_place, next_value)
    return overlapping_view(values, (*leading, places // TILE, POINTS, rest), steps)
