"""The threads that work for one script, including those that it starts itself."""

import contextlib
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

from tfue.api.component import Component, ownership
from tfue.runtime.errors import script_frames
from tfue.runtime.output import flush_output


class _Current(threading.local):
    threads: "ScriptThreads | None" = None


_current = _Current()


class ScriptThreads:
    def __init__(self, component: Component, report_error: Callable[[BaseException], None]) -> None:
        self.scope: Callable[[], AbstractContextManager[object]] = contextlib.nullcontext
        self._component = component
        self._report_error = report_error
        self._running: set[threading.Thread] = set()
        self._awaited: set[threading.Thread] = set()
        self._jobs: set[Future[Any]] = set()

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Within this the thread's logs and events are the script's, and so are the threads that it starts."""
        if _current.threads is self:
            yield
            return
        _current.threads, ownership.component = self, self._component
        self._running.add(threading.current_thread())
        try:
            with self.scope():
                yield
        finally:
            flush_output()
            self._running.discard(threading.current_thread())
            _current.threads = ownership.component = None

    def adopt(self, thread: threading.Thread) -> None:
        run = thread.run

        def run_for_script() -> None:
            del thread.run
            try:
                with self.entered():
                    run()
            except SystemExit:
                pass
            except BaseException as error:
                self._report_error(error)
            finally:
                self._awaited.discard(thread)

        # As at Python's own exit, daemons are not waited for. A pool's thread idles for ever; see `adopt_job`.
        origin = getattr(thread, "_target", None) or type(thread)
        if not thread.daemon and not str(getattr(origin, "__module__", "")).startswith("concurrent."):
            self._awaited.add(thread)
        thread.run = run_for_script  # type: ignore[method-assign]

    def adopt_job(self, job: Future[Any]) -> None:
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)

    def join(self) -> None:
        """Waits for the threads and the pools' jobs that the script started, one of which may be saving."""
        while self._jobs or any(thread.is_alive() for thread in self._awaited.copy()):
            time.sleep(0.005)

    def stacks(self) -> str:
        """Where each thread is that is in the script's code."""
        frames = sys._current_frames()
        stacks = {
            thread.name: script_frames(traceback.extract_stack(frames[thread.ident]))
            for thread in self._running.copy()
            if thread.ident in frames
        }
        return "".join(
            f"\nThread {name}:\n{''.join(stack.format()).rstrip()}" for name, stack in stacks.items() if stack
        )


def follow_new_threads() -> None:
    """Makes each thread and each pool's job that a script starts, at any depth, one of that script's."""
    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_for_script(self: threading.Thread) -> None:
        if _current.threads and self.ident is None:
            _current.threads.adopt(self)
        start(self)

    def submit_for_script(self: ThreadPoolExecutor, /, *arguments: Any, **keywords: Any) -> Future[Any]:
        job: Future[Any] = submit(self, *arguments, **keywords)
        if _current.threads and not threading.current_thread().daemon:
            _current.threads.adopt_job(job)
        return job

    threading.Thread.start = start_for_script  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit_for_script  # type: ignore[assignment, method-assign]
