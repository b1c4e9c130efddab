"""Runs scripts written for TensorFlow 1 or Keras 2, on `compat.v1` and `tf_keras`. No other script imports this."""

from tfue.errors import TfueError

try:
    from tfue.legacy.dialect import Dialect
except ModuleNotFoundError as error:
    raise TfueError(
        f"A script for TensorFlow 1 or Keras 2 needs the package {error.name}. "
        "Install tensorflow and tf-keras, or list them in upymodule.json."
    ) from error

__all__ = ["Dialect"]
