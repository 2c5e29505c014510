"""How a picture of any size becomes an image of the size that a model takes."""

from dataclasses import dataclass
from typing import Literal

Shape = tuple[int, int]  # (height, width)


@dataclass(frozen=True)
class Framing:
    """Resize, then keep the centre. The default leaves a picture as it is."""

    resize: int | Shape | None = None  # the shorter side, or both sides
    crop: Shape | None = None
    filter: Literal["area", "bilinear", "bicubic"] = "bicubic"

    def resized_shape(self, shape: Shape) -> Shape:
        """Rounded down, as torchvision and transformers do.

        >>> Framing(resize=256).resized_shape((427, 640))
        (256, 383)
        """
        if not isinstance(self.resize, int):
            return self.resize or shape
        height, width = (side * self.resize // min(shape) for side in shape)
        return height, width
