"""What can be evaluated: a checkpoint, an exported policy, or the word `random`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tfue.export.format import Training
from tfue.export.reading import NetworkActor, PlainActor, PolicyFile
from tfue.rl import Game
from tfue.rl.layout import Array
from tfue.training.actor import Actor
from tfue.training.checkpoint import read_checkpoint
from tfue.training.graph import acting_model
from tfue.training.layout import Layout, Observations
from tfue.training.roles import Cast, Role
from tfue.training.rollouts import Chooser, Seat, seat_actors
from tfue.training.runs import find_checkpoint

RANDOM = "random"


@dataclass(frozen=True)
class Contender:
    source: str
    actor: Callable[[Role, np.random.Generator, bool], Chooser]  # the flag says whether to sample
    training: Training
    cast: Cast | None = None  # that it was trained for. None: it takes any game

    def seats(self, game: Game, random: np.random.Generator, is_sampled: bool) -> list[Seat]:
        """Raises if the policy does not fit the game."""
        present = Cast.of(game, self.training.sharing)
        if self.cast:
            self.cast.require_fit(present, self.source)
        return seat_actors(game, present, {role.name: self.actor(role, random, is_sampled) for role in present.roles})


def load_contender(source: str) -> Contender:
    if source == RANDOM:
        return Contender(RANDOM, lambda role, random, _: _RandomActor(role.layout, random), Training(RANDOM))
    if source.lower().endswith(".onnx"):
        return _from_policy_file(PolicyFile(Path(source)))
    return _from_checkpoint(find_checkpoint(Path(source)))


def _from_checkpoint(file: Path) -> Contender:
    checkpoint = read_checkpoint(file)

    def actor(role: Role, random: np.random.Generator, is_sampled: bool) -> Chooser:
        return Actor(role.layout, acting_model(checkpoint.policies[role.name]), random if is_sampled else None)

    return Contender(str(file), actor, Training.of(checkpoint), checkpoint.cast)


def _from_policy_file(file: PolicyFile) -> Contender:
    if not (description := file.description):
        return Contender(str(file.file), lambda role, *_: PlainActor(file, role.layout), Training("onnx"))
    networks = {network.role.name: network for network in description.networks}

    def actor(role: Role, random: np.random.Generator, is_sampled: bool) -> Chooser:
        return NetworkActor(file, networks[role.name], random if is_sampled else None)

    return Contender(str(file.file), actor, description.training, description.cast)


class _RandomActor:
    """Uniform over allowed choices and bounded ranges, and standard normal where there is no bound."""

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        self._layout, self._random = layout, random

    def act(self, observations: Observations, masks: Array | None) -> tuple[Array, Array]:
        layout, random, rows = self._layout, self._random, len(next(iter(observations.values())))
        shape = (rows, layout.box_size)
        units = np.where(layout.is_bounded, random.uniform(-1, 1, shape), random.standard_normal(shape))
        centre, reach = layout.centre_and_reach
        allowed = layout.allowed(np.empty((rows, 0), bool) if masks is None else masks)
        picks = [np.argmax(allowed * (1 + random.random(allowed.shape)), axis=2)] if layout.choices else []
        actions = np.hstack([np.clip(centre + reach * units, layout.low, layout.high), *picks])[:, layout.action_order]
        return actions, actions
