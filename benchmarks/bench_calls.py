"""How long a call takes, in both local placements."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial

from benchmarks.figures import Figure, interleaved, one_core
from benchmarks.script_host import Ask, Host, host
from tfue.runtime.process import SWITCH_INTERVAL


def first(ask: Ask, work: str, size: int, count: int) -> float:
    return ask(work, size, count)[0]


def call_times(placement: str, scale: float, pinning: str, start: Host = host) -> Iterator[Figure]:
    numbers = max(round(2 * scale), 2)
    side = round(256 * math.sqrt(scale))
    picture, video = (int(size * scale) // 4 * 4 for size in (224 * 224 * 3 * 4, 1920 * 1080 * 4))
    calls = [
        (f"JSON call with {numbers} numbers", "json", "floor-json", "socket floor", numbers, 2000, 1.6),
        (f"{side}x{side} texture to onJsonInput", "texture", "floor-texture", "JSON text", side, 10, 1 / 8),
        (f"Tensor of {picture / 1e6:.2f} MB", "tensor", "floor-tensor", "socket floor", picture, 300, 1.0),
        (f"Tensor of {video / 1e6:.1f} MB", "tensor", "floor-memcpy", "memcpy and a signal", video, 50, 1.3),
    ]
    with one_core() if pinning == "one core" else nullcontext(), start(placement) as ask:
        for work, ours, floor, floor_name, size, count, limit in calls:
            our_time, floor_time = interleaved(
                *(partial(first, ask, each, size, count) for each in (ours, floor)), rounds=9
            )
            has_target = ours != "json" or pinning == "unpinned"
            target, met = (f"<= {limit:.3g}x", our_time <= limit * floor_time) if has_target else ("", None)
            yield Figure(f"{work}, {placement}, {pinning}", our_time, "µs", floor_time, floor_name, target, met)


def calls_while_training(placement: str, start: Host = host) -> Iterator[Figure]:
    with start(placement) as ask:
        ask("train", 0, 0)

        def speed(switch_seconds: float, while_doing: Callable[[], object]) -> float:
            ask("setSwitchMicroseconds", round(switch_seconds * 1e6), 0)
            ask("millionStepsASecond", 0, 0)
            while_doing()
            return first(ask, "millionStepsASecond", 0, 0)

        latency = first(ask, "json-each-frame", 0, 100)
        yield Figure(
            f"Small call while a Python loop trains, {placement}", latency, "µs", target="< 2000", met=latency < 2000
        )
        called, alone = interleaved(
            lambda: speed(SWITCH_INTERVAL, lambda: ask("json-each-frame", 0, 20)),
            lambda: speed(0.005, lambda: time.sleep(1 / 3)),
        )
        yield Figure(
            f"That loop with a call each frame, {placement}", called, "M steps/s", alone, "no calls, 5 ms switch"
        )


def measure(scale: float) -> Iterator[Figure]:
    for placement in ("embedded", "process"):
        for pinning in ("unpinned", "one core") if sys.platform == "linux" else ("unpinned",):
            yield from call_times(placement, scale, pinning)
        yield from calls_while_training(placement)
