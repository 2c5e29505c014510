"""FILE.onnx, run by onnxruntime, with its input's layout read from the file."""

import math
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from tui_vision.core import Array
from tui_vision.core.workers import thread_count
from tui_vision.data.framing import Shape
from tui_vision.data.labels import class_name
from tui_vision.errors import InputError
from tui_vision.models.user.feeding.answers import Answer, as_scores, joined
from tui_vision.models.user.feeding.declarations import Declared, declared_in, from_onnx_metadata, understood
from tui_vision.models.user.feeding.intake import Intake, Layout, Offer, Opened, accepts, flat_row
from tui_vision.models.user.onnx_layers import OnnxLayers
from tui_vision.models.user.runtime import open_session

_TYPES = {"float": np.float32, "double": np.float64, "float16": np.float16, "uint8": np.uint8, "int64": np.int64}
_MOST_VALUES = 200_000_000  # in one batch of input
# Small calls, each on a thread of its own, beat one large call on all threads: their maps stay in the core's cache.
_VALUES_AT_ONCE = 50_000  # 16 images of CIFAR, or one photograph


def open_onnx(spec: str, path: Path) -> Opened:
    status = path.stat()
    file = _opened(path.absolute(), (status.st_ino, status.st_mtime_ns, status.st_size))
    metadata = understood(from_onnx_metadata, "its metadata", file.session.get_modelmeta().custom_metadata_map)
    beside = declared_in(path.parent)
    if not beside and path.parent.name == "onnx":  # as repositories on the Hugging Face Hub are laid out
        beside = declared_in(path.parent.parent)
    declarations = [[] if metadata == Declared(metadata.source) else [metadata], beside]
    return Opened(spec, file.intake_for, declarations, file.layers)


@lru_cache(maxsize=4)
def _opened(path: Path, version: object) -> "_OnnxFile":
    return _OnnxFile(path)


