"""A copy of a script and its helper modules, with imports of its own. Old scripts are loaded this way."""

import builtins
import contextlib
import importlib
import importlib.abc
import importlib.machinery as machinery
import importlib.util
import itertools
import operator
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from tfue.legacy import new_dialect
from tfue.legacy.own_builtins import builtins_with
from tfue.legacy.tensorflow_mode import Choice

# The package in which ml-remote-server keeps scripts. It also holds one whose name another module has taken.
PACKAGE = "scripts"

_PREFIX = "_tfue_copy_"
_numbers = itertools.count(1)
shared_names: set[str] = set()  # which this play's modern scripts import, now or later


class PrivateModules:
    """They live in a package of their own, which their `import` statements are turned towards."""

    def __init__(self, choice: Choice, own_folders: Callable[[str], list[str]], name: str = "") -> None:
        """`own_folders(name)` gives the folders to search if a top-level name is a script's, else none."""
        self.choice = choice
        self.dialect = new_dialect(choice)
        self._name = name or f"{_PREFIX}{next(_numbers)}"
        self._own_folders = own_folders
        self._builtins = builtins_with(self._import)
        self._package = importlib.util.module_from_spec(machinery.ModuleSpec(self._name, None, is_package=True))
        vars(self._package)["_copy"] = self

    def import_module(self, name: str, folders: Iterable[str]) -> ModuleType:
        path = self._package.__path__
        assert isinstance(path, list)
        path += [folder for folder in folders if folder not in path]
        sys.modules[self._name] = self._package
        module = importlib.import_module(f"{self._name}.{name}" if name else self._name)
        _publish(module)  # pickle imports a class's module through `_import` just before it looks there
        return module

    def discard(self) -> None:
        for name, module in sys.modules.copy().items():
            if _copy_name(module) == self._name:
                sys.modules.pop(name, None)

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        top, _, rest = name.partition(".")
        if level == 0 and top in self.dialect.roots:
            module = self.dialect.import_module(name)
            if not fromlist:
                return self.dialect.import_module(top)
            if type(module) is ModuleType:  # a real one, whose submodules may have yet to be imported
                builtins.__import__(module.__name__, fromlist=fromlist)
            return module
        if level or not (folders := self._own_folders(top)):
            return builtins.__import__(name, globals, locals, fromlist, level)
        if top == PACKAGE:
            name, top = rest, ""
        module = self.import_module(name, folders)
        if not fromlist:
            return self.import_module(top, folders)
        return builtins.__import__(module.__name__, fromlist=fromlist) if hasattr(module, "__path__") else module


def prepare(module: ModuleType) -> bool:
    """Called before any script module runs. One that is part of a copy gets that copy's imports, and True."""
    if package := sys.modules.get(_copy_name(module)):
        vars(module)["__builtins__"] = package._copy._builtins
        if not hasattr(module, "__path__"):
            module.__name__ = module.__name__.partition(".")[2]  # which saved pickles and models refer to
            _publish(module)
    return bool(package)


def reduce_definition(value: object) -> Any:
    """For a pickler's `reducer_override`. Copies share their modules' usual names, so this names the copy too."""
    if isinstance(value, type | FunctionType) and _copy_name(sys.modules.get(value.__module__)):
        for copy in _copies():
            module_name = f"{copy}.{value.__module__}"
            with contextlib.suppress(AttributeError, KeyError):
                if operator.attrgetter(value.__qualname__)(sys.modules[module_name]) is value:
                    return pkgutil.resolve_name, (f"{module_name}:{value.__qualname__}",)
    return NotImplemented


@dataclass(frozen=True)
class Inventory:
    """The copies of one process, from which another can make its own."""

    copies: dict[str, tuple[Choice, list[str]]]  # with their folders, oldest first
    published: dict[str, str]  # which copy stands under a usual name
    shared_names: set[str]


def inventory() -> Inventory:
    copies = {name: (package._copy.choice, list(package.__path__)) for name, package in _copies().items()}
    published = {name: copy for name, module in sys.modules.copy().items() if (copy := _copy_name(module)) in copies}
    return Inventory(copies, published, shared_names.copy())


def recreate_on_demand(inventory: Inventory, own_folders: Callable[[str], list[str]]) -> None:
    """In a spawned child. One that never meets an old script's module does not load TensorFlow."""
    if inventory.copies:
        shared_names.update(inventory.shared_names)
        sys.meta_path.insert(0, _CopyFinder(inventory, own_folders))


class _CopyFinder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers the import of a copy's package, or of a usual name, with the module from that copy."""

    def __init__(self, inventory: Inventory, own_folders: Callable[[str], list[str]]) -> None:
        self._inventory = inventory
        self._own_folders = own_folders
        self._made: dict[str, PrivateModules] = {}
        self._scopes = contextlib.ExitStack()  # The thread that does the child's work stays in them.

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> machinery.ModuleSpec | None:
        copies, top = self._inventory.copies, name.partition(".")[0]
        if name in copies:
            return machinery.ModuleSpec(name, self, loader_state=(name, ""))
        copy = self._inventory.published.get(top) or [*copies][-1]
        if top in shared_names or top in copies or not self._is_own(top, copies[copy][1]):
            return None
        return machinery.ModuleSpec(name, self, loader_state=(copy, name))

    def _is_own(self, name: str, folders: list[str]) -> bool:
        if name in sys.modules:
            return bool(_copy_name(sys.modules[name]))
        usual, own = (machinery.PathFinder.find_spec(name, path) for path in (None, folders))
        return bool(usual and own and usual.origin == own.origin)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        copy, name = module.__spec__.loader_state
        choice, folders = self._inventory.copies[copy]
        del sys.modules[module.__name__]  # It only holds the place.
        if copy not in self._made:
            self._made[copy] = PrivateModules(choice, self._own_folders, copy)
            scope = self._made[copy].dialect.new_thread_scope()
            self._scopes.enter_context(scope())
            self._scopes.callback(lambda: scope)  # The graph lasts as long as this is held.
        sys.modules[module.__name__] = self._made[copy].import_module(name, folders)


def _copies() -> dict[str, ModuleType]:
    return {name: module for name, module in sys.modules.copy().items() if name.startswith(_PREFIX) and "." not in name}


def withdraw(names: Iterable[str]) -> None:
    """Frees these names for the modules that modern scripts share."""
    for name in names:
        shared_names.add(name)
        if _copy_name(sys.modules.get(name)):
            del sys.modules[name]


def _publish(module: ModuleType) -> None:
    """Also lists it under its usual name, unless that belongs to a module that is no copy."""
    if module.__name__ in shared_names:
        return
    if module.__name__ not in sys.modules or _copy_name(sys.modules.get(module.__name__)):
        sys.modules[module.__name__] = module


def _copy_name(module: object) -> str:
    spec = spec_of(module)
    return spec.name.partition(".")[0] if spec and spec.name.startswith(_PREFIX) else ""


def spec_of(module: object) -> machinery.ModuleSpec | None:
    # Not through getattr, which would make a lazy module load itself.
    spec = object.__getattribute__(module, "__dict__").get("__spec__") if isinstance(module, ModuleType) else None
    return spec if isinstance(spec, machinery.ModuleSpec) else None
