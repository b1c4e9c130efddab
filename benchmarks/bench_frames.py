"""The time that a frame spends in the plugin."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.script_host import Host, host


def frame_costs(placement: str, scale: float, start: Host = host, *, installs: bool = True) -> Iterator[Figure]:
    def figures(work: str, times: list[float], index: int, limit: int) -> Iterator[Figure]:
        which = ("median", "p99.9")[index]
        yield Figure(
            f"{work}, {placement}: CPU, {which}", times[index], "µs", target=f"< {limit}", met=times[index] < limit
        )
        yield Figure(f"{work}, {placement}: wall, p99.9", times[4], "µs")
        yield Figure(f"{work}, {placement}: wall, longest", times[5], "µs")

    with start(placement) as ask:
        ask("json", 0, 100)
        yield from figures("Idle frame", ask("frames", 0, 400), 0, 50)
        events = round(100 * scale)
        yield from figures(f"Frame with {events} events", ask("frames", events, 2000), 1, 5 * max(events, 100))
    with start(placement, "keras_fit", installs=installs) as ask:
        work = f"Frame while {'installing, ' * installs}importing and training"
        yield from figures(work, ask("frames-until-trained", 0, 0), 1, 500)


def measure(scale: float) -> Iterator[Figure]:
    for placement in ("embedded", "process"):
        yield from frame_costs(placement, scale)
