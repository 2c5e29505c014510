"""The image in hand, as the screen shows it: one of the data set's, or the user's own."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array, alter
from tui_vision.core.geometry import resize
from tui_vision.data import UNLABELLED, Dataset, Picture
from tui_vision.data.framing import Framing
from tui_vision.data.values import as_grey
from tui_vision.explorer.state import State
from tui_vision.models import RECIPES
from tui_vision.robustness.pictures import looks_like_a_photograph, prepared

PHOTO_SCALE = 255.0
# A photograph is altered at the size that most networks take it, so that a pixel means the same to them and to us.
_PHOTO_SIDE = 256
_SMALLEST_PHOTO = 16
_PIXELS_PER_ROW = 2.5  # of the terminal, in the copy of a photograph that kernels see


class Subject(NamedTuple):
    original: Array  # (height, width), or (height, width, 3)
    altered: Array
    scale: float
    label: int = UNLABELLED
    blank: bool = False


def _altered(
    image: Array, alteration: Alteration, scale: float, background: float = 0.0, crop: tuple[int, int] | None = None
) -> Array:
    return alter(image, alteration, scale, background, channel_axis=-1 if image.ndim == 3 else None, crop=crop)


@lru_cache(maxsize=64)
def data_image(dataset: Dataset, index: int, alteration: Alteration) -> Array:
    """One of the data's images, altered. A picture that cannot be read is blank."""
    if not dataset.lazy:
        return _altered(dataset.images[index], alteration, dataset.scale, dataset.background)
    [scene] = dataset.scenes(np.array([index]), Framing())
    if scene is None:
        return np.zeros(dataset.shape, np.float32)
    return _altered(scene, alteration, dataset.scale, dataset.background, crop=dataset.shape)


def shown_data(state: State) -> Dataset:
    """Test images of another size are prepared for the recipes alone. The screen shows what the chosen model gets."""
    return state.dataset.as_seen_by(state.setup.own is not None or state.lineup.chosen in RECIPES)


def for_models(state: State) -> Subject:
    """The image in the data set's shape and scale."""
    setup, dataset = state.setup, shown_data(state)
    if setup.own is None:
        original, altered = (data_image(dataset, setup.index, pose) for pose in (Alteration(), state.alteration))
        return Subject(original, altered, dataset.scale, int(dataset.labels[setup.index]))
    image, _, blank = prepared(setup.own, dataset, setup.skip)
    altered = _altered(image, state.alteration, dataset.scale, dataset.background)
    return Subject(image, altered, dataset.scale, blank=blank)


def is_photograph(state: State) -> bool:
    return state.setup.shows_photo or (state.setup.own is None and shown_data(state).lazy)


def is_figure(state: State) -> bool:
    """Grey ink on a plain ground, as digits are."""
    return not is_photograph(state) and not shown_data(state).colour and shown_data(state).on_plain_ground


def in_full(state: State) -> Subject:
    """The same as `for_models`, except that a photograph is taken whole."""
    own = state.setup.own
    if own is None or not state.setup.as_photo:
        return for_models(state)
    return Subject(_photo(own, Alteration()), _photo(own, state.alteration), PHOTO_SCALE)


def has_a_light_ground(state: State) -> bool:
    """Of a colour image, by its rim. In characters, a bright sky would be a wall, and the subject a hole in it."""
    if not (state.setup.shows_photo or (state.setup.own is None and shown_data(state).colour)):
        return False
    subject = in_full(state)
    image = as_grey(subject.original)
    return bool(np.median(np.concatenate([image[0], image[:, 0], image[:, -1]])) > subject.scale / 2)


def for_kernels(state: State) -> Subject:
    """A photograph is made grey and small, or what a 3×3 kernel does to it would be too fine for the screen."""
    subject = in_full(state)
    if not is_photograph(state):
        return subject
    shape = shape_for_kernels(state)
    original, altered = (resize(as_grey(image), *shape) for image in (subject.original, subject.altered))
    return subject._replace(original=original, altered=altered)


def shape_for_kernels(state: State) -> tuple[int, int]:
    if not is_photograph(state):
        return shown_data(state).shape
    own, (columns, rows) = state.setup.own, state.appearance.size
    height, width = shown_data(state).shape if own is None else _photo(own, Alteration()).shape[:2]
    return _scaled_shape(height, width, min(1, _PIXELS_PER_ROW * rows / height, 2 * columns / width))


@lru_cache(maxsize=8)
def _photo(picture: Picture, alteration: Alteration) -> Array:
    if not alteration.changes_nothing:
        return _altered(_photo(picture, Alteration()), alteration, PHOTO_SCALE)
    height, width = picture.pixels.shape[:2]
    shape = _scaled_shape(height, width, min(1, _PHOTO_SIDE / min(height, width)))
    photo = resize(picture.pixels, *shape, channel_axis=-1 if picture.pixels.ndim == 3 else None)
    return np.clip(photo * np.float32(PHOTO_SCALE), 0, PHOTO_SCALE)


def _scaled_shape(height: int, width: int, factor: float) -> tuple[int, int]:
    return max(_SMALLEST_PHOTO, round(height * factor)), max(_SMALLEST_PHOTO, round(width * factor))


def shows_picture(state: State) -> bool:
    """Whether the image in hand came from a picture file."""
    return state.setup.own in state.lineup.pictures


def showing_picture(state: State, picture: Picture) -> State:
    """It is taken whole unless it is a figure, and some model will be given it prepared."""
    data_suits_it = state.setup.source.data is not None or any(name in RECIPES for name in state.lineup.models)
    is_figure = data_suits_it and state.dataset.on_plain_ground and not looks_like_a_photograph(picture)
    return state.trying(own=picture, as_photo=not is_figure)


def opened(state: State, picture: Picture) -> State:
    """A figure opens where its preparation is shown, and a photograph under the kernels."""
    state = showing_picture(state, picture)
    return state.going_to("explore" if state.setup.as_photo else "draw")


def is_held_out(state: State) -> bool:
    held_out, index = state.dataset.held_out, state.setup.index
    return bool(held_out[min(int(np.searchsorted(held_out, index)), len(held_out) - 1)] == index)


def caption(state: State) -> list[str]:
    """Which image this is, such as digits #10, a 0, held out."""
    own, pictures = state.setup.own, state.lineup.pictures
    if own is not None:
        if own in pictures and len(pictures) > 1:
            return [own.name, f"{pictures.index(own) + 1} of {len(pictures)}"]
        return [own.name]
    dataset, index, subset = state.dataset, state.setup.index, state.setup.subset
    image = f"{(dataset.files and dataset.files[index]) or dataset.name} #{index}"
    if not dataset.classes:
        return [image, "unlabelled"]
    name = dataset.classes[dataset.labels[index]]
    article = "an" if name in ("8", "11", "18") or name[:1].lower() in "aeiou" else "a"
    kind = "held out" if is_held_out(state) else "training"
    if not isinstance(subset, str) and index in subset:
        kind = f"{subset.index(index) + 1} of {len(subset)}"
    return [image, f"{article} {name}" if name.isalpha() or name.isdecimal() else name, kind]
