"""Plays one episode for each seed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from tfue.evaluation.policies import Controllers, LoadedPolicy
from tfue.evaluation.suite import Suite
from tfue.policy.controllers import blank_actions
from tfue.rl import Game
from tfue.rl.episodes import SUCCESS, Episode, EpisodeTracker, mean_metrics
from tfue.rl.properties import Value


@dataclass
class Scores:
    """One group's, with an entry for each episode: the mean over the group's agents in that arena."""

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


@contextmanager
def properties_set(game: Game, properties: Mapping[str, Value]) -> Iterator[None]:
    before = {name: game.get(name) for name in properties}
    for name, value in properties.items():
        game.set(name, value)
    yield
    for name, rows in before.items():
        game.set(name, rows)


def match_ups(
    game: Game, policy: LoadedPolicy, opponent: LoadedPolicy | None, suite: Suite
) -> list[tuple[list[str], Controllers]]:
    """The groups that each match scores, and who plays it. Raises if a policy does not fit.

    The policy plays one group at a time, and the opponent the others. Without an opponent, it plays itself.
    """
    scored = [suite.group] if suite.group else list(game.groups)

    def controllers(own: list[str]) -> Controllers:
        ours, theirs = (np.random.default_rng([stream, *suite.seeds]) for stream in range(2))
        others = [group for group in game.groups if group not in own]
        found = policy.controllers(game, own, ours, suite.is_sampled)
        return found + (opponent.controllers(game, others, theirs, suite.is_sampled) if opponent else [])

    if opponent is None:
        return [(scored, controllers(list(game.groups)))]
    return [([group], controllers([group])) for group in scored]


def score_groups(
    tracker: EpisodeTracker, policy: LoadedPolicy, opponent: LoadedPolicy | None, suite: Suite
) -> dict[str, Scores]:
    """Plays the suite's episodes in each of the policy's `match_ups`."""
    scores: dict[str, Scores] = {}
    for groups, controllers in match_ups(tracker.game, policy, opponent, suite):
        played = play_episodes(tracker, controllers, suite.episode_seeds(), suite.max_steps)
        scores |= {group: played[group] for group in groups}
    return scores


def play_episodes(
    tracker: EpisodeTracker, controllers: Controllers, seeds: list[int], max_steps: int
) -> dict[str, Scores]:
    """Every episode is played out, so short ones are not favoured, and the number of arenas makes no difference."""
    game, actions = tracker.game, blank_actions(tracker.game)
    scores: dict[str, Scores] = defaultdict(Scores)
    for start in range(0, len(seeds), game.arenas):
        wave = seeds[start : start + game.arenas]
        tracker.reset(np.resize(wave, game.arenas).tolist())  # spare arenas repeat episodes, and are not counted
        for controller in controllers:
            controller.reset(np.ones(len(actions[controller.group]), bool))
        for _ in range(max_steps):
            for controller in controllers:
                controller.act(tracker.batches[controller.group], actions[controller.group])
            tracker.step(actions, autoreset="disabled")
            if not any(batch.active.any() for batch in tracker.batches.values()):
                break

        unfinished = tracker.unfinished_episodes()
        by_arena = defaultdict(list)
        for episode in tracker.take_episodes() + unfinished:
            by_arena[int(game.groups[episode.group].arenas[episode.row]), episode.group].append(episode)
        cut_short = {(each.group, each.row) for each in unfinished}
        for (arena, group), episodes in sorted(by_arena.items()):
            if arena < len(wave):
                scores[group].add(episodes)
                scores[group].unfinished += any((group, each.row) in cut_short for each in episodes)
    return scores
