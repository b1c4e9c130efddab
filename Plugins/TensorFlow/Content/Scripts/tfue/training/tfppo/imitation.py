"""How one policy uses its demonstrations: cloning before PPO and beside it, and GAIL."""

from typing import Any

import numpy as np

from tfue.rl.layout import Array
from tfue.training.config import Config
from tfue.training.demonstrations import Demonstrations
from tfue.training.normalization import InputMoments
from tfue.training.tfppo.cloning import BATCH_SIZE, Cloner, recorded_decisions
from tfue.training.tfppo.gail import Discriminator
from tfue.training.tfppo.network import ActorCritic

_PRETRAINING_EPOCHS = 30
_FEWEST_UPDATES, _MOST_UPDATES = 2000, 50_000  # without `pretraining_updates`
_PRETRAINING_RATE = 2e-3  # at first. It falls to 0


class Imitator:
    def __init__(
        self,
        network: ActorCritic,
        demonstrations: Demonstrations,
        config: Config,
        random: np.random.Generator,
        *,
        is_compiled: bool,
    ) -> None:
        assert config.imitation
        self._given = given = config.imitation
        self.decisions = recorded_decisions(demonstrations, network)
        length = config.memory.sequence_length if config.memory else 1
        self._cloner = Cloner(network, self.decisions, demonstrations.lengths, length, random, is_compiled=is_compiled)
        self.discriminator = given.gail and Discriminator(
            network, self.decisions, demonstrations.terminations, given.gail, config.gamma, random
        )
        self.steps = 0  # of the run, which fade the cloning

    def pretrained(self, weights: Array, moments: InputMoments | None) -> tuple[Array, dict[str, float]]:
        """Starts a run. Gives the new weights, and the loss if it cloned."""
        self.steps, updates = 0, self._given.pretraining_updates
        if updates is None:
            updates = _PRETRAINING_EPOCHS * len(self.decisions.actions) // BATCH_SIZE
            updates = min(max(updates, _FEWEST_UPDATES), _MOST_UPDATES)
        return self._cloned(weights, moments, np.linspace(_PRETRAINING_RATE, 0, updates, endpoint=False))

    def beside(
        self, weights: Array, moments: InputMoments | None, updates: int, learning_rate: float
    ) -> tuple[Array, dict[str, float]]:
        """Follows an update of PPO at this rate."""
        given = self._given
        rate = learning_rate * given.strength * (1 - self.steps / given.steps if given.steps else 1)
        return self._cloned(weights, moments, np.full(updates if rate > 0 else 0, rate))

    def state(self) -> dict[str, Any]:
        gail = self.discriminator and self.discriminator.state()
        return {"steps": self.steps, "cloning": self._cloner.state(), "gail": gail}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        self._cloner.restore(state["cloning"])
        if self.discriminator and state["gail"]:
            self.discriminator.restore(state["gail"])

    def _cloned(self, weights: Array, moments: InputMoments | None, rates: Array) -> tuple[Array, dict[str, float]]:
        if not len(rates):
            return weights, {}
        weights, loss = self._cloner.trained(weights, moments, rates)
        return weights, {"cloning_loss": loss}
