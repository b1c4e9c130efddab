"""`@tfue.batched`: one call for a crowd."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from tfue.errors import TfueError

Method = TypeVar("Method", bound=Callable[..., Any])

_MARK = "_tfue_is_batched"


def batched(method: Method) -> Method:
    """On an input hook or a custom function: a frame's calls from all of the script's components arrive as one.

    Each argument is stacked along a new first axis. Return one row for each caller: an array or a list, or a dict or
    tuple of those. The components then share one worker thread, and `self` is the first caller's object.
    """
    kinds = (inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction)
    if any(is_kind(method) for is_kind in kinds):
        raise TfueError(f"{method.__name__} is @tfue.batched, so it must be a plain `def` that returns its rows.")
    setattr(getattr(method, "__func__", method), _MARK, True)
    return method


def is_batched(method: object) -> bool:
    return getattr(method, _MARK, False) is True
