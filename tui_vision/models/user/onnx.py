"""FILE.onnx, run by onnxruntime, with its input's layout read from the file."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.core.workers import thread_count
from tui_vision.data.readers.assemble import square_shape
from tui_vision.data.resample import resample
from tui_vision.errors import InputError
from tui_vision.models.user.feeding import Answer, Scaling, batch_size
from tui_vision.models.user.runtime import open_session

_TYPES = {"float": np.float32, "double": np.float64, "float16": np.float16, "uint8": np.uint8, "int64": np.int64}
_CHANNEL_COUNTS = (1, 3)
_MOST_VALUES = 200_000_000  # in one batch of input


class OnnxScorer:
    def __init__(self, path: Path, shape: tuple[int, int], scaling: Scaling) -> None:
        self._session = open_session(path, thread_count())
        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise InputError(f"takes {len(inputs)} inputs; export it with one, the images")
        self._input = inputs[0].name
        self._type = _TYPES.get(inputs[0].type.removeprefix("tensor(").removesuffix(")"))
        if self._type is None:
            raise InputError(f"takes {inputs[0].type}; export it to take one of {', '.join(_TYPES)}")

        # A free axis has a name or nothing in place of its length.
        lengths = [length if isinstance(length, int) and length > 0 else None for length in inputs[0].shape]
        self._layout, self._image_shape = _layout(lengths[1:], shape)
        if scaling.channels > self._image_shape[2]:
            raise InputError("takes one channel, so --input-scale needs one mean and one std")
        self._is_fixed = lengths[0] is not None
        self._batch = lengths[0] or batch_size(math.prod(self._image_shape))
        if self._batch * math.prod(self._image_shape) > _MOST_VALUES:
            raise InputError(f"its input {inputs[0].shape} is past the limit of {_MOST_VALUES:,} values")
        # skl2onnx gives a label first, then a list of {class: probability} or a table.
        outputs = self._session.get_outputs()
        self._output = min(outputs, key=lambda output: "float" not in output.type and "double" not in output.type).name

    def __call__(self, images: NDArray[np.float32]) -> Answer:
        try:
            rows = [
                row for at in range(0, len(images), self._batch) for row in self._run(images[at : at + self._batch])
            ]
        except Exception:
            if self._is_fixed or self._batch == 1:
                raise
            self._batch = 1  # many exports declare a free batch axis, and then reshape to a batch of one
            return self(images)
        if isinstance(rows[0], dict):
            return [list(row.values()) for row in rows], list(rows[0])
        answers = np.array(rows)
        if answers.dtype.kind != "f" and answers.size == len(images):  # labels alone
            classes = np.unique(answers)
            return answers.reshape(-1, 1) == classes, classes.tolist()
        return answers, None

    def _run(self, images: NDArray[np.float32]) -> Any:
        count = self._batch if self._is_fixed else len(images)
        if images.shape[1:3] != self._image_shape[:2]:
            images = np.moveaxis(resample(np.moveaxis(images, -1, 1), self._image_shape), 1, -1)
        if self._type is np.uint8 or self._type is np.int64:
            images = images.round().clip(0, 255) if self._type is np.uint8 else images.round()
        batch: NDArray[Any] = np.zeros((count, *self._image_shape), self._type)
        batch[: len(images)] = images  # grey is repeated across colour channels
        match self._layout:
            case "channels first":
                batch = np.ascontiguousarray(np.moveaxis(batch, -1, 1))
            case "stack":
                batch = batch[..., 0]
            case "flat":
                batch = batch.reshape(count, -1)
        (answer,) = self._session.run([self._output], {self._input: batch})
        if count == 1 and isinstance(answer, np.ndarray):
            return answer.reshape(1, -1) if answer.ndim < 2 else answer  # the batch axis may have been squeezed out
        if len(answer) != count:
            raise InputError(f"should return a row for each of {count} images, not shape {np.shape(answer)}")
        return answer[: len(images)]


def _layout(lengths: list[int | None], shape: tuple[int, int]) -> tuple[str, tuple[int, int, int]]:
    """The layout of one image's axes, and its (height, width, channels). Free axes take the data's lengths.

    >>> _layout([3, None, None], (28, 28)), _layout([64], (28, 28))
    (('channels first', (28, 28, 3)), ('flat', (8, 8, 1)))
    """
    match lengths:
        case [channels, height, width] if channels in _CHANNEL_COUNTS or (
            not channels and width not in _CHANNEL_COUNTS
        ):
            layout = "channels first"
        case [height, width, channels] if channels in _CHANNEL_COUNTS or not channels:
            layout = "channels last"
        case [height, width]:
            layout, channels = "stack", 1
        case [values] if values in (None, shape[0] * shape[1]):
            return "flat", (*shape, 1)
        case [int(values)] if square := square_shape(values):
            return "flat", (*square, 1)
        case _:
            raise InputError(f"its input, {lengths} an image, is neither an image nor a flat row of grey pixels")
    return layout, (height or shape[0], width or shape[1], channels or 1)
