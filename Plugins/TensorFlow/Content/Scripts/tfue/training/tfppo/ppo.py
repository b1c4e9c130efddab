"""One policy that learns from rollouts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfue.errors import TfueError
from tfue.policy.frame_stack import FrameStack
from tfue.policy.layout import Inputs, Observations, PolicyLayout
from tfue.policy.network import Layer, Policy
from tfue.rl.layout import Array
from tfue.training.config import Config
from tfue.training.demonstrations import Demonstrations
from tfue.training.learner import OTHER_NETWORK, OTHER_NORMALISATION, DivergedError
from tfue.training.normalization import InputMoments, Moments
from tfue.training.rollouts import Rollout
from tfue.training.tfppo.adam import Adam
from tfue.training.tfppo.advantages import RewardScaler, advantages
from tfue.training.tfppo.batches import decisions_of, minibatches_of, padded, rows_in_use
from tfue.training.tfppo.curiosity import Novelty
from tfue.training.tfppo.imitation import Imitator
from tfue.training.tfppo.network import ActorCritic, Seen
from tfue.training.tfppo.update import MEASURES, Decisions, Hyperparameters, Targets, evaluate_actions, update

_NUMBERS_AT_ONCE = 1 << 22  # of observations in one forward pass, to bound its memory


class Ppo:
    def __init__(
        self,
        layout: PolicyLayout,
        config: Config,
        random: np.random.Generator,
        encoders: list[list[Layer]] | None = None,
        *,
        has_gpu: bool = False,
        demonstrations: Demonstrations | None = None,
    ) -> None:
        given, frames, memory = Hyperparameters(**config.parameters), config.frame_stack, config.memory
        self.network = network = ActorCritic(
            layout, given.policy_kwargs, random, frames, memory.size if memory else 0, encoders
        )
        self.optimiser = Adam.starting_at(network.weights.first)
        # Each rollout is played and learned from under one set of moments, so that they never enter PPO's ratio.
        self._moments = self._next_moments = (
            InputMoments.empty(layout, frames) if config.normalize_observations else None
        )
        self._rewards = RewardScaler(given.gamma) if config.normalize_rewards else None
        self._novelty = Novelty(layout, frames, config.curiosity, random) if config.curiosity else None
        self._sequence_length = memory.sequence_length if memory else 1
        self._layout, self._given, self._random = layout, given, random
        self._most_agents = 0

        self._evaluators: dict[tuple[Any, ...], Any] = {}  # by the pictures' types, which normalising may change
        # On a CPU, XLA's convolutions are five times slower than TensorFlow's own. Apple's GPUs have no XLA.
        is_compiled = given.device != "mps" and (has_gpu or not network.has_overlapping_convolutions)
        self._update = tf.function(
            lambda *rest: update(network, given, *rest), autograph=False, jit_compile=is_compiled
        )
        self.imitator = demonstrations and Imitator(network, demonstrations, config, random, is_compiled=is_compiled)

    def policy(self) -> Policy:
        """With the moments that its weights were last trained under."""
        return self.network.policy(self.optimiser.weights, self._moments)

    def acting_policy(self) -> Policy:
        """For the next rollout, with moments that take in the last one."""
        return self.network.policy(self.optimiser.weights, self._next_moments)

    def likeliest_actions(self, steps: Sequence[Observations]) -> Array:
        layout, network, inputs = self._layout, self.network, [self._layout.inputs(each) for each in steps]
        agents, parts = len(inputs[0].vector), network.weights.split(tf.constant(self.optimiser.weights))
        stack, memory = FrameStack.at_start(layout, network.frames, agents), tf.zeros((agents, network.memory_size))
        heads = []
        for stacked in map(stack.push, inputs):
            seen = Seen(self._moments.normalised(stacked) if self._moments else stacked, memory, np.zeros(agents, bool))
            head, _, _, memory = network.forward(parts, seen)
            heads.append(head.numpy())
        outputs, (centre, reach) = np.concatenate(heads), layout.centre_and_reach
        actions = [np.clip(outputs[:, : layout.box_size] * reach + centre, layout.low, layout.high)]
        if layout.choices:
            logits = outputs[:, layout.box_size :].reshape(-1, *layout.exists.shape)
            actions.append(np.where(layout.exists, logits, -np.inf).argmax(axis=2))
        return np.concatenate(actions, axis=1, dtype=np.float32)[:, layout.action_order]

    def pretrain(self) -> dict[str, float]:
        """Clones its demonstrations, if it has any, and gives the loss."""
        if not self.imitator:
            return {}
        inputs = self.imitator.decisions.seen.inputs
        moments = self._moments_including(inputs, np.arange(len(inputs.vector)))
        weights, loss = self.imitator.pretrained(self.optimiser.weights, moments)
        if loss:
            self._adopt(self.optimiser._replace(weights=weights), moments, moments)
        return loss

    def learn(self, rollout: Rollout, learning_rate: float) -> dict[str, float]:
        """Updates the `acting_policy` that played `rollout`, and gives the losses. A failure changes no weight."""
        rows = np.flatnonzero(rollout.is_valid)
        if not len(rows):
            return {}
        (steps, agents), given = rollout.is_valid.shape, self._given
        decisions = decisions_of(rollout, self._layout, self.network.frames)
        raw, moments = decisions.seen.inputs, self._next_moments
        next_moments = self._moments_including(raw, rows)
        if moments and not moments.vector.rows:
            moments = next_moments  # A new network acts alike whatever it sees, so it may as well learn in scale.
        rewards, bonus = self._novelty.added_to(rollout, raw) if self._novelty else (rollout.rewards, {})
        if self.imitator and self.imitator.discriminator:
            bonuses, estimate = self.imitator.discriminator.bonuses(rollout, decisions)
            rewards, bonus = rewards + bonuses, bonus | estimate
        decisions = decisions.normalised(moments)

        rewards = self._rewards.scaled(rollout, rewards) if self._rewards else rewards
        log_probs, values = self._log_probs_and_values(decisions, rows_in_use(rollout))
        by_step, final_values = np.split(values, [(steps + 1) * agents])
        found = advantages(
            rollout, rewards, by_step.reshape(-1, agents), final_values, given.gamma, given.gae_lambda
        ).ravel()
        targets = Targets(log_probs, values, found, found + values[: len(found)])

        # One size for every call, since each new one is compiled anew.
        self._most_agents = max(self._most_agents, agents)
        data = tf.nest.map_structure(
            lambda each: padded(each[: len(found)], steps * self._most_agents), (decisions, targets)
        )
        minibatches, count = minibatches_of(
            rollout.is_valid, self._most_agents, self._sequence_length, given, self._random
        )
        optimiser, means = self._update(self.optimiser, *data, minibatches, count, np.array(learning_rate, np.float32))
        optimiser = optimiser.as_arrays()
        if self.imitator:  # as many minibatches as one of PPO's epochs
            weights, loss = self.imitator.beside(
                optimiser.weights, moments, int(count) // given.n_epochs, learning_rate
            )
            optimiser, bonus = optimiser._replace(weights=weights), bonus | loss
        self._adopt(optimiser, moments, next_moments)

        spread = np.var(targets.returns[rows])
        explained = {"explained_variance": float(1 - np.var(found[rows]) / spread)} if spread else {}
        return dict(zip(MEASURES, means.numpy().tolist(), strict=True)) | explained | bonus

    def state(self) -> dict[str, Any]:
        return {
            "shapes": self.network.weights.shapes,
            "optimiser": self.optimiser._asdict(),
            "inputs": self._next_moments and self._next_moments.as_json(),
            "inputs_of_last_update": self._moments and self._moments.as_json(),
            "returns": self._rewards and self._rewards.moments._asdict(),
            "curiosity": self._novelty and self._novelty.state(),
            "imitation": self.imitator and self.imitator.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        if [tuple(shape) for shape in state["shapes"]] != self.network.weights.shapes:
            raise TfueError(OTHER_NETWORK)
        if (bool(state["inputs"]), bool(state["returns"])) != (bool(self._moments), bool(self._rewards)):
            raise TfueError(OTHER_NORMALISATION)
        self.optimiser = Adam(**state["optimiser"])
        if self._moments:
            self._next_moments = InputMoments.from_json(state["inputs"])
            self._moments = InputMoments.from_json(state.get("inputs_of_last_update", state["inputs"]))
        if self._rewards:
            self._rewards.moments = Moments(**state["returns"])
        if self._novelty and state.get("curiosity"):
            self._novelty.restore(state["curiosity"])
        if self.imitator and state.get("imitation"):
            self.imitator.restore(state["imitation"])

    def _moments_including(self, inputs: Inputs, rows: Array) -> InputMoments | None:
        moments = self._next_moments and self._next_moments.including(inputs, rows)
        return self.network.board.with_fixed_scale(moments) if moments and self.network.board else moments

    def _adopt(self, optimiser: Adam, moments: InputMoments | None, next_moments: InputMoments | None) -> None:
        if not np.isfinite(optimiser.weights).all():
            raise DivergedError
        self.optimiser, self._moments, self._next_moments = optimiser, moments, next_moments

    def _log_probs_and_values(self, decisions: Decisions, wanted: Array | None = None) -> tuple[Array, Array]:
        """Of the `wanted` rows, or of all. The others get 0."""
        types = tuple(each.dtype for each in decisions.seen.inputs.pictures)
        if types not in self._evaluators:
            any_rows = tf.nest.map_structure(lambda each: tf.TensorSpec((None, *each.shape[1:]), each.dtype), decisions)
            self._evaluators[types] = tf.function(
                lambda weights, part: evaluate_actions(self.network, self.network.weights.split(weights), part),
                [tf.TensorSpec(self.optimiser.weights.shape), any_rows],
                autograph=False,
            )
        numbers = self.network.frames * sum(field.size for field in self._layout.observations)
        chunk = max(_NUMBERS_AT_ONCE // numbers, 1)
        log_probs, values = np.zeros((2, len(decisions.actions)), np.float32)
        for start in range(0, len(values if wanted is None else wanted), chunk):
            rows = slice(start, start + chunk) if wanted is None else wanted[start : start + chunk]
            log_probs[rows], _, values[rows] = self._evaluators[types](self.optimiser.weights, decisions.at(rows))
        return log_probs, values
