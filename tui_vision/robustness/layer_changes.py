"""How far each layer of a network changes when its image is altered, and where a shift is lost.

A change is the length of the difference between two results, divided by the length of the original, averaged over
images. The aligned change first moves the original's map with the image, by the nearest whole number of cells, and
leaves out a quarter at each side. It is 0 for as long as a network merely carries a shift along.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.models.model import LayerOutput, Layers, Model
from tui_vision.progress import SoFar, Work
from tui_vision.robustness.presenting import Presenter

WITH_LAYERS = "convnet, robust, strided, resnet18, resnet50, hf: models, ONNX networks and PyTorch modules"
NO_LAYERS = f"has no layers to look into. These have: {WITH_LAYERS}"  # It follows the model's name.
NOTICEABLE = 0.005  # the least change that does not round to 0%
_VALUES_AT_ONCE = 4_000_000  # in all the layers of one batch, so that memory does not grow with the images
_MOST_AT_ONCE = 64

Shift = tuple[float, float]  # (down, right)


class LayerChange(NamedTuple):
    name: str
    block: str
    shape: tuple[int, ...]  # (channels, height, width), or (features,)
    stride: int | None
    reach: int | None
    change: float
    aligned_change: float

    @property
    def has_map(self) -> bool:
        return len(self.shape) == 3

    @property
    def size(self) -> str:
        return "×".join(map(str, self.shape)) if self.has_map else f"{self.shape[0]:,}"


class Row(NamedTuple):
    """A line of the table: one layer, or a folded block, for which its last layer stands."""

    name: str
    positions: range  # among the layers
    layer: LayerChange


@dataclass(frozen=True)
class LayerChanges:
    layers: tuple[LayerChange, ...]
    images: int
    alteration: Alteration
    shift: Shift  # in the pixels that the network is given, which differ from the data's if it is resized
    recentres: bool

    @property
    def blocks(self) -> list[str]:
        """Those that hold more than one layer, and so can be folded."""
        return [row.name for row in self.rows() if len(row.positions) > 1]

    @property
    def only_shifted(self) -> bool:
        return any(self.shift) and replace(self.alteration, right=0, down=0).changes_nothing

    @property
    def lost_at(self) -> int | None:
        """The position of the first layer that loses the shift. A change at the border alone does not count."""
        if not self.only_shifted or self.recentres or self._unmovable():
            return None
        changed = [(place, layer) for place, layer in enumerate(self.layers) if layer.aligned_change >= NOTICEABLE]
        losing = (
            at for at, layer in changed if self._knows_places(at) or (layer.stride and not self._in_step(layer.stride))
        )
        return next(losing, None)

    def from_border(self, position: int) -> bool:
        """Whether this layer carries the shift along, and changes only because its cells reach the image's edge."""
        layer, lost_at = self.layers[position], self.lost_at
        carries = self.only_shifted and not self.recentres and layer.stride is not None and self._in_step(layer.stride)
        return carries and layer.aligned_change >= NOTICEABLE and (lost_at is None or position < lost_at)

    def cells_moved(self, stride: int | None) -> tuple[int, int]:
        """How far a map of this stride is moved, down and right, before it is compared."""
        return _cells_moved(self.shift, stride) if stride and not self.recentres else (0, 0)

    def rows(self, unfolded: Collection[str] = ()) -> list[Row]:
        """With every block folded but those that are named."""
        rows = []
        for block, run in groupby(range(len(self.layers)), lambda position: self.layers[position].block):
            positions = list(run)
            if block and block not in unfolded and len(positions) > 1:
                rows.append(Row(block, range(positions[0], positions[-1] + 1), self.layers[positions[-1]]))
            else:
                rows += [Row(self.layers[at].name, range(at, at + 1), self.layers[at]) for at in positions]
        return rows

    def remark(self, row: Row) -> str:
        if self.lost_at in row.positions:
            return "lost here"
        return "border only" if self.from_border(row.positions[-1]) else ""

    def sentence(self, unfolded: Collection[str] = ()) -> str:
        """What the figures show, in terms of the same rows."""
        rows = self.rows(unfolded)
        if self.alteration.changes_nothing:
            return "The image is not altered, so no layer changes."
        if not self.only_shifted:
            return self._about_any_alteration(rows)
        if self.recentres:
            undone = all(layer.change < NOTICEABLE for layer in self.layers)
            outcome = "so no layer sees the shift" if undone else "which undoes only part of this shift"
            return f"This model recentres each image first, {outcome}."
        if layer := self._unmovable():
            return (
                f"The cells of {layer.name} are no whole number of pixels apart, so its maps cannot be moved to match."
            )
        names = {position: row.name for row in rows for position in row.positions}
        border = next((name for position, name in names.items() if self.from_border(position)), None)
        if (lost_at := self.lost_at) is not None:
            lost = f"{self._shift_in_words()} is lost at {names[lost_at]}, {self._cause(self.layers[lost_at])}."
            return f"{lost} Before that, only the image's border changes the maps." if border else lost
        if border:
            return f"{self._shift_in_words()} fits every stride, but from {border} on, the border changes the maps."
        if all(layer.aligned_change < NOTICEABLE for layer in self.layers):
            return (
                f"{self._shift_in_words()} is never lost: each map moves with the image, and the scores stay the same."
            )
        return f"{self._shift_in_words()} moves the middle of each map with it, so what changes comes from the border."

    def _in_step(self, stride: int) -> bool:
        return all(abs(pixels / stride - round(pixels / stride)) < 1e-6 for pixels in self.shift)

    def _unmovable(self) -> LayerChange | None:
        return next((layer for layer in self.layers if layer.has_map and layer.stride is None), None)

    def _knows_places(self, position: int) -> bool:
        """Whether it can tell where in the image a thing is, and so answer differently to a shift of any size."""
        layer = self.layers[position]
        if layer.has_map:
            return layer.reach is None
        reads_a_map = position == 0 or self.layers[position - 1].has_map
        return reads_a_map and not layer.name.startswith("global")

    def _cause(self, layer: LayerChange) -> str:
        if layer.stride is None:
            return "which has different weights for each place"
        if self._in_step(layer.stride):
            return "where each cell sees the whole image"
        return f"which steps {layer.stride} pixel{'s' if layer.stride > 1 else ''} at a time"

    def _shift_in_words(self) -> str:
        def amounts(down: float, right: float) -> str:
            return f"{abs(right):g} across and {abs(down):g} down" if right and down else f"{abs(right or down):g}"

        asked, given = amounts(self.alteration.down, self.alteration.right), amounts(*np.round(self.shift, 2))
        return f"A shift of {asked}" if asked == given else f"A shift of {asked}, or {given} once resized,"

    def _about_any_alteration(self, rows: list[Row]) -> str:
        most, last = max(rows, key=lambda row: row.layer.aligned_change), rows[-1]
        if most.layer.aligned_change < NOTICEABLE:
            return "This alteration changes no layer."
        ending = "" if most is last else f", and the {last.name} by {last.layer.aligned_change:.0%}"
        found = f"This alteration changes {most.name} most, by {most.layer.aligned_change:.0%}{ending}."
        return f"{found} Only a shift alone can be followed to where it is lost."


