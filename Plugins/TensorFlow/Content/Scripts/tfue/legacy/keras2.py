"""Where `tf_keras` differs from the Keras that old scripts knew, or assumes that it has the process to itself."""

import contextlib
import functools
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from tf_keras.src import backend
from tf_keras.src.layers.rnn import base_rnn, stacked_rnn_cells

from tfue.legacy import graphs

OPTIMIZERS = ("Adadelta", "Adagrad", "Adam", "Adamax", "Nadam", "RMSprop", "SGD")
# The default rates up to TensorFlow 1.13, the last that the old plugin shipped. At today's, Adadelta barely learns.
_FIRST_RATES = {"Adadelta": 1.0, "Adagrad": 0.01, "Adamax": 0.002, "Nadam": 0.002}

_session_lock = threading.Lock()


def set_session(session: Any) -> None:
    session.graph.keras_session = session


def clear_session() -> None:
    """Keras keeps its state by graph, so a new graph clears it. Its own function would clear other scripts' too."""
    backend._GRAPH.graph = None
    tf.compat.v1.reset_default_graph()


def _get_session(op_input_list: Sequence[Any] = ()) -> Any:
    """One for each graph. With Keras's one for each thread, a model would have no weights on the next."""
    if session := tf.compat.v1.get_default_session():
        return session
    graph = backend._current_graph(op_input_list)
    with _session_lock:
        if not hasattr(graph, "keras_session"):
            set_session(tf.compat.v1.Session(graph=graph, config=backend.get_default_session_config()))
    return graph.keras_session


@functools.cache
def optimizer(name: str, *, in_graph: bool) -> type:
    """The newer optimizers of `tf_keras` ignore `lr=` and refuse `decay=`, so those make one of the older kind."""
    old = getattr(tf_keras.optimizers.legacy, name)
    usual = old if in_graph else getattr(tf_keras.optimizers, name)
    if in_graph and name not in _FIRST_RATES:
        return old

    def create(cls: type, *args: Any, **options: Any) -> Any:
        if cls is not chooser:  # the script's subclass
            return usual.__new__(cls)
        if in_graph and not args and not options.keys() & {"lr", "learning_rate"}:
            options["learning_rate"] = _FIRST_RATES[name]
        return (old if options.keys() & {"lr", "decay"} else usual)(*args, **options)

    chooser = type(name, (usual,), {"__new__": create})
    return chooser


def _predict_classes(model: Any, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
    scores = model.predict(x, batch_size=batch_size, verbose=verbose)
    return scores.argmax(axis=-1) if scores.shape[-1] > 1 else (scores > 0.5).astype(np.int32)


def _predict_proba(model: Any, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
    return model.predict(x, batch_size=batch_size, verbose=verbose)


class Function:
    """`K.function`. One that only updates weights once needed no outputs, and a batch could be a list of its rows."""

    def __init__(self, inputs: Any, outputs: Any, *arguments: Any, **options: Any) -> None:
        self._has_outputs = bool(tf.nest.flatten(outputs))
        self._takes_flat_list = isinstance(inputs, list | tuple) and not any(map(tf.nest.is_nested, inputs))
        self._real = backend.function(inputs, outputs if self._has_outputs else [tf.constant(0)], *arguments, **options)

    def __call__(self, inputs: Any) -> Any:
        if self._takes_flat_list and isinstance(inputs, list | tuple):
            inputs = [np.asarray(each) if isinstance(each, list | tuple) else each for each in inputs]
        outputs = self._real(inputs)
        return outputs if self._has_outputs else []

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._real, name)


def _with_first_order_of_arguments(get_updates: Callable[..., Any]) -> Callable[..., Any]:
    """Early Keras 2 took `(params, constraints, loss)`, which actor-critic scripts pass with no constraints."""

    def get_updates_in_either_order(optimizer: Any, *arguments: Any, **options: Any) -> Any:
        if len(arguments) == 3 and not arguments[1]:
            arguments = arguments[2], arguments[0]
        return get_updates(optimizer, *arguments, **options)

    return get_updates_in_either_order


class _RnnBackend:
    """TensorFlow 1 called a weight `lstm/kernel`, not `lstm/lstm_cell/kernel`, and a Saver restores by name."""

    def __getattr__(self, name: str) -> Any:
        return getattr(backend, name)

    def name_scope(self, name: str) -> Any:
        return contextlib.nullcontext() if graphs.predates_tf2() else backend.name_scope(name)


def adapt_keras() -> None:
    warnings.filterwarnings("ignore", ".* will be removed in a future version", module="tf_keras|tfue.legacy")
    base_rnn.backend = stacked_rnn_cells.backend = _RnnBackend()
    backend._get_session = _get_session
    tf_keras.Sequential.predict_classes = _predict_classes
    tf_keras.Sequential.predict_proba = _predict_proba
    base = tf_keras.optimizers.legacy.Optimizer
    base.get_updates = _with_first_order_of_arguments(base.get_updates)
    # Keras 2 asks these of each callback, and those of `kerasCallbacks()` derive from Keras 3's.
    for phase in ("train", "test", "predict"):
        setattr(keras.callbacks.Callback, f"_implements_{phase}_batch_hooks", lambda _: True)
