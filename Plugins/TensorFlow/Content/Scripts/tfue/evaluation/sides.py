"""Who plays against whom in a game, and who has won."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from tfue.errors import TfueError
from tfue.rl import Game
from tfue.rl.episodes import SUCCESS, Episode
from tfue.rl.layout import Array


@dataclass(frozen=True, eq=False)
class Sides:
    names: list[str]
    of_rows: dict[str, Array]  # by group: each row's place in `names`
    is_present: Array  # [arenas, sides]

    @staticmethod
    def of(game: Game) -> "Sides":
        """An agent's side is its team, or else its group."""
        return Sides._labelled(
            game,
            {
                name: [team or name for team in group.teams or [""] * len(group.agents)]
                for name, group in game.groups.items()
            },
        )

    @staticmethod
    def rivals(game: Game, purpose: str) -> "Sides":
        """Two or more in every arena, or an error. A pair that has neither teams nor separate groups is two sides."""
        sides = Sides.of(game)
        name, group = next(iter(game.groups.items()))
        if len(sides.names) == 1 and not any(group.teams) and (np.bincount(group.arenas) == 2).all():
            first_rows = np.unique(group.arenas, return_index=True)[1]
            places = ~np.isin(np.arange(len(group.agents)), first_rows)
            names = [group.agents[row] for row in np.flatnonzero(group.arenas == 0)]
            return Sides(
                names if names[0] != names[1] else ["first", "second"],
                {name: places.astype(int)},
                np.ones((game.arenas, 2), bool),
            )
        lacks_rivals = sides.is_present.sum(axis=1) < 2
        if lacks_rivals.any():
            arena = int(lacks_rivals.argmax())
            where = "this game" if len(sides.names) == 1 else f"arena {arena}"
            raise TfueError(
                f"{purpose} needs two sides or more, but all agents of {where} are on one, "
                f"'{sides.names[sides.is_present[arena].argmax()]}'. "
                "Put the rivals in different teams, or give them different policy names."
            )
        return sides

    @staticmethod
    def _labelled(game: Game, labels: dict[str, list[str]]) -> "Sides":
        """Arenas may each have their own names for their teams. Those are matched up in order."""
        by_arena: list[dict[str, None]] = [{} for _ in range(game.arenas)]
        for name, group in game.groups.items():
            for arena, label in zip(group.arenas.tolist(), labels[name], strict=True):
                by_arena[arena][label] = None
        names = list(dict.fromkeys(label for each in by_arena for label in each))
        has_teams = any(any(group.teams) for group in game.groups.values())
        if not has_teams or any(len(each) != len(by_arena[0]) for each in by_arena):
            by_arena = [dict.fromkeys(names)] * game.arenas
        orders = [list(by_arena[0] if each.keys() == by_arena[0].keys() else each) for each in by_arena]
        of_rows = {
            name: np.array(
                [orders[arena].index(label) for arena, label in zip(group.arenas, labels[name], strict=True)]
            )
            for name, group in game.groups.items()
        }
        is_present = np.zeros((game.arenas, len(orders[0])), bool)
        for name, group in game.groups.items():
            is_present[group.arenas, of_rows[name]] = True
        return Sides(orders[0], of_rows, is_present)

    def rows(self, sides: Sequence[int]) -> dict[str, Array]:
        """By group, a flag for each row of these sides. Groups that have none are left out."""
        flags = {group: np.isin(each, sides) for group, each in self.of_rows.items()}
        return {group: each for group, each in flags.items() if each.any()}

    def split(self, episodes: Sequence[Episode]) -> dict[int, list[Episode]]:
        """By side, for those that have any."""
        found: dict[int, list[Episode]] = {}
        for each in episodes:
            found.setdefault(int(self.of_rows[each.group][each.row]), []).append(each)
        return found


def match_score(own: Sequence[Episode], other: Sequence[Episode]) -> float:
    """1 for a win, 0.5 for a draw and 0 for a loss: by `success` if the game reports it, else by the mean return."""
    if any(SUCCESS in each.metrics for each in (*own, *other)):
        ours, theirs = (max(each.metrics.get(SUCCESS, 0) for each in side) for side in (own, other))
    else:
        ours, theirs = (fmean(each.total_reward for each in side) for side in (own, other))
    return 0.5 if np.isclose(ours, theirs, rtol=1e-6, atol=1e-6) else float(ours > theirs)


def expected_score(lead: float) -> float:
    """The mean `match_score` of a player whose Elo rating is this far above its opponent's."""
    return 1 / (1 + 10 ** (-lead / 400))
