"""What runs on a node: one copy of the game, and the policies that play it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tfue.rl import connect
from tfue.training.cluster.parcel import Parcel
from tfue.training.curriculum import Value
from tfue.training.roles import Cast
from tfue.training.rollouts import Collector, Harvest


class Setup(NamedTuple):
    """The part of a config that a node needs. The rest has paths, which may be another system's."""

    arenas: int | None
    game: dict[str, Any]
    sharing: str
    stages: list[dict[str, Value]]


class Worker:
    """If its process ends, so does the game, which has lost its connection."""

    def launch(self, parcel: Parcel, setup: Setup) -> Cast:
        self._parcel = parcel
        options: dict[str, Any] = setup.game | {"args": [*parcel.arguments, *setup.game.get("args", [])]}
        game = connect(parcel.unpack(), setup.arenas, **options)
        self._collector = Collector(game, setup.sharing, setup.stages)
        return self._collector.cast

    def collect(self, models: Mapping[str, bytes], steps: int, properties: Mapping[str, Value], seed: int) -> Harvest:
        self._parcel.unpack()  # so that another job does not clear it away
        return self._collector.collect(models, steps, properties, seed)
