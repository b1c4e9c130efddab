"""Tells which scripts are old, and runs them: on `compat.v1` and `tf_keras`, with the numpy and Python of their time.

Only `dialect`, and what it imports, loads TensorFlow. Nothing here imports the runtime.
"""

from typing import TYPE_CHECKING

from tfue.errors import TfueError
from tfue.legacy.tensorflow_mode import Choice

if TYPE_CHECKING:
    from tfue.legacy.dialect import Dialect


def new_dialect(choice: Choice) -> "Dialect":
    try:
        from tfue.legacy.dialect import Dialect
    except ModuleNotFoundError as error:
        raise TfueError(
            f"A script for TensorFlow 1 or Keras 2 needs the package {error.name}. "
            "Install tensorflow and tf-keras, or list them in upymodule.json."
        ) from error
    return Dialect(in_graph=choice.mode == "v1", has_tf1_names=choice.has_tf1_names)
