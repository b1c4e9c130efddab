"""A policy as an ONNX graph. Rollouts, evaluation and the shipped game all act through this."""

import math

import numpy as np

from tfue.policy.graph_builder import FLOAT, GraphBuilder
from tfue.policy.layout import PolicyLayout, picture_scale
from tfue.policy.metadata import Signature
from tfue.policy.network import ABSENT_SCORE, OBSERVATION_LIMIT, Attention, Gru, Layer, Policy
from tfue.rl.layout import Array, Field


def add_policy(graph: GraphBuilder, policy: Policy, signature: Signature, *, with_samples: bool = False) -> None:
    """Adds the policy with the inputs and outputs that docs/reference/policy-format.md lists.

    `with_samples` adds the output `samples`, which a learner needs: the boxes before they are scaled and clipped,
    then the choice of each branch.
    """
    layout, prefix, rows = policy.layout, signature.prefix, f"{signature.prefix}agents"
    names = signature.observations
    fields = {each.name: graph.input(names[each.name], each.dtype, each.shape, rows) for each in layout.observations}
    masks = graph.input(f"{prefix}masks", bool, (layout.mask_size,), rows) if layout.mask_size else ""
    state = graph.input(f"{prefix}state", np.float32, (policy.state_size,), rows) if policy.state_size else ""
    noise = ""
    if signature.has_noise:
        noise = graph.input(f"{prefix}noise", np.float32, (layout.output_size,), f"{prefix}noise_rows")
        graph.default(noise, np.zeros((1, layout.output_size), np.float32))

    features, vector, next_state = _features(graph, policy, fields, state)
    if policy.memory:
        start = policy.state_size - policy.memory_size
        memory = graph.columns(state, start, policy.state_size) if start else state
        next_state.append(_remember(graph, policy.memory, features, memory))
        features = graph.joined([features, next_state[-1]])
    hidden = _through(graph, features, policy.hidden)
    outputs = _through(graph, hidden, [policy.head])
    if policy.board:
        outputs = graph("Add", outputs, _board_logits(graph, policy.board, vector))
    actions, samples = _choose(graph, policy, hidden, outputs, masks, noise)

    graph.output(f"{prefix}actions", actions, layout.action_size, rows)
    if next_state:
        graph.output(f"{prefix}next_state", graph.joined(next_state), policy.state_size, rows)
    if with_samples:
        graph.output(f"{prefix}samples", graph.joined(samples), layout.action_size, rows)


def _features(graph: GraphBuilder, policy: Policy, fields: dict[str, str], state: str) -> tuple[str, str, list[str]]:
    """The features, the normalised vector, and the parts of the next state that hold frames."""
    layout = policy.layout

    def floats(field: Field) -> str:
        return fields[field.name] if field.dtype == np.float32 else graph("Cast", fields[field.name], to=FLOAT)

    parts = [_flat(graph, field, floats(field)) for field in layout.vector_fields]
    frames = [graph.joined(parts) if parts else "", *map(floats, layout.pictures)]
    (vector, *pictures), history = _stacked(graph, policy, frames, state) if policy.frames > 1 else (frames, [])
    vector = vector and _normalised(graph, vector, policy.mean, policy.std)

    features = [
        _encode(graph, encoder, field, picture)
        for field, picture, encoder in zip(layout.pictures, pictures, policy.encoders, strict=True)
    ]
    for field, attention in zip(layout.entity_lists, policy.attention, strict=True):
        features += _attend(graph, attention, field, floats(field), vector)
    return graph.joined([*features, vector] if vector else features), vector, history


def _flat(graph: GraphBuilder, field: Field, values: str) -> str:
    """One row for each agent, with discrete values one-hot."""
    values = values if len(field.shape) == 1 else graph("Reshape", values, [-1, field.size])
    if not field.choices:
        return values
    spread = graph("Gather", values, np.repeat(np.arange(field.size), field.choices), axis=1)
    numbers = np.concatenate([np.arange(count, dtype=np.float32) for count in field.choices])
    if field.starts:
        numbers += np.repeat(field.starts, field.choices)
    return graph("Cast", graph("Equal", spread, numbers), to=FLOAT)


