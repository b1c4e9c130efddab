"""Reads a board: a box of rows x columns x channels that is too small to be a picture.

Every cell passes the same two layers, which see the cells around it, so a pattern is learned once for all places.
"""

import numpy as np
import tensorflow as tf

from tfue.policy.layout import PolicyLayout
from tfue.policy.network import Layer
from tfue.rl.layout import Array
from tfue.training.tfppo.layers import Tensor, new_dense, through

_REACH = 3  # cells to each side
_FEATURES = 8  # of a cell


class BoardEncoder:
    """On so few cells, the convolution is quickest as one dense layer whose weights repeat."""

    def __init__(self, layout: PolicyLayout, frames: int) -> None:
        columns = layout.board_columns(frames)
        height, width, channels = columns.shape
        self.size = height * width * _FEATURES
        self._cells, side = height * width, 2 * _REACH + 1
        # One more channel is 1 on every cell, which shows where the board ends.
        self._taps = side * side * (channels + 1)
        offsets = np.indices((height, width)).reshape(2, -1, 1) - np.indices((height, width)).reshape(2, 1, -1)
        first_taps = ((offsets[0] + _REACH) * side + offsets[1] + _REACH) * (channels + 1)  # [seen cell, own cell]
        taps = np.where(
            (abs(offsets) <= _REACH).all(axis=0)[..., None], first_taps[..., None] + np.arange(channels + 1), self._taps
        )
        # For each value of the vector and each cell: its row of the kernel, or the row of zeros after those.
        self._of_values = np.full((layout.vector_size * frames, self._cells), self._taps)
        self._of_values[columns.reshape(self._cells, channels)] = taps[..., :channels].transpose(0, 2, 1)
        self._of_edges = taps[..., channels]

    def new_layers(self, random: np.random.Generator, filters: int) -> list[Layer]:
        return [new_dense(random, self._taps, filters, "relu", gain=2), new_dense(random, filters, _FEATURES, "relu")]

    def expanded(self, layers: list[Layer]) -> list[Layer]:
        """As a Policy has them: a dense layer from the vector to every cell's filters, then the layer for one cell."""
        kernel, of_cell = layers
        rows = tf.pad(kernel.weight, [[0, 1], [0, 0]])
        weight = tf.reshape(tf.gather(rows, self._of_values), [len(self._of_values), -1])
        bias = tf.reshape(tf.reduce_sum(tf.gather(rows, self._of_edges), axis=0) + kernel.bias, [-1])
        return [Layer(weight, bias, kernel.activation), of_cell]

    def as_arrays(self, layers: list[Layer]) -> list[Layer]:
        return [
            Layer(np.asarray(each.weight), np.asarray(each.bias), each.activation) for each in self.expanded(layers)
        ]

    def encode(self, vector: Tensor | Array, layers: list[Layer]) -> Tensor:
        dense, of_cell = self.expanded(layers)
        cells = tf.reshape(through(tf.convert_to_tensor(vector), [dense]), [-1, of_cell.weight.shape[0]])
        return tf.reshape(through(cells, [of_cell]), [-1, self.size])
