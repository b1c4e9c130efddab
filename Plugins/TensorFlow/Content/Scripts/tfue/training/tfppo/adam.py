"""Adam on one flat vector of weights, as PyTorch computes it with Stable-Baselines3's epsilon."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tfue.rl.layout import Array
from tfue.training.tfppo.layers import Tensor


class Adam(NamedTuple):
    weights: Tensor
    momentum: Tensor
    variance: Tensor
    count: Tensor

    @staticmethod
    def starting_at(weights: Array) -> "Adam":
        return Adam(weights, np.zeros_like(weights), np.zeros_like(weights), np.zeros((), np.float32))

    def as_arrays(self) -> "Adam":
        return Adam(*(np.asarray(each) for each in self))

    def stepped(self, loss: Tensor, parts: list[Tensor], learning_rate: Tensor, max_norm: float) -> "Adam":
        """One step down the loss, which was computed from `parts`: the weights, split. Only inside a tf.function."""
        gradients = tf.gradients(loss, parts, unconnected_gradients="zero")
        gradient = tf.concat([tf.reshape(each, [-1]) for each in gradients], axis=0)
        gradient *= tf.minimum(1.0, max_norm / (tf.norm(gradient) + 1e-6))
        count = self.count + 1
        momentum = 0.9 * self.momentum + 0.1 * gradient
        variance = 0.999 * self.variance + 0.001 * tf.square(gradient)
        rate = learning_rate / (1 - 0.9**count)
        change = rate * momentum / (tf.sqrt(variance) * tf.math.rsqrt(1 - 0.999**count) + 1e-5)
        return Adam(self.weights - change, momentum, variance, count)
