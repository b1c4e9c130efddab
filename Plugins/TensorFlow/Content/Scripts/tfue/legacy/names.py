"""What each old dotted name means today."""

import functools
import importlib
import re
from typing import Any

import tensorflow as tf
import tf_keras.api._v1.keras as keras_v1
import tf_keras.api._v2.keras as keras_v2
from tf_keras.api._v1.keras.__internal__.legacy import layers, rnn_cell

from tfue.legacy import contrib, graphs, keras2, mnist
from tfue.legacy.tensorflow_mode import KERAS_SUBMODULES

ROOTS = ("tensorflow", "keras")

# A name is first brought to one spelling, under `v1`, `v2` or `keras`.
_SPELLINGS = (
    (r"v[12]\.compat\.(v[12])", r"\1"),
    (r"v2\.(contrib|examples|estimator|python)", r"v1.\1"),
    (r"v[12]\.keras|v1\.(?:python|contrib)\.keras|keras\.(?:api|python|_impl)\.keras", "keras"),
    (r"v1\.app\.flags", "v1.flags"),
    (r"v2\.(initializers|losses|metrics|optimizers)", r"keras.\1"),
    (r"v1\.contrib\.learn\.python\.learn\.datasets\.mnist", "v1.examples.tutorials.mnist.input_data"),
    *((rf"keras\.(?:{old})", f"keras.{new}") for old, new in KERAS_SUBMODULES.items()),
)

# The longest prefix that fits gives the advice.
_REPLACEMENTS = {
    "v1.contrib": "Look for the same name in tf.compat.v1 or tf.keras",
    "v1.contrib.data": "Use tf.data.experimental",
    "v1.contrib.distributions": "Use the package tensorflow-probability",
    "v1.contrib.eager": "Use tf.GradientTape and tf.Variable",
    "v1.contrib.framework": "Use the package tf-slim",
    "v1.contrib.layers": "Use tf.layers, or the package tf-slim, which keeps the variables' names",
    "v1.contrib.learn": "Use tf.keras",
    "v1.contrib.lite": "Use tf.lite",
    "v1.contrib.rnn": "Use tf.nn.rnn_cell",
    "v1.contrib.slim": "Use the package tf-slim: import tf_slim as slim",
    "v1.estimator": "Use tf.keras",
    "v1.examples": "Use tf.keras.datasets",
}
_CELLS = """BasicLSTMCell BasicRNNCell DropoutWrapper GRUCell LSTMCell LSTMStateTuple MultiRNNCell ResidualWrapper
    RNNCell"""
_DISTRIBUTIONS = """Bernoulli Beta Categorical Dirichlet Exponential Gamma Laplace Multinomial Normal StudentT Uniform
    kl_divergence"""
_CONTRIB_LAYERS = "flatten fully_connected l1_regularizer l2_regularizer xavier_initializer"
_PROCESS_WIDE = "control_flow_v2 eager_execution resource_variables tensor_equality v2_behavior v2_tensorshape"


def spelling(name: str) -> str:
    for old, new in _SPELLINGS:
        name = re.sub(rf"^(?:{old})(?!\w)", new, name)
    return name


def replacement(name: str) -> str | None:
    """Advice, if the name was removed."""
    prefixes = [prefix for prefix in _REPLACEMENTS if f"{name}.".startswith(f"{prefix}.")]
    return _REPLACEMENTS[max(prefixes, key=len)] if prefixes else None


def meanings(*, in_graph: bool) -> dict[str, Any]:
    """Any name that is not here is looked up in its parent."""
    distributions = tf.compat.v1.distributions
    return {
        "v1": tf.compat.v1,
        "v1.layers": layers,
        "v1.nn.rnn_cell": rnn_cell,
        "v1.python": importlib.import_module("tensorflow.python"),
        **({"v1.InteractiveSession": graphs.InteractiveSession} if in_graph else {}),
        **{f"v1.{verb}_{what}": _already_set for verb in ("enable", "disable") for what in _PROCESS_WIDE.split()},
        **{f"v1.contrib.layers.{name}": getattr(contrib, name) for name in _CONTRIB_LAYERS.split()},
        **{f"v1.contrib.rnn.{name}": getattr(rnn_cell, name) for name in _CELLS.split()},
        **{f"v1.contrib.distributions.{name}": getattr(distributions, name) for name in _DISTRIBUTIONS.split()},
        "v1.contrib.layers.xavier_initializer_conv2d": contrib.xavier_initializer,
        "v1.contrib.rnn.static_bidirectional_rnn": tf.compat.v1.nn.static_bidirectional_rnn,
        "v1.contrib.rnn.static_rnn": tf.compat.v1.nn.static_rnn,
        "v1.examples.tutorials.mnist.input_data": mnist,
        **_own_flags(),
        "v2": tf,
        "keras": keras_v1 if in_graph else keras_v2,
        "keras.backend.clear_session": keras2.clear_session,
        "keras.backend.function": keras2.Function,
        "keras.backend.get_session": keras_v1.backend.get_session,
        "keras.backend.set_session": keras2.set_session,
        **{f"keras.optimizers.{name}": keras2.optimizer(name, in_graph=in_graph) for name in keras2.OPTIMIZERS},
    }


def _own_flags() -> dict[str, Any]:
    """The real flags last as long as the process, and refuse to be defined again in the next play."""
    flags = tf.compat.v1.flags
    values = flags.FlagValues()
    values.mark_as_parsed()
    definers = (name for name in dir(flags) if name.startswith("DEFINE_"))
    own = {f"v1.flags.{name}": functools.partial(getattr(flags, name), flag_values=values) for name in definers}
    return {**own, "v1.flags.FLAGS": values}


def _already_set(*_: object, **__: object) -> None:
    """The script's mode has set this for its own threads. The real function would reach every other script."""
