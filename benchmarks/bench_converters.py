"""The texture converters, beside a plain loop and beside moving their bytes."""

import math
import subprocess
from collections.abc import Iterator

import dev
from benchmarks.figures import Figure


def size_at(scale: float) -> list[str]:
    return [str(round(side * math.sqrt(scale))) for side in (1920, 1080)]


def times_of(program: str, scale: float) -> dict[str, list[float]]:
    lines = subprocess.check_output([dev.build(program), *size_at(scale)], text=True).splitlines()
    return {name: list(map(float, times)) for name, *times in (line.split("\t") for line in lines)}


def judged(times: dict[str, list[float]], scale: float) -> Iterator[Figure]:
    for name, (ours, loop, copy) in times.items():
        work, target = f"{name}, {'x'.join(size_at(scale))}", "<= 0.5x, or <= 1.5x memcpy"
        yield Figure(work, ours, "µs", loop, "scalar loop", target, ours <= loop / 2 or ours <= 1.5 * copy)
        yield Figure(work, ours, "µs", copy, "memcpy")


def measure(scale: float) -> Iterator[Figure]:
    return judged(times_of("converter_times", scale), scale)
