"""Crowds of components, streams, and binary values from a script to the game."""

from collections.abc import Iterator
from functools import partial

from benchmarks.bench_calls import first
from benchmarks.figures import Figure, interleaved
from benchmarks.script_host import Ask, Host, host


def game_thread(ask: Ask, work: str, size: int, count: int) -> float:
    """The CPU time of a frame that makes the calls, and of the later one that hears all the answers."""
    return first(ask, f"{work}-frames", size, count)


def crowds(placement: str, scale: float, start: Host = host) -> Iterator[Figure]:
    sizes = [max(round(size * scale), 2) for size in (200, 1000)]
    with start(placement, "crowd") as ask:
        for size in sizes:
            for measure, what in ((first, "until all are answered"), (game_thread, "on the game thread")):
                ours, alone = interleaved(*(partial(measure, ask, work, size, 7) for work in ("crowd", "alone")))
                work = f"{size} components, {what}, {placement}"
                yield Figure(work, ours, "µs", alone, "one component's calls", "<= 1.5x", ours <= 1.5 * alone)
        whole = interleaved(partial(first, ask, "whole-batch", sizes[1], 20))[0]
    with start(placement, "batched_crowd") as ask:
        answered, cpu = interleaved(*(partial(measure, ask, "crowd", sizes[1], 20) for measure in (first, game_thread)))
    work, most = f"{sizes[1]} batched components", max(scale, 1) * 500
    yield Figure(
        f"{work}, until all are answered, {placement}",
        answered,
        "µs",
        whole,
        "one call",
        f"< {4 * most:g}",
        answered < 4 * most,
    )
    yield Figure(f"{work}, on the game thread, {placement}", cpu, "µs", target=f"< {most:g}", met=cpu < most)


def streams(placement: str, scale: float, start: Host = host) -> Iterator[Figure]:
    count = max(round(2000 * scale), 10)
    # The small call has a script of its own, since one that has streamed is read by a second thread.
    with start(placement, "streams") as ask, start(placement) as plain:
        for work, name in (("stream", "a generator"), ("asyncStream", "an async generator")):
            ours, call = interleaved(partial(first, ask, work, count, 3), partial(first, plain, "json", 2, count))
            yield Figure(
                f"A partial result of {name}, {placement}", ours, "µs", call, "a small call", "<= 1x", ours <= call
            )
        ours, call = interleaved(partial(first, ask, "cancel", 0, 50), partial(first, plain, "json", 2, count))
        yield Figure(
            f"A cancellation, to its event, {placement}", ours, "µs", call, "a small call", "<= 1x", ours <= call
        )
        late = first(ask, "mostYieldsAfterCancel", 0, 0)
        yield Figure(f"Most yields after a cancellation, {placement}", late, "", target="<= 1", met=late <= 1)


def binary_values(placement: str, scale: float, start: Host = host) -> Iterator[Figure]:
    sound, picture = round(10 * 22050 * scale) * 4, max(round(1080 * scale), 1) * 1920 * 4
    with start(placement, "streams") as ask:
        for work, size in (("sound", sound), ("picture", picture)):
            ours, floor = interleaved(*(partial(first, ask, each, size, 50) for each in (work, "floor-memcpy")))
            name = f"A {work} of {size / 1e6:.1f} MB to the game"
            yield Figure(f"{name}, {placement}", ours, "µs", floor, "memcpy and a signal", "<= 2x", ours <= 2 * floor)
            cpu = game_thread(ask, work, size, 20)
            yield Figure(f"{name}, on the game thread, {placement}", cpu, "µs", target="< 1000", met=cpu < 1000)


def measure(scale: float) -> Iterator[Figure]:
    for placement in ("embedded", "process"):
        for figures in (crowds, streams, binary_values):
            yield from figures(placement, scale)
