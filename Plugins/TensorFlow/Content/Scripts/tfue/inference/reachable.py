"""Finds the Python values that a model's call may read, all of which a trace holds as constants.

Of Keras's and PyTorch's own layers, those are the public attributes. From the user's layers, the search follows each
name that their code mentions: to attributes, methods, closures and globals, and on from those. So a replay buffer or an
optimizer that a model merely holds costs nothing.
"""

import dis
import functools
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import PurePath
from types import CodeType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_FRAMEWORKS = frozenset({"keras", "tf_keras", "tensorflow", "torch", "numpy"})
_BASE_LAYERS = frozenset({"Layer", "Model", "Module"})
_CALLED_BY_FRAMEWORKS = frozenset({"forward", "call", "compute_mask"})
_CALLED_BY_SYNTAX = frozenset({"__call__", "__getattr__", "__getitem__", "__iter__", "__len__", "__bool__"})
_READ_ANY_ATTRIBUTE = frozenset({"getattr", "vars", "__dict__", "asdict", "astuple", "attrgetter"})
# The frameworks' private attributes that decide an answer. The contents of the tables do too.
_PRIVATE_SETTINGS = frozenset({"_functional", "_dtype_policy", "_nodes_by_depth", "_supports_masking"})
_PRIVATE_TABLES = frozenset({"_layers", "_modules", "_parameters", "_buffers", "_forward_hooks", "_forward_pre_hooks"})
_BOOKKEEPING = frozenset(
    {"training", "built", "compiled", "history", "loss", "optimizer", "run_eagerly", "steps_per_execution"}
    | {"stop_training", "stop_evaluating", "stop_predicting", "train_function", "test_function", "predict_function"}
    | {"train_tf_function", "compiled_loss", "compiled_metrics", "activity_regularizer", "build"}
    | {"call_signature_parameters"}
)
_ONLY_FOR_TRAINING = ("_initializer", "_regularizer", "_constraint")
SCALARS = (int, float, str, bytes, type(None))


class Entry(NamedTuple):
    """`table[key]` was `value`."""

    table: Any
    key: Any
    value: Any


class _Fields:
    """An object's slots, or a closure's cell, as a table."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def __getitem__(self, name: str) -> Any:
        return getattr(self.owner, name, None)


class Reachable:
    """`layers` are the model's own, `roots` whatever else its call runs, and `is_layer` tells any layer."""

    def __init__(self, layers: Iterable[Any], roots: Iterable[Any], is_layer: Callable[[Any], bool]) -> None:
        self.entries: dict[tuple[int, Any], Entry] = {}
        """By the id of the object that has the item or attribute, and the key."""
        self.lengths: list[tuple[Any, int]] = []
        """Of the tables in which a new entry may matter."""
        self.frameworks_tables: set[int] = set()
        """The ids of the tables that change only along with an assignment to one of the framework's own layers."""
        self.leaves: list[Any] = []
        """What may change in place but has no entries, such as an array."""
        self.assigned: set[str] = set()
        """The attributes and variables that the call's own code sets."""
        layers = list(layers)
        self._own_layers = set(map(id, layers))
        self._is_layer = is_layer
        self._names = set(_CALLED_BY_FRAMEWORKS | _CALLED_BY_SYNTAX)
        self._unnamed: dict[str, list[tuple[Any, Entry]]] = {}  # until some code mentions the name
        self._seen: dict[int, Any] = {}
        self._pending = [*layers, *roots]
        while self._pending:
            value = self._pending.pop()
            if not isinstance(value, SCALARS) and id(value) not in self._seen:
                self._seen[id(value)] = value
                self._visit(value)

    def _visit(self, value: Any) -> None:
        if self._is_layer(value):
            self._visit_layer(value)
        elif isinstance(value, dict | list | deque):
            items = list(value.items() if isinstance(value, dict) else enumerate(list(value)))
            self.lengths.append((value, len(items)))
            for key, item in items:
                self._follow(value, Entry(value, key, item))
        elif (parts := _parts_of(value)) is not None:
            self._pending += parts
        elif isinstance(value, FunctionType):
            self._visit_function(value)
        elif isinstance(value, type):
            self._visit_class(value)
        elif isinstance(value, ModuleType):
            if not _is_installed(vars(value)):
                self._follow_if_named(value, vars(value))
        elif isinstance(value, set | np.ndarray) or _package_of(type(value)) in _FRAMEWORKS:
            self.leaves.append(value)
        elif _holds_settings(type(value)):
            self._pending.append(type(value))
            self._follow_if_named(value, _Fields(value), _slots(type(value)))
            if isinstance(table := getattr(value, "__dict__", None), dict):
                self.lengths.append((table, len(table)))
                self._follow_if_named(value, table)

    def _visit_layer(self, layer: Any) -> None:
        table = vars(layer)
        attributes = table.copy()
        self.lengths.append((table, len(attributes)))
        self._pending.append(type(layer))
        is_users, has_frameworks_call = _package_of(type(layer)) not in _FRAMEWORKS, _has_frameworks_call(type(layer))
        if not is_users:
            self.frameworks_tables |= {id(table), id(attributes.get("_layers", table))}
        for name, value in attributes.items():
            entry = Entry(table, name, value)
            is_public = not (name.startswith("_") or name in _BOOKKEEPING or name.endswith(_ONLY_FOR_TRAINING))
            is_weight = hasattr(type(value), "__array__")
            if name == "training":
                if id(layer) not in self._own_layers:  # The model's own run as in eval(), whatever their mode.
                    self._follow(layer, entry)
            elif name in _PRIVATE_TABLES or (has_frameworks_call and (is_public or is_weight)):
                self._follow(layer, entry)
            else:
                if name in _PRIVATE_SETTINGS or (is_public and (is_weight or isinstance(value, SCALARS))):
                    self.entries[id(layer), name] = entry
                if is_users or is_public:
                    self._follow_if_named(layer, table, [name])

    def _visit_class(self, kind: type) -> None:
        for each in kind.__mro__:
            if _package_of(each) not in _FRAMEWORKS and _holds_settings(each):
                self._follow_if_named(each, vars(each))

    def _visit_function(self, function: FunctionType) -> None:
        self._pending.append(vars(function).get("__wrapped__"))
        package = function.__globals__.get("__name__", "").partition(".")[0]
        if package in _FRAMEWORKS or package == "tfue" or _is_standard(function.__globals__):
            return
        names, global_names, assigned = _mentions(function.__code__)
        self.assigned |= assigned
        self._pending += function.__defaults__, function.__kwdefaults__
        for cell in function.__closure__ or ():
            fields = _Fields(cell)
            self._follow(cell, Entry(fields, "cell_contents", fields["cell_contents"]))
        scope = function.__globals__
        is_installed = _is_installed(scope)
        for name in global_names & scope.keys():
            if not is_installed:
                self._follow(function, Entry(scope, name, scope[name]))
            elif isinstance(scope[name], FunctionType):  # A package's other globals are its caches and loggers.
                self._pending.append(scope[name])
        self._names |= names
        if not is_installed and names & _READ_ANY_ATTRIBUTE:
            self._names.add("*")
        for name in [name for name in self._unnamed if self._is_named(name)]:
            for owner, entry in self._unnamed.pop(name):
                self._follow(owner, entry)

    def _is_named(self, name: str) -> bool:
        return name in self._names or ("*" in self._names and not (name.startswith("_") or name in _BOOKKEEPING))

    def _follow_if_named(self, owner: Any, table: Any, names: Iterable[str] | None = None) -> None:
        for name in list(table) if names is None else names:
            with suppress(KeyError):  # Another thread has deleted it.
                entry = Entry(table, name, table[name])
                if self._is_named(name):
                    self._follow(owner, entry)
                else:
                    self._unnamed.setdefault(name, []).append((owner, entry))

    def _follow(self, owner: Any, entry: Entry) -> None:
        self.entries[id(owner), entry.key] = entry
        self._pending.append(entry.value)


