from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw
from scipy import ndimage

from benchmarks.photos import CLUTTER, save_photo
from tui_vision.data import PREPARATION, draw_shape, load_dataset, prepare, read_picture, with_test_data
from tui_vision.errors import InputError
from tui_vision.models import trained

DIGITS, SHAPES = load_dataset("digits"), load_dataset("shapes")
FIVE = [[(0.3, 0), (0.2, 0.45), (0.6, 0.4), (0.8, 0.7), (0.6, 1), (0.2, 0.95)], [(0.45, 0), (0.9, 0)]]  # in two strokes


@pytest.fixture(scope="module")
def mnist(public_data):
    whole = load_dataset(str(public_data / "mnist"))
    return replace(whole, train=whole.train[:3000], held_out=whole.held_out[:300])


def five(side=400, size=150, corner=(60, 200), pen=5):
    """White on black."""
    image = Image.new("F", (side, side))
    for stroke in FIVE:
        ImageDraw.Draw(image).line([tuple(np.multiply(point, size) + corner) for point in stroke], 1, pen, "curve")
    return np.asarray(image)


def on_paper(ink, seed=0):
    light = np.linspace(0.55, 0.9, ink.shape[1])
    noise = np.random.default_rng(seed).normal(0, 0.02, ink.shape)
    return ((1 - 0.7 * ink) * light + noise).clip(0, 1).astype(np.float32)


def likeness(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


def pasted(picture, tone, margin):
    return np.pad(picture, margin, constant_values=tone)


Y, X = np.indices((400, 400))
PAGES = {
    "dark on white": 1 - five(),
    "a mouse drawing": five(32, 24, (3, 3), 2),
    "a hairline": on_paper(five(pen=2)),
    "a marker": on_paper(five(pen=18)),
    "cut close": on_paper(five(160, 150, (-8, 5), 14)),
    "chalk": 1 - on_paper(five()),
    "ruled": on_paper(np.maximum(five(), 0.4 * ((Y + 0.1 * X) % 40 < 2))),
    "specks": on_paper(np.maximum(five(), (Y % 170 < 3) & (X % 130 < 3))),
    "a shadow": on_paper(five()) * np.where(np.abs(X - Y + 120) < 50, 0.6, 1),
    "a table's edge": np.where(X + 0.05 * Y > 385, 0.1, on_paper(five())),
    "on a dark table": pasted(on_paper(five()), 0.1, 120),
    "a scan in a black frame": pasted(1 - five(), 0, 20),
}


@pytest.mark.parametrize("page", PAGES)
def test_one_figure_on_any_page_comes_out_alike(page):
    prepared = prepare(PAGES[page], DIGITS)
    assert (prepared.image.shape, prepared.image.dtype, prepared.blank) == ((8, 8), np.float32, False)
    assert likeness(prepared.image, prepare(five(), DIGITS).image) > 0.85


def test_the_figure_takes_the_datas_height_weight_and_polarity():
    image = prepare(PAGES["a hairline"], DIGITS).image
    assert image[[0, -1]].max(axis=1).min() > 8
    assert image.mean() == pytest.approx(DIGITS.images.mean(), rel=0.25)
    on_white = replace(DIGITS, images=16 - DIGITS.images)
    np.testing.assert_allclose(prepare(PAGES["a hairline"], on_white).image, 16 - image, atol=0.01)


@pytest.mark.parametrize("step", PREPARATION)
def test_each_step_matters(step):
    leaning = on_paper(ndimage.rotate(five(), -25, reshape=False, order=1))
    whole, without = prepare(leaning, DIGITS), prepare(leaning, DIGITS, frozenset([step]))
    assert [name for name, _ in without.stages] == list(PREPARATION)
    assert np.abs(whole.image - without.image).mean() > 0.5


def test_an_unknown_step():
    with pytest.raises(InputError, match="choose from level"):
        prepare(five(), DIGITS, frozenset(["sharpen"]))


@pytest.mark.parametrize(
    "page",
    [
        np.zeros((32, 32)),
        np.ones((1, 1)),
        on_paper(0 * Y),
        on_paper(0 * Y[:50, :50]),
        on_paper((Y % 170 < 3) & (X % 130 < 3)),
        on_paper(0.4 * (Y % 40 < 2)),
        np.where(X > 390, 0.1, on_paper(0 * Y)),
    ],
    ids=["black", "one pixel", "paper", "small paper", "specks", "ruled", "a table's edge"],
)
def test_blank_pages(page):
    prepared = prepare(page, DIGITS)
    assert prepared.blank
    assert not prepared.image.any()


@pytest.mark.parametrize("dataset", [DIGITS, SHAPES], ids=lambda dataset: dataset.name)
@pytest.mark.parametrize("zoom", [1, 5])
def test_the_datas_own_images_come_out_unchanged(dataset, zoom):
    for image in dataset.images[dataset.held_out[:100]]:
        saved = (image / dataset.scale * 255).round().repeat(zoom, axis=0).repeat(zoom, axis=1) / 255
        np.testing.assert_allclose(prepare(saved, dataset).image, image, atol=dataset.scale / 255)


def test_an_outline_is_filled_for_data_of_filled_shapes():
    ring = on_paper(np.abs(np.hypot(Y - 150, X - 250) - 90) < 2)
    assert likeness(prepare(ring, SHAPES).image, draw_shape("circle", 8)) > 0.95


def test_for_data_that_is_photographs_a_picture_is_only_resized():
    photo = read_picture("china").grey[:420]
    patches = photo.reshape(21, 20, 32, 20).swapaxes(1, 2).reshape(-1, 20, 20)
    dataset = replace(DIGITS, images=patches, scale=1.0, train=np.arange(len(patches)))
    prepared = prepare(photo, dataset)
    np.testing.assert_allclose(prepared.image, photo.reshape(20, 21, 20, 32).mean(axis=(1, 3)), atol=1e-4)
    assert [name for name, _ in prepared.stages] == ["resize"]


@pytest.mark.filterwarnings("error")
@given(
    arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=130), elements=st.floats(0, 1, width=32)),
    st.sampled_from([DIGITS, SHAPES]),
    st.frozensets(st.sampled_from(list(PREPARATION)), max_size=3),
)
def test_any_picture_comes_out_in_the_datas_shape_and_range(pixels, dataset, skip):
    prepared = prepare(pixels, dataset, skip)
    assert prepared.image.shape == dataset.shape
    for image in [prepared.image / dataset.scale, *dict(prepared.stages).values()]:
        assert 0 <= image.min() <= image.max() <= 1


