"""A model's predictions at ONNX Runtime's speed."""

import threading
import time
import warnings
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfue.api.engine import log
from tfue.inference import probes
from tfue.inference.conversion import EXAMPLE_ROWS, Converter, UndecidedError, naming_failures
from tfue.inference.devices import DeviceChooser
from tfue.inference.models import adapt
from tfue.inference.sessions import Sessions
from tfue.inference.signature import Arrays, Spec, packer

FIRST_CALLS_CHECKED = 3
MOST_CONVERSIONS = 8
_MOST_ROUTES = 4096


def accelerate(model: Any, example: Any | None = None, *, threads: int = 1, device: str = "cpu") -> "AcceleratedModel":
    """A callable that gives the outputs of a Keras model or torch.nn.Module for a batch of inputs, as numpy arrays.

    The model is converted and checked now, on `example` if that batch is given. A model that does not declare
    its inputs waits for an example or its first call. `threads` is how many cores one call may use; 0 is all.
    `device` is "cpu", "gpu" or "auto", which takes the faster and logs which.
    """
    return AcceleratedModel(model, example, threads, device)


@dataclass(frozen=True)
class _Route:
    """How inputs of one shape and type are answered, once one such input has been checked."""

    sessions: Sessions | None  # None if only the model itself answers them rightly
    dtypes: list[Any]
    pack: Callable[[Sequence[Any]], Any]


