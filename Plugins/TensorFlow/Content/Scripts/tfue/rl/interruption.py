"""Holds Ctrl-C and its like back until a point where the learner's state is whole."""

import ctypes
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_HANGUP = getattr(signal, "SIGHUP", None)  # a closed terminal
_STOPS = [each for each in (signal.SIGINT, signal.SIGTERM, _HANGUP, getattr(signal, "SIGBREAK", None)) if each]
_CTRL_CLOSE_EVENT = 2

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
        with _console_close_deferred():
            yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
        _requested.clear()


@contextmanager
def _console_close_deferred() -> Iterator[None]:
    """Windows ends a process whose console is closed once its handler returns, or after five seconds."""
    if sys.platform != "win32":
        yield
        return

    finished = threading.Event()

    def hold(event: int) -> bool:
        if event == _CTRL_CLOSE_EVENT:
            _requested.set()
            finished.wait()
        return False  # Ctrl-C and Ctrl-Break go on to become signals.

    handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(hold)
    ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    try:
        yield
    finally:
        finished.set()
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)
