"""`model: tf-ppo`: a student for each role, and the rollouts that they learn from."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import tensorflow as tf

from tfue.errors import TfueError
from tfue.rl.layout import Array
from tfue.training.config import Config
from tfue.training.curriculum import Value
from tfue.training.graph import acting_model
from tfue.training.layout import Observations
from tfue.training.learner import Advance, thread_count
from tfue.training.policy import Policy
from tfue.training.rollouts import Rollout, Source
from tfue.training.tfppo.student import Student
from tfue.training.tfppo.update import Parameters


class TfPpo:
    def __init__(self, config: Config, source: Source, random: np.random.Generator) -> None:
        self._source, self._random = source, random
        self._given = Parameters(**config.parameters)
        # Both are fixed once TensorFlow has run anything in this process.
        with contextlib.suppress(RuntimeError):
            if threads := thread_count(config, source.cast):
                tf.config.threading.set_intra_op_parallelism_threads(threads)
                tf.config.threading.set_inter_op_parallelism_threads(1)
            for gpu in tf.config.list_physical_devices("GPU"):
                tf.config.experimental.set_memory_growth(gpu, True)  # the game renders on it too
        self._device = _device(self._given.device)
        self.students = {
            role.name: Student(
                role.layout,
                self._given,
                random,
                normalize_observations=config.normalize_observations,
                normalize_rewards=config.normalize_rewards,
                # On a CPU, XLA's convolutions are five times slower than TensorFlow's own.
                is_compiled=self._given.device != "mps" and ("GPU" in self._device or not role.layout.pictures),
            )
            for role in source.cast.roles
        }

    def advance(self, properties: Mapping[str, Value]) -> Advance:
        models = {name: acting_model(policy) for name, policy in self.policies().items()}
        harvest = self._source.collect(models, self._given.n_steps, properties, int(self._random.integers(2**63)))
        steps = 0
        measures: dict[str, float] = {}
        for name, student in self.students.items():
            rollout = Rollout.joined(harvest.rollouts[name])
            with tf.device(self._device):
                found = student.learn(rollout)
            prefix = f"{name}/" if len(self.students) > 1 else ""
            measures |= {f"train/{prefix}{key}": value for key, value in found.items()}
            steps += int(rollout.is_valid.sum())
        return Advance(steps, self._given.n_steps, harvest.episodes, measures)

    def policies(self) -> dict[str, Policy]:
        return {name: student.policy() for name, student in self.students.items()}

    def likeliest_actions(self, role: str, observations: Observations) -> Array:
        return self.students[role].likeliest_actions(observations)

    def save(self, archive: IO[bytes]) -> dict[str, Any]:
        return {name: student.state() for name, student in self.students.items()}

    def replay(self) -> None:
        return None

    def restore(self, archive: Path, state: dict[str, Any], steps: int, replay: dict[str, Any] | None) -> None:
        for name, student in self.students.items():
            student.restore(state[name])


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
