"""Notices when a Python attribute is set that a traced graph holds as a constant, or a layer is added."""

from collections.abc import Callable, Iterable
from operator import is_not
from types import FunctionType
from typing import Any

_LIBRARIES = ("keras.", "tf_keras.", "torch.")
# Of the libraries' own layers, these change the answer and are set after the layer is built.
_SET_LATER = frozenset({"_functional", "lora_enabled", "activation", "_dtype_policy", "_nodes_by_depth"})
_SET_BY_TRAINING = frozenset(
    {"training", "built", "compiled", "history", "loss", "optimizer", "run_eagerly", "steps_per_execution"}
    | {"stop_training", "stop_evaluating", "stop_predicting", "train_function", "test_function", "predict_function"}
    | {"train_tf_function"}
)
_SETTINGS = (int, float, str, tuple, type(None), FunctionType)


def _defaults(kind: type) -> dict[str, Any]:
    """The settings that a layer takes from its class until they are set on it."""
    classes = [each for each in kind.__mro__[:-1] if not each.__module__.startswith(_LIBRARIES)]
    found = {name: value for each in classes for name, value in vars(each).items() if not callable(value)}
    return found | {name: None for name in _SET_LATER if hasattr(kind, name)}


class Attributes:
    """`is_layer` tells a layer from a value. Every entry of the `tables` is watched, and so is their length."""

    def __init__(
        self, layers: Iterable[Any], is_layer: Callable[[Any], bool], tables: Iterable[dict[Any, Any]] = ()
    ) -> None:
        self._tables = list(tables)
        self._lengths = list(map(len, self._tables))
        entries = [(table, key) for table in self._tables for key in table]
        for layer in layers:
            is_users = not type(layer).__module__.startswith(_LIBRARIES)
            for name, value in (_defaults(type(layer)) | vars(layer)).items():
                is_setting = is_users and (isinstance(value, _SETTINGS) or is_layer(value))
                is_public = not name.startswith("_") and name not in _SET_BY_TRAINING
                if name in _SET_LATER or (is_public and (is_setting or hasattr(type(value), "__array__"))):
                    entries.append((vars(layer), name))
        self._owners, self._keys = [owner for owner, _ in entries], [key for _, key in entries]
        self._values = list(map(dict.get, self._owners, self._keys))

    def have_changed(self) -> bool:
        """Runs before every prediction, so its loops are in C."""
        if any(map(is_not, map(dict.get, self._owners, self._keys), self._values)):
            return True
        return bool(self._tables) and list(map(len, self._tables)) != self._lengths
