"""The companion's models in a plain process. For each line of input, the seconds from a WAV file to the first sound."""

import asyncio
import sys
import time
import wave
from typing import Any

import numpy as np

import tfue


async def seconds_to_first_sound(companion: Any, file: str) -> float:
    with wave.open(file) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16) / np.float32(32768)
    start = time.perf_counter()
    reply = companion.onUtterance(samples, 16000)
    while "sound" not in await anext(reply):
        pass
    seconds = time.perf_counter() - start
    await reply.aclose()
    companion.forget()
    return seconds


def main() -> None:
    companion = tfue.load_script(sys.argv[1])
    for line in sys.stdin:
        print("seconds", asyncio.run(seconds_to_first_sound(companion, line.strip())), flush=True)


if __name__ == "__main__":
    main()
