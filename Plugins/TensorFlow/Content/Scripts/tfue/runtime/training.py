"""Starts and stops one script's training."""

import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import orjson

from tfue.errors import TfueError
from tfue.protocol.values import to_json
from tfue.runtime.hooks import Methods, set_flag
from tfue.runtime.scheduling import start_thread

RunToEnd = Callable[[Any], Any]
Perform = Callable[[int, str, Callable[[RunToEnd], bytes | None]], None]


class Training:
    """A stop overtakes the calls, so requests come out of order. Their ids, which rise, give the true one.

    Each training and each stop hook has a thread for as long as it runs, which first waits for the one before it.
    """

    def __init__(self, perform: Perform) -> None:
        """`perform(call id, hook name, work)` runs work for the script, and sends its answer or its error."""
        self._perform = perform
        self._methods: Methods | None = None
        self._lock = threading.Lock()
        self._trainer: threading.Thread | None = None
        self._stopper: threading.Thread | None = None
        # These four are ids of requests, or 0.
        self._unfinished = 0  # the training that has been accepted, and has not returned
        self._started = 0  # the last training that has run its hook
        self._stopped = 0  # the last stop
        self._hooked_stop = 0  # the last stop for which onStopTraining has run, or will
        self._has_stop_hook = False
        self._is_stop_waiting = False
        self._is_closed = False

    def attach(self, methods: Methods) -> None:
        """From now a stop sets `shouldStop`, so that a long setup can heed it."""
        with self._lock:
            self._methods = methods
            set_flag(methods.api, "shouldStop", self._stopped > 0)

    def allow_stop_hook(self) -> None:
        self._has_stop_hook = bool(self._methods and not self._methods.lacks("onStopTraining"))

    def begin(self, call_id: int, on_this_thread: bool) -> None:
        assert self._methods
        with self._lock:
            if self._unfinished > self._stopped:
                raise TfueError("Training is already running. Stop it first, or wait for OnTrainingComplete.")
            self._unfinished = call_id
        run = partial(self._perform, call_id, "onBeginTraining", partial(self._train, self._methods, call_id))
        if on_this_thread or (self._methods.lacks("onBeginTraining") and not self.is_stopping):
            run()
        else:
            self._trainer = _start_after(self._trainer, run, "training")

    def stop(self, request: int) -> None:
        """Any thread, and never waits. Each request may come twice."""
        with self._lock:
            self._stopped = max(self._stopped, request)
            if request < self._started or self._is_closed or not self._methods:
                return
            set_flag(self._methods.api, "shouldStop", True)
            if self._has_stop_hook and request > self._hooked_stop:
                self._hooked_stop = request
                if not self._is_stop_waiting:  # One that has yet to start serves this stop too.
                    self._is_stop_waiting = True
                    run = partial(self._perform, 0, "onStopTraining", partial(self._run_stop_hook, self._methods))
                    self._stopper = _start_after(self._stopper, run, "stop")

    @property
    def is_stopping(self) -> bool:
        return bool(self._stopper and self._stopper.is_alive())

    @property
    def is_busy(self) -> bool:
        return self.is_stopping or bool(self._trainer and self._trainer.is_alive())

    def close(self) -> None:
        """No stop hook starts after this."""
        with self._lock:
            self._is_closed = True

    def join(self) -> None:
        for thread in filter(None, (self._trainer, self._stopper)):
            thread.join()

    def detach(self) -> None:
        self._methods = None

    def _run_stop_hook(self, methods: Methods, run_to_end: RunToEnd) -> None:
        with self._lock:
            self._is_stop_waiting = False
        run_to_end(methods.hooks["onStopTraining"]())

    def _train(self, methods: Methods, call_id: int, run_to_end: RunToEnd) -> bytes:
        if self._stopper:
            self._stopper.join()  # It is meant for the last training, and might stop this one.
        with self._lock:
            is_wanted = call_id > self._stopped
            if is_wanted:
                self._started = call_id
                set_flag(methods.api, "shouldStop", False)
        start = time.perf_counter()
        try:
            returned = run_to_end(methods.hooks["onBeginTraining"]()) if is_wanted else None
        finally:
            with self._lock:
                if self._unfinished == call_id:
                    self._unfinished = 0
        has_trained = is_wanted and not methods.lacks("onBeginTraining")
        return summarise(returned, time.perf_counter() - start if has_trained else 0.0)


def _start_after(earlier: threading.Thread | None, run: Callable[[], None], name: str) -> threading.Thread:
    def run_in_turn() -> None:
        if earlier:
            earlier.join()
        run()

    return start_thread(run_in_turn, name)


def summarise(returned: object, elapsed: float) -> bytes:
    """`elapsed`, plus the returned dict's `summary` if it has one, else those of its entries that can be encoded."""
    entries: Mapping[object, object] = {}
    if isinstance(returned, Mapping) and "summary" in returned:
        summary = returned["summary"]
        entries = summary if isinstance(summary, Mapping) else {"summary": summary}
    elif isinstance(returned, Mapping):
        entries = {str(key): encoded for key, value in returned.items() if (encoded := _if_encodable(value))}
    return to_json({**entries, "elapsed": elapsed})


def _if_encodable(value: object) -> orjson.Fragment | None:
    try:
        return orjson.Fragment(to_json(value))
    except TfueError:
        return None
