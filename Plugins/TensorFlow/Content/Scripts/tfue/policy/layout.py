"""How an agent's observations become a network's inputs, and a network's outputs its actions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tfue.rl.layout import Array, Field, Group

Observations = Mapping[str, Array]  # by field, with any leading axes

SMALLEST_PICTURE = 8
_MOST_CELLS = 128  # of a board


class Inputs(NamedTuple):
    """Observations as a network takes them, with a row for each agent."""

    vector: Any
    pictures: tuple[Any, ...]
    entities: tuple[Any, ...]


def joined_inputs(parts: Sequence[Inputs]) -> Inputs:
    """The rows of all, in order."""

    def joined(lists: Iterable[tuple[Array, ...]]) -> tuple[Array, ...]:
        return tuple(np.concatenate(same) for same in zip(*lists, strict=True))

    vectors, pictures, entities = zip(*parts, strict=True)
    return Inputs(np.concatenate(vectors), joined(pictures), joined(entities))


def is_picture(field: Field) -> bool:
    return field.kind == "box" and len(field.shape) == 3 and min(field.shape[:2]) >= SMALLEST_PICTURE


def picture_scale(field: Field) -> float:
    """Brings a picture's values to at most 1, if they have a bound."""
    highest = 255 if field.dtype == np.uint8 else float(np.max(field.high))
    return 1 / highest if 0 < highest < np.inf else 1.0


def _one_hot_size(fields: Iterable[Field]) -> int:
    return sum(sum(field.choices) or field.size for field in fields)


