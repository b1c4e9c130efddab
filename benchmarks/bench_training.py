"""tf-ppo beside its peers, on one game with the same settings."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.figures import Figure, interleaved
from benchmarks.ppo_trials import OURS, Trial, run

ROUNDS = 3
PLAIN = Trial("cartpole", 16, {"n_steps": 256, "batch_size": 64, "n_epochs": 10}, steps=0)
RECURRENT = Trial("cartpole", 16, {"n_steps": 128, "batch_size": 256, "n_epochs": 4}, steps=0, memory=64)
# The settings of samples/configs/collector.yaml. Both learners may use every core.
PIXELS = Trial(
    "collector",
    32,
    {
        "n_steps": 64,
        "batch_size": 256,
        "n_epochs": 3,
        "learning_rate": 1e-3,
        "gamma": 0.9,
        "gae_lambda": 0.9,
        "ent_coef": 0.01,
    },
    steps=100_000,
    normalize=True,
    threads=None,
)


def speeds(work: str, trial: Trial, scale: float, targets: dict[str, float | None]) -> Iterator[Figure]:
    """`targets` gives, for each peer, how many times its speed ours should be."""
    arenas = max(round(trial.arenas * scale), 1)
    trial = replace(trial, arenas=arenas, steps=8 * arenas * trial.settings["n_steps"])

    def speed(learner: str) -> float:
        return run(learner, trial).steps_per_second

    ours, *peers = interleaved(*(functools.partial(speed, each) for each in (OURS, *targets)), rounds=ROUNDS)
    for (name, times), theirs in zip(targets.items(), peers, strict=True):
        target, met = (f">= {times}x", ours >= times * theirs) if times else ("", None)
        yield Figure(work, ours, "steps/s", theirs, name, target, met)


def times_to_goal(work: str, trial: Trial, peers: list[str], times: float) -> Iterator[Figure]:
    """Each round has another seed. A run that misses the goal takes for ever."""

    def seconds(learner: str, seeds: Iterator[int]) -> float:
        result = run(learner, replace(trial, seed=next(seeds)))
        return result.seconds if result.has_reached_goal else math.inf

    timers = (functools.partial(seconds, each, iter(range(ROUNDS))) for each in (OURS, *peers))
    ours, *others = interleaved(*timers, rounds=ROUNDS)
    for name, theirs in zip(peers, others, strict=True):
        yield Figure(
            f"{work}, with start-up",
            ours,
            "s",
            theirs,
            name,
            f"{times}x sooner",
            times * ours <= theirs and ours < math.inf,
        )


def measure(scale: float) -> Iterator[Figure]:
    yield from speeds("PPO on cartpole", PLAIN, scale, {"SBX": 10, "Stable-Baselines3": None})
    yield from times_to_goal(
        "To a return of 475", replace(PLAIN, steps=400_000, goal=475), ["SBX", "Stable-Baselines3"], 2
    )

    yield from speeds("PPO with memory on cartpole", RECURRENT, scale, {"RecurrentPPO": 10})
    blind = replace(
        RECURRENT, env="gym:popgym:popgym-PositionOnlyCartPoleEasy-v0", steps=200_000, goal=0.98, normalize=True
    )
    yield from times_to_goal("To 0.98 on PositionOnlyCartPoleEasy", blind, ["RecurrentPPO"], 3)

    ours, theirs = (run(learner, PIXELS) for learner in (OURS, "Stable-Baselines3"))
    for work, unit, one, other, times in (
        ("PPO from pixels on collector", "steps/s", ours.steps_per_second, theirs.steps_per_second, 10),
        (f"Its return after {PIXELS.steps:,} steps", "return", ours.final_return, theirs.final_return, 1),
    ):
        yield Figure(work, one, unit, other, "Stable-Baselines3", f">= {times}x", one >= times * other)
