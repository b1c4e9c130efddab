"""Lets a debugger attach to scripts through debugpy, play after play, and tells the host when it holds them.

debugpy can listen only once in a process, and the process outlives a play. So whoever calls `debugpy.listen` first,
the runtime or a script, starts the listener, and later calls get its address.
"""

import functools
import importlib
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tfue.api.component import current_component
from tfue.api.engine import log, log_warning
from tfue.errors import TfueError
from tfue.packages.environments import DEBUGGER_VARIABLE, is_packaged_game
from tfue.runtime.scheduling import hide_from_debugger, start_thread

_POLL_INTERVAL = 0.05
_SUSPENDED = 2  # pydevd's STATE_SUSPEND

_lock = threading.RLock()
_address: tuple[str, int] | None = None
_waiting: set[int] = set()  # the threads that wait for a debugger to attach
_warned: set[str] = set()

pause_observers: list[Callable[[bool], object]] = []
"""Told when a debugger has paused the scripts or is waited for, and when they go on."""


def prepare_for_debuggers() -> None:
    sys.breakpointhook = _pass_breakpoint  # debugpy puts its own in its place.
    sys.meta_path.insert(0, _DebugpyFinder())


def offer_debugger(variables: Sequence[str], is_play: bool) -> None:
    """As each component begins. `variables` are the bootstrap's, which say whether the host wants a debugger."""
    prefix = f"{DEBUGGER_VARIABLE}="
    if not (found := [each.removeprefix(prefix) for each in variables if each.startswith(prefix)]):
        return
    settings = json.loads(found[0])
    try:
        with _lock:
            debugpy = _import_debugpy(settings["folder"])
            debugpy.listen(("127.0.0.1", settings["port"]))
    except (ImportError, RuntimeError) as error:
        problem = (
            f"No debugger can attach on port {settings['port']}: {error}. Another game may be using that port, or a "
            "debugger may still be connected to an earlier one. Disconnect it, or choose another port."
        )
        if settings["waits"]:
            raise TfueError(problem) from None
        return _warn_once(problem)
    if settings["waits"] and is_play:
        debugpy.wait_for_client()


def _import_debugpy(folder: str) -> Any:
    """The environment's own, if it has one. Scripts get nothing else from that folder."""
    if "debugpy" not in sys.modules:
        sys.path.append(folder)
        try:
            importlib.import_module("debugpy")
        finally:
            sys.path.pop()
    return sys.modules["debugpy"]


def _pass_breakpoint(*_: object, **__: object) -> None:
    """In place of pdb, which would need a terminal."""
    frame = sys._getframe(1)
    advice = "" if is_packaged_game() else " To stop there, use `tfue play --debug`, or the setting Allow Debugger."
    place = f"{frame.f_code.co_filename}, line {frame.f_lineno}"
    _warn_once(f"breakpoint() in {place}, was passed over, as no debugger is attached.{advice}")


def _warn_once(text: str) -> None:
    if text not in _warned:
        _warned.add(text)
        log_warning(text)


class _DebugpyFinder:
    """Adapts debugpy as it is imported, by whoever and from wherever."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != "debugpy":
            return None
        others = (finder.find_spec(name, None) for finder in sys.meta_path if not isinstance(finder, _DebugpyFinder))
        spec = next(filter(None, others), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                execute(module)
                _adapt(module)

            spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


def _adapt(debugpy: Any) -> None:
    if is_packaged_game():  # A line that was left in must not let anyone run code on a player's machine.
        debugpy.listen = debugpy.connect = debugpy.wait_for_client = _refuse_in_packaged_game
        return
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")  # Its warning is about the standard library alone.
    debugpy.listen = functools.partial(_listen_once, debugpy, debugpy.listen)
    debugpy.wait_for_client = functools.partial(_wait_for_client, debugpy)


def _refuse_in_packaged_game(*_: object, **__: object) -> None:
    _warn_once("A script calls debugpy, which does nothing in a packaged game.")


def _listen_once(debugpy: Any, listen: Callable[..., tuple[str, int]], address: Any, **options: Any) -> tuple[str, int]:
    global _address
    with _lock:
        if not _address:
            debugpy.configure(subProcess=False)  # It would rewrite the command line of every Python that is started.
            _address = listen(address, **options)
            start_thread(_report_pauses, "pause watcher", daemon=True)
            log("A debugger can attach at {}:{}.".format(*_address))
        elif (port := address if isinstance(address, int) else address[1]) not in (0, _address[1]):
            _warn_once(f"debugpy stays on port {_address[1]}, not {port}, until Python is restarted.")
        return _address


def _wait_for_client(debugpy: Any) -> None:
    """Unlike debugpy's own, it gives up when the play ends."""
    if debugpy.is_client_connected():
        return
    if not _waiting:
        log("Waiting for a debugger to attach.")
    _waiting.add(threading.get_ident())
    try:
        while not (debugpy.is_client_connected() or getattr(current_component(), "has_ended", False)):
            time.sleep(_POLL_INTERVAL)
    finally:
        _waiting.discard(threading.get_ident())


def _report_pauses() -> None:
    hide_from_debugger()
    was_paused = False
    while True:
        states = (getattr(getattr(each, "additional_info", None), "pydev_state", 0) for each in threading.enumerate())
        is_paused = bool(_waiting) or _SUSPENDED in states
        if is_paused != was_paused:
            was_paused = is_paused
            for observe in pause_observers.copy():
                observe(is_paused)
        time.sleep(_POLL_INTERVAL)