def test_real_handwriting(mnist, public_data):
    paths = sorted((public_data / "handwriting").glob("*.png"))
    images = np.stack([prepare(read_picture(str(path)).pixels, mnist).image for path in paths])
    assert trained("pooled", mnist).probabilities(images).argmax(axis=1).tolist() == [2, 3, 4]


def test_cluttered_photos_come_back_as_the_digits_they_show(mnist, tmp_path):
    random = np.random.default_rng(0)
    for digit, clutter in zip(mnist.images, CLUTTER, strict=False):
        save_photo(digit, tmp_path / "photo.jpg", random, [clutter])
        image = prepare(read_picture(str(tmp_path / "photo.jpg")).pixels, mnist, frozenset(["slant"])).image
        assert likeness(image, digit) > 0.8


def test_another_source_replaces_the_held_out_images(mnist):
    mixed = with_test_data(DIGITS, mnist)
    assert mixed.fingerprint == DIGITS.fingerprint
    assert (mixed.labels[mixed.held_out] == mnist.labels[mnist.held_out]).all()
    answers = trained("pooled", DIGITS).probabilities(mixed.images[mixed.held_out]).argmax(axis=1)
    assert (answers == mixed.labels[mixed.held_out]).mean() > 0.7


def test_colour_is_prepared_by_its_luminance():
    ink = five()[..., None]
    blue_on_cream = np.float32([0.95, 0.9, 0.8] * (1 - ink) + [0.1, 0.2, 0.7] * ink)
    grey = np.asarray(Image.fromarray((255 * blue_on_cream).round().astype(np.uint8)).convert("L")) / 255
    np.testing.assert_allclose(prepare(blue_on_cream, DIGITS).image, prepare(grey, DIGITS).image, atol=0.1)
