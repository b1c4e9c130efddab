"""What the sample configs learn, judged as `tfue eval` judges. Takes several minutes."""

import dataclasses
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dev
from benchmarks.figures import Figure
from tfue.evaluation.intervals import Interval
from tfue.evaluation.policies import RANDOM, load_policy
from tfue.evaluation.report import evaluate
from tfue.evaluation.suite import Suite
from tfue.training.config import load_config
from tfue.training.curriculum import Schedule
from tfue.training.trainer import train

SEEDS = (0, 1, 2)
BLIND_RAYS: dict[str, Any] = {"curriculum": {"ray_length": Schedule((0,), (0.001,))}}
# Larger and fewer minibatches than the sample's, which cost Stable-Baselines3 a quarter of the time.
LIGHT_PPO: dict[str, Any] = {"model": "ppo", "parameters": {"n_steps": 256, "batch_size": 256, "learning_rate": 1e-3}}


def trained_and_random(world: str, group: str | None = None, **changes: Any) -> list[Interval]:
    with tempfile.TemporaryDirectory() as folder:
        config = load_config(dev.ROOT / "samples" / "configs" / f"{world}.yaml", save_dir=Path(folder, world))
        checkpoint = train(dataclasses.replace(config, verbose=0, **changes)).checkpoint
        policies = {source: [load_policy(source)] for source in (str(checkpoint), RANDOM)}
    return [result.interval for result in evaluate(policies, Suite(group=group), load_policy(RANDOM)).results]


def measure(scale: float) -> Iterator[Figure]:
    for model, world, goal, changes in (
        ("tf-ppo", "cartpole", 475, {}),
        ("ppo", "cartpole", 475, LIGHT_PPO),
        ("sac", "pendulum", -200, {}),
    ):
        for seed in SEEDS[: max(round(3 * scale), 1)]:
            ours, random = trained_and_random(world, seed=seed, **changes)
            work = f"{model} on {world}, seed {seed}"
            yield Figure(work, ours.mean, "return", random.mean, RANDOM, f">= {goal}", ours.mean >= goal)

    for world, how, group, changes in (
        ("collector", "from pixels alone", None, BLIND_RAYS),
        ("tag", "as the chasers", "chaser", {}),
    ):
        ours, random = trained_and_random(world, group, seed=0, **changes)
        work = f"tf-ppo on {world}, {how}"
        target = f"95% interval from {ours.low:.2f}, above random's to {random.high:.2f}"
        yield Figure(work, ours.mean, "return", random.mean, RANDOM, target, ours.low > random.high)
