"""Frames, calls, converters, steps, policies and crowds through the Unreal classes, on the stand-in engine. Linux only.

The work, the references and the targets are those of the core's benchmarks. The times include the stand-in's strings,
arrays and delegates. They leave out what only a real engine has: Blueprint calls, ticking actors, and the GPU.
"""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from benchmarks import bench_calls, bench_converters, bench_crowds, bench_environments, bench_frames, bench_policy
from benchmarks.figures import Figure, interleaved, one_core
from benchmarks.script_host import Ask, host


@contextmanager
def component(placement: str, script: str = "answers", *, installs: bool = False) -> Iterator[Ask]:
    """The component does the work, and the core's program times the floors."""
    with host(placement, script, installs=installs, program="unreal_calls") as ours, host("process") as floors:
        yield lambda work, size, count: (floors if work.startswith("floor") else ours)(work, size, count)


def texture_call(scale: float) -> Figure:
    """A large tensor's bytes from a texture, whose red and blue change places on the way."""
    size = round(1920 * 1080 * scale) * 4
    with component("embedded") as ask:
        timers = (partial(bench_calls.first, ask, work, size, 20) for work in ("video", "floor-memcpy"))
        ours, floor = interleaved(*timers)
    return Figure(f"BGRA texture of {size / 1e6:.1f} MB as RGBA", ours, "µs", floor, "memcpy and a signal")


def converters(scale: float) -> Iterator[Figure]:
    """A node makes its output anew, so the references are charged for new memory too."""
    turns = []
    for _ in range(3):
        references, nodes = (
            bench_converters.times_of(each, scale) for each in ("converter_times", "unreal_converters")
        )
        turns.append([[ours, *np.add(references[name][1:], new_memory)] for name, (ours, new_memory) in nodes.items()])
    times = dict(zip(nodes, np.median(turns, axis=0).tolist(), strict=True))
    return bench_converters.judged(times, scale)


def crowds_and_streams(scale: float) -> Iterator[Figure]:
    size = max(round(1000 * scale), 2)
    with component("embedded", "streams") as ask:
        yield Figure(f"Begin Play of each of {size} components", bench_calls.first(ask, "begin-play", size, 1), "µs")
    for placement in ("embedded", "process"):
        for figures in (bench_crowds.crowds, bench_crowds.streams, bench_crowds.binary_values):
            yield from figures(placement, scale, component)


def figures(scale: float) -> Iterator[Figure]:
    yield from bench_frames.frame_costs("embedded", scale, component, installs=False)
    for placement in ("embedded", "process"):
        yield from bench_calls.call_times(placement, scale, "unpinned", component)
    yield texture_call(scale)
    yield from bench_calls.calls_while_training("embedded", component)
    yield from converters(scale)
    with one_core():
        for work, arenas, observation in bench_environments.works(scale):
            yield from bench_environments.compare(
                f"{work}, pinned", arenas, observation, is_judged=True, game="unreal_steps"
            )
    yield from bench_policy.measure(scale, "unreal_policy")
    yield from crowds_and_streams(scale)


def measure(scale: float) -> Iterator[Figure]:
    return (dataclasses.replace(each, work=f"Unreal: {each.work}") for each in figures(scale))
