"""Which policy drives which of a game's agents."""

from dataclasses import dataclass
from typing import Any

from tfue.errors import TfueError
from tfue.policy.fit import Period, layout_difference, period_difference
from tfue.policy.layout import PolicyLayout
from tfue.rl.game import Game
from tfue.rl.layout import role_of


@dataclass(frozen=True, eq=False)
class PolicySpec:
    """One policy's layout and its agents: all those of its groups, or those with one name."""

    name: str
    layout: PolicyLayout
    groups: list[str]
    agent: str | None = None

    def drives(self, group: str, agent: str) -> bool:
        return group in self.groups and self.agent in (None, agent)


@dataclass(frozen=True, eq=False)
class PolicyMapping:
    """Every policy of a game, and how often its agents decide."""

    specs: list[PolicySpec]
    period: Period

    @property
    def is_on_board(self) -> bool:
        return all(spec.layout.moves_of_cells is not None for spec in self.specs)

    @staticmethod
    def of(game: Game, sharing: str) -> "PolicyMapping":
        """`sharing` is a config's `policies`: per-group, per-role, per-agent or shared."""
        layouts = {name: PolicyLayout.of(group) for name, group in game.groups.items()}
        if sharing == "shared":
            first, *others = layouts
            for other in others:
                if difference := layout_difference(layouts[first], layouts[other], first, other):
                    raise TfueError(f"`policies: shared` needs groups that are alike, but {difference}.")
            specs = [PolicySpec("shared", layouts[first], list(layouts))]
        elif sharing == "per-role":
            specs = _specs_by_role(layouts)
        elif sharing == "per-agent":
            agents = {(name, agent): None for name, group in game.groups.items() for agent in group.agents}
            specs = [PolicySpec(f"{name}.{agent}", layouts[name], [name], agent) for name, agent in agents]
        else:
            specs = [PolicySpec(name, layout, [name]) for name, layout in layouts.items()]
        return PolicyMapping(specs, Period(game.ticks_per_step, game.delta))

    @staticmethod
    def from_json(tree: dict[str, Any]) -> "PolicyMapping":
        specs = [PolicySpec(**each | {"layout": PolicyLayout.from_json(each["layout"])}) for each in tree["specs"]]
        return PolicyMapping(specs, Period(tree["ticks_per_step"], tree["delta"]))

    def as_json(self) -> dict[str, Any]:
        specs = [vars(spec) | {"layout": spec.layout.as_json()} for spec in self.specs]
        return {"specs": specs, **self.period._asdict()}

    def require_same(self, game: "PolicyMapping", source: object) -> None:
        """Raises unless the training of these policies, which came from `source`, can go on in that game."""
        ours, theirs = ({spec.name: spec.layout for spec in each.specs} for each in (self, game))
        if ours.keys() != theirs.keys():
            differences = [f"it has the policies {', '.join(ours)}, and the game needs {', '.join(theirs)}"]
        else:
            differences = [layout_difference(layout, theirs[name]) for name, layout in ours.items()]
        if difference := next(filter(None, [*differences, period_difference(self.period, game.period)]), ""):
            raise TfueError(f"{source} does not fit this game: {difference}.")


def _specs_by_role(layouts: dict[str, PolicyLayout]) -> list[PolicySpec]:
    """Groups share a policy if they are alike, and their names differ only by a closing number.

    Like layouts alone are not enough: a hunter and its prey may well see and do the same things.
    """
    by_role: dict[str, list[str]] = {}
    for name in layouts:
        by_role.setdefault(role_of(name), []).append(name)
    specs = []
    for role, names in by_role.items():
        if len(names) > 1 and not any(layout_difference(layouts[names[0]], layouts[each]) for each in names):
            specs.append(PolicySpec(role, layouts[names[0]], names))
        else:
            specs += [PolicySpec(name, layouts[name], [name]) for name in names]
    return specs
