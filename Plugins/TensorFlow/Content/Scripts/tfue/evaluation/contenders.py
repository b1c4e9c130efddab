"""What can be evaluated: a checkpoint, an exported policy, or the word `random`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tfue.export.reading import NetworkActor, PlainActor, PolicyFile
from tfue.rl import Game
from tfue.rl.layout import Array
from tfue.training.actor import Actor
from tfue.training.checkpoint import read_checkpoint
from tfue.training.curriculum import Value
from tfue.training.graph import acting_model
from tfue.training.layout import Layout, Observations
from tfue.training.roles import Cast
from tfue.training.rollouts import Seat, seat_actors
from tfue.training.runs import find_checkpoint

RANDOM = "random"


@dataclass(frozen=True)
class Contender:
    source: str
    # Of a game, a generator, and whether to sample. Raises if the policy does not fit the game.
    seats: Callable[[Game, np.random.Generator, bool], list[Seat]]
    model: str = RANDOM
    steps: int = 0
    # As it was trained:
    env: str | None = None
    period: dict[str, float] = field(default_factory=dict)
    properties: dict[str, Value] = field(default_factory=dict)


def load_contender(source: str) -> Contender:
    if source.lower().endswith(".onnx"):
        return _from_policy_file(PolicyFile(Path(source)))
    return Contender(RANDOM, _random_seats) if source == RANDOM else _from_checkpoint(find_checkpoint(Path(source)))


def _from_checkpoint(file: Path) -> Contender:
    checkpoint = read_checkpoint(file)
    cast = checkpoint.cast

    def seats(game: Game, random: np.random.Generator, is_sampled: bool) -> list[Seat]:
        present = Cast.of(game, checkpoint.sharing)
        cast.require_fit(present, file)
        actors = {
            name: Actor(policy.layout, acting_model(policy), random if is_sampled else None)
            for name, policy in checkpoint.policies.items()
        }
        return seat_actors(game, present, actors)

    return Contender(
        str(file), seats, checkpoint.model, checkpoint.steps, checkpoint.env, _period(cast), checkpoint.properties
    )


def _from_policy_file(file: PolicyFile) -> Contender:
    def plain_seats(game: Game, random: np.random.Generator, is_sampled: bool) -> list[Seat]:
        cast = Cast.of(game, "per-group")
        return seat_actors(game, cast, {role.name: PlainActor(file, role.layout) for role in cast.roles})

    if not (description := file.description):
        return Contender(str(file.file), plain_seats, "onnx")
    cast, training = description.cast, description.training

    def seats(game: Game, random: np.random.Generator, is_sampled: bool) -> list[Seat]:
        present = Cast.of(game, training.sharing)
        cast.require_fit(present, file.file)
        sampler = random if is_sampled else None
        actors = {network.role.name: NetworkActor(file, network, sampler) for network in description.networks}
        return seat_actors(game, present, actors)

    return Contender(
        str(file.file), seats, training.model, training.steps, training.env, _period(cast), training.properties
    )


def _period(cast: Cast) -> dict[str, float]:
    return {"ticks_per_step": cast.ticks_per_step, "delta": cast.delta} if cast.ticks_per_step else {}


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


def _random_seats(game: Game, random: np.random.Generator, _: bool) -> list[Seat]:
    cast = Cast.of(game, "per-group")
    return seat_actors(game, cast, {role.name: _RandomActor(role.layout, random) for role in cast.roles})
