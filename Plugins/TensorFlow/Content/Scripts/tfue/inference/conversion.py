"""Converts a Keras model to ONNX, and checks the result against the model."""

import logging
import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
from tf2onnx import optimizer, tf_loader, tfonnx

from tfue.errors import TfueError
from tfue.inference.tracing import Arrays, Trace, trace
from tfue.packages.files import replace_file

OPSET = 15  # with IR version 8: old enough for the ONNX Runtime inside Unreal's NNE
TOLERANCE = 1e-3  # as a share of an output's largest value
_OPEN_DIMENSION = 32  # stands in for a dimension of any size; enough for five poolings

_converter_lock = threading.Lock()  # tf2onnx keeps its state in globals
logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)  # it logs its failures, with stacks; we raise them
onnxruntime.disable_telemetry_events()


@dataclass(frozen=True)
class Conversion:
    trace: Trace
    template: onnx.ModelProto  # takes the weights as inputs

    def contents(self, weights: Arrays | None = None) -> bytes:
        """An .onnx file with these weights, or else with those that were checked."""
        model = onnx.ModelProto()
        model.CopyFrom(self.template)
        values = dict(zip(self.trace.weights, weights, strict=True)) if weights else self.trace.weights
        for index, entry in reversed(list(enumerate(model.graph.input))):
            if entry.name in values:
                model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(values[entry.name]), entry.name))
                del model.graph.input[index]
        return model.SerializeToString()


def export_onnx(model: Any, path: str | os.PathLike[str], example: Any | None = None) -> Path:
    """Writes `model` to one .onnx file that needs no Python, after checking it against the model.

    `example` is a batch of inputs, which a model needs if it does not declare its own.
    If anything fails, a file that is already at `path` stays as it was.
    """
    conversion = convert(model, example)
    target = Path(path)
    try:
        replace_file(target, conversion.contents())
    except OSError as error:
        raise TfueError(f"Cannot write {target}: {error.strerror}.") from None
    return target


def require_keras_model(model: Any) -> None:
    if not (isinstance(model, tf.__internal__.tracking.Trackable) and hasattr(model, "fit")):
        raise TfueError(f"Expected a Keras model on the TensorFlow backend, but got a {type(model).__name__}.")


def convert(model: Any, example: Any | None) -> Conversion:
    require_keras_model(model)
    try:
        with _converter_lock:
            traced = trace(model, example)
            conversion = Conversion(traced, _translate(traced))
        _check(conversion, example)
    except Exception as error:  # TensorFlow, tf2onnx and ONNX Runtime share no narrower class
        raise TfueError(f"The model {model.name} cannot be converted to ONNX. {error}") from error
    return conversion


def open_session(contents: bytes, threads: int = 1) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised as well as logged
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # between calls, the cores are the game's
    return onnxruntime.InferenceSession(contents, options, providers=["CPUExecutionProvider"])


def _translate(traced: Trace) -> onnx.ModelProto:
    inputs, outputs = traced.input_tensors + list(traced.weights), traced.output_tensors
    names = dict(zip(traced.input_tensors + outputs, traced.inputs.names + traced.outputs.names, strict=True))
    with tf.Graph().as_default():
        simplified = tf_loader.tf_optimize(inputs, outputs, traced.graph)
    with tf.Graph().as_default() as graph, tf.device("/cpu:0"):
        tf.import_graph_def(simplified, name="")
        translated = tfonnx.process_tf_graph(
            graph,
            input_names=inputs,
            output_names=outputs,
            tensors_to_rename=names,
            opset=OPSET,
            custom_op_handlers={"Erfc": (_translate_erfc, [])},
            continue_on_error=True,  # leaves what it does not know in the graph, so that we can name it all
        )
    model = optimizer.optimize_graph(translated).make_model("")
    if unknown := sorted({node.op_type for node in model.graph.node if not onnx.defs.has(node.op_type, node.domain)}):
        raise TfueError(f"ONNX has no equivalent of the TensorFlow operations {', '.join(unknown)}.")
    return model


def _translate_erfc(graph: Any, node: Any, name: str, _: Any) -> None:
    """As 1 - erf(x). Keras's GELU uses it, and tf2onnx does not know it."""
    dtype = onnx.helper.tensor_dtype_to_np_dtype(graph.get_dtype(node.input[0]))
    one = graph.make_const(f"{name}/one", np.ones((), dtype))
    erf = graph.make_node("Erf", [node.input[0]])
    node.type = "Sub"
    graph.replace_inputs(node, [one.output[0], erf.output[0]])


def _check(conversion: Conversion, example: Any | None) -> None:
    """Compares with TensorFlow on the traced weights, since another thread may be training the model."""
    traced = conversion.trace
    inputs, names = traced.inputs, traced.outputs.names
    rows = list(map(_made_up, inputs.specs) if example is None else inputs.feed(example).values())
    ours = open_session(conversion.contents())
    with tf.Graph().as_default(), tf.compat.v1.Session() as theirs:
        tf.import_graph_def(traced.graph, name="")
        for size in (1, 5):
            batch = [array[np.arange(size) % len(array)] for array in rows]
            feed = dict(zip(traced.input_tensors, batch, strict=True)) | traced.weights
            expected = theirs.run(traced.output_tensors, feed)
            results = ours.run(names, dict(zip(inputs.names, batch, strict=True)))
            for name, result, wanted in zip(names, results, expected, strict=True):
                if not _agree(result, wanted):
                    raise TfueError(f'"{name}" comes out differently on ONNX Runtime. Is it random at inference?')


def _made_up(spec: Any) -> Any:
    shape = [5, *(size or _OPEN_DIMENSION for size in spec.shape[1:])]
    # Below 2, so that the values also serve as indices of an embedding.
    return np.random.default_rng(0).uniform(0, 1.99, shape).astype(spec.dtype.as_numpy_dtype)


def _agree(ours: Any, theirs: Any) -> bool:
    if ours.shape != np.shape(theirs):
        return False
    if ours.dtype.kind != "f":
        return np.array_equal(ours, theirs)
    scale = np.max(np.abs(theirs), where=np.isfinite(theirs), initial=1e-3)
    tolerance = max(TOLERANCE, 10 * float(np.finfo(ours.dtype).eps))
    return np.allclose(ours, theirs, rtol=0, atol=tolerance * scale, equal_nan=True)
