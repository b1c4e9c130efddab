"""A Keras model's forward pass as a TensorFlow graph whose weights are inputs."""

from collections.abc import Collection
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from tfue.inference.keras_models import KerasModel, using_weights
from tfue.inference.models import Graph
from tfue.inference.signature import Arrays, Inputs, Spec, flatten, map_leaves
from tfue.inference.tensorflow_operations import translate
from tfue.inference.tensorflow_weights import Variables


class KerasOnTensorFlow(KerasModel):
    def build(self, inputs: Inputs, arrays: Arrays) -> None:
        self._refuse_state()
        if not self.original.built or not (inputs.specs or self.original.weights):
            self.original(inputs.pack([tf.constant(array) for array in arrays]), training=False)

    def watch_weights(self) -> Variables:
        self._weights = list(self.original.weights)
        # Keras 3 wraps TensorFlow's variables.
        return Variables(each if isinstance(each, tf.Variable) else each.value for each in self._weights)

    def call(self, inputs: Inputs, arrays: Arrays, weights: Arrays) -> Any:
        values = {id(weight): value for weight, value in zip(self._weights, weights, strict=False)}
        with tf.device("/cpu:0"), using_weights(self.original, values):  # A GPU may round to 10 bits.
            outputs = self.original(inputs.pack([tf.constant(array) for array in arrays]), training=False)
            return map_leaves(_to_numpy, outputs)

    def trace(self, inputs: Inputs, specs: list[Spec], arrays: Arrays, names: list[str], weights: Variables) -> Graph:
        @tf.function(input_signature=[tf.TensorSpec(*spec, f"input_{index}") for index, spec in enumerate(specs)])
        def call(*tensors: Any) -> Any:
            return flatten(self.original(inputs.pack(tensors), training=False))

        with using_weights(self.original, {}):
            function = call.get_concrete_function()
        frozen = convert_variables_to_constants_v2(function, lower_control_flow=False, aggressive_inlining=True)
        graph = frozen.graph.as_graph_def(add_shapes=True)
        by_handle = {
            id(variable.handle): index
            for variable, index in zip(function.variables, weights.add(function.variables), strict=True)
        }
        read = {tensor.name: by_handle[id(key)] for key, tensor in function.graph.captures if id(key) in by_handle}
        fed = {name: read[name] for name in _unfreeze(graph, read)}
        template = translate(graph, _by_name(frozen.inputs, inputs.names), _by_name(frozen.outputs, names), fed)
        return Graph(template, fed, set(range(len(weights.values))) - set(read.values()))


class KerasInSession(KerasModel):
    """For a TensorFlow 1 script. It has no eager call, so a graph for each shape of input stands in for that."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._graphs: dict[tuple[Spec, ...], tuple[list[Any], Any]] = {}

    def build(self, inputs: Inputs, arrays: Arrays) -> None:
        from tf_keras.src import backend

        self._refuse_state()
        if not self.original.built:
            self.original(inputs.pack([tf.constant(array) for array in arrays]), training=False)
        self._session = backend.get_session(self.original.weights)

    def watch_weights(self) -> Variables:
        self._graphs.clear()
        return Variables(self.original.weights, self._session)

    def call(self, inputs: Inputs, arrays: Arrays, weights: Arrays) -> Any:
        specs = tuple(Spec((None, *array.shape[1:]), array.dtype) for array in arrays)
        sources, outputs = self._apply(inputs, specs)
        return map_leaves(_to_numpy, self._session.run(outputs, dict(zip(sources, arrays, strict=True))))

    def trace(self, inputs: Inputs, specs: list[Spec], arrays: Arrays, names: list[str], weights: Variables) -> Graph:
        sources, outputs = self._apply(inputs, tuple(specs))
        ends = flatten(outputs)
        whole = self._session.graph.as_graph_def(add_shapes=True)
        kept = [end.op.name for end in ends]
        graph = tf.compat.v1.graph_util.convert_variables_to_constants(self._session, whole, kept)
        others = self._session.graph.get_collection(tf.compat.v1.GraphKeys.GLOBAL_VARIABLES)
        variables = {variable.name: variable for variable in (*others, *self.original.weights)}
        read = _unfreeze(graph, variables)
        fed = dict(zip(read, weights.add(variables[name] for name in read), strict=True))
        return Graph(translate(graph, _by_name(sources, inputs.names), _by_name(ends, names), fed), fed, set())

    def _apply(self, inputs: Inputs, specs: tuple[Spec, ...]) -> tuple[list[Any], Any]:
        if specs not in self._graphs:
            with self._session.graph.as_default():
                sources = [tf.compat.v1.placeholder(spec.dtype, spec.shape) for spec in specs]
                outputs = map_leaves(tf.identity, self.original(inputs.pack(sources), training=False))
            self._graphs[specs] = sources, outputs
        return self._graphs[specs]


def _to_numpy(tensor: Any) -> Any:
    """With strings as ONNX Runtime gives them."""
    array = np.asarray(tensor)
    return np.vectorize(bytes.decode, [object])(array) if array.dtype.kind in "OS" else array


def _by_name(tensors: list[Any], names: list[str]) -> dict[str, str]:
    return {tensor.name: name for tensor, name in zip(tensors, names, strict=True)}


def _unfreeze(graph: Any, variables: Collection[str]) -> list[str]:
    """Freezing left a constant in each variable's place. As an input, it can change with no new conversion."""
    found = []
    for node in graph.node:
        if f"{node.name}:0" in variables:
            found.append(f"{node.name}:0")
            node.op = "Placeholder"
            node.attr["shape"].shape.CopyFrom(node.attr["value"].tensor.tensor_shape)
            del node.attr["value"]
    return found