def _normalised(graph: GraphBuilder, values: str, mean: Array | None, std: Array | None) -> str:
    if mean is None:
        return values
    return graph("Clip", graph("Div", graph("Sub", values, mean), std), -OBSERVATION_LIMIT, OBSERVATION_LIMIT)


def _stacked(graph: GraphBuilder, policy: Policy, frames: list[str], state: str) -> tuple[list[str], list[str]]:
    """As FrameStack does. Gives the stacks, and the next state: 1 for an episode under way, then the newer frames."""
    flag = graph.columns(state, 0, 1)
    has_started = graph("Greater", flag, 0.0)
    stacks: list[str] = []
    history, start = [graph("Max", flag, 1.0)], 1
    for frame, shape in zip(frames, policy.layout.history_shapes(policy.frames), strict=True):
        if not frame:
            stacks.append(frame)
            continue
        size, width = math.prod(shape), shape[-1] // (policy.frames - 1)
        repeated = graph("Flatten", graph("Concat", *[frame] * (policy.frames - 1), axis=-1))
        earlier = graph("Where", has_started, graph.columns(state, start, start + size), repeated)
        stacks.append(graph("Concat", graph("Reshape", earlier, [-1, *shape]), frame, axis=-1))
        history.append(graph("Flatten", graph.columns(stacks[-1], width, width * policy.frames)))
        start += size
    return stacks, history


def _encode(graph: GraphBuilder, encoder: list[Layer], field: Field, pictures: str) -> str:
    """ONNX wants channels first. Rather than reorder every pixel, the first convolution reads each row of the picture,
    channels and all, as one long row of a single channel. Its weights also do the scaling.
    """
    first, *rest = encoder
    (height, width, _), (filters, channels, kernel_height, _) = field.shape, first.weight.shape
    long_rows = graph("Reshape", pictures, [-1, 1, height, width * channels])
    kernel = first.weight.transpose(0, 2, 3, 1).reshape(filters, 1, kernel_height, -1) * picture_scale(field)
    strides, pads = [first.stride, first.stride * channels], [0, 0, first.padding[0], first.padding[1] * channels]
    value = _activated(graph, graph("Conv", long_rows, kernel, first.bias, strides=strides, pads=pads), first)
    value = _through(graph, value, [layer for layer in rest if layer.stride])
    return _through(graph, graph("Flatten", value), [layer for layer in rest if not layer.stride])


