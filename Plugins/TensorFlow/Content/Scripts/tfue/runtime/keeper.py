"""Ends a child runtime whose host has gone, once its grace period is over.

It is a process of its own because a runtime that is stuck in native code, holding the GIL, cannot end itself.
Its standard input is a pipe from the host, which closes however the host ends.
"""

import os
import signal
import sys
import time

EXIT_HANDLER_SECONDS = 2


def keep(runtime: int, seconds: float) -> None:
    if sys.platform == "win32":
        import _winapi

        handle = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, runtime)  # Held, so that the id is not reused.
        sys.stdin.buffer.read()
        if _winapi.WaitForSingleObject(handle, int(seconds * 1000)) == _winapi.WAIT_TIMEOUT:
            _winapi.TerminateProcess(handle, 1)
    else:
        sys.stdin.buffer.read()
        deadline = time.monotonic() + seconds
        while os.getppid() == runtime and time.monotonic() < deadline:
            time.sleep(0.05)
        os.killpg(0, signal.SIGKILL)  # The runtime, whatever its scripts started, and this process.


if __name__ == "__main__":
    keep(int(sys.argv[1]), int(sys.argv[2]) / 1000 + EXIT_HANDLER_SECONDS)
