"""Ends a child runtime whose host has gone, once its grace period is over and none of its scripts is saving.

It is a process of its own because a runtime that is stuck in native code, holding the GIL, cannot end itself.
Its standard input is a pipe from the host, which closes however the host ends. In place of its standard output it
has a pipe from the runtime, which writes 1 when a script begins to save, and 0 when none does any more.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable

EXIT_HANDLER_SECONDS = 2
LONGEST_SAVE = 300  # seconds, as in saves.py


def wait_for_end(is_running: Callable[[], bool], grace: float) -> None:
    is_saving = threading.Event()

    def read_reports() -> None:
        while report := os.read(1, 1):
            if report == b"1":
                is_saving.set()
            else:
                is_saving.clear()

    threading.Thread(target=read_reports, daemon=True).start()
    sys.stdin.buffer.read()
    start = time.monotonic()
    deadline = start + grace + EXIT_HANDLER_SECONDS
    while is_running() and (now := time.monotonic()) < deadline:
        if is_saving.is_set() and now < start + LONGEST_SAVE:
            deadline = max(deadline, now + EXIT_HANDLER_SECONDS)
        time.sleep(0.05)


def keep(runtime: int, grace: float) -> None:
    if sys.platform == "win32":
        import _winapi

        handle = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, runtime)  # Held, so that the id is not reused.

        def is_running() -> bool:
            return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT

        wait_for_end(is_running, grace)
        if is_running():
            _winapi.TerminateProcess(handle, 1)
        os._exit(0)  # Closing the streams would wait for the thread that reads one.
    else:
        wait_for_end(lambda: os.getppid() == runtime, grace)
        os.killpg(0, signal.SIGKILL)  # The runtime, whatever its scripts started, and this process.


if __name__ == "__main__":
    keep(int(sys.argv[1]), int(sys.argv[2]) / 1000)
