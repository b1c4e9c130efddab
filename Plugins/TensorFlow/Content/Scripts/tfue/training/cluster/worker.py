"""What runs on a node: one copy of the game, and the policies that play it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tfue.evaluation.suite import Suite
from tfue.policy.mapping import PolicyMapping
from tfue.rl import connect
from tfue.rl.episodes import Episode
from tfue.rl.properties import PropertySetting, Value
from tfue.training.cluster.game_archive import GameArchive
from tfue.training.collector import Collector
from tfue.training.matchmaking import Opposition
from tfue.training.rollouts import Experience


class Setup(NamedTuple):
    """The part of a config that a node needs. The rest has paths, which may be another system's."""

    env: str
    arenas: int | None
    game: dict[str, Any]
    sharing: str
    trials: list[dict[str, Value]]
    frames: int
    gamma: float
    board_gamma: float
    has_self_play: bool


class Worker:
    """If its process ends, so does the game, which has lost its connection."""

    def launch(self, archive: GameArchive | None, setup: Setup) -> tuple[PolicyMapping, int]:
        """Gives the game's policies and its number of arenas. An environment in Python has no archive."""
        self._archive = archive
        if archive:
            options: dict[str, Any] = setup.game | {"args": [*archive.arguments, *setup.game.get("args", [])]}
            game = connect(archive.unpack(), setup.arenas, **options)
        else:
            game = connect(setup.env, setup.arenas, **setup.game)
        self._collector = Collector(
            game,
            setup.sharing,
            setup.trials,
            setup.frames,
            setup.gamma,
            has_self_play=setup.has_self_play,
            board_gamma=setup.board_gamma,
        )
        return self._collector.mapping, game.arenas

    def collect(
        self,
        number: int,
        models: Mapping[str, bytes],
        steps: int,
        properties: Mapping[str, PropertySetting],
        seed: int,
        opposition: Opposition | None,
    ) -> Experience:
        if self._archive:
            self._archive.unpack()  # so that another job does not clear it away
        experience = self._collector.collect(models, steps, properties, seed + number, opposition)
        return experience._replace(episodes=[self._in_cluster(each, number) for each in experience.episodes])

    def _in_cluster(self, episode: Episode, number: int) -> Episode:
        """Its row counts on from those of earlier workers, so that a curriculum can tell the agents apart."""
        rows = len(self._collector.tracker.game.groups[episode.group].agents)
        return episode._replace(row=number * rows + episode.row)

    def evaluate(self, model: bytes, properties: Mapping[str, Value], suite: Suite) -> dict[str, float]:
        return self._collector.evaluate(model, properties, suite)
