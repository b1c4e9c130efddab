"""Every agent of every arena, stepped together as arrays. The standard interfaces are built on this."""

import dataclasses
import difflib
import itertools
import re
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from time import perf_counter
from typing import Any, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from tfue.errors import TfueError
from tfue.rl.batch import Batch, join
from tfue.rl.conversion import as_floats
from tfue.rl.layout import Array, Group
from tfue.rl.link import KEEP_EPISODE, KEEP_SEED, AutoReset, GameLink


class Timing(NamedTuple):
    """Where the seconds have gone since the connection was made."""

    engine: float  # the game's hooks, sensors and ticks
    transport: float  # the rest of the wait for replies
    learner: float  # everything else: the caller's own work


class Game:
    """One or more game processes as one. Get it from `tfue.rl.connect`, and close it."""

    def __init__(
        self, links: Sequence[GameLink], ticks_per_step: int | None = None, delta: float | None = None
    ) -> None:
        self.links = links
        layouts = [link.layout for link in links]
        *self._first_arenas, self.arenas = itertools.accumulate((layout.arenas for layout in layouts), initial=0)
        self.ticks_per_step = ticks_per_step or layouts[0].ticks_per_step
        self.delta = delta or layouts[0].delta
        self.takes_seeds = links[0].takes_seeds
        self.properties = {name: each.size for layout in layouts for name, each in layout.properties.items()}
        self.groups: dict[str, Group] = {}
        self._actions: dict[str, list[tuple[Array, slice]]] = {}  # each link's array, and its rows of the group
        self._batches: dict[str, list[Batch]] = {}
        for link, first_arena in zip(links, self._first_arenas, strict=True):
            for group, actions, batch in zip(link.layout.groups, link.actions, link.batches, strict=True):
                self._add(dataclasses.replace(group, arenas=group.arenas + first_arena), actions, batch)
        self._configured: tuple[AutoReset, int, float] | None = None
        self._awaited: list[GameLink] = []
        self._connected_at = perf_counter()
        self._cleanup = ExitStack()
        weakref.finalize(self, self._cleanup.close)
        self.configure("same_step")

    def reset(
        self, seed: int | Sequence[int | None] | None = None, arenas: Iterable[int] | None = None
    ) -> dict[str, Batch]:
        """Starts new episodes in these arenas, or in all, and observes every agent afresh.

        Arena i gets `seed + i`, or its own entry of a sequence. Without a seed it goes on with its random numbers.
        """
        if isinstance(seed, int | np.integer):
            seed = range(int(seed), int(seed) + self.arenas)
        seeds = [None] * self.arenas if seed is None else seed
        if len(seeds) != self.arenas or any(each is not None and each < 0 for each in seeds):
            raise TfueError(f"A seed is a whole number from 0 up, or one for each of the {self.arenas} arenas.")
        entries = np.array([KEEP_SEED if each is None else int(each) % 2**63 for each in seeds], np.int64)
        entries[~self._chosen(arenas)] = KEEP_EPISODE
        self._settle()
        for link, first in zip(self.links, self._first_arenas, strict=True):
            link.send_reset(entries[first : first + link.layout.arenas])
            self._awaited.append(link)
        return self.step_wait()

    def step(self, actions: Mapping[str, ArrayLike], autoreset: AutoReset = "same_step") -> dict[str, Batch]:
        """Takes [agents, action_size] numbers for each group: all fields in order, a choice as its number.

        An arena starts again when all its agents have ended: in this step, in the next, or only by `reset`.
        """
        self.step_async(actions, autoreset)
        return self.step_wait()

    def step_async(self, actions: Mapping[str, ArrayLike], autoreset: AutoReset = "same_step") -> None:
        """Starts a step, which `step_wait` finishes."""
        if self._awaited:
            self._settle()
        self.configure(autoreset)
        if actions.keys() != self.groups.keys():
            raise TfueError(f"A step needs actions for {list(self.groups)}, but got them for {list(actions)}.")
        for name, group in self.groups.items():
            rows = as_floats(actions[name], (len(group.agents), group.action_size), group)
            for destination, part in self._actions[name]:
                destination[:] = rows[part]
        for link in self.links:
            link.send_step()
            self._awaited.append(link)

    def step_wait(self) -> dict[str, Batch]:
        if not self._awaited:
            raise TfueError("No step is under way.")
        self._settle()
        return {name: parts[0].copy() if len(parts) == 1 else join(parts) for name, parts in self._batches.items()}

    def configure(self, autoreset: AutoReset) -> None:
        """Tells the links how to step, if that has changed. `step` does this itself."""
        if (wanted := (autoreset, self.ticks_per_step, self.delta)) == self._configured:
            return
        if autoreset not in get_args(AutoReset):
            raise TfueError(f"`autoreset` is one of {get_args(AutoReset)}, not {autoreset!r}.")
        for link in self.links:
            link.configure(*wanted)
        self._configured = wanted

    def await_decisions(self) -> None:
        """From now on a reset or a step lasts until each arena has an agent that decides, or has finished."""
        for link in self.links:
            link.awaits_decisions = True

    def finished_arenas(self) -> Array:
        """For each arena, whether its episode is over and only a reset is left.

        An arena may have no active agent and still go on: all may be out of play, or none may have asked to decide.
        """
        is_finished = np.ones(self.arenas, bool)
        for link, first in zip(self.links, self._first_arenas, strict=True):
            is_finished[first + link.waiting_arenas] = False
            for group, batch in zip(link.layout.groups, link.batches, strict=True):
                is_finished[first + group.arenas[batch.active]] = False
        return is_finished

    def get(self, name: str) -> Array:
        """An exposed property: a row for each agent that has it, which is NaN while the agent is not there."""
        self._settle()
        return np.concatenate([link.access_property(name, None) for link, _ in self._holders(name)])

    def set(self, name: str, value: ArrayLike, arenas: Iterable[int] | None = None) -> None:
        """Sets an exposed property in these arenas, or in all: to one value, or to one for each agent that has it.

        It lasts until the connection closes.
        """
        holders = self._holders(name)
        chosen = self._chosen(arenas)[self.arenas_of_property(name)]
        values = np.full((len(chosen), self.properties[name]), np.nan)
        try:
            given = np.asarray(value, np.float64)
            values[chosen] = given.reshape(-1, 1) if self.properties[name] == 1 else given
        except (TypeError, ValueError):
            wanted = f"{self.properties[name]} number(s), or that for each of {chosen.sum()} agents"
            raise TfueError(f"The property '{name}' takes {wanted}, not {value!r}.") from None
        if not np.isfinite(given).all():
            raise TfueError(f"The property '{name}' cannot be set to {value!r}.")
        self._settle()
        for link, arenas_of_rows in holders:
            own, values = np.split(values, [len(arenas_of_rows)])
            link.access_property(name, own)

    def arenas_of_property(self, name: str) -> Array:
        """The arena of each agent that exposes this property, in the order of `get`."""
        return np.concatenate([arenas for _, arenas in self._holders(name)])

    def render(self, arena: int = 0) -> Array:
        """A picture of an arena: height x width x 3 bytes."""
        self._chosen([arena])
        self._settle()
        index = int(np.searchsorted(self._first_arenas, arena, side="right")) - 1
        return self.links[index].render(arena - self._first_arenas[index])

    @property
    def render_metadata(self) -> dict[str, Any]:
        """As Gymnasium and PettingZoo declare it. At this frame rate, a video of the steps plays in game time."""
        return {"render_modes": ["rgb_array"], "render_fps": 1 / (self.ticks_per_step * self.delta or 1 / 30)}

    def timing(self) -> Timing:
        waited = max(link.seconds_waited for link in self.links)
        engine = max(link.engine_seconds for link in self.links)
        return Timing(engine, waited - engine, perf_counter() - self._connected_at - waited)

    def close_with(self, resources: ExitStack) -> None:
        self._cleanup.push(resources)

    def close(self) -> None:
        """Ends launched games. A game that was already running waits for its next trainer."""
        self._awaited = []
        for link in self.links:
            link.close()
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def only_group(self) -> Group:
        """The group of a game with one policy and one agent in each arena. Any other game is closed.

        The interfaces that ask for this want an action from every arena in every step, so it also awaits decisions.
        """
        group, *others = self.groups.values()
        if not others and len(group.agents) == self.arenas:
            self.await_decisions()
            return group
        self.close()
        raise TfueError(
            f"This interface needs one policy, and one agent in each arena, but the game {self.links[0].name} has "
            f"{sum(len(each.agents) for each in self.groups.values())} agents in {self.arenas} arena(s), with the "
            f"policies {', '.join(self.groups)}. Use tfue.rl.make_parallel or tfue.rl.connect, or train with tf-ppo."
        )

    def _add(self, part: Group, actions: Array, batch: Batch) -> None:
        whole = self.groups.get(part.name)
        start = len(whole.agents) if whole else 0
        if whole:
            part = dataclasses.replace(
                whole,
                agents=whole.agents + part.agents,
                arenas=np.r_[whole.arenas, part.arenas],
                teams=whole.teams + part.teams,
            )
        self.groups[part.name] = part
        self._actions.setdefault(part.name, []).append((actions, slice(start, start + len(actions))))
        self._batches.setdefault(part.name, []).append(batch)

    def _settle(self) -> None:
        """Takes every reply that is due, even after one has failed, so that no link is left a step behind."""
        links, self._awaited = self._awaited, []
        failure: TfueError | None = None
        for link in links:
            try:
                link.receive()
            except TfueError as error:
                failure = failure or self._renumbered(error, link)
        if failure:
            raise failure

    def _renumbered(self, error: TfueError, link: GameLink) -> TfueError:
        """Each process counts its own arenas from 0."""
        first = self._first_arenas[self.links.index(link)]
        return type(error)(re.sub(r"(?<= in arena )\d+", lambda own: str(first + int(own[0])), str(error), count=1))

    def _chosen(self, arenas: Iterable[int] | None) -> Array:
        chosen = np.full(self.arenas, arenas is None)
        for arena in () if arenas is None else arenas:
            if not 0 <= arena < self.arenas:
                raise TfueError(f"There is no arena {arena}: they are numbered from 0 to {self.arenas - 1}.")
            chosen[arena] = True
        return chosen

    def _holders(self, name: str) -> list[tuple[GameLink, Array]]:
        """The links whose agents expose a property, and those agents' arenas."""
        if name not in self.properties:
            hint = "".join(f" Did you mean '{near}'?" for near in difflib.get_close_matches(name, self.properties, 1))
            agent = next(iter(self.groups.values())).agents[0]
            known = ", ".join(self.properties) or "none"
            raise TfueError(f"Neither {agent} nor any other agent exposes a property '{name}'.{hint} Exposed: {known}.")
        return [
            (link, np.array(link.layout.properties[name].arenas) + first)
            for link, first in zip(self.links, self._first_arenas, strict=True)
            if name in link.layout.properties
        ]
