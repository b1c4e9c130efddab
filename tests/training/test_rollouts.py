"""How rollouts drop the steps in which an agent waits, beside a plain loop over each agent's steps."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfue.rl import Batch
from tfue.training.rollouts import Rollout
from tfue.training.waits import WaitRemover

STEPS, ROLLOUTS, GAMMA = 5, 4, 0.5
ARENAS = np.array([0, 0, 0, 1])


def rounds_by_loop(batches, agent, is_lock_step):
    rounds, decided = [0], set()
    for batch in batches:
        deciding = set(np.flatnonzero(batch.active & (ARENAS[agent] == ARENAS)))
        is_new = is_lock_step or bool(deciding & decided)
        rounds.append(rounds[-1] + is_new)
        decided = deciding if is_new else decided | deciding
    return rounds[1:]


def decisions_by_loop(batches, agent, is_lock_step):
    """[step, reward, duration, what followed] for each decision whose outcome is known."""
    rounds, decisions, latest = rounds_by_loop(batches, agent, is_lock_step), [], None
    for step, (before, after) in enumerate(itertools.pairwise(batches)):
        if before.active[agent]:
            latest = [step, 0]
        if not latest:
            continue
        waited = rounds[step] - rounds[latest[0]]
        latest[1] += after.rewards[agent] * GAMMA**waited
        if after.terminated[agent] or after.truncated[agent]:
            decisions.append([*latest, waited + 1, ("cut", step + 1) if after.truncated[agent] else "terminated"])
            latest = None
        elif after.active[agent]:
            decisions.append([*latest, rounds[step + 1] - rounds[latest[0]], step + 1])
    return decisions


def decisions_in_rollouts(batches, is_lock_step=False):
    remover, found = WaitRemover(ARENAS, GAMMA, is_lock_step=is_lock_step), [[] for _ in ARENAS]
    for start in range(0, len(batches) - 1, STEPS):
        own = batches[start : start + STEPS + 1]
        actions = np.tile(np.arange(start, start + STEPS)[:, None, None], (1, len(ARENAS), 1))
        active, states = np.array([each.active for each in own]), np.ones((len(ARENAS), 1))
        rollout = remover.without_waits(Rollout.of(own, slice(None), actions, actions, states), active, active, states)
        finals = dict(zip(map(tuple, rollout.truncations.tolist()), rollout.final_observations["step"], strict=True))
        for row, agent in np.argwhere(rollout.is_valid).tolist():
            step, following = rollout.observations["step"][row : row + 2, agent]
            assert rollout.actions[row, agent, 0] == step
            if rollout.has_ended[row, agent]:
                following = ("cut", finals[row, agent]) if (row, agent) in finals else "terminated"
            found[agent].append(
                [step, pytest.approx(rollout.rewards[row, agent]), rollout.durations[row, agent], following]
            )
    return found


@given(st.integers(0, 2**32 - 1), st.sampled_from([0.1, 0.6, 0.97]), st.booleans())
@settings(derandomize=True, deadline=None)
def test_rewards_and_endings_go_to_the_last_decision_across_rollouts(seed, share_active, is_lock_step):
    random, batches, agents = np.random.default_rng(seed), [], len(ARENAS)
    for step in range(STEPS * ROLLOUTS + 1):
        ending, seen = random.choice(3, agents, p=[0.8, 0.1, 0.1]), {"step": np.full(agents, step)}
        ended, rewards = np.flatnonzero(ending), random.integers(9, size=agents).astype(np.float32)
        finals, active = {"step": seen["step"][ended]}, random.random(agents) < share_active
        batches.append(Batch(seen, None, rewards, ending == 1, ending == 2, active, ended, finals, []))
    assert decisions_in_rollouts(batches, is_lock_step) == [
        decisions_by_loop(batches, agent, is_lock_step) for agent in range(agents)
    ]


def test_an_agent_that_falls_values_the_later_reward_of_its_team_as_one_that_stays_does():
    batches, nothing = [], np.zeros(4, bool)
    for step in range(11):
        is_last = np.full(4, step == 10)
        seen, active = {"step": np.full(4, step)}, np.array([step == 0, True, True, True])
        batches.append(
            Batch(seen, None, np.float32(is_last), is_last, nothing, active, np.flatnonzero(is_last), {}, [])
        )
    fallen, standing, *_ = decisions_in_rollouts(batches)
    assert fallen == [[0, GAMMA**9, 10, "terminated"]]
    assert [each[1:3] for each in standing] == [[0, 1]] * 9 + [[1, 1]]
