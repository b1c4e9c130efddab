"""`@tfue.kept`: a loader whose value outlives plays and reloads."""

import functools
import inspect
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

from tfue.api.attribute_reads import AttributeReads
from tfue.api.fingerprints import Fingerprint, edit_times, is_own_function
from tfue.api.references import captured_by, names_used_by
from tfue.errors import TfueError

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")

_RUNS_ONLY_ONCE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_OWNER_NAMES = ("self", "cls")


@dataclass
class _Kept:
    lock: threading.RLock = field(default_factory=threading.RLock)
    source: object = None
    code: object = None
    """The loader's, which is another object after each import."""
    values: dict[Hashable, Any] = field(default_factory=dict)
    """Those that have been used since the last import."""
    earlier_values: dict[Hashable, Any] = field(default_factory=dict)
    """Those of the import before it. Older ones are dropped, or a model would pile up each time it is retrained."""


_loaders: dict[tuple[str, str, int], _Kept] = {}  # by file, name and, for a lambda, line


def kept(loader: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
    """Runs the loader once for each set of arguments, and gives that value from then on, in later plays too.

    It runs again when its own code changes, or the script's data, functions or classes that it uses. Of a method's
    `self`, only the attributes that it reads count, so components share the value.
    """
    function = inspect.unwrap(loader)
    if not isinstance(function, FunctionType) or function.__code__.co_flags & _RUNS_ONLY_ONCE:
        raise TfueError("@tfue.kept goes on a plain `def`. A generator or a coroutine could be used only once.")
    code = function.__code__
    line = code.co_firstlineno if function.__name__ == "<lambda>" else 0
    state = _loaders.setdefault((code.co_filename, function.__qualname__, line), _Kept())
    inputs = _Inputs(loader, function)

    @functools.wraps(loader)
    def load_once(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Value:
        key = inputs.key_of(arguments, keywords)
        with state.lock:
            if state.code is not code:
                state.code, state.earlier_values, state.values = code, state.values, {}
            if state.source != inputs.source:  # First, so that the old model and the new are never held at once.
                state.source, state.earlier_values, state.values = inputs.source, {}, {}
            if key in state.earlier_values:
                state.values[key] = state.earlier_values.pop(key)
            elif key not in state.values:
                state.values[key] = loader(*arguments, **keywords)
            return state.values[key]

    return load_once


class _Inputs:
    """Describes all that a loader's value depends on. What modules hold is read once, as it may be large."""

    def __init__(self, loader: Callable[..., Any], function: FunctionType) -> None:
        """`function` is the loader without its decorators."""
        self._decorated = loader if loader is not function and is_own_function(loader) else None
        self._function = function
        self._signature = inspect.signature(function)
        self._names = names_used_by(function.__code__)
        self._edits = edit_times()
        self._of_method = functools.cache(lambda method: Fingerprint(self._edits).of_global(method))

    @functools.cached_property
    def source(self) -> Hashable:
        """At the first call, since the loader's file is still being run when it is decorated."""
        fingerprint = Fingerprint(self._edits)
        return fingerprint.of_definition(self._function), fingerprint.of_global(self._decorated)

    def key_of(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Hashable:
        """The arguments, what a nested loader has captured, and the attributes that a method reads from its object."""
        bound = self._signature.bind(*arguments, **keywords)
        defaults = self._signature.parameters.keys() - bound.arguments.keys()
        bound.apply_defaults()
        fingerprint = Fingerprint(self._edits)
        parts = []
        for name, value in (captured_by(self._function) | bound.arguments).items():
            if name in _OWNER_NAMES:
                parts += self._of_attributes(value, name, fingerprint)
            elif name in defaults:
                parts.append(fingerprint.of_global(value, self._names))
            else:
                parts.append(fingerprint.of(value, self._names))
        try:
            hash(key := tuple(parts))
        except TypeError as error:
            raise TfueError(
                f"{self._function.__name__} is @tfue.kept, so its arguments and the attributes that it reads must be "
                f"data or hashable: {error}."
            ) from None
        return key

    def _of_attributes(self, owner: object, variable: str, fingerprint: Fingerprint) -> list[Hashable]:
        kind = owner if isinstance(owner, type) else type(owner)
        instance_attributes = () if owner is kind else getattr(owner, "__dict__", ())
        described: list[Hashable] = []
        for name in sorted(AttributeReads(kind, self._function, variable).names):
            member = inspect.getattr_static(owner, name, None)
            if name in ("__name__", "__qualname__"):
                described.append((name, getattr(kind, name)))
            elif name in instance_attributes or inspect.ismemberdescriptor(member):
                described.append((name, fingerprint.of(getattr(owner, name, None), self._names)))
            else:  # With those that it overrides, which `super` may reach.
                definers = [each for each in kind.__mro__ if name in vars(each)]
                described += (self._of_class_member(each, name, fingerprint) for each in definers)
        return described

    def _of_class_member(self, kind: type, name: str, fingerprint: Fingerprint) -> Hashable:
        member = vars(kind)[name]
        if isinstance(member, FunctionType):
            return name, self._of_method(member)
        # Only the class tells two subclasses' objects from a package apart.
        return kind.__qualname__, name, fingerprint.of_global(member, self._names)
