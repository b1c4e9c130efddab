"""Row 7: the texture converters, beside a plain loop and beside moving their bytes."""

import math
import subprocess
from collections.abc import Iterator

import dev
from benchmarks.figures import Figure


def measure(scale: float) -> Iterator[Figure]:
    width, height = (str(round(side * math.sqrt(scale))) for side in (1920, 1080))
    for line in subprocess.check_output([dev.build("converter_times"), width, height], text=True).splitlines():
        name, *times = line.split("\t")
        ours, loop, copy = map(float, times)
        work, target = f"{name}, {width}x{height}", "<= 0.5x, or <= 1.5x memcpy"
        yield Figure(7, work, ours, "µs", loop, "scalar loop", target, ours <= loop / 2 or ours <= 1.5 * copy)
        yield Figure(7, work, ours, "µs", copy, "memcpy")
