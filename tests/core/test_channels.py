import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tui_vision.core import Window
from tui_vision.core.channels import convolve_channels, winograd
from tui_vision.core.pooling import pool_channels

SEEDS = st.integers(0, 2**32).map(np.random.default_rng)
PADDINGS = st.sampled_from(["valid", "same", "wrap"])


def stored(maps, channels_last):
    return maps.swapaxes(1, 3).copy().swapaxes(1, 3) if channels_last else maps.copy()


def looped_windows(maps, size, stride, dilation, padding):
    """(row, column, kernel row, channel, kernel column, image), cut out one by one."""
    spans = [(side - 1) * dilation + 1 for side in size]
    if padding != "valid":
        down, across = (((span - 1) // 2, span // 2) for span in spans)
        maps = np.pad(maps, [down, (0, 0), across, (0, 0)], "wrap" if padding == "wrap" else "constant")
    tops, lefts = range(0, maps.shape[0] - spans[0] + 1, stride), range(0, maps.shape[2] - spans[1] + 1, stride)
    return np.array([[maps[y : y + spans[0] : dilation, :, x : x + spans[1] : dilation] for x in lefts] for y in tops])


def random_maps(random, window):
    """With padding, the maps may be smaller than the window, as they are deep in a network."""
    height, width = random.integers(0, 9, 2) + (window.span if window.padding == "valid" else 1)
    return random.normal(size=(height, random.integers(1, 5), width, random.integers(1, 4)))


def some_rows(random, height):
    first = random.integers(height)
    return slice(first, random.integers(first, height) + 1)


@given(SEEDS, st.integers(1, 3), st.integers(1, 3), PADDINGS, st.booleans())
def test_any_band_agrees_with_loops_in_either_storage_order(random, stride, dilation, padding, channels_last):
    window = Window(tuple(random.integers(1, 4, 2)), stride, dilation, padding)
    maps = random_maps(random, window)
    kernels = random.normal(size=(random.integers(1, 5), *window.size, maps.shape[1]))
    windows = looped_windows(maps, window.size, stride, dilation, padding)
    expected = np.einsum("yxicjn,kijc->ykxn", windows, kernels)
    for rows in slice(0, None), some_rows(random, len(expected)):
        out = stored(np.full_like(expected[rows], np.nan), channels_last)
        convolve_channels(stored(maps, channels_last), kernels.reshape(len(kernels), -1), window, out, rows.start)
        np.testing.assert_allclose(out, expected[rows], atol=1e-12)


@given(SEEDS)
def test_winograds_shortcut_gives_the_same_sums(random):
    maps = random_maps(random, winograd.WINDOW)
    kernels = random.normal(size=(random.integers(1, 5), 3, 3, maps.shape[1]))
    expected = np.einsum("yxicjn,kijc->ykxn", looped_windows(maps, (3, 3), 1, 1, "same"), kernels)
    at_points = winograd.kernels_at_points(kernels.reshape(len(kernels), -1))
    for rows in slice(0, None), some_rows(random, len(expected)):
        out = stored(np.full_like(expected[rows], np.nan), channels_last=True)
        winograd.convolve_tiles(stored(maps, channels_last=True), at_points, out, rows.start)
        np.testing.assert_allclose(out, expected[rows], atol=1e-10)


@given(SEEDS, st.integers(1, 3), PADDINGS, st.sampled_from(["max", "sum", "mean"]), st.booleans())
def test_pooling_agrees_with_loops(random, stride, padding, how, channels_last):
    window = Window(tuple(random.integers(1, 4, 2)), stride, padding=padding)
    maps = random_maps(random, window)
    expected = getattr(np, how)(looped_windows(maps, window.size, stride, 1, padding), axis=(2, 4)).swapaxes(1, 2)
    out = stored(np.full_like(expected, np.nan), channels_last)
    np.testing.assert_allclose(pool_channels(stored(maps, channels_last), window, how, out), expected, atol=1e-12)
