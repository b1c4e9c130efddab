"""`model: tf-ppo`: PPO for each of a game's policies, and the rollouts that they learn from."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import tensorflow as tf

from tfue.errors import TfueError
from tfue.policy.layout import Observations
from tfue.policy.network import Policy
from tfue.rl.layout import Array
from tfue.rl.properties import PropertySetting
from tfue.training.collector import RolloutSource, rollout_models
from tfue.training.config import Config
from tfue.training.demonstrations import Demonstrations
from tfue.training.learner import Iteration, thread_count
from tfue.training.rollouts import Rollout
from tfue.training.tfppo.ppo import Ppo
from tfue.training.tfppo.update import Hyperparameters


class TfPpo:
    def __init__(
        self,
        config: Config,
        source: RolloutSource,
        random: np.random.Generator,
        saved: Mapping[str, Policy],
        demonstrations: Mapping[str, Demonstrations] | None = None,
    ) -> None:
        self._source, self._random = source, random
        self._given = Hyperparameters(**config.parameters)
        # Both are fixed once TensorFlow has run anything in this process.
        with contextlib.suppress(RuntimeError):
            if threads := thread_count(config, source.mapping):
                tf.config.threading.set_intra_op_parallelism_threads(threads)
                tf.config.threading.set_inter_op_parallelism_threads(1)
            for gpu in tf.config.list_physical_devices("GPU"):
                tf.config.experimental.set_memory_growth(gpu, True)  # the game renders on it too
        self._device = _device(self._given.device)
        self.models = {
            spec.name: Ppo(
                spec.layout,
                config,
                random,
                saved[spec.name].encoders if saved else None,
                has_gpu="GPU" in self._device,
                demonstrations=(demonstrations or {}).get(spec.name),
            )
            for spec in source.mapping.specs
        }

    def settings(self) -> dict[str, Any]:
        network = next(iter(self.models.values())).network.options
        device = self._given.device
        if device == "auto":
            device = "cuda" if "GPU" in self._device else "cpu"
        return dataclasses.asdict(self._given) | {"policy_kwargs": network, "device": device}

    def pretrain(self) -> dict[str, float]:
        with tf.device(self._device):
            return {
                tag: loss
                for name, each in self.models.items()
                for tag, loss in self._tagged(name, each.pretrain()).items()
            }

    def train_iteration(
        self, properties: Mapping[str, PropertySetting], learning_rate: float | None = None
    ) -> Iteration:
        rate = self._given.learning_rate if learning_rate is None else learning_rate
        files = rollout_models(self._source.mapping, {name: each.acting_policy() for name, each in self.models.items()})
        experience = self._source.collect(files, self._given.n_steps, properties, int(self._random.integers(2**63)))
        steps, measures = 0, {"train/learning_rate": rate}
        for name, model in self.models.items():
            rollout = Rollout.joined(experience.rollouts[name])
            with tf.device(self._device):
                measures |= self._tagged(name, model.learn(rollout, rate))
            steps += int(rollout.is_valid.sum())
        for model in self.models.values():
            if model.imitator:
                model.imitator.steps += steps
        return Iteration(steps, self._given.n_steps, experience.episodes, measures)

    def policies(self) -> dict[str, Policy]:
        return {name: model.policy() for name, model in self.models.items()}

    def likeliest_actions(self, name: str, steps: Sequence[Observations]) -> Array:
        return self.models[name].likeliest_actions(steps)

    def save(self, archive: IO[bytes]) -> dict[str, Any]:
        return {name: model.state() for name, model in self.models.items()}

    def replay(self) -> None:
        return None

    def restore(self, archive: Path, state: dict[str, Any], steps: int, replay: dict[str, Any] | None) -> None:
        for name, model in self.models.items():
            model.restore(state[name])

    def _tagged(self, name: str, measures: dict[str, float]) -> dict[str, float]:
        prefix = f"{name}/" if len(self.models) > 1 else ""
        return {f"train/{prefix}{key}": value for key, value in measures.items()}


def _device(name: str) -> str:
    if name == "cpu":
        return "/CPU:0"
    gpus = len(tf.config.list_physical_devices("GPU"))
    if name == "auto":
        return "/GPU:0" if gpus else "/CPU:0"
    index = int(name.partition(":")[2] or 0)
    if index >= gpus:
        raise TfueError(f"`device` is {name}, but TensorFlow sees {gpus} GPUs. Use `device: cpu` or `auto`.")
    return f"/GPU:{index}"
