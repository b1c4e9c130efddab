"""What the training loop needs of an algorithm."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from tfue.errors import TfueError
from tfue.rl.layout import Array
from tfue.training.config import Config
from tfue.training.curriculum import Value
from tfue.training.episodes import Episode
from tfue.training.layout import Observations
from tfue.training.policy import Policy
from tfue.training.roles import Cast

OTHER_NETWORK = "its network is not the one that the game and the config's `policy_kwargs` describe"
OTHER_NORMALISATION = "it was trained with other `normalize` settings"


class DivergedError(TfueError):
    def __init__(self) -> None:
        super().__init__("Training diverged: a value is not finite. Lower `learning_rate`, or turn on `normalize`.")


@dataclass(frozen=True)
class Advance:
    steps: int  # one for each decision of an agent
    game_steps: int
    episodes: list[Episode]
    measures: dict[str, float]


class Learner(Protocol):
    def advance(self, properties: Mapping[str, Value]) -> Advance:
        """Plays one rollout with these properties set, and learns from it."""

    def policies(self) -> dict[str, Policy]:
        """By role."""

    def likeliest_actions(self, role: str, observations: Observations) -> Array:
        """The game's rows with nothing masked, from the learner's own framework and not through its Policy."""

    def save(self, archive: IO[bytes]) -> dict[str, Any]:
        """Returns its state, of JSON values and arrays. It may also start the checkpoint's zip with its own files."""

    def replay(self) -> dict[str, Any] | None:
        """The replay buffer, if it has one. It is large, so it is stored apart."""

    def restore(self, archive: Path, state: dict[str, Any], steps: int, replay: dict[str, Any] | None) -> None: ...


def thread_count(config: Config, cast: Cast) -> int | None:
    """None leaves it to the framework. Small networks lose more by waking threads than they gain."""
    is_small = config.parameters.get("batch_size", 0) <= 1024 and not any(role.layout.pictures for role in cast.roles)
    return config.threads or (1 if is_small else None)
