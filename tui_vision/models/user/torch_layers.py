"""The layers of a PyTorch module, read by watching the functions that it calls.

Hooks would miss a pooling or an addition written in `forward`, and would have to be attached to the user's module.
A mode sees both, attaches nothing, and watches only the thread that entered it.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tui_vision.core import Array
from tui_vision.errors import InputError
from tui_vision.models.model import LayerOutput
from tui_vision.models.user.tracing.operations import Footprint, Operation, OperationKind, as_first_kernels, pair
from tui_vision.models.user.tracing.taps import Tap, taps_of

_FUNCTIONS: dict[OperationKind, str] = {
    "convolution": "conv2d convolution",
    "pooling": "avg_pool2d max_pool2d max_pool2d_with_indices",
    "summary": "adaptive_avg_pool1d adaptive_avg_pool2d adaptive_max_pool2d amax max mean std sum var",
    "dense": "addmm bmm conv1d einsum linear matmul mm",
    "attention": "multi_head_attention_forward scaled_dot_product_attention",
    "softmax": "log_softmax softmax",
    "normalisation": "batch_norm layer_norm native_batch_norm native_layer_norm rms_norm",
    "mixing": "group_norm gru instance_norm lstm native_group_norm rnn_tanh",
    "resize": "conv_transpose2d interpolate upsample_bilinear2d upsample_nearest2d",
    "transpose": "permute transpose",
}
_KINDS = {function: kind for kind, functions in _FUNCTIONS.items() for function in functions.split()}
_PARAMETERS = {
    "conv": ("input", "weight", "bias", "stride", "padding", "dilation"),
    "max_": ("input", "kernel_size", "stride", "padding", "dilation"),
    "avg_": ("input", "kernel_size", "stride", "padding"),
}


def first_convolution_weights(module: Any) -> Any:
    """A (kernel, channel, row, column) tensor, or None if the module has no convolution."""
    return next((weights for weights in module.parameters() if weights.ndim == 4), None)


class TorchLayers:
    """Takes what the module takes, as an array, for any number of images. Nothing runs until it is asked for."""

    recentres = False

    def __init__(self, module: Any) -> None:
        self._module = module
        self._taps: dict[tuple[int, ...], tuple[list[Operation], list[Tap]]] = {}  # for the last shape of image

    @cached_property
    def first_kernels(self) -> Array | None:
        weights = first_convolution_weights(self._module)
        return None if weights is None else as_first_kernels(_as_array(weights))

    def outputs(self, images: Array) -> Sequence[LayerOutput]:
        if images.shape[1:] not in self._taps:
            first = _Recording(self._module, images[0], keep=())
            self._taps = {images.shape[1:]: (first.trace, taps_of(first.trace, first.answer))}
        trace, taps = self._taps[images.shape[1:]]
        results = []
        for image in images:
            recording = _Recording(self._module, image, keep={tap.position for tap in taps})
            if recording.trace != trace:
                raise InputError("its forward takes different steps for different images, so no layers can be compared")
            results.append(recording.kept)
        return [tap.output([kept[tap.position] for kept in results]) for tap in taps]


class _Recording:
    """One image's way through a module, with a copy of the results at the positions in `keep`."""

    def __init__(self, module: Any, image: Array, keep: Collection[int]) -> None:
        import torch
        from torch.utils.weak import WeakIdKeyDictionary

        batch = torch.tensor(image[None])
        if (weights := next(module.parameters(), None)) is not None:
            batch = batch.to(weights.device, weights.dtype)
        self.trace = [Operation("image", (), tuple(batch.shape))]
        self.kept: dict[int, Array] = {}
        self._keep = keep
        self._positions: Any = WeakIdKeyDictionary({batch: 0})  # Weak, so that results are freed as usual.

        training = [part for part in module.modules() if part.training]
        try:
            for part in training:  # or dropout would add noise, and batch normalisation would learn from the image
                part.training = False
            with torch.no_grad(), _watching(module, self._note):
                answer = module(batch)
        finally:
            for part in training:
                part.training = True
        self.answer = next(self._positions_in(answer), len(self.trace) - 1)

    def _positions_in(self, value: Any) -> Iterator[int]:
        return (self._positions[tensor] for tensor in _tensors_in(value) if tensor in self._positions)

    def _note(self, function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any], result: Any) -> None:
        name = getattr(function, "__name__", "").partition(".")[0].strip("_")
        if name.startswith("new_") or name.endswith("_like"):  # These borrow a shape or a type, and no values.
            return
        inputs = tuple(
            dict.fromkeys(self._positions_in(arguments[0] if name.endswith("_as") else [arguments, keywords]))
        )
        if not inputs:
            return
        changed = list(_tensors_in(arguments[0] if name == "setitem" else result))
        if name == "copy" and arguments[0]._base is not None:  # Writing to a slice changes the whole.
            changed.append(arguments[0]._base)
        for tensor in changed:
            if len(self.trace) in self._keep:
                self.kept[len(self.trace)] = _as_array(tensor)
            self._positions[tensor] = len(self.trace)
            self.trace.append(_operation(name, arguments, keywords, inputs, tuple(tensor.shape)))


def _watching(module: Any, note: Callable[..., None]) -> Any:
    """A context in which each PyTorch function that is called is passed to `note`, with its result."""
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    def call(_: Any, function: Any, types: Any, arguments: Sequence[Any] = (), keywords: Any = None) -> Any:
        result = function(*arguments, **keywords or {})
        note(function, arguments, keywords or {}, result)
        return result

    # TorchScript never calls Python's functions, so it is watched a level lower, which is slower to start.
    if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
        return type("Watcher", (TorchDispatchMode,), {"__torch_dispatch__": call})()
    return type("Watcher", (torch.overrides.TorchFunctionMode,), {"__torch_function__": call})()


def _as_array(tensor: Any) -> Array:
    """A copy, since a later operation may change the tensor in place."""
    copy: Array = tensor.detach().float().cpu().numpy().copy()
    return copy


def _tensors_in(value: Any) -> Iterator[Any]:
    import torch

    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _tensors_in(item)


def _operation(
    name: str, arguments: Sequence[Any], keywords: Mapping[str, Any], inputs: tuple[int, ...], shape: tuple[int, ...]
) -> Operation:
    kind = _KINDS.get(name, "other")
    if kind == "dense" and len(inputs) > 1:  # Neither side is weights.
        return Operation("attention", inputs, shape)
    if kind == "transpose":
        named = [axis % len(shape) for axis in np.hstack([*arguments[1:], *keywords.values()]).tolist()]
        swapped = dict(zip(named, reversed(named), strict=True))
        axes = named if name == "permute" else [swapped.get(axis, axis) for axis in range(len(shape))]
        return Operation(kind, inputs, shape, axes=tuple(axes))
    if kind not in ("convolution", "pooling"):
        return Operation(kind, inputs, shape)
    if len(shape) != 4:  # It runs along a sequence, and not over a map.
        return Operation("dense", inputs, shape)
    given = dict(zip(_PARAMETERS[name[:4]], arguments, strict=False)) | dict(keywords)
    size = pair(given["weight"].shape[2:] if kind == "convolution" else given["kernel_size"])
    stride = pair(given.get("stride") or (1 if kind == "convolution" else size))
    padding = given.get("padding", 0)
    margin = None if isinstance(padding, str) else pair(padding)
    return Operation(kind, inputs, shape, Footprint(size, stride, pair(given.get("dilation", 1)), margin))
