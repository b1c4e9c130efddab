"""`@tfue.kept`: a loader whose value outlives plays and reloads."""

import dis
import functools
import inspect
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

from tfue.api.fingerprints import Fingerprint, names_used_by
from tfue.errors import TfueError

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")

_RUNS_ONLY_ONCE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


@dataclass
class _Kept:
    lock: threading.RLock = field(default_factory=threading.RLock)
    source: object = None
    values: dict[Hashable, Any] = field(default_factory=dict)


_loaders: dict[tuple[str, str], _Kept] = {}  # by file and name


def kept(loader: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
    """Runs the loader once for each set of arguments, and gives that value from then on, in later plays too.

    It runs again when its own code changes, or the script's data, functions or classes that it uses. Of a method's
    `self`, only the attributes that it reads count, so components share the value.
    """
    function = inspect.unwrap(loader)
    if not isinstance(function, FunctionType) or function.__code__.co_flags & _RUNS_ONLY_ONCE:
        raise TfueError("@tfue.kept goes on a plain `def`. A generator or a coroutine could be used only once.")
    signature = inspect.signature(function)
    state = _loaders.setdefault((function.__code__.co_filename, function.__qualname__), _Kept())
    # At the first call, since its file is still being run.
    source = functools.cache(lambda: Fingerprint(keeps_foreign_objects=False).of(function))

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


def _key_of(function: FunctionType, bound: inspect.BoundArguments) -> Hashable:
    """The arguments, what a nested loader has captured, and the attributes that a method reads from its object."""
    bound.apply_defaults()
    arguments = dict(bound.arguments)
    owner = arguments.pop("self", None) or arguments.pop("cls", None)
    captured = [cell.cell_contents for cell in function.__closure__ or ()]
    names = names_used_by(function.__code__)
    surroundings = Fingerprint(keeps_foreign_objects=False)
    key = (
        Fingerprint(keeps_foreign_objects=True).of(arguments, names),
        surroundings.of(captured, names),
        owner and surroundings.of_members(owner, names - _attributes_set_by(function)),
    )
    try:
        hash(key)
    except TypeError as error:
        raise TfueError(
            f"{function.__name__} is @tfue.kept, so its arguments must be data or hashable: {error}."
        ) from None
    return key


def _attributes_set_by(function: FunctionType) -> set[str]:
    return {each.argval for each in dis.get_instructions(function) if each.opname == "STORE_ATTR"}
