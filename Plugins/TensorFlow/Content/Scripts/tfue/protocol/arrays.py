"""Reads the arrays of numpy, TensorFlow, PyTorch and others as numpy arrays, without changing a value."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.protocol.forms import EncodingError
from tfue.protocol.frames import refuse_if_too_large

_PYTHON_NUMBERS = frozenset({float, int, bool})
_BYTES_OF_NUMBER: dict[type, int] = {float: 4, int: 8}
_MOST_DIMENSIONS = 32  # numpy 1's limit


def is_array(value: object) -> bool:
    return hasattr(type(value), "__array__") and not np.isscalar(value)


def is_ragged(value: object) -> bool:
    return hasattr(type(value), "nested_row_splits")  # tf.RaggedTensor


def is_sparse(value: object) -> bool:
    kind = type(value)
    if kind.__module__.startswith("scipy.sparse") or hasattr(kind, "dense_shape"):
        return True
    return hasattr(kind, "to_dense") and "sparse" in str(getattr(value, "layout", ""))


def as_numpy(value: Any) -> NDArray[Any]:
    """Shares the value's memory where it can. A masked array keeps its mask."""
    if type(value) is np.ndarray:
        return value
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.ma.isMaskedArray(value):
        return np.ma.MaskedArray(np.asarray(value), np.ma.getmask(value))
    if is_sparse(value):
        raise EncodingError("it is sparse. Make it dense, or return its indices and values")
    try:
        if hasattr(value, "detach"):  # PyTorch gives up no tensor that has a gradient or is on a GPU.
            value = value.detach().cpu()
            if value.is_floating_point() and value.element_size() < 4 and str(value.dtype) != "torch.float16":
                value = value.float()  # numpy has no bfloat16 or float8.
        return np.asarray(value)
    except Exception as error:  # Each library has its own.
        raise EncodingError(f"numpy cannot read this {type(value).__name__}: {error}") from None


def with_standard_type(array: NDArray[Any]) -> NDArray[Any]:
    """The same values in this machine's byte order, and in one of C's types if they are numbers."""
    dtype = array.dtype
    if dtype.type.__module__ == "ml_dtypes" and "complex" not in dtype.name:  # bfloat16, float8, int4
        return array.astype(np.float32 if "float" in dtype.name else np.int8)
    if dtype.type is np.longdouble:
        with np.errstate(over="ignore"):
            doubles = array.astype(np.float64)
        if not np.array_equal(doubles, array, equal_nan=True):
            raise EncodingError("it holds long doubles that float64 would round. Convert it with astype")
        return doubles
    return array if dtype.isnative else array.astype(dtype.newbyteorder("="))


def to_array(value: Any) -> NDArray[Any]:
    """An array of booleans, integers, or floats of 16 to 64 bits, which holds `value` exactly.

    The exception is that Python's own floats become float32, which is what Blueprint works in.
    """
    if type(value) is np.ndarray and value.dtype.char in "?bBhHiIlLqQefd" and value.dtype.isnative:
        return value
    try:
        refuse_if_too_large(_least_bytes(value))
        return _read(value) if hasattr(type(value), "__array__") else _stack(value)
    except EncodingError as error:
        raise EncodingError(f"the value cannot be sent as a tensor: {error}") from None


def _least_bytes(value: Any) -> int:
    """The first item at each depth stands for all, since a tensor is rectangular."""
    count = 1
    for _ in range(_MOST_DIMENSIONS):
        if not (isinstance(value, list | tuple | range) and value):
            break
        count, value = count * len(value), value[0]
    if not hasattr(type(value), "__array__"):
        return count * _BYTES_OF_NUMBER.get(type(value), 1)
    try:
        itemsize = min(getattr(value.dtype, "itemsize", 1), 4)
        return int(count * math.prod(value.shape) * itemsize)
    except Exception:  # Its shape is not known. Reading it decides.
        return 0


def _read(value: Any) -> NDArray[Any]:
    array = as_numpy(value)
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise EncodingError("it has masked entries, and a tensor has no mask. Give them a value with filled()")
    return _require_numbers(with_standard_type(np.asarray(array)))


def _stack(value: Any) -> NDArray[Any]:
    """From Python's numbers and sequences, which may hold arrays."""
    leaves: set[type] = set()
    try:
        array = _require_numbers(np.asarray(_with_arrays_read(value, leaves, _MOST_DIMENSIONS)))
    except ValueError:
        raise EncodingError("its rows differ in length. Pad them, or ask for the result as JSON") from None
    if array.dtype != np.float64 or np.float64 in leaves:
        return array
    if leaves and not any(issubclass(leaf, float | np.floating) for leaf in leaves):
        raise EncodingError("no one type of integer holds all its numbers")
    if int in leaves and np.abs(array).max() > 2**24 and any(map(_is_rounded_by_float32, np.array(value, object).flat)):
        raise EncodingError("it holds floats, and integers that float32 would round. Return an array of float64")
    try:
        with np.errstate(over="raise"):
            return array.astype(np.float32)
    except FloatingPointError:
        raise EncodingError("it holds a number that is too large for float32. Return an array of float64") from None


def _is_rounded_by_float32(number: object) -> bool:
    return isinstance(number, int) and int(np.float32(number)) != number


def _with_arrays_read(value: Any, leaves: set[type], depth_left: int) -> Any:
    """numpy alone would drop the masks of arrays in a list. Adds the type of each number to `leaves`."""
    if is_array(value):
        array = _read(value)
        leaves.add(array.dtype.type)
        return array
    if is_ragged(value):
        raise EncodingError("it is ragged. Pad it with to_tensor(), or ask for the result as JSON")
    if is_sparse(value):
        return as_numpy(value)
    if not isinstance(value, list | tuple):
        if isinstance(value, float):
            leaves.add(float)
        elif isinstance(value, np.generic):
            value = _read(value)
            leaves.add(value.dtype.type)
        return value
    if (kinds := set(map(type, value))) <= _PYTHON_NUMBERS:
        leaves |= kinds
        return value
    if not depth_left:
        raise EncodingError("it holds itself, or is nested too deeply")
    return [_with_arrays_read(item, leaves, depth_left - 1) for item in value]


def _require_numbers(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind in "buif":
        return array
    found = "text" if array.dtype.kind in "SUT" else str(array.dtype)
    if array.dtype.kind == "O":
        odd = next((item for item in array.flat if not isinstance(item, int | float)), 0)
        found = "text" if isinstance(odd, str | bytes) else type(odd).__name__
        found = "Python objects or integers of over 64 bits" if found == "int" else found
    raise EncodingError(f"a tensor holds numbers, not {found}")