class AcceleratedModel:
    """Answers as the model does now, however its weights have changed. Any thread may call it."""

    def __init__(self, model: Any, example: Any | None, threads: int, device: str = "cpu") -> None:
        self.model = model
        self._model = adapt(model)
        name = self._model.name
        self._devices = DeviceChooser(
            str(device).lower(), threads, lambda report: log(f"The model {name} runs on {report}")
        )
        self._lock = threading.RLock()
        self._converter: Converter | None = None
        self._sessions: list[Sessions] = []
        self._tried: list[list[Spec]] = []
        self._routes: dict[Hashable, _Route] = {}
        self._shortcuts: dict[Hashable, Callable[[Arrays], Any]] = {}  # routes that need no lock, check or new weights
        self._checks_left = FIRST_CALLS_CHECKED
        self._weight_changes = 0
        self._has_converted = False
        self._seconds_to_convert = 0.0
        self._seconds_until_converting = 0.0
        if example is not None or self._model.declared_inputs() is not None:
            with naming_failures(self._model):
                converter = self._start(example)
                with suppress(UndecidedError):
                    self._convert(converter, converter.example_arrays(example))
                self._keep_what_calls_set()

    def __call__(self, inputs: Any) -> Any:
        # In this order: whoever takes in a change has emptied the shortcuts first.
        converter = self._converter
        if converter and not (converter.weights.may_have_changed() or self._attributes.may_have_changed()):
            if type(inputs) is np.ndarray and (shortcut := self._shortcuts.get((inputs.shape, inputs.dtype))):
                arrays = [inputs]
            else:
                arrays, key = self._read(converter, inputs)
                shortcut = self._shortcuts.get(key)
            if shortcut and not _hold_nan(arrays):
                try:
                    return shortcut(arrays)
                except Exception:  # ONNX Runtime's errors share no narrower class. The model itself decides below.
                    pass
        with self._lock, naming_failures(self._model):
            return self._answer(inputs)

    @property
    def device(self) -> str:
        """The latest choice, such as "the GPU: 2 ms a run, against 30 ms on the CPU." Empty until "auto" has run."""
        return self._devices.report

    def refresh(self) -> None:
        """Checks the next calls against the model again, and converts it anew if they differ."""
        with self._lock:
            self._shortcuts = {}
            self._routes.clear()

    def _start(self, example: Any | None) -> Converter:
        converter = Converter(self._model, example)
        self._attributes = self._model.watch_attributes()
        self._converter = converter
        return converter

    def _read(self, converter: Converter, inputs: Any) -> tuple[Arrays, Hashable]:
        """The arrays, and what makes two inputs alike. A lone array has the key that __call__ looks for first."""
        arrays = converter.inputs.read(inputs)
        if len(arrays) == 1 and (converter.inputs.specs or type(inputs) is np.ndarray):
            return arrays, (arrays[0].shape, arrays[0].dtype)
        are_lists = () if converter.inputs.specs else converter.inputs.are_lists(inputs)
        return arrays, (are_lists, *[(array.shape, array.dtype) for array in arrays])

    def _answer(self, inputs: Any) -> Any:
        known = self._converter if self._has_converted else None  # A call that failed says nothing of the inputs.
        converter = self._take_in_changes(known, inputs) if known else self._start(inputs)
        arrays, key = self._read(converter, inputs)
        if _hold_nan(arrays):
            return self._ask_model(converter, inputs)[1]
        route = self._routes.get(key)
        if route and route.sessions and not self._checks_left:
            try:
                results = route.sessions.run(_feed(converter, arrays, route.dtypes))
            except Exception:
                return self._ask_model(converter, inputs)[1]
            if route.sessions.settled:
                self._shortcuts[key] = _shortcut(converter, route, route.sessions, arrays)
            return route.pack(results)

        start = time.perf_counter()
        arrays, expected = self._ask_model(converter, inputs)
        self._seconds_until_converting -= time.perf_counter() - start
        if self._seconds_until_converting > 0 or (route and not route.sessions):
            return expected
        return self._check(converter, key, arrays, expected)

    def _check(self, converter: Converter, key: Hashable, arrays: Arrays, expected: Any) -> Any:
        """Finds the route for inputs like these, and answers by it."""
        if len(self._routes) >= _MOST_ROUTES:
            self.refresh()
        start = time.perf_counter()
        try:
            sessions = self._sessions_that_agree(converter, arrays, expected)
        except UndecidedError:
            self._seconds_until_converting = time.perf_counter() - start
            return expected
        finally:
            self._keep_what_calls_set()
        route = self._routes[key] = _Route(sessions, [array.dtype for array in arrays], packer(expected))
        self._checks_left = max(self._checks_left - 1, 0)
        return route.pack(sessions.run(_feed(converter, arrays, route.dtypes))) if sessions else expected

    def _ask_model(self, converter: Converter, inputs: Any) -> tuple[Arrays, Any]:
        try:
            return converter.answer(inputs)
        finally:
            self._keep_what_calls_set()

    def _keep_what_calls_set(self) -> None:
        """A model may set attributes when it is called, such as its last attention. That outdates nothing."""
        if self._attributes.may_have_changed():
            newer = self._model.watch_attributes()
            if not self._attributes.were_set_from_outside(newer):  # by another thread; the next call takes that in
                self._attributes = newer

    def _take_in_changes(self, converter: Converter, inputs: Any) -> Converter:
        shortcuts, self._shortcuts = self._shortcuts, {}
        if self._attributes.may_have_changed():
            newer = self._model.watch_attributes()
            if self._attributes.differ_from(newer):
                self._drop_conversions()
                return self._start(inputs)
            self._attributes = newer
        changed = converter.weights.update()
        if not changed:
            self._shortcuts = shortcuts
        elif not self._sessions or any(changed & each.conversion.graph.constants for each in self._sessions):
            self._drop_conversions()
        else:
            for sessions in self._sessions:
                sessions.note_new_weights()
            self._weight_changes += 1
            if self._weight_changes.bit_count() == 1:  # The first weights may have hidden a fault, as zeros do.
                self._checks_left = max(self._checks_left, 1)
        return converter

    def _drop_conversions(self) -> None:
        """The model answers by itself for as long as a conversion takes, in case it is about to change again."""
        self.refresh()
        self._sessions, self._tried = [], []
        self._seconds_until_converting = self._seconds_to_convert

    def _sessions_that_agree(self, converter: Converter, arrays: Arrays, expected: Any) -> Sessions | None:
        def agrees(sessions: Sessions) -> bool:
            try:
                results = sessions.run(dict(zip(converter.inputs.names, arrays, strict=True)))
                return converter.first_difference(arrays, results, expected) is None
            except Exception:
                return False

        for sessions in [each for each in self._sessions if each.conversion.accepts(arrays)]:
            if agrees(sessions):
                return sessions
            if converter.weights.have_changed():
                raise UndecidedError
            # It is wrong here, so it is trusted nowhere. Its shapes may do again, if the model has changed unseen.
            self.refresh()
            self._sessions.remove(sessions)
            self._tried.remove(sessions.conversion.specs)
        try:
            sessions = self._convert(converter, arrays)
        except Exception as error:
            if not self._has_converted or isinstance(error, UndecidedError):
                raise
            cause = str(error)
        else:
            if agrees(sessions):
                return sessions
            cause = "It comes out differently on ONNX Runtime."
        message = f"The model {self._model.name} answers some inputs by itself, which is slower. {cause}"
        warnings.warn(message, RuntimeWarning, stacklevel=5)
        return None

    def _convert(self, converter: Converter, arrays: Arrays) -> Sessions:
        """For the widest range of shapes that converts rightly."""
        declared, any_batch, exact = converter.specs_to_try(arrays)
        widened = [_widened(sessions.conversion.specs, any_batch) for sessions in self._sessions[-1:]]
        errors: list[Exception] = []
        for specs in (*widened, declared, any_batch, exact):
            if specs in self._tried and self._has_converted:
                continue
            if len(self._sessions) >= MOST_CONVERSIONS or len(self._tried) >= 4 * MOST_CONVERSIONS:
                raise RuntimeError("It needs a conversion for each shape of input, and has met too many. Pad them.")
            if errors and specs == self._tried[-1]:
                continue
            self._tried.append(specs)
            start = time.perf_counter()
            few = arrays if specs is exact else probes.few_rows(arrays, EXAMPLE_ROWS)
            try:
                sessions = Sessions(converter.convert(specs, few), converter.weights, self._devices)
            except UndecidedError:
                self._tried.pop()
                raise
            except Exception as error:
                errors.append(error)
                continue
            self._seconds_to_convert = time.perf_counter() - start
            self._sessions.append(sessions)
            self._has_converted = True
            return sessions
        if not self._has_converted:
            self._tried.clear()
        raise errors[-1] if errors else RuntimeError("No conversion is right for their shape.")


