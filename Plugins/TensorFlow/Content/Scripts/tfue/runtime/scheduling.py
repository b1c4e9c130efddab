"""Runs components' jobs on worker threads: each component's one at a time and in order."""

import asyncio
import contextlib
import contextvars
import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from tfue.runtime.event_loops import close_event_loop, idle_event_loop

Job = tuple[contextvars.Context, Callable[[Any], object], Any]  # A context, a function to run in it, its argument.

# A shared worker is looked at this often. If its jobs took over _SLOW_JOB each, those that wait get more threads.
_POLL_INTERVAL = 0.005
_SLOW_JOB = 0.001

_NO_LIMIT = -1  # Counting down from it never reaches 0.


def start_thread(target: Callable[[], object], name: str, daemon: bool = False) -> threading.Thread:
    """One of the runtime's, which no script owns. Not a daemon by default, as a script's threads inherit that."""
    thread = threading.Thread(target=target, name=f"tfue {name}", daemon=daemon)
    contextvars.Context().run(thread.start)
    return thread


def hide_from_debugger() -> None:
    """For a thread that runs no script, and must go on while a debugger pauses all the others."""
    vars(threading.current_thread()).update(pydev_do_not_trace=True, is_pydev_daemon_thread=True)


class JobQueue:
    """A component's jobs. They wait until it is given a worker."""

    __slots__ = ("is_scheduled", "jobs", "worker")

    def __init__(self) -> None:
        self.jobs: deque[Job] = deque()
        self.worker: Worker | None = None
        self.is_scheduled = False  # It is among its worker's ready ones, or one of its jobs is running.

    def add(self, job: Job) -> None:
        """With the workers' lock held."""
        self.jobs.append(job)
        if self.worker and not self.is_scheduled:
            self.worker.schedule(self)


