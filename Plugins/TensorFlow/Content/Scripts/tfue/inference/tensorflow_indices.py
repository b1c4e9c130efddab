"""Makes a translated graph fail on each index that TensorFlow refuses or skips. The model itself is then asked.

ONNX counts a negative index from the end, and moves a slice's start into range.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from tf2onnx.handler import tf_op

from tfue.inference.models import OPSET
from tfue.inference.tensorflow_nodes import Builder

_TOO_LARGE = np.iinfo(np.int32).max
_INT64 = onnx.TensorProto.INT64

Check = Callable[[Builder, str], str]  # from indices, as int64, to the same ones checked


def index_handlers() -> dict[str, Callable[..., None]]:
    """By the name of the TensorFlow operation."""
    usual = tf_op.create_mapping(OPSET, None)
    return {name: _checking(name, usual[name], *_CHECKS[name]) for name in _CHECKS.keys() & usual.keys()}


def _checking(name: str, usual: Any, place: int, check: Check) -> Callable[..., None]:
    translate, options = usual

    def handle(graph: Any, node: Any, *_: Any) -> None:
        if not node.inputs[place].is_const():
            op, given = Builder(graph, node), node.input[place]
            op.dtype, own_type = np.dtype(np.int64), graph.get_dtype(given)
            checked = op("Cast", check(op, op("Cast", given, to=_INT64)), to=own_type)
            graph.copy_shape(given, checked)
            graph.set_dtype(checked, own_type)
            graph.replace_input(node, given, checked, place)
        node.type = options.get("onnx_op") or name
        translate(graph, node, **options | {"tf_op": name})

    return handle


def _failing_where(op: Builder, is_wrong: str, indices: str) -> str:
    """ONNX has no assertion, but looking up item 1 of a single zero fails."""
    return op("Add", indices, op("Gather", [0], op("Cast", is_wrong, to=_INT64)))


def _lookup(op: Builder, indices: str) -> str:
    """For the operations that ONNX Runtime itself fails on an index past the end."""
    return op("Where", op("Less", indices, 0), _TOO_LARGE, indices)


def _not_negative(op: Builder, indices: str) -> str:
    return _failing_where(op, op("Less", indices, 0), indices)


def _labels(op: Builder, labels: str) -> str:
    classes = op("Gather", op("Shape", op.node.input[0]), -1)
    return _failing_where(op, op("Or", op("Less", labels, 0), op("GreaterOrEqual", labels, classes)), labels)


def _subscript(op: Builder, starts: str) -> str:
    """The single indices of `x[i, :, j]`. One past the end leaves an empty slice, which fails by itself."""
    single, new, ellipsis = (
        op.node.get_attr_value(f"{kind}_mask", 0) for kind in ("shrink_axis", "new_axis", "ellipsis")
    )
    for place in range(single.bit_length()):
        if single >> place & 1:
            if ellipsis and ellipsis < 1 << place:  # Its axis is then counted from the end.
                (count,) = op.graph.get_shape(op.node.input[2])
                axis = place - count + (new >> place).bit_count()
            else:
                axis = place - (new % (1 << place)).bit_count()
            size = op("Gather", op("Shape", op.node.input[0]), axis)
            starts = _failing_where(op, op("Less", op("Gather", starts, place), op("Neg", size)), starts)
    return starts


# The place of the indices among each operation's inputs, and their check.
_CHECKS: dict[str, tuple[int, Check]] = {
    **dict.fromkeys(("Gather", "GatherV2", "GatherNd", "TensorScatterUpdate"), (1, _lookup)),
    **{
        f"SparseSegment{kind}{more}": (1, _lookup)
        for kind in ("Sum", "Mean", "SqrtN")
        for more in ("", "WithNumSegments")
    },
    **{
        f"{order}Segment{kind}": (1, _not_negative)
        for order in ("", "Unsorted")
        for kind in ("Sum", "Mean", "Prod", "Max", "Min")
    },
    **dict.fromkeys(("Bincount", "DenseBincount", "SparseToDense"), (0, _not_negative)),
    "ScatterNd": (0, _lookup),
    "SparseSoftmaxCrossEntropyWithLogits": (1, _labels),
    "StridedSlice": (1, _subscript),
}
