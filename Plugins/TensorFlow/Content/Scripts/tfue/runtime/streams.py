"""Calls that go on after their method has returned: generators, coroutines and async generators."""

import asyncio
import contextlib
import contextvars
import time
import types
from collections.abc import Callable
from typing import Any, Protocol

from tfue.protocol.frames import Frame
from tfue.runtime.event_loops import idle_event_loop
from tfue.runtime.threads import current_call
from tfue.runtime.torch_modes import TorchModes

STREAM_TYPES = frozenset({types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType})

_LONGEST_TURN = 0.001  # of an async generator that never awaits, while only other coroutines wait


class Cancelled(BaseException):
    """Ends a stream whose call was cancelled."""


class Caller(Protocol):
    """The script for which a stream runs. All but `post` are called on its worker."""

    @property
    def has_waiting_jobs(self) -> bool: ...
    def post(self, function: Callable[[Any], object], argument: Any = None) -> None: ...
    def post_to_event_loop(self, function: Callable[[asyncio.AbstractEventLoop], object]) -> None: ...
    def running(self, call_id: int) -> contextlib.AbstractContextManager[object]: ...
    def end_stream(self, call: Frame, result: object, error: BaseException | None) -> None: ...


class Stream:
    """One call's generator or coroutine. The script's other calls get their turn at each `yield` and `await`."""

    def __init__(
        self,
        caller: Caller,
        call: Frame,
        source: Any,
        send_partial: Callable[[object], None],
        is_cancelled: Callable[[], bool],
    ) -> None:
        self._send_partial = send_partial
        self._caller = caller
        self._call = call
        self._source = source
        self._is_cancelled = is_cancelled
        self._task: asyncio.Task[None] | None = None  # While it runs.
        self._was_interrupted = False
        self._turn_ends = 0.0
        self._torch_modes = TorchModes()
        self._context = contextvars.copy_context()  # As a task has, for `np.errstate` and its like.
        self._context.run(current_call.set, call.id)

    def start(self) -> None:
        if isinstance(self._source, types.GeneratorType):
            self.step(None)
        else:
            self._caller.post_to_event_loop(self._start_task)

    def interrupt(self, _: object = None) -> None:
        """On the worker, once the call is cancelled. A generator notices that itself, but a coroutine may be asleep."""
        if self._task and not self._was_interrupted and self._is_cancelled():
            self._was_interrupted = True  # A second time would cut its `finally` short.
            self._task.cancel()

    def step(self, _: None) -> None:
        """A generator's turn."""
        try:
            with self._caller.running(self._call.id):
                self._context.run(
                    self._torch_modes.run, _take_next, self._source, self._send_partial, self._is_cancelled
                )
        except StopIteration as stop:
            self._caller.end_stream(self._call, stop.value, None)
        except BaseException as error:
            self._caller.end_stream(self._call, None, error)
        else:
            self._caller.post(self.step)

    def _start_task(self, loop: asyncio.AbstractEventLoop) -> None:
        self._held_task = loop.create_task(self._run(), context=self._context)  # The loop holds it only weakly.

    async def _run(self) -> None:
        self._task = asyncio.current_task()  # Not sooner, as a task that is cancelled before it starts never runs.
        try:
            steps = _exhaust(self._source, self._send_partial, self._is_cancelled_now, self._should_give_way)
            result = await self._torch_modes.wrap(steps)
        except BaseException as error:
            is_ours = isinstance(error, asyncio.CancelledError) and self._is_cancelled()
            self._caller.end_stream(self._call, None, Cancelled() if is_ours else error)
        else:
            self._caller.end_stream(self._call, result, None)
        self._task = None

    def _is_cancelled_now(self) -> bool:
        is_cancelled = self._is_cancelled()
        self._was_interrupted |= is_cancelled  # It is being closed already.
        return is_cancelled

    def _should_give_way(self) -> bool:
        if (now := time.monotonic()) < self._turn_ends and not self._caller.has_waiting_jobs:
            return False
        self._turn_ends = now + _LONGEST_TURN
        return True


def _never() -> bool:
    return False


def run_to_end(value: Any, send_partial: Callable[[Any], object], is_cancelled: Callable[[], bool] = _never) -> Any:
    """For a hook that nothing is to overlap on its thread: the result of a stream, or else the value itself."""
    if type(value) not in STREAM_TYPES:
        return value
    if not isinstance(value, types.GeneratorType):
        return idle_event_loop().run_until_complete(_exhaust(value, send_partial, is_cancelled, should_give_way=_never))
    try:
        while True:
            _take_next(value, send_partial, is_cancelled)
    except StopIteration as stop:
        return stop.value


def _take_next(generator: Any, send_partial: Callable[[Any], object], is_cancelled: Callable[[], bool]) -> None:
    try:
        if is_cancelled():
            raise Cancelled
        send_partial(next(generator))
    except BaseException:
        generator.close()  # Runs its `finally`, whose own error would be the one to report.
        raise


async def _exhaust(
    source: Any,
    send_partial: Callable[[Any], object],
    is_cancelled: Callable[[], bool],
    should_give_way: Callable[[], bool],
) -> Any:
    if isinstance(source, types.CoroutineType):
        if is_cancelled():
            source.close()
            raise Cancelled
        return await source
    async with contextlib.aclosing(source):
        while not is_cancelled():
            try:
                value = await anext(source)
            except StopAsyncIteration:
                return None
            send_partial(value)
            if should_give_way():
                await asyncio.sleep(0)
        raise Cancelled
