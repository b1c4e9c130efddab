"""The `tensorflow` and `keras` that an old script sees in place of the real ones."""

import contextlib
import functools
import gc
import importlib
import time
import weakref
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from tfue.errors import TfueError
from tfue.legacy import graphs, keras2, names

graphs.install_switches()
keras2.adapt_keras()

_USES_KERAS = ("keras.", "v1.layers", "v1.nn.rnn_cell", "v1.contrib.layers", "v1.contrib.rnn")
_EMPTY_PACKAGES = ("keras.api", "keras.python", "keras._impl", "keras.engine", "keras.optimizer_v2")

_KERAS_TIMEOUT = 5.0  # seconds, for a component of the last play to finish

ThreadScope = Callable[[], contextlib.AbstractContextManager[object]]
_in_use: "weakref.WeakKeyDictionary[ThreadScope, Dialect]" = weakref.WeakKeyDictionary()


class Dialect:
    """One for each component in graph mode, since it holds the graph. Eager scripts can share one."""

    roots = names.ROOTS

    def __init__(self, *, in_graph: bool, has_tf1_names: bool) -> None:
        self._workspace = graphs.Workspace(has_tf1_names) if in_graph else None
        self._tensorflow = "v1" if has_tf1_names else "v2"
        self._meanings = names.meanings(in_graph=in_graph)
        # The modules that need a view are those with a changed name somewhere below them.
        self._parents = {name[:end] for name in self._meanings for end in range(len(name)) if name[end] == "."}
        self._parents |= {
            "v2",
            "v1.app",
            "v1.compat",
            "v1.python",
            "v2.compat",
            "keras.layers",
            "keras.utils",
            *_EMPTY_PACKAGES,
        }
        self._uses_keras = False
        self._views: dict[str, _View] = {}

    def new_thread_scope(self) -> ThreadScope:
        """For one component, which holds it until it ends. Threads are no guide: Keras keeps a pool for ever."""

        def scope() -> contextlib.AbstractContextManager[object]:
            return self._workspace.entered() if self._workspace else contextlib.nullcontext()

        _in_use[scope] = self
        if self._workspace:
            weakref.finalize(scope, self._workspace.reset).atexit = False
        return scope

    def import_module(self, name: str) -> Any:
        root, *parts = name.split(".")
        return functools.reduce(_member, parts, self._resolve(self._tensorflow if root == "tensorflow" else root))

    def _resolve(self, path: str, parent: ModuleType | None = None) -> Any:
        if (respelled := names.spelling(path)) != path:
            return self.import_module(respelled)
        if path.startswith(_USES_KERAS):
            self._claim_keras()
        if path in self._meanings:
            found = self._meanings[path]
        elif advice := names.replacement(path):
            return _Removed(self, path, advice)
        elif path in _EMPTY_PACKAGES:
            found = ModuleType(path)
        else:
            try:
                found = _member(parent, path.rpartition(".")[2])
            except ModuleNotFoundError:
                raise AttributeError(f"There is no {_shown(path)}, even among the old names") from None
        if path in self._parents and isinstance(found, ModuleType):
            return self._views.setdefault(path, _View(self, path, found))
        return found

    def _claim_keras(self) -> None:
        """Keras 2 changes its classes' bases between graph and eager mode, for the whole process."""
        deadline = time.monotonic() + _KERAS_TIMEOUT
        while any(
            other._uses_keras and bool(other._workspace) != bool(self._workspace) for other in [*_in_use.values()]
        ):
            if time.monotonic() > deadline:
                raise TfueError(
                    "Keras 2 cannot serve a TensorFlow 1 script and an eager one at once. "
                    "Give one of the two components a process of its own."
                )
            gc.collect()
            time.sleep(0.5)
        self._uses_keras = True


def _member(module: Any, name: str) -> Any:
    try:
        return getattr(module, name)
    except AttributeError:
        if isinstance(module, _View):
            raise ModuleNotFoundError(f"No module named '{module.__name__}.{name}'") from None
        return importlib.import_module(f"{module.__name__}.{name}")


def _shown(path: str) -> str:
    root, dot, rest = path.partition(".")
    return ("tensorflow" if root in ("v1", "v2") else root) + dot + rest


class _View(ModuleType):
    """A real module, seen with some of its names changed."""

    def __init__(self, dialect: Dialect, path: str, real: ModuleType) -> None:
        super().__init__(_shown(path), real.__doc__)
        self._dialect, self._path, self._real = dialect, path, real

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return getattr(self._real, name, None) or [each for each in dir(self._real) if not each.startswith("_")]
        if name.startswith("__") and name != "__internal__":
            return getattr(self._real, name)
        found = self._dialect._resolve(f"{self._path}.{name}", self._real)
        setattr(self, name, found)
        return found

    def __dir__(self) -> list[str]:
        return dir(self._real)


class _Removed:
    """Can be imported and passed around. Calling it, or deriving from it, names its replacement."""

    def __init__(self, dialect: Dialect, path: str, advice: str) -> None:
        self._dialect, self._path, self._advice = dialect, path, advice

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [
                path.rpartition(".")[2] for path in self._dialect._meanings if path.rpartition(".")[0] == self._path
            ]
        if name.startswith("__"):
            raise AttributeError(name)
        return self._dialect._resolve(f"{self._path}.{name}")

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise TfueError(f"{_shown(self._path)} was removed from TensorFlow. {self._advice}.")

    __mro_entries__ = __call__
