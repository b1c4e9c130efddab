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
from tfue.policy.metadata import Signature, TrainingInfo
from tfue.policy.network import Policy
from tfue.rl import Batch, Game
from tfue.rl.episodes import EpisodeTracker
from tfue.rl.layout import Array
from tfue.rl.properties import PropertySetting, Value
from tfue.training.matchmaking import Matchmaker, Opposition
from tfue.training.rollouts import Experience, Rollout
from tfue.training.waits import WaitRemover

_IN_TRAINING = TrainingInfo("in training")


class RolloutSource(Protocol):
    """One game, or a cluster's."""

    mapping: PolicyMapping
    arenas: int

    def collect(
        self,
        models: Mapping[str, bytes],
        steps: int,
        properties: Mapping[str, PropertySetting],
        seed: int,
        opposition: Opposition | None = None,
    ) -> Experience:
        """Plays on from the last call for so many steps of the game. `models` come from `rollout_models`."""

    def evaluate(self, model: bytes, properties: Mapping[str, Value], suite: Suite) -> dict[str, float]:
        """Each side's mean return with a policy file, as `tfue eval` scores it. Episodes under way are dropped."""


def rollout_models(mapping: PolicyMapping, policies: Mapping[str, Policy]) -> dict[str, bytes]:
    """A file for each policy, since a file runs all its graphs at every call."""
    return {
        spec.name: build_file(PolicyMapping([spec], mapping.period), policies, _IN_TRAINING, with_samples=True)
        for spec in mapping.specs
    }


class _Recording:
    """What the agents of one policy in one group do, from rollout to rollout until the game is reset."""

    controller: Controller[Actor]

    def __init__(self, waits: WaitRemover, history_size: int) -> None:
        self._waits, self._history_size = waits, history_size
        self._last_states: Array | None = None  # before each agent's latest decision

    def begin(self, controller: Controller[Actor], file: PolicyFile, signature: Signature) -> None:
        """Starts a rollout, whose controller has the newest weights, from this file."""
        if self._last_states is None:
            self._last_states = controller.actor.state
        else:
            controller.actor.state = self.controller.actor.state.copy()
        if signature.state_size and (waiting := self._waits.open) and len(waiting.agents):
            # These decisions will be learned from as the new weights', so they must leave the memory that those would.
            again = Actor(file, signature, len(waiting.agents))
            again.state = waiting.states
            again.act(waiting.observations, waiting.masks if waiting.masks.size else None)
            controller.actor.state[waiting.agents] = again.state
        self.controller, self._first_state = controller, controller.actor.state
        self._actions: list[Array] = []
        self._memories: list[Array] = []

    def act(self, batch: Batch, actions: Array) -> None:
        actor = self.controller.actor
        if actor.state.size:
            assert self._last_states is not None
            active = batch.active[self.controller.rows]
            self._last_states = (
                actor.state if active.all() else np.where(active[:, None], actor.state, self._last_states)
            )
        self.controller.act(batch, actions)
        self._actions.append(actor.samples)
        if actor.state.shape[1] > self._history_size:
            self._memories.append(actor.state[:, self._history_size :].copy())

    def rollout(self, batches: list[Batch], is_learning: list[Array]) -> Rollout:
        """`is_learning` has a flag for each row of each batch, or is empty if all learn."""
        assert self._last_states is not None
        rows, actions = self.controller.rows, np.array(self._actions)
        memories = np.array(self._memories) if self._memories else actions[..., :0]
        active = np.array([batch.active for batch in batches])[:, rows]
        is_recorded = active & np.array(is_learning)[:, rows] if is_learning else active
        raw = Rollout.of(batches, rows, actions, memories, self._first_state)
        return self._waits.without_waits(raw, is_recorded, active, self._last_states)


