"""A copy of a script and its helper modules, with imports of its own. Old scripts are loaded this way."""

import builtins
import importlib
import importlib.machinery as machinery
import importlib.util
import itertools
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tfue.legacy import Dialect

# The package in which ml-remote-server keeps scripts. It also holds one whose name another module has taken.
PACKAGE = "scripts"

_PREFIX = "_tfue_copy_"
_numbers = itertools.count(1)
shared_names: set[str] = set()  # which this play's modern scripts import, now or later


class PrivateModules:
    """They live in a package of their own, which their `import` statements are turned towards."""

    def __init__(self, dialect: "Dialect", own_folders: Callable[[str], list[str]]) -> None:
        """`own_folders(name)` gives the folders to search if a top-level name is a script's, else none."""
        self.dialect = dialect
        self._name = f"{_PREFIX}{next(_numbers)}"
        self._own_folders = own_folders
        self._builtins = vars(builtins) | {"__import__": self._import}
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


def prepare(module: ModuleType) -> None:
    """Called before any script module runs. One that is part of a copy gets that copy's imports."""
    if package := sys.modules.get(_copy_name(module)):
        vars(module)["__builtins__"] = package._copy._builtins
        if not hasattr(module, "__path__"):
            module.__name__ = module.__name__.partition(".")[2]  # which saved pickles and models refer to
            _publish(module)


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
