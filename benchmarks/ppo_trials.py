"""One PPO run in a process of its own: ours, or a peer's through that library's own interface."""

import dataclasses
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

OURS = "tf-ppo"
EPISODES_IN_MEAN = 20

Iterations = Iterator[tuple[int, list[float]]]  # the steps of each, and the returns of the episodes that it ended


@dataclass(frozen=True)
class Trial:
    env: str
    arenas: int
    settings: dict[str, Any]  # under Stable-Baselines3's names
    steps: int
    goal: float | None = None  # ends the run early, once the latest episodes reach it
    memory: int = 0
    normalize: bool = False
    threads: int | None = 1
    seed: int = 0


class Result(NamedTuple):
    seconds: float  # of the whole process: imports, the game's launch and compilation count
    steps_per_second: float  # the median over the iterations after the first
    final_return: float  # the mean over the last quarter of the iterations
    has_reached_goal: bool


def run(learner: str, trial: Trial) -> Result:
    """`learner` is OURS, `Stable-Baselines3`, `SBX` or `RecurrentPPO`."""
    started = time.perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.ppo_trials", learner, json.dumps(dataclasses.asdict(trial))]
    )
    return Result(time.perf_counter() - started, *json.loads(printed.splitlines()[-1]))


def _ours(trial: Trial, cleanup: ExitStack) -> Iterations:
    import numpy as np

    from tfue.training.config import Config, Memory
    from tfue.training.startup import make_learner, open_source

    config = Config(
        OURS,
        trial.steps,
        Path(),
        env=trial.env,
        num_envs=trial.arenas,
        threads=trial.threads,
        normalize_observations=trial.normalize,
        normalize_rewards=trial.normalize,
        memory=Memory(trial.memory) if trial.memory else None,
        parameters=trial.settings | {"device": "cpu"},
    )
    source, config = open_source(config, cleanup)
    learner = make_learner(config, source, np.random.default_rng(trial.seed))
    while True:
        iteration = learner.train_iteration({})
        yield iteration.steps, [episode.total_reward for episode in iteration.episodes]


def _peer(name: str, trial: Trial, cleanup: ExitStack) -> Iterations:
    # None of them needs TensorFlow, but they spend seconds importing it if it is there.
    sys.modules["tensorflow"] = None  # type: ignore[assignment]
    import gymnasium
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

    import tfue.rl

    if trial.threads:
        torch.set_num_threads(trial.threads)
    if trial.env.startswith("gym:"):
        env = VecMonitor(DummyVecEnv([lambda: gymnasium.make(trial.env.removeprefix("gym:"))] * trial.arenas))
    else:
        env = tfue.rl.make_sb3(trial.env, trial.arenas)
    cleanup.callback(env.close)
    kind, policy, network = (
        PPO,
        "MultiInputPolicy" if isinstance(env.observation_space, gymnasium.spaces.Dict) else "MlpPolicy",
        {},
    )
    if name == "SBX":
        from sbx import PPO as kind  # type: ignore[no-redef]
    elif name == "RecurrentPPO":
        from sb3_contrib import RecurrentPPO as kind  # type: ignore[no-redef]

        policy, network = "MlpLstmPolicy", {"lstm_hidden_size": trial.memory}
    options = trial.settings | {
        "seed": trial.seed,
        "device": "cpu",
        "policy_kwargs": network,
    }
    model = kind(policy, VecNormalize(env) if trial.normalize else env, **options)
    model._stats_window_size = 10**6  # keeps all of an iteration's episodes. SBX takes no such keyword.
    while True:
        before = model.num_timesteps
        model.learn(1, reset_num_timesteps=False, log_interval=None)
        yield model.num_timesteps - before, [float(episode["r"]) for episode in model.ep_info_buffer]
        model.ep_info_buffer.clear()


def _train(learner: str, trial: Trial) -> tuple[float, float, bool]:
    speeds: list[float] = []
    returns: list[list[float]] = []
    total, has_reached_goal = 0, False
    with ExitStack() as cleanup:
        iterations = _ours(trial, cleanup) if learner == OURS else _peer(learner, trial, cleanup)
        while total < trial.steps and not has_reached_goal:
            started = time.perf_counter()
            steps, ended = next(iterations)
            speeds.append(steps / (time.perf_counter() - started))
            returns.append(ended)
            total += steps
            latest = [each for ended in returns for each in ended][-EPISODES_IN_MEAN:]
            has_reached_goal = (
                trial.goal is not None and len(latest) == EPISODES_IN_MEAN and statistics.fmean(latest) >= trial.goal
            )
    last = [each for ended in returns[-max(len(returns) // 4, 1) :] for each in ended]
    return statistics.median(speeds[1:] or speeds), statistics.fmean(last or [float("nan")]), has_reached_goal


if __name__ == "__main__":
    print(json.dumps(_train(sys.argv[1], Trial(**json.loads(sys.argv[2])))))
