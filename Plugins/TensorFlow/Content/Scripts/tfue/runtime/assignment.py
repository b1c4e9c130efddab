"""Decides on which worker thread each of a script's components runs."""

import inspect
import sys
import threading
from collections import deque
from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol

from tfue.runtime.event_loops import has_event_loop
from tfue.runtime.scheduling import JobQueue, Worker, start_thread

MOST_OWN_THREADS = 8
"""So many components of a script have a thread each. Any more share one, unless they need their own."""

# Objects that work only on the thread that made them, by module and name.
_THREAD_BOUND = [("threading", "local"), ("sqlite3", "Connection"), ("sqlite3", "Cursor"), ("asyncio", "BaseEventLoop")]


class HasJobs(Protocol):
    jobs: JobQueue


def declared_need(api: Any) -> object:
    return inspect.getattr_static(api, "needs_own_thread", None)


def needs_own_thread(api: Any, module: ModuleType) -> bool:
    """Call it on the thread that has run the script's setup."""
    if (declared := declared_need(api)) is not None:
        return bool(declared)
    torch: Any = sys.modules.get("torch")
    has_gradients_off = hasattr(torch, "is_grad_enabled") and not torch.is_grad_enabled()  # A switch of the thread's.
    if has_event_loop() or has_gradients_off:
        return True
    kinds = tuple(kind for name, each in _THREAD_BOUND if (kind := getattr(sys.modules.get(name), each, None)))
    attributes = getattr(api, "__dict__", {})
    places = [attributes, attributes.get("stored"), vars(module)]
    held = [each for place in places if type(place) is dict for each in list(place.values())]
    return any(issubclass(type(each), kinds) for each in held)


class Assignment:
    """What the script needs is learnt from its first component, so the others wait. Use it with the lock held."""

    def __init__(self, lock: threading.Lock, flush: Callable[[], object], first_worker: Worker | None = None) -> None:
        """With no `first_worker`, whose thread is the caller's, nothing is assigned before `begin`."""
        self.batch_jobs: JobQueue | None = None
        """The one queue of a batched script's components."""
        self._lock = lock
        self._flush = flush
        self._first_worker = first_worker
        self._has_begun = first_worker is not None
        self._waiting: deque[HasJobs] = deque()
        self._own_workers: set[Worker] = set()
        self._shared_worker: Worker | None = None
        self._only_worker: Worker | None = None
        self._is_loaded = False
        self._need_own_threads: bool | None = None

    def begin(self) -> None:
        self._has_begun = True
        self._assign_waiting()

    def add(self, component: HasJobs) -> None:
        self._waiting.append(component)
        self._assign_waiting()

    def note_loaded(self, component: HasJobs, is_batched: bool, shares_loop: bool) -> bool:
        """Returns whether this has made the script's components share a queue.

        With `shares_loop` they share a worker, as a lock or a client in the module works on one event loop only.
        """
        is_first, self._is_loaded = not self._is_loaded, True
        if is_first and is_batched:
            self.batch_jobs = component.jobs
        if is_first and shares_loop:
            self._only_worker = component.jobs.worker
        self._assign_waiting()
        return is_first and is_batched

    def note_set_up(self, need_own_threads: bool) -> None:
        self._need_own_threads = self._need_own_threads or need_own_threads
        self._assign_waiting()

    def lend_thread(self, component: HasJobs) -> bool:
        """From one of its jobs, for a generator, which must stay on one thread. False if it would anyway."""
        if not (component.jobs.worker and component.jobs.worker.may_grow):
            return False
        self._move(component, self._start(Worker(self._lock)))
        return True

    def take_back_thread(self, component: HasJobs) -> None:
        """From one of its jobs."""
        self._move(component, self._crowds_worker())

    def _move(self, component: HasJobs, worker: Worker) -> None:
        self.remove(component)
        worker.users += 1
        component.jobs.worker = worker  # The old one hands it over when the running job has ended.

    def _crowds_worker(self) -> Worker:
        self._shared_worker = self._shared_worker or self._start(Worker(self._lock, self._flush))
        return self._shared_worker

    def remove(self, component: HasJobs) -> None:
        worker = component.jobs.worker
        assert worker
        worker.users -= 1
        if worker.users:
            return
        worker.retire()
        self._own_workers.discard(worker)
        if worker is self._shared_worker:
            self._shared_worker = None
        if component.jobs is self.batch_jobs or worker is self._only_worker:
            self.batch_jobs, self._only_worker, self._is_loaded = None, None, False
        self._assign_waiting()

    def _assign_waiting(self) -> None:
        while self._has_begun and self._waiting and self._assign(self._waiting[0]):
            self._waiting.popleft()

    def _assign(self, component: HasJobs) -> bool:
        if self.batch_jobs and (worker := self.batch_jobs.worker):
            for job in component.jobs.jobs:
                self.batch_jobs.add(job)
            component.jobs = self.batch_jobs
            worker.users += 1
            return True
        if self._need_own_threads and self._is_loaded:
            has_room = True
        else:
            has_room = len(self._own_workers) < (MOST_OWN_THREADS if self._is_loaded else 1)
        if self._only_worker:
            worker = self._only_worker
        elif has_room:
            worker = self._first_worker or self._start(Worker(self._lock))
            self._first_worker = None
            self._own_workers.add(worker)
        elif self._is_loaded and self._need_own_threads is not None:
            worker = self._crowds_worker()
        else:
            return False
        worker.users += 1
        worker.adopt(component.jobs)
        return True

    def _start(self, worker: Worker) -> Worker:
        start_thread(worker.run, "worker")
        return worker
