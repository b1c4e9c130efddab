"""Every policy against every other, on each side, and the ranking that follows. See docs/reference/eval-command.md."""

import dataclasses
import itertools
import json
import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfue.evaluation.intervals import Interval, mean_interval
from tfue.evaluation.playing import lineup, play_matches, properties_set
from tfue.evaluation.policies import LoadedPolicy
from tfue.evaluation.report import open_game, resolved, try_scenarios
from tfue.evaluation.sides import Sides, match_score
from tfue.evaluation.suite import Suite
from tfue.rl import Game
from tfue.rl.episodes import EpisodeTracker
from tfue.rl.layout import Array

FORMAT = 1
_MEAN_ELO = 1200
_FITTING_ROUNDS = 10_000


@dataclass
class Pairing:
    """From the first policy's point of view."""

    policy: str
    opponent: str
    wins: int
    draws: int
    losses: int
    score: Interval  # a win counts 1, and a draw a half


@dataclass
class Standing:
    policy: str
    elo: float
    score: float  # the mean over its opponents


@dataclass
class Tournament:
    env: str
    conditions: dict[str, Any]
    ranking: list[Standing]  # the strongest first
    pairings: list[Pairing]  # each pair both ways round

    def as_json(self) -> str:
        tree = {"format": FORMAT, **dataclasses.asdict(self)}
        for pairing in tree["pairings"]:
            pairing["score"] = pairing["score"]._asdict()
        return json.dumps(tree, indent=1)


def round_robin(policies: dict[str, LoadedPolicy], suite: Suite) -> Tournament:
    """Each pair plays the suite's episodes in each scenario, once for every way to seat them."""
    suite = resolved(suite, list(policies.values()))
    scores: dict[tuple[str, str], list[float]] = {pair: [] for pair in itertools.combinations(policies, 2)}
    with open_game(suite) as game:
        sides = Sides.rivals(game, "A round robin")
        if not suite.is_sampled and _always_starts_alike(game):
            suite = dataclasses.replace(suite, is_sampled=True)
            print("Every episode of this game starts alike, so actions are sampled, as with --sample.", file=sys.stderr)
        for each in policies.values():  # find every misfit before the first episode
            lineup(game, sides, [0], each, each, suite)
        try_scenarios(game, suite)
        for properties in suite.scenarios.values():
            with properties_set(game, properties):
                for (one, other), found in scores.items():
                    found += _scores(game, sides, policies[one], policies[other], suite)
                    if len(sides.names) > 2:  # with two, the other has been on each side already
                        found += [1 - each for each in _scores(game, sides, policies[other], policies[one], suite)]

    pairings = [_pairing(one, other, np.array(found)) for (one, other), found in scores.items()]
    pairings += [_pairing(other, one, 1 - np.array(found)) for (one, other), found in scores.items()]
    conditions = {name: getattr(suite, name) for name in ("seeds", "episodes", "max_steps", "is_sampled", "scenarios")}
    return Tournament(str(suite.env), conditions, _ranking(list(policies), pairings), pairings)


def elo_ratings(points: Array) -> Array:
    """The ratings under which a table of points, [policy, opponent], is likeliest (Bradley and Terry; Hunter, 2004).

    Each pair is given one more draw, which keeps a policy that never lost from an infinite rating.
    """
    points = points + 0.5 * (1 - np.eye(len(points)))
    strengths = np.ones(len(points))
    for _ in range(_FITTING_ROUNDS):
        before = strengths
        strengths = points.sum(axis=1) / ((points + points.T) / np.add.outer(before, before)).sum(axis=1)
        strengths /= math.exp(np.log(strengths).mean())
        if np.allclose(strengths, before, rtol=1e-7, atol=0):
            break
    return _MEAN_ELO + 400 * np.log10(strengths)


def _always_starts_alike(game: Game) -> bool:
    """Two policies that take their likeliest actions would then play one game of chess over and over."""
    starts = [game.reset(seed * game.arenas if game.takes_seeds else None) for seed in range(8)]
    return all(
        np.array_equal(rows[batch.active], starts[0][group].observations[name][starts[0][group].active])
        for start in starts
        for group, batch in start.items()
        for name, rows in batch.observations.items()
    )


def _scores(game: Game, sides: Sides, policy: LoadedPolicy, opponent: LoadedPolicy, suite: Suite) -> list[float]:
    """The policy takes each side in turn, and the opponent all the others. A side that never played has drawn."""
    scores = []
    for own in range(len(sides.names)):
        controllers = lineup(game, sides, [own], policy, opponent, suite)
        for match in play_matches(EpisodeTracker(game), controllers, suite.episode_seeds(), suite.max_steps):
            if not sides.is_present[match.arena, own]:
                continue
            by_side = sides.split(match.ended + match.unfinished)
            ours = by_side.pop(own, None)
            scores.append(
                float(np.mean([match_score(ours, each) for each in by_side.values()])) if ours and by_side else 0.5
            )
    return scores


def _pairing(policy: str, opponent: str, scores: Array) -> Pairing:
    wins, draws, losses = (int(each.sum()) for each in (scores > 0.5, scores == 0.5, scores < 0.5))
    return Pairing(policy, opponent, wins, draws, losses, mean_interval(scores[None]))


def _ranking(names: list[str], pairings: list[Pairing]) -> list[Standing]:
    points, means = np.zeros((2, len(names), len(names)))
    for each in pairings:
        place = names.index(each.policy), names.index(each.opponent)
        means[place], points[place] = each.score.mean, each.score.mean * (each.wins + each.draws + each.losses)
    standings = zip(names, elo_ratings(points).tolist(), (means.sum(axis=1) / (len(names) - 1)).tolist(), strict=True)
    return sorted(itertools.starmap(Standing, standings), key=lambda each: -each.elo)
