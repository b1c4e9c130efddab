"""Starts and stops one script's training."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import orjson

from tfue.errors import TfueError
from tfue.protocol.values import to_json
from tfue.runtime.hooks import set_flag

Perform = Callable[[int, str, Callable[[], bytes | None]], None]


class Training:
    """A stop overtakes the calls, so requests come out of order. Their ids, which rise, give the true one."""

    def __init__(self, perform: Perform) -> None:
        """`perform(call id, hook name, work)` runs work for the script, and sends its answer or its error."""
        self._perform = perform
        self._api: Any = None
        self._hooks: Mapping[str, Callable[..., Any]] = {}
        self._lock = threading.Lock()
        self._trainer = ThreadPoolExecutor(1, "tfue training")
        self._stopper = ThreadPoolExecutor(1, "tfue stop")
        self._stop_hook: Future[None] | None = None
        self._unfinished = self._started = self._stopped = self._told = 0
        self._is_closed = False

    def attach(self, api: Any) -> None:
        """From now a stop sets `shouldStop`, so that a long setup can heed it."""
        with self._lock:
            self._api = api
            set_flag(api, "shouldStop", self._stopped > 0)

    def allow_hooks(self, hooks: Mapping[str, Callable[..., Any]]) -> None:
        self._hooks = hooks

    def begin(self, call: int, on_this_thread: bool) -> None:
        with self._lock:
            if self._unfinished > self._stopped:
                raise TfueError("Training is already running. Stop it first, or wait for OnTrainingComplete.")
            self._unfinished = call
        run = (call, "onBeginTraining", lambda: self._train(call))
        if on_this_thread:
            self._perform(*run)
        else:
            self._trainer.submit(self._perform, *run)

    def stop(self, request: int) -> None:
        """Any thread, and never waits. Each request may come twice."""
        with self._lock:
            self._stopped = max(self._stopped, request)
            if request < self._started or self._is_closed:
                return
            if self._api is not None:
                set_flag(self._api, "shouldStop", True)
            if self._hooks and request > self._told:
                self._told = request
                last = self._stop_hook
                if last is None or last.running() or last.done():  # One that has yet to start serves this stop too.
                    self._stop_hook = self._stopper.submit(self._perform, 0, "onStopTraining", self._tell_script)

    def close(self) -> None:
        """Waits for training and the stop hook."""
        with self._lock:
            self._is_closed = True
        self._trainer.shutdown()
        self._stopper.shutdown()
        self._api, self._hooks = None, {}

    def _tell_script(self) -> None:
        self._hooks["onStopTraining"]()

    def _train(self, call: int) -> bytes:
        if self._stop_hook:
            self._stop_hook.result()  # It is meant for the last training, and might stop this one.
        with self._lock:
            is_wanted = call > self._stopped
            if is_wanted:
                self._started = call
                set_flag(self._api, "shouldStop", False)
        start = time.perf_counter()
        try:
            returned = self._hooks["onBeginTraining"]() if is_wanted else None
        finally:
            with self._lock:
                if self._unfinished == call:
                    self._unfinished = 0
        return summarise(returned, time.perf_counter() - start)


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
