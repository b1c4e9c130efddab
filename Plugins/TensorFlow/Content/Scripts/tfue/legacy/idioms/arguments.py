"""Functions that once took arguments which they now refuse. An adapter is called only after such a refusal."""

import sys
from collections.abc import Callable, Set
from typing import Any

import numpy as np

from tfue.legacy.idioms.expressions import number

Function = Callable[..., Any]


def _rows(value: Any) -> Any:
    """Rows of different lengths, as in a replay memory, made an array of objects."""
    if not isinstance(value, list | tuple):
        return value
    try:
        np.shape(value)
    except ValueError:
        return np.array(value, object)
    return value


def _numbers(value: Any) -> Any:
    return list(map(_numbers, value)) if isinstance(value, list | tuple) else number(value)


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float | np.floating) and value.is_integer() else value


def _with_uneven_rows(function: Function, *arguments: Any, **options: Any) -> Any:
    return function(*map(_rows, arguments), **{name: _rows(value) for name, value in options.items()})


def _array(function: Function, object: Any, dtype: Any = None, **options: Any) -> Any:
    if options.get("copy") is False:  # It meant "only if needed".
        options["copy"] = None
    try:
        return function(object, dtype, **options)
    except ValueError:
        return function(_rows(object) if dtype is None else _numbers(object), dtype, **options)


def _reshape(function: Function, a: Any, newshape: Any, *arguments: Any, **options: Any) -> Any:
    return function(_rows(a), newshape, *arguments, **options)


def _stack(function: Function, arrays: Any, *arguments: Any, **options: Any) -> Any:
    return function(list(map(_rows, arrays)), *arguments, **options)


def _fromstring(function: Function, string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
    if sep:
        raise ValueError
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()


def _linspace(function: Function, start: Any, stop: Any, num: float = 50, *arguments: Any, **options: Any) -> Any:
    return function(start, stop, int(num), *arguments, **options)


def _set_printoptions(function: Function, *arguments: Any, threshold: Any, **options: Any) -> Any:
    return function(*arguments, threshold=sys.maxsize, **options)  # NaN, or its name, stood for no limit.


def _with_whole_numbers(function: Function, *arguments: Any) -> Any:
    return function(*map(_whole, arguments))


def _sample(function: Function, population: Any, k: int) -> Any:
    return function(tuple(population) if isinstance(population, Set) else population, k)


def _loads(function: Function, s: Any, /, *, encoding: object, **options: Any) -> Any:
    return function(s, **options)


def _load(function: Function, fp: Any, /, *, encoding: object, **options: Any) -> Any:
    fp.seek(0)  # The refused call has read it.
    return function(fp, **options)


ADAPTERS: dict[str, dict[str, Function]] = {
    "json": {"loads": _loads, "load": _load},
    "numpy": {
        **dict.fromkeys(("array", "asanyarray", "asarray"), _array),
        **dict.fromkeys(("append", "copy", "delete", "ravel", "save", "savez", "savez_compressed"), _with_uneven_rows),
        **dict.fromkeys(("shape", "size", "squeeze", "transpose"), _with_uneven_rows),
        **dict.fromkeys(("column_stack", "concatenate", "dstack", "hstack", "stack", "vstack"), _stack),
        "fromstring": _fromstring,
        "linspace": _linspace,
        "reshape": _reshape,
        "set_printoptions": _set_printoptions,
    },
    "numpy.random": dict.fromkeys(("choice", "permutation"), _with_uneven_rows),
    "random": {"randint": _with_whole_numbers, "randrange": _with_whole_numbers, "sample": _sample},
}