def layers_of(model: Model) -> Layers:
    if model.layers is None:
        raise InputError(NO_LAYERS)
    return model.layers


def outputs_of(model: Model, images: Array) -> Sequence[LayerOutput]:
    outputs = layers_of(model).outputs(images)
    if not outputs:
        raise InputError(NO_LAYERS)
    return outputs


def layer_changes(
    model: Model, dataset: Dataset, indices: Sequence[int] | Array, alteration: Alteration
) -> Work[LayerChanges]:
    """Averaged over these images. Unreadable pictures are left out."""
    layers_of(model)
    presenter, poses = Presenter(model, dataset), [Alteration(border=alteration.border), alteration]
    totals, count, done, at_once = np.zeros(1), 0, 0, 1
    result = None
    while done < len(indices):
        readable, stacks = presenter.posed(np.asarray(indices[done : done + at_once]), poses)
        done = min(done + at_once, len(indices))
        if len(readable):
            before, after = (outputs_of(model, presenter.fed(stack)) for stack in stacks)
            batch = compared(model, dataset, alteration, before, after)
            count += batch.images
            totals = totals + batch.images * np.array([(row.change, row.aligned_change) for row in batch.layers])
            layers = [
                layer._replace(change=change, aligned_change=aligned)
                for layer, (change, aligned) in zip(batch.layers, (totals / count).tolist(), strict=True)
            ]
            result = replace(batch, layers=tuple(layers), images=count)
            values = sum(output.values[0].size for output in before)
            at_once = min(max(1, _VALUES_AT_ONCE // values), _MOST_AT_ONCE)
        yield SoFar(done / len(indices), result)
    if result is None:
        raise InputError(f"none of the chosen images of {dataset.name} could be read")


def compared(
    model: Model, dataset: Dataset, alteration: Alteration, before: Sequence[LayerOutput], after: Sequence[LayerOutput]
) -> LayerChanges:
    """From the layers' outputs for some of the data's images, as they are and altered."""
    shift, recentres = _shift_as_given(model, dataset, alteration), layers_of(model).recentres
    layers = []
    for original, altered in zip(before, after, strict=True):
        change = aligned = relative_change(original.values, altered.values)
        if original.stride and any(shift) and not recentres:
            moved = np.roll(original.values, _cells_moved(shift, original.stride), axis=(2, 3))
            aligned = relative_change(_middle(moved), _middle(altered.values))
        if not np.isfinite(change):
            raise InputError(f"the layer {original.name} holds values that are not finite; check --input-scale")
        shape = original.values.shape[1:]
        layers.append(
            LayerChange(original.name, original.block, shape, original.stride, original.reach, change, aligned)
        )
    return LayerChanges(tuple(layers), len(before[0].values), alteration, shift, recentres)


def relative_change(before: Array, after: Array) -> float:
    """The mean over images. A result that was all zeros and no longer is has changed by 1.

    >>> relative_change(np.array([[3.0, 4.0], [0.0, 0.0]]), np.array([[3.0, 6.5], [0.0, 0.0]]))
    0.25
    """
    axes = tuple(range(1, before.ndim))
    difference, length = (np.sqrt(np.square(values).sum(axes)) for values in (after - before, before))
    return float(np.divide(difference, length, out=np.sign(difference), where=length != 0).mean())


def _cells_moved(shift: Shift, stride: int) -> tuple[int, int]:
    """The nearest whole number of cells. Half way, it is the even number."""
    return round(shift[0] / stride), round(shift[1] / stride)


def _middle(maps: Array) -> Array:
    height, width = maps.shape[2:]
    return maps[:, :, height // 4 : height - height // 4, width // 4 : width - width // 4]


def _shift_as_given(model: Model, dataset: Dataset, alteration: Alteration) -> Shift:
    """Photographs are shifted after they are resized for the model, and other data before."""
    seen = dataset.as_seen_by(model.learned_here)
    height, width = seen.shape if seen.lazy else model.framing.resized_shape(seen.shape)
    return alteration.down * height / seen.shape[0], alteration.right * width / seen.shape[1]
