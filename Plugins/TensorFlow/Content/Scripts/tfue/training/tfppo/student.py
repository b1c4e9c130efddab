"""One policy that learns from rollouts."""

from typing import Any

import numpy as np
import tensorflow as tf

from tfue.errors import TfueError
from tfue.rl.layout import Array
from tfue.training.layout import Layout, Observations
from tfue.training.learner import OTHER_NETWORK, OTHER_NORMALISATION, DivergedError
from tfue.training.policy import OBSERVATION_LIMIT, Policy
from tfue.training.rollouts import Rollout
from tfue.training.tfppo.network import Network, Tensor
from tfue.training.tfppo.statistics import Moments, advantages, discounted_sums
from tfue.training.tfppo.update import MEASURES, Decisions, Optimiser, Parameters, Targets, judge, update

REWARD_LIMIT = 10.0
_NUMBERS_AT_ONCE = 1 << 22  # of observations in one forward pass, to bound its memory


class Student:
    def __init__(
        self,
        layout: Layout,
        given: Parameters,
        random: np.random.Generator,
        *,
        normalize_observations: bool,
        normalize_rewards: bool,
        is_compiled: bool,
    ) -> None:
        self.network = network = Network(layout, given.policy_kwargs, random)
        zeros = np.zeros_like(network.first_weights)
        self.optimiser = Optimiser(network.first_weights, zeros, zeros, np.zeros((), np.float32))
        self._inputs = Moments.empty(layout.vector_size) if normalize_observations else None
        self._returns = Moments.empty() if normalize_rewards else None
        self._running_returns = np.zeros(0)
        self._layout, self._given, self._random = layout, given, random
        self._capacity = 0

        def judge_all(weights: Tensor, decisions: Decisions) -> tuple[Tensor, Tensor, Tensor]:
            return judge(network, network.split(weights), decisions)

        def update_all(*arguments: Tensor) -> tuple[Optimiser, Tensor]:
            return update(network, given, *arguments)

        none = self._decisions({each.name: np.zeros((0, *each.shape), each.dtype) for each in layout.observations})
        any_rows = tf.nest.map_structure(lambda each: tf.TensorSpec((None, *each.shape[1:]), each.dtype), none)
        self._judge = tf.function(judge_all, [tf.TensorSpec(zeros.shape), any_rows], autograph=False)
        self._update = tf.function(update_all, autograph=False, jit_compile=is_compiled)

    def policy(self) -> Policy:
        mean, std = (self._inputs.mean, self._inputs.std) if self._inputs else (None, None)
        return self.network.policy(self.optimiser.weights, mean, std)

    def likeliest_actions(self, seen: Observations) -> Array:
        layout, network = self._layout, self.network
        vector, pictures = _normalised(layout.vector(seen), self._inputs), [seen[each.name] for each in layout.pictures]
        outputs = network.forward(network.split(self.optimiser.weights), vector, pictures)[0].numpy()
        centre, reach = layout.centre_and_reach
        parts = [np.clip(outputs[:, : layout.box_size] * reach + centre, layout.low, layout.high)]
        if layout.choices:
            logits = outputs[:, layout.box_size :].reshape(-1, *layout.exists.shape)
            parts.append(np.where(layout.exists, logits, -np.inf).argmax(axis=2))
        return np.concatenate(parts, axis=1, dtype=np.float32)[:, layout.action_order]

    def learn(self, rollout: Rollout) -> dict[str, float]:
        """Updates the policy that played `rollout`. If it raises, the policy is as it was."""
        rows = np.flatnonzero(rollout.is_valid)
        if not len(rows):
            return {}
        steps, agents = rollout.is_valid.shape
        seen = {name: each.reshape(-1, *each.shape[2:]) for name, each in rollout.observations.items()}
        decisions = self._decisions(seen, *(np.concatenate(each) for each in (rollout.masks, rollout.draws)))
        log_probs, values = self._judged(decisions)
        cut_values = self._judged(self._decisions(rollout.cut_observations))[1]
        found = advantages(
            rollout,
            self._scaled_rewards(rollout),
            values.reshape(steps + 1, agents),
            cut_values,
            self._given.gamma,
            self._given.gae_lambda,
        ).ravel()
        targets = Targets(log_probs, values, found, found + values[: len(found)])

        # The probabilities above are those that acted. Learning happens under the statistics that will act next.
        inputs = self._inputs and self._inputs.including(decisions.vector[rows])
        decisions = decisions._replace(vector=_normalised(decisions.vector, inputs))
        # One size for every call, since each new one is compiled anew.
        self._capacity = max(self._capacity, len(values))
        data = tf.nest.map_structure(lambda each: _padded(each, self._capacity), (decisions, targets))
        optimiser, means = self._update(self.optimiser, *data, *self._minibatches(rows))
        optimiser = Optimiser(*(np.asarray(each) for each in optimiser))
        if not np.isfinite(optimiser.weights).all():
            raise DivergedError
        self.optimiser, self._inputs = optimiser, inputs

        spread = np.var(targets.returns[rows])
        explained = {"explained_variance": float(1 - np.var(found[rows]) / spread)} if spread else {}
        return dict(zip(MEASURES, means.numpy().tolist(), strict=True)) | explained

    def state(self) -> dict[str, Any]:
        parts = {"optimiser": self.optimiser, "inputs": self._inputs, "returns": self._returns}
        return {name: part and part._asdict() for name, part in parts.items()} | {"shapes": self.network.shapes}

    def restore(self, state: dict[str, Any]) -> None:
        if [tuple(shape) for shape in state["shapes"]] != self.network.shapes:
            raise TfueError(OTHER_NETWORK)
        if (bool(state["inputs"]), bool(state["returns"])) != (bool(self._inputs), bool(self._returns)):
            raise TfueError(OTHER_NORMALISATION)
        self.optimiser = Optimiser(**state["optimiser"])
        self._inputs, self._returns = (state[name] and Moments(**state[name]) for name in ("inputs", "returns"))

    def _decisions(self, seen: Observations, masks: Array | None = None, draws: Array | None = None) -> Decisions:
        """With a raw vector. Observations past the end of the draws only need a value, and get any action."""
        layout = self._layout
        vector = layout.vector(seen)
        all_masks = np.ones((len(vector), layout.mask_size), bool)
        all_draws = np.zeros((len(vector), len(layout.action_order)), np.float32)
        if masks is not None and draws is not None:
            all_masks[: len(masks)], all_draws[: len(draws)] = masks, draws
        return Decisions(
            vector, tuple(seen[each.name] for each in layout.pictures), layout.allowed(all_masks), all_draws
        )

    def _judged(self, raw: Decisions) -> tuple[Array, Array]:
        """(log_probs, values)."""
        decisions = raw._replace(vector=_normalised(raw.vector, self._inputs))
        chunk = max(_NUMBERS_AT_ONCE // sum(field.size for field in self._layout.observations), 1)
        log_probs, values = np.empty((2, len(raw.vector)), np.float32)
        for start in range(0, len(values), chunk):
            rows = slice(start, start + chunk)
            part = tf.nest.map_structure(lambda each, rows=rows: each[rows], decisions)
            log_probs[rows], _, values[rows] = self._judge(self.optimiser.weights, part)
        return log_probs, values

    def _scaled_rewards(self, rollout: Rollout) -> Array:
        if self._returns is None:
            return rollout.rewards
        if len(self._running_returns) != rollout.rewards.shape[1]:
            self._running_returns = np.zeros(rollout.rewards.shape[1])
        sums = discounted_sums(rollout, self._given.gamma, self._running_returns)
        self._running_returns = sums[-1] * ~rollout.has_ended[-1]
        self._returns = self._returns.including(sums[rollout.is_valid])
        return np.clip(rollout.rewards / self._returns.std, -REWARD_LIMIT, REWARD_LIMIT)

    def _minibatches(self, rows: Array) -> tuple[Array, Array]:
        """Every epoch's rows in a new order, and how many of the minibatches are in use."""
        size, epochs = min(self._given.batch_size, self._capacity), self._given.n_epochs
        in_epoch = -(-len(rows) // size)
        order = np.full((epochs, in_epoch * size), -1, np.int32)
        order[:, : len(rows)] = self._random.permuted(np.tile(rows, (epochs, 1)), axis=1)
        most = epochs * -(-self._capacity // size)
        return _padded(order.reshape(-1, size), most), np.array(epochs * in_epoch, np.int32)


def _normalised(vector: Array, moments: Moments | None) -> Array:
    if moments is None:
        return vector
    scores = (vector - moments.mean.astype(np.float32)) / moments.std.astype(np.float32)
    return np.clip(scores, -OBSERVATION_LIMIT, OBSERVATION_LIMIT, out=scores)


def _padded(array: Array, rows: int) -> Array:
    if len(array) == rows:
        return array
    return np.concatenate([array, np.zeros((rows - len(array), *array.shape[1:]), array.dtype)])
