import tracemalloc
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate2d

from tui_vision.core import (
    EDGE_BANK,
    KERNELS,
    Dials,
    Window,
    convolution,
    convolve,
    edge_histogram,
    feature_maps,
    pool,
    pooled_features,
    to_ascii,
)
from tui_vision.errors import InputError

PADDINGS = st.sampled_from(["valid", "same", "wrap"])
POOLINGS = st.sampled_from(["max", "sum", "mean"])
# Small blocks make small cases cross every seam between images, bands and threads.
BLOCK_SIZES = st.sampled_from([1, 200, 500_000])


@st.composite
def cases(draw):
    height, width = draw(st.integers(1, 14)), draw(st.integers(1, 14))
    kernel_shape = draw(st.integers(1, min(height, 7))), draw(st.integers(1, min(width, 7)))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    images = random.normal(size=(draw(st.integers(1, 5)), height, width))
    return images, random.normal(size=(draw(st.integers(1, 3)), *kernel_shape))


def looped_convolution(image, kernel, padding):
    if padding != "valid":
        margins = [((length - 1) // 2, length // 2) for length in kernel.shape]
        image = np.pad(image, margins, mode="wrap" if padding == "wrap" else "constant")
    out = np.zeros(np.array(image.shape) - kernel.shape + 1)
    for y, x in np.ndindex(out.shape):
        for i, j in np.ndindex(kernel.shape):
            out[y, x] += image[y + i, x + j] * kernel[i, j]
    return out


def looped_pooling(grid, size, stride, how):
    rows, columns = (range(0, length - size + 1, stride) for length in grid.shape)
    return [[getattr(np, how)(grid[y : y + size, x : x + size]) for x in columns] for y in rows]


@given(cases(), PADDINGS, BLOCK_SIZES)
def test_convolve_agrees_with_scipy_and_with_loops(case, padding, block_size):
    images, bank = case
    with mock.patch.object(convolution, "BLOCK_VALUES", block_size):
        maps = convolve(images, bank, padding)
    mode, boundary = {"valid": ("valid", "fill"), "same": ("same", "fill"), "wrap": ("same", "wrap")}[padding]
    for n, k in np.ndindex(maps.shape[:2]):
        np.testing.assert_allclose(maps[n, k], looped_convolution(images[n], bank[k], padding), atol=1e-12)
        np.testing.assert_allclose(maps[n, k], correlate2d(images[n], bank[k], mode, boundary), atol=1e-12)


@given(cases(), PADDINGS, POOLINGS, BLOCK_SIZES, st.data())
def test_pooling_and_feature_maps_agree_with_loops(case, padding, how, block_size, data):
    images, bank = case
    maps = np.array([[looped_convolution(image, kernel, padding) for kernel in bank] for image in images])
    size, stride = data.draw(st.integers(1, min(maps.shape[2:]))), data.draw(st.integers(1, 4))
    expected = [[looped_pooling(np.maximum(grid, 0), size, stride, how) for grid in image] for image in maps]
    with mock.patch.object(convolution, "BLOCK_VALUES", block_size):
        np.testing.assert_allclose(feature_maps(images, bank, size, stride, how, padding), expected, atol=1e-10)
    np.testing.assert_allclose(pool(np.maximum(maps, 0), size, stride, how), expected, atol=1e-10)


def spread_out(kernel, dilation):
    """A dilated kernel is an ordinary one with zeros between its weights."""
    spread = np.zeros((np.array(kernel.shape) - 1) * dilation + 1)
    spread[::dilation, ::dilation] = kernel
    return spread


@st.composite
def strided_cases(draw):
    """Images, kernels, padding, stride and dilation, and SciPy's maps for them."""
    stride, dilation, padding = draw(st.integers(1, 5)), draw(st.integers(1, 3)), draw(PADDINGS)
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    bank = random.normal(size=(random.integers(1, 4), *random.integers(1, 5, 2)))
    span = spread_out(bank[0], dilation).shape
    images = random.normal(size=(random.integers(1, 5), *(span + random.integers(0, 12, 2))))
    mode, boundary = {"valid": ("valid", "fill"), "same": ("same", "fill"), "wrap": ("same", "wrap")}[padding]
    maps = [[correlate2d(image, spread_out(kernel, dilation), mode, boundary) for kernel in bank] for image in images]
    return images, bank, padding, stride, dilation, np.array(maps)[..., ::stride, ::stride]


@given(strided_cases(), BLOCK_SIZES)
def test_stride_and_dilation_agree_with_scipy(case, block_size):
    *arguments, expected = case
    with mock.patch.object(convolution, "BLOCK_VALUES", block_size):
        np.testing.assert_allclose(convolve(*arguments), expected, atol=1e-12, strict=True)


@given(strided_cases(), POOLINGS, BLOCK_SIZES, st.data())
def test_feature_maps_take_stride_and_dilation(case, how, block_size, data):
    images, bank, *window, maps = case
    size, stride = data.draw(st.integers(1, min(maps.shape[2:]))), data.draw(st.integers(1, 3))
    expected = np.array([[looped_pooling(np.maximum(grid, 0), size, stride, how) for grid in image] for image in maps])
    with mock.patch.object(convolution, "BLOCK_VALUES", block_size):
        features = feature_maps(images, bank, size, stride, how, *window)
    np.testing.assert_allclose(features, expected, atol=1e-10, strict=True)


@given(strided_cases())
def test_a_window_names_the_pixels_that_feed_each_cell(case):
    images, bank, padding, stride, dilation, maps = case
    window, image = Window(bank.shape[1:], stride, dilation, padding), images[0]
    assert window.output_shape(images.shape) == maps.shape[2:]
    surrounded = np.pad(image, window.margins, mode="wrap" if padding == "wrap" else "constant")
    (top, _), (left, _) = window.margins
    for cell in np.ndindex(maps.shape[2:]):
        rows, columns = window.pixels(*cell)
        pixels = surrounded[np.ix_(np.add(rows, top), np.add(columns, left))]
        assert (pixels * bank[0]).sum() == pytest.approx(maps[0, 0][cell])


@pytest.mark.parametrize("turned", [{"padding": "valid"}, {"padding": "wrap"}, {"conv_stride": 2}, {"dilation": 2}])
def test_the_convolution_dials_drive_pooled_features(turned):
    images, dials = np.random.default_rng(0).random((2, 12, 10)), Dials(**turned)
    maps = pool(np.maximum(convolve(images, EDGE_BANK, dials.padding, dials.conv_stride, dials.dilation), 0))
    assert dials.maps_shape(images.shape) == maps.shape[1:]
    np.testing.assert_allclose(pooled_features(images, dials), maps.reshape(2, -1), atol=1e-12)
    assert not np.array_equal(pooled_features(images, dials), pooled_features(images, Dials()))


def test_huge_strides_and_large_dilated_kernels_need_little_memory():
    image = np.ones((400, 400), np.float32)
    tracemalloc.start()
    assert convolve(image, np.ones((3, 3)), stride=10**12).tolist() == [[9]]
    assert convolve(image, np.ones((25, 25)), "wrap", dilation=2).min() == 625
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "float64"])
def test_only_float64_stays_float64(dtype):
    image = np.ones((6, 6), dtype)
    results = convolve(image, KERNELS["blur"]), pool(image), feature_maps(image), edge_histogram(image)
    assert {result.dtype.name for result in results} == {"float64" if dtype == "float64" else "float32"}


