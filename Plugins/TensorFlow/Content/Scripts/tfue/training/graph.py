"""A policy as an ONNX graph. Rollouts, evaluation and exported files all act through this."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tfue.rl.layout import Array, Field
from tfue.training.layout import Layout, picture_scale
from tfue.training.policy import OBSERVATION_LIMIT, Layer, Policy

OPSET = 15
IR_VERSION = 8
_FLOAT = onnx.TensorProto.FLOAT


class Graph:
    """Collects nodes. An operand is a value's name, or a constant: integers as int64, numbers as float32."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="policy")

    def input(self, name: str, dtype: Any, shape: tuple[int, ...]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, element, ["agents", *shape]))
        return name

    def output(self, name: str, value: str, width: int) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, _FLOAT, ["agents", width]))

    def __call__(self, operator: str, *operands: Any, **attributes: Any) -> str:
        name = f"{operator}.{len(self._graph.node)}"
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        self._graph.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def joined(self, parts: list[str]) -> str:
        return parts[0] if len(parts) == 1 else self("Concat", *parts, axis=1)

    def model(self) -> onnx.ModelProto:
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(self._graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="tfue")

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype({"f": np.float32, "i": np.int64}.get(array.dtype.kind, array.dtype))
        name = f"constant.{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def add_policy(
    graph: Graph, policy: Policy, observations: dict[str, str], masks: str | None, noise: str | None
) -> tuple[str, str]:
    """Adds the policy between the given values, and returns (actions, draws).

    `noise` is [agents, output_size]: standard normal for boxes, then Gumbel for logits. With zeros or None, the
    actions are the likeliest. Actions are final, bounded rows for the game; a row is NaN if the network's output
    was not finite. Draws are what a learner needs: the boxes before scaling and clipping, then the branches.
    """
    layout = policy.layout
    hidden = _through(graph, _features(graph, policy, observations), policy.hidden)
    outputs = _through(graph, hidden, [policy.head])

    def columns(value: str, start: int, stop: int) -> str:
        return value if stop - start == layout.output_size else graph("Slice", value, [start], [stop], [1])

    draws, actions = [], []
    if layout.box_size:
        draw = columns(outputs, 0, layout.box_size)
        if noise and policy.log_std:
            is_fixed = not (policy.log_std.weight.any() or policy.log_std.limits)
            spread = graph("Exp", policy.log_std.bias if is_fixed else _through(graph, hidden, [policy.log_std]))
            draw = graph("Add", draw, graph("Mul", spread, columns(noise, 0, layout.box_size)))
        centre, reach, low, high = map(_one_if_alike, (*layout.centre_and_reach, layout.low, layout.high))
        scaled = graph("Add", graph("Mul", graph("Tanh", draw) if policy.is_squashed else draw, reach), centre)
        draws.append(draw)
        actions.append(graph("Min", graph("Max", scaled, low), high))
    if layout.choices:
        scores = columns(graph("Add", outputs, noise) if noise else outputs, layout.box_size, layout.output_size)
        draws.append(_best_allowed(graph, layout, scores, masks))
        actions.append(draws[-1])

    ordered = graph.joined(actions)
    if len(actions) > 1:
        ordered = graph("Gather", ordered, layout.action_order, axis=1)
    # ArgMax and clipping would turn NaN and infinity into a plausible action.
    zero_or_nan = graph("ReduceSum", graph("Sub", outputs, outputs), [1])
    return graph("Add", ordered, zero_or_nan), graph.joined(draws)


def acting_model(policy: Policy) -> bytes:
    """For an Actor: takes `obs.FIELD`, `masks` if the agent has any, and `noise`; gives `actions` and `draws`."""
    layout, graph = policy.layout, Graph()
    fields = {field.name: graph.input(f"obs.{field.name}", field.dtype, field.shape) for field in layout.observations}
    masks = graph.input("masks", bool, (layout.mask_size,)) if layout.mask_size else None
    noise = graph.input("noise", np.float32, (layout.output_size,))
    for name, value in zip(("actions", "draws"), add_policy(graph, policy, fields, masks, noise), strict=True):
        graph.output(name, value, len(layout.action_order))
    return graph.model().SerializeToString()


def _one_if_alike(values: Array) -> Array:
    """ONNX Runtime applies a scalar to the whole batch at once, but a row to one agent at a time."""
    return values[:1] if (values == values[0]).all() else values


def _features(graph: Graph, policy: Policy, observations: dict[str, str]) -> str:
    def floats(field: Field) -> str:
        value = observations[field.name]
        return value if field.dtype == np.float32 else graph("Cast", value, to=_FLOAT)

    features = []
    for field, encoder in zip(policy.layout.pictures, policy.encoders, strict=True):
        picture = graph("Transpose", graph("Mul", floats(field), picture_scale(field)), perm=[0, 3, 1, 2])
        convolved = _through(graph, picture, [layer for layer in encoder if layer.stride])
        features.append(_through(graph, graph("Flatten", convolved), [layer for layer in encoder if not layer.stride]))

    parts = []
    for field in policy.layout.vector_fields:
        values = floats(field) if len(field.shape) == 1 else graph("Reshape", floats(field), [-1, field.size])
        if field.choices:
            spread = graph("Gather", values, np.repeat(np.arange(field.size), field.choices), axis=1)
            numbers = np.concatenate([np.arange(count, dtype=np.float32) for count in field.choices])
            values = graph("Cast", graph("Equal", spread, numbers), to=_FLOAT)
        parts.append(values)
    if parts:
        vector = graph.joined(parts)
        if policy.mean is not None:
            vector = graph("Div", graph("Sub", vector, policy.mean), policy.std)
            vector = graph("Clip", vector, -OBSERVATION_LIMIT, OBSERVATION_LIMIT)
        features.append(vector)
    return graph.joined(features)


def _through(graph: Graph, value: str, layers: list[Layer]) -> str:
    for layer in layers:
        if layer.stride:
            value = graph("Conv", value, layer.weight, layer.bias, strides=[layer.stride] * 2)
        else:
            value = graph("Gemm", value, layer.weight, layer.bias)
        if layer.activation:
            value = graph(layer.activation.capitalize(), value)
        if layer.limits:
            value = graph("Clip", value, *map(float, layer.limits))
    return value


def _best_allowed(graph: Graph, layout: Layout, scores: str, masks: str | None) -> str:
    scores = graph("Reshape", scores, [-1, *layout.exists.shape])
    if masks:
        column = np.maximum(np.cumsum(layout.is_maskable) - 1, 0).reshape(layout.exists.shape)
        allowed = graph("Or", graph("Gather", masks, column, axis=1), ~layout.is_maskable)
        scores = graph("Where", allowed, scores, -np.inf)
    if not layout.exists.all():
        scores = graph("Where", layout.exists, scores, -np.inf)
    return graph("Cast", graph("ArgMax", scores, axis=2, keepdims=0), to=_FLOAT)