class Worker:
    """A thread that serves some job queues in turn, and runs their coroutines in between. Jobs must not raise.

    A crowd's worker is given `flush`, and has a watchdog. That gives spare threads to the queues that wait behind slow
    jobs, and calls `flush` every few milliseconds while `is_watched`, and once after.
    """

    def __init__(self, lock: threading.Lock, flush: Callable[[], object] | None = None) -> None:
        self.users = 0
        self._lock = lock
        self.may_grow = flush is not None
        self._ready: deque[JobQueue] = deque()
        self._wake_ups: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._is_idle = False
        self._is_retired = False
        self._loop: asyncio.AbstractEventLoop | None = None
        self._is_in_loop = False
        self._for_loop: deque[Job] = deque()
        self._jobs_begun = 0
        self._spare_threads = 0
        self.is_watched = False
        self._watch_requests: queue.SimpleQueue[bool] = queue.SimpleQueue()
        if flush:
            start_thread(lambda: self._watch(flush), "watchdog", daemon=True)

    @property
    def has_waiting_jobs(self) -> bool:
        return bool(self._ready)

    # With the lock held.

    def adopt(self, jobs: JobQueue) -> None:
        jobs.worker = self
        if jobs.jobs:
            self.schedule(jobs)

    def schedule(self, jobs: JobQueue) -> None:
        jobs.is_scheduled = True
        self._ready.append(jobs)
        if self._is_idle:
            self._wake()
        if self.may_grow and not self.is_watched:
            self.is_watched = True
            self._watch_requests.put(True)

    def retire(self) -> None:
        """Its thread ends when it has run out of jobs."""
        self._is_retired = True
        self._watch_requests.put(False)
        self._wake()

    def call_in_event_loop(self, job: Job) -> None:
        """The function gets the loop. Coroutines cannot change threads, so from now the worker has only its own."""
        self.may_grow = False
        self._for_loop.append(job)
        self._wake()

    def _wake(self) -> None:
        if not self._is_idle:
            return
        self._is_idle = False
        if self._loop:
            with contextlib.suppress(RuntimeError):  # The script has closed it.
                self._loop.call_soon_threadsafe(self._leave_loop)
        else:
            self._wake_ups.put(None)

    # On the worker's thread.

    def run(self) -> None:
        """Returns once it is retired."""
        try:
            while self._take_turn():
                pass
        finally:
            close_event_loop()

    def run_waiting_jobs(self, most: int = _NO_LIMIT, is_spare: bool = False) -> None:
        """One from each ready queue in turn. Returns early when a coroutine is to start.

        A spare thread also returns when its job was quick, and another thread has taken a later one. Threads that share
        quick jobs only wait for each other's GIL, which makes the jobs look slow and would bring still more threads.
        """
        lock, ready = self._lock, self._ready
        served: JobQueue | None = None  # The queue whose job has just run.
        was_quick, job_number = False, 0
        while True:
            with lock:
                if served:
                    if not (served.jobs and served.worker):
                        served.is_scheduled = False
                    elif served.worker is self:
                        ready.append(served)
                    else:  # That job has moved it to another worker.
                        served.worker.schedule(served)
                if not ready or most == 0 or self._for_loop or (was_quick and job_number != self._jobs_begun):
                    return
                served = ready.popleft()
                context, function, argument = served.jobs.popleft()
                self._jobs_begun = job_number = self._jobs_begun + 1
            most -= 1
            if is_spare:
                start = time.perf_counter()
                context.run(function, argument)
                was_quick = time.perf_counter() - start < _SLOW_JOB
            else:
                context.run(function, argument)
            del context, function, argument  # A tensor's lease ends with its call.

    def _take_turn(self) -> bool:
        uses_loop = self._loop or self._for_loop
        one_round = max(len(self._ready), 1)  # Coroutines get a turn after each.
        self.run_waiting_jobs(one_round if uses_loop else _NO_LIMIT)
        while self._for_loop and self._spare_threads:  # Their components' jobs may still be running on those.
            time.sleep(_SLOW_JOB)
        if self._for_loop or (self._loop and self._loop.is_closed()):
            self._start_coroutines()
        with self._lock:
            if self._is_retired and not self._ready:
                return False
            self._is_idle = will_wait = not (self._ready or self._for_loop)
        if self._loop:
            self._run_loop(self._loop, until_woken=will_wait)
        elif will_wait:
            self._wake_ups.get()
        return True

    def _start_coroutines(self) -> None:
        if not self._loop or self._loop.is_closed():
            self._loop = self._for_loop[0][0].run(idle_event_loop) if self._for_loop else None
        while self._for_loop and self._loop:
            context, function, _ = self._for_loop.popleft()
            context.run(function, self._loop)

    def _run_loop(self, loop: asyncio.AbstractEventLoop, until_woken: bool) -> None:
        """Plain hooks run outside it, so that they can call `asyncio.run`."""
        if not until_woken:
            loop.call_soon(self._leave_loop)
        self._is_in_loop = True
        with contextlib.suppress(SystemExit, KeyboardInterrupt):  # A task has raised it, and has ended.
            loop.run_forever()
        self._is_in_loop = False

    def _leave_loop(self) -> None:
        if self._is_in_loop and self._loop:  # Otherwise a hook is running the loop for itself.
            self._loop.stop()

    # On the watchdog's thread.

    def _watch(self, flush: Callable[[], object]) -> None:
        while self._watch_requests.get():
            while self.is_watched:
                begun = self._jobs_begun
                time.sleep(_POLL_INTERVAL)
                for _ in range(self._claim_spare_threads(self._jobs_begun - begun)):
                    try:
                        start_thread(self._run_spare_thread, "spare worker")
                    except RuntimeError:  # The system has no more.
                        self._release_spare_thread()
                flush()

    def _claim_spare_threads(self, jobs_begun: int) -> int:
        """As many again as there are, so that a crowd of calls that all block is soon under way."""
        with self._lock:
            self.is_watched = self.may_grow and bool(self._ready)
            threads = 1 + self._spare_threads
            is_slow = jobs_begun * _SLOW_JOB < threads * _POLL_INTERVAL
            count = min(threads, len(self._ready)) if self.is_watched and is_slow else 0
            self._spare_threads += count
            return count

    def _run_spare_thread(self) -> None:
        try:
            self.run_waiting_jobs(is_spare=True)
        finally:
            self._release_spare_thread()
            close_event_loop()

    def _release_spare_thread(self) -> None:
        with self._lock:
            self._spare_threads -= 1
            if self._ready:
                self._wake()
