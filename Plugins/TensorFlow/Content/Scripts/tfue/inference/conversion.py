"""Converts a model to ONNX, and checks the result against the model's own eager call."""

import os
import re
import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from tfue.atomic_files import save_bytes
from tfue.errors import TfueError
from tfue.inference import probes
from tfue.inference.devices import open_session
from tfue.inference.models import Graph, Model, adapt
from tfue.inference.signature import Arrays, InputError, Inputs, Spec, flatten, names_of

TOLERANCE = 1e-4  # as a share of an output's largest value
HALF_TOLERANCE = 2e-2
EXAMPLE_ROWS = 16
_MOST_TYPINGS = 16
_RANDOM = ("Random", "Multinomial", "Bernoulli")

_converter_lock = threading.Lock()  # both exporters keep their state in globals
onnxruntime.disable_telemetry_events()


def export_onnx(model: Any, path: str | os.PathLike[str], example: Any | None = None) -> Path:
    """Writes `model` to one .onnx file that needs no Python, after checking it against the model.

    `example` is a batch of inputs, which a model needs if it does not declare its own.
    If anything fails, a file that is already at `path` stays as it was.
    """
    adapted = adapt(model)
    with naming_failures(adapted):
        converter = Converter(adapted, example)
        arrays = converter.example_arrays(example)
        declared, fixed_length, _ = converter.specs_to_try(arrays)
        try:
            conversion = converter.convert(declared, arrays)
        except Exception as error:
            if declared == fixed_length or isinstance(error, UndecidedError):
                raise
            if example is None:
                raise TfueError(
                    f"{error} If the lengths that it leaves open are the cause, fix them with `example`."
                ) from error
            conversion = converter.convert(fixed_length, arrays)
    target = Path(path)
    try:
        save_bytes(target, conversion.contents(conversion.checked_weights))
    except OSError as error:
        raise TfueError(f"Cannot write {target}: {error.strerror}.") from None
    return target


@contextmanager
def naming_failures(model: Model) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The frameworks, their exporters and ONNX Runtime share no narrower class.
        raise TfueError(f"The model {model.name} cannot be converted to ONNX. {_message(error)}") from error


class UndecidedError(TfueError):
    """Two answers differ, but the weights changed between them. Keras 2 cannot be called on a snapshot."""


@dataclass(frozen=True)
class Conversion:
    graph: Graph
    specs: list[Spec]
    output_names: list[str]
    checked_weights: Arrays

    def accepts(self, arrays: Arrays) -> bool:
        return all(map(Spec.accepts, self.specs, arrays))

    def contents(self, weights: Arrays, left_as_inputs: Container[str] = ()) -> bytes:
        """An .onnx file with these weights."""
        model = onnx.ModelProto()
        model.CopyFrom(self.graph.template)
        for position, entry in reversed(list(enumerate(model.graph.input))):
            if (index := self.graph.weights.get(entry.name)) is not None and entry.name not in left_as_inputs:
                model.graph.initializer.append(onnx.numpy_helper.from_array(weights[index], entry.name))
                del model.graph.input[position]
        return model.SerializeToString()