def _hold_nan(arrays: Arrays) -> bool:
    """Each library has its own way with NaN in a maximum, a pooling or a sort, so the model itself answers those."""
    for array in arrays:
        if array.dtype.kind == "f":
            total = np.vdot(array, array) if array.size < 4096 else array.min()  # BLAS is quicker, but starts threads.
            if total != total:  # Only NaN differs from itself.
                return True
    return False


def _widened(old: list[Spec], new: list[Spec]) -> list[Spec]:
    """With each dimension open in which the two differ."""

    def widen(before: Spec, now: Spec) -> Spec:
        if len(before.shape) != len(now.shape):
            return now
        shape = tuple(size if size == other else None for size, other in zip(before.shape, now.shape, strict=True))
        return Spec(shape, now.dtype)

    return [widen(before, now) for before, now in zip(old, new, strict=True)]


def _feed(converter: Converter, arrays: Arrays, dtypes: list[Any]) -> dict[str, Any]:
    return dict(zip(converter.inputs.names, map(np.asarray, arrays, dtypes), strict=True))


def _shortcut(converter: Converter, route: _Route, sessions: Sessions, arrays: Arrays) -> Callable[[Arrays], Any]:
    run, names, pack, dtypes = sessions.settled, sessions.conversion.output_names, route.pack, route.dtypes
    assert run
    if [array.dtype for array in arrays] == dtypes[:1]:
        (name,) = converter.inputs.names
        return lambda given: pack(run(names, {name: given[0]}))
    return lambda given: pack(run(names, _feed(converter, given, dtypes)))
