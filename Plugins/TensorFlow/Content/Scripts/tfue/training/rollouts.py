"""What agents saw, did and earned while a policy played."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tfue.rl import Batch
from tfue.rl.episodes import Episode
from tfue.rl.layout import Array

_BY_STEP = ("masks", "actions", "memories", "rewards", "is_valid", "has_ended")


@dataclass(frozen=True, eq=False)
class Rollout:
    """Arrays are [steps, agents, ...]. Each agent's decisions follow one another, without the steps that it sat out."""

    observations: dict[str, Array]  # with one step more: an agent's last decision is followed by where it then stood
    masks: Array
    actions: Array  # as they were sampled: the boxes before scaling and clipping, then the branches
    memories: Array  # after each decision
    rewards: Array
    is_valid: Array  # False after an agent's last decision
    has_ended: Array
    first_state: Array  # [agents, state_size], before the first decision
    truncations: Array  # [n, 2]: the step and the agent of each ending by a time limit
    final_observations: dict[str, Array]  # [n, ...], of those endings

    @staticmethod
    def of(batches: list[Batch], rows: slice | Array, actions: Array, memories: Array, first_state: Array) -> "Rollout":
        """Of some rows of one group. `batches` are those before the first step and after each."""

        def column(name: str) -> Array:
            return np.array([getattr(batch, name) for batch in batches])[:, rows]

        truncated, active = column("truncated")[1:], column("active")
        is_own = np.zeros(len(batches[0].active), bool)
        is_own[rows] = True
        endings = [
            (batches[step + 1], batches[step + 1].truncated & is_own) for step in np.flatnonzero(truncated.any(1))
        ]
        fields = batches[0].observations
        rollout = Rollout(
            observations={name: np.array([batch.observations[name][rows] for batch in batches]) for name in fields},
            masks=np.empty((*truncated.shape, 0), bool) if batches[0].masks is None else column("masks")[:-1],
            actions=actions,
            memories=memories,
            rewards=column("rewards")[1:],
            is_valid=active[:-1],
            has_ended=column("terminated")[1:] | truncated,
            first_state=first_state,
            truncations=np.argwhere(truncated),
            final_observations={
                name: np.concatenate(
                    [like[:0], *(batch.final_observations[name][own[batch.ended]] for batch, own in endings)]
                )
                for name, like in fields.items()
            },
        )
        return rollout if active.all() else _without_waits(rollout, active)

    @staticmethod
    def joined(parts: Sequence["Rollout"]) -> "Rollout":
        """The agents of all, side by side."""
        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum([0, *(len(part.first_state) for part in parts[:-1])])
        fields = parts[0].observations
        return Rollout(
            observations={name: np.concatenate([part.observations[name] for part in parts], 1) for name in fields},
            first_state=np.concatenate([part.first_state for part in parts]),
            truncations=np.concatenate(
                [part.truncations + np.array([0, at]) for part, at in zip(parts, offsets, strict=True)]
            ),
            final_observations={
                name: np.concatenate([part.final_observations[name] for part in parts]) for name in fields
            },
            **{name: np.concatenate([getattr(part, name) for part in parts], 1) for name in _BY_STEP},
        )


class Experience(NamedTuple):
    rollouts: dict[str, list[Rollout]]  # by the name of their policy
    episodes: list[Episode]


def _without_waits(raw: Rollout, active: Array) -> Rollout:
    """Drops the steps in which an agent waited, for its turn or for its arena to end.

    What it earns while it waits, and an ending that comes then, belong to its last decision in that episode.
    """
    steps, agents = np.arange(len(raw.rewards))[:, None], np.arange(len(raw.first_state))
    decision = np.cumsum(raw.is_valid, axis=0) - 1  # the number of each agent's latest
    decided_at = np.maximum.accumulate(np.where(raw.is_valid, steps, -1))
    ended_at = np.maximum.accumulate(np.where(raw.has_ended, steps, -1))
    is_credited = decided_at > np.vstack([np.full(len(agents), -1), ended_at[:-1]])
    places = decision[is_credited], np.nonzero(is_credited)[1]
    rewards, has_ended = np.zeros_like(raw.rewards), np.zeros_like(raw.has_ended)
    np.add.at(rewards, places, raw.rewards[is_credited])
    np.logical_or.at(has_ended, places, raw.has_ended[is_credited])

    # A last decision whose outcome is still open only supplies the observation that follows the one before.
    is_open = ~active[-1] & ~has_ended[decision[-1], agents]
    is_valid = steps < decision[-1] + 1 - is_open
    order, all_order = (np.argsort(~each, axis=0, kind="stable") for each in (raw.is_valid, active))
    is_kept = is_credited[tuple(raw.truncations.T)]
    truncated_at, truncated_agents = raw.truncations[is_kept].T
    return Rollout(
        observations={name: each[all_order, agents] for name, each in raw.observations.items()},
        masks=raw.masks[order, agents],
        actions=raw.actions[order, agents],
        memories=raw.memories[order, agents],
        rewards=rewards * is_valid,
        is_valid=is_valid,
        has_ended=has_ended,
        first_state=raw.first_state * ~(raw.has_ended & (decision < 0)).any(axis=0)[:, None],
        truncations=np.column_stack([decision[truncated_at, truncated_agents], truncated_agents]),
        final_observations={name: each[is_kept] for name, each in raw.final_observations.items()},
    )
