"""Plays a game with fixed policies and records what happens. It needs no TensorFlow, so it can run on any node."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Protocol

import numpy as np

from tfue.evaluation.playing import score_groups
from tfue.evaluation.policies import RANDOM, LoadedPolicy, load_policy
from tfue.evaluation.suite import Suite
from tfue.policy.actor import Actor
from tfue.policy.controllers import Controller, blank_actions, controller_of
from tfue.policy.file import PolicyFile, build_file
from tfue.policy.mapping import PolicyMapping
from tfue.policy.metadata import TrainingInfo
from tfue.policy.network import Policy
from tfue.rl import Batch, Game
from tfue.rl.episodes import EpisodeTracker
from tfue.rl.layout import Array
from tfue.rl.properties import PropertySetting, Value
from tfue.training.rollouts import Experience, Rollout

_IN_TRAINING = TrainingInfo("in training")


class RolloutSource(Protocol):
    """One game, or a cluster's."""

    mapping: PolicyMapping
    arenas: int

    def collect(
        self, models: Mapping[str, bytes], steps: int, properties: Mapping[str, PropertySetting], seed: int
    ) -> Experience:
        """Plays on from the last call for so many steps of the game. `models` come from `rollout_models`."""

    def evaluate(self, model: bytes, properties: Mapping[str, Value], suite: Suite) -> dict[str, float]:
        """Each group's mean return with a policy file, as `tfue eval` scores it. Episodes under way are dropped."""


def rollout_models(mapping: PolicyMapping, policies: Mapping[str, Policy]) -> dict[str, bytes]:
    """A file for each policy, since a file runs all its graphs at every call."""
    return {
        spec.name: build_file(PolicyMapping([spec], mapping.period), policies, _IN_TRAINING, with_samples=True)
        for spec in mapping.specs
    }


class _Recording:
    """What one controller's agents have done in this rollout."""

    def __init__(self, controller: Controller[Actor], history_size: int) -> None:
        self.controller = controller
        self._first_state, self._history_size = controller.actor.state, history_size
        self._actions: list[Array] = []
        self._memories: list[Array] = []

    def act(self, batch: Batch, actions: Array) -> None:
        actor = self.controller.actor
        self.controller.act(batch, actions)
        self._actions.append(actor.samples)
        if actor.state.shape[1] > self._history_size:
            self._memories.append(actor.state[:, self._history_size :].copy())

    def rollout(self, batches: list[Batch]) -> Rollout:
        actions = np.array(self._actions)
        memories = np.array(self._memories) if self._memories else actions[..., :0]
        return Rollout.of(batches, self.controller.rows, actions, memories, self._first_state)


class Collector:
    def __init__(self, game: Game, sharing: str, trials: Iterable[Mapping[str, Value]] = (), frames: int = 1) -> None:
        """Sets each of `trials` once, so that a value that the game refuses is found before training."""
        self.mapping, self.arenas = PolicyMapping.of(game, sharing), game.arenas
        self.tracker = EpisodeTracker(game)
        self._frames = frames
        self._states: dict[tuple[str, str], Array] = {}  # by policy and group, between rollouts
        for properties in trials:
            self.tracker.set(properties)

    def collect(
        self, models: Mapping[str, bytes], steps: int, properties: Mapping[str, PropertySetting], seed: int
    ) -> Experience:
        tracker, random = self.tracker, np.random.default_rng(seed)
        tracker.set(properties)
        if not tracker.batches:
            tracker.reset(int(random.integers(2**30)))
            self._states = {}
        recordings = self._recordings(models, steps, random)
        with_state = [each.controller for each in recordings.values() if each.controller.actor.state.size]
        actions, history = blank_actions(tracker.game), [tracker.batches]
        for _ in range(steps):
            for (_, group), recording in recordings.items():
                recording.act(tracker.batches[group], actions[group])
            tracker.step(actions)
            history.append(tracker.batches)
            for controller in with_state:
                if (batch := tracker.batches[controller.group]).metrics:
                    controller.reset(batch.terminated | batch.truncated)

        self._states = {key: each.controller.actor.state for key, each in recordings.items()}
        rollouts: dict[str, list[Rollout]] = {name: [] for name in models}
        for (name, group), recording in recordings.items():
            rollouts[name].append(recording.rollout([batches[group] for batches in history]))
        return Experience(rollouts, tracker.take_episodes())

    def evaluate(self, model: bytes, properties: Mapping[str, Value], suite: Suite) -> dict[str, float]:
        self.tracker.set(properties)
        policy = LoadedPolicy("The policy", _IN_TRAINING, PolicyFile("The policy", model))
        scores = score_groups(self.tracker, policy, load_policy(RANDOM), suite)
        self.tracker.batches = {}
        return {group: fmean(each.returns) for group, each in scores.items()}

    def _recordings(
        self, models: Mapping[str, bytes], steps: int, random: np.random.Generator
    ) -> dict[tuple[str, str], _Recording]:
        game, recordings = self.tracker.game, {}
        for spec in self.mapping.specs:
            file = PolicyFile(f"The policy '{spec.name}'", models[spec.name])
            assert file.description
            for group in spec.groups:
                names = {agent for agent in game.groups[group].agents if spec.drives(group, agent)}
                controller = controller_of(game, group, names, file, file.description.signatures[0], random)
                controller.actor.state = self._states.get((spec.name, group), controller.actor.state)
                controller.actor.prepare_noise(steps)
                recordings[spec.name, group] = _Recording(controller, spec.layout.history_size(self._frames))
        return recordings
