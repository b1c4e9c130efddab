"""Notices every change to TensorFlow variables, whoever makes it.

A variable has no version, and reading one takes longer than a small model's prediction. But it can only change when
Python has TensorFlow run a stateful operation, a compiled function or a session. So those entry points note that they
ran, and variables are read again only after that.
"""

import functools
import threading
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.python import pywrap_tfe
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework import op_def_registry

from tfue.inference.signature import Arrays

_EAGER_ENTRY_POINTS = {"TFE_Py_FastPathExecute": 1, "TFE_Py_Execute": 2, "TFE_Py_ExecuteCancelable": 2}  # name's place
_SESSION_ENTRY_POINTS = ("TF_SessionRun_wrapper", "TF_SessionRunCallable", "TF_SessionPRun_wrapper")


class _ThisThread(threading.local):
    is_reading = False


_this_thread = _ThisThread()
_last_run = object()  # A new object after each run that may have written. Unlike a count, it needs no lock.
_writing_runs: set[object] = set()  # One object for each that is under way.


class Variables:
    """`session` holds the variables of a TensorFlow 1 script."""

    def __init__(self, variables: Iterable[Any], session: Any | None = None) -> None:
        self._session = session
        self._checked_run: object = None
        self.variables: list[Any] = []
        self.values: Arrays = []
        self.add(variables)

    def add(self, variables: Iterable[Any]) -> list[int]:
        """Watches these too, and returns their indices."""
        variables = list(variables)
        known = set(map(id, self.variables))
        new = [variable for variable in variables if id(variable) not in known]
        self.variables += new
        self.values = self.values + self._read(new)
        indices = {id(variable): index for index, variable in enumerate(self.variables)}
        return [indices[id(variable)] for variable in variables]

    def may_have_changed(self) -> bool:
        return _last_run is not self._checked_run

    def shared(self) -> dict[int, Any]:
        return {}

    def have_changed(self) -> bool:
        return self.may_have_changed() and not all(map(_are_same, self._read(self.variables), self.values))

    def update(self) -> set[int]:
        if (last_run := _last_run) is self._checked_run:
            return set()
        old, self.values = self.values, self._read(self.variables)
        self._checked_run = last_run if _RUNS_ARE_NOTED else None
        return {index for index, value in enumerate(self.values) if not _are_same(value, old[index])}

    def _read(self, variables: list[Any]) -> Arrays:
        """Mostly without a copy: TensorFlow gives a variable new memory before it writes to memory that is held."""
        _this_thread.is_reading = True
        try:
            if self._session:
                return [np.array(value) for value in self._session.run(variables)]
            read = tf.raw_ops.ReadVariableOp
            return [np.asarray(read(resource=each.handle, dtype=each.dtype)._numpy()) for each in variables]
        finally:
            _this_thread.is_reading = False


def _are_same(new: NDArray[Any], old: NDArray[Any]) -> bool:
    if new.shape != old.shape:
        return False
    return (new.size > 4096 and new.ctypes.data == old.ctypes.data) or new.tobytes() == old.tobytes()


@functools.lru_cache(4096)
def _may_write(name: str | bytes) -> bool:
    definition = op_def_registry.get(name if isinstance(name, str) else name.decode())  # A function has none.
    return definition is None or (definition.is_stateful and definition.name != "ReadVariableOp")


def _noting_runs(run: Callable[..., Any], place_of_name: int | None) -> Callable[..., Any]:
    @functools.wraps(run)
    def noted(*arguments: Any) -> Any:
        global _last_run
        if _this_thread.is_reading:
            return run(*arguments)
        this_run = object()
        if place_of_name is None or _may_write(arguments[place_of_name]):
            _writing_runs.add(this_run)
        try:
            return run(*arguments)
        finally:
            # Also for a run that only reads: it may have shown its caller what another thread's run has just written.
            if _writing_runs:
                _last_run = this_run
            _writing_runs.discard(this_run)

    return noted


def _note_runs() -> bool:
    """False if this release of TensorFlow lacks one of these. Variables are then read for every prediction."""
    entry_points: list[tuple[Any, str, int | None]] = [(pywrap_tfe, *entry) for entry in _EAGER_ENTRY_POINTS.items()]
    entry_points += [(pywrap_tf_session, name, None) for name in _SESSION_ENTRY_POINTS]
    if not all(hasattr(module, name) for module, name, _ in entry_points):
        return False
    for module, name, place_of_name in entry_points:
        setattr(module, name, _noting_runs(getattr(module, name), place_of_name))
    return True


_RUNS_ARE_NOTED = _note_runs()
