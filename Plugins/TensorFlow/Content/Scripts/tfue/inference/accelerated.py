"""A Keras model's predictions at ONNX Runtime's speed."""

import functools
import threading
import weakref
from collections.abc import Callable
from typing import Any

from tfue.errors import TfueError
from tfue.inference.conversion import Conversion, convert, open_session, require_keras_model
from tfue.inference.signature import declared_inputs

_METHODS_THAT_CHANGE_WEIGHTS = ("fit", "train_on_batch", "set_weights", "load_weights", "adapt")

_followers: "weakref.WeakSet[AcceleratedModel]" = weakref.WeakSet()
_watched_classes: set[type] = set()
_watch_lock = threading.Lock()


def accelerate(model: Any, example: Any | None = None, *, threads: int = 1) -> "AcceleratedModel":
    """A callable that gives the outputs of the Keras `model` for a batch of inputs, as numpy arrays.

    The model is converted and checked now, on `example` if that batch is given. A model that does not declare
    its inputs waits for an example or its first call. `threads` is how many cores one call may use; 0 is all.
    """
    return AcceleratedModel(model, example, threads)


class AcceleratedModel:
    """Holds a copy of a model's weights, which it renews once Keras has changed them. Any thread may call it."""

    def __init__(self, model: Any, example: Any | None, threads: int) -> None:
        require_keras_model(model)
        self.model = model
        self._threads = threads
        self._lock = threading.RLock()  # building a model may set its weights
        self._conversion: Conversion | None = None
        self._predict: Callable[[Any], Any] | None = None  # None while the copy is out of date
        _follow(self)
        if example is not None or declared_inputs(model) is not None:
            self._renew(example)

    def __call__(self, inputs: Any) -> Any:
        return (self._predict or self._renew(inputs))(inputs)

    def refresh(self) -> None:
        """Makes the next call use the model's weights as they are then. A custom training loop calls this."""
        with self._lock:
            self._predict = None

    def _renew(self, example: Any | None) -> Callable[[Any], Any]:
        with self._lock:
            if not self._conversion or self._conversion.trace.is_outdated():
                self._conversion = convert(self.model, example)
            self._predict = self._predict or _predictor(self._conversion, self._threads)
            return self._predict


def _predictor(conversion: Conversion, threads: int) -> Callable[[Any], Any]:
    run = open_session(conversion.contents(conversion.trace.current_weights()), threads).run
    inputs, outputs = conversion.trace.inputs, conversion.trace.outputs

    def predict(given: Any) -> Any:
        feed = inputs.feed(given)
        try:
            return outputs.pack(run(outputs.names, feed))
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            shapes = ", ".join(str(array.shape) for array in feed.values())
            raise TfueError(f"The model takes {inputs}, and failed on {shapes}: {error}") from None

    return predict


def _follow(follower: AcceleratedModel) -> None:
    """Watches Keras's classes, not the one model: its layers may be set alone, or trained in another model."""
    with _watch_lock:
        _followers.add(follower)
        classes = {each for layer in follower.model._flatten_layers() for each in type(layer).__mro__}
        for owner in classes - _watched_classes:
            if owner.__module__.startswith(("keras.", "tf_keras.")):
                _watched_classes.add(owner)
                for name in vars(owner).keys() & _METHODS_THAT_CHANGE_WEIGHTS:
                    setattr(owner, name, _then_refresh(vars(owner)[name]))


def _then_refresh(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def watched(layer: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(layer, *args, **kwargs)
        finally:
            with _watch_lock:
                followers = list(_followers)
            changed = _weight_ids(layer)
            for follower in followers:
                if changed & _weight_ids(follower.model):
                    follower.refresh()

    return watched


def _weight_ids(layer: Any) -> set[int]:
    return set(map(id, layer.weights)) if layer.built else set()