class Collector:
    def __init__(
        self,
        game: Game,
        sharing: str,
        trials: Iterable[Mapping[str, Value]] = (),
        frames: int = 1,
        gamma: float = 1,
        *,
        has_self_play: bool = False,
        board_gamma: float | None = None,
    ) -> None:
        """Sets each of `trials` once, so that a value that the game refuses is found before training.

        `gamma` discounts what an agent earns while it sits out rounds. On a board, `board_gamma` does.
        """
        self.mapping, self.arenas = PolicyMapping.of(game, sharing), game.arenas
        self.tracker = EpisodeTracker(game)
        self._frames = frames
        self._gamma = board_gamma if board_gamma is not None and self.mapping.is_on_board else gamma
        self._recordings: dict[tuple[str, str], _Recording] = {}  # by policy and group
        self._matchmaker = Matchmaker(game, self.mapping) if has_self_play else None
        for properties in trials:
            self.tracker.set(properties)

    def collect(
        self,
        models: Mapping[str, bytes],
        steps: int,
        properties: Mapping[str, PropertySetting],
        seed: int,
        opposition: Opposition | None = None,
    ) -> Experience:
        tracker, random = self.tracker, np.random.default_rng(seed)
        tracker.set(properties)
        if is_reset := not tracker.batches:
            tracker.reset(int(random.integers(2**30)))
            self._recordings = {}
        self._begin_recordings(models, steps, random)
        matchmaker, recordings = self._matchmaker if opposition else None, self._recordings
        if matchmaker and opposition:
            matchmaker.begin(opposition, random, is_reset=is_reset)
        with_state = [each.controller for each in recordings.values() if each.controller.actor.state.size]
        actions, history, episodes = blank_actions(tracker.game), [tracker.batches], []
        is_learning = [dict(matchmaker.is_learning)] if matchmaker else []
        for _ in range(steps):
            for (_, group), recording in recordings.items():
                recording.act(tracker.batches[group], actions[group])
            if matchmaker:
                matchmaker.act(tracker.batches, actions)
            tracker.step(actions)
            history.append(tracker.batches)
            if matchmaker:
                episodes += matchmaker.observe(tracker.batches, tracker.take_episodes())
                is_learning.append(dict(matchmaker.is_learning))
            for controller in with_state:
                if (batch := tracker.batches[controller.group]).metrics:
                    controller.reset(batch.terminated | batch.truncated)

        rollouts: dict[str, list[Rollout]] = {name: [] for name in models}
        for (name, group), recording in recordings.items():
            batches, flags = [each[group] for each in history], [each[group] for each in is_learning]
            rollouts[name].append(recording.rollout(batches, flags))
        return Experience(rollouts, episodes + tracker.take_episodes(), matchmaker.take_matches() if matchmaker else [])

    def evaluate(self, model: bytes, properties: Mapping[str, Value], suite: Suite) -> dict[str, float]:
        self.tracker.set(properties)
        policy = LoadedPolicy("The policy", _IN_TRAINING, PolicyFile("The policy", model))
        scores = score_groups(self.tracker, policy, load_policy(RANDOM), suite)
        self.tracker.batches = {}
        return {group: fmean(each.returns) for group, each in scores.items()}

    def _begin_recordings(self, models: Mapping[str, bytes], steps: int, random: np.random.Generator) -> None:
        for spec in self.mapping.specs:
            file = PolicyFile(f"The policy '{spec.name}'", models[spec.name])
            assert file.description
            [signature] = file.description.signatures
            for name in spec.groups:
                group = self.tracker.game.groups[name]
                flags = np.array([spec.drives(name, agent) for agent in group.agents])
                controller = controller_of(name, flags, file, signature, random)
                controller.actor.prepare_noise(steps)
                if (spec.name, name) not in self._recordings:
                    # Only a game of our own has `teams`, and says whether it is played by turns.
                    is_lock_step = bool(group.teams) and not group.decides_on_demand
                    waits = WaitRemover(group.arenas[flags], self._gamma, is_lock_step=is_lock_step)
                    self._recordings[spec.name, name] = _Recording(waits, spec.layout.history_size(self._frames))
                self._recordings[spec.name, name].begin(controller, file, signature)
