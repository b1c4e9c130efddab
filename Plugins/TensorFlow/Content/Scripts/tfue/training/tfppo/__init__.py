"""PPO on TensorFlow. `tfue.training.collector` plays the game for it."""

import os
import sys


def _import_tensorflow() -> None:
    """Without Keras, which takes a third of the time and loads when someone uses it, and without notes on the CPU."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    eager_keras = "keras.src.optimizers"  # TensorFlow goes on if it cannot import this
    sys.modules.setdefault(eager_keras, None)  # type: ignore[arg-type]
    with open(os.devnull, "wb") as nowhere, open(os.dup(2), "wb") as errors:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            import tensorflow  # noqa: F401
        finally:
            os.dup2(errors.fileno(), 2)
            if sys.modules[eager_keras] is None:
                del sys.modules[eager_keras]


_import_tensorflow()
