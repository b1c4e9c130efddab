"""Describes what a script's function depends on, so that two plays' versions of it can be compared."""

import argparse
import contextlib
import functools
import hashlib
import importlib.util
import inspect
import sys
import sysconfig
import types
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from tfue.api.references import captured_by, globals_used_by, modules_imported_by, names_used_by
from tfue.locations import plugin_folder

_CONSTANTS = (str, bytes, int, float, complex, range, PurePath, np.generic, np.dtype, type(None))
_NAMED_TUPLE_FIELD = type(vars(inspect.Attribute)["name"])
_SLOTS = (types.MemberDescriptorType, types.GetSetDescriptorType, _NAMED_TUPLE_FIELD)
_MODULES_WITHOUT_SETTINGS = ("logging", "dataclasses", "typing", "_abc")  # Their objects decide nothing in a model.


@functools.cache
def _is_own_file(file: str | None) -> bool:
    """Whether it is a script's, and not an installed package's."""
    installed = (Path(sysconfig.get_path("stdlib")), plugin_folder())
    if not file or "site-packages" in (path := Path(file)).parts:
        return False
    return not any(map(path.is_relative_to, installed)) and not file.startswith("<")


def is_own_function(value: object) -> bool:
    return isinstance(value, FunctionType) and _is_own_file(value.__globals__.get("__file__"))


def _is_own_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return module is None or _is_own_file(getattr(module, "__file__", None))


def _is_special(name: str) -> bool:
    """Such as `__module__`, or an Enum's `_member_map_`."""
    return name.startswith("_") and name.endswith("_")


def edit_times() -> Hashable:
    """Of the scripts' files that have been imported."""
    times = set()
    for module in sys.modules.copy().values():
        file = object.__getattribute__(module, "__dict__").get("__file__") if isinstance(module, ModuleType) else None
        if file and _is_own_file(file):
            with contextlib.suppress(OSError):
                status = Path(file).stat()
                times.add((file, status.st_mtime_ns, status.st_size))
    return frozenset(times)


class Fingerprint:
    """Follows a script's own functions, classes and modules to the data that they use, and leaves line numbers out.

    We cannot look inside an object of a package, such as a model or its options. One that was passed in stands for
    itself. One that a module or a class holds is made anew in each play, so `edits` stands for it.
    """

    def __init__(self, edits: Hashable) -> None:
        self.names_used: set[str] = set()
        self._edits = edits
        self._is_among_globals = False
        self._seen: dict[int, tuple[int, object]] = {}  # They are held, so that no id is used again.
        self._described_members: dict[ModuleType, set[str]] = {}

    def of(self, value: Any, names: Iterable[str] = ()) -> Hashable:
        """Of a module, only the members in `names` count."""
        if isinstance(value, Enum):
            return self.of(type(value)), value.name, self.of(value.value)
        if isinstance(value, _CONSTANTS):
            return repr(value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).digest()
        if isinstance(value, ModuleType):
            return self._of_module(value, names)
        if id(value) in self._seen:
            return "again", self._seen[id(value)][0]
        if not isinstance(value, tuple | frozenset):  # Whether two equal ones are one object is a matter of chance.
            self._seen[id(value)] = len(self._seen), value
        if isinstance(value, dict):
            return self.of(type(value)), *((self.of(key), self.of(item, names)) for key, item in value.items())
        if isinstance(value, set | frozenset):
            return frozenset(self.of(each, names) for each in value)
        if isinstance(value, tuple | list):
            return self.of(type(value)), *(self.of(each, names) for each in value)
        return self._of_object(value, names)

    def of_global(self, value: Any, names: Iterable[str] = ()) -> Hashable:
        """Of what a module or a class holds."""
        was_among_globals, self._is_among_globals = self._is_among_globals, True
        description = self.of(value, names)
        self._is_among_globals = was_among_globals
        return description

    def of_definition(self, function: FunctionType) -> Hashable:
        """Without what it has captured."""
        names = names_used_by(function.__code__)
        self.names_used |= names
        used = {name: function.__globals__[name] for name in sorted(globals_used_by(function))}
        if imported := list(_own_imports(function)):
            self._edits = edit_times()
        parts = [used, function.__defaults__, function.__kwdefaults__, imported]
        return _of_code(function.__code__), self.of_global(parts, names)

    def _of_object(self, value: Any, names: Iterable[str]) -> Hashable:
        if isinstance(value, type):
            return self._of_class(value)
        if is_own_function(value):
            return self.of_definition(value), self.of(captured_by(value), names_used_by(value.__code__))
        if wrapped := wrapped_by(value):
            return self.of(wrapped, names)
        if isinstance(value, functools.partial):
            return self.of([value.func, value.args, value.keywords], names)
        if isinstance(value, MethodType):
            return self.of([value.__func__, value.__self__], names)
        if isinstance(value, FunctionType) and "<" not in value.__qualname__:  # not a closure, nor a lambda
            return value.__module__, value.__qualname__
        if isinstance(value, SimpleNamespace | argparse.Namespace) or _is_own_class(type(value)):
            slots = [name for each in type(value).__mro__ for name in vars(each).get("__slots__", ())]
            state = {**getattr(value, "__dict__", {}), **{name: getattr(value, name, None) for name in slots}}
            return self.of([state, type(value)], names)
        return self._of_foreign_object(value)

    def _of_foreign_object(self, value: Hashable) -> Hashable:
        if type(value).__module__ in _MODULES_WITHOUT_SETTINGS or isinstance(value, _SLOTS):
            return None
        if self._is_among_globals:
            return type(value).__name__, self._edits
        return value

    def _of_class(self, kind: type) -> Hashable:
        """All its members count, as making an object of it may run any."""
        if not _is_own_class(kind):
            return kind.__module__, kind.__qualname__
        members = {
            name: member
            for name, member in vars(kind).items()
            if not _is_special(name) or (inspect.isfunction(member) and name != "__annotate_func__")
        }
        return kind.__name__, self.of_global([members, kind.__bases__])

    def _of_module(self, module: ModuleType, names: Iterable[str]) -> Hashable:
        if not _is_own_file(getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)):
            return module.__name__
        described = self._described_members.setdefault(module, set())
        new = sorted((vars(module).keys() & names) - described)
        described.update(new)
        return self.of_global({name: vars(module)[name] for name in new}, names)


def wrapped_by(value: object) -> object:
    """The function inside a property, or inside what a package's decorator has made of it. Else None."""
    if isinstance(value, property):
        return value.fget
    if isinstance(value, functools.cached_property):
        return value.func
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    wrapped = inspect.getattr_static(value, "__wrapped__", None)
    return wrapped if callable(wrapped) else None


def _own_imports(function: FunctionType) -> Iterator[ModuleType]:
    """The scripts' modules that it imports in its body."""
    for name in modules_imported_by(function.__code__, function.__globals__.get("__package__")):
        with contextlib.suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(name.partition(".")[0])
            places = (
                [spec.origin if spec.has_location else None, *(spec.submodule_search_locations or ())] if spec else []
            )
            if any(map(_is_own_file, places)):
                yield importlib.import_module(name)


def _of_code(code: CodeType) -> Hashable:
    constants = tuple(_of_code(each) if isinstance(each, CodeType) else repr(each) for each in code.co_consts)
    return code.co_code, code.co_names, constants
