"""What a game offers: its agents in groups by policy, their fields, and the Gymnasium spaces of those."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import orjson
from gymnasium import spaces
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Field:
    """One named part of an observation or an action. A choice or a bit travels as a float32 too."""

    name: str
    kind: Literal["box", "discrete", "multi_discrete", "multi_binary"]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    low: Array  # of the field's shape; only a box has bounds
    high: Array
    choices: tuple[int, ...] = ()  # for each discrete value, how many it can take
    inputs: tuple[str, ...] = ()  # the input mapping that each value of an action drives, if any
    needs_graphics: bool = False
    is_entity_list: bool = False  # a box with a row for each entity, which starts with 1; the unused rows are zeros
    starts: tuple[int, ...] = ()  # a Python environment's own number for each value's choice 0, unless all are 0
    is_whole: bool = False  # a Python environment's box of integers

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "Field":
        shape, dtype = tuple(entry["shape"]), np.dtype(entry["dtype"])

        def bounds(values: list[float | None], unbounded: float) -> Array:
            numbers = np.array([unbounded if value is None else value for value in values or [None]], dtype)
            return np.broadcast_to(numbers.reshape(shape if len(numbers) > 1 else ()), shape)

        low, high = bounds(entry["low"], -np.inf), bounds(entry["high"], np.inf)
        rest = (
            tuple(entry["choices"]),
            tuple(entry["inputs"]),
            entry["needs_graphics"],
            entry.get("is_entity_list", False),
            tuple(entry.get("starts", ())),
            entry.get("is_whole", False),
        )
        return cls(entry["name"], entry["kind"], shape, dtype, low, high, *rest)

    def as_json(self) -> dict[str, Any]:
        """As a game describes a field to a trainer."""

        def bounds(values: Array) -> list[float | None]:
            kept = values.ravel()[: 1 if is_uniform else None]
            return [float(value) if np.isfinite(value) else None for value in kept] if self.kind == "box" else []

        is_uniform = all((end == end.flat[0]).all() for end in (self.low, self.high))
        names = ("name", "kind", "shape", "choices", "inputs", "needs_graphics")
        ends = {"dtype": self.dtype.name, "low": bounds(self.low), "high": bounds(self.high)}
        return (
            {name: getattr(self, name) for name in names}
            | ends
            | ({"is_entity_list": True} if self.is_entity_list else {})
            | ({"starts": self.starts} if self.starts else {})
            | ({"is_whole": True} if self.is_whole else {})
        )

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def space(self) -> spaces.Space[Any]:
        match self.kind:
            case "box":
                return spaces.Box(self.low.copy(), self.high.copy(), self.shape, self.dtype.type)
            case "discrete":
                return spaces.Discrete(self.choices[0])
            case "multi_discrete":
                return spaces.MultiDiscrete(list(self.choices))
            case "multi_binary":
                return spaces.MultiBinary(self.size)


@dataclass(frozen=True, eq=False)
class Group:
    """The agents of one policy. Each is a row of the group's arrays."""

    name: str
    agents: tuple[str, ...]
    arenas: Array  # each row's arena
    observations: tuple[Field, ...]  # in the order that the game declares them, as are the actions
    actions: tuple[Field, ...]
    mask_size: int = 0  # one entry for each choice of each discrete action value; 0 without masks
    teams: tuple[str, ...] = ()  # each row's team, or ""; empty if the game has no notion of teams
    decides_on_demand: bool = False  # a row that is not active is then waiting for its turn, rather than out of play

    @cached_property
    def action_size(self) -> int:
        return sum(field.size for field in self.actions)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:
        return _space_of(self.observations)

    @cached_property
    def action_space(self) -> spaces.Space[Any]:
        return _space_of(self.actions)

    @cached_property
    def flat_action_space(self) -> spaces.Space[Any] | None:
        """The actions as one space that is no Dict. None if they mix boxes with choices."""
        if len(self.actions) == 1:
            return self.action_space
        boxes = [field for field in self.actions if field.kind == "box"]
        if not boxes:
            return spaces.MultiDiscrete([n for field in self.actions for n in field.choices or [2] * field.size])
        if len(boxes) < len(self.actions):
            return None
        low, high = np.hstack([box.low.ravel() for box in boxes]), np.hstack([box.high.ravel() for box in boxes])
        return spaces.Box(low, high)

    def who(self, row: int | None = None) -> str:
        """How a message names one of the agents, or all."""
        if row is None and len(self.agents) > 1:
            return f"The {len(self.agents)} agents of '{self.name}' ({self.agents[0]} and others)"
        return f"Agent {self.agents[row or 0]} in arena {self.arenas[row or 0]}"


@dataclass(frozen=True, eq=False)
class Exposed:
    """A property that Python may set, and the agents that have it."""

    size: int
    agents: list[str]
    arenas: list[int]


@dataclass(frozen=True, eq=False)
class GameLayout:
    groups: tuple[Group, ...]
    arenas: int
    properties: dict[str, Exposed]
    ticks_per_step: int  # 0, as is delta, for a game that does not run in lock-step
    delta: float

    @classmethod
    def from_json(cls, text: str) -> "GameLayout":
        layout = orjson.loads(text)
        members: list[list[dict[str, Any]]] = [[] for _ in layout["groups"]]
        properties: dict[str, Exposed] = {}
        for agent in layout["agents"]:
            members[agent["group"]].append(agent)
            for name, size in agent["properties"].items():
                exposed = properties.setdefault(name, Exposed(size, [], []))
                exposed.agents.append(agent["name"])
                exposed.arenas.append(agent["arena"])
        groups = tuple(
            Group(
                group["name"],
                tuple(agent["name"] for agent in agents),
                np.array([agent["arena"] for agent in agents]),
                tuple(map(Field.from_json, group["observations"])),
                tuple(map(Field.from_json, group["actions"])),
                group["mask_size"],
                tuple(agent.get("team", "") for agent in agents),
                any("decides_on_demand" in agent for agent in agents),
            )
            for group, agents in zip(layout["groups"], members, strict=True)
        )
        arenas = max(agent["arena"] for agent in layout["agents"]) + 1
        return cls(groups, arenas, properties, layout["ticks_per_step"], float(layout["delta"]))

    @property
    def needs_graphics(self) -> bool:
        return any(field.needs_graphics for group in self.groups for field in group.observations)


def _space_of(fields: Sequence[Field]) -> spaces.Space[Any]:
    # Pairs, because Gymnasium sorts the keys of a dict.
    return fields[0].space if len(fields) == 1 else spaces.Dict([(field.name, field.space) for field in fields])


def role_of(name: str) -> str:
    """An agent's or a group's name without its closing number."""
    return re.sub(r"[_-]?\d+$", "", name) or "agent"
