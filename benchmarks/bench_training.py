"""Row 11: tf-ppo beside Stable-Baselines3's PPO, on one game with the same settings."""

import functools
import statistics
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure, interleaved
from tfue.training.config import Config
from tfue.training.learner import Learner
from tfue.training.startup import open_game

MODELS = ("tf-ppo", "ppo")
GOAL = 475
EPISODES_IN_MEAN = 20


def cartpole_learner(model: str, cleanup: ExitStack, arenas: int = 16) -> Learner:
    settings = {"n_steps": 256, "batch_size": 64, "n_epochs": 10, "device": "cpu"}
    config = Config(model, 1, Path(), env="cartpole", num_envs=arenas, parameters=settings)
    return open_game(config, cleanup)[1](np.random.default_rng(0))


def steps_per_second(learner: Learner) -> float:
    started = time.perf_counter()
    return learner.advance({}).steps / (time.perf_counter() - started)


def seconds_to_goal(model: str) -> float:
    """In a new process, so that imports, the game's launch and compilation count."""
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", __name__, model], check=True)
    return time.perf_counter() - started


def train_to_goal(model: str) -> None:
    recent: deque[float] = deque([0], EPISODES_IN_MEAN)
    with ExitStack() as cleanup:
        learner = cartpole_learner(model, cleanup)
        for _ in range(100):
            recent.extend(episode.total_reward for episode in learner.advance({}).episodes)
            if statistics.fmean(recent) >= GOAL:
                return
    sys.exit(f"{model} did not reach {GOAL}")


def measure(scale: float) -> Iterator[Figure]:
    with ExitStack() as cleanup:
        learners = [cartpole_learner(model, cleanup, max(round(16 * scale), 1)) for model in MODELS]
        ours, theirs = interleaved(*(functools.partial(steps_per_second, each) for each in learners), rounds=5)
    yield Figure(11, "PPO on cartpole", ours, "steps/s", theirs, "Stable-Baselines3", ">= 10x", ours >= 10 * theirs)

    ours, theirs = interleaved(*(functools.partial(seconds_to_goal, each) for each in MODELS), rounds=3)
    work = f"To a return of {GOAL}, with start-up"
    yield Figure(11, work, ours, "s", theirs, "Stable-Baselines3", "<= 0.5x", 2 * ours <= theirs)


if __name__ == "__main__":
    train_to_goal(sys.argv[1])
