"""Gives each thread that works for a script an asyncio event loop, once it asks for one."""

import asyncio
import contextlib
import threading
import warnings

from tfue.api.component import owner


class _Own(threading.local):
    loop: asyncio.AbstractEventLoop | None = None


_own = _Own()


def provide_event_loops() -> None:
    """Python gives one only to its main thread, which runs no hook. Each costs descriptors, so none is made ahead."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        policy = asyncio.get_event_loop_policy()
    usual = policy.get_event_loop

    def get_event_loop() -> asyncio.AbstractEventLoop:
        try:
            loop = usual()
        except RuntimeError:
            if not owner.get():
                raise
        else:
            if not (loop.is_closed() and loop is _own.loop):
                return loop
        asyncio.set_event_loop(loop := _own_loop())
        return loop

    policy.get_event_loop = get_event_loop  # type: ignore[method-assign]


def _own_loop() -> asyncio.AbstractEventLoop:
    if not _own.loop or _own.loop.is_closed() or _own.loop.is_running():
        _own.loop = asyncio.new_event_loop()
    return _own.loop


def has_event_loop() -> bool:
    return _own.loop is not None


def idle_event_loop() -> asyncio.AbstractEventLoop:
    """The loop that this thread's hooks get, unless the script runs that one on a thread of its own."""
    with contextlib.suppress(RuntimeError):
        if not ((loop := asyncio.get_event_loop()).is_running() or loop.is_closed()):
            _own.loop = loop
    return _own_loop()


def close_event_loop() -> None:
    """As `asyncio.run` does at its end."""
    loop, _own.loop = _own.loop, None
    if not loop or loop.is_running() or loop.is_closed():
        return
    for task in (tasks := asyncio.all_tasks(loop)):
        task.cancel()
    with contextlib.suppress(BaseException):
        if tasks:
            loop.run_until_complete(asyncio.wait(tasks))
        loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()
