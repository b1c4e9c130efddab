"""The actor and the critic, with their weights as one flat vector, so that an optimiser step is one operation."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from tfue.policy.layout import Inputs, PolicyLayout, picture_scale
from tfue.policy.network import Attention, Gru, Layer, Policy
from tfue.rl.layout import Array
from tfue.training.normalization import InputMoments
from tfue.training.tfppo import layers
from tfue.training.tfppo.board import BoardNetwork
from tfue.training.tfppo.layers import Tensor

DEFAULT_OPTIONS: dict[str, Any] = {
    "net_arch": {"pi": [64, 64], "vf": [64, 64]},
    "activation_fn": "tanh",
    "log_std_init": 0.0,
}


class FlatWeights:
    """Holds the shapes of some stacks of layers, and of loose arrays after them."""

    def __init__(self, stacks: list[list[Layer]], *loose: Array) -> None:
        self._stacks = stacks
        arrays = [*(array for stack in stacks for layer in stack for array in (layer.weight, layer.bias)), *loose]
        self.shapes = [array.shape for array in arrays]
        self.first = np.concatenate([array.ravel() for array in arrays])
        self._sizes = [array.size for array in arrays]

    def split(self, weights: Tensor) -> list[Tensor]:
        """Gives arrays for an array, and tensors for a tensor."""
        if isinstance(weights, np.ndarray):
            parts = np.split(weights, np.cumsum(self._sizes)[:-1])
            return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]
        return [
            tf.reshape(part, shape) for part, shape in zip(tf.split(weights, self._sizes), self.shapes, strict=True)
        ]

    def stacks(self, parts: list[Tensor]) -> list[list[Layer]]:
        rest = iter(parts)
        return [
            [dataclasses.replace(layer, weight=next(rest), bias=next(rest)) for layer in stack]
            for stack in self._stacks
        ]


class Seen(NamedTuple):
    """What a decision was made from, with a row for each."""

    inputs: Inputs  # stacked and normalised
    memory: Tensor  # before the decision
    is_first: Tensor  # of its episode


class Outputs(NamedTuple):
    head: Tensor  # the boxes' means, then the branches' logits
    log_std: Tensor
    values: Tensor
    memory: Tensor  # after the decision


class _Stacks(NamedTuple):
    encoders: list[list[Layer]]
    attention: list[list[Layer]]
    board: list[Layer]
    gru: list[Layer]
    actor: list[Layer]
    critic: list[Layer]


class ActorCritic:
    """The two share the encoders. The critic also reads the memory, which the actor trains."""

    def __init__(
        self,
        layout: PolicyLayout,
        options: dict[str, Any],
        random: np.random.Generator,
        frames: int = 1,
        memory_size: int = 0,
        encoders: list[list[Layer]] | None = None,
    ) -> None:
        """`options` are a config's `policy_kwargs`. `encoders` are for the pictures, in place of new ones."""
        self.layout, self.frames, self.memory_size = layout, frames, memory_size
        self.options = DEFAULT_OPTIONS | options
        widths, activation = self.options["net_arch"], self.options["activation_fn"]
        vector = layout.vector_size * frames
        encoders = encoders or [
            layers.new_encoder(random, each.shape[0], each.shape[1], each.shape[2] * frames) for each in layout.pictures
        ]
        self.has_overlapping_convolutions = any(
            each.stride and not layers.is_tiled(each) for stack in encoders for each in stack
        )
        attention = [layers.new_attention(random, field.shape[1] - 1 + vector) for field in layout.entity_lists]
        features = (
            vector + sum(len(each[-1].bias) for each in encoders) + sum(len(each[1].bias) + 1 for each in attention)
        )
        has_board = layout.moves_of_cells is not None and self.options.get("board_filters")
        self.board = BoardNetwork(layout, frames) if has_board else None
        board = self.board.new_layers(random, self.options["board_filters"]) if self.board else []
        gru = layers.new_gru(random, features, memory_size) if memory_size else []
        actor = layers.new_mlp(
            random, [features + memory_size, *widths["pi"]], activation, layout.output_size, gain=0.01
        )
        critic = layers.new_mlp(random, [features + memory_size, *widths["vf"]], activation, 1, gain=1)
        log_std = np.full(layout.box_size, self.options["log_std_init"], np.float32)
        self.weights = FlatWeights([*encoders, *attention, board, gru, actor, critic], log_std)

    def forward(self, parts: list[Tensor], seen: Seen, length: int = 1) -> Outputs:
        """`parts` are the split weights. With a `length`, the rows are sequences of so many steps, step by step."""
        stacks, inputs, memory = self._stacks(parts), seen.inputs, seen.memory
        encoded = [
            layers.encode(picture, picture_scale(field), encoder)
            for field, picture, encoder in zip(self.layout.pictures, inputs.pictures, stacks.encoders, strict=True)
        ]
        encoded += [
            layers.attend(each, inputs.vector, own) for each, own in zip(inputs.entities, stacks.attention, strict=True)
        ]
        features = for_critic = tf.concat([*encoded, inputs.vector], axis=1)
        if stacks.gru:
            memory = layers.remember(features, memory, seen.is_first, stacks.gru, length)
            # Once a policy is sure of itself its own gradient fades, and the critic's would wipe what it remembers.
            for_critic = tf.concat([features, tf.stop_gradient(memory)], axis=1)
            features = tf.concat([features, memory], axis=1)
        values = tf.squeeze(layers.through(for_critic, stacks.critic), axis=1)
        head = layers.through(features, stacks.actor)
        if self.board:
            logits, shares = self.board.forward(inputs.vector, stacks.board)
            head, values = head + logits, values + shares
        return Outputs(head, parts[-1], values, memory)

    def policy(self, weights: Array, moments: InputMoments | None) -> Policy:
        """The actor alone, as plain arrays."""
        parts = self.weights.split(weights)
        stacks, log_std = self._stacks(parts), parts[-1]
        *hidden, head = stacks.actor
        fixed_spread = Layer(np.zeros((len(head.weight), len(log_std)), np.float32), log_std)
        attention = [Attention(each[0], each[1], each[2]) for each in stacks.attention]
        policy = Policy(
            self.layout,
            stacks.encoders,
            hidden,
            head,
            fixed_spread if self.layout.box_size else None,
            attention=attention,
            frames=self.frames,
            memory=Gru(*stacks.gru) if stacks.gru else None,
            board=self.board.for_policy(stacks.board) if self.board else [],
        )
        if not moments:
            return policy
        pairs = zip(attention, moments.entities, strict=True)
        attention = [dataclasses.replace(each, mean=own.mean, std=own.spread) for each, own in pairs]
        encoders = [
            layers.amplified(each, own.gain) for each, own in zip(stacks.encoders, moments.pictures, strict=False)
        ]
        return dataclasses.replace(
            policy,
            mean=moments.vector.mean,
            std=moments.vector.spread,
            attention=attention,
            encoders=encoders or stacks.encoders,
        )

    def _stacks(self, parts: list[Tensor]) -> _Stacks:
        *encoders, board, gru, actor, critic = self.weights.stacks(parts)
        pictures = len(self.layout.pictures)
        return _Stacks(encoders[:pictures], encoders[pictures:], board, gru, actor, critic)
