"""Plays one episode for each seed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tfue.errors import TfueError, UsageError
from tfue.evaluation.policies import Controllers, LoadedPolicy
from tfue.evaluation.sides import Sides
from tfue.evaluation.suite import Suite
from tfue.policy.controllers import blank_actions
from tfue.rl import Game, GameLostError
from tfue.rl.episodes import SUCCESS, Episode, EpisodeTracker, mean_metrics
from tfue.rl.properties import Value
from tfue.rl.relaunching import CRASHED
from tfue.settings import suggestion

_ATTEMPTS = 4


@dataclass
class Scores:
    """One side's, with an entry for each episode: the mean over its agents in that arena."""

    returns: list[float] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)
    metrics: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # where the game gave them
    unfinished: int = 0

    def add(self, agents: list[Episode]) -> None:
        """One arena's episode."""
        means = mean_metrics(agents)
        if SUCCESS in means or SUCCESS in self.metrics:
            self.count_failures()
            means.setdefault(SUCCESS, 0.0)
        self.returns.append(fmean(each.total_reward for each in agents))
        self.lengths.append(fmean(each.length for each in agents))
        for name, mean in means.items():
            self.metrics[name].append(mean)

    def count_failures(self) -> None:
        """Once a game is known to report success, the episodes so far that did not are failures."""
        self.metrics[SUCCESS] += [0.0] * (len(self.returns) - len(self.metrics[SUCCESS]))


class Match(NamedTuple):
    """The agents' episodes in one arena, from one seed."""

    arena: int
    ended: list[Episode]
    unfinished: list[Episode]


@contextmanager
def properties_set(game: Game, properties: Mapping[str, Value]) -> Iterator[None]:
    before = {name: game.get(name) for name in properties}
    for name, value in properties.items():
        game.set(name, value)
    yield
    for name, rows in before.items():
        game.set(name, rows)


def lineup(
    game: Game, sides: Sides, own: list[int], policy: LoadedPolicy, opponent: LoadedPolicy, suite: Suite
) -> Controllers:
    """The policy plays its `own` sides, and the opponent the others. Raises if one does not fit."""
    ours, theirs = (np.random.default_rng([stream, *suite.seeds]) for stream in range(2))
    others = [side for side in range(len(sides.names)) if side not in own]
    found = policy.controllers(game, sides.rows(own), ours, suite.is_sampled)
    return found + opponent.controllers(game, sides.rows(others), theirs, suite.is_sampled)


def _sides_of(game: Game, suite: Suite) -> Sides:
    sides = Sides.of(game)
    return Sides.rivals(game, "An opponent") if suite.has_rivals and len(sides.names) == 1 else sides


def match_ups(
    game: Game, policy: LoadedPolicy, opponent: LoadedPolicy | None, suite: Suite
) -> list[tuple[list[int], Controllers]]:
    """The sides that each match scores, and who plays it. Raises if a policy does not fit.

    The policy plays one side at a time, and the opponent the others. Without an opponent, it plays itself.
    """
    sides = _sides_of(game, suite)
    if suite.group and suite.group not in sides.names:
        raise UsageError(f"The game has no group {suite.group} as a side. {suggestion(suite.group, sides.names)}")
    every = list(range(len(sides.names)))
    scored = [sides.names.index(suite.group)] if suite.group else every
    if opponent is None:
        return [(scored, lineup(game, sides, every, policy, policy, suite))]
    return [([side], lineup(game, sides, [side], policy, opponent, suite)) for side in scored]


def score_groups(
    tracker: EpisodeTracker, policy: LoadedPolicy, opponent: LoadedPolicy | None, suite: Suite
) -> dict[str, Scores]:
    """Plays the suite's episodes in each of the policy's `match_ups`. Gives each side's scores."""
    sides, scores = _sides_of(tracker.game, suite), defaultdict[str, Scores](Scores)
    for scored, controllers in match_ups(tracker.game, policy, opponent, suite):
        for match in play_matches(tracker, controllers, suite.episode_seeds(), suite.max_steps):
            by_side, cut_short = sides.split(match.ended + match.unfinished), sides.split(match.unfinished)
            for side in (each for each in scored if sides.is_present[match.arena, each]):
                # A side that never got to play has earned nothing.
                scores[sides.names[side]].add(by_side.get(side) or [Episode("", 0, 0, 0, {})])
                scores[sides.names[side]].unfinished += side in cut_short
    return dict(scores)


def play_matches(tracker: EpisodeTracker, controllers: Controllers, seeds: list[int], max_steps: int) -> list[Match]:
    """One for each seed. All are played out, so short ones are not favoured, whatever the number of arenas."""
    matches: list[Match] = []
    for start in range(0, len(seeds), tracker.game.arenas):
        wave = seeds[start : start + tracker.game.arenas]
        every = np.resize(wave, tracker.game.arenas).tolist()  # spare arenas repeat episodes, and are not counted
        attempts = (_play_wave(tracker, controllers, every, max_steps) for _ in range(_ATTEMPTS))
        if not (played := next(filter(None, attempts), None)):
            raise GameLostError(f"The game crashed in each of {_ATTEMPTS} attempts to play the same episodes.")
        for each in played[: len(wave)]:
            if not each.ended and not each.unfinished:
                raise TfueError(f"No agent played in the episode of seed {wave[each.arena]}, so it cannot be scored.")
            matches.append(each)
    return matches


def _play_wave(tracker: EpisodeTracker, controllers: Controllers, seeds: list[int], max_steps: int) -> list[Match]:
    """Gives nothing if the game crashed and was launched again."""
    game, actions = tracker.game, blank_actions(tracker.game)
    matches = [Match(arena, [], []) for arena in range(game.arenas)]
    tracker.reset(seeds)
    for controller in controllers:
        controller.reset(np.ones(len(actions[controller.group]), bool))
    for _ in range(max_steps):
        for controller in controllers:
            controller.act(tracker.batches[controller.group], actions[controller.group])
        tracker.step(actions, autoreset="disabled")
        if any(CRASHED in metrics for batch in tracker.batches.values() for metrics in batch.metrics):
            tracker.take_episodes()
            return []
        for each in tracker.take_episodes():
            matches[game.groups[each.group].arenas[each.row]].ended.append(each)
        for controller in controllers:  # a place may be taken by a new agent
            if len((batch := tracker.batches[controller.group]).ended):
                controller.reset(batch.terminated | batch.truncated)
        if game.finished_arenas().all():
            break
    for each in tracker.unfinished_episodes():
        matches[game.groups[each.group].arenas[each.row]].unfinished.append(each)
    return matches
