"""The component as a running script sees it: events, logs and properties go over the link."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol

import orjson
from numpy.typing import NDArray

from tfue.api.component import Component, LogLevel
from tfue.errors import TfueError
from tfue.protocol.frames import Kind
from tfue.protocol.link import Link
from tfue.protocol.pool import TensorPool
from tfue.protocol.tensors import encode_tensors
from tfue.protocol.values import to_json
from tfue.runtime.output import encode_log

MOST_QUEUED_CALLBACKS = 16384


class PlayEndedError(TfueError):
    """The Unreal component is gone."""


class PropertyError(TfueError, AttributeError):
    """The component has no such property, or the value does not fit it."""


class SessionComponent(Component):
    """Serves threads that belong to no script. Its logs reach the host."""

    def __init__(self, control: Link) -> None:
        self.uobject = None
        self.project = Path.cwd()
        self._control = control

    def log(self, level: LogLevel, text: str) -> None:
        self._control.send(Kind.LOG, text=encode_log(text), flags=level)


class LinkedComponent(SessionComponent):
    """Safe to use from any thread."""

    def __init__(self, control: Link, link: Link, pool: TensorPool | None, first_id: int) -> None:
        """`first_id` holds the component's number, and is added to the id of each of its frames."""
        super().__init__(control)
        self.first_id = first_id
        self.began = time.time()
        self.uobject = UObjectProxy(self)
        self.has_ended = self.has_finished = False
        self._link = link
        self._pool = pool
        self._has_worker = True
        self._lock = threading.Lock()
        self._request_ids = itertools.count(first_id + 1)
        self._requests: dict[int, Future[bytes]] = {}
        self._callbacks: deque[Callable[[], object]] = deque()

    def send_event(self, name: str, data: bytes, flags: int, arrays: Sequence[NDArray[Any]] = ()) -> None:
        if not self.has_ended:
            tensors = encode_tensors(arrays, self._pool, len(data)) if arrays else b""
            self._link.send(Kind.EVENT, self.first_id, name.encode(errors="replace"), data, tensors, flags)

    def send_progress(self, data: bytes) -> None:
        if not self.has_ended:
            self._link.send(Kind.PROGRESS, self.first_id, text=data)

    def log(self, level: LogLevel, text: str) -> None:
        if self.has_finished or not self._link.send(Kind.LOG, self.first_id, text=encode_log(text), flags=level):
            super().log(level, text)

    def run_on_worker(self, callback: Callable[[], object]) -> None:
        with self._lock:
            if len(self._callbacks) >= MOST_QUEUED_CALLBACKS:
                raise TfueError(f"run_on_gt already has {MOST_QUEUED_CALLBACKS} calls waiting, which is its limit.")
            if has_worker := self._has_worker:
                self._callbacks.append(callback)
            is_first = len(self._callbacks) == 1
        if not has_worker:  # A thread that is saving after EndPlay may be waiting for this.
            callback()
        # The worker sleeps on its socket, which is what makes calls quick; so only the host can wake it.
        elif is_first:
            self._link.send(Kind.WAKE_REQUEST, self.first_id)

    def take_callbacks(self, is_last_time: bool) -> deque[Callable[[], object]]:
        with self._lock:
            self._has_worker = not is_last_time
            callbacks, self._callbacks = self._callbacks, deque()
        return callbacks

    def request(self, kind: Kind, name: str, value: bytes = b"") -> bytes:
        """Waits for the game thread, which answers in its next frame."""
        reply: Future[bytes] = Future()
        with self._lock:
            if self.has_ended:
                raise PlayEndedError(f"The play has ended, so the component's {name} is gone.")
            request = next(self._request_ids)
            self._requests[request] = reply
        if not self._link.send(kind, request, name.encode(), value):
            raise PlayEndedError(f"The game is out of reach, and so is the component's {name}.")
        return reply.result()

    def on_reply(self, request: int, has_failed: bool, text: bytes) -> None:
        with self._lock:
            reply = self._requests.pop(request, None)
        if reply and has_failed:
            reply.set_exception(PropertyError(text.decode(errors="replace")))
        elif reply:
            reply.set_result(text)

    def end(self) -> None:
        with self._lock:
            self.has_ended = True
            waiting, self._requests = self._requests, {}
        for reply in waiting.values():
            reply.set_exception(PlayEndedError("The play has ended, so the component is gone."))


class HasProperties(Protocol):
    def request(self, kind: Kind, name: str, value: bytes = b"") -> bytes: ...


class UObjectProxy:
    """The Unreal component's properties, as attributes. Values travel as JSON, so a struct is a dict."""

    _component: HasProperties

    def __init__(self, component: HasProperties) -> None:
        vars(self)["_component"] = component

    def get_property(self, name: str) -> Any:
        return orjson.loads(self._component.request(Kind.GET_PROPERTY, name))

    def set_property(self, name: str, value: object) -> None:
        self._component.request(Kind.SET_PROPERTY, name, to_json(value))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Debuggers, copy and numpy probe for these.
            raise AttributeError(name)
        return self.get_property(name)

    def __setattr__(self, name: str, value: object) -> None:
        self.set_property(name, value)
