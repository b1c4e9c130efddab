"""`@tfue.kept`: a loader whose value outlives plays and reloads."""

import functools
import inspect
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

from tfue.api.fingerprints import Fingerprint, edit_times, is_own_function, wrapped_by
from tfue.api.references import captured_by, names_used_by, uses_of
from tfue.errors import TfueError

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")

_RUNS_ONLY_ONCE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_OWNER_NAMES = ("self", "cls")
_ABSENT = object()


@dataclass
class _Kept:
    lock: threading.RLock = field(default_factory=threading.RLock)
    source: object = None
    values: dict[Hashable, Any] = field(default_factory=dict)
    code: object = None
    """The loader's, which is another object after each import."""
    last_imports: dict[Hashable, int] = field(default_factory=dict)
    """For each key that holds a package's object, the import in which it was last used."""
    imports: int = 0

    def begin_import(self, code: object) -> None:
        """A package's object is often made anew in each play, so what was kept for the old one must not pile up."""
        for key in [key for key, last in self.last_imports.items() if last < self.imports]:
            del self.last_imports[key]
            self.values.pop(key, None)
        self.code = code
        self.imports += 1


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
    edits = edit_times()
    # At the first call, since its file is still being run.
    source = functools.cache(lambda: Fingerprint(edits).of_definition(function))

    @functools.wraps(loader)
    def load_once(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Value:
        fingerprint = Fingerprint(edits)
        key = _key_of(function, signature.bind(*arguments, **keywords), fingerprint)
        with state.lock:
            if state.code is not function.__code__:
                state.begin_import(function.__code__)
            if state.source != source():
                state.source, state.values = source(), {}  # First, so that two models are never held at once.
            if fingerprint.has_foreign_objects:
                state.last_imports[key] = state.imports
            if key not in state.values:
                state.values[key] = loader(*arguments, **keywords)
            return state.values[key]

    return load_once


def _key_of(function: FunctionType, bound: inspect.BoundArguments, fingerprint: Fingerprint) -> Hashable:
    """The arguments, what a nested loader has captured, and the attributes that a method reads from its object."""
    names = names_used_by(function.__code__)
    given = dict(bound.arguments)
    bound.apply_defaults()
    key = []
    for name, value in (captured_by(function) | bound.arguments).items():
        if name in _OWNER_NAMES:
            key += _describe_attributes(value, _AttributeReads(value, function, name).names, fingerprint, names)
        elif name in given or name in function.__code__.co_freevars:
            key.append(fingerprint.of(value, names))
        else:  # A default, which the module has made.
            key.append(fingerprint.of_global(value, names))
    try:
        hash(tuple(key))
    except TypeError as error:
        raise TfueError(
            f"{function.__name__} is @tfue.kept, so its arguments and the attributes that it reads must be data or "
            f"hashable: {error}."
        ) from None
    return tuple(key)


def _describe_attributes(
    owner: object, attributes: set[str], fingerprint: Fingerprint, names: set[str]
) -> list[Hashable]:
    described: list[Hashable] = []
    for name in sorted(attributes):
        member = inspect.getattr_static(owner, name, _ABSENT)
        if inspect.ismemberdescriptor(member):  # a slot
            described.append((name, fingerprint.of(getattr(owner, name, None), names)))
        elif not isinstance(owner, type) and name in getattr(owner, "__dict__", ()):
            described.append((name, fingerprint.of(member, names)))
        elif member is not _ABSENT:
            described.append((name, fingerprint.of_global(member, names)))
    return described


class _AttributeReads:
    """What a method reads from its object before it has set it, through other methods and properties too."""

    def __init__(self, owner: object, method: FunctionType, variable: str) -> None:
        self.names: set[str] = set()
        self._owner = owner
        self._written: set[str] = set()
        self._follow(method, variable)

    def _follow(self, method: FunctionType, variable: str) -> None:
        is_passed_on = False
        for use in uses_of(variable, method.__code__):
            if use.kind == "write":
                self._written.add(use.attribute)
            elif use.kind == "read":
                self._read(use.attribute)
            else:
                is_passed_on = True
        if is_passed_on:  # Then any name in the code that the method can reach may be read.
            reached = Fingerprint(edits=None)
            reached.of_global(method)
            for name in sorted(reached.names_used):
                self._read(name)

    def _read(self, name: str) -> None:
        if name in self.names or name in self._written:
            return
        self.names.add(name)
        kind = self._owner if isinstance(self._owner, type) else type(self._owner)
        for each in kind.__mro__:  # All of them, because of `super`.
            if method := _method_to_follow(vars(each).get(name)):
                self._follow(method, method.__code__.co_varnames[0])


def _method_to_follow(member: object) -> FunctionType | None:
    """Not the plugin's methods: `callEvent` reads the component, but that does not change the loader's value."""
    method = member
    while inner := wrapped_by(method):
        method = inner
    if isinstance(member, staticmethod) or not isinstance(method, FunctionType) or not method.__code__.co_argcount:
        return None
    return method if is_own_function(method) or isinstance(member, property | functools.cached_property) else None
