"""Wraps the start of a `multiprocessing` process, from which those of joblib and PyTorch derive too.

A child that is not forked is a fresh Python, which gets our `sys.path` and then its pickled Process. So that pickle
is made to begin with a call that sets the child up, before anything in it names a script's module.
"""

import contextlib
import multiprocessing.connection
import sys
import threading
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import ForkingPickler
from pathlib import Path

from tfue.api.component import current_component, set_fallback
from tfue.runtime import debugging, loading, output, private_modules
from tfue.runtime.children import forking, groups, relay
from tfue.runtime.threads import EXECUTOR_PACKAGES, module_of_target

_POOL_PACKAGES = (*EXECUTOR_PACKAGES, "multiprocessing.")


class _Start(threading.local):
    cleanup: contextlib.ExitStack | None = None


_start = _Start()


class _Call:
    """Is unpickled as the result of this call."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self._call


def follow_new_processes() -> None:
    start = BaseProcess.start

    def start_for_script(self: BaseProcess) -> None:
        is_awaited = _is_awaited(self)
        with contextlib.ExitStack() as _start.cleanup:
            start(self)
        groups.add_started(self.sentinel)
        if is_awaited:  # EndPlay waits for a script's threads, so one of those stands for the process.
            threading.Thread(target=_wait_for, args=[self], name=f"waiting for {self.name}", daemon=False).start()

    BaseProcess.start = start_for_script  # type: ignore[method-assign]
    BaseProcess.__reduce__ = _reduce_process  # type: ignore[assignment, method-assign]
    ForkingPickler.reducer_override = staticmethod(private_modules.reduce_definition)  # type: ignore[assignment, method-assign]
    forking.follow_forks()
    if sys.flags.utf8_mode:
        sys._xoptions["utf8"] = True  # Children are given these options, and an embedded Python had no command line.


def _is_awaited(process: BaseProcess) -> bool:
    """As at Python's own exit, daemons are not. A pool's worker or a manager idles for ever."""
    return not process.daemon and not module_of_target(process).startswith(_POOL_PACKAGES)


def _wait_for(process: BaseProcess) -> None:
    """Not with `join`, which would race the script's own for the exit status."""
    with contextlib.suppress(OSError, ValueError):  # The script has closed it.
        while not multiprocessing.connection.wait([process.sentinel], timeout=0.5):
            pass


def _reduce_process(process: BaseProcess) -> tuple[object, ...]:
    if not _start.cleanup or not multiprocessing.context.get_spawning_popen():
        raise TypeError("A process can be pickled only as it starts.")
    component = current_component()
    pipe = _start.cleanup.enter_context(relay.open_pipe(component))
    setup = groups.membership(), pipe, relay.register(component), component.project, loading.current_imports()
    return _new_process, (_Call(_set_up_child, *setup), type(process)), process.__getstate__()


def _new_process(_: None, kind: type[BaseProcess]) -> BaseProcess:
    return kind.__new__(kind)


def _set_up_child(
    membership: groups.Membership, pipe: relay.PipeEnd, key: str, project: Path, imports: loading.Imports
) -> None:
    membership.join()
    relay.report_to_parent(pipe)
    set_fallback(relay.ChildComponent(key, project))
    output.send_print_to_log()
    debugging.prepare_for_debuggers()
    loading.adopt_imports(imports)
    follow_new_processes()