def _attend(graph: GraphBuilder, attention: Attention, field: Field, rows: str, vector: str) -> list[str]:
    def dense(value: str, layer: Layer) -> str:
        return graph("Add", graph("MatMul", value, layer.weight), layer.bias)

    (capacity, width), (features, heads) = field.shape, attention.scores.weight.shape
    present = graph.columns(rows, 0, 1)
    values = _normalised(graph, graph.columns(rows, 1, width), attention.mean, attention.std)
    own, of_vector = np.split(attention.embedding.weight, [width - 1])
    embedded = dense(values, Layer(own, attention.embedding.bias))
    if vector:
        embedded = graph("Add", embedded, graph("Unsqueeze", graph("MatMul", vector, of_vector), [1]))
    hidden = graph("Relu", dense(graph("Relu", embedded), attention.hidden))
    scores = graph("Where", graph("Greater", present, 0.0), dense(hidden, attention.scores), ABSENT_SCORE)
    weights = graph("Unsqueeze", graph("Mul", graph("Softmax", scores, axis=1), present), [3])
    shares = graph("Mul", graph("Reshape", hidden, [-1, capacity, heads, features // heads]), weights)
    fullness = graph("Mul", graph("ReduceSum", present, [1], keepdims=0), 1 / capacity)
    return [graph("Flatten", graph("ReduceSum", shares, [1])), fullness]


def _board_logits(graph: GraphBuilder, layers: list[Layer], vector: str) -> str:
    dense, *of_cell, moves = layers
    cells = graph("Reshape", _through(graph, vector, [dense]), [-1, len(of_cell[0].weight)])
    return _through(graph, graph("Reshape", _through(graph, cells, of_cell), [-1, len(moves.weight)]), [moves])


def _remember(graph: GraphBuilder, gru: Gru, features: str, memory: str) -> str:
    both = graph.joined([features, memory])
    recalled = graph("Mul", _through(graph, both, [gru.reset]), memory)
    candidate = _through(graph, graph.joined([features, recalled]), [gru.candidate])
    return graph("Add", candidate, graph("Mul", _through(graph, both, [gru.keep]), graph("Sub", memory, candidate)))


def _through(graph: GraphBuilder, value: str, layers: list[Layer]) -> str:
    for layer in layers:
        if layer.stride:
            sizes = {"strides": [layer.stride] * 2, "pads": [0, 0, *layer.padding]}
            value = graph("Conv", value, layer.weight, layer.bias, **sizes)
        else:
            value = graph("Gemm", value, layer.weight, layer.bias)
        value = _activated(graph, value, layer)
    return value


def _activated(graph: GraphBuilder, value: str, layer: Layer) -> str:
    if layer.activation:
        value = graph(layer.activation.capitalize(), value)
    return graph("Clip", value, *map(float, layer.limits)) if layer.limits else value


def _choose(
    graph: GraphBuilder, policy: Policy, hidden: str, outputs: str, masks: str, noise: str
) -> tuple[str, list[str]]:
    """The game's final, bounded rows, and the parts of the samples. Zero noise gives the likeliest actions."""
    layout = policy.layout

    def columns(value: str, start: int, stop: int) -> str:
        return value if stop - start == layout.output_size else graph.columns(value, start, stop)

    samples, actions = [], []
    if layout.box_size:
        sample = columns(outputs, 0, layout.box_size)
        if noise and policy.log_std:
            is_fixed = not (policy.log_std.weight.any() or policy.log_std.limits)
            spread = graph("Exp", policy.log_std.bias if is_fixed else _through(graph, hidden, [policy.log_std]))
            sample = graph("Add", sample, graph("Mul", spread, columns(noise, 0, layout.box_size)))
        centre, reach, low, high = map(_one_if_alike, (*layout.centre_and_reach, layout.low, layout.high))
        scaled = graph("Add", graph("Mul", graph("Tanh", sample) if policy.is_squashed else sample, reach), centre)
        if layout.is_whole.any():
            scaled = graph("Where", layout.is_whole, graph("Round", scaled), scaled)
        samples.append(sample)
        actions.append(graph("Min", graph("Max", scaled, low), high))
    if layout.choices:
        scores = columns(graph("Add", outputs, noise) if noise else outputs, layout.box_size, layout.output_size)
        samples.append(_best_allowed(graph, layout, scores, masks))
        actions.append(samples[-1])

    ordered = graph.joined(actions)
    if len(actions) > 1:
        ordered = graph("Gather", ordered, layout.action_order, axis=1)
    if layout.action_starts is not None:
        ordered = graph("Add", ordered, layout.action_starts)
    # ArgMax and clipping would turn NaN and infinity into a plausible action.
    zero_or_nan = graph("ReduceSum", graph("Sub", outputs, outputs), [1])
    return graph("Add", ordered, zero_or_nan), samples


def _one_if_alike(values: Array) -> Array:
    """ONNX Runtime applies a scalar to the whole batch at once, but a row to one agent at a time."""
    return values[:1] if (values == values[0]).all() else values


def _best_allowed(graph: GraphBuilder, layout: PolicyLayout, scores: str, masks: str) -> str:
    scores = graph("Reshape", scores, [-1, *layout.exists.shape])
    if masks:
        column = np.maximum(np.cumsum(layout.is_maskable) - 1, 0).reshape(layout.exists.shape)
        allowed = graph("Or", graph("Gather", masks, column, axis=1), ~layout.is_maskable)
        scores = graph("Where", allowed, scores, -np.inf)
    if not layout.exists.all():
        scores = graph("Where", layout.exists, scores, -np.inf)
    return graph("Cast", graph("ArgMax", scores, axis=2, keepdims=0), to=FLOAT)
