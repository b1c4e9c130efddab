"""Ends a play's child processes. The next play must not be served by workers that hold the old code."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import Executor

from tfue.runtime.children import groups, relay

_STEP_TIMEOUT = 1.0  # seconds, for each step that a stuck child could hold up


def end_children() -> None:
    if children := multiprocessing.active_children():
        closing = threading.Thread(target=_close_pools, name="tfue closing pools", daemon=True)
        closing.start()
        closing.join(_STEP_TIMEOUT)
    groups.end_group()
    for child in children:
        with contextlib.suppress(OSError, ValueError):  # Its pool has closed it.
            if sys.platform != "win32" and child.is_alive() and child.pid:  # It is starting, or has left the group.
                os.kill(child.pid, signal.SIGKILL)
            child.join(_STEP_TIMEOUT)
    _stop_fork_server()
    relay.wait_until_pipes_close(_STEP_TIMEOUT)


def _close_pools() -> None:
    """A Pool would replace workers that were merely killed, and joblib would use its executor again."""
    from multiprocessing.pool import Pool, ThreadPool

    owners = [each for each in gc.get_objects() if issubclass(type(each), (Pool, Executor))]
    for owner in owners:
        if isinstance(owner, Executor) and getattr(owner, "_processes", None):
            owner.shutdown(wait=False)
    for owner in owners:
        if isinstance(owner, Pool) and not isinstance(owner, ThreadPool) and hasattr(owner, "_terminate"):
            owner.terminate()


def _stop_fork_server() -> None:
    """It holds the modules that it preloaded, and the environment of its first play."""
    if sys.platform != "win32" and (module := sys.modules.get("multiprocessing.forkserver")):
        module.set_forkserver_preload(["__main__"])
        if pid := module._forkserver._forkserver_pid:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
                module._forkserver._stop()
