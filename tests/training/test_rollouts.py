"""How a rollout drops the steps in which an agent waits, beside a plain loop over each agent's steps."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tfue.rl import Batch
from tfue.training.rollouts import Rollout

STEPS, AGENTS = 9, 3


def decisions_by_loop(batches, agent):
    """[step, reward, ending] for each decision whose outcome is known, and the step of the next observation."""
    decisions, is_open = [], False
    for step, (before, after) in enumerate(itertools.pairwise(batches)):
        if before.active[agent]:
            decisions, is_open = [*decisions, [step, 0, None]], True
        if is_open:
            decisions[-1][1] += after.rewards[agent]
            if after.terminated[agent] or after.truncated[agent]:
                decisions[-1][2], is_open = (step + 1 if after.truncated[agent] else "terminated"), False
    if is_open and not batches[-1].active[agent]:
        return decisions[:-1], decisions[-1][0]
    return decisions, STEPS if is_open else None


@given(st.integers(0, 2**32 - 1))
def test_rewards_and_endings_go_to_the_last_decision(seed):
    random, batches = np.random.default_rng(seed), []
    for step in range(STEPS + 1):
        ending, seen = random.choice(3, AGENTS, p=[0.7, 0.15, 0.15]), {"step": np.full(AGENTS, step)}
        ended, rewards = np.flatnonzero(ending), random.integers(9, size=AGENTS).astype(np.float32)
        finals = {"step": seen["step"][ended]}
        batches.append(
            Batch(seen, None, rewards, ending == 1, ending == 2, random.random(AGENTS) < 0.6, ended, finals, [])
        )
    actions = np.tile(np.arange(STEPS)[:, None, None], (1, AGENTS, 1))
    rollout = Rollout.of(batches, slice(None), actions, actions, np.ones((AGENTS, 1)))

    finals = dict(zip(map(tuple, rollout.truncations.tolist()), rollout.final_observations["step"], strict=True))
    for agent in range(AGENTS):
        expected, following = decisions_by_loop(batches, agent)
        found = [
            [
                rollout.actions[row, agent, 0],
                rollout.rewards[row, agent],
                finals.get((row, agent), "terminated") if rollout.has_ended[row, agent] else None,
            ]
            for row in np.flatnonzero(rollout.is_valid[:, agent])
        ]
        assert found == expected
        seen = rollout.observations["step"][:, agent].tolist()
        assert seen[: len(expected)] == [step for step, _, _ in expected]
        assert following in (None, seen[len(expected)])
