"""The link to copies of a Gymnasium or PettingZoo environment, which step in turn in this process."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from gymnasium import spaces

from tfue.errors import TfueError
from tfue.rl.batch import ArrayCursor, Batch, state_size
from tfue.rl.layout import Array, Exposed, GameLayout, Group
from tfue.rl.link import KEEP_EPISODE, AutoReset, GameLink
from tfue.rl.python_arenas import AgentStep, PythonArena, TurnBasedArena, make_arena
from tfue.rl.python_properties import AttributeProperties
from tfue.rl.space_fields import action_of, allowed_choices, leaves_of

_MASK = "action_mask"
_MAX_IDLE_STEPS = 10_000  # as in a game


class _GroupArrays:
    """One group's arrays, and how its agents' values get in and out of them."""

    def __init__(self, name: str, arenas: list[PythonArena], first: list[AgentStep], max_entities: int) -> None:
        agents = arenas[0].groups()[name]
        observed, self.action_space = arenas[0].spaces(agents[0])
        self._mask_is_observed = isinstance(observed, spaces.Dict) and _MASK in observed.spaces
        self._leaves = [leaf for leaf in leaves_of(observed, "observation", max_entities) if leaf.path[:1] != (_MASK,)]
        actions = tuple(leaf.field for leaf in leaves_of(self.action_space, "action"))
        has_masks = self._mask_is_observed or any(each.info.get(_MASK) is not None for each in first)
        self._choices = [count for field in actions for count in field.choices] if has_masks else []
        self.group = Group(
            name,
            tuple(map(str, agents)) * len(arenas),
            np.repeat(np.arange(len(arenas)), len(agents)),
            tuple(leaf.field for leaf in self._leaves),
            actions,
            sum(self._choices),
            decides_on_demand=isinstance(arenas[0], TurnBasedArena),
        )
        self.actions = np.zeros((len(self.group.agents), self.group.action_size), np.float32)
        self.batch: Batch = ArrayCursor(memoryview(bytearray(state_size([self.group])))).take_batch(self.group)
        self._last_choices = np.concatenate([np.subtract(each.choices or [np.inf] * each.size, 1) for each in actions])
        self._metrics: dict[int, dict[str, float]] = {}

    def check_actions(self) -> None:
        rows, is_choice = self.actions, np.isfinite(self._last_choices)
        is_wrong = ~np.isfinite(rows) | (
            is_choice & ((rows < 0) | (rows > self._last_choices) | (rows != rows.round()))
        )
        wrong_rows = np.flatnonzero(is_wrong.any(axis=1) & self.batch.active)
        if wrong_rows.size:
            row = int(wrong_rows[0])
            raise TfueError(f"{self.group.who(row)}: its action {rows[row]} is not in {self.action_space}.")

    def clear(self) -> None:
        batch = self.batch
        batch.rewards[:] = batch.terminated[:] = batch.truncated[:] = 0
        batch.clear_endings()
        self._metrics.clear()

    def store(self, row: int, step: AgentStep) -> None:
        batch, has_ended = self.batch, step.terminated or step.truncated
        if step.observation is None and not has_ended:
            raise TfueError(f"{self.group.who(row)}: it is to act, but has no observation.")
        for leaf in () if step.observation is None else self._leaves:  # One that has left keeps its last.
            try:
                leaf.write(step.observation, batch.observations[leaf.field.name], row)
            except (ValueError, TypeError, LookupError) as error:
                raise TfueError(
                    f"{self.group.who(row)}: '{leaf.field.name}' does not fit its space: {error}."
                ) from None
        if step.reward:
            batch.rewards[row] += step.reward
        batch.active[row] = not has_ended
        if has_ended:
            (batch.terminated if step.terminated else batch.truncated)[row] = True
            self._metrics[row] = _metrics_in(step.info)
            return
        given = (step.observation if self._mask_is_observed else step.info).get(_MASK)
        if batch.masks is not None:
            batch.masks[row] = self._mask(row, given)
        elif given is not None and not self._mask(row, given).all():
            raise TfueError(
                f"{self.group.who(row)}: it has an `{_MASK}` now, but the first reset gave none. Give one there too."
            )

    def collect_endings(self) -> None:
        if self._metrics:
            batch = self.batch
            batch.ended = np.array(sorted(self._metrics))
            batch.final_observations = {name: rows[batch.ended] for name, rows in batch.observations.items()}
            batch.metrics = [self._metrics[row] for row in batch.ended.tolist()]

    def check_results(self) -> None:
        for name, values in {"reward": self.batch.rewards, **self.batch.observations}.items():
            if values.dtype.kind == "f" and not (is_finite := np.isfinite(values)).all():
                row = int(np.argwhere(~is_finite)[0, 0])
                raise TfueError(f"{self.group.who(row)}: its {name} has a NaN or an infinity.")

    def _mask(self, row: int, given: Any) -> Array:
        try:
            flat = allowed_choices(self.action_space, given)
        except (ValueError, TypeError) as error:
            raise TfueError(f"{self.group.who(row)}: its mask does not fit {self.action_space}: {error}.") from None
        if self._choices and not np.logical_or.reduceat(flat, np.cumsum([0, *self._choices[:-1]])).all():
            raise TfueError(f"{self.group.who(row)}: its mask forbids every choice of an action.")
        return flat


def _metrics_in(info: dict[str, Any]) -> dict[str, float]:
    own = info["metrics"] if isinstance(info.get("metrics"), dict) else {}
    found = {"success": info.get("success", info.get("is_success")), **own}
    numbers = {str(name): np.asarray(value) for name, value in found.items() if not isinstance(value, list | tuple)}
    return {name: float(each.item()) for name, each in numbers.items() if each.size == 1 and each.dtype.kind in "biuf"}


class PythonLink(GameLink):
    def __init__(self, target: str, can_render: bool, max_entities: int) -> None:
        super().__init__(target, None)
        self._can_render, self._max_entities = can_render, max_entities
        self._arenas: list[PythonArena] = []
        self._autoreset: AutoReset = "same_step"
        self._has_started = False
        self._idle_steps = 0

    def start(self, arenas: int | None) -> None:
        self._arenas.extend(make_arena(self.name, self._can_render) for _ in range(arenas or 1))
        first = [step for arena in self._arenas for step in arena.reset(None)]  # which shows the masks and properties
        members = self._arenas[0].groups()
        self._groups = [_GroupArrays(name, self._arenas, first, self._max_entities) for name in members]
        self._places = [
            {
                agent: (arrays, arena * len(agents) + index)
                for arrays, agents in zip(self._groups, members.values(), strict=True)
                for index, agent in enumerate(agents)
            }
            for arena in range(len(self._arenas))
        ]
        self._due: list[list[str]] = [[] for _ in self._arenas]  # the agents whose actions each arena wants next
        self._playing: list[set[str]] = [set() for _ in self._arenas]  # those whose episodes are open
        count, owner = len(self._arenas), self._groups[0].group.agents[0]
        self._properties = [AttributeProperties(arena.env.unwrapped, self.name) for arena in self._arenas]
        names = (name for name in self._properties[0].types if all(name in each.types for each in self._properties))
        properties = {name: Exposed(1, [owner] * count, list(range(count))) for name in names}
        self.layout = GameLayout(tuple(each.group for each in self._groups), count, properties, 0, 0.0)
        self.actions, self.batches = [each.actions for each in self._groups], [each.batch for each in self._groups]

    def configure(self, autoreset: AutoReset, ticks: int, delta: float) -> None:
        if ticks or delta:
            raise TfueError(f"{self.name} runs in Python, so it has no ticks per step and no delta.")
        self._autoreset = autoreset

    def send_reset(self, seeds: Array) -> None:
        if not self._has_started and (seeds == KEEP_EPISODE).any():
            raise TfueError("Reset every arena first.")
        self._begin()
        for arena, seed in enumerate(seeds.tolist()):
            if seed != KEEP_EPISODE:
                self._reset(arena, seed if seed >= 0 else None)

    def send_step(self) -> None:
        if not self._has_started and not self._obstacle:
            raise TfueError("Reset before the first step, and after an agent's error.")
        for arrays in self._groups:
            arrays.check_actions()
        self._idle_steps = 0 if any(self._due) else self._idle_steps + 1
        if self._idle_steps > _MAX_IDLE_STEPS:
            self._idle_steps = 0
            raise TfueError(
                f"{self.name} has had no agent to decide for {_MAX_IDLE_STEPS} steps: its resets give none."
            )
        self._begin()
        was_over = [not due for due in self._due]
        for arena, (places, due) in enumerate(zip(self._places, self._due, strict=True)):
            if due:
                rows = ((agent, *places[agent]) for agent in due)
                actions = {agent: action_of(arrays.action_space, arrays.actions[row]) for agent, arrays, row in rows}
                self._play(arena, self._arenas[arena].step, actions)
        for arrays in self._groups:
            arrays.collect_endings()
            if arrays.batch.metrics:  # before a reset overwrites the final observations
                arrays.check_results()
        for arena, due in enumerate(self._due):
            if not due and self._autoreset != "disabled" and (was_over[arena] or self._autoreset == "same_step"):
                self._reset(arena, None)

    def receive(self) -> None:
        for arrays in self._groups:
            arrays.check_results()
        self._has_started = True
        self.seconds_waited += perf_counter() - self._begun_at

    def access_property(self, name: str, values: Array | None) -> Array:
        before = np.array([[each.get(name)] for each in self._properties], float)
        for each, value in zip(self._properties, [] if values is None else values[:, 0].tolist(), strict=False):
            if not np.isnan(value):
                each.set(name, value)
        return before

    def render(self, arena: int) -> Array:
        if not self._can_render:
            raise TfueError(f"{self.name} was made without pictures. Pass graphics=True.")
        return self._arenas[arena].env.render()

    def close(self) -> None:
        super().close()
        while self._arenas:
            self._arenas.pop().env.close()

    def _begin(self) -> None:
        if self._obstacle:
            self._refuse()
        self._has_started, self._begun_at = False, perf_counter()
        for arrays in self._groups:
            arrays.clear()

    def _reset(self, arena: int, seed: int | None) -> None:
        self._playing[arena].clear()
        self._play(arena, self._arenas[arena].reset, seed)
        self._properties[arena].require_kept()

    def _play(self, arena: int, call: Callable[[Any], list[AgentStep]], argument: Any) -> None:
        """Stores what the arena's reset or step gives."""
        try:
            steps = call(argument)
        except (TypeError, ValueError, IndexError) as error:
            self._properties[arena].blame_fractions(error)
            raise
        places = self._places[arena]
        for agent in self._due[arena]:
            arrays, row = places[agent]
            arrays.batch.active[row] = False
        for step in steps:
            if step.agent not in places:
                raise TfueError(
                    f"Agent {step.agent} in arena {arena}: it is not one of the `possible_agents` of {self.name}."
                )
            arrays, row = places[step.agent]
            arrays.store(row, step)
        self._due[arena] = [step.agent for step in steps if not (step.terminated or step.truncated)]
        playing = self._playing[arena]
        playing.difference_update(step.agent for step in steps)
        playing.update(self._due[arena])
        while playing and not self._due[arena]:  # The episode is over, and these were never told.
            arrays, row = places[agent := playing.pop()]
            arrays.store(row, AgentStep(agent, None, {}, terminated=True))
