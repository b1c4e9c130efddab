"""The component as a running script sees it: events, logs and requests to the scene go over the link."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tfue.api.component import Component, LogLevel
from tfue.api.scene.client import Reply, SceneClient
from tfue.api.scene.errors import PlayEndedError, SceneError
from tfue.api.scene.handles import IN_CHILD, Play
from tfue.errors import TfueError
from tfue.protocol.frames import Kind
from tfue.protocol.link import Link
from tfue.protocol.pool import TensorPool
from tfue.protocol.tensors import encode_tensors
from tfue.runtime.output import encode_log

MOST_QUEUED_CALLBACKS = 16384
_NOBODY_WAITS = 1  # On a scene request.
_ENDED = "The play has ended, so the component is gone, and with it the way to the scene."
_OUT_OF_REACH = "The game is out of reach, and so are the component and the scene."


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

    def __init__(
        self, control: Link, link: Link, pool: TensorPool | None, first_id: int, play: str, greeting: str
    ) -> None:
        """`first_id` holds the component's number, and is added to the id of each of its frames.

        `play` names the play among those of all hosts, and `greeting` is the scene's.
        """
        super().__init__(control)
        self.first_id = first_id
        self.began = time.time()
        self.has_ended = self.has_finished = False
        self._link = link
        self._pool = pool
        self._has_worker = True
        self._lock = threading.Lock()
        self._request_ids = itertools.count(first_id + 1)
        self._requests: dict[int, Future[Reply]] = {}
        self._callbacks: deque[Callable[[], object]] = deque()
        self.scene: SceneClient = SceneClient(self, Play.named(play), greeting)
        self.uobject = self.scene.component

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

    def request(self, text: bytes, data: bytes) -> Reply:
        """Waits for the game thread, which answers in its next frame."""
        self._check_reach()  # Before the lock too, which in a forked child may be held for ever.
        reply: Future[Reply] = Future()
        with self._lock:
            self._check_reach()
            request = next(self._request_ids)
            self._requests[request] = reply
        if not self._link.send(Kind.SCENE_REQUEST, request, b"", text, data):
            raise PlayEndedError(_OUT_OF_REACH)
        return reply.result()

    def post(self, text: bytes, data: bytes, origin: bytes) -> None:
        self._check_reach()
        if not self._link.send(Kind.SCENE_REQUEST, self.first_id, origin, text, data, _NOBODY_WAITS):
            raise PlayEndedError(_OUT_OF_REACH)

    def _check_reach(self) -> None:
        if self._link.is_inherited:
            raise SceneError(IN_CHILD)
        if self.has_ended:
            raise PlayEndedError(_ENDED)

    def on_reply(self, request: int, reply: Reply) -> None:
        with self._lock:
            waiting = self._requests.pop(request, None)
        if waiting:
            waiting.set_result(reply)

    def end(self) -> None:
        with self._lock:
            self.has_ended = True
            waiting, self._requests = self._requests, {}
        for reply in waiting.values():
            reply.set_exception(PlayEndedError(_ENDED))