class _OnnxFile:
    def __init__(self, path: Path) -> None:
        self._runnable: Path | bytes = path
        self.layers = OnnxLayers(path)
        self.session = open_session(path, threads=1)
        inputs = self.session.get_inputs()
        if len(inputs) != 1:
            raise InputError(f"takes {len(inputs)} inputs; export it with one, the images")
        self._input = inputs[0].name
        element = inputs[0].type.removeprefix("tensor(").removesuffix(")")
        if element not in _TYPES:
            raise InputError(f"takes {inputs[0].type}; export it to take one of {', '.join(_TYPES)}")
        self._type = _TYPES[element]
        self._batch, *self._lengths = _fixed_lengths(inputs[0].shape) or [None]
        if math.prod(length or 1 for length in (self._batch, *self._lengths)) > _MOST_VALUES:
            raise InputError(f"its input {inputs[0].shape} is past the limit of {_MOST_VALUES:,} values")
        if self._has_broken_zipmap():
            self._runnable = _without_zipmap(path)
            self.session = open_session(self._runnable, threads=1)
        self._outputs = self.session.get_outputs()
        self._output_names = [output.name for output in self._outputs]
        self._takes_one_at_a_time = False

    def _has_broken_zipmap(self) -> bool:
        """skl2onnx gives a one-against-one SVC a last step that cannot run, having more scores than classes."""
        if not any(output.type.startswith("seq(map") for output in self.session.get_outputs()):
            return False
        blank = np.zeros([length or 1 for length in (self._batch, *self._lengths)], self._type)
        try:
            self.session.run(None, {self._input: blank})
        except Exception as error:
            return "ZipMap" in str(error)
        return False

    @cached_property
    def _session_on_all_threads(self) -> Any:
        return open_session(self._runnable, thread_count())

    def intake_for(self, offer: Offer) -> Intake:
        ask = partial(self._ask, class_count=offer.class_count)
        ask_alone = partial(self._ask_alone, class_count=offer.class_count)
        intakes = [
            Intake(ask, layout, channels, _VALUES_AT_ONCE, shape, self._type, self._batch, ask_alone)
            for layout, channels, shape in _readings(self._lengths, offer)
        ]
        intake = intakes[0]
        if len(intakes) > 1:  # The input does not say how many channels it has, but the first layer refuses the rest.
            intake = next((each for each in intakes if self._accepts(each, each.fixed_shape or offer.shape)), intake)
        return replace(intake, output_count=self._output_count())

    def _accepts(self, intake: Intake, shape: Shape) -> bool:
        axes = (intake.channels, *shape) if intake.layout == "channels first" else (*shape, intake.channels)
        return accepts(intake.ask, (1, *axes), self._type)

    def _output_count(self) -> int | None:
        (output, *others), lengths = self._outputs, _fixed_lengths(self._outputs[0].shape)
        is_table = not others and output.type in ("tensor(float)", "tensor(double)") and len(lengths) == 2
        return lengths[1] if is_table and lengths[1] != 1 else None

    def _ask_alone(self, images: Array, class_count: int | None) -> Answer:
        """One large image cannot be shared out among calls, so its call takes all the threads."""
        if len(images) == 1 and images.size >= _VALUES_AT_ONCE and self._batch in (None, 1):
            return self._run(images, class_count, self._session_on_all_threads)
        return self._ask(images, class_count)

    def _ask(self, images: Array, class_count: int | None) -> Answer:
        if self._batch and len(images) < self._batch:
            blanks = np.zeros((self._batch - len(images), *images.shape[1:]), images.dtype)
            return self._run(np.concatenate([images, blanks]), class_count).rows(slice(len(images)))
        if self._batch or len(images) == 1:
            return self._run(images, class_count)
        if not self._takes_one_at_a_time:
            try:
                return self._run(images, class_count)
            except Exception:  # Many exports declare a free batch axis, and then reshape to a batch of one.
                self._run(images[:1], class_count)
                self._takes_one_at_a_time = True
        return joined([self._run(image[None], class_count) for image in images])

    def _run(self, images: Array, class_count: int | None, session: Any = None) -> Answer:
        results = (session or self.session).run(self._output_names, {self._input: images})
        # skl2onnx gives a label, and then either a table or a list of {class: probability}.
        tables, labels = {}, None
        for name, result in zip(self._output_names, results, strict=True):
            if isinstance(result, list) and result and isinstance(result[0], dict):
                rows = as_scores([list(row.values()) for row in result], len(images), class_count)
                return Answer(rows, tuple(map(class_name, result[0])), labels)
            array = np.asarray(result)
            if array.dtype.kind != "f" and array.size == len(images):
                labels = array.reshape(-1) if labels is None else labels
            else:
                tables[name] = array
        if labels is not None:
            tables = {name: table for name, table in tables.items() if table.dtype.kind == "f"}
            class_count = None if all(table.ndim == 1 for table in tables.values()) else class_count
        return Answer(as_scores(tables, len(images), class_count) if tables else None, (), labels)


def _without_zipmap(path: Path) -> bytes:
    import onnx

    model = onnx.load(path)
    for node in [node for node in model.graph.node if node.op_type == "ZipMap"]:
        model.graph.node.remove(node)
        model.graph.output.remove(next(output for output in model.graph.output if output.name in node.output))
    return bytes(model.SerializeToString())


def _fixed_lengths(shape: list[Any]) -> list[int | None]:
    """A free axis has a name or nothing in place of its length."""
    return [length if isinstance(length, int) and length > 0 else None for length in shape]


def _readings(lengths: list[int | None], offer: Offer) -> list[tuple[Layout, int, Shape | None]]:
    """The layouts, channels and fixed shapes that one image's axes could have, the likeliest first.

    >>> _readings([3, None, None], Offer((28, 28), 1)), _readings([64], Offer((28, 28), 1))
    ([('channels first', 3, None)], [('flat', 1, (8, 8))])
    """

    def shape(height: int | None, width: int | None) -> Shape | None:
        return (height or offer.shape[0], width or offer.shape[1]) if height or width else None

    match lengths:
        case [1 | 3 as channels, height, width]:
            return [("channels first", channels, shape(height, width))]
        case [height, width, 1 | 3 as channels]:
            return [("channels last", channels, shape(height, width))]
        case [first, middle, last] if None in (first, last):
            counts = dict.fromkeys([offer.channels, 3, 1])
            return [
                *(("channels first", count, shape(middle, last)) for count in counts if first is None),
                *(("channels last", count, shape(first, middle)) for count in counts if last is None),
            ]
        case [height, width]:
            return [("plain", 1, shape(height, width))]
        case [length] if row := flat_row(length, offer):
            return [("flat", row[1], row[0])]
    raise InputError(f"its input, {lengths} per image, is neither an image nor a flat row of pixels")
