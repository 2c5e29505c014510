"""A trained convolution, with everything that follows it up to the next one.

Three tricks make it quick:

1. *Folding.* Once training is over, batch normalisation only multiplies each channel by a gain and adds a bias. A
   kernel multiplied by the gain gives the same result, so that is done once, when the weights are loaded.
2. *Fusing.* Each block of the result gets its bias, its skip connection and its ReLU while it is still in the cache.
3. *Sharing.* Threads take a band of rows each. Deep in the network the kernels are far larger than the maps, so there
   they take some of the kernels each, and no weight is fetched twice.
"""

import math
from functools import cached_property

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.channels import convolve_channels, winograd
from tui_vision.core.channels.maps import by_pixel, output_shape, scratch_maps
from tui_vision.core.convolution import relu_in_place
from tui_vision.core.window import Window
from tui_vision.core.workers import even_slices, in_parallel, threads_available

BAND_VALUES = 500_000  # Unfolded, a band of this size stays in the cache.
FEWEST_BAND_PIXELS = 190  # Every band fetches all the kernels, so it must have enough work for them.
EPSILON = 1e-5  # PyTorch's, which keeps batch normalisation from dividing by zero


class FoldedConvolution:
    """Convolution with zero padding, batch normalisation, and perhaps a skip connection and ReLU."""

    def __init__(self, weights: Array, normalisation: tuple[Array, ...], stride: int, relu: bool = True) -> None:
        """`weights` are PyTorch's (kernel, channel, row, column), and `normalisation` (gain, bias, mean, variance)."""
        count, _, height, width = weights.shape
        gain, bias, mean, variance = normalisation
        gain = gain / np.sqrt(variance + EPSILON)
        # Stored with the kernels last, like the channels that they make, which is how BLAS reads them fastest.
        columns = weights.transpose(2, 3, 1, 0).astype(np.float32, order="C").reshape(-1, count)
        columns *= gain
        self.kernels, self.bias = columns.T, (bias - mean * gain).astype(np.float32)
        self.window, self.relu = Window((height, width), stride, padding="same"), relu

    @cached_property
    def _kernels_at_points(self) -> Array:
        return winograd.kernels_at_points(self.kernels)

    def __call__(self, maps: Array, purpose: str, skip: Array | None = None) -> Array:
        """Channels-last maps in and out. The result is in the scratch memory of this purpose."""
        height, width = output_shape(maps, self.window)
        count, threads = maps.shape[3], threads_available()
        out = scratch_maps(purpose, (height, len(self.kernels), width, count), np.float32, channels_last=True)
        at_points = self._kernels_at_points if winograd.pays_off(self.window, maps.shape) else None
        row_of_biases = np.tile(self.bias, (count, width, 1))  # numpy adds a long row faster than many short ones

        def fill(block: tuple[slice, slice]) -> None:
            rows, kernels = block
            if at_points is None:
                convolve_channels(maps, self.kernels[kernels], self.window, out[block], rows.start)
            else:
                winograd.convolve_tiles(maps, at_points[..., kernels], out[block], rows.start)
            pixels = by_pixel(out[block])
            pixels += row_of_biases[..., kernels]
            if skip is not None:
                pixels += by_pixel(skip[block])
            if self.relu:
                relu_in_place(pixels)

        in_parallel(fill, self._blocks(out.shape, threads, tiled=at_points is not None))
        return out

    def _blocks(self, shape: tuple[int, ...], threads: int, tiled: bool) -> list[tuple[slice, slice]]:
        """Cut a result of this shape into (rows, kernels), the same number for each thread."""
        height, kernels, width, count = shape
        pixels_each = height * width * count // threads
        if pixels_each < FEWEST_BAND_PIXELS:
            return [(slice(0, height), some) for some in even_slices(kernels, threads)]
        # A band of tiles holds 36 points for every 16 pixels, before the products and after.
        values_per_pixel = kernels * 2 * 36 // 16 if tiled else max(self.kernels.shape)
        bands_each = min(math.ceil(pixels_each * values_per_pixel / BAND_VALUES), pixels_each // FEWEST_BAND_PIXELS)
        bands = even_slices(height, max(1, bands_each) * threads, multiple_of=winograd.TILE if tiled else 1)
        return [(rows, slice(None)) for rows in bands]
