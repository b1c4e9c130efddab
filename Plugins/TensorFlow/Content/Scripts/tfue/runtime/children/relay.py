"""Carries a child's prints, events and progress to its script's component. A child must not write on our link."""

import _thread
import contextlib
import copyreg
import secrets
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, NoReturn

from numpy.typing import NDArray

from tfue import atomic_files
from tfue.api.component import Component, LogLevel, current_component
from tfue.api.scene.handles import IN_CHILD
from tfue.errors import TfueError

PipeEnd = Any  # a Connection, or on Windows a PipeConnection

_COUNT_SAVES = "count saves"

_components: weakref.WeakValueDictionary[str, Component] = weakref.WeakValueDictionary()
_readers: dict[PipeEnd, Component] = {}  # each with the component that started its child
_to_parent: PipeEnd | None = None
_sending = threading.RLock()


class _NoProperties:
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise TfueError(IN_CHILD)

    def __setattr__(self, name: str, _: object) -> None:
        self.__getattr__(name)


class ChildComponent(Component):
    """A component as a child process sees it."""

    why_no_scene = IN_CHILD

    def __init__(self, key: str, project: Path) -> None:
        self.uobject = _NoProperties()
        self.project = project
        self._relay_key = key

    def send_event(self, name: str, data: bytes, flags: int, arrays: Sequence[NDArray[Any]] = ()) -> None:
        self._send("send_event", name, data, flags, list(arrays))

    def send_progress(self, data: bytes) -> None:
        self._send("send_progress", data)

    def log(self, level: LogLevel, text: str) -> None:
        self._send("log", level, text)

    def _send(self, method: str, *arguments: object) -> None:
        _send_to_parent(self._relay_key, method, arguments)


def register(component: Component) -> str:
    """Returns its name among processes. From now it can be pickled, and so can the API object that holds it."""
    copyreg.pickle(type(component), _reduce)
    key = vars(component).setdefault("_relay_key", secrets.token_hex(8))
    _components[key] = component
    return key


def _reduce(component: Component) -> tuple[Callable[[str], Component], tuple[str]]:
    return component_named, (register(component),)


def component_named(key: str) -> Component:
    if component := _components.get(key):
        return component
    return ChildComponent(key, current_component().project) if _to_parent else current_component()


def open_pipe(starter: Component) -> PipeEnd:
    """For one child, so that messages never mix. Close it here once the child has it."""
    register(starter)
    reader, writer = Pipe(duplex=False)
    _readers[reader] = starter
    _thread.start_new_thread(_relay, (reader, starter))  # Not a Thread, which would count as one of the script's.
    return writer


def _relay(reader: PipeEnd, starter: Component) -> None:
    saves = 0
    with reader:
        try:
            while True:
                key, method, arguments = reader.recv()
                if method == _COUNT_SAVES:
                    saves += _count_saves(starter, *arguments)
                else:
                    getattr(_components.get(key, starter), method)(*arguments)
        except (EOFError, OSError):
            pass
        finally:
            _count_saves(starter, -saves)
            _readers.pop(reader, None)


def _count_saves(starter: Component, change: int) -> int:
    with _sending:
        starter.saving_children += change
    if _to_parent and change:
        _report_saves(change)
    return change


def _report_saves(change: int) -> None:
    _send_to_parent("", _COUNT_SAVES, (change,))


def _send_to_parent(key: str, method: str, arguments: tuple[object, ...]) -> None:
    assert _to_parent
    with _sending, contextlib.suppress(OSError):  # The parent has gone.
        _to_parent.send((key, method, arguments))


def has_children(component: Component) -> bool:
    return component in _readers.copy().values()


def wait_until_pipes_close(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while _readers and time.monotonic() < deadline:
        time.sleep(0.002)


def report_to_parent(pipe: PipeEnd) -> None:
    """In a new child. After a fork scripts still hold the parent's components, so those are changed in place."""
    global _to_parent, _sending
    _to_parent, _sending = pipe, threading.RLock()
    atomic_files.observers[:] = [_report_saves]
    while _readers:
        _readers.popitem()[0].close()
    for key, component in list(_components.items()):
        in_child = ChildComponent(key, component.project)
        for name in ("uobject", "scene", "why_no_scene", "send_event", "send_progress", "log", "run_on_worker"):
            setattr(component, name, getattr(in_child, name))