@functools.lru_cache(4096)
def _mentions(code: CodeType) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The names that code may read, as attributes or in strings; its globals; and the names that it assigns to."""
    names = {each for each in code.co_consts if isinstance(each, str)}
    global_names, assigned = set(), set()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF"):
            assigned.add("cell_contents" if step.opname == "STORE_DEREF" else step.argval)
        elif step.opcode in dis.hasname:
            names.add(step.argval)
            if step.opname == "LOAD_GLOBAL":
                global_names.add(step.argval)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            for found, more in zip((names, global_names, assigned), _mentions(inner), strict=True):
                found |= more
    return frozenset(names), frozenset(global_names), frozenset(assigned)


def _parts_of(value: Any) -> tuple[Any, ...] | None:
    """Of a value that cannot itself change."""
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, property):
        return (value.fget,)
    if isinstance(value, staticmethod | classmethod):
        return (value.__func__,)
    return value if isinstance(value, tuple) else None


def _package_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def _holds_settings(kind: type) -> bool:
    """A lock, a logger or a queue does not, nor does anything of ours."""
    package = _package_of(kind)
    if package in ("types", "argparse"):  # for their namespaces
        return True
    return package != "tfue" and not _is_standard(getattr(sys.modules.get(package), "__dict__", {}))


def _is_standard(scope: Mapping[str, Any]) -> bool:
    """A script may have the name of a standard module."""
    return scope.get("__name__", "").partition(".")[0] in sys.stdlib_module_names and _is_installed(scope)


def _is_installed(scope: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a package or of the standard library."""
    if not (file := scope.get("__file__")):
        return scope.get("__name__") in sys.stdlib_module_names
    is_framework = scope.get("__name__", "").partition(".")[0] in _FRAMEWORKS | {"tfue"}
    return is_framework or _is_in_library(file)


@functools.lru_cache(1024)
def _is_in_library(file: str) -> bool:
    path = PurePath(file)
    is_in_package = "site-packages" in path.parts or "dist-packages" in path.parts
    return is_in_package or path.is_relative_to(sysconfig.get_path("stdlib"))


def _has_frameworks_call(kind: type) -> bool:
    classes = (each for each in kind.__mro__ if _package_of(each) in _FRAMEWORKS and each.__name__ not in _BASE_LAYERS)
    return any(vars(each).keys() & _CALLED_BY_FRAMEWORKS for each in classes)


def _slots(kind: type) -> list[str]:
    members = (item for each in kind.__mro__[:-1] for item in vars(each).items())
    return [name for name, member in members if isinstance(member, MemberDescriptorType)]
