"""`@tfue.kept`: a loader whose value outlives plays and reloads."""

import functools
import inspect
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import PurePath
from types import CodeType, FunctionType
from typing import Any, ParamSpec, TypeVar

from tfue.errors import TfueError

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")

_CONSTANTS = (str, bytes, int, float, PurePath, type(None))


@dataclass
class _Kept:
    lock: threading.RLock = field(default_factory=threading.RLock)
    source: object = None
    values: dict[Hashable, Any] = field(default_factory=dict)


_loaders: dict[tuple[str, str], _Kept] = {}  # by file and name


def kept(loader: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
    """Runs the loader once for each set of arguments, and gives that value from then on, in later plays too.

    It runs again when its own code changes, or a constant or a function of its file that it uses. A method's `self`
    is no argument, so all components share the value.
    """
    function = inspect.unwrap(loader)
    if not isinstance(function, FunctionType) or function.__code__.co_flags & _RUNS_ONLY_ONCE:
        raise TfueError("@tfue.kept goes on a plain `def`. A generator or a coroutine could be used only once.")
    signature = inspect.signature(function)
    state = _loaders.setdefault((function.__code__.co_filename, function.__qualname__), _Kept())
    source = functools.cache(lambda: _describe_function(function, set()))  # Not yet: its file is still being run.

    @functools.wraps(loader)
    def load_once(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Value:
        key = _key_of(function, signature.bind(*arguments, **keywords))
        with state.lock:
            if state.source != source():
                state.source, state.values = source(), {}  # First, so that two models are never held at once.
            if key not in state.values:
                state.values[key] = loader(*arguments, **keywords)
            return state.values[key]

    return load_once


_RUNS_ONLY_ONCE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def _key_of(function: FunctionType, bound: inspect.BoundArguments) -> Hashable:
    bound.apply_defaults()
    has_owner = next(iter(bound.arguments), "") in ("self", "cls")
    captured = tuple(_describe_constant(cell.cell_contents) for cell in function.__closure__ or ())
    key = bound.args[has_owner:], tuple(sorted(bound.kwargs.items())), captured
    try:
        hash(key)
    except TypeError as error:
        raise TfueError(f"{function.__name__} is @tfue.kept, so its arguments must be hashable: {error}.") from None
    return key


def _describe_function(function: FunctionType, seen: set[FunctionType]) -> object:
    """Equal for two functions that do the same. Line numbers and comments are left out."""
    seen.add(function)
    names: set[str] = set()
    code = _describe_code(function.__code__, names)
    used = {}
    for name in sorted(names & function.__globals__.keys()):
        value = function.__globals__[name]
        value = getattr(value, "__wrapped__", value) if isinstance(value, FunctionType) else value
        if not (isinstance(value, FunctionType) and value.__globals__ is function.__globals__):
            used[name] = _describe_constant(value)
        elif value not in seen:
            used[name] = _describe_function(value, seen)
    return code, used, _describe_constant(function.__defaults__)


def _describe_code(code: CodeType, names: set[str]) -> object:
    names.update(code.co_names)
    constants = [_describe_code(each, names) if isinstance(each, CodeType) else repr(each) for each in code.co_consts]
    return code.co_code, code.co_names, constants


def _describe_constant(value: object) -> Hashable:
    """None for anything but plain data."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, tuple | list):
        return tuple(map(_describe_constant, value))
    return repr(value) if isinstance(value, _CONSTANTS) else None
