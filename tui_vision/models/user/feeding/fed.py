"""A model that was not trained here, with its feeding settled, behind the same protocol as the built-in ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tui_vision.core import Array
from tui_vision.core.arrays import softmax
from tui_vision.data.framing import Framing
from tui_vision.errors import InputError
from tui_vision.models.model import Choice, LayerOutput, Layers
from tui_vision.models.user.feeding.answers import Outputs
from tui_vision.models.user.feeding.classes import Matching
from tui_vision.models.user.feeding.intake import Feeder, Opened, ask, blamed_on


@dataclass(frozen=True, eq=False)
class FedModel:
    opened: Opened
    feeder: Feeder
    outputs: Outputs
    matching: Matching
    framing: Framing
    white: float
    reads_figures: bool
    feeding: tuple[Choice, ...]

    learned_here = False

    @property
    def classes(self) -> tuple[str, ...]:
        return self.matching.classes

    @property
    def knows_data(self) -> bool:
        return self.matching.knows_data

    @property
    def layers(self) -> Layers | None:
        return self.opened.layers and _FedLayers(self.opened.name, self.opened.layers, self.feeder)

    def probabilities(self, images: Array) -> Array:
        if not len(images):
            return np.empty((0, len(self.classes)), np.float32)
        with blamed_on(self.opened.name, "failed"):
            logits = self.outputs.logits(ask(self.feeder.intake, [(self.feeder, images)]))
            if not np.isfinite(logits.max(axis=1)).all():  # Minus infinity beside a finite score is the log of zero.
                raise InputError("returned NaN or infinite scores; check the model, and --input-scale")
        return self.matching.arranged(softmax(logits).astype(np.float32))


@dataclass(frozen=True)
class _FedLayers:
    """A network's layers, for the images that the model takes. What comes back is upright, with red first."""

    name: str
    layers: Layers
    feeder: Feeder

    @property
    def recentres(self) -> bool:
        return self.layers.recentres

    @property
    def first_kernels(self) -> Array | None:
        with blamed_on(self.name, "its layers cannot be read"):
            kernels = self.layers.first_kernels
        if kernels is not None and kernels.ndim == 4 and self.feeder.values.reverses_channels:
            kernels = kernels[..., ::-1]
        return kernels.swapaxes(1, 2) if kernels is not None and self.feeder.values.transposed else kernels

    def outputs(self, images: Array) -> Sequence[LayerOutput]:
        with blamed_on(self.name, "its layers cannot be read"):
            outputs = self.layers.outputs(self.feeder(images))
        if not self.feeder.values.transposed:
            return outputs
        return [each._replace(values=each.values.swapaxes(2, 3)) if each.values.ndim == 4 else each for each in outputs]
