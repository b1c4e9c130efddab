"""Layers with their first weights, and their forward passes in TensorFlow. policy/graph.py has the same in ONNX."""

import dataclasses
from typing import Any

import numpy as np
import tensorflow as tf

from tfue.policy.network import ABSENT_SCORE, Layer
from tfue.rl.layout import Array

Tensor = Any

# By a picture's shorter side: (filters, kernel, stride) of each convolution, and the features that come out.
_ENCODERS = {
    64: ([(32, 8, 4), (64, 4, 2), (64, 3, 1)], 256),
    24: ([(16, 4, 4), (32, 3, 3)], 128),
    0: ([(16, 3, 1), (32, 3, 2)], 128),
}
_ENTITY_FEATURES, _ATTENTION_HEADS = 32, 4
_FEW_ROWS = 128  # beyond this, transposing them costs as much as it saves


def new_dense(random: np.random.Generator, inputs: int, outputs: int, activation: str, gain: float = 2**0.5) -> Layer:
    return Layer(_orthogonal(random, inputs, outputs, gain), np.zeros(outputs, np.float32), activation)


def new_mlp(random: np.random.Generator, widths: list[int], activation: str, outputs: int, gain: float) -> list[Layer]:
    """`widths` starts with the inputs. `gain` scales the last layer."""
    hidden = [new_dense(random, widths[index], width, activation) for index, width in enumerate(widths[1:])]
    return [*hidden, new_dense(random, widths[-1], outputs, "", gain)]


def new_encoder(random: np.random.Generator, height: int, width: int, channels: int) -> list[Layer]:
    """Each convolution is padded just enough for its strides to reach the last row and column."""
    convolutions, features = next(plan for side, plan in _ENCODERS.items() if min(height, width) >= side)
    layers = []
    for filters, kernel, stride in convolutions:
        weight = _orthogonal(random, filters, channels * kernel**2).reshape(filters, channels, kernel, kernel)
        padding = (kernel - height) % stride, (kernel - width) % stride
        layers.append(Layer(weight, np.zeros(filters, np.float32), "relu", stride, padding=padding))
        height, width = (
            (side + extra - kernel) // stride + 1 for side, extra in zip((height, width), padding, strict=True)
        )
        channels = filters
    return [*layers, new_dense(random, height * width * channels, features, "relu")]


def new_attention(random: np.random.Generator, inputs: int) -> list[Layer]:
    """The embedding, the hidden layer and the scores of an Attention."""
    return new_mlp(random, [inputs, _ENTITY_FEATURES, _ENTITY_FEATURES], "relu", _ATTENTION_HEADS, gain=1)


def new_gru(random: np.random.Generator, features: int, size: int) -> list[Layer]:
    """The reset, keep and candidate layers of a Gru."""

    def layer(activation: str, bias: Array) -> Layer:
        weight = np.vstack([_orthogonal(random, features, size, 1), _orthogonal(random, size, size, 1)])
        return Layer(weight, bias.astype(np.float32), activation)

    # From units that forget in a step, which see change, to ones that keep a cue for tens of steps.
    return [layer("sigmoid", np.zeros(size)), layer("sigmoid", np.linspace(-2, 4, size)), layer("tanh", np.zeros(size))]


def _orthogonal(random: np.random.Generator, rows: int, columns: int, gain: float = 2**0.5) -> Array:
    basis, triangle = np.linalg.qr(random.standard_normal((max(rows, columns), min(rows, columns))))
    basis = gain * basis * np.sign(np.diag(triangle))
    return (basis if rows >= columns else basis.T).astype(np.float32)


def through(value: Tensor, layers: list[Layer]) -> Tensor:
    for layer in layers:
        value = _convolved(value, layer) if layer.stride else _dense(value, layer)
        if layer.activation:
            value = getattr(tf.nn, layer.activation)(value)
    return value


def _dense(value: Tensor, layer: Layer) -> Tensor:
    weight = layer.weight
    if value.shape.rank == 4:
        # A Layer flattens with channels outermost. Reordering its weights is less work than the pictures.
        by_channel = tf.reshape(weight, [value.shape[3], -1, weight.shape[1]])
        weight = tf.reshape(tf.transpose(by_channel, [1, 0, 2]), weight.shape)
        value = tf.reshape(value, [-1, weight.shape[0]])
    if value.shape[0] is not None and value.shape[0] <= _FEW_ROWS:
        return _dense_for_few_rows(value, weight, layer.bias)
    return value @ weight + layer.bias


