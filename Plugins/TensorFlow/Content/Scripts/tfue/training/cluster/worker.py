"""What runs on a node: one copy of the game, and the policies that play it."""

from collections.abc import Mapping
from typing import Any

from tfue.rl import connect
from tfue.training.cluster.parcel import Parcel
from tfue.training.curriculum import Value
from tfue.training.roles import Cast
from tfue.training.rollouts import Collector, Harvest


class Worker:
    """If its process ends, so does the game, which has lost its connection."""

    def launch(self, parcel: Parcel, arenas: int | None, options: dict[str, Any], sharing: str) -> Cast:
        self._parcel = parcel
        options = options | {"args": [*parcel.arguments, *options.get("args", [])]}
        self._collector = Collector(connect(parcel.unpack(), arenas, **options), sharing)
        return self._collector.cast

    def collect(self, models: Mapping[str, bytes], steps: int, properties: Mapping[str, Value], seed: int) -> Harvest:
        self._parcel.unpack()
        return self._collector.collect(models, steps, properties, seed)
