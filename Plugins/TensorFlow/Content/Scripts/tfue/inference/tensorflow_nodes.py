"""Builds ONNX nodes in tf2onnx's graph."""

from typing import Any

import numpy as np
import onnx
from tf2onnx import utils


class Builder:
    """Adds ONNX nodes in the place of one TensorFlow `node`. Numbers become constants of its first input's type."""

    def __init__(self, graph: Any, node: Any) -> None:
        self.graph, self.node = graph, node
        self.dtype = onnx.helper.tensor_dtype_to_np_dtype(graph.get_dtype(node.input[0]))

    def __call__(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each, self.dtype) for each in inputs]
        return str(self.graph.make_node(operation, names, attributes).output[0])

    def constant(self, value: Any, dtype: Any) -> str:
        return str(self.graph.make_const(utils.make_name(self.node.name), np.array(value, dtype)).output[0])
