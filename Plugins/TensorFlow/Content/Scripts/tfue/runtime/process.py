"""What the runtime changes about the interpreter as a whole."""

import atexit
import gc
import os
import sys
from typing import NoReturn

from tfue.runtime import loading, output, threads

# A call needs the GIL, and a training loop in pure Python keeps it for this long. Python's own is 5 ms.
SWITCH_INTERVAL = 0.0005


def prepare_process() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL)
    sys.argv[:] = [""]  # Scripts and absl parse it.
    output.send_print_to_log()
    threads.follow_new_threads()


def protect_host_from_exit() -> None:
    """Embedded, `os._exit` would end the game. Make it end the hook instead, except in a forked child."""
    host, real_exit = os.getpid(), os._exit

    def guarded_exit(status: int) -> NoReturn:
        if os.getpid() != host:
            real_exit(status)
        raise SystemExit(status)

    os._exit = guarded_exit


def finish_process() -> None:
    """Python is never finalised, so do the part that users rely on: exit handlers run, and open files are closed."""
    atexit._run_exitfuncs()
    loading.unload_scripts()
    gc.collect()
