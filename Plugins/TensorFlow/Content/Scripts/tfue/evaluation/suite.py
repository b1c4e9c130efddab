"""The episodes that every policy plays."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tfue.rl.properties import Value
from tfue.rl.settings import GAME, property_value, target
from tfue.settings import Section, list_of, named, read_file, whole

SCHEMA = Section(
    {
        "env": target,
        "num_envs": whole(1, 65_536),
        "game": GAME,
        "seeds": list_of(whole(0, 2**32 - 1)),
        "episodes": whole(1, 1_000_000),
        "max_steps": whole(1),
        "scenarios": named(named(property_value)),
    }
)


@dataclass(frozen=True)
class Suite:
    env: str | None = None
    num_envs: int | None = None
    game: dict[str, Any] = field(default_factory=dict)
    seeds: list[int] = field(default_factory=lambda: [0, 1, 2])
    episodes: int = 20  # for each seed
    max_steps: int = 10_000  # after which an episode counts as it stands
    scenarios: dict[str, dict[str, Value]] = field(default_factory=dict)  # the properties that each sets
    group: str | None = None  # the only one that is scored
    is_sampled: bool = False
    has_rivals: bool = False  # The user has said so, by naming an opponent or by self-play.

    def episode_seeds(self) -> list[int]:
        """Each depends only on its seed and its number, so more episodes extend the same series."""
        series = (np.random.SeedSequence(seed).generate_state(self.episodes) >> 1 for seed in self.seeds)
        return np.concatenate(list(series)).tolist()


def load_suite(file: Path) -> Suite:
    return Suite(**read_file(file, SCHEMA))
