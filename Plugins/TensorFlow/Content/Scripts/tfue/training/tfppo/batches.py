"""Lays a rollout out as rows for the network, and deals those into minibatches."""

import math

import numpy as np

from tfue.policy.frame_stack import FrameStack
from tfue.policy.layout import Inputs, PolicyLayout, joined_inputs
from tfue.rl.layout import Array
from tfue.training.rollouts import Rollout
from tfue.training.tfppo.network import Seen
from tfue.training.tfppo.update import Decisions, Hyperparameters


def decisions_of(rollout: Rollout, layout: PolicyLayout, frames: int) -> Decisions:
    """A row for each step and agent, then for where each agent stood at the end, then for each truncation.

    Only the first kind has real actions. The others are there for their values. Nothing is normalised yet.
    """
    (steps, agents), size = rollout.is_valid.shape, rollout.memories.shape[2]
    rows = (steps + 1) * agents + len(rollout.truncations)
    first_memory = rollout.first_state[:, rollout.first_state.shape[1] - size :]
    memory = np.concatenate([first_memory, *rollout.memories, rollout.memories[tuple(rollout.truncations.T)]])
    is_first = padded(np.concatenate([np.zeros(agents, bool), rollout.has_ended.ravel()]), rows)
    masks = np.ones((rows, layout.mask_size), bool)
    masks[: steps * agents] = rollout.masks.reshape(steps * agents, layout.mask_size)
    actions = padded(rollout.actions.reshape(steps * agents, -1), rows)
    return Decisions(Seen(_stacked_inputs(rollout, layout, frames), memory, is_first), layout.allowed(masks), actions)


def rows_in_use(rollout: Rollout) -> Array | None:
    """The rows of `decisions_of` that hold a decision, or what followed one. None if that is all of them."""
    if rollout.is_valid.all():
        return None
    first = np.ones(rollout.is_valid.shape[1], bool)
    return np.flatnonzero(np.concatenate([first, rollout.is_valid.ravel(), np.ones(len(rollout.truncations), bool)]))


def _stacked_inputs(rollout: Rollout, layout: PolicyLayout, frames: int) -> Inputs:
    if frames == 1:
        inputs = layout.inputs({name: each.reshape(-1, *each.shape[2:]) for name, each in rollout.observations.items()})
        if not len(rollout.truncations):
            return inputs
        return joined_inputs([inputs, layout.inputs(rollout.final_observations)])

    stack, stacks, finals = FrameStack(layout, frames, rollout.first_state), [], []
    steps, agents = rollout.truncations.T
    for step in range(len(rollout.rewards) + 1):
        if len(which := np.flatnonzero(steps == step - 1)):
            final = layout.inputs({name: each[which] for name, each in rollout.final_observations.items()})
            stacked = stack.peek(final, agents[which])
            finals += [(place, _row(stacked, index)) for index, place in enumerate(which.tolist())]
        if step:
            stack.reset(rollout.has_ended[step - 1])
        stacks.append(stack.push(layout.inputs({name: each[step] for name, each in rollout.observations.items()})))
    return joined_inputs(stacks + [inputs for _, inputs in sorted(finals, key=lambda pair: pair[0])])


def _row(inputs: Inputs, index: int) -> Inputs:
    row = slice(index, index + 1)
    return Inputs(
        inputs.vector[row], tuple(each[row] for each in inputs.pictures), tuple(each[row] for each in inputs.entities)
    )


def minibatches_of(
    is_valid: Array, most_agents: int, length: int, given: Hyperparameters, random: np.random.Generator
) -> tuple[Array, Array]:
    """Every epoch's sequences in a new order, as [minibatches, length, sequences] of rows or -1, and their number.

    The array has room for `most_agents`, so that its shape stays the same from one rollout to the next.
    """
    steps, agents = is_valid.shape
    spans = math.ceil(steps / length)
    rows = padded(np.where(is_valid, np.arange(is_valid.size).reshape(steps, agents), -1), spans * length, -1)
    sequences = rows.reshape(spans, length, agents).transpose(0, 2, 1).reshape(-1, length).astype(np.int32)
    sequences = sequences[sequences[:, 0] >= 0]

    epochs, most_sequences = given.n_epochs, spans * most_agents
    in_minibatch = min(given.batch_size // length, most_sequences)
    in_epoch = math.ceil(len(sequences) / in_minibatch)
    shuffles = random.permuted(np.tile(np.arange(len(sequences)), (epochs, 1)), axis=1)
    by_epoch = np.full((epochs, in_epoch * in_minibatch, length), -1, np.int32)
    by_epoch[:, : len(sequences)] = sequences[shuffles]
    minibatches = by_epoch.reshape(-1, in_minibatch, length).transpose(0, 2, 1)
    most_minibatches = epochs * math.ceil(most_sequences / in_minibatch)
    return padded(minibatches, most_minibatches), np.array(len(minibatches), np.int32)


def padded(array: Array, rows: int, value: int = 0) -> Array:
    if len(array) == rows:
        return array
    return np.concatenate([array, np.full((rows - len(array), *array.shape[1:]), value, array.dtype)])
