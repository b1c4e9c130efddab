"""What a rewritten module calls. For anything but the old idiom, each leaves the expression's meaning as it is."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SMALL_INTEGERS = frozenset((np.int8, np.int16, np.uint8, np.uint16))


def _itemset(array: NDArray[Any], *arguments: Any) -> None:
    *index, value = arguments
    if len(index) > 1 or (index and isinstance(index[0], tuple)):
        array[tuple(index) if len(index) > 1 else index[0]] = value
    else:
        array.flat[index[0] if index else 0] = value


# Each is another method's name, or a function of the array.
REMOVED_METHODS: dict[str, str | Callable[..., Any]] = {
    "as_matrix": "to_numpy",
    "fromstring": "frombytes",
    "getiterator": "iter",
    "isAlive": "is_alive",
    "itemset": _itemset,
    "newbyteorder": lambda array, order="S": array.view(array.dtype.newbyteorder(order)),
    "ptp": np.ptp,
    "tostring": "tobytes",
}


def method(owner: object, name: str) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        successor = REMOVED_METHODS[name]
        if isinstance(successor, str) and hasattr(owner, successor):
            return getattr(owner, successor)
        if callable(successor) and isinstance(owner, np.ndarray | np.generic):
            return functools.partial(successor, owner)
        raise


def number(value: Any) -> Any:
    """An array of one element, whatever its shape, once passed for that element."""
    array = value.numpy() if type(value).__name__ == "EagerTensor" else value
    return array.flat[0] if isinstance(array, np.ndarray) and array.size == 1 else value


def widened(left: Any, right: Any) -> Any:
    """The right operand. A small numpy integer and a Python one gave an int64, where today the result wraps around."""
    is_mixed = (
        type(right) in _SMALL_INTEGERS if type(left) is int else type(right) is int and type(left) in _SMALL_INTEGERS
    )
    return np.int64(right) if is_mixed else right


def _widening(operate: Callable[[Any, Any], Any]) -> Callable[["LeftOperand", Any], Any]:
    return lambda left, right: operate(left.value, widened(left.value, right))


class LeftOperand:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    __add__, __sub__, __mul__ = _widening(operator.add), _widening(operator.sub), _widening(operator.mul)
    __pow__, __lshift__ = _widening(operator.pow), _widening(operator.lshift)


def assignable(target: Any) -> Any:
    return _Elements(target) if isinstance(target, np.ndarray) else target


class _Elements:
    __slots__ = ("_array",)

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array

    def __getitem__(self, index: Any) -> Any:
        return self._array[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        try:
            self._array[index] = value
        except (TypeError, ValueError):
            if number(value) is value:
                raise
            self._array[index] = number(value)


class Format:
    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __mod__(self, values: Any) -> str:
        try:
            return self._text % values
        except TypeError:
            return self._text % (tuple(map(number, values)) if isinstance(values, tuple) else (number(values),))
