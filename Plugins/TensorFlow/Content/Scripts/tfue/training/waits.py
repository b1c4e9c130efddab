"""Credit for agents that do not decide on every step: they wait for a turn, for an action to finish, or to respawn.

All that an agent earns while it waits, and an ending that comes then, belong to its last decision. The wait is
discounted by the round. Where agents in play decide on every step, each step is a round. Elsewhere a round of an arena
lasts until one of these agents decides for a second time, so that a turn costs one discount however long it takes.
Either way an agent that has fallen is discounted as its team-mates are. Otherwise falling would pay.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from tfue.rl.layout import Array
from tfue.training.rollouts import Rollout


class OpenDecisions(NamedTuple):
    """Those whose agents were still waiting when a rollout ended. Each array has a row for each."""

    agents: Array
    observations: dict[str, Array]
    masks: Array
    actions: Array
    rewards: Array  # so far, discounted
    rounds: Array  # in which they were made
    states: Array  # before them


class WaitRemover:
    """Takes one set of agents' rollouts in turn. A decision appears in the rollout in which its outcome is known."""

    def __init__(self, arenas: Array, gamma: float, *, is_lock_step: bool = False) -> None:
        """`arenas` holds each agent's. `is_lock_step` makes every step a round."""
        self._arenas, self._gamma, self._is_lock_step = arenas, gamma, is_lock_step
        self._round = np.zeros(len(arenas), int)
        self._has_decided = np.zeros(len(arenas), bool)  # in this round
        self.open: OpenDecisions | None = None

    def without_waits(self, raw: Rollout, is_recorded: Array, active: Array, last_states: Array) -> Rollout:
        """Keeps only the decisions of a rollout that has a row for every step of the game. It may change `raw`.

        Args:
            raw: from `Rollout.of`.
            is_recorded: [steps + 1, agents], whether the agent decides there with the learning policy.
            active: the same, with any policy.
            last_states: each agent's state before its latest decision.
        """
        if is_recorded.all():
            self._has_decided[:] = True
            self.open = None
            return raw
        rounds, is_recorded = self._rounds(active[:-1]), is_recorded.copy()
        decided_in = rounds.copy()
        earlier_rewards = np.zeros_like(raw.rewards[0])
        if carried := self.open:  # their agents wait in the first step, so its row is free for them
            own = carried.agents
            for name, each in raw.observations.items():
                each[0, own] = carried.observations[name]
            raw.masks[0, own], raw.actions[0, own] = carried.masks, carried.actions
            is_recorded[0, own], decided_in[0, own], earlier_rewards[own] = True, carried.rounds, carried.rewards
            raw = dataclasses.replace(raw, first_state=raw.first_state.copy())
            raw.first_state[own] = carried.states

        decides = is_recorded[:-1]
        steps, agents = np.arange(len(decides))[:, None], np.arange(decides.shape[1])
        decision = np.cumsum(decides, axis=0) - 1  # the number of each agent's latest
        decided_at = np.maximum.accumulate(np.where(decides, steps, -1))
        ended_at = np.maximum.accumulate(np.where(raw.has_ended, steps, -1))
        is_credited = decided_at > np.vstack([np.full(len(agents), -1), ended_at[:-1]])
        places = decision[is_credited], np.nonzero(is_credited)[1]
        waited = (rounds - decided_in[decided_at, agents])[is_credited]
        rewards, has_ended = np.zeros_like(raw.rewards), np.zeros_like(raw.has_ended)
        rewards[0] = earlier_rewards
        np.add.at(rewards, places, (raw.rewards[is_credited] * self._gamma**waited).astype(rewards.dtype))
        np.logical_or.at(has_ended, places, raw.has_ended[is_credited])

        # A decision lasts until the round of the next, or through the round of the ending.
        next_rounds = np.vstack([rounds[1:], self._next_round(active[-1])])
        until = np.where(raw.has_ended, rounds + 1, next_rounds)
        durations = np.ones_like(raw.durations)
        np.maximum.at(durations, places, (until - decided_in[decided_at, agents])[is_credited].astype(durations.dtype))

        # An open decision supplies the observation that follows the one before, and is learned from later.
        is_open = ~is_recorded[-1] & is_credited[-1] & ~raw.has_ended[-1]
        latest = decided_at[-1, is_open], agents[is_open]
        self.open = OpenDecisions(
            agents[is_open],
            {name: each[latest] for name, each in raw.observations.items()},
            raw.masks[latest],
            raw.actions[latest],
            rewards[decision[-1, is_open], agents[is_open]],
            decided_in[latest],
            last_states[is_open],
        )

        is_valid = steps < decision[-1] + 1 - is_open
        order, all_order = (np.argsort(~each, axis=0, kind="stable") for each in (decides, is_recorded))
        is_kept = is_credited[tuple(raw.truncations.T)]
        truncated_at, truncated_agents = raw.truncations[is_kept].T
        return Rollout(
            observations={name: each[all_order, agents] for name, each in raw.observations.items()},
            masks=raw.masks[order, agents],
            actions=raw.actions[order, agents],
            memories=raw.memories[order, agents],
            rewards=rewards * is_valid,
            durations=durations,
            is_valid=is_valid,
            has_ended=has_ended,
            first_state=raw.first_state * ~(raw.has_ended & (decision < 0)).any(axis=0)[:, None],
            truncations=np.column_stack([decision[truncated_at, truncated_agents], truncated_agents]),
            final_observations={name: each[is_kept] for name, each in raw.final_observations.items()},
        )

    def _rounds(self, active: Array) -> Array:
        """The round of each step, for each agent."""
        rounds = np.empty(active.shape, int)
        for step, decides in enumerate(active):
            rounds[step] = self._next_round(decides)
            self._has_decided = decides | (self._has_decided & (rounds[step] == self._round))
            self._round = rounds[step]
        return rounds

    def _next_round(self, decides: Array) -> Array:
        if self._is_lock_step:
            return self._round + 1
        return self._round + (np.bincount(self._arenas, decides & self._has_decided) > 0)[self._arenas]
