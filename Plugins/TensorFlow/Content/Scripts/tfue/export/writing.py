"""Turns a checkpoint into a policy file, and checks it against the learner before it is written."""

import dataclasses
from pathlib import Path

import numpy as np
import onnx

from tfue.errors import TfueError
from tfue.export.format import Description, Network, Training, sealed
from tfue.export.reading import NetworkActor, PolicyFile
from tfue.rl import SAMPLE_WORLDS
from tfue.rl.layout import Array
from tfue.training.archive import replacing
from tfue.training.checkpoint import Checkpoint
from tfue.training.graph import Graph, add_policy
from tfue.training.layout import Layout
from tfue.training.policy import Policy
from tfue.training.probe import probe

_TOLERANCE = 1e-3  # of an action's reach
_NEAR_TIES = 0.02  # the share of choices that rounding may tip


def export(checkpoint: Checkpoint, output: Path) -> Description:
    description = describe(checkpoint)
    content = build(description, checkpoint.policies)
    written = PolicyFile(output, content)
    for network in description.networks:
        _check(written, network, checkpoint.answers[network.role.name])
    with replacing(output) as stream:
        stream.write(content)
    return description


def describe(checkpoint: Checkpoint) -> Description:
    cast, networks = checkpoint.cast, []
    for role in cast.roles:
        has_noise = bool(role.layout.choices or checkpoint.policies[role.name].log_std)
        networks.append(Network(role, f"{role.name}/" if len(cast.roles) > 1 else "", has_noise))
    training = Training.of(checkpoint)
    if training.env not in SAMPLE_WORLDS:  # a game's path or address is nothing to ship
        training = dataclasses.replace(training, env=None)
    return Description(networks, cast.ticks_per_step, cast.delta, training)


def build(description: Description, policies: dict[str, Policy]) -> bytes:
    graph, defaults = Graph(), []
    for network in description.networks:
        layout, prefix, names = network.role.layout, network.prefix, network.observations
        fields = {field.name: graph.input(names[field.name], field.dtype, field.shape) for field in layout.observations}
        masks = graph.input(f"{prefix}masks", bool, (layout.mask_size,)) if layout.mask_size else None
        noise = graph.input(f"{prefix}noise", np.float32, (layout.output_size,)) if network.has_noise else None
        actions, _ = add_policy(graph, policies[network.role.name], fields, masks, noise)
        graph.output(f"{prefix}actions", actions, len(layout.action_order))
        if noise:
            defaults.append(onnx.numpy_helper.from_array(np.zeros((1, layout.output_size), np.float32), noise))
    model = graph.model()
    model.graph.initializer.extend(defaults)  # so that a caller may leave the noise out
    # ONNX Runtime takes extents of one name to be equal, and shares buffers on the strength of it.
    for port in (*model.graph.input, *model.graph.output):
        prefix = max((each.prefix for each in description.networks if port.name.startswith(each.prefix)), key=len)
        port.type.tensor_type.shape.dim[0].dim_param = prefix + ("draws" if port.name == f"{prefix}noise" else "agents")
    return sealed(model, description)


def _check(written: PolicyFile, network: Network, answers: Array) -> None:
    layout = network.role.layout
    masks = np.ones((len(answers), layout.mask_size), bool) if layout.mask_size else None
    try:
        actions, _ = NetworkActor(written, network).act(probe(layout), masks)
    except TfueError as error:
        raise TfueError(f"{error} Nothing was written. Export an earlier checkpoint.") from None
    if not _agree(layout, actions, answers):
        raise TfueError(
            f"The exported policy '{network.role.name}' would not act as the learner did, so nothing was written."
        )


def _agree(layout: Layout, actions: Array, answers: Array) -> bool:
    ours, theirs = (each[:, np.argsort(layout.action_order)] for each in (actions, answers))
    boxes, reach = layout.box_size, layout.centre_and_reach[1]
    if not np.isclose(ours[:, :boxes], theirs[:, :boxes], rtol=_TOLERANCE, atol=_TOLERANCE * reach).all():
        return False
    return not layout.choices or np.mean(ours[:, boxes:] != theirs[:, boxes:]) <= _NEAR_TIES
