"""Holds Ctrl-C back until a point where the learner's state is whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_requested = threading.Event()


def check() -> None:
    if _requested.is_set():
        raise KeyboardInterrupt


@contextmanager
def deferred() -> Iterator[None]:
    """Ctrl-C and SIGTERM raise KeyboardInterrupt at the next `check`. A second one raises it at once."""

    def request(*_: object) -> None:
        check()
        _requested.set()

    is_main = threading.current_thread() is threading.main_thread()
    previous = {each: signal.signal(each, request) for each in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
        _requested.clear()
