"""Generated circles, squares, triangles and stars."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_vision.data.dataset import Dataset
from tui_vision.data.readers.assemble import Part, assemble
from tui_vision.errors import unknown

SHAPES = ("circle", "square", "triangle", "star")
SIDE = 28
_IMAGES_PER_SHAPE = 400
_MOST_TILT = 10  # degrees


def draw_shape(
    name: str, radius: ArrayLike = 9.0, down: ArrayLike = 0.0, right: ArrayLike = 0.0, degrees: ArrayLike = 0.0
) -> NDArray[np.uint8]:
    """A white shape on black, 28×28, from 0 to 255. Arrays of settings draw a stack."""
    settings = radius, down, right, np.radians(degrees)
    radius, down, right, turn = (np.asarray(value, np.float32)[..., None, None] for value in settings)
    places = np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2
    y, x = places[:, None] - down, places - right

    def beyond_sides(count: int, distance: NDArray[Any], first: float = 0.0) -> NDArray[Any]:
        """How far each pixel lies outside each side of a regular polygon. A side at angle 0 faces down."""
        angles = [first + turn + math.tau * side / count for side in range(count)]
        return np.stack([y * np.cos(angle) + x * np.sin(angle) - distance for angle in angles])

    match name:
        case "circle":
            outside = np.hypot(y, x) - radius
        case "square":
            outside = beyond_sides(4, 0.8 * radius).max(axis=0)
        case "triangle":
            outside = beyond_sides(3, 0.5 * radius).max(axis=0)
        case "star":  # a pentagram holds whatever is not beyond two neighbouring sides of its inner pentagon
            sides = beyond_sides(5, math.cos(math.tau / 5) * radius, first=math.pi)
            outside = np.minimum(sides, np.roll(sides, 1, axis=0)).max(axis=0)
        case _:
            raise unknown("shape", name, SHAPES)
    image: NDArray[np.uint8] = (255 * np.clip(0.5 - outside, 0, 1)).round().astype(np.uint8)
    return image


def load_shapes() -> Dataset:
    random = np.random.default_rng(0)
    radii = random.uniform(7, 11, (len(SHAPES), _IMAGES_PER_SHAPE))
    downs, rights = random.uniform(-1, 1, (2, *radii.shape)) * (SIDE / 2 - 1 - radii)
    tilts = random.uniform(-_MOST_TILT, _MOST_TILT, radii.shape)
    stacks = [draw_shape(*settings) for settings in zip(SHAPES, radii, downs, rights, tilts, strict=True)]
    images = np.stack(stacks, axis=1).reshape(-1, SIDE, SIDE)  # the classes take turns
    return assemble("shapes", [Part(images, np.tile(SHAPES, _IMAGES_PER_SHAPE))], scale=255.0)
