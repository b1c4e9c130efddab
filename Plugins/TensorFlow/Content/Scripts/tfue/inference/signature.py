"""Maps the nested inputs and outputs of a Keras model to the flat, named ones of ONNX."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from tfue.errors import TfueError


def declared_inputs(model: Any) -> Any | None:
    """The model's symbolic inputs, nested as it takes them. A subclassed or unbuilt model has none."""
    flat = getattr(model, "inputs", None)
    return getattr(model, "input", flat[0]) if flat else None


class Inputs:
    def __init__(self, model: Any, example: Any | None) -> None:
        tensors = declared_inputs(model)
        names = [tensor.name.partition(":")[0] for tensor in tf.nest.flatten(tensors)] if tensors is not None else []
        if tensors is None:
            if example is None:
                raise TfueError("It does not declare its inputs. Pass a batch of them as `example`.")
            tensors = _example_arrays(example)
        self.names = _names(tensors, names, "input")
        self.specs = [
            tf.TensorSpec([None, *tensor.shape[1:]], tensor.dtype, f"input_{index}")
            for index, tensor in enumerate(tf.nest.flatten(tensors))
        ]
        self._structure = tf.nest.pack_sequence_as(tensors, self.names)
        self._dtypes = {name: spec.dtype.as_numpy_dtype for name, spec in zip(self.names, self.specs, strict=True)}

    def __str__(self) -> str:
        return ", ".join(f"{name} with shape {spec.shape}" for name, spec in zip(self.names, self.specs, strict=True))

    def pack(self, tensors: Sequence[Any]) -> Any:
        return tf.nest.pack_sequence_as(self._structure, tensors)

    def feed(self, given: Any) -> dict[str, Any]:
        """`given` as arrays of the right types, by name, in order."""
        try:
            return self._feed(self._structure, given)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise TfueError(f"The model takes {self}. What it was given does not fit: {error!r}") from None

    def _feed(self, names: Any, given: Any) -> dict[str, Any]:
        if isinstance(names, str):
            return {names: np.asarray(given, self._dtypes[names])}
        if isinstance(names, dict):
            pairs = [(names[key], given[key]) for key in sorted(names)]
        elif isinstance(given, dict):  # Keras takes a dict of names in place of a list
            pairs = [(name, given[name]) for name in names]
        else:
            pairs = list(zip(names, given if isinstance(given, list | tuple) else [given], strict=True))
        return {name: array for pair in pairs for name, array in self._feed(*pair).items()}


class Outputs:
    def __init__(self, model: Any, tensors: Any) -> None:
        self.names = _names(tensors, getattr(model, "output_names", None) or [], "output")
        self.pack = _packer(tf.nest.pack_sequence_as(tensors, range(len(self.names))))


def _packer(indices: Any) -> Callable[[list[Any]], Any]:
    """Like tf.nest.pack_sequence_as, which takes longer than a small model does."""
    if isinstance(indices, int):
        return operator.itemgetter(indices)
    if isinstance(indices, Mapping):
        parts = {key: _packer(value) for key, value in indices.items()}
        return lambda arrays: {key: part(arrays) for key, part in parts.items()}
    if type(indices) in (list, tuple):
        items = [_packer(value) for value in indices]
        return lambda arrays: type(indices)([item(arrays) for item in items])
    return partial(tf.nest.pack_sequence_as, indices)


def _names(tensors: Any, keras_names: list[str], default: str) -> list[str]:
    count = len(tf.nest.flatten(tensors))
    if isinstance(tensors, Mapping) and len(tensors) == count:
        return sorted(tensors)
    if count == 1:
        return [default]  # Keras numbers its own names by how many layers the process has made
    return list(keras_names) if len(set(keras_names)) == count else [f"{default}_{index}" for index in range(count)]


def _example_arrays(example: Any) -> Any:
    """A dict, or a list of arrays, is several inputs. A list of numbers is one. Floats are float32, as in Keras."""
    if isinstance(example, Mapping):
        return {key: _example_arrays(value) for key, value in example.items()}
    if isinstance(example, list | tuple) and all(getattr(part, "ndim", 0) > 1 for part in example):
        return [_example_arrays(part) for part in example]
    array = np.asarray(example)
    is_float = array.dtype.kind == "f" or not hasattr(example, "dtype")  # JSON may write 1.0 as 1
    return array.astype(np.float32) if is_float else array
