"""Connects to the game, checks that the algorithm fits it, and only then loads the learner's framework."""

import sys
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from tfue.errors import TfueError
from tfue.rl import connect
from tfue.training.config import Config
from tfue.training.learner import Learner
from tfue.training.parameters import OFF_POLICY
from tfue.training.roles import Cast
from tfue.training.rollouts import Collector, Source

_SMALLEST_SB3_PICTURE = 36

LearnerMaker = Callable[[np.random.Generator], Learner]


def open_game(config: Config, cleanup: ExitStack) -> tuple[Cast, LearnerMaker]:
    if config.cluster:
        from tfue.training.cluster.source import RaySource

        source = cleanup.enter_context(RaySource(config, config.cluster))
        return source.cast, lambda random: _tf_ppo(config, source, random)

    game = cleanup.enter_context(connect(config.env, config.num_envs, **config.game))
    collector = Collector(game, config.policies, config.every_stage())
    if config.model == "tf-ppo":
        return collector.cast, lambda random: _tf_ppo(config, collector, random)

    if len(game.groups) > 1 or len(next(iter(game.groups.values())).agents) > game.arenas:
        raise _misfit(config, "it has several agents in an arena, or several policies")
    _require_sb3_fit(config, collector.cast)

    def sb3(random: np.random.Generator) -> Learner:
        from tfue.training.sb3.learner import Sb3Learner

        return Sb3Learner(config, collector.play, collector.cast, random)

    return collector.cast, sb3


def _tf_ppo(config: Config, source: Source, random: np.random.Generator) -> Learner:
    from tfue.training.tfppo.learner import TfPpo

    return TfPpo(config, source, random)


def _misfit(config: Config, why: str) -> TfueError:
    return TfueError(f"`model: {config.model}` does not fit {config.env}: {why}. Use `model: tf-ppo`.")


def _require_sb3_fit(config: Config, cast: Cast) -> None:
    layout = cast.roles[0].layout
    actions = layout.describe()["actions"]
    if len(cast.roles) > 1:
        raise _misfit(config, "`policies: per-agent` asks for several policies")
    if layout.choices and config.model in OFF_POLICY:
        raise _misfit(config, f"it needs continuous actions, and the game's are discrete: {actions}")
    if layout.choices and config.parameters.get("use_sde"):
        raise TfueError(f"`use_sde` needs continuous actions, and the game's are discrete: {actions}.")
    if layout.choices and layout.box_size:
        raise _misfit(config, f"it cannot mix continuous and discrete actions: {actions}")
    if not layout.is_bounded.all() and config.model in OFF_POLICY:
        raise _misfit(config, f"it needs bounded actions, and the game's run from {layout.describe()['action bounds']}")
    for picture in layout.pictures:
        if min(picture.shape[:2]) < _SMALLEST_SB3_PICTURE:
            raise _misfit(config, f"it needs {_SMALLEST_SB3_PICTURE} pixels a side, and {picture.name} has fewer")
    if layout.mask_size:
        print(
            f"{config.model} cannot learn from action masks: a random allowed choice replaces a forbidden one. "
            "tf-ppo can.",
            file=sys.stderr,
        )
