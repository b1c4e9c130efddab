"""Describes what a script's function depends on, so that two plays' versions of it can be compared."""

import functools
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Hashable, Iterable
from enum import Enum
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from tfue.locations import plugin_folder

_CONSTANTS = (str, bytes, int, float, complex, range, PurePath, np.generic, np.dtype, type(None))
_SPECIAL_METHODS = ("__init__", "__post_init__", "__call__")
_ABSENT = object()


def names_used_by(code: CodeType) -> set[str]:
    """Globals and attributes alike."""
    inner = (names_used_by(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


@functools.cache
def _is_own_file(file: str | None) -> bool:
    """Whether it is a script's, and not an installed package's."""
    installed = (Path(sysconfig.get_path("stdlib")), plugin_folder())
    if not file or "site-packages" in (path := Path(file)).parts:
        return False
    return not any(map(path.is_relative_to, installed)) and not file.startswith("<")


def _is_own_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return module is None or _is_own_file(getattr(module, "__file__", None))


class Fingerprint:
    """Follows a script's own functions, classes and modules to the data that they use, and leaves line numbers out."""

    def __init__(self, keeps_foreign_objects: bool) -> None:
        """An object of a package, such as a model, either stands for itself or is left out."""
        self._keeps_foreign_objects = keeps_foreign_objects
        self._seen: dict[int, object] = {}  # They are held, so that no id is used again.
        self._described_members: dict[object, set[str]] = {}

    def of(self, value: Any, names: Iterable[str] = ()) -> Hashable:
        """Of a module, only the members in `names` count."""
        if isinstance(value, _CONSTANTS) and not isinstance(value, Enum):
            return repr(value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).digest()
        if id(value) in self._seen:
            return "again", getattr(value, "__qualname__", None)
        if not isinstance(value, ModuleType | type | Enum):
            self._seen[id(value)] = value
        if isinstance(value, dict):
            return tuple((self.of(key), self.of(item, names)) for key, item in value.items())
        if isinstance(value, tuple | list | set | frozenset):
            items = [self.of(each, names) for each in value]
            return frozenset(items) if isinstance(value, set | frozenset) else tuple(items)
        return self._of_object(value, names)

    def of_members(self, owner: object, names: Iterable[str]) -> Hashable:
        members = ((name, inspect.getattr_static(owner, name, _ABSENT)) for name in sorted(names))
        described = ((name, self.of(each, names)) for name, each in members if each is not _ABSENT)
        return tuple((name, description) for name, description in described if description is not None)

    def _of_object(self, value: Any, names: Iterable[str]) -> Hashable:
        if isinstance(value, Enum):
            return value.name, self.of(value.value)
        if isinstance(value, FunctionType | staticmethod | classmethod | property):
            function: Any = getattr(value, "fget", None) or value
            return self._of_function(inspect.unwrap(function))
        if isinstance(value, ModuleType | type):
            return self._of_class(value) if isinstance(value, type) else self._of_module(value, names)
        if isinstance(value, SimpleNamespace) or _is_own_class(type(value)):
            slots = [name for each in type(value).__mro__ for name in vars(each).get("__slots__", ())]
            state = {**getattr(value, "__dict__", {}), **{name: getattr(value, name, None) for name in slots}}
            return self.of(state, names), self._of_class(type(value))
        return value if self._keeps_foreign_objects else None

    def _of_class(self, kind: type) -> Hashable:
        """All its members count, as making an object of it may run any."""
        own = filter(_is_own_class, kind.__mro__)
        members = {name for each in own for name in vars(each) if name in _SPECIAL_METHODS or name[:2] != "__"}
        return kind.__name__, self._of_new_members(kind, members)

    def _of_module(self, module: ModuleType, names: Iterable[str]) -> Hashable:
        place = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)
        return self._of_new_members(module, set(names)) if _is_own_file(place) else module.__name__

    def _of_new_members(self, owner: object, names: set[str]) -> Hashable:
        described = self._described_members.setdefault(owner, set())
        new = names - described
        described |= new
        return self.of_members(owner, new)

    def _of_function(self, function: Any) -> Hashable:
        if not (isinstance(function, FunctionType) and _is_own_file(function.__globals__.get("__file__"))):
            return getattr(function, "__qualname__", None)
        names = names_used_by(function.__code__)
        used = {name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())}
        return _of_code(function.__code__), self.of([used, function.__defaults__, function.__kwdefaults__], names)


def _of_code(code: CodeType) -> Hashable:
    constants = tuple(_of_code(each) if isinstance(each, CodeType) else repr(each) for each in code.co_consts)
    return code.co_code, code.co_names, constants
