"""Unreal games as reinforcement-learning environments. docs/reference/environment-api.md is the manual."""

from typing import TYPE_CHECKING, Unpack

from tfue.rl.aec import make_aec
from tfue.rl.batch import Batch
from tfue.rl.engine2learn import UE4Env
from tfue.rl.game import Game, Timing
from tfue.rl.layout import Field, Group
from tfue.rl.link import GameLostError
from tfue.rl.parallel import make_parallel
from tfue.rl.registration import register_environments
from tfue.rl.single import make
from tfue.rl.targets import SAMPLE_WORLDS, Options, Target, connect
from tfue.rl.vector import make_vec

if TYPE_CHECKING:
    from tfue.rl.sb3 import GameVecEnv

__all__ = [
    "SAMPLE_WORLDS",
    "Batch",
    "Field",
    "Game",
    "GameLostError",
    "Group",
    "Timing",
    "UE4Env",
    "connect",
    "make",
    "make_aec",
    "make_parallel",
    "make_sb3",
    "make_vec",
]

register_environments()


def make_sb3(target: Target, num_envs: int | None = None, **options: Unpack[Options]) -> "GameVecEnv":
    """A Stable-Baselines3 VecEnv over `num_envs` arenas of one agent each. The options are `connect`'s."""
    from tfue.rl.sb3 import GameVecEnv  # It brings PyTorch, which takes seconds and is an extra.

    return GameVecEnv(connect(target, num_envs, **options))
