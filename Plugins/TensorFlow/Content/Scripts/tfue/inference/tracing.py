"""A Keras model's forward pass as a TensorFlow graph whose weights are inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from tfue.errors import TfueError
from tfue.inference.signature import Inputs, Outputs

Arrays = list[NDArray[Any]]


@dataclass(frozen=True)
class Trace:
    graph: Any  # a GraphDef
    inputs: Inputs
    outputs: Outputs
    input_tensors: list[str]
    output_tensors: list[str]
    weights: dict[str, NDArray[Any]]  # as they were when traced, by the tensor that stands for each in `graph`
    current_weights: Callable[[], Arrays]  # in the same order
    is_outdated: Callable[[], bool] = lambda: False
    """A weight has changed that the graph holds as a constant, as it does a Normalization layer's statistics."""


def trace(model: Any, example: Any | None) -> Trace:
    if any(getattr(layer, "stateful", False) for layer in model.layers):
        raise TfueError("A stateful RNN keeps its state between calls. Pass the state in and out instead.")
    inputs = Inputs(model, example)
    if not model.built:
        model(inputs.pack([tf.constant(array) for array in inputs.feed(example).values()]))
    return _trace_function(model, inputs) if tf.executing_eagerly() else _trace_in_session(model, inputs)


def _trace_function(model: Any, inputs: Inputs) -> Trace:
    updates = keras.StatelessScope()  # keeps assignments out of the graph: an RNN's dropout makes some even now

    @tf.function(input_signature=inputs.specs)
    def call(*tensors: Any) -> Any:
        with updates:
            return model(inputs.pack(tensors), training=False)

    function = call.get_concrete_function()
    if any(updates.get_current_value(weight) is not None for weight in model.weights):
        raise TfueError("It changes its own weights on each call.")
    frozen = convert_variables_to_constants_v2(function, lower_control_flow=False, aggressive_inlining=True)
    graph = frozen.graph.as_graph_def(add_shapes=True)
    by_handle = {id(variable.handle): variable for variable in function.variables}
    variables = {tensor.name: by_handle[id(key)] for key, tensor in function.graph.captures if id(key) in by_handle}
    weights = _unfreeze(graph, variables)
    unread = [(weight, weight.numpy()) for weight in model.non_trainable_weights if id(weight.handle) not in by_handle]
    return Trace(
        graph,
        inputs,
        Outputs(model, function.structured_outputs),
        [tensor.name for tensor in frozen.inputs],
        [tensor.name for tensor in frozen.outputs],
        weights,
        lambda: [variables[name].numpy() for name in weights],
        lambda: not all(np.array_equal(weight.numpy(), traced) for weight, traced in unread),
    )


def _trace_in_session(model: Any, inputs: Inputs) -> Trace:
    """For a TensorFlow 1 script, whose weights are in a session."""
    from tf_keras.src import backend

    session = backend.get_session(model.weights)
    with session.graph.as_default():
        sources = [tf.compat.v1.placeholder(spec.dtype, spec.shape) for spec in inputs.specs]
        outputs = tf.nest.map_structure(tf.identity, model(inputs.pack(sources), training=False))
    ends = tf.nest.flatten(outputs)
    whole = session.graph.as_graph_def(add_shapes=True)
    graph = tf.compat.v1.graph_util.convert_variables_to_constants(session, whole, [end.op.name for end in ends])
    variables = {weight.name: weight for weight in model.weights}
    weights = _unfreeze(graph, variables)
    return Trace(
        graph,
        inputs,
        Outputs(model, outputs),
        [tensor.name for tensor in sources],
        [tensor.name for tensor in ends],
        weights,
        lambda: session.run([variables[name] for name in weights]),
    )


def _unfreeze(graph: Any, variables: dict[str, Any]) -> dict[str, NDArray[Any]]:
    """Freezing left a constant in each variable's place. As an input, it can change with no new conversion."""
    weights = {}
    for node in graph.node:
        if f"{node.name}:0" in variables:
            value = node.attr["value"].tensor
            weights[f"{node.name}:0"] = tf.make_ndarray(value)
            node.op = "Placeholder"
            node.attr["shape"].shape.CopyFrom(value.tensor_shape)
            del node.attr["value"]
    return weights
