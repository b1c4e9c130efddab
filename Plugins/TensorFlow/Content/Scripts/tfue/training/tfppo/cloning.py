"""Behavioural cloning: gradient steps that make a policy's actions on recorded observations the recorded ones."""

import math
from typing import Any

import numpy as np
import tensorflow as tf

from tfue.rl import interruption
from tfue.rl.layout import Array
from tfue.training.demonstrations import Demonstrations
from tfue.training.normalization import InputMoments
from tfue.training.rollouts import Rollout
from tfue.training.tfppo.adam import Adam
from tfue.training.tfppo.batches import decisions_of
from tfue.training.tfppo.layers import Tensor
from tfue.training.tfppo.network import ActorCritic, Seen
from tfue.training.tfppo.update import Decisions, evaluate_actions

BATCH_SIZE = 128
_FEWEST_SEQUENCES = 8  # in a minibatch
_UPDATES_IN_A_CALL = 8
_UPDATES_BETWEEN_MEMORIES = 64
_LOWEST_LOG_STD = -1.5  # a script's actions have no spread at all, and PPO needs some to go on from
_MAX_GRADIENT_NORM = 1.0


def recorded_decisions(demonstrations: Demonstrations, network: ActorCritic) -> Decisions:
    """A row for each recorded decision, with its frames stacked. Nothing is normalised yet."""
    layout, steps = network.layout, len(demonstrations.actions)
    has_ended = np.isin(np.arange(1, steps + 1), np.cumsum(demonstrations.lengths))[:, None]
    as_one_agent = Rollout(
        observations={
            name: np.concatenate([each, each[-1:]])[:, None] for name, each in demonstrations.observations.items()
        },
        masks=demonstrations.masks[:, None],
        actions=demonstrations.actions[:, None],
        memories=np.zeros((steps, 1, network.memory_size), np.float32),
        rewards=np.zeros((steps, 1)),
        durations=np.ones((steps, 1)),
        is_valid=np.ones((steps, 1), bool),
        has_ended=has_ended,
        first_state=np.zeros((1, layout.history_size(network.frames) + network.memory_size), np.float32),
        truncations=np.zeros((0, 2), int),
        final_observations={},
    )
    decisions = decisions_of(as_one_agent, layout, network.frames).at(slice(steps))
    # A player may have pressed a key that the mask forbade.
    chosen = decisions.actions[:, layout.box_size :, None] == np.arange(layout.exists.shape[1])
    return decisions._replace(allowed=decisions.allowed | chosen)


class Cloner:
    """It has its own optimiser for the weights that it shares with PPO."""

    def __init__(
        self,
        network: ActorCritic,
        decisions: Decisions,
        episode_lengths: Array,
        length: int,
        random: np.random.Generator,
        *,
        is_compiled: bool,
    ) -> None:
        """`decisions` come from `recorded_decisions`. `length` is that of the sequences that it learns from."""
        self._decisions, self._random = decisions, random
        self._optimiser = Adam.starting_at(network.weights.first)
        # Each episode is cut into sequences, which are rows of decisions, or -1 past its end.
        ends, counts = np.cumsum(episode_lengths), np.ceil(episode_lengths / length).astype(int)
        self._places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)  # in their episodes
        rows = (np.repeat(ends - episode_lengths, counts) + self._places * length)[:, None] + np.arange(length)
        self._sequences = np.where(rows < np.repeat(ends, counts)[:, None], rows, -1)
        self._in_minibatch = max(BATCH_SIZE // length, _FEWEST_SEQUENCES)

        def updates(optimiser: Adam, batches: tuple[Decisions, Tensor], rate: Tensor) -> tuple[Adam, Tensor]:
            def step(index: Tensor, before: Adam, total: Tensor) -> tuple[Tensor, Adam, Tensor]:
                batch, counts = tf.nest.map_structure(lambda each: each[index], batches)
                *layers, log_std = parts = network.weights.split(before.weights)
                log_probs = evaluate_actions(network, [*layers, tf.maximum(log_std, _LOWEST_LOG_STD)], batch, length)[0]
                loss = -tf.reduce_sum(log_probs * counts) / tf.reduce_sum(counts)
                return index + 1, before.stepped(loss, parts, rate, _MAX_GRADIENT_NORM), total + loss

            _, optimiser, total = tf.while_loop(lambda index, *_: index < _UPDATES_IN_A_CALL, step, (0, optimiser, 0.0))
            return optimiser, total / _UPDATES_IN_A_CALL

        def last_memory(weights: Tensor, seen: Seen) -> Tensor:
            memory = network.forward(network.weights.split(weights), seen, length).memory
            return tf.reshape(memory, [length, -1, network.memory_size])[-1]

        self._updates = tf.function(updates, autograph=False, jit_compile=is_compiled)
        self._last_memory = tf.function(last_memory, autograph=False)

    def trained(self, weights: Array, moments: InputMoments | None, rates: Array) -> tuple[Array, float]:
        """The weights after about one update for each learning rate, and the latest mean loss."""
        optimiser, loss = self._optimiser._replace(weights=weights), math.nan
        for done in range(0, len(rates), _UPDATES_IN_A_CALL):
            interruption.check()
            if done % _UPDATES_BETWEEN_MEMORIES == 0 and self._decisions.seen.memory.size:
                self._recall(optimiser.weights, moments)
            chosen = self._random.integers(len(self._sequences), size=(_UPDATES_IN_A_CALL, self._in_minibatch))
            rows = self._sequences[chosen].transpose(0, 2, 1).ravel()
            batches = tf.nest.map_structure(
                lambda each: each.reshape(_UPDATES_IN_A_CALL, len(each) // _UPDATES_IN_A_CALL, *each.shape[1:]),
                (self._decisions.at(rows).normalised(moments), (rows >= 0).astype(np.float32)),
            )
            optimiser, loss = self._updates(optimiser, batches, np.array(rates[done], np.float32))
        self._optimiser = optimiser.as_arrays()
        return self._optimiser.weights, float(loss)

    def state(self) -> dict[str, Any]:
        return self._optimiser._replace(weights=None)._asdict()

    def restore(self, state: dict[str, Any]) -> None:
        self._optimiser = Adam(**state)

    def _recall(self, weights: Tensor, moments: InputMoments | None) -> None:
        """A recording holds no memories, so each sequence starts from what these weights make of the one before."""
        for place in range(1, self._places.max() + 1):
            following = np.flatnonzero(self._places == place)
            for start in range(0, len(following), self._in_minibatch):
                some = np.resize(following[start : start + self._in_minibatch], self._in_minibatch)
                seen = self._decisions.at(self._sequences[some - 1].T.ravel()).normalised(moments).seen
                self._decisions.seen.memory[self._sequences[some, 0]] = self._last_memory(weights, seen)
