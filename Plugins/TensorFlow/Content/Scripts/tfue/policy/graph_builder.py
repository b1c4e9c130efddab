"""Writes an ONNX graph as a series of calls."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

OPSET = 15
IR_VERSION = 8
FLOAT = onnx.TensorProto.FLOAT


class GraphBuilder:
    """Collects nodes. An operand is a value's name, or a constant: integers as int64, numbers as float32."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="policy")

    def __call__(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """Adds a node, and returns the name of its output."""
        name = f"{operator}.{len(self._graph.node)}"
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        self._graph.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def input(self, name: str, dtype: Any, shape: tuple[int, ...], rows: str = "agents") -> str:
        """`rows` names the first extent. ONNX Runtime takes extents of one name to be equal, and shares buffers."""
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, element, [rows, *shape]))
        return name

    def default(self, name: str, value: NDArray[Any]) -> None:
        """Lets a caller leave this input out."""
        self._graph.initializer.append(numpy_helper.from_array(value, name))

    def output(self, name: str, value: str, width: int, rows: str = "agents") -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, FLOAT, [rows, width]))

    def joined(self, parts: list[str]) -> str:
        return parts[0] if len(parts) == 1 else self("Concat", *parts, axis=1)

    def columns(self, value: str, start: int, stop: int) -> str:
        """A slice of the last axis."""
        return self("Slice", value, [start], [stop], [-1])

    def model(self) -> onnx.ModelProto:
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(self._graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="tfue")

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype({"f": np.float32, "i": np.int64}.get(array.dtype.kind, array.dtype))
        name = f"constant.{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name
