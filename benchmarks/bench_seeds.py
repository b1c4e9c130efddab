"""tf-ppo beside Stable-Baselines3's PPO on tasks that we did not write: equal steps and settings, over ten seeds.

Both normalise observations and rewards. It takes about half an hour, nearly all of it Stable-Baselines3's.
"""

from collections.abc import Iterator

import numpy as np

from benchmarks.figures import Figure
from benchmarks.ppo_trials import OURS, Trial, run
from tfue.evaluation.intervals import difference_interval

SEEDS = 10
SETTINGS = {"n_steps": 256, "batch_size": 64, "n_epochs": 10}
STEPS = {"Acrobot-v1": 60_000, "LunarLanderContinuous-v3": 150_000, "MountainCarContinuous-v0": 60_000}


def measure(scale: float) -> Iterator[Figure]:
    seeds = range(max(round(SEEDS * scale), 2))
    for task, steps in STEPS.items():
        trials = [Trial(f"gym:{task}", 8, SETTINGS, steps, normalize=True, seed=seed) for seed in seeds]
        ours, theirs = (
            np.array([[run(learner, each).final_return] for each in trials]) for learner in (OURS, "Stable-Baselines3")
        )
        lead = difference_interval(ours, theirs)
        work = f"{task} after {steps:,} steps, mean of {len(seeds)} seeds"
        target = f"no worse: ahead by {lead.low:+.1f} to {lead.high:+.1f} at 95%"
        yield Figure(
            work, float(ours.mean()), "return", float(theirs.mean()), "Stable-Baselines3", target, lead.high >= 0
        )
