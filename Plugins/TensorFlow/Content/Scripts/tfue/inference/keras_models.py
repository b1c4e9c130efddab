"""What Keras models have in common on every backend."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import keras
import numpy as np

from tfue.errors import TfueError
from tfue.inference.attributes import Attributes
from tfue.inference.keras_assignments import last_assignment, note_assignments


class KerasModel:
    def __init__(self, model: Any) -> None:
        self.original = model
        self.name: str = model.name

    @property
    def output_names(self) -> list[str]:
        return list(getattr(self.original, "output_names", None) or [])

    def declared_inputs(self) -> Any | None:
        flat = getattr(self.original, "inputs", None)
        return getattr(self.original, "input", flat[0]) if flat else None

    def types_to_try(self, dtype: Any) -> list[Any]:
        """Keras's first step is to cast floats to the model's own type, so doing that here loses nothing."""
        model = self.original
        own = np.dtype(np.float64 if model.compute_dtype == "float64" else np.float32)
        is_cast = dtype.kind == "f" and getattr(model, "autocast", getattr(model, "_autocast", True))
        return [own] if is_cast else [dtype, own]

    def has_half_precision(self) -> bool:
        return any("16" in str(layer.compute_dtype) for layer in self._layers())

    def watch_attributes(self) -> Attributes:
        note_assignments(self.original)
        return Attributes(self._layers(), _is_layer, last_assignment=last_assignment)

    def _layers(self) -> list[Any]:
        return list(self.original._flatten_layers())

    def _refuse_state(self) -> None:
        if any(getattr(layer, "stateful", False) for layer in self._layers()):
            raise TfueError("A stateful RNN keeps its state between calls. Pass the state in and out instead.")


def _is_layer(value: Any) -> bool:
    return hasattr(type(value), "_flatten_layers") and hasattr(type(value), "call")


@contextmanager
def using_weights(model: Any, values: dict[int, Any]) -> Iterator[None]:
    """On this thread, Keras 3's weights have these values, by their ids, and no assignment reaches the model.

    An RNN's dropout assigns to its seed even at inference.
    """
    weights = [weight for weight in model.weights if isinstance(weight, keras.Variable)]
    scope = keras.StatelessScope([(weight, values[id(weight)]) for weight in weights if id(weight) in values])
    before = list(map(scope.get_current_value, weights))
    with scope:
        yield
    if any(scope.get_current_value(weight) is not value for weight, value in zip(weights, before, strict=True)):
        raise TfueError("It changes its own weights on each call.")
