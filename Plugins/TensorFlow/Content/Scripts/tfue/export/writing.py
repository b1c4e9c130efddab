"""Turns a checkpoint into a policy file, and checks it against the learner before it is written."""

from pathlib import Path

import numpy as np

from tfue.checkpoints.checkpoint import Checkpoint
from tfue.errors import TfueError
from tfue.outputs import replacing
from tfue.policy.actor import Actor
from tfue.policy.file import PolicyFile
from tfue.policy.layout import PolicyLayout
from tfue.policy.metadata import Description, Signature
from tfue.policy.probe import probe_steps
from tfue.rl.layout import Array

_TOLERANCE = 1e-3  # of an action's reach
_NEAR_TIES = 0.02  # the share of choices that rounding may tip


def export(checkpoint: Checkpoint, output: Path) -> Description:
    """Writes the checkpoint's policies to `output`, and returns what the file says about itself."""
    content = checkpoint.policy_file_content()
    written = PolicyFile(output, content)
    assert written.description
    for signature in written.description.signatures:
        _check(written, signature, checkpoint.answers[signature.spec.name])
    with replacing(output) as stream:
        stream.write(content)
    return written.description


def _check(written: PolicyFile, signature: Signature, answers: Array) -> None:
    layout = signature.spec.layout
    steps = probe_steps(layout, has_state=signature.state_size > 0)
    agents = len(answers) // len(steps)
    actor = Actor(written, signature, agents)
    masks = np.ones((agents, layout.mask_size), bool) if layout.mask_size else None
    actions = np.concatenate([actor.act(observations, masks) for observations in steps])
    policy = f"The exported policy '{signature.spec.name}'"
    if not np.isfinite(actions).all():
        raise TfueError(f"{policy} gives NaN, so nothing was written. Export an earlier checkpoint.")
    if not _agree(layout, actions, answers):
        raise TfueError(f"{policy} would not act as the learner did, so nothing was written.")


def _agree(layout: PolicyLayout, actions: Array, answers: Array) -> bool:
    ours, theirs = (each[:, np.argsort(layout.action_order)] for each in (actions, answers))
    boxes, reach = layout.box_size, layout.centre_and_reach[1]
    allowed = _TOLERANCE * reach + 0.5 * layout.is_whole  # the learner's own answers are not rounded
    if not np.isclose(ours[:, :boxes], theirs[:, :boxes], rtol=_TOLERANCE, atol=allowed).all():
        return False
    return not layout.choices or np.mean(ours[:, boxes:] != theirs[:, boxes:]) <= _NEAR_TIES
