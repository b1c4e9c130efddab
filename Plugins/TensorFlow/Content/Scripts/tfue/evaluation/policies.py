"""What can be evaluated: a checkpoint, an exported policy, or the word `random`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.checkpoints.runs import find_checkpoint
from tfue.policy.controllers import ActsLikeActor, Controller, controllers_for, rows_of
from tfue.policy.file import PolicyFile
from tfue.policy.layout import Observations, PolicyLayout
from tfue.policy.metadata import Description, TrainingInfo
from tfue.rl import Game
from tfue.rl.layout import Array

RANDOM = "random"

Controllers = list[Controller[ActsLikeActor]]


@dataclass(frozen=True)
class LoadedPolicy:
    source: str
    training: TrainingInfo
    file: PolicyFile | None = None  # None: it acts at random

    @property
    def description(self) -> Description | None:
        """None if it was not trained by tfue."""
        return self.file.description if self.file else None

    def controllers(
        self, game: Game, rows: dict[str, Array], random: np.random.Generator, is_sampled: bool
    ) -> Controllers:
        """For the agents that are flagged in each of these groups. Raises if the policy does not fit one."""
        if not self.file:
            return [
                Controller(group, rows_of(flags), RandomActor(PolicyLayout.of(game.groups[group]), random))
                for group, flags in rows.items()
            ]
        noise = random if is_sampled else None
        return [each for group, flags in rows.items() for each in controllers_for(game, group, self.file, noise, flags)]


def load_policy(source: str) -> LoadedPolicy:
    """A checkpoint acts through the very file that `tfue export` would write."""
    if source == RANDOM:
        return LoadedPolicy(RANDOM, TrainingInfo(RANDOM))
    if source.lower().endswith(".onnx"):
        file = PolicyFile(Path(source))
        return LoadedPolicy(
            str(file.path), file.description.training if file.description else TrainingInfo("onnx"), file
        )
    checkpoint = read_checkpoint(path := find_checkpoint(Path(source)))
    return LoadedPolicy(str(path), checkpoint.training, PolicyFile(path, checkpoint.policy_file_content()))


class RandomActor:
    """Uniform over allowed choices and bounded ranges, and standard normal where there is no bound."""

    def __init__(self, layout: PolicyLayout, random: np.random.Generator) -> None:
        self._layout, self._random = layout, random

    def act(self, observations: Observations, masks: Array | None, active: Array | None = None) -> Array:
        layout, random, rows = self._layout, self._random, len(next(iter(observations.values())))
        shape = (rows, layout.box_size)
        units = np.where(layout.is_bounded, random.uniform(-1, 1, shape), random.standard_normal(shape))
        centre, reach = layout.centre_and_reach
        allowed = layout.allowed(np.empty((rows, 0), bool) if masks is None else masks)
        picks = [np.argmax(allowed * (1 + random.random(allowed.shape)), axis=2)] if layout.choices else []
        return np.hstack([np.clip(centre + reach * units, layout.low, layout.high), *picks])[:, layout.action_order]

    def reset(self, agents: Array) -> None:
        """It has no state."""
