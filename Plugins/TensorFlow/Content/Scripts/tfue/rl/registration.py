"""The ids under which Gymnasium makes our environments."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from tfue.rl.targets import SAMPLE_WORLDS, Target

_ANY_GAME = "tfue/Game-v0"


def register_environments() -> None:
    """tfue/NAME-v0 for each sample world, and tfue/Game-v0, which takes a `target`."""
    for name, keywords in {_ANY_GAME: {}, **{_id_of(world): {"target": world} for world in SAMPLE_WORLDS}}.items():
        gymnasium.register(name, "tfue.rl:make", vector_entry_point="tfue.rl:make_vec", kwargs=keywords)


def spec_of(target: Target, keywords: Mapping[str, Any]) -> EnvSpec:
    # Specs are written into logs and datasets, so they hold no secret.
    kept = {name: value for name, value in keywords.items() if name != "token" and value is not None}
    spec = gymnasium.spec(_id_of(os.fspath(target)))
    return dataclasses.replace(
        spec, kwargs={"target": os.fspath(target), **kept}, order_enforce=False, disable_env_checker=True
    )


def _id_of(target: str) -> str:
    return f"tfue/{target}-v0" if target in SAMPLE_WORLDS else _ANY_GAME
