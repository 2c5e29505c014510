"""The layers of an ONNX file, read by adding outputs to a copy of its graph in memory."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.core.workers import thread_count
from tui_vision.errors import InputError
from tui_vision.models.model import LayerOutput
from tui_vision.models.user.runtime import open_session
from tui_vision.models.user.tracing.operations import Footprint, Operation, OperationKind, as_first_kernels, pair
from tui_vision.models.user.tracing.taps import Tap, taps_of

_OPERATORS: dict[OperationKind, str] = {
    "convolution": "Conv ConvInteger FusedConv QLinearConv",
    "pooling": "AveragePool LpPool MaxPool",
    "summary": "GlobalAveragePool GlobalMaxPool QLinearGlobalAveragePool ReduceL2 ReduceMax ReduceMean ReduceSum",
    "dense": "Einsum FusedGemm Gemm MatMul MatMulInteger QGemm QLinearMatMul",
    "attention": "Attention MultiHeadAttention",
    "softmax": "LogSoftmax Softmax",
    "normalisation": "BatchNormalization LayerNormalization RMSNormalization",
    "mixing": "GRU GroupNormalization InstanceNormalization LSTM RNN",
    "resize": "ConvTranspose Resize Upsample",
    "transpose": "Transpose",
}
_KINDS = {operator: kind for kind, operators in _OPERATORS.items() for operator in operators.split()}
_SIZES_ONLY = ("Shape", "Size")  # Their results do not depend on what the image shows.
_NOT_TENSORS = ("ZipMap", "SequenceConstruct", "SequenceInsert", "SplitToSequence")
_LARGEST_FILE = 2**31  # Protocol buffers can hold no more.


class _Tapped(NamedTuple):
    session: Any
    taps: list[Tap]
    tensors: list[str]  # the name of each tap's tensor in the graph


class OnnxLayers:
    """Takes the tensor that the file takes, for any number of images. Nothing is read until it is asked for."""

    recentres = False

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tapped: dict[tuple[int, ...], _Tapped] = {}  # for the last shape of image

    @cached_property
    def first_kernels(self) -> Array | None:
        graph = _read(self._path).graph
        weights = next((node.input[1] for node in graph.node if node.op_type in ("Conv", "FusedConv")), None)
        tensor = next((tensor for tensor in graph.initializer if tensor.name == weights), None)
        return None if tensor is None else as_first_kernels(_onnx().numpy_helper.to_array(tensor))

    def outputs(self, images: Array) -> Sequence[LayerOutput]:
        if images.shape[1:] not in self._tapped:
            self._tapped = {images.shape[1:]: _tapped(_read(self._path), images[0])}
        session, taps, tensors = self._tapped[images.shape[1:]]
        if not taps:
            return []
        results = [_run(session, tensors, image) for image in images]
        return [tap.output(each) for tap, each in zip(taps, zip(*results, strict=True), strict=True)]


def _onnx() -> Any:
    try:
        import onnx
        import onnx.inliner
    except ImportError as error:
        raise InputError("seeing an ONNX file's layers needs onnx; install it with: pip install onnx") from error
    return onnx


def _read(path: Path) -> Any:
    model = _onnx().load(path)
    if sum(len(tensor.raw_data) for tensor in model.graph.initializer) >= _LARGEST_FILE:
        raise InputError(f"{path.name} holds over 2 GB of weights, which is past the limit for seeing its layers")
    return _onnx().inliner.inline_local_functions(model) if model.functions else model


def _copies(session: Any) -> int:
    """One image goes through at a time, repeated if the file fixes the size of its batch."""
    length = session.get_inputs()[0].shape[0]
    return length if isinstance(length, int) and length > 0 else 1


def _run(session: Any, tensors: list[str], image: Array) -> list[Array]:
    copies = _copies(session)
    results = session.run(tensors, {session.get_inputs()[0].name: np.repeat(image[None], copies, axis=0)})
    return [result[:1] if result.ndim > 1 and len(result) == copies else result for result in results]


def _session_giving(model: Any, tensors: list[str]) -> Any:
    del model.graph.output[:]
    model.graph.output.extend(_onnx().ValueInfoProto(name=name) for name in tensors)
    return open_session(model.SerializeToString(), thread_count())


def _tapped(model: Any, image: Array) -> _Tapped:
    graph = model.graph
    answers = [output.name for output in graph.output if output.type.tensor_type.elem_type in _float_types()]
    constants = {tensor.name for tensor in graph.initializer}
    source = next(value.name for value in graph.input if value.name not in constants)
    shapes = _shapes(model, source, image)

    trace = [Operation("image", (), shapes[source])]
    positions = {source: 0}
    for node in graph.node:
        inputs = tuple(dict.fromkeys(positions[name] for name in _inputs_of(node) if name in positions))
        for name in node.output:
            if inputs and name in shapes and node.op_type not in _SIZES_ONLY:
                positions[name] = len(trace)
                trace.append(_operation(node, inputs, shapes[name], shapes))
    answer = next((positions[name] for name in answers if name in positions), len(trace) - 1)
    taps = taps_of(trace, answer)
    names = list(positions)
    tensors = [names[tap.position] for tap in taps]
    return _Tapped(_session_giving(model, tensors) if taps else None, taps, tensors)


def _float_types() -> tuple[int, ...]:
    types = _onnx().TensorProto
    return types.FLOAT, types.FLOAT16, types.DOUBLE


def _shapes(model: Any, source: str, image: Array) -> dict[str, tuple[int, ...]]:
    """Of every tensor, for one image. They are measured in a run, since many files do not declare them."""
    graph = model.graph
    made = [name for node in graph.node if node.op_type not in _NOT_TENSORS for name in node.output if name]
    asked = {name: f"{name}/measured shape" for name in [source, *made]}
    graph.node.extend(_onnx().helper.make_node("Shape", [name], [shape]) for name, shape in asked.items())
    session = _session_giving(model, list(asked.values()))
    del graph.node[-len(asked) :]
    shapes = {tensor.name: tuple(tensor.dims) for tensor in graph.initializer}
    for name, lengths in zip(asked, _run(session, list(asked.values()), image), strict=True):
        shape = tuple(lengths.tolist())
        shapes[name] = (1, *shape[1:]) if shape[:1] == (_copies(session),) else shape
    return shapes


def _inputs_of(node: Any) -> Iterator[str]:
    """The branches of an If and the body of a Loop read tensors that the node does not list."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _inputs_of(inner)


def _operation(
    node: Any, inputs: tuple[int, ...], shape: tuple[int, ...], shapes: dict[str, tuple[int, ...]]
) -> Operation:
    kind = _KINDS.get(node.op_type, "other")
    if kind == "dense" and len(inputs) > 1 and node.op_type in ("MatMul", "Einsum"):  # Neither side is weights.
        return Operation("attention", inputs, shape)
    if kind not in ("convolution", "pooling", "transpose"):
        return Operation(kind, inputs, shape)
    given = {attribute.name: _onnx().helper.get_attribute_value(attribute) for attribute in node.attribute}
    if kind == "transpose":
        return Operation(kind, inputs, shape, axes=tuple(given.get("perm") or reversed(range(len(shape)))))
    if len(shape) != 4:  # It runs along a sequence, and not over a map.
        return Operation("dense", inputs, shape)
    size = given.get("kernel_shape") or shapes[node.input[3 if node.op_type == "QLinearConv" else 1]][2:]
    margin = None if given.get("auto_pad", b"").startswith(b"SAME") else pair(given.get("pads", [0])[:2])
    footprint = Footprint(pair(size), pair(given.get("strides", 1)), pair(given.get("dilations", 1)), margin)
    return Operation(kind, inputs, shape, footprint)
