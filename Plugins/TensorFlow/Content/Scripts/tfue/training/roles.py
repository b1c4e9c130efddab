"""Which policy drives which of a game's agents."""

from dataclasses import dataclass

import numpy as np

from tfue.errors import TfueError
from tfue.rl.game import Game
from tfue.rl.layout import Array
from tfue.training.layout import Layout


@dataclass(frozen=True, eq=False)
class Role:
    """The agents of one policy: all those of its groups, or those with one name."""

    name: str
    layout: Layout
    groups: list[str]
    agent: str | None = None


@dataclass(frozen=True, eq=False)
class Cast:
    """Every role in a game, and how often its agents decide."""

    roles: list[Role]
    ticks_per_step: int
    delta: float

    @staticmethod
    def of(game: Game, sharing: str) -> "Cast":
        layouts = {name: Layout.of(group) for name, group in game.groups.items()}
        if sharing == "shared":
            first, *others = layouts
            for other in others:
                if difference := _difference(layouts[first], layouts[other], first, other):
                    raise TfueError(f"`policies: shared` needs groups that are alike, but {difference}.")
            roles = [Role("shared", layouts[first], list(layouts))]
        elif sharing == "per-agent":
            agents = {(name, agent): None for name, group in game.groups.items() for agent in group.agents}
            roles = [Role(f"{name}.{agent}", layouts[name], [name], agent) for name, agent in agents]
        else:
            roles = [Role(name, layout, [name]) for name, layout in layouts.items()]
        return Cast(roles, game.ticks_per_step, game.delta)

    def require_fit(self, game: "Cast", source: object) -> None:
        """Raises unless policies trained for this cast, which came from `source`, can play that one."""
        if difference := self._difference(game):
            raise TfueError(f"{source} does not fit this game: {difference}.")

    def _difference(self, game: "Cast") -> str | None:
        ours, theirs = ({role.name: role.layout for role in cast.roles} for cast in (self, game))
        if ours.keys() != theirs.keys():
            return f"it has the policies {', '.join(ours)}, and the game needs {', '.join(theirs)}"
        for name, layout in ours.items():
            if difference := _difference(layout, theirs[name], "the policy", "the game"):
                return difference
        is_same_period = self.ticks_per_step == game.ticks_per_step and np.isclose(self.delta, game.delta)
        if self.ticks_per_step and not is_same_period:
            periods = [f"{cast.ticks_per_step} ticks of {cast.delta:.4g} s" for cast in (self, game)]
            return f"it decides every {periods[0]}, and the game every {periods[1]}"
        return None


def rows_of(role: Role, game: Game, group: str) -> slice | Array:
    if role.agent is None:
        return slice(None)
    return np.flatnonzero([name == role.agent for name in game.groups[group].agents])


def _difference(first: Layout, second: Layout, first_name: str, second_name: str) -> str | None:
    for (what, one), other in zip(first.describe().items(), second.describe().values(), strict=True):
        if one and other and one != other:
            return f"the {what} are {one} for {first_name}, and {other} for {second_name}"
    return None
