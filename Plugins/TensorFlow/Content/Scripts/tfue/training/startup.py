"""Connects to the game, checks that the algorithm fits it, and only then loads the learner's framework."""

import dataclasses
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from tfue.errors import TfueError
from tfue.policy.layout import picture_scale
from tfue.policy.mapping import PolicyMapping
from tfue.policy.network import Policy
from tfue.rl import Game, connect
from tfue.rl.link import NoGameError
from tfue.training.collector import Collector, RolloutSource
from tfue.training.config import Config
from tfue.training.curriculum import Curriculum
from tfue.training.demonstrations import read_demonstrations
from tfue.training.learner import Learner
from tfue.training.messages import say
from tfue.training.parameters import OFF_POLICY
from tfue.training.self_play import with_defaults

USUAL_ADDRESSES = ("127.0.0.1:7777", "127.0.0.1:6025")  # UE Reinforcement Learning's, and this plugin's
_RELAUNCHES = 3
_FAINT = 0.05  # of a picture's upper bound


def open_source(config: Config, cleanup: ExitStack) -> tuple[RolloutSource, Config]:
    """The game or the cluster, and the config with the `env` and `num_envs` that were found."""
    source: RolloutSource
    if config.cluster:
        from tfue.training.cluster.source import RaySource

        env, source = config.env, cleanup.enter_context(RaySource(config, config.cluster))
    else:
        env, game = _connect(config)
        cleanup.enter_context(game)
        trials = Curriculum(config.curriculum).trials()
        source = Collector(
            game,
            config.policies,
            trials,
            config.frame_stack,
            config.gamma,
            has_self_play=bool(config.self_play),
            board_gamma=config.board_gamma,
        )
    return source, dataclasses.replace(config, env=env, num_envs=source.arenas)


def make_learner(
    config: Config, source: RolloutSource, random: np.random.Generator, saved: Mapping[str, Policy] | None = None
) -> Learner:
    """A learner with new weights. To restore one, pass its `saved` policies, whose convolutions it then keeps."""
    if config.model == "tf-ppo":
        config = with_defaults(config, source, saved or {}) if config.self_play else config
        if config.parameters.get("policy_kwargs", {}).get("board_filters"):
            _require_board(source.mapping)
        demonstrations = read_demonstrations(config, source.mapping) if config.imitation else {}
        from tfue.training.tfppo.learner import TfPpo

        return TfPpo(config, source, random, saved or {}, demonstrations)

    assert isinstance(source, Collector)
    _require_sb3_fit(config, source)
    from tfue.training.sb3.learner import Sb3Learner

    return Sb3Learner(config, source.tracker, source.mapping, random, saved or {})


def warn_of_faint_pictures(source: RolloutSource, config: Config) -> None:
    """For learners that scale pictures by their bounds alone. A cluster keeps its observations to itself."""
    if not isinstance(source, Collector) or (config.model == "tf-ppo" and config.normalize_observations):
        return
    for spec in source.mapping.specs:
        for field in spec.layout.pictures:
            seen = (source.tracker.batches[group].observations[field.name] for group in spec.groups)
            peak, bound = max(float(abs(each).max()) for each in seen), 1 / picture_scale(field)
            if 0 < peak < _FAINT * bound and bound > 1:
                say(
                    f"The picture '{field.name}' is divided by its upper bound, {bound:g}, but reaches only {peak:g}, "
                    "so little may be learned from it. Scale it up, or use tf-ppo with `normalize.observations`."
                )


def _connect(config: Config) -> tuple[str, Game]:
    if config.env:
        options: dict[str, Any] = {"relaunches": _RELAUNCHES} | config.game
        return config.env, connect(config.env, config.num_envs, **options)
    for address in USUAL_ADDRESSES:
        with suppress(NoGameError):
            return address, connect(address, config.num_envs, **config.game)
    raise NoGameError(
        f"The config has no `env`, and no game answers at {' or '.join(USUAL_ADDRESSES)}. "
        "Press Play in the editor, or name a game."
    )


def _require_board(mapping: PolicyMapping) -> None:
    if all(spec.layout.moves_of_cells is None for spec in mapping.specs):
        raise TfueError(
            "`board_filters` needs a board: a small box of rows x columns x channels, and one discrete action that "
            f"chooses its cell, column or row. The game observes {mapping.specs[0].layout.describe()['observations']}."
        )


def _require_sb3_fit(config: Config, collector: Collector) -> None:
    def misfit(why: str) -> TfueError:
        return TfueError(f"`model: {config.model}` does not fit {config.env}: {why}. Use `model: tf-ppo`.")

    game, layout = collector.tracker.game, collector.mapping.specs[0].layout
    actions = layout.describe()["actions"]
    if len(game.groups) > 1 or len(next(iter(game.groups.values())).agents) > game.arenas:
        raise misfit("it has several agents in an arena, or several policies")
    if len(collector.mapping.specs) > 1:
        raise misfit("`policies: per-agent` asks for several policies")
    if layout.choices and config.model in OFF_POLICY:
        raise misfit(f"it needs continuous actions, and the game's are discrete: {actions}")
    if layout.choices and config.parameters.get("use_sde"):
        raise TfueError(f"`use_sde` needs continuous actions, and the game's are discrete: {actions}.")
    if layout.choices and layout.box_size:
        raise misfit(f"it cannot mix continuous and discrete actions: {actions}")
    if not layout.is_bounded.all() and config.model in OFF_POLICY:
        raise misfit(f"it needs bounded actions, and the game's run from {layout.describe()['action bounds']}")
    if layout.entity_lists:
        raise misfit(f"it cannot read a list of entities, such as {layout.entity_lists[0].name}")
    if layout.mask_size:
        say(
            f"{config.model} cannot learn from action masks: a random allowed choice replaces a forbidden one. "
            "tf-ppo can."
        )
