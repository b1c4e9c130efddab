"""Describes a Gymnasium space as a game's fields, and converts values between the two."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium import spaces

from tfue.errors import TfueError
from tfue.rl.layout import Array, Field

_FLOAT = np.dtype(np.float32)
_NO_BOUND = 1e9  # environments write the largest int32 or float32 for infinity


class Leaf(NamedTuple):
    """A space that holds no other, and the keys that lead to it."""

    path: tuple[str | int, ...]
    space: Any
    field: Field

    def write(self, value: Any, rows: Array, row: int) -> None:
        """Puts its part of a value of the whole space into one of the field's rows."""
        for key in self.path:
            value = value[key]
        if self.field.is_entity_list:
            capacity, width = self.field.shape
            if len(value) > capacity:
                raise ValueError(f"it has {len(value)} entities, and `max_entities` is {capacity}")
            rows[row] = 0
            rows[row, : len(value), 0] = 1
            rows[row, : len(value), 1:] = np.reshape(value, (len(value), width - 1))
        else:
            values = np.asarray(value).reshape(self.field.shape)
            rows[row] = values - np.ravel(self.space.start).reshape(values.shape) if self.field.choices else values


def leaves_of(space: Any, name: str, max_entities: int = 0, path: tuple[str | int, ...] = ()) -> list[Leaf]:
    """A lone space gives one field of this name. In a Dict or a Tuple, each field is named by its keys."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        leaves = [leaf for key, part in parts for leaf in leaves_of(part, name, max_entities, (*path, key))]
        for shared, count in Counter(leaf.field.name for leaf in leaves).items():
            if count > 1:
                raise TfueError(f"{count} parts of the {name} space would be named '{shared}'. Rename a key.")
        return leaves
    return [Leaf(path, space, _field(".".join(map(str, path)) or name, space, max_entities))]


def action_of(space: Any, row: Array) -> Any:
    """The value of an action space that a game's row of actions stands for."""
    if type(space) is spaces.Discrete:  # the usual case, which should cost little
        return int(row[0]) + int(space.start)
    return _next_value(space, iter(row.tolist()))


def allowed_choices(space: Any, mask: Any) -> Array:
    """A flag for each choice of an action space, from a flat mask or one nested as the space is. None allows all."""
    if isinstance(space, spaces.Dict) and isinstance(mask, Mapping):
        if unknown := [key for key in mask if key not in space.spaces]:
            raise ValueError(f"there is no action {unknown[0]!r}")
        return np.concatenate([allowed_choices(part, mask.get(key)) for key, part in space.items()])
    if isinstance(space, spaces.Tuple) and _is_nested(mask) and len(mask) == len(space):
        return np.concatenate([allowed_choices(*pair) for pair in zip(space, mask, strict=True)])
    count = _choice_count(space)
    if mask is None:
        return np.ones(count, bool)
    if not count:
        raise ValueError("only Discrete and MultiDiscrete actions can be masked")
    parts = _parts_of(mask)
    if isinstance(space, spaces.MultiDiscrete) and len(parts) == space.nvec.size:
        pairs = zip(parts, space.nvec.flat, strict=True)
        if any(len(part) != choices for part, choices in pairs):
            raise ValueError(f"its parts have {[len(part) for part in parts]} entries")
    flat = np.concatenate(parts)
    if len(flat) != count:
        raise ValueError(f"it has {len(flat)} entries for {count} choices")
    if not (flat >= 0).all():  # as in a mask to add to logits, where 0 allows
        raise ValueError("it must hold 1 for an allowed choice, and 0 for a forbidden one")
    return flat != 0


def _is_nested(mask: Any) -> bool:
    return isinstance(mask, list | tuple) and not all(map(np.isscalar, mask))


def _parts_of(mask: Any) -> list[Array]:
    if _is_nested(mask):
        return [part for each in mask if each is not None for part in _parts_of(each)]
    return [np.asarray(mask, float).ravel()]


def _choice_count(space: Any) -> int:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return sum(map(_choice_count, space.values() if isinstance(space, spaces.Dict) else space))
    if isinstance(space, spaces.MultiDiscrete):
        return int(space.nvec.sum())
    return int(space.n) if isinstance(space, spaces.Discrete) else 0


def _next_value(space: Any, numbers: Iterator[float]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _next_value(part, numbers) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_next_value(part, numbers) for part in space)
    values = np.fromiter(numbers, float, int(np.prod(space.shape))).reshape(space.shape)
    if isinstance(space, spaces.Box):
        return np.clip(values if space.dtype.kind == "f" else values.round(), space.low, space.high).astype(space.dtype)
    return (values + getattr(space, "start", 0)).astype(space.dtype)[()]


def _starts_of(space: Any) -> tuple[int, ...]:
    return tuple(np.ravel(space.start).tolist()) if np.any(space.start) else ()


def _field(name: str, space: Any, max_entities: int) -> Field:
    def unbounded(
        kind: Literal["box", "discrete", "multi_discrete", "multi_binary"], *shape: int, **rest: Any
    ) -> Field:
        return Field(name, kind, shape, _FLOAT, np.full(shape, -np.inf, _FLOAT), np.full(shape, np.inf, _FLOAT), **rest)

    if isinstance(space, spaces.Box):
        is_bytes = space.dtype == np.uint8 and len(space.shape) == 3 and (space.high == 255).all()
        dtype = np.dtype(np.uint8) if is_bytes else _FLOAT
        with np.errstate(over="ignore"):  # what a float32 cannot hold is no bound
            low, high = space.low.astype(dtype), space.high.astype(dtype)
        if len(space.shape) == 3 and not is_bytes:  # a picture is divided by its bound
            high[space.high > _NO_BOUND] = np.inf
        return Field(name, "box", space.shape, dtype, low, high, is_whole=space.dtype.kind != "f")
    if isinstance(space, spaces.Discrete):
        return unbounded("discrete", choices=(int(space.n),), starts=_starts_of(space))
    if isinstance(space, spaces.MultiDiscrete):
        choices = tuple(space.nvec.ravel().tolist())
        return unbounded("multi_discrete", space.nvec.size, choices=choices, starts=_starts_of(space))
    if isinstance(space, spaces.MultiBinary):
        return unbounded("multi_binary", int(np.prod(space.shape)))
    if max_entities and isinstance(space, spaces.Sequence) and isinstance(space.feature_space, spaces.Box):
        return unbounded("box", max_entities, 1 + space.feature_space.low.size, is_entity_list=True)
    raise TfueError(
        f"The space of '{name}' is {space}. It must be made of Box, Discrete, MultiDiscrete, MultiBinary, Dict and "
        "Tuple. An observation may also hold a Sequence of Box."
    )
