"""Between the values of Gymnasium's spaces and a game's flat arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tfue.errors import TfueError
from tfue.rl.batch import Batch
from tfue.rl.layout import Array, Field, Group

_DTYPES = {"discrete": np.int64, "multi_discrete": np.int64, "multi_binary": np.int8}


def as_floats(value: Any, shape: tuple[int, ...], group: Group, row: int | None = None, name: str = "") -> Array:
    """An action as numbers of this shape. It may differ only by axes of length 1: nothing is broadcast."""
    if type(value) is np.ndarray and value.shape == shape and value.dtype.kind in "fiub":
        return value
    what = f"{group.who(row)}: the action{name and f' {name!r}'}"
    try:
        numbers = np.asarray(value).astype(np.float32, casting="same_kind")
    except (TypeError, ValueError):
        raise TfueError(f"{what} must be numbers of the shape {shape}, not {value!r:.200}.") from None
    if numbers.squeeze().shape != tuple(extent for extent in shape if extent != 1):
        raise TfueError(f"{what} must have the shape {shape}, not {numbers.shape}.")
    return numbers.reshape(shape)


def flatten_actions(group: Group, actions: Any, row: int | None = None) -> Array:
    """A value of the action space as one agent's row; or, without `row`, a batch of them as all rows."""
    lead = (len(group.agents),) if row is None else ()
    if len(group.actions) == 1:
        return as_floats(actions, (*lead, *group.actions[0].shape), group, row).reshape(*lead, -1)
    names = [field.name for field in group.actions]
    if not isinstance(actions, Mapping) or actions.keys() != set(names):
        raise TfueError(f"{group.who(row)}: the action must be a dict of {names}, not {actions!r:.200}.")
    parts = [as_floats(actions[field.name], (*lead, *field.shape), group, row, field.name) for field in group.actions]
    return np.concatenate([part.reshape(*lead, -1) for part in parts], axis=-1)


def shape_observations(group: Group, arrays: Mapping[str, Array], row: int | None = None) -> Any:
    """One row as a value of the observation space; or, without `row`, all rows as a batch of them."""
    return shape_fields(group.observations, arrays, row)


def shape_fields(fields: Sequence[Field], arrays: Mapping[str, Array], row: int | None = None) -> Any:
    values = {}
    for field in fields:
        rows = arrays[field.name]
        if field.kind != "box":
            rows = rows.astype(_DTYPES[field.kind])
        values[field.name] = rows if row is None else rows[row]
    return values[fields[0].name] if len(values) == 1 else values


def shape_mask(group: Group, allowed: Array) -> Any:
    """One agent's masks as its action space's `sample` takes them. A field with no choices has None."""
    counts = [count for field in group.actions for count in field.choices]
    parts = iter(np.split(allowed.astype(np.int8), np.cumsum(counts[:-1], dtype=int)))
    masks: dict[str, Any] = {}
    for field in group.actions:
        own = tuple(next(parts) for _ in field.choices)
        masks[field.name] = own[0] if field.kind == "discrete" else own or None
    return masks if len(masks) > 1 else masks[group.actions[0].name]


def info_of(group: Group, batch: Batch, row: int) -> dict[str, Any]:
    """One agent's `action_mask`, and its `metrics` if this step ended it."""
    info: dict[str, Any] = {} if batch.masks is None else {"action_mask": shape_mask(group, batch.masks[row])}
    if batch.terminated[row] or batch.truncated[row]:
        info["metrics"] = batch.metrics[np.searchsorted(batch.ended, row)]
    return info


def properties_in(options: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """What a reset's options want set first."""
    return (options or {}).get("properties", {})
