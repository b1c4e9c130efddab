"""A small convolutional network for board games, whose moves are the cells, columns or rows of their board.

Every cell passes the same layers, which see the cells around it. They give it a score, which adds to the logit of its
move, and a share of the position's value. So a pattern that is learned in one place is known in all.
"""

import numpy as np
import tensorflow as tf

from tfue.policy.layout import PolicyLayout
from tfue.policy.network import Layer
from tfue.training.normalization import InputMoments
from tfue.training.tfppo.layers import Tensor, new_dense, through

_REACH = 3  # cells to each side
_EDGE_VALUE = 0.1  # small, since its many weights move together and would swing a filter's bias
_FEATURES = 16  # of a cell, in the second layer


class BoardNetwork:
    """On so few cells, the convolution is quickest as one dense layer whose weights repeat."""

    def __init__(self, layout: PolicyLayout, frames: int) -> None:
        assert layout.board
        bound = float(np.abs([layout.board.low, layout.board.high]).max())
        self._bound = bound if 0 < bound < np.inf else 1
        self._columns = columns = layout.board_columns(frames)
        height, width, channels = columns.shape
        self._moves = np.eye(layout.output_size, dtype=np.float32)[layout.moves_of_cells]  # [cells, moves]
        self._cells, side = height * width, 2 * _REACH + 1
        # One more channel has the same value on every cell, which shows where the board ends.
        self._taps = side * side * (channels + 1)
        offsets = np.indices((height, width)).reshape(2, -1, 1) - np.indices((height, width)).reshape(2, 1, -1)
        first_taps = ((offsets[0] + _REACH) * side + offsets[1] + _REACH) * (channels + 1)  # [seen cell, own cell]
        is_within_reach = np.expand_dims((abs(offsets) <= _REACH).all(axis=0), -1)
        taps = np.where(is_within_reach, first_taps[..., None] + np.arange(channels + 1), self._taps)
        # For each value of the vector and each cell: its row of the kernel, or the row of zeros after those.
        self._of_values = np.full((layout.vector_size * frames, self._cells), self._taps)
        self._of_values[columns.reshape(self._cells, channels)] = taps[..., :channels].transpose(0, 2, 1)
        self._of_edges = taps[..., channels]

    def with_fixed_scale(self, moments: InputMoments) -> InputMoments:
        """Cells that were each normalised in their own way would not look alike. Their bounds scale them instead."""
        mean, variance = moments.vector.mean.copy(), moments.vector.variance.copy()
        mean[self._columns], variance[self._columns] = 0, self._bound**2
        return moments._replace(vector=moments.vector._replace(mean=mean, variance=variance))

    def new_layers(self, random: np.random.Generator, filters: int) -> list[Layer]:
        hidden = [new_dense(random, self._taps, filters, "relu", gain=2), new_dense(random, filters, _FEATURES, "relu")]
        return [*hidden, new_dense(random, _FEATURES, 2, "", gain=0.1)]

    def forward(self, vector: Tensor, layers: list[Layer]) -> tuple[Tensor, Tensor]:
        """What it adds to the logits, and to the values."""
        kernel, *of_cell = layers
        cells = tf.reshape(through(tf.convert_to_tensor(vector), [self._dense(kernel)]), [-1, kernel.weight.shape[1]])
        scores, shares = tf.unstack(tf.reshape(through(cells, of_cell), [-1, self._cells, 2]), axis=2)
        return scores @ self._moves, tf.reduce_sum(shares, axis=1) / self._cells**0.5

    def for_policy(self, layers: list[Layer]) -> list[Layer]:
        """As `Policy.board` has them."""
        dense, hidden, last = self._dense(layers[0]), layers[1], layers[2]
        scores, moves = Layer(last.weight[:, :1], last.bias[:1]), Layer(self._moves, np.zeros_like(self._moves[0]))
        return [Layer(np.asarray(dense.weight), np.asarray(dense.bias), dense.activation), hidden, scores, moves]

    def _dense(self, kernel: Layer) -> Layer:
        rows = tf.pad(kernel.weight, [[0, 1], [0, 0]])
        weight = tf.reshape(tf.gather(rows, self._of_values), [len(self._of_values), -1])
        bias = tf.reshape(_EDGE_VALUE * tf.reduce_sum(tf.gather(rows, self._of_edges), axis=0) + kernel.bias, [-1])
        return Layer(weight, bias, kernel.activation)
