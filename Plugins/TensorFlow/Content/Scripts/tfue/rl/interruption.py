"""Holds Ctrl-C and its like back until a point where the learner's state is whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_HANGUP = getattr(signal, "SIGHUP", None)  # a closed terminal
_STOPS = [each for each in (signal.SIGINT, signal.SIGTERM, _HANGUP, getattr(signal, "SIGBREAK", None)) if each]

_requested = threading.Event()


def check() -> None:
    if _requested.is_set():
        raise KeyboardInterrupt


@contextmanager
def deferred() -> Iterator[None]:
    """A signal to stop raises KeyboardInterrupt at the next `check`. A second one raises it at once."""

    def request(number: int, _: object) -> None:
        if number != _HANGUP:  # which comes twice, from the shell and from the system, and would cut the save short
            check()
        _requested.set()

    # `nohup` has asked for the run to outlive its terminal.
    wanted = [each for each in _STOPS if each != _HANGUP or signal.getsignal(each) != signal.SIG_IGN]
    is_main = threading.current_thread() is threading.main_thread()
    previous = {each: signal.signal(each, request) for each in wanted if is_main}
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
        _requested.clear()
