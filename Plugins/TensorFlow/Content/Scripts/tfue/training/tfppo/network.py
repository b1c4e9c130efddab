"""The actor and the critic: their first weights, and their forward pass in TensorFlow."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfue.rl.layout import Array
from tfue.training.layout import Layout, picture_scale
from tfue.training.policy import Layer, Policy

Tensor = Any

# By a picture's shorter side: (filters, kernel, stride) of each convolution, and the features that come out.
_ENCODERS = {
    64: ([(32, 8, 4), (64, 4, 2), (64, 3, 1)], 256),
    24: ([(16, 4, 4), (32, 3, 2)], 128),
    0: ([(16, 3, 1), (32, 3, 2)], 128),
}


class Network:
    """Holds only the shapes. The weights travel as one flat vector, so that an optimiser step is one operation.

    The actor and the critic share the pictures' encoders and nothing else.
    """

    def __init__(self, layout: Layout, options: dict[str, Any], random: np.random.Generator) -> None:
        self.layout = layout
        self._random = random
        self._encoders = [self._encoder(*field.shape) for field in layout.pictures]
        features = layout.vector_size + sum(len(encoder[-1].bias) for encoder in self._encoders)
        widths = options.get("net_arch", {"pi": [64, 64], "vf": [64, 64]})
        activation = options.get("activation_fn", "tanh")
        self._actor = self._stack([features, *widths["pi"]], activation, layout.output_size, gain=0.01)
        self._critic = self._stack([features, *widths["vf"]], activation, 1, gain=1)

        layers = [layer for stack in (*self._encoders, self._actor, self._critic) for layer in stack]
        log_std = np.full(layout.box_size, options.get("log_std_init", 0), np.float32)
        arrays = [*(array for layer in layers for array in (layer.weight, layer.bias)), log_std]
        self.shapes = [array.shape for array in arrays]
        self.sizes = [array.size for array in arrays]
        self.first_weights = np.concatenate([array.ravel() for array in arrays])

    def split(self, weights: Tensor) -> list[Tensor]:
        return [tf.reshape(part, shape) for part, shape in zip(tf.split(weights, self.sizes), self.shapes, strict=True)]

    def forward(self, parts: list[Tensor], vector: Tensor, pictures: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """(outputs, log_std, values) for a normalised vector and raw pictures."""
        encoders, actor, critic = self._with(parts)
        encoded = [
            _through(tf.cast(picture, tf.float32) * picture_scale(field), encoder)
            for field, picture, encoder in zip(self.layout.pictures, pictures, encoders, strict=True)
        ]
        features = tf.concat([*encoded, vector], axis=1)
        return _through(features, actor), parts[-1], tf.squeeze(_through(features, critic), axis=1)

    def policy(self, weights: Array, mean: Array | None, std: Array | None) -> Policy:
        flat = np.split(weights, np.cumsum(self.sizes)[:-1])
        parts = [part.reshape(shape) for part, shape in zip(flat, self.shapes, strict=True)]
        encoders, (*hidden, head), _ = self._with(parts)
        log_std = Layer(np.zeros((len(head.weight), self.layout.box_size), np.float32), parts[-1])
        return Policy(self.layout, encoders, hidden, head, log_std if self.layout.box_size else None, False, mean, std)

    def _with(self, parts: list[Tensor]) -> tuple[list[list[Layer]], list[Layer], list[Layer]]:
        remaining = iter(parts)
        *encoders, actor, critic = (
            [dataclasses.replace(layer, weight=next(remaining), bias=next(remaining)) for layer in stack]
            for stack in (*self._encoders, self._actor, self._critic)
        )
        return encoders, actor, critic

    def _encoder(self, height: int, width: int, channels: int) -> list[Layer]:
        convolutions, features = next(plan for side, plan in _ENCODERS.items() if min(height, width) >= side)
        layers = []
        for filters, kernel, stride in convolutions:
            weight = self._orthogonal(filters, channels * kernel**2).reshape(filters, channels, kernel, kernel)
            layers.append(Layer(weight, np.zeros(filters, np.float32), "relu", stride))
            height, width, channels = (height - kernel) // stride + 1, (width - kernel) // stride + 1, filters
        return [*layers, self._dense(height * width * channels, features, "relu")]

    def _stack(self, widths: list[int], activation: str, outputs: int, gain: float) -> list[Layer]:
        hidden = [self._dense(widths[index], width, activation) for index, width in enumerate(widths[1:])]
        return [*hidden, self._dense(widths[-1], outputs, "", gain)]

    def _dense(self, inputs: int, outputs: int, activation: str, gain: float = 2**0.5) -> Layer:
        return Layer(self._orthogonal(inputs, outputs, gain), np.zeros(outputs, np.float32), activation)

    def _orthogonal(self, rows: int, columns: int, gain: float = 2**0.5) -> Array:
        basis, triangle = np.linalg.qr(self._random.standard_normal((max(rows, columns), min(rows, columns))))
        basis = gain * basis * np.sign(np.diag(triangle))
        return (basis if rows >= columns else basis.T).astype(np.float32)


def _through(value: Tensor, layers: list[Layer]) -> Tensor:
    for layer in layers:
        if layer.stride:
            value = tf.nn.conv2d(value, tf.transpose(layer.weight, [2, 3, 1, 0]), layer.stride, "VALID") + layer.bias
        else:
            if value.shape.rank == 4:
                value = tf.reshape(tf.transpose(value, [0, 3, 1, 2]), [-1, layer.weight.shape[0]])
            value = value @ layer.weight + layer.bias
        if layer.activation:
            value = getattr(tf.nn, layer.activation)(value)
    return value
