"""Translates a TensorFlow graph with tf2onnx, and supplies the operations that it lacks or gets wrong."""

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
from tf2onnx import optimizer, tf_loader, tfonnx
from tf2onnx.onnx_opset.tensor import OneHot

from tfue.errors import TfueError
from tfue.inference.models import OPSET
from tfue.inference.tensorflow_indices import index_handlers
from tfue.inference.tensorflow_nodes import Builder

logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)  # it logs its failures, with stacks; we raise them

_SIGN_BIT = np.iinfo(np.int32).min


def translate(graph: Any, inputs: dict[str, str], outputs: dict[str, str], weights: Iterable[str]) -> onnx.ModelProto:
    """`inputs` and `outputs` map the names of tensors in the GraphDef `graph` to their names in ONNX."""
    sources, ends = [*inputs, *weights], list(outputs)
    for part in (*graph.node, *graph.library.function):  # Such calls, as in a grouped convolution, are not inlined.
        for name in ("_XlaMustCompile", "_noinline"):
            part.attr.pop(name, None)
    with tf.Graph().as_default():
        simplified = tf_loader.tf_optimize(sources, ends, graph)
    with tf.Graph().as_default() as imported, tf.device("/cpu:0"):
        tf.import_graph_def(simplified, name="")
        translated = tfonnx.process_tf_graph(
            imported,
            input_names=sources,
            output_names=ends,
            tensors_to_rename=inputs | outputs,
            opset=OPSET,
            custom_op_handlers={name: (_handler(rewrite), []) for name, rewrite in _REWRITES.items()}
            | {name: (handler, []) for name, handler in index_handlers().items()}
            | {"OneHot": (_translate_one_hot, [])},
            continue_on_error=True,  # leaves what it does not know in the graph, so that we can name it all
        )
    model: onnx.ModelProto = optimizer.optimize_graph(translated).make_model("")
    if unknown := sorted(set(_unknown_operations(model.graph))):
        raise TfueError(f"ONNX has no equivalent of the TensorFlow operations {', '.join(unknown)}.")
    return model


def _unknown_operations(graph: onnx.GraphProto) -> Iterator[str]:
    for node in graph.node:
        if not onnx.defs.has(node.op_type, OPSET, node.domain):
            yield node.op_type
        for attribute in node.attribute:
            yield from _unknown_operations(attribute.g)


def _handler(rewrite: Callable[..., str | None]) -> Callable[..., None]:
    def handle(graph: Any, node: Any, *_: Any) -> None:
        if result := rewrite(Builder(graph, node), *node.input):
            node.type = "Identity"
            node.attr.clear()
            graph.replace_inputs(node, [result])

    return handle


def _floor_mod(op: Builder, x: str, y: str) -> str:
    """tf2onnx rounds integers toward zero, and loses the digits of large floats."""
    if op.dtype.kind != "f":
        return op("Mod", x, y)
    rest = op("Mod", x, y, fmod=1)
    return op("Where", op("Less", op("Mul", op("Sign", rest), y), 0), op("Add", rest, y), rest)


def _floor_div(op: Builder, x: str, y: str) -> str:
    return op("Floor", op("Div", x, y)) if op.dtype.kind == "f" else op("Div", op("Sub", x, op("Mod", x, y)), y)


def _log1p(op: Builder, x: str) -> str:
    """log(1 + x) alone loses a small x."""
    series = op("Mul", x, op("Sub", 1, op("Mul", x, op("Sub", 0.5, op("Div", x, 3)))))
    return op("Where", op("Less", op("Abs", x), _small(op.dtype)), series, op("Log", op("Add", x, 1)))


def _expm1(op: Builder, x: str) -> str:
    series = op("Mul", x, op("Add", 1, op("Mul", x, op("Add", 0.5, op("Div", x, 6)))))
    return op("Where", op("Less", op("Abs", x), _small(op.dtype)), series, op("Sub", op("Exp", x), 1))


def _small(dtype: Any) -> float:
    """Below this, three terms of a series are closer than the plain formula."""
    return float(np.finfo(dtype).eps) ** 0.25


def _bucketize(op: Builder, x: str) -> str:
    boundaries = op.constant(op.node.get_attr("boundaries").floats, np.float64)
    last = op.constant([-1], np.int64)
    passed = op("Not", op("Less", op("Unsqueeze", op("Cast", x, to=onnx.TensorProto.DOUBLE), last), boundaries))
    return op("ReduceSum", op("Cast", passed, to=onnx.TensorProto.INT32), last, keepdims=0)


def _takes_sign_bit(node: Any) -> bool:
    masks = [each.get_tensor_value() for each in node.inputs if each.is_const()]
    return bool(node.type == "BitwiseAnd" and masks == [_SIGN_BIT])


def _bitcast(op: Builder, x: str) -> str | None:
    """Only where just the sign is wanted, as in Keras's argmax, argmin and signbit. 1 / -0.0 is negative."""
    if op.dtype != np.float32 or not all(map(_takes_sign_bit, op.graph.find_output_consumers(op.node.output[0]))):
        return None
    is_negative = op("Or", op("Less", x, 0), op("Less", op("Reciprocal", x), 0))
    return op("Where", is_negative, op.constant(-1, np.int32), op.constant(0, np.int32))


def _bitwise_and(op: Builder, x: str, y: str) -> str | None:
    if op.dtype != np.int32 or not _takes_sign_bit(op.node):
        return None
    return op("Where", op("And", op("Less", x, 0), op("Less", y, 0)), _SIGN_BIT, 0)


def _translate_one_hot(graph: Any, node: Any, *_: Any) -> None:
    """A negative index sets nothing in TensorFlow, and counts from the end in ONNX."""
    op = Builder(graph, node)
    op.dtype = np.dtype(np.int64)
    indices, depth = (op("Cast", name, to=onnx.TensorProto.INT64) for name in node.input[:2])
    safe = op("Where", op("Less", indices, 0), depth, indices)
    graph.copy_shape(node.input[0], safe)
    graph.replace_inputs(node, [safe, depth, *node.input[2:]])
    OneHot.version_13(graph, node)


_REWRITES: dict[str, Callable[..., str | None]] = {
    "Bitcast": _bitcast,
    "BitwiseAnd": _bitwise_and,
    "Bucketize": _bucketize,
    "Erfc": lambda op, x: op("Sub", 1, op("Erf", x)),  # in Keras's GELU
    "Expm1": _expm1,
    "FloorDiv": _floor_div,
    "FloorMod": _floor_mod,
    "Log1p": _log1p,
}