@tf.custom_gradient
def _dense_for_few_rows(rows: Tensor, weight: Tensor, bias: Tensor) -> tuple[Tensor, Any]:
    """One plain product gives the gradients of both the weight and the bias.

    TensorFlow's own gradient is a transposed product, which XLA on a CPU hands to another thread, and a sum.
    """

    def gradients(of_result: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        columns_and_ones = tf.pad(tf.transpose(rows), [[0, 1], [0, 0]], constant_values=1)
        of_weight_and_bias = columns_and_ones @ of_result
        return tf.matmul(of_result, weight, transpose_b=True), of_weight_and_bias[:-1], of_weight_and_bias[-1]

    return rows @ weight + bias, gradients


def encode(pictures: Tensor, scale: float, layers: list[Layer]) -> Tensor:
    """The features of raw pictures. Scaling the first weights is less work than scaling every pixel."""
    return through(pictures, amplified(layers, scale))


def amplified(layers: list[Layer], gain: float) -> list[Layer]:
    """Layers that act as these do on an input multiplied by `gain`."""
    return [dataclasses.replace(layers[0], weight=layers[0].weight * gain), *layers[1:]]


def is_tiled(layer: Layer) -> bool:
    """Whether a convolution's tiles do not overlap, which makes it one matrix product."""
    return bool(layer.stride == layer.weight.shape[-1])


def _convolved(pictures: Tensor, layer: Layer) -> Tensor:
    kernel = tf.transpose(layer.weight, [2, 3, 1, 0])
    padding = [[0, 0], [0, layer.padding[0]], [0, layer.padding[1]], [0, 0]]
    if is_tiled(layer):
        return _tile_by_tile(tf.pad(pictures, padding) if any(layer.padding) else pictures, kernel, layer.bias)
    pictures = tf.cast(pictures, tf.float32)
    return tf.nn.conv2d(pictures, kernel, layer.stride, padding if any(layer.padding) else "VALID") + layer.bias


def _tile_by_tile(pictures: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    (_, height, width, _), (side, _, channels, filters) = pictures.shape, kernel.shape
    rows, columns, tile_size = height // side, width // side, side * side * channels
    strips = tf.reshape(pictures[:, : rows * side, : columns * side], [-1, side, columns, side * channels])
    tiles = tf.reshape(tf.transpose(strips, [0, 2, 1, 3]), [-1, tile_size])
    products = tf.cast(tiles, tf.float32) @ tf.reshape(kernel, [tile_size, filters])
    # XLA cuts the next layer's tiles with vector instructions only if the bias is a real copy, as long as a strip.
    by_strip = tf.reshape(products, [-1, columns * filters]) + tf.concat([bias] * columns, axis=0)
    return tf.reshape(by_strip, [-1, rows, columns, filters])


def attend(entities: Tensor, vector: Tensor, layers: list[Layer]) -> Tensor:
    """[rows, features + 1] from [rows, capacity, 1 + values], whose first column marks the entities that are there."""
    embedding, hidden, scores = layers
    (capacity, width), (features, heads) = entities.shape[1:], scores.weight.shape
    present = entities[..., :1]
    values = tf.concat([entities[..., 1:], tf.repeat(vector[:, None], capacity, axis=1)], axis=2)
    encoded = through(tf.reshape(values, [-1, width - 1 + vector.shape[1]]), [embedding, hidden])
    scored = tf.where(present > 0, tf.reshape(through(encoded, [scores]), [-1, capacity, heads]), ABSENT_SCORE)
    weights = tf.nn.softmax(scored, axis=1) * present
    sums = tf.reduce_sum(tf.reshape(encoded, [-1, capacity, heads, features // heads]) * weights[..., None], axis=1)
    return tf.concat([tf.reshape(sums, [-1, features]), tf.reduce_mean(present, axis=1)], axis=1)


def remember(features: Tensor, memory: Tensor, is_first: Tensor, layers: list[Layer], length: int) -> Tensor:
    """The memory after each row. Rows are `length` steps of some sequences, step after step.

    Each sequence starts from the `memory` of its first row, and from zeros wherever `is_first` starts an episode.
    """
    size, count = layers[0].bias.shape[0], features.shape[1]
    weights = tf.concat([layer.weight for layer in layers], axis=1)
    of_gates, of_candidate = weights[count:, : 2 * size], weights[count:, 2 * size :]
    # What the features add does not depend on the step before, so it is one product for all rows.
    driven = features @ weights[:count] + tf.concat([layer.bias for layer in layers], axis=0)

    def step(before: Tensor, row: tuple[Tensor, Tensor]) -> Tensor:
        drive, goes_on = row
        before *= goes_on
        gates, direct = tf.split(drive, [2 * size, size], axis=1)
        reset, keep = tf.split(tf.sigmoid(gates + before @ of_gates), 2, axis=1)
        candidate = tf.tanh(direct + (reset * before) @ of_candidate)
        return candidate + keep * (before - candidate)

    goes_on = 1 - tf.cast(is_first, tf.float32)[:, None]
    if length == 1:
        return step(memory, (driven, goes_on))
    by_step = tf.reshape(driven, [length, -1, 3 * size]), tf.reshape(goes_on, [length, -1, 1])
    return tf.reshape(tf.scan(step, by_step, tf.reshape(memory, [length, -1, size])[0]), [-1, size])
