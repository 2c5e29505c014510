"""Writes a real ONNX classifier: a linear layer over the pixels, behind any input layout."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def fit_linear(dataset):
    """The (pixels, classes) weights and the biases of a ridge classifier of the training images."""
    pixels = dataset.images[dataset.train].reshape(len(dataset.train), -1).astype(float)
    inputs = np.c_[pixels, np.ones(len(pixels))]
    targets = 10 * np.eye(len(dataset.classes))[dataset.labels[dataset.train]]
    solution = np.linalg.solve(inputs.T @ inputs + dataset.scale**2 * np.eye(inputs.shape[1]), inputs.T @ targets)
    return solution[:-1].astype(np.float32), solution[-1].astype(np.float32)


def export_linear(
    path, weights, biases, shape=("n", 1, 8, 8), dtype=np.float32, output="logits", classes=None, rows=-1
):
    """Write `flatten(images) @ weights + biases` to `path`, and return the path.

    `output` is "logits", "probabilities", "label", or "zipmap" for skl2onnx's label and list of {class: probability}.
    `rows=1` reshapes to a batch of one inside the graph, whatever `shape` declares.
    """
    classes = list(range(len(biases))) if classes is None else classes
    constants = {
        "weights": weights,
        "biases": biases,
        "flat": np.array([rows, len(weights)]),
        "classes": np.array(classes),
    }
    nodes = [
        helper.make_node("Cast", ["images"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Reshape", ["floats", "flat"], ["pixels"]),
        helper.make_node("Gemm", ["pixels", "weights", "biases"], ["logits"]),
        helper.make_node("Softmax", ["logits"], ["probabilities"]),
        helper.make_node("ArgMax", ["logits"], ["best"], axis=1, keepdims=0),
        helper.make_node("Gather", ["classes", "best"], ["label"]),
    ]
    label = helper.make_tensor_value_info("label", TensorProto.INT64, [shape[0]])
    if output == "zipmap":
        nodes.append(
            helper.make_node("ZipMap", ["probabilities"], ["zipmap"], domain="ai.onnx.ml", classlabels_int64s=classes)
        )
        row = helper.make_map_type_proto(TensorProto.INT64, helper.make_tensor_type_proto(TensorProto.FLOAT, []))
        outputs = [label, helper.make_value_info("zipmap", helper.make_sequence_type_proto(row))]
    elif output == "label":
        outputs = [label]
    else:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, [shape[0], len(biases)])]

    images = helper.make_tensor_value_info("images", helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
    initializers = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "linear", [images], outputs, initializers)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    onnx.checker.check_model(model)
    onnx.save(model, path)
    return path
