"""Maps the nested inputs and outputs of a model to the flat, named ones of ONNX."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfue.errors import TfueError
from tfue.protocol.arrays import as_numpy, with_standard_type

Arrays = list[NDArray[Any]]

_FLOAT32_WHOLE_NUMBERS = 1 << 24  # It holds all up to here.


class InputError(TfueError):
    """An input does not fit the model, converted or not."""


class Spec(NamedTuple):
    """What a graph takes for one input. None is a dimension of any size."""

    shape: tuple[int | None, ...]
    dtype: np.dtype[Any]

    def accepts(self, array: NDArray[Any]) -> bool:
        if array.dtype != self.dtype or array.ndim != len(self.shape):
            return False
        return all(size in (None, given) for size, given in zip(self.shape, array.shape, strict=True))


def flatten(nested: Any) -> list[Any]:
    """The leaves, with a dict's in the order of its sorted keys. None is no leaf."""
    if isinstance(nested, Mapping):
        return [leaf for key in sorted(nested) for leaf in flatten(nested[key])]
    if isinstance(nested, list | tuple):
        return [leaf for item in nested for leaf in flatten(item)]
    return [] if nested is None else [nested]


def packer(nested: Any, indices: Iterator[int] | None = None) -> Callable[[Sequence[Any]], Any]:
    """The inverse of `flatten`. The frameworks' own take longer than a small model does."""
    indices = indices or count()
    if isinstance(nested, Mapping):
        parts = {key: packer(nested[key], indices) for key in sorted(nested)}
        parts = {key: parts[key] for key in nested}
        return lambda leaves: {key: part(leaves) for key, part in parts.items()}
    if isinstance(nested, list | tuple):
        items = [packer(item, indices) for item in nested]
        make = getattr(type(nested), "_make", tuple if isinstance(nested, tuple) else list)
        return lambda leaves: make([item(leaves) for item in items])
    return (lambda _: None) if nested is None else operator.itemgetter(next(indices))


def map_leaves(function: Callable[[Any], Any], nested: Any) -> Any:
    return packer(nested)([function(leaf) for leaf in flatten(nested)])


def names_of(nested: Any, layer_names: Sequence[str], default: str) -> list[str]:
    size = len(flatten(nested))
    if isinstance(nested, Mapping) and len(nested) == size and all(len(flatten(part)) == 1 for part in nested.values()):
        return [str(key) for key in sorted(nested)]
    if size == 1:
        return [default]  # Keras numbers its own names by how many layers the process has made
    return list(layer_names) if len(set(layer_names)) == size else [f"{default}_{index}" for index in range(size)]


class Inputs:
    """How a model's inputs are nested: as it declares them, or else as `example` has them."""

    def __init__(self, declared: Any | None, example: Any | None) -> None:
        if declared is None and example is None:
            raise TfueError("It does not declare its inputs. Pass a batch of them as `example`.")
        tensors = flatten(declared)
        nested = _nesting_of(example) if declared is None else declared
        self.names = names_of(nested, [tensor.name.partition(":")[0] for tensor in tensors], "input")
        self.pack = packer(nested)
        self.specs = [Spec(_shape_of(tensor), _numpy_type(tensor.dtype)) for tensor in tensors]
        """Empty if it declares none."""
        self._structure = self.pack(self.names)

    def __str__(self) -> str:
        if not self.specs:
            return ", ".join(self.names)
        return ", ".join(f"{name} with shape {spec.shape}" for name, spec in zip(self.names, self.specs, strict=True))

    def read(self, given: Any) -> Arrays:
        """`given` as arrays in order, of the declared types or else of their own."""
        try:
            leaves = _leaves(self._structure, given)
            return list(map(_as_declared, leaves, self.specs) if self.specs else map(_as_it_is, leaves))
        except (KeyError, IndexError, TypeError, ValueError, OverflowError, TfueError) as error:
            raise InputError(f"The model takes {self}. What it was given does not fit: {error!r}") from None

    def are_lists(self, given: Any) -> tuple[bool, ...]:
        """Which inputs are plain numbers, which have no type of their own."""
        return tuple(not _has_type(leaf) for leaf in _leaves(self._structure, given))


def _leaves(names: Any, given: Any) -> list[Any]:
    if isinstance(names, str):
        return [given]
    if names is None:
        if given is not None:
            raise ValueError("an input is given that the first call left as None")
        return []
    if isinstance(names, dict):
        pairs = [(names[key], given[key]) for key in sorted(names)]
    elif isinstance(given, dict):  # Keras takes a dict of names in place of a list
        pairs = [(name, given[name]) for name in names]
    else:
        pairs = list(zip(names, given if isinstance(given, list | tuple) else [given], strict=True))
    return [leaf for pair in pairs for leaf in _leaves(*pair)]


def _nesting_of(example: Any) -> Any:
    """A dict, or a list of batches, is several inputs. A list of numbers or of rows is one."""
    if isinstance(example, Mapping):
        return {key: _nesting_of(value) for key, value in example.items()}
    if isinstance(example, list | tuple) and _are_several(example):
        return (list if isinstance(example, list) else tuple)(_nesting_of(part) for part in example)
    return None if example is None else "one"


def _are_several(parts: Sequence[Any]) -> bool:
    if any(getattr(part, "ndim", 0) > 1 or part is None or isinstance(part, Mapping) for part in parts):
        return True
    return isinstance(parts, tuple) and any(getattr(part, "ndim", 0) for part in parts)


def _has_type(value: Any) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return hasattr(value, "dtype")


def _shape_of(tensor: Any) -> tuple[int | None, ...]:
    """In TensorFlow 1, a shape's items are objects."""
    return tuple(tensor.shape.as_list() if hasattr(tensor.shape, "as_list") else tensor.shape)


def _numpy_type(dtype: Any) -> np.dtype[Any]:
    name = getattr(dtype, "name", dtype)
    return np.dtype(object if name == "string" else name)


def _as_array(value: Any) -> NDArray[Any]:
    if isinstance(value, list | tuple):
        return np.asarray(value)
    array = as_numpy(value)
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise ValueError("it has masked entries")
    return with_standard_type(np.asarray(array))


def _as_declared(value: Any, spec: Spec) -> NDArray[Any]:
    array = _as_array(value)
    if array.dtype == spec.dtype:
        return array
    if spec.dtype.kind != "O" and array.dtype.kind not in "buif":
        raise ValueError(f"it holds {array.dtype}, not numbers")
    if spec.dtype.kind not in "bui":
        return array.astype(spec.dtype)
    with np.errstate(invalid="ignore"):
        cast = array.astype(spec.dtype)
    if not np.array_equal(cast, array):
        raise ValueError(f"{spec.dtype} cannot hold {array[cast != array][0]}")
    return cast


def _as_it_is(value: Any) -> NDArray[Any]:
    """Plain whole numbers are int32 if float32 holds them too, and else int64."""
    array = _as_array(value)
    if array.dtype.kind in "OSU":
        return array.astype(object)
    if array.dtype.kind in "ui" and not _has_type(value) and np.all(np.abs(array) <= _FLOAT32_WHOLE_NUMBERS):
        return array.astype(np.int32)
    return array