@pytest.mark.parametrize("leading", [(), (0,), (1,), (2, 3)])
def test_any_leading_axes(leading):
    images = np.ones((*leading, 8, 6))
    assert convolve(images, KERNELS["blur"]).shape == (*leading, 6, 4)
    assert pool(images).shape == (*leading, 3, 2)
    assert feature_maps(images).shape == (*leading, 8, 3, 2)
    assert edge_histogram(images).shape == (*leading, 8)


@pytest.mark.parametrize("work", [lambda images, **axis: convolve(images, EDGE_BANK, **axis), pool, feature_maps])
def test_each_channel_of_a_colour_image_is_treated_as_grey(work):
    photos = np.random.default_rng(0).random((2, 9, 11, 3))
    channels = [work(photos[..., channel]) for channel in range(3)]
    np.testing.assert_allclose(work(photos, channel_axis=-1), np.stack(channels, axis=-1), atol=1e-12)
    np.testing.assert_allclose(work(photos[0], channel_axis=2), np.stack(channels, axis=-1)[0], atol=1e-12)
    np.testing.assert_allclose(work(np.moveaxis(photos, 3, 1), channel_axis=1), np.stack(channels, axis=1), atol=1e-12)
    with pytest.raises(InputError, match="no channel axis 4"):
        work(photos, channel_axis=4)


def test_a_nan_stays_in_its_own_image():
    images = np.ones((3, 8, 8))
    images[1] = np.nan
    assert np.isfinite(feature_maps(images, how="sum")[[0, 2]]).all()


def test_results_do_not_share_scratch_memory():
    first = feature_maps(np.eye(8))
    kept = first.copy()
    feature_maps(np.ones((8, 8)))
    assert np.array_equal(first, kept)


@pytest.mark.parametrize(("norm", "order"), [("l1", 1), ("l2", 2)])
def test_edge_histogram(norm, order):
    image = np.random.default_rng(0).random((9, 12))
    sums = np.array([np.maximum(correlate2d(image, kernel, "same"), 0).sum() for kernel in EDGE_BANK])
    np.testing.assert_allclose(edge_histogram(image, norm=norm), sums / np.linalg.norm(sums, order))
    assert not edge_histogram(np.zeros((5, 5)), norm=norm).any()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: convolve(np.ones((4, 4)), np.ones((5, 5))), "5×5 kernel is larger than the 4×4 image"),
        (lambda: convolve(np.ones((4, 4)), [[np.nan]]), "finite"),
        (lambda: convolve(np.ones(4), [[1]]), r"got shape \(4,\)"),
        (lambda: convolve(np.ones((4, 4)), [[1]], "full"), "valid, same, wrap"),
        (lambda: convolve(np.ones((4, 4)), [[1]], stride=0), "stride must be a whole number from 1; got 0"),
        (lambda: convolve(np.ones((4, 4)), [[1]], dilation=1.5), "dilation must be a whole number"),
        (lambda: convolve(np.ones((4, 4)), np.ones((3, 3)), "same", dilation=2), "covers 5×5, which is larger"),
        (lambda: Dials(conv_stride=4).maps_shape((8, 8)), "3×3 pooling window is larger than the 2×2 map"),
        (lambda: Window((5, 5)).output_shape((4, 9)), "covers 5×5 is larger than the 4×9 image"),
        (lambda: pool(np.ones((4, 4)), size=5), "use one up to 4"),
        (lambda: pool(np.ones((4, 4)), stride=0), "from 1"),
        (lambda: pool(np.ones((4, 4)), how="median"), "max, sum, mean"),
        (lambda: to_ascii(np.ones((4, 4)), scale=0), "above zero"),
    ],
)
def test_bad_input_names_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
