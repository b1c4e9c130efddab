"""What agents saw, did and earned while a policy played."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tfue.rl import Batch
from tfue.rl.episodes import Episode
from tfue.rl.layout import Array
from tfue.training.matchmaking import Match

_BY_STEP = ("masks", "actions", "memories", "rewards", "durations", "is_valid", "has_ended")


@dataclass(frozen=True, eq=False)
class Rollout:
    """Arrays are [steps, agents, ...]. Each agent's decisions follow one another, without the steps that it sat out."""

    observations: dict[str, Array]  # with one step more: an agent's last decision is followed by where it then stood
    masks: Array
    actions: Array  # as they were sampled: the boxes before scaling and clipping, then the branches
    memories: Array  # after each decision
    rewards: Array
    durations: Array  # how many times what follows a decision is discounted: 1, unless its agent sat out rounds
    is_valid: Array  # False after an agent's last decision
    has_ended: Array
    first_state: Array  # [agents, state_size], before the first decision
    truncations: Array  # [n, 2]: the step and the agent of each ending by a time limit
    final_observations: dict[str, Array]  # [n, ...], of those endings

    @staticmethod
    def of(batches: list[Batch], rows: slice | Array, actions: Array, memories: Array, first_state: Array) -> "Rollout":
        """Of some rows of one group, waits included. `batches` are those before the first step and after each."""

        def column(name: str) -> Array:
            return np.array([getattr(batch, name) for batch in batches])[:, rows]

        truncated = column("truncated")[1:]
        is_own = np.zeros(len(batches[0].active), bool)
        is_own[rows] = True
        endings = [
            (batches[step + 1], batches[step + 1].truncated & is_own) for step in np.flatnonzero(truncated.any(1))
        ]
        fields = batches[0].observations
        return Rollout(
            observations={name: np.array([batch.observations[name][rows] for batch in batches]) for name in fields},
            masks=np.empty((*truncated.shape, 0), bool) if batches[0].masks is None else column("masks")[:-1],
            actions=actions,
            memories=memories,
            rewards=column("rewards")[1:],
            durations=np.ones(truncated.shape, np.float32),
            is_valid=np.ones(truncated.shape, bool),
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
    episodes: list[Episode]  # of the agents that learn
    matches: list[Match]  # in self-play
