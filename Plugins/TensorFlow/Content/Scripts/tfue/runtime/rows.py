"""Stacks the arguments of a batched method's calls, and splits its result into their rows."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.api.binary import Picture, Sound, Tensor
from tfue.errors import TfueError
from tfue.protocol.arrays import as_numpy
from tfue.protocol.values import is_array
from tfue.runtime.arguments import Arguments


def as_rows(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Arguments:
    """One call's arguments, with numbers as arrays."""
    return tuple(map(_as_row, arguments)), {name: _as_row(value) for name, value in keywords.items()}


def _as_row(value: Any) -> Any:
    if not isinstance(value, list | int | float):
        return value
    try:
        array = np.array(value)
    except (ValueError, OverflowError):  # It is ragged.
        return value
    return array if array.dtype.kind in "buif" else value


def form_of(call: Arguments) -> Hashable:
    """Equal for calls that can be stacked. JSON does not tell 1 from 1.0, so its numbers' types need not match."""

    def form(value: Any) -> object:
        if not isinstance(value, np.ndarray):
            return type(value)
        return value.shape, "number" if value.dtype in (np.int64, np.float64) else value.dtype

    positional, keywords = call
    return tuple(map(form, positional)), frozenset((name, form(value)) for name, value in keywords.items())


def call_stacked(method: Callable[..., Any], calls: Sequence[Arguments]) -> Any:
    """For calls of one form."""
    positional_rows, keyword_rows = zip(*calls, strict=True)
    positional = [_stack(column) for column in zip(*positional_rows, strict=True)]
    keywords = {name: _stack([row[name] for row in keyword_rows]) for name in keyword_rows[0]}
    return method(*positional, **keywords)


def call_alone(method: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """As a batch of one."""
    return split_rows(call_stacked(method, [as_rows(arguments, keywords)]), 1)[0]


def _stack(rows: Sequence[Any]) -> NDArray[Any]:
    return np.stack(rows) if isinstance(rows[0], np.ndarray) else np.fromiter(rows, object, len(rows))


def split_rows(result: Any, count: int, where: str = "result") -> Sequence[Any]:
    """An array stays one, so that all its rows can be encoded at once."""
    if result is None:
        return [None] * count
    if isinstance(result, Mapping):
        columns = {key: split_rows(each, count, f"{where}[{key!r}]") for key, each in result.items()}
        return [{key: column[index] for key, column in columns.items()} for index in range(count)]
    if isinstance(result, tuple):
        parts = [split_rows(each, count, f"{where}[{index}]") for index, each in enumerate(result)]
        return [[part[index] for part in parts] for index in range(count)]
    if isinstance(result, Tensor):
        return [Tensor(row) for row in split_rows(result.array, count, where)]
    rows: Any = as_numpy(result) if is_array(result) and not isinstance(result, Picture | Sound) else result
    if not (isinstance(rows, list) or (isinstance(rows, np.ndarray) and rows.ndim)):
        raise TfueError(f"It is batched, so its {where} must be an array or a list with a row for each caller.")
    if len(rows) != count:
        raise TfueError(f"It is batched, and was given {count} rows, but its {where} has {len(rows)}.")
    return rows  # type: ignore[return-value]
