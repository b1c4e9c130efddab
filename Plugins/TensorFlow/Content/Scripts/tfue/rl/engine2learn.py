"""Engine2Learn's UE4Env: input mappings by name in, a dict of named observations out."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
from gymnasium import spaces

from tfue.errors import TfueError
from tfue.rl.batch import Batch
from tfue.rl.game import Game
from tfue.rl.layout import Array, Field, Group
from tfue.rl.targets import Options, connect

Setting = tuple[str, Any]
Observations = dict[str, Any]


class UE4EnvError(TfueError, RuntimeError):
    """A RuntimeError, as Engine2Learn's errors are."""


@contextlib.contextmanager
def _as_runtime_error() -> Iterator[None]:
    try:
        yield
    except TfueError as error:
        raise UE4EnvError(str(error)) from None


class _Input(NamedTuple):
    """One value of an agent's action."""

    group: str
    row: int
    column: int
    choices: int  # 0 for a number
    is_mapping: bool

    def value_of(self, given: float) -> float:
        if self.choices == 3 and self.is_mapping:  # an axis at 0, +1 or -1
            return 1 if given >= 0.5 else 2 if given <= -0.5 else 0
        return bool(given) if self.choices == 2 else given


class UE4Env:
    """The first arena of a running game: `UE4Env(6025)` or `UE4Env(host, port)`. The options are `connect`'s.

    Observations are named AGENT:FIELD. `reward` and `is_terminal` belong to the last step.
    """

    def __init__(self, host: str | int = "localhost", port: int = 6025, **options: Unpack[Options]) -> None:
        self.host, self.port = ("localhost", host) if isinstance(host, int) else (host, port)
        self.observation_space = self.action_space = spaces.Dict()
        self.reward = 0.0
        self.is_terminal = False
        self._options = options
        self._game: Game | None = None
        self._inputs: dict[str, list[_Input]] = {}
        self._seed: int | None = None
        self._has_started = False

    @property
    def game(self) -> Game:
        if self._game is None:
            raise UE4EnvError("Call connect first.")
        return self._game

    @_as_runtime_error()
    def connect(self) -> None:
        if self._game is not None:
            raise UE4EnvError(f"Already connected to {self.host}:{self.port}.")
        self._game = connect(f"{self.host}:{self.port}", 1, **self._options)
        self._timing = self.game.ticks_per_step, self.game.delta
        self._has_started = False
        self._inputs = {}
        for group in self.game.groups.values():
            for name, each in _inputs_of(group):
                self._inputs.setdefault(name, []).append(each)
        self.observation_space = spaces.Dict({name: field.space for name, _, _, field in self._observed()})
        button, axis = spaces.Discrete(2), spaces.Box(-np.inf, np.inf, ())
        self.action_space = spaces.Dict(
            {name: button if to[0].choices == 2 else axis for name, to in self._inputs.items()}
        )

    def disconnect(self) -> None:
        if self._game is not None:
            self._game.close()
        self._game = None

    def seed(self, seed: float | None = None) -> None:
        """For the next reset. By default, the clock."""
        self._seed = int(time.time() if seed is None else seed) % 2**63

    @_as_runtime_error()
    def reset(self) -> Observations:
        batches = self.game.reset(self._seed)
        self._seed, self._has_started, self.reward, self.is_terminal = None, True, 0.0, False
        return self._observations(batches)

    @_as_runtime_error()
    def step(
        self,
        delta_time: float | None = None,
        num_ticks: int | None = None,
        actions: Setting | Sequence[Setting] | None = None,
        axes: Setting | Sequence[Setting] | None = None,
        accumulate_observations: bool = False,
    ) -> Observations:
        """Holds these inputs, and releases the others, for some ticks: by default, as many as the game's settings say.

        `accumulate_observations` has no effect, as in Engine2Learn.
        """
        game = self.game
        if not self._has_started:
            self.reset()
        if self.is_terminal:
            raise UE4EnvError("The episode has ended. Call reset.")
        rows = {name: np.zeros((len(group.agents), group.action_size)) for name, group in game.groups.items()}
        for name, value in (*_listed(actions), *_listed(axes)):
            if name not in self._inputs:
                raise KeyError(f"The game has no input named {name!r}. It has: {', '.join(self._inputs)}.")
            for each in self._inputs[name]:
                rows[each.group][each.row, each.column] = each.value_of(value)
        game.ticks_per_step = self._timing[0] if num_ticks is None else max(0, num_ticks)
        game.delta = self._timing[1] if delta_time is None else delta_time
        batches = game.step(rows, "disabled")
        self.reward = float(sum(batch.rewards.sum() for batch in batches.values()))
        self.is_terminal = bool(game.finished_arenas().all())
        return self._observations(batches)

    @_as_runtime_error()
    def set(self, setters: Sequence[Any]) -> Observations:
        """Takes (PATH, value) or (PATH, value, is_relative), or a list of them. No time passes.

        A path is ACTOR:PROPERTY or ACTOR:COMPONENT:PROPERTY. Actors and components match by prefix.
        """
        if not self._has_started:
            self.reset()
        for path, value, *is_relative in _listed(setters):
            for name, chosen in self._matches(path):
                values = self.game.get(name)
                values[chosen] = np.add(values[chosen] if any(is_relative) else 0, value)
                self.game.set(name, values)
        return self._observations(self.game.reset(arenas=[]))

    def _matches(self, path: str) -> list[tuple[str, Array]]:
        """The exposed properties that a path means, and which of their agents."""
        actor, *components, wanted = path.split(":") if ":" in path else ("", path)
        matches = []
        for name, exposed in self.game.links[0].layout.properties.items():
            *owners, own_name = name.split(":")
            chosen = np.char.startswith(exposed.agents, actor)
            is_owner = len(owners) == len(components) and all(map(str.startswith, owners, components))
            if own_name == wanted and is_owner and chosen.any():
                matches.append((name, chosen))
        if not matches:
            raise UE4EnvError(f"No exposed property matches '{path}'. Exposed: {', '.join(self.game.properties)}.")
        return matches

    def _observed(self) -> Iterator[tuple[str, str, int, Field]]:
        for group in self.game.groups.values():
            for row, agent in enumerate(group.agents):
                yield from ((f"{agent}:{field.name}", group.name, row, field) for field in group.observations)

    def _observations(self, batches: dict[str, Batch]) -> Observations:
        return {name: batches[group].observations[field.name][row] for name, group, row, field in self._observed()}


def _inputs_of(group: Group) -> Iterator[tuple[str, _Input]]:
    """Each value of the action by its input mapping's name, else by its field's: NAME, or NAME[INDEX]."""
    column = 0
    for field in group.actions:
        names = field.inputs or [field.name if field.size == 1 else f"{field.name}[{n}]" for n in range(field.size)]
        choices = field.choices or [2 if field.kind == "multi_binary" else 0] * field.size
        for name, count in zip(names, choices, strict=True):
            for row in range(len(group.agents)):
                yield name, _Input(group.name, row, column, count, bool(field.inputs))
            column += 1


def _listed(entries: Sequence[Any] | None) -> Sequence[Any]:
    return [entries] if entries and isinstance(entries[0], str) else entries or []