@dataclass(frozen=True, eq=False)
class PolicyLayout:
    """Inputs are the pictures, the entity lists, and one vector of all else.

    Outputs are the boxes' means, then the branches' logits. A branch is one discrete choice, or one bit. Every branch
    has as many logits as the widest.
    """

    observations: tuple[Field, ...]
    actions: tuple[Field, ...]
    mask_size: int

    @staticmethod
    def of(group: Group) -> "PolicyLayout":
        return PolicyLayout(group.observations, group.actions, group.mask_size)

    @staticmethod
    def from_json(tree: dict[str, Any]) -> "PolicyLayout":
        observations, actions = (tuple(map(Field.from_json, tree[name])) for name in ("observations", "actions"))
        return PolicyLayout(observations, actions, tree["mask_size"])

    def as_json(self) -> dict[str, Any]:
        return {
            "observations": [field.as_json() for field in self.observations],
            "actions": [field.as_json() for field in self.actions],
            "mask_size": self.mask_size,
        }

    @cached_property
    def pictures(self) -> list[Field]:
        return [field for field in self.observations if is_picture(field)]

    @cached_property
    def entity_lists(self) -> list[Field]:
        return [field for field in self.observations if field.is_entity_list]

    @cached_property
    def vector_fields(self) -> list[Field]:
        return [field for field in self.observations if not is_picture(field) and not field.is_entity_list]

    @cached_property
    def vector_size(self) -> int:
        return _one_hot_size(self.vector_fields)

    @cached_property
    def board(self) -> Field | None:
        """The first box in the vector that has rows, columns and channels."""
        boxes = (each for each in self.vector_fields if each.kind == "box" and len(each.shape) == 3)
        return next(
            (each for each in boxes if min(each.shape[:2]) > 1 and math.prod(each.shape[:2]) <= _MOST_CELLS), None
        )

    @cached_property
    def moves_of_cells(self) -> Array | None:
        """Each cell's choice, if the only action chooses a cell, a column or a row of the board."""
        if not self.board or self.box_size or len(self.choices) != 1:
            return None
        rows, columns = np.indices(self.board.shape[:2]).reshape(2, -1)
        return next((each for each in (np.arange(len(rows)), columns, rows) if each.max() + 1 == self.choices[0]), None)

    def board_columns(self, frames: int) -> Array:
        """Where the board lies in the stacked vector: [rows, columns, the channels of every frame]."""
        assert self.board
        before = self.vector_fields[: self.vector_fields.index(self.board)]
        own = _one_hot_size(before) + np.arange(self.board.size).reshape(self.board.shape)
        return np.concatenate([own + frame * self.vector_size for frame in range(frames)], axis=2)

    def inputs(self, observations: Observations) -> Inputs:
        pictures, entities = (
            tuple(observations[each.name] for each in part) for part in (self.pictures, self.entity_lists)
        )
        return Inputs(self.vector(observations), pictures, entities)

    def history_shapes(self, frames: int) -> list[tuple[int, ...]]:
        """Of the earlier frames in a stack: the vector's, then each picture's."""
        shapes = [(self.vector_size,), *(field.shape for field in self.pictures)]
        return [(*shape[:-1], shape[-1] * (frames - 1)) for shape in shapes]

    def history_size(self, frames: int) -> int:
        """The floats of a state that a stack takes: one that says whether the episode is under way, then the frames."""
        return 1 + sum(map(math.prod, self.history_shapes(frames))) if frames > 1 else 0

    def vector(self, observations: Observations) -> Array:
        """[rows, vector_size], with discrete values one-hot."""
        rows = len(observations[self.observations[0].name])
        parts = [np.empty((rows, 0), np.float32)]
        for field in self.vector_fields:
            values = observations[field.name].reshape(rows, field.size)
            if field.choices:
                parts += [values[:, [column]] == np.arange(count) for column, count in enumerate(field.choices)]
            else:
                parts.append(values)
        return np.concatenate(parts, axis=1, dtype=np.float32)

    @cached_property
    def _box_bounds(self) -> Array:
        boxes = [field for field in self.actions if field.kind == "box"]
        bounds = [[np.broadcast_to(end, field.shape).ravel() for end in (field.low, field.high)] for field in boxes]
        return np.concatenate([np.empty((2, 0)), *bounds], axis=1, dtype=np.float32)

    @property
    def low(self) -> Array:
        return self._box_bounds[0]

    @property
    def high(self) -> Array:
        return self._box_bounds[1]

    @property
    def box_size(self) -> int:
        return len(self.low)

    @cached_property
    def is_bounded(self) -> Array:
        return np.isfinite(self.low) & np.isfinite(self.high)

    @cached_property
    def is_whole(self) -> Array:
        """For each value of the boxes: whether it is an integer."""
        boxes = [field for field in self.actions if field.kind == "box"]
        return np.array([field.is_whole for field in boxes for _ in range(field.size)], bool)

    @cached_property
    def centre_and_reach(self) -> tuple[Array, Array]:
        """A network's -1 to 1 spans a bounded action's range. An unbounded one is taken as it is."""
        low, high = np.where(self.is_bounded, self.low, -1) / 2, np.where(self.is_bounded, self.high, 1) / 2
        return high + low, high - low

    @cached_property
    def choices(self) -> list[int]:
        """Of each branch."""
        branched = [field for field in self.actions if field.kind != "box"]
        return [count for field in branched for count in field.choices or [2] * field.size]

    @cached_property
    def exists(self) -> Array:
        """[branches, widest]: False for the padding of narrower branches."""
        return np.arange(max(self.choices, default=0)) < np.array(self.choices, int)[:, None]

    @cached_property
    def is_maskable(self) -> Array:
        """[branches, widest]: the choices that the game's masks cover."""
        branched = [field for field in self.actions if field.kind != "box"]
        covered = [bool(field.choices and self.mask_size) for field in branched for _ in range(field.size)]
        return self.exists & np.array(covered, bool)[:, None]

    def allowed(self, masks: Array) -> Array:
        """[rows, branches, widest] from the game's [rows, mask_size]."""
        allowed = np.repeat(self.exists[None], len(masks), axis=0)
        allowed[:, self.is_maskable] = masks
        return allowed

    @property
    def output_size(self) -> int:
        return self.box_size + self.exists.size

    @cached_property
    def action_size(self) -> int:
        return sum(field.size for field in self.actions)

    @cached_property
    def action_starts(self) -> Array | None:
        """What turns a row of actions into a Python environment's own numbers. None if they are the same."""
        starts = [start for field in self.actions for start in field.starts or [0] * field.size]
        return np.array(starts, np.float32) if any(starts) else None

    @cached_property
    def has_starts(self) -> bool:
        return any(field.starts for field in (*self.observations, *self.actions))

    @cached_property
    def action_order(self) -> Array:
        """For each column of the game's action, its column among the boxes followed by the branches."""
        is_branch = [field.kind != "box" for field in self.actions for _ in range(field.size)]
        return np.argsort(np.argsort(is_branch, kind="stable"))

    def describe(self) -> dict[str, str]:
        """For people. What a layout lacks is empty."""
        return {
            "observations": describe_fields(self.observations),
            "actions": describe_fields(self.actions),
            "action bounds": f"{self.low.tolist()} to {self.high.tolist()}" if self.box_size else "",
            "input mappings": ", ".join(name for field in self.actions for name in field.inputs),
            "action masks": "on" if self.mask_size else "off",
        }


def describe_fields(fields: Iterable[Field]) -> str:
    """All that must be alike for a policy to fit, apart from the bounds and input mappings of actions."""

    def describe(field: Field) -> str:
        content = " of bytes" if field.dtype == np.uint8 else " of entities" if field.is_entity_list else ""
        starts = f" from {list(field.starts)}" if field.starts else ""
        return f"{field.name} ({field.kind} {list(field.choices or field.shape)}{content}{starts})"

    return ", ".join(map(describe, fields))