class Converter:
    """One model, and a snapshot of its weights on which it is both called and converted. For one thread at a time."""

    def __init__(self, model: Model, example: Any | None) -> None:
        self.model = model
        self.inputs = Inputs(model.declared_inputs(), example)
        self._build(example)
        if not self.inputs.specs and (declared := model.declared_inputs()) is not None:
            self.inputs = Inputs(declared, None)  # A Sequential declares them once it is built.
        self.weights = model.watch_weights()

    def _build(self, example: Any | None) -> None:
        typings = [probes.made_up(self.inputs.specs)] if example is None else self._typings(example)
        self._first_that_works(lambda arrays: self.model.build(self.inputs, arrays), typings)

    def example_arrays(self, example: Any | None) -> Arrays:
        if example is None:
            return probes.made_up(self.inputs.specs)
        typings = [probes.few_rows(arrays, EXAMPLE_ROWS) for arrays in self._typings(example)]
        return self._first_that_works(self.call, typings)[0]

    def answer(self, given: Any) -> tuple[Arrays, Any]:
        """`given` in the types that the model takes, and the model's own answer."""
        return self._first_that_works(self.call, self._typings(given))

    def call(self, arrays: Arrays) -> Any:
        return self.model.call(self.inputs, arrays, self.weights.values)

    def _typings(self, given: Any) -> list[Arrays]:
        """An array is given another type only if the model fails on its own."""
        arrays = self.inputs.read(given)
        if self.inputs.specs:
            return [arrays]
        choices = map(self._types_to_try, arrays, self.inputs.are_lists(given))
        typings = islice(product(*choices), _MOST_TYPINGS)
        return [
            [each.astype(dtype, copy=False) for each, dtype in zip(arrays, types, strict=True)] for types in typings
        ]

    def _types_to_try(self, array: NDArray[Any], is_list: bool) -> list[Any]:
        if array.dtype.kind not in "buif":
            return [array.dtype]
        types = self.model.types_to_try(array.dtype)
        if is_list and array.dtype == np.int32:  # JSON may write 1.0 as 1.
            types = [types[-1], np.dtype(np.int64), array.dtype]
        elif is_list and array.dtype.kind == "f":
            types = types[::-1]
        elif array.dtype.kind in "ui" and np.can_cast(array.dtype, np.int64):  # PyTorch's indices
            types = [types[0], np.dtype(np.int64), types[-1]]
        return list(dict.fromkeys(types))

    def _first_that_works(self, run: Any, typings: list[Arrays]) -> tuple[Arrays, Any]:
        errors = []
        for arrays in typings:
            try:
                return arrays, run(arrays)
            except TfueError:
                raise
            except Exception as error:  # It is the user's code.
                errors.append(error)
        shapes = ", ".join(str(array.shape) for array in typings[0])
        causes: dict[str, str] = {}  # Only one of the types may have met the real cause, such as an index out of range.
        for arrays, failure in zip(typings, errors, strict=True):
            causes.setdefault(_message(failure), ", ".join(str(array.dtype) for array in arrays))
        cause = "\n".join(f"As {types}: {text}" if len(causes) > 1 else text for text, types in causes.items())
        raise InputError(f"The model takes {self.inputs}, and failed on {shapes}: {cause}") from errors[-1]

    def specs_to_try(self, arrays: Arrays) -> tuple[list[Spec], list[Spec], list[Spec]]:
        """As declared; with only the batch size open; and with nothing open."""
        exact = [Spec(array.shape, array.dtype) for array in arrays]
        any_batch = [Spec((None, *shape[1:]) if shape else (), dtype) for shape, dtype in exact]
        declared = [Spec((None, *shape[1:]), dtype) for shape, dtype in self.inputs.specs]
        is_declared = declared and all(map(Spec.accepts, declared, arrays))
        return declared if is_declared else any_batch, any_batch, exact

    def convert(self, specs: list[Spec], arrays: Arrays) -> Conversion:
        """A graph for `specs` that agrees with the model on `arrays`, which fit them, and on made-up inputs."""
        _, outputs = self._first_that_works(self.call, [arrays])
        names = names_of(outputs, self.model.output_names, "output")
        names = [f"{name}_output" if name in self.inputs.names else name for name in names]
        with _converter_lock:
            graph = self.model.trace(self.inputs, specs, arrays, names, self.weights)
        if any(node.op_type.startswith(_RANDOM) for node in graph.template.graph.node):
            raise TfueError("It is random at inference.")
        conversion = Conversion(graph, specs, names, self.weights.values)
        session = open_session(conversion.contents(conversion.checked_weights))

        def run(probe: Arrays) -> Arrays:
            return list(session.run(names, dict(zip(self.inputs.names, probe, strict=True))))

        self._require_agreement(names, arrays, run(arrays), outputs)
        few = probes.few_rows(arrays, EXAMPLE_ROWS)
        few = few if conversion.accepts(few) else arrays
        for probe in (*probes.other_shapes(specs, few), *probes.other_values(few)):
            try:
                expected = self.call(probe)
            except Exception:  # The model does not take this one.
                continue
            if all(np.isfinite(each).all() for each in flatten(expected) if each.dtype.kind == "f"):
                self._require_agreement(names, probe, run(probe), expected)
        return conversion

    def _require_agreement(self, names: list[str], arrays: Arrays, results: Arrays, expected: Any) -> None:
        if (index := self.first_difference(arrays, results, expected)) is not None:
            if self.weights.have_changed():
                raise UndecidedError("Another thread changed its weights while it was being checked.")
            given = ", ".join(map(_described, arrays))
            raise TfueError(f'"{names[index]}" comes out differently on ONNX Runtime, for {given}.')

    def first_difference(self, arrays: Arrays, results: Arrays, expected: Any) -> int | None:
        """The index of an output that differs by more than rounding explains."""
        tolerance = HALF_TOLERANCE if self.model.has_half_precision() else TOLERANCE
        moved = None
        for index, (result, wanted) in enumerate(zip(results, flatten(expected), strict=True)):
            if _agree(result, wanted, tolerance):
                continue
            if wanted.dtype.kind != "f" or result.shape != wanted.shape:
                return index
            # A model may itself magnify rounding, as a long recurrence does. A step, as in round(), is no such case.
            moved = moved or flatten(self.call(probes.nudged(arrays)))
            if moved[index].shape != wanted.shape:
                return index
            drift = _largest(moved[index] - wanted)
            if drift > 0.01 * _largest(wanted) or not _agree(result, wanted, tolerance, 10 * drift):
                return index
        return None


def _agree(ours: NDArray[Any], theirs: NDArray[Any], tolerance: float, drift: float = 0) -> bool:
    if ours.shape != theirs.shape:
        return False
    if theirs.dtype.kind != "f":
        # Among thousands of choices, as in a segmentation, rounding decides a few near ties.
        return bool(np.count_nonzero(ours != theirs) <= int(10 * tolerance * theirs.size))
    return np.allclose(ours, theirs, rtol=0, atol=tolerance * max(_largest(theirs), 0.01) + drift, equal_nan=True)


def _message(error: Exception) -> str:
    return re.sub(r"\x1b\[\d+m", "", str(error))  # Keras colours its messages.


def _largest(array: NDArray[Any]) -> float:
    return float(np.max(np.abs(array), where=np.isfinite(array), initial=0))


def _described(array: NDArray[Any]) -> str:
    values = f" from {array.min():.3g} to {array.max():.3g}" if array.size and array.dtype.kind in "uif" else ""
    return f"{array.dtype}{values} in the shape {array.shape}"
