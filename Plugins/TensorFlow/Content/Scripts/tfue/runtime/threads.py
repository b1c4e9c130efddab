"""The threads that work for one script, including those that it starts itself."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import ContextVar
from types import FrameType
from typing import Any

from tfue.api.component import Component, owner
from tfue.runtime.event_loops import close_event_loop
from tfue.runtime.output import flush_output

current_call: ContextVar[int] = ContextVar("current_call", default=0)
"""The call for which a task, or a thread other than the worker, runs."""

_current: ContextVar["ScriptThreads | None"] = ContextVar("script_threads", default=None)

EXECUTOR_PACKAGES = ("concurrent.", "joblib.", "loky.")


def module_of_target(thread_or_process: object) -> str:
    """The name of the module that defines what it runs."""
    target = getattr(thread_or_process, "_target", None) or type(thread_or_process)
    return str(getattr(target, "__module__", ""))


class ScriptThreads:
    def __init__(
        self, component: Component, report_error: Callable[[BaseException], None], running_call: Callable[[], int]
    ) -> None:
        self.scope: Callable[[], AbstractContextManager[object]] = contextlib.nullcontext
        self._component = component
        self._report_error = report_error
        self._running_call = running_call
        self._running: set[threading.Thread] = set()
        self._awaited: set[threading.Thread] = set()
        self._jobs: set[Future[Any]] = set()

    @property
    def has_scope(self) -> bool:
        return not isinstance(self.scope(), contextlib.nullcontext)

    def claim_context(self) -> None:
        """From now, logs and events in this context are the script's, and so are the threads that start from it."""
        _current.set(self)
        owner.set(self._component)

    @contextlib.contextmanager
    def entered(self, call: int) -> Iterator[None]:
        """For a thread that works for this script alone. On the worker it does nothing."""
        if _current.get() is self:
            yield
            return
        self.claim_context()
        current_call.set(call)
        self._running.add(threading.current_thread())
        try:
            with self.scope():
                yield
        finally:
            close_event_loop()
            flush_output()
            self._running.discard(threading.current_thread())
            _current.set(None)
            owner.set(None)

    def adopt(self, thread: threading.Thread) -> None:
        run = thread.run
        # A pool's thread idles for ever, and works for many calls; see `adopt_job`.
        is_pooled = module_of_target(thread).startswith(EXECUTOR_PACKAGES)
        call = 0 if is_pooled else self._running_call()

        def run_for_script() -> None:
            del thread.run
            _current.set(None)  # Some Pythons give a new thread a copy of its starter's context.
            try:
                with self.entered(call):
                    run()
            except SystemExit:
                pass
            except BaseException as error:
                self._report_error(error)
            finally:
                self._awaited.discard(thread)

        if not (thread.daemon or is_pooled):  # As at Python's own exit, daemons are not waited for.
            self._awaited.add(thread)
        thread.run = run_for_script  # type: ignore[method-assign]

    def for_running_call(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """So that a pool's thread knows whose job it is doing, and whether that has been cancelled."""
        call = self._running_call()

        def run(*arguments: Any, **keywords: Any) -> Any:
            call_token, owner_token = current_call.set(call), owner.set(self._component)
            try:
                return function(*arguments, **keywords)
            finally:
                current_call.reset(call_token)
                owner.reset(owner_token)

        return run

    def adopt_job(self, job: Future[Any]) -> None:
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)

    @property
    def are_busy(self) -> bool:
        """Whether a thread or a pool's job that the script started is running. It may be saving."""
        return bool(self._jobs) or any(thread.is_alive() for thread in self._awaited.copy())

    def frames(self, worker: int) -> list[tuple[str, FrameType]]:
        """Each of the script's threads, by name, and where it is. `worker` is the first one's identity, or 0."""
        threads = [(worker, "tfue worker")] if worker else []
        threads += [(thread.ident or 0, thread.name) for thread in self._running.copy()]
        frames = sys._current_frames() if threads else {}
        return [(name, frames[identity]) for identity, name in threads if identity in frames]


def follow_new_threads() -> None:
    """Makes each thread and each pool's job that a script starts, at any depth, one of that script's."""
    start = threading.Thread.start

    def start_for_script(self: threading.Thread) -> None:
        if (threads := _current.get()) and self.ident is None and not _belongs_to_debugger(self):
            threads.adopt(self)
        start(self)

    threading.Thread.start = start_for_script  # type: ignore[method-assign]
    for pool in (ThreadPoolExecutor, ProcessPoolExecutor):
        _follow_jobs(pool)


def _belongs_to_debugger(thread: threading.Thread) -> bool:
    """A script's `debugpy.listen` starts such threads, which last as long as the process."""
    return getattr(thread, "is_pydev_daemon_thread", False)


def _follow_jobs(pool: Any) -> None:
    submit = pool.submit

    def submit_for_script(self: Any, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        if (threads := _current.get()) and pool is ThreadPoolExecutor:
            function = threads.for_running_call(function)
        job: Future[Any] = submit(self, function, *arguments, **keywords)
        if threads and not threading.current_thread().daemon:
            threads.adopt_job(job)
        return job

    pool.submit = submit_for_script
