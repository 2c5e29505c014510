"""Builds small ONNX networks, an operator at a time."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Graph:
    """Weights are positive, so brightening any pixel that reaches a cell raises it."""

    def __init__(self):
        self.nodes, self.constants, self.random = [], {}, np.random.default_rng(0)

    def add(self, operator, *inputs, **attributes):
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants[name := f"constant {len(self.constants)}"] = np.asarray(value)
            names.append(value if isinstance(value, str) else name)
        self.nodes.append(helper.make_node(operator, names, [f"result {len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def weights(self, *shape):
        return self.random.uniform(0.1, 0.3, shape).astype(np.float32)

    def conv(self, maps, before, after, size=3, **attributes):
        return self.add("Conv", maps, self.weights(after, before, size, size), **attributes)

    def save(self, path, shape):
        images = helper.make_tensor_value_info("images", TensorProto.FLOAT, shape)
        scores = helper.make_tensor_value_info(self.nodes[-1].output[0], TensorProto.FLOAT, None)
        constants = [numpy_helper.from_array(value, name) for name, value in self.constants.items()]
        graph = helper.make_graph(self.nodes, "network", [images], [scores], constants)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
        return path


def residual_network(channels):
    """A stem, two blocks at stride 1, one at stride 2, and ten scores."""
    graph = Graph()
    maps = graph.conv("images", channels, 4, pads=[1] * 4)
    for stride in (1, 1, 2):
        strides = [stride] * 2
        branch = graph.add("Relu", graph.conv(maps, 4, 4, pads=[1] * 4, strides=strides))
        shortcut = maps if stride == 1 else graph.conv(maps, 4, 4, size=1, strides=strides)
        maps = graph.add("Relu", graph.add("Add", graph.conv(branch, 4, 4, pads=[1] * 4), shortcut))
    graph.add("Gemm", graph.add("Flatten", graph.add("GlobalAveragePool", maps)), graph.weights(4, 10))
    return graph
