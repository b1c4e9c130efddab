"""The functions of `tf.contrib.layers` that can be rebuilt exactly, down to their variables' names."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tf_keras.api._v1.keras.__internal__.legacy import layers

from tfue.errors import TfueError

v1 = tf.compat.v1


def xavier_initializer(uniform: bool = True, seed: int | None = None, dtype: Any = tf.float32) -> Any:
    # The normal form widened its truncated distribution by 1.3, where today's widens it by the exact 1 / 0.8796².
    scale, distribution = (1.0, "uniform") if uniform else (1.3 * 0.87962566**2, "truncated_normal")
    return v1.variance_scaling_initializer(scale, "fan_avg", distribution, seed)


def l1_regularizer(scale: Any, scope: str | None = None) -> Callable[[Any], Any]:
    return lambda weights: scale * tf.reduce_sum(tf.abs(weights))


def l2_regularizer(scale: Any, scope: str | None = None) -> Callable[[Any], Any]:
    return lambda weights: scale * tf.nn.l2_loss(weights)


def flatten(inputs: Any, outputs_collections: None = None, scope: str | None = None) -> Any:
    _refuse(outputs_collections=outputs_collections)
    with v1.name_scope(scope, "Flatten", [inputs]):
        return layers.flatten(tf.convert_to_tensor(inputs))


_XAVIER, _ZEROS = xavier_initializer(), v1.zeros_initializer()


def fully_connected(
    inputs: Any,
    num_outputs: int,
    activation_fn: Callable[[Any], Any] | None = tf.nn.relu,
    normalizer_fn: Callable[..., Any] | None = None,
    normalizer_params: dict[str, Any] | None = None,
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = _ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: None = None,
    outputs_collections: None = None,
    trainable: bool = True,
    scope: Any = None,
) -> Any:
    _refuse(variables_collections=variables_collections, outputs_collections=outputs_collections)
    with v1.variable_scope(scope, "fully_connected", [inputs], reuse=reuse):
        inputs = tf.convert_to_tensor(inputs)

        def variable(name: str, shape: list[int], initializer: Any, regularizer: Any) -> Any:
            return v1.get_variable(name, shape, inputs.dtype.base_dtype, initializer, regularizer, trainable)

        weights = variable("weights", [inputs.shape[-1], num_outputs], weights_initializer, weights_regularizer)
        outputs = tf.matmul(inputs, weights) if inputs.shape.rank == 2 else tf.tensordot(inputs, weights, 1)
        if normalizer_fn:
            outputs = normalizer_fn(outputs, **(normalizer_params or {}))
        elif biases_initializer is not None:
            outputs = tf.nn.bias_add(outputs, variable("biases", [num_outputs], biases_initializer, biases_regularizer))
        return activation_fn(outputs) if activation_fn else outputs


def _refuse(**options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise TfueError(f"tf.contrib.layers is gone, and its {name}= with it. Use tf.add_to_collection.")
