"""One client's script: what Core/Scripts is to a component."""

import asyncio
import contextlib
import itertools
import json
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from tfue.api.scene.client import FAILED
from tfue.errors import TfueError
from tfue.protocol.frames import Frame, Kind, decode_text, encode
from tfue.runtime.saves import LONGEST_SAVE
from tfue.server.links import FrameLink
from tfue.server.listening import say
from tfue.server.runtimes import Runtime
from tfue.server.web.pool import RuntimePool

MOST_PENDING_CALLS = 4096
MOST_QUEUED_BYTES = 512 << 20

_OPEN_CALL = 1  # The id of a script's first call.
_OUTCOMES = frozenset(map(int, (Kind.ANSWER, Kind.ERROR, Kind.SKIPPED, Kind.CANCELLED)))
_NOT_CANCELLED_WITH_ALL = (Kind.OPEN, Kind.TRAIN, Kind.SAVE)


class Call(NamedTuple):
    kind: int
    name: bytes = b""
    text: bytes = b""
    data: bytes = b""
    flags: int = 0


class Outcome(NamedTuple):
    """With no field set, the call was skipped."""

    text: bytes = b""
    data: bytes = b""
    error: str = ""
    is_cancelled: bool = False


class _Connection(NamedTuple):
    runtime: Runtime
    link: FrameLink


@dataclass
class _Pending:
    kind: int
    size: int
    then: Callable[[Outcome], object] | None
    """None once it has been cancelled. It counts towards the limits until Python has finished it."""
    on_partial: Callable[[Outcome], object] | None = None
    label: object = None


_CANCELLED = Outcome(error="The call was cancelled.", is_cancelled=True)


class Owner(Protocol):
    """It hears nothing once the script has been ended, but accepted calls still get their outcome."""

    sources: set[asyncio.Transport]
    """Left unread while the owner is behind."""

    def on_notification(self, frame: Frame) -> None:
        """An event, progress or a log line."""

    def on_error(self, hook: str, text: str) -> None: ...


