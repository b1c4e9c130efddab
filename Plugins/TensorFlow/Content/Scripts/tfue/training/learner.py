"""What the training loop needs of an algorithm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from tfue.errors import TfueError
from tfue.policy.layout import Observations
from tfue.policy.mapping import PolicyMapping
from tfue.policy.network import Policy
from tfue.rl.episodes import Episode
from tfue.rl.layout import Array
from tfue.rl.properties import PropertySetting
from tfue.training.config import Config

OTHER_NETWORK = "its network is not the one that the config's `policy_kwargs`, `memory` and `frame_stack` describe"
OTHER_NORMALISATION = "it was trained with other `normalize` settings"


class DivergedError(TfueError):
    def __init__(self) -> None:
        super().__init__("Training diverged: a value is not finite. Lower `learning_rate`, or turn on `normalize`.")


@dataclass(frozen=True)
class Iteration:
    """What one rollout and the update after it came to."""

    steps: int  # one for each decision of an agent
    game_steps: int
    episodes: list[Episode]
    measures: dict[str, float]  # by their tags in TensorBoard


class Learner(Protocol):
    def settings(self) -> dict[str, Any]:
        """Its section of a config, with every default filled in."""

    def pretrain(self) -> dict[str, float]:
        """Clones the config's demonstrations, if it has any, and gives the final losses by their tags."""

    def train_iteration(
        self, properties: Mapping[str, PropertySetting], learning_rate: float | None = None
    ) -> Iteration:
        """Plays one rollout with these properties set, and learns from it. Without a rate, the config's applies."""

    def policies(self) -> dict[str, Policy]:
        """By the name of their spec."""

    def likeliest_actions(self, name: str, steps: Sequence[Observations]) -> Array:
        """One policy's rows for the game over the first steps of an episode, step after step, with nothing masked.

        They come from the learner's own framework, and not through its Policy.
        """

    def save(self, archive: IO[bytes]) -> dict[str, Any]:
        """Returns its state, of JSON values and arrays. It may also start the checkpoint's zip with its own files."""

    def replay(self) -> dict[str, Any] | None:
        """The replay buffer, if it has one. It is large, so it is stored apart."""

    def restore(self, archive: Path, state: dict[str, Any], steps: int, replay: dict[str, Any] | None) -> None:
        """Takes back what `save` and `replay` gave. Raises a TfueError whose text is a clause if that does not fit."""


def thread_count(config: Config, mapping: PolicyMapping) -> int | None:
    """None leaves it to the framework. Small networks lose more by waking threads than they gain."""
    is_small = config.parameters.get("batch_size", 0) <= 1024 and not any(
        spec.layout.pictures for spec in mapping.specs
    )
    return config.threads or (1 if is_small else None)
