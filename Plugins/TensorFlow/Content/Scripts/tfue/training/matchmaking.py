"""The game's side of self-play: who plays in each arena, and how their matches end. It needs no TensorFlow."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tfue.evaluation.policies import RandomActor
from tfue.evaluation.sides import Sides, match_score
from tfue.policy.actor import Actor
from tfue.policy.controllers import Controller, controllers_for
from tfue.policy.file import PolicyFile
from tfue.policy.layout import PolicyLayout
from tfue.policy.mapping import PolicyMapping
from tfue.rl import Batch, Game
from tfue.rl.episodes import Episode
from tfue.rl.layout import Array

_LATEST = -1  # in place of a snapshot's steps
_NOISELESS = 0.25  # of the matches against a snapshot. Only those are rated


class Opposition(NamedTuple):
    """Whom the matches that start in a rollout are played against."""

    snapshot: int  # its steps
    models: Mapping[str, bytes]  # of the snapshot, from `rollout_models`
    latest_ratio: float  # the share of matches in which every side has the latest policy
    noise: float  # the highest share of a snapshot's decisions that are random
    turn: int | None  # modulo the sides, the one that learns. None: all do


class Match(NamedTuple):
    """How one side did against one other. Sides are named by their policies, so like sides have one name."""

    side: str
    opponent: str
    snapshot: int | None  # that played the opponent. None: the latest policy
    score: float


class Matchmaker:
    """An arena keeps its opponent until its match is over, which is when all who played in it have ended."""

    def __init__(self, game: Game, mapping: PolicyMapping) -> None:
        self._game, self._mapping = game, mapping
        self._sides = sides = Sides.rivals(game, "`self_play`")
        self._policies = {
            name: np.array([next(each.name for each in mapping.specs if each.drives(name, n)) for n in group.agents])
            for name, group in game.groups.items()
        }
        self._policies_of_sides = [
            sorted({str(name) for group, rows in sides.rows([side]).items() for name in self._policies[group][rows]})
            for side in range(len(sides.names))
        ]
        self._own_sides = np.zeros(game.arenas, int)  # the one that has the latest policy, whoever the opponent is
        self._snapshots = np.full(game.arenas, _LATEST)
        self._noises = np.zeros(game.arenas)
        self._opponents: dict[int, list[Controller[Actor]]] = {}  # by snapshot, while an arena has it
        self._opponent_rows: dict[int, dict[str, Array]] = {}
        self._row_noises: dict[str, Array] = {}
        self._is_playing = {name: np.zeros(len(group.agents), bool) for name, group in game.groups.items()}
        self._has_ended = {name: each.copy() for name, each in self._is_playing.items()}  # in this match
        self._episodes: list[list[Episode]] = [[] for _ in range(game.arenas)]
        self._matches: list[Match] = []
        self.is_learning: dict[str, Array] = {}  # by group: the rows whose decisions are recorded

    def begin(self, opposition: Opposition, random: np.random.Generator, *, is_reset: bool) -> None:
        """Call it before each rollout. `is_reset` says that every arena has just started anew."""
        self._opposition, self._random = opposition, random
        self._random_players = {
            name: Controller(name, slice(None), RandomActor(PolicyLayout.of(group), random))
            for name, group in self._game.groups.items()
        }
        if opposition.snapshot not in self._opponents:
            self._opponents[opposition.snapshot] = self._controllers(opposition.models)
        if is_reset:
            self._start_matches(np.ones(self._game.arenas, bool))
            for controllers in self._opponents.values():
                for each in controllers:
                    each.reset(np.ones(len(self._is_playing[each.group]), bool))

    def act(self, batches: dict[str, Batch], actions: dict[str, Array]) -> None:
        """Puts the snapshots' actions in place of the latest policy's, and random ones in place of some of those.

        A policy and its own past soon keep to a few lines of play, and without the noise it would forget all others.
        """
        for snapshot, rows in self._opponent_rows.items():
            for each in self._opponents[snapshot]:
                if (is_due := rows[each.group] & batches[each.group].active).any():
                    each.act_on(batches[each.group], actions[each.group], is_due)
        for name, batch in batches.items():
            self._is_playing[name] |= batch.active
            if (is_random := batch.active & (self._random.random(len(batch.active)) < self._row_noises[name])).any():
                self._random_players[name].act_on(batch, actions[name], is_random)

    def observe(self, batches: dict[str, Batch], episodes: list[Episode]) -> list[Episode]:
        """Takes a step's results and the episodes that it ended. Gives those of the learning agents."""
        if not any(len(batch.ended) for batch in batches.values()):
            return []
        groups, learned = self._game.groups, [each for each in episodes if self.is_learning[each.group][each.row]]
        for each in episodes:
            self._episodes[groups[each.group].arenas[each.row]].append(each)
        for controllers in self._opponents.values():
            for controller in controllers:
                controller.reset(batches[controller.group].terminated | batches[controller.group].truncated)

        is_over = np.zeros(self._game.arenas, bool)
        for name, batch in batches.items():
            self._has_ended[name][batch.ended] = True
            is_over[groups[name].arenas[batch.ended]] = True
        for name, group in groups.items():
            is_over[group.arenas[self._is_playing[name] & ~self._has_ended[name]]] = False
        if is_over.any():
            for arena in np.flatnonzero(is_over & (self._noises == 0)).tolist():
                self._score(arena)
            self._start_matches(is_over)
        return learned

    def take_matches(self) -> list[Match]:
        taken, self._matches = self._matches, []
        return taken

    def _controllers(self, models: Mapping[str, bytes]) -> list[Controller[Actor]]:
        found = []
        for spec in self._mapping.specs:
            file = PolicyFile(f"A snapshot of '{spec.name}'", models[spec.name])
            for group in spec.groups:
                found += controllers_for(self._game, group, file, self._random, self._policies[group] == spec.name)
        return found

    def _score(self, arena: int) -> None:
        """A side has no episodes if it never got to decide, or if the game crashed."""
        own, snapshot = int(self._own_sides[arena]), int(self._snapshots[arena])
        by_side = self._sides.split(self._episodes[arena])
        for other in by_side.keys() - {own} if own in by_side else ():
            side, opponent = ("+".join(self._policies_of_sides[each]) for each in (own, other))
            if snapshot != _LATEST or side != opponent:
                score = match_score(by_side[own], by_side[other])
                self._matches.append(Match(side, opponent, None if snapshot == _LATEST else snapshot, score))

    def _start_matches(self, arenas: Array) -> None:
        opposition, count, sides = self._opposition, int(arenas.sum()), len(self._sides.names)
        meets_latest = self._random.random(count) < opposition.latest_ratio
        self._snapshots[arenas] = np.where(meets_latest, _LATEST, opposition.snapshot)
        is_noisy = ~meets_latest & (self._random.random(count) >= _NOISELESS)
        self._noises[arenas] = is_noisy * self._random.uniform(0, opposition.noise, count)
        is_by_turns = opposition.turn is not None
        self._own_sides[arenas] = (
            (opposition.turn or 0) % sides if is_by_turns else self._random.integers(sides, size=count)
        )
        for arena in np.flatnonzero(arenas).tolist():
            self._episodes[arena] = []

        in_use = set(self._snapshots.tolist()) - {_LATEST}
        self._opponents = {key: each for key, each in self._opponents.items() if key in (*in_use, opposition.snapshot)}
        self._opponent_rows = {snapshot: {} for snapshot in sorted(in_use)}
        for name, group in self._game.groups.items():
            starts, snapshots, own = arenas[group.arenas], self._snapshots[group.arenas], self._own_sides[group.arenas]
            self._is_playing[name][starts] = self._has_ended[name][starts] = False
            is_own = self._sides.of_rows[name] == own
            self.is_learning[name] = is_own | (snapshots == _LATEST)
            self._row_noises[name] = ~is_own * self._noises[group.arenas]
            if is_by_turns:  # a rival learns too if it has the same policy
                learns = np.array([np.isin(self._policies[name], each) for each in self._policies_of_sides])
                self.is_learning[name] &= learns[own, np.arange(len(own))]
            for snapshot, rows in self._opponent_rows.items():
                rows[name] = ~is_own & (snapshots == snapshot)
