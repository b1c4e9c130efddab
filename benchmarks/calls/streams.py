"""Streams and binary values that cost next to nothing to make."""

import functools
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

import numpy as np

import tfue
from TFPluginAPI import TFPluginAPI


@functools.cache
def noise(size: int) -> Any:
    return np.random.default_rng(0).integers(0, 64, size, np.uint8)


class Streams(TFPluginAPI):
    most_yields_after_cancel = 0

    def stream(self, count: str) -> Iterator[Any]:
        for _ in range(int(count)):
            yield {"c": 3.5}

    async def asyncStream(self, count: str) -> AsyncIterator[Any]:
        for _ in range(int(count)):
            yield {"c": 3.5}

    def endless(self, _: str) -> Iterator[Any]:
        late = 0
        while True:
            late += self.isCancelled
            self.most_yields_after_cancel = max(self.most_yields_after_cancel, late)
            yield {"c": 3.5}
            time.sleep(0.0002)

    def mostYieldsAfterCancel(self, _: str) -> int:
        return self.most_yields_after_cancel

    def sound(self, size: str) -> tfue.Sound:
        return tfue.Sound(noise(int(size)).view(np.float32), 22050)

    def picture(self, size: str) -> tfue.Picture:
        return tfue.Picture(noise(int(size)).reshape(-1, 1920, 4))


def getApi() -> Streams:
    return Streams.getInstance()
