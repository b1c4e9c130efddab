"""What conversion needs of a model, whichever framework made it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from tfue.errors import TfueError
from tfue.inference.attributes import Attributes
from tfue.inference.signature import Arrays, Inputs, Spec

if TYPE_CHECKING:
    import onnx

OPSET = 15  # with IR version 8: old enough for the ONNX Runtime inside Unreal's NNE


class Weights(Protocol):
    """A snapshot of a model's weights."""

    values: Arrays
    """Neither the list nor its arrays change. `update` makes a new list."""

    def may_have_changed(self) -> bool:
        """Runs before every prediction, on any thread. It misses no complete change, except within `shared`."""

    def shared(self) -> dict[int, Any]:
        """By index, arrays on the model's own memory, which a session must be given in place of a copy."""

    def have_changed(self) -> bool: ...

    def update(self) -> set[int]:
        """Renews the snapshot, and returns the indices of the weights that had changed."""


@dataclass(frozen=True)
class Graph:
    template: "onnx.ModelProto"  # takes the weights as inputs
    weights: dict[str, int]  # each of those inputs, and its index in `Weights.values`
    constants: set[int]  # the weights that it may hold as constants, as it does a Normalization layer's statistics


class Model(Protocol):
    original: Any
    name: str

    @property
    def output_names(self) -> list[str]:
        """Those that the model gives its outputs, if any."""

    def declared_inputs(self) -> Any | None:
        """Its symbolic inputs, nested as it takes them. A subclassed or unbuilt model has none."""

    def build(self, inputs: Inputs, arrays: Arrays) -> None:
        """Makes its weights, if it has none yet."""

    def types_to_try(self, dtype: Any) -> list[Any]:
        """For an array of `dtype` whose type the model does not declare, in order of preference."""

    def has_half_precision(self) -> bool: ...

    def watch_weights(self) -> Weights: ...

    def watch_attributes(self) -> Attributes: ...

    def call(self, inputs: Inputs, arrays: Arrays, weights: Arrays) -> Any:
        """The model's own eager answer as numpy arrays, on these weights where the framework allows that."""

    def trace(self, inputs: Inputs, specs: list[Spec], arrays: Arrays, names: list[str], weights: Any) -> Graph:
        """`arrays` fit `specs`, and `names` are the outputs'. It may add to `weights`, which `watch_weights` made."""


def adapt(model: Any) -> Model:
    """Imports only the framework that the model already uses."""
    tensorflow, torch = sys.modules.get("tensorflow"), sys.modules.get("torch")
    with needing_packages():
        if torch and isinstance(model, torch.nn.Module):
            if hasattr(model, "_flatten_layers"):
                from tfue.inference.keras_on_torch import KerasOnTorch

                return KerasOnTorch(model)
            from tfue.inference.torch_modules import TorchModule

            return TorchModule(model)
        if tensorflow and isinstance(model, tensorflow.__internal__.tracking.Trackable) and hasattr(model, "fit"):
            from tfue.inference.tensorflow_models import KerasInSession, KerasOnTensorFlow

            return KerasOnTensorFlow(model) if tensorflow.executing_eagerly() else KerasInSession(model)
    raise TfueError(
        f"Expected a Keras model on TensorFlow or PyTorch, or a torch.nn.Module, but got a {type(model).__name__}."
    )


@contextmanager
def needing_packages() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise TfueError(
            f"tfue.accelerate and tfue.export_onnx need the package {error.name}. "
            "Install onnx and onnxruntime, and tf2onnx for TensorFlow, or list them in upymodule.json."
        ) from error