class ServedScript:
    def __init__(
        self, pool: RuntimePool, owner: Owner, module: str, retrain: bool, after_setup: Callable[[Outcome], object]
    ) -> None:
        self.module = module
        self.retrain = retrain
        self.is_gone = False
        self._pool = pool
        self._owner: Owner | None = owner
        self._key = secrets.token_hex(4)
        self._ids = itertools.count(_OPEN_CALL + 1)
        self._pending = {_OPEN_CALL: _Pending(Kind.OPEN, 0, after_setup)}
        self._pending_bytes = 0
        self._is_saving = False
        self._backlog = bytearray()
        self._last_stop = 0
        self._is_stop_last = False
        self._connection: _Connection | None = None
        self._ended = asyncio.get_running_loop().create_future()
        self._task = asyncio.create_task(self._run(pool.finishing_runs(module)))

    def call(
        self,
        call: Call,
        then: Callable[[Outcome], object],
        on_partial: Callable[[Outcome], object] | None = None,
        label: object = None,
    ) -> None:
        """`then` is called exactly once, unless this raises. `label` is the client's name for the call."""
        size = len(call.text) + len(call.data)
        if len(self._pending) >= MOST_PENDING_CALLS or self._pending_bytes + size > MOST_QUEUED_BYTES:
            raise TfueError(
                f"The queue of {self.module} is full: it holds {MOST_PENDING_CALLS} calls or "
                f"{MOST_QUEUED_BYTES >> 20} MiB. Send the next call when a result has come."
            )
        self._pending[self._send(call)] = _Pending(call.kind, size, then, on_partial, label)
        self._pending_bytes += size

    def cancel(self, label: object) -> int:
        """The calls of this label or, with None, all but setup, training and saves. Returns how many it has ended."""
        count = 0
        # The last first, or Python would start a waiting call as soon as the running one had made way.
        for id, pending in reversed(self._pending.copy().items()):
            is_meant = pending.kind not in _NOT_CANCELLED_WITH_ALL if label is None else pending.label == label
            if is_meant and (then := pending.then):
                pending.then = pending.on_partial = None
                self._signal(Kind.CANCEL, id)
                if pending.kind == Kind.TRAIN:
                    self.stop_training()
                then(_CANCELLED)
                count += 1
        return count

    def _finish(self, id: int, outcome: Outcome) -> None:
        if pending := self._pending.pop(id, None):
            self._pending_bytes -= pending.size
            if pending.then:
                pending.then(outcome)

    def stop_training(self) -> None:
        if not self._is_stop_last:  # Repeats must not pile up behind a busy worker.
            self._stop(Kind.STOP)

    def end(self) -> None:
        """EndPlay: training stops, and what has been accepted gets the grace period."""
        if self._owner and self._connection:
            self._owner.sources.discard(self._connection.link.transport)
            self._connection.link.transport.resume_reading()
        self._owner = None
        self._stop(Kind.END)
        self._ended.set_result(None)
        self._pool.note_ended(self.module, self._task)

    def _send(self, call: Call) -> int:
        frame = encode(call.kind, id := next(self._ids), call.name, call.text, call.data, call.flags)
        self._is_stop_last = call.kind == Kind.STOP
        if self._connection:
            self._connection.link.write(frame)
        else:
            self._backlog += frame
        return id

    def _stop(self, kind: Kind) -> None:
        """It travels twice: the signal overtakes the calls, and the copy among them orders it against a later Train."""
        self._last_stop = self._send(Call(kind))
        self._signal(kind, self._last_stop)

    def _signal(self, kind: Kind, id: int = 0, text: bytes = b"", flags: int = 0) -> None:
        if self._connection:
            self._connection.runtime.control.send(kind, id, self._key.encode(), text, flags=flags)

    async def _run(self, earlier: list[asyncio.Task[None]]) -> None:
        if earlier:  # A script must not load a model that its last run is still saving.
            await asyncio.wait(earlier)
        try:
            async with self._pool.place() as (runtime, play):
                link = await runtime.connect(self._key)
                with contextlib.closing(link.transport):
                    self._begin(runtime, link, play)
                    cause = await self._watch(runtime, link)
        except TfueError as error:
            cause = str(error)
        self.is_gone = True
        if self._owner:
            self._owner.on_error("load", cause)
        while self._pending:
            self._finish(next(iter(self._pending)), Outcome(error=cause))

    def _begin(self, runtime: Runtime, link: FrameLink, play: int) -> None:
        self._connection = _Connection(runtime, link)
        opening = f"module={self.module}\0play={play}\0retrain={'1' if self.retrain else ''}"
        link.send(Kind.OPEN, _OPEN_CALL, text=opening.encode())
        for id, pending in self._pending.items():
            if not pending.then:  # It was cancelled before the runtime was there.
                self._signal(Kind.CANCEL, id)
        link.write(bytes(self._backlog))
        self._backlog.clear()
        if self._last_stop:
            self._signal(Kind.STOP if self._owner else Kind.END, self._last_stop)
        link.listen(self._on_frame)
        if self._owner:
            self._owner.sources.add(link.transport)

    async def _watch(self, runtime: Runtime, link: FrameLink) -> str:
        """Returns why the script is gone."""
        gone: list[asyncio.Future[Any]] = [link.closed, runtime.ended]
        await asyncio.wait([*gone, self._ended], return_when=asyncio.FIRST_COMPLETED)
        if self._owner:
            self._owner.sources.discard(link.transport)
            return await runtime.finish()
        grace = self._pool.launcher.grace
        timeout: float | None = grace
        save_deadline = time.monotonic() + LONGEST_SAVE
        while timeout is not None:
            done, _ = await asyncio.wait(gone, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            if done:
                return "The script has ended."
            timeout = 1 if self._is_saving and time.monotonic() < save_deadline else None
        cause = (
            f"{self.module} has not stopped within {grace:g} s. Training should look at shouldStop after each batch."
        )
        self._signal(Kind.INSPECT, text=cause.encode())
        self._pool.retire(runtime)
        return cause

    def _on_frame(self, frame: Frame) -> None:
        kind, _, id, name, text, data = frame
        if kind in _OUTCOMES:
            error = decode_text(text) if kind == Kind.ERROR else ""
            if error and self._owner:
                self._owner.on_error(decode_text(name), error)
            elif error:
                say(error)  # A save that failed must not pass unseen.
            outcome = Outcome(error=error) if error else Outcome(bytes(text), bytes(data))
            self._finish(id, _CANCELLED if kind == Kind.CANCELLED else outcome)
        elif kind == Kind.PARTIAL:
            if self._owner and (pending := self._pending.get(id)) and pending.on_partial:
                pending.on_partial(Outcome(bytes(text), bytes(data)))
        else:
            self._on_other_frame(frame)

    def _on_other_frame(self, frame: Frame) -> None:
        kind, flags, id, _, text, _ = frame
        if kind == Kind.SAVING:
            self._is_saving = bool(flags)
        elif kind == Kind.FINISHED and self._connection:
            self._connection.link.transport.close()
        elif kind == Kind.WAKE_REQUEST:
            self._send(Call(Kind.WAKE))
        elif kind == Kind.SCENE_REQUEST:
            verb, *operands = json.loads(bytes(text))
            what = f"property {operands[1]}" if verb in ("attribute", "get", "set") else "scene"
            refusal = f"A Socket.IO client has no component, so there is no {what}."
            self._signal(Kind.SCENE_REPLY, id, refusal.encode(), flags=FAILED)
        elif self._owner:
            self._owner.on_notification(frame)
