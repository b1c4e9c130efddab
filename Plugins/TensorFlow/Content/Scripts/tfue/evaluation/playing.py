"""Plays one episode for each seed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from tfue.rl import Game
from tfue.training.curriculum import Value
from tfue.training.episodes import Episode, ScoredGame, mean_metrics
from tfue.training.rollouts import Seat, blank_actions


@dataclass
class Scores:
    """One group's, with an entry for each episode: the mean over the group's agents in that arena."""

    returns: list[float] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)
    metrics: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # where the game gave them
    unfinished: int = 0

    def add(self, agents: list[Episode]) -> None:
        """One arena's episode."""
        self.returns.append(fmean(each.total_reward for each in agents))
        self.lengths.append(fmean(each.length for each in agents))
        for name, mean in mean_metrics(agents).items():
            self.metrics[name].append(mean)


@contextmanager
def properties_set(game: Game, properties: Mapping[str, Value]) -> Iterator[None]:
    before = {name: game.get(name) for name in properties}
    for name, value in properties.items():
        game.set(name, value)
    yield
    for name, rows in before.items():
        game.set(name, rows)


def play_episodes(game: Game, seats: list[Seat], seeds: list[int], max_steps: int) -> dict[str, Scores]:
    """Every episode is played out, so short ones are not favoured, and the number of arenas makes no difference."""
    play, actions = ScoredGame(game), blank_actions(game)
    scores: dict[str, Scores] = defaultdict(Scores)
    for start in range(0, len(seeds), game.arenas):
        wave = seeds[start : start + game.arenas]
        play.reset(np.resize(wave, game.arenas).tolist())  # spare arenas repeat episodes, and are not counted
        for _ in range(max_steps):
            for seat in seats:
                seat.act(play.batches[seat.group], actions[seat.group])
            play.step(actions, autoreset="disabled")
            if not any(batch.active.any() for batch in play.batches.values()):
                break

        by_arena = defaultdict(list)
        for episode in play.take_episodes() + play.unfinished_episodes():
            by_arena[int(game.groups[episode.group].arenas[episode.row]), episode.group].append(episode)
        for (arena, group), episodes in sorted(by_arena.items()):
            if arena < len(wave):
                scores[group].add(episodes)
                scores[group].unfinished += any(play.batches[group].active[each.row] for each in episodes)
    return scores
